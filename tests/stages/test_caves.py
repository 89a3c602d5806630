import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from botyard import BotyardError
from botyard.stages import Cave, Hunter, parse_cave, read_stage, write_stage
from botyard.stages.catalog import KINDS
from botyard.stages.wumpus.wwf import dump_wwf, parse_wwf

TEXT = "# A cave, déjà vu\narrow: no\n. WG P\n> .  .\n. .  v\n"
CAVE = Cave(3, 3, (0, 1), ((0, 2),), ((0, 1),), (Hunter((1, 0), 3), Hunter((2, 2), 2)), False)


def test_the_text_format_reads_as_drawn():
    assert parse_cave(TEXT) == CAVE
    assert parse_cave("..g\n^tw") == Cave(2, 3, (0, 2), ((1, 1),), ((1, 2),), (Hunter((1, 0)),))


@pytest.mark.parametrize(
    ("suffix", "clean"), [(".txt", TEXT), (".wwf", dump_wwf(CAVE))], ids=["txt", "wwf"]
)
@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.replace("\n", "\r").encode(),
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: text.encode("utf-16-be"),
        lambda text: text.encode("cp1252"),
        lambda text: f"\n\n{text}\n\n".replace("\n", " \t\n").encode(),
        lambda text: text.rstrip().replace("  ", "\t").encode(),
    ],
)
def test_a_file_as_people_save_it_reads_the_same(tmp_path, suffix, clean, save):
    path = tmp_path / f"ma grotte é{suffix.upper()}"
    path.write_bytes(save(clean))
    assert read_stage(path) == CAVE


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "cave: there is no grid"),
        (". .\n. X", "cave, line 2, column 3: 'X' is not a field; use . (empty), P (trap)"),
        (". . G\n\n. .", "cave, line 3: 2 fields, but the first row has 3"),
        (". .\n. .", "cave: there is no gold"),
        (". . G\n# # .\n^ . .", "line 2: '#' begins a comment; a cave has no walls"),
        (".G#.\n>.#.", "line 1: '#' begins a comment; a cave has no walls"),
        ("#.G\n...\n>.G", "line 1: '#' begins a comment"),
        ("WG P # P\n> P # P", "line 1: '#' begins a comment"),
        (".G.\n###\n>..", "line 2: '#' begins a comment"),
        ("arrow: no\narrow: yes\n> G\n. .", "line 2: arrow is set to both yes and no"),
        ("G .\n. G", "line 2, column 3: a second gold"),
        (">P .\n. G", "line 1, column 1: '>P' puts a hunter on a field that is taken"),
        ("> G", "cave: the cave's rows must be a whole number from 2 to 256, not 1"),
        ("version: 2\n> G\n. .", "line 1: format version 2 is newer than 1"),
        ("arow: no\n> G\n. .", "line 1: unknown setting 'arow'; did you mean 'arrow'"),
        ("arrow: 3\n> G\n. .", "arrow must be yes or no, not '3'"),
        ("G" + "." * 256, "line 1: a cave has at most 256 columns"),
        ("G.\n" + "..\n" * 256, "line 257: a cave has at most 256 rows"),
    ],
    ids=lambda value: value[:20],
)
def test_a_mistake_in_a_text_is_named_with_its_place(text, message):
    with pytest.raises(BotyardError, match=re.escape(message)):
        parse_cave(text)


def test_comments_beside_and_around_a_grid_are_kept_apart_from_it():
    text = "#####\n# ...\n> G # the top row\n#\n. .#the other\n#####"
    assert parse_cave(text) == parse_cave("> G\n. .")


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ('"hastrap": true', "unknown key 'hastrap'; did you mean 'hasTrap'"),
        ('"hasTrap": true, "hasTrap": false', "'hasTrap' is given twice"),
    ],
)
def test_a_slip_in_a_wwf_key_loses_no_trap(typed, message):
    with pytest.raises(BotyardError, match=message):
        parse_wwf(dump_wwf(CAVE).replace('"hasTrap": true', typed), "cave")


def test_the_largest_cave_is_read():
    assert parse_cave("G" + "." * 255 + ("\n" + "." * 256) * 255) == Cave(256, 256, (0, 0))


def test_wwf_is_written_with_the_originals_keys():
    root = json.loads(dump_wwf(parse_cave("> W\nP G")))
    fields = {(field["x"], field["y"]): field for field in root.pop("playground")}
    assert root == {"playGroundSize": 2, "wumpusCount": 1, "trapCount": 1, "agentHasArrow": True}
    assert fields[0, 0] == {
        "x": 0,
        "y": 0,
        "hasTrap": False,
        "hasGold": False,
        "hasStench": True,
        "hasBreeze": True,
        "isStartpoint": True,
        "startAgentID": 1,
        "movableType": "agent",
        "agentHeading": 3,
        "agentId": 1,
        "agentHasGold": False,
        "agentHasArrow": True,
    }
    assert (fields[0, 1]["movableType"], fields[0, 1]["agantId"]) == ("wumpus", 0)
    assert (fields[1, 0]["hasTrap"], fields[1, 0]["agentHeading"]) == (True, "unknown")


@st.composite
def caves(draw):
    size = draw(st.integers(2, 5))
    spots = draw(st.permutations([(row, col) for row in range(size) for col in range(size)]))
    hunters = [
        Hunter(place, draw(st.integers(0, 3)), home, draw(st.booleans()), draw(st.booleans()))
        for place, home in zip(spots[:2], draw(st.permutations(spots)))
    ]
    hazards = st.sets(st.sampled_from(spots[2:])).map(tuple)
    gold = draw(st.sampled_from(spots))
    return Cave(size, size, gold, draw(hazards), draw(hazards), tuple(hunters))


@given(caves())
def test_wwf_keeps_everything(cave):
    assert parse_wwf(dump_wwf(cave), "") == cave


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"playGroundSize": 3', '"playGroundSize": 9999', "playGroundSize must be a whole number"),
        ('"x": 2', '"x": 3', "playground[6]: x must be a whole number from 0 to 2, not 3"),
        ('"y": 1', '"y": 0', "playground[1]: the field x=0, y=0 is listed twice"),
        ('"hasGold": true', '"hasGold": false', "exactly one field must have hasGold, but 0 do"),
        ('"hasTrap": true', '"hasTrap": "yes"', "hasTrap must be true or false, not 'yes'"),
        ('"wumpus"', '"wampus"', "did you mean 'wumpus'"),
        ('"agentHeading": 3', '"agentHeading": 4', "agentHeading must be a whole number from 0"),
        ('"playground"', '"fields"', "no 'playground' list"),
        ('"trapCount": 1', '"trapCount" 1', "not valid JSON"),
        ('"trapCount": 1', '"trapCount": ' + "[" * 64, "nested deeper than the limit of 64"),
        ('"trapCount": 1', '"trapCount": ' + "9" * 5000, "too long to read"),
    ],
    ids=lambda value: value[:20],
)
def test_a_mistake_in_a_wwf_file_is_named(old, new, message):
    with pytest.raises(BotyardError, match=f"^a.wwf.*{re.escape(message)}"):
        parse_wwf(dump_wwf(CAVE).replace(old, new, 1), "a.wwf")


@given(st.data())
def test_a_mutated_file_is_read_or_refused_in_one_line(data):
    parse, clean = data.draw(st.sampled_from([(parse_cave, TEXT), (parse_wwf, dump_wwf(CAVE))]))
    start = data.draw(st.integers(0, len(clean)))
    noise = data.draw(st.text(max_size=4) | st.sampled_from(["null", "[]", "-1", "1e999", "G"]))
    try:
        outcome = parse(clean[:start] + noise + clean[start + data.draw(st.integers(0, 6)) :], "f")
    except BotyardError as error:
        outcome = str(error)
    assert isinstance(outcome, Cave) or (outcome.startswith("f") and "\n" not in outcome)


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"gold": (0, 2)}, "the column of the gold must be a whole number from 0 to 1"),
        ({"traps": ((-1, 0),)}, "the row of a trap"),
        ({"wumpuses": (3,)}, "must be at \\(row, column\\)"),
        ({"hunters": (Hunter((0, 0), 4),)}, "heading"),
        ({"hunters": (Hunter((0, 0)), Hunter((0, 0)))}, "shares its field"),
    ],
)
def test_a_cave_object_is_checked_too(fields, message):
    with pytest.raises(BotyardError, match=message):
        Cave(**{"rows": 2, "columns": 2, "gold": (1, 1)} | fields)


def test_files_that_are_no_stage_are_refused(tmp_path):
    (tmp_path / "picture.txt").write_bytes(b"\x89PNG\r\n\x1a\n\0\0\0")
    (tmp_path / "huge.txt").write_bytes(b" " * (32 * 10**6 + 1))
    causes = {
        "picture.txt": "not a text file",
        "huge.txt": "32 MB",
        "gone.txt": "no such",
        "": "not a file",
    }
    for name, cause in causes.items():
        with pytest.raises(BotyardError, match=cause):
            read_stage(tmp_path / name)


def test_writing_overwrites_nothing_and_refuses_what_a_format_would_lose(tmp_path):
    write_stage(CAVE, tmp_path / "a.txt")
    moved = Cave(2, 2, (1, 1), hunters=(Hunter((0, 1), home=(0, 0)),))
    for stage, name, cause in (
        (Cave(2, 2, (0, 0)), "a.txt", "already exists"),
        (Cave(2, 3, (0, 0)), "b.wwf", "is square"),
        (moved, "c.txt", "has moved"),
        (CAVE, "d.png", "unknown suffix"),
    ):
        with pytest.raises(BotyardError, match=cause):
            write_stage(stage, tmp_path / name)
    assert [path.name for path in tmp_path.iterdir()] == ["a.txt"]
    assert read_stage(tmp_path / "a.txt") == CAVE


@pytest.mark.parametrize("name", [name for kind in KINDS for name in kind.bundled()])
def test_a_bundled_stage_survives_being_written(name, tmp_path):
    write_stage(read_stage(name), tmp_path / "copy.txt")
    assert read_stage(tmp_path / "copy.txt") == read_stage(name)
