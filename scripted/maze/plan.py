"""Breadth-first search of the explorer's map, for the nearest place with something to do."""

from ...envs.core.jit import inline_kernel, kernel, lowest_bit
from ...envs.maze.geometry.grid import unsigned
from ...envs.maze.rules.referee import REACH_M
from ...envs.maze.state import COLUMN_STEP, NODE_M, ROW_STEP
from .mapping import is_in_front
from .memory import Goal, Ground, Mind, Wall, node_at, place_of

SURE_REACH_M = REACH_M - 1e-5
#: Off the grid, a token that no node reaches is approached straight from a node this near.
APPROACH_M = REACH_M + NODE_M
#: For each of the four cells across a node, the step to the node that it lies nearest.
NODE_BEYOND = (-1, 0, 0, 1)


@kernel
def search(mind: Mind, wanted: Goal, reach: float) -> bool:
    """Set the goal, its target and the route, if there is one to be reached.

    Like the observation's own ways, it tries ahead, then right, left and back.
    """
    brain, nodes, queue = mind.brain, mind.nodes, mind.queue
    queue[0, 0], queue[0, 1] = brain.row, brain.column
    nodes[brain.row, brain.column].back = 1
    done, count, is_found = 0, 1, False
    while done < count:
        row, column = int(queue[done, 0]), int(queue[done, 1])
        if wanted == Goal.WALL:
            is_found = find_wall(mind, row, column)
        else:
            is_found = find_prize(mind, row, column, reach)
        if is_found:
            trace_back(mind, row, column)
            break
        for turn in (0, 1, 3, 2):
            direction = (brain.facing + turn) & 3
            next_row, next_column = row + ROW_STEP[direction], column + COLUMN_STEP[direction]
            beyond = node_at(nodes, next_row, next_column)
            is_closed = node_at(nodes, row, column).closed >> direction & 1
            is_new = (beyond.ground >= Ground.PLAIN) & (beyond.back == 0) & (is_closed == 0)
            beyond.back += is_new * (1 + direction)  # a branch would often be mispredicted
            queue[unsigned(count), 0], queue[unsigned(count), 1] = next_row, next_column
            count += int(is_new)
        done += 1
    for slot in range(count):
        node_at(nodes, queue[slot, 0], queue[slot, 1]).back = 0
    return is_found


@inline_kernel
def trace_back(mind: Mind, row: int, column: int) -> None:
    brain, route = mind.brain, mind.route
    brain.route = 0
    while row != brain.row or column != brain.column:
        route[brain.route, 0], route[brain.route, 1] = row, column
        brain.route += 1
        direction = mind.nodes[row, column].back - 1
        row, column = row - ROW_STEP[direction], column - COLUMN_STEP[direction]


@inline_kernel
def find_prize(mind: Mind, row: int, column: int, reach: float) -> bool:
    """A token within `reach` of a node, or a new checkpoint on it."""
    brain, place = mind.brain, place_of(mind.walls, row, column)
    for index in range(brain.leads):
        lead = mind.leads[index]
        if lead.patience > 0 and is_in_front(lead, place, reach):
            brain.goal, brain.target, brain.subject = Goal.TOKEN, lead.place, index
            return True
    if mind.nodes[row, column].ground == Ground.CHECKPOINT:
        brain.goal, brain.target = Goal.CHECKPOINT, place
        return True
    return False


@inline_kernel
def find_wall(mind: Mind, row: int, column: int) -> bool:
    """A cell of the four quarter tiles round a node that may hold a face, and is not checked.

    The lidar has not met every face: one may also be wherever the next node is not open ground.
    """
    wanted = 0  # a bit for each cell
    for down in range(4):
        for across in range(4):
            wall = mind.walls[unsigned(2 * row + down - 2), unsigned(2 * column + across - 2)]
            beyond = node_at(mind.nodes, row + NODE_BEYOND[down], column + NODE_BEYOND[across])
            is_side = abs(NODE_BEYOND[down]) != abs(NODE_BEYOND[across])
            is_likely = (wall == Wall.NONE) & is_side & (beyond.ground <= Ground.BLOCKED)
            wanted |= int(is_likely | (wall == Wall.UNCHECKED)) << 4 * down + across
    if wanted:
        down, across = divmod(lowest_bit(wanted), 4)
        target = place_of(mind.walls, row + (down - 1.5) / 2, column + (across - 1.5) / 2)
        mind.brain.goal, mind.brain.target = Goal.WALL, target
    return wanted != 0
