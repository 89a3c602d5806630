"""The queue of a breadth-first search, for kernels, which cannot allocate one.

A queue is an array from `queue_of`. It keeps what has been popped, so that a search can go over
all that it has reached. Between two calls of `clear`, it takes as many items as it was made for.
"""

from typing import Any

import numpy as np

from .jit import inline_kernel, wrapper_kernel
from .records import Array, per_row

# Two slots say where the next pop and the next push go. The items follow them.
HEAD, TAIL, FIRST = 0, 1, 2
COLUMN_BITS = 16


def queue_of(capacity: int) -> Any:
    """Declare a queue in a blueprint."""
    return per_row(np.int32, FIRST + capacity + 1)  # `push_if` needs a spare slot


@inline_kernel
def clear(queue: Array) -> None:
    queue[HEAD] = queue[TAIL] = FIRST


@inline_kernel
def is_empty(queue: Array) -> bool:
    return queue[HEAD] == queue[TAIL]


@inline_kernel
def push(queue: Array, item: int) -> None:
    push_if(queue, item, True)


@inline_kernel
def push_if(queue: Array, item: int, is_wanted: bool) -> None:
    """Push without a branch, which the CPU would often mispredict in a search."""
    tail = np.uint32(queue[TAIL])
    queue[tail] = item
    queue[TAIL] = tail + is_wanted


@inline_kernel
def pop(queue: Array) -> int:
    head = np.uint32(queue[HEAD])
    queue[HEAD] = head + 1
    return int(queue[head])


@wrapper_kernel
def pushed(queue: Array) -> Array:
    """Every item pushed since `clear`, popped or not, in order."""
    return queue[FIRST : queue[TAIL]]


@inline_kernel
def cell(row: int, column: int) -> int:
    """A cell of a grid as one item. Neither index may be negative."""
    return int(row) << COLUMN_BITS | int(column)


@inline_kernel
def row_and_column(item: int) -> tuple[int, int]:
    """Undo `cell`."""
    return int(item) >> COLUMN_BITS, int(item) & (1 << COLUMN_BITS) - 1
