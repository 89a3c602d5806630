"""Steps, turns and neighbours. Rows count from the top, and columns from the left."""

import numpy as np

from ...core.jit import kernel
from ...core.records import Array
from ..state import Cave

# One step in each `Heading`: up, left, down, right.
ROW_STEP = np.array([-1, 0, +1, 0])
COL_STEP = np.array([0, -1, 0, +1])

# Turns, in quarters of a circle.
STRAIGHT, LEFT, ABOUT, RIGHT = range(4)


@kernel
def turned(heading: int, turn: int) -> int:
    """The heading after a turn."""
    return (heading + turn) % 4


@kernel
def ahead(row: int, col: int, heading: int) -> tuple[int, int]:
    """The next field in a direction. It may lie outside the cave."""
    return row + ROW_STEP[heading], col + COL_STEP[heading]


@kernel
def is_inside(cave: Cave, row: int, col: int) -> bool:
    return 0 <= row < cave.height and 0 <= col < cave.width


@kernel
def things_beside(cave: Cave, fields: Array, row: int, col: int) -> int:
    """Everything on the four neighbouring fields, as `Thing` flags."""
    things = 0
    for heading in range(4):
        next_row, next_col = ahead(row, col, heading)
        if is_inside(cave, next_row, next_col):
            things |= int(fields[next_row, next_col])
    return things


@kernel
def ahead_and_left(down: float, right: float, heading: int) -> tuple[float, float]:
    """An offset as it is seen when facing in a direction."""
    rows, cols = ahead(0, 0, turned(heading, STRAIGHT))
    return float(down * rows + right * cols), float(right * rows - down * cols)
