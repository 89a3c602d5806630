"""`street`: normal robots add themselves, one at a time, to a chain that begins at the leader.

    searcher                    tail
    SEARCH   <-- its rank --    TAIL
    REQUEST  --- request -->
             <--- ACK ------
    DOCK     -- little ACK ->
    TAIL     <--- ACK ------    RELAY

A word has no room for an address. So a robot asks at random moments, and takes only an ACK that
comes at once as its own. A member stands with its back to its parent, and knows its parent and its
child by the channel and the strength of their heartbeats.
"""

from enum import IntEnum

from ...envs.swarm.state import DIAMETER_MM, SECTORS, SLOW_SPEED_MM_S, TICKS_PER_S
from . import sdk
from .scout import BEHIND, HEARTBEAT, Scout, patrol
from .sdk import NO_CHANNEL, Role, Signal, kernel
from .wander import roam

TOP_RANK = HEARTBEAT - 1  # the words below the heartbeat are ranks
STRENGTH_TOLERANCE = 0.02  # the share by which one neighbour's signal may vary
ASK_CHANCE = 0.25
ANSWER_TICKS = 2  # there and back

LINK_MM = (105.0, 120.0)
ALIGN_DEGREES = 10
ROOM_AHEAD_MM = 110.0

REQUEST_TICKS = 2 * TICKS_PER_S
DOCK_TICKS = 6 * TICKS_PER_S
SILENCE_TICKS = 3 * TICKS_PER_S
WALL_TICKS = 3 * TICKS_PER_S
TAIL_TICKS = 90 * TICKS_PER_S


class Plan(IntEnum):
    SEARCH = 20
    REQUEST = 21
    DOCK = 22
    TAIL = 23
    RELAY = 24
    SCOUT = 25


class Docking(IntEnum):
    FIND_BEARING = 0
    FIND_DISTANCE = 1
    CONFIRM = 2


class Builder(Scout):
    rank: int  # the leader's is 0
    docking: int
    since_asking: int  # ticks
    parent_channel: int
    parent_strength: float
    parent_silence: int  # ticks
    child_channel: int  # for a tail, the channel on which it advertises
    child_strength: float
    child_silence: int
    wall_ticks: int
    dock_ticks_left: int  # how much longer a tail waits for the robot that it has acknowledged
    ack_channel: int


@kernel
def start(robot: Builder) -> None:
    if robot.role == Role.LEADER:
        robot.status_plan = Plan.TAIL
    else:
        robot.status_plan = Plan.SEARCH if robot.role == Role.NORMAL else Plan.SCOUT


@kernel
def plan(robot: Builder) -> None:
    robot.since_asking += 1
    robot.ack_channel = NO_CHANNEL
    if robot.status_plan == Plan.SEARCH:
        plan_search(robot)
    elif robot.status_plan == Plan.REQUEST:
        plan_request(robot)
    elif robot.status_plan == Plan.DOCK:
        plan_dock(robot)
    elif robot.status_plan != Plan.SCOUT:
        if has_lost_parent(robot):
            robot.status_plan = Plan.SEARCH
        elif robot.status_plan == Plan.TAIL:
            plan_tail(robot)
        else:
            plan_relay(robot)


@kernel
def plan_search(robot: Builder) -> None:
    for channel in range(SECTORS):
        if robot.strengths[channel] > 0 and robot.inbox[channel] <= TOP_RANK:
            robot.rank, robot.parent_channel = robot.inbox[channel] + 1, channel
            robot.status_plan = Plan.REQUEST


@kernel
def plan_request(robot: Builder) -> None:
    if is_answered(robot):
        robot.status_plan, robot.docking = Plan.DOCK, Docking.FIND_BEARING
    elif robot.plan_ticks > REQUEST_TICKS:
        robot.status_plan = Plan.SEARCH


@kernel
def plan_dock(robot: Builder) -> None:
    if robot.docking == Docking.CONFIRM and is_answered(robot):
        robot.parent_strength, robot.parent_silence = robot.strengths[robot.parent_channel], 0
        become_tail(robot)
    elif robot.plan_ticks > DOCK_TICKS:
        robot.status_plan = Plan.SEARCH


@kernel
def plan_tail(robot: Builder) -> None:
    """Answer a request, or take the docked robot as a child.

    A tail that nobody joins gives up, which clears dead ends and stray branches.
    """
    robot.dock_ticks_left = max(robot.dock_ticks_left - 1, 0)
    docked = sdk.channel_of(robot, Signal.LITTLE_ACK)
    if robot.dock_ticks_left and docked != NO_CHANNEL:
        robot.status_plan, robot.child_silence = Plan.RELAY, 0
        robot.ack_channel = robot.child_channel = docked
        robot.child_strength = robot.strengths[docked]
    elif not robot.dock_ticks_left and sdk.heard(robot, Signal.REQUEST, robot.child_channel):
        robot.ack_channel, robot.dock_ticks_left = robot.child_channel, DOCK_TICKS
    elif robot.plan_ticks > TAIL_TICKS and robot.role != Role.LEADER:
        robot.status_plan = Plan.SEARCH


@kernel
def plan_relay(robot: Builder) -> None:
    """Listen for the child, and become the tail again if it falls silent."""
    robot.child_silence += 1
    if comes_from(robot, robot.child_channel, robot.child_strength):
        robot.child_silence = 0
        if robot.inbox[robot.child_channel] == Signal.LITTLE_ACK:  # it missed the answer
            robot.ack_channel = robot.child_channel
    elif robot.child_silence > SILENCE_TICKS:
        become_tail(robot)


@kernel
def become_tail(robot: Builder) -> None:
    robot.status_plan = Plan.TAIL
    robot.child_channel = robot.dock_ticks_left = robot.wall_ticks = 0


@kernel
def is_answered(robot: Builder) -> bool:
    """Tell whether an ACK has come just in time to be the answer to this robot's own question."""
    is_prompt = robot.since_asking == ANSWER_TICKS
    return is_prompt and sdk.heard(robot, Signal.ACK, robot.parent_channel)


@kernel
def comes_from(robot: Builder, channel: int, strength: float) -> bool:
    """Tell whether a channel's message is as strong as a known neighbour's, and so is from it."""
    return abs(robot.strengths[channel] - strength) < STRENGTH_TOLERANCE * strength


@kernel
def has_lost_parent(robot: Builder) -> bool:
    """Count the ticks without the parent's heartbeat, and tell whether they are too many."""
    is_heard = comes_from(robot, robot.parent_channel, robot.parent_strength)
    is_alive = is_heard and robot.inbox[robot.parent_channel] == HEARTBEAT
    robot.parent_silence = 0 if is_alive else robot.parent_silence + 1
    return robot.role != Role.LEADER and robot.parent_silence > SILENCE_TICKS


@kernel
def execute(robot: Builder) -> None:
    if robot.status_plan == Plan.SEARCH:
        roam(robot)
    elif robot.status_plan == Plan.SCOUT:
        patrol(robot)
    elif robot.status_plan == Plan.DOCK:
        dock(robot)
    else:
        sdk.stop(robot)
        if robot.status_plan == Plan.REQUEST:
            if asks_now(robot):
                sdk.send_request(robot, robot.parent_channel)
        elif robot.ack_channel != NO_CHANNEL:
            sdk.send_ack(robot, robot.ack_channel)
        elif robot.status_plan == Plan.TAIL and not robot.dock_ticks_left:
            advertise(robot)
        else:
            sdk.queue_message(robot, HEARTBEAT, 1, sdk.ALL_AROUND)


@kernel
def asks_now(robot: Builder) -> bool:
    """Decide at random whether to ask in this tick, once the last answer is no longer due."""
    if robot.since_asking >= ANSWER_TICKS and sdk.chance(robot, ASK_CHANCE):
        robot.since_asking = 0
    return robot.since_asking == 0


@kernel
def advertise(robot: Builder) -> None:
    """Send the rank and the heartbeat by turns.

    The rank goes straight ahead or, if the beamer finds a wall there, to either side by turns.
    """
    faces_wall = sdk.gap_mm(robot.sensors[sdk.BEAMER]) < ROOM_AHEAD_MM
    robot.wall_ticks = robot.wall_ticks + 1 if faces_wall else 0
    if robot.wall_ticks and robot.wall_ticks % WALL_TICKS == 0:
        robot.child_channel = 5 if robot.child_channel == 1 else 1
    if robot.plan_ticks % 2:
        sdk.send_8bits(robot, min(robot.rank, TOP_RANK), robot.child_channel)
    else:
        sdk.queue_message(robot, HEARTBEAT, 1, sdk.ALL_AROUND)


@kernel
def dock(robot: Builder) -> None:
    """Turn the robot's back to the tail, drive to the right distance from it, and confirm."""
    if robot.plan_ticks == 0 or not robot.is_done:
        return
    channel = sdk.channel_of(robot, HEARTBEAT)
    if robot.docking == Docking.CONFIRM:
        if asks_now(robot):
            sdk.send_little_ack(robot, robot.parent_channel)
    elif robot.docking == Docking.FIND_BEARING and channel != NO_CHANNEL:
        find_bearing(robot, channel)
    elif robot.docking == Docking.FIND_DISTANCE and sdk.heard(robot, HEARTBEAT, BEHIND):
        find_distance(robot)


@kernel
def find_bearing(robot: Builder, channel: int) -> None:
    """Find where the tail is, and turn the robot's back to it.

    The robot turns left until the tail is heard on another channel. The tail is then on the edge
    between two sectors, whose bearing is known.
    """
    if channel == robot.parent_channel:
        sdk.rotate(robot, ALIGN_DEGREES)
    else:
        bearing = 60 * channel + 30 - ALIGN_DEGREES / 2
        sdk.rotate(robot, bearing - 180)
        robot.docking, robot.parent_channel = Docking.FIND_DISTANCE, BEHIND


@kernel
def find_distance(robot: Builder) -> None:
    """Drive until the tail's signal says that the link has the right length."""
    distance = sdk.gap_mm(robot.strengths[BEHIND]) + DIAMETER_MM
    shortest, longest = LINK_MM
    if shortest <= distance <= longest or robot.is_blocked:
        robot.docking = Docking.CONFIRM
    else:
        sdk.move(robot, (shortest + longest) / 2 - distance, SLOW_SPEED_MM_S)


class Street(sdk.Program):
    """Builds the street, mends it where it breaks, and sends the scout along it."""

    registers = Builder
    steps = sdk.Steps(start, plan, execute)
