"""Where the default robot carries its sensors. A place or direction is (ahead, left), in metres."""

import math

import numpy as np

from ...core.records import Array


def _places(*right_and_back_mm: tuple[float, float]) -> Array:
    return -np.array(right_and_back_mm)[:, ::-1].copy() / 1000


def _directions(*clockwise_degrees: float) -> Array:
    angles = -np.radians(clockwise_degrees)
    return np.stack([np.cos(angles), np.sin(angles)], axis=1)


SENSOR_HEIGHT_M = 0.04
SENSOR_PLACES = _places(
    (9.4, -37),
    (25, -25.5),
    (35, -10.4),
    (25.4, 28.3),
    (-25, 29),
    (-35, -9.4),
    (-25, -24.8),
    (-10.6, -37),
)
SENSOR_DIRECTIONS = _directions(14, 44, 89, 149, -151, -91, -46, -16)

COLOUR_SENSOR_AHEAD_M = 0.03
LAMP_HEIGHT_M = 0.01  # the sensor itself is at the cameras' height

CAMERAS = 3  # left, centre, right
CAMERA_HEIGHT_M = 0.028
CAMERA_PLACES = _places((-10, -33), (0, -35), (10, -33))
CAMERA_DIRECTIONS = _directions(-30, 0, 30)
FIELD_OF_VIEW = 1.0  # radians across
#: How far from the robot's centre a token is seen. At this range it is three pixels wide.
TOKEN_RANGE_M = 0.36
#: The cosine of the angle from straight ahead to the edge of what the cameras see together.
VIEW_COS = math.cos(math.radians(30) + FIELD_OF_VIEW / 2)
