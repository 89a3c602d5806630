"""Two operations on bits that compile to one instruction each."""

from typing import Any

from numba.core import cgutils
from numba.extending import intrinsic, overload

from .decorators import INNER_OPTIONS, kernel


def lowest_bit(bits: int) -> int:
    """The place of the lowest bit that is set. Compiled, it is one instruction."""
    return (int(bits) & -int(bits)).bit_length() - 1


@intrinsic
def _trailing_zeros(_context: Any, bits: Any) -> Any:
    """Numba's own is hidden from the CUDA target."""
    return bits(bits), lambda _, builder, __, values: builder.cttz(values[0], cgutils.false_bit)


overload(lowest_bit, jit_options=INNER_OPTIONS, strict=False)(
    lambda _: lambda bits: _trailing_zeros(bits)
)


@kernel
def count_bits(bits: int) -> int:
    """Compiled, this loop too is one instruction."""
    count = 0
    while bits:
        bits &= bits - 1
        count += 1
    return count
