"""Flat actions and choices, as loops before and after a world's own step."""

from typing import Any

import numpy as np

from ...actions import ActionSet, bounds, mask_size, no_mask
from ...jit import Job, Loop, kernel
from ...records import Array


@kernel
def expand_picks(_: None, arguments: tuple[Any, ...], job: Job) -> None:
    """An action is the sum of a row of `table` for each of its picks."""
    table, firsts, picks, actions = arguments
    for row in range(job.first, job.stop if job.tick == 0 else 0):
        for place in range(picks.shape[1]):
            action = actions[row, place]
            for column in range(len(firsts)):
                option = table[firsts[column] + int(picks[row, place, column])]
                for part in range(len(action)):
                    action[part] = option[part] + (action[part] if column else 0.0)


@kernel
def reduce_masks(_: None, arguments: tuple[Any, ...], job: Job) -> None:
    """An option is allowed unless it needs a flag that the world has cleared."""
    needs, is_allowed, flags, masks = arguments
    for row in range(job.first, job.stop if job.ticks_left == 0 else 0):
        for place in range(masks.shape[1]):
            mask, own = masks[row, place], flags[row, place]
            for option in range(len(mask)):
                mask[option] = is_allowed[option]
            for flag in range(len(own)):
                for option in range(0 if own[flag] else len(mask)):
                    mask[option] &= 1 - needs[flag, option]


class Choices:
    """The `picks` that some seats give, and the `mask` that they get.

    Where the set of actions is not reduced, these are the world's own arrays.

    Args:
        action_set: What the seats choose from.
        actions: For the world's `submit`, as (rows, seats, parts).
        flags: What the world's mask writes, as (rows, seats, flags).
    """

    def __init__(self, action_set: ActionSet, actions: Array, flags: Array) -> None:
        self.picks, self.mask = self._actions, self._flags = actions, flags
        self._expanding: tuple[Array, ...] = ()
        self._masking: tuple[Array, ...] = ()
        if not action_set.is_reduced:
            return
        space, (picks, parts) = action_set.space, action_set.options()
        self.picks = np.zeros((*actions.shape[:2], bounds(space).shape[1]))
        table = action_set.expanded(picks).astype(float)
        table[parts > 0] -= table[0]
        self._expanding = table, np.flatnonzero(np.diff(parts, prepend=-1))
        rules = action_set.mask_rules(action_set.has_flat_mask)
        needs, is_allowed = (part.astype(np.int8) for part in rules)
        self.mask = np.empty((*actions.shape[:2], mask_size(space)), np.int8)
        self.mask[:] = is_allowed
        self._masking = () if action_set.mask is no_mask else (needs, is_allowed)

    def expanding(self, is_compiled: bool = True) -> list[Loop]:
        arguments = (*self._expanding, self.picks, self._actions)
        return [Loop(expand_picks, None, arguments, is_compiled)] if self._expanding else []

    def masking(self, is_compiled: bool = True) -> list[Loop]:
        arguments = (*self._masking, self._flags, self.mask)
        return [Loop(reduce_masks, None, arguments, is_compiled)] if self._masking else []
