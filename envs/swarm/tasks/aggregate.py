"""The task of gathering under the brighter of two lamps."""

import numpy as np

from ...core.jit import inline_kernel, kernel
from ...core.records import Record
from ...core.rng import Rng
from ..generate.placement import new_swarm
from ..rules.motion import is_stopped
from ..rules.tick import tick
from ..state import FULL_SCALE, TICK_S, TICKS_PER_S, Game, Lamp, Rules

ENDS = 2  # left and right
MINUTE_TICKS = 60 * TICKS_PER_S

# The lamps' profile is a fit to the published counts under a single lamp.
PEAK_LIGHT = np.array([0.0, 36.0, 66.0])  # by `Lamp`
LAMP_INSET = 0.2  # from its end, as a share of the arena's width
POOL_RADIUS = 0.25  # likewise


class Metrics(Record):
    at_bright: float
    at_dim: float


@kernel
def lamp_at(rules: Rules, ticks: int, end: int) -> int:
    return rules.lamps[1 - end if ticks >= rules.swap_tick else end]


@kernel
def glow(rules: Rules, end: int, x: float, y: float) -> float:
    """1 right under a lamp, falling to 0 at the rim of its pool, and negative outside."""
    dx = x - rules.width * (1 - LAMP_INSET if end else LAMP_INSET)
    dy, radius = y - rules.height / 2, rules.width * POOL_RADIUS
    return 1 - (dx * dx + dy * dy) / (radius * radius)


@kernel
def reset(game: Game, rng: Rng) -> None:
    new_swarm(game, rng)
    game.waiting.fill(0)
    for end in range(ENDS):
        game.tally.waited[end] = 0
    shine(game)


@kernel
def step(game: Game, rng: Rng) -> None:
    tick(game, rng)
    shine(game)
    for robot in game.robots:
        robot.points += robot.light / FULL_SCALE * TICK_S
    moment = game.tally.ticks % MINUTE_TICKS
    for end in range(ENDS):
        waiting = 0
        for robot in game.robots:
            waiting += is_stopped(robot) and glow(game.rules, end, robot.x, robot.y) > 0
        game.tally.waited[end] += waiting - game.waiting[moment, end]
        game.waiting[moment, end] = waiting


@inline_kernel
def shine(game: Game) -> None:
    for robot in game.robots:
        robot.light = 0.0
        for end in range(ENDS):
            peak = PEAK_LIGHT[lamp_at(game.rules, game.tally.ticks, end)]
            robot.light += peak * max(glow(game.rules, end, robot.x, robot.y), 0.0)


@kernel
def counts_as_bright(rules: Rules, ticks: int, end: int) -> bool:
    """A lamp that is off stands in for the kind that is missing, so the dark is measured too."""
    lamp, other = lamp_at(rules, ticks, end), lamp_at(rules, ticks, 1 - end)
    if lamp != Lamp.OFF:
        return lamp == Lamp.BRIGHT
    return end == 0 if other == Lamp.OFF else other == Lamp.DIM


@inline_kernel
def measure(game: Game, seat: int, metrics: Metrics) -> None:
    metrics.at_bright = metrics.at_dim = 0.0
    for end in range(ENDS):
        mean = game.tally.waited[end] / min(max(game.tally.ticks, 1), MINUTE_TICKS)
        if counts_as_bright(game.rules, game.tally.ticks, end):
            metrics.at_bright += mean
        else:
            metrics.at_dim += mean
