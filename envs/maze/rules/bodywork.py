"""A controller's robot as it moves in Webots: its parts stick out, and what it touches turns it.

In the open it drives as the tasks' robot does. On contact, the wheels' grip, the walls' springs and
their friction each limit its velocity in one direction, and are balanced one after another.
"""

import math

from ...core.jit import kernel
from ...core.records import Array
from ..geometry.grid import centre_of, tile_at
from ..geometry.scenery import BIN_MARGIN_M
from ..geometry.shapes import away_from
from ..state import NODE_M, RADIUS_M, TICK_S, Robot, Scenery
from .motion import drive, in_world, shape_in, turned_left

#: The default robot's, most of which is in its wheels.
MASS_KG, INERTIA_KG_M2 = 1.97, 1.57e-3
#: How far to each side a wheel grips the floor, and how hard: together they sink a part by 1.2 mm.
GRIP_M, GRIP_N = 0.02835, 7.5
#: Webots' defaults for a contact: its friction, the share of an overlap that one tick undoes, and
#: how fast it yields, in m/s for each newton.
FRICTION, SPRING, SOFTNESS = 1.0, 0.2, 0.001
#: Walls push above the floor, and so shift load between the wheels. This height fits Webots' logs.
PUSH_HEIGHT_M = 0.02
#: A ball this large stands in for a smaller one beyond the disc, which a tick could bury in a wall.
SMALLEST_M = 0.007
ROUNDS = 25

#: A limit's direction, its lever about the centre, the speed that it wants, and its push so far.
X, Z, LEVER, WANTED, IMPULSE = range(5)
#: The first limits are the wheels'. Then each contact has two: its spring, and its friction.
GRIPS = 4


def as_ball(x: float, z: float, radius: float) -> tuple[float, float, float]:
    """From a part in the robot's axes to (ahead, left, radius), as `Rules.parts` holds it."""
    out = math.hypot(x, z)
    ball = radius if out < RADIUS_M else max(radius, SMALLEST_M)
    share = (out + radius - ball) / out if out else 0.0
    return -z * share, -x * share, ball


@kernel
def move_body(robot: Robot, scenery: Scenery, speed: float, turn_rate: float) -> None:
    """Drive for one tick, with wheels set for this speed ahead and this turn to the left."""
    count = find_contacts(robot, scenery) if robot.slack < scenery.rules.overhang else GRIPS
    if count > GRIPS:
        set_grips(robot, scenery.rules.limits, speed, turn_rate)
        turn_rate = balance(robot, scenery.rules.limits, count)
        robot.is_blocked = True
    drive(robot, speed, turn_rate)
    cos, sin = robot.half_turn_cos, robot.half_turn_sin
    chord_x, chord_z = turned_left(robot.ahead_x, robot.ahead_z, cos, sin)
    robot.ahead_x, robot.ahead_z = turned_left(chord_x, chord_z, cos, sin)
    if count == GRIPS:
        robot.speed_x = chord_x * robot.stride / TICK_S
        robot.speed_z = chord_z * robot.stride / TICK_S
    robot.x, robot.z = robot.x + robot.speed_x * TICK_S, robot.z + robot.speed_z * TICK_S
    robot.slack -= math.hypot(robot.speed_x, robot.speed_z) * TICK_S


@kernel
def set_limit(
    limit: Array, x: float, z: float, at_x: float, at_z: float, wanted: float = 0.0
) -> None:
    """It acts along (x, z), at a place that is measured from the robot's centre."""
    limit[X], limit[Z], limit[LEVER] = x, z, x * at_z - z * at_x
    limit[WANTED], limit[IMPULSE] = wanted, 0.0


@kernel
def set_grips(robot: Robot, limits: Array, speed: float, turn_rate: float) -> None:
    """As in Webots, a wheel's grip is limited along each of the world's axes separately."""
    for wheel in range(2):
        left = GRIP_M * (1 - 2 * wheel)
        at_x, at_z = in_world(robot, 0.0, left)
        rolls = speed - turn_rate * left
        set_limit(limits[2 * wheel], 1.0, 0.0, at_x, at_z, rolls * robot.ahead_x)
        set_limit(limits[2 * wheel + 1], 0.0, 1.0, at_x, at_z, rolls * robot.ahead_z)


@kernel
def find_contacts(robot: Robot, scenery: Scenery) -> int:
    """Set two limits wherever the disc or a part overlaps a shape. Return how many there are."""
    rules, count = scenery.rules, GRIPS
    centre_x, centre_z = centre_of(rules, tile_at(rules, robot.x, robot.z))
    nearest = NODE_M + BIN_MARGIN_M - max(abs(robot.x - centre_x), abs(robot.z - centre_z))
    for part in range(-1, rules.part_count):
        out_x, out_z, radius = 0.0, 0.0, RADIUS_M
        if part >= 0:
            out_x, out_z = in_world(robot, rules.parts[part, 0], rules.parts[part, 1])
            radius = rules.parts[part, 2]
        x, z = robot.x + out_x, robot.z + out_z
        tile = scenery.tiles[tile_at(rules, x, z)]
        for slot in range(tile.first_bin, tile.end_bin):
            gap_x, gap_z = away_from(shape_in(scenery, slot), x, z)
            gap = math.sqrt(gap_x * gap_x + gap_z * gap_z)
            nearest = min(nearest, gap) if part < 0 else nearest
            if 0 < gap < radius:  # a robot that starts inside something may drive out
                at = out_x - gap_x, out_z - gap_z
                count = add_contact(rules.limits, count, gap_x / gap, gap_z / gap, at, radius - gap)
    robot.slack = nearest - RADIUS_M
    return count


@kernel
def add_contact(
    limits: Array, count: int, x: float, z: float, at: tuple[float, float], depth: float
) -> int:
    """When there is no more room, a contact takes the place of the shallowest, if it is deeper."""
    index, wanted = count, SPRING * depth / TICK_S
    if count == len(limits):
        index = GRIPS
        for other in range(GRIPS, count, 2):
            index = other if limits[other, WANTED] < limits[index, WANTED] else index
        if limits[index, WANTED] >= wanted:
            return count
    set_limit(limits[index], x, z, at[0], at[1], wanted)
    set_limit(limits[index + 1], z, -x, at[0], at[1], 0.0)
    return max(count, index + 2)


@kernel
def shifted_load(robot: Robot, limits: Array, count: int) -> float:
    """How much of the right wheel's grip the contacts' pushes move to the left wheel."""
    (left_x, left_z), push = in_world(robot, 0.0, 1.0), 0.0
    for index in range(GRIPS, count):
        push += (limits[index, X] * left_x + limits[index, Z] * left_z) * limits[index, IMPULSE]
    return max(-GRIP_N * TICK_S, min(GRIP_N * TICK_S, push * PUSH_HEIGHT_M / (2 * GRIP_M)))


@kernel
def balance(robot: Robot, limits: Array, count: int) -> float:
    """Change the robot's velocity until every limit is met or spent, and return its turn rate."""
    speed_x, speed_z, turn_rate = robot.speed_x, robot.speed_z, robot.turn_rate
    for _ in range(ROUNDS):
        to_left = shifted_load(robot, limits, count)
        for index in range(count):
            limit, is_spring = limits[index], index >= GRIPS and index % 2 == 0
            give = SOFTNESS / TICK_S if is_spring else 0.0
            speed = limit[X] * speed_x + limit[Z] * speed_z + limit[LEVER] * turn_rate
            ease = 1 / MASS_KG + limit[LEVER] ** 2 / INERTIA_KG_M2 + give
            impulse = limit[IMPULSE] + (limit[WANTED] - speed - give * limit[IMPULSE]) / ease
            if is_spring:
                impulse = max(impulse, 0.0)
            else:
                if index < GRIPS:
                    most = GRIP_N * TICK_S + (to_left if index < GRIPS // 2 else -to_left)
                else:
                    most = FRICTION * limits[index - 1, IMPULSE]
                impulse = max(-most, min(most, impulse))
            change, limit[IMPULSE] = impulse - limit[IMPULSE], impulse
            speed_x += limit[X] * change / MASS_KG
            speed_z += limit[Z] * change / MASS_KG
            turn_rate += limit[LEVER] * change / INERTIA_KG_M2
    robot.speed_x, robot.speed_z = speed_x, speed_z
    return turn_rate
