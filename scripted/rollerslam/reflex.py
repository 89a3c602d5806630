"""Shortcuts that remember nothing and look at no other player."""

from ...envs.core.jit import kernel
from ...envs.core.records import Array
from ...envs.core.rng import Rng
from ...envs.rollerslam.actions.orders import STRONGEST, Aim
from ...envs.rollerslam.geometry.vectors import length, resized
from ...envs.rollerslam.state import Action
from .memory import Goal, Memory, perceive, set_goal
from .skating import dash, push_to_join, push_to_run, write_action

KICK_M = 7.0  # how far outside the goal area it kicks
GUARD_M = 3.0
LEAD_S_PER_M, LONGEST_LEAD_S = 0.2, 1.5


@kernel
def play_by_reflex(memory: Memory, obs: Array, action: Array, rng: Rng) -> None:
    """The last third keep goal, the rest head the ball off, and the carrier runs in and kicks."""
    perceive(memory, obs)
    rules, me, goal = memory.rules, memory.percept, complex(memory.rules.goal_x, 0)
    from_area, to_ball = length(me.position - goal) - rules.goal_area_m, me.ball - me.position
    if me.has_ball and me.we_may_score and 0 < from_area < KICK_M:
        set_goal(memory.plan, Goal.SHOOT, goal, 0j)
        write_action(action, Action.KICK, Aim.GOAL.value, STRONGEST, 0)
    elif me.has_ball:
        aim = goal if me.we_may_score and from_area > 0 else -goal
        set_goal(memory.plan, Goal.ATTACK, aim, 0j)
        dash(action, push_to_run(memory, aim))
    elif 3 * me.number >= 2 * me.team_size:
        post = resized(me.ball + goal, GUARD_M + me.team_size - 1 - me.number) - goal
        set_goal(memory.plan, Goal.GUARD, post, 0j)
        dash(action, push_to_join(memory, post, 0j))
    else:
        ahead = me.ball + me.ball_velocity * min(LEAD_S_PER_M * length(to_ball), LONGEST_LEAD_S)
        set_goal(memory.plan, Goal.WIN_BALL, ahead, 0j)
        dash(action, push_to_run(memory, ahead))


@kernel
def do_nothing(memory: Memory, obs: Array, action: Array, rng: Rng) -> None:
    """Stay put. One player of twenty is hardly missed."""
    perceive(memory, obs)
    set_goal(memory.plan, Goal.HOLD, memory.percept.position, 0j)
    write_action(action, Action.NOTHING, 0, 0, 0)
