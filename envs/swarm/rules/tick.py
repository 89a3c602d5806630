"""One tick of any task: the robots move, and then look and listen from where they have come to."""

from ...core.jit import inline_kernel, wrapper_kernel
from ...core.rng import Rng
from ..geometry.bins import find_neighbours
from ..sensors.messages import clear_messages, listen
from ..sensors.proximity import clear_gaps, see_ahead, see_robot, see_walls, take_readings
from ..state import MESSAGE_MM, Game, common
from .motion import drive, slip


@wrapper_kernel
def tick(game: Game, rng: Rng) -> None:
    game.clock.ticks += 1
    if game.rules.wheel_slip > 0:
        slip(common(game), rng)
    drive(common(game))
    sense(common(game), rng)


@inline_kernel
def sense(game: Game, rng: Rng) -> None:
    """Give every robot its readings and its messages."""
    for seat in range(len(game.robots)):
        robot = game.robots[seat]
        clear_gaps(robot)
        clear_messages(robot)
        see_walls(game, robot)
        see_ahead(game, robot)
        neighbours = find_neighbours(game, seat, MESSAGE_MM)
        for index in range(neighbours):
            see_robot(robot, game.robots[game.nearby[index]])
            listen(game, robot, game.nearby[index], neighbours, rng)
        take_readings(robot, game.rules.sensor_noise, rng)


@inline_kernel
def always_in_game(game: Game, seat: int) -> bool:
    """Keep every seat playing, for a task that only its step limit ends."""
    return True


@inline_kernel
def own_points(game: Game, seat: int) -> float:
    """Return what one robot has earned, for a task whose rewards are not shared."""
    return game.robots[seat].points
