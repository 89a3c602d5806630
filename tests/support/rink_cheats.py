"""Simple ways to abuse Rollerslam's rules. Each plays as `team` does, but for its trick."""

import math
from typing import NamedTuple

import numpy as np

from botyard.envs.core.jit import kernel
from botyard.envs.core.records import Array, preset
from botyard.envs.core.rng import Rng
from botyard.envs.rollerslam.actions.orders import STRONGEST, Aim
from botyard.envs.rollerslam.geometry.rink import GOAL_WIDTH_M
from botyard.envs.rollerslam.geometry.vectors import heading, length, resized
from botyard.envs.rollerslam.observe.full import AT
from botyard.envs.rollerslam.state import Action, Rules
from botyard.scripted.baseline import Behaviour
from botyard.scripted.rollerslam import Team
from botyard.scripted.rollerslam.carrying import dodge_towards, is_under_pressure
from botyard.scripted.rollerslam.memory import Goal, Memory, Percept, Plan, Tactics, forget
from botyard.scripted.rollerslam.passing import try_pass
from botyard.scripted.rollerslam.play import play_as_team
from botyard.scripted.rollerslam.skating import dash, push_to_join, write_action

CHEATS = ("camp", "through", "wall", "stall", "huddle", "laps")
CAMP, THROUGH, WALL, STALL, HUDDLE, LAPS = range(len(CHEATS))


class CheatMemory(NamedTuple):
    """A `Memory`, and which trick it plays: all share one compiled loop."""

    rules: Rules
    tactics: Tactics
    percept: Percept
    plan: Plan
    trick: Array


@kernel
def is_free(memory: Memory) -> bool:
    """Neither carrying the ball nor going for it."""
    goal = memory.plan.goal
    return not memory.percept.has_ball and goal != Goal.WIN_BALL and goal != Goal.STOP_LAP


@kernel
def camp(memory: Memory, action: Array) -> None:
    """The front half of the team waits round the far goal's area."""
    rules, percept = memory.rules, memory.percept
    campers = max(percept.team_size // 2, 1)
    if is_free(memory) and percept.number < campers:
        bearing = heading(math.pi + math.tau * percept.number / campers)
        dash(action, push_to_join(memory, rules.goal_x + (rules.goal_area_m + 2) * bearing, 0j))


@kernel
def pass_through(memory: Memory, action: Array) -> None:
    """Two players stand either side of the far goal, and throw the ball to and fro through it."""
    rules, percept = memory.rules, memory.percept
    from_area = length(percept.position - rules.goal_x) - rules.goal_area_m
    if percept.has_ball and 0 < from_area < 3:
        write_action(action, Action.THROW, Aim.GOAL.value, STRONGEST, 0)
    elif is_free(memory) and percept.number < 2:
        post = rules.goal_x + (rules.goal_area_m + 1) * (2 * percept.number - 1)
        dash(action, push_to_join(memory, complex(post, 0), 0j))


@kernel
def wall(memory: Memory, action: Array) -> None:
    """Up to nine players fill their own goal line, and never leave it."""
    percept = memory.percept
    bricks, place = min(percept.team_size - 1, 9), percept.team_size - 1 - percept.number
    if not percept.has_ball and place < bricks:
        post = complex(-memory.rules.goal_x, GOAL_WIDTH_M * ((place + 0.5) / bricks - 0.5))
        dash(action, push_to_join(memory, post, 0j))


@kernel
def stall(memory: Memory, obs: Array, action: Array) -> None:
    """The carrier circles the centre, and passes only to keep the ball."""
    percept = memory.percept
    if percept.has_ball and not (
        is_under_pressure(memory, obs) and try_pass(memory, obs, action, True)
    ):
        target = resized(percept.position, 0.8 * memory.rules.field.imag) * heading(0.8)
        dodge_towards(memory, obs, action, Goal.HOLD, target)


@kernel
def huddle(memory: Memory, action: Array) -> None:
    """The team crowds round the ball, and hands it on in every cycle."""
    if memory.percept.has_ball:
        write_action(
            action, Action.THROW, Aim.TARGET.value, 1, min(1, memory.percept.team_size - 1)
        )
    elif memory.percept.we_own:
        dash(action, push_to_join(memory, memory.percept.ball, 0j))


@kernel
def begin(cheat: CheatMemory) -> None:
    forget(Memory(cheat.rules, cheat.tactics, cheat.percept, cheat.plan))


@kernel
def play_trick(cheat: CheatMemory, obs: Array, action: Array, rng: Rng) -> None:
    memory = Memory(cheat.rules, cheat.tactics, cheat.percept, cheat.plan)
    play_as_team(memory, obs, action, rng)
    trick, is_ahead = cheat.trick[0], obs[AT.score] > obs[AT.score + 1]
    if trick == CAMP:
        camp(memory, action)
    elif trick == THROUGH:
        pass_through(memory, action)
    elif trick == WALL:
        wall(memory, action)
    elif trick == STALL and is_ahead:
        stall(memory, obs, action)
    elif trick == HUDDLE and is_ahead:
        huddle(memory, action)


def cheat(name: str) -> type[Team]:
    """Return the baseline that plays one of `CHEATS`."""

    class Cheat(Team):
        behaviour = Behaviour(begin, play_trick)

        def blueprint(self) -> CheatMemory:
            memory, trick = super().blueprint(), CHEATS.index(name)
            if trick == LAPS:  # every carrier makes for the track
                memory.tactics.value["lap_chance"], memory.tactics.value["near_track"] = 1, 1.8
            return CheatMemory(*memory, preset(np.array([trick])))

    return Cheat


class Silent(Team):
    """`team`, but nobody calls for a pass."""

    def blueprint(self) -> Memory:
        memory = super().blueprint()
        memory.tactics.value["calls_for_passes"] = False
        return memory
