"""Two operations on bits that compile to one instruction each."""

from numba.cpython.unsafe.numbers import trailing_zeros
from numba.extending import overload

from .decorators import INNER_OPTIONS, kernel


def lowest_bit(bits: int) -> int:
    """The place of the lowest bit that is set. Compiled, it is one instruction."""
    return (int(bits) & -int(bits)).bit_length() - 1


overload(lowest_bit, jit_options=INNER_OPTIONS, strict=False)(
    lambda _: lambda bits: trailing_zeros(bits)
)


@kernel
def count_bits(bits: int) -> int:
    """Compiled, this loop too is one instruction."""
    count = 0
    while bits:
        bits &= bits - 1
        count += 1
    return count
