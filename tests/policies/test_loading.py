import sys

import gymnasium as gym
import numpy as np
import pytest

import botyard
from botyard import BotyardError

ID = "botyard/NanoBot-v0"


def test_a_policy_loads_for_every_api_and_takes_any_leading_shape():
    envs = [ID, gym.make(ID), gym.make_vec(ID, 2), gym.make_vec(ID, 2, "sync")]
    envs += [make(ID) for make in (botyard.parallel_env, botyard.aec_env, botyard.make_batch)]
    obs = botyard.make_batch(ID, 3).reset(seed=0)
    for env in envs:
        for name in ("scripted", "random", "idle"):
            policy = botyard.load_policy(name, env)
            shapes = [np.shape(policy.predict(part)[0]) for part in (obs, obs[:, 0], obs[0, 0])]
            assert shapes == [(3, 1), (3,), ()]


def test_seeds_fix_a_policys_random_choices():
    policy, obs = botyard.load_policy("random", ID), botyard.make_batch(ID, 600).reset()
    first, again, other = (
        policy.predict(obs, policy.initial_state(np.arange(600) + shift))[0] for shift in (0, 0, 1)
    )
    assert np.array_equal(first, again)
    assert np.array_equal(first[1:], other[:-1])
    assert np.bincount(first.ravel()).min() > 70


def test_episode_start_clears_a_baselines_memory():
    env = gym.make(ID)
    policy, memory, scores = botyard.load_policy("scripted", env), None, []
    for seed in range(10, 20):
        obs, start, is_over = env.reset(seed=seed)[0], True, False
        while not is_over:
            action, memory = policy.predict(obs, state=memory, episode_start=start)
            obs, _, terminated, truncated, info = env.step(action)
            start, is_over = False, terminated or truncated
        scores.append(info["score"])
    assert botyard.evaluate(ID, "scripted", 10, 10)["metrics"]["score"]["mean"] == np.mean(scores)


def test_the_wrong_form_or_state_is_a_clear_error():
    env = gym.make(ID, observation="percepts")
    policy, obs = botyard.load_policy("nanobot", env), gym.make(ID).reset()[0]
    for arguments, cause in (
        ((env.reset()[0],), "observation='memory'"),
        ((obs + 200,), "outside the space"),
        ((obs - 0.5,), "takes raw uint8 observations"),
        (("text",), "array of numbers"),
        ((obs, policy.initial_state([1, 2])), "state must be what"),
        ((obs, (np.zeros(3),)), "state must be what"),
        ((obs, None, [True, False]), "episode_start"),
    ):
        with pytest.raises(BotyardError, match=cause):
            policy.predict(*arguments)


def test_a_users_function_or_class_is_found_by_module_and_name(tmp_path, monkeypatch):
    (tmp_path / "my_policies.py").write_text(
        "def leave(obs): return 5\n"
        "def needs_two(obs, more): return 0\n"
        "def chatty(obs): return 'left'\n"
        "class Terse:\n    def predict(self, obs): return 0\n"
        "class Bare:\n    def predict(self, obs, **_): return [0]\n"
        "class Formal(Bare):\n    forms = {'obs': 'percepts'}\n"
        "class Leaver:\n"
        "    def predict(self, obs, state=None, episode_start=None, deterministic=True):\n"
        "        return [5] * len(obs), state\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    for name in ("leave", "Leaver"):
        report = botyard.evaluate("WumpusTextbook-v0", f"my_policies:{name}", 4)
        assert report["metrics"]["score"]["mean"] == -1
    for name, cause in (
        ("needs_two", "one observation"),
        ("chatty", "'left'"),
        ("x", "has no x"),
        ("Terse", r"is called with predict.*my_policies.py, line \d+\)"),
        ("Bare", "must return"),
        ("Formal", "unknown form 'obs'"),
    ):
        with pytest.raises(BotyardError, match=cause):
            botyard.evaluate(ID, f"my_policies:{name}", 1)


@pytest.mark.parametrize(
    ("policy", "cause"),
    [
        ("bays", "did you mean 'bayes'"),
        ("runs/none", "no such run folder"),
        ("none.zip", "no such file"),
        (sys.executable, "not a run folder or a .zip"),
        ("nowhere:thing", "no module named nowhere"),
        (3, "must have predict"),
    ],
)
def test_a_bad_policy_is_refused_with_its_cause(policy, cause):
    with pytest.raises(BotyardError, match=cause):
        botyard.load_policy(policy, ID)
