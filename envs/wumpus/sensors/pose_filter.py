"""NanoBot's pose, estimated from its observations by an extended Kalman filter.

The encoders move the estimate and make it less certain. When a line sensor's reading changes, that
sensor is on an edge of the tape, which corrects the estimate.
"""

import math
from typing import Annotated

import numpy as np

from ...core.jit import kernel
from ...core.records import Array, Record
from ..wheels.body import (
    AXLE_MM,
    LEFT_SIDE,
    QUARTER_TURN,
    RIGHT_SIDE,
    SENSOR_AHEAD_MM,
    SENSOR_ASIDE_MM,
    SQUARE_MM,
    TAPE_MM,
    TICK_MM,
    Pose,
)
from ..wheels.motion import advance, point
from .lines import nearest_line
from .readings import FASTEST_TICKS, READING

X, Y, ANGLE = range(3)
Pair = tuple[float, float]

# What the filter assumes of the robot. Variances of lengths are in mm².
START_VARIANCES = 4.0, 4.0, 0.1
ROLLING_VARIANCE = 2.2  # for each mm that a wheel rolls
SKIDDING_VARIANCE = 5.0  # for each mm that it skids
TURNING_VARIANCE = 0.01  # of the angle, for each radian that the pivot is dragged round
EDGE_VARIANCE = 2.0
MOST_CHANGE_MM = 0.27  # of a wheel's way from one step to the next; beyond this it skids
FLICKER_MM = 5.0  # a reading that changes again within this distance is noise
NO_EDGE = 1e-5  # the likelihood of a change that no edge explains


class Estimate(Record):
    """The pose and how uncertain it is. The pairs are left and right."""

    is_started: bool
    pose: Pose
    covariance: Annotated[Array, (np.float64, (3, 3))]
    wheel_mm: Annotated[Array, (np.float64, 2)]  # over the floor, in the last step
    is_white: Annotated[Array, (np.uint8, 2)]
    unchanged_mm: Annotated[Array, (np.float64, 2)]  # rolled since a reading changed


@kernel
def locate(estimate: Estimate, obs: Array) -> None:
    """Bring the estimate up to date. It must see every step's observation."""
    if not estimate.is_started:
        start_estimate(estimate, obs)
    follow_encoders(estimate, obs)
    rolled = (abs(estimate.wheel_mm[LEFT_SIDE]) + abs(estimate.wheel_mm[RIGHT_SIDE])) / 2
    for side in (LEFT_SIDE, RIGHT_SIDE):
        is_white = obs[READING.lines + side] > 0
        estimate.unchanged_mm[side] += rolled
        if is_white != estimate.is_white[side]:
            if estimate.unchanged_mm[side] > FLICKER_MM:
                meet_tape(estimate, side, is_white, obs)
            estimate.is_white[side], estimate.unchanged_mm[side] = is_white, 0.0


@kernel
def start_estimate(estimate: Estimate, obs: Array) -> None:
    estimate.is_started = True
    estimate.pose.x = (obs[READING.start + 1] + 0.5) * SQUARE_MM
    estimate.pose.y = (obs[READING.start] + 0.5) * SQUARE_MM
    for heading in range(4):
        if obs[READING.start_heading + heading]:
            point(estimate.pose, heading * QUARTER_TURN)
    for i in range(3):
        for j in range(3):
            estimate.covariance[i, j] = START_VARIANCES[i] if i == j else 0.0
    for side in (LEFT_SIDE, RIGHT_SIDE):
        estimate.wheel_mm[side] = estimate.unchanged_mm[side] = 0.0
        estimate.is_white[side] = False


@kernel
def follow_encoders(estimate: Estimate, obs: Array) -> None:
    """The filter's prediction."""
    pose, covariance = estimate.pose, estimate.covariance
    left_variance = follow_wheel(estimate, LEFT_SIDE, obs)
    right_variance = follow_wheel(estimate, RIGHT_SIDE, obs)
    if left_variance == right_variance == 0.0:
        return
    left_mm, right_mm = estimate.wheel_mm[LEFT_SIDE], estimate.wheel_mm[RIGHT_SIDE]
    ahead_mm = (left_mm + right_mm) / 2
    # How the new pose changes with the old angle, and with each wheel's way.
    by_angle = ahead_mm * pose.ahead_y, -ahead_mm * pose.ahead_x, 0.0
    by_left = pose.ahead_x / 2, pose.ahead_y / 2, -1 / AXLE_MM
    by_right = pose.ahead_x / 2, pose.ahead_y / 2, 1 / AXLE_MM
    with_angle = covariance[X, ANGLE], covariance[Y, ANGLE], covariance[ANGLE, ANGLE]
    for i in range(3):
        for j in range(3):
            covariance[i, j] += (
                by_angle[i] * with_angle[j]
                + by_angle[j] * (with_angle[i] + by_angle[i] * with_angle[ANGLE])
                + by_left[i] * by_left[j] * left_variance
                + by_right[i] * by_right[j] * right_variance
            )
    covariance[ANGLE, ANGLE] += TURNING_VARIANCE * abs(right_mm - left_mm) / AXLE_MM
    advance(pose, left_mm, right_mm, 0.0)


@kernel
def follow_wheel(estimate: Estimate, side: int, obs: Array) -> float:
    """Estimate how far a wheel has moved over the floor in this step, and return the variance."""
    counted_mm = obs[READING.speeds + side] * (FASTEST_TICKS * TICK_MM)
    change = counted_mm - estimate.wheel_mm[side]
    gripped = min(max(change, -MOST_CHANGE_MM), MOST_CHANGE_MM)
    estimate.wheel_mm[side] += gripped
    return float(ROLLING_VARIANCE * abs(counted_mm) + SKIDDING_VARIANCE * abs(change - gripped))


@kernel
def meet_tape(estimate: Estimate, side: int, is_white: bool, obs: Array) -> None:
    """A sensor has just moved onto the tape, or off it."""
    pose, left_mm, right_mm = estimate.pose, estimate.wheel_mm[0], estimate.wheel_mm[1]
    aside = SENSOR_ASIDE_MM if side == LEFT_SIDE else -SENSOR_ASIDE_MM
    x = SENSOR_AHEAD_MM * pose.ahead_x + aside * pose.ahead_y
    y = SENSOR_AHEAD_MM * pose.ahead_y - aside * pose.ahead_x
    ahead_mm, turn = (left_mm + right_mm) / 2, (right_mm - left_mm) / AXLE_MM
    motion = ahead_mm * pose.ahead_x + turn * y, ahead_mm * pose.ahead_y - turn * x
    edge_mm = -TAPE_MM / 2 if is_white else TAPE_MM / 2
    meet_edge(estimate, (x, y), motion, edge_mm, EDGE_VARIANCE, obs)


@kernel
def meet_edge(
    estimate: Estimate, offset: Pair, motion: Pair, edge_mm: float, noise: float, obs: Array
) -> None:
    """The filter's correction: a point of the robot has crossed an edge of the grid.

    Nothing says whether that edge runs across or down the board. So both corrections are made, each
    weighed by its likelihood, which is known as probabilistic data association.

    Args:
        estimate: What is corrected.
        offset: From the axle's middle to the point.
        motion: How the point has moved since it was last known to be on the other side.
        edge_mm: How far the edge lies beyond the middle of its line, as the point moves.
        noise: The variance of where it crossed.
        obs: For the size of the board.
    """
    pose, covariance = estimate.pose, estimate.covariance
    length = math.hypot(motion[X], motion[Y]) + 1e-9
    x_gain, x_variance = project(covariance, X, offset[Y], noise)
    y_gain, y_variance = project(covariance, Y, -offset[X], noise)
    x, y = pose.x + offset[X] - motion[X] / 2, pose.y + offset[Y] - motion[Y] / 2
    x_weight, x_gap, x_square = weigh_edges(
        x, motion[X] / length, edge_mm, x_variance, obs[READING.board + 1]
    )
    y_weight, y_gap, y_square = weigh_edges(
        y, motion[Y] / length, edge_mm, y_variance, obs[READING.board]
    )
    total = x_weight + y_weight + NO_EDGE
    shift = (
        (x_gain[X] * x_gap + y_gain[X] * y_gap) / total,
        (x_gain[Y] * x_gap + y_gain[Y] * y_gap) / total,
        (x_gain[ANGLE] * x_gap + y_gain[ANGLE] * y_gap) / total,
    )
    for i in range(3):
        for j in range(3):
            along_x = x_gain[i] * x_gain[j] * (x_square - x_weight * x_variance)
            along_y = y_gain[i] * y_gain[j] * (y_square - y_weight * y_variance)
            covariance[i, j] += (along_x + along_y) / total - shift[i] * shift[j]
    pose.x += shift[X]
    pose.y += shift[Y]
    point(pose, pose.angle + shift[ANGLE])


@kernel
def project(
    covariance: Array, axis: int, lever: float, noise: float
) -> tuple[tuple[float, float, float], float]:
    """Return the Kalman gain and the variance for a point's place along one axis.

    `lever` is how far the point moves along that axis as the robot turns by one radian.
    """
    x = covariance[X, axis] + lever * covariance[X, ANGLE]
    y = covariance[Y, axis] + lever * covariance[Y, ANGLE]
    angle = covariance[ANGLE, axis] + lever * covariance[ANGLE, ANGLE]
    variance = (x if axis == X else y) + lever * angle + noise
    return (x / variance, y / variance, angle / variance), variance


@kernel
def weigh_edges(
    place: float, speed: float, edge_mm: float, variance: float, last_square: float
) -> tuple[float, float, float]:
    """Weigh a crossing of the nearest line in either direction.

    `speed` is the share of the point's motion that is along this axis. The result is the sum of the
    likelihoods, and the sums of the gap to the edge and of its square, weighed by them.
    """
    line = min(max(nearest_line(place), 0.0), (last_square + 1) * SQUARE_MM)
    weights = gaps = squares = 0.0
    for direction in (-1.0, 1.0):
        gap = line + direction * edge_mm - place
        # The faster it moves that way, the likelier. It may also drift over an edge beside it.
        rate = (direction * speed + math.hypot(speed, 0.2)) / 2
        weight = rate * math.exp(-gap * gap / (2 * variance)) / math.sqrt(variance)
        weights, gaps, squares = weights + weight, gaps + weight * gap, squares + weight * gap * gap
    return weights, gaps, squares
