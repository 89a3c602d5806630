from typing import NamedTuple

import numba
import numpy as np
import pytest
from numba.core import event
from numba.core.codegen import JITCodeLibrary
from numba.extending import overload

from botyard.envs.core.jit import bind, inline_kernel, kernel, pipeline, separate_kernel


@kernel
def announce(number):
    print("number", number)


@kernel
def double(number):
    return 2 * number


@kernel
def announce_double(_, numbers):
    announce(double(numbers[0]))


def test_a_kernel_may_print(capsys):
    bind(announce_double, 0, np.array([21]))()
    assert capsys.readouterr().out == "number 42\n"


def test_only_the_outermost_function_becomes_machine_code(monkeypatch):
    @kernel
    def triple(number):
        return 3 * number

    finished, finish = [], JITCodeLibrary._finalize_specific
    numba.njit(lambda: 0)()  # the first compilation also builds Numba's own runtime
    monkeypatch.setattr(
        JITCodeLibrary, "_finalize_specific", lambda self: (finished.append(self), finish(self))
    )
    assert numba.njit(lambda number: triple(number) + 1)(2) == 7
    assert len(finished) == 1


class Pair(NamedTuple):
    scale: float
    grid: np.ndarray


STEPS = np.array([3, -1, 4])


@separate_kernel
def corner(pair):
    return pair.grid[-1, -2] * pair.scale


@inline_kernel
def unpacked(pair):
    scale, grid = pair
    return corner(Pair(scale + 1, grid)) + corner(pair)


def items(grid, start, stop):
    grid[start, np.uintp(1)], grid[-1, 0] = STEPS[start], stop
    return grid[start, 1] + grid[2, -4] + grid[1][-1] + grid.T[1, 2] + grid[1:, ::2][1, 1]


def ranges(grid, start, stop):
    total, numbers = 0, range(start, stop)
    for outer in numbers:
        for inner in range(outer):
            total += inner + 1
    for number in numbers:
        total += 100 * number
    for number in range(stop, start, -2):
        total += 10_000 * number
    return total + len(numbers)


def extremes(grid, start, stop):
    low, high = min(start, stop, 1), max(grid[0, 1], stop)
    return low, high, int(grid[1, 1] * -0.7), max(1.5, np.nan, 2.5), start**2, stop // -2


def bundles(grid, start, stop):
    first = pair = Pair(0.5, grid)
    total = 0.0
    for number in range(3):
        earlier, pair = pair, Pair(float(number + start), grid)
        total += unpacked(earlier) + 10 * corner(pair)
    return total + corner(first)


def inner_function(grid, start, stop):
    def shifted(number):
        return number + start

    return shifted(stop)


def halve(number):
    return number / 2


overload(halve, inline="always")(lambda number: lambda number: number / 2)


def inlined_by_numba(grid, start, stop):
    return halve(stop)


@pytest.mark.parametrize(
    "function", [items, ranges, extremes, bundles, inner_function, inlined_by_numba]
)
def test_a_kernel_gives_what_python_gives(function):
    kernel(function)
    compiled = numba.njit(lambda grid, start, stop: function(grid, start, stop))
    for start, stop in ((0, 5), (-2, 3), (2, -1), (1, 1)):
        ours, theirs = (np.arange(12.0).reshape(3, 4) for _ in range(2))
        assert compiled(ours, start, stop) == function(theirs, start, stop)
        assert (ours == theirs).all()


@kernel
def refuse_odd(number):
    if number & 1:
        raise ValueError("odd")
    return number


@inline_kernel
def pass_on(number):
    return refuse_odd(number) + 1


@kernel
def start_with(_, number):
    return pass_on(number)


def test_an_exception_passes_up_through_kernels():
    assert bind(start_with, 0, 2)() == 3
    with pytest.raises(ValueError, match="odd"):
        bind(start_with, 0, 3)()


def test_a_typing_error_names_the_mistake():
    @kernel
    def misspelt(pair):
        return pair.gird

    with pytest.raises(numba.TypingError, match="gird"):
        numba.njit(lambda pair: misspelt(pair))(Pair(1.0, STEPS))


@pytest.mark.skipif(not pipeline.IS_TRIED, reason="an untried release of Numba")
@pytest.mark.skipif(bool(numba.config.BOUNDSCHECK), reason="bounds checks are Numba's")
def test_a_plain_kernel_takes_the_short_way():
    @kernel
    def total(grid):
        found = 0.0
        for row in range(len(grid)):
            found += max(grid[row, 0], 0.5) * STEPS[row]
        return found

    with event.install_recorder("numba:run_pass") as recorder:
        assert numba.njit(lambda grid: total(grid))(np.ones((3, 2))) == 6
    passes = {item.data["name"] for _, item in recorder.buffer}
    assert len([name for name in passes if name.endswith(".total]")]) == 1
