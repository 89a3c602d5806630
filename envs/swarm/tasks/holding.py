"""What the tasks with a success have in common: the swarm must hold what it has reached for 5 s."""

from ...core.jit import kernel
from ..state import TICKS_PER_S, Counters

HOLD_TICKS = 5 * TICKS_PER_S
SUCCESS_REWARD = 10.0


@kernel
def is_held(counters: Counters, is_reached: bool) -> bool:
    """Count one tick of holding, or start again. Tell whether it has been long enough."""
    counters.ticks_held = counters.ticks_held + 1 if is_reached else 0
    return counters.ticks_held >= HOLD_TICKS


@kernel
def has_succeeded(counters: Counters) -> bool:
    return counters.success_tick > 0
