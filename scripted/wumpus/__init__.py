"""The baselines of the Wumpus world."""

from collections.abc import Sequence
from typing import Any, ClassVar

import numpy as np

from ...envs.core.records import Array, per_row, preset
from ...envs.core.search import queue_of
from ...envs.wumpus.world import WumpusWorld
from ..baseline import Baseline, Behaviour
from . import agent, reflex, wumpus_hunt
from .memory import Belief, Memory, Status, Suspects, priors_of
from .reasoning import CaveReasoning


class NanoBot(Baseline):
    """Explores by deduction, and never steps on a field that may be deadly."""

    behaviour = Behaviour(agent.forget, agent.act)
    world: WumpusWorld
    gambles = False

    def priors(self) -> Array:
        worlds: Sequence[Any] = self.world.variants or [self.world]
        return priors_of(np.array([world.rules for world in worlds]), self.gambles)

    def blueprint(self) -> Memory:
        height, width = self.world.shape
        cells = (height + 2) * (width + 2)
        return Memory(
            priors=preset(self.priors()),
            status=per_row(Status),
            suspects=per_row(Suspects),
            beliefs=per_row(Belief, cells),
            clues=per_row(np.int32, cells),
            frontier=per_row(np.int32, cells),
            queue=queue_of(4 * cells),  # a route's search visits a cell in each heading
        )

    def explain(self, memory: Memory) -> CaveReasoning:
        return CaveReasoning.read(memory)


class Bayes(NanoBot):
    """Where NanoBot would give up, it works out the odds and takes a good bet."""

    gambles = True


class NanoBotOnPercepts(NanoBot):
    """`NanoBot`, told only what the simulator sends."""

    forms: ClassVar = {"observation": "percepts"}


class BayesOnPercepts(NanoBotOnPercepts):
    """`Bayes`, told only what the simulator sends."""

    gambles = True


class Reflex(Baseline):
    """Never enters new ground from a scent. It deduces nothing, and has no memory of its own."""

    behaviour = Behaviour(reflex.forget, reflex.avoid_scents)
    forms: ClassVar = {"observation": "memory"}
    groups = ("hunter",)

    def blueprint(self) -> reflex.NoMemory:
        return reflex.NoMemory(per_row(np.uint8, 1))


class ReflexOnPercepts(Reflex):
    """Walks at random, takes any gold, and tries to leave on every field."""

    behaviour = Behaviour(reflex.forget, reflex.stumble)
    forms: ClassVar = {"observation": "percepts"}


class WumpusHunt(Baseline):
    """Roams the cave, and goes for any hunter that it senses."""

    behaviour = Behaviour(wumpus_hunt.forget, wumpus_hunt.act)
    groups = ("wumpus",)

    def blueprint(self) -> wumpus_hunt.WumpusMemory:
        return wumpus_hunt.WumpusMemory(per_row(wumpus_hunt.Roaming))
