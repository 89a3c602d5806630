"""Small learners and runs, for the tests of training."""

import csv
import dataclasses

import pytest

from botyard.cli import main
from botyard.policies.trained import NetworkPolicy

SMALL = {"seats": 80, "rollout_steps": 8, "steps": 1280, "minibatch": 320, "layers": (32,)}


def learner_for(env_id, options=None, algo="ppo", **hp):
    from botyard.training.learner.experiments.plan import plan
    from botyard.training.learner.experiments.training import make_learner
    from botyard.training.learner.hardware import Hardware

    plain = {"imitate": None, "precision": "float32"} if algo == "ppo" else {}
    return make_learner(plan(env_id, 0, options, SMALL | plain | hp, algo), Hardware())


def trained(learner):
    points = []
    while learner.schedule.progress < 1:
        points.append(learner.next_point())
    return points


def policy_of(learner, **changes):
    world, config = learner.env.world, dataclasses.replace(learner.env.policy_config, **changes)
    return NetworkPolicy("copy", learner.network(), config, world, world.config.forms())


def command(capsys, *words):
    """Run `botyard`, and return its status, output and errors."""
    with pytest.raises(SystemExit) as stop:
        main(list(map(str, words)))
    return stop.value.code, *capsys.readouterr()


def curve_of(folder):
    with (folder / "curve.csv").open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
