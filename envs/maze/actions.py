"""The forms of action, and which of them make sense."""

import math
from enum import IntEnum

import numpy as np
from gymnasium import spaces

from ..core.jit import inline_kernel
from ..core.layout import Field, Layout
from ..core.records import Array
from ..core.world import ActionForm
from .config import MazeConfig
from .geometry.grid import floor_at
from .rules.referee import REPORT_TICKS, earns_exit_bonus, match_distance
from .state import (
    KINDS,
    NODE_M,
    NONE,
    TICK_S,
    TOP_WHEEL_SPEED,
    WHEEL_RADIUS_M,
    WHEEL_SPACING_M,
    Game,
    Robot,
)

STEP_TICKS = 8
#: By a wheel's choice, as shares of the top speed.
WHEEL_SPEEDS = np.linspace(-1, 1, 9)
WHEEL_CHOICES = len(WHEEL_SPEEDS)
STOP = WHEEL_CHOICES // 2


class Command(IntEnum):
    NONE = 0
    REPORT_H = 1
    REPORT_S = 2
    REPORT_U = 3
    REPORT_F = 4
    REPORT_P = 5
    REPORT_C = 6
    REPORT_O = 7
    EXIT = 8
    LACK_OF_PROGRESS = 9  # only with commands="raw"


class Move(IntEnum):
    """An action of `MazeTiles-v0`. From `WAIT` on, it is `WAIT` + a `Command`."""

    FORWARD = 0
    LEFT = 1
    RIGHT = 2
    WAIT = 3


def _timed(rim_travel_m: float) -> tuple[int, float]:
    """The fewest ticks in which a wheel rolls so far, and its share of the top speed."""
    ticks = rim_travel_m / (TOP_WHEEL_SPEED * WHEEL_RADIUS_M * TICK_S)
    return math.ceil(ticks), ticks / math.ceil(ticks)


FORWARD_TICKS, FORWARD_SPEED = _timed(NODE_M)
TURN_TICKS, TURN_SPEED = _timed(math.pi / 2 * WHEEL_SPACING_M / 2)
# By `Move`.
MOVE_TICKS = np.array([FORWARD_TICKS, TURN_TICKS, TURN_TICKS, REPORT_TICKS])
MOVE_LEFT = np.array([FORWARD_SPEED, -TURN_SPEED, TURN_SPEED, 0])
MOVE_RIGHT = np.array([FORWARD_SPEED, TURN_SPEED, -TURN_SPEED, 0])


def command_count(config: MazeConfig) -> int:
    return len(Command) - (config.commands != "raw")


def continuous_layout(commands: int) -> Layout:
    return Layout(
        "float32",
        left=Field("The left wheel, over 6.28 rad/s.", low=-1),
        right=Field("The right wheel.", low=-1),
        command=Field("One for each but none. The highest above 0 is sent.", (commands - 1,), -1),
    )


#: A discrete action has the same three parts.
AT = continuous_layout(len(Command)).starts()


@inline_kernel
def submit_discrete(game: Game, seat: int, action: Array) -> None:
    """Both tasks share this kernel, so that they share one compiled loop."""
    order = game.order
    if game.rules.is_on_grid:
        move = min(int(action[0]), Move.WAIT.value)
        order.left, order.right, order.ticks = MOVE_LEFT[move], MOVE_RIGHT[move], MOVE_TICKS[move]
        order.command = int(action[0]) - move
    else:
        order.left = WHEEL_SPEEDS[int(action[AT.left])]
        order.right = WHEEL_SPEEDS[int(action[AT.right])]
        order.ticks, order.command = STEP_TICKS, int(action[AT.command])


@inline_kernel
def submit_continuous(game: Game, seat: int, action: Array) -> None:
    order, highest = game.order, 0.0
    order.left, order.right = action[AT.left], action[AT.right]
    order.ticks, order.command = STEP_TICKS, Command.NONE
    for part in range(AT.command, len(action)):
        if action[part] > highest:
            order.command, highest = part - AT.command + 1, action[part]


@inline_kernel
def place_in_cm(robot: Robot) -> tuple[int, int]:
    return round(robot.x * 100), round(robot.z * 100)


@inline_kernel
def kind_in_reach(game: Game) -> int:
    """Of the nearest token that the robot has seen, and that a report from here would match."""
    for index in game.near_tokens[: game.senses.near_tokens]:
        sighting = game.sightings[index]
        if sighting.is_seen and not sighting.reported:
            x_cm, z_cm = place_in_cm(game.robot)
            if match_distance(game.tokens[index], game.robot, x_cm, z_cm) < math.inf:
                return game.tokens[index].kind
    return NONE


@inline_kernel
def can_exit(game: Game) -> bool:
    floor, _, _ = floor_at(game.rules, game.tiles, game.robot.x, game.robot.z)
    return earns_exit_bonus(game.referee, floor)


@inline_kernel
def mask_all_but_reports(game: Game, mask: Array) -> int:
    """Return where the commands begin."""
    first = 2 * WHEEL_CHOICES
    if game.rules.is_on_grid:
        first = Move.WAIT.value
        mask[Move.FORWARD.value] = game.bearings.is_way_ahead_open
        mask[first] = game.rules.is_raw
    mask[first + Command.EXIT.value] = game.rules.is_raw or can_exit(game)
    return first


@inline_kernel
def mask_by_tokens(game: Game, seat: int, mask: Array) -> None:
    first = mask_all_but_reports(game, mask) + Command.REPORT_H.value
    is_heard = not game.rules.is_raw or game.referee.stopped_ticks + 1 >= REPORT_TICKS
    in_reach = kind_in_reach(game) if is_heard else NONE
    for kind in range(KINDS):
        mask[first + kind] = kind == in_reach


@inline_kernel
def mask_for_cameras(game: Game, seat: int, mask: Array) -> None:
    """Reading the tokens is then the learner's job, so the mask says nothing of them."""
    mask_all_but_reports(game, mask)


def action_form(config: MazeConfig, is_on_grid: bool) -> ActionForm:
    commands = command_count(config)
    if config.actions == "continuous":
        layout = continuous_layout(commands)
        return ActionForm(layout.space(), submit_continuous, idle=np.zeros(layout.size))
    mask = mask_for_cameras if config.observation == "camera" else mask_by_tokens
    if is_on_grid:
        return ActionForm(spaces.Discrete(Move.WAIT + commands), submit_discrete, Move.WAIT, mask)
    space = spaces.MultiDiscrete([WHEEL_CHOICES, WHEEL_CHOICES, commands])
    return ActionForm(space, submit_discrete, [STOP, STOP, Command.NONE], mask)
