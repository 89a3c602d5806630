"""The feature extractors for the Jasmine swarm."""

from typing import Any

import numpy as np

from ...envs.core.jit import kernel
from ...envs.core.records import Array
from ...envs.core.world import World
from ...envs.swarm.observe.features import FEATURE_AT, write_features
from ...envs.swarm.observe.sensors import AT
from ...envs.swarm.state import FULL_SCALE
from ...envs.swarm.tasks.decide import SITES, read_light
from .plain import CompiledExtractor, FeatureExtractor, RowExtractor, concatenate_features


@kernel
def extract(_: Array, obs: Array, features: Array) -> None:
    write_features(obs, features)


class InfraredFeatures(CompiledExtractor):
    """What `observation="features"` gives, computed from the default observation."""

    required_fields = (
        "readings",
        "strengths",
        "speed",
        "turn",
        "blocked",
        "light",
        "role",
        "messages",
    )

    def __init__(self, world: World[Any]) -> None:
        super().__init__(world)
        size = self.layout.size + FEATURE_AT.messages - AT.messages
        self._extract = RowExtractor(extract, np.zeros(0), self.layout.size, size)


class SiteFeatures(FeatureExtractor):
    """The same, and what the light says in `SwarmDecide-v0`: the site, and if it has a quality."""

    required_fields = InfraredFeatures.required_fields

    def __init__(self, world: World[Any]) -> None:
        super().__init__(world)
        self._infrared = InfraredFeatures(world)
        readings = map(read_light, range(int(FULL_SCALE) + 1))
        self._by_light = np.array(
            [[*(site == each for each in range(SITES)), quality] for site, quality in readings]
        )

    def inputs(self, obs: Array) -> Array:
        light = np.rint(self.field(obs, "light")[:, 0] * FULL_SCALE).astype(int)
        return concatenate_features(
            self._infrared.inputs(obs), self._by_light.take(light, axis=0, mode="clip")
        )
