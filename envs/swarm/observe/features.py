"""A network's inputs, made from a robot's observation.

Stored policies take these values, so what they are and their order never change.
"""

from typing import Any

import numpy as np

from ...core.features import FeatureForm
from ...core.jit import kernel
from ...core.layout import Field, Layout
from ...core.records import Array
from ..state import CHANNELS, FULL_SCALE, ROLE_BITS
from ..tasks.decide import SITES, read_light
from .sensors import AT, WORD_BITS, robot_layout

LIGHT_GAIN = 8  # the bright lamp gives a quarter of full scale
LEVELS = 2 * CHANNELS  # the readings, and then the strengths


def features_layout(bits: int) -> Layout:
    """Name the features, for messages of so many bits."""
    sensed = robot_layout(bits).fields
    return Layout(
        "float32",
        roots=Field("Twice the root of each reading, and of each strength.", (LEVELS,), high=2),
        fourth_roots=Field("Their fourth roots, which tell far things apart.", (LEVELS,)),
        light=Field("The light on it, over 255, times 8.", high=LIGHT_GAIN),
        **{name: sensed[name] for name in ("speed", "turn", "blocked", "role", "messages")},
    )


FEATURE_AT = features_layout(WORD_BITS).starts()


def swarm_features(bits: int) -> dict[str, FeatureForm]:
    infrared = features_layout(bits)
    sites = Layout(
        "float32",
        **infrared.fields,
        site=Field("The site that the light stands for in `SwarmDecide`.", (SITES,)),
        has_quality=Field("Whether that site has the quality which the robot senses."),
    )
    return {
        "infrared": FeatureForm(infrared, extract_infrared),
        "sites": FeatureForm(sites, extract_sites),
    }


@kernel
def extract_infrared(settings: Any, memory: Any, obs: Array, features: Array) -> None:
    for bit in range(len(obs) - AT.messages):
        features[FEATURE_AT.messages + bit] = obs[AT.messages + bit]
    for bit in range(ROLE_BITS):
        features[FEATURE_AT.role + bit] = obs[AT.role + bit]
    features[FEATURE_AT.blocked] = obs[AT.blocked]
    features[FEATURE_AT.turn] = obs[AT.turn]
    features[FEATURE_AT.speed] = obs[AT.speed]
    features[FEATURE_AT.light] = LIGHT_GAIN * obs[AT.light]
    for level in range(LEVELS):
        root = np.sqrt(max(obs[AT.readings + level], np.float32(0)))
        features[FEATURE_AT.fourth_roots + level] = np.sqrt(root)
        features[FEATURE_AT.roots + level] = 2 * root


@kernel
def extract_sites(settings: Any, memory: Any, obs: Array, features: Array) -> None:
    extract_infrared(settings, memory, obs, features)
    site, has_quality = read_light(np.rint(obs[AT.light] * FULL_SCALE))
    at = len(features) - SITES - 1
    for each in range(SITES):
        features[at + each] = site == each
    features[at + SITES] = has_quality
