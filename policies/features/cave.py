"""The feature extractors for the Wumpus world."""

from typing import Any

import numpy as np

from ...envs.core.jit import kernel
from ...envs.core.records import Array
from ...envs.core.world import World
from ...envs.wumpus.observe import MEMORY_SIZE, scale_memory
from ...envs.wumpus.state import Action, Percept
from .plain import CompiledExtractor, FeatureExtractor, RowExtractor, concatenate_features, waves

PERIODS = (4.0, 10.0, 24.0)  # in fields
#: The encoders wrap round, so only whole fractions of their span can be periods.
ENCODER_PERIODS = (1.0, 1 / 3)


@kernel
def scale_by(bounds: Array, obs: Array, features: Array) -> None:
    scale_memory(obs, bounds[0], bounds[1], features)


class CaveFeatures(CompiledExtractor):
    """The scaled observation. It works out an action mask, since `predict` is given none."""

    required_fields = ("has_arrow", "at_gold", "at_home", "is_wumpus")
    has_mask = True

    def __init__(self, world: World[Any]) -> None:
        super().__init__(world)
        bounds = np.array([self.layout.fields[name].high for name in ("row", "col")])
        self._extract = RowExtractor(scale_by, bounds, MEMORY_SIZE, MEMORY_SIZE)
        self._flags = [self.layout[name].start for name in self.required_fields]

    def mask(self, obs: Array) -> Array:
        mask = super().mask(obs)
        has_arrow, at_gold, at_home, is_wumpus = obs.T[self._flags] > 0
        mask[:, Action.SHOOT] = is_wumpus | has_arrow  # a wumpus's action 3 is a step to the right
        mask[:, Action.PICK_UP_GOLD] = ~is_wumpus & at_gold
        mask[:, Action.LEAVE] = ~is_wumpus & at_home
        return mask


class PerceptFeatures(FeatureExtractor):
    """The percepts and the heading, the place as waves, and which edges of the cave it is at."""

    required_fields = ("percepts", "heading", "row", "col", "last_row", "last_col")
    has_mask = True

    def inputs(self, obs: Array) -> Array:
        percepts, heading, row, col, last_row, last_col = (
            self.field(obs, name) for name in self.required_fields
        )
        edges = np.hstack([row == 0, col == 0, row == last_row, col == last_col])  # by heading
        faces_edge = np.einsum("ij,ij->i", edges, heading > 0)
        place = waves(np.hstack([row, col]), PERIODS)
        return concatenate_features(percepts, heading, place, edges, faces_edge)

    def mask(self, obs: Array) -> Array:
        mask = super().mask(obs)
        mask[:, Action.PICK_UP_GOLD] = self.field(obs, "percepts")[:, Percept.SHINY] > 0
        return mask


class WheelFeatures(FeatureExtractor):
    """The scaled observation, and as waves the encoders' sum and difference: way and heading."""

    required_fields = ("lines", "encoders", "scent")

    def inputs(self, obs: Array) -> Array:
        left, right = self.field(obs, "encoders").T
        turned = waves(np.stack([left + right, left - right], axis=1), ENCODER_PERIODS)
        return concatenate_features(super().inputs(obs), turned)
