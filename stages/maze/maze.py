"""A rescue maze as plain data, which is checked when it is made.

Lengths are metres: x runs east and z south, and heights are measured up from the floor. A yaw is
radians about the vertical, anticlockwise from above.
"""

import math
import numbers
from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import IntEnum, IntFlag
from functools import cached_property
from typing import Any, TypeVar

from ...errors import BotyardError, brief, unknown, whole_number

TILE_M = 0.12
WALL_THICKNESS_M = 0.01
WALL_HEIGHT_M = 0.06
FLOOR_Y_M = -0.03
DURATION_S = 480

MAX_TILES = 64
MAX_THINGS = 4096
MAX_CORNERS = 100_000
MAX_DURATION_S = 86_400
MAX_WORTH = 10_000
MAX_LENGTH_M = 10.0

VICTIMS = "HSU"
HAZARDS = "FPCO"
TOKEN_KINDS = VICTIMS + HAZARDS

Colour = tuple[float, float, float]
Point = tuple[float, float]
PLAIN_COLOUR: Colour = (0.635, 0.635, 0.635)
#: By the letter that the answer matrix gives each passage.
PASSAGE_COLOURS: dict[str, Colour] = {
    "b": (0.1, 0.1, 0.9),
    "p": (0.3, 0.1, 0.6),
    "r": (0.9, 0.1, 0.1),
    "g": (0.0, 0.8, 0.0),
    "o": (0.9, 0.6, 0.1),
    "y": (0.9, 0.9, 0.1),
}

Member = TypeVar("Member")
Choice = TypeVar("Choice", bound=IntEnum)


class Side(IntFlag):
    """The sides of a tile that have walls. Combine them with `|`."""

    NONE = 0
    NORTH = 1
    EAST = 2
    SOUTH = 4
    WEST = 8


SIDES = (Side.NORTH, Side.EAST, Side.SOUTH, Side.WEST)


class Curve(IntEnum):
    """The corner of a quarter tile that a curved wall rounds off."""

    NONE = 0
    NORTH_EAST = 1
    SOUTH_EAST = 2
    SOUTH_WEST = 3
    NORTH_WEST = 4


class Floor(IntEnum):
    """A tile's kind of floor. From `HOLE` on, the values are the answer matrix's digits."""

    PLAIN = 0
    VOID = 1
    HOLE = 2
    SWAMP = 3
    CHECKPOINT = 4
    START = 5


class Shape(IntEnum):
    """The shape of an obstacle."""

    BOX = 0
    CYLINDER = 1
    CONE = 2
    SPHERE = 3


@dataclass(frozen=True)
class Tile:
    """One tile of a maze, 0.12 m square. A wall between two tiles may belong to either, or both.

    Args:
        row: From 0 in the north.
        column: From 0 in the west.
        walls: The sides that have a full wall.
        quarter_walls: The sides of each quarter that have a half wall, in the order NW, NE, SW, SE.
        curves: The curved wall of each quarter, in the same order.
        floor: The kind of floor.
        area: The area of the maze that it belongs to, from 1 to 4.
        colour: The floor's red, green and blue, each from 0 to 1.
    """

    row: int
    column: int
    walls: Side = Side.NONE
    quarter_walls: tuple[Side, ...] = (Side.NONE,) * 4
    curves: tuple[Curve, ...] = (Curve.NONE,) * 4
    floor: Floor = Floor.PLAIN
    area: int = 1
    colour: Colour = PLAIN_COLOUR

    def __post_init__(self) -> None:
        quarters = _exactly(4, "a tile's quarter_walls", self.quarter_walls)
        curves = _exactly(4, "a tile's curves", self.curves)
        levels = _exactly(3, "a tile's colour", self.colour)
        _store(
            self,
            row=whole_number("a tile's row", self.row, 0, MAX_TILES - 1),
            column=whole_number("a tile's column", self.column, 0, MAX_TILES - 1),
            walls=_sides(self.walls),
            quarter_walls=tuple(map(_sides, quarters)),
            curves=tuple(_choice("a curve", curve, Curve) for curve in curves),
            floor=_choice("a tile's floor", self.floor, Floor),
            area=whole_number("a tile's area", self.area, 1, 4),
            colour=tuple(_real("a colour's level", level, 0, 1) for level in levels),
        )

    @property
    def passage(self) -> str:
        """The letter of the passage that has this tile's colour, or "" if none has."""
        rounded = tuple(round(level, 1) for level in self.colour)
        return next((key for key, colour in PASSAGE_COLOURS.items() if colour == rounded), "")


@dataclass(frozen=True)
class Token:
    """A victim or a hazard sign on a wall.

    Args:
        kind: "H", "S" or "U" for a victim, and "F", "P", "C" or "O" for a hazard.
        x: Its centre, in metres to the east.
        z: Its centre, in metres to the south.
        yaw: The way that it faces, in radians: 0 is north, and π/2 west.
        worth: The points for reporting it, before bonuses and multipliers.
        roll: How far it is turned on its wall, in radians anticlockwise as seen from in front.
    """

    kind: str
    x: float
    z: float
    yaw: float = 0.0
    worth: int = 10
    roll: float = 0.0

    def __post_init__(self) -> None:
        if not isinstance(self.kind, str) or self.kind not in tuple(TOKEN_KINDS):
            raise unknown("token", self.kind, TOKEN_KINDS)
        _store_pose(self, "a token")
        _store(self, roll=_angle("a token's roll", self.roll))
        _store(self, worth=whole_number("a token's worth", self.worth, 0, MAX_WORTH))


@dataclass(frozen=True)
class Obstacle:
    """A solid that stands on the floor.

    Args:
        shape: A box, a cylinder, a cone or a sphere.
        x: Its centre, in metres to the east.
        z: Its centre, in metres to the south.
        width: Its size along x at yaw 0, in metres. For a round shape, its diameter.
        depth: Its size along z at yaw 0, in metres. For a round shape, it must equal `width`.
        height: In metres.
        yaw: How far it is turned, in radians anticlockwise from above.
    """

    shape: Shape
    x: float
    z: float
    width: float
    depth: float
    height: float = WALL_HEIGHT_M
    yaw: float = 0.0

    def __post_init__(self) -> None:
        _store(self, shape=_choice("an obstacle's shape", self.shape, Shape))
        _store_pose(self, "an obstacle")
        for name in ("width", "depth", "height"):
            _store(self, **{name: _size(f"an obstacle's {name}", getattr(self, name))})
        if self.shape != Shape.BOX and self.width != self.depth:
            raise BotyardError(f"a {self.shape.name.lower()}'s width and depth must be equal")


@dataclass(frozen=True)
class FreeWall:
    """A wall of any shape, which need not follow the tiles.

    Args:
        outline: Its (x, z) corners in metres, either way round. The last is joined to the first.
        height: In metres.
    """

    outline: tuple[Point, ...]
    height: float = WALL_HEIGHT_M

    def __post_init__(self) -> None:
        corners = _listed("a wall's outline", self.outline, object, MAX_CORNERS)
        if len(corners) < 2:
            raise BotyardError("a wall's outline needs at least 2 corners")
        pairs = (_exactly(2, "a wall's corner", corner) for corner in corners)
        _store(
            self,
            outline=tuple((_place("a wall's x", x), _place("a wall's z", z)) for x, z in pairs),
            height=_size("a wall's height", self.height),
        )


@dataclass(frozen=True)
class Maze:
    """A stage of the Erebus rescue world.

    Args:
        rows: Its size from north to south, from 1 to 64 tiles.
        columns: Its size from west to east, from 1 to 64 tiles.
        tiles: Its tiles; a place without one is a void. Their order is kept, since the answer
            matrix depends on it.
        tokens: The victims and hazard signs.
        obstacles: The solids on its floor.
        free_walls: The walls that do not follow the tiles.
        duration_s: The time limit of a game, in seconds.
    """

    rows: int
    columns: int
    tiles: tuple[Tile, ...] = field(repr=False)
    tokens: tuple[Token, ...] = field(default=(), repr=False)
    obstacles: tuple[Obstacle, ...] = field(default=(), repr=False)
    free_walls: tuple[FreeWall, ...] = field(default=(), repr=False)
    duration_s: int = DURATION_S

    def __post_init__(self) -> None:
        _store(
            self,
            rows=whole_number("the maze's rows", self.rows, 1, MAX_TILES),
            columns=whole_number("the maze's columns", self.columns, 1, MAX_TILES),
            tiles=_listed("tiles", self.tiles, Tile, MAX_TILES**2),
            tokens=_listed("tokens", self.tokens, Token, MAX_THINGS),
            obstacles=_listed("obstacles", self.obstacles, Obstacle, MAX_THINGS),
            free_walls=_listed("free_walls", self.free_walls, FreeWall, MAX_THINGS),
            duration_s=whole_number("the time limit", self.duration_s, 1, MAX_DURATION_S),
        )
        self._check_tiles()
        for token in self.tokens:
            self.require_inside(token)
        if sum(len(wall.outline) for wall in self.free_walls) > MAX_CORNERS:
            raise BotyardError(f"free walls have at most {MAX_CORNERS} corners in all")

    def _check_tiles(self) -> None:
        seen = set()
        for tile in self.tiles:
            name = f"the tile at row {tile.row}, column {tile.column}"
            if tile.row >= self.rows or tile.column >= self.columns:
                raise BotyardError(f"{name} is outside {self.rows} rows of {self.columns}")
            if (tile.row, tile.column) in seen:
                raise BotyardError(f"{name} is given twice")
            seen.add((tile.row, tile.column))
        if (starts := sum(tile.floor == Floor.START for tile in self.tiles)) != 1:
            raise BotyardError(f"a maze needs one start tile, not {starts}")

    def require_inside(self, token: Token) -> None:
        """Raise a `BotyardError` if a token lies outside the maze.

        Args:
            token: The token to check.
        """
        if not self.holds(token.x, token.z):
            raise BotyardError(
                f"the token {token.kind} at x={token.x:g}, z={token.z:g} is outside the maze"
            )

    def holds(self, x: float, z: float) -> bool:
        """Whether a point is over the grid, or on the outside of its outer wall.

        Args:
            x: Metres to the east.
            z: Metres to the south.
        """
        across, down = x + TILE_M / 2, z + TILE_M / 2
        return (
            abs(across) <= self.columns * TILE_M / 2 + WALL_THICKNESS_M
            and abs(down) <= self.rows * TILE_M / 2 + WALL_THICKNESS_M
        )

    def centre(self, row: float, column: float) -> Point:
        """The (x, z) of a tile's centre, in metres.

        Args:
            row: From 0 in the north. A fraction gives a point between two centres.
            column: From 0 in the west, likewise.
        """
        return tile_centre(row, column, self.rows, self.columns)

    @cached_property
    def start(self) -> Tile:
        """The tile on which the robot starts."""
        return next(tile for tile in self.tiles if tile.floor == Floor.START)


def usual_worth(kind: str) -> int:
    """What a token is worth on a wall that is joined to the outer wall."""
    return 5 if kind in VICTIMS else 10


def tile_centre(row: float, column: float, rows: float, columns: float) -> Point:
    return TILE_M * (column - columns / 2), TILE_M * (row - rows / 2)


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
    areas = sorted({tile.area for tile in maze.tiles if tile.floor != Floor.VOID})
    return (
        f"a maze of {maze.rows} rows and {maze.columns} columns, for {maze.duration_s} s; "
        f"areas: {' '.join(map(str, areas))}, "
        + ", ".join(f"{name}: {count}" for name, count in counts.items())
    )


def _store(frozen: object, **values: object) -> None:
    for name, value in values.items():
        object.__setattr__(frozen, name, value)


def _store_pose(thing: Token | Obstacle, name: str) -> None:
    _store(
        thing,
        x=_place(f"{name}'s x", thing.x),
        z=_place(f"{name}'s z", thing.z),
        yaw=_angle(f"{name}'s yaw", thing.yaw),
    )


def _real(name: str, value: Any, low: float, high: float) -> float:
    is_number = type(value) is float or (
        isinstance(value, numbers.Real) and not isinstance(value, bool)
    )
    if is_number and low <= value <= high:
        return float(value)
    raise BotyardError(f"{name} must be a number from {low:g} to {high:g}, not {brief(value)}")


def _place(name: str, value: object) -> float:
    return _real(name, value, -MAX_LENGTH_M, MAX_LENGTH_M)


def _angle(name: str, value: object) -> float:
    return _real(name, value, -100 * math.pi, 100 * math.pi)


def _size(name: str, value: object) -> float:
    return _real(name, value, 1e-4, MAX_LENGTH_M)


def _sides(value: object) -> Side:
    return Side(whole_number("a set of walls", value, 0, sum(SIDES)))


def _choice(name: str, value: object, choices: type[Choice]) -> Choice:
    if isinstance(value, choices):
        return value
    return choices(whole_number(name, value, 0, len(choices) - 1))


def _exactly(count: int, name: str, values: object) -> tuple[Any, ...]:
    if isinstance(values, Iterable) and len(items := tuple(values)) == count:
        return items
    raise BotyardError(f"{name} must be {count} values, not {brief(values)}")


def _listed(name: str, values: object, kind: type[Member], most: int) -> tuple[Member, ...]:
    if not isinstance(values, Iterable):
        raise BotyardError(f"{name} must be a list, not {brief(values)}")
    items = tuple(values)
    if len(items) > most:
        raise BotyardError(f"{name}: at most {most} are allowed, not {len(items)}")
    for item in items:
        if not isinstance(item, kind):
            raise BotyardError(f"{name} must each be a {kind.__name__}, not {brief(item)}")
    return items
