import os
import pty
import subprocess
import sys
from typing import NamedTuple

import numba
import numpy as np
import pytest
from numba.core import event

from botyard.envs.core.jit import (
    bind,
    count_bits,
    inline_kernel,
    kernel,
    separate_kernel,
    wrapper_kernel,
)


class Pair(NamedTuple):
    scale: float
    grid: np.ndarray


@kernel
def announce(_, numbers):
    print("number", numbers[0])


def test_a_kernel_may_print(capsys):
    bind(announce, 0, np.array([42]))()
    assert capsys.readouterr().out == "number 42\n"


@pytest.mark.parametrize("decorator", [kernel, inline_kernel, separate_kernel, wrapper_kernel])
def test_every_kind_of_kernel_gives_what_python_gives(decorator):
    @decorator
    def corner(pair):
        return pair.grid[-1, -2] * pair.scale

    pair = Pair(0.5, np.arange(12.0).reshape(3, 4))
    assert numba.njit(lambda pair: corner(pair))(pair) == corner(pair) == 5


def test_a_wrapper_kernel_is_not_compiled_by_itself():
    @wrapper_kernel
    def triple(number):
        return 3 * number

    with event.install_recorder("numba:compile") as recorder:
        assert numba.njit(lambda number: triple(number) + 1)(2) == 7
    assert "triple" not in {item.data["dispatcher"].__name__ for _, item in recorder.buffer}


@kernel
def first_of(_, value):
    if isinstance(value, tuple):
        return value[0]
    return value


def test_a_kernel_may_ask_for_a_values_type():
    assert (bind(first_of, 0, (4, 5))(), bind(first_of, 0, 6)()) == (4, 6)


@kernel
def refuse_odd(number):
    if number & 1:
        raise ValueError("odd")
    return number


@kernel
def start_with(_, number):
    return refuse_odd(number) + 1


def test_an_exception_passes_up_through_kernels():
    assert bind(start_with, 0, 2)() == 3
    with pytest.raises(ValueError, match="odd"):
        bind(start_with, 0, 3)()


def test_a_typing_error_names_the_mistake():
    @kernel
    def misspelt(pair):
        return pair.gird

    with pytest.raises(numba.TypingError, match="gird"):
        numba.njit(lambda pair: misspelt(pair))(Pair(1.0, np.zeros(1)))


def test_a_terminal_sees_the_compiler_at_work(tmp_path):
    code = "from botyard.envs.core.jit import bind, kernel\nbind(kernel(lambda _, a: a), 0, 1)"
    ours, theirs = pty.openpty()
    variables = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path), "TERM": "xterm"}
    subprocess.run([sys.executable, "-c", code], stderr=theirs, env=variables, check=True)
    assert b"functions compiled" in os.read(ours, 4096)
    os.close(ours)
    os.close(theirs)


def test_counting_bits():
    compiled = numba.njit(lambda bits: count_bits(bits))
    assert [compiled(bits) for bits in (0, 1, 0b1011, 2**50 - 1)] == [0, 1, 3, 50]
