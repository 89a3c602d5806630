"""The baselines of the Wumpus world."""

from collections.abc import Sequence
from typing import Any, ClassVar

import numpy as np

from ...envs.core.records import Array, per_row, preset, record
from ...envs.core.search import queue_of
from ...envs.wumpus.observe import PERCEPTS_SIZE
from ...envs.wumpus.world import DriveWorld, WumpusWorld
from ..baseline import Baseline, Behaviour
from . import agent, driving, reflex, robot, steering, wumpus_hunt
from .memory import Belief, Memory, Status, Suspects, priors_of
from .reasoning import CaveReasoning


class NanoBot(Baseline):
    """Explores by deduction, and never steps on a field that may be deadly."""

    behaviour = Behaviour(agent.forget, agent.act)
    world: WumpusWorld | DriveWorld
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


class NanoBotOnWheels(NanoBot):
    """The whole original: `NanoBot` on top, and the line-squaring drive below."""

    behaviour = Behaviour(robot.forget, robot.act)
    #: Whether it finds each square by the line before it, and whether it squares up on that line.
    uses_lines = squares_up = True
    #: Multiplies the weaker motor's duty.
    motor_constant = driving.MOTOR_CONSTANT

    def priors(self) -> Array:
        priors = super().priors()
        # Among several wumpuses it cannot tell a hit, so a shot proves nothing about a trap.
        priors["one_thing_a_field"] &= priors["wumpuses"] in (0, 1)
        return priors

    def blueprint(self) -> robot.RobotMemory:
        driver = record(
            driving.Driver,
            uses_lines=self.uses_lines,
            squares_up=self.squares_up,
            motor_constant=self.motor_constant,
        )
        own = per_row(robot.Log), preset(driver), per_row(np.uint8, PERCEPTS_SIZE)
        return robot.RobotMemory._make((*super().blueprint(), *own))


class BayesOnWheels(NanoBotOnWheels):
    """`Bayes` on top of the line-squaring drive."""

    gambles = True


class Unsquared(BayesOnWheels):
    """Finds each square by its line, but never corrects its heading."""

    squares_up = False


class DeadReckoning(BayesOnWheels):
    """Ignores the line sensors, and drives by its encoders alone."""

    uses_lines = False


class SteeredNanoBot(NanoBotOnWheels):
    """`NanoBot` on top of a drive that steers by a filtered pose."""

    behaviour = Behaviour(steering.forget, steering.act)

    def blueprint(self) -> Any:
        own = per_row(robot.Log), per_row(steering.Pilot), per_row(np.uint8, PERCEPTS_SIZE)
        return steering.PilotMemory._make((*NanoBot.blueprint(self), *own))


class SteeredBayes(SteeredNanoBot):
    """`Bayes` on top of a drive that steers by a filtered pose."""

    gambles = True


class Reflex(Baseline):
    """Never enters new ground from a scent. It deduces nothing, and has no memory of its own."""

    behaviour = Behaviour(reflex.forget, reflex.avoid_scents)
    forms: ClassVar = {"observation": "memory"}
    groups = ("hunter",)
    daring = 0.0

    def blueprint(self) -> reflex.NoMemory:
        return reflex.NoMemory(preset(np.array([self.daring])))


class ReflexOnPercepts(Reflex):
    """Walks at random, takes any gold, and tries to leave on every field."""

    behaviour = Behaviour(reflex.forget, reflex.stumble)
    forms: ClassVar = {"observation": "percepts"}
    daring = 0.4


class WaryReflex(ReflexOnPercepts):
    """Never steps on from a scent, which is the best that it can do where deaths count."""

    daring = 0.0


class ReflexOnWheels(Reflex):
    """Drives out from the start until it meets a scent, reverses, and tries another direction."""

    behaviour = Behaviour(reflex.forget, reflex.shuttle)
    forms: ClassVar = {}
    groups = ("robot",)


class DashingReflex(ReflexOnWheels):
    """Drives out blindly, and reverses."""

    behaviour = Behaviour(reflex.forget, reflex.dash)


class WumpusHunt(Baseline):
    """Roams the cave, and goes for any hunter that it senses."""

    behaviour = Behaviour(wumpus_hunt.forget, wumpus_hunt.act)
    groups = ("wumpus",)

    def blueprint(self) -> wumpus_hunt.WumpusMemory:
        return wumpus_hunt.WumpusMemory(per_row(wumpus_hunt.Roaming))
