"""The explorer's memory.

Its map is centred on the start, and is twice the maze's size each way, since the start may be
anywhere. Places are x + zi, in metres east and south of the start tile's centre.
"""

from enum import IntEnum
from typing import NamedTuple

from ...envs.core.jit import inline_kernel
from ...envs.core.records import Array, Byte, Int32, Record, Table
from ...envs.maze.geometry.grid import unsigned
from ...envs.maze.sensors.robot_map import MARGIN
from ...envs.maze.state import NODE_M
from .driving import Priors

BORDER = MARGIN + 1  # nodes round the map, so that neither a patch nor a search leaves it
CELL_M = NODE_M / 2
MOST_TOKENS = 16


class Ground(IntEnum):
    UNKNOWN = 0
    BLOCKED = 1
    HOLE = 2
    PLAIN = 3  # from here on, the robot can stand on it
    SWAMP = 4
    CHECKPOINT = 5  # until it is visited
    CONTACT = 6


class Wall(IntEnum):
    """What is known of a cell, which is half a node's spacing across.

    The borders of cells run down the middle of walls, so a wall's two faces are in different cells.
    """

    NONE = 0
    UNCHECKED = 1  # the lidar has met a surface here, at which no camera has looked
    CHECKED = 2


class Goal(IntEnum):
    NONE = 0
    REPORT = 1
    TOKEN = 2
    CHECKPOINT = 3
    FRONTIER = 4
    WALL = 5
    HOME = 6
    CONTACT = 7


class Node(Record):
    ground: Byte
    closed: Byte  # the set of sides on which something stands before the next node
    is_reached: bool  # during a search
    way_in: Byte  # the direction in which that search came here


class SeenToken(Record):
    """A token that it has seen and not yet reported."""

    place: complex
    facing: complex
    patience: Int32  # steps that it will still spend close by


class ExplorerState(Record):
    is_thorough: bool
    place: complex
    heading: complex
    row: int  # of the nearest node
    column: int
    facing: int
    is_right_of_top: bool  # of the patch
    safe_place: complex  # the last node from which it knew a way home
    tokens: int  # how many are remembered
    could_report: bool  # at the last observation
    checkpoints: int  # known and not yet visited
    swamps: int
    needs_plan: bool  # something has changed since it last planned
    is_leaving: bool
    is_recharging: bool  # or on its way to
    goal: int
    token_index: int  # for a token, which one
    target: complex  # the token, checkpoint or piece of wall
    waypoint: complex
    route: int  # how many nodes


class Memory(NamedTuple):
    priors: Priors
    state: ExplorerState
    nodes: Table[Node]  # (row, column)
    walls: Array  # (row, column) of a cell -> `Wall`. Node (r, c) is the corner of cell (2r, 2c)
    tokens: Table[SeenToken]
    queue: Array  # scratch for searches
    route: Array  # (n, 2): the rows and columns of the nodes to pass, from the far end


@inline_kernel
def node_at(nodes: Table[Node], row: int, column: int) -> Node:
    return nodes[unsigned(row), unsigned(column)]


@inline_kernel
def middle_of(walls: Array) -> tuple[int, int]:
    """The start's node."""
    return walls.shape[0] // 4, walls.shape[1] // 4


@inline_kernel
def place_of(walls: Array, row: float, column: float) -> complex:
    middle_row, middle_column = middle_of(walls)
    return complex((column - middle_column) * NODE_M, (row - middle_row) * NODE_M)


@inline_kernel
def cell_at(walls: Array, place: complex) -> tuple[int, int]:
    """Beyond the map, the nearest cell."""
    middle_row, middle_column = middle_of(walls)
    row = int(place.imag * (1 / CELL_M) + 2 * middle_row)
    column = int(place.real * (1 / CELL_M) + 2 * middle_column)
    row, column = min(max(row, 0), walls.shape[0] - 1), min(max(column, 0), walls.shape[1] - 1)
    return unsigned(row), unsigned(column)


@inline_kernel
def from_robot(state: ExplorerState, ahead: float, left: float) -> complex:
    """A vector on the robot, in the map's frame."""
    return state.heading * complex(ahead, -left)


@inline_kernel
def towards(state: ExplorerState, place: complex) -> tuple[float, float]:
    """The vector to a place, as (ahead, left)."""
    offset = (place - state.place) * state.heading.conjugate()
    return offset.real, -offset.imag
