import random

import pytest

from botyard import BotyardError
from botyard.stages import read_stage, write_stage
from botyard.stages.maze import (
    MAZES,
    Curve,
    Floor,
    FreeWall,
    Maze,
    Obstacle,
    Shape,
    Side,
    Tile,
    Token,
    parse_maze,
)
from botyard.stages.maze.text import dump_maze, show_maze

N, E, S, W = Side.NORTH, Side.EAST, Side.SOUTH, Side.WEST
START = Tile(0, 0, floor=Floor.START)
CELL = "+---+\n| @ |\n+---+\n"
PLAIN = """
    time: 90
    areas: 112 112
    +---+-H-+---+
    | @    S| * |
    +   +F^-+   +
    |U    ~   b |
    +---+---+---+
    token: s x=-0.1 z=-0.175 yaw=3.14 worth=15
    obstacle: cone x=0 z=0.01 width=0.02
    wall: 0,0 0.1,0 0.1,0.01 height=0.03
"""
CURVED = r"""
    grid: quarters
    +   +---+---+   +
     /             \
    +   +   +Hv-+   +
    | @ |           |
    +---+---+---+---+
"""


def test_walls_floors_and_areas_are_read_column_by_column():
    maze = parse_maze(PLAIN)
    assert (maze.rows, maze.columns, maze.duration_s) == (2, 3, 90)
    assert [(t.row, t.column, t.walls, t.floor, t.area, t.passage) for t in maze.tiles] == [
        (0, 0, N | W, Floor.START, 1, ""),
        (1, 0, S | W, Floor.PLAIN, 1, ""),
        (0, 1, N | E | S, Floor.PLAIN, 1, ""),
        (1, 1, N | S, Floor.SWAMP, 1, ""),
        (0, 2, N | E | W, Floor.CHECKPOINT, 2, ""),
        (1, 2, E | S, Floor.PLAIN, 2, "b"),
    ]


def test_a_drawn_token_hangs_on_the_face_of_its_wall():
    assert parse_maze(PLAIN).tokens == (
        Token("H", -0.06, -0.1744, 3.14, 5),
        Token("S", -0.0056, -0.12, 1.57, 5),
        Token("F", -0.06, -0.0656, 0, 10),
        Token("U", -0.2344, 0, -1.57, 5),
        Token("S", -0.1, -0.175, 3.14, 15),
    )


def test_obstacles_and_free_walls_are_listed():
    maze = parse_maze(PLAIN)
    assert maze.obstacles == (Obstacle(Shape.CONE, 0, 0.01, 0.02, 0.02, 0.06),)
    assert maze.free_walls == (FreeWall(((0, 0), (0.1, 0), (0.1, 0.01)), 0.03),)


def test_quarters_hold_short_walls_and_curves():
    west, east = parse_maze(CURVED).tiles
    assert (west.walls, west.quarter_walls) == (S, (0, N, E | W, W))
    assert (east.walls, east.quarter_walls) == (S, (N | S, 0, N, E))
    assert west.curves == (Curve.NORTH_WEST, 0, 0, 0)
    assert east.curves == (0, Curve.NORTH_EAST, 0, 0)


@pytest.mark.parametrize("text", [PLAIN, CURVED, "+   +\n  @\n+   +\n  .\n+   +"])
def test_writing_and_reading_back_changes_nothing(text, tmp_path):
    write_stage(parse_maze(text), tmp_path / "maze.txt")
    assert read_stage(tmp_path / "maze.txt") == parse_maze(text)


@pytest.mark.parametrize(("floor", "colour"), [(3, (0.9, 0.1, 0.1)), (0, (0.5, 0.5, 0.5))])
def test_the_text_keeps_every_floors_colour(floor, colour):
    maze = Maze(1, 2, [START, Tile(0, 1, floor=floor, colour=colour)])
    assert parse_maze(dump_maze(maze)) == maze


@pytest.mark.parametrize("name", MAZES.bundled())
def test_a_bundled_maze_has_tokens_and_shows_them_all(name):
    maze = MAZES.resolve(name)
    assert sorted(filter(str.isupper, show_maze(maze))) == sorted(t.kind for t in maze.tokens)
    assert len(maze.tokens) >= 5


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "maze: expected a drawing"),
        (CELL.replace("@", " "), "maze: a maze needs one start tile, not 0"),
        (CELL.replace(" @ ", "@  "), "line 2, column 2: '@' cannot stand here"),
        (CELL.replace("| @ |", "| @ | |"), "line 2: this line reaches past"),
        (CELL.replace("| @", " H@"), "line 2, column 2: H has no wall beside it"),
        (CELL.replace("| @", "|/@"), "line 2, column 3: a curve needs"),
        (CELL.replace("---", "- -", 1), "line 1, column 2: a wall fills all 3"),
        (CELL.replace("---", "-^-", 1), "line 1, column 3: ^ must follow a token"),
        (CELL + "|   |", "line 4: the drawing has 4 lines"),
        (CELL[:-6] + "+-H-+\n|   |\n+---+", "line 3, column 3: add ^ or v"),
        (CURVED.replace("@ |  ", "@ | x"), "this tile has two floors, @ and x"),
        ("version: 2\n" + CELL, "line 1: format version 2 is newer"),
        ("tim: 3\n" + CELL, "line 1: unknown setting 'tim'; did you mean 'time'"),
        ("time: 0\n" + CELL, "line 1: the time limit must be a whole number from 1"),
        ("areas: 15\n" + CELL, "line 1: a row of areas is 1 digits from 1 to 4"),
        ("areas: 1 1\n" + CELL, "line 1: 2 rows of areas, for 1"),
        (CELL + "token: H x=0", "line 4: z= is missing"),
        (CELL + "token: Q x=0 z=0", "line 4: unknown token 'Q'"),
        (CELL + "token: H x=1 z=0", "line 4: the token H at x=1, z=0 is outside"),
        (CELL + "token: H x=nan z=0", "line 4: a token's x must be a number"),
        (CELL + "obstacle: cone x=0 z=0 width=1 depth=2", "line 4: a cone's width and depth"),
        (CELL + "wall: 0,0", "line 4: a wall's outline needs at least 2"),
    ],
)
def test_a_mistake_is_named_with_its_place(text, message):
    with pytest.raises(BotyardError) as error:
        parse_maze(text)
    assert message in str(error.value)


def test_a_maze_is_at_most_64_tiles_a_side():
    def corridor(tiles):
        return "\n".join(["+---" * tiles + "+", "| @", "+"])

    assert parse_maze(corridor(64)).columns == 64
    with pytest.raises(BotyardError, match="at most 64 tiles"):
        parse_maze(corridor(65))


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: Maze(1, 1, [START, START]), "given twice"),
        (lambda: Maze(1, 1, [START, Tile(0, 1)]), "is outside 1 rows of 1"),
        (lambda: Maze(1, 1, [START], tokens=["H"]), "must each be a Token"),
        (lambda: Maze(1, 1, None), "tiles must be a list"),
        (lambda: Maze(1, 1, [START], [Token("H", 0, 0)] * 4097), "at most 4096"),
        (lambda: Tile(0, 0, walls=16), "from 0 to 15"),
        (lambda: Tile(0, 0, curves=(1, 2, 3)), "must be 4 values"),
        (lambda: Tile(0, 0, area=5), "from 1 to 4"),
        (lambda: Token("HS", 0, 0), "unknown token"),
    ],
)
def test_a_maze_built_in_code_checks_itself(build, message):
    with pytest.raises(BotyardError, match=message):
        build()


def test_a_mutated_text_is_read_or_refused():
    rng, read = random.Random(0), 0
    for _ in range(1500):
        text = list(rng.choice([PLAIN, CURVED]))
        for _ in range(rng.randint(1, 3)):
            text[rng.randrange(len(text))] = rng.choice([*"+-| \n\t:=,./\\^v@xH09é#", "", "1e999"])
        try:
            maze = parse_maze("".join(text))
        except BotyardError:
            continue
        assert parse_maze(dump_maze(maze)) == maze
        assert show_maze(maze)
        read += 1
    assert read > 50
