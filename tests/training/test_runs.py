import json
import shutil

import numpy as np
import pytest

import botyard
from botyard import BotyardError
from botyard.policies.network import NetworkPolicy
from botyard.training.runs import Training

sb3 = pytest.importorskip("stable_baselines3")


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("runs") / "nanobot"
    Training("NanoBot-v0", folder, 200_000, 0, {}).run(lambda point: None)
    return folder


def test_a_short_run_learns_and_its_folder_evaluates_like_its_sb3_model(run):
    folder, archive, random = (
        botyard.evaluate("NanoBot-v0", policy, 300)["metrics"]["success"]
        for policy in (run, run / "model.zip", "random")
    )
    assert folder["ci95"][0] > random["ci95"][1]
    assert folder["mean"] == pytest.approx(archive["mean"], abs=0.01)
    record = json.loads((run / "run.json").read_text())
    assert (record["version"], record["env"], record["seed"]) == (1, "botyard/NanoBot-v0", 0)
    assert 190_000 < record["steps"] <= 200_000
    assert (run / "curve.png").stat().st_size > 0


def test_a_run_is_never_overwritten(run):
    with pytest.raises(BotyardError, match="already exists"):
        Training("NanoBot-v0", run, 100, 0, {})


def test_a_run_is_plain_weights_that_play_without_torch(run):
    from driving import python

    code = f"""import sys; sys.modules['torch'] = None
import botyard; print(botyard.evaluate('NanoBot-v0', {str(run)!r}, 7)['episodes'])"""
    assert python("-c", code).stdout == "7\n"
    with np.load(run / "policy.npz", allow_pickle=False) as weights:
        assert {weights[name].dtype for name in weights} == {np.dtype("float32")}


@pytest.mark.parametrize(
    ("name", "spoil", "cause"),
    [
        ("run.json", lambda data: data.replace(b'"version": 1', b'"version": 2'), "newer than 1"),
        ("run.json", lambda data: data.replace(b'"memory"', b'"percepts"'), "does not fit"),
        ("run.json", lambda data: data[:40], "not valid JSON"),
        ("policy.npz", lambda data: data[:-99], "damaged"),
        ("policy.npz", lambda data: data[:500] + bytes(50) + data[550:], "damaged"),
    ],
)
def test_a_damaged_run_is_refused(run, tmp_path, name, spoil, cause):
    copy = shutil.copytree(run, tmp_path / "copy")
    (copy / name).write_bytes(spoil((run / name).read_bytes()))
    with pytest.raises(BotyardError, match=cause):
        botyard.load_policy(copy, "NanoBot-v0")


def test_a_run_for_another_world_is_refused(run):
    with pytest.raises(BotyardError, match="a different world"):
        botyard.load_policy(run, "Tug-v0")
    with pytest.raises(BotyardError, match="does not fit"):
        botyard.load_policy(run / "model.zip", "Tug-v0")


@pytest.mark.parametrize("env_id", ["NanoBot-v0", "Tug-v0", "TugExact-v0"])
def test_exported_weights_act_and_sample_as_torch_does(env_id):
    import torch

    from botyard.training.ppo import export

    env = botyard.training.make_vec_env(env_id, 4, seed=0)
    model, obs = sb3.PPO("MlpPolicy", env, seed=0), env.reset()
    with torch.no_grad():
        model.policy.action_net.weight *= 100
    policy = NetworkPolicy("copy", export(model), env.batch.world, {})
    assert np.allclose(policy.predict(obs)[0], model.predict(obs, deterministic=True)[0], atol=1e-5)
    many = obs[:1].repeat(20_000, axis=0)
    ours = policy.predict(many, policy.initial_state(range(len(many))), deterministic=False)[0]
    theirs = model.predict(many, deterministic=False)[0]
    for moment in (np.mean, np.std):
        assert moment(ours, axis=0) == pytest.approx(moment(theirs, axis=0), abs=0.06)


def test_training_seeds_lie_far_from_each_other_and_from_evaluation():
    from botyard.training.ppo import layout_seed

    seeds = np.sort([layout_seed(seed) for seed in range(100)])
    assert seeds[0] > 2**32
    assert np.diff(seeds).min() > 2**32


def test_a_recurrent_model_plays_other_seats_while_rows_restart_apart(tmp_path):
    contrib = pytest.importorskip("sb3_contrib")
    env = botyard.training.make_vec_env("WumpusArena-v0")
    contrib.RecurrentPPO("MlpLstmPolicy", env, seed=0).save(tmp_path / "lstm.zip")
    batch = botyard.make_batch("WumpusArena-v0", 3, others=tmp_path / "lstm.zip")
    actions = np.ones((3, batch.num_seats), int)
    batch.reset(seed=0), batch.step(actions)
    batch.reset(mask=np.array([True, False, False])), batch.step(actions)
    assert batch.metrics["length"][:, 0].tolist() == [1, 2, 2]


def test_a_run_that_played_one_seat_is_evaluated_in_one_seat(tmp_path):
    Training("WumpusArena-v0", tmp_path, 512, 0, {"others": "nanobot"}).run(lambda point: None)
    recalled, told, alone = (
        botyard.evaluate("WumpusArena-v0", tmp_path, 20, **options)
        for options in ({}, {"others": "nanobot"}, {"others": None})
    )
    assert recalled == told
    assert recalled["metrics"] != alone["metrics"]
