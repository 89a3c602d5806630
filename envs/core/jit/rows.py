"""Taking one row of a simulation's state, in plain Python and in a compiled loop."""

import operator
from typing import Any, NamedTuple

import numpy as np
from numba.core import cgutils, types
from numba.extending import lower_builtin, type_callable

from ..records import Array


class MixedState(NamedTuple):
    """A state whose rows have arrays of different sizes, cut from blocks of bytes."""

    #: A named tuple of arrays with the right types and numbers of axes. Its data is not used.
    template: Any
    #: The bytes that each row has to itself.
    blocks: Array
    #: The bytes that rows share.
    constants: Array
    #: For each variant and array: whether it is shared, its offset, and its shape.
    places: Array
    #: For each variant: the offset and size, in `constants`, of a block that is yet unused.
    fresh: Array
    #: The variant of each row.
    variants: Array


def row_of(arrays: Any, row: int) -> Any:
    """Take one row of each array in a named tuple. An array of one row serves every row."""
    if isinstance(arrays, MixedState):
        arrays, row = _cut(arrays, row), 0
    return type(arrays)(*(view[row if len(view) > 1 else 0] for view in with_attributes(arrays)))


def _cut(state: MixedState, row: int) -> Any:
    arrays = []
    for like, (is_shared, offset, *shape) in zip(state.template, state.places[state.variants[row]]):
        data = state.constants if is_shared else state.blocks[row]
        arrays.append(np.ndarray((1, *shape[: like.ndim - 1]), like.dtype, data, offset))
    return type(state.template)(*arrays)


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
        arrays = arrays[0] if _is_mixed(arrays) else arrays
        rows = [item.dtype if item.ndim == 1 else item.copy(ndim=item.ndim - 1) for item in arrays]
        return types.BaseTuple.from_types(rows, arrays.instance_class)

    return typer


@lower_builtin(row_of, types.BaseTuple, types.intp)
def _lower_row_of(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    if _is_mixed(signature.args[0]):
        return _lower_mixed_row(context, builder, signature, arguments)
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


def _is_mixed(kind: Any) -> bool:
    return kind.instance_class is MixedState


def _lower_mixed_row(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    """The compiled form of `_cut`."""
    state, row = arguments
    blocks, constants, places, _, variants = (
        context.make_array(kind)(context, builder, builder.extract_value(state, position))
        for position, kind in list(enumerate(signature.args[0]))[1:]
    )

    def item_of(array: Any, *indices: Any) -> Any:
        start = builder.bitcast(array.data, cgutils.voidptr_t)
        for axis, index in enumerate(indices):
            stride = builder.extract_value(array.strides, axis)
            start = builder.gep(start, [builder.mul(stride, index)], inbounds=True)
        return builder.bitcast(start, array.data.type)

    block, variant = item_of(blocks, row), builder.load(item_of(variants, row))
    rows = []
    for position, kind in enumerate(signature.return_type):
        place = item_of(places, variant, row.type(position))
        count = 2 + (kind.ndim if isinstance(kind, types.Array) else 0)
        is_shared, offset, *shape = (
            builder.load(builder.gep(place, [row.type(i)])) for i in range(count)
        )
        data = builder.select(cgutils.is_true(builder, is_shared), constants.data, block)
        start = builder.gep(data, [offset], inbounds=True)
        rows.append(_value_at(context, builder, kind, start, shape))
    return context.make_tuple(builder, signature.return_type, rows)


def _value_at(context: Any, builder: Any, kind: Any, start: Any, shape: list[Any]) -> Any:
    element = kind.dtype if shape else kind
    pointer = builder.bitcast(start, context.get_data_type(element).as_pointer())
    if not shape:
        return context.unpack_value(builder, element, pointer)
    size = context.get_constant(types.intp, context.get_abi_sizeof(context.get_data_type(element)))
    strides = [size]
    for length in shape[:0:-1]:
        strides.insert(0, builder.mul(strides[0], length))
    array = context.make_array(kind)(context, builder)
    context.populate_array(
        array, data=pointer, shape=shape, strides=strides, itemsize=size, meminfo=None
    )
    return array._getvalue()
