"""`wumpus-hunt`: the baseline for a wumpus's seat."""

from typing import NamedTuple

from ...envs.core.jit import kernel
from ...envs.core.records import Array, Int32, Record
from ...envs.core.rng import Rng, below, uniform
from ...envs.wumpus.geometry.grid import LEFT, ahead, turned
from ...envs.wumpus.observe import AT
from ...envs.wumpus.sensors.window import SMELL, is_marked
from ...envs.wumpus.state import Heading, Note, Percept

VEER_CHANCE = 0.25


class Roaming(Record):
    heading: Int32


class WumpusMemory(NamedTuple):
    roaming: Roaming


@kernel
def forget(memory: WumpusMemory) -> None:
    memory.roaming.heading = Heading.UP


@kernel
def act(memory: WumpusMemory, obs: Array, action: Array, rng: Rng) -> None:
    action[0] = choose_heading(memory.roaming, obs, rng)


@kernel
def choose_heading(roaming: Roaming, obs: Array, rng: Rng) -> int:
    """Close in on the nearest hunter; with none about, roam in long straight lines."""
    is_blocked = obs[AT.percepts + Percept.OTHER_AGENT] > 0
    first, nearest = below(rng, 4), SMELL
    barred = roaming.heading if is_blocked else -1
    for turn in range(4):
        heading = turned(first, turn)
        gap = gap_to_hunter(obs, heading)
        if gap < nearest and heading != barred:
            roaming.heading, nearest = heading, gap
    if nearest == SMELL:
        if is_blocked or uniform(rng) < VEER_CHANCE:
            roaming.heading = first
        for _ in range(3):
            down, across = ahead(0, 0, roaming.heading)
            if is_marked(obs[AT.window :], down, across, Note.WALL):
                roaming.heading = turned(roaming.heading, LEFT)
    return roaming.heading


@kernel
def gap_to_hunter(obs: Array, heading: int) -> int:
    """How many moves the nearest sensed hunter would be away after a step; at most `SMELL`."""
    step_down, step_across = ahead(0, 0, heading)
    gap = SMELL
    for down in range(-SMELL, SMELL + 1):
        for across in range(-SMELL, SMELL + 1):
            if is_marked(obs[AT.window :], down, across, Note.HUNTER):
                gap = min(gap, abs(down - step_down) + abs(across - step_across))
    return gap
