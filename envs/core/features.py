"""Features: a network's inputs, made by kernels from a seat's own observations and actions."""

import math
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from .jit import Kernel, kernel, kernel_set
from .layout import Layout
from .records import Array, Blueprint, per_row


@kernel
def do_nothing(settings: Any, memory: Any, obs: Array, other: Array) -> None:
    """Stands in for a kernel that some features do not have."""


@kernel_set
class FeatureKernels(NamedTuple):
    extract: Kernel
    remember: Kernel
    mask: Kernel


@dataclass(frozen=True)
class FeatureForm:
    """Features of one observation. They never see the state, so a policy can make them too.

    Args:
        layout: Names the features, which are `float32`.
        extract: The kernel that writes them.
        settings: A record of the world's options, which is each kernel's first argument.
        remember: The kernel that keeps their memory.
        memory: One seat's memory, as `per_row` declares it. It is zero when an episode begins.
        mask: The kernel that tells the world's action mask from the observation.
        image_shape: If they begin with pictures: how many, and their rows, columns and channels.
        optional: How many of them, at the end, exist only under some options.
        may_skip_ticks: Whether the memory stays right if it sees a repeated action only once.
        masks_features: Whether `mask` can read the features in place of the observation.
    """

    layout: Layout
    #: (settings, memory, observation, features): write all of the features, and nothing else.
    extract: Kernel
    settings: Array = field(default_factory=lambda: np.zeros((), np.uint8))
    #: (settings, memory, observation, last action): called at every step of the world, also within
    #: a repeated action. The action is as `submit` gets it, and at first the idle one.
    remember: Kernel = do_nothing
    memory: Blueprint = per_row(np.uint8, 1)
    #: (settings, memory, observation, mask): write what the `ActionForm`'s own mask would.
    mask: Kernel = do_nothing
    image_shape: tuple[int, ...] = ()
    optional: int = 0
    may_skip_ticks: bool = False
    masks_features: bool = False

    @property
    def remembers(self) -> bool:
        return self.remember is not do_nothing

    @property
    def has_mask(self) -> bool:
        return self.mask is not do_nothing


@kernel
def write_waves(features: Array, at: int, values: tuple[Any, Any], periods: Array) -> None:
    """Write two values' sines at some periods, and then their cosines, to tell near ones apart."""
    for value in values:
        for period in periods:
            angle = np.float32(value) * np.float32(math.tau / period)
            features[at], features[at + 2 * len(periods)] = math.sin(angle), math.cos(angle)
            at += 1
