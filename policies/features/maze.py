"""The feature extractors for the rescue maze: one reads tokens, and one the cameras."""

from typing import Any

import numpy as np

from ...envs.core.records import Array
from ...envs.core.world import World
from ...envs.maze.actions import WHEEL_CHOICES, Command, Move
from ...envs.maze.state import KINDS
from .plain import FeatureExtractor, concatenate_features

BEAMS = 32  # picked evenly from however many the lidar has
NEAR_M = 0.08  # a thing this far away is half near
LONG_WAY_M = 1.5
LAST_SHARE = 0.1  # of the clock, which it needs to see finely to be home in time
RIM = 1  # cells of the patch that it leaves out, on each side
TOKENS = 2
UNCHANGED_FIELDS = (
    *("floor", "wheels", "blocked", "restarted", "stopped", "clock", "has_identified"),
    *("can_exit", "way_ahead", "node", "patch_turn"),
)
BODY = (*UNCHANGED_FIELDS, "distance", "way_home", "way_to_unseen", "patch", "lidar")


class BodyFeatures(FeatureExtractor):
    """All that the robot senses but tokens. It leaves out where it is, which means nothing in a
    maze that it has never seen."""

    def __init__(self, world: World[Any]) -> None:
        super().__init__(world)
        self._is_on_grid = not world.action_form_in_use().space.shape
        self._has_choices = world.action_form_in_use().space.dtype.kind != "f"
        self._commands = Move.WAIT if self._is_on_grid else 2 * WHEEL_CHOICES

    def _body(self, seen: dict[str, Array]) -> list[Array]:
        beams = np.arange(BEAMS) * seen["lidar"].shape[1] // BEAMS
        ways = [seen["way_home"], seen["way_to_unseen"]]
        return [
            *(seen[name] for name in UNCHANGED_FIELDS),
            2 * np.exp(-seen["clock"] / LAST_SHARE),
            *(2 * way[:, :2] for way in ways),
            *(np.tanh(way[:, 2] / LONG_WAY_M) for way in ways),
            *(_nearness(way[:, 2]) for way in ways),
            _nearness(concatenate_features(seen["distance"], seen["lidar"][:, beams])),
            seen["patch"][:, RIM:-RIM, RIM:-RIM],
        ]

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
    """The body's features, and the first tokens of the observation's list."""

    required_fields = (*BODY, "tokens", "remembered", "in_reach")

    def inputs(self, obs: Array) -> Array:
        seen = self.layout.unpack(obs)
        tokens = seen["tokens"][:, :TOKENS]
        is_there = tokens[..., :KINDS].sum(axis=2)
        return concatenate_features(
            *self._body(seen),
            tokens[..., KINDS:-1],
            is_there * _nearness(tokens[..., -1]),
            2 * seen["remembered"],
            2 * seen["in_reach"].sum(axis=1),
        )


class CameraFeatures(BodyFeatures):
    """The body's features, and the three pictures, which are resampled to one size."""

    required_fields = (*BODY, "pixels")
    image_shape = (3, 20, 32, 3)

    def inputs(self, obs: Array) -> Array:
        seen = self.layout.unpack(obs)
        pixels = seen["pixels"]
        for axis, wanted in enumerate(self.image_shape[1:3], 2):
            if (given := pixels.shape[axis]) != wanted:
                pixels = pixels.take((2 * np.arange(wanted) + 1) * given // (2 * wanted), axis)
        return concatenate_features(4 * pixels - 2, *self._body(seen))


def _nearness(metres: Array) -> Array:
    return 2 * NEAR_M / (NEAR_M + np.abs(metres))
