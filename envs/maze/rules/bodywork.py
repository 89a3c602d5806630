"""A controller's robot as it moves in Webots: its parts stick out, and walls have friction.

The tasks' robot is a plain disc that slides freely, and is moved by `motion.move`.
"""

import math

from ...core.jit import kernel
from ..geometry.grid import tile_at
from ..geometry.shapes import away_from
from ..state import TICK_S, Robot, Scenery
from .motion import PUSHES, in_world, shape_in, slide, turned_left

#: Contacts in Webots are soft. This is how far a part sinks into a wall that the robot pushes.
SINK_M = 0.0012
#: A ball this large stands in for a smaller part, which one tick could bury in a wall.
SMALLEST_M = 0.007
LEEWAY_M = 1e-7


def as_ball(x: float, z: float, radius: float) -> tuple[float, float, float]:
    """From a part in the robot's axes to (ahead, left, radius), as `Rules.parts` holds it."""
    out, ball = math.hypot(x, z), max(radius - SINK_M, SMALLEST_M)
    share = (out + radius - SINK_M - ball) / out if out else 0.0
    return -z * share, -x * share, ball


@kernel
def move_body(robot: Robot, scenery: Scenery) -> None:
    """Drive for one tick. A robot that is wedged neither moves nor turns."""
    cos, sin, before = robot.half_turn_cos, robot.half_turn_sin, (robot.ahead_x, robot.ahead_z)
    chord_x, chord_z = turned_left(robot.ahead_x, robot.ahead_z, cos, sin)
    robot.ahead_x, robot.ahead_z = turned_left(chord_x, chord_z, cos, sin)
    x, z = robot.x + chord_x * robot.stride, robot.z + chord_z * robot.stride
    robot.slack -= abs(robot.stride)
    if robot.slack < scenery.rules.overhang and (robot.stride or sin):
        free_x, free_z, fits = settle(robot, scenery, x, z)
        if fits and scenery.rules.wall_friction and (free_x != x or free_z != z):
            x, z = rub(robot, scenery.rules.wall_friction, free_x, free_z, free_x - x, free_z - z)
            x, z, is_free = settle(robot, scenery, x, z)
            if is_free:
                free_x, free_z = x, z
            robot.slack = 0.0
        x, z = (free_x, free_z) if fits else (robot.x, robot.z)
        if not fits:
            robot.ahead_x, robot.ahead_z = before
            robot.turn_rate = robot.slack = 0.0
    robot.speed_x, robot.speed_z = (x - robot.x) * (1 / TICK_S), (z - robot.z) * (1 / TICK_S)
    robot.x, robot.z = x, z


@kernel
def settle(robot: Robot, scenery: Scenery, x: float, z: float) -> tuple[float, float, bool]:
    """Push a place out of all that the disc or a part would overlap. Say whether that worked."""
    rules = scenery.rules
    for _ in range(2 * PUSHES):
        x, z = slide(robot, scenery, x, z)
        is_clear = True
        for part in range(rules.part_count):
            out_x, out_z = in_world(robot, rules.parts[part, 0], rules.parts[part, 1])
            radius, tile = rules.parts[part, 2], scenery.tiles[tile_at(rules, x + out_x, z + out_z)]
            for slot in range(tile.first_bin, tile.end_bin):
                gap_x, gap_z = away_from(shape_in(scenery, slot), x + out_x, z + out_z)
                squared = gap_x * gap_x + gap_z * gap_z
                if 0 < squared < (radius - LEEWAY_M) ** 2:
                    push = radius / math.sqrt(squared) - 1
                    x, z, is_clear = x + gap_x * push, z + gap_z * push, False
                    robot.is_blocked = True
        if is_clear:
            return x, z, True
    return x, z, False


@kernel
def rub(
    robot: Robot, friction: float, x: float, z: float, push_x: float, push_z: float
) -> tuple[float, float]:
    """Coulomb friction takes back some of a slide, in proportion to how hard the wall pushed."""
    push = math.hypot(push_x, push_z)
    along_x, along_z = push_z / push, -push_x / push
    slid = (x - robot.x) * along_x + (z - robot.z) * along_z
    lost = math.copysign(min(abs(slid), friction * push), slid)
    return x - lost * along_x, z - lost * along_z
