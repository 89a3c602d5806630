"""Lists the tiles, shapes and tokens near the robot, so that a step costs the same in any maze."""

import math
from typing import Any

from ....stages.maze.maze import TILE_M
from ...core.jit import kernel
from ...core.records import Array, Table
from ..geometry.grid import tile_at, unsigned
from ..state import (
    EAST,
    NONE,
    NORTH,
    SOUTH,
    WEST,
    Outline,
    Robot,
    Rules,
    Scenery,
    Senses,
    Shape,
    Surface,
    Tile,
    Token,
)
from .rig import SENSOR_HEIGHT_M, TOKEN_RANGE_M

#: The line of each sensor's ray passes within this of the robot's centre.
OFF_CENTRE_M = 0.0105


@kernel
def has_changed_tiles(rules: Rules, senses: Senses, robot: Robot) -> bool:
    """Note the tiles in which the robot's rays start. If they are new, the lists are stale."""
    x, z = robot.x, robot.z
    first = tile_at(rules, x - OFF_CENTRE_M, z - OFF_CENTRE_M)
    last = tile_at(rules, x + OFF_CENTRE_M, z + OFF_CENTRE_M)
    if first == senses.first_tile and last == senses.last_tile:
        return False
    senses.first_tile, senses.last_tile, senses.listed_x, senses.listed_z = first, last, x, z
    return True


@kernel
def list_tokens(
    senses: Senses, near_tiles: Array, tiles: Table[Tile], tokens: Table[Token], near_tokens: Array
) -> None:
    """List the tokens on those tiles that may come within range before the robot leaves its own."""
    senses.near_tokens = 0
    for tile in near_tiles:
        index = tiles[tile].first_token
        while index != NONE:
            token = tokens[index]
            away = max(abs(token.x - senses.listed_x), abs(token.z - senses.listed_z))
            if away < TOKEN_RANGE_M + TILE_M:
                near_tokens[senses.near_tokens] = index
                senses.near_tokens += 1
            index = token.next


@kernel
def list_shapes(
    senses: Senses,
    near_tiles: Array,
    scenery: Scenery,
    near_shapes: Array,
    is_near: Array,
    outlines: Table[Outline],
) -> None:
    """Copy the outline of each shape on those tiles that is as tall as the sensors: walls first."""
    count = 0
    for index in near_tiles:
        tile = scenery.tiles[index]
        for slot in range(tile.first_bin, tile.end_on_tile):
            shape = near_shapes[unsigned(count)] = unsigned(scenery.bins[unsigned(slot)])
            count += not is_near[shape]  # a branch here would often be mispredicted
            is_near[shape] = True
    listed, x, z = 0, senses.listed_x, senses.listed_z
    for surface in (Surface.WALL, Surface.OBSTACLE):
        senses.near_walls = listed
        for index in near_shapes[:count]:
            is_near[index], shape = False, scenery.shapes[index]
            if shape.surface == surface and shape.height >= SENSOR_HEIGHT_M:
                copy_outline(outlines[unsigned(listed)], shape, x, z)
                listed += 1
    senses.near_shapes = listed


@kernel
def copy_outline(outline: Any, shape: Shape, x: float, z: float) -> None:
    outline.x, outline.z, outline.kind = shape.x - x, shape.z - z, shape.kind
    outline.half_width, outline.half_depth = shape.half_width, shape.half_depth
    outline.axis_x, outline.axis_z = shape.axis_x, shape.axis_z


@kernel
def find_tiles(
    rules: Rules, tiles: Table[Tile], senses: Senses, near_tiles: Array, is_near: Array
) -> int:
    """List every tile that a straight line from the robot's tiles may reach. Return how many.

    Within an eighth of the compass, a line only ever steps two ways: along its main direction, and
    aside. It never steps aside twice running, and never through a sealed side.
    """
    top, left = divmod(senses.first_tile, rules.columns)
    bottom, right = divmod(senses.last_tile, rules.columns)
    count, reach = 0, rules.lidar_range / TILE_M
    for eighth in range(8):
        south, east, is_across = eighth & 1, (eighth >> 1) & 1, eighth >> 2
        row, column = (top if south else bottom), (left if east else right)
        # Each is a direction, its step through the table, the tiles beyond, and the robot's own.
        down = SOUTH, rules.columns, rules.rows - 1 - row, bottom - top
        across = EAST, 1, rules.columns - 1 - column, right - left
        down = down if south else (NORTH, -rules.columns, row, bottom - top)
        across = across if east else (WEST, -1, column, right - left)
        main, main_step, mains, own_mains = across if is_across else down
        side, side_step, sides, own_sides = down if is_across else across
        first = row * rules.columns + column
        entered = 0  # a bit for each number of steps aside
        for steps in range(min(mains, int(reach) + 1 + own_mains) + 1):
            gap = max(steps - own_mains - 1, 0)
            widest = min(sides, int(math.sqrt(reach * reach - gap * gap)) + 1 + own_sides)
            entered |= 1 + 2 * own_sides if steps <= own_mains else 0
            reached, onward, aside = entered, 0, 0
            while reached >> aside and aside <= widest:
                if (reached >> aside) & 1:
                    index = unsigned(first + steps * main_step + aside * side_step)
                    is_open = 15 - int(tiles[index].sealed)
                    reached |= (entered >> aside & is_open >> side & 1) << aside + 1
                    onward |= (is_open >> main & 1) << aside
                    near_tiles[unsigned(count)] = index
                    count += not is_near[index]
                    is_near[index] = True
                aside += 1
            entered = onward
            if not entered and steps >= own_mains:
                break
    for index in near_tiles[:count]:
        is_near[index] = False
    return count
