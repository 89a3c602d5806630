"""The goals of the player with the ball."""

import math

from ...envs.core.jit import kernel
from ...envs.core.records import Array
from ...envs.core.rng import Rng, uniform
from ...envs.rollerslam.geometry.rink import (
    capped,
    closest_approach,
    heading,
    is_inside,
    lane,
    length,
    resized,
    squared,
)
from ...envs.rollerslam.state import Format
from .memory import LAP_UNDER_WAY, Goal, Mind, adopt, opponent, style_of
from .passing import try_pass
from .shooting import try_shot
from .skating import along_track, dash, push_to_run, way_round

LANES = (0.5, 0.25, 0.75)
SWERVES = (0.0, 0.4, -0.4, 0.9, -0.9, 1.5, -1.5)  # radians from the straight way
LOOKAHEAD_S = 1.2
DANGER_M = 5.0
PRESSURE_S = 0.6


@kernel
def carry(mind: Mind, obs: Array, action: Array, rng: Rng) -> None:
    if not mind.plan.had_ball:
        size_up(mind, rng)
    is_pressed, is_on_lap = is_under_pressure(mind, obs), is_running_lap(mind)
    if not is_on_lap and try_shot(mind, obs, action, is_pressed):
        return
    if (is_pressed or not is_on_lap) and try_pass(mind, obs, action, is_pressed):
        return
    if is_on_lap:
        run_track(mind, obs, action)
    elif mind.scene.we_may_score:
        dodge_towards(mind, obs, action, Goal.ATTACK, shooting_spot(mind))
    else:
        home = complex(-mind.rules.goal_x / 4, mind.scene.position.imag)
        dodge_towards(mind, obs, action, Goal.CLEAR, home)


@kernel
def size_up(mind: Mind, rng: Rng) -> None:
    """A new carrier tosses for its style, so that opponents cannot count on one."""
    rules, plan = mind.rules, mind.plan
    is_near_track = not is_inside(mind.scene.position, lane(rules, -mind.tactics.near_track))
    plan.wants_lap = is_near_track and uniform(rng) < mind.tactics.lap_appetite
    plan.prefers_hand = uniform(rng) < mind.tactics.hand_appetite


@kernel
def is_running_lap(mind: Mind) -> bool:
    rules, scene = mind.rules, mind.scene
    if rules.format != Format.MATCH:
        return rules.format == Format.LAP
    middle = lane(rules, 0.5)
    metres_left = math.pi * (middle.real + middle.imag) * (1 - abs(scene.our_lap))
    has_time = metres_left < scene.seconds_left * rules.top_speed * rules.carrier_speed
    return has_time and (mind.plan.wants_lap or abs(scene.our_lap) > 3 * LAP_UNDER_WAY)


@kernel
def is_under_pressure(mind: Mind, obs: Array) -> bool:
    scene = mind.scene
    for number in range(scene.opponents):
        position, velocity = opponent(mind.rules, obs, number)
        now = position - scene.position
        soon = now + (velocity - scene.velocity) * PRESSURE_S
        if closest_approach(now, soon) < style_of(mind).pressure_m ** 2:
            return True
    return False


@kernel
def shooting_spot(mind: Mind) -> complex:
    """Head for the goal from in front or behind. From its side or its area, swing out first."""
    rules, scene = mind.rules, mind.scene
    from_goal = scene.position - rules.goal_x
    if abs(from_goal.real) > abs(from_goal.imag) and length(from_goal) > rules.goal_area_m:
        return complex(rules.goal_x, 0)
    side = math.copysign(1.0, from_goal.real + scene.velocity.real)
    has_room_behind = rules.rink.real - rules.goal_x > 2 * rules.goal_area_m
    return complex(rules.goal_x + 2 * rules.goal_area_m * (side if has_room_behind else -1), 0)


@kernel
def dodge_towards(mind: Mind, obs: Array, action: Array, goal: Goal, target: complex) -> None:
    here = mind.scene.position
    course, best, least = resized(target - here, 1.0), 0j, math.inf
    for swerve in SWERVES:
        push = push_to_run(mind, here + course * heading(swerve))
        cost = 1 - math.cos(swerve) + danger_of(mind, obs, push)
        if cost < least:
            best, least = push, cost
    adopt(mind.plan, goal, target, 0j)
    dash(action, best)


@kernel
def run_track(mind: Mind, obs: Array, action: Array) -> None:
    rules, scene = mind.rules, mind.scene
    way = way_round(scene.our_lap, scene.position, scene.velocity)
    metres = way * max(length(scene.velocity), rules.top_speed / 2) * LOOKAHEAD_S * 0.8
    best, least = 0j, math.inf
    for share in LANES:
        target = along_track(rules, scene.position, metres, share)
        push = push_to_run(mind, target)
        cost = 0.1 * abs(share - 0.5) + danger_of(mind, obs, push)
        if cost < least:
            best, least = push, cost
            adopt(mind.plan, Goal.RUN_TRACK, target, 0j)
    dash(action, best)


@kernel
def danger_of(mind: Mind, obs: Array, push: complex) -> float:
    """How near a dash would take the carrier to opponents who keep their course, or the edge."""
    rules, scene = mind.rules, mind.scene
    change = capped(push, 1.0) * (rules.acceleration * LOOKAHEAD_S / 2)
    course = capped(scene.velocity + change, rules.top_speed * rules.carrier_speed)
    danger = 0.0 if is_inside(scene.position + course * LOOKAHEAD_S, rules.rink) else 0.5
    for number in range(scene.opponents):
        position, velocity = opponent(rules, obs, number)
        now, drift = position - scene.position, (velocity - course) * LOOKAHEAD_S
        if squared(now) < (3 * rules.top_speed * LOOKAHEAD_S) ** 2:
            gap = math.sqrt(closest_approach(now + drift / 3, now + drift))
            danger += max(1 - gap / DANGER_M, 0.0)
    return mind.tactics.wariness * danger
