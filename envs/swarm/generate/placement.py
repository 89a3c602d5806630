"""Where the robots start. Each gets a small square of floor to itself, which no wall crosses."""

from enum import IntEnum

from ...core.jit import inline_kernel, kernel
from ...core.rng import Rng, below, uniform
from ..geometry.bins import sort_into_bins
from ..rules.motion import CONTACT_MM, face
from ..rules.tick import sense
from ..state import RADIUS_MM, Game, Role

SQUARE_MM = 50
JITTER_MM = SQUARE_MM / 2 - RADIUS_MM - 2 * CONTACT_MM  # so that no robot starts in contact
CENTRAL_TRIES = 16


class Border(IntEnum):
    """A robot with its back to border b has the heading b * 90°."""

    LEFT = 0
    BOTTOM = 1
    RIGHT = 2
    TOP = 3


BORDERS = len(Border)


@kernel
def new_swarm(game: Game, rng: Rng, pins_leaders: bool) -> None:
    """Place the robots at random, at rest, and give them their first readings."""
    game.clock.ticks = 0
    game.is_square_taken.fill(False)
    for seat in range(len(game.robots)):
        robot = game.robots[seat]
        robot.role = game.roles[seat]
        robot.is_pinned = pins_leaders and robot.role == Role.LEADER
        robot.step = robot.turn = robot.travel = robot.turned = robot.light = robot.points = 0.0
        robot.is_blocked = False
        robot.channels = robot.payload = 0
        if robot.is_pinned:  # these go first, while the border has room
            place_at_border(game, seat, rng)
    rows, columns = game.is_square_taken.shape
    for seat in range(len(game.robots)):
        if not game.robots[seat].is_pinned:
            while not try_square(game, seat, below(rng, columns), below(rng, rows), rng):
                pass
            face(game.robots[seat], 360 * uniform(rng))
    sort_into_bins(game)
    sense(game, rng)


@inline_kernel
def place_at_border(game: Game, seat: int, rng: Rng) -> None:
    """Place a robot with its back to a border: in its middle third, unless that is crowded."""
    rows, columns = game.is_square_taken.shape
    tries = 0
    while True:
        border = below(rng, BORDERS)
        along = (1 + uniform(rng)) / 3 if tries < CENTRAL_TRIES else uniform(rng)
        if border == Border.LEFT:
            column, row = 0, int(along * rows)
        elif border == Border.RIGHT:
            column, row = columns - 1, int(along * rows)
        elif border == Border.BOTTOM:
            column, row = int(along * columns), 0
        else:
            column, row = int(along * columns), rows - 1
        if try_square(game, seat, column, row, rng):
            face(game.robots[seat], 90.0 * border)
            return
        tries += 1


@kernel
def try_square(game: Game, seat: int, column: int, row: int, rng: Rng) -> bool:
    """Place a robot near the middle of a square, if that is free. Tell whether it was."""
    if game.is_square_taken[row, column]:
        return False
    game.is_square_taken[row, column] = True
    game.robots[seat].x = (column + 0.5) * SQUARE_MM + JITTER_MM * (2 * uniform(rng) - 1)
    game.robots[seat].y = (row + 0.5) * SQUARE_MM + JITTER_MM * (2 * uniform(rng) - 1)
    return True
