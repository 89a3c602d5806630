"""`mapper`: fetch the tokens that it has seen, look at every wall, and be home in time."""

import math

from ....envs.core.jit import inline_kernel, kernel
from ....envs.core.records import Array
from ....envs.core.rng import Rng
from ....envs.maze.actions import FORWARD_TICKS, Command, Move
from ....envs.maze.observe.raw import RAW_AT, RAW_TOKENS_AT, TOKEN_SLOTS, TOKEN_VALUES, Places
from ....envs.maze.state import KINDS, NONE, TICK_S
from ..driving import is_heard, send
from ..memory import middle_of, place_of
from .survey import MapperMemory, Sign, find_way, node_near, survey

VIEW_M = 0.3
MOST_SIGNS = 64
SPARE_S = 6.0


@kernel
def act(memory: MapperMemory, obs: Array, action: Array, rng: Rng) -> None:
    state = memory.state
    perceive(memory, obs, RAW_AT)
    for slot in range(TOKEN_SLOTS):
        token = obs[RAW_TOKENS_AT + slot * TOKEN_VALUES :]
        if token[KINDS + 2]:
            offset = state.heading * complex(token[KINDS], -token[KINDS + 1]) * token[KINDS + 2]
            sign = memory.signs[sign_at(memory, state.place + offset, 1e-3)]
            sign.is_reported = False  # or it would not be listed
            for kind in range(KINDS):
                sign.doubts[kind] = 1 - token[kind]
    decide(memory, obs, RAW_AT, action)


@inline_kernel
def perceive(memory: MapperMemory, obs: Array, at: Places) -> None:
    """A report counts as made only if the robot has stood still, since a learner may be acting."""
    state = memory.state
    if state.reporting != NONE and not obs[at.wheels] and not obs[at.blocked]:
        memory.signs[state.reporting].is_reported = state.has_reported = True
    state.reporting = NONE
    survey(memory, obs, at)


@kernel
def sign_at(memory: MapperMemory, place: complex, within_m: float) -> int:
    """The sign that it knows at a place, or else a new one. In a full table, the furthest goes."""
    state, index, furthest = memory.state, 0, 0.0
    for known in range(state.signs):
        gap = abs(memory.signs[known].place - place)
        if gap < within_m:
            return known
        if gap > furthest:
            index, furthest = known, gap
    if state.signs < len(memory.signs):
        index, state.signs = state.signs, state.signs + 1
    sign = memory.signs[index]
    sign.place, sign.clarity, sign.is_reported = place, 0.0, False
    for kind in range(KINDS):
        sign.doubts[kind] = 0.0
    return index


@inline_kernel
def node_before(memory: MapperMemory, sign: Sign) -> tuple[int, int]:
    """The nearest node to a sign on which the robot fits."""
    (top, first), (rows, columns) = node_near(memory.walls, sign.place), memory.is_viewed.shape
    best, least = (top, first), math.inf
    for row in range(max(top - 1, 0), min(top + 2, rows)):
        for column in range(max(first - 1, 0), min(first + 2, columns)):
            gap = abs(place_of(memory.walls, row, column) - sign.place)
            if gap < least and not memory.is_blocked[2 * row, 2 * column]:
                best, least = (row, column), gap
    return best


@kernel
def decide(memory: MapperMemory, obs: Array, at: Places, action: Array) -> None:
    state, priors = memory.state, memory.priors
    way_home, moves_home = find_way(memory, middle_of(memory.walls))
    left_s = obs[at.clock] * priors.duration_s - moves_home * FORWARD_TICKS * TICK_S
    state.is_leaving |= state.has_reported and left_s < SPARE_S
    for index in range(0 if state.is_leaving else state.signs):
        sign = memory.signs[index]
        if not sign.is_reported:
            move, moves = find_way(memory, node_before(memory, sign))
            if moves > 0:
                action[0] = move
                return
            if moves == 0:
                report(memory, obs[at.stopped], index, action)
                return
    move, moves = (NONE, NONE) if state.is_leaving else find_way(memory, (NONE, NONE))
    if moves > 0:
        action[0] = move
    elif moves_home > 0:
        action[0] = way_home
    elif moves_home == 0 and state.has_reported:
        send(priors, action, Command.EXIT.value)
    else:
        action[0] = Move.LEFT.value  # standing still is fined


@inline_kernel
def report(memory: MapperMemory, stopped: float, index: int, action: Array) -> None:
    doubts, kind = memory.signs[index].doubts, 0
    for other in range(KINDS):
        kind = other if doubts[other] < doubts[kind] else kind
    if is_heard(memory.priors, stopped):
        memory.state.reporting = index
        send(memory.priors, action, Command.REPORT_H.value + kind)
    else:
        send(memory.priors, action, Command.NONE.value)
