"""The features that our trained policies take, computed from an observation with the robot's map.

They leave out where the robot is, which means nothing in a maze that it has never seen.
"""

import math
from typing import Any

import numpy as np

from ...core.jit import kernel
from ...core.layout import Field, Layout
from ...core.records import Array
from ..state import DEPTH, DISTANCE_SENSORS, KINDS, PATCH, Game
from .raw import BODY, TOKEN_VALUES
from .sensors import AT, MAP, observe_sensors

BEAMS = 32  # picked evenly from however many the lidar has
NEAR_M = 0.08  # a thing this far away is half near
LONG_WAY_M = 1.5
LAST_SHARE = 0.1  # of the clock, which a policy needs to see finely to be home in time
RIM = 1  # cells of the patch that are left out, on each side
INNER = PATCH - 2 * RIM
TOKENS = 2
UNCHANGED = (
    *("floor", "wheels", "blocked", "restarted", "stopped", "clock", "has_identified"),
    *("can_exit", "way_ahead", "node", "patch_turn"),
)
NEARNESS = "0.16 / (0.08 + metres)"


def features_layout(has_battery: bool = False) -> Layout:
    patch = MAP["patch"]
    return Layout(
        "float32",
        **{name: (BODY | MAP)[name] for name in UNCHANGED},
        urgency=Field("2 exp(−10 `clock`).", high=2),
        ways=Field("Twice the unit vectors of the ways home and to unseen ground.", (2, 2), -2, 2),
        way_lengths=Field("For each, tanh(length / 1.5).", (2,)),
        way_nearness=Field(f"For each, {NEARNESS}.", (2,), high=2),
        distance=Field("The same, of the distance sensors' readings.", (DISTANCE_SENSORS,), high=2),
        lidar=Field(f"The same, of {BEAMS} of the lidar's beams.", (BEAMS,), high=2),
        patch=Field("The map's patch, less its rim.", (INNER, INNER, DEPTH), patch.low, patch.high),
        tokens=Field("The unit vectors to the two nearest tokens in view.", (TOKENS, 2), low=-1),
        token_nearness=Field(f"For each, {NEARNESS}, or 0.", (TOKENS,), high=2),
        remembered=Field("Twice the default observation's.", (4,), -2, 2),
        in_reach=Field("2 if a report would match. The action mask gives the type.", high=2),
        **{"battery": Field("The share of the battery that is left.")} if has_battery else {},
    )


TO, SIZE = features_layout().starts(), features_layout().size
#: The features that do not tell of tokens come first.
BODY_SIZE = TO.tokens
#: For each of the first features, the place in the observation that it is copied from.
COPIED = np.array(
    [
        getattr(AT, name) + part
        for name in UNCHANGED
        for part in range(math.prod((BODY | MAP)[name].shape))
    ]
)
NEAR = np.float32(NEAR_M)


@kernel
def nearness(metres: Any) -> Any:
    return (NEAR + NEAR) / (NEAR + abs(metres))


@kernel
def extract_body(obs: Array, lidar: Array, features: Array) -> None:
    for at in range(len(COPIED)):
        features[at] = obs[COPIED[at]]
    features[TO.urgency] = 2 * math.exp(-obs[AT.clock] / LAST_SHARE)
    for index, way in enumerate((AT.way_home, AT.way_to_unseen)):
        for part in range(2):
            features[TO.ways + 2 * index + part] = 2 * obs[way + part]
        features[TO.way_lengths + index] = math.tanh(obs[way + 2] / LONG_WAY_M)
        features[TO.way_nearness + index] = nearness(obs[way + 2])
    for sensor in range(DISTANCE_SENSORS):
        features[TO.distance + sensor] = nearness(obs[AT.distance + sensor])
    for beam in range(BEAMS):
        features[TO.lidar + beam] = nearness(lidar[beam * len(lidar) // BEAMS])
    for row in range(INNER):
        first = AT.patch + ((row + RIM) * PATCH + RIM) * DEPTH
        for part in range(INNER * DEPTH):
            features[TO.patch + row * INNER * DEPTH + part] = obs[first + part]


@kernel
def extract_features(obs: Array, lidar: Array, features: Array) -> None:
    """Write the features of a default observation, of which `lidar` is a part."""
    extract_body(obs, lidar, features)
    for slot in range(TOKENS):
        token = AT.tokens + slot * TOKEN_VALUES
        for part in range(2):
            features[TO.tokens + 2 * slot + part] = obs[token + KINDS + part]
        is_there = has_any_kind(obs, token)
        features[TO.token_nearness + slot] = nearness(obs[token + KINDS + 2]) if is_there else 0
    for part in range(4):
        features[TO.remembered + part] = 2 * obs[AT.remembered + part]
    features[TO.in_reach] = 2 if has_any_kind(obs, AT.in_reach) else 0


@kernel
def has_any_kind(obs: Array, start: int) -> bool:
    is_there = False
    for kind in range(KINDS):
        is_there |= obs[start + kind] > 0
    return is_there


@kernel
def observe_features(game: Game, seat: int, features: Array) -> None:
    obs = game.percepts
    observe_sensors(game, seat, obs)
    extract_features(obs, obs[AT.lidar : AT.lidar + game.rules.beams], features)
    if game.rules.battery_drain:
        features[SIZE] = obs[len(obs) - 1]
