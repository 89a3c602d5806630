"""The feature extractor that fits every world, and the bases of the others."""

from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from ...envs.core.engine.actions import mask_size
from ...envs.core.jit import Kernel, compile_for, kernel
from ...envs.core.layout import ImageLayout, Layout
from ...envs.core.records import Array
from ...envs.core.world import World


class FeatureExtractor:
    """Scales each value by its bound. `inputs` and `mask` take a row per observation."""

    #: The fields of the observation that it reads by name.
    required_fields: ClassVar[tuple[str, ...]] = ()
    #: If its inputs begin with pictures: how many, and their rows, columns and channels.
    image_shape: tuple[int, ...] = ()
    #: Whether `mask` ever rules anything out.
    has_mask: ClassVar[bool] = False

    def __init__(self, world: World[Any]) -> None:
        self.layout = world.observation_form().layout
        self._scale = scale_by_bounds(self.layout)
        self._choices = mask_size(world.action_form_in_use().space)

    @classmethod
    def fits(cls, world: World[Any]) -> bool:
        return all(name in world.observation_form().layout for name in cls.required_fields)

    @cached_property
    def size(self) -> int:
        return self.inputs(self.layout.flat_space().low[None]).shape[1]

    def inputs(self, obs: Array) -> Array:
        return np.multiply(obs, self._scale, dtype=np.float32)

    def write(self, obs: Array, inputs: Array) -> None:
        """Write the inputs into a contiguous `float32` array, with a row for each observation."""
        inputs[:] = self.inputs(obs)

    def mask(self, obs: Array) -> Array:
        """Which choices are worth considering, laid out as the env's flat action mask."""
        return np.ones((len(obs), self._choices), bool)

    def field(self, obs: Array, name: str) -> Array:
        """Return one field of some observations, with a row for each."""
        return obs[:, self.layout[name]]


class PixelFeatures(FeatureExtractor):
    """Any world's `observation="pixels"`, as one picture."""

    def __init__(self, world: World[Any]) -> None:
        super().__init__(world)
        self.image_shape = (1, *self.layout.fields["pixels"].shape)

    @classmethod
    def fits(cls, world: World[Any]) -> bool:
        return isinstance(world.observation_form().layout, ImageLayout)


@kernel
def extract_rows(extract: Kernel, settings: Array, obs: Array, inputs: Array) -> None:
    for row in range(len(obs)):
        extract(settings, obs[row], inputs[row])


class RowExtractor:
    """Runs a kernel, `extract(settings, observation, inputs)`, on each row."""

    def __init__(self, extract: Kernel, settings: Array, obs_size: int, size: int) -> None:
        self._extract, self._settings, self._sizes = extract, settings, (obs_size, size)
        self._loops: dict[Any, Kernel] = {}

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_loops": {}}

    def __call__(self, obs: Array, inputs: Array | None = None) -> Array:
        dtype = np.uint8 if obs.dtype == np.uint8 else np.float32
        rows = obs if obs.dtype == dtype and obs.flags.carray else np.array(obs, dtype, order="C")
        inputs = np.empty((len(obs), self._sizes[1]), np.float32) if inputs is None else inputs
        # A compiled loop checks neither types nor bounds.
        assert (rows.shape, inputs.shape) == tuple((len(obs), size) for size in self._sizes)
        assert inputs.dtype == np.float32
        assert inputs.flags.carray
        if dtype not in self._loops:
            example = (self._settings, rows, inputs)
            self._loops[dtype] = compile_for(extract_rows, self._extract, example)
        self._loops[dtype]((self._settings, rows, inputs))
        return inputs


class CompiledExtractor(FeatureExtractor):
    """The base of those that run the kernel behind their world's `observation="features"`."""

    _extract: RowExtractor

    def inputs(self, obs: Array) -> Array:
        return self._extract(obs)

    def write(self, obs: Array, inputs: Array) -> None:
        self._extract(obs, inputs)


def scale_by_bounds(layout: Layout) -> Array:
    """Return what brings each value of a layout within ±1, or 1 for a value without a bound."""
    space = layout.flat_space()
    largest = np.maximum(np.abs(space.low.astype(np.float32)), space.high, dtype=np.float32)
    return 1 / np.where(np.isfinite(largest) & (largest > 0), largest, np.float32(1))


def concatenate_features(*columns: Array) -> Array:
    """Join arrays that have a row per observation."""
    parts = [column.reshape(len(column), -1) for column in columns]
    return np.concatenate(parts, axis=1, dtype=np.float32)


def waves(values: Array, periods: tuple[float, ...]) -> Array:
    """Return each value's sine and cosine at some periods, which tell near values apart."""
    rates = (2 * np.pi / np.array(periods)).astype(np.float32)
    angles = values.astype(np.float32).repeat(len(periods), axis=1) * np.tile(
        rates, values.shape[1]
    )
    return np.hstack([np.sin(angles), np.cos(angles)])
