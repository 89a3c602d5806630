"""A map of what a seat has sensed on each field, and of the order in which it went there.

It only stores. Which fields are safe, and where to go, is left to whoever reads it.
"""

from typing import Annotated

import numpy as np

from ...core.jit import kernel
from ...core.layout import Field, Layout
from ...core.records import Array, Int32, Record
from ..config import MAX_FLOOR_SIDE
from ..geometry.grid import LEFT, ahead, turned
from ..state import Note

MAP_SIDE = MAX_FLOOR_SIDE
#: How far ahead and to the left each shown field is: all that are within two moves.
SHOWN = np.array(
    [(a, b) for a in range(2, -3, -1) for b in range(2, -3, -1) if abs(a) + abs(b) < 3]
)
NEAR = Layout(
    np.float32,
    fields=Field(
        "For each field within two moves, row by row with the seat facing up: it is outside, "
        "it was sensed, it had no draught, it had no stench, it had glitter.",
        (len(SHOWN), 5),
    ),
    trail=Field(
        "For the fields ahead, left, behind and right: the seat first came here from there, how "
        "much earlier it first was there, how lately it was there, it has shot there.",
        (4, 4),
        low=-1,
    ),
)
AT_NEAR = NEAR.starts()


class ScentMap(Record):
    """Times count the fields entered, from 1. A time of 0 is never."""

    last_row: Int32
    last_col: Int32
    row: Int32
    col: Int32
    time: Int32
    notes: Annotated[Array, (np.uint8, (MAP_SIDE, MAP_SIDE))]  # VISITED once it has sensed there
    first_time: Annotated[Array, (np.int32, (MAP_SIDE, MAP_SIDE))]
    last_time: Annotated[Array, (np.int32, (MAP_SIDE, MAP_SIDE))]
    came_from: Annotated[Array, (np.uint8, (MAP_SIDE, MAP_SIDE))]  # row × MAP_SIDE + column


@kernel
def note_place(seen: ScentMap, row: int, col: int) -> None:
    if seen.time > 0 and row == seen.row and col == seen.col:
        return
    seen.time += 1
    if seen.first_time[row, col] == 0:
        seen.first_time[row, col] = seen.time
        is_start = seen.time == 1
        seen.came_from[row, col] = (
            row * MAP_SIDE + col if is_start else seen.row * MAP_SIDE + seen.col
        )
    seen.last_time[row, col], seen.row, seen.col = seen.time, row, col


@kernel
def note_scents(seen: ScentMap, is_drafty: bool, is_stinky: bool, glitters: bool) -> None:
    scents = is_drafty * Note.DRAFTY.value + is_stinky * Note.STINKY.value
    scents += glitters * Note.GLITTER.value + Note.VISITED.value
    seen.notes[seen.row, seen.col] = scents | (seen.notes[seen.row, seen.col] & Note.ARROW)


@kernel
def note_shot(seen: ScentMap, heading: int) -> None:
    row, col = ahead(seen.row, seen.col, heading)
    if is_on_map(seen, row, col):
        seen.notes[row, col] |= Note.ARROW


@kernel
def is_on_map(seen: ScentMap, row: int, col: int) -> bool:
    return 0 <= row <= seen.last_row and 0 <= col <= seen.last_col


@kernel
def write_near(seen: ScentMap, heading: int, features: Array) -> None:
    """Write the values of `NEAR`."""
    ahead_row, ahead_col = ahead(0, 0, heading)
    left_row, left_col = ahead(0, 0, turned(heading, LEFT))
    for index in range(len(SHOWN)):
        row = seen.row + SHOWN[index, 0] * ahead_row + SHOWN[index, 1] * left_row
        col = seen.col + SHOWN[index, 0] * ahead_col + SHOWN[index, 1] * left_col
        notes = seen.notes[row, col] if is_on_map(seen, row, col) else Note.WALL.value
        at, is_sensed = AT_NEAR.fields + 5 * index, notes & Note.VISITED != 0
        features[at], features[at + 1] = notes & Note.WALL != 0, is_sensed
        features[at + 2] = is_sensed and not notes & Note.DRAFTY
        features[at + 3] = is_sensed and not notes & Note.STINKY
        features[at + 4] = notes & Note.GLITTER != 0
    for turn in range(4):
        row, col = ahead(seen.row, seen.col, turned(heading, turn))
        at, is_inside = AT_NEAR.trail + 4 * turn, is_on_map(seen, row, col)
        features[at] = features[at + 1] = features[at + 2] = 0
        features[at + 3] = is_inside and seen.notes[row, col] & Note.ARROW != 0
        if is_inside and seen.first_time[row, col] > 0:
            earlier = seen.first_time[seen.row, seen.col] - seen.first_time[row, col]
            features[at] = seen.came_from[seen.row, seen.col] == row * MAP_SIDE + col
            features[at + 1] = earlier / (abs(earlier) + 4)
            features[at + 2] = 6 / (5 + seen.time - seen.last_time[row, col])
