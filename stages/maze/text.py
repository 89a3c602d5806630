"""Our maze format: a drawing that a person can type. docs/maze-files.md has the legend.

version: 1      # optional, like every setting
time: 480
areas: 112 112
+---+-H-+---+
| @     | * |   # @ start, * checkpoint, ~ swamp, x hole, ? void, b p r g o y passages
+   +F^-+   +   # a token in a wall: ^ faces north, v south, and on the border it faces in
|U    ~   b |   # a token beside a wall hangs on it
+---+---+---+
token: S x=-0.1 z=-0.175 yaw=3.14 worth=15
obstacle: box x=0 z=0 width=0.02 depth=0.03 height=0.06 yaw=0.5
wall: 0,0 0.1,0 0.1,0.01 0,0.01 height=0.06

After `grid: quarters` a cell is a quarter of a tile, and `/` or `\\` at the left or right of a
cell is a curved wall round that corner.
"""

import contextlib
import dataclasses
import io
import re
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from ...errors import BotyardError, brief, unknown
from ..files import require_typed_version
from ..kind import StageWarning
from .drawing import Line, Sketch, draw, needs_quarters
from .maze import (
    DURATION_S,
    MAX_CORNERS,
    MAX_THINGS,
    MAX_TILES,
    PLAIN_COLOUR,
    Floor,
    FreeWall,
    Maze,
    Obstacle,
    Shape,
    Token,
    usual_worth,
)

VERSION = 1
GRIDS = {"tiles": 1, "quarters": 2}
SETTINGS = ("version", "time", "grid", "areas", "token", "obstacle", "wall")
MAX_LINES = 4 * MAX_TILES + 1 + 4 * MAX_THINGS


@dataclass
class Draft:
    """The parts of a maze that have been read so far."""

    drawing: list[Line] = field(default_factory=list)
    cells_per_tile: int = 1
    duration: Line | None = None
    areas: list[Line] = field(default_factory=list)
    tokens: list[tuple[str, Token]] = field(default_factory=list)
    obstacles: list[Obstacle] = field(default_factory=list)
    free_walls: list[FreeWall] = field(default_factory=list)


def parse_maze(text: str, source: str = "maze") -> Maze:
    """Read a maze from our text format.

    Args:
        text: The contents of a file.
        source: What error messages call the text, such as its file's name.
    """
    draft = Draft()
    for line in _lines(text, source):
        name, colon, value = line.text.partition(":")
        if not colon:
            draft.drawing.append(line)
        elif name.strip().lower() == "version":
            require_typed_version(value.strip(), VERSION, line.where)
        else:
            with _at(line.where):
                _read_setting(draft, name.strip().lower(), Line(line.where, value.strip()))
    sketch = Sketch(draft.drawing, draft.cells_per_tile, source)
    tiles = sketch.tiles(_areas(draft.areas, sketch.rows, sketch.columns))
    drawn = list(sketch.tokens())
    with _at(source):
        solids = tuple(draft.obstacles), tuple(draft.free_walls)
        maze = Maze(sketch.rows, sketch.columns, tiles, (), *solids)
    for where, token in draft.tokens:
        with _at(where):
            maze.require_inside(token)
    if draft.duration:
        with _at(draft.duration.where):
            maze = dataclasses.replace(maze, duration_s=_number(draft.duration.text))
    with _at(source):
        return dataclasses.replace(maze, tokens=(*drawn, *(token for _, token in draft.tokens)))


@contextlib.contextmanager
def _at(where: str) -> Iterator[None]:
    try:
        yield
    except BotyardError as error:
        raise BotyardError(f"{where}: {error}") from None


def _lines(text: str, source: str) -> Iterator[Line]:
    count = 0
    for number, line in enumerate(io.StringIO(text.lstrip("\ufeff"), newline=None), 1):
        if content := line.partition("#")[0].replace("\N{NO-BREAK SPACE}", " ").rstrip():
            if (count := count + 1) > MAX_LINES:
                raise BotyardError(f"{source}, line {number}: a maze has at most {MAX_LINES} lines")
            yield Line(f"{source}, line {number}", content)


def _read_setting(draft: Draft, name: str, value: Line) -> None:
    if name not in SETTINGS:
        raise unknown("setting", name, SETTINGS)
    words = value.text.split(maxsplit=MAX_CORNERS + 1) or [""]
    if name == "time":
        draft.duration = value
    elif name == "grid":
        if value.text.lower() not in GRIDS:
            raise unknown("grid", value.text, GRIDS)
        draft.cells_per_tile = GRIDS[value.text.lower()]
    elif name == "areas":
        draft.areas += [Line(value.where, word) for word in words[: MAX_TILES + 1]]
    elif name == "token":
        kind = words[0].upper()
        given = _numbers(words[1:], ("x", "z"), ("yaw", "worth", "roll"))
        draft.tokens.append((value.where, Token(kind, **{"worth": usual_worth(kind), **given})))
    elif name == "obstacle":
        if words[0].upper() not in Shape.__members__:
            raise unknown("shape", words[0], (shape.name.lower() for shape in Shape))
        given = _numbers(words[1:], ("x", "z", "width"), ("depth", "height", "yaw"))
        given.setdefault("depth", given["width"])
        draft.obstacles.append(Obstacle(Shape[words[0].upper()], **given))
    else:
        corners: Any = [[_number(n) for n in w.split(",", 2)] for w in words if "=" not in w]
        given = _numbers([word for word in words if "=" in word], (), ("height",))
        draft.free_walls.append(FreeWall(corners, **given))


def _number(text: str) -> Any:
    try:
        return int(text) if re.fullmatch(r"[-+]?[0-9]{1,9}", text) else float(text)
    except ValueError:
        raise BotyardError(f"{brief(text)} is not a number") from None


def _numbers(
    words: list[str], needed: tuple[str, ...], optional: tuple[str, ...]
) -> dict[str, Any]:
    given = {}
    for word in words:
        name, equals, text = word.lower().partition("=")
        if not equals:
            raise BotyardError(f"expected NAME=NUMBER, without spaces, not {brief(word)}")
        if name not in needed + optional:
            raise unknown("value", name, needed + optional)
        if name in given:
            raise BotyardError(f"{name}= is given twice")
        given[name] = _number(text)
    for name in needed:
        if name not in given:
            raise BotyardError(f"{name}= is missing")
    return given


def _areas(words: list[Line], rows: int, columns: int) -> list[str]:
    """Read the areas: a word of digits per row, or one digit for the whole maze."""
    texts = [word.text for word in words] or ["1"]
    if len(texts) == 1 and texts[0] in tuple("1234"):
        return [texts[0] * columns] * rows
    for word in words:
        if not re.fullmatch(f"[1-4]{{{columns}}}", word.text):
            raise BotyardError(
                f"{word.where}: a row of areas is {columns} digits from 1 to 4, "
                f"not {brief(word.text)}"
            )
    if len(words) != rows:
        raise BotyardError(f"{words[-1].where}: {len(words)} rows of areas, for {rows} of tiles")
    return texts


def looks_like_maze(text: str) -> bool:
    lines = (line.partition("#")[0].strip() for line in io.StringIO(text, newline=None))
    first = next((line for line in lines if line and ":" not in line), "")
    return first.startswith("+") and not first.startswith("+-+")


def show_maze(maze: Maze) -> str:
    """The drawing, with each token on its nearest stretch of wall, and the areas."""
    return "\n".join([*draw(maze, maze.tokens), *_area_lines(maze)]) + "\n"


def dump_maze(maze: Maze) -> str:
    """Write a maze as text. Tokens are listed, not drawn, to keep their exact places."""
    _warn_of_lost_colours(maze)
    lines = [f"version: {VERSION}"]
    if maze.duration_s != DURATION_S:
        lines.append(f"time: {maze.duration_s}")
    if needs_quarters(maze):
        lines.append("grid: quarters")
    lines += [*draw(maze, ()), *_area_lines(maze)]
    lines += [f"token: {token.kind} {_named(token)}" for token in maze.tokens]
    lines += [f"obstacle: {each.shape.name.lower()} {_named(each)}" for each in maze.obstacles]
    for wall in maze.free_walls:
        corners = " ".join(f"{x!r},{z!r}" for x, z in wall.outline)
        lines.append(f"wall: {corners} height={wall.height!r}")
    return "\n".join(lines) + "\n"


def _warn_of_lost_colours(maze: Maze) -> None:
    """Warn of colours that the text cannot hold: a tile shows its floor or else its passage."""
    for tile in maze.tiles:
        is_marked = tile.floor != Floor.PLAIN
        if tile.passage if is_marked else not tile.passage and tile.colour != PLAIN_COLOUR:
            place = f"row {tile.row}, column {tile.column}"
            message = f"the text format cannot keep some tiles' colours; the first is at {place}"
            warnings.warn(message, StageWarning, stacklevel=2)
            return


def _named(thing: Token | Obstacle) -> str:
    fields = list(vars(thing).items())[1:]
    return " ".join(f"{name}={value!r}" for name, value in fields if value or name != "roll")


def _area_lines(maze: Maze) -> list[str]:
    areas = {(tile.row, tile.column): tile.area for tile in maze.tiles}
    if len(kinds := set(areas.values())) == 1:
        return [] if kinds == {1} else [f"areas: {kinds.pop()}"]
    return [
        "areas: " + "".join(str(areas.get((row, column), 1)) for column in range(maze.columns))
        for row in range(maze.rows)
    ]
