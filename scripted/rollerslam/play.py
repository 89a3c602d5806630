"""One cycle of each baseline."""

from ...envs.core.jit import inline_kernel, kernel
from ...envs.core.records import Array
from ...envs.core.rng import Rng
from ...envs.rollerslam.actions.orders import STRONGEST, Aim
from ...envs.rollerslam.geometry.vectors import length
from ...envs.rollerslam.state import Action
from .carrying import carry
from .memory import Goal, Memory, forget, perceive, possession_in, set_goal
from .passing import try_call
from .roles import choose_goal
from .skating import dash, push_to_intercept, push_to_join, write_action

CHASERS_RANGE_M = 12.0  # how far outside the goal area `chase` kicks


@kernel
def play_as_team(memory: Memory, obs: Array, action: Array, rng: Rng) -> None:
    """Choose one player's action for the `team` baseline."""
    number = memory.percept.number
    perceive(memory, obs)
    if memory.percept.number != number:
        forget(memory)
    if memory.percept.has_ball:
        carry(memory, obs, action, rng)
        memory.plan.cycles_left = 0
    else:
        play_off_ball(memory, obs, action)
    memory.plan.had_ball = memory.percept.has_ball


@inline_kernel
def play_off_ball(memory: Memory, obs: Array, action: Array) -> None:
    """Skate towards the goal, which is kept for a few cycles or until possession changes."""
    percept, plan = memory.percept, memory.plan
    possession = possession_in(percept)
    plan.cycles_left -= 1
    plan.target += plan.target_velocity * memory.rules.cycle_s
    if plan.cycles_left <= 0 or possession != plan.possession:
        plan.cycles_left, plan.possession = memory.tactics.rethink_cycles, possession
        choose_goal(memory, obs)
        if percept.we_carry and memory.tactics.calls_for_passes and try_call(memory, obs, action):
            plan.goal = Goal.CALL.value
            return  # its last dash holds
    if plan.goal in (Goal.WIN_BALL.value, Goal.STOP_LAP.value):
        dash(action, push_to_intercept(memory))
    else:
        dash(action, push_to_join(memory, plan.target, plan.target_velocity))


@kernel
def play_as_chaser(memory: Memory, obs: Array, action: Array, rng: Rng) -> None:
    """Choose one player's action for the `chase` baseline."""
    perceive(memory, obs)
    rules, percept, plan = memory.rules, memory.percept, memory.plan
    goal = complex(rules.goal_x, 0)
    from_area = length(percept.position - goal) - rules.goal_area_m
    if not percept.has_ball:
        set_goal(plan, Goal.WIN_BALL, percept.ball, 0j)
        write_action(action, Action.DASH, Aim.BALL.value, STRONGEST, 0)
    elif not percept.we_may_score or from_area <= 0:
        set_goal(plan, Goal.CLEAR, complex(0, percept.position.imag), 0j)
        dash(action, -1 + 0j)
    elif from_area < CHASERS_RANGE_M:
        set_goal(plan, Goal.SHOOT, goal, 0j)
        write_action(action, Action.KICK, Aim.GOAL.value, STRONGEST, 0)
    else:
        set_goal(plan, Goal.ATTACK, goal, 0j)
        write_action(action, Action.DASH, Aim.GOAL.value, STRONGEST, 0)
