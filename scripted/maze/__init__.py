"""The baselines of the rescue maze. Each plays both tasks."""

import numpy as np

from ...envs.core.records import Array, per_row, preset, record
from ...envs.maze.world import MazeWorld
from ..baseline import Baseline, Behaviour
from . import explorer, follower
from .driving import Lore
from .memory import BORDER, MOST_LEADS, Brain, Lead, Mind, Node
from .reasoning import Survey


def lore_of(world: MazeWorld) -> Array:
    return record(Lore, **{name: world.rules[name] for name in Lore.dtype.names or ()})


class Explorer(Baseline):
    """Maps the maze, reports every token, and is home before the clock ends."""

    behaviour = Behaviour(explorer.forget, explorer.act)
    world: MazeWorld
    #: Whether, with no frontier left, it goes to look at the walls that no camera has faced.
    is_thorough = True

    def blueprint(self) -> Mind:
        rows, columns = (2 * (2 * tiles + BORDER) + 1 for tiles in self.world.shape)
        return Mind(
            lore=preset(lore_of(self.world)),
            brain=preset(record(Brain, is_thorough=self.is_thorough)),
            nodes=per_row(Node, rows, columns),
            walls=per_row(np.uint8, 2 * rows, 2 * columns),
            leads=per_row(Lead, MOST_LEADS),
            queue=per_row(np.int16, rows * columns, 2),
            route=per_row(np.int16, rows * columns, 2),
        )

    def explain(self, mind: Mind) -> Survey:
        return Survey.read(mind)


class WallFollower(Baseline):
    """Keeps a wall on its right, and so never reaches a floating one."""

    behaviour = Behaviour(follower.forget, follower.act)
    world: MazeWorld

    def blueprint(self) -> follower.Instinct:
        return follower.Instinct(preset(lore_of(self.world)), per_row(follower.Habit))
