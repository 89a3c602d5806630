"""A wheel's motor and its encoder."""

from __future__ import annotations

from .device import Device, Sensor, constant, getter, real, whole
from .link import ORDER, READ


class Motor(Device):
    _NODE = "ROTATIONAL_MOTOR"
    ROTATIONAL, LINEAR = 0, 1

    def setPosition(self, position: float) -> None:
        ORDER[self._tag, "set_position"](real(position))

    def setVelocity(self, velocity: float) -> None:
        ORDER[self._tag, "set_velocity"](real(velocity))

    def setAcceleration(self, acceleration: float) -> None:
        ORDER[self._tag, "set_acceleration"](real(acceleration))

    def setControlPID(self, p: float, i: float, d: float) -> None:
        ORDER[self._tag, "set_gains"](real(p), real(i), real(d))

    def setTorque(self, torque: float) -> None:
        ORDER[self._tag, "set_torque"](real(torque))

    def setAvailableTorque(self, torque: float) -> None:
        ORDER[self._tag, "set_available_torque"](real(torque))

    def enableTorqueFeedback(self, sampling_period: int) -> None:
        ORDER[self._tag, "enable_feedback"](whole(sampling_period))

    def disableTorqueFeedback(self) -> None:
        ORDER[self._tag, "enable_feedback"](0)

    def getPositionSensor(self) -> PositionSensor:
        return PositionSensor(READ[self._tag, "partner"]())

    getTargetPosition, getAcceleration = getter("target"), getter("acceleration")
    getVelocity, getMaxVelocity = getter("velocity"), getter("max_velocity")
    getMinPosition = getMaxPosition = getter("position_limit")
    getAvailableTorque = getAvailableForce = getter("available_torque")
    getMaxTorque = getMaxForce = getter("max_torque")
    getTorqueFeedback = getForceFeedback = getter("feedback")
    getTorqueFeedbackSamplingPeriod = getForceFeedbackSamplingPeriod = getter("feedback_period_ms")
    getMultiplier, getType, getBrake = getter("multiplier"), constant(ROTATIONAL), constant(None)
    setForce, setAvailableForce = setTorque, setAvailableTorque
    enableForceFeedback, disableForceFeedback = enableTorqueFeedback, disableTorqueFeedback

    target_position = property(getTargetPosition, setPosition)
    target_velocity = property(getVelocity, setVelocity)
    target_acceleration = property(getAcceleration, setAcceleration)
    torque = force = property(None, setTorque)
    available_torque = available_force = property(getAvailableTorque, setAvailableTorque)
    torque_feedback_sampling_period = force_feedback_sampling_period = property(
        getTorqueFeedbackSamplingPeriod, enableTorqueFeedback
    )
    torque_feedback = force_feedback = property(getTorqueFeedback)
    max_torque = max_force = property(getMaxTorque)
    min_position = max_position = property(getMinPosition)
    max_velocity, multiplier, type = map(property, (getMaxVelocity, getMultiplier, getType))
    brake, position_sensor = property(getBrake), property(getPositionSensor)


class PositionSensor(Sensor):
    _NODE = "POSITION_SENSOR"
    ROTATIONAL, LINEAR = Motor.ROTATIONAL, Motor.LINEAR

    getValue, getMotor = getter("read"), getter("partner", Motor)
    getType, getBrake = constant(ROTATIONAL), constant(None)
    value, motor, type, brake = map(property, (getValue, getMotor, getType, getBrake))
