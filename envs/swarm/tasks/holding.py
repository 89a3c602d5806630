"""What the tasks with a success have in common: the swarm must hold what it has reached for 5 s."""

from typing import Any

from ...core.jit import inline_kernel, kernel
from ...core.records import Record
from ..state import TICKS_PER_S

HOLD_TICKS = 5 * TICKS_PER_S
SUCCESS_REWARD = 10.0


class Hold(Record):
    ticks: int
    success_tick: int  # 0 until the swarm has succeeded


@kernel
def is_held(hold: Hold, is_reached: bool) -> bool:
    """Count one tick of holding, or start again. Tell whether it has been long enough."""
    hold.ticks = hold.ticks + 1 if is_reached else 0
    return hold.ticks >= HOLD_TICKS


@kernel
def has_succeeded(hold: Hold) -> bool:
    return hold.success_tick > 0


@inline_kernel
def until_success(game: Any, seat: int) -> bool:
    """`in_game` for both street tasks, whose settings say whether a success ends the episode."""
    return not (game.settings.ends_on_success and has_succeeded(game.hold))
