"""The grid: directions, conversions between places, tiles and nodes, and the floor at a place.

A node is a (row, column) in half tiles. A tile's quarters are numbered NW, NE, SW, SE. A set of
sides is an integer with a bit for each direction.
"""

from typing import Any

import numpy as np

from ....stages.maze.maze import TILE_M, Floor
from ...core.jit import inline_kernel, kernel, separate_kernel
from ...core.records import Table
from ..state import (
    COLUMN_STEP,
    EAST,
    NODE_M,
    NONE,
    NORTH,
    OPENING_M,
    ROW_STEP,
    SOUTH,
    WEST,
    Rules,
    Tile,
)

TILES_PER_M = 1 / TILE_M
SEAM_M = 1e-9


@kernel
def unsigned(index: int) -> Any:
    """An index that cannot be negative, so that Numba need not test for counting from the end."""
    return np.uintp(index)


@kernel
def turned_right(direction: int, quarter_turns: int) -> int:
    return (direction + quarter_turns) & 3


@kernel
def opposite(direction: int) -> int:
    return direction ^ 2


@kernel
def side(direction: int) -> int:
    """The set that holds only this side."""
    return 1 << direction


@kernel
def has_side(sides: int, direction: int) -> bool:
    return sides >> direction & 1 == 1


@kernel
def neighbour(row: int, column: int, direction: int) -> tuple[int, int]:
    return row + ROW_STEP[direction], column + COLUMN_STEP[direction]


@kernel
def node_from(row: int, column: int, facing: int, ahead: int, right: int) -> tuple[int, int]:
    """The node that lies so many steps ahead and to the right of another."""
    down, across = ROW_STEP[facing], COLUMN_STEP[facing]
    return row + ahead * down + right * across, column + ahead * across - right * down


@kernel
def is_tile_centre(row: int, column: int) -> bool:
    return row & column & 1 == 1


@kernel
def quarter_at(rules: Rules, row: int, column: int) -> tuple[int, int]:
    """The tile that lies south-east of a node, and which of its quarters touches the node there.

    Beyond the grid, the tile is NONE.
    """
    if not (0 <= row < 2 * rules.rows and 0 <= column < 2 * rules.columns):
        return NONE, 0
    return (row >> 1) * rules.columns + (column >> 1), 2 * (row & 1) + (column & 1)


@kernel
def quarter_offset(quarter: int) -> tuple[int, int]:
    """A quarter's row and column within its tile: 0 or 1."""
    return quarter >> 1, quarter & 1


@kernel
def column_at(rules: Rules, x: float) -> int:
    """Beyond the grid, the nearest column."""
    return min(max(int((x - rules.west) * TILES_PER_M), 0), rules.columns - 1)


@kernel
def row_at(rules: Rules, z: float) -> int:
    return min(max(int((z - rules.north) * TILES_PER_M), 0), rules.rows - 1)


@kernel
def tile_at(rules: Rules, x: float, z: float) -> int:
    return row_at(rules, z) * rules.columns + column_at(rules, x)


@kernel
def node_place(rules: Rules, row: float, column: float) -> tuple[float, float]:
    return rules.west + column * NODE_M, rules.north + row * NODE_M


@kernel
def nearest_node(rules: Rules, x: float, z: float) -> tuple[int, int]:
    """Beyond the grid, a node of its border."""
    row, column = (
        int((z - rules.north) * (1 / NODE_M) + 0.5),
        int((x - rules.west) * (1 / NODE_M) + 0.5),
    )
    return min(max(row, 0), 2 * rules.rows), min(max(column, 0), 2 * rules.columns)


@kernel
def is_within_border(rules: Rules, row: float, column: float) -> bool:
    """Whether a place, measured in nodes, is within the border or on it."""
    return 0 <= row <= 2 * rules.rows and 0 <= column <= 2 * rules.columns


@kernel
def centre_node(rules: Rules, tile: int) -> tuple[int, int]:
    return 2 * (tile // rules.columns) + 1, 2 * (tile % rules.columns) + 1


@kernel
def centre_of(rules: Rules, tile: int) -> tuple[float, float]:
    row, column = centre_node(rules, tile)
    return node_place(rules, row, column)


@kernel
def nearest_direction(x: float, z: float) -> int:
    if abs(x) > abs(z):
        return EAST if x > 0 else WEST
    return SOUTH if z > 0 else NORTH


@inline_kernel
def floor_at(rules: Rules, tiles: Table[Tile], x: float, z: float) -> tuple[int, int, bool]:
    """The floor at a place, its tile, and whether there is nothing to stand on.

    The seam between tiles is plain, so that rounding does not choose between them.
    """
    down, across = (z - rules.north) * TILES_PER_M, (x - rules.west) * TILES_PER_M
    if not (0 <= down < rules.rows and 0 <= across < rules.columns):
        return floor_at_brink(rules, tiles, down, across)
    row, column = int(down), int(across)
    tile = row * rules.columns + column
    floor = int(tiles[unsigned(tile)].floor)
    if floor == Floor.PLAIN:
        return floor, tile, False
    if floor == Floor.VOID:
        return floor_at_brink(rules, tiles, down, across)
    offset = max(abs(down - row - 0.5), abs(across - column - 0.5)) * TILE_M
    floor = floor if offset < NODE_M - SEAM_M else Floor.PLAIN.value
    return floor, tile, floor == Floor.HOLE and offset < OPENING_M / 2


@separate_kernel
def floor_at_brink(
    rules: Rules, tiles: Table[Tile], down: float, across: float
) -> tuple[int, int, bool]:
    """Over a void or beyond the grid, only the very edge of a floor can be stood on."""
    for near in range(4):
        row = down + (SEAM_M if near >> 1 else -SEAM_M) * TILES_PER_M
        column = across + (SEAM_M if near & 1 else -SEAM_M) * TILES_PER_M
        if 0 <= row < rules.rows and 0 <= column < rules.columns:
            tile = int(row) * rules.columns + int(column)
            if tiles[tile].floor != Floor.VOID:
                return Floor.PLAIN.value, tile, False
    return Floor.VOID.value, 0, True


@kernel
def outer_sides(quarter: int) -> int:
    """The two sides that a quarter (NW, NE, SW, SE) shares with its tile."""
    return 1 << (SOUTH if quarter >> 1 else NORTH) | 1 << (EAST if quarter & 1 else WEST)


@kernel
def rounded_corner(curve: int) -> tuple[int, int]:
    """The corner that a `Curve` rounds off, as a row and a column within its quarter: 0 or 1."""
    return (curve >> 1) & 1, 1 if curve <= 2 else 0


@kernel
def quarter_sides(rules: Rules, tiles: Table[Tile], row: int, column: int) -> int:
    """The straight walls that its own tile gives the quarter south-east of a node."""
    tile, quarter = quarter_at(rules, row, column)
    return 0 if tile == NONE else walls_of_quarter(tiles[tile], quarter)


@kernel
def walls_of_quarter(tile: Tile, quarter: int) -> int:
    """The set of a quarter's sides that have a straight wall, its own or the whole tile's."""
    return tile.quarter_walls[quarter] | (tile.walls & outer_sides(quarter))
