"""NanoBot's two line sensors. White tape runs between the squares, and round the board."""

import math

from ...core.jit import inline_kernel, kernel
from ...core.rng import Rng
from ..state import Cave
from ..wheels.body import LEFT_SIDE, SENSOR_AHEAD_MM, SENSOR_ASIDE_MM, SQUARE_MM, TAPE_MM, Drive
from ..wheels.motion import spread


@inline_kernel
def read_lines(drive: Drive, rng: Rng) -> None:
    pose = drive.body.pose
    for index, side in enumerate(drive.sides):
        ahead = SENSOR_AHEAD_MM + drive.errors.sensor_noise * spread(rng)
        left = SENSOR_ASIDE_MM if index == LEFT_SIDE else -SENSOR_ASIDE_MM
        x = pose.x + ahead * pose.ahead_x + left * pose.ahead_y
        y = pose.y + ahead * pose.ahead_y - left * pose.ahead_x
        sees_white = drive.errors.has_line_sensors and is_white(drive.cave, x, y)
        side.steps_on_white = side.steps_on_white + 1 if sees_white else 0


@kernel
def is_white(cave: Cave, x: float, y: float) -> bool:
    edge = TAPE_MM / 2
    is_on_board = (
        -edge < x < cave.width * SQUARE_MM + edge and -edge < y < cave.height * SQUARE_MM + edge
    )
    return is_on_board and min(abs(x - nearest_line(x)), abs(y - nearest_line(y))) < edge


@kernel
def nearest_line(along: float) -> float:
    return math.floor(along / SQUARE_MM + 0.5) * SQUARE_MM
