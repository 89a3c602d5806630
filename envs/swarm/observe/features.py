"""A robot's observation, rescaled for a network. The `infrared` extractor runs the same kernel."""

import numpy as np

from ...core.jit import inline_kernel, kernel
from ...core.layout import Field, Layout
from ...core.records import Array
from ..state import CHANNELS, ROLE_BITS, Game
from .sensors import AT, PAYLOAD_BITS, WORD_BITS, observe, robot_layout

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


@kernel
def write_features(obs: Array, features: Array) -> None:
    """Compute the features of one observation.

    It works from the back, so `obs` may be the start of `features` itself.
    """
    for bit in range(len(features) - FEATURE_AT.messages - 1, -1, -1):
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


@inline_kernel
def observe_word_features(game: Game, seat: int, obs: Array) -> None:
    observe(game, seat, obs, WORD_BITS)
    write_features(obs, obs)


@inline_kernel
def observe_payload_features(game: Game, seat: int, obs: Array) -> None:
    observe(game, seat, obs, PAYLOAD_BITS)
    write_features(obs, obs)
