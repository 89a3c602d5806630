"""The camera of the 3-D view. A point is x, y and its height above the floor, in millimetres."""

import itertools
import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ....errors import BotyardError
from ...core.jit import kernel
from ...core.records import Array

Vector = tuple[float, float, float]
PICTURE_PX = (720, 480)
FOCAL_PX = PICTURE_PX[0] / 2 / math.tan(math.radians(24))  # it sees 48° across
# By default it looks at the arena from the front, a little from the right, and fits it in.
AZIMUTH, ELEVATION = math.radians(-78), math.radians(42)
RIM_MM, EDGE_PX = 20.0, 8  # the room that it leaves round the floor, and within the picture
NEAR_MM = 1.0  # nothing nearer is drawn


class Camera(NamedTuple):
    """A place, and three unit vectors."""

    eye: Vector
    right: Vector
    down: Vector
    ahead: Vector


def place_camera(
    size_mm: tuple[float, float], eye: Sequence[float] | None, target: Sequence[float] | None
) -> Camera:
    """Return a level camera at `eye` that looks at `target`. The defaults show the whole arena."""
    width, height = size_mm
    middle = np.array([0.48 * width, 0.37 * height, 0.0])
    back = np.array([math.cos(AZIMUTH), math.sin(AZIMUTH), math.tan(ELEVATION)])
    place = (
        middle + _fitting_distance(size_mm, middle, back) * back
        if eye is None
        else np.array(eye, float)
    )
    ahead = (middle if target is None else np.array(target, float)) - place
    if np.linalg.norm(ahead) < NEAR_MM:
        raise BotyardError(
            f"the camera at {place.tolist()} is at the point that it looks at; "
            "move camera or look_at"
        )
    return _camera(place, ahead)


def _fitting_distance(size_mm: tuple[float, float], middle: Array, back: Array) -> float:
    """Return how many times `back` a camera must stand from `middle` to see the whole arena."""
    camera = _camera(middle, -back)
    sides = [(-RIM_MM, side + RIM_MM) for side in size_mm]
    corners = np.array([*itertools.product(*sides, (0, 2 * RIM_MM))]) - middle
    offsets = abs(corners @ np.transpose([camera.right, camera.down]))
    depths = (offsets * FOCAL_PX / (np.array(PICTURE_PX) / 2 - EDGE_PX)).max(axis=1)
    return (depths - corners @ camera.ahead).max() / np.linalg.norm(back)


def _camera(place: Array, ahead: Array) -> Camera:
    right = np.array([ahead[1], -ahead[0], 0.0] if math.hypot(*ahead[:2]) > 1e-9 else [1.0, 0, 0])
    axes = (axis / np.linalg.norm(axis) for axis in (right, np.cross(ahead, right), ahead))
    return Camera(*(tuple(vector.tolist()) for vector in (place, *axes)))


@kernel
def dot(first: Vector, second: Vector) -> float:
    return first[0] * second[0] + first[1] * second[1] + first[2] * second[2]


@kernel
def depth_of(camera: Camera, point: Vector) -> float:
    """Return how far in front of the camera a point is."""
    return dot(point, camera.ahead) - dot(camera.eye, camera.ahead)


@kernel
def project(camera: Camera, point: Vector) -> tuple[float, float]:
    """Return the column and the row at which a point in front of the camera appears."""
    offset = point[0] - camera.eye[0], point[1] - camera.eye[1], point[2] - camera.eye[2]
    scale = FOCAL_PX / max(depth_of(camera, point), NEAR_MM)
    return (
        PICTURE_PX[0] / 2 + scale * dot(offset, camera.right),
        PICTURE_PX[1] / 2 + scale * dot(offset, camera.down),
    )


@kernel
def ray_through(camera: Camera, column: Any, row: Any) -> Vector:
    """Return the direction of a point of the picture, scaled so that a step adds 1 to the depth."""
    across, down = (column - PICTURE_PX[0] / 2) / FOCAL_PX, (row - PICTURE_PX[1] / 2) / FOCAL_PX
    return (
        camera.ahead[0] + across * camera.right[0] + down * camera.down[0],
        camera.ahead[1] + across * camera.right[1] + down * camera.down[1],
        camera.ahead[2] + across * camera.right[2] + down * camera.down[2],
    )


@kernel
def pixels_over(camera: Camera, low: Vector, high: Vector) -> tuple[int, int, int, int]:
    """Return the left, top, right and bottom of the pixels that a box may cover."""
    width, height = PICTURE_PX
    left, top, right, bottom, behind = float(width), float(height), 0.0, 0.0, 0
    for x in (low[0], high[0]):
        for y in (low[1], high[1]):
            for z in (low[2], high[2]):
                column, row = project(camera, (x, y, z))
                left, right = min(left, column), max(right, column + 1)
                top, bottom = min(top, row), max(bottom, row + 1)
                behind += int(depth_of(camera, (x, y, z)) < NEAR_MM)
    if behind == 8:
        return 0, 0, 0, 0
    if behind:
        return 0, 0, width, height
    return int(max(left, 0)), int(max(top, 0)), int(min(right, width)), int(min(bottom, height))
