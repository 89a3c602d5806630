"""A scripted player's memory: its fixed tactics, its latest percept and its current plan."""

import math
from enum import IntEnum
from typing import Annotated, NamedTuple

import numpy as np

from ...envs.core.jit import inline_kernel, kernel
from ...envs.core.records import Array, Record, record
from ...envs.rollerslam.observe.full import (
    ACCELERATION,
    AT,
    HAS_BALL,
    POSITION,
    VELOCITY,
    motion,
    read_count,
    read_vector,
    row_at,
)
from ...envs.rollerslam.state import NOBODY, OVER_HERE, Rules

# The moments, in seconds from now, for which a player forecasts the ball.
MOMENTS_S = np.array([0.1, 0.2, 0.35, 0.5, 0.7, 0.95, 1.25, 1.6, 2, 2.6, 3.3, 4.2, 5.5, 7, 9, 12])
MOMENTS = len(MOMENTS_S)
LARGE_TEAM = 6  # from this size a team spares a full-time guard, and two for a loose ball
LAP_UNDER_WAY = 0.03  # turns


class Goal(IntEnum):
    HOLD = 0  # its place in the formation
    WIN_BALL = 1
    STOP_LAP = 2
    SUPPORT = 3
    CALL = 4  # for a pass
    MARK = 5
    GUARD = 6
    ATTACK = 7
    CLEAR = 8  # take the ball to its own half, so that the team may score again
    PASS = 9
    SHOOT = 10
    RUN_TRACK = 11


class Possession(IntEnum):
    LOOSE = 0  # the ball is free, and the team did not have it last
    OUR_PASS = 1  # the ball is free, and the team had it last
    WE_CARRY = 2
    THEY_CARRY = 3


class PassingStyle(Record):
    """When a carrier passes, and which passes it accepts."""

    pressure_m: float  # an opponent about to come this near makes a carrier pass
    pass_margin_m: float  # how far beyond any opponent's reach a pass must run
    arrival_speed: float  # of a pass: slow enough to catch, and too fast to run down
    interceptor_effort: float  # the share of the strongest dash that it expects of opponents
    worst_loss_m: float  # the ground that a pressed carrier gives up to keep the ball
    longest_pass_m: float


class Tactics(Record):
    """The tuned constants of the `team` baseline."""

    open_play: PassingStyle
    relay: PassingStyle  # on a lap
    calls_for_passes: bool
    rethink_cycles: int  # how long a player without the ball keeps a goal
    pressers: float  # how many go for an opposing carrier
    trailing_pressers: float  # how many more when the team is behind
    lap_pressers: float  # how many more for each turn of a lap that the opponents have made
    escorts: float  # how many run ahead of a lap runner
    escort_gap_m: float
    escort_stride: float  # how many more gaps ahead each further escort runs
    escort_lane: float
    escort_pace: float  # as a share of the top speed
    lap_chance: float  # the chance that a new carrier near the track tries for a lap
    near_track: float  # how near that is, in widths of the track
    throw_chance: float  # the chance that a new carrier would rather throw than kick
    good_shot: float  # the expected points for which it shoots, as a share of a goal by foot
    hurried_shot: float  # the same when it is pressed
    patience_s: float  # after holding the ball this long, it takes any hurried shot
    wall_size: float  # so many opponents in their goal area are a wall, which never opens
    danger_weight: float  # how much a carrier prefers keeping clear to running straight
    anticipation: float  # how much of a carrier's acceleration is expected to last
    intercept_gain: float  # how much harder than needed an interceptor dashes
    shadow_m: float  # a presser this near the carrier skates along with it, and does not fly past
    lean: float  # how far the formation shifts the way that the ball is going, in half fields
    depth: float  # of the formation, as a share of the field
    width: float
    call_gain_m: float  # how much better placed a player must be to call for the ball
    guard_m: float  # how far from its goal the guard waits
    marking_m: float  # how far from its place a player follows an opponent
    # For each moment: the seconds' worth of its velocity that a player glides, and how far a dash
    # can take it from there.
    glide_s: Annotated[Array, (float, MOMENTS)]
    swerve_m: Annotated[Array, (float, MOMENTS)]


def tactics_for(rules: Array) -> Array:
    """The tactics that suit a match with these rules."""
    size, fading = max(rules["blues"], rules["reds"]), rules["drag"] * MOMENTS_S
    is_large = size >= LARGE_TEAM
    is_careful = rules["must_clear"]  # a lost ball then costs a whole attack
    return record(
        Tactics,
        open_play=record(
            PassingStyle,
            pressure_m=1.9 if is_large else 2.5,
            pass_margin_m=2.2 if is_careful else 1.3,
            arrival_speed=8.5 if is_large else 9.5,
            interceptor_effort=0.7 if is_large else 0.6,
            worst_loss_m=15,
            longest_pass_m=33,
        ),
        relay=record(
            PassingStyle,
            pressure_m=2.3,
            pass_margin_m=0,
            arrival_speed=9.5,
            interceptor_effort=0.5,
            worst_loss_m=17,
            longest_pass_m=39,
        ),
        escort_lane=0.8,
        escort_stride=1,
        escort_pace=0.9,
        calls_for_passes=True,
        rethink_cycles=4,
        pressers=2 if is_large else 1.8,
        trailing_pressers=0 if is_careful else 1,
        lap_pressers=2,
        escorts=2 + size // 5,
        escort_gap_m=9,
        lap_chance=0 if is_careful else 0.4,
        near_track=0.8,
        throw_chance=0 if is_careful else 0.75,
        good_shot=0.85,
        hurried_shot=0.45 if is_careful else 0.28,
        patience_s=8 if is_careful else math.inf,
        wall_size=4 if is_careful else math.inf,
        danger_weight=0.3 if is_careful else 1.6,
        anticipation=0.75,
        intercept_gain=2.8,
        shadow_m=5 if is_careful else 0,
        lean=0.25 if is_careful else 0.12,
        depth=0.55 if is_large else 0.42,
        width=0.85,
        call_gain_m=13 if is_large else 4 if is_careful else 8,
        guard_m=8 if is_large else 3,
        marking_m=17,
        glide_s=MOMENTS_S / (1 + fading / 2),
        swerve_m=rules["acceleration"] * MOMENTS_S**2 / (2 + fading * 2 / 3),
    )


class Percept(Record):
    """The latest observation in metres and seconds, in the team's own frame."""

    number: int
    team_size: int
    opponents: int
    position: complex
    velocity: complex
    ball: complex
    ball_velocity: complex
    ball_acceleration: complex
    has_ball: bool
    we_carry: bool
    they_carry: bool
    we_own: bool
    they_own: bool
    we_may_score: bool
    they_may_score: bool
    is_behind: bool
    our_lap: float
    their_lap: float
    seconds_left: float
    caller: int  # who it hears calling for a pass, or NOBODY


class Plan(Record):
    """What the player has decided, kept from one cycle to the next."""

    goal: int
    target: complex
    target_velocity: complex
    possession: int  # a Possession, as it was when the goal was chosen
    cycles_left: int  # until it chooses a goal again
    had_ball: bool
    held_s: float  # how long it has had the ball
    wants_lap: bool
    prefers_hand: bool
    forecast: Annotated[Array, (complex, MOMENTS)]  # of the ball


class Memory(NamedTuple):
    rules: Rules
    tactics: Tactics
    percept: Percept
    plan: Plan


@kernel
def forget(memory: Memory) -> None:
    """Drop the plan at the start of an episode, or on being handed another player."""
    memory.plan.cycles_left = 0
    memory.plan.had_ball = False


@inline_kernel
def perceive(memory: Memory, obs: Array) -> None:
    """Read an observation into `memory.percept`."""
    rules, percept = memory.rules, memory.percept
    percept.team_size = max(read_count(obs, AT.sizes), 1)
    percept.opponents = read_count(obs, AT.sizes + 1)
    # A made-up observation must not send the player reading past the end of it.
    rows = max(rules.blues, rules.reds)
    percept.team_size, percept.opponents = (
        min(percept.team_size, rows),
        min(percept.opponents, rows),
    )
    percept.number = min(read_count(obs, AT.number), percept.team_size - 1)
    percept.position = read_vector(obs, AT.body + POSITION) * rules.unit_m
    percept.velocity = read_vector(obs, AT.body + VELOCITY) * rules.top_speed
    percept.ball = read_vector(obs, AT.ball + POSITION) * rules.unit_m
    percept.ball_velocity = read_vector(obs, AT.ball + VELOCITY) * rules.ball_unit_speed
    percept.ball_acceleration = (
        read_vector(obs, AT.ball + ACCELERATION) * rules.ball_unit_acceleration
    )
    percept.has_ball = obs[AT.body + HAS_BALL] > 0
    percept.we_carry, percept.they_carry = obs[AT.carrying] > 0, obs[AT.carrying + 1] > 0
    percept.we_own, percept.they_own = obs[AT.owner] > 0, obs[AT.owner + 1] > 0
    percept.we_may_score, percept.they_may_score = obs[AT.may_score] > 0, obs[AT.may_score + 1] > 0
    percept.is_behind = obs[AT.score] < obs[AT.score + 1]
    percept.our_lap, percept.their_lap = obs[AT.lap], obs[AT.lap + 1]
    percept.seconds_left = obs[AT.clock] * (rules.cycles * rules.cycle_s)
    percept.caller = read_count(obs, AT.speaker) if obs[AT.word + OVER_HERE] > 0 else NOBODY


@kernel
def possession_in(percept: Percept) -> int:
    if percept.we_carry:
        return Possession.WE_CARRY.value
    if percept.they_carry:
        return Possession.THEY_CARRY.value
    return Possession.OUR_PASS.value if percept.we_own else Possession.LOOSE.value


@inline_kernel
def team_mate(rules: Rules, obs: Array, number: int) -> tuple[complex, complex]:
    """A team-mate's position and velocity."""
    return motion(rules, obs, row_at(rules, False, number))


@inline_kernel
def opponent(rules: Rules, obs: Array, number: int) -> tuple[complex, complex]:
    """An opponent's position and velocity."""
    return motion(rules, obs, row_at(rules, True, number))


@inline_kernel
def passing_style(memory: Memory) -> PassingStyle:
    return (
        memory.tactics.relay
        if abs(memory.percept.our_lap) > LAP_UNDER_WAY
        else memory.tactics.open_play
    )


@kernel
def set_goal(plan: Plan, goal: Goal, target: complex, velocity: complex) -> None:
    plan.goal, plan.target, plan.target_velocity = goal.value, target, velocity
