"""From a network's outputs to an env's actions."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from gymnasium import spaces

from ..envs.core.actions import ActionSet, bounds, choices
from ..envs.core.layout import Layout
from ..envs.core.records import Array
from ..errors import BotyardError

MASKED_LOGIT = -1e4  # added to the logit of a choice that is ruled out


class OwnMask:
    """Some flags of the mask that a stored network was trained under, in place of its world's.

    A network learns nothing of an action where it is masked, so it cannot be given another mask.

    Args:
        rules: A run's `own_mask`. Each is a flag of the world's mask, and some (field, index,
            weight) of the network's inputs. The action is allowed where their sum is above 0.
        layout: Names the inputs.
        actions: The set that the masks are for.
    """

    def __init__(self, rules: Sequence[Any], layout: Layout, actions: ActionSet) -> None:
        needs = actions.mask_rules(False)[0] if rules else np.zeros(0)
        try:
            self._rules = [
                (
                    np.flatnonzero(needs[flag]).tolist(),
                    [(range(layout.size)[layout[f]][at], float(w)) for f, at, w in terms],
                )
                for flag, terms in rules
            ]
        except (LookupError, TypeError, ValueError):
            raise BotyardError("its own_mask is damaged") from None

    def __call__(self, mask: Any, inputs: Any) -> Any:
        """Change rows of a mask in place, and return them. They may be arrays or tensors."""
        for columns, terms in self._rules:
            total = sum(weight * inputs[:, at] for at, weight in terms)
            for column in columns:
                mask[:, column] = total > 0
        return mask


class ActionDecoder:
    """Turns the outputs of a network, which picks from one set of actions, into another's actions.

    Args:
        own: The set that it was trained on.
        given: The set of the env that it plays in: the same, or one that `own` was made from.
    """

    def __init__(self, own: ActionSet, given: ActionSet) -> None:
        self._own, self._given, self.space = own, given, given.space
        #: It has a logit for each value of each discrete part, or else a mean for each part.
        self.sizes = [] if isinstance(own.space, spaces.Box) else choices(own.space).tolist()
        self.is_discrete, (self.low, self.high) = bool(self.sizes), bounds(own.space)
        self.outputs = sum(self.sizes) or len(self.low)
        self._edges = np.cumsum([0, *self.sizes]).tolist()
        if not self.is_discrete:
            return
        is_flat = given.table is not None
        needs, is_allowed = own.mask_rules(is_flat)
        if given.values is not None:
            needs = np.eye(self.outputs, dtype=bool)
        #: For each flag of the env's mask, what clearing it adds to each output.
        self.penalties = needs * np.float32(MASKED_LOGIT)
        #: What is always added, for the actions that the env cannot take.
        self.offsets = ~is_allowed * np.float32(MASKED_LOGIT)
        self._given_rules = given.mask_rules(False) if given.is_reduced else None

    def given_mask(self, flags: Array) -> Array:
        """Turn rows of the world's own mask into what the env's `action_masks()` gives."""
        if self._given_rules is None:
            return flags > 0
        needs, is_allowed = self._given_rules
        return is_allowed & ~((flags == 0) @ needs)

    def mask_logits(self, mask: Array) -> Array:
        """Return what to add to the logits, to rule out what the env's mask forbids."""
        return (~mask).astype(np.float32) @ self.penalties

    def best(self, outputs: Array) -> Array:
        """Return the likeliest picks."""
        if not self.is_discrete:
            return outputs.clip(self.low, self.high)
        outputs = outputs + self.offsets
        picks = [outputs[:, first:stop].argmax(axis=1) for first, stop in pairwise(self._edges)]
        return np.stack(picks, axis=1) + self.low.astype(np.int64)

    def actions(self, picks: Array) -> Array:
        """Return rows of picks as the env takes them."""
        if self._given.values is None:
            is_flat = self._given.table is not None
            picks = self._own.unreduced(picks) if is_flat else self._own.expanded(picks)
        return picks.astype(self.space.dtype)
