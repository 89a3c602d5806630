"""Saved states, for planners that try moves and go back."""

import copy
import zlib
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ...errors import BotyardError, brief
from .records import Array


@dataclass(frozen=True, eq=False)
class Snapshot:
    """A copy of everything that decides how a batch goes on.

    Kernels check no bounds, so an edited state could crash them. A snapshot is therefore sealed
    with a checksum: it can be read, copied and pickled, but not changed.
    """

    #: The world's state by name, each array with a leading row axis.
    arrays: dict[str, Array]
    _memories: list[Any] = field(repr=False)
    _kind: int = field(repr=False)
    _seal: int = field(repr=False)


def checksum(value: Any, running: int = 0) -> int:
    """Sum up nested tuples and lists of arrays and text. Other objects count only by type."""
    if isinstance(value, tuple | list):
        for item in value:
            running = checksum(item, running)
        return running
    if isinstance(value, np.ndarray) and not value.dtype.hasobject:
        return zlib.crc32(value.tobytes(), zlib.crc32(repr(value.shape).encode(), running))
    return zlib.crc32((value if isinstance(value, str) else type(value).__name__).encode(), running)


def take(arrays: dict[str, Array], memories: list[Any], kind: int) -> Snapshot:
    copies = {name: array.copy() for name, array in arrays.items()}
    for array in copies.values():
        array.flags.writeable = False
    memories = copy.deepcopy(memories)
    return Snapshot(copies, memories, kind, checksum([*copies.items(), memories], kind))


def restore(snapshot: Snapshot, arrays: dict[str, Array], kind: int) -> list[Any]:
    """Copy a snapshot into `arrays`, and return copies of the policies' memories."""
    if not isinstance(snapshot, Snapshot):
        raise BotyardError(f"set_state takes what get_state returned, not {brief(snapshot)}")
    if snapshot._kind != kind:
        raise BotyardError("this state is from an env with another id, options or number of rows")
    if checksum([*snapshot.arrays.items(), snapshot._memories], kind) != snapshot._seal:
        raise BotyardError("this state has been edited; to set up a position, pass stage= instead")
    for name, array in arrays.items():
        array[...] = snapshot.arrays[name]
    return copy.deepcopy(snapshot._memories)
