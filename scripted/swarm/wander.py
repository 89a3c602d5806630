"""`wander`: move at random, and turn away from walls and robots."""

from enum import IntEnum

from ...envs.swarm.state import MAX_TURN_DEGREES
from . import sdk
from .sdk import kernel

__all__ = ["Wanderer", "roam"]

VEER_CHANCE = 0.02  # in each tick
AHEAD_READING, BESIDE_READING = 200.0, 250.0  # so high that noise alone seldom reaches them


class Plan(IntEnum):
    CRUISE = 0
    AVOID = 1
    VEER = 2


class Wanderer(sdk.Registers):
    """The registers that `roam` needs. Subclass it to wander within a behaviour of your own."""

    side: int  # which way it is turning from an obstacle: 1 left, -1 right, 0 not at all


@kernel
def start(robot: Wanderer) -> None:
    sdk.reset_comm(robot)


@kernel
def plan(robot: Wanderer) -> None:
    robot.status_plan = choose(robot)


@kernel
def execute(robot: Wanderer) -> None:
    carry_out(robot, robot.status_plan)


@kernel
def roam(robot: Wanderer) -> None:
    """Wander for one tick: drive straight, turn from obstacles, and now and then veer.

    Args:
        robot: The robot's registers, which must be a `Wanderer`.
    """
    carry_out(robot, choose(robot))


@kernel
def choose(robot: Wanderer) -> Plan:
    if robot.sees_obstacle or robot.is_blocked:
        return Plan.AVOID
    return Plan.VEER if sdk.chance(robot, VEER_CHANCE) else Plan.CRUISE


@kernel
def carry_out(robot: Wanderer, chosen: int) -> None:
    """Carry out a `Plan`, once any turn that has begun is finished."""
    if robot.is_turning:
        return
    if chosen == Plan.AVOID:
        turn_away(robot)
    elif chosen == Plan.VEER:
        sdk.rotate(robot, sdk.random_between(robot, -robot.avoiding, robot.avoiding))
    else:
        robot.side = 0
        sdk.move(robot, 0)


@kernel
def turn_away(robot: Wanderer) -> None:
    """Turn from an obstacle, to the same side until the way is clear, so as to leave a corner."""
    if robot.side == 0:
        robot.side = -1 if robot.sensors[1] > robot.sensors[5] else 1
    sdk.rotate(robot, robot.side * robot.avoiding)


@kernel
def last_side(robot: sdk.Registers) -> int:
    """Return the way that the robot turned in the last tick: 1 left, -1 right, 0 not at all."""
    return int(robot.turned_degrees > 0) - int(robot.turned_degrees < 0)


@kernel
def side_to_swerve(robot: sdk.Registers) -> int:
    """Return the way to turn from an obstacle, or 0 if there is none.

    Unlike `roam`, it follows from the observation alone, so a network can copy it exactly. It draws
    no random numbers, and counts on slipping wheels to vary its course.
    """
    return side_away_from(robot, AHEAD_READING, BESIDE_READING)


@kernel
def side_away_from(robot: sdk.Registers, ahead: float, beside: float) -> int:
    """Return the way to turn if the robot is blocked or a reading passes its limit, or else 0."""
    left, right = robot.sensors[1], robot.sensors[5]
    if not (robot.is_blocked or robot.sensors[0] > ahead or max(left, right) > beside):
        return 0
    return last_side(robot) or (-1 if left > right else 1)


@kernel
def turn_or_drive(robot: sdk.Registers, side: int) -> None:
    """Turn to a side for one tick or, for the side 0, drive on."""
    if side:
        sdk.rotate(robot, side * MAX_TURN_DEGREES)
    else:
        sdk.move(robot, 0)


class Wander(sdk.Program):
    """Moves at random, and turns by `avoiding` degrees until the way is clear."""

    registers = Wanderer
    steps = sdk.Steps(start, plan, execute)
