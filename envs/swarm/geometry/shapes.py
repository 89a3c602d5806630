"""Walls, discs and rays. A wall has no thickness, and lies on an edge of a cell or the border."""

import math
from typing import NamedTuple

from ....stages.swarm.arena import CELL_MM
from ...core.jit import inline_kernel, kernel
from ...core.records import Array
from ..state import RADIUS_MM, Direction, Rules

SEAM_MM = 1e-9  # walls are this much larger for rays, so that none slips through a joint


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


# The walls that can be near a point, as `wall_near` numbers them.
VERTICAL_BORDER, HORIZONTAL_BORDER, INNER_VERTICAL, INNER_HORIZONTAL = range(4)

NO_WALL = Wall(-1e9, -1e9, -1e9, -1e9)  # too far away to matter


@kernel
def length(dx: float, dy: float) -> float:
    return math.sqrt(dx * dx + dy * dy)


@kernel
def nearest_corner(position: float) -> int:
    """Return the number of the grid line nearest to one coordinate."""
    return int(position * (1 / CELL_MM) + 0.5)


@kernel
def wall_through(directions: int, row: int, column: int, is_vertical: bool) -> Wall:
    """Return the vertical or the horizontal stretch of wall through a corner, or `NO_WALL`."""
    x, y = float(column * CELL_MM), float(row * CELL_MM)
    if is_vertical and directions & (Direction.DOWN | Direction.UP):
        bottom = y - CELL_MM if directions & Direction.DOWN else y
        top = y + CELL_MM if directions & Direction.UP else y
        return Wall(x, bottom, x, top)
    if not is_vertical and directions & (Direction.LEFT | Direction.RIGHT):
        left = x - CELL_MM if directions & Direction.LEFT else x
        right = x + CELL_MM if directions & Direction.RIGHT else x
        return Wall(left, y, right, y)
    return NO_WALL


@kernel
def count_walls_near(rules: Rules) -> int:
    """Return how many walls can be near a point: two borders, and two at the nearest corner."""
    return 4 if rules.has_inner_walls else 2


@inline_kernel
def wall_near(rules: Rules, corners: Array, x: float, y: float, which: int) -> Wall:
    """Return one of the walls that can be near a point. `which` is below `count_walls_near`."""
    if which == VERTICAL_BORDER:
        side = 0.0 if 2 * x < rules.width else rules.width
        return Wall(side, 0.0, side, rules.height)
    if which == HORIZONTAL_BORDER:
        side = 0.0 if 2 * y < rules.height else rules.height
        return Wall(0.0, side, rules.width, side)
    row, column = nearest_corner(y), nearest_corner(x)
    return wall_through(int(corners[row, column]), row, column, which == INNER_VERTICAL)


@kernel
def offset_to_wall(wall: Wall, x: float, y: float) -> tuple[float, float]:
    """Return the vector from a point to the nearest point of a wall."""
    return min(max(x, wall.left), wall.right) - x, min(max(y, wall.bottom), wall.top) - y


@kernel
def span_between(start: float, slope: float, low: float, high: float) -> tuple[float, float]:
    """Return how far along a ray one of its coordinates enters an interval, and leaves it."""
    if slope == 0:
        return (-math.inf, math.inf) if low <= start <= high else (math.inf, -math.inf)
    first, second = (low - start) / slope, (high - start) / slope
    return min(first, second), max(first, second)


@kernel
def ray_to_wall(ray: Ray, wall: Wall) -> float:
    """Return how far along a ray it meets a wall, or infinity."""
    enters_x, leaves_x = span_between(ray.x, ray.dx, wall.left - SEAM_MM, wall.right + SEAM_MM)
    enters_y, leaves_y = span_between(ray.y, ray.dy, wall.bottom - SEAM_MM, wall.top + SEAM_MM)
    enters = max(enters_x, enters_y)
    return enters if (enters >= 0) & (enters <= min(leaves_x, leaves_y)) else math.inf


@kernel
def along_and_aside(ray: Ray, x: float, y: float) -> tuple[float, float]:
    """Return how far along a ray a point is, and how far to the side of it."""
    dx, dy = x - ray.x, y - ray.y
    return dx * ray.dx + dy * ray.dy, dx * ray.dy - dy * ray.dx


@kernel
def is_on_ray(ray: Ray, x: float, y: float) -> bool:
    """Tell whether a ray meets the robot centred at (x, y), other than the one it starts in."""
    along, aside = along_and_aside(ray, x, y)
    return (abs(aside) <= RADIUS_MM) & (along >= RADIUS_MM)


@kernel
def ray_to_robot(ray: Ray, x: float, y: float) -> float:
    """Return how far along a ray it meets the robot centred at (x, y), or infinity."""
    if not is_on_ray(ray, x, y):
        return math.inf
    along, aside = along_and_aside(ray, x, y)
    return along - math.sqrt(RADIUS_MM * RADIUS_MM - aside * aside)


@kernel
def ray_to_border(ray: Ray, rules: Rules) -> float:
    """Return how far along a ray it leaves the arena."""
    return min(
        distance_to_exit(ray.x, ray.dx, rules.width), distance_to_exit(ray.y, ray.dy, rules.height)
    )


@kernel
def distance_to_exit(start: float, slope: float, side: float) -> float:
    """Return how far along a ray one of its coordinates leaves the interval from 0 to `side`."""
    if slope == 0:
        return math.inf
    return ((side if slope > 0 else 0.0) - start) / slope


@inline_kernel
def ray_to_inner_walls(ray: Ray, rules: Rules, corners: Array, reach: float) -> float:
    """Return how far a ray gets before an inner wall, up to a `reach` within the border."""
    if not rules.has_inner_walls:
        return reach
    first_row, last_row = nearest_corner(ray.y), nearest_corner(ray.y + ray.dy * reach)
    first_column, last_column = nearest_corner(ray.x), nearest_corner(ray.x + ray.dx * reach)
    for row in range(min(first_row, last_row), max(first_row, last_row) + 1):
        for column in range(min(first_column, last_column), max(first_column, last_column) + 1):
            directions = int(corners[row, column])
            if directions:
                reach = min(reach, ray_to_wall(ray, wall_through(directions, row, column, True)))
                reach = min(reach, ray_to_wall(ray, wall_through(directions, row, column, False)))
    return reach
