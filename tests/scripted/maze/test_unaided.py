"""The baselines that get only raw sensors or images, and the shortcuts that have no memory."""

import numpy as np
import pytest
from mazes import task
from replays import read_page

import botyard
from botyard import BotyardError
from botyard.envs.maze.observe.raw import CAMERA_NAMES
from botyard.stages import parse_maze

IDS = ("MazeRaw-v0", "MazeRaw-v1", "MazeCamera-v0")


def means(env_id, policy, episodes=1, **options):
    report = botyard.evaluate(env_id, policy, episodes, 1_000_000, **options)
    return {name: metric["mean"] for name, metric in report["metrics"].items()}


@pytest.mark.parametrize("env_id", IDS)
def test_scripted_earns_nearly_all_and_reflex_far_less(env_id):
    scripted, reflex = (means(env_id, policy, 10) for policy in ("scripted", "reflex"))
    assert scripted["score_share"] > 0.9
    assert (scripted["exit_bonus"], scripted["lack_of_progress"]) == (1, 0)
    assert 0 < reflex["score"] < 0.5 * scripted["score"]


@pytest.mark.parametrize("env_id", IDS)
@pytest.mark.parametrize("letter", "HSUFPCO")
def test_each_kind_is_told_and_the_hole_is_kept_out_of(env_id, letter):
    maze = parse_maze(f"+---+---+---+---+\n| @           x |\n+---+---+-{letter}-+---+")
    assert means(env_id, "scripted", stage=maze)["score_share"] == 1


def test_the_mapper_says_what_it_is_doing():
    maze = parse_maze("+---+---+---+---+\n| @            F|\n+---+---+---+---+")
    steps, log = read_page(botyard.record("MazeRaw-v0", reasoning=True, stage=maze).html)
    goals = [text.removeprefix("goal: ") for _, kind, text in log if kind == "reasoning"]
    assert goals[:3] + goals[-1:] == ["to the frontier", "to a token", "reporting", "going home"]
    reporting = next(step for step in steps if step["Reasoning"].startswith("reporting"))
    assert reporting["Actions"][1][-1] == "REPORT_F"
    assert "@" in reporting["Reasoning"]


def test_with_raw_commands_the_mapper_waits_to_be_heard():
    maze = parse_maze("+---+---+\n| @    F|\n+---+---+")
    assert means("MazeRaw-v0", "mapper", stage=maze, commands="raw")["score_share"] == 1


def test_the_reader_reports_nothing_from_blank_images():
    env, obs = task("MazeCamera-v0")
    reader, memory, is_over = botyard.load_policy("reader", env), None, False
    while not is_over:
        blank = {name: np.zeros_like(obs[name]) for name in CAMERA_NAMES}
        action, memory = reader.predict(obs | blank, memory)
        obs, _, is_over, _, info = env.step(action)
    assert (info["score"], info["map_correctness"] > 0.9) == (0, True)


def test_the_reader_refuses_signs_that_it_does_not_know():
    with pytest.raises(BotyardError, match="signs of Erebus 25, not 26"):
        means("MazeCamera-v0", "scripted", rules=26)


@pytest.mark.parametrize("env_id", IDS)
def test_any_observation_of_the_space_gets_an_action(env_id):
    policy, memory = botyard.load_policy("scripted", env_id), None
    policy.observation_space.seed(0)
    for _ in range(60):
        action, memory = policy.predict(policy.observation_space.sample(), memory)
        assert action in policy.action_space


def test_following_the_way_to_unseen_ground_earns_the_map_and_half_the_score():
    found = means("MazeTiles-v0", "reflex", 20)
    assert found["map_correctness"] > 0.95
    assert 0.3 < found["score_share"] < 0.6
