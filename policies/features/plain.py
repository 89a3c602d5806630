"""The feature extractor that fits every world, and the base of the others."""

from typing import Any, ClassVar

import numpy as np

from ...envs.core.engine.actions import mask_size
from ...envs.core.records import Array
from ...envs.core.world import World


class FeatureExtractor:
    """Scales each value by its bound. `inputs` and `mask` take a row per observation."""

    #: The fields of the observation that it reads by name.
    required_fields: ClassVar[tuple[str, ...]] = ()
    #: If its inputs begin with pictures: how many, and their rows, columns and channels.
    image_shape: ClassVar[tuple[int, ...]] = ()

    def __init__(self, world: World[Any]) -> None:
        self.layout = world.observation_form().layout
        space = self.layout.flat_space()
        largest = np.maximum(np.abs(space.low.astype(np.float32)), space.high, dtype=np.float32)
        self._scale = 1 / np.where(np.isfinite(largest) & (largest > 0), largest, np.float32(1))
        self._choices = mask_size(world.action_form_in_use().space)

    @classmethod
    def fits(cls, world: World[Any]) -> bool:
        return all(name in world.observation_form().layout for name in cls.required_fields)

    @property
    def size(self) -> int:
        return self.inputs(self.layout.flat_space().low[None]).shape[1]

    def inputs(self, obs: Array) -> Array:
        return np.multiply(obs, self._scale, dtype=np.float32)

    def mask(self, obs: Array) -> Array:
        """Which choices are worth considering, laid out as the env's flat action mask."""
        return np.ones((len(obs), self._choices), bool)


def concatenate_features(*columns: Array) -> Array:
    """Join arrays that have a row per observation. A complex number makes two inputs."""
    parts = [column.reshape(len(column), -1) for column in columns]
    real = [
        np.ascontiguousarray(part, np.complex64).view(np.float32)
        if part.dtype.kind == "c"
        else part
        for part in parts
    ]
    return np.concatenate(real, axis=1, dtype=np.float32)
