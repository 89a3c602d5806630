"""The rules that make `MazeRaw-v1` need a memory, and the features that keep one."""

import numpy as np
import pytest
from mazes import task
from pytest import approx  # noqa: PT013

import botyard
from botyard.envs.maze.actions import Command, Move
from botyard.envs.maze.observe.map_features import LINE
from botyard.make import make_world

AHEAD, BACK, LEFT = 0, 2, 3  # among the lines
HALL = "+---+-{}-+---+---+\n| @             |\n+---+---+---+---+"
REMEMBERING = [("MazeRaw-v1", "map"), ("MazeCamera-v0", "signs")]


def after(env, *moves):
    """The observation after some moves."""
    return [env.layout.unpack(env.step(move)[0]) for move in moves][-1]


def along(seen, name):
    return seen["lines"][:, LINE.index(name)]


def test_a_token_is_listed_as_before_unless_it_is_near_enough_to_report():
    old, new = (botyard.make_batch(f"MazeRaw-v{version}", 8) for version in (0, 1))
    old.reset(seed=0), new.reset(seed=0)
    counts = np.zeros(2, int)
    for actions in np.random.default_rng(0).choice([0, 0, 1, 2], (100, 8, 1)):
        before, now = (b.layout.unpack(b.step(actions)[0])["tokens"][:, 0] for b in (old, new))
        for listed, kept in zip(before, now):
            far = listed[listed[:, -1] > 0.09]
            assert np.array_equal(kept[: len(far)], far)
            assert (kept[kept[:, -1] > 0, -1] > 0.09).all()
            counts += len(far), np.count_nonzero(listed[:, -1]) - len(far)
    assert counts.min() > 10


def test_a_token_that_is_out_of_focus_can_still_be_reported():
    env, seen = task("MazeRaw-v1", HALL.format("H"))
    assert seen["tokens"].any()
    assert not after(env, Move.FORWARD, Move.FORWARD, Move.LEFT)["tokens"].any()
    assert env.step(Move.WAIT + Command.REPORT_H)[1] == 0.15


def test_the_clock_shows_whole_seconds():
    env, _ = task("MazeRaw-v1", HALL.format("H"))
    used_s = [150 * (1 - after(env, Move.FORWARD)["clock"]) for _ in range(5)]  # 0.48 s each
    assert used_s == approx([0, 0, 1, 1, 2], abs=1e-4)


@pytest.mark.parametrize(("env_id", "features"), REMEMBERING)
def test_a_token_is_remembered_from_when_it_is_seen_until_it_is_reported(env_id, features):
    env, seen = task(env_id, HALL.format("-"), features=features)
    assert not after(env, Move.FORWARD, Move.FORWARD)["has_token"]
    stage = HALL.format("-") + "\ntoken: O x=-0.134 z=-0.115 yaw=3.14"
    env, seen = task(env_id, stage, features=features)
    assert (seen["has_token"], *(along(seen, "tokens") > 0)) == (0, 1, 0, 0, 0)
    assert after(env, Move.FORWARD, Move.FORWARD)["has_token"] == 2
    seen = after(env, *[Move.FORWARD] * 3)
    assert (seen["has_token"], *(along(seen, "tokens") > 0)) == (0, 0, 0, 1, 0)
    after(env, Move.LEFT, Move.LEFT, *[Move.FORWARD] * 3, Move.WAIT + Command.REPORT_O)
    seen = after(env, Move.FORWARD, Move.FORWARD, Move.LEFT, Move.LEFT)
    assert (seen["reports"][0], seen["news"][1]) == (1, 0)


def test_the_map_gives_a_tokens_type_and_the_signs_its_colours():
    def beside(env_id, features, letter):
        stage = HALL.format("-") + f"\ntoken: {letter} x=-0.134 z=-0.115 yaw=3.14"
        return after(task(env_id, stage, features=features)[0], Move.FORWARD, Move.FORWARD)

    assert beside("MazeRaw-v1", "map", "P")["kind"].tolist() == [0, 0, 0, 0, 2, 0, 0]
    looks = {each: beside("MazeCamera-v0", "signs", each)["look"] for each in "HFO"}
    is_red_and_yellow = {k: (look[19:21] > 0.2).tolist() for k, look in looks.items()}
    assert is_red_and_yellow == {"H": [False, False], "F": [True, False], "O": [False, True]}


def test_the_lines_tell_the_way_that_it_came_from_the_way_on():
    env, _ = task("MazeRaw-v1", HALL.format("-"), features="map")
    seen = after(env, Move.FORWARD, Move.FORWARD, Move.LEFT)  # it faces the northern wall
    assert (4 * along(seen, "length")).tolist() == [0, 4, 0, 2]
    assert np.flatnonzero(along(seen, "visits")).tolist() == [LEFT]
    assert np.flatnonzero(along(seen, "earlier")).tolist() == [LEFT]
    assert seen["home"][0] == 0 > seen["home"][1]


def test_the_map_rolls_so_that_far_places_are_not_taken_for_near_ones():
    wall = "+---" * 24 + "+"
    env, _ = task("MazeRaw-v1", f"{wall}\n| @{' ' * 93}|\n{wall}", features="map")
    for _ in range(44):
        visits = along(after(env, Move.FORWARD), "visits")
        assert visits[AHEAD] == 0 < visits[BACK]


def test_a_robot_that_leaves_the_grid_has_no_such_features():
    assert [*make_world("Maze-v0", observation="raw").feature_forms()] == ["raw"]


def test_the_signs_need_only_the_rows_that_the_recipe_trains_on():
    low, whole = (
        botyard.make_batch("MazeCamera-v0", 4, features="signs", camera_height=height)
        for height in (12, 40)
    )
    low.reset(seed=0), whole.reset(seed=0)
    looks = 0
    for actions in np.random.default_rng(0).choice([0, 0, 1, 2], (80, 4, 1)):
        assert np.array_equal(low.step(actions)[0], whole.step(actions)[0])
        looks += low.layout.unpack(low.obs)["look"].any()
    assert looks > 5
