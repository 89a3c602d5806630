"""How a seat's action gets into the game, and which actions are masked."""

import itertools

import numpy as np
from gymnasium import spaces

from ..core.jit import inline_kernel
from ..core.records import Array
from ..core.world import ActionForm
from .rules import is_heading, is_on_gold, may_leave
from .state import Action, Game
from .wheels.body import MEDIUM_DUTY, MOST_DUTY, SLOW_DUTY, Command, Drive

ACTIONS = len(Action)

# NanoBot on its wheels takes a duty for each motor, counted from the lowest, and a command.
STOP = MOST_DUTY
DUTIES = 2 * MOST_DUTY + 1
FLAT_DUTIES = (-MEDIUM_DUTY, -SLOW_DUTY, -30, 0, 30, SLOW_DUTY, MEDIUM_DUTY)


@inline_kernel
def submit(game: Game, seat: int, action: Array) -> None:
    game.players[seat].action = int(action[0])


@inline_kernel
def write_mask(
    mask: Array, is_wumpus: bool, has_arrow: bool, is_on_gold: bool, may_leave: bool
) -> None:
    """Mask the actions that would be answered with `notAllowed`."""
    if is_wumpus:
        for action in range(ACTIONS):
            mask[action] = is_heading(action)
    else:
        mask[Action.SHOOT.value] = has_arrow
        mask[Action.PICK_UP_GOLD.value] = is_on_gold
        mask[Action.LEAVE.value] = may_leave


@inline_kernel
def mask_actions(game: Game, seat: int, mask: Array) -> None:
    player = game.players[seat]
    leaves = may_leave(game.rules, player)
    write_mask(mask, player.is_wumpus, player.has_arrow, is_on_gold(player), leaves)


def action_form() -> ActionForm:
    # Picking up nothing is the one action that leaves both a hunter and a wumpus as they are.
    names = [[action.name for action in Action]]
    return ActionForm(
        spaces.Discrete(ACTIONS), submit, Action.PICK_UP_GOLD, mask_actions, names=names
    )


@inline_kernel
def submit_duties(drive: Drive, seat: int, action: Array) -> None:
    for index, side in enumerate(drive.sides):
        side.duty = action[index] - STOP
    drive.body.command = int(action[2])


@inline_kernel
def submit_fractions(drive: Drive, seat: int, action: Array) -> None:
    """Each motor gets a share of the largest duty. The last part asks or, near 1, shoots."""
    for index, side in enumerate(drive.sides):
        side.duty = action[index] * MOST_DUTY
    drive.body.command = int(action[2] > 0) + int(action[2] > 0.9)


def as_fractions(actions: Array) -> Array:
    """Turn the robot's discrete actions into continuous ones."""
    return ((actions - [STOP, STOP, 0]) / [MOST_DUTY, MOST_DUTY, Command.SHOOT]).astype(np.float32)


def drive_form(is_continuous: bool) -> ActionForm:
    """Nothing is masked: a shot with no arrow does nothing."""
    if is_continuous:
        return ActionForm(spaces.Box(-1, 1, (3,), np.float32), submit_fractions, (0, 0, 0))
    pairs = itertools.product(FLAT_DUTIES, repeat=2)
    flat = [(STOP + left, STOP + right, Command.NONE) for left, right in pairs]
    flat += [(STOP, STOP, Command.ASK), (STOP, STOP, Command.SHOOT)]
    space = spaces.MultiDiscrete([DUTIES, DUTIES, len(Command)])
    duties = [f"{duty:+}" for duty in range(-MOST_DUTY, MOST_DUTY + 1)]
    names = duties, duties, [command.name for command in Command]
    flat_names = [f"{left - STOP:+} {right - STOP:+}" for left, right, _ in flat[:-2]]
    flat_names += [Command.ASK.name, Command.SHOOT.name]
    idle = STOP, STOP, Command.NONE
    return ActionForm(space, submit_duties, idle, flat=flat, names=names, flat_names=flat_names)
