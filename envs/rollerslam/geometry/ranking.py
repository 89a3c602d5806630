"""Finding the k-th smallest of some distances, without sorting them all."""

import math

from ...core.jit import inline_kernel
from ...core.records import Array


@inline_kernel
def index_of_rank(values: Array, rank: int) -> int:
    """The index of the value that has this rank, where rank 1 is the smallest.

    It tries the values in turn. Each wrong guess rules out all that lie beyond it, so only a few
    are ever ranked.
    """
    low, high = -math.inf, math.inf
    for index in range(len(values)):
        if low <= values[index] <= high:
            found = rank_of(values, index)
            if found == rank:
                return index
            if found < rank:
                low = values[index]
            else:
                high = values[index]
    return -1


@inline_kernel
def rank_of(values: Array, index: int) -> int:
    """The place of one value in ascending order, from 1. Equal values go by their index."""
    smaller = equal_before = 0
    for other in range(len(values)):
        smaller += values[other] < values[index]
    for other in range(index):
        equal_before += values[other] == values[index]
    return 1 + smaller + equal_before
