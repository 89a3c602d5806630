"""Our maze format: a drawing that a person can type. docs/maze-files.md has the legend.

version: 1      # optional, like every setting
rules: 26
time: 480
areas: 112 112
+---+-H-+---+
| @     | * |   # @ start, * checkpoint, ~ swamp, x hole, ? void, k contact, or a passage
+   +F^-+   +   # a token in a wall: ^ faces north, v south, and on the border it faces in
|U    ~   b |   # a token beside a wall hangs on it
+---+---+---+
token: S x=-0.1 z=-0.175 yaw=3.14 worth=15
token: P x=-0.2 z=-0.175 yaw=3.14 rings=BRGKG
fake: H x=0 z=-0.175 yaw=3.14
obstacle: box x=0 z=0 width=0.02 depth=0.03 height=0.06 yaw=0.5 colour=1,0,0
obstacle: prism x=0.1 z=0 outline=0,0;0.02,0;0,0.02
tile: row=0 column=1 colour=0.5,0.5,0.5
wall: 0,0 0.1,0 0.1,0.01 0,0.01 height=0.06

After `grid: quarters` a cell is a quarter of a tile, and `/` or `\\` at the left or right of a
cell is a curved wall round that corner.
"""

import contextlib
import dataclasses
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from ...errors import BotyardError, brief, unknown
from ..files import require_typed_version
from .check import MAX_CORNERS
from .drawing import Line, Sketch, draw, needs_quarters
from .maze import (
    DURATION_S,
    MAX_THINGS,
    MAX_TILES,
    OBSTACLE_COLOUR,
    PASSAGE_COLOURS,
    PLAIN_COLOUR,
    VICTIMS,
    Fake,
    Floor,
    FreeWall,
    Maze,
    Obstacle,
    Shape,
    Tile,
    Token,
    usual_worth,
)
from .seasons import SEASONS

VERSION = 1
GRIDS = {"tiles": 1, "quarters": 2}
SETTINGS = (
    "version",
    "rules",
    "time",
    "grid",
    "areas",
    "tile",
    "token",
    "fake",
    "obstacle",
    "wall",
)
MAX_LINES = 4 * MAX_TILES + 1 + MAX_TILES**2 + 5 * MAX_THINGS
#: Values that are written only if they differ from these.
UNWRITTEN = {"roll": 0, "rings": "", "colour": OBSTACLE_COLOUR, "outlines": ()}


@dataclass
class Draft:
    """The parts of a maze that have been read so far."""

    drawing: list[Line] = field(default_factory=list)
    cells_per_tile: int = 1
    season: int = min(SEASONS)
    duration: Line | None = None
    colours: list[tuple[str, Tile]] = field(default_factory=list)
    fakes: list[tuple[str, Fake]] = field(default_factory=list)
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
    tiles = _coloured(tiles, draft.colours)
    drawn = list(sketch.tokens())
    with _at(source):
        solids = tuple(draft.obstacles), tuple(draft.free_walls)
        maze = Maze(sketch.rows, sketch.columns, tiles, (), *solids, season=draft.season)
    for where, token in draft.tokens:
        with _at(where):
            maze.require_inside(token)
            if token.rings and not SEASONS[maze.season].has_targets:
                raise BotyardError("rings need the setting 'rules: 26', or a later season")
    for where, fake in draft.fakes:
        with _at(where):
            maze.require_inside(fake)
    if draft.duration:
        with _at(draft.duration.where):
            maze = dataclasses.replace(maze, duration_s=_number(draft.duration.text))
    with _at(source):
        tokens = (*drawn, *(token for _, token in draft.tokens))
        return dataclasses.replace(maze, tokens=tokens, fakes=tuple(f for _, f in draft.fakes))


def _coloured(tiles: tuple[Tile, ...], colours: list[tuple[str, Tile]]) -> tuple[Tile, ...]:
    by_place = {(tile.row, tile.column): tile for tile in tiles}
    for where, given in colours:
        if (place := (given.row, given.column)) not in by_place:
            raise BotyardError(f"{where}: the drawing has no row {place[0]}, column {place[1]}")
        by_place[place] = dataclasses.replace(by_place[place], colour=given.colour)
    return tuple(by_place.values())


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
    elif name == "rules":
        if value.text not in map(str, SEASONS):
            raise unknown("season", value.text, map(str, SEASONS))
        draft.season = int(value.text)
    elif name == "tile":
        given = _numbers(words, ("row", "column", "colour"), ())
        draft.colours.append((value.where, Tile(**given)))
    elif name == "fake":
        given = _numbers(words[1:], ("x", "z"), ("yaw", "roll"))
        draft.fakes.append((value.where, Fake(words[0].upper(), **given)))
    elif name == "grid":
        if value.text.lower() not in GRIDS:
            raise unknown("grid", value.text, GRIDS)
        draft.cells_per_tile = GRIDS[value.text.lower()]
    elif name == "areas":
        draft.areas += [Line(value.where, word) for word in words[: MAX_TILES + 1]]
    elif name == "token":
        kind = words[0].upper()
        given = _numbers(words[1:], ("x", "z"), ("yaw", "worth", "roll", "rings"))
        draft.tokens.append((value.where, Token(kind, **{"worth": usual_worth(kind), **given})))
    elif name == "obstacle":
        draft.obstacles.append(_obstacle(words))
    else:
        corners: Any = [[_number(n) for n in w.split(",", 2)] for w in words if "=" not in w]
        given = _numbers([word for word in words if "=" in word], (), ("height",))
        draft.free_walls.append(FreeWall(corners, **given))


def _obstacle(words: list[str]) -> Obstacle:
    if words[0].upper() not in Shape.__members__:
        raise unknown("shape", words[0], (shape.name.lower() for shape in Shape))
    shape, optional = Shape[words[0].upper()], ("height", "yaw", "colour")
    if shape in (Shape.PRISM, Shape.PYRAMID):
        given = _numbers(words[1:], ("x", "z", "outline"), optional)
        return Obstacle(shape, width=0, depth=0, outlines=given.pop("outline"), **given)
    given = _numbers(words[1:], ("x", "z", "width"), ("depth", *optional))
    return Obstacle(shape, **{"depth": given["width"], **given})


def _value(name: str, text: str) -> Any:
    if name == "rings":
        return text.upper()
    if name == "outline":
        return [[_value("corner", c) for c in loop.split(";")] for loop in text.split("|")]
    return [*map(_number, text.split(","))] if name in ("colour", "corner") else _number(text)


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
        given[name] = _value(name, text)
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


def describe(maze: Maze) -> str:
    floors = [tile.floor for tile in maze.tiles]
    victims = sum(token.kind in VICTIMS for token in maze.tokens)
    counts = {
        "victims": victims,
        "hazards": len(maze.tokens) - victims,
        "checkpoints": floors.count(Floor.CHECKPOINT),
        "swamps": floors.count(Floor.SWAMP),
        "holes": floors.count(Floor.HOLE),
        "obstacles": len(maze.obstacles),
        "free walls": len(maze.free_walls),
    }
    later = {"fakes": len(maze.fakes), "contact tiles": floors.count(Floor.CONTACT)}
    counts |= {name: count for name, count in later.items() if count}
    areas = sorted({tile.area for tile in maze.tiles if tile.floor != Floor.VOID})
    return (
        f"a maze of {maze.rows} rows and {maze.columns} columns, for {maze.duration_s} s; "
        f"areas: {' '.join(map(str, areas))}, "
        + ", ".join(f"{name}: {count}" for name, count in counts.items())
        + f"; Erebus {maze.season}"
        + "".join(f"; it cannot be played: {cause}" for cause in maze.missing)
    )


def show_maze(maze: Maze) -> str:
    """The drawing, with each token on its nearest stretch of wall, and the areas."""
    return "\n".join([*draw(maze, maze.tokens), *_area_lines(maze)]) + "\n"


def dump_maze(maze: Maze) -> str:
    """Write a maze as text. Tokens are listed, not drawn, to keep their exact places."""
    maze.require_whole()
    lines = [f"version: {VERSION}"]
    if maze.season != min(SEASONS):
        lines.append(f"rules: {maze.season}")
    if maze.duration_s != DURATION_S:
        lines.append(f"time: {maze.duration_s}")
    if needs_quarters(maze):
        lines.append("grid: quarters")
    lines += [*draw(maze, ()), *_area_lines(maze)]
    lines += [
        f"tile: row={tile.row} column={tile.column} colour={_written(tile.colour)}"
        for tile in maze.tiles
        if tile.colour != _drawn_colour(tile)
    ]
    lines += [f"token: {token.kind} {_named(token)}" for token in maze.tokens]
    lines += [f"fake: {fake.sign} {_named(fake)}" for fake in maze.fakes]
    lines += [f"obstacle: {each.shape.name.lower()} {_named(each)}" for each in maze.obstacles]
    for wall in maze.free_walls:
        corners = " ".join(f"{x!r},{z!r}" for x, z in wall.outline)
        lines.append(f"wall: {corners} height={wall.height!r}")
    return "\n".join(lines) + "\n"


def _drawn_colour(tile: Tile) -> tuple[float, ...]:
    """The colour that the drawing gives a tile: it shows its floor, or else its passage."""
    is_passage = tile.floor == Floor.PLAIN and tile.passage
    return PASSAGE_COLOURS[tile.passage] if is_passage else PLAIN_COLOUR


def _named(thing: Token | Fake | Obstacle) -> str:
    fields = dict(list(vars(thing).items())[1:])
    fields = {name: value for name, value in fields.items() if value != UNWRITTEN.get(name)}
    if loops := fields.pop("outlines", None):
        del fields["width"], fields["depth"]
        fields["outline"] = "|".join(";".join(map(_written, loop)) for loop in loops)
    return " ".join(f"{name}={_written(value)}" for name, value in fields.items())


def _written(value: object) -> str:
    return ",".join(map(str, value)) if isinstance(value, tuple) else str(value)


def _area_lines(maze: Maze) -> list[str]:
    areas = {(tile.row, tile.column): tile.area for tile in maze.tiles}
    if len(kinds := set(areas.values())) == 1:
        return [] if kinds == {1} else [f"areas: {kinds.pop()}"]
    return [
        "areas: " + "".join(str(areas.get((row, column), 1)) for column in range(maze.columns))
        for row in range(maze.rows)
    ]
