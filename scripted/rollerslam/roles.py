"""The goals of a player without the ball. Each works out its own, from what all of them see."""

import math

from ...envs.core.jit import kernel
from ...envs.core.records import Array
from ...envs.rollerslam.generate import formation_place
from ...envs.rollerslam.geometry.vectors import (
    from_unit_circle,
    kept_inside,
    length,
    resized,
    squared_length,
)
from ...envs.rollerslam.observe.full import seems_down
from .memory import LAP_UNDER_WAY, LARGE_TEAM, MOMENTS, Goal, Memory, opponent, set_goal, team_mate
from .skating import along_track, earliest_meeting, forecast_ball

FREE_SPACE_M = 9.0  # a supporter moves this far from an opponent at its place
MARKING_GAP_M = 2.5


@kernel
def choose_goal(memory: Memory, obs: Array) -> None:
    """Choose between going for the ball, guarding, marking, escorting a lap and supporting."""
    percept = memory.percept
    if not percept.we_carry and is_among_quickest(memory, obs, chasers_needed(memory)):
        goal = Goal.STOP_LAP if abs(percept.their_lap) > LAP_UNDER_WAY else Goal.WIN_BALL
        set_goal(memory.plan, goal, percept.ball, 0j)
    elif is_guard(memory):
        guard(memory)
    elif not percept.we_own:
        mark(memory, obs)
    elif not (abs(percept.our_lap) > LAP_UNDER_WAY and escort(memory, obs)):
        support(memory, obs)


@kernel
def chasers_needed(memory: Memory) -> int:
    """How many of the team should go for the ball."""
    percept, tactics = memory.percept, memory.tactics
    if not percept.they_own:
        return 2 if percept.team_size >= LARGE_TEAM else 1
    urgency = tactics.trailing_pressers if percept.is_behind else 0.0
    return int(tactics.pressers + urgency + tactics.lap_pressers * abs(percept.their_lap))


@kernel
def is_among_quickest(memory: Memory, obs: Array, places: int) -> bool:
    """Whether fewer than `places` team-mates can be at the ball before this player."""
    percept = memory.percept
    forecast_ball(memory)
    mine = earliest_meeting(memory, percept.position, percept.velocity, MOMENTS - 1)
    for number in range(percept.team_size):
        position, velocity = team_mate(memory.rules, obs, number)
        if seems_down(memory.rules, velocity):
            continue
        theirs = earliest_meeting(memory, position, velocity, min(mine[0], MOMENTS - 1))
        if theirs < mine or (theirs == mine and number < percept.number):
            places -= 1
            if places <= 0:
                return False
    return places > 0


@kernel
def is_guard(memory: Memory) -> bool:
    percept = memory.percept
    is_needed = percept.team_size >= LARGE_TEAM or not percept.we_own
    return is_needed and percept.number == percept.team_size - 1


@kernel
def guard(memory: Memory) -> None:
    """Stay between the ball and the basket, whichever side of the goal the ball is on."""
    goal = complex(-memory.rules.goal_x, 0)
    set_goal(
        memory.plan,
        Goal.GUARD,
        goal + resized(memory.percept.ball - goal, memory.tactics.guard_m),
        0j,
    )


@kernel
def place_in_formation(memory: Memory) -> complex:
    """The player's place in a formation that follows the ball, and leans the way that it goes."""
    percept, tactics, field = memory.percept, memory.tactics, memory.rules.field
    home = formation_place(percept.number, percept.team_size)
    is_going_up = percept.we_may_score if percept.we_own else not percept.they_may_score
    lean = tactics.lean if is_going_up else -tactics.lean
    place = from_unit_circle(
        complex(tactics.depth * home.real + lean, tactics.width * home.imag), field
    )
    return kept_inside(place + complex(0.55 * percept.ball.real, 0.3 * percept.ball.imag), field)


@kernel
def nearest_opponent(memory: Memory, obs: Array, point: complex) -> tuple[complex, complex]:
    """The position and velocity of the opponent who is nearest to a point."""
    chosen, nearest = 0, math.inf
    for number in range(memory.percept.opponents):
        gap = squared_length(opponent(memory.rules, obs, number)[0] - point)
        if gap < nearest:
            chosen, nearest = number, gap
    return opponent(memory.rules, obs, chosen)


@kernel
def mark(memory: Memory, obs: Array) -> None:
    """Keep between the ball and the opponent who is nearest to the player's own place."""
    place = place_in_formation(memory)
    position, velocity = nearest_opponent(memory, obs, place)
    if memory.percept.they_own and length(position - place) < memory.tactics.marking_m:
        post = position + resized(memory.percept.ball - position, MARKING_GAP_M)
        set_goal(memory.plan, Goal.MARK, post, velocity)
    else:
        set_goal(memory.plan, Goal.HOLD, place, 0j)


@kernel
def support(memory: Memory, obs: Array) -> None:
    """Take its place in the formation, but keep clear of the nearest opponent."""
    place = place_in_formation(memory)
    away = place - nearest_opponent(memory, obs, place)[0]
    place += resized(away, max(FREE_SPACE_M - length(away), 0.0))
    velocity = 0.5 * memory.percept.ball_velocity if memory.percept.we_carry else 0j
    set_goal(memory.plan, Goal.SUPPORT, place, velocity)


@kernel
def escort(memory: Memory, obs: Array) -> bool:
    """Run ahead of a lap runner, if among the few nearest to there. Return whether it does."""
    rules, percept, tactics = memory.rules, memory.percept, memory.tactics
    gap = math.copysign(tactics.escort_gap_m, percept.our_lap)
    ahead, rank = along_track(rules, percept.ball, 2 * gap, 0.5), 0
    for number in range(percept.team_size):
        position = team_mate(rules, obs, number)[0]
        is_nearer = squared_length(position - ahead) < squared_length(percept.position - ahead)
        rank += is_nearer and position != percept.ball
    if rank >= tactics.escorts:
        return False
    post = along_track(
        rules, percept.ball, gap * (1 + tactics.escort_stride * rank), tactics.escort_lane
    )
    course = along_track(rules, post, gap / tactics.escort_gap_m, tactics.escort_lane) - post
    set_goal(
        memory.plan, Goal.RUN_TRACK, post, resized(course, tactics.escort_pace * rules.top_speed)
    )
    return True
