"""Handing many arrays to a compiled loop cheaply.

On each call, Numba looks over every array in the arguments, which takes longer than a small world's
step. A pack has their addresses and shapes written down once.
"""

from collections.abc import Iterator
from itertools import count
from typing import Any

import numba
import numpy as np
from numba.core import types
from numba.extending import NativeValue, models, register_model, typeof_impl, unbox

from ..records import Arrays


def packed(arrays: Arrays) -> Any:
    """Inside a loop, the result is the same named tuple. It is good for this process only."""
    if numba.config.DISABLE_JIT:
        return arrays
    words = [word for array in arrays for word in (array.ctypes.data, *array.shape, *array.strides)]
    pack = _Pack(np.array(words, np.intp).tobytes())
    pack.arrays = arrays
    return pack


class _Pack(bytes):
    arrays: Any  # keeps the addresses good

    def __reduce_ex__(self, _protocol: Any) -> Any:
        return packed, (self.arrays,)


class _PackType(types.NamedTuple):
    def __init__(self, arrays: Any) -> None:
        super().__init__([numba.typeof(array) for array in arrays], type(arrays))
        self.name = f"packed {self}"


register_model(_PackType)(models.TupleModel)
typeof_impl.register(_Pack)(lambda pack, _: _PackType(pack.arrays))


@unbox(_PackType)
def _unbox(kind: _PackType, pack: Any, c: Any) -> Any:
    word = c.context.get_value_type(types.intp)
    start = c.builder.bitcast(c.pyapi.bytes_as_string(pack), word.as_pointer())
    words = (c.builder.load(c.builder.gep(start, [word(index)])) for index in count())
    arrays = [_read_array(c.context, c.builder, item, words) for item in kind]
    return NativeValue(c.context.make_tuple(c.builder, kind, arrays))


def _read_array(context: Any, builder: Any, kind: Any, words: Iterator[Any]) -> Any:
    array = context.make_array(kind)(context, builder)
    data = builder.inttoptr(next(words), array.data.type)
    shape, strides = ([next(words) for _ in range(kind.ndim)] for _ in range(2))
    size = context.get_abi_sizeof(context.get_data_type(kind.dtype))
    context.populate_array(
        array, data=data, shape=shape, strides=strides, itemsize=size, meminfo=None
    )
    return array._getvalue()
