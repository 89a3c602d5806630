"""A wheel's motor and its encoder."""

import math

from ..drive import MAX_SPEED
from ..game import RobotState
from ..robots import Part
from .device import Chassis, Device, Sensor

ENCODER_STEP = 0.00628
UNLIMITED = -1.0


class Motor(Device):
    node, max_velocity = "ROTATIONAL_MOTOR", MAX_SPEED
    #: Both limits are 0, which means that there are none.
    position_limit = 0.0
    #: Webots' default, in newton metres. Nothing here resists a motor, so it is only reported.
    max_torque = available_torque = 10.0
    feedback, feedback_period_ms = math.nan, 0

    def __init__(self, robot: Chassis, part: Part) -> None:
        super().__init__(robot, part)
        self._wheel = self.game.drive.wheels[part.wheel]
        #: As they were asked for, which is what Webots reports.
        self.target, self.velocity, self.acceleration = 0.0, MAX_SPEED, UNLIMITED

    def set_position(self, position: float) -> None:
        if math.isnan(position):  # as when it comes from a sensor that has no sample yet
            self.ignore("setPosition", "NaN")
        else:
            self.target = self._wheel.target = position
            self._wheel.torque = None

    def set_velocity(self, velocity: float) -> None:
        if velocity < 0 and not math.isinf(self.target):
            self.ignore("setVelocity", "a negative speed before setPosition(float('inf'))")
        elif -MAX_SPEED <= velocity <= MAX_SPEED:
            self.velocity = self._wheel.velocity = velocity
        elif math.isnan(velocity):
            self.ignore("setVelocity", "NaN")
        else:
            self.velocity, self._wheel.velocity = velocity, math.copysign(MAX_SPEED, velocity)
            self.robot.warn(f"{self.name!r} was asked for more than its {MAX_SPEED} rad/s")

    def set_acceleration(self, acceleration: float) -> None:
        if acceleration >= 0 or acceleration == UNLIMITED:
            self.acceleration = acceleration
            self._wheel.acceleration = acceleration if acceleration >= 0 else math.inf
        else:
            self.ignore("setAcceleration", "NaN or a negative number")

    def set_gains(self, p: float, i: float, d: float) -> None:
        if p > 0 and all(0 <= gain < math.inf for gain in (p, i, d)):
            self._wheel.set_gains(p, i, d)
        else:
            self.ignore("setControlPID", "a p of 0, or a gain that is negative or not finite")

    def set_torque(self, torque: float) -> None:
        if math.isnan(torque):
            self.ignore("setTorque", "NaN")
        else:
            self._wheel.torque = torque
            self.robot.warn("the robot has no inertia, so any torque turns a wheel at top speed")

    def set_available_torque(self, torque: float) -> None:
        if torque >= 0:
            self.available_torque = torque
        self.robot.warn("Motor.setAvailableTorque() has no effect: the robot has no inertia")

    def enable_feedback(self, period_ms: int) -> None:
        self.feedback_period_ms = max(period_ms, 0)
        if period_ms > 0:
            self.robot.warn("the robot has no inertia, so a motor's torque feedback stays NaN")

    def multiplier(self) -> float:
        return self.game.drive.multiplier

    def partner(self) -> int:
        return self.robot.tags[f"{self.name.removesuffix('motor')}sensor"]


class PositionSensor(Sensor[float]):
    node = "POSITION_SENSOR"

    def blank(self) -> float:
        return math.nan

    def measure(self, state: RobotState) -> float:
        return round(state.wheel_angles[self.part.wheel] / ENCODER_STEP) * ENCODER_STEP

    def partner(self) -> int:
        return self.robot.tags[f"{self.name.removesuffix('sensor')}motor"]
