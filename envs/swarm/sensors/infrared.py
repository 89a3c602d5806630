"""How infrared light fades with distance, and which way a robot's channels face."""

import math

from ...core.jit import kernel
from ..geometry.shapes import Ray
from ..state import FULL_SCALE, OUT_OF_RANGE, Robot

HALF_SCALE_MM = 22.0  # the gap that gives half of the largest reading
TAN_30 = math.tan(math.radians(30))


@kernel
def intensity(gap: float) -> float:
    """Return the reading of a surface this far from the rim, or the strength of its message."""
    return FULL_SCALE * HALF_SCALE_MM**2 / (HALF_SCALE_MM**2 + gap * gap)


@kernel
def gap_mm(reading: float) -> float:
    """Return how many millimetres from the rim the source of a reading is.

    Args:
        reading: A sensor's reading or a message's strength, from 0 to 255. 0 gives infinity.
    """
    if reading <= 0:
        return OUT_OF_RANGE
    return HALF_SCALE_MM * math.sqrt(max(FULL_SCALE / reading - 1, 0.0))


@kernel
def beam_of(robot: Robot) -> Ray:
    """Return the beamer's ray, which points straight ahead."""
    return Ray(robot.x, robot.y, robot.cos, robot.sin)


@kernel
def ahead_and_left(robot: Robot, dx: float, dy: float) -> tuple[float, float]:
    """Turn an offset on the floor into the robot's own frame."""
    return dx * robot.cos + dy * robot.sin, dy * robot.cos - dx * robot.sin


@kernel
def channel_facing(robot: Robot, dx: float, dy: float) -> int:
    """Return the proximity channel whose sector holds a direction."""
    ahead, left = ahead_and_left(robot, dx, dy)
    on_axis, on_left, on_right = (0, 1, 5) if ahead > 0 else (3, 2, 4)
    on_side = on_left if left > 0 else on_right
    return on_side if abs(left) > TAN_30 * abs(ahead) else on_axis
