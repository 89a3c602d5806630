"""The baselines of the rescue maze. Each plays both tasks."""

import numpy as np

from ...envs.core.records import Array, per_row, preset, record
from ...envs.core.search import queue_of
from ...envs.maze.world import MazeWorld
from ..baseline import Baseline, Behaviour
from . import explorer, follower
from .driving import Priors
from .memory import BORDER, MOST_TOKENS, ExplorerState, Memory, Node, SeenToken
from .reasoning import ExplorerReasoning


def priors_of(world: MazeWorld) -> Array:
    return record(Priors, **{name: world.rules[name] for name in Priors.dtype.names or ()})


class Explorer(Baseline):
    """Maps the maze, reports every token, and is home before the clock ends."""

    behaviour = Behaviour(explorer.reset, explorer.act)
    world: MazeWorld
    #: Whether, with no frontier left, it goes to look at the walls that no camera has faced.
    is_thorough = True

    def blueprint(self) -> Memory:
        rows, columns = (2 * (2 * tiles + BORDER) + 1 for tiles in self.world.shape)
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
