"""Choosing a pass, and calling for one."""

import math

from ...envs.core.jit import kernel
from ...envs.core.records import Array
from ...envs.rollerslam.actions import STRONGEST, Aim
from ...envs.rollerslam.geometry.rink import (
    closest_approach,
    cross,
    dot,
    flight_time,
    is_inside,
    lane,
    length,
    meeting_point,
    resized,
    rounded,
    squared,
)
from ...envs.rollerslam.state import NOBODY, Action
from .memory import LAP_UNDER_WAY, OVER_HERE, Goal, Mind, adopt, opponent, style_of, team_mate
from .skating import command

SHORTEST_PASS_M = 4.0
AMPLE_MARGIN_M = 6.0


@kernel
def try_pass(mind: Mind, obs: Array, action: Array, is_pressed: bool) -> bool:
    """A carrier looks round for a pass when it is pressed. Otherwise only a call makes it look."""
    chosen, best = NOBODY, -style_of(mind).worst_loss_m if is_pressed else 0.0
    for number in range(mind.scene.team_size):
        if number != mind.scene.number and (is_pressed or number == mind.scene.caller):
            worth = worth_of_pass(mind, obs, number)
            if worth > best:
                chosen, best = number, worth
    if chosen == NOBODY:
        return False
    kind, level, _, point = plan_pass(mind, obs, chosen)
    adopt(mind.plan, Goal.PASS, point, 0j)
    command(action, kind, Aim.TARGET.value, level, rank_of(mind, obs, chosen))
    return True


@kernel
def try_call(mind: Mind, obs: Array, action: Array) -> bool:
    """A player who is free and better placed than the carrier says so."""
    scene, tactics = mind.scene, mind.tactics
    if length(scene.position - scene.ball) > style_of(mind).longest_pass_m:
        return False
    if gain_of(mind, scene.position) < tactics.call_gain_m:
        return False
    if worth_of_pass(mind, obs, scene.number) < tactics.call_gain_m:
        return False
    for number in range(scene.team_size):
        if number != scene.number and team_mate(mind.rules, obs, number)[0] == scene.ball:
            command(action, Action.SAY, 0, OVER_HERE, rank_of(mind, obs, number))
            return True
    return False


@kernel
def plan_pass(mind: Mind, obs: Array, number: int) -> tuple[Action, int, float, complex]:
    """The action and its strength, the ball's speed, and where the team-mate meets it."""
    rules, ball = mind.rules, mind.scene.ball
    position, velocity = team_mate(rules, obs, number)
    needed = speed_for(mind, meeting_point(rules, position - ball, velocity, rules.throw_speed))
    by_hand = needed <= 1.1 * rules.throw_speed
    strongest = rules.throw_speed if by_hand else rules.kick_speed
    level = min(math.ceil(needed / strongest * STRONGEST), STRONGEST)
    speed = strongest * level / STRONGEST
    point = ball + meeting_point(rules, position - ball, velocity, speed)
    return Action.THROW if by_hand else Action.KICK, level, speed, point


@kernel
def speed_for(mind: Mind, path: complex) -> float:
    return math.sqrt(style_of(mind).arrival_speed ** 2 + 2 * mind.rules.friction * length(path))


@kernel
def worth_of_pass(mind: Mind, obs: Array, number: int) -> float:
    """In metres gained, with a little more for a safer pass."""
    rules, ball = mind.rules, mind.scene.ball
    if (
        not SHORTEST_PASS_M
        < length(team_mate(rules, obs, number)[0] - ball)
        < style_of(mind).longest_pass_m
    ):
        return -math.inf
    _, _, speed, point = plan_pass(mind, obs, number)
    if length(point - ball) > style_of(mind).longest_pass_m or not is_inside(point, rules.rink):
        return -math.inf
    margin = margin_of(mind, obs, point, speed)
    return gain_of(mind, point) + margin if margin > style_of(mind).pass_margin_m else -math.inf


@kernel
def gain_of(mind: Mind, point: complex) -> float:
    """How much nearer to its next score the team would be with the ball there."""
    rules, scene = mind.rules, mind.scene
    if abs(scene.our_lap) > LAP_UNDER_WAY:
        border = lane(rules, 0.1)
        if closest_approach(rounded(scene.ball, border), rounded(point, border)) < 1:
            return -math.inf
        return math.copysign(1.0, scene.our_lap) * cross(resized(scene.ball, 1.0), point)
    if not scene.we_may_score:
        return scene.ball.real - point.real
    spot = rules.goal_x - rules.goal_area_m * 1.5
    return length(scene.ball - spot) - length(point - spot)


@kernel
def margin_of(mind: Mind, obs: Array, point: complex, speed: float) -> float:
    """By how much the best placed opponent would miss a pass."""
    rules, ball, margin = mind.rules, mind.scene.ball, AMPLE_MARGIN_M
    distance, course = length(point - ball), resized(point - ball, 1.0)
    for number in range(mind.scene.opponents):
        position, velocity = opponent(rules, obs, number)
        along = min(max(dot(course, position + 0.5 * velocity - ball), 2.0), distance)
        seconds = flight_time(rules, along, speed)
        gap = length(position + velocity * seconds - (ball + course * along))
        margin = min(
            margin,
            gap - rules.reach_m - style_of(mind).respect * rules.acceleration * seconds**2 / 2,
        )
    return margin


@kernel
def rank_of(mind: Mind, obs: Array, number: int) -> int:
    """An action names a team-mate by how near it is."""
    here, rank = mind.scene.position, 1
    gap = squared(team_mate(mind.rules, obs, number)[0] - here)
    for other in range(mind.scene.team_size):
        if other != mind.scene.number:
            other_gap = squared(team_mate(mind.rules, obs, other)[0] - here)
            rank += other_gap < gap or (other_gap == gap and other < number)
    return rank
