"""From a network's outputs to an env's actions."""

from typing import Any

import numpy as np
from gymnasium import spaces

from ..envs.core.engine.actions import bounds, choices, mask_size
from ..envs.core.records import Array
from ..envs.core.world import World
from ..errors import BotyardError

MASKED_LOGIT = -1e4  # added to the logit of a choice that is ruled out


class ActionDecoder:
    """Turns a network's outputs into the env's actions.

    A discrete action has a logit for each allowed value of each part that has several. A continuous
    one has a mean for each part. A *pick* is what the network chose: for a discrete part, an index
    into its allowed values.

    Args:
        world: In the forms that the actions are to have.
        values: For each discrete part, the values allowed. None is all.
        is_flat: The network picks one of the world's flat actions, which is then its only part.
    """

    def __init__(
        self, world: World[Any], values: tuple[tuple[int, ...], ...] | None, is_flat: bool = False
    ) -> None:
        self.space = space = world.action_form_in_use().space
        self.is_discrete = not isinstance(space, spaces.Box)
        self.low, self.high = bounds(space)
        if is_flat and not isinstance(space, spaces.MultiDiscrete):
            raise BotyardError(f"flat is for actions of several discrete parts, not {space}")
        self._flat_world = world.with_forms({"actions": "flat"}) if is_flat else None
        table = self._flat_world.flat_actions() if self._flat_world else None
        self._table = None if table is None else table.astype(np.int64)
        whole = self._whole_values()
        if values is not None and not (
            len(values) == len(whole) > 0
            and all(some and set(some) <= set(every) for some, every in zip(values, whole))
        ):
            raise BotyardError(f"its choices are not those of {space}")
        self.values = [np.array(part) for part in values or whole]
        self.learned_parts = [part for part, some in enumerate(self.values) if len(some) > 1]
        self.sizes = [len(self.values[part]) for part in self.learned_parts]
        self.outputs = sum(self.sizes) if self.is_discrete else len(self.low)
        self._edges = np.cumsum([0, *self.sizes]).tolist()
        self._fixed = np.array([some[0] for some in self.values], np.int64)
        self.penalties = self._penalties_by_choice()

    def _whole_values(self) -> list[list[int]]:
        if self._table is not None:
            fits = ((self.low <= self._table) & (self._table <= self.high)).all(axis=1)
            return [np.flatnonzero(fits).tolist()]
        spans = zip(self.low, self.high) if self.is_discrete else ()
        return [list(range(int(low), int(high) + 1)) for low, high in spans]

    def _penalties_by_choice(self) -> Array:
        """For each flag of the env's mask, what clearing it adds to each output."""
        penalties = np.zeros((mask_size(self.space), self.outputs), np.float32)
        if isinstance(self.space, spaces.Box):
            return penalties
        starts = np.cumsum(choices(self.space)) - choices(self.space) - self.low.astype(int)
        outputs = ((part, value) for part in self.learned_parts for value in self.values[part])
        for output, (part, value) in enumerate(outputs):
            flags = starts[part] + value if self._table is None else starts + self._table[value]
            penalties[flags, output] = MASKED_LOGIT
        return penalties

    def mask_logits(self, mask: Array) -> Array:
        """Return what to add to the logits, to rule out what a flat action mask forbids."""
        return (~mask).astype(np.float32) @ self.penalties

    def best(self, outputs: Array) -> Array:
        """Return the likeliest picks."""
        if not self.is_discrete:
            return outputs
        picks = np.empty((len(outputs), len(self.sizes)), np.int64)
        for column, (first, stop) in enumerate(zip(self._edges, self._edges[1:])):
            picks[:, column] = outputs[:, first:stop].argmax(axis=1)
        return picks

    def actions(self, picks: Array) -> Array:
        if not self.is_discrete:
            return picks.clip(self.low, self.high).astype(self.space.dtype)
        actions = np.empty((len(picks), len(self.values)), np.int64)
        actions[:] = self._fixed
        for column, part in enumerate(self.learned_parts):
            actions[:, part] = self.values[part][picks[:, column]]
        return actions if self._table is None else self._table[actions[:, 0]]

    def picks(self, actions: Array) -> Array:
        """The inverse of `actions`, with -1 for a value that is not allowed."""
        if not self.is_discrete:
            return actions
        if self._flat_world:
            actions = self._flat_world.flat_choices(actions)[:, None]
        matches = [actions[:, [part]] == self.values[part] for part in self.learned_parts]
        return np.stack([np.where(m.any(axis=1), m.argmax(axis=1), -1) for m in matches], axis=1)
