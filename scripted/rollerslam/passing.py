"""Choosing a pass, and calling for one."""

import math

from ...envs.core.jit import kernel
from ...envs.core.records import Array
from ...envs.rollerslam.actions.orders import STRONGEST, Aim
from ...envs.rollerslam.geometry.rink import flight_time, lane, loft_m, meeting_point
from ...envs.rollerslam.geometry.vectors import (
    closest_approach,
    cross,
    dot,
    is_inside,
    length,
    resized,
    squared_length,
    to_unit_circle,
)
from ...envs.rollerslam.observe.full import seems_down
from ...envs.rollerslam.state import NOBODY, OVER_HERE, Action
from .memory import (
    LAP_UNDER_WAY,
    Goal,
    Memory,
    opponent,
    passing_style,
    set_goal,
    team_mate,
)
from .skating import write_action

SHORTEST_PASS_M = 4.0
AMPLE_MARGIN_M = 6.0


@kernel
def try_pass(memory: Memory, obs: Array, action: Array, is_pressed: bool) -> bool:
    """Pass if there is a good pass, and return whether there was.

    A pressed carrier considers every team-mate. Any other considers only one who has called.
    """
    chosen, best = NOBODY, -passing_style(memory).worst_loss_m if is_pressed else 0.0
    for number in range(memory.percept.team_size):
        if number != memory.percept.number and (is_pressed or number == memory.percept.caller):
            value = value_of_pass(memory, obs, number)
            if value > best:
                chosen, best = number, value
    if chosen == NOBODY:
        return False
    kind, level, _, point = plan_pass(memory, obs, chosen)
    set_goal(memory.plan, Goal.PASS, point, 0j)
    write_action(action, kind, Aim.TARGET.value, level, rank_of(memory, obs, chosen))
    return True


@kernel
def try_call(memory: Memory, obs: Array, action: Array) -> bool:
    """Call for a pass if free and better placed than the carrier. Return whether it called."""
    percept, tactics = memory.percept, memory.tactics
    if length(percept.position - percept.ball) > passing_style(memory).longest_pass_m:
        return False
    if gain_of(memory, percept.position) < tactics.call_gain_m:
        return False
    if value_of_pass(memory, obs, percept.number) < tactics.call_gain_m:
        return False
    for number in range(percept.team_size):
        if number != percept.number and team_mate(memory.rules, obs, number)[0] == percept.ball:
            write_action(action, Action.SAY, 0, OVER_HERE, rank_of(memory, obs, number))
            return True
    return False


@kernel
def plan_pass(memory: Memory, obs: Array, number: int) -> tuple[Action, int, float, complex]:
    """The action and its strength, the ball's speed, and where the team-mate meets it."""
    rules, ball = memory.rules, memory.percept.ball
    position, velocity = team_mate(rules, obs, number)
    needed = speed_for(memory, meeting_point(rules, position - ball, velocity, rules.throw_speed))
    by_hand = needed <= 1.1 * rules.throw_speed
    strongest = rules.throw_speed if by_hand else rules.kick_speed
    level = min(math.ceil(needed / strongest * STRONGEST), STRONGEST)
    speed = strongest * level / STRONGEST
    point = ball + meeting_point(rules, position - ball, velocity, speed)
    return Action.THROW if by_hand else Action.KICK, level, speed, point


@kernel
def speed_for(memory: Memory, path: complex) -> float:
    """The speed at which a pass must leave, to arrive at the speed that the style wants."""
    return math.sqrt(
        passing_style(memory).arrival_speed ** 2 + 2 * memory.rules.friction * length(path)
    )


@kernel
def value_of_pass(memory: Memory, obs: Array, number: int) -> float:
    """The metres that a pass gains, plus a little for safety; minus infinity if it is unfit."""
    rules, ball = memory.rules, memory.percept.ball
    position, velocity = team_mate(rules, obs, number)
    is_in_range = SHORTEST_PASS_M < length(position - ball) < passing_style(memory).longest_pass_m
    if not is_in_range or seems_down(rules, velocity):
        return -math.inf
    _, _, speed, point = plan_pass(memory, obs, number)
    if length(point - ball) > passing_style(memory).longest_pass_m or not is_inside(
        point, rules.rink
    ):
        return -math.inf
    margin = margin_of(memory, obs, point, speed)
    return (
        gain_of(memory, point) + margin
        if margin > passing_style(memory).pass_margin_m
        else -math.inf
    )


@kernel
def gain_of(memory: Memory, point: complex) -> float:
    """How much nearer to its next score the team would be with the ball there."""
    rules, percept = memory.rules, memory.percept
    if abs(percept.our_lap) > LAP_UNDER_WAY:
        border = lane(rules, 0.1)
        if (
            closest_approach(to_unit_circle(percept.ball, border), to_unit_circle(point, border))
            < 1
        ):
            return -math.inf
        return math.copysign(1.0, percept.our_lap) * cross(resized(percept.ball, 1.0), point)
    if not percept.we_may_score:
        return percept.ball.real - point.real
    spot = rules.goal_x - rules.goal_area_m * 1.5
    return length(percept.ball - spot) - length(point - spot)


@kernel
def margin_of(memory: Memory, obs: Array, point: complex, speed: float) -> float:
    """By how much the best placed opponent would miss a pass."""
    rules, ball, margin = memory.rules, memory.percept.ball, AMPLE_MARGIN_M
    distance, course = length(point - ball), resized(point - ball, 1.0)
    soonest = 2.0 + loft_m(rules, speed)
    for number in range(memory.percept.opponents):
        position, velocity = opponent(rules, obs, number)
        along = min(max(dot(course, position + 0.5 * velocity - ball), soonest), distance)
        seconds = flight_time(rules, along, speed)
        gap = length(position + velocity * seconds - (ball + course * along))
        margin = min(
            margin,
            gap
            - rules.reach_m
            - passing_style(memory).interceptor_effort * rules.acceleration * seconds**2 / 2,
        )
    return margin


@kernel
def rank_of(memory: Memory, obs: Array, number: int) -> int:
    """A team-mate's rank by distance, from 1, which is how an action names it."""
    here, rank = memory.percept.position, 1
    gap = squared_length(team_mate(memory.rules, obs, number)[0] - here)
    for other in range(memory.percept.team_size):
        if other != memory.percept.number:
            other_gap = squared_length(team_mate(memory.rules, obs, other)[0] - here)
            rank += other_gap < gap or (other_gap == gap and other < number)
    return rank
