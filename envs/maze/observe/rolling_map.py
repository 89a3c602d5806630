"""What the features `map` and `signs` remember: a map drawn from the robot's own observations.

It rolls with the robot, and keeps what lies within 15 nodes, which is all of an 8 × 8 maze. Rows
and columns count nodes from the start. A *quarter* is the square between four nodes, and is kept
in the node at its north-west corner. The map only stores: it never searches for a way.
"""

import math
from typing import Annotated

import numpy as np

from ...core.jit import kernel
from ...core.records import Array, Byte, Int32, Record
from ..actions import Command, Move
from ..geometry.grid import has_side, nearest_direction, neighbour, node_from, side, unsigned
from ..rules.referee import REPORT_TICKS, STALL_TICKS
from ..sensors.rig import VIEW_COS
from ..state import HALF_WALL_M, NODE_M, Rules
from .raw import HOLE, SWAMP, Places

SIDE = 32  # a power of two
KEPT = SIDE // 2 - 1  # nodes on each side of the robot
LOOK_VALUES = 22
MAPPED_M = 0.3  # the beams are too far apart beyond this
#: The nodes within the cameras' view, as (ahead, right), and the share of a turn to each.
IN_VIEW = np.array(
    [(ahead, right) for ahead in range(1, 5) for right in range(-3, 4) if abs(right) <= ahead]
)
IN_VIEW_TURNS = np.arctan2(-IN_VIEW[:, 1], IN_VIEW[:, 0]) / math.tau % 1
IN_VIEW_M = np.hypot(*IN_VIEW.T) * NODE_M
#: The beams within this share of a turn from straight ahead end well within the cameras' view.
CHECKED_TURN = 0.7 * math.acos(VIEW_COS) / math.tau
FACE, FACE_ERROR = HALF_WALL_M / NODE_M, 0.001 / NODE_M


class Node(Record):
    is_blocked: bool
    is_swamp: bool
    is_viewed: bool
    borders_view: bool
    scanned: Byte  # the set of directions that the robot has faced here
    visits: Byte
    walls: Byte  # a bit for each fourth of the quarter in which the lidar has met a wall
    checked: Byte  # the same, where the cameras would have shown a token
    has_token: bool  # in the quarter, and not yet reported
    is_reported: bool
    is_listed: bool
    first_visit: Int32  # a step's number
    last_visit: Int32


class RollingMap(Record):
    steps: int
    row: int  # the robot's
    column: int
    facing: int
    reports: int
    news: int  # how many nodes are listed
    listed: Annotated[Array, (np.uint8, (SIDE * SIDE, 2))]  # the slots of those that have news
    nodes: Annotated[Array, (Node.dtype, (SIDE, SIDE))]
    looks: Annotated[Array, (np.uint8, (SIDE, SIDE, LOOK_VALUES))]  # of each quarter's token


@kernel
def slot(row: int, column: int) -> tuple[int, int]:
    return unsigned(row & (SIDE - 1)), unsigned(column & (SIDE - 1))


@kernel
def node_at(memory: RollingMap, row: int, column: int) -> Node:
    node: Node = memory.nodes[slot(row, column)]
    return node


@kernel
def quarter_from(row: int, column: int, facing: int, ahead: int, right: int) -> tuple[int, int]:
    """The quarter whose middle lies some odd numbers of half steps from a node."""
    row, column = node_from(2 * row, 2 * column, facing, ahead, right)
    return row >> 1, column >> 1


@kernel
def has_unchecked_wall(quarter: Node) -> bool:
    return quarter.walls != quarter.checked


@kernel
def is_frontier(node: Node) -> bool:
    return node.borders_view > (node.is_viewed | node.is_blocked)


@kernel
def has_news(node: Node) -> bool:
    return has_unchecked_wall(node) | is_frontier(node) | node.has_token


@kernel
def list_news(memory: RollingMap, row: int, column: int) -> None:
    """Few nodes have news, and a list of them is far quicker to sum up than the whole map."""
    node = node_at(memory, row, column)
    if has_news(node) > node.is_listed:
        memory.listed[memory.news, 0], memory.listed[memory.news, 1] = slot(row, column)
        node.is_listed, memory.news = True, memory.news + 1


@kernel
def drop_old_news(memory: RollingMap) -> None:
    listed, kept = memory.listed, 0
    for index in range(memory.news):
        row, column = listed[index, 0], listed[index, 1]
        node = memory.nodes[row, column]
        node.is_listed = has_news(node)
        listed[kept, 0], listed[kept, 1] = row, column
        kept += node.is_listed
    memory.news = kept


@kernel
def forget(node: Node) -> None:
    node.is_blocked = node.is_swamp = node.is_viewed = node.borders_view = False
    node.has_token = node.is_reported = False
    node.scanned = node.visits = node.walls = node.checked = node.first_visit = node.last_visit = 0


@kernel
def roll(memory: RollingMap, row: int, column: int) -> None:
    """Move the map's middle, and forget the rows and columns that drop off its edge."""
    for gone in range(min(abs(row - memory.row), SIDE)):
        for along in range(SIDE):
            forget(node_at(memory, min(row, memory.row) + gone + 1 + SIDE // 2, along))
    for gone in range(min(abs(column - memory.column), SIDE)):
        for along in range(SIDE):
            forget(node_at(memory, along, min(column, memory.column) + gone + 1 + SIDE // 2))
    memory.row, memory.column = row, column


@kernel
def note_step(memory: RollingMap, obs: Array, at: Places, action: Array) -> None:
    """Note where the robot is, what it has run into, and what it has reported."""
    is_report = Command.REPORT_H <= int(action[0]) - Move.WAIT.value <= Command.REPORT_O
    if is_report and round(obs[at.stopped] * STALL_TICKS) >= REPORT_TICKS:
        quarter = node_at(memory, *token_beside(memory))
        memory.reports += quarter.has_token
        quarter.is_reported |= quarter.has_token
        quarter.has_token = False

    row, column = round(obs[at.position + 1] / NODE_M), round(obs[at.position] / NODE_M)
    has_moved = row != memory.row or column != memory.column
    roll(memory, row, column)
    memory.facing = nearest_direction(obs[at.heading], obs[at.heading + 1])
    memory.steps += 1
    node = node_at(memory, row, column)
    if not node.visits:
        node.first_visit = memory.steps
        view(memory, row, column)
    if has_moved or not node.visits:
        node.visits = min(node.visits, 254) + 1
    node.last_visit = memory.steps

    ahead = node_at(memory, *neighbour(row, column, memory.facing))
    ahead.is_blocked |= obs[at.blocked] > 0 or obs[at.floor + HOLE] > 0
    if obs[at.floor + SWAMP]:  # only a tile's centre is slow, and the start is on one
        (ahead if (row | column) & 1 else node).is_swamp = True


@kernel
def token_beside(memory: RollingMap) -> tuple[int, int]:
    """Of the four quarters round the robot, the first that has a token, or else the last."""
    row = column = 0
    for corner in range(4):
        row, column = memory.row - (corner >> 1), memory.column - (corner & 1)
        if node_at(memory, row, column).has_token:
            break
    return row, column


@kernel
def is_new_pose(memory: RollingMap) -> bool:
    """The sensors read the same whenever the robot stands as before, so once is enough."""
    node = node_at(memory, memory.row, memory.column)
    is_new = not has_side(node.scanned, memory.facing)
    node.scanned |= side(memory.facing)
    return is_new


@kernel
def place_from(memory: RollingMap, ahead_m: float, left_m: float) -> tuple[float, float]:
    """A place on the robot, as a row and a column with their fractions."""
    down, across = neighbour(0, 0, memory.facing)
    ahead, right = ahead_m * (1 / NODE_M), -left_m * (1 / NODE_M)
    return memory.row + ahead * down + right * across, memory.column + ahead * across - right * down


@kernel
def view(memory: RollingMap, row: int, column: int) -> None:
    node = node_at(memory, row, column)
    is_new, node.is_viewed = not node.is_viewed, True
    for direction in range(4 * is_new):
        node_at(memory, *neighbour(row, column, direction)).borders_view = True
        list_news(memory, *neighbour(row, column, direction))


@kernel
def note_scan(rules: Rules, memory: RollingMap, lidar: Array, sight_m: float) -> None:
    """Add the lidar's walls, and note which of them and which nodes the cameras have seen."""
    beams, cos, sin = len(lidar), 1.0, 0.0
    turn_cos, turn_sin = math.cos(math.tau / beams), math.sin(math.tau / beams)
    for beam in range(beams):
        reach = float(lidar[beam])
        if reach < MAPPED_M:
            is_in_view = min(beam, beams - beam) <= CHECKED_TURN * beams
            row, column = place_from(memory, reach * cos, reach * sin)
            note_hit(memory, row, column, is_in_view and rules.min_token_range < reach < sight_m)
        cos, sin = cos * turn_cos - sin * turn_sin, sin * turn_cos + cos * turn_sin
    for index in range(len(IN_VIEW)):
        if lidar[round(IN_VIEW_TURNS[index] * beams) % beams] > IN_VIEW_M[index] + NODE_M / 2:
            ahead, right = IN_VIEW[index, 0], IN_VIEW[index, 1]
            view(memory, *node_from(memory.row, memory.column, memory.facing, ahead, right))


@kernel
def note_hit(memory: RollingMap, row: float, column: float, is_checked: bool) -> None:
    """A beam's end blocks the nearest node. Only the face of a straight wall counts as a wall."""
    near_row, near_column = math.floor(row + 0.5), math.floor(column + 0.5)
    node_at(memory, near_row, near_column).is_blocked = True
    down, across = abs(row - near_row), abs(column - near_column)
    if abs(min(down, across) - FACE) < FACE_ERROR and max(down, across) > FACE + FACE_ERROR:
        half_row, half_column = math.floor(2 * row), math.floor(2 * column)
        quarter = node_at(memory, half_row >> 1, half_column >> 1)
        fourth = 1 << (2 * (half_row & 1) + (half_column & 1))
        quarter.walls |= fourth
        quarter.checked |= fourth * is_checked
        list_news(memory, half_row >> 1, half_column >> 1)
