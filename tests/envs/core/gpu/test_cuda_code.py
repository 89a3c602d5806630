"""The code that numba-cuda makes of the loops: that it builds for a card, and what it does."""

import inspect
import math
import re

import numpy as np
import pytest
from driving import python
from emulator import H100, Emulator, builds_of, library_calls
from twins import Twins

from botyard import BotyardError
from botyard.envs.core.engine.gpu.memory import Memory
from botyard.envs.core.engine.gpu.program import Program
from botyard.envs.core.jit import Loop, Pipeline, count_bits, kernel, lowest_bit
from botyard.envs.core.jit.cuda import build

EXACT_CALLS = {"fmin", "fmax", "fminf", "fmaxf", "fabs", "fabsf", "floor", "ceil", "sqrt", "llrint"}


def run(card, body, *arguments):
    """Run a loop on the device, over the rows of its last argument, and fetch the arrays."""
    program = Program(card, Memory(card), len(arguments[-1]), None)
    program.run([Loop(body, None, arguments)])
    card.synchronize()
    program.memory.download()
    program.raise_fault()


def assert_builds_for_a_card(batch):
    for each in builds_of(batch):
        assert each.cubin(H100).startswith(b"\x7fELF")
        if library_calls(each) <= EXACT_CALLS:  # NVIDIA's `sin` and its kin fuse on purpose
            assert not re.search(rb"\b(fma|mad)\.[a-z.]*f(32|64)", each.ptx(H100))


def test_a_users_world_and_its_baseline(cuda_code):
    twins = Twins("example/Tug-v0", team_size=2, opponents="heave", choices=[[0, 1], [0, 2]])
    assert twins.play(35, expert=True, state=True).ends == 3
    assert_builds_for_a_card(twins.gpu)


def test_rows_that_play_other_options(cuda_code):
    twins = Twins("example/Tug-v0", team_size=2).play(3)
    twins.call("set_options", [1], reward={"lead": 2.0})
    assert twins.play(35).cpu.simulation.is_mixed
    assert_builds_for_a_card(twins.gpu)


def test_a_cave_is_the_cpus_in_every_bit(cuda_code):
    twins = Twins("NanoBot-v0", 4, features="cave", max_episode_steps=15)
    assert twins.play(60, state=True).ends >= 16
    assert twins.gpu.get_state() == twins.cpu.get_state()
    assert_builds_for_a_card(twins.gpu)
    # So a card has no function to round otherwise than the stand-in does.
    assert set().union(*map(library_calls, builds_of(twins.gpu))) <= EXACT_CALLS


@kernel
def compute(_, arguments, job):
    values, results = arguments
    for row in range(job.first, job.stop):
        value, square = values[row], results[row].reshape((3, 3))
        word = np.multiply(np.uint64(row + 5), np.uint64(2**63 + 2**40))
        square[0, 0], square[0, 1] = np.rint(value), np.rint(np.float32(value))
        square[0, 2], square[1, 0] = np.floor(value) + np.ceil(value), np.sqrt(np.abs(value))
        square[1, 1], square[1, 2] = lowest_bit(np.int64(word)), count_bits(row + 6)
        square[2, 0] = np.subtract(np.uint64(row), np.add(word, word)) >> np.uint64(20)
        square[2, 1], square[2, 2] = value * 0.1 + 0.3, math.floor(value) << 1


def test_what_numba_cuda_lacks_is_as_on_the_cpu(cuda_code):
    values, (ours, theirs) = np.array([-2.5, 0.5, 1.5, 7.7]), (np.zeros((4, 9)) for _ in "ab")
    loop = Loop(compute, None, (values, ours))
    Pipeline([loop], 0, 4)()
    run(cuda_code, compute, values, theirs)
    assert theirs.tolist() == ours.tolist()
    ptx = build.build_of(loop).ptx(H100)
    assert b"mul.rn.f64" in ptx
    assert b"fma." not in ptx
    for capability in (75, H100, 120):  # the oldest card, and one with NVIDIA's newer compiler
        assert build.build_of(loop).cubin(capability).startswith(b"\x7fELF")


@kernel
def slip(_, arguments, job):
    kinds, numbers = arguments
    row = job.first
    if kinds[row] == 1:
        numbers[row + 3] = 77  # index is out of bounds
    elif kinds[row] == 2:
        numbers[row] = 7 // numbers[row]  # division by zero


@pytest.mark.parametrize(
    ("kind", "fault"), [(1, "index is out of bounds"), (2, "division by zero")]
)
def test_a_slip_in_a_users_kernel_names_its_line_and_writes_nothing(cuda_code, kind, fault):
    lines, first = inspect.getsourcelines(slip)
    line = first + next(at for at, text in enumerate(lines) if fault in text)
    numbers = np.zeros(8, int)
    with pytest.raises(BotyardError, match=f"^test_cuda_code.py, line {line}: {fault}, in env 1$"):
        run(cuda_code, slip, np.array([0, kind, 0]), numbers[:3])
    assert not numbers.any()


@kernel
def chatter(_, arguments, job):
    print(job.first)


@kernel
def common_divisor(_, arguments, job):
    arguments[0][0] = math.gcd(job.first, 6)


@kernel
def signed(_, arguments, job):
    arguments[0][0] = np.sign(arguments[0][1])


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (chatter, r"test_cuda_code.py, line \d+: a kernel cannot print on a GPU"),
        (common_divisor, r"test_cuda_code.py, line \d+: for a GPU, .*gcd.*"),
        (signed, "a kernel calls np.sign, which a GPU lacks.*"),
    ],
)
def test_a_kernel_that_only_the_cpu_takes_is_refused_in_one_line(cuda_code, body, cause):
    with pytest.raises(BotyardError, match=f"^{cause}$"):
        run(cuda_code, body, np.zeros(2))


@kernel
def unsafe(_, arguments, job):
    shift, data = arguments
    data[job.first * shift, shift : shift + 8].view(np.int64)[0] += 1


@pytest.mark.parametrize(("shift", "fault"), [(0, "two threads"), (1, "not aligned")])
def test_the_emulator_sees_what_would_go_wrong_only_on_a_card(shift, fault):
    with pytest.raises(AssertionError, match=fault):
        run(Emulator(), unsafe, shift, np.zeros((2, 16), np.uint8))


def test_a_built_loop_is_loaded_without_numba_cuda():
    code = """import sys, numpy as np
from botyard.envs.core.engine.actions import accepting, spaces
from botyard.envs.core.jit.cuda.build import build_of
build_of(accepting(spaces.Discrete(2), np.zeros((1, 1, 1)), np.zeros((1, 1, 1)))).cubin(90)
"""
    exec(code, {})
    assert python("-c", code + "print('numba.cuda' in sys.modules)").stdout == "False\n"


def test_a_damaged_file_is_made_again(tmp_path, monkeypatch):
    monkeypatch.setattr(build.numba.config, "CACHE_DIR", str(tmp_path))
    built = build.Build(Loop(unsafe, None, (0,)), None)
    assert [built.stored("x", lambda data=data: data) for data in (b"a", b"b")] == [b"a", b"a"]
    (path,) = tmp_path.rglob("*.x.gz")
    path.write_bytes(path.read_bytes()[:-3])
    assert built.stored("x", lambda: b"c") == b"c"
