"""The sensors that give a number or three. Vectors are in the device's own axes."""

import math

import numpy as np

from ....envs.maze.sensors.rays import INFRARED_CAP
from ....envs.maze.state import TICK_S
from ....stages.maze.maze import FLOOR_Y_M
from ....stages.maze.solids import Array, rotation
from ..game import RobotState
from ..ray_caster import facing
from .device import Sensor

GRAVITY = 9.81
UP = (0, 1, 0)


class DistanceSensor(Sensor[float]):
    GENERIC, INFRA_RED, SONAR, LASER = range(4)

    def _blank(self) -> float:
        return math.nan

    def _measure(self, robot: RobotState) -> float:
        return self._game.ray_caster.infrared(self._part, robot.pose)

    def getValue(self) -> float:
        return self._read()

    def getMinValue(self) -> float:
        return 0.0

    def getMaxValue(self) -> float:
        return INFRARED_CAP

    def getAperture(self) -> float:
        return math.pi / 2

    def getType(self) -> int:
        return self.INFRA_RED

    def getLookupTable(self) -> list[float]:
        return [0.0, 0.0, 0.0, INFRARED_CAP, INFRARED_CAP, 0.0]


class GPS(Sensor[tuple[float, ...]]):
    """A reading is its place and then its velocity, both in the world's axes."""

    LOCAL, WGS84 = 0, 1

    def _blank(self) -> tuple[float, ...]:
        return (math.nan,) * 6

    def _measure(self, robot: RobotState) -> tuple[float, ...]:
        (x, z, yaw), (speed_x, speed_z), turn = robot.pose, robot.velocity, robot.turn_rate
        east, up, south = facing(self._part.place, math.cos(yaw), math.sin(yaw))
        return (
            x + east,
            FLOOR_Y_M + up,
            z + south,
            speed_x + turn * south,
            0.0,
            speed_z - turn * east,
        )

    def getValues(self) -> list[float]:
        return list(self._read()[:3])

    value = property(getValues)

    def getSpeedVector(self) -> list[float]:
        return list(self._read()[3:])

    def getSpeed(self) -> float:
        return math.hypot(*self._read()[3:])

    def getCoordinateSystem(self) -> int:
        return self.LOCAL


class VectorSensor(Sensor[list[float]]):
    def _blank(self) -> list[float]:
        return [math.nan] * 3

    def getValues(self) -> list[float]:
        return list(self._read())

    value = property(getValues)


class Gyro(VectorSensor):
    def _measure(self, robot: RobotState) -> list[float]:
        return (robot.turn_rate * self._part.axes[1]).tolist()

    def getLookupTable(self) -> list[float]:
        return []


class Accelerometer(VectorSensor):
    def _measure(self, robot: RobotState) -> list[float]:
        """At rest it feels the floor pushing up."""
        axes = rotation(UP, robot.pose[2]) @ self._part.axes
        east, south = np.subtract(robot.velocity, robot.velocity_before) / TICK_S
        return (np.array([east, GRAVITY, south]) @ axes).tolist()

    def getLookupTable(self) -> list[float]:
        return [-100.0, -100.0, 0.003, 100.0, 100.0, 0.003]


class InertialUnit(Sensor[Array]):
    """A reading is its axes in the world. Yaw is about y, pitch about z, and roll about x."""

    def _blank(self) -> Array:
        return np.full((3, 3), math.nan)

    def _measure(self, robot: RobotState) -> Array:
        return rotation(UP, robot.pose[2]) @ self._part.axes

    def getRollPitchYaw(self) -> list[float]:
        (xx, _, _), (yx, yy, yz), (zx, _, _) = self._read().tolist()
        return [math.atan2(-yz, yy), math.atan2(yx, math.hypot(xx, zx)), math.atan2(-zx, xx)]

    def getQuaternion(self) -> list[float]:
        """As x, y, z, w."""
        roll, pitch, yaw = (angle / 2 for angle in self.getRollPitchYaw())
        (cr, sr), (cp, sp), (cy, sy) = ((math.cos(a), math.sin(a)) for a in (roll, pitch, yaw))
        return [
            cy * cp * sr + sy * sp * cr,
            sy * cp * cr + cy * sp * sr,
            cy * sp * cr - sy * cp * sr,
            cy * cp * cr - sy * sp * sr,
        ]

    def getNoise(self) -> float:
        return 0.0
