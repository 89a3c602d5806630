import copy
from functools import partial

import gymnasium as gym
import numpy as np
import pytest
from driving import draw_actions, same
from gymnasium import spaces

from botyard.training import make_vec_env

sb3 = pytest.importorskip("stable_baselines3")
contrib = pytest.importorskip("sb3_contrib")


def equal(found, expected):
    """Whether two arrays, or two dicts of them, hold the same values."""
    if isinstance(expected, dict):
        return found.keys() == expected.keys() and all(equal(found[k], expected[k]) for k in found)
    return np.array_equal(found, expected)


def test_check_env_passes(env_id):
    from stable_baselines3.common.env_checker import check_env

    env = gym.make(env_id)
    assert isinstance(env.action_space, spaces.Box | spaces.Discrete | spaces.MultiDiscrete)
    assert isinstance(env.observation_space, spaces.Dict) or len(env.observation_space.shape) == 1
    check_env(env)


def test_our_vec_env_equals_sb3s_own_over_single_envs(env_id):
    from stable_baselines3.common.monitor import Monitor
    from stable_baselines3.common.vec_env import DummyVecEnv

    options = {"max_episode_steps": 9, "others": "random"}
    ours = make_vec_env(env_id, 3, seed=5, **options)
    oracle = DummyVecEnv([lambda: Monitor(gym.make(env_id, **options))] * 3)
    oracle.seed(5)
    assert equal(ours.reset(), oracle.reset())
    episodes = 0
    for actions in draw_actions(ours.action_space, 40, 3):
        (*found, infos), (*expected, expected_infos) = ours.step(actions), oracle.step(actions)
        assert all(map(equal, found, expected))
        for done, info, truth in zip(found[2], infos, expected_infos):
            assert ("episode" in info) == done
            if done:
                episodes += 1
                assert equal(info["terminal_observation"], truth["terminal_observation"])
                assert info["TimeLimit.truncated"] == truth["TimeLimit.truncated"]
                assert info["episode"]["l"] == truth["episode"]["l"]
                assert info["episode"]["r"] == pytest.approx(truth["episode"]["r"], abs=1e-5)
    assert episodes >= 12


def test_ppo_with_a_seed_repeats_itself(env_id):
    def weights():
        env = make_vec_env(env_id, 2, max_episode_steps=5)
        is_box = isinstance(env.action_space, spaces.Box)
        algorithm = sb3.PPO if is_box else contrib.MaskablePPO
        policy = (
            "MultiInputPolicy" if isinstance(env.observation_space, spaces.Dict) else "MlpPolicy"
        )
        model = algorithm(policy, env, n_steps=8, batch_size=16, n_epochs=1, seed=3).learn(1)
        assert model.ep_info_buffer
        return model.policy.parameters_to_vector()

    assert np.array_equal(weights(), weights())


def test_action_masks_are_flat_for_every_task(env_id):
    env, vec = gym.make(env_id).unwrapped, make_vec_env(env_id, 2, seed=0, others="scripted")
    env.reset(seed=0), vec.reset()
    space = env.action_space
    counts = getattr(space, "nvec", getattr(space, "n", None))
    size = space.shape[0] if counts is None else np.sum(counts)
    assert env.action_masks().shape == (size,)
    assert np.array_equal(vec.env_method("action_masks")[0], env.action_masks())


def check_subproc_vec_env(env_id, method):
    from stable_baselines3.common.vec_env import SubprocVecEnv

    ours = make_vec_env(env_id, 1, seed=2, others="scripted")
    expected = ours.reset()
    workers = SubprocVecEnv([partial(gym.make, f"tug:{env_id}")], start_method=method)
    try:
        workers.seed(2)
        assert equal(workers.reset(), expected)
        for actions in draw_actions(ours.action_space, 5, 1):
            assert equal(workers.step(actions)[0], ours.step(actions)[0])
    finally:
        workers.close()


def test_subproc_vec_env_works_under_fork(env_id):
    check_subproc_vec_env(env_id, "fork")


def test_subproc_vec_env_works_under_spawn(sample_id):
    check_subproc_vec_env(sample_id, "spawn")


def test_wumpus_infos_that_are_read_late_are_those_of_their_own_step():
    def play(keep):
        env = make_vec_env("WumpusArena-v0", 3, seed=0, size=4, max_episode_steps=5)
        env.reset()
        steps = [keep(env.step(a)[3]) for a in draw_actions(env.action_space, 12, env.num_envs)]
        return [info | {"episode": info.get("episode", {}).get("r")} for s in steps for info in s]

    late, at_once = play(lambda infos: infos), play(copy.deepcopy)
    assert sum("terminal_observation" in info for info in late) >= 12
    assert same(late, at_once)


def test_sb3s_wrappers_may_change_a_wumpus_steps_infos():
    from stable_baselines3.common.vec_env import VecFrameStack, VecNormalize

    env = VecNormalize(VecFrameStack(make_vec_env("NanoBot-v0", 2, max_episode_steps=1), 2))
    obs = env.reset()
    infos = env.step(np.zeros(2, int))[3]
    assert [info["terminal_observation"].shape for info in infos] == [obs[0].shape] * 2
    infos[1] = {"mine": 1}
    assert (infos[1:], len(infos + infos), infos.copy()[1]) == ([{"mine": 1}], 4, {"mine": 1})
