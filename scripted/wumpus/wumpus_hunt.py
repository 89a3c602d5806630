"""`wumpus-hunt`: the baseline for a wumpus's seat."""

from typing import NamedTuple

from ...envs.core.jit import kernel
from ...envs.core.records import Array, Int32, Record
from ...envs.core.rng import Rng, below, uniform
from ...envs.wumpus.observe import AT, SMELL, sees
from ...envs.wumpus.state import Heading, Note, Percept, ahead

VEER_CHANCE = 0.25


class Course(Record):
    heading: Int32


class Instinct(NamedTuple):
    course: Course


@kernel
def forget(mind: Instinct) -> None:
    mind.course.heading = Heading.UP


@kernel
def act(mind: Instinct, obs: Array, action: Array, rng: Rng) -> None:
    action[0] = prowl(mind.course, obs, rng)


@kernel
def prowl(course: Course, obs: Array, rng: Rng) -> int:
    """Close in on the nearest hunter; with none about, roam in long straight lines."""
    is_blocked = obs[AT.percepts + Percept.OTHER_AGENT] > 0
    first, nearest = below(rng, 4), SMELL
    barred = course.heading if is_blocked else -1
    for quarters in range(4):
        heading = (first + quarters) % 4
        gap = gap_to_hunter(obs, heading)
        if gap < nearest and heading != barred:
            course.heading, nearest = heading, gap
    if nearest == SMELL:
        if is_blocked or uniform(rng) < VEER_CHANCE:
            course.heading = first
        for _ in range(3):
            down, across = ahead(0, 0, course.heading)
            if sees(obs, down, across, Note.WALL):
                course.heading = (course.heading + 1) % 4
    return course.heading


@kernel
def gap_to_hunter(obs: Array, heading: int) -> int:
    """How many moves the nearest sensed hunter would be away after a step; at most `SMELL`."""
    step_down, step_across = ahead(0, 0, heading)
    gap = SMELL
    for down in range(-SMELL, SMELL + 1):
        for across in range(-SMELL, SMELL + 1):
            if sees(obs, down, across, Note.HUNTER):
                gap = min(gap, abs(down - step_down) + abs(across - step_across))
    return gap
