import dataclasses
import os

import gymnasium as gym
import numpy as np
import pytest
from driving import digest_of_play, draw_actions, joined, python, same

import botyard
from botyard import BotyardError
from botyard.registry import TASKS


def play(batch, actions, seed):
    batch.reset(seed=seed)
    return [[joined(result) for result in batch.step(step)] for step in actions]


def test_a_row_is_the_same_whatever_the_batch_size_or_thread_count(env_id):
    wide = botyard.make_batch(env_id, 5, threads=2, max_episode_steps=12)
    actions = draw_actions(wide.action_space, 30, 5, wide.num_seats)
    together = play(wide, actions, seed=2**64 - 2)
    for row, seed in ((0, 2**64 - 2), (4, 2)):
        alone = botyard.make_batch(env_id, 1, max_episode_steps=12)
        for many, one in zip(together, play(alone, actions[:, row : row + 1], seed)):
            assert all(np.array_equal(a[row], b[0]) for a, b in zip(many, one))


def test_threads_that_share_the_checking_of_actions_refuse_the_same_ones():
    shared, alone = (botyard.make_batch("example/Tug-v0", 3001, threads=count) for count in (3, 1))
    actions = draw_actions(shared.action_space, 2, 3001, shared.num_seats)
    assert np.array_equal(play(shared, actions, seed=0)[-1][0], play(alone, actions, seed=0)[-1][0])
    for row in (0, 1500, 3000):
        wrong = actions[0].copy()
        wrong[row, 39, 1] = 3
        with pytest.raises(ValueError, match=rf"action\[{row}, 39, 1\] must be .* 0 to 2, not 3"):
            shared.step(wrong)
    assert np.array_equal(shared.step(actions[0])[0], alone.step(actions[0])[0])


def test_an_episode_does_not_depend_on_what_was_done_in_earlier_ones(env_id):
    traces = []
    for warm_up in (0, 25):
        batch = botyard.make_batch(env_id, 3, autoreset="disabled")
        play(batch, draw_actions(batch.action_space, warm_up, 3, batch.num_seats), seed=9)
        first = joined(batch.reset())
        actions = draw_actions(batch.action_space, 20, 3, batch.num_seats, seed=1)
        traces.append([first, *(joined(batch.step(step)[0]) for step in actions)])
    assert np.array_equal(*traces)


def test_a_finished_row_restarts_at_once_and_keeps_its_last_observation_and_metrics(env_id):
    restarting, stopping = (
        botyard.make_batch(env_id, 2, max_episode_steps=2, autoreset=mode)
        for mode in ("same_step", "disabled")
    )
    idle = botyard.load_policy("idle", stopping)
    actions = [idle.predict(stopping.reset())[0]] * 2
    assert play(restarting, actions, seed=1)[-1][3].all()
    play(stopping, actions, seed=1)
    assert same(restarting.final_obs, stopping.obs)
    for name, values in stopping.metrics.items():
        assert np.array_equal(restarting.metrics[name], values)
    assert same(restarting.obs, stopping.reset())
    assert restarting.step(actions[0])[0] is restarting.obs


def test_a_bad_action_is_refused_and_leaves_the_state_as_it_was(env_id):
    env = gym.make(env_id).unwrapped
    env.reset(seed=0)
    state, good = env.get_state(), draw_actions(env.action_space, 1)[0]
    bad = [None, "left", [[0], [0, 0]], np.stack([good] * 2), good + np.nan, good + np.inf, 10**30]
    if env.action_space.dtype.kind != "f":
        bad += [good + 0.5, good - 1000, good + 1000, good + 2**32]
    for action in bad:
        with pytest.raises(ValueError, match="action") as refusal:
            env.step(action)
        assert "\n" not in str(refusal.value)
        assert env.get_state() == state


def test_finite_continuous_actions_are_clipped():
    env = gym.make("example/TugExact-v0")
    outcomes = []
    for pull in (1e30, 1.0, 0.5):
        env.reset(seed=0)
        outcomes.append(env.step([pull])[1])
    assert outcomes[0] == outcomes[1] > outcomes[2]


def test_set_state_refuses_what_it_cannot_trust(env_id):
    env, vector = gym.make(env_id).unwrapped, gym.make_vec(env_id, 2)
    env.reset(seed=0), vector.reset(seed=0)
    state = env.get_state()
    spoilt = tuple(b"\x7f" * len(part) for part in state._arrays)
    for stranger, cause in (
        ({"row": 99}, "what get_state returned"),
        (vector.get_state(), "another id, options or number of rows"),
        (dataclasses.replace(state, _arrays=spoilt), "has been edited"),
    ):
        with pytest.raises(BotyardError, match=cause):
            env.set_state(stranger)
    assert env.get_state() == state


def test_a_batch_beyond_the_memory_is_refused_before_it_is_allocated(env_id):
    with pytest.raises(BotyardError, match=r"needs [\d,]+ MB of memory"):
        botyard.make_batch(env_id, 10**12)


def test_a_misspelt_option_gets_the_nearest_name(env_id):
    with pytest.raises(BotyardError, match="did you mean 'actions'"):
        gym.make(env_id, actoins="discrete")


def test_the_layout_names_every_part_of_the_observation(env_id):
    batch = botyard.make_batch(env_id)
    if isinstance(batch.observation_space, gym.spaces.Dict):
        assert set(batch.layout) == set(batch.observation_space.keys())
        return
    covered = [index for part in batch.layout.values() for index in range(part.start, part.stop)]
    assert covered == list(range(batch.observation_space.shape[0]))


def test_the_kernels_give_the_same_as_plain_python(env_id, monkeypatch):
    compiled, plain = (botyard.make_batch(env_id, 1, max_episode_steps=4) for _ in range(2))
    actions = draw_actions(compiled.action_space, 6, 1, compiled.num_seats)
    expected = play(compiled, actions, seed=6)
    monkeypatch.setattr("numba.config.DISABLE_JIT", True)
    found = play(plain, actions, seed=6)
    assert not plain._pipelines.observing.is_compiled
    for arrays, expected_arrays in zip(found, expected):
        for array, truth in zip(arrays, expected_arrays):
            np.testing.assert_allclose(array, truth, atol=1e-5)


def test_every_policy_plays_and_the_report_ignores_the_batch_size(env_id):
    for policy in ("random", "idle", "scripted"):
        small, large = (
            botyard.evaluate(env_id, policy, 5, seed=3, num_envs=rows, max_episode_steps=20)
            for rows in (2, 5)
        )
        assert small == large
        assert 0 < small["metrics"]["length"]["mean"] <= 20


@pytest.mark.skipif(not hasattr(os, "fork"), reason="there is no fork here")
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_batch_with_threads_goes_on_in_a_forked_child(env_id):
    import multiprocessing

    batch = botyard.make_batch(env_id, 4, threads=2)
    actions = draw_actions(batch.action_space, 3, 4, batch.num_seats)
    expected = play(batch, actions, seed=0)[-1][0]

    def replay():
        os._exit(0 if np.array_equal(play(batch, actions, seed=0)[-1][0], expected) else 1)

    child = multiprocessing.get_context("fork").Process(target=replay, daemon=True)
    child.start()
    child.join(60)
    assert child.exitcode == 0


@pytest.mark.ci_only
@pytest.mark.parametrize("world", ["wumpus", "swarm", "rollerslam", "maze", "tug"])
def test_seeded_episodes_are_the_same_on_a_generic_cpu(world):
    ids = [task.id for task in TASKS.values() if world in str(task.entry_point).lower()]
    code = f"""import tug, driving, trajectories
print([driving.digest_of_play(i) for i in {ids}])
assert not any(trajectories.first_departure(i) for i in {ids} if i in trajectories.IDS)"""
    result = python("-c", code, NUMBA_CPU_NAME="generic", NUMBA_CPU_FEATURES="")
    assert result.returncode == 0, result.stderr
    assert ids
    assert result.stdout.strip() == str([digest_of_play(env_id) for env_id in ids])
