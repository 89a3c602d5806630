"""NumPy's calls on the device's arrays give NumPy's results, or are refused."""

import numpy as np
import pytest
from twins import on_host

from botyard import BotyardError
from botyard.envs.core.engine.gpu.memory import Memory
from botyard.envs.core.engine.gpu.program import Program
from botyard.envs.core.rng import scramble
from botyard.policies.network import Layer, Network

RNG = np.random.default_rng(0)
WHOLE, REAL = RNG.integers(-3, 4, (5, 3)), RNG.normal(size=(5, 3)).astype(np.float32)
WORDS = RNG.integers(0, 2**64, 5, np.uint64)
FILTERS = Layer("conv", RNG.normal(size=(2, 1, 3, 3)).astype(np.float32), np.ones(2, np.float32))
DENSE = Layer("linear", RNG.normal(size=(4, 13)).astype(np.float32), np.ones(4, np.float32))


def stored_by_flags(whole, real, words):
    real, is_odd = real.copy(), whole[:, 0] % 2 == 1
    real[is_odd, 1] = whole[is_odd, 2]
    real[np.flatnonzero(~is_odd)] *= 2
    real[real < 0] = 0
    real[:, np.array([True, False, True])] += 1
    return real


def convolved(whole, real, words):
    inputs = np.hstack([real] * 12)[:, :36] * np.arange(36, dtype=np.float32)
    return Network([FILTERS, DENSE], np.zeros(0)).forward(inputs, None, (1, 7, 5, 1))[0]


CALLS = [
    lambda whole, real, words: whole / 3,
    lambda whole, real, words: real * 0.5 + whole // 2,
    lambda whole, real, words: np.multiply(whole, np.ones(3), dtype=np.float32),
    lambda whole, real, words: np.maximum(whole, 0) >> np.arange(3) & 1,
    lambda whole, real, words: (whole > 0) @ np.eye(3, 2, dtype=bool),
    lambda whole, real, words: whole @ np.ones((3, 2), int),
    lambda whole, real, words: (whole == 9).argmax(axis=1) + np.abs(whole).argmin(axis=1),
    lambda whole, real, words: np.sum(whole > 0, axis=1, keepdims=True) * (whole < 3).all(1),
    lambda whole, real, words: real.max(axis=1) + whole.mean(axis=-1) + (whole > 2).any(axis=1),
    lambda whole, real, words: np.where(whole > 0, 1, -1).repeat(2, axis=0)[:, [2, 0]],
    lambda whole, real, words: np.stack([*whole.T, np.full_like(words, 3).astype(int)], axis=1),
    lambda whole, real, words: np.asarray(np.arange(7.0), like=whole)[whole],
    lambda whole, real, words: np.rint(real.clip(-0.5, [0, 1, 2]) * 3) ** 2,
    lambda whole, real, words: scramble(words) % np.uint64(7),
    lambda whole, real, words: (words >> np.uint64(12)) + 0.5 + words / 2**64,
    stored_by_flags,
    convolved,
]


def on(card):
    return [*map(Program(card, Memory(card), 5, None).view, (WHOLE, REAL, WORDS))]


@pytest.mark.parametrize("call", CALLS)
def test_a_call_gives_numpys_result_and_can_be_captured(cuda, call):
    arrays, expected = on(cuda), call(WHOLE, REAL, WORDS)
    graphed = cuda.graphed(lambda: call(*arrays))
    for _ in range(3):
        result = graphed()
        found = on_host(result.tensor).view(result.dtype)
        np.testing.assert_allclose(found, expected, 1e-5, strict=True)


@pytest.mark.parametrize(
    "call",
    [
        lambda whole: whole.sum(),
        lambda whole: whole.max(axis=0),
        lambda whole: [*np.flatnonzero(whole[:, 0])],
        lambda whole: whole[whole > 0],
        lambda whole: 1 if whole[0, 0] else 2,
        lambda whole: np.arange(7)[whole],
        lambda whole: np.zeros((5, 3)).__setitem__(..., whole),
        lambda whole: np.zeros((5, 3)).__iadd__(whole),
        lambda whole: np.sort(whole),
        lambda whole: whole.tolist(),
    ],
)
def test_a_call_that_joins_rows_or_needs_the_host_is_refused(cuda, call):
    with pytest.raises(BotyardError, match="cannot be done on a GPU"):
        call(on(cuda)[0])
