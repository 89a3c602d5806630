"""Random numbers for kernels: SplitMix64, whose whole state is one word of a record.

`np.add` and `np.multiply` wrap around silently in plain Python too, where the operators warn.
"""

import math
from typing import Any

import numpy as np

from ...errors import BotyardError, whole_number
from .jit import kernel
from .records import Array, Record, UInt64

MAX_SEED = 2**64 - 1
GOLDEN_RATIO = np.uint64(0x9E3779B97F4A7C15)


class Rng(Record):
    """A random generator. Kernels are handed one, and draw from it with the functions here."""

    state: UInt64


@kernel
def scramble(word: np.uint64) -> np.uint64:
    word = np.multiply(word ^ (word >> np.uint64(30)), np.uint64(0xBF58476D1CE4E5B9))
    word = np.multiply(word ^ (word >> np.uint64(27)), np.uint64(0x94D049BB133111EB))
    return word ^ (word >> np.uint64(31))


@kernel
def seed_stream(rng: Rng, seed: np.uint64, stream: int) -> None:
    """Start one of the many unrelated streams that a seed has."""
    rng.state = scramble(scramble(np.add(seed, GOLDEN_RATIO)) ^ np.uint64(stream))


@kernel
def unscramble(word: np.uint64) -> np.uint64:
    word ^= (word >> np.uint64(31)) ^ (word >> np.uint64(62))
    word = np.multiply(word, np.uint64(0x319642B2D24D8EC3))
    word ^= (word >> np.uint64(27)) ^ (word >> np.uint64(54))
    word = np.multiply(word, np.uint64(0x96DE1B173F119089))
    return word ^ (word >> np.uint64(30)) ^ (word >> np.uint64(60))


@kernel
def seed_of_stream(seed: np.uint64, stream: int) -> np.uint64:
    """Return the seed whose first stream is this one. For stream 0 it is the seed itself."""
    mixed = scramble(np.add(seed, GOLDEN_RATIO)) ^ np.uint64(stream)
    return np.subtract(unscramble(mixed), GOLDEN_RATIO)


@kernel
def uniform(rng: Rng) -> float:
    """Draw from [0, 1).

    Args:
        rng: The generator to draw with.
    """
    rng.state = np.add(rng.state, GOLDEN_RATIO)
    return float(scramble(rng.state) >> np.uint64(11)) * 2.0**-53


@kernel
def below(rng: Rng, limit: int) -> int:
    """Draw from 0, 1, ..., limit - 1.

    Args:
        rng: The generator to draw with.
        limit: How many values there are.
    """
    return int(uniform(rng) * limit)


@kernel
def normal(rng: Rng) -> float:
    """Draw from the standard normal distribution, by Box and Muller's transform.

    Args:
        rng: The generator to draw with.
    """
    return math.sqrt(-2 * math.log(1 - uniform(rng))) * math.cos(math.tau * uniform(rng))


def consecutive_seeds(first: Any, count: int) -> Array:
    """Return first, first + 1, ..., wrapping round after the largest seed."""
    return np.arange(count, dtype=np.uint64) + np.uint64(checked_seed(first))


def checked_seed(seed: Any, name: str = "seed") -> int:
    """An info gives a level of 2**63 or more as a signed word, and that is taken too.

    A small negative number is refused, since it is far likelier to be a slip.
    """
    if isinstance(seed, int | np.integer) and -(2**63) <= int(seed) < -(2**32):
        return int(seed) + 2**64
    return whole_number(name, seed, 0, MAX_SEED)


def checked_seeds(seeds: Any) -> Array:
    """Return one seed, or any nesting of them, as a flat array."""
    if isinstance(seeds, np.ndarray) and seeds.dtype == np.uint64:
        return seeds.ravel()
    flat = np.array(seeds, dtype=object).ravel()
    if not len(flat):
        raise BotyardError("seeds is empty; give one seed per observation")
    return np.array([checked_seed(seed) for seed in flat], np.uint64)


def fresh_seeds(count: int) -> Array:
    """Return consecutive seeds that begin at random, so that the first one replays them all."""
    return consecutive_seeds(np.random.SeedSequence().generate_state(1, np.uint64)[0], count)
