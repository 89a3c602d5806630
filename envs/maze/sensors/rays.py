"""One ray in three dimensions, among the floor, its pits and the raised shapes."""

import math
from typing import NamedTuple

from ....stages.maze.maze import OBSTACLE_COLOUR, TILE_M, Floor
from ...core.jit import kernel
from ...core.records import Array
from ..geometry.grid import centre_of, column_at, floor_at, row_at
from ..geometry.shapes import along_axis, cross_box, cross_circle, least, meet_curve, most, not_zero
from ..state import (
    GROUP,
    HALF_WALL_M,
    NONE,
    OPENING_M,
    PIT_DEPTH_M,
    Scenery,
    Shape,
    ShapeKind,
    Surface,
)
from . import light

INFRARED_CAP = 0.8
WALL_RED, OBSTACLE_RED = light.WALL[0], OBSTACLE_COLOUR[0]
#: A sensor on the robot's rim pokes into a wall that the robot touches, so its ray starts earlier.
SETBACK_M = 0.002


class Ray(NamedTuple):
    """The direction has length 1."""

    x: float
    y: float
    z: float
    dx: float
    dy: float
    dz: float


class Hit(NamedTuple):
    distance: float  # infinite where the surface is NOTHING
    surface: int
    which: int  # the shape, for a wall or an obstacle, and else the tile


@kernel
def cast(scenery: Scenery, ray: Ray, reach: float) -> Hit:
    """Find the first surface within `reach`."""
    to_floor = ray.y / -ray.dy if ray.dy < 0 else math.inf
    to_sky = (scenery.rules.tallest - ray.y) / ray.dy if ray.dy > 0 else math.inf
    distance, shape = first_shape(scenery, ray, min(reach, to_floor, to_sky))
    if shape != NONE:
        return on_shape(scenery, distance, shape)
    if to_floor <= reach:
        distance, surface, tile = meet_ground(scenery, ray, to_floor)
        if distance <= reach:
            return Hit(distance, surface, tile)
    return Hit(math.inf, Surface.NOTHING.value, NONE)


@kernel
def on_shape(scenery: Scenery, distance: float, shape: int) -> Hit:
    is_wall = scenery.shapes[shape].surface == Surface.WALL
    return Hit(distance, Surface.WALL.value if is_wall else Surface.OBSTACLE.value, shape)


@kernel
def first_shape(scenery: Scenery, ray: Ray, reach: float) -> tuple[float, int]:
    """Find the distance to the first shape within `reach`, and that shape or NONE.

    It walks from tile to tile. Meanwhile, lengths are measured over the floor, along (dx, dz).
    """
    rules, found = scenery.rules, NONE
    level = not_zero(math.sqrt(ray.dx * ray.dx + ray.dz * ray.dz))
    per_level, run = 1 / level, reach * level
    dx, slope, dz = not_zero(ray.dx) * per_level, ray.dy * per_level, not_zero(ray.dz) * per_level
    row, column = row_at(rules, ray.z), column_at(rules, ray.x)
    per_dx, per_dz = 1 / dx, 1 / dz
    east, south = (1 if dx > 0 else 0), (1 if dz > 0 else 0)
    last_column, last_row = east * (rules.columns - 1), south * (rules.rows - 1)
    while True:
        tile = scenery.tiles[row * rules.columns + column]
        slot = tile.first_bin
        while slot < tile.end_on_tile:
            index = scenery.bins[slot]
            shape = scenery.shapes[index]
            x, z = shape.x - ray.x, shape.z - ray.z
            if shape.kind == ShapeKind.BOX:
                missed = boxes_missed(scenery.bins, slot, tile.end_on_tile, shape, x * dz - z * dx)
                if missed:
                    slot += missed
                    continue
            slot += 1
            enters, leaves = cross(shape, x, z, dx, dz, per_dx, per_dz)
            enters = enters if enters > 0 else 0.0
            above = ray.y + enters * slope - shape.height
            if above > 0:  # it may still come down on the top
                enters = enters - above / slope if slope < 0 else math.inf
            is_nearer = (enters <= leaves) & (enters < run)
            run, found = (enters if is_nearer else run), (index if is_nearer else found)
        # The outermost tiles hold all that lies beyond them, so the walk never leaves the grid.
        to_column = (rules.west + (column + east) * TILE_M - ray.x) * per_dx
        to_row = (rules.north + (row + south) * TILE_M - ray.z) * per_dz
        to_column = math.inf if column == last_column else to_column
        to_row = math.inf if row == last_row else to_row
        if not min(to_column, to_row) < run:
            return run * per_level, found
        if to_column < to_row:
            column += 2 * east - 1
        else:
            row += 2 * south - 1


@kernel
def boxes_missed(bins: Array, slot: int, end: int, box: Shape, aside: float) -> int:
    """How many shapes of a bin, from this box on, a line `aside` from its centre cannot meet.

    A free wall is a long chain of small boxes, and a ray passes wide of most.
    """
    last = slot + GROUP - 1
    if 0 < box.group_radius < abs(aside) and last < end and bins[last] == bins[slot] + GROUP - 1:
        return GROUP
    return 1 if abs(aside) > box.half_width + box.half_depth else 0


@kernel
def cross(
    shape: Shape, x: float, z: float, dx: float, dz: float, per_dx: float, per_dz: float
) -> tuple[float, float]:
    half_x, half_z = shape.half_width, shape.half_depth
    if shape.kind != ShapeKind.WALL:
        if shape.kind == ShapeKind.DISC:
            return cross_circle(x, z, half_x, dx, dz)
        if shape.kind == ShapeKind.CURVE:
            inner, outer = half_x - HALF_WALL_M, half_x + HALF_WALL_M
            meets = meet_curve(x, z, inner, outer, shape.axis_x, shape.axis_z, dx, dz)
            return meets, meets if meets < 1e6 else 0.0
        x, z = along_axis(x, z, shape.axis_x, shape.axis_z)
        dx, dz = along_axis(dx, dz, shape.axis_x, shape.axis_z)
        per_dx, per_dz = 1 / not_zero(dx), 1 / not_zero(dz)
    return cross_box(x, z, half_x, half_z, per_dx, per_dz)


@kernel
def meet_ground(scenery: Scenery, ray: Ray, to_floor: float) -> tuple[float, int, int]:
    x, z = ray.x + ray.dx * to_floor, ray.z + ray.dz * to_floor
    floor, tile, is_open = floor_at(scenery.rules, scenery.tiles, x, z)
    if not is_open:
        return to_floor, Surface.RIM.value if floor == Floor.HOLE else Surface.FLOOR.value, tile
    if floor == Floor.VOID:
        return math.inf, Surface.NOTHING.value, NONE
    centre_x, centre_z = centre_of(scenery.rules, tile)
    x, z, half = centre_x - ray.x, centre_z - ray.z, OPENING_M / 2
    per_dx, per_dz = 1 / not_zero(ray.dx), 1 / not_zero(ray.dz)
    _, to_side = cross_box(x, z, half, half, per_dx, per_dz)
    to_bottom = (ray.y + PIT_DEPTH_M) / -ray.dy
    if to_side < to_bottom:
        return to_side, Surface.RIM.value, tile
    return to_bottom, Surface.PIT.value, tile


@kernel
def red_level(scenery: Scenery, hit: Hit) -> float:
    if hit.surface == Surface.FLOOR:
        tile = scenery.tiles[hit.which]
        if tile.floor == Floor.CONTACT:
            return light.CONTACT[0]
        return light.SWAMP[0] if tile.floor == Floor.SWAMP else tile.colour[0]
    if hit.surface == Surface.WALL:
        return WALL_RED
    if hit.surface == Surface.OBSTACLE:
        return float(scenery.shapes[hit.which].colour[0])
    return light.RIM[0] if hit.surface == Surface.RIM else light.PIT[0]


@kernel
def reading(distance: float, red: float) -> float:
    """Turn the length of a ray that was set back into a reading.

    The less red a surface has, the further it seems.
    """
    return least(most(distance - SETBACK_M, 0.0) * (1 / (0.2 + 0.8 * red)), INFRARED_CAP)
