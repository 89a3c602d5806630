"""What a scripted player knows, what it makes of an observation, and what it has decided."""

from enum import IntEnum
from typing import Annotated, NamedTuple

import numpy as np

from ...envs.core.jit import inline_kernel, kernel
from ...envs.core.records import Array, Record, record
from ...envs.rollerslam.config import MAX_TEAM_SIZE
from ...envs.rollerslam.observe import ACCELERATION, AT, HAS_BALL, POSITION, VELOCITY, get, row_at
from ...envs.rollerslam.state import NOBODY, Rules

# The moments, in seconds from now, for which a player forecasts the ball.
MOMENTS_S = np.array([0.1, 0.2, 0.35, 0.5, 0.7, 0.95, 1.25, 1.6, 2, 2.6, 3.3, 4.2, 5.5, 7, 9, 12])
MOMENTS = len(MOMENTS_S)
LARGE_TEAM = 6  # from this size a team spares a full-time guard, and two for a loose ball
LAP_UNDER_WAY = 0.03  # turns
OVER_HERE = 1  # the word that calls for a pass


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


class Passing(Record):
    """A style of passing."""

    pressure_m: float  # an opponent about to come this near makes a carrier pass
    pass_margin_m: float  # how far beyond any opponent's reach a pass must run
    arrival_speed: float  # of a pass: slow enough to catch, and too fast to run down
    respect: float  # the share of their top acceleration that it expects of a pass's interceptors
    worst_loss_m: float  # the ground that a pressed carrier gives up to keep the ball
    longest_pass_m: float


class Tactics(Record):
    open_play: Passing
    relay: Passing  # on a lap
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
    lap_appetite: float  # the chance that a new carrier near the track tries for a lap
    near_track: float  # how near that is, in widths of the track
    hand_appetite: float  # the chance that a new carrier would rather throw than kick
    good_shot: float  # the expected points for which it shoots, as a share of a goal by foot
    hurried_shot: float  # the same when it is pressed
    wariness: float  # how much a carrier prefers keeping clear to running straight
    anticipation: float  # how much of a carrier's acceleration is expected to last
    eagerness: float  # how much harder than needed an interceptor dashes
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
    size, fading = max(rules["blues"], rules["reds"]), rules["drag"] * MOMENTS_S
    is_large = size >= LARGE_TEAM
    return record(
        Tactics,
        open_play=record(
            Passing,
            pressure_m=1.9 if is_large else 2.5,
            pass_margin_m=1.3,
            arrival_speed=8.5 if is_large else 9.5,
            respect=0.7 if is_large else 0.6,
            worst_loss_m=15,
            longest_pass_m=33,
        ),
        relay=record(
            Passing,
            pressure_m=2.3,
            pass_margin_m=0,
            arrival_speed=9.5,
            respect=0.5,
            worst_loss_m=17,
            longest_pass_m=39,
        ),
        escort_lane=0.8,
        escort_stride=1,
        escort_pace=0.9,
        calls_for_passes=True,
        rethink_cycles=4,
        pressers=2 if is_large else 1.8,
        trailing_pressers=1,
        lap_pressers=2,
        escorts=2 + size // 5,
        escort_gap_m=9,
        lap_appetite=0.4,
        near_track=0.8,
        hand_appetite=0.75,
        good_shot=0.85,
        hurried_shot=0.28,
        wariness=1.6,
        anticipation=0.75,
        eagerness=2.8,
        lean=0.12,
        depth=0.55 if is_large else 0.42,
        width=0.85,
        call_gain_m=13 if is_large else 8,
        guard_m=8 if is_large else 3,
        marking_m=17,
        glide_s=MOMENTS_S / (1 + fading / 2),
        swerve_m=rules["acceleration"] * MOMENTS_S**2 / (2 + fading * 2 / 3),
    )


class Scene(Record):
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
    goal: int
    target: complex
    target_velocity: complex
    possession: int  # as it was when the goal was chosen
    patience: int  # cycles until it chooses again
    had_ball: bool
    wants_lap: bool
    prefers_hand: bool
    forecast: Annotated[Array, (complex, MOMENTS)]  # of the ball


class Mind(NamedTuple):
    rules: Rules
    tactics: Tactics
    scene: Scene
    plan: Plan


@kernel
def forget(mind: Mind) -> None:
    mind.plan.patience = 0
    mind.plan.had_ball = False


@inline_kernel
def look(mind: Mind, obs: Array) -> None:
    rules, scene = mind.rules, mind.scene
    scene.team_size = max(count(obs, AT.sizes), 1)
    scene.opponents = count(obs, AT.sizes + 1)
    # A made-up observation must not send the player reading past the end of it.
    rows = max(rules.blues, rules.reds)
    scene.team_size, scene.opponents = min(scene.team_size, rows), min(scene.opponents, rows)
    scene.number = min(count(obs, AT.number), scene.team_size - 1)
    scene.position = get(obs, AT.body + POSITION) * rules.unit_m
    scene.velocity = get(obs, AT.body + VELOCITY) * rules.top_speed
    scene.ball = get(obs, AT.ball + POSITION) * rules.unit_m
    scene.ball_velocity = get(obs, AT.ball + VELOCITY) * rules.ball_unit_speed
    scene.ball_acceleration = get(obs, AT.ball + ACCELERATION) * rules.ball_unit_acceleration
    scene.has_ball = obs[AT.body + HAS_BALL] > 0
    scene.we_carry, scene.they_carry = obs[AT.carrying] > 0, obs[AT.carrying + 1] > 0
    scene.we_own, scene.they_own = obs[AT.owner] > 0, obs[AT.owner + 1] > 0
    scene.we_may_score, scene.they_may_score = obs[AT.may_score] > 0, obs[AT.may_score + 1] > 0
    scene.is_behind = obs[AT.score] < obs[AT.score + 1]
    scene.our_lap, scene.their_lap = obs[AT.lap], obs[AT.lap + 1]
    scene.seconds_left = obs[AT.clock] * (rules.cycles * rules.cycle_s)
    scene.caller = count(obs, AT.speaker) if obs[AT.word + OVER_HERE] > 0 else NOBODY


@inline_kernel
def count(obs: Array, at: int) -> int:
    return int(obs[at] * MAX_TEAM_SIZE + 0.5)


@inline_kernel
def team_mate(rules: Rules, obs: Array, number: int) -> tuple[complex, complex]:
    """Its position and velocity."""
    return motion(rules, obs, row_at(rules, False, number))


@inline_kernel
def opponent(rules: Rules, obs: Array, number: int) -> tuple[complex, complex]:
    return motion(rules, obs, row_at(rules, True, number))


@inline_kernel
def motion(rules: Rules, obs: Array, at: int) -> tuple[complex, complex]:
    return get(obs, at + POSITION) * rules.unit_m, get(obs, at + VELOCITY) * rules.top_speed


@inline_kernel
def style_of(mind: Mind) -> Passing:
    return mind.tactics.relay if abs(mind.scene.our_lap) > LAP_UNDER_WAY else mind.tactics.open_play


@kernel
def adopt(plan: Plan, goal: Goal, target: complex, velocity: complex) -> None:
    plan.goal, plan.target, plan.target_velocity = goal.value, target, velocity
