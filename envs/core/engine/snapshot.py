"""Saved states, for planners that try moves and go back."""

import pickle
import zlib
from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass
from typing import Any

import numpy as np

from ....errors import BotyardError, brief
from ..records import Array
from .players import Player


@dataclass(frozen=True, repr=False)
class Snapshot:
    """A copy of everything that decides how some rows go on.

    Kernels check no bounds, so an edited state could crash them. A snapshot is therefore opaque,
    and sealed with a checksum. It can be copied, compared and pickled.
    """

    _kind: int
    _rows: int
    _arrays: tuple[bytes, ...]
    _memories: bytes  # of the policies that play other seats
    _seal: int


def checksum(*parts: bytes) -> int:
    running = 0
    for part in parts:
        running = zlib.crc32(part, running)
    return running


def take(
    arrays: list[Array], players: Sequence[Player], expert: Any, kind: int, row: int | None
) -> Snapshot:
    """Copy every row, or just one. Each array has a leading axis of rows.

    The expert is saved only with every row.
    """
    memories = [player.memory for player in players]
    if row is not None:
        memories = [_row_of_memory(player, len(arrays[0]), row) for player in players]
        arrays = [array[row : row + 1] for array in arrays]
    copies, pickled = (
        tuple(_bytes(array).tobytes() for array in arrays),
        pickle.dumps((memories, expert if row is None else None)),
    )
    return Snapshot(kind, len(arrays[0]), copies, pickled, checksum(*copies, pickled))


def restore(
    snapshot: Snapshot,
    arrays: list[Array],
    players: Sequence[Player],
    kind: int,
    rows: Array | None,
) -> Any:
    """Copy a snapshot back over all rows, or a snapshot of one row into some.

    Return the expert that it holds, if any.
    """
    if not isinstance(snapshot, Snapshot):
        raise BotyardError(f"set_state takes what get_state returned, not {brief(snapshot)}")
    count = len(arrays[0])
    if snapshot._kind != kind or (rows is None and snapshot._rows != count):
        raise BotyardError("this state is from an env with another id, options or number of rows")
    if rows is not None and snapshot._rows != 1:
        raise BotyardError("with rows=, the state must be of one row, as get_state(row) gives")
    if checksum(*snapshot._arrays, snapshot._memories) != snapshot._seal:
        raise BotyardError("this state has been edited; to set up a position, pass stage= instead")
    memories, expert = pickle.loads(snapshot._memories)
    if rows is not None:
        memories = [_spread(p, memory, count, rows) for p, memory in zip(players, memories)]
    for array, data in zip(arrays, snapshot._arrays, strict=True):
        saved = np.frombuffer(data, np.uint8).reshape(snapshot._rows, -1 if data else 0)
        _bytes(array)[slice(None) if rows is None else rows] = saved
    for player, memory in zip(players, memories, strict=True):
        player.go_back(memory)
    return expert if rows is None else None


def _bytes(array: Array) -> Array:
    return array.reshape(len(array), array[0].size).view(np.uint8)


def _by_row(player: Player, memory: Any, count: int) -> list[Array]:
    """View each array of a policy's memory as (rows, seats, ...)."""
    seats = len(player.seats)
    if not isinstance(memory, tuple) or not all(
        isinstance(part, np.ndarray) and part.shape[:1] == (count * seats,) for part in memory
    ):
        raise BotyardError(f"{player} has a memory that cannot be parted into rows")
    return [part.reshape(count, seats, *part.shape[1:]) for part in memory]


def _row_of_memory(player: Player, count: int, row: int) -> Any:
    if player.memory is None:
        return None
    return tuple(part[row].copy() for part in _by_row(player, player.memory, count))


def _spread(player: Player, one_row: Any, count: int, rows: Array) -> Any:
    """Return a player's memory, with one row's copied into some rows."""
    if one_row is None:  # it had not yet played, and will start afresh
        return player.memory
    saved = _by_row(player, one_row, 1)
    if player.memory is None:  # the other rows have not begun, and will start afresh
        return tuple(np.concatenate([deepcopy(part[0]) for _ in range(count)]) for part in saved)
    memory = pickle.loads(pickle.dumps(player.memory))
    for part, source in zip(_by_row(player, memory, count), saved, strict=True):
        is_objects = source.dtype == object  # agents, of which each row needs its own
        part[rows] = [deepcopy(source[0]) for _ in range(rows.sum())] if is_objects else source
    return memory
