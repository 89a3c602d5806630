"""What the checks in a user's kernel call."""

import zlib
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils, typing
from numba.core.target_extension import current_target
from numba.extending import intrinsic, overload, register_jitable

from ....errors import BotyardError

OPTIONS = {"_nrt": False, "no_cpython_wrapper": True}
#: A GPU cannot raise. There a failed check returns a code, by which its message is kept here.
FAULTS: dict[int, str] = {}
FIRST_FAULT = 2**20  # the codes below it are Numba's, and ours stay below twice this


def is_for_gpu() -> bool:
    """Whether the code that is being compiled is."""
    return current_target() == "cuda"


def has_index(container: Any, axis: int, index: Any) -> bool:
    """Whether an index lies within one axis of an array, or within a tuple."""
    return -container.shape[axis] <= index < container.shape[axis]


@overload(has_index, jit_options=OPTIONS, strict=False)
def _has_index(container: Any, axis: Any, index: Any) -> Any:
    def has_each(container: Any, axis: int, index: Any) -> bool:
        is_inside = True
        for offset in range(len(index)):
            is_inside &= has_index(container, axis + offset, index[offset])
        return is_inside

    is_number = isinstance(index, types.Integer | types.IntEnumMember)
    if isinstance(container, types.Array) and container.ndim and is_number:
        return has_index
    if isinstance(container, types.Array) and isinstance(index, types.UniTuple):
        return has_each
    if isinstance(container, types.UniTuple) and is_number:
        return lambda container, axis, index: -len(container) <= index < len(container)
    return lambda container, axis, index: True  # such as a record's field, which Numba checks


@register_jitable(**OPTIONS)
def judge_index(container: Any, axis: int, index: Any) -> tuple[Any, bool]:
    return index, has_index(container, axis, index)


@register_jitable(**OPTIONS)
def judge_divisor(divisor: Any) -> tuple[Any, bool]:
    return divisor, divisor != 0


@register_jitable(**OPTIONS)
def judge_limit(holds: Any, first: Any, value: Any) -> tuple[Any, bool]:
    return value, holds(first, value)


def requirement(message: str) -> Any:
    """Make a function of a pair (value, is_right), which returns the value or raises this message.

    It is an intrinsic, since a kernel for each message would take long to compile.
    """
    code = FIRST_FAULT + zlib.crc32(message.encode(errors="replace")) % FIRST_FAULT
    FAULTS[code] = message

    def write(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        value, is_right = cgutils.unpack_tuple(builder, arguments[0])
        with cgutils.if_unlikely(builder, builder.not_(is_right)):
            if is_for_gpu():
                builder.ret(cgutils.int32_t(code))
            else:
                context.call_conv.return_user_exc(builder, BotyardError, (message,))
        return value

    def require(_context: Any, pair: Any) -> Any:
        return typing.signature(pair[0], pair), write

    return intrinsic(require)


@intrinsic
def run_signal_handlers(_context: Any) -> Any:
    """Let Python act on Ctrl-C or SIGTERM, and pass on what its handler raises."""

    def write(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        if is_for_gpu():
            return context.get_dummy_value()
        python, kind = context.get_python_api(builder), ir.FunctionType(ir.IntType(32), [])
        check = cgutils.get_or_insert_function(builder.module, kind, "PyErr_CheckSignals")
        gil = python.gil_ensure()
        has_raised = cgutils.is_not_null(builder, builder.call(check, []))
        python.gil_release(gil)
        with cgutils.if_unlikely(builder, has_raised):
            context.call_conv.return_exc(builder)
        return context.get_dummy_value()

    return types.none(), write


GUARDS = (has_index, judge_index, judge_divisor, judge_limit, run_signal_handlers)
