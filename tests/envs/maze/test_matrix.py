"""The answer matrix and map correctness."""

import json
import textwrap

import numpy as np
import pytest
from mazes import DATA, Play, encode_map, needs_data
from typer.testing import CliRunner

from botyard import BotyardError
from botyard.cli.stage import app
from botyard.envs.maze.generate.export import answer_matrix, generate_maze
from botyard.envs.maze.rules.packets import MAP_HEADER, cell_texts, decode
from botyard.stages import parse_maze, read_stage
from botyard.stages.maze import Curve, Floor, Maze, Side, Tile

pytestmark = pytest.mark.filterwarnings("ignore:.*wbt")
ROOM = "+---+\n| @ |\n+---+\n"


def cells(text):
    return [line.replace(".", "0").split() for line in textwrap.dedent(text).strip().splitlines()]


def correctness(maze, submitted, **rules):
    play = Play(maze, **rules)
    play.say(encode_map(submitted))
    play.say(b"M")
    return play.metrics()["map_correctness"]


def stage(*arguments):
    return CliRunner().invoke(app, [*map(str, arguments)], catch_exceptions=False).stdout


@needs_data
def test_every_real_world_has_the_official_matrix():
    worlds = sorted((DATA / "worlds").glob("*.wbt"))
    assert len(worlds) == 9
    for path in worlds:
        assert (
            stage("show", path, "--matrix").split() == path.with_suffix(".csv").read_text().split()
        )


@needs_data
def test_every_submission_gets_the_official_score():
    cases = [*map(json.loads, (DATA / "map_scores.jsonl").read_text().splitlines())]
    mazes = {
        name: read_stage(DATA / "worlds" / f"{name}.wbt") for name in {c["world"] for c in cases}
    }
    assert len(cases) == 53
    for case in cases:
        found = correctness(mazes[case["world"]], [row.split(",") for row in case["map"]])
        assert found == pytest.approx(case["score"], abs=1e-9), (case["world"], case["case"])


def test_floors_walls_tokens_and_area_4():
    maze = parse_maze("""
        areas: 1114 1111
        +-H-+---+---+-U-+
        | @   ~ | b     |
        +   +---+   +---+
        | x   *S|F  | ? |
        +---+---+---+---+
    """)
    assert answer_matrix(maze) == cells("""
        1 1 H 1 1 1 1 1 1  1 1 1 * * * * *
        1 5 . 5 . 3 . 3 1  b . b * * * * *
        1 . . . . . . . 1  . . . * * * * *
        1 5 . 5 . 3 . 3 1  b . b * * * * *
        1 . . . 1 1 1 1 1  . . . * * * * *
        1 2 . 2 . 4 . 4 1  . . . 1 . . . 1
        1 . . . . . . . SF . . . 1 . . . 1
        1 2 . 2 . 4 . 4 1  . . . 1 . . . 1
        1 1 1 1 1 1 1 1 1  1 1 1 1 1 1 1 1
    """)


def test_a_curve_is_two_quarter_walls_without_their_corner():
    curves = (Curve.NORTH_WEST, Curve.NORTH_EAST, Curve.NONE, Curve.SOUTH_EAST)
    quarters = (Side.NONE, Side.NONE, Side.NORTH, Side.NONE)
    tile = Tile(0, 0, curves=curves, quarter_walls=quarters, floor=Floor.START)
    assert answer_matrix(Maze(1, 1, (tile,))) == cells("""
        . 1 1 1 .
        1 5 . 5 1
        1 1 1 . 1
        . 5 . 5 1
        . . 1 1 .
    """)


def test_the_later_tile_in_the_file_decides_a_shared_corner():
    curved = Tile(0, 0, curves=(0, Curve.NORTH_EAST, 0, 0), floor=Floor.START)
    walled = Tile(0, 1, walls=Side.NORTH)
    corners = [answer_matrix(Maze(1, 2, t))[0][4] for t in ((curved, walled), (walled, curved))]
    assert corners == ["1", "0"]


@pytest.mark.parametrize(
    ("east", "south", "yaw", "cell"),
    [
        (0.019, -0.055, 3.14, (0, 2)),
        (0.021, -0.055, 3.14, (0, 3)),
        (-0.021, 0.055, 0, (4, 1)),
        (0.055, -0.021, 1.57, (1, 4)),
        (0.005, 0.021, -1.57, (3, 2)),
        (-0.039, -0.039, -2.355, (0, 1)),
        (0.021, 0.029, 0.785, (2, 3)),
        (0.021, 0.031, 0.785, (4, 3)),
        (0.055, 0.0, 1.56, (2, 3)),  # no longer straight
    ],
)
def test_a_tokens_cell_follows_its_place_and_yaw(east, south, yaw, cell):
    maze = parse_maze(f"{ROOM}token: C x={east - 0.06} z={south - 0.06} yaw={yaw}")
    assert np.argwhere(np.array(answer_matrix(maze)) == "C").tolist() == [[*cell]]


def test_any_rotation_and_padding_of_the_answer_is_right_but_a_mirror_image_is_not():
    maze = generate_maze(3, width=5, height=3)
    answer = np.array(answer_matrix(maze))
    for turns in range(4):
        padded = np.pad(np.rot90(answer, turns), ((3, 0), (1, 6)), constant_values="1")
        assert correctness(maze, padded) == 1
    assert correctness(maze, answer[::-1]) < 0.9


@pytest.mark.parametrize(
    ("sent", "is_right"),
    [("SF", 1), ("FS", 1), ("S", 0), ("1", 0), ("sf", 0), ("SF   ", 0), ("", 0)],
)
def test_two_letters_may_be_reversed(sent, is_right):
    maze = parse_maze("+---+---+\n| @S|F  |\n+---+---+")
    submitted = answer_matrix(maze)
    submitted[2][4] = sent
    assert correctness(maze, submitted) == (30 + is_right) / 31


def test_cells_count_unless_both_are_0_and_area_4_must_be_starred():
    maze = parse_maze("areas: 14\n+---+---+\n| @     |\n+---+---+")
    submitted = np.array(answer_matrix(maze))
    submitted[2, 2], submitted[:, 8] = "1", "0"
    assert correctness(maze, submitted) == (15 + 20) / (15 + 25 + 1)
    assert correctness(maze, submitted, skips_area_4=True) == 15 / 16


@pytest.mark.parametrize(("size", "expected"), [(3, 6 / 20), (2, 0)])
def test_a_map_that_the_answer_overhangs_by_more_than_its_own_size_scores_0(size, expected):
    maze = parse_maze(ROOM)
    assert correctness(maze, np.array(answer_matrix(maze))[:size, :size]) == pytest.approx(expected)


def test_the_stage_command_converts_a_generated_maze(tmp_path):
    out, settings = tmp_path / "mine.wbt", ("--set", "width=5", "--set", "areas=2")
    stage("convert", "generated", out, "--seed", "7", *settings)
    assert "8 rows and 5 columns" in stage("check", out)
    rows = [",".join(row) for row in answer_matrix(generate_maze(7, width=5, areas=2))]
    assert stage("show", out, "--matrix").split() == rows


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["starter", "--seed", "1"], "are for 'generated'"),
        (["generated", "--seed", str(2**64)], "seed must be a whole number"),
        (["generated", "--set", "size=65"], "size must be a whole number from 2 to 64"),
        (["generated", "--set", "stage=starter"], "has no stage"),
        (["generated", "--set", "reward=shaped"], "reward is an option of the tasks"),
        (["starter", "--set", "size=4"], "are for 'generated'"),
        (["textbook", "--matrix"], "--matrix is for mazes"),
    ],
)
def test_the_stage_command_refuses_what_makes_no_sense(arguments, cause):
    with pytest.raises(BotyardError, match=cause):
        stage("show", *arguments)


@pytest.mark.parametrize("text", [b"1,5,HS,1\0", b"1,5,HS,1" + bytes(99), b"1\0,5\0,HS\0,1\0"])
def test_the_nul_that_ends_a_c_string_is_no_part_of_a_cell(text):
    cells = decode(MAP_HEADER.pack(2, 2) + text)
    assert cell_texts(cells) == [["1", "5"], ["HS", "1"]]
