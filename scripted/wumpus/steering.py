"""A drive for a slippery floor: it steers for each square's middle by a filtered pose.

The original's drive backs up and tries again until it meets a line squarely, and on such a floor
it slips as much in each new try.
"""

import math
from collections import namedtuple
from enum import IntEnum
from typing import TYPE_CHECKING, Annotated

import numpy as np

from ...envs.core.jit import kernel
from ...envs.core.records import Array, Int32, Record
from ...envs.core.rng import Rng
from ...envs.wumpus.actions import STOP
from ...envs.wumpus.geometry.grid import ahead_and_left
from ...envs.wumpus.sensors.pose_filter import Estimate, locate
from ...envs.wumpus.state import Action
from ...envs.wumpus.wheels.body import QUARTER_TURN, SQUARE_MM, Command
from ...envs.wumpus.wheels.motion import DEAD_BAND, SPEED_PER_DUTY
from . import agent
from .driving import MOTOR_CONSTANT
from .memory import Memory
from .robot import Log, choose_action, is_done_asking

# Speeds are in mm/s.
CRUISING_SPEED, TURNING_SPEED, TURNING_SPEED_PER_RADIAN = 170.0, 110.0, 350.0
MOST_CHANGE = 12.0  # of a wheel's speed in a step, so that it does not skid
LOOK_AHEAD_MM, BRAKING_MM = 100.0, 15.0
WELL_AIMED, TURNS_ON_THE_SPOT, REVERSES_BEYOND = 0.2, 0.5, 2.3  # radians off course


class Errand(IntEnum):
    ASK = 0
    MOVE = 1
    SHOOT = 2


class Pilot(Record):
    errand: Int32
    speeds: Annotated[Array, (np.float64, 2)]  # left and right, as last told to the motors
    estimate: Estimate


if TYPE_CHECKING:

    class PilotMemory(Memory):
        log: Log
        pilot: Pilot
        percepts: Array  # what the agent is told, as a `percepts` observation

else:
    PilotMemory = namedtuple("PilotMemory", [*Memory._fields, "log", "pilot", "percepts"])


@kernel
def forget(memory: PilotMemory) -> None:
    agent.forget(memory)
    memory.log.has_started = memory.log.has_just_shot = memory.pilot.estimate.is_started = False
    memory.pilot.errand = Errand.ASK.value
    memory.pilot.speeds[:] = 0.0


@kernel
def act(memory: PilotMemory, obs: Array, action: Array, rng: Rng) -> None:
    """It stands to learn the scents, and lets the agent choose. A turn waits for its move."""
    pilot, log = memory.pilot, memory.log
    locate(pilot.estimate, obs)
    if pilot.errand == Errand.ASK and is_done_asking(log, obs):
        choice = choose_action(memory, log, memory.percepts, obs, rng)
        if choice == Action.MOVE:
            pilot.errand = Errand.MOVE.value
        elif choice == Action.SHOOT:
            pilot.errand = Errand.SHOOT.value
    steer(pilot, log, action)


@kernel
def steer(pilot: Pilot, log: Log, action: Array) -> None:
    """Carry the errand on for a step, towards the pose in the log."""
    pose, command = pilot.estimate.pose, Command.NONE
    down, right = (log.row + 0.5) * SQUARE_MM - pose.y, (log.col + 0.5) * SQUARE_MM - pose.x
    ahead_mm, left_mm = ahead_and_left(down, right, log.heading)
    course = log.heading * QUARTER_TURN
    if pilot.errand == Errand.MOVE:
        course += math.atan2(left_mm, max(ahead_mm, LOOK_AHEAD_MM))
    error = (course - pose.angle + math.pi) % math.tau - math.pi
    # It slips most in an about-turn, so it reverses instead.
    reverses = pilot.errand == Errand.MOVE and abs(error) > REVERSES_BEYOND
    if reverses:
        error -= math.copysign(math.pi, error)
    speed = turn = 0.0
    if pilot.errand == Errand.SHOOT and abs(error) < WELL_AIMED:
        pilot.errand, command = Errand.ASK.value, Command.SHOOT
    elif pilot.errand == Errand.ASK or (pilot.errand == Errand.MOVE and ahead_mm < BRAKING_MM):
        pilot.errand, command = Errand.ASK.value, Command.ASK
    else:
        turn = min(max(TURNING_SPEED_PER_RADIAN * error, -TURNING_SPEED), TURNING_SPEED)
        if pilot.errand == Errand.MOVE:
            speed = CRUISING_SPEED * max(1 - abs(error) / TURNS_ON_THE_SPOT, 0.0)
            speed = -speed if reverses else speed
    action[0] = STOP + round(duty_for(pilot, 0, speed - turn))
    action[1] = STOP + round(duty_for(pilot, 1, speed + turn) * MOTOR_CONSTANT)
    action[2] = command.value


@kernel
def duty_for(pilot: Pilot, side: int, wanted: float) -> float:
    """Bring a wheel's speed gently nearer to the wanted one."""
    last = pilot.speeds[side]
    pilot.speeds[side] = speed = min(max(wanted, last - MOST_CHANGE), last + MOST_CHANGE)
    return math.copysign(DEAD_BAND + abs(speed) / SPEED_PER_DUTY, speed) if speed else 0.0
