"""The device's copies of a batch's arrays.

The ordinary batch lays out the arrays, and gives them their first values. Once an array has been
copied, the device has the true values, and the host's are out of date until they are downloaded.
"""

import weakref
from collections.abc import Iterable
from typing import Any

import numpy as np
import torch
from torch import Tensor

from .....errors import BotyardError
from ...records import Array
from .card import Card

WIDEST_ITEM = 16


def torch_type(dtype: Any) -> torch.dtype:
    """Torch can hardly compute with unsigned words, so they are held as signed ones."""
    return getattr(torch, np.dtype(np.int64 if dtype == np.uint64 else dtype).name)


class Memory:
    """Views of one array share one copy, which lasts as long as the array does."""

    def __init__(self, card: Card) -> None:
        self._card = card
        self._copies: dict[int, tuple[weakref.ref[Array], Tensor]] = {}
        self._constants: dict[tuple[Any, ...], Array] = {}

    def address(self, array: Array) -> int:
        copy, offset = self._place(array)
        return copy.data_ptr() + offset

    def tensor(self, array: Array) -> Tensor:
        """Return the view of the device's copy that is like an array of numbers."""
        copy, offset = self._place(array)
        strides = [stride // array.itemsize for stride in array.strides]
        items = copy.view(torch_type(array.dtype))
        return items.as_strided(array.shape, strides, offset // array.itemsize)

    def constant(self, values: Array) -> Tensor:
        """Return some values on the device. They are copied once, so a graph can use them."""
        key = values.dtype, values.shape, values.tobytes()
        if key not in self._constants:
            self._constants[key] = np.array(values, order="C")
        return self.tensor(self._constants[key])

    def download(self, arrays: Iterable[Array] | None = None) -> None:
        """Bring some arrays up to date on the host, or all."""
        for host, copy in self._pairs(arrays):
            host.copy_(copy)

    def upload(self, arrays: Iterable[Array] | None = None) -> None:
        for host, copy in self._pairs(arrays):
            copy.copy_(host)

    def require_no_capture(self) -> None:
        if self._card.is_capturing():
            raise BotyardError(
                "this call copies between the host and the GPU, so a graph cannot capture it; "
                "step, state and expert_action do so only the first time, so call them once before"
            )

    def _pairs(self, arrays: Iterable[Array] | None) -> list[tuple[Tensor, Tensor]]:
        self.require_no_capture()
        owners = [ref() for ref, _ in [*self._copies.values()]] if arrays is None else arrays
        known = (_owner(each) for each in owners if each is not None)
        pairs = ((_bytes(each), self._place(each)[0]) for each in known if each.flags.writeable)
        return [(host, copy[: len(host)]) for host, copy in pairs]

    def _place(self, array: Array) -> tuple[Tensor, int]:
        owner, copies = _owner(array), self._copies
        if (key := id(owner)) not in copies:
            self.require_no_capture()
            copies[key] = weakref.ref(owner, lambda _: copies.pop(key)), self._copy(owner)
        return copies[key][1], array.ctypes.data - owner.ctypes.data if array.size else 0

    def _copy(self, owner: Array) -> Tensor:
        size = owner.nbytes + WIDEST_ITEM - owner.nbytes % WIDEST_ITEM  # so any type can view it
        try:
            with torch.inference_mode(False):  # or it could be written only in that mode
                copy = torch.empty(size, dtype=torch.uint8, device=self._card.name)
        except torch.cuda.OutOfMemoryError:
            raise BotyardError(
                f"the batch does not fit in the GPU's {self._card.memory_bytes // 10**6:,} MB of "
                "memory, beside what else is there; make it with fewer envs"
            ) from None
        copy[: owner.nbytes].copy_(_bytes(owner if owner.flags.writeable else owner.copy("K")))
        return copy


def _owner(array: Array) -> Array:
    while isinstance(array.base, np.ndarray):
        array = array.base
    return array


def _bytes(owner: Array) -> Tensor:
    """An array that owns its memory has no gaps, whatever the order of its axes."""
    return torch.from_numpy(owner.ravel("K").view(np.uint8))
