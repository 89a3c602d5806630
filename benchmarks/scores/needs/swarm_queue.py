"""Choosing a site in silence: the robots tour the sites, queue at a wall, and talk by moving.

Each of the 16 facts has a slot of time. A robot that knows the fact backs up, and so does one that
sees its neighbour do so. At the end of the slot they all close up again.
"""

import cmath
import math
from typing import Annotated

import numpy as np

from botyard.envs.core.jit import kernel
from botyard.envs.core.records import Array
from botyard.envs.swarm.actions import WORDS
from botyard.envs.swarm.state import NOBODY, SLOW_STEP_MM
from botyard.envs.swarm.tasks.decide import SITES
from botyard.scripted.swarm import sdk
from botyard.scripted.swarm.gossip import gather_facts, qualities_known

from .swarm_pose import Navigator, drive_along, localise, navigator

SIDE_MM, LANE_MM, QUEUE_MM = 800.0, 40.0, 400.0
CENTRE = (1 + 1j) * SIDE_MM / 2
MIDDLES = CENTRE + np.array([-1 - 1j, 1 - 1j, -1 + 1j, 1 + 1j]) * SIDE_MM / 4  # each in its site
ROUND = np.array([1, 3, 0, 2])  # the site that follows each
CLOSED_UP_READING, SIGNAL_TICKS = 150.0, 3
TOURING_TICKS, TALKING_TICK = 250, 420
SLOT_TICKS, RESTING_TICKS = 22, 4  # a slot begins with a rest, which shows the usual readings


class Queuer(Navigator):
    facts: int
    visited: int
    site: int
    ticks_in_site: int
    target: int
    backed_ticks: int
    at_rest: Annotated[Array, (np.float64, 2)]  # the readings ahead and behind
    evidence: Annotated[Array, (np.float64, 2)]  # that they have changed


@kernel
def sense(robot: Queuer) -> None:
    localise(robot)
    robot.site = gather_facts(robot)
    robot.ticks_in_site = 0 if robot.site == NOBODY else robot.ticks_in_site + 1
    if robot.ticks_in_site == 1:
        turn_into_site(robot)
        robot.visited |= 1 << robot.site
        robot.target = robot.site
    if robot.travelled_mm:
        weigh_by_light(robot)


@kernel
def weigh_by_light(robot: Queuer) -> None:
    """Each site lies round the middle of its own quarter."""
    for index in range(robot.count):
        place = robot.particles[0, index, 0]
        quarter = int(place.real > CENTRE.real) + 2 * int(place.imag > CENTRE.imag)
        offset = place - MIDDLES[quarter]
        cover = min(max(1.3 - (offset.real**2 + offset.imag**2) / 180**2, 0.0), 1.0)
        if robot.site == NOBODY:
            robot.weights[index] *= 1 - 0.2 * cover
        else:
            robot.weights[index] *= 0.8 + 0.2 * cover if quarter == robot.site else 0.2


@kernel
def turn_into_site(robot: Queuer) -> None:
    """The walls leave four poses open, and a site's number tells which is right."""
    for index in range(robot.count):
        pose = robot.particles[0, index]
        corner = (MIDDLES[robot.site] - CENTRE) / (1 + 1j)
        while True:  # into the site's quarter, or nearly so
            offset = (pose[0] - CENTRE) / corner * abs(corner)
            if min(offset.real, offset.imag) > (-70 if robot.visited else -1):
                break
            pose[0], pose[1] = CENTRE + (pose[0] - CENTRE) * 1j, pose[1] * 1j
            robot.weights[index] *= 0.05 if robot.visited else 1.0


@kernel
def act(robot: Queuer) -> None:
    slot, tick = divmod(robot.ticks - TALKING_TICK, SLOT_TICKS)
    if slot >= WORDS:
        vote(robot)
    elif slot >= 0:
        talk(robot, slot, tick)
    elif robot.ticks < robot.settling_ticks:
        drive_along(robot, robot.heading)
    elif robot.visited < 2**SITES - 1 and robot.ticks < TOURING_TICKS:
        while robot.visited >> robot.target & 1:
            robot.target = ROUND[robot.target]
        drive_along(robot, MIDDLES[robot.target] - robot.place)
    else:
        queue(robot)


@kernel
def queue(robot: Queuer) -> None:
    """Join the lane along the bottom wall, and drive to the left until something is ahead."""
    x, off_lane = robot.place.real, robot.place.imag - LANE_MM
    angle = math.degrees(cmath.phase(complex(-120, -off_lane) / robot.heading))
    if abs(off_lane) > 45:
        drive_along(robot, complex(QUEUE_MM + 80, LANE_MM) - robot.place)
    elif x > QUEUE_MM:
        drive_along(robot, complex(-60, -off_lane))
    elif abs(angle) > 8 or robot.ticks % 40 == 0:  # to stand for long is to vote
        sdk.rotate(robot, math.copysign(min(abs(angle) + 1, 10), angle))
    elif robot.sensors[0] < CLOSED_UP_READING / 2:
        sdk.move(robot, 0)
    elif robot.sensors[0] < CLOSED_UP_READING - robot.noise:
        sdk.move(robot, SLOW_STEP_MM)
    elif robot.sensors[0] > CLOSED_UP_READING + 45 + robot.noise:
        sdk.move(robot, -SLOW_STEP_MM)
    else:
        sdk.stop(robot)


@kernel
def talk(robot: Queuer, fact: int, tick: int) -> None:
    sdk.stop(robot)
    if tick == 0:
        sdk.rotate(robot, 1 if robot.heading.imag > 0 else -1)
        robot.at_rest[:] = robot.evidence[:] = 0
    elif tick <= RESTING_TICKS:
        for end in range(2):
            robot.at_rest[end] += robot.sensors[3 * end] / RESTING_TICKS
    elif tick < SLOT_TICKS - SIGNAL_TICKS:
        for end in range(2):  # the one ahead comes nearer, and the one behind goes away
            change = (robot.sensors[3 * end] - robot.at_rest[end]) * (1 - 2 * end)
            robot.evidence[end] = max(robot.evidence[end] + change - 3 - 1.2 * robot.noise, 0.0)
            robot.facts |= int(robot.evidence[end] > 4 * robot.noise) << fact
        if robot.facts >> fact & 1 and robot.backed_ticks < SIGNAL_TICKS:
            robot.backed_ticks += 1
            sdk.move(robot, -SLOW_STEP_MM)
    elif robot.backed_ticks:
        robot.backed_ticks -= 1
        sdk.move(robot, SLOW_STEP_MM)


@kernel
def vote(robot: Queuer) -> None:
    best = 0
    for site in range(SITES):
        if qualities_known(robot.facts, site) > qualities_known(robot.facts, best):
            best = site
    if robot.site == best and robot.ticks_in_site > 4:
        sdk.stop(robot)
    else:
        drive_along(robot, MIDDLES[best] - robot.place)


def queuer():
    return navigator(Queuer, sense, act, grid_mm=SIDE_MM, is_grid_closed=True, settling_ticks=100)
