"""Setting robots down. Each gets a plot of its own, and no wall crosses a plot."""

from ..core.jit import inline_kernel, kernel
from ..core.rng import Rng, below, uniform
from .bins import add_to_bin, bin_along
from .infrared import sense
from .motion import CONTACT_MM, face
from .state import NOBODY, RADIUS_MM, Game, Role

PLOT_MM = 50
LEEWAY_MM = PLOT_MM / 2 - RADIUS_MM - 2 * CONTACT_MM
CENTRAL_TRIES = 16


@kernel
def plots_along(side: float) -> int:
    return int(side / PLOT_MM)


@kernel
def new_swarm(game: Game, rng: Rng) -> None:
    game.tally.ticks = 0
    game.bins.fill(NOBODY)
    for seat in range(len(game.robots)):  # leaders first, while the border has room
        robot = game.robots[seat]
        robot.role = game.roles[seat]
        robot.is_pinned = game.rules.pins_leaders and robot.role == Role.LEADER
        robot.step = robot.turn = robot.travel = robot.turned = robot.light = robot.points = 0.0
        robot.is_blocked = False
        robot.channels = robot.payload = 0
        if robot.is_pinned:
            set_down_by_border(game, seat, rng)
    across, up = plots_along(game.rules.width), plots_along(game.rules.height)
    for seat in range(len(game.robots)):
        if not game.robots[seat].is_pinned:
            while not take_plot(game, seat, below(rng, across), below(rng, up), rng):
                pass
            face(game.robots[seat], 360 * uniform(rng))
    sense(game, rng)


@inline_kernel
def set_down_by_border(game: Game, seat: int, rng: Rng) -> None:
    """With its back to a side of the arena: in the middle third, unless that is crowded."""
    across, up = plots_along(game.rules.width), plots_along(game.rules.height)
    tries = 0
    while True:
        side = below(rng, 4)  # left, bottom, right, top
        along = (1 + uniform(rng)) / 3 if tries < CENTRAL_TRIES else uniform(rng)
        column = int(along * across) if side % 2 else (across - 1) * (side // 2)
        row = (up - 1) * (side // 2) if side % 2 else int(along * up)
        if take_plot(game, seat, column, row, rng):
            face(game.robots[seat], 90.0 * side)
            return
        tries += 1


@kernel
def take_plot(game: Game, seat: int, column: int, row: int, rng: Rng) -> bool:
    x, y = (column + 0.5) * PLOT_MM, (row + 0.5) * PLOT_MM
    found = game.bins[bin_along(y, game.bins.shape[0]), bin_along(x, game.bins.shape[1])]
    while found != NOBODY:
        other = game.robots[found]
        if plots_along(other.x) == column and plots_along(other.y) == row:
            return False
        found = other.next_in_bin
    game.robots[seat].x = x + LEEWAY_MM * (2 * uniform(rng) - 1)
    game.robots[seat].y = y + LEEWAY_MM * (2 * uniform(rng) - 1)
    add_to_bin(game, seat)
    return True
