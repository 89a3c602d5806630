"""The Jasmine simulator's stage format: `|` in odd columns, and `_` or `-` in even ones.

version: 1      # optional
 _ _ _ _
|       |
|   |   |
|_ _ _ _|
"""

import io
import re
from collections.abc import Iterator

from ...errors import BotyardError, brief, unknown
from ..files import require_typed_version
from .arena import MAX_CELLS, Arena, Cell

VERSION = 1
SPACES = " \N{NO-BREAK SPACE}"


def parse_arena(text: str, source: str = "arena") -> Arena:
    """Read an arena from our text format.

    Args:
        text: The contents of a file.
        source: What error messages call the text, such as its file's name.
    """
    vertical: list[Cell] = []
    horizontal: list[Cell] = []
    top, rows, columns = None, 0, 0
    lines = list(_lines(text, source))
    indent = _indent([line for _, line in lines if line])
    for position, (where, line) in enumerate(lines):
        if not line:
            continue
        if top is None:  # a first line without a `|` is the top border, and no row of cells
            top = position + ("|" not in line)
        rows = position - top + 1
        if rows > MAX_CELLS:
            raise BotyardError(f"{where}: an arena has at most {MAX_CELLS} rows")
        for column in _wall_columns(line, where, indent):
            columns = max(columns, column // 2)
            if rows and column > 1:
                (vertical if column % 2 else horizontal).append((rows - 1, column // 2 - 1))
    if not rows or not columns:
        raise BotyardError(f"{source}: the walls enclose no cell; the smallest arena is '|_|'")
    return Arena(rows, columns, tuple(vertical), tuple(horizontal))


def _lines(text: str, source: str) -> Iterator[tuple[str, str]]:
    """The lines of the drawing. A blank one is a row without walls, but a comment is no row."""
    for number, line in enumerate(io.StringIO(text.lstrip("\ufeff"), newline=None), 1):
        content, comment, rest = line.partition("#")
        if ":" in content:
            _check_setting(content, f"{source}, line {number}")
        elif content.strip() and re.search("[|_]", rest) and not re.search(r"[^\s#|_-]", rest):
            where = f"{source}, line {number}, column {len(content) + 1}"
            raise BotyardError(f"{where}: '#' begins a comment, and is not a wall; use '|' or '_'")
        elif content.strip() or not comment:
            yield f"{source}, line {number}", content.rstrip()


def _indent(lines: list[str]) -> int:
    """How far a drawing is indented, where its top border or its left one shows that.

    With neither, spaces on the left are cells, as a border need not be drawn.
    """
    edges = [len(line) - len(marks := line.lstrip(SPACES)) - (marks[0] in "_-") for line in lines]
    indent = max(min(edges, default=0), 0)
    has_top = bool(lines) and "|" not in lines[0] and edges[0] == indent
    rows = [line[indent:] for line in lines if "|" in line]
    has_left = all(row[0] == "|" for row in rows) and any(len(row) > 1 for row in rows)
    return indent if has_top or has_left else 0


def _check_setting(line: str, where: str) -> None:
    name, _, value = (part.strip().lower() for part in line.partition(":"))
    if name != "version":
        raise BotyardError(f"{where}: {unknown('setting', name, ['version'])}")
    require_typed_version(value, VERSION, where)


def _wall_columns(line: str, where: str, indent: int) -> Iterator[int]:
    for found in re.finditer(f"[^{SPACES}]", line):
        column = found.start() + 1 - indent
        if fault := _fault(found[0], column):
            counted = f", counted after the indent of {indent}" * bool(indent)
            raise BotyardError(f"{where}, column {column + indent}: {fault}{counted}")
        yield column


def _fault(mark: str, column: int) -> str | None:
    if mark == "\t":
        return "a tab hides which column the next wall is in; use spaces"
    if mark not in "|_-":
        return f"{brief(mark)} is not a wall; use '|', '_', '-' or a space"
    if mark == "|" and column % 2 == 0:
        return "'|' is in an even column; vertical walls go in odd columns"
    if mark != "|" and column % 2 == 1:
        return f"{mark!r} is in an odd column; horizontal walls go in even columns"
    if column // 2 > MAX_CELLS:
        return f"an arena has at most {MAX_CELLS} columns of cells"
    return None


def looks_like_arena(text: str) -> bool:
    lines = (line.partition("#")[0].strip() for line in io.StringIO(text, newline=None))
    first = next((line for line in lines if line and ":" not in line), "")
    return re.match(r"[|_+-]", first) is not None


def drawing(arena: Arena) -> str:
    lines = [["|", *" " * (2 * arena.columns - 1), "|"] for _ in range(arena.rows)]
    for row, column in arena.vertical:
        lines[row][2 * column + 2] = "|"
    for row, column in arena.horizontal:
        lines[row][2 * column + 1] = "_"
    lines[-1][1::2] = "_" * arena.columns
    return "\n".join([" _" * arena.columns, *map("".join, lines)]) + "\n"


def dump_arena(arena: Arena) -> str:
    return f"version: {VERSION}\n{drawing(arena)}"
