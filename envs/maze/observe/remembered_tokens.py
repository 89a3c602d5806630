"""How tokens get into the rolling map: from the raw observation's list, or from the images.

From the images it keeps where a sign hangs and a thumbnail of it. Which kind that shows is left to
the network.
"""

import math

import numpy as np

from ....stages.maze.maze import WALL_HEIGHT_M
from ...core.jit import kernel
from ...core.records import Array
from ..sensors.rig import (
    CAMERA_DIRECTIONS,
    CAMERA_HEIGHT_M,
    CAMERA_PLACES,
    CAMERAS,
    FIELD_OF_VIEW,
)
from ..state import HALF_WALL_M, KINDS, NODE_M, Rules
from .raw import (
    IMAGES_AT,
    RAW_AT,
    RAW_TOKENS_AT,
    TOKEN_SLOTS,
    TOKEN_VALUES,
    floats_in,
    image_in,
)
from .rolling_map import (
    MAPPED_M,
    RollingMap,
    drop_old_news,
    is_new_pose,
    list_news,
    node_at,
    note_scan,
    note_step,
    place_from,
    slot,
)

LEGIBLE_M = 0.14  # a sign within this of the robot is wide enough for a thumbnail
NEAREST_DEPTH_M, FURTHEST_NODES = 0.045, 3
#: A thumbnail's rows, as heights above the cameras, which look level.
ROWS_M = WALL_HEIGHT_M / 2 - CAMERA_HEIGHT_M + np.array([0.0035, 0, -0.0035])
COLUMNS = 5
#: Each row has its columns' red, then its red less its green, and then its green less its blue.
ROW_VALUES = COLUMNS + 2
CLARITY = len(ROWS_M) * ROW_VALUES  # the last value: how wide the sign was
#: The share of an image's width within which rows are read, above and below the horizon.
BAND = 5.5 / 64
#: In nodes, and less than half a wall. It keeps a token between two quarters in one of them.
NUDGE = 0.06
BRIGHT = 150  # no wall, obstacle or sky has as much red
WALL_TINT = 8  # a wall has at least this much more green than red


@kernel
def remember_list(rules: Rules, memory: RollingMap, obs: Array, action: Array) -> None:
    note_step(memory, obs, RAW_AT, action)
    if is_new_pose(memory):
        note_scan(rules, memory, obs[RAW_AT.lidar : RAW_AT.lidar + rules.beams], MAPPED_M)
    for index in range(TOKEN_SLOTS):
        at = RAW_TOKENS_AT + index * TOKEN_VALUES
        distance = obs[at + KINDS + 2]
        if distance > 0:
            place = place_from(memory, obs[at + KINDS] * distance, obs[at + KINDS + 1] * distance)
            row, column = quarter_of(place[0], place[1])
            note_token(memory, row, column)
            look = memory.looks[slot(row, column)]
            for kind in range(KINDS):
                look[kind] = 255 if obs[at + kind] > 0 else 0
    drop_old_news(memory)


@kernel
def remember_images(rules: Rules, memory: RollingMap, obs: Array, action: Array) -> None:
    floats = floats_in(obs, rules.camera_height, rules.camera_width)
    note_step(memory, floats, IMAGES_AT, action)
    if is_new_pose(memory):
        note_scan(rules, memory, floats[IMAGES_AT.lidar : IMAGES_AT.lidar + rules.beams], LEGIBLE_M)
        for camera in range(CAMERAS):
            find_signs(
                memory, image_in(obs, camera, rules.camera_height, rules.camera_width), camera
            )
    drop_old_news(memory)


@kernel
def quarter_of(row: float, column: float) -> tuple[int, int]:
    return math.floor(row + NUDGE), math.floor(column + NUDGE)


@kernel
def note_token(memory: RollingMap, row: int, column: int) -> None:
    node_at(memory, row, column).has_token = True
    list_news(memory, row, column)


@kernel
def find_signs(memory: RollingMap, image: Array, camera: int) -> None:
    """A sign is a run of pixels above the horizon that lack the walls' tint, and is not cut off."""
    row, first = row_at(image, ROWS_M[1] / (2 * NEAREST_DEPTH_M)), 0
    for column in range(image.shape[1]):
        if image[row, column, 1] >= image[row, column, 0] + WALL_TINT:
            if 0 < first < column:
                note_sign(memory, image, camera, first, column)
            first = column + 1


@kernel
def row_at(image: Array, slope: float) -> int:
    """The row that looks so steeply upwards, or the nearest within the band."""
    rise = min(max(slope / (2 * math.tan(FIELD_OF_VIEW / 2)), -BAND), BAND) * image.shape[1]
    return min(max(math.floor(image.shape[0] / 2 - rise), 0), image.shape[0] - 1)


@kernel
def note_sign(memory: RollingMap, image: Array, camera: int, first: int, end: int) -> None:
    """Place a sign on the wall that its middle's ray meets, and keep the widest view of it."""
    aside = (1 - (first + end) / image.shape[1]) * math.tan(FIELD_OF_VIEW / 2)
    ahead, left = CAMERA_DIRECTIONS[camera, 0], CAMERA_DIRECTIONS[camera, 1]
    origin = place_from(memory, CAMERA_PLACES[camera, 0], CAMERA_PLACES[camera, 1])
    row, column = place_from(memory, ahead - left * aside, left + ahead * aside)
    ray = row - memory.row, column - memory.column
    depth = depth_to_wall(memory, origin, ray)
    if not NEAREST_DEPTH_M < depth < math.inf:
        return
    at = quarter_of(origin[0] + ray[0] * depth, origin[1] + ray[1] * depth)
    quarter, look = node_at(memory, *at), memory.looks[slot(*at)]
    clarity = min(1024 * (end - first) // image.shape[1], 255)
    if quarter.is_reported or (quarter.has_token and clarity < look[CLARITY]):
        return
    reddest = 0
    for height in ROWS_M:
        for column in range(first, end):
            reddest = max(reddest, image[row_at(image, height / depth), column, 0])
    if reddest > BRIGHT:
        note_token(memory, *at)
        look[CLARITY] = clarity
        for index in range(len(ROWS_M)):
            pixels = image[row_at(image, ROWS_M[index] / depth), first:end]
            shrink(pixels, look[index * ROW_VALUES :])


@kernel
def depth_to_wall(
    memory: RollingMap, origin: tuple[float, float], ray: tuple[float, float]
) -> float:
    """How far a ray goes to the first face of a wall: one that has blocked nodes at both ends."""
    nearest = math.inf
    for axis in range(2):
        way, own = (1 if ray[axis] > 0 else -1), memory.column if axis else memory.row
        for nodes in range(1, FURTHEST_NODES + 1 if ray[axis] else 0):
            line = own + way * nodes
            depth = (line - way * HALF_WALL_M / NODE_M - origin[axis]) / ray[axis]
            along = origin[1 - axis] + ray[1 - axis] * depth
            if 0 < depth < min(nearest, FURTHEST_NODES * NODE_M):
                is_wall = True
                for end in range(math.floor(along), math.floor(along) + 2):
                    row, column = (end, line) if axis else (line, end)
                    is_wall &= node_at(memory, row, column).is_blocked
                nearest = depth if is_wall else nearest
    return nearest


@kernel
def shrink(pixels: Array, values: Array) -> None:
    """Write one row of a thumbnail."""
    red = yellow = 0
    for column in range(COLUMNS):
        values[column] = pixels[(2 * column + 1) * len(pixels) // (2 * COLUMNS), 0]
    for pixel in pixels:
        red += max(np.int64(pixel[0]) - np.int64(pixel[1]), 0)  # type: ignore[operator]
        yellow += max(np.int64(pixel[1]) - np.int64(pixel[2]), 0)  # type: ignore[operator]
    values[COLUMNS], values[COLUMNS + 1] = red // len(pixels), yellow // len(pixels)
