"""Webots' motor controller, and from the wheels' speeds to the body's."""

import math
from collections.abc import Sequence

import numpy as np

from ...envs.maze.state import TICK_S, TOP_WHEEL_SPEED, WHEEL_RADIUS_M
from .robots import Axle

MAX_SPEED = TOP_WHEEL_SPEED
#: In m/s. Only wheels that are all on one side could swing the centre faster.
FASTEST = MAX_SPEED * WHEEL_RADIUS_M
#: Wheels grip at their outer rims, so a robot turns as if they were this much further apart.
EXTRA_TRACK_M = 0.0047


class Wheel:
    """A wheel's motor. It starts in position mode, and an infinite target means velocity mode."""

    def __init__(self) -> None:
        self.target, self.velocity, self.acceleration = 0.0, MAX_SPEED, math.inf
        self.angle = self.speed = 0.0
        #: Set while the motor is driven by a torque, and not to a target.
        self.torque: float | None = None
        self.set_gains(10.0, 0.0, 0.0)

    def set_gains(self, p: float, i: float, d: float) -> None:
        self._gains, self._error, self._integral = (p, i, d), 0.0, 0.0

    def turn(self, multiplier: float) -> float:
        """Turn for a tick, and return the speed."""
        if self.torque is not None:
            speed = self.torque and math.copysign(MAX_SPEED, self.torque) * multiplier
        elif math.isinf(self.target):
            speed = self.velocity * multiplier
        else:
            limit = abs(self.velocity) * multiplier
            speed = max(-limit, min(limit, self._control()))
        if self.acceleration != math.inf:
            change = self.acceleration * TICK_S
            speed = max(self.speed - change, min(self.speed + change, speed))
        self.speed = speed
        self.angle += speed * TICK_S
        return speed

    def _control(self) -> float:
        (p, i, d), error = self._gains, self.target - self.angle
        change, self._error = (error - self._error) / TICK_S, error
        self._integral += error * TICK_S
        return p * error + (i and i * self._integral) + (d and d * change)


class Drive:
    def __init__(self, axles: Sequence[Axle]) -> None:
        self.wheels = [Wheel() for _ in axles]
        self.multiplier = 1.0
        # A wheel at x rolls at forward + turn * x, and one at z skids sideways at turn * z.
        # Where the wheels on the floor disagree, the best fit wins.
        xs, senses, zs = np.array(axles, float).reshape(-1, 3).T
        fit, standing = np.zeros((2, len(axles))), senses != 0
        if standing.any():
            xs, zs = xs[standing], zs[standing] - zs[standing].mean()
            xs = xs + np.sign((xs - xs.mean()).round(6)) * EXTRA_TRACK_M / 2
            aside = xs - xs.mean()
            spread = float(aside @ aside + zs @ zs)
            fit[1, standing] = aside / spread if spread > 1e-6 else 0
            fit[0, standing] = 1 / len(xs) - xs.mean() * fit[1, standing]
        forward, turn = (fit * senses * WHEEL_RADIUS_M).tolist()
        self._shares = list(zip(self.wheels, forward, turn))

    def tick(self) -> tuple[float, float, float]:
        """Turn the wheels. Return the body's speed ahead in m/s, and to the left in rad/s.

        Last comes what drains a battery: the sum of all the wheels' speeds, in rad/s.
        """
        forward = turn = effort = 0.0
        for wheel, forward_share, turn_share in self._shares:
            speed = wheel.turn(self.multiplier)
            forward += forward_share * speed
            turn += turn_share * speed
            effort += abs(speed)
        return forward if abs(forward) < FASTEST else math.copysign(FASTEST, forward), turn, effort
