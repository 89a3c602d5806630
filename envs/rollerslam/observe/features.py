"""The ball, the goal and the nearest players as seen from one player, for any team size.

A duel turns on a metre or two, which is too small a part of a position for a network to find.
Stored policies take these values, so what they are and their order never change.
"""

import math
from typing import Any

import numpy as np

from ...core.features import FeatureForm, do_nothing
from ...core.jit import kernel
from ...core.layout import Field, Layout
from ...core.records import Array
from ..actions.orders import write_mask
from ..generate import formation_place
from ..geometry.vectors import length, scaled, squared_length, to_unit_circle
from ..state import Rules, Zone
from .full import (
    ACCELERATION,
    AT,
    COLUMNS,
    HAS_BALL,
    POSITION,
    VELOCITY,
    copy,
    full_layout,
    motion,
    read_count,
    read_vector,
    seems_down,
    write_vector,
)

NEIGHBOURS = 3  # of each team
MARKS = 3  # the ball, where the ball is going, and the goal
NEAR_M = 8.0  # a thing this far away is half near
AHEAD_S = 0.7
BLUR_M = 0.5  # the direction of a thing this near is half as long
ZONES = len(Zone)
FLAGS = ("zone", "ball_zone", "carrying", "owner", "may_score", "lap", "clock")


def bearings(name: str, things: str, count: int) -> dict[str, Field]:
    return {
        f"{name}_direction": Field(f"The direction of {things}.", (count, 2), -1),
        f"{name}_pull": Field("Each direction times its nearness.", (count, 2), -2, 2),
        f"{name}_nearness": Field(f"2 at no distance, and 1 at {NEAR_M:g} m.", (count,), high=2),
    }


def _neighbours(name: str, players: str) -> dict[str, Field]:
    return bearings(name, f"the nearest {players}, and zeros for none", NEIGHBOURS) | {
        f"{name}_velocity": Field("Their velocities.", (NEIGHBOURS, 2), -1),
        f"{name}_soon": Field(f"Their pull in {AHEAD_S:g} s.", (NEIGHBOURS, 2), -2, 2),
        f"{name}_lead": Field(
            "How much nearer the ball each will be, squashed.", (NEIGHBOURS,), -1
        ),
        f"{name}_beaten": Field(f"None of the {players} will be nearer the ball."),
        f"{name}_rank": Field("2, over 1 more than how many will be.", high=2),
    }


def features_layout(fastest_ball: float) -> Layout:
    """`fastest_ball` is the ball's greatest speed, over a player's."""
    return Layout(
        np.float32,
        **{name: full_layout(1).fields[name] for name in FLAGS},
        has_ball=Field("It has the ball."),
        place=Field("Its place in the formation.", (2,), -1),
        is_last=Field("It has its team's last number."),
        position=Field("Its position, doubled.", (2,), -2, 2),
        ball_position=Field("The ball's position, doubled.", (2,), -2, 2),
        velocity=Field("Its velocity.", (2,), -1),
        ball_velocity=Field("The ball's, on the same scale.", (2,), -fastest_ball, fastest_ball),
        ball_acceleration=Field("The ball's acceleration.", (2,), -1),
        **bearings("mark", f"the ball, the ball in {AHEAD_S:g} s, and the far goal", MARKS),
        outward=Field("The way out of the rink.", (2,), -1),
        crossing=Field("Its velocity outward, and round the track.", (2,), -2, 2),
        borders=Field("How far outside the field and the rink it is, squashed.", (2,), -2, 2),
        **_neighbours("mate", "team-mates"),
        **_neighbours("opponent", "opponents"),
    )


TO = features_layout(1).starts()


def rink_features(rules: Array, is_discrete: bool) -> FeatureForm:
    layout = features_layout(float(rules["ball_unit_speed"] / rules["top_speed"]))
    return FeatureForm(
        layout, extract_rink, rules, mask=mask_by_ball if is_discrete else do_nothing
    )


@kernel
def mask_by_ball(rules: Rules, memory: Any, obs: Array, mask: Array) -> None:
    write_mask(mask, obs[AT.body + HAS_BALL] > 0)


@kernel
def extract_rink(rules: Rules, memory: Any, obs: Array, features: Array) -> None:
    """Write the features of an observation that lists all players, or the nearest."""
    write_rink(rules, obs, obs[AT.team : opponents_at(obs)], features)


@kernel
def opponents_at(obs: Array) -> int:
    """Where the opponents' rows start. The own team's, before them, are as many."""
    return (AT.team + len(obs)) // 2


@kernel
def write_rink(rules: Rules, obs: Array, mates: Array, features: Array) -> None:
    """Write the features `rink`. Of the own team, they show only the rows `mates`."""
    body, number = AT.body, read_count(obs, AT.number)
    copy(obs, AT.zone, features, TO.zone, ZONES)
    copy(obs, AT.ball_zone, features, TO.ball_zone, TO.clock - TO.ball_zone)
    features[TO.clock], features[TO.has_ball] = obs[AT.clock], obs[body + HAS_BALL]
    size = read_count(obs, AT.sizes)
    write_vector(features, TO.place, formation_place(number, size) if 0 <= number < size else 0j)
    features[TO.is_last] = number == size - 1

    here, velocity = motion(rules, obs, body)
    ball = scaled(read_vector(obs, AT.ball + POSITION), rules.unit_m)
    ball_pace = read_vector(obs, AT.ball + VELOCITY)
    ball_soon = ball + scaled(ball_pace, AHEAD_S * rules.ball_unit_speed)
    write_vector(features, TO.position, scaled(here, 2 / rules.unit_m))
    write_vector(features, TO.ball_position, scaled(ball, 2 / rules.unit_m))
    write_vector(features, TO.velocity, read_vector(obs, body + VELOCITY))
    pace_unit = rules.ball_unit_speed / rules.top_speed
    write_vector(features, TO.ball_velocity, scaled(ball_pace, pace_unit))
    write_vector(features, TO.ball_acceleration, read_vector(obs, AT.ball + ACCELERATION))

    marks = ball, ball_soon - scaled(velocity, AHEAD_S), complex(rules.goal_x, 0)
    for mark in range(MARKS):
        write_bearing(features[TO.mark_direction :], MARKS, mark, marks[mark] - here)
    write_track(rules, here, velocity, features)
    width = TO.opponent_direction - TO.mate_direction
    for side in range(2):
        rows = obs[opponents_at(obs) :] if side else mates
        part = features[TO.mate_direction + side * width :][:width]
        write_neighbours(rules, rows, here, velocity, ball_soon, part)


@kernel
def nearness(offset: complex) -> float:
    return 2 * NEAR_M / (NEAR_M + length(offset))


@kernel
def direction(offset: complex) -> complex:
    return scaled(offset, 1 / (length(offset) + BLUR_M))


@kernel
def pull(offset: complex) -> complex:
    return scaled(direction(offset), nearness(offset))


@kernel
def write_bearing(part: Array, count: int, index: int, offset: complex) -> None:
    """Write the direction, pull and nearness of one of `count` things."""
    write_vector(part, 2 * index, direction(offset))
    write_vector(part, 2 * (count + index), pull(offset))
    part[4 * count + index] = nearness(offset)


@kernel
def write_track(rules: Rules, here: complex, velocity: complex, features: Array) -> None:
    """Write which way is outward, the velocity along and across that, and the borders' gaps."""
    slope = to_unit_circle(to_unit_circle(here, rules.rink), rules.rink)
    outward = scaled(slope, 1 / (length(slope) + 1e-9))
    write_vector(features, TO.outward, outward)
    write_vector(features, TO.crossing, scaled(velocity * outward.conjugate(), 1 / rules.top_speed))
    for border, axes in enumerate((rules.field, rules.rink)):
        gap = (length(to_unit_circle(here, axes)) - 1) * axes.imag
        features[TO.borders + border] = 2 * math.tanh(gap / NEAR_M)


@kernel
def write_neighbours(
    rules: Rules, rows: Array, here: complex, velocity: complex, ball: complex, part: Array
) -> None:
    """Write the nearest players of a roster, and how many of it will be nearer to `ball`."""
    start, soon = TO.mate_direction, here + scaled(velocity, AHEAD_S)
    own_gap, nearer, at = length(soon - ball), 0, -1
    part[:] = 0
    for rank in range(NEIGHBOURS):
        at = next_row(rules, rows, here, at)
        if at < 0:
            break
        place, pace = motion(rules, rows, at)
        ahead = place + scaled(pace, AHEAD_S)
        write_bearing(part, NEIGHBOURS, rank, place - here)
        write_vector(part, TO.mate_velocity - start + 2 * rank, read_vector(rows, at + VELOCITY))
        write_vector(part, TO.mate_soon - start + 2 * rank, pull(ahead - soon))
        lead = -math.inf if seems_down(rules, pace) else own_gap - length(ahead - ball)
        part[TO.mate_lead - start + rank] = math.tanh(lead / NEAR_M)
    for at in range(0, len(rows), COLUMNS):
        place, pace = motion(rules, rows, at)
        if is_other(place, here) and not seems_down(rules, pace):
            nearer += length(place + scaled(pace, AHEAD_S) - ball) < own_gap
    part[TO.mate_beaten - start], part[TO.mate_rank - start] = nearer == 0, 2 / (1 + nearer)


@kernel
def is_other(place: complex, here: complex) -> bool:
    """Whether a row is neither the observer's nor empty."""
    return place != here and place != 0


@kernel
def next_row(rules: Rules, rows: Array, here: complex, last: int) -> int:
    """Where the row starts that is next farther than the one at `last`. -1 stands for none."""
    passed = -1.0 if last < 0 else squared_length(motion(rules, rows, last)[0] - here)
    chosen, nearest = -1, math.inf
    for at in range(0, len(rows), COLUMNS):
        place = motion(rules, rows, at)[0]
        gap = squared_length(place - here)
        is_listed = gap < passed or (gap == passed and at <= last)
        if gap < nearest and not is_listed and is_other(place, here):
            chosen, nearest = at, gap
    return chosen
