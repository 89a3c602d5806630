"""What a shot at the goal is worth from where the carrier is."""

import math

from ...envs.core.jit import kernel
from ...envs.core.records import Array
from ...envs.rollerslam.actions.orders import STRONGEST, Aim
from ...envs.rollerslam.geometry.rink import BASKET_WIDTH_M, GOAL_WIDTH_M, flight_time, loft_m
from ...envs.rollerslam.geometry.vectors import cross, dot, length, resized
from ...envs.rollerslam.state import Action
from .memory import Goal, Memory, opponent, set_goal
from .skating import write_action

LAST_SECONDS = 2.5


@kernel
def try_shot(memory: Memory, obs: Array, action: Array, is_pressed: bool) -> bool:
    """Shoot if the chance is good, or if it is the last one. Return whether it shot."""
    rules, percept, tactics = memory.rules, memory.percept, memory.tactics
    to_goal = rules.goal_x - percept.position
    if not percept.we_may_score or length(to_goal) <= rules.goal_area_m + 0.01:
        return False
    is_at_area = length(to_goal - percept.velocity * rules.cycle_s * 1.5) <= rules.goal_area_m
    is_hurried = is_pressed or is_at_area
    kick, throw = value_of_kick(memory, obs), value_of_throw(memory, obs)
    wanted = rules.foot_goal_points * (tactics.hurried_shot if is_hurried else tactics.good_shot)
    is_fed_up = is_hurried and memory.plan.held_s > tactics.patience_s  # as before a wall
    if percept.seconds_left < LAST_SECONDS or is_fed_up:
        wanted = 0.0
    if memory.plan.prefers_hand and not is_hurried and wanted > 0:
        kick = 0.0  # it closes in for a try at the basket
    if max(kick, throw) <= wanted:
        return False
    by_hand = throw > (wanted if memory.plan.prefers_hand else kick)
    set_goal(memory.plan, Goal.SHOOT, complex(rules.goal_x, 0), 0j)
    write_action(action, Action.THROW if by_hand else Action.KICK, Aim.GOAL.value, STRONGEST, 0)
    return True


@kernel
def value_of_kick(memory: Memory, obs: Array) -> float:
    """The expected points of a kick at the goal."""
    rules = memory.rules
    value = rules.foot_goal_points * chance_to_hit(memory, GOAL_WIDTH_M, rules.kick_error)
    return value * chance_to_arrive(memory, obs, rules.kick_speed, rules.kick_error)


@kernel
def value_of_throw(memory: Memory, obs: Array) -> float:
    """The expected points of a throw at the basket."""
    rules = memory.rules
    basket = chance_to_hit(memory, BASKET_WIDTH_M, rules.throw_error)
    goal = chance_to_hit(memory, GOAL_WIDTH_M, rules.throw_error) - basket
    value = rules.basket_points * basket + rules.hand_goal_points * goal
    return value * chance_to_arrive(memory, obs, rules.throw_speed, rules.throw_error)


@kernel
def chance_within(half_width: float, spread: float) -> float:
    """The chance that a Gaussian error is within `half_width` of zero."""
    return math.erf(half_width / (math.sqrt(2) * spread + 1e-9))


@kernel
def chance_to_hit(memory: Memory, width: float, error: float) -> float:
    """The chance to hit a target of that width on the goal line. From the side it is narrower."""
    to_goal = memory.rules.goal_x - memory.percept.position
    return chance_within(width / 2 * abs(resized(to_goal, 1.0).real), error * length(to_goal))


@kernel
def is_walled_up(memory: Memory, obs: Array) -> bool:
    rules, keepers = memory.rules, 0
    for number in range(memory.percept.opponents):
        position, _ = opponent(rules, obs, number)
        if length(position - rules.goal_x) < rules.goal_area_m:
            keepers += 1
    return keepers >= memory.tactics.wall_size


@kernel
def chance_to_arrive(memory: Memory, obs: Array, speed: float, error: float) -> float:
    """The chance that a shot goes far enough, and that no opponent on its way catches it."""
    rules, here = memory.rules, memory.percept.position
    distance, course = length(rules.goal_x - here), resized(rules.goal_x - here, 1.0)
    if speed * speed - rules.landing_speed**2 < 2.2 * rules.friction * distance:
        return 0.0
    if is_walled_up(memory, obs):  # no better shot will come, so it shoots as at an empty goal
        return 1.0
    chance = 1.0
    for number in range(memory.percept.opponents):
        position, velocity = opponent(rules, obs, number)
        along = dot(course, position - here)
        if loft_m(rules, speed) < along < distance + rules.reach_m:
            seconds = flight_time(rules, along, speed)
            aside = abs(cross(course, position + velocity * seconds - here))
            reach, spread = rules.reach_m + rules.acceleration * seconds**2 / 3, error * along
            in_reach = chance_within(aside + reach, spread) - chance_within(aside - reach, spread)
            slips = min((speed - rules.friction * seconds) / rules.uncatchable_speed, 1.0) ** 2
            chance *= 1 - in_reach / 2 * (1 - slips)
    return chance
