"""The table of flat actions, and how a default action is said in each other form."""

import math
from typing import Any

import numpy as np

from ...core.records import Array
from ..config import MAX_TEAM_SIZE
from ..geometry.rink import meeting_point
from ..observe.full import AT, motion, read_count, read_vector, row_at
from ..state import OVER_HERE, WORDS, Action, Rules
from .orders import (
    ACTIONS,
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


def as_vectors(actions: Array, obs: Array, rules: Rules) -> Array:
    """The continuous actions that give the same orders."""
    vectors = np.zeros((len(actions), LISTENER + 1), np.float32)
    vectors[:, :ACTIONS] = np.eye(ACTIONS)[actions[:, KIND]]
    pushes = COMPASS[actions[:, AIM] % DIRECTIONS]
    for row in np.flatnonzero(actions[:, AIM] >= DIRECTIONS):
        pushes[row] = _direction(actions[row], obs[row], rules)
    pushes *= actions[:, LEVEL] / STRONGEST
    vectors[:, PUSH_X], vectors[:, PUSH_Y] = pushes.real, pushes.imag
    sizes = np.rint(obs[:, AT.sizes] * MAX_TEAM_SIZE)
    listeners = np.where(actions[:, TARGET] < sizes, actions[:, TARGET], 0)
    vectors[:, WORD] = (2 * actions[:, LEVEL] + 1) / WORDS - 1
    vectors[:, LISTENER] = (2 * listeners + 1) / sizes - 1
    return vectors


def with_near_targets(actions: Array, obs: Array, rules: Rules, targets: int) -> Array:
    """Aim by the compass at a team-mate who is too far to name, and speak to the whole team."""
    actions = actions.copy()
    for row in np.flatnonzero(actions[:, TARGET] > targets):
        if actions[row, AIM] == Aim.TARGET:
            turns = np.angle(_direction(actions[row], obs[row], rules)) / math.tau
            actions[row, AIM] = round(turns * DIRECTIONS) % DIRECTIONS
        actions[row, TARGET] = 0
    return actions


def is_release(kind: Array) -> Array:
    return (kind == Action.THROW) | (kind == Action.KICK)


def _direction(action: Any, obs: Array, rules: Rules) -> complex:
    """The unit vector towards the ball, the goal or the target, in the team's frame."""
    if action[AIM] == Aim.TARGET:
        way = _way_to_target(action, obs, rules)
    else:
        way = read_vector(obs, AT.to_ball if action[AIM] == Aim.BALL else AT.to_goal)
    return way / abs(way) if way else 0j


def _way_to_target(action: Any, obs: Array, rules: Rules) -> complex:
    here, number = motion(rules, obs, AT.body)[0], read_count(obs, AT.number)
    others = [other for other in range(read_count(obs, AT.sizes)) if other != number]
    mates = [motion(rules, obs, row_at(rules, False, other)) for other in others]
    if not 0 < action[TARGET] <= len(mates):
        return 0j
    place, velocity = sorted(mates, key=lambda mate: abs(mate[0] - here))[action[TARGET] - 1]
    if action[KIND] == Action.DASH:
        return place - here
    speed = rules.throw_speed if action[KIND] == Action.THROW else rules.kick_speed
    return meeting_point(rules, place - here, velocity, speed * action[LEVEL] / STRONGEST)
