"""How the original drives: it turns by its encoders, and squares up on each line that it meets."""

import math
from enum import IntEnum
from typing import Annotated

import numpy as np

from ...envs.core.jit import kernel
from ...envs.core.records import Array, Int32, Record
from ...envs.wumpus.sensors.odometry import SQUARE_WITHIN_MS
from ...envs.wumpus.sensors.readings import READING
from ...envs.wumpus.wheels.body import (
    ENCODER_TICKS,
    LEFT_SIDE,
    LINE_TO_MIDDLE_TICKS,
    MEDIUM_DUTY,
    QUARTER_TURN_TICKS,
    RIGHT_SIDE,
    SLOW_DUTY,
    SQUARE_MM,
    STEP_MS,
    TICK_MM,
)

# The original's.
MOTOR_CONSTANT = 1.0403
TOLERANCE_TICKS = 30
BACK_UP_MS = 500
TICKS_PER_MS_OF_GAP = 1

# Ours, to suit our motors.
REST_MS = 150  # between two motions
CREEP_DUTY, DUTY_PER_TICK_TO_GO = 26, 0.15
DUTY_PER_TICK_AHEAD = 0.5
MOST_CORRECTION_TICKS = QUARTER_TURN_TICKS // 2
SQUARE_TICKS = round(SQUARE_MM / TICK_MM)
NOT_YET = -1


class Phase(IntEnum):
    STAND = 0
    TURN = 1
    SEEK_LINE = 2
    BACK_UP = 3
    CORRECT = 4
    CROSS = 5


class Driver(Record):
    """Its settings, and the motion that is under way."""

    uses_lines: bool
    squares_up: bool
    motor_constant: float
    phase: Int32
    time_ms: Int32  # in this phase; below 0 while it rests before it
    target: Int32  # ticks: ahead, or for a turn to the left
    counters: Annotated[Array, (np.int32, 2)]  # the encoders, as last read
    ticks: Annotated[Array, (np.int32, 2)]  # in this phase
    white_at_ms: Annotated[Array, (np.int32, 2)]


@kernel
def begin(driver: Driver, phase: Phase, target: int, rest_ms: int) -> None:
    driver.phase, driver.target, driver.time_ms = phase.value, target, -rest_ms
    driver.ticks[:] = 0
    driver.white_at_ms[:] = NOT_YET


@kernel
def begin_move(driver: Driver) -> None:
    if driver.uses_lines:
        begin(driver, Phase.SEEK_LINE, 0, 0)
    else:
        begin(driver, Phase.CROSS, SQUARE_TICKS, 0)


@kernel
def is_standing(driver: Driver) -> bool:
    return driver.phase == Phase.STAND and driver.time_ms >= 0


@kernel
def read_encoders(driver: Driver, obs: Array) -> None:
    for side in (LEFT_SIDE, RIGHT_SIDE):
        counter, half = int(obs[READING.encoders + side] * ENCODER_TICKS), ENCODER_TICKS // 2
        if driver.time_ms > 0:
            driver.ticks[side] += (counter - driver.counters[side] + half) % ENCODER_TICKS - half
        driver.counters[side] = counter


@kernel
def duties(driver: Driver, obs: Array) -> tuple[float, float]:
    """Carry the motion on for a step. Return the left and the right motor's duty."""
    read_encoders(driver, obs)
    driver.time_ms += STEP_MS
    if driver.time_ms <= 0 or driver.phase == Phase.STAND:
        left, right = 0.0, 0.0
    elif driver.phase == Phase.SEEK_LINE:
        left, right = seek_line(driver, obs)
    elif driver.phase == Phase.BACK_UP:
        left, right = back_up(driver)
    elif driver.phase == Phase.CROSS:
        left, right = cross(driver)
    else:
        left, right = turn(driver)
    return left, right * driver.motor_constant


@kernel
def turn(driver: Driver) -> tuple[float, float]:
    """Run both wheels to their encoder targets."""
    tolerance = min(TOLERANCE_TICKS, abs(driver.target) // 3)
    left = duty_towards(-driver.target - driver.ticks[LEFT_SIDE], tolerance)
    right = duty_towards(driver.target - driver.ticks[RIGHT_SIDE], tolerance)
    if left == right == 0.0:
        begin(driver, Phase.STAND if driver.phase == Phase.TURN else Phase.SEEK_LINE, 0, REST_MS)
    return left, right


@kernel
def duty_towards(to_go: int, tolerance: int) -> float:
    if abs(to_go) <= tolerance:
        return 0.0
    return math.copysign(min(CREEP_DUTY + DUTY_PER_TICK_TO_GO * abs(to_go), MEDIUM_DUTY), to_go)


@kernel
def seek_line(driver: Driver, obs: Array) -> tuple[float, float]:
    """Drive slowly until both sensors have seen white. If they saw it apart, try again."""
    white_at_ms = driver.white_at_ms
    for side in (LEFT_SIDE, RIGHT_SIDE):
        if obs[READING.lines + side] and white_at_ms[side] == NOT_YET:
            white_at_ms[side] = driver.time_ms
    if min(white_at_ms[LEFT_SIDE], white_at_ms[RIGHT_SIDE]) != NOT_YET:
        gap_ms = white_at_ms[RIGHT_SIDE] - white_at_ms[LEFT_SIDE]
        if driver.squares_up and abs(gap_ms) >= SQUARE_WITHIN_MS:
            ticks, most = gap_ms * TICKS_PER_MS_OF_GAP, MOST_CORRECTION_TICKS
            begin(driver, Phase.BACK_UP, min(max(ticks, -most), most), REST_MS)
            return 0.0, 0.0
        begin(driver, Phase.CROSS, LINE_TO_MIDDLE_TICKS, 0)
    return float(SLOW_DUTY), float(SLOW_DUTY)


@kernel
def back_up(driver: Driver) -> tuple[float, float]:
    """Reverse for half a second. Then it turns towards the sensor that saw white first."""
    if driver.time_ms >= BACK_UP_MS:
        begin(driver, Phase.CORRECT, driver.target, REST_MS)
    return -float(MEDIUM_DUTY), -float(MEDIUM_DUTY)


@kernel
def cross(driver: Driver) -> tuple[float, float]:
    """Drive on to the middle of the square, keeping the two encoders level."""
    left, right = driver.ticks[LEFT_SIDE], driver.ticks[RIGHT_SIDE]
    if driver.target - (left + right) / 2 <= TOLERANCE_TICKS:
        begin(driver, Phase.STAND, 0, REST_MS)
    trim = DUTY_PER_TICK_AHEAD * (left - right)
    return SLOW_DUTY - trim, SLOW_DUTY + trim
