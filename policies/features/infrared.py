"""The feature extractor for the Jasmine swarm."""

import numpy as np

from ...envs.core.records import Array
from .plain import FeatureExtractor, concatenate_features

LIGHT_GAIN = 8  # the bright lamp gives a quarter of full scale


class InfraredFeatures(FeatureExtractor):
    """Roots of the readings, which fall with the square of the distance, and the robot's state."""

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
        seen = self.layout.unpack(obs)
        levels = concatenate_features(seen["readings"], seen["strengths"]).clip(0)
        roots = np.sqrt(levels)
        return concatenate_features(
            2 * roots,
            np.sqrt(roots),
            LIGHT_GAIN * seen["light"],
            *(seen[name] for name in ("speed", "turn", "blocked", "role", "messages")),
        )
