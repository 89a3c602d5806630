"""The task of gathering under the brighter of two lamps."""

from enum import IntEnum
from typing import Annotated

import numpy as np

from ...core.jit import inline_kernel, kernel
from ...core.records import Array, Record
from ...core.rng import Rng
from ..generate.placement import new_swarm
from ..rules.motion import is_stopped
from ..rules.tick import tick
from ..state import FULL_SCALE, TICK_S, TICKS_PER_S, Game, Rules, common, task_state

ENDS = 2  # of the arena, each with a lamp
LEFT, RIGHT = range(ENDS)
MINUTE_TICKS = 60 * TICKS_PER_S

# The lamps' profile is a fit to the published counts under a single lamp.
PEAK_LIGHT = np.array([0.0, 36.0, 66.0])  # by `Lamp`
LAMP_INSET = 0.2  # from its end, as a share of the arena's width
POOL_RADIUS = 0.25  # of the light under a lamp, as a share of the arena's width


class Lamp(IntEnum):
    OFF = 0
    DIM = 1
    BRIGHT = 2


class Lamps(Record):
    at_start: Annotated[Array, (np.int64, ENDS)]  # each end's `Lamp`
    swap_tick: int


@task_state
class AggregateGame(Game):
    lamps: Lamps
    waiting: Array  # (tick within the minute, end) -> robots
    waited: Array  # end -> robot-ticks in the last minute


class Metrics(Record):
    at_bright: float
    at_dim: float


@kernel
def opposite(end: int) -> int:
    return RIGHT if end == LEFT else LEFT


@kernel
def lamp_at(lamps: Lamps, ticks: int, end: int) -> int:
    """Return the `Lamp` that hangs at one end at a given time."""
    return lamps.at_start[opposite(end) if ticks >= lamps.swap_tick else end]


@kernel
def falloff(rules: Rules, end: int, x: float, y: float) -> float:
    """Return 1 right under a lamp, 0 at the rim of its pool of light, and less outside."""
    dx = x - rules.width * (1 - LAMP_INSET if end == RIGHT else LAMP_INSET)
    dy, radius = y - rules.height / 2, rules.width * POOL_RADIUS
    return 1 - (dx * dx + dy * dy) / (radius * radius)


@kernel
def reset(game: AggregateGame, rng: Rng) -> None:
    new_swarm(common(game), rng, pins_leaders=False)
    game.waiting.fill(0)
    game.waited.fill(0)
    update_light(game)


@kernel
def step(game: AggregateGame, rng: Rng) -> None:
    tick(game, rng)
    update_light(game)
    for robot in game.robots:
        robot.points += robot.light / FULL_SCALE * TICK_S
    count_waiting(game)


@inline_kernel
def count_waiting(game: AggregateGame) -> None:
    """Count the robots that stand under each lamp, and keep the sum over the last minute."""
    moment = game.clock.ticks % MINUTE_TICKS
    for end in range(ENDS):
        waiting = 0
        for robot in game.robots:
            if is_stopped(robot) and falloff(game.rules, end, robot.x, robot.y) > 0:
                waiting += 1
        game.waited[end] += waiting - game.waiting[moment, end]
        game.waiting[moment, end] = waiting


@inline_kernel
def update_light(game: AggregateGame) -> None:
    """Set the light on each robot, from both lamps."""
    for robot in game.robots:
        robot.light = 0.0
        for end in range(ENDS):
            peak = PEAK_LIGHT[lamp_at(game.lamps, game.clock.ticks, end)]
            robot.light += peak * max(falloff(game.rules, end, robot.x, robot.y), 0.0)


@kernel
def counts_as_bright(lamps: Lamps, ticks: int, end: int) -> bool:
    """Tell whether the robots at one end count towards `at_bright`, and not `at_dim`.

    A lamp that is off stands in for the kind that is missing, so that the dark is measured too.
    """
    lamp, other = lamp_at(lamps, ticks, end), lamp_at(lamps, ticks, opposite(end))
    if lamp != Lamp.OFF:
        return lamp == Lamp.BRIGHT
    if other != Lamp.OFF:
        return other == Lamp.DIM
    return end == LEFT


@inline_kernel
def measure(game: AggregateGame, seat: int, metrics: Metrics) -> None:
    metrics.at_bright = metrics.at_dim = 0.0
    for end in range(ENDS):
        mean = game.waited[end] / min(max(game.clock.ticks, 1), MINUTE_TICKS)
        if counts_as_bright(game.lamps, game.clock.ticks, end):
            metrics.at_bright += mean
        else:
            metrics.at_dim += mean
