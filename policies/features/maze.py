"""The feature extractors for the rescue maze."""

from typing import Any

import numpy as np

from ...envs.core.jit import Kernel, kernel
from ...envs.core.records import Array
from ...envs.core.world import World
from ...envs.maze.actions import Command, Move, command_count
from ...envs.maze.observe import features, raw, sensors
from ...envs.maze.state import KINDS
from ...stages.maze.maze import TILE_M
from .plain import CompiledExtractor, FeatureExtractor, RowExtractor, concatenate_features, waves

BODY = (*raw.BODY, *sensors.MAP, "lidar")
IMAGE_SHAPE = (3, 20, 32, 3)
HORIZON_ROWS, HORIZON_COLUMNS = 4, 64
WALL_RED = 90  # of 255; even a lit wall has less
TILE_PERIODS_M = (TILE_M, 4 * TILE_M, 16 * TILE_M)


@kernel
def extract_all(lidar: Array, obs: Array, inputs: Array) -> None:
    features.extract_features(obs, obs[lidar[0] : lidar[1]], inputs)


@kernel
def extract_body(lidar: Array, obs: Array, inputs: Array) -> None:
    features.extract_body(obs, obs[lidar[0] : lidar[1]], inputs)


class MapFeatures(FeatureExtractor):
    """The base of those that read an observation with the robot's own map."""

    has_mask = True

    def __init__(self, world: World[Any], extract: Kernel, size: int) -> None:
        super().__init__(world)
        lidar = np.array([self.layout["lidar"].start, self.layout["lidar"].stop])
        self._extract = RowExtractor(extract, lidar, self.layout.size, size)
        self._is_on_grid = world.is_on_grid  # type: ignore[attr-defined]
        self._has_choices = world.action_form_in_use().space.dtype.kind != "f"
        self._commands = self._choices - command_count(world.config)

    def mask(self, obs: Array) -> Array:
        mask = super().mask(obs)
        if self._has_choices:
            mask[:, self._commands + Command.EXIT] = self.field(obs, "can_exit")[:, 0] > 0
        if self._is_on_grid:
            mask[:, Move.FORWARD], mask[:, Move.WAIT] = (
                self.field(obs, "way_ahead")[:, 0] > 0,
                False,
            )
        if self._has_choices and "in_reach" in self.layout:
            first = self._commands + Command.REPORT_H
            mask[:, first : first + KINDS] = self.field(obs, "in_reach") > 0
        return mask


class MazeFeatures(MapFeatures, CompiledExtractor):
    """Computes what `observation="features"` gives, from the default observation."""

    required_fields = (*BODY, "tokens", "remembered", "in_reach")

    def __init__(self, world: World[Any]) -> None:
        super().__init__(world, extract_all, features.SIZE)


class CameraFeatures(MapFeatures):
    """The three pictures, resampled to one size, and the features that do not tell of tokens."""

    required_fields = (*BODY, "pixels")
    image_shape = IMAGE_SHAPE

    def __init__(self, world: World[Any]) -> None:
        super().__init__(world, extract_body, features.BODY_SIZE)

    def inputs(self, obs: Array) -> Array:
        pixels = _resampled(self.layout.unpack(obs)["pixels"])
        return concatenate_features(4 * pixels - 2, self._extract(obs))


class RawFeatures(FeatureExtractor):
    """The raw sensors, with ranges as nearness, and the two nearest tokens in view."""

    required_fields = (*raw.BODY, "lidar", "tokens")

    def inputs(self, obs: Array) -> Array:
        seen = self.layout.unpack(obs)
        tokens = seen["tokens"][:, : features.TOKENS]
        kinds, directions, ranges = np.split(tokens, [KINDS, KINDS + 2], axis=2)
        near = features.nearness(ranges) * (ranges > 0)
        offsets = directions * ranges / features.NEAR_M
        return concatenate_features(*_sensed(seen), kinds, directions, near, offsets)


class ImagesFeatures(FeatureExtractor):
    """The three images, resampled to one size, and the raw sensors."""

    required_fields = (*raw.BODY, "lidar", *raw.CAMERA_NAMES)
    image_shape = IMAGE_SHAPE

    def inputs(self, obs: Array) -> Array:
        seen = self.layout.unpack(np.ascontiguousarray(obs, np.uint8))
        pixels = _resampled(np.stack([seen[name] for name in raw.CAMERA_NAMES], axis=1))
        return concatenate_features(pixels * np.float32(4 / 255) - 2, *_sensed(seen))


class HorizonFeatures(FeatureExtractor):
    """The raw sensors, and of each image a row above and below the horizon, where signs hang.

    Walls, which have little red, are blacked out. It needs no convolutions, and an image that is
    `HORIZON_ROWS` high has all that it reads, so it learns from several times as many samples.
    """

    required_fields = ImagesFeatures.required_fields

    def inputs(self, obs: Array) -> Array:
        seen, strips = self.layout.unpack(np.ascontiguousarray(obs, np.uint8)), []
        height, width, _ = seen["centre"].shape[1:]
        offsets = np.array([-0.5, 0.5]) * (HORIZON_ROWS - 1) * width / HORIZON_COLUMNS
        rows = np.clip(height / 2 + offsets, 0, height - 1).astype(int)
        for name in raw.CAMERA_NAMES:
            strip = seen[name][:, rows]
            if width != HORIZON_COLUMNS:
                strip = strip[:, :, np.arange(HORIZON_COLUMNS) * width // HORIZON_COLUMNS]
            pairs = strip.reshape(-1, 6).T.copy()  # by colour, for each of two neighbouring pixels
            left, right = (half * (half[0] > WALL_RED) for half in (pairs[:3], pairs[3:]))
            means = np.add(left, right, dtype=np.float32) * np.float32(1 / 255)
            strips += [colour.reshape(len(obs), -1) for colour in means]
        return concatenate_features(*strips, *_sensed(seen))


def _sensed(seen: dict[str, Array]) -> list[Array]:
    """The place is given as waves, and as the way home in the robot's own frame."""
    (east, south), (ahead_east, ahead_south) = seen["position"].T, seen["heading"].T
    home = [east * ahead_east + south * ahead_south, east * ahead_south - south * ahead_east]
    beams = np.arange(features.BEAMS) * seen["lidar"].shape[1] // features.BEAMS
    return [
        *(seen[name] for name in ("floor", "heading", "wheels", "blocked", "restarted", "clock")),
        *(np.tanh(part / TILE_M) for part in home),
        waves(seen["position"], TILE_PERIODS_M),
        features.nearness(seen["lidar"][:, beams]),
    ]


def _resampled(pixels: Array) -> Array:
    for axis, wanted in enumerate(IMAGE_SHAPE[1:3], 2):
        if (given := pixels.shape[axis]) != wanted:
            pixels = pixels.take((2 * np.arange(wanted) + 1) * given // (2 * wanted), axis)
    return pixels
