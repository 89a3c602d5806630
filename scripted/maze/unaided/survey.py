"""The mapper's own map, drawn from the lidar, and its searches.

It is laid out as the explorer's is. Between its nodes lie *points*, half as far apart.
"""

import cmath
import math
from typing import Annotated, Any, NamedTuple

import numpy as np

from ....envs.core import search
from ....envs.core.jit import inline_kernel, kernel
from ....envs.core.records import Array, Int32, Record, Table
from ....envs.maze.actions import Move
from ....envs.maze.geometry.grid import nearest_direction, neighbour, turned_right
from ....envs.maze.observe.raw import HOLE, Places
from ....envs.maze.state import COLUMN_STEP, KINDS, NONE, RADIUS_M, ROW_STEP
from ..driving import Priors
from ..memory import CELL_M, Wall, cell_at, place_of

MAPPED_M = 0.3  # the beams are too far apart beyond this
IN_VIEW_COS = math.cos(math.radians(40))  # a beam within this ends where a camera looks
#: The cells that the cameras see well if the way ahead is open: two ahead, and two on each side.
#: Each is (ahead, right), in cells.
WELL_SEEN = np.array([3.5 + 0.5j, 3.5 - 0.5j, 2.5 + 1.5j, 2.5 - 1.5j, 3.5 + 1.5j, 3.5 - 1.5j])
#: By `Move`, the quarter turns to the right.
TURNS = np.array([0, 3, 1])


class MapperState(Record):
    view_m: float  # how far away it can make out a token
    place: complex
    heading: complex
    row: int  # of its node
    column: int
    facing: int
    signs: int  # how many it has seen
    reporting: int  # the sign that its last action was to report, or NONE
    has_reported: bool
    is_leaving: bool


class Sign(Record):
    """What it takes for a token."""

    place: complex
    clarity: float  # of the best view so far
    doubts: Annotated[Array, (np.float64, KINDS)]  # by kind; the least wins
    is_reported: bool


class Pose(Record):
    """A node and a direction, during a search."""

    first_move: Int32  # of the way here
    moves: Int32  # one more than that way's length, or 0 until it is reached


class MapperMemory(NamedTuple):
    priors: Priors
    state: MapperState
    is_blocked: Array  # (row, column) of a point. Node (r, c) is point (2r, 2c)
    walls: Array  # (row, column) of a cell -> `Wall`
    is_viewed: Array  # (row, column) of a node
    poses: Table[Pose]  # (row, 4 * column + direction)
    signs: Table[Sign]
    queue: Array


@kernel
def reset(memory: MapperMemory) -> None:
    for row in range(memory.walls.shape[0]):
        for column in range(memory.walls.shape[1]):
            memory.walls[row, column], memory.is_blocked[row, column] = Wall.NONE.value, False
            memory.is_viewed[row >> 1, column >> 1] = False
    state = memory.state
    state.signs, state.reporting, state.has_reported, state.is_leaving = 0, NONE, False, False


@inline_kernel
def signed(index: int) -> Any:
    """Undo `unsigned`, so that an index can be counted down from."""
    return np.int64(index)


@inline_kernel
def point_near(walls: Array, place: complex) -> tuple[int, int]:
    row, column = cell_at(walls, place + complex(CELL_M, CELL_M) / 2)
    return signed(row), signed(column)


@inline_kernel
def node_near(walls: Array, place: complex) -> tuple[int, int]:
    row, column = cell_at(walls, place + complex(CELL_M, CELL_M))
    return signed(row) >> 1, signed(column) >> 1


@kernel
def survey(memory: MapperMemory, obs: Array, at: Places) -> None:
    """Find its own node, and add what the lidar, the colour sensor and a bump tell."""
    state, walls, beams = memory.state, memory.walls, memory.priors.beams
    state.place = complex(obs[at.position], obs[at.position + 1])
    state.heading = complex(obs[at.heading], obs[at.heading + 1])
    state.row, state.column = node_near(walls, state.place)
    state.facing = nearest_direction(state.heading.real, state.heading.imag)
    memory.is_viewed[state.row, state.column] = True
    if obs[at.blocked] or obs[at.floor + HOLE]:
        ahead = CELL_M if obs[at.blocked] else 2 * CELL_M
        memory.is_blocked[point_near(walls, state.place + state.heading * ahead)] = True
    turn, to_next = 1 + 0j, cmath.rect(1.0, -2 * math.pi / beams)
    for beam in range(beams):
        way, reach, is_in_view = state.heading * turn, obs[at.lidar + beam], turn.real > IN_VIEW_COS
        turn *= to_next
        if reach < MAPPED_M:
            is_in_focus = memory.priors.min_token_range < reach < state.view_m
            note_surface(memory, state.place + way * reach, is_in_view and is_in_focus)
        for step in range(int(min(reach, MAPPED_M) / CELL_M) if is_in_view else 0):
            memory.is_viewed[node_near(walls, state.place + way * (step + 1) * CELL_M)] = True
    if is_open(memory, state.row, state.column, state.facing):
        for offset in WELL_SEEN:
            walls[cell_at(walls, state.place + state.heading * offset * CELL_M)] = (
                Wall.CHECKED.value
            )


@inline_kernel
def note_surface(memory: MapperMemory, place: complex, is_seen_well: bool) -> None:
    """The robot fits on no point within its radius of a surface."""
    walls = memory.walls
    cell = cell_at(walls, place)
    walls[cell] = max(walls[cell], Wall.CHECKED.value if is_seen_well else Wall.UNCHECKED.value)
    top, first = point_near(walls, place)
    for row in range(max(top - 1, 0), min(top + 2, walls.shape[0])):
        for column in range(max(first - 1, 0), min(first + 2, walls.shape[1])):
            gap = place_of(walls, row / 2, column / 2) - place
            memory.is_blocked[row, column] |= gap.real**2 + gap.imag**2 < RADIUS_M**2


@inline_kernel
def is_open(memory: MapperMemory, row: int, column: int, direction: int) -> bool:
    """Whether nothing is known to stand between a node and the next."""
    next_row, next_column = neighbour(row, column, direction)
    rows, columns = memory.is_viewed.shape
    return (
        0 <= next_row < rows
        and 0 <= next_column < columns
        and not memory.is_blocked[row + next_row, column + next_column]
        and not memory.is_blocked[2 * next_row, 2 * next_column]
    )


@inline_kernel
def shows_news(memory: MapperMemory, row: int, column: int, facing: int) -> bool:
    """Whether a pose is on new ground, or looks at a wall that no camera has seen well."""
    if not memory.is_viewed[row, column]:
        return True
    if is_open(memory, row, column, facing):
        walls, heading = memory.walls, complex(COLUMN_STEP[facing], ROW_STEP[facing])
        for offset in WELL_SEEN:
            place = place_of(walls, row, column) + heading * offset * CELL_M
            if walls[cell_at(walls, place)] == Wall.UNCHECKED:
                return True
    return False


@kernel
def find_way(memory: MapperMemory, goal: tuple[int, int]) -> tuple[int, int]:
    """The first move of the shortest way to a node, and how many it takes; or NONE for both.

    With a goal of (NONE, NONE), the way leads to the nearest pose that shows something new.
    """
    state, poses, queue, found = memory.state, memory.poses, memory.queue, (NONE, NONE)
    search.clear(queue)
    search.push(queue, search.cell(state.row, 4 * state.column + state.facing))
    poses[state.row, 4 * state.column + state.facing].moves = 1
    while not search.is_empty(queue):
        row, slot = search.row_and_column(search.pop(queue))
        pose, column, facing = poses[row, slot], slot >> 2, slot & 3
        if shows_news(memory, row, column, facing) if goal[0] == NONE else (row, column) == goal:
            found = signed(pose.first_move), pose.moves - 1
            break
        for move in range(len(TURNS) if memory.is_viewed[row, column] else 0):
            next_row, next_column = row, column
            if move == Move.FORWARD and is_open(memory, row, column, facing):
                next_row, next_column = neighbour(row, column, facing)
            next_slot = 4 * next_column + turned_right(facing, TURNS[move])
            beyond = poses[next_row, next_slot]
            if not beyond.moves:
                beyond.first_move = pose.first_move if pose.moves > 1 else move
                beyond.moves = pose.moves + 1
                search.push(queue, search.cell(next_row, next_slot))
    for item in search.pushed(queue):
        poses[search.row_and_column(item)].moves = 0
    return found
