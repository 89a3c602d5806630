"""The task of gathering under the brighter of two lamps."""

import numpy as np

from ...core.jit import inline_kernel, kernel
from ...core.records import Record
from ...core.rng import Rng
from ..generate.placement import new_swarm
from ..rules.motion import is_stopped
from ..rules.tick import tick
from ..state import FULL_SCALE, TICK_S, TICKS_PER_S, Game, Lamp, Rules

ENDS = 2  # of the arena, each with a lamp
LEFT, RIGHT = range(ENDS)
MINUTE_TICKS = 60 * TICKS_PER_S

# The lamps' profile is a fit to the published counts under a single lamp.
PEAK_LIGHT = np.array([0.0, 36.0, 66.0])  # by `Lamp`
LAMP_INSET = 0.2  # from its end, as a share of the arena's width
POOL_RADIUS = 0.25  # of the light under a lamp, as a share of the arena's width


class Metrics(Record):
    at_bright: float
    at_dim: float


@kernel
def opposite(end: int) -> int:
    return RIGHT if end == LEFT else LEFT


@kernel
def lamp_at(rules: Rules, ticks: int, end: int) -> int:
    """Return the `Lamp` that hangs at one end at a given time."""
    return rules.lamps[opposite(end) if ticks >= rules.swap_tick else end]


@kernel
def falloff(rules: Rules, end: int, x: float, y: float) -> float:
    """Return 1 right under a lamp, 0 at the rim of its pool of light, and less outside."""
    dx = x - rules.width * (1 - LAMP_INSET if end == RIGHT else LAMP_INSET)
    dy, radius = y - rules.height / 2, rules.width * POOL_RADIUS
    return 1 - (dx * dx + dy * dy) / (radius * radius)


@kernel
def reset(game: Game, rng: Rng) -> None:
    new_swarm(game, rng)
    game.waiting.fill(0)
    for end in range(ENDS):
        game.counters.waited[end] = 0
    update_light(game)


@kernel
def step(game: Game, rng: Rng) -> None:
    tick(game, rng)
    update_light(game)
    for robot in game.robots:
        robot.points += robot.light / FULL_SCALE * TICK_S
    count_waiting(game)


@inline_kernel
def count_waiting(game: Game) -> None:
    """Count the robots that stand under each lamp, and keep the sum over the last minute."""
    moment = game.counters.ticks % MINUTE_TICKS
    for end in range(ENDS):
        waiting = 0
        for robot in game.robots:
            if is_stopped(robot) and falloff(game.rules, end, robot.x, robot.y) > 0:
                waiting += 1
        game.counters.waited[end] += waiting - game.waiting[moment, end]
        game.waiting[moment, end] = waiting


@inline_kernel
def update_light(game: Game) -> None:
    """Set the light on each robot, from both lamps."""
    for robot in game.robots:
        robot.light = 0.0
        for end in range(ENDS):
            peak = PEAK_LIGHT[lamp_at(game.rules, game.counters.ticks, end)]
            robot.light += peak * max(falloff(game.rules, end, robot.x, robot.y), 0.0)


@kernel
def counts_as_bright(rules: Rules, ticks: int, end: int) -> bool:
    """Tell whether the robots at one end count towards `at_bright`, and not `at_dim`.

    A lamp that is off stands in for the kind that is missing, so that the dark is measured too.
    """
    lamp, other = lamp_at(rules, ticks, end), lamp_at(rules, ticks, opposite(end))
    if lamp != Lamp.OFF:
        return lamp == Lamp.BRIGHT
    if other != Lamp.OFF:
        return other == Lamp.DIM
    return end == LEFT


@inline_kernel
def measure(game: Game, seat: int, metrics: Metrics) -> None:
    metrics.at_bright = metrics.at_dim = 0.0
    for end in range(ENDS):
        mean = game.counters.waited[end] / min(max(game.counters.ticks, 1), MINUTE_TICKS)
        if counts_as_bright(game.rules, game.counters.ticks, end):
            metrics.at_bright += mean
        else:
            metrics.at_dim += mean
