import copy
import pickle
import warnings
from functools import partial

import gymnasium as gym
import numpy as np
import pytest
from driving import draw_actions, python, rollout, same
from gymnasium import wrappers
from gymnasium.utils.env_checker import check_env
from gymnasium.vector import AsyncVectorEnv, AutoresetMode, SyncVectorEnv

from botyard import BotyardError
from botyard.envs.core.layout import map_parts
from botyard.registry import TASKS


def test_check_env_passes_with_warnings_as_errors(env_id):
    env = gym.make(env_id).unwrapped
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        check_env(env)


def test_only_an_id_that_a_newer_version_replaces_is_called_out_of_date():
    def is_out_of_date(env_id):
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            with pytest.raises(BotyardError):  # it warns first, so no env need be built
                gym.make(env_id, no_such_option=1)
        return any("out of date" in str(warning.message) for warning in caught)

    ids = [env_id for env_id in gym.registry if env_id.startswith("botyard/")]
    replaced = "WumpusDeduce", "NanoBotDrive", "SwarmDecide", "MazeRaw"
    assert {*filter(is_out_of_date, ids)} == {f"botyard/{name}-v0" for name in replaced}


def test_an_id_with_the_module_in_front_needs_no_import():
    ids = [env_id for env_id in TASKS if env_id.startswith("botyard/")]
    code = f"import gymnasium as g; print([g.make('botyard:' + i).spec.id for i in {ids}])"
    assert python("-c", code).stdout.strip() == str(ids)


def test_results_are_fresh_and_of_plain_types(env_id):
    env = gym.make(env_id)
    results = [env.reset(seed=0), *rollout(env, draw_actions(env.action_space, 3))]
    kept = copy.deepcopy(results)
    rollout(env, draw_actions(env.action_space, 10, seed=1))
    assert same(tuple(results), tuple(kept))
    assert len({id(result[-1]) for result in results}) == len(results)
    _, reward, terminated, truncated, info = results[1]
    assert (type(reward), type(terminated), type(truncated)) == (float, bool, bool)
    assert {"return", "length", TASKS[env_id].main_metric} <= info.keys()


def test_observations_stay_in_their_space_and_the_return_adds_up(env_id):
    env = gym.make(env_id, max_episode_steps=60)
    env.reset(seed=1)
    total = steps = 0
    for result in rollout(env, draw_actions(env.action_space, 300)):
        assert result[0] in env.observation_space
        total, steps = (0, 0) if len(result) == 2 else (total + result[1], steps + 1)
        assert (result[-1]["return"], result[-1]["length"]) == pytest.approx((total, steps))


def test_running_out_of_steps_truncates(env_id):
    env = gym.make(env_id, max_episode_steps=2, others="idle", opponents="idle")
    env.reset(seed=0)
    idle = np.array(env.unwrapped.batch.world.action_form().idle, env.action_space.dtype)
    assert [env.step(idle)[2:4] for _ in range(2)] == [(False, False), (False, True)]


def test_a_clock_terminates_and_is_observed(env_id):
    if TASKS[env_id].max_episode_steps is not None:
        assert gym.spec(env_id).max_episode_steps == TASKS[env_id].max_episode_steps
        return
    env = gym.make(env_id, others="idle", opponents="idle")
    idle = np.array(env.unwrapped.batch.world.action_form().idle, env.action_space.dtype)
    first, _ = env.reset(seed=0)
    for _ in range(100_000):
        obs, _, terminated, truncated, _ = env.step(idle)
        if terminated or truncated:
            break
    assert (terminated, truncated) == (True, False)
    before, after = (env.unwrapped.layout.unpack(each)["clock"] for each in (first, obs))
    assert not np.array_equal(before, after)


def test_seeds_go_up_to_64_bits_and_unknown_reset_options_are_ignored(env_id):
    env = gym.make(env_id)
    actions = draw_actions(env.action_space, 5)
    first = (env.reset(seed=2**64 - 1), *rollout(env, actions))
    assert same(first, (env.reset(seed=2**64 - 1, options={"x": 1}), *rollout(env, actions)))
    for seed in (2**64, -1, 1.5):
        with pytest.raises(BotyardError, match="seed must be a whole number from 0 to"):
            env.reset(seed=seed)


def test_stepping_or_rendering_before_reset_is_a_clear_error(env_id):
    env, vector = gym.make(env_id, render_mode="rgb_array"), gym.make_vec(env_id, 2)
    for call in (
        partial(env.step, env.action_space.sample()),
        partial(vector.step, vector.action_space.sample()),
        env.render,
    ):
        with pytest.raises(gym.error.ResetNeeded, match="reset"):
            call()


@pytest.mark.parametrize("mode", list(AutoresetMode))
def test_the_vector_env_equals_a_sync_vector_of_single_envs(env_id, mode):
    options = {"max_episode_steps": 11, "others": "random"}
    native = gym.make_vec(env_id, 3, autoreset_mode=mode, **options)
    oracle = SyncVectorEnv([partial(gym.make, env_id, **options)] * 3, autoreset_mode=mode)
    assert native.metadata["autoreset_mode"] == mode
    assert (native.observation_space, native.action_space) == (
        oracle.observation_space,
        oracle.action_space,
    )
    assert same(native.reset(seed=7), oracle.reset(seed=7))
    for step, actions in enumerate(draw_actions(native.single_action_space, 60, 3)):
        result = native.step(actions)
        assert same(result, oracle.step(actions))
        due = (result[2] | result[3]) & (mode == AutoresetMode.DISABLED)
        due[1] |= step == 4  # so that the rows do not all end together
        if due.any():
            assert same(
                *(env.reset(options={"reset_mask": due.copy()}) for env in (native, oracle))
            )


def test_the_vector_envs_results_are_the_callers_to_keep_or_change(env_id):
    kept, spoilt = gym.make_vec(env_id, 3), gym.make_vec(env_id, 3)
    actions, mask = draw_actions(kept.single_action_space, 3), np.array([True, False, False])
    results = [kept.reset(seed=0)]
    state, _ = kept.get_state(), spoilt.reset(seed=0)
    results.append(kept.step(actions))
    copies = copy.deepcopy(results)
    map_parts(lambda part: part.fill(0), spoilt.step(actions)[0])
    assert same(*(env.reset(options={"reset_mask": mask}) for env in (kept, spoilt)))
    results.append(kept.step(actions))
    copies.append(copy.deepcopy(results[-1]))
    kept.set_state(state)
    assert same(kept.step(actions), copies[1])
    assert same(tuple(results), tuple(copies))


@pytest.mark.parametrize("limit", [None, -1, "above the default"])
def test_make_and_make_vec_agree_on_the_step_limit(env_id, limit):
    default = TASKS[env_id].max_episode_steps or 40
    limit = default + 5 if isinstance(limit, str) else limit
    options = {"max_episode_steps": limit, "others": "idle", "opponents": "idle"}
    single, vector = gym.make(env_id, **options), gym.make_vec(env_id, 1, **options)
    idle = np.array(single.unwrapped.batch.world.action_form().idle, single.action_space.dtype)
    single.reset(seed=0), vector.reset(seed=0)
    for step in range(1, default + 10):
        one, many = single.step(idle), vector.step(idle[None])
        assert one[1:4] == tuple(column[0] for column in many[1:4])
        assert one[3] == (step == (limit or TASKS[env_id].max_episode_steps))
        if one[2] or one[3]:
            break
    assert same(one[0], map_parts(lambda part: part[0], many[0]))


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_in_mid_episode_continues_identically(env_id, clone):
    env = gym.make(env_id, render_mode="rgb_array", max_episode_steps=25)
    env.reset(seed=3)
    rollout(env, draw_actions(env.action_space, 8))
    frame, twin = env.render(), clone(env)
    assert twin.render().shape == frame.shape
    actions = draw_actions(env.action_space, 40, seed=1)
    assert same(tuple(rollout(env, actions)), tuple(rollout(twin, actions)))


def test_set_state_returns_to_a_saved_moment_in_any_env_of_the_kind(env_id):
    env, other = gym.make(env_id).unwrapped, gym.make(env_id).unwrapped
    env.reset(seed=3)
    rollout(env, draw_actions(env.action_space, 4))
    state, actions = env.get_state(), draw_actions(env.action_space, 40, seed=1)
    expected = tuple(rollout(env, actions))
    for planner, saved in ((env, state), (env, state), (other, pickle.loads(pickle.dumps(state)))):
        planner.set_state(saved)
        assert same(expected, tuple(rollout(planner, actions)))


def check_async_vector_env(env_id, context):
    native = gym.make_vec(env_id, 1)
    expected = native.reset(seed=2)
    workers = AsyncVectorEnv([partial(gym.make, f"tug:{env_id}")], context=context)
    try:
        assert same(workers.reset(seed=2), expected)
        for actions in draw_actions(native.single_action_space, 5, 1):
            assert same(workers.step(actions), native.step(actions))
    finally:
        workers.close()


def test_async_vector_env_works_under_fork(env_id):
    check_async_vector_env(env_id, "fork")


def test_async_vector_env_works_under_spawn(sample_id):
    check_async_vector_env(sample_id, "spawn")


def test_the_usual_wrappers_work(env_id):
    env = wrappers.RecordEpisodeStatistics(gym.make(env_id, max_episode_steps=6))
    env = wrappers.FlattenObservation(env)
    env = wrappers.FrameStackObservation(wrappers.NormalizeObservation(env), 3)
    env.reset(seed=0)
    results = rollout(env, draw_actions(env.action_space, 6))
    obs, *_, info = next(result for result in results if "episode" in result[-1])
    assert obs.shape == (3, gym.spaces.flatdim(env.unwrapped.observation_space))
    assert np.isfinite(obs).all()
    assert (info["episode"]["r"], info["episode"]["l"]) == pytest.approx(
        (info["return"], info["length"])
    )


def test_record_video_works(sample_id, tmp_path):
    pytest.importorskip("moviepy")
    env = gym.make(sample_id, render_mode="rgb_array", max_episode_steps=3)
    env = wrappers.RecordVideo(env, str(tmp_path / "videos"), lambda episode: episode == 0)
    env.reset(seed=0)
    rollout(env, draw_actions(env.action_space, 3))
    env.close()
    (video,) = (tmp_path / "videos").glob("*.mp4")
    assert video.stat().st_size > 500


def test_rendering_never_changes_an_episode(env_id):
    plain = gym.make(env_id)
    actions = draw_actions(plain.action_space, 12)
    expected = (plain.reset(seed=4), *rollout(plain, actions))
    for mode in (*plain.metadata["render_modes"], "rgb_array_list"):
        env = gym.make(env_id, render_mode=mode)
        results = [env.reset(seed=4)]
        for action in actions:
            env.render()
            results += rollout(env, [action])
        assert same(expected, tuple(results))
        env.close()


def test_frames_are_fresh_rgb_arrays_that_follow_the_game(env_id):
    env = gym.make(env_id, render_mode="rgb_array")
    env.reset(seed=0)
    first = env.render()
    env.step(draw_actions(env.action_space, 1)[0])
    assert (first.dtype, first.shape[2]) == (np.uint8, 3)
    assert min(first.shape[:2]) >= 256
    assert env.metadata["render_fps"] > 0
    assert not np.array_equal(first, env.render())
    env.reset(seed=0)
    assert np.array_equal(first, env.render())


def test_rendering_needs_no_display():
    code = """if True:
        import os
        for name in ("DISPLAY", "WAYLAND_DISPLAY", "SDL_VIDEODRIVER"):
            os.environ.pop(name, None)
        import gymnasium as gym, tug
        for mode in ("rgb_array", "human"):
            env = gym.make("botyard/NanoBot-v0", render_mode=mode)
            env.reset()
            print(type(env.render()).__name__)
    """
    assert python("-c", code).stdout.split() == ["ndarray", "NoneType"]
