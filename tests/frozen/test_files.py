"""A stored file of each format: it keeps opening, however it was saved, and damage is refused.

The files in `files/` are never rewritten. A new version of a format adds one.
"""

import codecs
import random
import re
import time
import tracemalloc
import warnings
from pathlib import Path

import pytest

from botyard import BotyardError
from botyard.bridges.erebus.robots import read_robot
from botyard.stages import Arena, Cave, Floor, Hunter, Shape, read_stage

FOLDER = Path(__file__).with_name("files")
NAMES = ["arena.txt", "cave.txt", "cave.wwf", "maze.txt", "maze.wbt", "robot.json"]


def read(path):
    return repr(read_robot(path)) if path.suffix.lower() == ".json" else read_stage(path)


def text_of(name):
    return (FOLDER / name).read_text(encoding="utf-8")


@pytest.mark.parametrize("name", ["cave.txt", "cave.wwf"])
def test_the_stored_cave(name):
    cave = read_stage(FOLDER / name)
    assert isinstance(cave, Cave)
    assert (cave.rows, cave.columns, cave.gold) == (3, 3, (0, 2))
    assert (cave.traps, cave.wumpuses) == (((1, 0),), ((0, 1),))
    assert cave.hunters == (Hunter((2, 2)),)


def test_the_stored_arena():
    assert read_stage(FOLDER / "arena.txt") == Arena(2, 3, vertical=[(1, 0)], horizontal=[(0, 1)])


@pytest.mark.parametrize("name", ["maze.txt", "maze.wbt"])
def test_the_stored_maze(name):
    maze = read_stage(FOLDER / name)
    floors = {(tile.row, tile.column): tile.floor for tile in maze.tiles}
    assert (maze.rows, maze.columns, maze.duration_s) == (2, 3, 120)
    assert [floors[0, 0], floors[0, 2], floors[1, 1]] == [
        Floor.START,
        Floor.CHECKPOINT,
        Floor.SWAMP,
    ]
    assert {(tile.column, tile.area) for tile in maze.tiles} == {(0, 1), (1, 1), (2, 2)}
    assert sorted((token.kind, token.worth) for token in maze.tokens) == [("H", 5), ("U", 5)]
    assert [(o.shape, o.x, o.z) for o in maze.obstacles] == [(Shape.CYLINDER, 0.1, 0.04)]


def test_the_stored_robot():
    names = {part.name for part in read_robot(FOLDER / "robot.json").parts}
    assert names >= {"left motor", "right sensor", "géolocalisation"}


SAVES = {
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "BOM": lambda text: codecs.BOM_UTF8 + text.encode(),
    "UTF-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "UTF-16-BE": lambda text: codecs.BOM_UTF16_BE + text.encode("utf-16-be"),
    "Windows-1252": lambda text: text.encode("cp1252"),
    "trailing spaces": lambda text: text.replace("\n", " \t \n").encode(),
    "blank lines": lambda text: f"\n\n{text}\n \n".encode(),
    "no last newline": lambda text: text.rstrip("\n").encode(),
}


@pytest.mark.parametrize("name", NAMES)
def test_a_file_reads_the_same_however_and_wherever_it_was_saved(name, tmp_path):
    path = tmp_path / "Mes scènes" / f"Größe 1 {name}".upper()
    path.parent.mkdir()
    for how, save in SAVES.items():
        path.write_bytes(save(text_of(name)))
        assert read(path) == read(FOLDER / name), how


@pytest.mark.parametrize("name", ["arena.txt", "cave.txt", "maze.txt"])
def test_a_newer_version_of_our_own_formats_is_refused(name, tmp_path):
    (tmp_path / name).write_text(text_of(name).replace("version: 1", "version: 2"))
    with pytest.raises(BotyardError, match=rf"{name}.*version 2 is newer than 1.*upgrade botyard"):
        read(tmp_path / name)


def test_an_empty_file_is_called_so(tmp_path):
    (tmp_path / "a.txt").write_text("\n")
    with pytest.raises(BotyardError, match=r"a\.txt: the file is empty"):
        read(tmp_path / "a.txt")


@pytest.mark.parametrize("name", NAMES)
def test_a_file_is_at_most_32_mb(name, tmp_path):
    path, data = tmp_path / name, (FOLDER / name).read_bytes()
    path.write_bytes(data.ljust(32 * 10**6))
    assert read(path) == read(FOLDER / name)
    path.write_bytes(data.ljust(32 * 10**6 + 1))
    with pytest.raises(BotyardError, match="larger than the limit of 32 MB"):
        read(path)


@pytest.mark.parametrize("name", ["cave.wwf", "robot.json"])
def test_json_nests_at_most_64_deep(name, tmp_path):
    def nested(depth):
        """In a key of the innermost object, which readers pass over."""
        head, brace, tail = text_of(name).partition("}")
        depth -= head.count("{") + head.count("[") - head.count("]")
        text = f'{head}, "note": {"[" * depth}{"]" * depth}{brace}{tail}'
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    assert read(nested(64)) == read(FOLDER / name)
    with pytest.raises(BotyardError, match="nested deeper than the limit of 64"):
        read(nested(65))


NUMBERS = [b"-1", b"1e999", b"NaN", b"9" * 30, b"9" * 5000, b"0", b"4096", b"1e-320", b"null"]


def mutated(data, rng):
    for _ in range(rng.randint(1, 3)):
        start = rng.randrange(len(data) + 1)
        stop = start + rng.choice([0, 1, 3, 40])
        if rng.random() < 0.4 and (numbers := list(re.finditer(rb"[0-9.]+", data))):
            start, stop = rng.choice(numbers).span()
            data = data[:start] + rng.choice(NUMBERS) + data[stop:]
        else:
            parts = [b"", rng.randbytes(2), data[start:stop] * rng.choice([2, 300]), b"[{" * 80]
            data = data[:start] + rng.choice(parts) + data[stop:] * (rng.random() < 0.95)
    return data


@pytest.mark.parametrize("name", NAMES)
def test_damaged_bytes_are_read_or_refused_quickly_and_in_little_memory(name, tmp_path):
    rng, path, refusals = random.Random(name), tmp_path / name, []
    tracemalloc.start()
    try:
        for _ in range(150):
            path.write_bytes(mutated((FOLDER / name).read_bytes(), rng))
            start = time.process_time()
            with warnings.catch_warnings(action="ignore"):
                try:
                    read(path)
                except BotyardError as error:
                    refusals.append(str(error))
            assert time.process_time() - start < 5  # a hang, not a measure of speed
        assert tracemalloc.get_traced_memory()[1] < 50 * 10**6
    finally:
        tracemalloc.stop()
    assert refusals
    assert [text for text in refusals if "\n" in text or str(path) not in text] == []
