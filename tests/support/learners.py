"""Small learners and runs, for the tests of training."""

import csv

import pytest

from botyard.cli import main
from botyard.make import make_world
from botyard.policies.run_folder import played_options
from botyard.policies.trained import NetworkPolicy
from botyard.training.runs.plan import plan

SMALL = {"seats": 80, "rollout_steps": 8, "steps": 1280, "minibatch": 320, "layers": (32,)}


def learner_for(env_id, options=None, algo="ppo", device="cpu", **hp):
    from botyard.training.learner.hardware import Hardware
    from botyard.training.runs.training import make_learner

    plain = {"imitate": None, "precision": "float32"} if algo == "ppo" else {}
    small = SMALL | plain
    if hp.get("imitation_share") == 1:
        del small["minibatch"]  # imitation chooses its own
    return make_learner(plan(env_id, 0, options, small | hp, algo), Hardware(device=device))


def trained(learner):
    points = []
    while learner.schedule.progress < 1:
        points.append(learner.next_point())
    return points


def policy_of(learner):
    run = learner.env.run
    return NetworkPolicy(
        "copy", learner.network(), run, make_world(run["env"], **played_options(run["options"]))
    )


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
