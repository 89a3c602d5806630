"""Breadth-first search of the explorer's map, for the nearest place with something to do."""

from ...envs.core import search
from ...envs.core.jit import inline_kernel, kernel
from ...envs.maze.geometry.grid import has_side, neighbour, opposite, turned_right, unsigned
from ...envs.maze.state import SEARCH_TURNS
from .mapping import is_in_front
from .memory import Goal, Ground, Memory, Wall, node_at, place_of

#: For each of the four cells across a node, the step to the node that it lies nearest.
NODE_BEYOND = (-1, 0, 0, 1)


@kernel
def plan_route(memory: Memory, wanted: Goal, reach: float) -> bool:
    """Set the goal, its target and the route to it. Return whether one can be reached.

    Like the ways in the observation, it tries ahead, then right, left and back.
    """
    state, nodes, queue = memory.state, memory.nodes, memory.queue
    search.clear(queue)
    search.push(queue, search.cell(state.row, state.column))
    node_at(nodes, state.row, state.column).is_reached = True
    is_found = False
    while not search.is_empty(queue):
        row, column = search.row_and_column(search.pop(queue))
        if wanted == Goal.WALL:
            is_found = find_wall(memory, row, column)
        elif wanted == Goal.CONTACT:
            is_found = node_at(nodes, row, column).ground == Ground.CONTACT
        else:
            is_found = find_token_or_checkpoint(memory, row, column, reach)
        if is_found:
            trace_back(memory, row, column)
            break
        closed = node_at(nodes, row, column).closed
        for turn in SEARCH_TURNS:
            direction = turned_right(state.facing, turn)
            next_row, next_column = neighbour(row, column, direction)
            beyond = node_at(nodes, next_row, next_column)
            is_open = beyond.ground >= Ground.PLAIN and not has_side(closed, direction)
            if is_open and not beyond.is_reached:
                beyond.is_reached, beyond.way_in = True, direction
                search.push(queue, search.cell(next_row, next_column))
    for item in search.pushed(queue):
        row, column = search.row_and_column(item)
        node_at(nodes, row, column).is_reached = False
    return is_found


@inline_kernel
def trace_back(memory: Memory, row: int, column: int) -> None:
    state, route = memory.state, memory.route
    state.route = 0
    while row != state.row or column != state.column:
        route[state.route, 0], route[state.route, 1] = row, column
        state.route += 1
        row, column = neighbour(row, column, opposite(memory.nodes[row, column].way_in))


@inline_kernel
def find_token_or_checkpoint(memory: Memory, row: int, column: int, reach: float) -> bool:
    """Aim for a token within `reach` of a node, or a new checkpoint on it, if there is one."""
    state, place = memory.state, place_of(memory.walls, row, column)
    for index in range(state.tokens):
        token = memory.tokens[index]
        if token.patience > 0 and is_in_front(token, place, reach):
            state.goal, state.target, state.token_index = Goal.TOKEN, token.place, index
            return True
    if memory.nodes[row, column].ground == Ground.CHECKPOINT:
        state.goal, state.target = Goal.CHECKPOINT, place
        return True
    return False


@inline_kernel
def find_wall(memory: Memory, row: int, column: int) -> bool:
    """Aim for one of the 4 × 4 cells round a node that may hold an unchecked face, if any does.

    The lidar has not met every face: one may also be wherever the next node is not open ground.
    """
    for down in range(4):
        for across in range(4):
            wall = memory.walls[unsigned(2 * row + down - 2), unsigned(2 * column + across - 2)]
            beyond = node_at(memory.nodes, row + NODE_BEYOND[down], column + NODE_BEYOND[across])
            is_beside = abs(NODE_BEYOND[down]) != abs(NODE_BEYOND[across])  # not at a corner
            is_likely = (wall == Wall.NONE) & is_beside & (beyond.ground <= Ground.BLOCKED)
            if is_likely | (wall == Wall.UNCHECKED):
                target = place_of(memory.walls, row + (down - 1.5) / 2, column + (across - 1.5) / 2)
                memory.state.goal, memory.state.target = Goal.WALL, target
                return True
    return False
