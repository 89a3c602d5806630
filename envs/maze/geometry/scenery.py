"""Turns a maze's tiles into shapes, and sorts the shapes into a bin for each tile."""

from ....stages.maze.maze import WALL_HEIGHT_M
from ...core.jit import kernel, wrapper_kernel
from ...core.records import Array, Table
from ..state import (
    EAST,
    HALF_WALL_M,
    NODE_M,
    NONE,
    NORTH,
    RADIUS_M,
    SOUTH,
    WEST,
    Level,
    Rules,
    Shape,
    ShapeKind,
    Surface,
    Tile,
    Token,
)
from .grid import column_at, node_place, quarter_at, quarter_sides, rounded_corner, row_at, tile_at
from .shapes import bounds_of

#: A bin holds what comes this near its tile: all that a robot on the tile can touch in a tick.
BIN_MARGIN_M = RADIUS_M + 0.003
#: A token is filed under the tile this far in front of it.
FRONT_M = 0.003


@kernel
def set_shape(shape: Shape, kind: int, x: float, z: float, half_x: float, half_z: float) -> None:
    """Make a shape a piece of wall. An obstacle then changes what differs."""
    shape.x, shape.z, shape.half_width, shape.half_depth = x, z, half_x, half_z
    shape.axis_x, shape.axis_z, shape.height = 1.0, 0.0, WALL_HEIGHT_M
    shape.kind, shape.surface = kind, Surface.WALL


@kernel
def arms_at(rules: Rules, tiles: Table[Tile], row: int, column: int) -> int:
    """The directions in which straight walls leave a node, a bit each."""
    north_west = quarter_sides(rules, tiles, row - 1, column - 1)
    north_east = quarter_sides(rules, tiles, row - 1, column)
    south_west = quarter_sides(rules, tiles, row, column - 1)
    south_east = quarter_sides(rules, tiles, row, column)
    return (
        ((north_west >> EAST | north_east >> WEST) & 1) << NORTH
        | ((north_east >> SOUTH | south_east >> NORTH) & 1) << EAST
        | ((south_west >> EAST | south_east >> WEST) & 1) << SOUTH
        | ((north_west >> SOUTH | south_west >> NORTH) & 1) << WEST
    )


@kernel
def add_straight_walls(
    rules: Rules, level: Level, tiles: Table[Tile], shapes: Table[Shape]
) -> None:
    """Add one box for each straight run of walls. It reaches half a thickness past its end nodes.

    An end that butts against another wall stops inside it, and so keeps out of the tiles behind.
    """
    for down in range(2):
        lines, length = (rules.columns, rules.rows) if down else (rules.rows, rules.columns)
        onward, crossing = 1 << (SOUTH if down else EAST), 1 << down | 4 << down
        for line in range(2 * lines + 1):
            run, start = 0, 0.0
            for along in range(2 * length + 1):
                row, column = (along, line) if down else (line, along)
                arms = arms_at(rules, tiles, row, column)
                is_butted = arms & crossing == crossing or (down == 1 and arms & crossing != 0)
                overhang = -HALF_WALL_M / 2 if is_butted else HALF_WALL_M
                if arms & onward:
                    start = start if run else along * NODE_M - overhang
                    run += 1
                    if run >= 2 and along & 1 and not line & 1:
                        seal(rules, tiles, row >> 1, column >> 1, down)
                elif run:
                    half = (along * NODE_M + overhang - start) / 2
                    x, z = node_place(rules, row * (1 - down), column * down)
                    x, z = (x, z + start + half) if down else (x + start + half, z)
                    half_x, half_z = (HALF_WALL_M, half) if down else (half, HALF_WALL_M)
                    set_shape(shapes[level.shapes], ShapeKind.WALL, x, z, half_x, half_z)
                    level.shapes += 1
                    run = 0


@kernel
def seal(rules: Rules, tiles: Table[Tile], row: int, column: int, down: int) -> None:
    """Note a whole wall on the west (`down` is 1) or north of a tile, and for its neighbour."""
    own, other = (WEST, EAST) if down else (NORTH, SOUTH)
    if row < rules.rows and column < rules.columns:
        tiles[row * rules.columns + column].sealed |= 1 << own
    row, column = row - 1 + down, column - down
    if row >= 0 and column >= 0:
        tiles[row * rules.columns + column].sealed |= 1 << other


@kernel
def add_curves(rules: Rules, level: Level, tiles: Table[Tile], shapes: Table[Shape]) -> None:
    """Add a shape for each curve, and a post at each end of it that meets no straight wall."""
    for row in range(2 * rules.rows):
        for column in range(2 * rules.columns):
            tile, quarter = quarter_at(rules, row, column)
            curve = tiles[tile].curves[quarter]
            if not curve:
                continue
            south, east = rounded_corner(curve)
            shape = shapes[level.shapes]
            x, z = node_place(rules, row + 1 - south, column + 1 - east)
            set_shape(shape, ShapeKind.CURVE, x, z, NODE_M, NODE_M)
            shape.axis_x, shape.axis_z = 2 * east - 1, 2 * south - 1
            level.shapes += 1
            for end in range(2):
                end_row, end_column = row + (south ^ end), column + (east ^ end ^ 1)
                if not arms_at(rules, tiles, end_row, end_column):
                    x, z = node_place(rules, end_row, end_column)
                    set_shape(shapes[level.shapes], ShapeKind.WALL, x, z, HALF_WALL_M, HALF_WALL_M)
                    level.shapes += 1


@kernel
def fill_bins(
    rules: Rules, level: Level, tiles: Table[Tile], shapes: Table[Shape], bins: Array
) -> int:
    """Sort the shapes into bins, and return the room that takes. With less, they stay unfilled."""
    sweep(rules, level, tiles, shapes, bins[:0], BIN_MARGIN_M)
    needed = 0
    for tile in tiles:
        count = tile.end_bin
        tile.first_bin = tile.end_bin = needed
        needed += count
    if needed <= len(bins):
        sweep(rules, level, tiles, shapes, bins, 0.0)
        for tile in tiles:
            tile.end_on_tile = tile.end_bin
        sweep(rules, level, tiles, shapes, bins, BIN_MARGIN_M)
    return needed


@kernel
def sweep(
    rules: Rules, level: Level, tiles: Table[Tile], shapes: Table[Shape], bins: Array, margin: float
) -> None:
    """Add each shape to the bins of the tiles within a margin. With no bins, only count.

    A sweep with a margin comes after one without, and leaves out the tiles that that one did.
    """
    for index in range(level.shapes):
        top, bottom, left, right = tiles_under(rules, shapes[index], margin)
        own = tiles_under(rules, shapes[index], 0.0)
        for row in range(top, bottom + 1):
            for column in range(left, right + 1):
                tile = tiles[row * rules.columns + column]
                if len(bins):
                    if margin and own[0] <= row <= own[1] and own[2] <= column <= own[3]:
                        continue
                    bins[tile.end_bin] = index
                tile.end_bin += 1


@kernel
def tiles_under(rules: Rules, shape: Shape, margin: float) -> tuple[int, int, int, int]:
    west, east, north, south = bounds_of(shape)
    rows = row_at(rules, north - margin), row_at(rules, south + margin)
    return rows[0], rows[1], column_at(rules, west - margin), column_at(rules, east + margin)


@kernel
def file_tokens(rules: Rules, level: Level, tiles: Table[Tile], tokens: Table[Token]) -> None:
    for index in range(level.tokens):
        token = tokens[index]
        token.area = tiles[tile_at(rules, token.x, token.z)].area
        x, z = token.x + token.facing_x * FRONT_M, token.z + token.facing_z * FRONT_M
        tile = tiles[tile_at(rules, x, z)]
        token.next, tile.first_token = tile.first_token, index


@wrapper_kernel
def build(
    rules: Rules,
    level: Level,
    tiles: Table[Tile],
    shapes: Table[Shape],
    bins: Array,
    tokens: Table[Token],
) -> int:
    """Work out all that follows from the tiles, tokens and obstacles. Return as `fill_bins`."""
    for tile in tiles:
        tile.sealed, tile.end_bin, tile.first_token = 0, 0, NONE
    level.shapes = level.obstacles
    add_straight_walls(rules, level, tiles, shapes)
    add_curves(rules, level, tiles, shapes)
    file_tokens(rules, level, tiles, tokens)
    return fill_bins(rules, level, tiles, shapes, bins)
