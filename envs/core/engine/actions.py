"""Checking actions before they reach kernels, which check no bounds."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from itertools import starmap
from typing import Any

import numpy as np
from gymnasium import spaces

from ....errors import BotyardError, brief
from ..actions import ActionSpace, bounds
from ..jit import Job, Loop, bind, kernel
from ..records import Array
from .threads import ThreadPool

WHOLE_NUMBERS = (int, np.int64)
STRETCH = 64  # actions that are checked at once
WORTH_SHARING = 200_000  # fewer values are checked sooner than a thread wakes


@kernel
def first_fault(is_discrete: bool, values: Array, lows: Array, highs: Array) -> int:
    """Clip continuous values in place. Return the index of a bad value, or -1.

    The limits are repeated for many actions, so that a stretch is checked by vector instructions.
    """
    for start in range(0, len(values), len(lows)):
        stretch, is_fine = values[start : start + len(lows)], True
        for index in range(len(stretch)):
            is_fine &= is_allowed(is_discrete, stretch[index], lows[index], highs[index])
        for index in range(0 if is_fine else len(stretch)):
            if not is_allowed(is_discrete, stretch[index], lows[index], highs[index]):
                return start + index
        for index in range(0 if is_discrete else len(stretch)):
            stretch[index] = min(max(stretch[index], lows[index]), highs[index])
    return -1


@kernel
def is_allowed(is_discrete: bool, value: float, low: float, high: float) -> bool:
    if is_discrete:
        return (low <= value) & (value <= high) & (value == np.floor(value))
    return abs(value) < math.inf


class RefusedActionError(BotyardError):
    """Raised by a loop, which cannot say more. `ActionValidator.write` can."""


@kernel
def accept_rows(_: None, arguments: tuple[Any, ...], job: Job) -> None:
    is_discrete, lows, highs, given, actions = arguments
    for row in range(job.first, job.stop):
        for index in range(actions.shape[1]):
            actions[row, index] = given[row, index]
        if first_fault(is_discrete == 1, actions[row], lows, highs) >= 0:
            raise RefusedActionError("an action is outside its space")


def as_numbers(actions: Any, space: ActionSpace) -> Array:
    try:
        given = np.asarray(actions)
    except (ValueError, TypeError):
        given = np.asarray(None)
    if given.dtype.kind not in "iufb":
        raise BotyardError(f"an action must be numbers in {space}, not {brief(actions)}")
    return given


def wrong_shape(given: Sequence[int], wanted: Sequence[int], space: ActionSpace) -> BotyardError:
    return BotyardError(
        f"the action has shape {tuple(given)}, but must have shape {tuple(wanted)}; "
        f"one seat's space is {space}"
    )


def accepting(space: ActionSpace, given: Array, buffer: Array) -> Loop:
    """Return a loop that lets good actions into a buffer. Both arrays are (rows, seats, parts)."""
    is_discrete, limits = not isinstance(space, spaces.Box), np.tile(bounds(space), STRETCH)
    rows = given.reshape(len(given), -1), buffer.reshape(len(given), -1)
    return Loop(accept_rows, None, (int(is_discrete), *limits, *rows))


class ActionValidator:
    """Lets only good actions into a buffer of floats."""

    def __init__(
        self,
        space: ActionSpace,
        buffer: Array,
        leading: tuple[int, ...],
        threads: ThreadPool | None = None,
    ) -> None:
        """`leading` is the shape in which the caller hands over the buffer's actions."""
        self._space, self._buffer = space, buffer
        self._limits = bounds(space)
        self._shaped = buffer.reshape((*leading, *(space.shape or ())))
        self._is_discrete = not isinstance(space, spaces.Box)
        lows, highs = np.tile(self._limits, STRETCH)
        self._first_fault = bind(first_fault, self._is_discrete, buffer.reshape(-1), lows, highs)
        self._threads = (
            threads if threads and threads.size > 1 and buffer.size >= WORTH_SHARING else None
        )
        cuts = self._threads.shares(len(self._shaped)) if self._threads else []
        self._shares = [
            (rows, bind(first_fault, self._is_discrete, self._shaped[rows].ravel(), lows, highs))
            for rows in starmap(slice, cuts)
        ]
        # One discrete action is checked faster in Python than a kernel can be called.
        is_scalar = self._is_discrete and not self._shaped.shape
        self._low, self._high = map(int, self._limits[:, 0]) if is_scalar else (1, 0)

    def write(self, actions: Any) -> None:
        if type(actions) in WHOLE_NUMBERS and self._low <= actions <= self._high:
            self._shaped[()] = actions
            return
        given = as_numbers(actions, self._space)
        if given.shape != self._shaped.shape:
            raise wrong_shape(given.shape, self._shaped.shape, self._space)
        if self._threads and all(
            self._threads.run([partial(self._take, given, *s) for s in self._shares])
        ):
            return
        self._shaped[...] = given
        fault = self._first_fault()
        if fault >= 0:
            self._shaped[...] = self._limits[0].reshape(self._space.shape or ())  # keep it harmless
            raise self._refusal(given, fault)

    def _take(self, given: Array, rows: slice, find_fault: Callable[[], int]) -> bool:
        self._shaped[rows] = given[rows]
        return find_fault() < 0

    def _refusal(self, given: Array, fault: int) -> BotyardError:
        index = [int(axis) for axis in np.unravel_index(fault, given.shape)]
        low, high = self._limits[:, fault % self._limits.shape[1]]
        allowed = f"a whole number from {low:g} to {high:g}" if self._is_discrete else "finite"
        return BotyardError(f"action{index or ''} must be {allowed}, not {given.flat[fault]}")
