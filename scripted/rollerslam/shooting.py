"""What a shot at the goal is worth from where the carrier is."""

import math

from ...envs.core.jit import kernel
from ...envs.core.records import Array
from ...envs.rollerslam.actions import STRONGEST, Aim
from ...envs.rollerslam.geometry.rink import (
    BASKET_WIDTH_M,
    GOAL_WIDTH_M,
    cross,
    dot,
    flight_time,
    length,
    resized,
)
from ...envs.rollerslam.state import Action
from .memory import Goal, Mind, adopt, opponent
from .skating import command

LAST_SECONDS = 2.5


@kernel
def try_shot(mind: Mind, obs: Array, action: Array, is_pressed: bool) -> bool:
    """Shoot if the chance is good, or if it is the last one."""
    rules, scene, tactics = mind.rules, mind.scene, mind.tactics
    to_goal = rules.goal_x - scene.position
    if not scene.we_may_score or length(to_goal) <= rules.goal_area_m + 0.01:
        return False
    is_at_area = length(to_goal - scene.velocity * rules.cycle_s * 1.5) <= rules.goal_area_m
    is_hurried = is_pressed or is_at_area
    kick, throw = worth_of_kick(mind, obs), worth_of_throw(mind, obs)
    wanted = rules.foot_goal_points * (tactics.hurried_shot if is_hurried else tactics.good_shot)
    if scene.seconds_left < LAST_SECONDS:
        wanted = 0.0
    if mind.plan.prefers_hand and not is_hurried and wanted > 0:
        kick = 0.0  # it closes in for a try at the basket
    if max(kick, throw) <= wanted:
        return False
    by_hand = throw > (wanted if mind.plan.prefers_hand else kick)
    adopt(mind.plan, Goal.SHOOT, complex(rules.goal_x, 0), 0j)
    command(action, Action.THROW if by_hand else Action.KICK, Aim.GOAL.value, STRONGEST, 0)
    return True


@kernel
def worth_of_kick(mind: Mind, obs: Array) -> float:
    rules = mind.rules
    worth = rules.foot_goal_points * chance_to_hit(mind, GOAL_WIDTH_M, rules.kick_error)
    return worth * chance_to_arrive(mind, obs, rules.kick_speed, rules.kick_error)


@kernel
def worth_of_throw(mind: Mind, obs: Array) -> float:
    rules = mind.rules
    basket = chance_to_hit(mind, BASKET_WIDTH_M, rules.throw_error)
    goal = chance_to_hit(mind, GOAL_WIDTH_M, rules.throw_error) - basket
    worth = rules.basket_points * basket + rules.hand_goal_points * goal
    return worth * chance_to_arrive(mind, obs, rules.throw_speed, rules.throw_error)


@kernel
def chance_within(half_width: float, spread: float) -> float:
    return math.erf(half_width / (math.sqrt(2) * spread + 1e-9))


@kernel
def chance_to_hit(mind: Mind, width: float, error: float) -> float:
    """Seen from the side, the goal is narrower."""
    to_goal = mind.rules.goal_x - mind.scene.position
    return chance_within(width / 2 * abs(resized(to_goal, 1.0).real), error * length(to_goal))


@kernel
def chance_to_arrive(mind: Mind, obs: Array, speed: float, error: float) -> float:
    """That a shot goes far enough, and that no opponent on its way catches it."""
    rules, here = mind.rules, mind.scene.position
    distance, course = length(rules.goal_x - here), resized(rules.goal_x - here, 1.0)
    if speed * speed < 2.2 * rules.friction * distance:
        return 0.0
    chance = 1.0
    for number in range(mind.scene.opponents):
        position, velocity = opponent(rules, obs, number)
        along = dot(course, position - here)
        if 0 < along < distance + rules.reach_m:
            seconds = flight_time(rules, along, speed)
            aside = abs(cross(course, position + velocity * seconds - here))
            reach, spread = rules.reach_m + rules.acceleration * seconds**2 / 3, error * along
            in_reach = chance_within(aside + reach, spread) - chance_within(aside - reach, spread)
            slips = min((speed - rules.friction * seconds) / rules.uncatchable_speed, 1.0) ** 2
            chance *= 1 - in_reach / 2 * (1 - slips)
    return chance
