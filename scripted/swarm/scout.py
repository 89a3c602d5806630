"""The scout's plan: follow the street's heartbeats, up one side and down the other."""

from ...envs.swarm.state import DIAMETER_MM, SECTORS, TICKS_PER_S
from . import sdk
from .sdk import NO_CHANNEL, kernel
from .wander import Wanderer, roam

HEARTBEAT = 12  # the word that every member of a street sends all around
BEHIND = 3  # the channel
ORBIT_MM = 75.0
STEER_DEGREES = 10
MEMORY_TICKS = TICKS_PER_S // 2


class Scout(Wanderer):
    has_street_on_right: bool
    trail_ticks: int  # how much longer it drives on without a heartbeat


@kernel
def patrol(robot: Scout) -> None:
    """Circle the nearest member. On the way round, the next one becomes the nearest."""
    channel = sdk.channel_of(robot, HEARTBEAT)
    robot.trail_ticks = MEMORY_TICKS if channel != NO_CHANNEL else max(robot.trail_ticks - 1, 0)
    if robot.is_turning:
        return
    if robot.trail_ticks == 0 or robot.is_blocked:
        roam(robot)
    elif robot.sees_obstacle:
        turn_back(robot)
    elif channel == NO_CHANNEL:
        sdk.move(robot, 0)
    else:
        circle(robot, channel)


@kernel
def turn_back(robot: Scout) -> None:
    robot.has_street_on_right = not robot.has_street_on_right
    sdk.rotate(robot, sdk.random_between(robot, 120.0, 240.0))


@kernel
def circle(robot: Scout, channel: int) -> None:
    """Steer so that the member stays at the scout's side, at about `ORBIT_MM`."""
    inwards = -1 if robot.has_street_on_right else 1
    sector = inwards * channel % SECTORS  # counted from straight ahead, towards the street's side
    is_far = sdk.gap_mm(robot.strengths[channel]) + DIAMETER_MM > ORBIT_MM
    if sector == BEHIND or (sector == 2 and is_far):
        sdk.rotate(robot, inwards * STEER_DEGREES)
    elif sector > BEHIND or (sector <= 1 and not is_far):
        sdk.rotate(robot, -inwards * STEER_DEGREES)
    else:
        sdk.move(robot, 0)
