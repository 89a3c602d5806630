"""A wheel's motor and its encoder."""

import math

from ....errors import BotyardError
from ..drive import MAX_SPEED, Wheel
from ..game import Game, Moment
from ..robots import Part
from .device import LINK, Device, Sensor

ENCODER_STEP = 0.00628
#: Webots' default, in newton metres. Nothing here resists a motor, so it is only reported.
MAX_TORQUE = 10.0


class Motor(Device):
    ROTATIONAL, LINEAR = 0, 1

    def _attach(self, game: Game, part: Part) -> None:
        super()._attach(game, part)
        self._wheel: Wheel = game.drive.wheels[part.wheel]
        self._torque = MAX_TORQUE

    def _number(self, call: str, value: float) -> float:
        if math.isnan(value):
            raise BotyardError(f"Motor.{call}() of {self._part.name!r} was given NaN")
        return float(value)

    def setPosition(self, position: float) -> None:
        self._wheel.target = self._number("setPosition", position)

    def setVelocity(self, velocity: float) -> None:
        if not -MAX_SPEED <= velocity <= MAX_SPEED:
            velocity = math.copysign(MAX_SPEED, self._number("setVelocity", velocity))
            LINK.warn(f"{self._part.name!r} was asked for more than its {MAX_SPEED} rad/s")
        self._wheel.velocity = float(velocity)

    def setAcceleration(self, acceleration: float) -> None:
        limit = self._number("setAcceleration", acceleration)
        self._wheel.acceleration = math.inf if limit < 0 else limit

    def setControlPID(self, p: float, i: float, d: float) -> None:
        if not all(map(math.isfinite, (p, i, d))):
            raise BotyardError(f"Motor.setControlPID() takes finite gains, not {(p, i, d)}")
        self._wheel.set_gains(float(p), float(i), float(d))

    def setAvailableTorque(self, torque: float) -> None:
        self._torque = min(self._number("setAvailableTorque", torque), MAX_TORQUE)
        LINK.warn("Motor.setAvailableTorque() has no effect: the robot has no inertia")

    def getTargetPosition(self) -> float:
        return self._wheel.target

    def getVelocity(self) -> float:
        return self._wheel.velocity

    def getMaxVelocity(self) -> float:
        return MAX_SPEED

    def getAcceleration(self) -> float:
        return -1.0 if self._wheel.acceleration == math.inf else self._wheel.acceleration

    def getMinPosition(self) -> float:
        """Both limits are 0, which means that there are none."""
        return 0.0

    def getAvailableTorque(self) -> float:
        return self._torque

    def getMaxTorque(self) -> float:
        return MAX_TORQUE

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
    target_position = property(getTargetPosition, setPosition)
    target_velocity = property(getVelocity, setVelocity)


class PositionSensor(Sensor[float]):
    ROTATIONAL, LINEAR = Motor.ROTATIONAL, Motor.LINEAR

    def _blank(self) -> float:
        return math.nan

    def _measure(self, moment: Moment) -> float:
        return round(moment.wheel_angles[self._part.wheel] / ENCODER_STEP) * ENCODER_STEP

    def getValue(self) -> float:
        return self._read()

    def getMotor(self) -> Device:
        return LINK.devices[f"{self._part.name.removesuffix('sensor')}motor"]

    getType, getBrake = Motor.getType, Motor.getBrake
