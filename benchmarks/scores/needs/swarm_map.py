"""A street in silence: each robot maps the walls and finds the leader, and needs no scout.

Those two leave a few cells that could be the goal. The robots line up to each in turn, by the clock
and in the order of their ids. A map wraps round, so it needs no origin until it has a border.
"""

import math
from typing import Annotated

import numpy as np

from botyard.envs.core.jit import kernel
from botyard.envs.core.records import Array
from botyard.envs.swarm.tasks.holding import HOLD_TICKS
from botyard.scripted.swarm import sdk
from botyard.stages.swarm.arena import CELL_MM

from .swarm_pose import WAYS, Navigator, drive_along, localise, navigator

CELLS, GOAL_CELLS, BUILDERS = 4, 5, 12
SIDE_MM, HALF_MM, POINT_MM = CELLS * CELL_MM, CELL_MM / 2, 25
POINTS = SIDE_MM // POINT_MM  # of the map, along a side
CENTRE = (1 + 1j) * SIDE_MM / 2
# From the centre, with the leader's heading as 1: the cells' middles, and where a leader can be.
MIDDLES = np.array([complex(x, y) for x in range(-375, 500, 250) for y in range(-375, 500, 250)])
SPOTS = -475 + 1j * np.arange(-175, 200, 50)
SURE, FAR = 8.0, 99
BUILDING_TICK, TRIAL_TICKS = 3400, 520


class Mapper(Navigator):
    centre: complex  # of the arena
    target: complex
    evidence: Annotated[Array, (np.float32, POINTS**2)]  # for a wall or the leader at each point
    effort: Annotated[Array, (np.float32, POINTS**2)]  # spent on looking there
    hops: Annotated[Array, (np.int8, POINTS**2)]
    queue: Annotated[Array, (np.complex128, CELLS**2)]
    way: Annotated[Array, (np.complex128, (2, GOAL_CELLS + 2))]  # doors, and the street in them


@kernel
def at(place: complex) -> int:
    return round(place.real / POINT_MM) % POINTS * POINTS + round(place.imag / POINT_MM) % POINTS


@kernel
def middle_of(place: complex) -> complex:
    return complex(place.real // CELL_MM + 0.5, place.imag // CELL_MM + 0.5) * CELL_MM


@kernel
def offset_to(robot: Mapper, place: complex) -> complex:
    offset = place - robot.place + CENTRE
    return complex(offset.real % SIDE_MM, offset.imag % SIDE_MM) - CENTRE


@kernel
def sense(robot: Mapper) -> None:
    if robot.role != sdk.Role.NORMAL:
        return
    localise(robot)
    if robot.has_jumped:
        robot.evidence[:] = robot.effort[:] = 0
    if robot.ticks < robot.settling_ticks or robot.travelled_mm == robot.turned_degrees == 0:
        return
    middle, reach = middle_of(robot.place), robot.ranges[sdk.BEAMER]
    error, has_ended = robot.errors[sdk.BEAMER] + 3, robot.sees[sdk.BEAMER] > 0
    for way in WAYS:
        beam, door = robot.heading / way, (middle + way * HALF_MM - robot.place) / way
        if beam.real > 0.3 and abs(door.real / beam.real * beam.imag - door.imag) < HALF_MM - 25:
            beyond = reach - door.real / beam.real
            is_wall = has_ended and abs(beyond) < error
            note(robot, middle + way * HALF_MM, int(is_wall) - int(beyond > error))
    end = robot.place + reach * robot.heading
    inside = end - middle_of(end)
    has_hit_robot = has_ended and max(abs(inside.real), abs(inside.imag)) < HALF_MM - error
    robot.centre = CENTRE + border_along(robot, WAYS[0]) + border_along(robot, WAYS[1])
    for way in WAYS:
        for spot in SPOTS:
            seen = offset_to(robot, robot.centre + spot * way) / robot.heading
            if has_hit_robot and abs(seen - reach - 12) < 28:
                note(robot, robot.centre + spot * way, 2)
            elif abs(seen.imag) < 12 and 0 < seen.real < reach - 5:
                note(robot, robot.centre + spot * way, -1)


@kernel
def note(robot: Mapper, place: complex, evidence: int) -> None:
    robot.evidence[at(place)] = min(max(robot.evidence[at(place)] + evidence, -SURE), 5 * SURE)


@kernel
def border_along(robot: Mapper, way: complex) -> complex:
    """Return the line of the grid that is most like a wall from end to end."""
    border, most = 0j, -math.inf
    for line in range(CELLS):
        total = 0.0
        for cell in range(CELLS):
            total += min(robot.evidence[at(way * complex(line, cell + 0.5) * CELL_MM)], 3)
        if total > most:
            border, most = way * line * CELL_MM, total
    return border


@kernel
def count_hops(robot: Mapper, place: complex) -> None:
    for middle in MIDDLES:
        robot.hops[at(middle)] = FAR
    robot.queue[0], robot.hops[at(middle_of(place))], done, count = middle_of(place), 0, 0, 1
    while done < count:
        middle, done = robot.queue[done], done + 1
        for way in WAYS:
            beyond = middle + way * CELL_MM
            if robot.evidence[at(middle + way * HALF_MM)] < 2 and robot.hops[at(beyond)] == FAR:
                robot.hops[at(beyond)] = robot.hops[at(middle)] + 1
                robot.queue[count], count = beyond, count + 1


@kernel
def way_on(robot: Mapper, middle: complex, first: complex) -> complex:
    """Return the way to a cell with fewer hops, or 0 if there is none."""
    for turn in WAYS:
        way = first * turn
        is_nearer = robot.hops[at(middle + way * CELL_MM)] < robot.hops[at(middle)]
        if is_nearer and robot.evidence[at(middle + way * HALF_MM)] < 2:
            return way
    return 0j


@kernel
def act(robot: Mapper) -> None:
    trial, tick = divmod(robot.ticks - BUILDING_TICK, TRIAL_TICKS)
    if robot.role != sdk.Role.NORMAL:
        sdk.stop(robot)
    elif robot.ticks < robot.settling_ticks:
        drive_along(robot, robot.heading)
    elif trial < 0:
        if robot.ticks % 8 == 0:
            choose_what_to_inspect(robot)
        go_to_target(robot)
    else:
        if tick % 40 == 0:
            choose_place_in_street(robot, trial)
        if tick >= TRIAL_TICKS - HOLD_TICKS - 1 or abs(offset_to(robot, robot.target)) < 20:
            sdk.stop(robot)
        else:
            go_to_target(robot)


@kernel
def go_to_target(robot: Mapper) -> None:
    count_hops(robot, robot.target)
    middle = middle_of(robot.place)
    way = way_on(robot, middle, WAYS[0])
    door = middle + way * (HALF_MM + 30)
    drive_along(robot, offset_to(robot, door if way else robot.target))


@kernel
def choose_what_to_inspect(robot: Mapper) -> None:
    """Aim at a near side of a cell, or a spot for the leader, of which little is known."""
    count_hops(robot, robot.place)
    best, least = robot.target, math.inf
    for way in WAYS:
        for index in range(len(MIDDLES) + len(SPOTS)):
            if index < len(MIDDLES):
                place = MIDDLES[index] + way * (HALF_MM - 1)
                known = 500 * min(abs(robot.evidence[at(place)]), 3)
            else:
                place = robot.centre + SPOTS[index - len(MIDDLES)] * way
                evidence = robot.evidence[at(place)]
                known = 700 + (50 * evidence if evidence > 0 else 1000 * min(-evidence, 2))
            cost = 200 * robot.hops[at(middle_of(place))] + abs(offset_to(robot, place)) / 2
            cost += known + robot.effort[at(place)] - 200 * (place == robot.target)
            if cost < least:
                best, least = place, cost
    robot.target = best
    robot.effort[at(best)] += 40 * (robot.hops[at(middle_of(best))] == 0)


@kernel
def choose_place_in_street(robot: Mapper, trial: int) -> None:
    leader, facing = robot.centre + SPOTS[0], WAYS[0]
    for way in WAYS:
        for spot in SPOTS:
            if robot.evidence[at(robot.centre + spot * way)] > robot.evidence[at(leader)]:
                leader, facing = robot.centre + spot * way, way
    count_hops(robot, leader)
    goals = 0
    for middle in MIDDLES:
        goal = robot.centre + middle * facing
        apart = (goal - middle_of(leader)) / CELL_MM
        if robot.hops[at(goal)] == GOAL_CELLS != abs(apart.real) + abs(apart.imag):
            robot.queue[goals], goals = goal, goals + 1
    if goals:
        lay_street(robot, leader, facing, robot.queue[trial % goals])


@kernel
def lay_street(robot: Mapper, leader: complex, facing: complex, goal: complex) -> None:
    """Pull a string tight through the doors, and aim at this robot's share of it."""
    count_hops(robot, goal)
    doors, street, middle = robot.way[0], robot.way[1], middle_of(leader)
    for door in range(1, GOAL_CELLS + 1):
        way = way_on(robot, middle, facing)
        doors[door] = street[door] = middle + way * HALF_MM
        middle += way * CELL_MM
    street[0], street[-1] = leader, middle
    for _ in range(4):
        for door in range(1, GOAL_CELLS + 1):
            across = WAYS[int(doors[door].real % CELL_MM == 0)]
            pull = ((street[door - 1] + street[door + 1]) / 2 - doors[door]) / across
            street[door] = doors[door] + across * min(max(pull.real, -70.0), 70.0)
    left_mm = -60.0  # it may end short of the goal
    for link in range(GOAL_CELLS + 1):
        left_mm += abs(street[link + 1] - street[link])
    left_mm *= (robot.id + 1) / BUILDERS
    for link in range(GOAL_CELLS + 1):
        stretch = street[link + 1] - street[link]
        if 0 <= left_mm < abs(stretch):
            robot.target = street[link] + stretch * left_mm / abs(stretch)
        left_mm -= abs(stretch)


def mapper():
    return navigator(Mapper, sense, act, grid_mm=CELL_MM, settling_ticks=400)
