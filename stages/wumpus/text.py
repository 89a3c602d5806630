"""Our cave format: a grid that a teacher can type.

version: 1      # optional, like the next line
arrow: yes
. . . P
W G P .
. . . .
> . P .
"""

import io
import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from ...errors import BotyardError, brief, unknown
from ..files import require_typed_version
from .cave import MAX_SIDE, Cave, Hunter, Place

VERSION = 1
HEADINGS = "^<v>"
ALIASES = {"T": "P", "V": "v"}
LEGEND = ". (empty), P (trap), W (wumpus), G (gold), or one of ^ < v > (a hunter)"
# A line of nothing but fields and `#`, with spaces between them or without any.
ROW_WITH_WALLS = re.compile(
    r"[#.PTWGV^<>]++|(?:[#.]|[PTWGV^<>]{1,4})(?:\s++(?:[#.]|[PTWGV^<>]{1,4}+))++", re.IGNORECASE
)
NO_WALLS = "'#' begins a comment; a cave has no walls, so use P, or put words after the '#'"
FLAGS = {"yes": True, "true": True, "no": False, "false": False}


class Line(NamedTuple):
    where: str
    text: str


def parse_cave(text: str, source: str = "cave") -> Cave:
    """Read a cave from our text format.

    Args:
        text: The contents of a file.
        source: What error messages call the text, such as its file's name.
    """
    rows: list[Line] = []
    arrows: set[bool] = set()
    for line in _lines(text, source):
        if ":" in line.text:
            arrows.update(_read_setting(line))
            if len(arrows) > 1:
                raise BotyardError(f"{line.where}: arrow is set to both yes and no")
        elif len(rows) == MAX_SIDE:
            raise BotyardError(f"{line.where}: a cave has at most {MAX_SIDE} rows")
        else:
            rows.append(line)
    if not rows:
        raise BotyardError(f"{source}: there is no grid; a field is {LEGEND}")
    width, things = _read_grid(rows)
    if not things["G"]:
        raise BotyardError(f"{source}: there is no gold; mark one field G")
    hunters = sorted((place, HEADINGS.index(mark)) for mark in HEADINGS for place in things[mark])
    try:
        return Cave(
            rows=len(rows),
            columns=width,
            gold=things["G"][0],
            traps=tuple(things["P"]),
            wumpuses=tuple(things["W"]),
            hunters=tuple(Hunter(place, heading) for place, heading in hunters),
            arrow=all(arrows),
        )
    except BotyardError as error:
        raise BotyardError(f"{source}: {error}") from None


def _lines(text: str, source: str) -> Iterator[Line]:
    """Yield the lines without their comments. A `#` that may be meant as a wall is refused."""
    has_grid_begun, divider = False, None
    for number, line in enumerate(io.StringIO(text, newline=None), 1):
        where, content = f"{source}, line {number}", line.partition("#")[0].rstrip()
        if "#" in line and ROW_WITH_WALLS.fullmatch(line.strip()):
            if line.replace("#", "").strip():
                raise BotyardError(f"{where}: {NO_WALLS}")
            if has_grid_begun and line.count("#") > 1:
                divider = where
        if content and ":" not in content:
            if divider:
                raise BotyardError(f"{divider}: {NO_WALLS}")
            has_grid_begun = True
        if content:
            yield Line(where, content)


def _read_setting(line: Line) -> list[bool]:
    """Check a setting, and return what it says of the arrow, if anything."""
    name, _, value = (part.strip().lower() for part in line.text.partition(":"))
    if name == "version":
        require_typed_version(value, VERSION, line.where)
        return []
    if name != "arrow":
        raise BotyardError(f"{line.where}: {unknown('setting', name, ['version', 'arrow'])}")
    if value not in FLAGS:
        raise BotyardError(f"{line.where}: arrow must be yes or no, not {brief(value)}")
    return [FLAGS[value]]


def _read_grid(rows: list[Line]) -> tuple[int, dict[str, list[Place]]]:
    """Read the grid. Spaces part the fields; in a row without any, each character is a field."""
    things: dict[str, list[Place]] = defaultdict(list)
    width = 0
    for row, line in enumerate(rows):
        pattern = r"\S+" if len(line.text.split(maxsplit=1)) > 1 else r"\S"
        fields = list(islice(re.finditer(pattern, line.text), MAX_SIDE + 1))
        if len(fields) > MAX_SIDE:
            raise BotyardError(f"{line.where}: a cave has at most {MAX_SIDE} columns")
        for col, field in enumerate(fields):
            for mark in _read_field(field, line):
                things[mark].append((row, col))
            if len(things["G"]) > 1:
                where = f"{line.where}, column {field.start() + 1}"
                raise BotyardError(f"{where}: a second gold; a cave has exactly one")
        width = width or len(fields)
        if len(fields) != width:
            raise BotyardError(f"{line.where}: {len(fields)} fields, but the first row has {width}")
    return width, things


def _read_field(field: re.Match[str], line: Line) -> list[str]:
    if field[0] == ".":
        return []
    where = f"{line.where}, column {field.start() + 1}"
    marks = [ALIASES.get(mark, mark) for mark in field[0][:5].upper()]
    if len(set(marks)) < len(marks) or not set(marks) <= {"P", "W", "G", *HEADINGS}:
        raise BotyardError(f"{where}: {brief(field[0])} is not a field; use {LEGEND}")
    if set(marks) & set(HEADINGS) and len(set(marks) - {"G"}) > 1:
        raise BotyardError(f"{where}: {brief(field[0])} puts a hunter on a field that is taken")
    return marks


def looks_like_cave(text: str) -> bool:
    return re.search(r"^[ \t]*+[.PTWGV^<>][ \t.PTWGV^<>]++$", text, re.I | re.M) is not None


def grid(cave: Cave) -> str:
    marks = [["" for _ in range(cave.columns)] for _ in range(cave.rows)]
    hunters = [(HEADINGS[hunter.heading], [hunter.place]) for hunter in cave.hunters]
    for mark, places in (*hunters, ("W", cave.wumpuses), ("P", cave.traps), ("G", [cave.gold])):
        for row, col in places:
            marks[row][col] += mark
    return align(marks)


def show_cave(cave: Cave) -> str:
    return "arrow: no\n" * (not cave.arrow) + grid(cave)


def align(marks: list[list[str]]) -> str:
    width = max(len(field) for row in marks for field in row)
    lines = (" ".join((field or ".").ljust(width) for field in row).rstrip() for row in marks)
    return "\n".join(lines) + "\n"


def dump_cave(cave: Cave) -> str:
    places = [hunter.place for hunter in cave.hunters]
    if any(hunter != Hunter(hunter.place, hunter.heading) for hunter in cave.hunters):
        raise BotyardError("a text grid cannot hold a hunter that has moved or acted; use .wwf")
    if places != sorted(places):
        raise BotyardError("a text grid gives hunters their turns in reading order; use .wwf")
    return f"version: {VERSION}\narrow: {'yes' if cave.arrow else 'no'}\n{grid(cave)}"
