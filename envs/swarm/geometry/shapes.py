"""Walls, discs and rays. A wall has no thickness, and lies on an edge of a cell or the border."""

import math
from typing import NamedTuple

from ....stages.swarm.arena import CELL_MM
from ...core.jit import inline_kernel, kernel
from ...core.records import Array
from ..state import DIAMETER_MM, RADIUS_MM, SECTORS, Arm, Robot, Rules

SEAM_MM = 1e-9  # walls are this much larger for rays, so that none slips through a joint
TAN_30 = math.tan(math.radians(30))


class Wall(NamedTuple):
    left: float
    bottom: float
    right: float
    top: float


class Ray(NamedTuple):
    x: float
    y: float
    dx: float  # a unit vector
    dy: float


NO_WALL = Wall(-1e9, -1e9, -1e9, -1e9)


@kernel
def length(dx: float, dy: float) -> float:
    return math.sqrt(dx * dx + dy * dy)


@kernel
def nearest_corner(position: float) -> int:
    return int(position * (1 / CELL_MM) + 0.5)


@kernel
def wall_through(arms: int, row: int, column: int, is_vertical: bool) -> Wall:
    """The stretch of wall on one of the two lines through a corner."""
    x, y = float(column * CELL_MM), float(row * CELL_MM)
    if is_vertical and arms & (Arm.DOWN | Arm.UP):
        return Wall(x, y - CELL_MM * (arms & Arm.DOWN > 0), x, y + CELL_MM * (arms & Arm.UP > 0))
    if not is_vertical and arms & (Arm.LEFT | Arm.RIGHT):
        left, right = arms & Arm.LEFT > 0, arms & Arm.RIGHT > 0
        return Wall(x - CELL_MM * left, y, x + CELL_MM * right, y)
    return NO_WALL


@kernel
def count_walls_near(rules: Rules) -> int:
    """Only four walls can be close to a point: two borders, and two through the nearest corner."""
    return 4 if rules.has_inner_walls else 2


@inline_kernel
def wall_near(rules: Rules, corners: Array, x: float, y: float, which: int) -> Wall:
    if which == 0:
        side = 0.0 if 2 * x < rules.width else rules.width
        return Wall(side, 0.0, side, rules.height)
    if which == 1:
        side = 0.0 if 2 * y < rules.height else rules.height
        return Wall(0.0, side, rules.width, side)
    row, column = nearest_corner(y), nearest_corner(x)
    return wall_through(int(corners[row, column]), row, column, which == 2)


@kernel
def offset_to_wall(wall: Wall, x: float, y: float) -> tuple[float, float]:
    """From a point to the nearest point of a wall."""
    return min(max(x, wall.left), wall.right) - x, min(max(y, wall.bottom), wall.top) - y


@kernel
def span_between(start: float, pace: float, low: float, high: float) -> tuple[float, float]:
    """How far along a ray one of its coordinates enters an interval, and leaves it."""
    if pace == 0:
        return (-math.inf, math.inf) if low <= start <= high else (math.inf, -math.inf)
    first, second = (low - start) / pace, (high - start) / pace
    return min(first, second), max(first, second)


@kernel
def ray_to_wall(ray: Ray, wall: Wall) -> float:
    enters_x, leaves_x = span_between(ray.x, ray.dx, wall.left - SEAM_MM, wall.right + SEAM_MM)
    enters_y, leaves_y = span_between(ray.y, ray.dy, wall.bottom - SEAM_MM, wall.top + SEAM_MM)
    enters = max(enters_x, enters_y)
    return enters if (enters >= 0) & (enters <= min(leaves_x, leaves_y)) else math.inf


@kernel
def along_and_aside(ray: Ray, x: float, y: float) -> tuple[float, float]:
    dx, dy = x - ray.x, y - ray.y
    return dx * ray.dx + dy * ray.dy, dx * ray.dy - dy * ray.dx


@kernel
def is_on_ray(ray: Ray, x: float, y: float) -> bool:
    """Whether a ray meets a robot with this centre. Any but its own is over a radius along it."""
    along, aside = along_and_aside(ray, x, y)
    return (abs(aside) <= RADIUS_MM) & (DIAMETER_MM - along <= RADIUS_MM)


@kernel
def ray_to_robot(ray: Ray, robot: Robot) -> float:
    if not is_on_ray(ray, robot.x, robot.y):
        return math.inf
    along, aside = along_and_aside(ray, robot.x, robot.y)
    return along - math.sqrt(RADIUS_MM * RADIUS_MM - aside * aside)


@kernel
def ray_to_border(ray: Ray, rules: Rules) -> float:
    return min(way_out(ray.x, ray.dx, rules.width), way_out(ray.y, ray.dy, rules.height))


@kernel
def way_out(start: float, pace: float, side: float) -> float:
    """How far along a ray one of its coordinates leaves the arena."""
    return math.inf if pace == 0 else (side * (pace > 0) - start) / pace


@inline_kernel
def ray_to_inner_walls(ray: Ray, rules: Rules, corners: Array, reach: float) -> float:
    """How far a ray gets, up to a `reach` that ends within the border."""
    if not rules.has_inner_walls:
        return reach
    first_row, last_row = nearest_corner(ray.y), nearest_corner(ray.y + ray.dy * reach)
    first_column, last_column = nearest_corner(ray.x), nearest_corner(ray.x + ray.dx * reach)
    for row in range(min(first_row, last_row), max(first_row, last_row) + 1):
        for column in range(min(first_column, last_column), max(first_column, last_column) + 1):
            arms = int(corners[row, column])
            if arms:
                reach = min(reach, ray_to_wall(ray, wall_through(arms, row, column, True)))
                reach = min(reach, ray_to_wall(ray, wall_through(arms, row, column, False)))
    return reach


@kernel
def beam_of(robot: Robot) -> Ray:
    return Ray(robot.x, robot.y, robot.cos, robot.sin)


@kernel
def channel_facing(robot: Robot, dx: float, dy: float) -> int:
    """The proximity channel whose sector holds a direction."""
    ahead, left = dx * robot.cos + dy * robot.sin, dy * robot.cos - dx * robot.sin
    is_aside = int(abs(left) > TAN_30 * abs(ahead))
    sectors_off = is_aside if ahead > 0 else 3 - is_aside
    return sectors_off if left > 0 else -sectors_off % SECTORS
