"""The lens for the Jasmine swarm."""

import numpy as np

from ...envs.core.records import Array
from .plain import Lens, side_by_side

LIGHT_GAIN = 8  # the bright lamp gives a quarter of full scale


class InfraredLens(Lens):
    """Readings fall with the square of the distance, so their roots tell far things apart."""

    needs = ("readings", "strengths", "speed", "turn", "blocked", "light", "role", "messages")

    def inputs(self, obs: Array) -> Array:
        seen = self.layout.unpack(obs)
        levels = side_by_side(seen["readings"], seen["strengths"]).clip(0)
        roots = np.sqrt(levels)
        return side_by_side(
            2 * roots,
            np.sqrt(roots),
            LIGHT_GAIN * seen["light"],
            *(seen[name] for name in ("speed", "turn", "blocked", "role", "messages")),
        )
