"""Driving. All robots move at once, and each stops where it would touch something."""

import math

from ...core.jit import inline_kernel, kernel
from ..geometry.bins import gather, sort_into_bins
from ..geometry.shapes import count_walls_near, length, offset_to_wall, wall_near
from ..state import DIAMETER_MM, MAX_STEP_MM, RADIUS_MM, Game, Robot

SKIN_MM = 1e-6  # kept free, so that rounding never makes an overlap
CONTACT_MM = 0.5


@kernel
def drive(game: Game) -> None:
    """Every move is settled before any is made, so no robot gains by its index."""
    for robot in game.robots:
        if robot.is_pinned:
            robot.step = robot.turn = 0.0
        if robot.turn != 0:
            face(robot, robot.heading + robot.turn)
    for seat in range(len(game.robots)):
        robot = game.robots[seat]
        robot.travel = robot.step
        if robot.step != 0 and robot.clearance <= abs(robot.step) + MAX_STEP_MM + SKIN_MM:
            robot.travel *= min(share_left_by_walls(game, robot), share_left_by_robots(game, seat))
    for robot in game.robots:
        robot.x += robot.travel * robot.cos
        robot.y += robot.travel * robot.sin
        robot.turned, robot.is_blocked = robot.turn, robot.travel != robot.step
    sort_into_bins(game)


@kernel
def face(robot: Robot, degrees: float) -> None:
    robot.heading = degrees - 360.0 * math.floor(degrees / 360.0)
    angle = robot.heading * (math.pi / 180)
    robot.cos, robot.sin = math.cos(angle), math.sin(angle)


@inline_kernel
def share_left_by_walls(game: Game, robot: Robot) -> float:
    share = 1.0
    for which in range(count_walls_near(game.rules)):
        wall = wall_near(game.rules, game.corners, robot.x, robot.y, which)
        dx, dy = offset_to_wall(wall, robot.x, robot.y)
        distance = length(dx, dy)
        share = min(
            share, share_that_fits(approach(robot, dx, dy) / distance, distance - RADIUS_MM)
        )
    return share


@inline_kernel
def share_left_by_robots(game: Game, seat: int) -> float:
    """Two robots that close in on each other split the gap in proportion to their speeds."""
    robot, share = game.robots[seat], 1.0
    for index in range(gather(game, seat, DIAMETER_MM + 2 * MAX_STEP_MM + SKIN_MM)):
        other = game.robots[game.nearby[index]]
        dx, dy = other.x - robot.x, other.y - robot.y
        if approach(robot, dx, dy) > 0:
            distance = length(dx, dy)
            closing = (approach(robot, dx, dy) + approach(other, -dx, -dy)) / distance
            share = min(share, share_that_fits(closing, distance - DIAMETER_MM))
    return share


@kernel
def approach(robot: Robot, dx: float, dy: float) -> float:
    """The part of a robot's step that leads along (dx, dy), times that vector's length."""
    return max(robot.step * (robot.cos * dx + robot.sin * dy), 0.0)


@kernel
def share_that_fits(closing: float, gap: float) -> float:
    """Sliding along a surface closes in by a rounding error, which the skin takes up."""
    room = max(gap - SKIN_MM, 0.0)
    return 1.0 if closing <= room + 1e-13 else room / closing


@kernel
def is_in_contact(robot: Robot) -> bool:
    return robot.clearance <= CONTACT_MM


@kernel
def is_stopped(robot: Robot) -> bool:
    return robot.step == 0 and robot.turn == 0
