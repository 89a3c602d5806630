"""Finding neighbours. Each cell chains the robots in it, so a tick costs O(robots)."""

from ...stages.swarm.arena import CELL_MM
from ..core.jit import inline_kernel, kernel
from .geometry import Ray, length, ray_to_inner_walls, ray_to_robot
from .state import NOBODY, RADIUS_MM, Game, Robot


@kernel
def bin_along(position: float, bins: int) -> int:
    return min(max(int(position * (1 / CELL_MM)), 0), bins - 1)


@inline_kernel
def add_to_bin(game: Game, seat: int) -> None:
    robot, (rows, columns) = game.robots[seat], game.bins.shape
    row, column = bin_along(robot.y, rows), bin_along(robot.x, columns)
    robot.bin_row, robot.bin_column = row, column
    robot.next_in_bin = game.bins[row, column]
    game.bins[row, column] = seat


@kernel
def sort_into_bins(game: Game) -> None:
    """Only the bins in use are emptied, so the size of the floor costs nothing."""
    for robot in game.robots:
        game.bins[robot.bin_row, robot.bin_column] = NOBODY
    for seat in range(len(game.robots)):
        add_to_bin(game, seat)


@inline_kernel
def gather(game: Game, seat: int, reach: float) -> int:
    """List the other robots whose centres are within `reach` in `game.nearby`, and count them."""
    robot, (rows, columns), count = game.robots[seat], game.bins.shape, 0
    left, right = bin_along(robot.x - reach, columns), bin_along(robot.x + reach, columns)
    for row in range(bin_along(robot.y - reach, rows), bin_along(robot.y + reach, rows) + 1):
        for column in range(left, right + 1):
            found = game.bins[row, column]
            while found != NOBODY:
                other = game.robots[found]
                dx, dy = other.x - robot.x, other.y - robot.y
                game.nearby[count] = found
                count += (dx * dx + dy * dy <= reach * reach) & (found != seat)
                found = other.next_in_bin
    return count


@inline_kernel
def ray_to_robots(game: Game, beam: Ray, reach: float) -> float:
    """How far a ray gets before it meets a robot, up to `reach`."""
    rows, columns = game.bins.shape
    end_x, end_y = beam.x + beam.dx * reach, beam.y + beam.dy * reach
    left = bin_along(min(beam.x, end_x) - RADIUS_MM, columns)
    right = bin_along(max(beam.x, end_x) + RADIUS_MM, columns)
    bottom = bin_along(min(beam.y, end_y) - RADIUS_MM, rows)
    for row in range(bottom, bin_along(max(beam.y, end_y) + RADIUS_MM, rows) + 1):
        for column in range(left, right + 1):
            found = game.bins[row, column]
            while found != NOBODY:
                reach = min(reach, ray_to_robot(beam, game.robots[found]))
                found = game.robots[found].next_in_bin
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
    return ray_to_inner_walls(line, game.corners, distance) == distance
