"""Generated mazes against a brute-force model, and the generator's options."""

import dataclasses
from collections import Counter

import numpy as np
import pytest
from maze_oracle import Outlines, survives_wbt, unreachable
from mazes import task

import botyard
from botyard import BotyardError
from botyard.envs.maze.generate.export import answer_matrix, generate_maze
from botyard.stages import parse_maze
from botyard.stages.maze import Floor

CROWDED = dict.fromkeys(("tokens", "checkpoints", "swamps", "holes", "obstacles"), 10)


@pytest.mark.parametrize(
    ("options", "count"),
    [
        ({}, 15),
        ({"size": 2}, 15),
        ({"width": 2, "height": 7}, 10),
        ({"width": 9, "height": 3, "areas": 2}, 10),
        ({"size": 6, **CROWDED}, 20),
        ({"size": 5, "areas": 1, **CROWDED, "checkpoints": 1}, 10),
    ],
    ids=str,
)
def test_everything_can_be_reached_and_a_wbt_keeps_the_matrix(options, count):
    for seed in range(count):
        maze = generate_maze(seed, **options)
        assert (unreachable(maze), survives_wbt(maze), len(maze.tokens) > 0) == ([], True, True)


def test_the_oracle_finds_what_cannot_be_reached():
    maze = parse_maze("+---+---+---+-H-+\n|U@   x   *     |\n+---+---+---+---+")
    assert [getattr(fault, "kind", "tile") for fault in unreachable(maze)] == ["H", "tile"]


def test_a_usual_maze_has_some_of_everything():
    totals = Counter()
    for maze in map(generate_maze, range(30)):
        totals.update(tile.floor for tile in maze.tiles)
        totals.update(tile.passage for tile in maze.tiles)
        totals.update(("worth", token.kind in "HSU", token.worth) for token in maze.tokens)
        totals.update(tokens=len(maze.tokens), obstacles=len(maze.obstacles))
        for tile in maze.tiles:
            totals["curves", tile.area] += any(tile.curves)
            totals["quarters", tile.area] += any(tile.quarter_walls)
    wanted = {Floor.HOLE: 2, Floor.SWAMP: 2, Floor.CHECKPOINT: 3, "b": 1, "p": 1}
    for thing, each in {**wanted, "tokens": 8, "obstacles": 2}.items():
        assert 0.9 * 30 * each <= totals[thing] <= 30 * each, thing
    assert [totals["curves", area] > 0 for area in (1, 2, 3)] == [False, False, True]
    assert [totals["quarters", area] > 0 for area in (1, 2, 3)] == [False, True, True]
    worths = {key[1:] for key in totals if isinstance(key, tuple) and key[0] == "worth"}
    assert worths == {(True, 5), (True, 15), (False, 10), (False, 30)}


@pytest.mark.parametrize("floating_walls", [True, False])
def test_a_token_is_worth_three_times_as_much_on_a_floating_wall(floating_walls):
    found = set()
    for seed in range(10):
        maze = generate_maze(seed, curves=False, floating_walls=floating_walls, tokens=30)
        walls = np.array(answer_matrix(dataclasses.replace(maze, tokens=()))) == "1"
        joined = np.zeros_like(walls)
        joined[0] = True
        for _ in range(200):
            near = (np.roll(joined, step, axis) for step in (1, -1) for axis in (0, 1))
            joined = walls & (joined | np.any([*near], axis=0))
        for token in maze.tokens:
            is_joined = joined[round((token.z + 0.54) / 0.03), round((token.x + 0.54) / 0.03)]
            assert token.worth == (5 if token.kind in "HSU" else 10) * (1 if is_joined else 3)
            found.add(bool(is_joined))
    assert found == {True, not floating_walls}


def test_passages_are_a_tile_wide():
    """So every free node can be reached, and the robot has room to spare on each."""
    for seed in range(8):
        maze = generate_maze(seed, holes=0, obstacles=0, curves=False)
        is_free = np.array(answer_matrix(dataclasses.replace(maze, tokens=()))) != "1"
        assert len(Outlines(maze).reachable()) == is_free[::2, ::2].sum()
        assert not (is_free[::2, 1::2] & ~is_free[::2, :-1:2] & ~is_free[::2, 2::2]).any()
        assert not (is_free[1::2, ::2] & ~is_free[:-1:2, ::2] & ~is_free[2::2, ::2]).any()


def test_an_exported_maze_plays_as_the_generated_one():
    options = {"width": 7, "height": 5}
    envs = [
        task("MazeTiles-v0", seed=4, **options)[0],
        task("MazeTiles-v0", generate_maze(4, **options))[0],
    ]
    for action in np.random.default_rng(0).choice(3, 300, p=[0.6, 0.2, 0.2]):
        first, second = (env.step(action) for env in envs)
        at = envs[0].layout["lidar"].start  # a beam may graze a corner
        np.testing.assert_allclose(first[0][:at], second[0][:at], atol=1e-5)
        assert first[4]["score_share"] == pytest.approx(second[4]["score_share"])


@pytest.mark.parametrize("size", [2, 3, 8, 64])
def test_the_tables_have_room_for_the_most_crowded_maze(size):
    most = dict.fromkeys(CROWDED, 0) | {"obstacles": size * size, "tokens": size * size}
    batch = botyard.make_batch("Maze-v0", 2 if size == 64 else 300, size=size, **most)
    batch.reset(seed=0)
    state = batch.simulation.state
    assert 0 < state.level["shapes"].max() <= state.shapes.shape[1] * 0.9
    assert 0 < state.tiles["end_bin"].max() <= state.bins.shape[1] * 0.9


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"size": 1}, "from 2 to 64"),
        ({"width": 65}, "from 2 to 64"),
        ({"areas": 4}, "from 1 to 3"),
        ({"lidar_beams": 7}, "from 8 to 4096"),
        ({"stage": "starter", "size": 5}, "no effect beside stage"),
        ({"stage": "starter", "curves": False}, "curves has no effect beside stage"),
        ({"stage": "starter", "floating_walls": False}, "walls has no effect beside stage"),
        ({"size": 5, "width": 3, "height": 4}, "size has no effect beside width and height"),
        ({"stage": "startre"}, "did you mean 'starter'"),
        ({"actions": "continuous"}, "must be 'discrete'"),
    ],
)
def test_bad_options_are_refused(options, cause):
    with pytest.raises(BotyardError, match=cause):
        botyard.make_batch("MazeTiles-v0", **options)
