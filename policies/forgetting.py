"""Noticing a caller who throws a policy's memory away at every step."""

import weakref
from typing import Any

import numpy as np

from ..envs.core.records import Array

#: A loop is told from a few separate first steps by dropping this many memories in a row.
MOST_DROPPED = 2


class DroppedMemories:
    """Counts the memories in a row that were handed out, and then freed without coming back."""

    def __init__(self) -> None:
        self._handed_out: list[weakref.ref[Array]] = []
        self._last_obs: Array | None = None
        #: The last state, held for a caller who marks where episodes start but drops it.
        self.held: Any = None

    def is_forgetting(self, obs: Array, state: Any, starts: Any) -> bool:
        """Take note of a call, and say whether it is a step of a loop that keeps no memory."""
        if state is not None or (starts is not None and np.all(starts)):
            self._handed_out, self._last_obs = [], None
            return False
        last, self._last_obs = self._last_obs, obs.copy()
        has_moved = last is not None and last.shape == obs.shape and (last != obs).any()
        return bool(has_moved) and sum(ref() is None for ref in self._handed_out) >= MOST_DROPPED

    def hand_out(self, state: tuple[Array, ...]) -> None:
        """Watch the memory that the call just noted returns."""
        if self._last_obs is not None:
            self._handed_out = [*self._handed_out[-MOST_DROPPED:], weakref.ref(state[0])]

    def __reduce__(self) -> tuple[Any, ...]:
        return DroppedMemories, ()
