"""Runs that earlier releases began, and stopped half-way: one for each of their lenses.

A `played.npz` has the actions that the release's own `predict` gave: in `format-1` for stored
observations, and in `format-2` over 100 steps of a batch.
"""

import dataclasses
import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from learners import curve_of

import botyard
from botyard.policies.run_folder import read_network, read_run, stored_run
from botyard.training.learner.hardware import Hardware
from botyard.training.learner.hyperparameters import PPORecipe
from botyard.training.runs.folders import try_out
from botyard.training.runs.plan import plan
from botyard.training.runs.training import Training, finish_run

HERE = Path(__file__).parent
#: What resumes `sweep-1`, which had the names `lens` and `repeat`.
SWEEP = {
    "resume": True,
    "episodes": 8,
    "steps": 256,
    "hp": {"features": "cave", "layers": [4], "seats": 16, "rollout_steps": 8, "critic_width": 2},
    "space": {"action_repeat": [1, 2], "learning_rate": "0.001:0.01"},
}


def runs_of(pattern):
    """Each test's name has its world in it, so that one worker compiles that."""
    paths = sorted(HERE.glob(pattern))
    worlds = (json.loads((path / "run.json").read_text())["env"] for path in paths)
    names = [f"{path.parent.name}-{path.name}-{world}" for path, world in zip(paths, worlds)]
    return pytest.mark.parametrize("folder", paths, ids=names, indirect=True)


@pytest.fixture
def folder(request, tmp_path):
    return shutil.copytree(request.param, tmp_path / "run")


def options_of(folder):
    return json.loads((folder / "run.json").read_text())["options"]


@runs_of("format-1/*")
@pytest.mark.parametrize(("name", "deterministic"), [("actions", True), ("sampled", False)])
def test_format_1_plays_as_it_did(folder, name, deterministic):
    run, played = read_run(folder), np.load(folder / "played.npz")
    policy = botyard.load_policy(folder, botyard.make_batch(run["env"], **run["options"]))
    state = policy.initial_state([0, 1])
    actions = [policy.predict(obs, state, deterministic=deterministic)[0] for obs in played["obs"]]
    assert np.allclose(actions, played[name], atol=1e-5)


@runs_of("format-2/*")
def test_format_2_plays_as_it_did(folder):
    run = read_run(folder)
    batch = botyard.make_batch(run["env"], 2, opponents="scripted", **options_of(folder))
    batch.max_world_steps = botyard.make_batch(run["env"]).max_world_steps
    policy, starts = botyard.load_policy(folder, batch), None
    obs, state = batch.reset(seed=0), policy.initial_state(range(2 * batch.num_seats))
    for expected in np.load(folder / "played.npz")["actions"]:
        assert np.array_equal(policy.predict(obs, state, starts)[0], expected)
        obs, _, terminated, truncated = batch.step(expected)
        starts = (terminated | truncated).all(axis=1)


@runs_of("format-*/*")
def test_it_resumes_with_all_that_it_had_learnt_and_then_serves_init(folder):
    stored, env_id = dict(np.load(folder / "checkpoint.npz")), read_run(folder)["env"]
    restored = Training(folder, Hardware()).learner.snapshot()
    for name in stored.keys() - {"curve", "columns"}:
        kept = restored[name][tuple(map(slice, stored[name].shape))]  # the battery's are new
        assert np.array_equal(kept, stored[name]), name
    steps, options = [], options_of(folder)
    finish_run(folder, lambda at: steps.append(at["steps"]), is_shown=False)
    curve, record = curve_of(folder), json.loads((folder / "run.json").read_text())
    assert [int(point["steps"]) for point in curve] == [*stored["curve"][:, 0], *steps]
    assert (record["version"], record["result"]["steps"]) == (3, steps[-1])
    assert 0.75 < steps[-1] / record["recipe"]["steps"] <= 1
    if record["algo"] == "ppo":
        loss = stored["curve"][0, -4]
        assert float(curve[0]["train/value_loss"]) == pytest.approx(loss, rel=1e-4, nan_ok=True)

    hp = {"seats": 32, "steps": 64}
    child = plan(env_id, 0, options, hp, record["algo"], str(folder))
    assert child["policy"] == read_run(folder)["policy"]
    for ours, theirs in zip(try_out(child).network().layers, read_network(folder).layers):
        assert np.allclose(ours.weight, theirs.weight, atol=2e-3)


@runs_of("format-1/plain")
def test_train_resumes_it(folder):
    botyard.training.train("NanoBot-v0", folder, resume=True, observation="percepts")
    assert "result" in read_run(folder)


@runs_of("format-*/cave")
def test_a_migration_leaves_nothing_to_a_present_default(folder):
    """These are the hyper-parameters of format 2."""
    names = [field.name for field in dataclasses.fields(PPORecipe)]
    assert stored_run(folder)["recipe"].keys() >= {*names[: names.index("precision") + 1]}


@pytest.mark.parametrize("env_id", ["NanoBot-v0", "WumpusDeduce-v0"])
def test_a_well_trained_run_of_format_2_keeps_its_mask_in_play_and_in_training(env_id):
    """Under the world's mask, each would pick up the gold again and again."""
    folder = HERE / "trained-2" / env_id
    expected = json.loads((folder / "scores.json").read_text())
    assert botyard.evaluate(env_id, folder, len(expected))["values"]["score"] == expected
    hp = {"seats": 256, "rollout_steps": 100, "learning_rate": 0, "curriculum": []}
    learner = try_out(plan(env_id, hp=hp, init=str(folder)))
    *_, last = (learner.next_point() for _ in range(6))
    assert last["success"] > 0.5 * np.mean(np.array(expected) > 0) > 0


def test_a_curve_of_format_1_is_plotted_by_steps(tmp_path):
    botyard.training.plot(HERE / "format-1/plain", tmp_path / "old.svg", metric="train/value_loss")
    assert "value_loss while training" in (tmp_path / "old.svg").read_text()


def test_a_nanobot_sweep_of_format_1_on_a_few_levels_is_scored_again_on_unseen_ones(tmp_path):
    stored = json.loads((HERE / "sweep-1/sweep.json").read_text())
    trial = stored["trials"][0] | {"score": 1e6}
    stored |= {"options": {"num_levels": 2}, "trials": [trial]}
    (tmp_path / "sweep.json").write_text(json.dumps(stored))
    (found,) = botyard.training.sweep("NanoBot-v0", tmp_path, trials=1, num_levels=2, **SWEEP)
    assert found["score"] < 1000


def test_a_nanobot_sweep_of_format_1_resumes_under_the_new_names(tmp_path):
    out = shutil.copytree(HERE / "sweep-1", tmp_path / "sweep")
    before = json.loads((out / "sweep.json").read_text())
    trials = botyard.training.sweep("NanoBot-v0", out, trials=3, **SWEEP)
    trials.sort(key=lambda trial: trial["number"])
    assert len(trials) == 3
    assert [(t["hp"]["action_repeat"], t["score"]) for t in trials[:2]] == [
        (t["hp"]["repeat"], t["score"]) for t in before["trials"]
    ]
