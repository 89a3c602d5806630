"""Finding the robots near a point or on a ray.

The floor is divided into square bins, and the robots are sorted by bin after each move. A query
looks only into the bins that it overlaps, so a tick takes time in proportion to the swarm's size.
"""

from ...core.jit import inline_kernel, kernel
from ...core.records import Table
from ..state import RADIUS_MM, BinEntry, Game, Robot, Rules
from .shapes import Ray, length, ray_to_inner_walls, ray_to_robot


@kernel
def bin_at(rules: Rules, x: float, y: float) -> tuple[int, int]:
    """Return the row and the column of the bin nearest to a point."""
    if rules.bin_rows * rules.bin_columns == 1:
        return 0, 0
    row, column = int(y * rules.bins_per_mm), int(x * rules.bins_per_mm)
    return min(max(row, 0), rules.bin_rows - 1), min(max(column, 0), rules.bin_columns - 1)


@kernel
def bin_number(rules: Rules, row: int, column: int) -> int:
    return row * rules.bin_columns + column


@kernel
def bin_of(rules: Rules, robot: Robot) -> int:
    row, column = bin_at(rules, robot.x, robot.y)
    return bin_number(rules, row, column)


@inline_kernel
def sort_into_bins(game: Game) -> None:
    """Fill `game.bin_entries` and `game.bin_starts`, by a counting sort."""
    starts = game.bin_starts
    starts.fill(0)
    for robot in game.robots:
        starts[bin_of(game.rules, robot)] += 1
    for number in range(1, len(starts)):
        starts[number] += starts[number - 1]
    for seat in range(len(game.robots)):
        robot = game.robots[seat]
        number = bin_of(game.rules, robot)
        starts[number] -= 1
        entry = game.bin_entries[starts[number]]
        entry.x, entry.y, entry.seat = robot.x, robot.y, seat


@inline_kernel
def entries_in(game: Game, row: int, left: int, right: int) -> Table[BinEntry]:
    """Return the robots in one row of bins, from column `left` to column `right` inclusive."""
    start = game.bin_starts[bin_number(game.rules, row, left)]
    stop = game.bin_starts[bin_number(game.rules, row, right) + 1]
    return game.bin_entries[start:stop]


@inline_kernel
def find_neighbours(game: Game, seat: int, reach: float) -> int:
    """List in `game.nearby` the other robots whose centres are within `reach`. Return how many."""
    x, y, count = game.robots[seat].x, game.robots[seat].y, 0
    bottom, left = bin_at(game.rules, x - reach, y - reach)
    top, right = bin_at(game.rules, x + reach, y + reach)
    for row in range(bottom, top + 1):
        for other in entries_in(game, row, left, right):
            dx, dy = other.x - x, other.y - y
            # Writing first and then counting spares a branch that the CPU cannot predict.
            game.nearby[count] = other.seat
            count += (dx * dx + dy * dy <= reach * reach) & (other.seat != seat)
    return count


@inline_kernel
def ray_to_robots(game: Game, ray: Ray, reach: float) -> float:
    """Return how far a ray gets before it meets a robot, up to `reach`."""
    rules, end_x, end_y = game.rules, ray.x + ray.dx * reach, ray.y + ray.dy * reach
    bottom, left = bin_at(rules, min(ray.x, end_x) - RADIUS_MM, min(ray.y, end_y) - RADIUS_MM)
    top, right = bin_at(rules, max(ray.x, end_x) + RADIUS_MM, max(ray.y, end_y) + RADIUS_MM)
    for row in range(bottom, top + 1):
        for other in entries_in(game, row, left, right):
            reach = min(reach, ray_to_robot(ray, other.x, other.y))
    return reach


@inline_kernel
def is_in_sight(game: Game, robot: Robot, target: int, neighbours: int) -> bool:
    """Tell whether no wall and no robot is on the line from `robot` to the seat `target`.

    `neighbours` is what `find_neighbours` has just returned for `robot`.
    """
    dx, dy = game.robots[target].x - robot.x, game.robots[target].y - robot.y
    distance = length(dx, dy)
    line = Ray(robot.x, robot.y, dx / distance, dy / distance)
    for index in range(neighbours):
        seat = game.nearby[index]
        other = game.robots[seat]
        if seat != target and ray_to_robot(line, other.x, other.y) < distance:
            return False
    return ray_to_inner_walls(line, game.rules, game.corners, distance) == distance
