"""`tracker`: the scout follows the scent from the street's end, and calls a robot to each new link.

The scout drives uphill until it no longer hears the street, and calls. A robot that comes up to it,
and just hears the street, stops and becomes a member. Then the scout hears the street again.

Every plan follows from what the robot has observed, and none from what it meant to do. So it can
advise a learner in any position.
"""

import math
from enum import IntEnum

from ...envs.swarm.observe.scent import Slope, update_slope
from ...envs.swarm.state import DIAMETER_MM, TICKS_PER_S
from . import sdk
from .sdk import NO_CHANNEL, Role, kernel
from .wander import last_side, side_to_swerve, turn_or_drive

LINK_MM = 110.0  # a robot joins at least this far from the street
BESIDE_MM = 75.0  # and at most this far from the scout
STEER_DEGREES = 20.0
NEAR_READING = 70.0  # a robot does not turn towards anything this near
# Within 50 mm of the goal, and this near to a member, the scout knows that the street has arrived.
GOAL_LIGHT, ARRIVED_MM = 192.0, 95.0

JOINING_TICKS = 4
GLIMPSE_TICKS = 8  # a passing robot hides the street for less than this
BROKEN_TICKS = TICKS_PER_S
LOST_TICKS = 28 * TICKS_PER_S


class Word(IntEnum):
    HEARTBEAT = 0  # from a member of the street
    CALL = 1


class Plan(IntEnum):
    SEARCH = 50
    ANSWER = 51
    MEMBER = 52
    TRACK = 53
    WAIT = 54
    CALL = 55
    FOLLOW_WALL = 56


class Tracking(sdk.Registers):
    street_mm: float  # to the nearest member that it hears; infinite for none
    street_silence: int  # ticks since it has heard one
    call_silence: int
    ticks_stood: int
    slope: Slope


@kernel
def start(robot: Tracking) -> None:
    robot.street_silence = robot.call_silence = LOST_TICKS


@kernel
def distance_of(robot: sdk.Registers, word: int) -> float:
    """Return how far away, centre to centre, the nearest robot that sends a word is."""
    channel = sdk.channel_of(robot, word)
    return DIAMETER_MM + sdk.gap_mm(0.0 if channel == NO_CHANNEL else robot.strengths[channel])


@kernel
def plan(robot: Tracking) -> None:
    robot.street_mm = distance_of(robot, Word.HEARTBEAT)
    robot.street_silence = 0 if robot.street_mm < math.inf else robot.street_silence + 1
    if robot.role == Role.LEADER:
        robot.status_plan = Plan.MEMBER
    elif robot.role == Role.SCOUT:
        robot.status_plan = plan_of_scout(robot)
    else:
        robot.status_plan = plan_of_builder(robot) if robot.role == Role.NORMAL else Plan.SEARCH


@kernel
def plan_of_scout(robot: Tracking) -> Plan:
    update_slope(robot.slope, robot.light, robot.travelled_mm, robot.turned_degrees)
    if robot.street_silence > LOST_TICKS:
        return Plan.FOLLOW_WALL  # which leads to the leader, who stands at the border
    if robot.street_silence > GLIMPSE_TICKS:
        return Plan.CALL
    has_arrived = robot.light > GOAL_LIGHT and robot.street_mm < ARRIVED_MM
    return Plan.WAIT if has_arrived or robot.street_silence > 0 else Plan.TRACK


@kernel
def plan_of_builder(robot: Tracking) -> Plan:
    call_mm = distance_of(robot, Word.CALL)
    robot.call_silence = 0 if call_mm < math.inf else robot.call_silence + 1
    has_stood = robot.travelled_mm == 0 and robot.turned_degrees == 0 and not robot.is_blocked
    robot.ticks_stood = robot.ticks_stood + 1 if has_stood else 0
    has_joined = robot.call_silence < JOINING_TICKS or robot.ticks_stood >= JOINING_TICKS
    if has_stood and has_joined and robot.street_silence < BROKEN_TICKS:
        return Plan.MEMBER
    if call_mm <= BESIDE_MM and LINK_MM <= robot.street_mm < math.inf:
        return Plan.MEMBER
    return Plan.ANSWER if robot.call_silence == 0 else Plan.SEARCH


@kernel
def execute(robot: Tracking) -> None:
    current = robot.status_plan
    if current == Plan.SEARCH:
        steer(robot, 0)
    elif current == Plan.FOLLOW_WALL:
        steer(robot, -int(robot.sensors[4] > robot.sensors[5]))
    elif current == Plan.ANSWER:
        channel = sdk.channel_of(robot, Word.CALL)
        steer(robot, -1 if channel > 3 else min(channel, 1))
    elif current == Plan.TRACK:
        uphill = robot.slope.uphill
        steer(robot, int(uphill > STEER_DEGREES) - int(uphill < -STEER_DEGREES))
    else:
        sdk.stop(robot)
        if current != Plan.WAIT:
            word = Word.CALL if current == Plan.CALL else Word.HEARTBEAT
            sdk.queue_message(robot, word.value, 1, sdk.ALL_AROUND)


@kernel
def steer(robot: Tracking, side: int) -> None:
    """Turn to a side, or drive on if something is there. So it goes round what is in its way."""
    is_free = robot.sensors[1 if side > 0 else 5] < NEAR_READING and side != -last_side(robot)
    turn_or_drive(robot, side_to_swerve(robot) or side * int(is_free))


class Tracker(sdk.Program):
    """The scout follows the goal's scent, and calls the other robots to stand along its way."""

    registers = Tracking
    steps = sdk.Steps(start, plan, execute)
