"""The feature extractor for the Jasmine swarm."""

import numpy as np

from ...envs.core.jit import bind, kernel
from ...envs.core.records import Array
from ...envs.swarm.observe.features import FEATURE_AT, write_features
from ...envs.swarm.observe.sensors import AT
from .plain import FeatureExtractor


@kernel
def write_all_features(_: None, obs: Array, features: Array) -> None:
    for row in range(len(obs)):
        write_features(obs[row], features[row])


class InfraredFeatures(FeatureExtractor):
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

    def inputs(self, obs: Array) -> Array:
        rows = np.require(obs, np.float32, ["C", "A", "W"]).reshape(len(obs), self.layout.size)
        size = self.layout.size + FEATURE_AT.messages - AT.messages
        features = np.empty((len(rows), size), np.float32)
        bind(write_all_features, None, rows, features)()
        return features
