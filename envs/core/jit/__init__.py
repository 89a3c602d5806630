"""Kernels, and how they are bound into compiled, cached loops.

A kernel is a plain function: it runs as Python, and is compiled as part of any loop that calls it.
Loops are compiled without Numba's runtime, so kernels cannot allocate and pay for no reference
counts. Array expressions and `a[:] = b` allocate: write the loop instead.
"""

import contextlib
import functools
import gc
import operator
import sys
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

import numba
import numpy as np
from numba.core import cgutils, event, types
from numba.core.registry import cpu_target
from numba.cpython.unsafe.numbers import trailing_zeros
from numba.extending import lower_builtin, overload, register_jitable, type_callable, typeof_impl

from ..records import Arrays
from . import cache
from .pipeline import KernelCompiler, LoopCompiler

Function = TypeVar("Function", bound=Callable[..., Any])
Class = TypeVar("Class", bound=type)
Kernel = Callable[..., Any]

# No fastmath: it would let trajectories differ between CPUs.
OPTIONS: dict[str, Any] = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
INNER_OPTIONS = OPTIONS | {"no_cpython_wrapper": True, "pipeline_class": KernelCompiler}


def kernel(function: Function) -> Function:
    """Let compiled loops call `function`. It is pasted into a caller that is itself pasted."""
    return register_jitable(**INNER_OPTIONS)(function)


def separate_kernel(function: Function) -> Function:
    """A large kernel that stays a function of its own. LLVM is far slower on one huge function."""
    return register_jitable(forceinline=False, **INNER_OPTIONS)(function)


def inline_kernel(function: Function) -> Function:
    """A kernel that is pasted into its callers: for a hot one that takes many arrays."""
    if numba.config.BOUNDSCHECK:  # pasted into loops, its checks can keep LLVM busy for minutes
        return kernel(function)
    return register_jitable(forceinline=True, **INNER_OPTIONS)(function)


engine_kernel = inline_kernel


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


def kernel_set(cls: Class) -> Class:
    """Let a named tuple of kernels be handed to a loop. It costs nothing at run time."""

    @typeof_impl.register(cls)
    def typeof_kernels(kernels: Any, _context: Any) -> Any:
        typing = cpu_target.typing_context
        typing.refresh()
        return types.NamedTuple([typing.resolve_value_type(item) for item in kernels], cls)

    return cls


def row_of(arrays: Arrays, row: int) -> Arrays:
    """Take one row of each array in a named tuple. An array of one row serves every row."""
    return type(arrays)(*(view[row if len(view) > 1 else 0] for view in _with_attributes(arrays)))


def _with_attributes(value: Any) -> Any:
    """In plain Python, only a `recarray` lets a record's fields be read as attributes."""
    if hasattr(value, "_fields"):
        return type(value)(*map(_with_attributes, value))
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


def bind(loop: Kernel, kernels: Any, *arguments: Any) -> Callable[[], Any]:
    """Compile `loop(kernels, *arguments)`, and return a function that runs just that."""
    return functools.partial(compile_for(loop, kernels, arguments), arguments)


def compile_for(loop: Kernel, kernels: Any, example: tuple[Any, ...]) -> Kernel:
    """Return `loop` as a function of one tuple, whose types must be exactly the example's.

    It skips Numba's dispatch, which costs more than a step does, and so checks nothing.
    """
    if numba.config.DISABLE_JIT:
        return uncompiled(loop, kernels)
    return _compile(loop, kernels, numba.typeof(example))


def uncompiled(loop: Kernel, kernels: Any) -> Kernel:
    """Like `compile_for`, but the loop runs as plain Python, where a debugger can follow it."""
    return lambda arguments: loop(kernels, *map(_with_attributes, arguments))


@functools.cache
def _compile(loop: Kernel, kernels: Any, argument_types: Any) -> Kernel:
    def bound(arguments: Any) -> Any:
        return loop(kernels, *arguments)

    dispatcher = numba.njit(nogil=True, pipeline_class=LoopCompiler, **OPTIONS)(bound)
    with (
        cache.on_disk(dispatcher, loop, kernels, argument_types),
        event.install_listener("numba:compile", _Announcer()),
        _collector_paused(),
    ):
        try:
            return dispatcher.compile((argument_types,))
        except OSError:  # a full disk: the loop was compiled, and only saving it failed
            return dispatcher.compile((argument_types,))


@contextlib.contextmanager
def _collector_paused() -> Iterator[None]:
    """Looking over the objects that Numba makes would take a sixth of the compiler's time."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


class _Announcer(event.Listener):
    """Explains the wait, once. Numba calls it only when the cache has missed."""

    has_spoken = False

    def on_start(self, _event: Any) -> None:
        if not _Announcer.has_spoken:
            _Announcer.has_spoken = True
            print("botyard: compiling kernels; later runs use the cache", file=sys.stderr)

    def on_end(self, _event: Any) -> None:
        pass
