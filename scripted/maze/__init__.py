"""The baselines of the rescue maze."""

from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np

from ...envs.core.records import Array, per_row, preset, record
from ...envs.core.search import queue_of
from ...envs.maze.world import MazeWorld
from ...errors import BotyardError
from ..baseline import Baseline, Behaviour
from . import explorer, follower, reflex
from .driving import Priors
from .memory import BORDER, MOST_TOKENS, ExplorerState, Memory, Node, SeenToken
from .reasoning import ExplorerReasoning
from .unaided import mapper, reader, survey


def priors_of(world: MazeWorld) -> Array:
    return record(Priors, **{name: world.rules[name] for name in Priors.dtype.names or ()})


def nodes_round_start(world: MazeWorld) -> list[int]:
    """The rows and columns of a map that holds the maze, wherever in it the start may be."""
    return [2 * (2 * tiles + BORDER) + 1 for tiles in world.shape]


class Explorer(Baseline):
    """Maps the maze, reports every token, and is home before the clock ends."""

    behaviour = Behaviour(explorer.reset, explorer.act)
    world: MazeWorld
    #: Whether, with no frontier left, it goes to look at the walls that no camera has faced.
    is_thorough = True

    def blueprint(self) -> Memory:
        rows, columns = nodes_round_start(self.world)
        return Memory(
            priors=preset(priors_of(self.world)),
            state=preset(record(ExplorerState, is_thorough=self.is_thorough)),
            nodes=per_row(Node, rows, columns),
            walls=per_row(np.uint8, 2 * rows, 2 * columns),
            tokens=per_row(SeenToken, MOST_TOKENS),
            queue=queue_of(rows * columns),
            route=per_row(np.int16, rows * columns, 2),
        )

    def explain(self, memory: Memory) -> ExplorerReasoning:
        return ExplorerReasoning.read(memory)


class WallFollower(Baseline):
    """Keeps a wall on its right, and so never reaches a floating one."""

    behaviour = Behaviour(follower.reset, follower.act)
    world: MazeWorld

    def blueprint(self) -> follower.FollowerMemory:
        return follower.FollowerMemory(
            preset(priors_of(self.world)), per_row(follower.FollowerState)
        )


class Mapper(Baseline):
    """Draws its own map from the raw sensors, and reports the tokens that they list."""

    behaviour = Behaviour(survey.reset, mapper.act)
    forms: ClassVar[Mapping[str, Any]] = {"observation": "raw"}
    world: MazeWorld
    view_m = mapper.VIEW_M

    def blueprint(self) -> survey.MapperMemory:
        rows, columns = nodes_round_start(self.world)
        return survey.MapperMemory(
            priors=preset(priors_of(self.world)),
            state=preset(record(survey.MapperState, view_m=self.view_m)),
            is_blocked=per_row(bool, 2 * rows, 2 * columns),
            walls=per_row(np.uint8, 2 * rows, 2 * columns),
            is_viewed=per_row(bool, rows, columns),
            poses=per_row(survey.Pose, rows, 4 * columns),
            signs=per_row(survey.Sign, mapper.MOST_SIGNS),
            queue=queue_of(4 * rows * columns),
        )

    def explain(self, memory: survey.MapperMemory) -> ExplorerReasoning:
        return ExplorerReasoning.read_mapper(memory)


class Reader(Mapper):
    """The mapper, with tokens read from the cameras' images."""

    behaviour = Behaviour(survey.reset, reader.act)
    forms: ClassVar[Mapping[str, Any]] = {"observation": "images"}
    view_m = reader.VIEW_M

    def __init__(self, world: MazeWorld) -> None:
        super().__init__(world)
        if world.season.has_targets:
            raise BotyardError(
                f"the policy reader knows the signs of Erebus 25, not {world.season.year}; "
                "the policy explorer plays every season"
            )


class Reflex(Baseline):
    """Follows the way to unseen ground, and reports whatever comes within reach."""

    behaviour = Behaviour(reflex.reset, reflex.follow_the_map)
    world: MazeWorld

    def blueprint(self) -> reflex.NoMemory:
        return reflex.NoMemory(preset(priors_of(self.world)))


class RawReflex(Reflex):
    """Follows walls by the lidar, and reports a listed token that is near enough."""

    behaviour = Behaviour(reflex.reset, reflex.report_what_is_listed)
    forms: ClassVar[Mapping[str, Any]] = {"observation": "raw"}


class ClockReflex(RawReflex):
    """Follows walls by the lidar, and tells by the clock whether it has stepped up to a token."""

    behaviour = Behaviour(reflex.reset, reflex.report_by_the_clock)
    period_s = 14
    reports: tuple[int, ...] = (reflex.F, reflex.H)

    def blueprint(self) -> Any:
        table = preset(np.array(self.period_s)), preset(np.array(self.reports))
        return reflex.Timetable(preset(priors_of(self.world)), *table)


class CameraReflex(Reflex):
    """Follows walls by the lidar, and reports a sign that looks large, by its colours."""

    behaviour = Behaviour(reflex.reset, reflex.report_by_colour)
    forms: ClassVar[Mapping[str, Any]] = {"observation": "images"}
