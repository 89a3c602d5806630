"""A wheel's motor and its encoder."""

import math

from ..drive import MAX_SPEED, Wheel
from ..game import Game, RobotState
from ..robots import Part
from .device import LINK, Device, Sensor

ENCODER_STEP = 0.00628
#: Webots' default, in newton metres. Nothing here resists a motor, so it is only reported.
MAX_TORQUE = 10.0
UNLIMITED = -1.0


class Motor(Device):
    ROTATIONAL, LINEAR = 0, 1

    def _attach(self, game: Game, part: Part) -> None:
        super()._attach(game, part)
        self._wheel: Wheel = game.drive.wheels[part.wheel]
        self._torque = MAX_TORQUE

    def setPosition(self, position: float) -> None:
        if math.isnan(position):  # as when it comes from a sensor that has no sample yet
            self._ignore("setPosition", "NaN")
        else:
            self._wheel.target = float(position)

    def setVelocity(self, velocity: float) -> None:
        if velocity < 0 and not math.isinf(self._wheel.target):
            self._ignore("setVelocity", "a negative speed before setPosition(float('inf'))")
        elif -MAX_SPEED <= velocity <= MAX_SPEED:
            self._wheel.velocity = float(velocity)
        elif math.isnan(velocity):
            self._ignore("setVelocity", "NaN")
        else:
            self._wheel.velocity = math.copysign(MAX_SPEED, velocity)
            LINK.warn(f"{self._part.name!r} was asked for more than its {MAX_SPEED} rad/s")

    def setAcceleration(self, acceleration: float) -> None:
        if acceleration == UNLIMITED:
            self._wheel.acceleration = math.inf
        elif acceleration >= 0:
            self._wheel.acceleration = float(acceleration)
        else:
            self._ignore("setAcceleration", "NaN or a negative number")

    def setControlPID(self, p: float, i: float, d: float) -> None:
        if p > 0 and all(0 <= gain < math.inf for gain in (p, i, d)):
            self._wheel.set_gains(float(p), float(i), float(d))
        else:
            self._ignore("setControlPID", "a p of 0, or a gain that is negative or not finite")

    def setAvailableTorque(self, torque: float) -> None:
        if torque >= 0:
            self._torque = min(float(torque), MAX_TORQUE)
        LINK.warn("Motor.setAvailableTorque() has no effect: the robot has no inertia")

    def getTargetPosition(self) -> float:
        return self._wheel.target

    def getVelocity(self) -> float:
        return self._wheel.velocity

    def getMaxVelocity(self) -> float:
        return MAX_SPEED

    def getAcceleration(self) -> float:
        return UNLIMITED if self._wheel.acceleration == math.inf else self._wheel.acceleration

    def getMinPosition(self) -> float:
        """Both limits are 0, which means that there are none."""
        return 0.0

    def getAvailableTorque(self) -> float:
        return self._torque

    def getMaxTorque(self) -> float:
        return MAX_TORQUE

    def getTorqueFeedback(self) -> float:
        """Feedback cannot be enabled, so there is never a sample."""
        return math.nan

    def getTorqueFeedbackSamplingPeriod(self) -> int:
        return 0

    def getMultiplier(self) -> float:
        return self._game.drive.multiplier

    def getType(self) -> int:
        return self.ROTATIONAL

    def getPositionSensor(self) -> Device:
        return LINK.devices[f"{self._part.name.removesuffix('motor')}sensor"]

    def getBrake(self) -> None:
        """A wheel has none."""

    getMaxPosition = getMinPosition
    getAvailableForce, getMaxForce = getAvailableTorque, getMaxTorque
    getForceFeedback = getTorqueFeedback
    getForceFeedbackSamplingPeriod = getTorqueFeedbackSamplingPeriod
    target_position = property(getTargetPosition, setPosition)
    target_velocity = property(getVelocity, setVelocity)


class PositionSensor(Sensor[float]):
    ROTATIONAL, LINEAR = Motor.ROTATIONAL, Motor.LINEAR

    def _blank(self) -> float:
        return math.nan

    def _measure(self, robot: RobotState) -> float:
        return round(robot.wheel_angles[self._part.wheel] / ENCODER_STEP) * ENCODER_STEP

    def getValue(self) -> float:
        return self._read()

    def getMotor(self) -> Device:
        return LINK.devices[f"{self._part.name.removesuffix('sensor')}motor"]

    getType, getBrake = Motor.getType, Motor.getBrake
