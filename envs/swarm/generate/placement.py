"""Setting robots down. Each gets a plot of its own, and no wall crosses a plot."""

from ...core.jit import inline_kernel, kernel
from ...core.rng import Rng, below, uniform
from ..geometry.bins import sort_into_bins
from ..rules.motion import CONTACT_MM, face
from ..sensors.infrared import sense
from ..state import RADIUS_MM, Game, Role

PLOT_MM = 50
LEEWAY_MM = PLOT_MM / 2 - RADIUS_MM - 2 * CONTACT_MM
CENTRAL_TRIES = 16


@kernel
def new_swarm(game: Game, rng: Rng) -> None:
    game.tally.ticks = 0
    game.plots.fill(False)
    for seat in range(len(game.robots)):  # leaders first, while the border has room
        robot = game.robots[seat]
        robot.role = game.roles[seat]
        robot.is_pinned = game.rules.pins_leaders and robot.role == Role.LEADER
        robot.step = robot.turn = robot.travel = robot.turned = robot.light = robot.points = 0.0
        robot.is_blocked = False
        robot.channels = robot.payload = 0
        if robot.is_pinned:
            set_down_by_border(game, seat, rng)
    up, across = game.plots.shape
    for seat in range(len(game.robots)):
        if not game.robots[seat].is_pinned:
            while not take_plot(game, seat, below(rng, across), below(rng, up), rng):
                pass
            face(game.robots[seat], 360 * uniform(rng))
    sort_into_bins(game)
    sense(game, rng)


@inline_kernel
def set_down_by_border(game: Game, seat: int, rng: Rng) -> None:
    """With its back to a side of the arena: in the middle third, unless that is crowded."""
    up, across = game.plots.shape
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
    if game.plots[row, column]:
        return False
    game.plots[row, column] = True
    game.robots[seat].x = (column + 0.5) * PLOT_MM + LEEWAY_MM * (2 * uniform(rng) - 1)
    game.robots[seat].y = (row + 0.5) * PLOT_MM + LEEWAY_MM * (2 * uniform(rng) - 1)
    return True
