"""From an observation to the explorer's map. Nothing here assumes that its advice was followed."""

import math

import numpy as np

from ...envs.core.jit import inline_kernel, kernel
from ...envs.core.records import Array, Table
from ...envs.maze.geometry.grid import nearest_direction, unsigned
from ...envs.maze.observe import AT, TOKEN_SLOTS, TOKEN_VALUES
from ...envs.maze.rules.referee import REACH_M
from ...envs.maze.sensors.rig import CAMERA_PLACES, VIEW_COS
from ...envs.maze.sensors.robot_map import MARGIN
from ...envs.maze.sensors.senses import TOKEN_RANGE_M
from ...envs.maze.state import COLUMN_STEP, KINDS, NODE_M, NONE, ROW_STEP
from .driving import BLOCKED, GROUND, UNSEEN, kind_in_reach, patch_at
from .memory import (
    BORDER,
    Brain,
    Goal,
    Ground,
    Lead,
    Mind,
    Node,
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
#: By a cell of the patch: whether it is blocked, whether unseen, and 1 + its ground.
GROUNDS = np.array(
    [
        [[Ground.SWAMP, Ground.PLAIN, Ground.CHECKPOINT], [Ground.UNKNOWN] * 3],
        [[Ground.HOLE, Ground.BLOCKED, Ground.BLOCKED]] * 2,
    ]
)


@inline_kernel
def perceive(mind: Mind, obs: Array) -> None:
    brain = mind.brain
    has_moved = locate(brain, mind.walls, mind.route, obs)
    if has_moved:
        copy_patch(brain, mind.nodes, obs)
    if has_moved and brain.is_thorough:
        note_walls(brain, mind.walls, obs[AT.lidar : AT.lidar + mind.lore.beams])
    note_tokens(brain, mind.leads, obs)


@inline_kernel
def locate(brain: Brain, walls: Array, route: Array, obs: Array) -> bool:
    """Return whether it is at another node or eighth of a turn, and so may see something new.

    It takes the patch's centre and top from the observation, so that no tie can part them.
    """
    brain.place = complex(obs[AT.position], obs[AT.position + 1])
    brain.heading = complex(obs[AT.heading], obs[AT.heading + 1])
    node = brain.place * (1 / NODE_M) + from_robot(brain, obs[AT.node], obs[AT.node + 1])
    middle_row, middle_column = middle_of(walls)
    row = min(max(middle_row + round(node.imag), BORDER), 2 * middle_row - BORDER)
    column = min(max(middle_column + round(node.real), BORDER), 2 * middle_column - BORDER)
    top = from_robot(brain, 1.0, obs[AT.patch_turn])
    facing = nearest_direction(top.real, top.imag)
    is_elsewhere = row != brain.row or column != brain.column or facing != brain.facing
    keeps_route = brain.goal == Goal.WALL and follow_route(brain, route, row, column)
    has_swung = brain.is_right_of_top != (obs[AT.patch_turn] > 0)
    brain.row, brain.column, brain.facing = row, column, facing
    brain.is_right_of_top = obs[AT.patch_turn] > 0
    brain.is_stale |= is_elsewhere and not keeps_route
    if obs[AT.way_home + 2]:
        brain.safe_place = place_of(walls, row, column)
    return is_elsewhere or has_swung


@inline_kernel
def follow_route(brain: Brain, route: Array, row: int, column: int) -> bool:
    """Return whether the robot has stayed at its node, or has come to the route's next."""
    if brain.route and route[brain.route - 1, 0] == row and route[brain.route - 1, 1] == column:
        brain.route -= 1
        return True
    return row == brain.row and column == brain.column


@inline_kernel
def ground_in_patch(obs: Array, ahead: int, right: int) -> int:
    ground = patch_at(obs, ahead, right, GROUND)
    is_blocked = patch_at(obs, ahead, right, BLOCKED) > 0
    is_unseen = patch_at(obs, ahead, right, UNSEEN) > 0
    return GROUNDS[int(is_blocked), int(is_unseen), unsigned(1 + (ground > 0) - (ground < 0))]


@kernel
def copy_patch(brain: Brain, nodes: Table[Node], obs: Array) -> None:
    row, column, facing = brain.row, brain.column, brain.facing
    down, across = ROW_STEP[facing], COLUMN_STEP[facing]
    for ahead in range(-MARGIN, MARGIN + 1):
        for right in range(-MARGIN, MARGIN + 1):
            node = node_at(
                nodes, row + ahead * down + right * across, column + ahead * across - right * down
            )
            ground = ground_in_patch(obs, ahead, right)
            if ground != node.ground:
                brain.checkpoints += ground == Ground.CHECKPOINT
                brain.checkpoints -= node.ground == Ground.CHECKPOINT
                brain.swamps += ground == Ground.SWAMP
                node.ground, brain.is_stale = ground, True
    here, beyond = nodes[row, column], nodes[row + down, column + across]
    if not obs[AT.way_ahead] and not here.closed >> facing & 1:
        here.closed |= 1 << facing
        beyond.closed |= 1 << (facing ^ 2)
        brain.is_stale |= beyond.ground >= Ground.PLAIN


@inline_kernel
def length(vector: complex) -> float:
    """`abs` guards against overflow, which is slow."""
    return math.sqrt(vector.real * vector.real + vector.imag * vector.imag)


@inline_kernel
def is_in_front(lead: Lead, place: complex, reach: float) -> bool:
    offset = place - lead.place
    return length(offset) <= reach and (offset * lead.facing.conjugate()).real > SAME_M


@kernel
def note_tokens(brain: Brain, leads: Table[Lead], obs: Array) -> None:
    """A token in view faces the robot, more or less. Only the nearest is known exactly."""
    nearest = math.inf
    if obs[AT.remembered + 2] or obs[AT.remembered + 3]:
        offset = from_robot(brain, obs[AT.remembered], obs[AT.remembered + 1]) * TOKEN_RANGE_M
        facing = from_robot(brain, obs[AT.remembered + 2], obs[AT.remembered + 3])
        add_lead(brain, leads, brain.place + offset, facing, True)
        nearest = length(offset)
    for slot in range(TOKEN_SLOTS):
        at = AT.tokens + slot * TOKEN_VALUES + KINDS
        if obs[at + 2]:
            direction = from_robot(brain, obs[at], obs[at + 1])
            add_lead(brain, leads, brain.place + direction * obs[at + 2], -direction, False)
    if brain.could_report:
        drop_reported(brain, leads, nearest)
    brain.could_report = kind_in_reach(obs) != NONE


@inline_kernel
def drop_reported(brain: Brain, leads: Table[Lead], nearest: float) -> None:
    """A token within reach, and nearer than the nearest unreported one, has been reported."""
    for index in range(brain.leads - 1, -1, -1):
        if is_in_front(leads[index], brain.place, min(REACH_M + SAME_M, nearest - ROUNDING_M)):
            brain.leads -= 1
            leads[index] = leads[brain.leads]
            brain.is_stale = True


@kernel
def add_lead(
    brain: Brain, leads: Table[Lead], place: complex, facing: complex, is_exact: bool
) -> None:
    """When there is no room, it takes the place of the furthest."""
    slot = 0
    for index in range(brain.leads):
        lead = leads[index]
        if length(lead.place - place) < SAME_M:
            if is_exact and length(lead.facing - facing) > SAME_M:
                lead.facing, brain.is_stale = facing, True
            return
        if length(lead.place - place) > length(leads[slot].place - place):
            slot = index
    if brain.leads < len(leads):
        slot = brain.leads
        brain.leads += 1
    leads[slot].place, leads[slot].facing, leads[slot].patience = place, facing, PATIENCE
    brain.is_stale = True


@kernel
def note_walls(brain: Brain, walls: Array, lidar: Array) -> None:
    """A token shows only from its front, so a wall that is mapped may still hide one."""
    angle = 2 * math.pi / len(lidar)
    beam, turn = 1 + 0j, complex(math.cos(angle), math.sin(angle))  # as ahead + left i
    for distance in lidar:
        ahead, left = beam.real * distance, beam.imag * distance
        depth = ahead - CAMERA_AHEAD_M
        is_in_view = (depth > 0) & (abs(left) - CAMERA_ASIDE_M < depth * VIEW_SLOPE)
        cell = cell_at(walls, brain.place + from_robot(brain, ahead, left))
        is_near = distance < TOKEN_RANGE_M  # a branch here would often be mispredicted
        walls[cell] = max(walls[cell], is_near * (Wall.UNCHECKED.value + is_in_view))
        beam *= turn
