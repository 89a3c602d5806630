"""Each folder of `format-1` is a run that release 0.1.0 began, and stopped half-way.

Its `played.npz` has some observations, and the actions that this release's `predict` gave for them.
"""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from learners import curve_of

import botyard
from botyard.policies.run_folder import read_run
from botyard.training.learner.experiments.training import Training
from botyard.training.learner.hardware import Hardware

STORED = Path(__file__).with_name("format-1")
RUNS = {
    "wumpus-plain": "plain",
    "wumpus-cave": "cave",
    "swarm-infrared": "infrared",
    "swarm-continuous": "continuous",
    "rollerslam-rink": "rink",
    "maze-maze": "maze",
    "maze-camera": "camera",
}


@pytest.fixture(params=RUNS)
def folder(request, tmp_path):
    return shutil.copytree(STORED / RUNS[request.param], tmp_path / "run")


@pytest.mark.parametrize(("name", "deterministic"), [("actions", True), ("sampled", False)])
def test_it_plays_as_it_did(folder, name, deterministic):
    run, played = read_run(folder), np.load(folder / "played.npz")
    policy = botyard.load_policy(folder, botyard.make_batch(run["env"], **run["options"]))
    state = policy.initial_state([0, 1])
    actions = [policy.predict(obs, state, deterministic=deterministic)[0] for obs in played["obs"]]
    assert np.allclose(actions, played[name], atol=1e-5)


def test_it_resumes_with_all_that_it_had_learnt(folder):
    stored, env_id = dict(np.load(folder / "checkpoint.npz")), read_run(folder)["env"]
    restored = Training(folder, Hardware()).learner.snapshot()
    for name in stored.keys() - {"curve"}:
        assert np.array_equal(restored[name], stored[name]), name
    steps = []
    botyard.training.train(
        env_id, folder, resume=True, report=lambda _, at: steps.append(at["steps"])
    )
    curve, record = curve_of(folder), json.loads((folder / "run.json").read_text())
    assert [int(point["steps"]) for point in curve] == [*stored["curve"][:, 0], *steps]
    assert float(curve[0]["train/value_loss"]) == pytest.approx(stored["curve"][0, -4], rel=1e-4)
    assert (record["version"], record["result"]["steps"]) == (2, steps[-1])
    assert 0.75 < steps[-1] / record["recipe"]["steps"] <= 1


def test_its_curve_is_plotted_by_steps(tmp_path):
    botyard.training.plot(STORED / "plain", tmp_path / "old.svg", metric="train/value_loss")
    assert "value_loss while training" in (tmp_path / "old.svg").read_text()
