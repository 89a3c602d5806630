"""The few operations that kernels need and Numba lacks."""

import operator
from typing import Any

import numpy as np
from numba.core import cgutils, types
from numba.cpython.unsafe.numbers import trailing_zeros
from numba.extending import lower_builtin, overload, type_callable

from ..records import Arrays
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


def row_of(arrays: Arrays, row: int) -> Arrays:
    """Take one row of each array in a named tuple. An array of one row serves every row."""
    return type(arrays)(*(view[row if len(view) > 1 else 0] for view in with_attributes(arrays)))


def with_attributes(value: Any) -> Any:
    """In plain Python, only a `recarray` lets a record's fields be read as attributes."""
    if hasattr(value, "_fields"):
        return type(value)(*map(with_attributes, value))
    is_records = isinstance(value, np.ndarray) and value.dtype.names
    return value.view(np.recarray) if is_records else value


# Numba cannot return a tuple of records from a function, so `row_of` is built into its callers.
@type_callable(row_of)
def _type_row_of(_context: Any) -> Any:
    def typer(arrays: Any, row: Any) -> Any:
        rows = [item.dtype if item.ndim == 1 else item.copy(ndim=item.ndim - 1) for item in arrays]
        return types.BaseTuple.from_types(rows, arrays.instance_class)

    return typer


@lower_builtin(row_of, types.BaseTuple, types.intp)
def _lower_row_of(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    zero, one = (context.get_constant(types.intp, number) for number in (0, 1))
    rows = []
    for position, (kind, row_kind) in enumerate(zip(signature.args[0], signature.return_type)):
        value = builder.extract_value(arguments[0], position)
        array = context.make_array(kind)(context, builder, value)
        # Choosing the stride, and not the index, lets the choice leave the loop over the rows.
        is_shared = builder.icmp_signed("==", builder.extract_value(array.shape, 0), one)
        stride = builder.select(is_shared, zero, builder.extract_value(array.strides, 0))
        start = builder.bitcast(array.data, cgutils.voidptr_t)
        start = builder.gep(start, [builder.mul(stride, arguments[1])], inbounds=True)
        array.data = builder.bitcast(start, array.data.type)
        getitem = context.get_function(operator.getitem, row_kind(kind, types.uintp))
        rows.append(getitem(builder, (array._getvalue(), zero)))
    return context.make_tuple(builder, signature.return_type, rows)
