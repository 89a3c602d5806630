"""The generator's first half: areas and walls.

Walls grow from node to node like trees, and only ever into open ground. So no wall cuts the floor
in two, and every passage stays a tile wide.
"""

from enum import IntEnum

import numpy as np

from ....stages.maze.maze import PASSAGE_COLOURS, PLAIN_COLOUR, Curve, Floor
from ...core.jit import inline_kernel, kernel
from ...core.records import Array, Table
from ...core.rng import Rng, below, uniform
from ..geometry.grid import centre_node, outer_sides
from ..state import COLUMN_STEP, EAST, NORTH, ROW_STEP, SOUTH, WEST, Rules, Tile

ARMS = 15  # a node's lowest bits: the directions in which a straight wall leaves it
DOOR_LETTERS = np.array([ord("b"), ord("p")])  # out of area 1, and out of area 2
DOOR_COLOURS = np.array([PASSAGE_COLOURS["b"], PASSAGE_COLOURS["p"]])
#: By whether the rounded corner is to the south, and to the east.
CURVES = np.array([[Curve.NORTH_WEST, Curve.NORTH_EAST], [Curve.SOUTH_WEST, Curve.SOUTH_EAST]])
TILES_PER_ISLAND = 16
GROWTHS_PER_TILE = 6
CURVE_CHANCE = 0.75


class Mark(IntEnum):
    WALL = 16
    FLOATING = 32  # its wall is not joined to the outer wall
    CLOSED = 64  # by a hole or an obstacle
    KEPT = 128  # it must stay free
    TAKEN = 256  # by a token


SOLID = Mark.WALL | Mark.CLOSED


@inline_kernel
def is_free(plot: Array, row: int, column: int) -> bool:
    is_inside = 0 <= row < plot.shape[0] and 0 <= column < plot.shape[1]
    return is_inside and not plot[row, column] & SOLID


@inline_kernel
def area_at(rules: Rules, tiles: Table[Tile], row: int, column: int) -> int:
    """Of the tile south-east of a node, or 0 beyond the grid."""
    if 0 <= row < 2 * rules.rows and 0 <= column < 2 * rules.columns:
        return tiles[(row >> 1) * rules.columns + (column >> 1)].area
    return 0


@inline_kernel
def link(plot: Array, row: int, column: int, direction: int) -> None:
    """Lay a wall from a node to the next."""
    plot[row, column] |= Mark.WALL.value | 1 << direction
    marks = Mark.WALL.value | plot[row, column] & Mark.FLOATING.value | 1 << (direction ^ 2)
    plot[row + ROW_STEP[direction], column + COLUMN_STEP[direction]] |= marks


@kernel
def divide(rules: Rules, tiles: Table[Tile], rng: Rng) -> None:
    """Area 1 is a band along one side. Areas 2 and 3 share the rest, side by side."""
    turn = below(rng, 8)
    for index in range(len(tiles)):
        tile, row, column = tiles[index], index // rules.columns, index % rules.columns
        down = ((rules.rows - 1 - row if turn & 1 else row) + 0.5) / rules.rows
        across = ((rules.columns - 1 - column if turn & 2 else column) + 0.5) / rules.columns
        depth, side = (down, across) if turn & 4 else (across, down)
        is_first = rules.areas == 1 or depth < (0.5 if rules.areas == 2 else 0.4)
        tile.area = 1 if is_first else 2 if rules.areas == 2 or side < 0.5 else 3
        tile.floor, tile.passage, tile.walls = Floor.PLAIN, 0, 0
        tile.in_file = index % rules.rows * rules.columns + index // rules.rows  # column by column
        for quarter in range(4):
            tile.quarter_walls[quarter] = tile.curves[quarter] = 0
        for level in range(3):
            tile.colour[level] = PLAIN_COLOUR[level]


@kernel
def fence(rules: Rules, tiles: Table[Tile], plot: Array) -> None:
    """Wall each area in."""
    for row in range(plot.shape[0]):
        for column in range(plot.shape[1]):
            plot[row, column] = 0
    for row in range(plot.shape[0]):
        for column in range(plot.shape[1]):
            area = area_at(rules, tiles, row, column)
            if area != area_at(rules, tiles, row - 1, column):
                link(plot, row, column, EAST)
            if area != area_at(rules, tiles, row, column - 1):
                link(plot, row, column, SOUTH)


@kernel
def open_door(rules: Rules, tiles: Table[Tile], plot: Array, area: int, rng: Rng) -> None:
    """Join an area to the next by a coloured tile, with a wall on either side where one fits."""
    door = way = candidates = 0
    for index in range(len(tiles)):
        row, column = centre_node(rules, index)
        for direction in range(4 if tiles[index].area == area else 0):
            beyond = row + 2 * ROW_STEP[direction], column + 2 * COLUMN_STEP[direction]
            if area_at(rules, tiles, beyond[0], beyond[1]) == area + 1:
                candidates += 1
                if below(rng, candidates) == 0:
                    door, way = index, direction
    tiles[door].passage = DOOR_LETTERS[area - 1]
    for level in range(3):
        tiles[door].colour[level] = DOOR_COLOURS[area - 1, level]
    row, column = centre_node(rules, door)
    plot[row, column] |= Mark.KEPT.value
    row, column = row + ROW_STEP[way], column + COLUMN_STEP[way]
    plot[row, column] = Mark.KEPT.value
    for side in ((way + 1) % 4, (way + 3) % 4):
        post_row, post_column = row + ROW_STEP[side], column + COLUMN_STEP[side]
        plot[post_row, post_column] &= ~(1 << (side ^ 2))
        grow(plot, post_row, post_column, way ^ 2, 2)


@kernel
def grow(plot: Array, row: int, column: int, direction: int, length: int) -> bool:
    """Lay a wall of `length` steps from a node, if it stays clear of all others."""
    down, across = ROW_STEP[direction], COLUMN_STEP[direction]
    for step in range(1, length + 2):
        for aside in range(-1, 2):
            at = row + step * down + aside * across, column + step * across + aside * down
            if not is_free(plot, at[0], at[1]):
                return False
        if step <= length and plot[row + step * down, column + step * across] & Mark.KEPT:
            return False
    for step in range(length):
        link(plot, row + step * down, column + step * across, direction)
    return True


@kernel
def seed_islands(rules: Rules, plot: Array, rng: Rng) -> None:
    """Start floating walls, each a tile long."""
    wanted = rules.rows * rules.columns // TILES_PER_ISLAND
    for _ in range(4 * wanted):
        row, column = 2 * below(rng, rules.rows), 2 * below(rng, rules.columns)
        is_clear = wanted > 0 and plot[row, column] == 0
        for near in range(9):
            is_clear &= is_free(plot, row + near // 3 - 1, column + near % 3 - 1)
        if is_clear:
            plot[row, column] = Mark.FLOATING.value
            if grow(plot, row, column, below(rng, 4), 2):
                wanted -= 1
            else:
                plot[row, column] = 0


@kernel
def grow_walls(rules: Rules, tiles: Table[Tile], plot: Array, stems: Array, rng: Rng) -> None:
    """Branch off random nodes of the walls. In area 1, walls keep to the edges of tiles."""
    count = 0
    for row in range(plot.shape[0]):
        for column in range(plot.shape[1]):
            if plot[row, column] & Mark.WALL:
                stems[count, 0], stems[count, 1] = row, column
                count += 1
    for _ in range(GROWTHS_PER_TILE * len(tiles)):
        stem, direction = below(rng, count), below(rng, 4)
        row, column = int(stems[stem, 0]), int(stems[stem, 1])
        down, across = ROW_STEP[direction], COLUMN_STEP[direction]
        if area_at(rules, tiles, row + down, column + across) != 1:
            length = 1 + below(rng, 3)
        elif (row | column) & 1:
            continue
        else:
            length = 2
        if grow(plot, row, column, direction, length):
            for step in range(1, length + 1):
                stems[count, 0], stems[count, 1] = row + step * down, column + step * across
                count += 1


@kernel
def round_corners(rules: Rules, tiles: Table[Tile], plot: Array, rng: Rng) -> None:
    """In area 3, replace the two walls that meet at a corner with a curve."""
    for row in range(plot.shape[0]):
        for column in range(plot.shape[1]):
            arms = plot[row, column] & ARMS
            south, east = arms >> NORTH & 1, arms >> WEST & 1  # the corner's place in its quarter
            if arms != outer_sides(3 - 2 * south - east):
                continue
            is_in_area_3 = True
            for near in range(4):
                area = area_at(rules, tiles, row - (near >> 1), column - (near & 1))
                is_in_area_3 &= area in (0, 3)
            if is_in_area_3 and uniform(rng) < CURVE_CHANCE:
                plot[row, column] &= ~ARMS
                plot[row + 1 - 2 * south, column] &= ~(1 << (SOUTH if south else NORTH))
                plot[row, column + 1 - 2 * east] &= ~(1 << (EAST if east else WEST))
                top, left = row - south, column - east
                tile = tiles[(top >> 1) * rules.columns + (left >> 1)]
                tile.curves[2 * (top & 1) + (left & 1)] = CURVES[south, east]


@kernel
def copy_walls(rules: Rules, tiles: Table[Tile], plot: Array) -> None:
    """Give each tile its straight walls: as whole edges where they are, and else by quarters."""
    for index in range(len(tiles)):
        tile, (row, column) = tiles[index], centre_node(rules, index)
        tile.walls = ARMS
        for quarter in range(4):
            top, left = row - 1 + (quarter >> 1), column - 1 + (quarter & 1)
            north_west, south_east = plot[top, left], plot[top + 1, left + 1]
            sides = (north_west >> EAST & 1) << NORTH | (north_west >> SOUTH & 1) << WEST
            sides |= (south_east >> WEST & 1) << SOUTH | (south_east >> NORTH & 1) << EAST
            tile.quarter_walls[quarter] = sides
            tile.walls &= sides | ~outer_sides(quarter)
        for quarter in range(4):
            tile.quarter_walls[quarter] &= ~(tile.walls & outer_sides(quarter))


@kernel
def carve(rules: Rules, tiles: Table[Tile], plot: Array, stems: Array, rng: Rng) -> None:
    divide(rules, tiles, rng)
    fence(rules, tiles, plot)
    for area in range(1, rules.areas):
        open_door(rules, tiles, plot, area, rng)
    if rules.has_floating_walls:
        seed_islands(rules, plot, rng)
    grow_walls(rules, tiles, plot, stems, rng)
    if rules.has_curves:
        round_corners(rules, tiles, plot, rng)
    copy_walls(rules, tiles, plot)
