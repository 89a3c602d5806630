"""Checking actions before they reach kernels, which check no bounds."""

import math
from typing import Any

import numpy as np
from gymnasium import spaces

from ...errors import BotyardError, brief
from .jit import bind, kernel
from .records import Array
from .world import ActionSpace

WHOLE_NUMBERS = (int, np.int64)


def bounds(space: ActionSpace) -> Array:
    """Return the lowest and the highest value of each part of an action, as two rows."""
    if isinstance(space, spaces.Box):
        return np.array([space.low.ravel(), space.high.ravel()], np.float64)
    low = np.ravel(space.start)
    return np.array([low, low + choices(space) - 1], np.float64)


def choices(space: spaces.Discrete[Any] | spaces.MultiDiscrete) -> Array:
    return np.ravel(space.n if isinstance(space, spaces.Discrete) else space.nvec)


def mask_size(space: ActionSpace) -> int:
    """SB3's flat mask has a flag per choice. A continuous action gets one per part, always set."""
    return space.low.size if isinstance(space, spaces.Box) else int(choices(space).sum())


@kernel
def first_fault(is_discrete: bool, actions: Array, limits: Array) -> int:
    """Clip continuous actions in place. Return the flat index of a bad value, or -1."""
    parts = actions.shape[1]
    for index in range(len(actions)):
        for part in range(parts):
            value, low, high = actions[index, part], limits[0, part], limits[1, part]
            if is_discrete:
                if not (low <= value <= high and value == int(value)):
                    return index * parts + part
            elif math.isfinite(value):
                actions[index, part] = min(max(value, low), high)
            else:
                return index * parts + part
    return -1


class ActionGate:
    """Lets only good actions into a buffer of floats."""

    def __init__(self, space: ActionSpace, buffer: Array, leading: tuple[int, ...]) -> None:
        """`leading` is the shape in which the caller hands over the buffer's actions."""
        self._space = space
        self._limits = bounds(space)
        self._shaped = buffer.reshape((*leading, *(space.shape or ())))
        flat = buffer.reshape(-1, self._limits.shape[1])
        self._is_discrete = not isinstance(space, spaces.Box)
        self._first_fault = bind(first_fault, self._is_discrete, flat, self._limits)
        # One discrete action is checked faster in Python than a kernel can be called.
        is_scalar = self._is_discrete and not self._shaped.shape
        self._low, self._high = map(int, self._limits[:, 0]) if is_scalar else (1, 0)

    def admit(self, actions: Any) -> None:
        if type(actions) in WHOLE_NUMBERS and self._low <= actions <= self._high:
            self._shaped[()] = actions
            return
        try:
            given = np.asarray(actions)
        except (ValueError, TypeError):
            given = np.asarray(None)
        if given.dtype.kind not in "iufb":
            raise BotyardError(f"an action must be numbers in {self._space}, not {brief(actions)}")
        if given.shape != self._shaped.shape:
            raise BotyardError(
                f"the action has shape {given.shape}, but must have shape {self._shaped.shape}; "
                f"one seat's space is {self._space}"
            )
        self._shaped[...] = given
        fault = self._first_fault()
        if fault >= 0:
            self._shaped[...] = self._limits[0].reshape(self._space.shape or ())  # keep it harmless
            raise self._refusal(given, fault)

    def _refusal(self, given: Array, fault: int) -> BotyardError:
        index = [int(axis) for axis in np.unravel_index(fault, given.shape)]
        low, high = self._limits[:, fault % self._limits.shape[1]]
        allowed = f"a whole number from {low:g} to {high:g}" if self._is_discrete else "finite"
        return BotyardError(f"action{index or ''} must be {allowed}, not {given.flat[fault]}")
