"""The generator's first half: areas and walls.

Walls grow from node to node like trees, and only ever into open ground. So no wall cuts the floor
in two, and every passage stays a tile wide. They are drawn on a plan, and then copied to the tiles.
"""

import numpy as np

from ....stages.maze.maze import PASSAGE_COLOURS, PLAIN_COLOUR, Curve, Floor
from ...core import search
from ...core.jit import kernel, wrapper_kernel
from ...core.records import Array, Table
from ...core.rng import Rng, below, uniform
from ..geometry.grid import (
    centre_node,
    has_side,
    is_within_border,
    neighbour,
    node_from,
    opposite,
    outer_sides,
    quarter_at,
    quarter_offset,
    side,
    turned_right,
)
from ..state import EAST, NONE, NORTH, SOUTH, WEST, PlanNode, Rules, Tile

Plan = Table[PlanNode]

ALL_SIDES = 0b1111
DOOR_LETTERS = np.array([ord("b"), ord("p")])  # out of area 1, and out of area 2
DOOR_COLOURS = np.array([PASSAGE_COLOURS["b"], PASSAGE_COLOURS["p"]])
#: By whether the rounded corner is to the south, and to the east.
CURVES = np.array([[Curve.NORTH_WEST, Curve.NORTH_EAST], [Curve.SOUTH_WEST, Curve.SOUTH_EAST]])
#: The eight ways to lay a pattern on the grid: whether to flip its rows, to flip its columns, and
#: to swap the two.
SYMMETRIES = np.array([flags[::-1] for flags in np.ndindex(2, 2, 2)], bool)
GROWTHS_PER_TILE = 6
CURVE_CHANCE = 0.75


@wrapper_kernel
def carve(rules: Rules, tiles: Table[Tile], plan: Plan, queue: Array, rng: Rng) -> None:
    divide_into_areas(rules, tiles, rng)
    wall_areas_in(rules, tiles, plan)
    for area in range(1, rules.areas):
        open_door(rules, tiles, plan, area, rng)
    if rules.has_floating_walls:
        start_floating_walls(rules, plan, rng)
    grow_walls(rules, tiles, plan, queue, rng)
    if rules.has_curves:
        round_corners(rules, tiles, plan, rng)
    copy_walls(rules, tiles, plan)


@kernel
def is_free(rules: Rules, plan: Plan, row: int, column: int) -> bool:
    """Whether the robot could stand on a node."""
    if not is_within_border(rules, row, column):
        return False
    node = plan[row, column]
    return not (node.is_wall or node.is_closed)


@kernel
def area_at(rules: Rules, tiles: Table[Tile], row: int, column: int) -> int:
    """The area of the tile south-east of a node, or 0 beyond the grid."""
    tile, _ = quarter_at(rules, row, column)
    return 0 if tile == NONE else tiles[tile].area


@kernel
def erase(node: PlanNode) -> None:
    node.arms = 0
    node.is_wall = node.is_floating = node.is_closed = node.is_reserved = node.has_token = False


@kernel
def link(plan: Plan, row: int, column: int, direction: int) -> None:
    """Lay a wall from a node to the next."""
    start, end = plan[row, column], plan[neighbour(row, column, direction)]
    start.is_wall = end.is_wall = True
    start.arms |= side(direction)
    end.arms |= side(opposite(direction))
    end.is_floating |= start.is_floating


@kernel
def unlink(plan: Plan, row: int, column: int, direction: int) -> None:
    """Take away the straight wall from a node to the next. The nodes stay solid."""
    plan[row, column].arms &= ~side(direction)
    plan[neighbour(row, column, direction)].arms &= ~side(opposite(direction))


@kernel
def divide_into_areas(rules: Rules, tiles: Table[Tile], rng: Rng) -> None:
    """Make every tile plain. Area 1 is a band along one side, and areas 2 and 3 share the rest."""
    symmetry = SYMMETRIES[below(rng, len(SYMMETRIES))]
    flips_rows, flips_columns, swaps = symmetry[0], symmetry[1], symmetry[2]
    for index in range(len(tiles)):
        tile, row, column = tiles[index], index // rules.columns, index % rules.columns
        down = ((rules.rows - 1 - row if flips_rows else row) + 0.5) / rules.rows
        across = ((rules.columns - 1 - column if flips_columns else column) + 0.5) / rules.columns
        depth, along = (down, across) if swaps else (across, down)
        if rules.areas == 1 or depth < (0.5 if rules.areas == 2 else 0.4):
            tile.area = 1
        elif rules.areas == 2 or along < 0.5:
            tile.area = 2
        else:
            tile.area = 3
        tile.floor, tile.passage, tile.walls = Floor.PLAIN, 0, 0
        tile.has_obstacle = tile.is_checkpoint = False
        tile.in_file = index % rules.rows * rules.columns + index // rules.rows  # column by column
        for quarter in range(4):
            tile.quarter_walls[quarter] = tile.curves[quarter] = 0
        tile.colour[0], tile.colour[1], tile.colour[2] = PLAIN_COLOUR


@kernel
def wall_areas_in(rules: Rules, tiles: Table[Tile], plan: Plan) -> None:
    """Start a blank plan, with a wall round each area."""
    for row in range(2 * rules.rows + 1):
        for column in range(2 * rules.columns + 1):
            erase(plan[row, column])
    for row in range(2 * rules.rows + 1):
        for column in range(2 * rules.columns + 1):
            area = area_at(rules, tiles, row, column)
            if area != area_at(rules, tiles, row - 1, column):
                link(plan, row, column, EAST)
            if area != area_at(rules, tiles, row, column - 1):
                link(plan, row, column, SOUTH)


@kernel
def open_door(rules: Rules, tiles: Table[Tile], plan: Plan, area: int, rng: Rng) -> None:
    """Join an area to the next by a coloured tile, with a wall on either side where one fits."""
    door = way = candidates = 0
    for index in range(len(tiles)):
        row, column = centre_node(rules, index)
        for direction in range(4):
            next_row, next_column = node_from(row, column, direction, 2, 0)
            next_area = area_at(rules, tiles, next_row, next_column)
            if tiles[index].area == area and next_area == area + 1:
                candidates += 1
                if below(rng, candidates) == 0:  # this leaves each candidate the same chance
                    door, way = index, direction
    tiles[door].passage = DOOR_LETTERS[area - 1]
    for channel in range(3):
        tiles[door].colour[channel] = DOOR_COLOURS[area - 1, channel]
    row, column = centre_node(rules, door)
    plan[row, column].is_reserved = True
    row, column = neighbour(row, column, way)
    erase(plan[row, column])
    plan[row, column].is_reserved = True
    for turn in (1, 3):
        unlink(plan, row, column, turned_right(way, turn))
        post_row, post_column = neighbour(row, column, turned_right(way, turn))
        grow(rules, plan, post_row, post_column, opposite(way), 2)


@kernel
def grow(rules: Rules, plan: Plan, row: int, column: int, direction: int, length: int) -> bool:
    """Lay a wall of `length` steps from a node, if it stays clear of all others."""
    for ahead in range(1, length + 2):
        for right in range(-1, 2):
            near_row, near_column = node_from(row, column, direction, ahead, right)
            if not is_free(rules, plan, near_row, near_column):
                return False
            if right == 0 and ahead <= length and plan[near_row, near_column].is_reserved:
                return False
    for _ in range(length):
        link(plan, row, column, direction)
        row, column = neighbour(row, column, direction)
    return True


@kernel
def start_floating_walls(rules: Rules, plan: Plan, rng: Rng) -> None:
    """Lay walls, each a tile long, that touch no other."""
    wanted = rules.islands
    for _ in range(4 * wanted):
        row, column = 2 * below(rng, rules.rows), 2 * below(rng, rules.columns)
        is_clear = wanted > 0 and not plan[row, column].is_reserved
        for near_row in range(row - 1, row + 2):
            for near_column in range(column - 1, column + 2):
                is_clear &= is_free(rules, plan, near_row, near_column)
        if is_clear:
            plan[row, column].is_floating = True
            if grow(rules, plan, row, column, below(rng, 4), 2):
                wanted -= 1
            else:
                plan[row, column].is_floating = False


@kernel
def grow_walls(rules: Rules, tiles: Table[Tile], plan: Plan, queue: Array, rng: Rng) -> None:
    """Branch off random nodes of the walls. In area 1, walls keep to the edges of tiles."""
    search.clear(queue)
    for row in range(2 * rules.rows + 1):
        for column in range(2 * rules.columns + 1):
            if plan[row, column].is_wall:
                search.push(queue, search.cell(row, column))
    for _ in range(GROWTHS_PER_TILE * len(tiles)):
        wall_nodes = search.pushed(queue)
        row, column = search.row_and_column(wall_nodes[below(rng, len(wall_nodes))])
        direction = below(rng, 4)
        next_row, next_column = neighbour(row, column, direction)
        if area_at(rules, tiles, next_row, next_column) != 1:
            length = 1 + below(rng, 3)
        elif row % 2 == 0 and column % 2 == 0:  # a tile's corner
            length = 2
        else:
            continue
        if grow(rules, plan, row, column, direction, length):
            for _ in range(length):
                row, column = neighbour(row, column, direction)
                search.push(queue, search.cell(row, column))


@kernel
def round_corners(rules: Rules, tiles: Table[Tile], plan: Plan, rng: Rng) -> None:
    """In area 3, replace the two walls that meet at a corner with a curve."""
    for row in range(2 * rules.rows + 1):
        for column in range(2 * rules.columns + 1):
            arms = plan[row, column].arms
            upright = NORTH if has_side(arms, NORTH) else SOUTH
            crosswise = WEST if has_side(arms, WEST) else EAST
            if arms != side(upright) | side(crosswise):
                continue
            is_in_area_3 = True
            for top in range(row - 1, row + 1):
                for left in range(column - 1, column + 1):
                    area = area_at(rules, tiles, top, left)
                    is_in_area_3 &= area == 3 or area == 0
            if is_in_area_3 and uniform(rng) < CURVE_CHANCE:
                unlink(plan, row, column, upright)
                unlink(plan, row, column, crosswise)
                top = row - 1 if upright == NORTH else row
                left = column - 1 if crosswise == WEST else column
                tile, quarter = quarter_at(rules, top, left)  # the one between the two walls
                tiles[tile].curves[quarter] = CURVES[row - top, column - left]


@kernel
def copy_walls(rules: Rules, tiles: Table[Tile], plan: Plan) -> None:
    """Give each tile its straight walls: as whole edges where they are, and else by quarters."""
    for index in range(len(tiles)):
        tile, (row, column) = tiles[index], centre_node(rules, index)
        tile.walls = ALL_SIDES
        for quarter in range(4):
            down, across = quarter_offset(quarter)
            sides = walls_round_quarter(plan, row - 1 + down, column - 1 + across)
            tile.quarter_walls[quarter] = sides
            gaps = outer_sides(quarter) & ~sides
            tile.walls &= ~gaps
        for quarter in range(4):
            tile.quarter_walls[quarter] &= ~(tile.walls & outer_sides(quarter))


@kernel
def walls_round_quarter(plan: Plan, top: int, left: int) -> int:
    """The set of sides with a straight wall, for the quarter south-east of a node."""
    north_west, south_east, sides = plan[top, left].arms, plan[top + 1, left + 1].arms, 0
    if has_side(north_west, EAST):
        sides |= side(NORTH)
    if has_side(north_west, SOUTH):
        sides |= side(WEST)
    if has_side(south_east, WEST):
        sides |= side(SOUTH)
    if has_side(south_east, NORTH):
        sides |= side(EAST)
    return sides
