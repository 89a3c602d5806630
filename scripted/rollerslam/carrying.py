"""The goals of the player with the ball."""

import math

from ...envs.core.jit import kernel
from ...envs.core.records import Array
from ...envs.core.rng import Rng, uniform
from ...envs.rollerslam.geometry.rink import lane
from ...envs.rollerslam.geometry.vectors import (
    capped,
    closest_approach,
    heading,
    is_inside,
    length,
    resized,
    squared_length,
)
from ...envs.rollerslam.state import GameMode
from .memory import LAP_UNDER_WAY, Goal, Memory, opponent, passing_style, set_goal
from .passing import try_pass
from .shooting import try_shot
from .skating import along_track, dash, push_to_run, way_round

LANES = (0.5, 0.25, 0.75)
SWERVES = (0.0, 0.4, -0.4, 0.9, -0.9, 1.5, -1.5)  # radians from the straight way
LOOKAHEAD_S = 1.2
DANGER_M = 5.0
PRESSURE_S = 0.6


@kernel
def carry(memory: Memory, obs: Array, action: Array, rng: Rng) -> None:
    """Choose the carrier's action: shoot, pass, run the track, attack or clear the ball."""
    if not memory.plan.had_ball:
        choose_style(memory, rng)
        memory.plan.held_s = 0.0
    memory.plan.held_s += memory.rules.cycle_s
    is_pressed, is_on_lap = is_under_pressure(memory, obs), is_running_lap(memory)
    if not is_on_lap and try_shot(memory, obs, action, is_pressed):
        return
    if (is_pressed or not is_on_lap) and try_pass(memory, obs, action, is_pressed):
        return
    if is_on_lap:
        run_track(memory, obs, action)
    elif memory.percept.we_may_score:
        dodge_towards(memory, obs, action, Goal.ATTACK, shooting_spot(memory))
    else:
        home = complex(-memory.rules.goal_x / 4, memory.percept.position.imag)
        dodge_towards(memory, obs, action, Goal.CLEAR, home)


@kernel
def choose_style(memory: Memory, rng: Rng) -> None:
    """Draw at random whether a new carrier tries for a lap, and whether it prefers to throw."""
    rules, plan = memory.rules, memory.plan
    is_near_track = not is_inside(memory.percept.position, lane(rules, -memory.tactics.near_track))
    plan.wants_lap = is_near_track and uniform(rng) < memory.tactics.lap_chance
    plan.prefers_hand = uniform(rng) < memory.tactics.throw_chance


@kernel
def is_running_lap(memory: Memory) -> bool:
    rules, percept = memory.rules, memory.percept
    if rules.mode != GameMode.MATCH:
        return rules.mode == GameMode.LAP
    middle = lane(rules, 0.5)
    metres_left = math.pi * (middle.real + middle.imag) * (1 - abs(percept.our_lap))
    has_time = metres_left < percept.seconds_left * rules.top_speed * rules.carrier_speed
    return has_time and (memory.plan.wants_lap or abs(percept.our_lap) > 3 * LAP_UNDER_WAY)


@kernel
def is_under_pressure(memory: Memory, obs: Array) -> bool:
    """Whether an opponent who keeps its course is about to come near the carrier."""
    percept = memory.percept
    for number in range(percept.opponents):
        position, velocity = opponent(memory.rules, obs, number)
        now = position - percept.position
        soon = now + (velocity - percept.velocity) * PRESSURE_S
        if closest_approach(now, soon) < passing_style(memory).pressure_m ** 2:
            return True
    return False


@kernel
def shooting_spot(memory: Memory) -> complex:
    """Where the carrier heads to shoot.

    From in front or behind, that is the goal. From its side or its area, it swings out first.
    """
    rules, percept = memory.rules, memory.percept
    from_goal = percept.position - rules.goal_x
    if abs(from_goal.real) > abs(from_goal.imag) and length(from_goal) > rules.goal_area_m:
        return complex(rules.goal_x, 0)
    side = math.copysign(1.0, from_goal.real + percept.velocity.real)
    has_room_behind = rules.rink.real - rules.goal_x > 2 * rules.goal_area_m
    return complex(rules.goal_x + 2 * rules.goal_area_m * (side if has_room_behind else -1), 0)


@kernel
def dodge_towards(memory: Memory, obs: Array, action: Array, goal: Goal, target: complex) -> None:
    """Dash towards a target, swerving as much as the opponents make worthwhile."""
    here = memory.percept.position
    course, best, least = resized(target - here, 1.0), 0j, math.inf
    for swerve in SWERVES:
        push = push_to_run(memory, here + course * heading(swerve))
        cost = 1 - math.cos(swerve) + danger_of(memory, obs, push)
        if cost < least:
            best, least = push, cost
    set_goal(memory.plan, goal, target, 0j)
    dash(action, best)


@kernel
def run_track(memory: Memory, obs: Array, action: Array) -> None:
    """Dash on round the track, in the safest lane."""
    rules, percept = memory.rules, memory.percept
    way = way_round(percept.our_lap, percept.position, percept.velocity)
    metres = way * max(length(percept.velocity), rules.top_speed / 2) * LOOKAHEAD_S * 0.8
    best, least = 0j, math.inf
    for share in LANES:
        target = along_track(rules, percept.position, metres, share)
        push = push_to_run(memory, target)
        cost = 0.1 * abs(share - 0.5) + danger_of(memory, obs, push)
        if cost < least:
            best, least = push, cost
            set_goal(memory.plan, Goal.RUN_TRACK, target, 0j)
    dash(action, best)


@kernel
def danger_of(memory: Memory, obs: Array, push: complex) -> float:
    """How near a dash would take the carrier to opponents who keep their course, or the edge."""
    rules, percept = memory.rules, memory.percept
    change = capped(push, 1.0) * (rules.acceleration * LOOKAHEAD_S / 2)
    course = capped(percept.velocity + change, rules.top_speed * rules.carrier_speed)
    danger = 0.0 if is_inside(percept.position + course * LOOKAHEAD_S, rules.rink) else 0.5
    for number in range(percept.opponents):
        position, velocity = opponent(rules, obs, number)
        now, drift = position - percept.position, (velocity - course) * LOOKAHEAD_S
        if squared_length(now) < (3 * rules.top_speed * LOOKAHEAD_S) ** 2:
            gap = math.sqrt(closest_approach(now + drift / 3, now + drift))
            danger += max(1 - gap / DANGER_M, 0.0)
    return memory.tactics.danger_weight * danger
