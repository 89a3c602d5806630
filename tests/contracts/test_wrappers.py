"""Other libraries' wrappers, as their own docs use them."""

import copy

import gymnasium as gym
import numpy as np
import pytest

import botyard
from botyard import BotyardError
from botyard.training import make_vec_env

ID, ARENA = "botyard/NanoBot-v0", "WumpusArena-v0"


def levels_of_copies(vec, seed=None):
    obs, infos = vec.reset(seed=seed)
    return [int(info["level"]) for info in infos[:: len(obs) // 8]]


@pytest.mark.parametrize("was_seeded", [False, True])
def test_supersuits_copies_play_different_levels(was_seeded):
    supersuit = pytest.importorskip("supersuit")
    env = botyard.parallel_env(ARENA)
    if was_seeded:
        env.reset(seed=0)
    vec = supersuit.concat_vec_envs_v1(supersuit.pettingzoo_env_to_vec_env_v1(env), 8)
    assert len({*levels_of_copies(vec), *levels_of_copies(vec)}) == 16
    assert levels_of_copies(vec, seed=5) == list(range(5, 13))


def test_a_level_that_shows_as_negative_is_replayed():
    env = gym.make(ID)
    obs, info = env.reset(seed=2**63 + 7)
    assert info["level"] == 7 - 2**63
    for arguments in ({"seed": info["level"]}, {"options": {"level": info["level"]}}):
        again, told = env.reset(**arguments)
        assert (again.tolist(), told["level"]) == (obs.tolist(), info["level"])


def test_a_copy_in_mid_episode_finishes_it_exactly():
    env = botyard.parallel_env(ARENA, max_cycles=30)
    env.reset()
    env.step(dict.fromkeys(env.agents, 1))
    twin = copy.deepcopy(env)
    while env.agents:
        actions = {agent: env.action_space(agent).sample() for agent in env.agents}
        np.testing.assert_equal(env.step(actions), twin.step(actions))


@pytest.mark.parametrize("skip", [3, (2, 4)])
def test_supersuit_skips_frames(skip):
    supersuit = pytest.importorskip("supersuit")
    env = supersuit.frame_skip_v0(botyard.parallel_env(ARENA, opponents="idle"), skip)
    env.reset(seed=0)
    infos = env.step(dict.fromkeys(env.agents, 1))[-1]
    single = supersuit.frame_skip_v0(gym.make(ID), skip)
    single.reset(seed=0)
    lengths = {infos["hunter_0"]["length"], single.step(1)[-1]["length"]}
    assert lengths <= ({3} if skip == 3 else {2, 3, 4})


@pytest.mark.parametrize("mode", ["SameStep", "Disabled"])
def test_torchrl_rolls_out_a_vector_env(mode):
    """TorchRL refuses Gymnasium's default mode, whatever the env."""
    envs = pytest.importorskip("torchrl.envs")
    vec = gym.make_vec(ID, 3, max_episode_steps=4, autoreset_mode=mode)
    rollout = envs.GymWrapper(vec).rollout(9, break_when_any_done=False)
    assert rollout.shape == (3, 9)
    assert (rollout["next", "done"].sum(dim=1) >= 2).all()


def test_torchrl_rolls_out_a_single_env():
    envs = pytest.importorskip("torchrl.envs")
    envs.check_env_specs(env := envs.GymWrapper(gym.make(ID, max_episode_steps=4)))
    assert env.rollout(9)["next", "done"][-1]


@pytest.mark.parametrize("make", [botyard.parallel_env, botyard.aec_env])
def test_torchrl_rolls_out_a_pettingzoo_env(make):
    envs = pytest.importorskip("torchrl.envs")
    # In turns, TorchRL cannot step an agent that has left, so its episode ends with the first.
    ends = {"use_mask": True, "done_on_any": make is botyard.aec_env}
    env = envs.PettingZooWrapper(make(ARENA, max_cycles=4), return_state=True, **ends)
    rollout = env.rollout(40, break_when_any_done=False)
    assert rollout.shape == (40,)
    assert rollout["next", "done"].sum() >= 2


def test_a_vec_envs_options_are_set_for_the_rows_named():
    pytest.importorskip("stable_baselines3")
    env = make_vec_env("Wumpus-v0", 3, seed=0)

    def sizes():
        return (env.reset()[:, env.batch.layout["last_row"]].ravel() + 1).tolist()

    env.set_attr("size", 6, indices=[1])
    assert sizes() == env.get_attr("size") == [10, 6, 10]
    env.set_options([{"size": 7}, {}, {"level": 4}])
    assert sizes() == [7, 6, 10]
    assert env.reset_infos[2]["level"] == 4
    with pytest.raises(BotyardError, match="did you mean 'size'"):
        env.set_attr("sise", 6)
    env.set_options([{"size": 5}, {"size": 99}, {}])
    with pytest.raises(BotyardError, match="size"):
        env.reset()
    assert sizes() == [7, 6, 10]
