"""`beeclust`: the honeybee algorithm of Schmickl and others (2009).

A robot measures the light only when it meets another, and waits the longer the brighter it is.
"""

from enum import IntEnum

from ...envs.swarm.state import TICKS_PER_S
from . import sdk
from .sdk import kernel

BEACON = 0
LONGEST_WAIT_S = 66.0
HALF_WAIT_LIGHT_SQUARED = 7000.0
TURN_DEGREES = (90.0, 180.0)


class Plan(IntEnum):
    DRIVE = 10
    WAIT = 11
    TURN = 12


class Bee(sdk.Registers):
    wait_ticks: int


@kernel
def wait_s(light: float) -> float:
    """Return how many seconds a robot waits after meeting another in this light."""
    return LONGEST_WAIT_S * light * light / (light * light + HALF_WAIT_LIGHT_SQUARED)


@kernel
def start(robot: Bee) -> None:
    robot.status_plan = Plan.DRIVE


@kernel
def plan(robot: Bee) -> None:
    if robot.status_plan == Plan.DRIVE and (robot.sees_obstacle or robot.is_blocked):
        is_robot = sdk.heard(robot, BEACON, obstacle_channel(robot))
        robot.wait_ticks = int(wait_s(robot.light) * TICKS_PER_S) if is_robot else 0
        robot.status_plan = Plan.WAIT if robot.wait_ticks else Plan.TURN
    elif robot.status_plan == Plan.WAIT and robot.plan_ticks + 1 >= robot.wait_ticks:
        robot.status_plan = Plan.TURN
    elif robot.status_plan == Plan.TURN and robot.is_done and not robot.sees_obstacle:
        robot.status_plan = Plan.DRIVE


@kernel
def execute(robot: Bee) -> None:
    sdk.queue_message(robot, BEACON, 1, sdk.ALL_AROUND)
    if robot.status_plan == Plan.DRIVE:
        sdk.move(robot, 0)
    elif robot.status_plan == Plan.WAIT:
        sdk.stop(robot)
    elif robot.plan_ticks == 0 or robot.is_done:
        side = -1 if robot.sensors[1] > robot.sensors[5] else 1
        sdk.rotate(robot, side * sdk.random_between(robot, *TURN_DEGREES))


@kernel
def obstacle_channel(robot: Bee) -> int:
    """Return the one of the three front channels that sees the nearest thing."""
    nearest = 0
    for channel in (1, 5):
        if robot.sensors[channel] > robot.sensors[nearest]:
            nearest = channel
    return nearest


class Beeclust(sdk.Program):
    """Drives straight, turns from walls, and waits by a robot for as long as the light says."""

    registers = Bee
    steps = sdk.Steps(start, plan, execute)
