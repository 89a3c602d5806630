"""Driving. All robots move at once, and each stops where it would touch something."""

import math

from ...core.jit import inline_kernel, kernel
from ...core.rng import Rng, uniform
from ..geometry.bins import find_neighbours, sort_into_bins
from ..geometry.shapes import count_walls_near, length, offset_to_wall, wall_near
from ..state import DIAMETER_MM, MAX_STEP_MM, MAX_TURN_DEGREES, RADIUS_MM, Game, Robot

MARGIN_MM = 1e-6  # kept free, so that rounding never makes an overlap
ROUNDING_MM = 1e-13  # driving parallel to a surface can close in on it by this much
CONTACT_MM = 0.5


@kernel
def slip(game: Game, rng: Rng) -> None:
    """Turn each robot that is about to move by a random angle, which it does not sense.

    The angle grows with the root of the wheels' speed, so driving slowly is no cure.
    """
    for robot in game.robots:
        if not (robot.is_pinned or is_stopped(robot)):
            speed = max(abs(robot.step) / MAX_STEP_MM, abs(robot.turn) / MAX_TURN_DEGREES)
            most = game.rules.wheel_slip * math.sqrt(speed)
            face(robot, robot.heading + most * (2 * uniform(rng) - 1))


@inline_kernel
def drive(game: Game) -> None:
    """Turn every robot, and then drive it as far as it can go.

    All the distances are settled before any robot moves, so that no seat is favoured.
    """
    for robot in game.robots:
        if robot.is_pinned:
            robot.step = robot.turn = 0.0
        if robot.turn != 0:
            face(robot, robot.heading + robot.turn)
    for seat in range(len(game.robots)):
        robot = game.robots[seat]
        robot.travel = robot.step
        if may_collide(robot):
            share = min(share_allowed_by_walls(game, robot), share_allowed_by_robots(game, seat))
            robot.travel *= share
    for robot in game.robots:
        robot.x += robot.travel * robot.cos
        robot.y += robot.travel * robot.sin
        if not game.rules.senses_contact:  # its wheels spin on, and count the whole step
            robot.travel = robot.step
        robot.turned, robot.is_blocked = robot.turn, robot.travel != robot.step
    sort_into_bins(game)


@kernel
def may_collide(robot: Robot) -> bool:
    """Tell whether the nearest thing could meet a robot in this tick, by coming at top speed."""
    return robot.step != 0 and robot.clearance <= abs(robot.step) + MAX_STEP_MM + MARGIN_MM


@kernel
def face(robot: Robot, degrees: float) -> None:
    """Set a robot's heading."""
    robot.heading = degrees - 360.0 * math.floor(degrees / 360.0)
    angle = robot.heading * (math.pi / 180)
    robot.cos, robot.sin = math.cos(angle), math.sin(angle)


@inline_kernel
def share_allowed_by_walls(game: Game, robot: Robot) -> float:
    """Return the share of its step, from 0 to 1, that a robot can drive before it meets a wall."""
    share = 1.0
    for which in range(count_walls_near(game.rules)):
        wall = wall_near(game.rules, game.corners, robot.x, robot.y, which)
        dx, dy = offset_to_wall(wall, robot.x, robot.y)
        distance = length(dx, dy)
        closing = approach(robot, dx, dy) / distance
        share = min(share, share_that_fits(closing, distance - RADIUS_MM))
    return share


@inline_kernel
def share_allowed_by_robots(game: Game, seat: int) -> float:
    """Return the share of its step, from 0 to 1, that a robot can drive before it meets another.

    Two robots that close in on each other split the gap in proportion to their speeds.
    """
    robot, share = game.robots[seat], 1.0
    for index in range(find_neighbours(game, seat, DIAMETER_MM + 2 * MAX_STEP_MM + MARGIN_MM)):
        other = game.robots[game.nearby[index]]
        dx, dy = other.x - robot.x, other.y - robot.y
        if approach(robot, dx, dy) > 0:
            distance = length(dx, dy)
            closing = (approach(robot, dx, dy) + approach(other, -dx, -dy)) / distance
            share = min(share, share_that_fits(closing, distance - DIAMETER_MM))
    return share


@kernel
def approach(robot: Robot, dx: float, dy: float) -> float:
    """Return the part of a robot's step that leads along (dx, dy), times that vector's length."""
    return max(robot.step * (robot.cos * dx + robot.sin * dy), 0.0)


@kernel
def share_that_fits(closing: float, gap: float) -> float:
    """Return the share of a move that fits, if all of it would narrow `gap` by `closing`."""
    room = max(gap - MARGIN_MM, 0.0)
    return 1.0 if closing <= room + ROUNDING_MM else room / closing


@kernel
def is_in_contact(robot: Robot) -> bool:
    return robot.clearance <= CONTACT_MM


@kernel
def is_stopped(robot: Robot) -> bool:
    return robot.step == 0 and robot.turn == 0
