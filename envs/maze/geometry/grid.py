"""Between places, tiles and nodes, and what the floor is at a place."""

from typing import Any

import numpy as np

from ....stages.maze.maze import TILE_M, Floor
from ...core.jit import inline_kernel, separate_kernel
from ...core.records import Table
from ..state import EAST, NODE_M, NORTH, OPENING_M, SOUTH, WEST, Rules, Tile

TILES_PER_M = 1 / TILE_M
SEAM_M = 1e-9


@inline_kernel
def unsigned(index: int) -> Any:
    """As an index, this spares the test for counting from the end."""
    return np.uintp(index)


@inline_kernel
def column_at(rules: Rules, x: float) -> int:
    """Beyond the grid, the nearest column."""
    return min(max(int((x - rules.west) * TILES_PER_M), 0), rules.columns - 1)


@inline_kernel
def row_at(rules: Rules, z: float) -> int:
    return min(max(int((z - rules.north) * TILES_PER_M), 0), rules.rows - 1)


@inline_kernel
def tile_at(rules: Rules, x: float, z: float) -> int:
    return row_at(rules, z) * rules.columns + column_at(rules, x)


@inline_kernel
def node_place(rules: Rules, row: float, column: float) -> tuple[float, float]:
    return rules.west + column * NODE_M, rules.north + row * NODE_M


@inline_kernel
def nearest_node(rules: Rules, x: float, z: float) -> tuple[int, int]:
    """Beyond the grid, a node of its border."""
    row, column = (
        int((z - rules.north) * (1 / NODE_M) + 0.5),
        int((x - rules.west) * (1 / NODE_M) + 0.5),
    )
    return min(max(row, 0), 2 * rules.rows), min(max(column, 0), 2 * rules.columns)


@inline_kernel
def is_within_border(rules: Rules, row: float, column: float) -> bool:
    """Whether a place, measured in nodes, is within the border or on it."""
    return 0 <= row <= 2 * rules.rows and 0 <= column <= 2 * rules.columns


@inline_kernel
def centre_node(rules: Rules, tile: int) -> tuple[int, int]:
    return 2 * (tile // rules.columns) + 1, 2 * (tile % rules.columns) + 1


@inline_kernel
def centre_of(rules: Rules, tile: int) -> tuple[float, float]:
    row, column = centre_node(rules, tile)
    return node_place(rules, row, column)


@inline_kernel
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


@inline_kernel
def outer_sides(quarter: int) -> int:
    """The two sides that a quarter (NW, NE, SW, SE) shares with its tile."""
    return 1 << (SOUTH if quarter >> 1 else NORTH) | 1 << (EAST if quarter & 1 else WEST)


@inline_kernel
def rounded_corner(curve: int) -> tuple[int, int]:
    """The corner that a `Curve` rounds off, as a row and a column within its quarter: 0 or 1."""
    return (curve >> 1) & 1, 1 if curve <= 2 else 0


@inline_kernel
def quarter_sides(rules: Rules, tiles: Table[Tile], row: int, column: int) -> int:
    """The straight walls that its own tile gives the quarter south-east of a node."""
    if not (0 <= row < 2 * rules.rows and 0 <= column < 2 * rules.columns):
        return 0
    tile, quarter = tiles[(row >> 1) * rules.columns + (column >> 1)], 2 * (row & 1) + (column & 1)
    return tile.quarter_walls[quarter] | (tile.walls & outer_sides(quarter))
