"""Levels, ranges, new options, repeats, weights and experts, which the core gives every task."""

import copy
import pickle
import threading

import gymnasium as gym
import numpy as np
import pytest
from driving import draw_actions, same

import botyard
from botyard import BotyardError
from botyard.stages import parse_cave, write_stage

CAVE = "botyard/Wumpus-v0"
TUG = "example/Tug-v0"


def size_of(env, obs):
    return obs[..., env.unwrapped.layout["last_row"]].squeeze(-1) + 1


def play(env, actions, **reset):
    return [env.reset(**reset), *map(env.step, actions)]


class TestLevels:
    def test_the_level_in_info_replays_as_a_seed_and_as_an_option(self, env_id):
        batch = botyard.make_batch(env_id, 2)
        batch.reset(seed=7)
        assert batch.levels.tolist() == [7, 8]
        third = [copy.deepcopy(batch.reset()) for _ in range(2)][-1]
        levels = batch.levels.tolist()
        assert same(batch.reset(level=levels), third)
        assert same(batch.reset(seed=levels), third)

    def test_a_set_of_levels_is_drawn_from_evenly_and_alone(self):
        env = gym.make(CAVE, num_levels=5, start_level=100)
        assert env.reset(seed=103)[1]["level"] == 103
        seen = [env.reset() for _ in range(500)]
        levels, counts = np.unique([info["level"] for _, info in seen], return_counts=True)
        assert levels.tolist() == [100, 101, 102, 103, 104]
        assert counts.min() > 70
        obs, info = seen[-1]
        assert same(gym.make(CAVE).reset(seed=int(info["level"]))[0], obs)
        assert env.reset(options={"level": 3})[1]["level"] == 3

    def test_the_step_that_ends_a_row_names_the_level_that_ended(self):
        batch = botyard.make_batch(TUG, 1, max_episode_steps=1)
        batch.reset(seed=4)
        batch.step(np.zeros((1, 40, 2)))
        assert batch.levels[0] == 4
        batch.step(np.zeros((1, 40, 2)))
        assert batch.levels[0] != 4

    def test_a_generated_level_plays_the_same_as_a_stage(self):
        actions = draw_actions(gym.spaces.Discrete(6), 40)
        staged = gym.make(CAVE, stage=botyard.level_stage(CAVE, 12))
        assert same(play(staged, actions, seed=12), play(gym.make(CAVE), actions, seed=12))

    def test_a_list_or_a_folder_of_stages_of_any_shapes_is_played_by_level(self, tmp_path):
        caves = [
            parse_cave("> . . G\n. . . ."),
            parse_cave("> .\n. .\nG ."),
            parse_cave("> G\n. ."),
        ]
        for index, cave in enumerate(caves):
            write_stage(cave, tmp_path / f"{index}.txt")
        (tmp_path / "notes.md").write_text("not a cave")
        for stages in (caves, tmp_path):
            env = gym.make(CAVE, stage=stages, render_mode="ansi")
            for level in range(4):
                alone = gym.make(CAVE, stage=caves[level % 3], render_mode="ansi")
                assert same(env.reset(seed=level), alone.reset(seed=level))
                assert env.render() == alone.render()


class TestRanges:
    def test_each_episode_plays_exactly_as_an_env_made_with_what_it_drew(self):
        env, sizes = gym.make(CAVE, ranges={"size": [5, 12], "traps": [0, 2]}), set()
        actions = draw_actions(env.action_space, 30)
        for level in range(24):
            found = play(env, actions, seed=level)
            options = vars(env.unwrapped.batch.simulation.world_of(0).config)
            plain = gym.make(CAVE, size=options["size"], traps=options["traps"])
            assert same(found, play(plain, actions, seed=level))
            assert env.observation_space.contains(found[0][0])
            sizes.add(options["size"])
        assert sizes == set(range(5, 13))

    def test_the_state_of_a_small_cave_lies_in_the_corner_of_the_layout(self):
        ranged, small = (
            gym.make_vec(CAVE, 2, ranges={"size": [5, 5]}),
            gym.make_vec(CAVE, 2, size=5),
        )
        ranged.reset(seed=0), small.reset(seed=0)
        wide, narrow = (env.state_layout.unpack(env.state())["fields"] for env in (ranged, small))
        assert wide.shape == (2, 10, 10, 5)
        assert np.array_equal(wide[:, :5, :5], narrow)

    def test_new_options_wait_for_each_rows_next_episode(self):
        changed, plain = (gym.make_vec(CAVE, 3, max_episode_steps=4) for _ in range(2))
        turns = np.ones(3, int) * 3
        for env in (changed, plain):
            env.reset(seed=0)
            env.step(turns)
        changed.set_options(size=6)
        changed.set_attr("size", [6, 7, 6])
        assert changed.get_attr("size") == (6, 7, 6)
        for _ in range(3):
            assert same(changed.step(turns), plain.step(turns))
        assert size_of(changed, changed.step(turns)[0]).tolist() == [6, 7, 6]
        changed.set_options(ranges={"size": [8, 8]})
        assert size_of(changed, pickle.loads(pickle.dumps(changed)).reset()[0]).tolist() == [8] * 3

    def test_the_options_of_a_reset_apply_at_once_and_stay(self):
        env = gym.make(CAVE)
        assert size_of(env, env.reset(options={"size": 6})[0]) == 6
        assert size_of(env, env.reset()[0]) == 6

    @pytest.mark.parametrize(
        ("options", "cause"),
        [
            ({"num_levels": 0}, "empty set of levels"),
            ({"stage": []}, "one or more stages"),
            ({"ranges": {"size": [9, 5]}}, "upside down"),
            ({"ranges": {"size": [5, 12]}, "size": 10}, "outgrows the observation space"),
            ({"ranges": {"hunters": [1, 2]}}, "change the seats"),
            ({"ranges": {"size": [2, 5]}}, "can draw size=., and then: traps=3"),
            ({"ranges": {"sise": [4, 5]}}, "did you mean 'size'"),
            ({"reward": {"sucess": 1}}, "did you mean 'success'"),
            ({"reward": {"success": float("nan")}}, "finite"),
        ],
    )
    def test_what_cannot_be_played_is_refused(self, options, cause):
        with pytest.raises(BotyardError, match=cause):
            gym.make(CAVE, **options)

    @pytest.mark.parametrize(
        ("options", "cause"),
        [
            ({"size": 11}, "size=11 outgrows"),
            ({"ranges": {"size": [5, 11]}}, "outgrows"),
            ({"hunters": 2}, "change the seats"),
            ({"observation": "percepts"}, "form of observations"),
            ({"others": "idle"}, "fixed when an env is made"),
            ({"sise": 6}, "did you mean 'size'"),
            ({"level": -1}, "level must be"),
        ],
    )
    def test_what_cannot_change_is_refused_and_changes_nothing(self, options, cause):
        env = gym.make_vec(CAVE, 2)
        env.reset(seed=0)
        state = env.get_state()
        with pytest.raises(BotyardError, match=cause):
            env.reset(seed=5, options=options)
        assert env.get_state() == state
        assert env.get_attr("size") == (10, 10)


class TestRewardsAndActions:
    def test_weights_pay_for_the_change_in_each_metric(self):
        weights = {"lead": 2, "length": -0.5, "return": 1}
        plain, weighted = (
            botyard.make_batch(TUG, 2, max_episode_steps=3, **options)
            for options in ({}, {"reward": weights})
        )
        plain.reset(seed=0), weighted.reset(seed=0)
        for actions in draw_actions(plain.action_space, 7, 2, 40):
            assert weighted.step(actions)[1] == pytest.approx(3 * plain.step(actions)[1] - 0.5)
            expected = 3 * plain.metrics["return"] - 0.5 * plain.metrics["length"]
            assert weighted.metrics["return"] == pytest.approx(expected)

    def test_the_weight_shaped_is_on_the_return_with_its_hints(self):
        shaped, weighted = (
            botyard.make_batch(CAVE, 8, reward=reward) for reward in ("shaped", {"shaped": 2})
        )
        shaped.reset(seed=0), weighted.reset(seed=0)
        for actions in draw_actions(shaped.action_space, 9, 8, 1):
            assert weighted.step(actions)[1] == pytest.approx(2 * shaped.step(actions)[1])
        with pytest.raises(BotyardError, match="weigh only one of them"):
            botyard.make_batch(CAVE, reward={"shaped": 1, "return": 1})
        with pytest.raises(BotyardError, match="unknown metric in reward 'shaped'"):
            botyard.make_batch("SwarmWander-v0", reward={"shaped": 1})

    def test_new_weights_wait_for_the_next_episode(self):
        batch, idle = botyard.make_batch(TUG, max_episode_steps=2), np.zeros((1, 40, 2))
        batch.reset(seed=0)
        batch.set_options(reward={"length": 5})
        assert [round(batch.step(idle)[1][0, 0]) for _ in range(4)] == [0, 0, 5, 5]

    def test_a_repeated_action_is_several_steps_whose_rewards_add_up(self):
        once = gym.make(TUG, max_episode_steps=12)
        repeated = gym.make(TUG, max_episode_steps=3, action_repeat=4)
        once.reset(seed=1), repeated.reset(seed=1)
        for action in draw_actions(once.action_space, 3):
            results = [once.step(action) for _ in range(4)]
            obs, reward, *rest = repeated.step(action)
            assert same((obs, *rest), (results[-1][0], *results[-1][2:]))
            assert reward == pytest.approx(sum(result[1] for result in results))
        assert rest[1]  # truncated

    @pytest.mark.parametrize("mode", ["NextStep", "SameStep"])
    def test_repeats_in_a_vector_env_are_those_of_single_envs(self, mode):
        options = {"action_repeat": 3, "max_episode_steps": 3}
        native = gym.make_vec(CAVE, 4, autoreset_mode=mode, **options)
        looped = gym.make_vec(CAVE, 4, "sync", vector_kwargs={"autoreset_mode": mode}, **options)
        actions = draw_actions(native.single_action_space, 12, 4)
        assert same(*(play(env, actions, seed=0) for env in (native, looped)))

    def test_flat_actions_are_one_small_discrete_space(self, env_id):
        space = botyard.make_batch(env_id, actions="flat").action_space
        assert isinstance(space, gym.spaces.Discrete)
        assert 2 <= space.n <= 256

    def test_a_flat_action_is_the_row_of_the_table(self):
        flat, plain = gym.make(TUG, actions="flat"), gym.make(TUG)
        found = play(flat, [5, 0, 3], seed=0)
        for (obs, *_), (truth, *_) in zip(found, play(plain, [[1, 2], [0, 0], [1, 0]], seed=0)):
            assert np.array_equal(obs, truth)


class TestExperts:
    def test_the_expert_plays_as_the_baseline_does(self, env_id):
        batch = botyard.make_batch(env_id, 2, opponents="scripted", max_episode_steps=20)
        batch.reset(seed=3)
        for _ in range(20):
            batch.step(batch.expert_action())
            if batch.truncated.any() or batch.terminated.all(axis=1).any():
                break
        steps = int(batch.metrics["length"].max())
        report = botyard.evaluate(env_id, "scripted", 2, seed=3, max_episode_steps=steps)
        assert batch.metrics["return"].mean() == pytest.approx(
            report["metrics"]["return"]["mean"], abs=1e-6
        )

    def test_it_needs_no_particular_observation_and_no_call_at_every_step(self):
        asked = gym.make("botyard/NanoBot-v0", observation="percepts")
        watched = gym.make("botyard/NanoBot-v0")
        asked.reset(seed=2), watched.reset(seed=2)
        watched.unwrapped.expert_action()
        for step in range(8):
            action = asked.unwrapped.expert_action()
            assert asked.unwrapped.expert_action() == action
            if step == 7:
                assert watched.unwrapped.expert_action() == action
            asked.step(action), watched.step(action)

    def test_it_sees_each_step_of_a_repeated_action(self):
        once, repeated = (botyard.make_batch("SwarmWander-v0", action_repeat=n) for n in (1, 3))
        once.reset(seed=0), repeated.reset(seed=0)
        for _ in range(40):
            actions = repeated.expert_action()
            assert np.array_equal(actions, once.expert_action())
            repeated.step(actions), [once.step(actions) for _ in range(3)]

    def test_it_answers_in_flat_actions(self):
        flat, plain = gym.make(TUG, actions="flat").unwrapped, gym.make(TUG).unwrapped
        flat.reset(seed=0), plain.reset(seed=0)
        assert flat.expert_action() == plain.expert_action() @ [3, 1]

    def test_a_first_call_in_mid_episode_is_refused(self):
        env = gym.make(TUG).unwrapped
        env.reset(seed=0)
        env.step([0, 0])
        with pytest.raises(BotyardError, match="right after reset"):
            env.expert_action()


class TestStates:
    def test_each_rows_state_is_the_single_envs(self, env_id):
        batch, single = botyard.make_batch(env_id, 2), botyard.parallel_env(env_id)
        batch.reset(seed=0), single.reset(seed=1)
        assert batch.state_space.contains(batch.state()[1])
        assert np.array_equal(batch.state()[1], single.state())

    def test_one_row_can_be_copied_into_many(self):
        batch = botyard.make_batch(TUG, 4, opponents="scripted")
        actions = draw_actions(batch.action_space, 6, 1, batch.num_seats).repeat(4, axis=1)
        batch.reset(seed=0)
        batch.step(actions[0])
        batch.set_state(batch.get_state(2), rows=[0, 3])
        for action in actions[1:]:
            obs = batch.step(action)[0]
            assert np.array_equal(obs[[0, 3]], obs[[2, 2]])
            assert not np.array_equal(obs[1], obs[2])

    def test_changing_an_observation_in_place_changes_no_state(self):
        env = gym.make_vec(CAVE, 2)
        obs, state = env.reset(seed=0)[0], env.get_state()
        obs[:] = 9
        assert env.get_state() == state


class TestSeedsAndLimits:
    def test_np_random_seeds_an_env_and_np_random_seed_replays_it(self):
        first, second = gym.make(CAVE), gym.make(CAVE)
        first.np_random, second.np_random = np.random.default_rng(1), np.random.default_rng(1)
        assert same(first.reset(), second.reset())
        for env in (gym.make(CAVE), gym.make_vec(CAVE, 3)):
            assert same(env.reset(), env.reset(seed=env.np_random_seed))

    def test_a_step_after_truncation_changes_nothing(self):
        env = botyard.make_batch(CAVE, max_episode_steps=2, autoreset="disabled")
        last = copy.deepcopy(play(env, [[[3]], [[3]]], seed=0)[-1])
        assert same(env.step([[1]]), (last[0], 0 * last[1], *last[2:]))
        assert (env.truncated.item(), env.metrics["length"].item()) == (True, 2)

    @pytest.mark.parametrize("repeat", [1, 4])
    @pytest.mark.parametrize("way", ["plain", "checked", "reset inside", "raised"])
    def test_the_limit_counts_calls_of_step_however_the_env_is_wrapped(self, way, repeat):
        options = {"action_repeat": repeat, "disable_env_checker": way != "checked"}
        env = gym.make(CAVE, max_episode_steps=3 if way == "raised" else 5, **options)
        env.reset(seed=0)
        if way == "reset inside":
            env.unwrapped.reset(seed=0)
        if way == "raised":
            env._max_episode_steps = 5
        steps = [env.step(1) for _ in range(5)]
        assert [step[3] for step in steps] == [False] * 4 + [True]
        assert steps[-1][4]["length"] == 5 * repeat
        report = botyard.evaluate(CAVE, "idle", 1, max_episode_steps=5, action_repeat=repeat)
        assert report["values"]["length"] == [5 * repeat]

    def test_a_spec_with_no_limit_has_none_in_a_vector_env(self):
        spec = gym.make(CAVE, max_episode_steps=-1).spec
        assert gym.make_vec(spec, 2).get_attr("max_episode_steps") == (None, None)

    def test_copies_of_a_pettingzoo_env_finish_the_episode_and_then_part(self):
        env = botyard.parallel_env(CAVE)
        env.reset(seed=0)
        copies = [pickle.loads(pickle.dumps(env)) for _ in range(8)]
        truth = env.step({"hunter_0": 0})
        assert all(same(each.step({"hunter_0": 0}), truth) for each in copies)
        assert len({each.reset()[1]["hunter_0"]["level"] for each in copies}) == 8

    def test_copies_of_an_env_that_was_never_seeded_play_different_levels(self):
        env = gym.make(CAVE)
        assert len({copy.deepcopy(env).reset()[1]["level"] for _ in range(8)}) == 8

    def test_threads_may_step_and_reset_one_env(self):
        env, faults = gym.make("botyard/Maze-v0").unwrapped, []
        env.reset(seed=0)

        def repeat(call):
            for _ in range(300):
                if not env.observation_space.contains(call()[0]):
                    faults.append(call)

        calls = (env.reset, lambda: env.step([8, 8, 0]))
        threads = [threading.Thread(target=repeat, args=[call]) for call in calls]
        for action in (threading.Thread.start, threading.Thread.join):
            for thread in threads:
                action(thread)
        assert not faults
