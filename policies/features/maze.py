"""The feature extractors for the rescue maze: one reads tokens, and two the cameras."""

from typing import Any

import numpy as np

from ...envs.core.jit import Kernel, bind, kernel
from ...envs.core.records import Array
from ...envs.core.world import World
from ...envs.maze.actions import Command, Move, command_count
from ...envs.maze.observe import features, raw, sensors
from ...envs.maze.state import KINDS
from .plain import FeatureExtractor, concatenate_features

BODY = (*raw.BODY, *sensors.MAP, "lidar")
IMAGE_SHAPE = (3, 20, 32, 3)


@kernel
def extract_rows(extract: Kernel, obs: Array, lidar: tuple[int, int], inputs: Array) -> None:
    for row in range(len(obs)):
        extract(obs[row], obs[row][lidar[0] : lidar[1]], inputs[row])


class BodyFeatures(FeatureExtractor):
    """The base of those that read an observation with the robot's own map."""

    def __init__(self, world: World[Any]) -> None:
        super().__init__(world)
        self._is_on_grid = world.is_on_grid  # type: ignore[attr-defined]
        self._has_choices = world.action_form_in_use().space.dtype.kind != "f"
        self._commands = self._choices - command_count(world.config)

    def _extracted(self, extract: Kernel, size: int, obs: Array) -> Array:
        rows = np.require(obs, np.float32, ["C", "A", "W"]).reshape(len(obs), self.layout.size)
        inputs, lidar = np.empty((len(rows), size), np.float32), self.layout["lidar"]
        bind(extract_rows, extract, rows, (lidar.start, lidar.stop), inputs)()
        return inputs

    def mask(self, obs: Array) -> Array:
        seen, mask = self.layout.unpack(obs), super().mask(obs)
        if self._has_choices:
            mask[:, self._commands + Command.EXIT] = seen["can_exit"] > 0
        if self._is_on_grid:
            mask[:, Move.FORWARD], mask[:, Move.WAIT] = seen["way_ahead"] > 0, False
        if self._has_choices and "in_reach" in seen:
            first = self._commands + Command.REPORT_H
            mask[:, first : first + KINDS] = seen["in_reach"] > 0
        return mask


class MazeFeatures(BodyFeatures):
    """Computes what `observation="features"` gives, from the default observation."""

    required_fields = (*BODY, "tokens", "remembered", "in_reach")

    def inputs(self, obs: Array) -> Array:
        return self._extracted(features.extract_features, features.SIZE, obs)


class CameraFeatures(BodyFeatures):
    """The three pictures, resampled to one size, and the features that do not tell of tokens."""

    required_fields = (*BODY, "pixels")
    image_shape = IMAGE_SHAPE

    def inputs(self, obs: Array) -> Array:
        pixels = _resampled(self.layout.unpack(obs)["pixels"])
        body = self._extracted(features.extract_body, features.BODY_SIZE, obs)
        return concatenate_features(4 * pixels - 2, body)


class ImagesFeatures(FeatureExtractor):
    """The three images, resampled to one size, and the raw sensors."""

    required_fields = (*raw.BODY, "lidar", *raw.CAMERA_NAMES)
    image_shape = IMAGE_SHAPE

    def inputs(self, obs: Array) -> Array:
        seen = self.layout.unpack(np.ascontiguousarray(obs, np.uint8))
        pixels = _resampled(np.stack([seen[name] for name in raw.CAMERA_NAMES], axis=1))
        nearness = features.nearness(seen["lidar"])
        body = (seen[name] for name in raw.BODY)
        return concatenate_features(pixels * np.float32(4 / 255) - 2, *body, nearness)


def _resampled(pixels: Array) -> Array:
    for axis, wanted in enumerate(IMAGE_SHAPE[1:3], 2):
        if (given := pixels.shape[axis]) != wanted:
            pixels = pixels.take((2 * np.arange(wanted) + 1) * given // (2 * wanted), axis)
    return pixels
