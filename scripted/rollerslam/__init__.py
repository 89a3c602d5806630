"""The baselines of Rollerslam."""

from ...envs.core.records import per_row, preset
from ...envs.rollerslam.world import RollerslamWorld
from ..baseline import Baseline, Behaviour
from .memory import Memory, Percept, Plan, forget, tactics_for
from .play import play_as_chaser, play_as_team
from .reasoning import Intention
from .reflex import do_nothing, play_by_reflex


class Team(Baseline):
    """Goal-based players, who hold a formation, mark, pass, shoot and run laps."""

    behaviour = Behaviour(forget, play_as_team)
    world: RollerslamWorld

    def blueprint(self) -> Memory:
        rules = self.world.rules
        return Memory(preset(rules), preset(tactics_for(rules)), per_row(Percept), per_row(Plan))

    def explain(self, memory: Memory) -> Intention:
        return Intention.read(memory)


class Chase(Team):
    """Everyone goes for the ball, and whoever has it runs at the goal and kicks."""

    behaviour = Behaviour(forget, play_as_chaser)


class Reflex(Team):
    """Some keep goal, the rest head the ball off, and whoever has it runs at the goal and kicks."""

    behaviour = Behaviour(forget, play_by_reflex)


class Still(Team):
    """Does nothing, which is the shortcut for one fixed player of twenty."""

    behaviour = Behaviour(forget, do_nothing)
