"""The table of flat actions, and how a default action is said in each other form."""

import math
from typing import Any

import numpy as np

from ...core.actions import run_on_rows
from ...core.jit import Job, kernel
from ...core.records import Array
from ..geometry.rink import meeting_point
from ..geometry.vectors import resized, scaled, squared_length
from ..observe.full import AT, motion, read_count, read_vector, row_at
from ..state import OVER_HERE, WORDS, Action, Rules
from .orders import (
    AIM,
    COMPASS,
    DIRECTIONS,
    KIND,
    LEVEL,
    LISTENER,
    PUSH_X,
    PUSH_Y,
    STRONGEST,
    TARGET,
    WORD,
    Aim,
)

FLAT_TARGETS, SOFT = 4, 5
FLAT_BY_NAME = {
    "NOTHING": (Action.NOTHING, 0, 0, 0),
    **{f"DASH_{aim}": (Action.DASH, aim, STRONGEST, 0) for aim in range(DIRECTIONS)},
    "DASH_TO_BALL": (Action.DASH, Aim.BALL, STRONGEST, 0),
    "DASH_TO_GOAL": (Action.DASH, Aim.GOAL, STRONGEST, 0),
    "COAST": (Action.DASH, 0, 0, 0),
    "THROW_AT_GOAL": (Action.THROW, Aim.GOAL, STRONGEST, 0),
    "KICK_AT_GOAL": (Action.KICK, Aim.GOAL, STRONGEST, 0),
    **{
        f"{name}_PASS_{rank}": (Action.THROW, Aim.TARGET, level, rank)
        for rank in range(1, FLAT_TARGETS + 1)
        for name, level in (("SOFT", SOFT), ("HARD", STRONGEST))
    },
    "CALL": (Action.SAY, 0, OVER_HERE, 0),
}
FLAT = np.array([*FLAT_BY_NAME.values()])


def as_flat(actions: Array) -> Array:
    """The row of `FLAT` that is most like each action, or 0 where none does its job."""
    kind, aim, level, target = actions.T
    is_pass = is_release(kind) & (aim == Aim.TARGET)
    rows = np.stack([kind, aim, np.full_like(level, STRONGEST), 0 * target], axis=1)
    rows[is_pass, KIND], rows[is_pass, TARGET] = Action.THROW, target[is_pass]
    rows[is_pass & (kind == Action.THROW) & (level <= SOFT), LEVEL] = SOFT
    rows[(kind == Action.DASH) & (2 * level < STRONGEST)] = Action.DASH, 0, 0, 0
    rows[kind == Action.SAY] = Action.SAY, 0, OVER_HERE, 0
    return (rows[:, None] == FLAT).all(axis=2).argmax(axis=1)


def as_vectors(actions: Array, obs: Array, rules: Array) -> Array:
    """The continuous actions that give the same orders."""
    vectors = np.zeros((len(actions), LISTENER + 1), np.float32, like=actions)
    run_on_rows(write_vectors, *_for_a_kernel(rules, obs, actions), vectors)
    return vectors


def with_near_targets(actions: Array, obs: Array, rules: Array, targets: int) -> Array:
    """Aim by the compass at a team-mate who is too far to name, and speak to the whole team."""
    arguments = _for_a_kernel(rules, obs, actions)
    run_on_rows(drop_far_targets, int(targets), *arguments)
    return arguments[-1]


def is_release(kind: Array) -> Array:
    return (kind == Action.THROW) | (kind == Action.KICK)


def _for_a_kernel(rules: Array, obs: Array, actions: Array) -> tuple[Array, Array, Array]:
    seen = obs.astype(np.float32, order="C", copy=False)
    return np.asarray(rules).reshape(1), seen, actions.astype(np.int64, order="C")


@kernel
def write_vectors(_: None, arguments: tuple[Any, ...], job: Job) -> None:
    rules, obs, actions, vectors = arguments
    for row in range(job.first, job.stop):
        action, vector, size = actions[row], vectors[row], read_count(obs[row], AT.sizes)
        vector[action[KIND]] = 1
        push = scaled(direction_of(rules[0], obs[row], action), action[LEVEL] / STRONGEST)
        vector[PUSH_X], vector[PUSH_Y] = push.real, push.imag
        listener = action[TARGET] if action[TARGET] < size else 0
        vector[WORD] = (2 * action[LEVEL] + 1) / WORDS - 1
        vector[LISTENER] = (2 * listener + 1) / size - 1


@kernel
def drop_far_targets(_: None, arguments: tuple[Any, ...], job: Job) -> None:
    targets, rules, obs, actions = arguments
    for row in range(job.first, job.stop):
        action = actions[row]
        if action[TARGET] > targets:
            if action[AIM] == Aim.TARGET:
                way = direction_of(rules[0], obs[row], action)
                turns = math.atan2(way.imag, way.real) / math.tau
                action[AIM] = round(turns * DIRECTIONS) % DIRECTIONS
            action[TARGET] = 0


@kernel
def direction_of(rules: Rules, obs: Array, action: Array) -> complex:
    """The unit vector along which an action aims, in the team's frame."""
    if action[AIM] < DIRECTIONS:
        return COMPASS[action[AIM]]
    if action[AIM] == Aim.TARGET:
        return resized(way_to_target(rules, obs, action), 1.0)
    return resized(read_vector(obs, AT.to_ball if action[AIM] == Aim.BALL else AT.to_goal), 1.0)


@kernel
def way_to_target(rules: Rules, obs: Array, action: Array) -> complex:
    here = motion(rules, obs, AT.body)[0]
    for mate in range(read_count(obs, AT.sizes)):
        if mate != read_count(obs, AT.number) and rank_of(rules, obs, mate) == action[TARGET]:
            place, velocity = motion(rules, obs, row_at(rules, False, mate))
            if action[KIND] == Action.DASH:
                return place - here
            speed = rules.throw_speed if action[KIND] == Action.THROW else rules.kick_speed
            return meeting_point(rules, place - here, velocity, speed * action[LEVEL] / STRONGEST)
    return 0j


@kernel
def rank_of(rules: Rules, obs: Array, mate: int) -> int:
    """1 for the nearest team-mate, 2 for the next, and so on. In a tie the lower number leads."""
    here, rank = motion(rules, obs, AT.body)[0], 1
    own = squared_length(motion(rules, obs, row_at(rules, False, mate))[0] - here)
    for other in range(read_count(obs, AT.sizes)):
        gap = squared_length(motion(rules, obs, row_at(rules, False, other))[0] - here)
        if other != read_count(obs, AT.number) and (gap < own or (gap == own and other < mate)):
            rank += 1
    return rank
