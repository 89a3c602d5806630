"""How duties move the robot: motors, tyres and the pivot."""

import math

from ...core.jit import inline_kernel, kernel
from ...core.rng import Rng, uniform
from .body import (
    AXLE_MM,
    LEFT_SIDE,
    QUARTER_TURN,
    RIGHT_SIDE,
    SQUARE_MM,
    STEP_MS,
    STEP_S,
    TICK_MM,
    TRACK_POINTS,
    TRACK_SPACING_MM,
    Body,
    Drive,
    Errors,
    Pose,
    Side,
)

DEAD_BAND = 20.0  # a smaller duty does not turn a motor
SPEED_PER_DUTY = 6.0  # mm/s, above the dead band
LAG_S = 0.05
PATCH_MM = 100.0  # a wheel rolls this far before it slips by another share
PULL_LASTS_MM = 8 * SQUARE_MM  # over this distance, the pivot's pull changes to another
PULL_IN_A_SQUARE = 0.25  # of its pull in a quarter turn


@kernel
def spread(rng: Rng) -> float:
    """Draw evenly about 0, with a standard deviation of 1."""
    return (uniform(rng) - 0.5) * math.sqrt(12.0)


@inline_kernel
def roll(drive: Drive, rng: Rng) -> None:
    """Move the robot for one step."""
    errors, body = drive.errors, drive.body
    left, right = drive.sides[LEFT_SIDE], drive.sides[RIGHT_SIDE]
    run_motor(left, left.duty)
    run_motor(right, right.duty / errors.motor_mismatch)
    grip_floor(left, errors.grip, rng)
    grip_floor(right, errors.grip, rng)
    left_mm, right_mm = cover(left, errors.slip, rng), cover(right, errors.slip, rng)
    is_running = max(abs(left.duty), abs(right.duty)) > DEAD_BAND
    body.stood_ms = 0 if is_running else body.stood_ms + STEP_MS
    advance(body.pose, left_mm, right_mm, drag_pivot(body, errors, left_mm, right_mm, rng))
    body.travelled += abs(left_mm + right_mm) / 2
    if body.travelled >= body.track_points * TRACK_SPACING_MM:
        extend_track(drive)


@kernel
def run_motor(side: Side, duty: float) -> None:
    """The rim's speed lags behind the duty. The encoder counts the rim, whether it grips or not."""
    wanted = math.copysign(max(abs(duty) - DEAD_BAND, 0.0) * SPEED_PER_DUTY, duty)
    side.rim_speed += (wanted - side.rim_speed) * (STEP_S / LAG_S)
    if abs(side.rim_speed) < 1e-3:
        side.rim_speed = 0.0
    side.rolled += side.rim_speed * STEP_S
    count = math.floor(side.rolled / TICK_MM + 0.5)
    side.ticks, side.count = count - side.count, count


@kernel
def grip_floor(side: Side, grip: float, rng: Rng) -> None:
    """A wheel slips on a quick change of speed. Each slip finds half to 1.5 times the grip."""
    if not side.is_slipping:
        side.grip = grip * (0.5 + uniform(rng))
    change, most = side.rim_speed - side.ground_speed, side.grip * STEP_S
    side.is_slipping = abs(change) > most
    side.ground_speed += min(max(change, -most), most)


@kernel
def cover(side: Side, slip: float, rng: Rng) -> float:
    """Return a wheel's way over the floor. On each patch it slips otherwise, at any speed.

    The tick counts hold for the mean slip, so it may cover more than they say as well as less.
    """
    if slip > 0 and abs(side.rolled - side.patch_start) >= PATCH_MM:
        side.patch_start, side.patch_slip = side.rolled, slip * (2 * uniform(rng) - 1)
    return side.ground_speed * STEP_S * (1 + side.patch_slip)


@kernel
def drag_pivot(body: Body, errors: Errors, left_mm: float, right_mm: float, rng: Rng) -> float:
    """Return the angle by which the pivot pulls the nose aside. It pulls hardest in a turn."""
    share = (abs(left_mm) + abs(right_mm)) / 2 / PULL_LASTS_MM
    body.pull += errors.pivot_drift * math.sqrt(2 * share) * spread(rng) - body.pull * share
    turns = abs(right_mm - left_mm) / AXLE_MM / QUARTER_TURN
    squares = (left_mm + right_mm) / 2 / SQUARE_MM
    return body.pull * (turns + PULL_IN_A_SQUARE * squares)


@kernel
def advance(pose: Pose, left_mm: float, right_mm: float, swerve: float) -> None:
    """Move a pose by what each wheel has covered, and turn it by `swerve` besides."""
    pose.x += pose.ahead_x * (left_mm + right_mm) / 2
    pose.y += pose.ahead_y * (left_mm + right_mm) / 2
    point(pose, pose.angle + (right_mm - left_mm) / AXLE_MM + swerve)


@kernel
def point(pose: Pose, angle: float) -> None:
    pose.angle, pose.ahead_x, pose.ahead_y = angle, -math.sin(angle), -math.cos(angle)


@inline_kernel
def extend_track(drive: Drive) -> None:
    body, slot = drive.body, drive.body.track_points % TRACK_POINTS
    drive.track[slot, 0], drive.track[slot, 1] = int(body.pose.x), int(body.pose.y)
    body.track_points += 1
