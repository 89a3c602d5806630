"""Saved states, for planners that try moves and go back."""

import pickle
import zlib
from dataclasses import dataclass
from typing import Any

import numpy as np

from ....errors import BotyardError, brief
from ..records import Array


@dataclass(frozen=True, repr=False)
class Snapshot:
    """A copy of everything that decides how a batch goes on.

    Kernels check no bounds, so an edited state could crash them. A snapshot is therefore opaque,
    and sealed with a checksum. It can be copied, compared and pickled.
    """

    _kind: int
    _arrays: tuple[bytes, ...]
    _memories: bytes  # of the policies that play other seats
    _seal: int


def checksum(*parts: bytes) -> int:
    running = 0
    for part in parts:
        running = zlib.crc32(part, running)
    return running


def take(arrays: list[Array], memories: list[Any], kind: int) -> Snapshot:
    copies, pickled = tuple(array.tobytes() for array in arrays), pickle.dumps(memories)
    return Snapshot(kind, copies, pickled, checksum(*copies, pickled))


def restore(snapshot: Snapshot, arrays: list[Array], kind: int) -> list[Any]:
    """Copy a snapshot into `arrays`, and return the policies' memories."""
    if not isinstance(snapshot, Snapshot):
        raise BotyardError(f"set_state takes what get_state returned, not {brief(snapshot)}")
    if snapshot._kind != kind:
        raise BotyardError("this state is from an env with another id, options or number of rows")
    if checksum(*snapshot._arrays, snapshot._memories) != snapshot._seal:
        raise BotyardError("this state has been edited; to set up a position, pass stage= instead")
    for array, data in zip(arrays, snapshot._arrays, strict=True):
        array.reshape(-1).view(np.uint8)[:] = np.frombuffer(data, np.uint8)
    return pickle.loads(snapshot._memories)
