"""The sensors that give a number or three."""

from __future__ import annotations

from .device import Sensor, getter


class DistanceSensor(Sensor):
    _NODE = "DISTANCE_SENSOR"
    GENERIC, INFRA_RED, SONAR, LASER = range(4)

    getValue, getType, getAperture = getter("read"), getter("type"), getter("aperture")
    getMinValue, getMaxValue = getter("min_value"), getter("max_value")
    getLookupTable = getter("lookup_table", list)
    value, type, aperture = map(property, (getValue, getType, getAperture))
    min_value, max_value, lookup_table = map(property, (getMinValue, getMaxValue, getLookupTable))


class GPS(Sensor):
    _NODE = "GPS"
    LOCAL, WGS84 = 0, 1

    getValues, getSpeedVector = getter("place", list), getter("velocity", list)
    getSpeed, getCoordinateSystem = getter("speed"), getter("coordinate_system")
    value, speed_vector = property(getValues), property(getSpeedVector)
    speed, coordinate_system = property(getSpeed), property(getCoordinateSystem)

    @staticmethod
    def convertToDegreesMinutesSeconds(decimalDegrees: float) -> str:
        minutes, seconds = divmod(int(abs(decimalDegrees) * 3600) % 3600, 60)
        return f"{int(decimalDegrees)}° {minutes}′ {seconds}″"


class VectorSensor(Sensor):
    getValues, getLookupTable = getter("read", list), getter("lookup_table", list)
    value, lookup_table = property(getValues), property(getLookupTable)


class Gyro(VectorSensor):
    _NODE = "GYRO"


class Accelerometer(VectorSensor):
    _NODE = "ACCELEROMETER"


class InertialUnit(Sensor):
    _NODE = "INERTIAL_UNIT"

    getRollPitchYaw, getQuaternion = getter("read", list), getter("quaternion", list)
    getNoise = getter("noise")
    roll_pitch_yaw, quaternion, noise = map(property, (getRollPitchYaw, getQuaternion, getNoise))
