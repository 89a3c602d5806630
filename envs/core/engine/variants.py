"""The state of a simulation whose rows play variants of a world, with arrays of different sizes.

Each row has a block of bytes, which is cut into arrays as its variant's blueprint says. Arrays that
no row writes are kept once, however many variants have them.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..jit import MixedState, kernel
from ..records import Array, Blueprint, allocate, require_memory
from ..world import World

ALIGNMENT = 16


def mixed_state(worlds: Sequence[World[Any]], rows: int) -> MixedState:
    """Allocate for some rows, which all begin in the first variant."""
    blueprints = [world.blueprint() for world in worlds]
    most_axes = max(len(item.shape) for item in blueprints[0])
    places = np.zeros((len(worlds), len(blueprints[0]), 2 + most_axes), np.int64)
    fresh = np.zeros((len(worlds), 2), np.int64)
    constants = _Constants()
    for variant, blueprint in enumerate(blueprints):
        block = b""
        for place, item in zip(places[variant], blueprint):
            data = _first_bytes(item)
            place[:2] = item.is_shared, constants.add(data) if item.is_shared else len(block)
            place[2 : 2 + len(item.shape)] = item.shape
            block += b"" if item.is_shared else data
        shapes = tuple(item.shape for item in blueprint if not item.is_shared)
        fresh[variant] = constants.add(block, shapes), len(block)
    width = int(fresh[:, 1].max())
    require_memory(rows * width, f"a batch of {rows:,} envs")
    template = allocate(
        blueprints[0]._make(Blueprint(i.dtype, (1,) * len(i.shape)) for i in blueprints[0]), 1
    )
    state = MixedState(
        template,
        np.zeros((rows, width), np.uint8),
        constants.array(),
        places,
        fresh,
        np.zeros(rows, np.int64),
    )
    state.blocks[:, : fresh[0, 1]] = state.constants[fresh[0, 0] : fresh[0].sum()]
    return state


def row_bytes(state: Any, blueprint: Any) -> Array:
    """Lay out the rows of a plain state as blocks."""
    parts = [array for array, item in zip(state, blueprint) if not item.is_shared]
    flat = [array.reshape(len(array), -1).view(np.uint8) for array in parts]
    return np.hstack([np.pad(part, ((0, 0), (0, -part.shape[1] % ALIGNMENT))) for part in flat])


@kernel
def keep_variant(state: Any, row: int, variant: int) -> None:
    """A plain state has only one."""


@kernel
def enter_variant(state: MixedState, row: int, variant: int) -> None:
    """Give a row the arrays of a variant, as they are when they have just been allocated.

    If its last variant has the same fresh block, it keeps its own, as from one episode to the next.
    """
    start, size = state.fresh[variant, 0], state.fresh[variant, 1]
    is_alike = state.fresh[state.variants[row], 0] == start
    state.variants[row] = variant
    if not is_alike:
        block, fresh = state.blocks[row], state.constants[start : start + size]
        for index in range(len(fresh)):
            block[index] = fresh[index]


def _first_bytes(item: Blueprint) -> bytes:
    array = np.zeros(item.shape, item.dtype)
    if item.value is not None:
        array[...] = item.value
    return array.tobytes() + bytes(-array.nbytes % ALIGNMENT)


class _Constants:
    def __init__(self) -> None:
        self._offsets: dict[tuple[bytes, Any], int] = {}
        self._size = 0

    def add(self, data: bytes, shapes: Any = None) -> int:
        """Return the data's offset. Equal data shares one, unless it is cut into other shapes."""
        if (data, shapes) not in self._offsets:
            self._offsets[data, shapes] = self._size
            self._size += len(data)
        return self._offsets[data, shapes]

    def array(self) -> Array:
        return np.frombuffer(b"".join(data for data, _ in self._offsets), np.uint8).copy()
