"""How a seat's action gets into the game, and which actions are masked."""

from gymnasium import spaces

from ..core.jit import inline_kernel
from ..core.records import Array
from ..core.world import ActionForm
from .rules import is_heading, is_on_gold, may_leave
from .state import Action, Game

ACTIONS = len(Action)


@inline_kernel
def submit(game: Game, seat: int, action: Array) -> None:
    game.players[seat].action = int(action[0])


@inline_kernel
def mask_actions(game: Game, seat: int, mask: Array) -> None:
    """Mask the actions that would be answered with `notAllowed`."""
    player = game.players[seat]
    if player.is_wumpus:
        for action in range(ACTIONS):
            mask[action] = is_heading(action)
    else:
        mask[Action.SHOOT.value] = player.has_arrow
        mask[Action.PICK_UP_GOLD.value] = is_on_gold(player)
        mask[Action.LEAVE.value] = may_leave(game.rules, player)


def action_form() -> ActionForm:
    # Picking up nothing is the one action that leaves both a hunter and a wumpus as they are.
    return ActionForm(spaces.Discrete(ACTIONS), submit, Action.PICK_UP_GOLD, mask_actions)
