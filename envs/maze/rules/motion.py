"""Exact differential drive, with no inertia. The robot slides along whatever it touches."""

import math
from typing import Any

from ...core.jit import kernel, wrapper_kernel
from ..geometry.grid import column_at, node_place, row_at, tile_at, unsigned
from ..geometry.scenery import BIN_MARGIN_M
from ..geometry.shapes import away_from
from ..state import COLUMN_STEP, NODE_M, RADIUS_M, ROW_STEP, TICK_S, Robot, Scenery, Shape

TOUCHING = (RADIUS_M - 1e-9) ** 2
PUSHES = 4  # rounds of them, before the robot counts as wedged


@kernel
def drive(robot: Robot, speed: float, turn_rate: float) -> None:
    """Set the speed ahead, in m/s and at most 0.18, and the turn to the left, in rad/s."""
    half_turn = turn_rate * TICK_S / 2
    robot.turn_rate = turn_rate
    robot.half_turn_cos, robot.half_turn_sin = math.cos(half_turn), math.sin(half_turn)
    robot.stride = speed * TICK_S * (robot.half_turn_sin / half_turn if half_turn else 1.0)


@kernel
def set_wheels(robot: Robot, left: float, right: float, radius: float, spacing: float) -> None:
    """Set the wheels' speeds, in rad/s."""
    robot.effort = abs(left) + abs(right)
    drive(robot, radius * (left + right) / 2, radius * (right - left) / spacing)


@kernel
def put(robot: Robot, x: float, z: float, direction: int) -> None:
    robot.x, robot.z = x, z
    robot.ahead_x, robot.ahead_z = COLUMN_STEP[direction], ROW_STEP[direction]
    robot.speed_x = robot.speed_z = robot.slack = 0.0


@kernel
def turned_left(x: Any, z: Any, cos: Any, sin: Any) -> tuple[Any, Any]:
    return x * cos + z * sin, z * cos - x * sin


@kernel
def in_world(robot: Robot, ahead: float, left: float) -> tuple[float, float]:
    """A vector in the robot's frame, as (x, z)."""
    return turned_left(robot.ahead_x, robot.ahead_z, ahead, left)


@kernel
def on_robot(robot: Robot, x: float, z: float) -> tuple[float, float]:
    """A vector of the world, as (ahead, left)."""
    return x * robot.ahead_x + z * robot.ahead_z, x * robot.ahead_z - z * robot.ahead_x


@wrapper_kernel
def move(robot: Robot, scenery: Scenery) -> None:
    """Drive for one tick."""
    cos, sin = robot.half_turn_cos, robot.half_turn_sin
    chord_x, chord_z = turned_left(robot.ahead_x, robot.ahead_z, cos, sin)
    robot.ahead_x, robot.ahead_z = turned_left(chord_x, chord_z, cos, sin)
    x, z = robot.x + chord_x * robot.stride, robot.z + chord_z * robot.stride
    robot.slack -= abs(robot.stride)
    if robot.slack < 0 and robot.stride:
        x, z = slide(robot, scenery, x, z)
    robot.speed_x, robot.speed_z = (x - robot.x) * (1 / TICK_S), (z - robot.z) * (1 / TICK_S)
    robot.x, robot.z = x, z


@kernel
def shape_in(scenery: Scenery, slot: int) -> Shape:
    return scenery.shapes[unsigned(scenery.bins[unsigned(slot)])]


@kernel
def slide(robot: Robot, scenery: Scenery, x: float, z: float) -> tuple[float, float]:
    """Push a place out of all that the robot would overlap there. A wedged robot stays put."""
    rules = scenery.rules
    row, column = row_at(rules, z), column_at(rules, x)
    tile = scenery.tiles[unsigned(row * rules.columns + column)]
    centre_x, centre_z = node_place(rules, 2 * row + 1, 2 * column + 1)
    binned = NODE_M + BIN_MARGIN_M - max(abs(x - centre_x), abs(z - centre_z))
    robot.slack = 0.0
    for _ in range(PUSHES):
        nearest = binned * binned
        for slot in range(tile.first_bin, tile.end_bin):
            gap_x, gap_z = away_from(shape_in(scenery, slot), x, z)
            squared = gap_x * gap_x + gap_z * gap_z
            if 0 < squared < TOUCHING:
                push = RADIUS_M / math.sqrt(squared) - 1
                x, z = x + gap_x * push, z + gap_z * push
                robot.is_blocked = True
            if 0 < squared < nearest:  # a robot that starts inside something may drive out
                nearest = squared
        if nearest >= TOUCHING:
            robot.slack = math.sqrt(nearest) - RADIUS_M
            return x, z
    return robot.x, robot.z


@kernel
def fits(scenery: Scenery, x: float, z: float) -> bool:
    """Whether the robot could stand here without overlapping anything."""
    tile = scenery.tiles[tile_at(scenery.rules, x, z)]
    for slot in range(tile.first_bin, tile.end_bin):
        gap_x, gap_z = away_from(shape_in(scenery, slot), x, z)
        if gap_x * gap_x + gap_z * gap_z < TOUCHING:
            return False
    return True
