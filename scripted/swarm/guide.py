"""`guide`: the scout maps the way from the leader to the goal, and calls robots to stand on it.

The scout walks that way as far as it can hear the street, and calls. A robot that comes up to it,
and hears the street too, stops and becomes a member. Then the scout walks on.
"""

from enum import IntEnum

from ...envs.swarm.state import (
    BEAMER_MM,
    DIAMETER_MM,
    MAX_TURN_DEGREES,
    OUT_OF_RANGE,
    PROXIMITY_MM,
    SLOW_SPEED_MM_S,
    TICKS_PER_S,
)
from . import sdk
from .sdk import NO_CHANNEL, Role, kernel
from .trail import (
    NO_DISC,
    Trail,
    extend,
    has_arrived,
    is_new_ahead,
    look_ahead,
    plan_way,
    turn_towards,
)
from .wander import Wanderer, roam

LINK_MM = 135.0  # the scout calls at this distance from the street
BESIDE_MM = 52.0  # a robot joins at this distance from the scout
SLOW_MM = 20.0  # the last stretch before either is driven slowly
STEER_DEGREES = 15.0

SURVEY_TICKS = 100 * TICKS_PER_S  # the scout explores at least this long, to find a short way
GLIMPSE_TICKS = 6  # a passing robot hides the street for less than this
LOST_TICKS = 2 * TICKS_PER_S
GREETING_TICKS = 4
RETREAT_TICKS = 10  # of driving, for a robot that has come to the scout and hears no street
DETOUR_TICKS = (2.0, 8.0)  # of driving
SCAN_TICKS, ROAM_TICKS = 36, 40  # a full turn, and then a stroll


class Word(IntEnum):
    HEARTBEAT = 0  # from a member of the street
    CALL = 1
    JOINED = 2
    DONE = 3  # whoever hears it stops, so that nobody crosses the street


class Plan(IntEnum):
    SEARCH = 40
    MEMBER = 41
    DONE = 42
    EXPLORE = 43
    RETURN = 44
    LEAD = 45
    CALL = 46


class Guider(Wanderer):
    street_mm: float  # to the nearest member that it hears; infinite for none
    silence: int  # ticks since it has heard one
    detour_ticks: int  # how much longer it wanders, to get round something
    # The rest is the scout's.
    goal_light: float  # the brightest that it has sensed, and where
    goal_x: float
    goal_y: float
    knows_street: bool  # and where it last heard it well
    street_x: float
    street_y: float
    scan_ticks: int  # since it last saw new ground
    trail: Trail


@kernel
def start(robot: Guider) -> None:
    if robot.role == Role.LEADER:
        robot.status_plan = Plan.MEMBER
    else:
        robot.status_plan = Plan.EXPLORE if robot.role == Role.SCOUT else Plan.SEARCH


@kernel
def distance_of(robot: Guider, word: int) -> float:
    """Return how far away, centre to centre, the nearest robot that sends a word is."""
    channel = sdk.channel_of(robot, word)
    return DIAMETER_MM + sdk.gap_mm(0.0 if channel == NO_CHANNEL else robot.strengths[channel])


@kernel
def hears(robot: Guider, word: int) -> bool:
    return sdk.channel_of(robot, word) != NO_CHANNEL


@kernel
def plan(robot: Guider) -> None:
    robot.street_mm = min(distance_of(robot, Word.HEARTBEAT), distance_of(robot, Word.JOINED))
    robot.silence = 0 if robot.street_mm < OUT_OF_RANGE else robot.silence + 1
    if robot.role == Role.SCOUT:
        survey(robot)
        plan_scout(robot)
    elif hears(robot, Word.DONE):
        robot.status_plan = Plan.DONE
    elif robot.status_plan == Plan.SEARCH and distance_of(robot, Word.CALL) <= BESIDE_MM:
        if robot.silence == 0 and robot.role == Role.NORMAL:
            robot.status_plan = Plan.MEMBER
        else:
            robot.detour_ticks = RETREAT_TICKS


@kernel
def survey(robot: Guider) -> None:
    """Extend the map, and mark the goal and the street on it."""
    trail = robot.trail
    extend(trail, robot)
    if robot.light > robot.goal_light:
        robot.goal_light, robot.goal_x, robot.goal_y = robot.light, trail.x, trail.y
    if robot.silence == 0 and (robot.street_mm < LINK_MM - SLOW_MM or not robot.knows_street):
        robot.knows_street, robot.street_x, robot.street_y = True, trail.x, trail.y


@kernel
def plan_scout(robot: Guider) -> None:
    current, has_map = robot.status_plan, robot.knows_street and robot.goal_light > 0
    is_ready = current == Plan.EXPLORE and has_map and robot.plan_ticks > SURVEY_TICKS
    is_lost = current in (Plan.LEAD.value, Plan.CALL.value) and robot.silence > LOST_TICKS
    if is_ready or is_lost:
        robot.status_plan = Plan.RETURN
        plan_way(robot.trail, robot.street_x, robot.street_y)
    elif current == Plan.RETURN and is_back(robot):
        robot.status_plan = Plan.LEAD
        plan_way(robot.trail, robot.goal_x, robot.goal_y)
    elif current == Plan.LEAD and robot.silence == 0:
        is_at_corner = robot.travelled_mm < 0  # it has backed up until it heard the street again
        is_far = robot.street_mm >= LINK_MM and robot.detour_ticks == 0
        if is_far or is_at_corner or has_arrived(robot.trail):
            robot.status_plan = Plan.CALL
    elif current == Plan.CALL and hears(robot, Word.JOINED):
        robot.status_plan = Plan.DONE if robot.light > 0 else Plan.LEAD


@kernel
def is_back(robot: Guider) -> bool:
    return robot.street_mm < LINK_MM - SLOW_MM or (robot.silence == 0 and has_arrived(robot.trail))


@kernel
def execute(robot: Guider) -> None:
    current = robot.status_plan
    if current == Plan.MEMBER:
        is_new = robot.plan_ticks < GREETING_TICKS and robot.role != Role.LEADER
        stand_and_say(robot, Word.JOINED if is_new else Word.HEARTBEAT)
    elif current == Plan.DONE:
        stand_and_say(robot, Word.DONE)
    elif current == Plan.CALL:
        stand_and_say(robot, Word.CALL)
    elif current == Plan.LEAD and robot.silence > GLIMPSE_TICKS:
        sdk.move(robot, 0, -SLOW_SPEED_MM_S)
    elif current == Plan.LEAD and robot.silence > 0:
        sdk.stop(robot)
    elif robot.detour_ticks > 0:
        robot.detour_ticks -= int(robot.travelled_mm > 0)
        robot.trail.aim = NO_DISC
        roam(robot)
    elif current == Plan.EXPLORE:
        explore(robot)
    elif current == Plan.SEARCH:
        answer_call(robot)
    else:
        follow_way(robot)


@kernel
def stand_and_say(robot: Guider, word: Word) -> None:
    sdk.stop(robot)
    sdk.queue_message(robot, word.value, 1, sdk.ALL_AROUND)


@kernel
def take_detour(robot: Guider) -> None:
    robot.detour_ticks = int(sdk.random_between(robot, *DETOUR_TICKS))


@kernel
def answer_call(robot: Guider) -> None:
    """Drive up to a scout that calls, and otherwise wander."""
    channel = sdk.channel_of(robot, Word.CALL)
    if channel == NO_CHANNEL:
        roam(robot)
    else:
        turn = 60.0 * (channel if channel <= 3 else channel - 6)
        steer(robot, turn, distance_of(robot, Word.CALL) < BESIDE_MM + SLOW_MM)


@kernel
def explore(robot: Guider) -> None:
    """Drive where the beamer shows new ground. Without any, turn to look for it, or wander."""
    free = min(sdk.gap_mm(robot.sensors[sdk.BEAMER]), BEAMER_MM) - DIAMETER_MM
    robot.scan_ticks = (robot.scan_ticks + 1) % (SCAN_TICKS + ROAM_TICKS)
    if free > PROXIMITY_MM and not robot.sees_obstacle and is_new_ahead(robot.trail, free):
        robot.scan_ticks = 0
        steer(robot, 0.0, False)
    elif robot.scan_ticks < SCAN_TICKS:
        sdk.rotate(robot, MAX_TURN_DEGREES)
    else:
        roam(robot)


@kernel
def follow_way(robot: Guider) -> None:
    look_ahead(robot.trail)
    if robot.trail.aim == NO_DISC:
        roam(robot)
    elif robot.status_plan == Plan.RETURN and has_arrived(robot.trail):
        take_detour(robot)  # something hides the street from here
    else:
        is_slow = robot.status_plan == Plan.LEAD and robot.street_mm > LINK_MM - SLOW_MM
        steer(robot, turn_towards(robot.trail, robot.trail.aim), is_slow)


@kernel
def steer(robot: Guider, turn: float, is_slow: bool) -> None:
    """Turn by so many degrees or, if that is little, drive. Wander for a while if blocked."""
    if robot.is_blocked:
        take_detour(robot)
        roam(robot)
    elif abs(turn) > STEER_DEGREES:
        sdk.rotate(robot, turn)
    elif is_slow:
        sdk.move(robot, 0, SLOW_SPEED_MM_S)
    else:
        sdk.move(robot, 0)


class Guide(sdk.Program):
    """The scout finds the way to the goal, and places the other robots along it one at a time."""

    registers = Guider
    steps = sdk.Steps(start, plan, execute)
