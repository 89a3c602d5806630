import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from botyard import BotyardError
from botyard.stages import Arena, parse_arena, read_stage, write_stage
from botyard.stages.swarm import ARENAS
from botyard.stages.swarm.text import dump_arena

STUB = " _ _ _ _\n|       |\n|   |   |\n|       |\n|_ _ _ _|\n"


def test_vertical_walls_are_in_odd_columns_and_horizontal_ones_in_even():
    assert parse_arena(STUB) == Arena(4, 4, vertical=[(1, 1)])
    assert parse_arena(" _ _ _\n|  _| |\n|_ _ _|") == Arena(2, 3, [(0, 1)], [(0, 1)])


@pytest.mark.parametrize(
    "data",
    [
        STUB.replace("\n", "\r\n").encode(),
        STUB.encode("utf-8-sig"),
        STUB.encode("utf-16"),
        STUB.replace("\n", "\t \t\n").encode(),
        STUB.replace("_", "-").encode(),
        STUB.replace(" ", "\N{NO-BREAK SPACE}").encode(),
        f"\n# a room\nversion: 1\n\n{STUB}\n\n".encode(),
        b" _ _ _ _\n|\n|   |\n\n _ _ _ _",  # short lines, and an open border
        *(textwrap.indent(STUB, " " * width).encode() for width in (1, 2, 4)),
        textwrap.indent(STUB.partition("\n")[2], "    ").encode(),
        STUB.partition("\n")[2].encode(),
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, data):
    (tmp_path / "room.txt").write_bytes(data)
    assert read_stage(tmp_path / "room.txt") == Arena(4, 4, vertical=[(1, 1)])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (" _ _\n|  ||\n|_ _|", "line 2, column 4: '|' is in an even column"),
        (" _ _\n|   |\n|___|", "line 3, column 3: '_' is in an odd column"),
        (" _ _\n|\t|\n|_ _|", "line 2, column 2: a tab hides"),
        ("+-+-+\n|   |", "line 1, column 1: '+' is not a wall"),
        (" _ _\n|# _|\n|_ _|", "line 2, column 2: '#' begins a comment"),
        (" _ _", "the walls enclose no cell"),
        ("version: 2\n|_|", "line 1: format version 2 is newer"),
        ("cell: 100\n|_|", "line 1: unknown setting 'cell'"),
        (" _" * 513, "line 1, column 1026: an arena has at most 512 columns"),
        ("|_|\n" * 513, "line 513: an arena has at most 512 rows"),
    ],
    ids=range(10),
)
def test_a_mistake_is_refused_with_its_place_and_cause(tmp_path, text, cause):
    (tmp_path / "arena.txt").write_text(text)
    with pytest.raises(BotyardError, match=r"arena\.txt") as refusal:
        read_stage(tmp_path / "arena.txt")
    assert cause in str(refusal.value)


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ((0, 4), "rows must be a whole number from 1 to 512"),
        ((2, 3, [(2, 0)]), "the row of a vertical wall must be a whole number from 0 to 1"),
        ((2, 3, [], [1]), r"a horizontal wall must be at \(row, column\)"),
        ((2, 3, 7), "vertical must be a list"),
    ],
)
def test_an_arena_that_exists_is_valid(fields, cause):
    with pytest.raises(BotyardError, match=cause):
        Arena(*fields)


CELLS = st.lists(st.tuples(st.integers(0, 2), st.integers(0, 4)))


@given(CELLS, CELLS)
def test_an_arena_survives_being_written_and_read(vertical, horizontal):
    arena = Arena(3, 5, vertical, horizontal)
    assert parse_arena(dump_arena(arena)) == arena


def test_the_largest_arena_is_written_and_read(tmp_path):
    arena = Arena(512, 512, [(511, 510)], [(510, 511)])
    write_stage(arena, tmp_path / "large.txt")
    assert read_stage(tmp_path / "large.txt") == arena


@pytest.mark.parametrize("name", ["square", "rooms", "corridor", "maze"])
def test_every_cell_of_a_bundled_stage_can_be_reached(name):
    arena = ARENAS.resolve(name)
    cells = {(row, column) for row in range(arena.rows) for column in range(arena.columns)}
    doors = [{(r, c), (r, c + 1)} for r, c in cells - set(arena.vertical)]
    doors += [{(r, c), (r + 1, c)} for r, c in cells - set(arena.horizontal)]
    reached = {(0, 0)}
    for _ in cells:
        reached = reached.union(*(door for door in doors if door & reached)) & cells
    assert reached == cells
