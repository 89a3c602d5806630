"""What the features that remember begin with: a robot's readings, and its last motion."""

import math

from ...core.jit import kernel
from ...core.layout import Field, Layout
from ...core.records import Array
from ..state import CHANNELS
from .sensors import AT, WORD_BITS, robot_layout

BODY = Layout(
    "float32",
    roots=Field("Twice the root of each reading.", (CHANNELS,), high=2),
    **{name: robot_layout(WORD_BITS).fields[name] for name in ("speed", "turn", "blocked")},
)
FEATURE_AT = BODY.starts()


@kernel
def extract_body(obs: Array, features: Array) -> None:
    for channel in range(CHANNELS):
        features[FEATURE_AT.roots + channel] = 2 * math.sqrt(max(obs[AT.readings + channel], 0.0))
    features[FEATURE_AT.speed] = obs[AT.speed]
    features[FEATURE_AT.turn] = obs[AT.turn]
    features[FEATURE_AT.blocked] = obs[AT.blocked]
