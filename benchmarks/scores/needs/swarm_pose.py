"""How a silent robot knows where it is: a particle filter, which fits its readings to the walls.

A place is a complex number, in mm, and a heading is one of length 1. Walls lie on a square grid.
The filter's widths and weights are the result of a search.
"""

import cmath
import math
from typing import Annotated

import numpy as np

from botyard.envs.core.jit import kernel
from botyard.envs.core.records import Array
from botyard.envs.swarm.state import BEAMER_MM, CHANNELS, PROXIMITY_MM, RADIUS_MM, SECTORS
from botyard.scripted.swarm import sdk
from botyard.scripted.swarm.wander import last_side, side_away_from, turn_or_drive

MOST_PARTICLES, FEWEST_PARTICLES, RESAMPLING_TICKS = 2000, 500, 4
WAYS = np.array([1, 1j, -1, -1j])
AXES = np.exp(2j * np.pi * np.arange(SECTORS) / SECTORS)
COS_30 = math.sqrt(0.75)
THROW_MM = 32.0
AHEAD_READING, BESIDE_READING = 140.0, 190.0  # at which it turns away


class Navigator(sdk.Registers):
    noise: float  # the task's `sensor_noise`
    slip: float  # and its `wheel_slip`
    grid_mm: float
    is_grid_closed: bool  # every line of the grid is a wall
    settling_ticks: int  # in which it roams, and the particles grow fewer
    ticks: int
    place: complex
    heading: complex
    has_jumped: bool  # the estimate has just gone over to other particles
    count: int
    particles: Annotated[Array, (np.complex128, (2, MOST_PARTICLES, 2))]  # and room to resample
    weights: Annotated[Array, (np.float64, MOST_PARTICLES)]
    ranges: Annotated[Array, (np.float64, CHANNELS)]  # from its centre, that are free
    errors: Annotated[Array, (np.float64, CHANNELS)]
    sees: Annotated[Array, (np.uint8, CHANNELS)]  # whether something ends that range


@kernel
def jitter(robot: Navigator, mm: float) -> complex:
    return complex(sdk.random_between(robot, -mm, mm), sdk.random_between(robot, -mm, mm))


@kernel
def twist(robot: Navigator, degrees: float) -> complex:
    sine = math.radians(sdk.random_between(robot, -degrees, degrees))
    return complex(math.sqrt(1 - sine * sine), sine)


@kernel
def scatter(robot: Navigator) -> None:
    """The grid looks the same after a quarter turn, so a quarter of the headings will do."""
    robot.count, robot.heading, half = MOST_PARTICLES, 1, robot.grid_mm / 2
    for index in range(robot.count):
        robot.particles[0, index, 0] = complex(half, half) + jitter(robot, half - RADIUS_MM)
        robot.particles[0, index, 1] = cmath.rect(1.0, sdk.random_between(robot, 0, math.pi / 2))
        robot.weights[index] = 1


@kernel
def localise(robot: Navigator) -> None:
    robot.ticks += 1
    robot.has_jumped = False
    read_ranges(robot)
    step, turn = robot.travelled_mm, cmath.rect(1.0, math.radians(robot.turned_degrees))
    if step == 0 and robot.turned_degrees == 0 and not robot.is_blocked:
        return
    robot.heading *= turn
    robot.place += step * robot.heading
    for index in range(robot.count):
        heading = robot.particles[0, index, 1] * turn * twist(robot, robot.slip)
        place = robot.particles[0, index, 0] + step * heading
        robot.particles[0, index, 0], robot.particles[0, index, 1] = place, heading
        robot.weights[index] *= likelihood(robot, place, heading)
    if robot.ticks % RESAMPLING_TICKS == 0:
        total = squares = 0.0
        for weight in robot.weights[: robot.count]:
            total, squares = total + weight, squares + weight * weight
        estimate(robot, total)
        if total * total < 0.4 * robot.count * squares or robot.ticks % 40 == 0:
            resample(robot, total)


@kernel
def read_ranges(robot: Navigator) -> None:
    for channel in range(CHANNELS):
        reading, reach = robot.sensors[channel], PROXIMITY_MM if channel < SECTORS else BEAMER_MM
        robot.sees[channel] = reading > 2.5 * robot.noise
        gap = sdk.gap_mm(reading if robot.sees[channel] else 3.5 * robot.noise)
        robot.ranges[channel] = RADIUS_MM + min(gap, reach)
        robot.errors[channel] = 1.3 + 0.038 * robot.ranges[channel] + 0.15 * robot.noise


@kernel
def fit(robot: Navigator, channel: int, expected_mm: float) -> float:
    """Return how much a channel speaks for a wall at some range. A robot may hide it."""
    error = (expected_mm - robot.ranges[channel]) / robot.errors[channel]
    match = robot.sees[channel] * max(1 - error * error / 4, 0.0)
    return match * (0.9 if channel < SECTORS else 1.4) + (1.0 if error > -1 else 0.08)


@kernel
def likelihood(robot: Navigator, place: complex, heading: complex) -> float:
    total = 1.0
    for way in WAYS:
        along = (place * way.conjugate()).real / robot.grid_mm
        to_line = (math.floor(along) + 1 - along) * robot.grid_mm
        if robot.is_grid_closed and abs(along) > 1:
            return 0.01
        normal, odds = way * heading.conjugate(), 1.0
        if to_line < normal.real * (robot.ranges[sdk.BEAMER] + 30):
            odds = fit(robot, sdk.BEAMER, to_line / normal.real)
        for channel in range(SECTORS if to_line < RADIUS_MM + PROXIMITY_MM else 0):
            off = normal * AXES[channel].conjugate()
            cosine = 1.0 if off.real > COS_30 else off.real * COS_30 + abs(off.imag) / 2
            if to_line < cosine * (RADIUS_MM + PROXIMITY_MM):
                odds *= fit(robot, channel, to_line / cosine)
        total *= odds if robot.is_grid_closed else max(odds, 1.0)
    return total


@kernel
def resample(robot: Navigator, total: float) -> None:
    """Draw the particles anew. A few are thrown far, in case all the others are wrong."""
    count = max(int(MOST_PARTICLES * (1 - robot.ticks / robot.settling_ticks)), FEWEST_PARTICLES)
    share = total / count
    source, left = 0, share * sdk.random_between(robot, 0, 1)
    for index in range(count):
        while left > robot.weights[source] and source < robot.count - 1:
            source, left = source + 1, left - robot.weights[source]
        left += share
        robot.particles[1, index, 0] = robot.particles[0, source, 0]
        robot.particles[1, index, 1] = robot.particles[0, source, 1]
    robot.count = count
    throw_mm = THROW_MM if robot.ticks > robot.settling_ticks else robot.grid_mm / 2
    for index in range(count):
        is_thrown = sdk.chance(robot, 0.2)
        mm, degrees = (throw_mm, 8.0) if is_thrown else (0.0, 1.5)
        throw = WAYS[index % 2] * sdk.random_between(robot, -mm, mm)
        robot.particles[0, index, 0] = robot.particles[1, index, 0] + throw + jitter(robot, 3.0)
        robot.particles[0, index, 1] = robot.particles[1, index, 1] * twist(robot, degrees)
        robot.weights[index] = 0.01 if is_thrown else 1.0


@kernel
def estimate(robot: Navigator, total: float) -> None:
    """Take the mean of the particles near the last estimate or, if few are, the best one."""
    place, heading, near, best = 0j, 0j, 0.0, 0
    for index in range(robot.count):
        other, facing = robot.particles[0, index, 0], robot.particles[0, index, 1]
        weight, offset = robot.weights[index], (other - robot.place) / robot.grid_mm
        best = index if weight > robot.weights[best] else best
        if max(abs(offset.real), abs(offset.imag)) < 0.5 and (facing / robot.heading).real > 0.7:
            place, heading, near = place + weight * other, heading + weight * facing, near + weight
    robot.has_jumped = near < 0.2 * total
    if robot.has_jumped:
        robot.place, robot.heading = robot.particles[0, best, 0], robot.particles[0, best, 1]
    else:
        robot.place, robot.heading = place / near, heading / abs(heading)


@kernel
def drive_along(robot: Navigator, direction: complex) -> None:
    """Turn to a direction and drive, round whatever is in the way."""
    angle = cmath.phase(direction * robot.heading.conjugate())
    side = int(angle > 0.2) - int(angle < -0.2)
    if side == -last_side(robot) or robot.sensors[1 if side > 0 else 5] > AHEAD_READING - 30:
        side = 0
    turn_or_drive(robot, side_away_from(robot, AHEAD_READING, BESIDE_READING) or side)


def navigator(kind, plan, execute, **values):
    """Make a policy whose registers begin with some values, and with the task's faults."""

    class Program(sdk.Program):
        registers = kind
        steps = sdk.Steps(scatter, plan, execute)

        def blueprint(self):
            memory, config = super().blueprint(), self.world.config
            faults = {"noise": config.sensor_noise, "slip": config.wheel_slip}
            for part in memory:
                for name, value in (faults | values).items():
                    part.value[name] = value
            return memory

    return Program
