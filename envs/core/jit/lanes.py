"""Arithmetic on many floats at once, in vector instructions.

In plain Python, lanes are a NumPy array. Compiled, they take `+`, `-`, `*`, `abs`, `<` and `<=`,
with each other and with floats, and round exactly as floats do. So one kernel can serve both.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import lower_builtin, models, register_model, type_callable

from ..records import Array

LANES = 16


def lanes_of(values: Array, start: int) -> Any:
    """`LANES` floats from a flat array, which must hold that many from `start` on."""
    return values[start : start + LANES]


def bits_of(flags: Any) -> int:
    """The outcome of a comparison of lanes, as a bit for each."""
    return sum(1 << int(lane) for lane in np.flatnonzero(flags))


class _Vector(types.Type):
    def __init__(self, element: ir.Type) -> None:
        self.llvm = ir.VectorType(element, LANES)
        super().__init__(f"Lanes({element})")


class _Floats(_Vector):
    pass


class _Flags(_Vector):
    pass


_FLOATS, _FLAGS = _Floats(ir.DoubleType()), _Flags(ir.IntType(1))


@register_model(_Floats)
@register_model(_Flags)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: _Vector) -> None:
        super().__init__(manager, kind, kind.llvm)


@type_callable(lanes_of)
def _type_lanes_of(_context: Any) -> Any:
    flat = types.Array(types.float64, 1, "C")
    return lambda values, start: _FLOATS if values == flat else None


@lower_builtin(lanes_of, types.Array, types.Integer)
def _lower_lanes_of(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    array = context.make_array(signature.args[0])(context, builder, arguments[0])
    start = context.cast(builder, arguments[1], signature.args[1], types.intp)
    if context.enable_boundscheck:
        for index in (start, builder.add(start, start.type(LANES - 1))):
            cgutils.do_boundscheck(context, builder, index, array.nitems)
    first = builder.bitcast(builder.gep(array.data, [start]), _FLOATS.llvm.as_pointer())
    return builder.load(first, align=8)


def _spread(context: Any, builder: Any, value: Any, kind: Any) -> Any:
    """A number stands for itself in every lane."""
    if isinstance(kind, _Vector):
        return value
    number, index = context.cast(builder, value, kind, types.float64), ir.IntType(32)
    vector = builder.insert_element(_FLOATS.llvm(ir.Undefined), number, index(0))
    return builder.shuffle_vector(vector, vector, ir.VectorType(index, LANES)(None))


def _define_unary(function: Any, taken: _Vector, result: Any, emit: Callable[..., Any]) -> None:
    type_callable(function)(lambda _: lambda lanes: result if lanes == taken else None)
    lower_builtin(function, type(taken))(lambda _, builder, __, values: emit(builder, *values))


def _define_binary(function: Any, taken: _Vector, result: Any, emit: Callable[..., Any]) -> None:
    vector = type(taken)
    pairs = [(vector, vector)] + [(vector, types.Float), (types.Float, vector)] * (taken == _FLOATS)

    def typer(left: Any, right: Any) -> Any:
        return (
            result if any(isinstance(left, a) and isinstance(right, b) for a, b in pairs) else None
        )

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        operands = (_spread(context, builder, *given) for given in zip(values, signature.args))
        return emit(builder, *operands)

    type_callable(function)(lambda _: typer)
    for pair in pairs:
        lower_builtin(function, *pair)(lower)


def _comparison(sign: str) -> Callable[..., Any]:
    return lambda builder, left, right: builder.fcmp_ordered(sign, left, right)


def _magnitude(builder: Any, lanes: Any) -> Any:
    form = ir.FunctionType(lanes.type, [lanes.type])
    fabs = cgutils.get_or_insert_function(builder.module, form, f"llvm.fabs.v{LANES}f64")
    return builder.call(fabs, [lanes])


def _pack(builder: Any, flags: Any) -> Any:
    return builder.zext(builder.bitcast(flags, ir.IntType(LANES)), ir.IntType(64))


_define_unary(abs, _FLOATS, _FLOATS, _magnitude)
_define_unary(bits_of, _FLAGS, types.int64, _pack)
_define_binary(operator.add, _FLOATS, _FLOATS, ir.IRBuilder.fadd)
_define_binary(operator.sub, _FLOATS, _FLOATS, ir.IRBuilder.fsub)
_define_binary(operator.mul, _FLOATS, _FLOATS, ir.IRBuilder.fmul)
_define_binary(operator.lt, _FLOATS, _FLAGS, _comparison("<"))
_define_binary(operator.le, _FLOATS, _FLAGS, _comparison("<="))
_define_binary(operator.and_, _FLAGS, _FLAGS, ir.IRBuilder.and_)
