"""The state of one arena, and the robot's dimensions and limits.

Lengths are millimetres, with x to the right and y upwards. Angles run anticlockwise.
"""

import math
from collections import namedtuple
from enum import IntEnum
from typing import Annotated, Any, NamedTuple, TypeVar, cast

import numpy as np

from ..core.jit import wrapper_kernel
from ..core.records import Array, Int32, Record, Table

TICK_S = 0.05
TICKS_PER_S = 20

RADIUS_MM = 15.0
DIAMETER_MM = 2 * RADIUS_MM
TOP_SPEED_MM_S = 300.0
SLOW_SPEED_MM_S = 100.0
MAX_STEP_MM = TOP_SPEED_MM_S / TICKS_PER_S
SLOW_STEP_MM = SLOW_SPEED_MM_S / TICKS_PER_S
MAX_TURN_DEGREES = 10.0

SECTORS = 6  # the proximity channels: 0 is ahead, and 1 to 5 follow to the left
BEAMER = 6
CHANNELS = 7
PROXIMITY_MM = 60.0  # from the rim
BEAMER_MM = 300.0  # from the rim
MESSAGE_MM = 150.0  # from centre to centre
FULL_SCALE = 255.0

MAX_ROBOTS = 10_000
ROLE_BITS = 4
NOBODY = -1
OUT_OF_RANGE = math.inf


class Role(IntEnum):
    """The roles that the original defines. Users may add more, up to number 15."""

    NORMAL = 0
    SCOUT = 1
    LEADER = 2


class Direction(IntEnum):
    """The directions in which walls can leave a corner of the grid, a bit each."""

    RIGHT = 1
    UP = 2
    LEFT = 4
    DOWN = 8


class Rules(Record):
    """The options that every task has, as kernels read them."""

    width: float
    height: float
    bins_per_mm: float
    bin_rows: int
    bin_columns: int
    has_inner_walls: bool
    sensor_noise: float
    message_loss: float
    wheel_slip: float
    senses_contact: bool
    beamer_can_communicate: bool


class Robot(Record):
    x: float
    y: float
    cos: float  # of the heading
    sin: float
    channels: Int32  # a bit for each channel that it sends on
    payload: Int32  # the message that it sends
    step: float  # how far it is told to drive in this tick
    turn: float  # how far it is told to turn, in degrees
    heading: float  # degrees
    travel: float  # how far its wheels say that it drove
    turned: float  # how far it did turn
    clearance: float  # from the rim to the nearest surface
    light: float
    points: float
    role: Int32
    is_pinned: bool  # it cannot move
    is_blocked: bool  # its last move was cut short
    gaps: Annotated[Array, (np.float64, CHANNELS)]  # from the rim to what each channel sees
    strengths: Annotated[Array, (np.float64, CHANNELS)]  # 0 where nothing was heard
    readings: Annotated[Array, (np.float32, CHANNELS)]
    heard: Annotated[Array, (np.int32, CHANNELS)]  # each channel's payload
    senders: Annotated[Array, (np.int32, CHANNELS)]  # their seats, which only pictures show


class Clock(Record):
    ticks: int


class Game(NamedTuple):
    """The part of a row that every task has. Each task adds its own, with `task_state`."""

    rules: Rules
    corners: Array  # (row from the bottom, column) -> Direction bits
    roles: Array  # seat -> role
    clock: Clock
    robots: Table[Robot]
    sorted_seats: Array  # the seats, sorted by bin
    sorted_xs: Array  # those robots' positions, in the same order
    sorted_ys: Array
    bin_starts: Array  # bin -> its first index in those three; one more entry ends the last bin
    is_square_taken: Array  # scratch for `new_swarm`: (row, column) -> whether a robot starts there
    nearby: Array  # scratch for `find_neighbours`: seats


COMMON_FIELDS = len(Game._fields)
TaskGame = TypeVar("TaskGame", bound=type[Game])


def task_state(cls: TaskGame) -> TaskGame:
    """Let a subclass of `Game` add fields, which Python's named tuples do not."""
    fields = [*Game._fields, *cls.__annotations__]
    return cast(TaskGame, namedtuple(cls.__name__, fields, module=cls.__module__))


@wrapper_kernel
def common(game: Any) -> Game:
    """Leave out a task's own fields, so that a kernel which gets the rest compiles only once."""
    return Game(*game[:COMMON_FIELDS])
