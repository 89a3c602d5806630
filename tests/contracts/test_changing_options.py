"""Ranges, stages and new options, as they reach baselines, reports, pictures and commands."""

import json

import gymnasium as gym
import numpy as np
import pytest

import botyard
from botyard import BotyardError
from botyard.cli.arguments import parse_settings
from botyard.make import make_world
from botyard.stages import parse_cave, write_stage

CAVE = "botyard/Wumpus-v0"
WIDE, TALL = parse_cave("> . . G\n. . . ."), parse_cave("> .\n. .\nG .")


def drawn(env_id, level, **options):
    variants = make_world(env_id, **options).variants
    return variants[level % len(variants)].config


class TestBaselines:
    def test_a_baseline_plays_each_episode_as_with_the_options_that_it_drew(self):
        ranges = {"wumpuses": [0, 2], "rules": ["simulator", "textbook", "nanobot"]}
        returns = botyard.evaluate(CAVE, "scripted", 36, ranges=ranges)["values"]["return"]
        for first in range(9):
            config, seeds = drawn(CAVE, first, ranges=ranges), range(first, 36, 9)
            plain = botyard.evaluate(CAVE, seed=seeds, wumpuses=config.wumpuses, rules=config.rules)
            assert returns[first::9] == plain["values"]["return"]

    def test_the_expert_learns_of_new_options_as_each_row_restarts(self):
        batch = botyard.make_batch(CAVE, 16, traps=0, wumpuses=0)
        batch.reset(seed=0)
        batch.step(batch.expert_action())
        batch.set_options(range(8), traps=6, wumpuses=4)
        for _ in range(600):
            batch.step(batch.expert_action())
            assert not batch.metrics["death"].any()
        assert batch.episodes["count"][:8].sum() > 16

    def test_the_expert_of_a_maze_grows_with_it(self):
        env = gym.make("botyard/MazeTiles-v0", size=4).unwrapped
        plain = gym.make("botyard/MazeTiles-v0", size=7).unwrapped
        env.reset(seed=0), env.expert_action()
        env.reset(seed=0, options={"size": 7}), plain.reset(seed=0)
        for _ in range(30):
            action = plain.expert_action()
            assert np.array_equal(env.expert_action(), action)
            env.step(action), plain.step(action)


class TestSetting:
    def test_ranges_and_weights_that_were_changed_in_place_are_new(self):
        ranges, weights = {"size": [5, 5]}, {"length": 1}
        env = gym.make(CAVE, ranges=ranges, reward=weights).unwrapped
        ranges["size"][:], weights["length"] = [7, 7], 2
        env.set_options(reward=weights)
        obs, _ = env.reset(seed=0, options={"ranges": ranges})
        assert obs[env.layout["last_row"]] == 6
        assert env.step(1)[1] == 2

    def test_a_stage_file_is_read_again(self, tmp_path):
        path = tmp_path / "cave.txt"
        write_stage(parse_cave("> . . G\n. . . .\n. . . ."), path)
        env = gym.make(CAVE, stage=path).unwrapped
        write_stage(TALL, path, overwrite=True)
        assert env.reset(options={"stage": path})[0][env.layout["last_col"]] == 1

    @pytest.mark.parametrize(("name", "values"), [("size", [6, 11]), ("max_episode_steps", [5, 6])])
    def test_one_refused_value_sets_no_row(self, name, values):
        env = gym.make_vec(CAVE, 2)
        before = env.get_attr(name)
        with pytest.raises(BotyardError):
            env.set_attr(name, values)
        assert env.get_attr(name) == before

    def test_an_option_with_a_range_reads_as_that_range(self):
        assert gym.make_vec(CAVE, 1, ranges={"size": [5, 6]}).get_attr("size") == ((5, 6),)

    def test_a_restored_row_keeps_its_own_options(self):
        batch = botyard.make_batch(CAVE, 2)
        batch.set_options([1], size=6, reward={"length": 3})
        batch.reset(seed=0)
        row = batch.get_state(0)
        batch.set_options(num_levels=1, start_level=77)
        batch.set_state(row, rows=[0, 1])
        assert batch.reset()[:, 0, batch.layout["last_row"]].ravel().tolist() == [9, 5]
        assert batch.levels.tolist() == [77, 77]
        assert batch.step([[1], [1]])[1][1] == 3

    def test_many_stages_leave_a_range_whole(self):
        world = make_world(CAVE, stage=[WIDE] * 300, ranges={"arrow": [True, False]})
        assert np.mean([variant.config.arrow for variant in world.variants]) == 0.5

    def test_sb3s_wrappers_set_the_rows_that_they_name(self):
        vec_env = pytest.importorskip("stable_baselines3.common.vec_env")
        env = vec_env.VecNormalize(botyard.training.make_vec_env(CAVE, 3, hunters=2))
        env.set_attr("size", 6, indices=[-2, -1])
        env.set_attr("size", 7, indices=[])
        with pytest.raises(BotyardError, match="all or none"):
            env.env_method("set_options", indices=[0], size=5)
        assert env.get_attr("size") == [10, 10, 10, 10, 6, 6]


class TestReportsAndCommands:
    @pytest.mark.parametrize("levels", [{}, {"num_levels": 20}])
    def test_an_evaluation_plays_no_level_of_a_set_twice(self, levels):
        found = botyard.evaluate(CAVE, "scripted", 20, start_level=10, **levels)
        assert found["seeds"] == list(range(10, 30))
        assert found["values"] == botyard.evaluate(CAVE, "scripted", 20, seed=10)["values"]

    def test_a_run_is_evaluated_with_the_repeats_that_it_was_trained_with(self, tmp_path):
        from botyard.policies.loading import PRETRAINED

        source = PRETRAINED / "Wumpus-v0"
        run = json.loads((source / "run.json").read_text(encoding="utf-8"))
        (tmp_path / "run.json").write_text(
            json.dumps(run | {"policy": run["policy"] | {"action_repeat": 2}})
        )
        (tmp_path / "policy.npz").write_bytes((source / "policy.npz").read_bytes())
        found = botyard.evaluate(CAVE, tmp_path, 4)
        repeated = botyard.evaluate(CAVE, source, 4, action_repeat=2, max_episode_steps=300)
        assert found["values"] == repeated["values"]

    def test_set_takes_a_list_of_stages(self):
        assert parse_settings(['stage=["a.txt", "b.txt"]']) == {"stage": ["a.txt", "b.txt"]}
        assert parse_settings(["stage=[1]"]) == {"stage": "[1]"}

    def test_frames_have_one_size_whatever_the_level(self, tmp_path):
        env = gym.make(CAVE, stage=[WIDE, TALL], render_mode="rgb_array")
        assert len({(env.reset(seed=seed), env.render().shape)[1] for seed in range(2)}) == 1
        out = tmp_path / "caves.gif"
        botyard.record(CAVE, "scripted", 2, out=out, stage=[WIDE, TALL], max_episode_steps=1)
        assert out.exists()

    def test_a_recording_refuses_a_form_that_its_policy_would_drop(self):
        with pytest.raises(BotyardError, match="plays only with observation='memory'"):
            botyard.record(CAVE, "pretrained", observation="percepts")

    @pytest.mark.parametrize(
        "options", [{"ranges": {"drag": [0, 0]}}, {"action_repeat": 2}, {"reward": {"win": 1}}]
    )
    def test_a_live_match_refuses_what_it_would_not_apply(self, options):
        from botyard.bridges.match.live_match import rollerslam_world

        with pytest.raises(BotyardError, match=next(iter(options))):
            rollerslam_world("Rollerslam3v3-v0", options)
