import numba
import numpy as np
import pytest

from botyard.envs.core.jit import count_bits, kernel
from botyard.envs.core.jit.lanes import LANES, bits_of, lanes_of


@kernel
def is_near(x, y, reach):
    return (abs(0.1 * x - y) + x * y <= reach) & (reach - 1.5 < y + 0.3)


def sift(values, start, reach):
    return bits_of(is_near(lanes_of(values, start), lanes_of(values, start + LANES), reach))


def test_lanes_give_what_floats_give_one_by_one():
    compiled, generator = numba.njit(sift), np.random.default_rng(0)
    for start in range(200):
        values = generator.normal(size=start + 2 * LANES)
        xs, ys = values[start:].reshape(2, LANES)
        reach = abs(0.1 * xs[3] - ys[3]) + xs[3] * ys[3]  # lane 3 is right on the edge
        values[start + 5] = np.nan
        expected = sum(int(is_near(x, y, reach)) << lane for lane, (x, y) in enumerate(zip(xs, ys)))
        assert compiled(values, start, reach) == sift(values, start, reach) == expected


@pytest.mark.parametrize("start", [-1, 1])
def test_bounds_checks_reach_lanes(start):
    positive = numba.njit(lambda values, at: bits_of(0.0 < lanes_of(values, at)), boundscheck=True)  # noqa: SIM300
    assert positive(np.ones(LANES), 0) == 2**LANES - 1
    with pytest.raises(IndexError):
        positive(np.ones(LANES), start)


def test_counting_bits():
    compiled = numba.njit(lambda bits: count_bits(bits))
    assert [compiled(bits) for bits in (0, 1, 0b1011, 2**50 - 1)] == [0, 1, 3, 50]
