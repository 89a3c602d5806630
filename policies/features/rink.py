"""The feature extractor for Rollerslam."""

from typing import Any

import numpy as np

from ...envs.core.jit import kernel
from ...envs.core.records import Array
from ...envs.core.world import World
from ...envs.rollerslam.actions.conversion import FLAT, is_release
from ...envs.rollerslam.actions.orders import KIND
from ...envs.rollerslam.observe.features import FLAGS, extract_features, features_layout
from ...envs.rollerslam.observe.full import HAS_BALL
from ...envs.rollerslam.state import Action
from .plain import CompiledExtractor, RowExtractor

SIZE = features_layout(1).size


@kernel
def extract(rules: Array, obs: Array, features: Array) -> None:
    extract_features(rules[0], obs, features)


class RinkFeatures(CompiledExtractor):
    """Computes what `observation="features"` gives, from an observation that lists players."""

    required_fields = ("body", "number", "sizes", "ball", "team", "opponents", *FLAGS)
    has_mask = True

    def __init__(self, world: World[Any]) -> None:
        super().__init__(world)
        rules = world.rules.reshape(1)  # type: ignore[attr-defined]
        self._extract = RowExtractor(extract, rules, self.layout.size, SIZE)
        kinds = FLAT[:, KIND] if world.config.is_flat else np.array(list(Action))
        self._releases = np.flatnonzero(is_release(kinds))

    def mask(self, obs: Array) -> Array:
        mask = super().mask(obs)
        mask[:, self._releases] = obs[:, [self.layout["body"].start + HAS_BALL]] > 0
        return mask
