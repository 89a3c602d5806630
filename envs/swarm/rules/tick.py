"""One tick of any task."""

from ...core.jit import inline_kernel, kernel
from ...core.rng import Rng
from ..sensors.infrared import sense
from ..state import Game
from .motion import drive


@kernel
def tick(game: Game, rng: Rng) -> None:
    """Robots move, and then look and listen from where they have come to."""
    game.tally.ticks += 1
    drive(game)
    sense(game, rng)


@inline_kernel
def plays_on(game: Game, seat: int) -> bool:
    return True


@inline_kernel
def own_points(game: Game, seat: int) -> float:
    return game.robots[seat].points
