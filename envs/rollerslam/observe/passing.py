"""The features `passing`: those of `rink`, and the geometry of catches, passes and shots.

Each supposes that every player keeps its velocity. `solo` is the same with no team-mate in sight.
Stored policies take these values, so what they are and their order never change.
"""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from ...core.features import FeatureForm
from ...core.jit import kernel
from ...core.layout import Field, Layout
from ...core.records import Array
from ..actions.conversion import FLAT_TARGETS
from ..geometry.rink import GOAL_WIDTH_M, flight_time, is_in_goal_area, loft_m, meeting_point
from ..geometry.vectors import closest_approach, dot, length, resized, scaled, squared_length
from ..state import Rules
from .features import (
    AHEAD_S,
    NEAR_M,
    bearings,
    direction,
    features_layout,
    nearness,
    next_row,
    opponents_at,
    write_bearing,
    write_rink,
)
from .full import (
    AT,
    COLUMNS,
    HAS_BALL,
    POSITION,
    VELOCITY,
    motion,
    read_vector,
    seems_down,
    write_vector,
)

SPOTS = 3  # the ball as it passes nearest, the ball later, and the own goal
LATER_S = 1.5
SOONEST_S = 0.1
CLOSE_M = 2.0  # an opponent who comes this near gives half of the most pressure
RECEIVERS = (FLAT_TARGETS,)


def passing_layout(rink: Layout) -> Layout:
    things = f"the ball as it passes nearest, the ball in {LATER_S:g} s, and the own goal"
    return Layout(
        np.float32,
        **rink.fields,
        **bearings("spot", things, SPOTS),
        meeting=Field(f"When the ball passes nearest, over {LATER_S:g} s."),
        attack=Field("The way that the ball's owner must take it to score.", (2,), -1),
        pressure=Field(f"With the ball: how near an opponent comes within {AHEAD_S:g} s.", high=2),
        shot_width=Field("If a shot would count: the angle that the goal fills, doubled.", high=2),
        shot_lane=Field("If a shot would count: how open a kick's lane is.", low=-1),
        own_lane=Field("If a team-mate carries: how open a throw to this player is.", low=-1),
        own_gain=Field("The ground that such a throw gains, squashed.", low=-1),
        pass_lane=Field(
            "With the ball: how open a throw to each of the nearest team-mates is.", RECEIVERS, -1
        ),
        pass_gain=Field("The ground that each gains, squashed.", RECEIVERS, -1),
        pass_nearness=Field("The nearness of the place where each arrives.", RECEIVERS, high=2),
        pass_pressure=Field("How near an opponent then is to that place.", RECEIVERS, high=2),
    )


TO = passing_layout(features_layout(1)).starts()


def passing_features(rink: FeatureForm) -> dict[str, FeatureForm]:
    passing = replace(rink, layout=passing_layout(rink.layout), extract=extract_passing)
    return {"passing": passing, "solo": replace(passing, extract=extract_solo)}


@kernel
def extract_passing(rules: Rules, memory: Any, obs: Array, features: Array) -> None:
    write_passing(rules, obs, obs[AT.team : opponents_at(obs)], features)


@kernel
def extract_solo(rules: Rules, memory: Any, obs: Array, features: Array) -> None:
    write_passing(rules, obs, obs[:0], features)


@kernel
def write_passing(rules: Rules, obs: Array, mates: Array, features: Array) -> None:
    """Write all of the features. Of the own team, they show only the rows `mates`."""
    write_rink(rules, obs, mates, features)
    features[TO.pressure :] = 0
    here, velocity = motion(rules, obs, AT.body)
    ball = scaled(read_vector(obs, AT.ball + POSITION), rules.unit_m)
    write_spots(rules, obs, here, velocity, ball, features)
    attack, opponents = way_to_score(rules, obs, ball), obs[opponents_at(obs) :]
    write_vector(features, TO.attack, attack)
    if obs[AT.body + HAS_BALL] > 0:
        features[TO.pressure] = pressure_on(rules, opponents, here, velocity, 0.0)
        write_passes(rules, mates, opponents, here, attack, features)
        if obs[AT.may_score] > 0 and not is_in_goal_area(rules, here):
            way = rules.goal_x - here
            angle = GOAL_WIDTH_M * abs(direction(way).real) * nearness(way) / NEAR_M
            features[TO.shot_width] = min(2 * angle, 2.0)
            features[TO.shot_lane] = openness(rules, opponents, here, way, rules.kick_speed)
    elif obs[AT.carrying] > 0:
        way = meeting_point(rules, here - ball, velocity, rules.throw_speed)
        features[TO.own_lane] = openness(rules, opponents, ball, way, rules.throw_speed)
        features[TO.own_gain] = gain(way, attack)


@kernel
def write_spots(
    rules: Rules, obs: Array, here: complex, velocity: complex, ball: complex, features: Array
) -> None:
    """Write where and when the ball passes nearest, where it is later, and the own goal."""
    pace = scaled(read_vector(obs, AT.ball + VELOCITY), rules.ball_unit_speed)
    is_free = obs[AT.carrying] + obs[AT.carrying + 1] == 0
    friction, closing = rules.friction if is_free else 0.0, pace - velocity
    seconds = -dot(ball - here, closing) / max(squared_length(closing), 1e-9)
    seconds = min(max(seconds, SOONEST_S), LATER_S)
    spots = (
        ball + rolled(pace, friction, seconds) - scaled(velocity, seconds),
        ball + rolled(pace, friction, LATER_S) - scaled(velocity, LATER_S),
        complex(-rules.goal_x, 0),
    )
    for spot in range(SPOTS):
        write_bearing(features[TO.spot_direction :], SPOTS, spot, spots[spot] - here)
    features[TO.meeting] = seconds / LATER_S


@kernel
def rolled(velocity: complex, friction: float, seconds: float) -> complex:
    """How far a ball goes in some time."""
    speed = length(velocity)
    if friction * seconds > speed:
        seconds = speed / friction
    return resized(velocity, seconds * (speed - friction * seconds / 2))


@kernel
def way_to_score(rules: Rules, obs: Array, ball: complex) -> complex:
    """The direction from the ball to its owner's far goal or, after a score, back down the rink."""
    slot = 1 if obs[AT.owner + 1] > 0 else 0
    forward = 1.0 - 2.0 * slot
    if obs[AT.may_score + slot] > 0:
        return direction(forward * rules.goal_x - ball)
    return complex(-forward, 0)


@kernel
def write_passes(
    rules: Rules, mates: Array, opponents: Array, here: complex, attack: complex, features: Array
) -> None:
    """Describe the strongest throw to each of the nearest team-mates, as an action would aim it."""
    at = -1
    for rank in range(FLAT_TARGETS):
        at = next_row(rules, mates, here, at)
        if at < 0:
            break
        place, pace = motion(rules, mates, at)
        if seems_down(rules, pace):
            features[TO.pass_lane + rank] = -1
            continue
        way = meeting_point(rules, place - here, pace, rules.throw_speed)
        seconds = flight_time(rules, length(way), rules.throw_speed)
        features[TO.pass_lane + rank] = openness(rules, opponents, here, way, rules.throw_speed)
        features[TO.pass_gain + rank] = gain(way, attack)
        features[TO.pass_nearness + rank] = nearness(way)
        features[TO.pass_pressure + rank] = pressure_on(rules, opponents, here + way, pace, seconds)


@kernel
def gain(way: complex, attack: complex) -> float:
    return math.tanh(dot(way, attack) / (2 * NEAR_M))


@kernel
def openness(rules: Rules, opponents: Array, start: complex, way: complex, speed: float) -> float:
    """How hard the best placed opponent must dash to get in a ball's way.

    It is -1 if one need not dash at all, 0 for the strongest dash, and 1 with no opponent.
    """
    course, distance, least = resized(way, 1.0), length(way), math.inf
    for at in range(0, len(opponents), COLUMNS):
        place, pace = motion(rules, opponents, at)
        if place != 0 and not seems_down(rules, pace):
            along = dot(course, place + scaled(pace, AHEAD_S / 2) - start)
            along = min(max(along, loft_m(rules, speed)), distance)
            seconds = max(flight_time(rules, along, speed), SOONEST_S)
            gap = length(place + scaled(pace, seconds) - start - scaled(course, along))
            least = min(least, 2 * max(gap - rules.reach_m, 0.0) / seconds**2)
    return 1 - 2 * rules.acceleration / (rules.acceleration + least)


@kernel
def pressure_on(
    rules: Rules, opponents: Array, point: complex, velocity: complex, wait_s: float
) -> float:
    """How near an opponent soon comes to a player who is at a point after a wait. 2 is touching."""
    nearest = math.inf
    for at in range(0, len(opponents), COLUMNS):
        place, pace = motion(rules, opponents, at)
        if place != 0 and not seems_down(rules, pace):
            offset = place + scaled(pace, wait_s) - point
            gap = closest_approach(offset, offset + scaled(pace - velocity, AHEAD_S))
            nearest = min(nearest, gap)
    return 2 * CLOSE_M / (CLOSE_M + math.sqrt(nearest))
