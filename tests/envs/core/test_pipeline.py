import numba
import numpy as np
from numba.core.codegen import JITCodeLibrary

from botyard.envs.core.jit import bind, kernel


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
