"""Flat actions: one small `Discrete` space over a table of a world's own actions."""

import functools
import itertools
from typing import Any

import numpy as np
from gymnasium import spaces

from ...errors import BotyardError
from .jit import Kernel, kernel
from .records import Array

MOST_FLAT_ACTIONS = 256


def every_action(space: spaces.Space[Any]) -> Array:
    """List a space's actions. A continuous part takes its lowest, middle and highest value."""
    if isinstance(space, spaces.Box):
        parts = np.linspace(space.low.ravel(), space.high.ravel(), 3).T.tolist()
    else:
        assert isinstance(space, spaces.MultiDiscrete)
        parts = [range(low, low + n) for low, n in zip(space.start.ravel(), space.nvec.ravel())]
    if np.prod([float(len(part)) for part in parts]) > MOST_FLAT_ACTIONS:
        raise BotyardError(
            f"actions='flat' takes at most {MOST_FLAT_ACTIONS} actions, and {space} has more; "
            "the world must list some in its ActionForm's flat"
        )
    return np.array(list(itertools.product(*parts)), float)


@functools.cache
def submit_from(table: tuple[tuple[float, ...], ...], submit: Kernel) -> Kernel:
    """Return a kernel that submits the row of `table` that a flat action names."""
    rows = np.array(table, float)

    @kernel
    def submit_flat(game: Any, seat: int, action: Array) -> None:
        submit(game, seat, rows[int(action[0])])

    return submit_flat


def nearest_rows(table: Array, actions: Array) -> Array:
    """Return the index of each action's nearest row. Each part counts by its share of its span."""
    spans = np.maximum(np.ptp(table, axis=0), 1e-9)
    gaps = np.abs(actions.reshape(-1, 1, table.shape[1]) - table) / spans
    return gaps.sum(axis=2).argmin(axis=1)
