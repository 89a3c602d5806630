"""The features `map`, which remember what was sensed where. They deduce nothing, and plan nothing.

Stored policies take these values, so what they are and their order never change.
"""

import math
from typing import Any

import numpy as np

from ...core.features import FeatureForm
from ...core.jit import kernel
from ...core.layout import Field, Layout
from ...core.records import Array, Record, per_row
from ..geometry.grid import ahead_and_left
from ..observe import AT
from ..state import Percept, Rules
from ..wheels.body import QUARTER_TURN, SQUARE_MM
from .features import (
    QUESTIONS,
    Inventory,
    keep_inventory,
    mask_by_inventory,
    perceives,
    scaled_questions,
)
from .odometry import quarters
from .pose_filter import Estimate, X, Y, locate
from .readings import READING
from .scent_map import MAP_SIDE, NEAR, ScentMap, note_place, note_scents, note_shot, write_near

CAVE_MAP = Layout(
    np.float32,
    **NEAR.fields,
    has_gold=Field("It carries gold."),
    has_arrow=Field("It still has its arrow."),
    at_gold=Field("It stands on gold and carries none."),
    at_home=Field("It stands on its start field."),
)
FLOOR_MAP = Layout(
    np.float32,
    **NEAR.fields,
    has_gold=Field("It has been told that it is on the gold."),
    has_arrow=Field("It still has its arrow."),
    home=Field("With the gold: how far its start is ahead and left, up to 3 squares.", (2,), -1),
    place=Field("How far it is ahead and left of its square's middle, in 100 mm.", (2,), -2, 2),
    askew=Field("Its angle to the left of the nearest heading, in half radians.", (), -2, 2),
    speeds=Field("Left, right: the last step's way, in 3 mm.", (2,), low=-1),
    doubt=Field("The standard deviation of its place, in 100 mm."),
    questions=QUESTIONS,
)
IN_CAVE, ON_FLOOR = CAVE_MAP.starts(), FLOOR_MAP.starts()
MARGIN_MM = 15.0  # an answer this near a line may belong to either square, and is not noted


class CaveMemory(Record):
    inventory: Inventory
    seen: ScentMap


class FloorMemory(Record):
    has_gold: bool
    has_arrow: bool
    estimate: Estimate
    seen: ScentMap


def cave_map(observation: str, rules: Array) -> dict[str, FeatureForm]:
    """The map has a fixed size, so larger caves lack these features."""
    if observation not in ("memory", "percepts") or max(rules["height"], rules["width"]) > MAP_SIDE:
        return {}
    memory = per_row(CaveMemory)
    return {"map": FeatureForm(CAVE_MAP, extract_cave, rules, remember_cave, memory, mask_cave)}


def floor_map() -> dict[str, FeatureForm]:
    memory = per_row(FloorMemory)
    return {"map": FeatureForm(FLOOR_MAP, extract_floor, remember=remember_floor, memory=memory)}


@kernel
def heading_in(obs: Array) -> int:
    return int(obs[AT.heading + 1] + 2 * obs[AT.heading + 2] + 3 * obs[AT.heading + 3])


@kernel
def remember_cave(rules: Rules, memory: CaveMemory, obs: Array, action: Array) -> None:
    seen = memory.seen
    keep_inventory(rules, memory.inventory, obs, action)
    seen.last_row = min(int(obs[AT.last_row]), MAP_SIDE - 1)
    seen.last_col = min(int(obs[AT.last_col]), MAP_SIDE - 1)
    note_place(seen, min(int(obs[AT.row]), seen.last_row), min(int(obs[AT.col]), seen.last_col))
    is_drafty, is_stinky = perceives(obs, Percept.DRAFTY), perceives(obs, Percept.STINKY)
    note_scents(seen, is_drafty, is_stinky, perceives(obs, Percept.GLITTER))
    if perceives(obs, Percept.SCREAM) or perceives(obs, Percept.SILENCE):
        note_shot(seen, heading_in(obs))


@kernel
def extract_cave(rules: Rules, memory: CaveMemory, obs: Array, features: Array) -> None:
    seen, inventory = memory.seen, memory.inventory
    write_near(seen, heading_in(obs), features)
    features[IN_CAVE.has_gold], features[IN_CAVE.has_arrow] = (
        inventory.has_gold,
        inventory.has_arrow,
    )
    features[IN_CAVE.at_gold] = perceives(obs, Percept.SHINY) and not inventory.has_gold
    features[IN_CAVE.at_home] = seen.row == inventory.home_row and seen.col == inventory.home_col


@kernel
def mask_cave(rules: Rules, memory: CaveMemory, obs: Array, mask: Array) -> None:
    mask_by_inventory(rules, memory.inventory, obs, mask)


@kernel
def remember_floor(settings: Any, memory: FloorMemory, obs: Array, action: Array) -> None:
    """Note each answer on the square where the robot believes that it is."""
    seen, pose = memory.seen, memory.estimate.pose
    locate(memory.estimate, obs)
    seen.last_row = clipped_index(obs[READING.board], MAP_SIDE - 1)
    seen.last_col = clipped_index(obs[READING.board + 1], MAP_SIDE - 1)
    row = clipped_index(pose.y / SQUARE_MM, seen.last_row)
    note_place(seen, row, clipped_index(pose.x / SQUARE_MM, seen.last_col))
    if obs[READING.is_answered]:
        memory.has_gold |= obs[READING.scent + 3] > 0
        down, right = from_middle(memory)
        if max(abs(down), abs(right)) < SQUARE_MM / 2 - MARGIN_MM:
            at = READING.scent
            note_scents(seen, obs[at] > 0, obs[at + 1] > 0, obs[at + 2] > 0)
    if memory.has_arrow and not obs[READING.has_arrow]:
        note_shot(seen, quarters(pose.angle) % 4)
    memory.has_arrow = obs[READING.has_arrow] > 0


@kernel
def extract_floor(settings: Any, memory: FloorMemory, obs: Array, features: Array) -> None:
    """Everything is seen from the nearest of the four headings."""
    seen, estimate = memory.seen, memory.estimate
    turns = quarters(estimate.pose.angle)
    write_near(seen, turns % 4, features)
    features[ON_FLOOR.has_gold], features[ON_FLOOR.has_arrow] = memory.has_gold, memory.has_arrow
    home = ahead_and_left(obs[READING.start] - seen.row, obs[READING.start + 1] - seen.col, turns)
    down, right = from_middle(memory)
    place = ahead_and_left(down, right, turns)
    for index in range(2):
        features[ON_FLOOR.home + index] = memory.has_gold * clipped(home[index] / 3, 1.0)
        features[ON_FLOOR.place + index] = clipped(place[index] / 100, 2.0)
        features[ON_FLOOR.speeds + index] = clipped(estimate.wheel_mm[index] / 3, 1.0)
    features[ON_FLOOR.askew] = 2 * (estimate.pose.angle - turns * QUARTER_TURN)
    variance = estimate.covariance[X, X] + estimate.covariance[Y, Y]
    features[ON_FLOOR.doubt] = min(math.sqrt(variance) / 100, 1.0)
    features[ON_FLOOR.questions] = scaled_questions(obs)


@kernel
def from_middle(memory: FloorMemory) -> tuple[float, float]:
    """How far the robot is below and to the right of its square's middle."""
    seen, pose = memory.seen, memory.estimate.pose
    return pose.y - (seen.row + 0.5) * SQUARE_MM, pose.x - (seen.col + 0.5) * SQUARE_MM


@kernel
def clipped(value: float, most: float) -> float:
    return min(max(value, -most), most)


@kernel
def clipped_index(value: float, last: int) -> int:
    return min(max(int(value), 0), last)
