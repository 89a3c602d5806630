"""Updates the explorer's map from an observation. It never assumes that its action was played."""

import math

from ...envs.core.jit import inline_kernel, kernel
from ...envs.core.records import Array, Table
from ...envs.maze.geometry.grid import (
    has_side,
    nearest_direction,
    neighbour,
    node_from,
    opposite,
    side,
)
from ...envs.maze.observe.raw import TOKEN_SLOTS, TOKEN_VALUES
from ...envs.maze.observe.sensors import AT
from ...envs.maze.sensors.rig import CAMERA_PLACES, TOKEN_RANGE_M, VIEW_COS
from ...envs.maze.sensors.robot_map import BLOCKED, GROUND, MARGIN, UNSEEN
from ...envs.maze.state import KINDS, NODE_M, NONE
from .driving import kind_in_reach, patch_at
from .memory import (
    BORDER,
    ExplorerState,
    Goal,
    Ground,
    Memory,
    Node,
    SeenToken,
    Wall,
    cell_at,
    from_robot,
    middle_of,
    node_at,
    place_of,
)

SAME_M = 0.002  # two sightings this close are of one token
ROUNDING_M = 1e-4
PATIENCE = 40
CAMERA_AHEAD_M, CAMERA_ASIDE_M = CAMERA_PLACES[0].tolist()
VIEW_SLOPE = math.tan(math.acos(VIEW_COS))


@inline_kernel
def perceive(memory: Memory, obs: Array) -> None:
    state = memory.state
    has_moved = locate(state, memory.walls, memory.route, obs)
    if has_moved:
        copy_patch(state, memory.nodes, obs)
    if has_moved and state.is_thorough:
        note_walls(state, memory.walls, obs[AT.lidar : AT.lidar + memory.priors.beams])
    note_tokens(state, memory.tokens, obs, memory.priors.reach_m)


@inline_kernel
def locate(state: ExplorerState, walls: Array, route: Array, obs: Array) -> bool:
    """Return whether it is at another node or eighth of a turn, and so may see something new.

    The patch's centre and top are read from the observation, since working them out again might
    break a tie the other way.
    """
    state.place = complex(obs[AT.position], obs[AT.position + 1])
    state.heading = complex(obs[AT.heading], obs[AT.heading + 1])
    node = state.place * (1 / NODE_M) + from_robot(state, obs[AT.node], obs[AT.node + 1])
    middle_row, middle_column = middle_of(walls)
    row = min(max(middle_row + round(node.imag), BORDER), 2 * middle_row - BORDER)
    column = min(max(middle_column + round(node.real), BORDER), 2 * middle_column - BORDER)
    top = from_robot(state, 1.0, obs[AT.patch_turn])
    facing = nearest_direction(top.real, top.imag)
    is_elsewhere = row != state.row or column != state.column or facing != state.facing
    keeps_route = state.goal == Goal.WALL and follow_route(state, route, row, column)
    has_swung = state.is_right_of_top != (obs[AT.patch_turn] > 0)
    state.row, state.column, state.facing = row, column, facing
    state.is_right_of_top = obs[AT.patch_turn] > 0
    state.needs_plan |= is_elsewhere and not keeps_route
    if obs[AT.way_home + 2]:
        state.safe_place = place_of(walls, row, column)
    return is_elsewhere or has_swung


@inline_kernel
def follow_route(state: ExplorerState, route: Array, row: int, column: int) -> bool:
    """Return whether the robot has stayed at its node, or has come to the route's next."""
    if state.route and route[state.route - 1, 0] == row and route[state.route - 1, 1] == column:
        state.route -= 1
        return True
    return row == state.row and column == state.column


@inline_kernel
def ground_in_patch(obs: Array, ahead: int, right: int) -> int:
    """Read a node of the observed patch as a `Ground`."""
    ground = patch_at(obs, ahead, right, GROUND)
    if patch_at(obs, ahead, right, BLOCKED) > 0:
        return Ground.HOLE.value if ground < 0 else Ground.BLOCKED.value
    if patch_at(obs, ahead, right, UNSEEN) > 0:
        return Ground.UNKNOWN.value
    if ground < 0:
        return Ground.SWAMP.value
    if ground == 1:
        return Ground.CHECKPOINT.value
    return Ground.CONTACT.value if ground > 0 else Ground.PLAIN.value


@kernel
def copy_patch(state: ExplorerState, nodes: Table[Node], obs: Array) -> None:
    row, column, facing = state.row, state.column, state.facing
    for ahead in range(-MARGIN, MARGIN + 1):
        for right in range(-MARGIN, MARGIN + 1):
            near_row, near_column = node_from(row, column, facing, ahead, right)
            node = node_at(nodes, near_row, near_column)
            ground = ground_in_patch(obs, ahead, right)
            if ground != node.ground:
                state.checkpoints += ground == Ground.CHECKPOINT
                state.checkpoints -= node.ground == Ground.CHECKPOINT
                state.swamps += ground == Ground.SWAMP
                node.ground, state.needs_plan = ground, True
    here, beyond = nodes[row, column], nodes[neighbour(row, column, facing)]
    if not obs[AT.way_ahead] and not has_side(here.closed, facing):
        here.closed |= side(facing)
        beyond.closed |= side(opposite(facing))
        state.needs_plan |= beyond.ground >= Ground.PLAIN


@inline_kernel
def length(vector: complex) -> float:
    """Like `abs`, but without its guard against overflow, which is slow."""
    return math.sqrt(vector.real * vector.real + vector.imag * vector.imag)


@inline_kernel
def is_in_front(token: SeenToken, place: complex, reach: float) -> bool:
    offset = place - token.place
    return length(offset) <= reach and (offset * token.facing.conjugate()).real > SAME_M


@kernel
def note_tokens(state: ExplorerState, tokens: Table[SeenToken], obs: Array, reach_m: float) -> None:
    """Remember the tokens in view. Only the nearest one's facing is known: the rest face us."""
    nearest = math.inf
    if obs[AT.remembered + 2] or obs[AT.remembered + 3]:
        offset = from_robot(state, obs[AT.remembered], obs[AT.remembered + 1]) * TOKEN_RANGE_M
        facing = from_robot(state, obs[AT.remembered + 2], obs[AT.remembered + 3])
        add_token(state, tokens, state.place + offset, facing, True)
        nearest = length(offset)
    for slot in range(TOKEN_SLOTS):
        at = AT.tokens + slot * TOKEN_VALUES + KINDS
        if obs[at + 2]:
            direction = from_robot(state, obs[at], obs[at + 1])
            add_token(state, tokens, state.place + direction * obs[at + 2], -direction, False)
    if state.could_report:
        drop_reported(state, tokens, min(reach_m + SAME_M, nearest - ROUNDING_M))
    state.could_report = kind_in_reach(obs) != NONE


@inline_kernel
def drop_reported(state: ExplorerState, tokens: Table[SeenToken], within: float) -> None:
    """Forget each token so near that the observation would show it, if it were unreported."""
    for index in range(state.tokens - 1, -1, -1):
        if is_in_front(tokens[index], state.place, within):
            state.tokens -= 1
            tokens[index] = tokens[state.tokens]
            state.needs_plan = True


@kernel
def add_token(
    state: ExplorerState, tokens: Table[SeenToken], place: complex, facing: complex, is_exact: bool
) -> None:
    """Remember a token. When there is no room, it replaces the one furthest from it."""
    slot = 0
    for index in range(state.tokens):
        token = tokens[index]
        if length(token.place - place) < SAME_M:
            if is_exact and length(token.facing - facing) > SAME_M:
                token.facing, state.needs_plan = facing, True
            return
        if length(token.place - place) > length(tokens[slot].place - place):
            slot = index
    if state.tokens < len(tokens):
        slot = state.tokens
        state.tokens += 1
    tokens[slot].place, tokens[slot].facing, tokens[slot].patience = place, facing, PATIENCE
    state.needs_plan = True


@kernel
def note_walls(state: ExplorerState, walls: Array, lidar: Array) -> None:
    """Note the faces that the lidar meets. Any that no camera has viewed may hide a token."""
    angle = 2 * math.pi / len(lidar)
    beam, turn = 1 + 0j, complex(math.cos(angle), math.sin(angle))  # as ahead + left i
    for distance in lidar:
        ahead, left = beam.real * distance, beam.imag * distance
        depth = ahead - CAMERA_AHEAD_M
        is_in_view = (depth > 0) & (abs(left) - CAMERA_ASIDE_M < depth * VIEW_SLOPE)
        cell = cell_at(walls, state.place + from_robot(state, ahead, left))
        wall = Wall.CHECKED.value if is_in_view else Wall.UNCHECKED.value
        walls[cell] = max(walls[cell], wall if distance < TOKEN_RANGE_M else Wall.NONE.value)
        beam *= turn
