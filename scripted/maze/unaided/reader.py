"""`reader`: the mapper, which finds tokens in the cameras' images and tells them by their looks."""

import cmath
import math

import numpy as np

from ....envs.core.jit import inline_kernel, kernel
from ....envs.core.records import Array
from ....envs.core.rng import Rng
from ....envs.maze.observe.raw import IMAGES_AT, floats_in, image_in
from ....envs.maze.sensors import artwork
from ....envs.maze.sensors.rig import (
    CAMERA_DIRECTIONS,
    CAMERA_HEIGHT_M,
    CAMERA_PLACES,
    CAMERAS,
    FIELD_OF_VIEW,
)
from ....envs.maze.state import KINDS, TOKEN_M
from ....stages.maze.maze import WALL_HEIGHT_M
from .mapper import decide, perceive, sign_at
from .survey import MapperMemory

VIEW_M = 0.125
SIGN_RED = 150  # no wall, obstacle or sky has as much
FEWEST_COLUMNS = 2
NEAREST_M, FURTHEST_M, STRIDE_M = 0.03, 0.12, 0.002
SAME_SIGN_M = 0.025  # two sightings that are nearer than this are of one token
TOP_M = WALL_HEIGHT_M / 2 + TOKEN_M / 2 - CAMERA_HEIGHT_M  # of a sign, above the cameras
TEXELS = 8


def known_looks() -> Array:
    """The signs as a camera shows them: (kind, row from the top, column, RGB and opacity)."""
    first = 2 * (artwork.TEXELS - TEXELS)
    looks = artwork.drawn("letters")[:KINDS, first : first + TEXELS, :TEXELS][:, ::-1] / 255
    light = looks[..., :3] / np.maximum(looks[..., 3:], 1e-3)
    return np.concatenate([255 * (1 - np.exp(-light)) ** (1 / 2.2), looks[..., 3:]], axis=-1)


LOOKS = known_looks()


@kernel
def act(memory: MapperMemory, obs: Array, action: Array, rng: Rng) -> None:
    height, width = memory.priors.camera_height, memory.priors.camera_width
    floats = floats_in(obs, height, width)
    perceive(memory, floats, IMAGES_AT)
    lidar = floats[IMAGES_AT.lidar : IMAGES_AT.lidar + memory.priors.beams]
    for camera in range(CAMERAS):
        image, first = image_in(obs, camera, height, width), 0
        for column in range(width):
            if not shows_sign(image, column):
                if first > 0 and column - first >= FEWEST_COLUMNS:  # none of it is cut off
                    read(memory, lidar, image, camera, first, column)
                first = column + 1
    decide(memory, floats, IMAGES_AT, action)


@inline_kernel
def shows_sign(image: Array, column: int) -> bool:
    """Only the upper half is searched, since the floor is bright too."""
    reddest = 0
    for row in range(len(image) // 2):
        reddest = max(reddest, image[row, column, 0])
    return reddest > SIGN_RED


@kernel
def depth_along(lidar: Array, origin: complex, ray: complex) -> float:
    """How far a ray goes to the outline that the lidar draws. Places are ahead + left i."""
    for step in range(int(FURTHEST_M / STRIDE_M)):
        place = origin + ray * (step * STRIDE_M)
        between = cmath.phase(place) / (2 * math.pi) % 1 * len(lidar)
        beam, share = int(between), between % 1
        before, after = lidar[beam % len(lidar)], lidar[(beam + 1) % len(lidar)]
        if abs(place) * (after + (before - after) * share) >= before * after:
            return step * STRIDE_M
    return math.inf


@kernel
def read(
    memory: MapperMemory, lidar: Array, image: Array, camera: int, first: int, end: int
) -> None:
    """Place the sign that fills some columns, and compare it with each kind's."""
    state, (height, width, _) = memory.state, image.shape
    pitch, columns = 2 * math.tan(FIELD_OF_VIEW / 2) / width, end - first
    origin = complex(CAMERA_PLACES[camera, 0], CAMERA_PLACES[camera, 1])
    forward = complex(CAMERA_DIRECTIONS[camera, 0], CAMERA_DIRECTIONS[camera, 1])
    ray = forward * complex(1, (width - first - end) / 2 * pitch)
    depth = depth_along(lidar, origin, ray)
    if not NEAREST_M < depth < FURTHEST_M:
        return
    place = state.place + state.heading * (origin + ray * (depth - STRIDE_M)).conjugate()
    sign = memory.signs[sign_at(memory, place, SAME_SIGN_M)]
    if columns > sign.clarity:
        sign.place, sign.clarity = place, columns
    for row in range(height):
        down = (TOP_M - ((height - 1) / 2 - row) * pitch * depth) / TOKEN_M
        for column in range(first, end if 0 <= down < 1 else first):
            across = (column - first + 0.5) / columns
            for kind in range(KINDS):
                look = LOOKS[kind, int(down * TEXELS), int(across * TEXELS)]
                for channel in range(3):
                    wall = image[height // 2, end, channel]
                    expected = wall + (look[channel] - wall) * look[3]
                    sign.doubts[kind] += (image[row, column, channel] - expected) ** 2
