"""The sensors that give a number or three. Vectors are in the device's own axes."""

import functools
import math
from collections.abc import Sequence

import numpy as np

from ....envs.maze.sensors.rays import INFRARED_CAP
from ....envs.maze.state import TICK_S
from ....stages.maze.maze import FLOOR_Y_M
from ....stages.maze.solids import rotation
from ..game import RobotState
from ..ray_caster import facing
from .device import Sensor

GRAVITY = 9.81
UP = (0, 1, 0)
NOISE_BLOCK_TICKS = 256
Numbers = Sequence[float]


class DistanceSensor(Sensor[float]):
    node, min_value, max_value, aperture = "DISTANCE_SENSOR", 0.0, INFRARED_CAP, math.pi / 2
    type = 1  # infra-red
    lookup_table = (0.0, 0.0, 0.0, INFRARED_CAP, INFRARED_CAP, 0.0)

    def blank(self) -> float:
        return math.nan

    def measure(self, state: RobotState) -> float:
        return self.game.ray_caster.infrared(self.part, state.pose)


@functools.lru_cache(maxsize=2)
def _noise_block(seed: int, block: int) -> list[list[float]]:
    return np.random.default_rng([seed, block]).standard_normal((NOISE_BLOCK_TICKS, 3)).tolist()


class GPS(Sensor[Numbers]):
    """A reading is its place and then its velocity, both in the world's axes.

    The noise in its place depends on the seed and the tick alone, so not on how often it is read.
    """

    node, coordinate_system = "GPS", 0

    def blank(self) -> Numbers:
        return (math.nan,) * 6

    def measure(self, state: RobotState) -> Numbers:
        (x, z, yaw), (speed_x, speed_z), turn = state.pose, state.velocity, state.turn_rate
        east, up, south = facing(self.part.place, math.cos(yaw), math.sin(yaw))
        place = [x + east, FLOOR_Y_M + up, z + south]
        if deviation := self.game.gps_noise_m:
            block, tick = divmod(state.ticks, NOISE_BLOCK_TICKS)
            noise = _noise_block(self.game.seed, block)[tick]
            place = [at + deviation * error for at, error in zip(place, noise)]
        return (*place, speed_x + turn * south, 0.0, speed_z - turn * east)

    def place(self) -> Numbers:
        return self.read()[:3]

    def velocity(self) -> Numbers:
        return self.read()[3:]

    def speed(self) -> float:
        return math.hypot(*self.velocity())


class VectorSensor(Sensor[Numbers]):
    def blank(self) -> Numbers:
        return (math.nan,) * 3


class Gyro(VectorSensor):
    node, lookup_table = "GYRO", ()

    def measure(self, state: RobotState) -> Numbers:
        return (state.turn_rate * self.part.axes[1]).tolist()


class Accelerometer(VectorSensor):
    node, lookup_table = "ACCELEROMETER", (-100.0, -100.0, 0.003, 100.0, 100.0, 0.003)

    def measure(self, state: RobotState) -> Numbers:
        """At rest it feels the floor pushing up."""
        axes = rotation(UP, state.pose[2]) @ self.part.axes
        east, south = np.subtract(state.velocity, state.velocity_before) / TICK_S
        return (np.array([east, GRAVITY, south]) @ axes).tolist()


class InertialUnit(VectorSensor):
    """A reading is roll about x, pitch about z, and yaw about y."""

    node, noise = "INERTIAL_UNIT", 0.0

    def measure(self, state: RobotState) -> Numbers:
        axes = rotation(UP, state.pose[2]) @ self.part.axes
        (xx, _, _), (yx, yy, yz), (zx, _, _) = axes.tolist()
        return math.atan2(-yz, yy), math.atan2(yx, math.hypot(xx, zx)), math.atan2(-zx, xx)

    def quaternion(self) -> Numbers:
        """As x, y, z, w."""
        (cr, sr), (cp, sp), (cy, sy) = ((math.cos(a / 2), math.sin(a / 2)) for a in self.read())
        return (
            cy * cp * sr + sy * sp * cr,
            sy * cp * cr + cy * sp * sr,
            cy * sp * cr - sy * cp * sr,
            cy * cp * cr - sy * sp * sr,
        )
