"""Loops over rows that are compiled one by one, and then run in turn by compiled code.

A world's step, a baseline and a set of features are each compiled once, and serve in any mix. One
loop that held them all would have to be compiled again for every mix.

A loop is called by its address, with a pointer to its arguments as Numba lays them out.
"""

import ctypes
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numba
import numpy as np
from numba.core import cgutils, types
from numba.extending import intrinsic

from ..records import Array
from .binding import check_uncompiled, compile_for, compiled
from .decorators import Kernel, kernel
from .rows import with_attributes

#: Rows that go through all loops and ticks together, while they are in the CPU's cache.
BLOCK_ROWS = 32
JOB = (types.intp,) * 4


class Job(NamedTuple):
    """What a loop is to do. A step has several ticks if its action is repeated."""

    first: int
    stop: int
    tick: int
    ticks_left: int


class Loop:
    """`body(kernels, arguments, job)`, bound to its arguments. It is compiled when first needed.

    What it does to one row must not touch what another row uses: a GPU has a thread for each.

    Args:
        body: A kernel that works on the job's rows.
        kernels: What it is compiled with.
        arguments: A tuple of arrays, whole numbers and such tuples.
        is_compiled: False runs it as plain Python.
    """

    def __init__(
        self, body: Kernel, kernels: Any, arguments: tuple[Any, ...], is_compiled: bool = True
    ) -> None:
        self.body, self.kernels, self.arguments = body, kernels, arguments
        self.is_compiled = is_compiled and not numba.config.DISABLE_JIT
        #: Makes the error to raise for one that the loop has raised.
        self.blame: Callable[[Exception], Exception] | None = None
        #: True has it take each tick as a whole step, as the seats that choose at each tick do.
        self.ignores_repeats = False
        self._address = 0
        if self.is_compiled:
            self.words = np.array([*words_of(arguments, lambda array: array.ctypes.data)], np.intp)
        elif not is_compiled:
            check_uncompiled(body, kernels)
        self._last = arguments[-1]

    def compile(self) -> int:
        """Return the address of its code for the CPU, or 0 if it runs as plain Python."""
        if self.is_compiled and not self._address:
            self._address = _address(self.body, self.kernels, numba.typeof(self.arguments))
        return self._address

    def replace_last(self, array: Any) -> None:
        """Put a new array in the place of the last argument. It must be laid out as that one is."""
        self._last = array
        if self.is_compiled:  # `array.ctypes` would take as long as a small step does
            self.words[-1 - 2 * array.ndim] = ctypes.addressof(ctypes.c_char.from_buffer(array))

    def run_plainly(self, job: Job) -> None:
        arguments = (*self.arguments[:-1], self._last)
        job = job._replace(tick=0, ticks_left=0) if self.ignores_repeats else job
        self.body(self.kernels, tuple(map(with_attributes, arguments)), job)

    def caller(self) -> Callable[[tuple[Any, ...], int], None]:
        """Return a function that runs the loop on other arguments of the same types, for n rows."""
        body, kernels = self.body, self.kernels
        if not self.is_compiled:
            return lambda given, n: Loop(body, kernels, given, False).run_plainly(Job(0, n, 0, 0))
        address = self.compile()
        call = compile_for(_call_with, None, (address, self.arguments, 0))
        return lambda given, rows: call((address, given, rows))


class Pipeline:
    """Takes some rows through some loops. Calling it plays a step of so many ticks."""

    def __init__(self, loops: Sequence[Loop], first: int, stop: int, ticks: int = 1) -> None:
        self._loops, self._rows, self._ticks = loops, (first, stop), ticks
        self.is_compiled = all(loop.is_compiled for loop in loops)
        addresses = [loop.compile() for loop in loops]
        if self.is_compiled:
            rest = [(loop.words.ctypes.data, not loop.ignores_repeats) for loop in loops]
            table = np.array([(at, *each) for at, each in zip(addresses, rest)], np.intp)
            self._at = np.zeros(1, np.intp)
            self._arguments = table, self._at, (first, stop, ticks)
            self._run = compile_for(_run_loops, None, (*self._arguments, (0, ticks)))

    def __call__(self, tick: int | None = None) -> None:
        """Play all of the step's ticks, or only one."""
        ticks = (0, self._ticks) if tick is None else (tick, tick + 1)
        try:
            if self.is_compiled:
                return self._run((*self._arguments, ticks))
            for each in range(*ticks):
                for loop in self._loops:
                    if loop.is_compiled:
                        Pipeline([loop], *self._rows, self._ticks)(each)
                    else:
                        loop.run_plainly(Job(*self._rows, each, self._ticks - 1 - each))
        except Exception as error:
            loop = self._loops[self._at[0]] if self.is_compiled else loop
            if loop.blame and loop.is_compiled == self.is_compiled:
                raise loop.blame(error) from error
            raise


@kernel
def _run_loops(_: None, table: Array, at: Array, step: Any, ticks: tuple[int, int]) -> None:
    first_row, stop_row, all_ticks = step
    for first in range(first_row, stop_row, BLOCK_ROWS):
        stop = min(first + BLOCK_ROWS, stop_row)
        for tick in range(ticks[0], ticks[1]):
            for index in range(len(table)):
                at[0], counts = index, table[index, 2]
                job = first, stop, counts * tick, counts * (all_ticks - 1 - tick)
                _call(table[index, 0], table[index, 1], job)


@kernel
def _call_with(_: None, address: int, arguments: Any, rows: int) -> None:
    _call(address, arguments, (0, rows, 0, 0))


@intrinsic
def _call(_context: Any, address: Any, arguments: Any, job: Any) -> Any:
    """Call a loop with its arguments, or with their address, and pass on what it raises."""

    def write(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        calls, kinds = context.call_conv, (types.voidptr, *JOB)
        loop = builder.inttoptr(values[0], calls.get_function_type(types.none, kinds).as_pointer())
        if isinstance(signature.args[1], types.Integer):
            pointer = builder.inttoptr(values[1], cgutils.voidptr_t)
        else:
            pointer = builder.bitcast(
                cgutils.alloca_once_value(builder, values[1]), cgutils.voidptr_t
            )
        given = [pointer, *cgutils.unpack_tuple(builder, values[2])]
        status, _ = calls.call_function(builder, loop, types.none, kinds, given)
        with cgutils.if_unlikely(builder, status.is_error):
            calls.return_status_propagate(builder, status)
        return context.get_dummy_value()

    return types.none(address, arguments, job), write


def _address(body: Kernel, kernels: Any, argument_types: Any) -> int:
    def loop(arguments: Any, first: int, stop: int, tick: int, ticks_left: int) -> None:
        body(kernels, arguments[0], Job(first, stop, tick, ticks_left))

    signature = (types.CPointer(argument_types), *JOB)
    result = compiled(loop, body, kernels, argument_types, signature, no_cpython_wrapper=True)
    return result.library.get_pointer_to_function(result.fndesc.llvm_func_name)


def words_of(value: Any, address_of: Callable[[Any], int]) -> Iterator[int]:
    """Lay out some arguments as Numba does, with each array's data at the address given for it."""
    if isinstance(value, tuple):
        for part in value:
            yield from words_of(part, address_of)
    elif type(value) is int:
        yield value
    else:  # an array begins with two pointers to its owners, which are unused
        yield from (0, 0, value.size, value.itemsize, address_of(value))
        yield from (*value.shape, *value.strides)
