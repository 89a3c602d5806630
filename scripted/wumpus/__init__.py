"""The baselines of the Wumpus world."""

import numpy as np

from ...envs.core.records import per_row, preset
from ...envs.wumpus.world import WumpusWorld
from ..baseline import Baseline, Behaviour
from . import agent
from . import wumpus_hunt as prowler
from .memory import Belief, Brain, Mind, Odds, lore_of
from .reasoning import CaveReasoning


class NanoBot(Baseline):
    """Explores by deduction, and never steps on a field that may be deadly."""

    behaviour = Behaviour(agent.forget, agent.act)
    world: WumpusWorld
    gambles = False

    def blueprint(self) -> Mind:
        height, width = self.world.shape
        spots = (height + 2) * (width + 2)
        return Mind(
            lore=preset(lore_of(self.world.rules, self.gambles)),
            brain=per_row(Brain),
            odds=per_row(Odds),
            beliefs=per_row(Belief, spots),
            clues=per_row(np.int32, spots),
            frontier=per_row(np.int32, spots),
            queue=per_row(np.int32, 4 * spots),
        )

    def explain(self, mind: Mind) -> CaveReasoning:
        return CaveReasoning.read(mind)


class Bayes(NanoBot):
    """Where NanoBot would give up, it works out the odds and takes a good bet."""

    gambles = True


class WumpusHunt(Baseline):
    """Roams the cave, and goes for any hunter that it senses."""

    behaviour = Behaviour(prowler.forget, prowler.act)
    groups = ("wumpus",)

    def blueprint(self) -> prowler.Instinct:
        return prowler.Instinct(per_row(prowler.Course))
