import zipfile

import numpy as np
import pytest
import sb3_contrib
import stable_baselines3
import torch
from learners import command, curve_of, learner_for, policy_of, trained

from botyard import BotyardError
from botyard.envs.core.engine.seats.group import SeatGroup
from botyard.policies.run_folder import read_run

STOCK = {
    "sb3-ppo": stable_baselines3.PPO,
    "sb3-maskable-ppo": sb3_contrib.MaskablePPO,
    "sb3-recurrent-ppo": sb3_contrib.RecurrentPPO,
    "sb3-dqn": stable_baselines3.DQN,
    "sb3-sac": stable_baselines3.SAC,
}
CASES = [
    *((algo, "NanoBot-v0") for algo in list(STOCK)[:4]),
    *((algo, "Tug-v0") for algo in ("sb3-ppo", "sb3-dqn")),
    *((algo, "TugExact-v0") for algo in ("sb3-ppo", "sb3-recurrent-ppo", "sb3-sac")),
]


@pytest.mark.parametrize(("algo", "env_id"), CASES)
def test_the_plain_weights_act_as_the_stock_model_does(algo, env_id):
    learner = learner_for(env_id, algo=algo, activation="tanh" if "Tug" in env_id else "relu")
    trained(learner)
    model, policy, env = learner.model, policy_of(learner), learner.env
    assert type(model) is STOCK[algo]
    env.batches[0].reset(0)
    group = SeatGroup(env.batches[0].simulation, env.batches[0].seats, {"features": None})
    rng, ours, theirs = np.random.default_rng(0), None, None
    for _ in range(6):
        group.observe()
        obs = group.obs.reshape(env.num_seats, -1)
        starts = env.starts().numpy()
        masks = {"action_masks": learner.vec_env.action_masks()} if "mask" in algo else {}
        picks, theirs = model.predict(learner.vec_env.reset(), theirs, starts, True, **masks)
        actions, ours = policy.predict(obs, ours, starts)
        expected = policy.decoder.actions(picks.reshape(len(obs), -1))
        assert np.allclose(actions.reshape(expected.shape), expected, atol=1e-5)
        env.step(torch.tensor(rng.integers(0, 2, (len(obs), picks.size // len(obs)))))


@pytest.mark.parametrize("algo", STOCK)
def test_a_run_holds_no_pickle_and_is_extended_evaluated_and_recorded(algo, tmp_path, capsys):
    env_id, run = "TugExact-v0" if "sac" in algo else "Tug-v0", tmp_path / "run"
    words = ["train", env_id, "--out", run, "--algo", algo, "--hp=seats=8", "--set=team_size=1"]
    words += ["--hp=rollout_steps=32", "--steps"]
    assert command(capsys, *words, 256)[0] == 0
    before = dict(np.load(run / "checkpoint.npz"))
    assert command(capsys, *words, 512, "--resume")[0] == 0
    assert [point["steps"] for point in curve_of(run)] == ["256", "512"]
    after = dict(np.load(run / "checkpoint.npz"))
    counts = [name for name in before if name.endswith(".step")]
    assert all(after[name] > before[name] > 0 for name in counts)
    assert len(counts) > 3
    assert [path.suffix for path in run.iterdir() if zipfile.is_zipfile(path)] == [".npz"] * 2
    assert read_run(run)["versions"][0]["stable-baselines3"] == stable_baselines3.__version__
    assert command(capsys, "eval", env_id, "--policy", run, "--episodes", 2)[0] == 0
    assert command(capsys, "record", env_id, "--policy", run, "--out", tmp_path / "a.png")[0] == 0


def test_a_checkpoint_restores_every_weight_and_moment():
    learner, again = (learner_for("TugExact-v0", algo="sb3-sac") for _ in range(2))
    trained(learner)
    again.restore(learner.snapshot())
    ours, theirs = (each.model.get_parameters() for each in (learner, again))
    for name in ("policy", "log_ent_coef"):
        first, second = (
            p.get(name, m.model.log_ent_coef) for p, m in ((ours, learner), (theirs, again))
        )
        torch.testing.assert_close(first, second)
    torch.testing.assert_close(ours["actor.optimizer"]["state"], theirs["actor.optimizer"]["state"])


@pytest.mark.parametrize(
    ("algo", "env_id", "cause"),
    [("sb3-sac", "Tug-v0", "a continuous form"), ("sb3-dqn", "TugExact-v0", "actions=flat")],
)
def test_actions_that_an_algorithm_cannot_take_are_refused(algo, env_id, cause):
    with pytest.raises(BotyardError, match=cause):
        learner_for(env_id, algo=algo)


def test_a_policy_without_a_distribution_refuses_to_sample():
    with pytest.raises(BotyardError, match="cannot sample"):
        policy_of(learner_for("Tug-v0", algo="sb3-dqn")).predict([0, 0], deterministic=False)


def test_a_cut_episode_gives_sb3_its_last_inputs():
    learner = learner_for("NanoBot-v0", {"max_episode_steps": 1}, "sb3-ppo")
    learner.env.start(0)
    inputs, _, dones, infos = learner.vec_env.step(np.ones(80, int))
    assert dones.all()
    headings = [row[14:18].argmax() for row in (inputs[0], infos[0]["terminal_observation"])]
    assert headings == [0, 1]
