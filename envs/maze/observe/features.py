"""A network's inputs, made from an observation with the robot's map.

They leave out where the robot is, which means nothing in a maze that it has never seen. Stored
policies take these values, so what they are and their order never change.
"""

import math
from typing import Any

import numpy as np

from ...core.features import FeatureForm, do_nothing
from ...core.jit import Kernel, kernel
from ...core.layout import Field, Layout
from ...core.records import Array
from ..actions import mask_moves_and_exit, mask_reports
from ..rules.referee import STALL_TICKS
from ..sensors.rig import CAMERAS
from ..state import DEPTH, DISTANCE_SENSORS, KINDS, NONE, PATCH, Rules
from .raw import BODY, TOKEN_VALUES
from .sensors import AT, MAP, PIXELS_AT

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
PICTURE_ROWS, PICTURE_COLUMNS = 20, 32
PICTURE_VALUES = PICTURE_ROWS * PICTURE_COLUMNS * 3

PICTURES = Field(
    "The cameras' images, resampled.", (CAMERAS, PICTURE_ROWS, PICTURE_COLUMNS, 3), -2, 2
)
ROBOT = {
    **{name: (BODY | MAP)[name] for name in UNCHANGED},
    "urgency": Field("2 exp(−10 `clock`).", high=2),
    "ways": Field("Twice the unit vectors of the ways home and to unseen ground.", (2, 2), -2, 2),
    "way_lengths": Field("For each, tanh(length / 1.5).", (2,)),
    "way_nearness": Field(f"For each, {NEARNESS}.", (2,), high=2),
    "distance": Field("The same, of the distance sensors' readings.", (DISTANCE_SENSORS,), high=2),
    "lidar": Field(f"The same, of {BEAMS} of the lidar's beams.", (BEAMS,), high=2),
    "patch": Field("The map's patch, less its rim.", (INNER, INNER, DEPTH), MAP["patch"].low),
}
SEEN_TOKENS = {
    "tokens": Field("The unit vectors to the two nearest tokens in view.", (TOKENS, 2), low=-1),
    "token_nearness": Field(f"For each, {NEARNESS}, or 0.", (TOKENS,), high=2),
    "remembered": Field("Twice the default observation's.", (4,), -2, 2),
    "in_reach": Field("2 if a report would match. The action mask gives the type.", high=2),
}


def layout_of(fields: dict[str, Field]) -> Layout:
    return Layout("float32", **fields)


def form_of(
    fields: dict[str, Field], extract: Kernel, rules: Array, mask: Kernel = do_nothing
) -> FeatureForm:
    """In a season with a battery, all features end with it."""
    last = (
        {"battery": Field("The share of the battery that is left.")}
        if rules["battery_drain"]
        else {}
    )
    pictures = PICTURES.shape if "pixels" in fields else ()
    layout = layout_of(fields | last)
    return FeatureForm(layout, extract, rules, mask=mask, image_shape=pictures, optional=len(last))


def map_features(observation: str, rules: Array, is_discrete: bool) -> dict[str, FeatureForm]:
    if observation == "sensors":
        mask = mask_by_reach if is_discrete else do_nothing
        return {"maze": form_of(ROBOT | SEEN_TOKENS, extract_maze, rules, mask)}
    if observation == "camera":
        mask = mask_by_map if is_discrete else do_nothing
        return {"camera": form_of({"pixels": PICTURES} | ROBOT, extract_camera, rules, mask)}
    return {}


TO = layout_of(ROBOT | SEEN_TOKENS).starts()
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
def write_lidar(features: Array, lidar: Array) -> None:
    for beam in range(BEAMS):
        features[beam] = nearness(lidar[beam * len(lidar) // BEAMS])


@kernel
def write_battery(rules: Rules, share: float, features: Array) -> None:
    if rules.battery_drain:
        features[len(features) - 1] = share


@kernel
def write_picture(features: Array, image: Array, brightest: float) -> None:
    """Write the image's nearest pixel to each of a picture's."""
    height, width, gain = image.shape[0], image.shape[1], np.float32(4 / brightest)
    for row in range(PICTURE_ROWS):
        line = image[(2 * row + 1) * height // (2 * PICTURE_ROWS)]
        for column in range(PICTURE_COLUMNS):
            pixel = line[(2 * column + 1) * width // (2 * PICTURE_COLUMNS)]
            for colour in range(3):
                features[(row * PICTURE_COLUMNS + column) * 3 + colour] = pixel[colour] * gain - 2


@kernel
def write_robot(obs: Array, lidar: Array, features: Array) -> None:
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
    write_lidar(features[TO.lidar :], lidar)
    for row in range(INNER):
        first = AT.patch + ((row + RIM) * PATCH + RIM) * DEPTH
        for part in range(INNER * DEPTH):
            features[TO.patch + row * INNER * DEPTH + part] = obs[first + part]


@kernel
def extract_camera(rules: Rules, memory: Any, obs: Array, features: Array) -> None:
    shape = CAMERAS, rules.camera_height, rules.camera_width, 3
    end = PIXELS_AT + shape[0] * shape[1] * shape[2] * shape[3]
    images = obs[PIXELS_AT:end].reshape(shape)
    for camera in range(CAMERAS):
        write_picture(features[camera * PICTURE_VALUES :], images[camera], 1)
    write_robot(obs, obs[end : end + rules.beams], features[CAMERAS * PICTURE_VALUES :])
    write_battery(rules, obs[len(obs) - 1], features)


@kernel
def extract_maze(rules: Rules, memory: Any, obs: Array, features: Array) -> None:
    write_robot(obs, obs[AT.lidar : AT.lidar + rules.beams], features)
    write_battery(rules, obs[len(obs) - 1], features)
    for slot in range(TOKENS):
        token = AT.tokens + slot * TOKEN_VALUES
        for part in range(2):
            features[TO.tokens + 2 * slot + part] = obs[token + KINDS + part]
        is_there = kind_at(obs, token) != NONE
        features[TO.token_nearness + slot] = nearness(obs[token + KINDS + 2]) if is_there else 0
    for part in range(4):
        features[TO.remembered + part] = 2 * obs[AT.remembered + part]
    features[TO.in_reach] = 0 if kind_at(obs, AT.in_reach) == NONE else 2


@kernel
def kind_at(obs: Array, start: int) -> int:
    for kind in range(KINDS):
        if obs[start + kind] > 0:
            return kind
    return NONE


@kernel
def mask_by_map(rules: Rules, memory: Any, obs: Array, mask: Array) -> None:
    mask_moves_and_exit(mask, rules, obs[AT.way_ahead] > 0, obs[AT.can_exit] > 0)


@kernel
def mask_by_reach(rules: Rules, memory: Any, obs: Array, mask: Array) -> None:
    mask_by_map(rules, memory, obs, mask)
    mask_reports(mask, rules, round(obs[AT.stopped] * STALL_TICKS), kind_at(obs, AT.in_reach))
