"""NanoBot's measurements and state. Lengths are in millimetres, and angles in radians.

`x` runs right and `y` down from the floor's top left corner. Like a `Heading`, an angle is 0 for
up and grows to the left.
"""

import math
from collections import namedtuple
from enum import IntEnum
from typing import TYPE_CHECKING

from ...core.records import Array, Byte, Int32, Record, Table
from ..state import Game

# The original's own numbers.
SLOW_DUTY, MEDIUM_DUTY, MOST_DUTY = 45, 60, 70  # of 255
QUARTER_TURN_TICKS = 600
LINE_TO_MIDDLE_TICKS = 950

# Ours. The tick and the axle follow from the rest, so that the original's counts come out right.
STEP_MS = 10
STEP_S = STEP_MS / 1000
SQUARE_MM, TAPE_MM = 250.0, 20.0
SENSOR_AHEAD_MM, SENSOR_ASIDE_MM = 50.0, 30.0  # from the axle's middle
TICK_MM = (SENSOR_AHEAD_MM + TAPE_MM / 2 + SQUARE_MM / 2) / LINE_TO_MIDDLE_TICKS
QUARTER_TURN = math.pi / 2
AXLE_MM = 2 * QUARTER_TURN_TICKS * TICK_MM / QUARTER_TURN
ENCODER_TICKS = 4096  # an encoder's counter wraps round here
STOP_MS = 250  # with its motors off for so long, the robot has stopped
ANY_NUMBER = 0  # of questions: they are not counted, and it need not stop to ask

TRACK_POINTS, TRACK_SPACING_MM = 512, 25.0
LEFT_SIDE, RIGHT_SIDE = range(2)


class Command(IntEnum):
    """What the robot says by Bluetooth."""

    NONE = 0
    ASK = 1
    SHOOT = 2


class Scent(IntEnum):
    """The bits of the byte that answers `Command.ASK`."""

    BREEZE = 1
    STENCH = 2
    GLITTER = 4
    GOLD = 8


class Errors(Record):
    """The robot's errors and the other options of its floor, as kernels read them."""

    motor_mismatch: float
    pivot_drift: float  # radians a quarter turn
    grip: float  # millimetres a second squared
    sensor_noise: float
    start_error: float
    slip: float
    questions: int  # or ANY_NUMBER
    counts_actions: bool
    has_line_sensors: bool
    far_gold: bool


class Pose(Record):
    """Where the axle's middle is, and which way the robot points."""

    x: float
    y: float
    angle: float
    ahead_x: float  # the angle as a unit vector
    ahead_y: float


class Side(Record):
    """One side's motor, wheel, encoder and line sensor."""

    duty: float
    rim_speed: float  # millimetres a second
    ground_speed: float  # differs from that while the wheel slips
    grip: float  # in the present slip
    rolled: float
    patch_start: float  # what it had rolled when it came onto this patch of floor
    patch_slip: float  # the share that it covers there beyond what it rolls
    count: int  # encoder ticks since the start
    ticks: int  # in the last step
    steps_on_white: Int32  # 0 on black
    is_slipping: bool


class Body(Record):
    pose: Pose
    believed: Pose  # for the picture: see `sensors/odometry.py`
    pull: float  # how the pivot steers it at present, in radians a quarter turn
    travelled: float
    track_points: int
    questions_left: int
    squares_answered: int
    stood_ms: int  # since a motor last ran
    start_heading: Int32
    command: Int32
    scent: Byte
    is_answered: bool
    is_stop_answered: bool
    is_off_board: bool


if TYPE_CHECKING:

    class Drive(Game):
        """A `Game`, which the cave's kernels take as it is, and the robot that plays it."""

        errors: Errors
        body: Body
        sides: Table[Side]
        track: Array  # (point, 2) -> x and y; the newest point overwrites the oldest

else:
    Drive = namedtuple("Drive", [*Game._fields, "errors", "body", "sides", "track"])
