"""Putting NanoBot down in a cave."""

import math

import numpy as np

from ....errors import BotyardError
from ....stages import wumpus as stages
from ...core.jit import kernel, wrapper_kernel
from ...core.records import per_row, record, shared
from ...core.rng import Rng, uniform
from ..config import MAX_FLOOR_SIDE, DriveConfig
from ..state import Game, Thing
from ..wheels.body import (
    ANY_NUMBER,
    QUARTER_TURN,
    SQUARE_MM,
    STOP_MS,
    TRACK_POINTS,
    Body,
    Command,
    Drive,
    Errors,
    Side,
)
from ..wheels.motion import PATCH_MM, extend_track, point, spread
from .level import new_game

FAR_MOVES = 3


def require_room_for_far_gold(config: DriveConfig) -> None:
    """Caves are drawn until the gold is far, which must not be rare."""
    if config.size < FAR_MOVES or 2 * (config.traps + config.wumpuses) > config.size**2:
        raise BotyardError(
            f"far_gold needs a size of {FAR_MOVES} or more, with hazards on at most half of the "
            "squares; change size, traps or wumpuses, or set far_gold=False"
        )


def require_drivable(stage: stages.Cave) -> None:
    """Refuse a stage that the robot cannot be put down in."""
    if max(stage.rows, stage.columns) > MAX_FLOOR_SIDE:
        raise BotyardError(
            f"the robot's floor has at most {MAX_FLOOR_SIDE} squares a side, "
            f"and the stage has {stage.rows} × {stage.columns}"
        )
    if any(hunter.home or hunter.has_gold for hunter in stage.hunters[:1]):
        raise BotyardError(
            "the robot begins on its start square with no gold, "
            "and the stage holds a game that is under way"
        )


def drive_blueprint(cave: Game, config: DriveConfig) -> Drive:
    """Declare the robot's arrays, after those of its cave."""
    errors = record(
        Errors,
        motor_mismatch=config.motor_mismatch,
        pivot_drift=math.radians(config.pivot_drift),
        grip=config.grip * 1000,
        sensor_noise=config.sensor_noise,
        start_error=math.radians(config.start_error),
        slip=config.slip,
        questions=config.questions or ANY_NUMBER,
        counts_actions=config.counts_actions,
        has_line_sensors=config.line_sensors,
        far_gold=config.far_gold and config.stage is None,
    )
    robot = shared(errors), per_row(Body), per_row(Side, 2), per_row(np.int16, TRACK_POINTS, 2)
    return Drive._make((*cave, *robot))


@wrapper_kernel
def new_drive(drive: Drive, rng: Rng) -> None:
    while True:
        new_game(drive, rng)
        if not (drive.errors.far_gold and is_gold_near(drive)):
            break
    put_down(drive, rng)


@kernel
def is_gold_near(drive: Drive) -> bool:
    """Whether it is fewer than `FAR_MOVES` from the start, which is at the bottom left."""
    for up in range(FAR_MOVES):
        for right in range(FAR_MOVES - up):
            if drive.fields[drive.cave.height - 1 - up, right] & Thing.GOLD:
                return True
    return False


@kernel
def put_down(drive: Drive, rng: Rng) -> None:
    """Stand the robot in the middle of the hunter's field, a little askew."""
    body, hunter = drive.body, drive.players[0]
    body.pose.x = body.believed.x = (hunter.col + 0.5) * SQUARE_MM
    body.pose.y = body.believed.y = (hunter.row + 0.5) * SQUARE_MM
    point(body.believed, hunter.heading * QUARTER_TURN)
    point(body.pose, body.believed.angle + drive.errors.start_error * (2 * uniform(rng) - 1))
    body.pull = drive.errors.pivot_drift * spread(rng)
    body.start_heading, body.command = hunter.heading, Command.NONE.value
    body.travelled = body.track_points = body.scent = body.squares_answered = 0
    body.questions_left = drive.errors.questions
    body.stood_ms, body.is_stop_answered = STOP_MS, True  # until it moves, asking is free
    body.is_answered = body.is_off_board = False
    extend_track(drive)
    for side in drive.sides:
        side.duty = side.rim_speed = side.ground_speed = side.grip = side.rolled = 0.0
        side.count = side.ticks = side.steps_on_white = 0
        side.is_slipping = False
        side.patch_slip, side.patch_start = 0.0, -PATCH_MM
