"""A network's inputs, made from an observation that has no map: the raw one, or the images.

Stored policies take these values, so what they are and their order never change.
"""

import math
from typing import Any

import numpy as np

from ....stages.maze.maze import TILE_M
from ...core.features import FeatureForm, write_waves
from ...core.jit import kernel
from ...core.layout import Field
from ...core.records import Array
from ..sensors.rig import CAMERAS, TOKEN_RANGE_M
from ..state import KINDS, Rules
from .features import (
    BEAMS,
    NEAR_M,
    NEARNESS,
    PICTURE_VALUES,
    PICTURES,
    TOKENS,
    form_of,
    layout_of,
    nearness,
    write_battery,
    write_lidar,
    write_picture,
)
from .raw import (
    ALIGNMENT,
    BODY,
    FLOAT_BYTES,
    IMAGES_AT,
    RAW_AT,
    RAW_TOKENS_AT,
    TOKEN_VALUES,
    Places,
    floats_in,
    image_in,
)

PERIODS_M = np.array([1, 4, 16]) * TILE_M
#: An image of this size has all that `horizon` reads, and is several times as quick to make.
HORIZON_ROWS, HORIZON_COLUMNS = 4, 64
WALL_RED = 90  # of 255; even a lit wall has less
FARTHEST = TOKEN_RANGE_M / NEAR_M

SENSED = {
    **{
        name: BODY[name] for name in ("floor", "heading", "wheels", "blocked", "restarted", "clock")
    },
    "home": Field("Its position in its own frame, in tiles, squashed.", (2,), low=-1),
    "place": Field("Sines and cosines of its position.", (2, 2, len(PERIODS_M)), low=-1),
    "lidar": Field(f"For {BEAMS} of the lidar's beams, {NEARNESS}.", (BEAMS,), high=2),
}
IN_VIEW = {
    "kinds": Field("The types of the two nearest tokens in view.", (TOKENS, KINDS)),
    "directions": Field("The unit vectors to them.", (TOKENS, 2), low=-1),
    "nearness": Field(f"For each, {NEARNESS}, or 0.", (TOKENS,), high=2),
    "offsets": Field(f"The vectors to them, over {NEAR_M}.", (TOKENS, 2), -FARTHEST, FARTHEST),
}
HORIZON = Field(
    "By camera and colour, a row above the horizon and one below, where signs hang. Neighbouring "
    "pixels are added up, and walls are black.",
    (CAMERAS, 3, 2, HORIZON_COLUMNS // 2),
    high=2,
)
TO, HORIZON_VALUES = layout_of(SENSED | IN_VIEW).starts(), math.prod(HORIZON.shape)


def unaided_features(observation: str, rules: Array) -> dict[str, FeatureForm]:
    if observation == "raw":
        return {"raw": form_of(SENSED | IN_VIEW, extract_raw, rules)}
    if observation == "images":
        return {
            "horizon": form_of({"horizon": HORIZON} | SENSED, extract_horizon, rules),
            "images": form_of({"pixels": PICTURES} | SENSED, extract_images, rules),
        }
    return {}


@kernel
def write_sensed(rules: Rules, obs: Array, at: Places, features: Array) -> None:
    for part in range(TO.heading - TO.floor):
        features[TO.floor + part] = obs[at.floor + part]
    for part in range(2):
        features[TO.heading + part] = obs[at.heading + part]
        features[TO.wheels + part] = obs[at.wheels + part]
    features[TO.blocked], features[TO.restarted] = obs[at.blocked], obs[at.restarted]
    features[TO.clock] = obs[at.clock]
    east, south = obs[at.position], obs[at.position + 1]
    ahead_east, ahead_south = obs[at.heading], obs[at.heading + 1]
    features[TO.home] = math.tanh((east * ahead_east + south * ahead_south) / TILE_M)
    features[TO.home + 1] = math.tanh((east * ahead_south - south * ahead_east) / TILE_M)
    write_waves(features, TO.place, (east, south), PERIODS_M)
    write_lidar(features[TO.lidar :], obs[at.lidar : at.lidar + rules.beams])


@kernel
def extract_raw(rules: Rules, memory: Any, obs: Array, features: Array) -> None:
    write_sensed(rules, obs, RAW_AT, features)
    for slot in range(TOKENS):
        token = obs[RAW_TOKENS_AT + slot * TOKEN_VALUES :]
        distance = token[KINDS + 2]
        for kind in range(KINDS):
            features[TO.kinds + slot * KINDS + kind] = token[kind]
        for part in range(2):
            features[TO.directions + 2 * slot + part] = token[KINDS + part]
            features[TO.offsets + 2 * slot + part] = token[KINDS + part] * distance / NEAR_M
        features[TO.nearness + slot] = nearness(distance) if distance > 0 else 0
    write_battery(rules, obs[len(obs) - 1], features)


@kernel
def write_beside_images(rules: Rules, obs: Array, features: Array) -> None:
    floats = floats_in(obs, rules.camera_height, rules.camera_width)
    write_sensed(rules, floats, IMAGES_AT, features)
    write_battery(rules, floats[len(floats) - ALIGNMENT // FLOAT_BYTES], features)


@kernel
def extract_images(rules: Rules, memory: Any, obs: Array, features: Array) -> None:
    for camera in range(CAMERAS):
        image = image_in(obs, camera, rules.camera_height, rules.camera_width)
        write_picture(features[camera * PICTURE_VALUES :], image, 255)
    write_beside_images(rules, obs, features[CAMERAS * PICTURE_VALUES :])


@kernel
def extract_horizon(rules: Rules, memory: Any, obs: Array, features: Array) -> None:
    height, width = rules.camera_height, rules.camera_width
    strips = features[:HORIZON_VALUES].reshape((CAMERAS, 3, 2, HORIZON_COLUMNS // 2))
    features[:HORIZON_VALUES] = 0
    for camera in range(CAMERAS):
        image = image_in(obs, camera, height, width)
        for side in range(2):
            offset = (side - 0.5) * (HORIZON_ROWS - 1) * width / HORIZON_COLUMNS
            row = image[int(min(max(height / 2 + offset, 0), height - 1))]
            for column in range(HORIZON_COLUMNS):
                pixel = row[column * width // HORIZON_COLUMNS]
                for colour in range(3 if pixel[0] > WALL_RED else 0):
                    strips[camera, colour, side, column // 2] += pixel[colour] / 255
    write_beside_images(rules, obs, features[HORIZON_VALUES:])
