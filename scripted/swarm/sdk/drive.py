"""Moving. An order returns at once, takes the place of the last, and runs until `is_done`."""

import math
from typing import Annotated

from ....envs.core.jit import Limit, kernel
from ....envs.swarm.state import TOP_SPEED_MM_S
from ....errors import BotyardError
from .registers import Registers

BAD_AMOUNT = "a behaviour gave NaN as a distance, a speed or an angle"


@kernel
def as_float(amount: float) -> float:
    return float(amount + 0)  # Numba's `float` takes no IntEnum


@kernel
def is_amount(robot: Registers, amount: float) -> bool:
    return not math.isnan(as_float(amount))


Amount = Annotated[float, Limit(is_amount, BAD_AMOUNT)]


@kernel
def stop(robot: Registers) -> None:
    """Stop driving and turning.

    Args:
        robot: The robot's registers.
    """
    order(robot, 0.0, 0.0, 0.0)


@kernel
def move(robot: Registers, distance_mm: Amount, speed_mm_s: Amount = TOP_SPEED_MM_S) -> None:
    """Start driving straight. It returns at once, and `is_done` says when the robot has arrived.

    Args:
        robot: The robot's registers.
        distance_mm: How far. 0 is without end, and a negative distance is backwards.
        speed_mm_s: How fast, up to 300. A negative speed is backwards.
    """
    distance, speed = as_float(distance_mm), as_float(speed_mm_s)
    speed = -abs(speed) if distance < 0 else speed
    order(robot, speed, abs(distance) if distance else math.inf, 0.0)


@kernel
def rotate(robot: Registers, degrees: Amount) -> None:
    """Start turning on the spot. It returns at once, and `is_done` says when the turn is over.

    Args:
        robot: The robot's registers.
        degrees: How far to the left. A negative angle is to the right.
    """
    order(robot, 0.0, 0.0, as_float(degrees))


@kernel
def order(robot: Registers, speed: float, distance: float, turn: float) -> None:
    """Give the motors a new order, in place of the last."""
    if not (is_amount(robot, speed) and is_amount(robot, distance) and is_amount(robot, turn)):
        raise BotyardError(BAD_AMOUNT)
    motors = robot.hardware
    motors.speed, motors.distance_left, motors.turn_left = speed, distance if speed else 0.0, turn
    update_motion_flags(robot)


@kernel
def update_motion_flags(robot: Registers) -> None:
    """Set the registers that say what the motors are doing."""
    motors = robot.hardware
    robot.is_turning = motors.turn_left != 0
    robot.is_moving = motors.distance_left > 0 or robot.is_turning
    robot.is_reversing = motors.distance_left > 0 and motors.speed < 0
    robot.is_done = not robot.is_moving
