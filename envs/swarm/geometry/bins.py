"""Finding the robots near a point or on a ray.

The floor is divided into square bins, and the robots are sorted by bin after each move. A query
looks only into the bins that it overlaps, so a tick takes time in proportion to the swarm's size.

The robots of a bin are tested a block at a time, into one bit each. A loop of fixed length, with an
unsigned index and no branch, is one that LLVM turns into vector instructions.
"""

import numpy as np

from ...core.jit import inline_kernel, kernel, lowest_bit
from ..state import RADIUS_MM, Game, Robot, Rules
from .shapes import Ray, is_on_ray, length, ray_to_inner_walls, ray_to_robot

BLOCK = 16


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
    """Fill `game.bin_starts` and the three sorted arrays, by a counting sort."""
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
        index = starts[number]
        game.sorted_seats[index] = seat
        game.sorted_xs[index], game.sorted_ys[index] = robot.x, robot.y


@inline_kernel
def span_of(game: Game, row: int, left: int, right: int) -> tuple[int, int]:
    """Return the range of sorted indices in one row of bins, from `left` to `right` inclusive."""
    start = game.bin_starts[bin_number(game.rules, row, left)]
    stop = game.bin_starts[bin_number(game.rules, row, right) + 1]
    return int(start), int(stop)


@kernel
def first_bits(count: int) -> int:
    """Return the mask that keeps the first `count` robots of a block."""
    return (1 << min(count, BLOCK)) - 1


@inline_kernel
def block_within(game: Game, start: int, x: float, y: float, reach: float) -> int:
    """Return a bit for each robot of a block whose centre is within `reach` of a point."""
    bits = 0
    for offset in range(BLOCK):
        index = np.uint64(start + offset)
        dx, dy = game.sorted_xs[index] - x, game.sorted_ys[index] - y
        bits |= int(dx * dx + dy * dy <= reach * reach) << offset
    return bits


@inline_kernel
def block_on_ray(game: Game, start: int, ray: Ray) -> int:
    """Return a bit for each robot of a block that a ray meets."""
    bits = 0
    for offset in range(BLOCK):
        index = np.uint64(start + offset)
        bits |= int(is_on_ray(ray, game.sorted_xs[index], game.sorted_ys[index])) << offset
    return bits


@inline_kernel
def find_neighbours(game: Game, seat: int, reach: float) -> int:
    """List in `game.nearby` the other robots whose centres are within `reach`. Return how many."""
    x, y, count = game.robots[seat].x, game.robots[seat].y, 0
    bottom, left = bin_at(game.rules, x - reach, y - reach)
    top, right = bin_at(game.rules, x + reach, y + reach)
    for row in range(bottom, top + 1):
        start, stop = span_of(game, row, left, right)
        while start < stop:
            bits = block_within(game, start, x, y, reach) & first_bits(stop - start)
            while bits:
                game.nearby[count] = game.sorted_seats[start + lowest_bit(bits)]
                count += int(game.nearby[count] != seat)  # the robot itself is written over
                bits &= bits - 1
            start += BLOCK
    return count


@inline_kernel
def ray_to_robots(game: Game, ray: Ray, reach: float) -> float:
    """Return how far a ray gets before it meets a robot, up to `reach`."""
    rules, end_x, end_y = game.rules, ray.x + ray.dx * reach, ray.y + ray.dy * reach
    bottom, left = bin_at(rules, min(ray.x, end_x) - RADIUS_MM, min(ray.y, end_y) - RADIUS_MM)
    top, right = bin_at(rules, max(ray.x, end_x) + RADIUS_MM, max(ray.y, end_y) + RADIUS_MM)
    for row in range(bottom, top + 1):
        start, stop = span_of(game, row, left, right)
        while start < stop:
            bits = block_on_ray(game, start, ray) & first_bits(stop - start)
            while bits:
                index = start + lowest_bit(bits)
                reach = min(reach, ray_to_robot(ray, game.sorted_xs[index], game.sorted_ys[index]))
                bits &= bits - 1
            start += BLOCK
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
