"""Making what a submission leaves to chance follow the seed. This is for its own process only."""

import builtins
import random
import weakref
from pathlib import Path
from typing import Any

import numpy as np

#: In place of the system's entropy, and of addresses. Each episode seeds it anew.
CHANCE = random.Random(0)
_hashes: dict[int, int] = {}


def seed_every_generator() -> None:
    """Seed the global generators, and make any that is given no seed take one from `CHANCE`."""
    random.seed(0)  # for what a submission draws as it loads; each step then has its own seed
    np.random.seed(0)  # noqa: NPY002
    seed = random.Random.seed

    def seed_by_chance(self: random.Random, a: Any = None, version: int = 2) -> None:
        seed(self, CHANCE.getrandbits(128) if a is None else a, version)

    random.Random.seed = seed_by_chance  # type: ignore[method-assign]
    vars(random)["seed"] = vars(random)["_inst"].seed
    vars(np.random.bit_generator)["randbits"] = CHANCE.getrandbits


class SeededHash:
    """Its objects' hashes follow the seed, where Python's follow their addresses."""

    def __hash__(self) -> int:
        if (address := id(self)) not in _hashes:
            if getattr(super().__hash__, "__objclass__", None) is not object:
                return super().__hash__()  # it is also a tuple, say
            weakref.finalize(self, _hashes.pop, address)
            _hashes[address] = CHANCE.getrandbits(60)
        return _hashes[address]


def order_sets_of_objects(folder: Path) -> None:
    """Derive from `SeededHash` each class that a file in a folder defines without a base.

    A hash that is inherited, unlike one that is set, gives way to that of a dataclass.
    """
    build = builtins.__build_class__

    def build_seeded(body: Any, name: str, /, *bases: Any, **keywords: Any) -> Any:
        if Path(body.__code__.co_filename).is_relative_to(folder) and bases in ((), (object,)):
            bases = (SeededHash,)
        return build(body, name, *bases, **keywords)

    builtins.__build_class__ = build_seeded
