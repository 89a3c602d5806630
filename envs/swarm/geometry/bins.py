"""Finding neighbours. Robots are sorted into square bins of floor, so a tick costs O(robots).

A bin's robots are sifted `LANES` at a time, into a bit each.
"""

from ...core.jit import inline_kernel, kernel, lowest_bit
from ...core.jit.lanes import LANES, bits_of, lanes_of
from ..state import RADIUS_MM, Game, Robot, Rules
from .shapes import Ray, is_on_ray, length, ray_to_inner_walls, ray_to_robot


@kernel
def bin_at(rules: Rules, x: float, y: float) -> tuple[int, int]:
    """The row and the column of the bin nearest to a point."""
    if rules.bin_rows * rules.bin_columns == 1:
        return 0, 0
    row, column = int(y * rules.bins_per_mm), int(x * rules.bins_per_mm)
    return min(max(row, 0), rules.bin_rows - 1), min(max(column, 0), rules.bin_columns - 1)


@kernel
def bin_of(rules: Rules, robot: Robot) -> int:
    row, column = bin_at(rules, robot.x, robot.y)
    return row * rules.bin_columns + column


@inline_kernel
def sort_into_bins(game: Game) -> None:
    """A counting sort. Afterwards bin b holds the spots from `bins[b]` to `bins[b + 1]`."""
    bins = game.bins
    bins.fill(0)
    for robot in game.robots:
        bins[bin_of(game.rules, robot)] += 1
    for index in range(1, len(bins)):
        bins[index] += bins[index - 1]
    for seat in range(len(game.robots)):
        robot = game.robots[seat]
        index = bin_of(game.rules, robot)
        bins[index] -= 1
        spot = bins[index]
        game.spot_xs[spot], game.spot_ys[spot], game.spot_seats[spot] = robot.x, robot.y, seat


@inline_kernel
def span_of(game: Game, row: int, left: int, right: int) -> tuple[int, int]:
    """The spots of some bins in a row follow one another."""
    first = row * game.rules.bin_columns
    return game.bins[first + left], game.bins[first + right + 1]


@kernel
def first_bits(count: int) -> int:
    return (1 << min(count, LANES)) - 1


@inline_kernel
def gather(game: Game, seat: int, reach: float) -> int:
    """List the other robots whose centres are within `reach` in `game.nearby`, and count them."""
    x, y, count = game.robots[seat].x, game.robots[seat].y, 0
    bottom, left = bin_at(game.rules, x - reach, y - reach)
    top, right = bin_at(game.rules, x + reach, y + reach)
    for row in range(bottom, top + 1):
        spot, stop = span_of(game, row, left, right)
        while spot < stop:
            dxs, dys = lanes_of(game.spot_xs, spot) - x, lanes_of(game.spot_ys, spot) - y
            bits = bits_of(dxs * dxs + dys * dys <= reach * reach) & first_bits(stop - spot)
            while bits:
                game.nearby[count] = game.spot_seats[spot + lowest_bit(bits)]
                count += int(game.nearby[count] != seat)
                bits &= bits - 1
            spot += LANES
    return count


@inline_kernel
def ray_to_robots(game: Game, ray: Ray, reach: float) -> float:
    """How far a ray gets before it meets a robot, up to `reach`."""
    rules, end_x, end_y = game.rules, ray.x + ray.dx * reach, ray.y + ray.dy * reach
    bottom, left = bin_at(rules, min(ray.x, end_x) - RADIUS_MM, min(ray.y, end_y) - RADIUS_MM)
    top, right = bin_at(rules, max(ray.x, end_x) + RADIUS_MM, max(ray.y, end_y) + RADIUS_MM)
    for row in range(bottom, top + 1):
        spot, stop = span_of(game, row, left, right)
        while spot < stop:
            xs, ys = lanes_of(game.spot_xs, spot), lanes_of(game.spot_ys, spot)
            bits = bits_of(is_on_ray(ray, xs, ys)) & first_bits(stop - spot)
            while bits:
                other = game.robots[game.spot_seats[spot + lowest_bit(bits)]]
                reach = min(reach, ray_to_robot(ray, other))
                bits &= bits - 1
            spot += LANES
    return reach


@inline_kernel
def is_in_sight(game: Game, robot: Robot, target: int, neighbours: int) -> bool:
    """No wall and none of the gathered neighbours is on the line between the two centres."""
    dx, dy = game.robots[target].x - robot.x, game.robots[target].y - robot.y
    distance = length(dx, dy)
    line = Ray(robot.x, robot.y, dx / distance, dy / distance)
    for index in range(neighbours):
        other = game.nearby[index]
        if other != target and ray_to_robot(line, game.robots[other]) < distance:
            return False
    return ray_to_inner_walls(line, game.rules, game.corners, distance) == distance
