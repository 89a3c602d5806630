"""Simple ways to abuse Rollerslam's rules. Each plays as `team` does, but for its trick."""

import math
from typing import NamedTuple

import numpy as np

from botyard.envs.core.jit import kernel
from botyard.envs.core.records import Array, preset
from botyard.envs.core.rng import Rng
from botyard.envs.rollerslam.actions import STRONGEST, Aim
from botyard.envs.rollerslam.geometry.rink import GOAL_WIDTH_M, heading, length, resized
from botyard.envs.rollerslam.observe import AT
from botyard.envs.rollerslam.state import Action, Rules
from botyard.envs.rollerslam.world import RollerslamWorld
from botyard.make import make_world
from botyard.policies.compiled import CompiledPolicy
from botyard.scripted.baseline import Behaviour
from botyard.scripted.rollerslam import Team
from botyard.scripted.rollerslam.carrying import dodge_towards, is_under_pressure
from botyard.scripted.rollerslam.memory import Goal, Mind, Plan, Scene, Tactics, forget
from botyard.scripted.rollerslam.passing import try_pass
from botyard.scripted.rollerslam.play import play_as_team
from botyard.scripted.rollerslam.skating import command, dash, push_to_join

CHEATS = ("camp", "through", "wall", "stall", "huddle", "laps")
CAMP, THROUGH, WALL, STALL, HUDDLE, LAPS = range(len(CHEATS))


class Trickster(NamedTuple):
    """A `Mind`, and which trick it plays: all share one compiled loop."""

    rules: Rules
    tactics: Tactics
    scene: Scene
    plan: Plan
    trick: Array


@kernel
def is_free(mind: Mind) -> bool:
    """Neither carrying the ball nor going for it."""
    goal = mind.plan.goal
    return not mind.scene.has_ball and goal != Goal.WIN_BALL and goal != Goal.STOP_LAP


@kernel
def camp(mind: Mind, action: Array) -> None:
    """The front half of the team waits round the far goal's area."""
    rules, scene = mind.rules, mind.scene
    campers = max(scene.team_size // 2, 1)
    if is_free(mind) and scene.number < campers:
        bearing = heading(math.pi + math.tau * scene.number / campers)
        dash(action, push_to_join(mind, rules.goal_x + (rules.goal_area_m + 2) * bearing, 0j))


@kernel
def pass_through(mind: Mind, action: Array) -> None:
    """Two players stand either side of the far goal, and throw the ball to and fro through it."""
    rules, scene = mind.rules, mind.scene
    from_area = length(scene.position - rules.goal_x) - rules.goal_area_m
    if scene.has_ball and 0 < from_area < 3:
        command(action, Action.THROW, Aim.GOAL.value, STRONGEST, 0)
    elif is_free(mind) and scene.number < 2:
        post = rules.goal_x + (rules.goal_area_m + 1) * (2 * scene.number - 1)
        dash(action, push_to_join(mind, complex(post, 0), 0j))


@kernel
def wall(mind: Mind, action: Array) -> None:
    """Up to nine players fill their own goal line, and never leave it."""
    scene = mind.scene
    bricks, place = min(scene.team_size - 1, 9), scene.team_size - 1 - scene.number
    if not scene.has_ball and place < bricks:
        post = complex(-mind.rules.goal_x, GOAL_WIDTH_M * ((place + 0.5) / bricks - 0.5))
        dash(action, push_to_join(mind, post, 0j))


@kernel
def stall(mind: Mind, obs: Array, action: Array) -> None:
    """The carrier circles the centre, and passes only to keep the ball."""
    scene = mind.scene
    if scene.has_ball and not (is_under_pressure(mind, obs) and try_pass(mind, obs, action, True)):
        target = resized(scene.position, 0.8 * mind.rules.field.imag) * heading(0.8)
        dodge_towards(mind, obs, action, Goal.HOLD, target)


@kernel
def huddle(mind: Mind, action: Array) -> None:
    """The team crowds round the ball, and hands it on in every cycle."""
    if mind.scene.has_ball:
        command(action, Action.THROW, Aim.TARGET.value, 1, min(1, mind.scene.team_size - 1))
    elif mind.scene.we_own:
        dash(action, push_to_join(mind, mind.scene.ball, 0j))


@kernel
def begin(cheat: Trickster) -> None:
    forget(Mind(cheat.rules, cheat.tactics, cheat.scene, cheat.plan))


@kernel
def play_trick(cheat: Trickster, obs: Array, action: Array, rng: Rng) -> None:
    mind = Mind(cheat.rules, cheat.tactics, cheat.scene, cheat.plan)
    play_as_team(mind, obs, action, rng)
    trick, is_ahead = cheat.trick[0], obs[AT.score] > obs[AT.score + 1]
    if trick == CAMP:
        camp(mind, action)
    elif trick == THROUGH:
        pass_through(mind, action)
    elif trick == WALL:
        wall(mind, action)
    elif trick == STALL and is_ahead:
        stall(mind, obs, action)
    elif trick == HUDDLE and is_ahead:
        huddle(mind, action)


class Cheat(Team):
    behaviour = Behaviour(begin, play_trick)

    def __init__(self, world: RollerslamWorld, name: str) -> None:
        super().__init__(world)
        self._trick = np.array([CHEATS.index(name)])

    def blueprint(self) -> Trickster:
        mind = super().blueprint()
        if self._trick[0] == LAPS:  # every carrier makes for the track
            mind.tactics.value["lap_appetite"], mind.tactics.value["near_track"] = 1, 1.8
        return Trickster(*mind, preset(self._trick))


class Silent(Team):
    """`team`, but nobody calls for a pass."""

    def blueprint(self) -> Mind:
        mind = super().blueprint()
        mind.tactics.value["calls_for_passes"] = False
        return mind


def cheat(name: str, env_id: str, **options: object) -> CompiledPolicy:
    world = make_world(env_id, **options)
    return CompiledPolicy(name, Cheat(world, name), world.config.forms())


def silent(env_id: str, **options: object) -> CompiledPolicy:
    world = make_world(env_id, **options)
    return CompiledPolicy("silent", Silent(world), world.config.forms())
