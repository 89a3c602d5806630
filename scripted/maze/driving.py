"""What the baselines know of the game, and how they write an action in either task."""

import math

from ...envs.core.jit import inline_kernel
from ...envs.core.records import Array, Record
from ...envs.maze import actions
from ...envs.maze.actions import STEP_TICKS, STOP, Command, Move
from ...envs.maze.geometry.grid import unsigned
from ...envs.maze.observe.raw import FLOORS
from ...envs.maze.observe.sensors import AT
from ...envs.maze.rules.referee import REPORT_TICKS, STALL_TICKS
from ...envs.maze.sensors.robot_map import MARGIN
from ...envs.maze.state import (
    DEPTH,
    KINDS,
    NONE,
    PATCH,
    TICK_S,
    TOP_WHEEL_SPEED,
    WHEEL_RADIUS_M,
    WHEEL_SPACING_M,
)

TOP_SPEED = TOP_WHEEL_SPEED * WHEEL_RADIUS_M  # m/s
SPIN = 2 * TOP_SPEED / WHEEL_SPACING_M * STEP_TICKS * TICK_S  # the most radians in a step
HOLE = AT.floor + FLOORS.index("hole")
PART = actions.AT


class Priors(Record):
    """What a team is told before the game."""

    is_on_grid: bool
    is_raw: bool
    beams: int
    duration_s: int
    reach_m: float
    min_token_range: float
    battery_drain: float  # 0 in a season without one
    camera_width: int
    camera_height: int


@inline_kernel
def patch_at(obs: Array, ahead: int, right: int, channel: int) -> float:
    return obs[unsigned(AT.patch + ((MARGIN - ahead) * PATCH + MARGIN + right) * DEPTH + channel)]


@inline_kernel
def kind_in_reach(obs: Array) -> int:
    for kind in range(KINDS):
        if obs[AT.in_reach + kind]:
            return kind
    return NONE


@inline_kernel
def set_wheels(action: Array, left: float, right: float) -> None:
    """Write the wheels' speeds, each a share of the top speed, and no command."""
    action[PART.left], action[PART.right] = STOP + round(left * STOP), STOP + round(right * STOP)
    action[PART.command] = Command.NONE.value


@inline_kernel
def send(priors: Priors, action: Array, command: int) -> None:
    """Stand still, and give a command."""
    if priors.is_on_grid:
        action[0] = Move.WAIT.value + command
    else:
        set_wheels(action, 0.0, 0.0)
        action[PART.command] = command


@inline_kernel
def is_heard(priors: Priors, stopped: float) -> bool:
    """Whether the referee would hear a report now, given the observation's `stopped`."""
    return not priors.is_raw or round(stopped * STALL_TICKS) + 1 >= REPORT_TICKS


@inline_kernel
def report(priors: Priors, obs: Array, action: Array, kind: int) -> None:
    """Report a token. With raw commands, first stand still for the referee's second."""
    command = Command.REPORT_H.value + kind
    send(priors, action, command if is_heard(priors, obs[AT.stopped]) else Command.NONE.value)


@inline_kernel
def steer(priors: Priors, action: Array, ahead: float, left: float) -> None:
    """Head along a vector on the robot. It turns on the spot until one step's arc will do."""
    if not priors.is_on_grid:
        turn = min(max(math.atan2(left, ahead) / SPIN, -1.0), 1.0)
        set_wheels(action, min(1 - 2 * turn, 1.0), min(1 + 2 * turn, 1.0))
    elif ahead > abs(left):
        action[0] = Move.FORWARD.value
    else:
        turn_towards(priors, action, ahead, left)


@inline_kernel
def turn_towards(priors: Priors, action: Array, ahead: float, left: float) -> None:
    """Turn on the spot towards a vector. Straight behind counts as left, despite any rounding."""
    is_right = left < min(ahead, 0.0) / 100
    if priors.is_on_grid:
        action[0] = Move.RIGHT.value if is_right else Move.LEFT.value
    else:
        set_wheels(action, 1.0 if is_right else -1.0, -1.0 if is_right else 1.0)
