"""A fresh agent for each seat of each episode, made from a class or copied from an object."""

import copy
import functools
import inspect
import random
import sys
from typing import Any

import numpy as np

from ...errors import BotyardError
from ..base import BatchedPolicy

CONTAINERS = (list, dict, set, np.ndarray)
GENERATORS = (random.Random, np.random.RandomState, np.random.Generator)


def is_sb3(value: Any) -> bool:
    """Whether this is a model of Stable-Baselines3, or the network of one."""
    homes = {kind.__module__.partition(".")[0] for kind in type(value).__mro__}
    return "stable_baselines3" in homes and hasattr(value, "predict")


def holds_weights(value: Any) -> bool:
    """Whether this holds weights, which all copies of an agent share."""
    torch = sys.modules.get("torch")
    return is_sb3(value) or bool(torch and isinstance(value, torch.nn.Module))


class AgentFactory:
    """Calling it gives an agent that has played nothing. The user's own is never played."""

    def __init__(self, name: str, source: Any) -> None:
        self.source = source
        if not isinstance(source, type):
            try:
                self.source = self(None)
            except Exception as error:  # a user's object can fail to copy in any way
                raise BotyardError(
                    f"the policy {name} cannot be copied for each episode ({error}); "
                    "give its class, or a plain function if it remembers nothing"
                ) from error

    def __call__(self, seed: int | None) -> Any:
        source = self.source
        if isinstance(source, type):
            return source()
        shared = {id(part): part for part in _shared_parts(source)}
        copies = dict(shared)
        agent = copy.deepcopy(source, copies)
        generators = np.random.default_rng(seed)
        for key, part in copies.items():
            if key not in shared:
                reseed(part, generators)
        return agent


def _shared_parts(source: Any) -> list[Any]:
    """List what all copies use as it is: models, weights, and handles such as open files."""
    parts = [source]
    if inspect.ismethod(source):
        parts = [source.__self__]
    elif isinstance(source, functools.partial):
        parts = [*source.args, *source.keywords.values()]
    parts += [value for part in parts for value in getattr(part, "__dict__", {}).values()]
    torch, shared = sys.modules.get("torch"), []
    for part in parts:
        if torch and isinstance(part, torch.nn.Module):
            shared += part.parameters()
        elif is_sb3(part) or isinstance(part, BatchedPolicy) or _is_handle(part):
            shared.append(part)
    return [part for part in shared if part is not source]


def _is_handle(value: Any) -> bool:
    try:
        isinstance(value, CONTAINERS) or copy.copy(value)
    except TypeError:
        return True
    return False


def reseed(part: Any, seeds: np.random.Generator) -> None:
    """Copies of a generator would make the same "random" choices in every episode."""
    if isinstance(part, random.Random | np.random.RandomState):
        part.seed(int(seeds.integers(2**32)))
    elif isinstance(part, np.random.Generator):
        part.bit_generator.state = type(part.bit_generator)(seeds.integers(2**63)).state
