"""The action spaces of the two tasks, and the masks that say which actions make sense."""

import math
from enum import IntEnum

import numpy as np
from gymnasium import spaces

from ..core.actions import ActionForm, looked_up, no_mask
from ..core.jit import kernel
from ..core.layout import Field, Layout
from ..core.records import Array, Table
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
    Referee,
    Robot,
    Rules,
    Sighting,
    Tile,
    Token,
)

STEP_TICKS = 8
#: By a wheel's choice, as shares of the top speed.
WHEEL_SPEEDS = np.linspace(-1, 1, 9)
WHEEL_CHOICES = len(WHEEL_SPEEDS)
STOP = WHEEL_CHOICES // 2
#: The wheels' choices in the first flat actions: ahead, four ever sharper turns to the left and
#: then to the right, and back. The rest stand still and give a command.
FLAT_WHEELS = {
    "AHEAD": (8, 8),
    **{f"LEFT_{step}": (slower, 8) for step, slower in enumerate((7, 5, 3, 0), 1)},
    **{f"RIGHT_{step}": (8, slower) for step, slower in enumerate((7, 5, 3, 0), 1)},
    "BACK": (0, 0),
}


class Command(IntEnum):
    """What a robot tells the referee. A report names a token by its letter."""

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


@kernel
def submit_discrete(game: Game, seat: int, action: Array) -> None:
    """Store an action as an order. One kernel serves both tasks, so they share a compiled loop."""
    order = game.order
    if game.rules.is_on_grid:
        move = min(int(action[0]), Move.WAIT.value)
        order.left, order.right, order.ticks = MOVE_LEFT[move], MOVE_RIGHT[move], MOVE_TICKS[move]
        order.command = int(action[0]) - move
    else:
        order.left = WHEEL_SPEEDS[int(action[AT.left])]
        order.right = WHEEL_SPEEDS[int(action[AT.right])]
        order.ticks, order.command = STEP_TICKS, int(action[AT.command])


@kernel
def submit_continuous(game: Game, seat: int, action: Array) -> None:
    order, highest = game.order, 0.0
    order.left, order.right = action[AT.left], action[AT.right]
    order.ticks, order.command = STEP_TICKS, Command.NONE
    for part in range(AT.command, len(action)):
        if action[part] > highest:
            order.command, highest = part - AT.command + 1, action[part]


@kernel
def place_in_cm(robot: Robot) -> tuple[int, int]:
    return round(robot.x * 100), round(robot.z * 100)


@kernel
def kind_in_reach(
    rules: Rules, robot: Robot, near_tokens: Array, tokens: Table[Token], sightings: Table[Sighting]
) -> int:
    """The kind of the nearest seen token that a report from here would match, or NONE."""
    for index in near_tokens:
        if sightings[index].is_seen and not sightings[index].reported:
            x_cm, z_cm = place_in_cm(robot)
            if match_distance(tokens[index], robot, x_cm, z_cm, rules.reach_m) < math.inf:
                return tokens[index].kind
    return NONE


@kernel
def can_exit(rules: Rules, tiles: Table[Tile], robot: Robot, referee: Referee) -> bool:
    """Whether `E` would earn the exit bonus now."""
    floor, _, _ = floor_at(rules, tiles, robot.x, robot.z)
    return earns_exit_bonus(referee, floor)


@kernel
def first_command(rules: Rules, mask: Array) -> int:
    """The commands end every mask."""
    return len(mask) - Command.LACK_OF_PROGRESS.value - rules.is_raw


@kernel
def mask_moves_and_exit(mask: Array, rules: Rules, is_way_open: bool, earns_bonus: bool) -> None:
    if rules.is_on_grid:
        mask[Move.FORWARD.value] = is_way_open
        mask[Move.WAIT.value] = rules.is_raw or rules.battery_drain > 0
    mask[first_command(rules, mask) + Command.EXIT.value] = rules.is_raw or earns_bonus


@kernel
def mask_reports(mask: Array, rules: Rules, stopped_ticks: int, in_reach: int) -> None:
    """Allow only a report that the referee would hear, and that would match a seen token."""
    is_heard = not rules.is_raw or stopped_ticks + 1 >= REPORT_TICKS
    first_report = first_command(rules, mask) + Command.REPORT_H.value
    for kind in range(KINDS):
        mask[first_report + kind] = is_heard and kind == in_reach


@kernel
def mask_by_tokens(game: Game, seat: int, mask: Array) -> None:
    rules, robot, referee = game.rules, game.robot, game.referee
    earns_bonus = can_exit(rules, game.tiles, robot, referee)
    mask_moves_and_exit(mask, rules, game.navigation.is_way_ahead_open, earns_bonus)
    near_tokens = game.near_tokens[: game.senses.near_tokens]
    in_reach = kind_in_reach(rules, robot, near_tokens, game.tokens, game.sightings)
    mask_reports(mask, rules, referee.stopped_ticks, in_reach)


@kernel
def mask_for_cameras(game: Game, seat: int, mask: Array) -> None:
    """Leave all reports allowed, since reading the tokens is then the learner's job."""
    earns_bonus = can_exit(game.rules, game.tiles, game.robot, game.referee)
    mask_moves_and_exit(mask, game.rules, game.navigation.is_way_ahead_open, earns_bonus)


#: By observation. The others get no mask, since it would tell them of the map or the tokens.
MASKS = {"sensors": mask_by_tokens, "features": mask_by_tokens, "camera": mask_for_cameras}


def action_form(config: MazeConfig, is_on_grid: bool) -> ActionForm:
    commands = command_count(config)
    if config.actions == "continuous":
        layout = continuous_layout(commands)
        return ActionForm(layout.space(), submit_continuous, idle=np.zeros(layout.size))
    mask = MASKS.get(config.observation, no_mask)
    names = [command.name for command in Command][:commands]
    if is_on_grid:
        moves = [move.name for move in Move] + names[1:]
        return ActionForm(
            spaces.Discrete(len(moves)), submit_discrete, Move.WAIT, mask, names=[moves]
        )
    flat = [(*wheels, Command.NONE.value) for wheels in FLAT_WHEELS.values()]
    return ActionForm(
        spaces.MultiDiscrete([WHEEL_CHOICES, WHEEL_CHOICES, commands]),
        submit_discrete,
        [STOP, STOP, Command.NONE],
        mask,
        flat + [(STOP, STOP, command) for command in range(commands)],
        names=((), (), names),
        flat_names=[*FLAT_WHEELS, "STAND", *names[1:]],
    )


def as_continuous(actions: Array, commands: int) -> Array:
    """Turn rows of discrete actions into the continuous ones that do the same."""
    is_sent = actions[:, [AT.command]] == np.arange(1, commands)
    wheels = looked_up(WHEEL_SPEEDS, actions[:, : AT.command])
    return np.hstack([wheels, np.where(is_sent, 1, -1)]).astype(np.float32)
