"""A network's inputs, made from a hunter's observations or from NanoBot's sensors.

Stored policies take these values, so what they are and their order never change.
"""

import math
from typing import Any

import numpy as np

from ...core.features import FeatureForm, write_waves
from ...core.jit import kernel
from ...core.layout import Field, Layout
from ...core.records import Array, Record, per_row
from ..actions import write_mask
from ..observe import AT, MEMORY_SIZE, memory_layout, percepts_layout
from ..rules import may_leave_with
from ..state import Action, Percept, Rules
from .readings import READING, questions_left, sensors_layout

PERIODS = np.array([4.0, 10.0, 24.0])  # in fields
#: The encoders wrap round, so only whole fractions of their span can be periods.
ENCODER_PERIODS = np.array([1.0, 1 / 3])


def _as_shares(layout: Layout, *names: str) -> dict[str, Field]:
    """Every bound is 1 in the smallest cave."""
    fields = dict(layout.fields)
    for name in names:
        meaning = f"{fields[name].meaning[:-1]}, over the last row or column."
        fields[name] = Field(meaning, fields[name].shape)
    return fields


CAVE = Layout(np.float32, **_as_shares(memory_layout(2, 2), "row", "col", "last_row", "last_col"))
PERCEPTS = Layout(
    np.float32,
    **{name: percepts_layout(2, 2).fields[name] for name in ("percepts", "heading")},
    place=Field("Sines and cosines of the row and the column.", (2, 2, len(PERIODS)), low=-1),
    edges=Field("Up, left, down, right: the cave ends there.", (4,)),
    faces_edge=Field("The cave ends ahead."),
)
BOARD = Layout(np.float32, **_as_shares(sensors_layout(2, 2), "start", "board"))
WHEELS = Layout(
    np.float32,
    **BOARD.fields,
    turns=Field("Sines and cosines of the encoders' sum and difference.", (2, 2, 2), low=-1),
)
TO, BOARD_SIZE, WHEELS_SIZE = PERCEPTS.starts(), BOARD.size, WHEELS.size
QUESTIONS = Field("With n questions left, n / (n + 4). It is 1 if they are not counted.")


class Inventory(Record):
    """What a hunter that has only percepts must remember, to know which actions are allowed."""

    is_started: bool
    has_arrow: bool
    has_gold: bool
    home_row: int
    home_col: int


def cave_features(observation: str, rules: Array) -> dict[str, FeatureForm]:
    memory = FeatureForm(CAVE, scale_memory, rules, mask=mask_by_memory, masks_features=True)
    percepts = FeatureForm(
        PERCEPTS,
        extract_percepts,
        rules,
        remember=keep_inventory,
        memory=per_row(Inventory),
        mask=mask_by_inventory,
        may_skip_ticks=True,
    )
    forms = {"memory": {"cave": memory, "percepts": percepts}, "percepts": {"percepts": percepts}}
    return forms.get(observation, {})


def drive_features(counts_questions: bool) -> dict[str, FeatureForm]:
    last = {"questions": QUESTIONS} if counts_questions else {}
    board, wheels = (Layout(np.float32, **each.fields, **last) for each in (BOARD, WHEELS))
    return {
        "board": FeatureForm(board, extract_board, optional=len(last)),
        "wheels": FeatureForm(wheels, extract_wheels, optional=len(last)),
    }


@kernel
def scale_memory(rules: Rules, memory: Any, obs: Array, features: Array) -> None:
    for index in range(MEMORY_SIZE):
        features[index] = obs[index]
    for place, last in ((AT.row, AT.last_row), (AT.col, AT.last_col)):
        features[place] *= np.float32(1) / features[last]
        features[last] = 1


@kernel
def mask_by_memory(rules: Rules, memory: Any, obs: Array, mask: Array) -> None:
    may_leave = (
        is_playing(obs) and obs[AT.at_home] > 0 and may_leave_with(rules, obs[AT.has_gold] > 0)
    )
    is_on_gold = perceives(obs, Percept.SHINY)
    write_mask(mask, obs[AT.is_wumpus] > 0, obs[AT.has_arrow] > 0, is_on_gold, may_leave)


@kernel
def extract_percepts(rules: Rules, inventory: Inventory, obs: Array, features: Array) -> None:
    for index in range(TO.place):
        features[index] = obs[index]
    row, col = obs[AT.row], obs[AT.col]
    write_waves(features, TO.place, (row, col), PERIODS)
    features[TO.faces_edge] = 0
    edges = row == 0, col == 0, row == obs[AT.last_row], col == obs[AT.last_col]
    for heading, is_edge in enumerate(edges):
        features[TO.edges + heading] = is_edge
        if is_edge and obs[AT.heading + heading]:
            features[TO.faces_edge] = 1


@kernel
def keep_inventory(rules: Rules, inventory: Inventory, obs: Array, action: Array) -> None:
    if not inventory.is_started:
        inventory.is_started, inventory.has_arrow = True, obs[AT.given_arrow] > 0
        inventory.home_row, inventory.home_col = obs[AT.row], obs[AT.col]
    was_refused = action[0] == Action.SHOOT.value and perceives(obs, Percept.NOT_ALLOWED)
    if was_refused or perceives(obs, Percept.SCREAM) or perceives(obs, Percept.SILENCE):
        inventory.has_arrow = False
    if perceives(obs, Percept.GOLD_FOUND):
        inventory.has_gold = True


@kernel
def mask_by_inventory(rules: Rules, inventory: Inventory, obs: Array, mask: Array) -> None:
    is_home = obs[AT.row] == inventory.home_row and obs[AT.col] == inventory.home_col
    may_leave = is_playing(obs) and is_home and may_leave_with(rules, inventory.has_gold)
    is_on_gold = perceives(obs, Percept.SHINY)
    write_mask(mask, obs[AT.is_wumpus] > 0, inventory.has_arrow, is_on_gold, may_leave)


@kernel
def perceives(obs: Array, percept: Percept) -> bool:
    return obs[AT.percepts + percept.value] > 0


@kernel
def is_playing(obs: Array) -> bool:
    return not (perceives(obs, Percept.DEAD) or perceives(obs, Percept.EXITED))


@kernel
def scale_sensors(obs: Array, features: Array) -> None:
    for index in range(BOARD_SIZE):
        features[index] = obs[index]
    for axis in range(2):
        features[READING.start + axis] /= obs[READING.board + axis]
        features[READING.board + axis] = 1


@kernel
def scaled_questions(obs: Array) -> float:
    return 1 - 4 / (questions_left(obs) + 4)


@kernel
def extract_board(settings: Any, memory: Any, obs: Array, features: Array) -> None:
    scale_sensors(obs, features)
    if questions_left(obs) < math.inf:
        features[BOARD_SIZE] = scaled_questions(obs)


@kernel
def extract_wheels(settings: Any, memory: Any, obs: Array, features: Array) -> None:
    """The encoders' sum tells the way driven, and their difference the heading."""
    scale_sensors(obs, features)
    left, right = obs[READING.encoders], obs[READING.encoders + 1]
    write_waves(features, BOARD_SIZE, (left + right, left - right), ENCODER_PERIODS)
    if questions_left(obs) < math.inf:
        features[WHEELS_SIZE] = scaled_questions(obs)
