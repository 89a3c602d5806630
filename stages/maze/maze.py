"""A rescue maze as plain data, which is checked when it is made.

Lengths are metres: x runs east and z south, and heights are measured up from the floor. A yaw is
radians about the vertical, anticlockwise from above.
"""

from dataclasses import dataclass, field, replace
from enum import IntEnum, IntFlag
from functools import cached_property
from itertools import chain
from pathlib import Path

from ...errors import BotyardError, unknown, whole_number
from . import check
from .check import MAX_CORNERS
from .seasons import HAZARDS, SEASONS, USUAL_RINGS, hazard_of

TILE_M = 0.12
WALL_THICKNESS_M = 0.01
WALL_HEIGHT_M = 0.06
FLOOR_Y_M = -0.03
DURATION_S = 480

MAX_TILES = 64
MAX_THINGS = 4096
MAX_DURATION_S = 86_400
MAX_WORTH = 10_000

VICTIMS = "HSU"
TOKEN_KINDS = VICTIMS + HAZARDS

Colour = tuple[float, float, float]
Point = tuple[float, float]
PLAIN_COLOUR: Colour = (0.635, 0.635, 0.635)
OBSTACLE_COLOUR: Colour = (0.45, 0.45, 0.45)
#: By the letter that the answer matrix gives each passage.
PASSAGE_COLOURS: dict[str, Colour] = {
    "b": (0.1, 0.1, 0.9),
    "p": (0.3, 0.1, 0.6),
    "r": (0.9, 0.1, 0.1),
    "g": (0.031, 0.835, 0.031),
    "o": (0.9, 0.6, 0.1),
    "y": (0.9, 0.9, 0.1),
}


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
    """A tile's kind of floor. From `HOLE` to `START`, the values are the answer matrix's digits."""

    PLAIN = 0
    VOID = 1
    HOLE = 2
    SWAMP = 3
    CHECKPOINT = 4
    START = 5
    CONTACT = 6
    #: A slip of the editor's: a hole that the referee and the matrix take for a checkpoint.
    HOLED_CHECKPOINT = 7


class Shape(IntEnum):
    """The shape of an obstacle."""

    BOX = 0
    CYLINDER = 1
    CONE = 2
    SPHERE = 3
    PRISM = 4
    PYRAMID = 5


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
        quarters = check.exactly(4, "a tile's quarter_walls", self.quarter_walls)
        curves = check.exactly(4, "a tile's curves", self.curves)
        check.store(
            self,
            row=whole_number("a tile's row", self.row, 0, MAX_TILES - 1),
            column=whole_number("a tile's column", self.column, 0, MAX_TILES - 1),
            walls=_sides(self.walls),
            quarter_walls=tuple(map(_sides, quarters)),
            curves=tuple(check.choice("a curve", curve, Curve) for curve in curves),
            floor=check.choice("a tile's floor", self.floor, Floor),
            area=whole_number("a tile's area", self.area, 1, 4),
            colour=check.colour("a tile's colour", self.colour),
        )

    @property
    def passage(self) -> str:
        """The letter of the passage that has this tile's colour, or "" if none has."""
        return PASSAGES.get(_rounded(self.colour), "")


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
        rings: A cognitive target's five colours, outermost first, such as "KRYGB". They must add
            up to its kind. Left out, they are chosen by the maze.
    """

    kind: str
    x: float
    z: float
    yaw: float = 0.0
    worth: int = 10
    roll: float = 0.0
    rings: str = ""

    def __post_init__(self) -> None:
        if not isinstance(self.kind, str) or self.kind not in tuple(TOKEN_KINDS):
            raise unknown("token", self.kind, TOKEN_KINDS)
        check.store_pose(self, "a token")
        check.store(self, roll=check.angle("a token's roll", self.roll))
        check.store(self, worth=whole_number("a token's worth", self.worth, 0, MAX_WORTH))
        if self.rings != "" and (total := hazard_of(self.rings)) != self.kind:
            raise BotyardError(f"the rings {self.rings} mean {total or 'a fake'}, not {self.kind}")


@dataclass(frozen=True)
class Fake:
    """A sign on a wall that matches no report, and is not mapped.

    Args:
        sign: A victim's letter, for that victim in relief; or five rings that add up to no hazard;
            or a hazard's letter, for its placard of Erebus 25.
        x: Its centre, in metres to the east.
        z: Its centre, in metres to the south.
        yaw: The way that it faces, as a token's.
        roll: How far it is turned on its wall, as a token's.
    """

    sign: str
    x: float
    z: float
    yaw: float = 0.0
    roll: float = 0.0

    def __post_init__(self) -> None:
        if self.sign not in tuple(TOKEN_KINDS) and (kind := hazard_of(self.sign)):
            raise BotyardError(f"the rings {self.sign} mean {kind}, so they are no fake")
        check.store_pose(self, "a fake")
        check.store(self, roll=check.angle("a fake's roll", self.roll))


@dataclass(frozen=True)
class Obstacle:
    """A solid that stands on the floor.

    Args:
        shape: A box, a cylinder, a cone or a sphere; or a prism or a pyramid of any outline.
        x: Its centre, in metres to the east.
        z: Its centre, in metres to the south.
        width: Its size along x at yaw 0, in metres. For a round shape, its diameter.
        depth: Its size along z at yaw 0, in metres. For a round shape, it must equal `width`.
        height: In metres.
        yaw: How far it is turned, in radians anticlockwise from above.
        colour: Its red, green and blue, each from 0 to 1.
        outlines: The base of a prism or a pyramid: loops of (x, z) corners, in metres from its
            centre at yaw 0. They decide its `width` and `depth`. An apex is over the centre.
    """

    shape: Shape
    x: float
    z: float
    width: float
    depth: float
    height: float = WALL_HEIGHT_M
    yaw: float = 0.0
    colour: Colour = OBSTACLE_COLOUR
    outlines: tuple[tuple[Point, ...], ...] = ()

    def __post_init__(self) -> None:
        check.store(self, shape=check.choice("an obstacle's shape", self.shape, Shape))
        check.store_pose(self, "an obstacle")
        loops = check.listed("an obstacle's outlines", self.outlines, object, MAX_THINGS)
        check.store(
            self,
            colour=check.colour("an obstacle's colour", self.colour),
            outlines=tuple(check.outline("an obstacle", loop) for loop in loops),
        )
        if bool(loops) != (self.shape in (Shape.PRISM, Shape.PYRAMID)):
            raise BotyardError("a prism or a pyramid needs an outline, and no other shape has one")
        for name, places in zip(("width", "depth"), zip(*chain(*self.outlines))):
            check.store(self, **{name: max(max(places) - min(places), 1e-4)})
        for name in ("width", "depth", "height"):
            check.store(self, **{name: check.size(f"an obstacle's {name}", getattr(self, name))})
        if self.shape != Shape.BOX and not loops and self.width != self.depth:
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
        check.store(
            self,
            outline=check.outline("a wall", self.outline),
            height=check.size("a wall's height", self.height),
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
        season: Whose rules it is played by: 25, 26 or 27.
        fakes: The signs that are no tokens.
        textures: A folder of Erebus's own pictures of the tokens, which cameras then see.
        missing: What its file holds and it does not. It has its answer matrix all the same, but
            cannot be played or written.
        wall_boxes: The west, east, north and south of each straight wall, as its `.wbt` file
            shapes it. They tell a controller's game exactly where a wall ends.
    """

    rows: int
    columns: int
    tiles: tuple[Tile, ...] = field(repr=False)
    tokens: tuple[Token, ...] = field(default=(), repr=False)
    obstacles: tuple[Obstacle, ...] = field(default=(), repr=False)
    free_walls: tuple[FreeWall, ...] = field(default=(), repr=False)
    duration_s: int = DURATION_S
    season: int = min(SEASONS)
    fakes: tuple[Fake, ...] = field(default=(), repr=False)
    textures: Path | None = field(default=None, repr=False, compare=False)
    missing: tuple[str, ...] = field(default=(), repr=False)
    wall_boxes: tuple[tuple[float, ...], ...] = field(default=(), repr=False, compare=False)

    def __post_init__(self) -> None:
        check.store(
            self,
            rows=whole_number("the maze's rows", self.rows, 1, MAX_TILES),
            columns=whole_number("the maze's columns", self.columns, 1, MAX_TILES),
            tiles=check.listed("tiles", self.tiles, Tile, MAX_TILES**2),
            tokens=check.listed("tokens", self.tokens, Token, MAX_THINGS),
            obstacles=check.listed("obstacles", self.obstacles, Obstacle, MAX_THINGS),
            free_walls=check.listed("free_walls", self.free_walls, FreeWall, MAX_THINGS),
            duration_s=whole_number("the time limit", self.duration_s, 1, MAX_DURATION_S),
            season=whole_number("the season", self.season, min(SEASONS), max(SEASONS)),
            fakes=check.listed("fakes", self.fakes, Fake, MAX_THINGS),
        )
        check.store(self, tokens=tuple(map(self._ringed, self.tokens)))
        self._check_tiles()
        for sign in self.tokens + self.fakes:
            self.require_inside(sign)
        loops = chain((w.outline for w in self.free_walls), *(o.outlines for o in self.obstacles))
        if sum(map(len, loops)) > MAX_CORNERS:
            raise BotyardError(f"outlines have at most {MAX_CORNERS} corners in all")

    def _ringed(self, token: Token) -> Token:
        """A hazard has rings in the seasons of targets, and only in those."""
        rings = token.rings or USUAL_RINGS.get(token.kind, "")
        rings = rings if SEASONS[self.season].has_targets else ""
        return token if rings == token.rings else replace(token, rings=rings)

    def in_season(self, season: int | None) -> "Maze":
        """Return the same maze under a season's rules, and with that season's tokens.

        Args:
            season: 25, 26 or 27, or None for its own.
        """
        if season is None or season == self.season:
            return self
        return replace(self, season=season, textures=None)

    def require_whole(self) -> None:
        """Raise a `BotyardError` if the maze lacks something that its file holds."""
        if self.missing:
            raise BotyardError(f"{self.missing[0]}, so the world cannot be played or converted")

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

    def require_inside(self, token: Token | Fake) -> None:
        """Raise a `BotyardError` if a token or a fake lies outside the maze.

        Args:
            token: The token to check.
        """
        if not self.holds(token.x, token.z):
            name = f"token {token.kind}" if isinstance(token, Token) else f"fake {token.sign}"
            raise BotyardError(f"the {name} at x={token.x:g}, z={token.z:g} is outside the maze")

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


def _sides(value: object) -> Side:
    return Side(whole_number("a set of walls", value, 0, sum(SIDES)))


def _rounded(colour: Colour) -> tuple[float, ...]:
    return tuple(round(level, 1) for level in colour)


#: The referee knows a passage by its colour to one decimal.
PASSAGES = {_rounded(colour): letter for letter, colour in PASSAGE_COLOURS.items()}
