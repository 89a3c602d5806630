"""What all devices share: the robot that they are part of, their names, and sampling."""

import sys
from typing import ClassVar, Generic, TypeVar

from ....envs.maze.state import TICK_MS
from ..game import HISTORY_TICKS, Game, RobotState
from ..python.controller.device import NODE_NUMBERS
from ..robots import Part

Reading = TypeVar("Reading")


class Chassis:
    """What devices need of the robot that they are part of."""

    def __init__(self, game: Game) -> None:
        self.game = game
        #: The steps that the controller has finished, and the tick at which the last one ended.
        self.steps = self.ticks = 0
        #: Each device's tag, by its name.
        self.tags: dict[str, int] = {}
        self._said: set[str] = set()

    def warn(self, message: str) -> None:
        """Once, since a controller repeats its mistakes at every step."""
        if message not in self._said:
            self._said.add(message)
            print(f"Warning: {message}", file=sys.stderr)


class Device:
    #: The name of its `Node` constant in Webots.
    node: ClassVar[str]

    def __init__(self, robot: Chassis, part: Part) -> None:
        self.robot, self.game, self.part, self.name = robot, robot.game, part, part.name

    def node_number(self) -> int:
        return NODE_NUMBERS[self.node]

    def ignore(self, call: str, what: str) -> None:
        """Webots complains of a bad argument and plays on, so controllers come to rely on that."""
        self.robot.warn(f"{call}() of {self.name!r} was given {what}, and does nothing")


class Sensor(Device, Generic[Reading]):
    """It is sampled once a period, but a sample is worked out only if it is read."""

    def __init__(self, robot: Chassis, part: Part) -> None:
        super().__init__(robot, part)
        self.period_ms = self._period = 0
        #: The tick from which there is a newer sample than `_reading`.
        self._due = 0
        self._reading = self.blank()

    def blank(self) -> Reading:
        """What it holds until its first sample."""
        raise NotImplementedError

    def measure(self, state: RobotState) -> Reading:
        raise NotImplementedError

    def read(self) -> Reading:
        """The latest sample. While the sensor is enabled, reading it changes nothing."""
        now = self.robot.ticks
        if now >= self._due:
            if self._period:
                sampled, state = now - (now - self._due) % self._period, self.game.history[-1]
                self._reading = self.measure(
                    state if state.ticks == sampled else self.game.state_at(sampled)
                )
                self._due = sampled + self._period
            else:
                self.robot.warn(f"{self.name!r} was read while disabled; call its enable() first")
        return self._reading

    def enable(self, period_ms: int) -> None:
        if period_ms < 0:
            self.ignore("enable", "a negative period")
        elif period_ms >= HISTORY_TICKS * TICK_MS:
            self.ignore("enable", f"a period of over {HISTORY_TICKS * TICK_MS - 1} ms")
        else:
            self.keep_sample()
            self.period_ms, self._period = period_ms, -(-period_ms // TICK_MS)
            self._due = self.game.ticks + self._period

    def keep_sample(self) -> None:
        """Work out the latest sample now, before a change that should touch only later ones."""
        if self._period:
            self.read()


class LED(Device):
    node, value = "LED", 0

    def set(self, value: int) -> None:
        self.value = value


class Speaker(Device):
    node, engine, language = "SPEAKER", "pico", "en-US"

    def set_language(self, language: str) -> None:
        self.language = language
