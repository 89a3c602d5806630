"""One cycle of each baseline."""

from ...envs.core.jit import inline_kernel, kernel
from ...envs.core.records import Array
from ...envs.core.rng import Rng
from ...envs.rollerslam.actions import STRONGEST, Aim
from ...envs.rollerslam.geometry.rink import length
from ...envs.rollerslam.state import Action
from .carrying import carry
from .memory import Goal, Mind, adopt, look
from .passing import try_call
from .roles import choose_goal
from .skating import command, dash, push_to_intercept, push_to_join

CHASERS_RANGE_M = 12.0  # how far outside the goal area `chase` kicks


@kernel
def play_as_team(mind: Mind, obs: Array, action: Array, rng: Rng) -> None:
    look(mind, obs)
    if mind.scene.has_ball:
        carry(mind, obs, action, rng)
        mind.plan.patience = 0
    else:
        play_off_ball(mind, obs, action)
    mind.plan.had_ball = mind.scene.has_ball


@inline_kernel
def play_off_ball(mind: Mind, obs: Array, action: Array) -> None:
    """A goal is kept for a few cycles, unless the ball changes hands."""
    scene, plan = mind.scene, mind.plan
    possession = 4 * scene.we_own + 2 * scene.we_carry + scene.they_carry
    plan.patience -= 1
    plan.target += plan.target_velocity * mind.rules.cycle_s
    if plan.patience <= 0 or possession != plan.possession:
        plan.patience, plan.possession = mind.tactics.rethink_cycles, possession
        choose_goal(mind, obs)
        if scene.we_carry and mind.tactics.calls_for_passes and try_call(mind, obs, action):
            plan.goal = Goal.CALL.value
            return  # its last dash holds
    if plan.goal in (Goal.WIN_BALL.value, Goal.STOP_LAP.value):
        dash(action, push_to_intercept(mind))
    else:
        dash(action, push_to_join(mind, plan.target, plan.target_velocity))


@kernel
def play_as_chaser(mind: Mind, obs: Array, action: Array, rng: Rng) -> None:
    look(mind, obs)
    rules, scene, plan = mind.rules, mind.scene, mind.plan
    goal = complex(rules.goal_x, 0)
    from_area = length(scene.position - goal) - rules.goal_area_m
    if not scene.has_ball:
        adopt(plan, Goal.WIN_BALL, scene.ball, 0j)
        command(action, Action.DASH, Aim.BALL.value, STRONGEST, 0)
    elif not scene.we_may_score or from_area <= 0:
        adopt(plan, Goal.CLEAR, complex(0, scene.position.imag), 0j)
        dash(action, -1 + 0j)
    elif from_area < CHASERS_RANGE_M:
        adopt(plan, Goal.SHOOT, goal, 0j)
        command(action, Action.KICK, Aim.GOAL.value, STRONGEST, 0)
    else:
        adopt(plan, Goal.ATTACK, goal, 0j)
        command(action, Action.DASH, Aim.GOAL.value, STRONGEST, 0)
