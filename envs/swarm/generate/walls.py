"""Inner walls, on the edges of the grid's cells: drawing them at random, and going round them."""

import math

import numpy as np

from ....stages.swarm.arena import CELL_MM, Arena
from ...core.jit import kernel
from ...core.records import Array
from ...core.rng import Rng, below
from ...core.search import cell, clear, is_empty, pop, push, row_and_column
from ..geometry.shapes import length
from ..state import Direction

UNREACHED = -1
# The step to the next corner in each `Direction`, in the order of their bits.
ROW_STEP, COLUMN_STEP = np.array([0, 1, 0, -1]), np.array([1, 0, -1, 0])
WAYS = len(Direction)
TRIES_PER_CORNER = 2


@kernel
def draw_walls(corners: Array, rng: Rng) -> None:
    """Draw walls that leave every cell within reach.

    Each wall starts at an inner corner that no wall touches yet, so none can close a ring.
    """
    corners.fill(0)
    inner_rows, inner_columns = corners.shape[0] - 2, corners.shape[1] - 2
    for _ in range(TRIES_PER_CORNER * inner_rows * inner_columns):
        row, column = 1 + below(rng, inner_rows), 1 + below(rng, inner_columns)
        if corners[row, column] == 0:
            way = below(rng, WAYS)
            back = (way + WAYS // 2) % WAYS
            corners[row, column] |= 1 << way
            corners[row + ROW_STEP[way], column + COLUMN_STEP[way]] |= 1 << back


@kernel
def cell_along(position: float) -> int:
    return int(position / CELL_MM)


@kernel
def is_open(corners: Array, row: int, column: int, to_row: int, to_column: int) -> bool:
    """Tell whether a cell's neighbour lies in the arena, with no wall between the two."""
    if not (0 <= to_row < corners.shape[0] - 1 and 0 <= to_column < corners.shape[1] - 1):
        return False
    between = Direction.UP if row == to_row else Direction.RIGHT
    return not corners[max(row, to_row), max(column, to_column)] & between


@kernel
def count_hops(corners: Array, hops: Array, queue: Array, x: float, y: float) -> None:
    """Write into `hops` how many cells away from a point each cell is, round the walls."""
    hops.fill(UNREACHED)
    hops[cell_along(y), cell_along(x)] = 0
    clear(queue)
    push(queue, cell(cell_along(y), cell_along(x)))
    while not is_empty(queue):
        row, column = row_and_column(pop(queue))
        for way in range(WAYS):
            to_row, to_column = row + ROW_STEP[way], column + COLUMN_STEP[way]
            is_way = is_open(corners, row, column, to_row, to_column)
            if is_way and hops[to_row, to_column] == UNREACHED:
                hops[to_row, to_column] = hops[row, column] + 1
                push(queue, cell(to_row, to_column))


@kernel
def way_mm(corners: Array, hops: Array, x: float, y: float) -> float:
    """Return the length of the way from a point to the middle of another cell, which has 0 `hops`.

    It is the straight line to the middle of the next doorway, and a cell's width for each cell
    after that. It is infinite if there is no way.
    """
    row, column, to_door = cell_along(y), cell_along(x), math.inf
    for way in range(WAYS):
        to_row, to_column = row + ROW_STEP[way], column + COLUMN_STEP[way]
        is_way = is_open(corners, row, column, to_row, to_column)
        if is_way and hops[to_row, to_column] < hops[row, column]:
            door_x, door_y = (column + to_column + 1) / 2, (row + to_row + 1) / 2
            to_door = min(to_door, length(door_x * CELL_MM - x, door_y * CELL_MM - y))
    return to_door + (hops[row, column] - 0.5) * CELL_MM


def arena_of(corners: Array, is_rotated: bool) -> Arena:
    """Return the stage that has these walls when it is played with `rotate=is_rotated`."""
    vertical = np.flip(corners[:-1] & Direction.UP.value, axis=int(is_rotated))
    horizontal = np.flip(corners[:, :-1] & Direction.RIGHT.value, axis=int(is_rotated))
    right_of, under = (
        tuple((row, column) for row, column in np.argwhere(walls).tolist())
        for walls in (vertical[:, 1:], horizontal[1:])
    )
    return Arena(corners.shape[0] - 1, corners.shape[1] - 1, right_of, under)
