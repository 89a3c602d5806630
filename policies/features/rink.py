"""The feature extractor for Rollerslam."""

from typing import Any

import numpy as np

from ...envs.core.jit import Kernel, bind, kernel
from ...envs.core.records import Array
from ...envs.core.world import World
from ...envs.rollerslam.actions.conversion import FLAT, is_release
from ...envs.rollerslam.actions.orders import KIND
from ...envs.rollerslam.observe.features import FLAGS, extract_features, features_layout
from ...envs.rollerslam.observe.full import HAS_BALL
from ...envs.rollerslam.state import Action
from .plain import FeatureExtractor

SIZE = features_layout(1).size


@kernel
def extract_rows(extract: Kernel, rules: Array, obs: Array, features: Array) -> None:
    for row in range(len(obs)):
        extract(rules[0], obs[row], features[row])


class RinkFeatures(FeatureExtractor):
    """Computes what `observation="features"` gives, from an observation that lists players."""

    required_fields = ("body", "number", "sizes", "ball", "team", "opponents", *FLAGS)

    def __init__(self, world: World[Any]) -> None:
        super().__init__(world)
        self._rules = world.rules.reshape(1)  # type: ignore[attr-defined]
        kinds = FLAT[:, KIND] if world.config.is_flat else np.array(list(Action))
        self._releases = np.flatnonzero(is_release(kinds))

    def inputs(self, obs: Array) -> Array:
        rows = np.require(obs, np.float32, ("C", "A", "W")).reshape(len(obs), self.layout.size)
        features = np.empty((len(rows), SIZE), np.float32)
        bind(extract_rows, extract_features, self._rules, rows, features)()
        return features

    def mask(self, obs: Array) -> Array:
        mask = super().mask(obs)
        mask[:, self._releases] = obs[:, [self.layout["body"].start + HAS_BALL]] > 0
        return mask
