"""The tasks' lidar: level beams all round, from the robot's centre.

Following each beam from tile to tile would spend most of its time on mispredicted branches. So the
shapes that might be visible are listed whenever the robot enters a tile, and every beam is then
tried against each of them with vector instructions.
"""

import numpy as np

from ...stages.maze.maze import TILE_M
from ..core.jit import inline_kernel, kernel
from ..core.records import Array, Table
from .shapes import ZERO, along_axis, cross_box, cross_circle, least, meet_curve, most, not_zero
from .state import (
    EAST,
    HALF_WALL_M,
    NONE,
    NORTH,
    SHEAF,
    SOUTH,
    WEST,
    Form,
    Robot,
    Scenery,
    Senses,
    Shape,
    Sheaf,
    Token,
)

RANGE_M = 1.0
RANGE_TILES = int(RANGE_M / TILE_M) + 1
TOKEN_TILES = 3  # no camera makes out a token from further away
HEIGHT_M = 0.04
ONE = np.float32(1)


def sheaves(beams: int) -> Array:
    """Beam i points i / beams of a turn to the left."""
    lidar = np.zeros(-(-beams // SHEAF), Sheaf.dtype)
    angles = np.arange(len(lidar) * SHEAF).reshape(-1, SHEAF) * (2 * np.pi / beams)
    lidar["ahead"], lidar["left"] = np.cos(angles), np.sin(angles)
    return lidar


@kernel
def list_nearby(
    scenery: Scenery,
    tokens: Table[Token],
    senses: Senses,
    near_shapes: Array,
    is_near: Array,
    near_tokens: Array,
) -> None:
    """List the shapes and tokens of every tile that a straight line from `senses.tile` may reach.

    Within an eighth of the compass, a line only ever steps two ways: along its main direction, and
    aside. It never steps aside twice running, and never through a sealed side.
    """
    rules = scenery.rules
    row, column = senses.tile // rules.columns, senses.tile % rules.columns
    senses.near_shapes = senses.near_tokens = 0
    for eighth in range(8):
        south, east, is_across = eighth & 1, (eighth >> 1) & 1, eighth >> 2
        down = (SOUTH if south else NORTH), (2 * south - 1) * rules.columns
        across = (EAST if east else WEST), 2 * east - 1
        rows_left = rules.rows - 1 - row if south else row
        columns_left = rules.columns - 1 - column if east else column
        (main, main_step), (side, side_step) = (across, down) if is_across else (down, across)
        mains, sides = (columns_left, rows_left) if is_across else (rows_left, columns_left)
        entered = 1  # a bit for each number of steps aside
        for steps in range(min(mains, RANGE_TILES) + 1):
            reached, onward, aside = entered, 0, 0
            while reached >> aside:
                if (reached >> aside) & 1:
                    tile = scenery.tiles[senses.tile + steps * main_step + aside * side_step]
                    if (entered >> aside) & 1 and aside < sides and not (tile.sealed >> side) & 1:
                        reached |= 2 << aside
                    onward |= (~tile.sealed >> main & 1) << aside
                    for slot in range(tile.first_bin, tile.end_bin):
                        shape = scenery.bins[slot]
                        near_shapes[senses.near_shapes] = shape
                        senses.near_shapes += not is_near[shape]
                        is_near[shape] = True
                    if steps <= TOKEN_TILES:
                        list_tokens(tokens, tile.first_token, senses, near_tokens)
                aside += 1
            entered = onward
    for slot in range(senses.near_shapes):
        is_near[near_shapes[slot]] = False


@inline_kernel
def list_tokens(tokens: Table[Token], token: int, senses: Senses, near_tokens: Array) -> None:
    """Add a tile's tokens, from its first on, unless the tile has been met before."""
    if token == NONE:
        return
    for slot in range(senses.near_tokens):
        if near_tokens[slot] == token:
            return
    while token != NONE:
        near_tokens[senses.near_tokens] = token
        senses.near_tokens += 1
        token = tokens[token].next


@kernel
def scan(sheaf: Sheaf, robot: Robot, shapes: Table[Shape], near_shapes: Array) -> None:
    ahead_x, ahead_z = np.float32(robot.ahead_x), np.float32(robot.ahead_z)
    for beam in range(SHEAF):
        dx = not_zero(ahead_x * sheaf.ahead[beam] + ahead_z * sheaf.left[beam])
        dz = not_zero(ahead_z * sheaf.ahead[beam] - ahead_x * sheaf.left[beam])
        sheaf.dx[beam], sheaf.dz[beam] = dx, dz
        sheaf.per_dx[beam], sheaf.per_dz[beam] = ONE / dx, ONE / dz
        sheaf.distance[beam] = RANGE_M
    for index in near_shapes:
        shape = shapes[index]
        x, z = shape.x - robot.x, shape.z - robot.z
        if shape.form == Form.WALL:
            scan_wall(sheaf, shape, x, z)
        elif shape.form == Form.CURVE:
            scan_curve(sheaf, shape, x, z)
        elif shape.height < HEIGHT_M:
            continue
        elif shape.form == Form.BOX:
            scan_box(sheaf, shape, x, z)
        else:
            scan_disc(sheaf, shape, x, z)


@inline_kernel
def shorten(sheaf: Sheaf, beam: int, enters: np.float32, leaves: np.float32) -> None:
    enters, distance = most(enters, ZERO), sheaf.distance[beam]
    sheaf.distance[beam] = least(enters if enters <= leaves else ONE, distance)


@inline_kernel
def edges(centre: float, half: float) -> tuple[np.float32, np.float32]:
    return np.float32(centre - half), np.float32(centre + half)


@inline_kernel
def scan_wall(sheaf: Sheaf, shape: Shape, x: float, z: float) -> None:
    (west, east), (north, south) = edges(x, shape.half_width), edges(z, shape.half_depth)
    for beam in range(SHEAF):
        enters, leaves = cross_box(west, east, north, south, sheaf.per_dx[beam], sheaf.per_dz[beam])
        shorten(sheaf, beam, enters, leaves)


@inline_kernel
def scan_box(sheaf: Sheaf, shape: Shape, x: float, z: float) -> None:
    x, z = along_axis(x, z, shape.axis_x, shape.axis_z)
    (west, east), (north, south) = edges(x, shape.half_width), edges(z, shape.half_depth)
    axis_x, axis_z = np.float32(shape.axis_x), np.float32(shape.axis_z)
    for beam in range(SHEAF):
        dx, dz = along_axis(sheaf.dx[beam], sheaf.dz[beam], axis_x, axis_z)
        enters, leaves = cross_box(west, east, north, south, ONE / not_zero(dx), ONE / not_zero(dz))
        shorten(sheaf, beam, enters, leaves)


@inline_kernel
def scan_disc(sheaf: Sheaf, shape: Shape, x: float, z: float) -> None:
    to_x, to_z, radius = np.float32(x), np.float32(z), np.float32(shape.half_width)
    for beam in range(SHEAF):
        enters, leaves = cross_circle(to_x, to_z, radius, sheaf.dx[beam], sheaf.dz[beam])
        shorten(sheaf, beam, enters, leaves)


@inline_kernel
def scan_curve(sheaf: Sheaf, shape: Shape, x: float, z: float) -> None:
    to_x, to_z = np.float32(x), np.float32(z)
    inner, outer = edges(shape.half_width, HALF_WALL_M)
    sign_x, sign_z = np.float32(shape.axis_x), np.float32(shape.axis_z)
    for beam in range(SHEAF):
        meets = meet_curve(to_x, to_z, inner, outer, sign_x, sign_z, sheaf.dx[beam], sheaf.dz[beam])
        sheaf.distance[beam] = least(meets, sheaf.distance[beam])
