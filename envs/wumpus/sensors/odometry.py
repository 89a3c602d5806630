"""Where NanoBot has reason to believe that it is, from its encoders and line sensors alone.

The picture shows this beside the truth, whatever policy drives. No observation holds it.
"""

import math

from ...core.jit import inline_kernel, kernel
from ..wheels.body import (
    LEFT_SIDE,
    QUARTER_TURN,
    RIGHT_SIDE,
    SENSOR_AHEAD_MM,
    STEP_MS,
    TAPE_MM,
    TICK_MM,
    Drive,
    Pose,
)
from ..wheels.motion import advance, point
from .lines import nearest_line

SQUARE_WITHIN_MS = 20  # sensors that reach a line less than this apart have met it squarely


@inline_kernel
def reckon(drive: Drive) -> None:
    """Add up the encoders' ticks, and trust a line that both sensors reach at once."""
    left, right, believed = drive.sides[LEFT_SIDE], drive.sides[RIGHT_SIDE], drive.body.believed
    advance(believed, left.ticks * TICK_MM, right.ticks * TICK_MM, 0.0)
    has_arrived = min(left.steps_on_white, right.steps_on_white) == 1
    gap_ms = abs(left.steps_on_white - right.steps_on_white) * STEP_MS
    if has_arrived and gap_ms < SQUARE_WITHIN_MS and min(left.ticks, right.ticks) > 0:
        square_up(believed)


@kernel
def quarters(angle: float) -> int:
    """The nearest whole number of quarter turns."""
    return math.floor(angle / QUARTER_TURN + 0.5)


@kernel
def square_up(pose: Pose) -> None:
    """Put a pose square to the nearest line, with its sensors on the edge of the tape."""
    point(pose, quarters(pose.angle) * QUARTER_TURN)
    reach = SENSOR_AHEAD_MM + TAPE_MM / 2
    if abs(pose.ahead_x) > abs(pose.ahead_y):
        pose.x = nearest_line(pose.x + reach * pose.ahead_x) - reach * pose.ahead_x
    else:
        pose.y = nearest_line(pose.y + reach * pose.ahead_y) - reach * pose.ahead_y
