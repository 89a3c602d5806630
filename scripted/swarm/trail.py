"""A scout's map: discs of floor that it has found free, placed by dead reckoning.

The scout can drive straight from a disc to any that overlaps it. Its frame is its own, with the
origin where it started.
"""

import math
from typing import Annotated

import numpy as np

from ...envs.core.records import Array, Record
from ...envs.swarm.geometry.shapes import length
from ...envs.swarm.state import PROXIMITY_MM, RADIUS_MM, SECTORS
from . import sdk
from .sdk import kernel

MOST_DISCS = 1024
NO_DISC = -1
ARRIVED_MM, NEW_MM = 20.0, 80.0
TIGHT_MM = 25.0  # a way through a disc of this radius counts double
Floats = Annotated[Array, (np.float32, MOST_DISCS)]


class Trail(Record):
    x: float
    y: float
    heading: float  # degrees
    room: float  # the radius of the free floor round the scout
    discs: int
    aim: int  # the disc that it is driving to, or `NO_DISC`
    xs: Floats
    ys: Floats
    radii: Floats
    costs: Floats  # of the way from each disc to the target
    nexts: Annotated[Array, (np.int16, MOST_DISCS)]  # the next disc on that way
    is_settled: Annotated[Array, (np.uint8, MOST_DISCS)]  # scratch for `plan_way`


@kernel
def extend(trail: Trail, robot: sdk.Registers) -> None:
    """Follow the last tick's motion, and note the floor here unless a disc covers it well."""
    trail.heading += robot.turned_degrees
    trail.x += robot.travelled_mm * math.cos(math.radians(trail.heading))
    trail.y += robot.travelled_mm * math.sin(math.radians(trail.heading))
    strongest = 0.0
    for channel in range(SECTORS):
        strongest = max(strongest, robot.sensors[channel])
    trail.room = RADIUS_MM + min(sdk.gap_mm(strongest), PROXIMITY_MM)
    if (trail.discs and robot.travelled_mm == 0) or trail.discs == MOST_DISCS:
        return
    for disc in range(trail.discs):
        radius = trail.radii[disc]
        if distance_to(trail, disc, trail.x, trail.y) < radius / 2 and radius > 0.7 * trail.room:
            return
    trail.xs[trail.discs], trail.ys[trail.discs] = trail.x, trail.y
    trail.radii[trail.discs], trail.costs[trail.discs] = trail.room, math.inf
    trail.discs += 1


@kernel
def distance_to(trail: Trail, disc: int, x: float, y: float) -> float:
    return length(trail.xs[disc] - x, trail.ys[disc] - y)


@kernel
def plan_way(trail: Trail, x: float, y: float) -> None:
    """Give each disc the cost of the way to a point that the scout has been at, by Dijkstra."""
    nearest = 0
    for disc in range(trail.discs):
        trail.costs[disc], trail.is_settled[disc] = math.inf, False
        if distance_to(trail, disc, x, y) < distance_to(trail, nearest, x, y):
            nearest = disc
    trail.costs[nearest], trail.nexts[nearest], trail.aim = 0.0, nearest, NO_DISC
    while nearest != NO_DISC:
        here, nearest = nearest, NO_DISC
        trail.is_settled[here] = True
        for disc in range(trail.discs):
            if trail.is_settled[disc]:
                continue
            gap = distance_to(trail, disc, trail.xs[here], trail.ys[here])
            if gap < trail.radii[here] + trail.radii[disc]:
                cost = trail.costs[here] + gap * (1 + (TIGHT_MM / trail.radii[disc]) ** 2)
                if cost < trail.costs[disc]:
                    trail.costs[disc], trail.nexts[disc] = cost, here
            if nearest == NO_DISC or trail.costs[disc] < trail.costs[nearest]:
                nearest = disc


@kernel
def look_ahead(trail: Trail) -> None:
    """Aim at the disc nearest to the target that the scout can drive straight to."""
    if trail.aim != NO_DISC and distance_to(trail, trail.aim, trail.x, trail.y) < ARRIVED_MM:
        trail.aim = trail.nexts[trail.aim]
    least = math.inf if trail.aim == NO_DISC else trail.costs[trail.aim]
    for disc in range(trail.discs):
        reach = trail.room + trail.radii[disc] - RADIUS_MM
        if trail.costs[disc] < least and distance_to(trail, disc, trail.x, trail.y) < reach:
            trail.aim, least = disc, trail.costs[disc]


@kernel
def has_arrived(trail: Trail) -> bool:
    is_last = trail.aim != NO_DISC and trail.costs[trail.aim] == 0
    return is_last and distance_to(trail, trail.aim, trail.x, trail.y) < ARRIVED_MM


@kernel
def is_new_ahead(trail: Trail, distance: float) -> bool:
    """Tell whether the point so far straight ahead is well away from every disc."""
    x = trail.x + distance * math.cos(math.radians(trail.heading))
    y = trail.y + distance * math.sin(math.radians(trail.heading))
    for disc in range(trail.discs):
        if distance_to(trail, disc, x, y) < NEW_MM:
            return False
    return True


@kernel
def turn_towards(trail: Trail, disc: int) -> float:
    """Return the degrees to the left, from -180 to 180, at which a disc lies."""
    bearing = math.degrees(math.atan2(trail.ys[disc] - trail.y, trail.xs[disc] - trail.x))
    return (bearing - trail.heading + 180) % 360 - 180
