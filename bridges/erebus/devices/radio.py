"""The robot's line to the referee."""

import math
from collections import deque

from ....stages.maze.maze import FLOOR_Y_M
from ..game import RobotState
from ..ray_caster import facing
from .device import Device, Sensor

REFEREES_CHANNEL, BROADCAST = 1, -1


class Radio(Device):
    channel = REFEREES_CHANNEL

    def set_channel(self, channel: int) -> None:
        self.channel = channel

    def is_tuned(self) -> bool:
        return self.channel in (REFEREES_CHANNEL, BROADCAST)


class Emitter(Radio):
    node, range, buffer_size = "EMITTER", -1.0, -1

    def send(self, packet: bytes) -> None:
        if not packet:
            self.ignore("send", "an empty packet")
        elif self.is_tuned():
            self.game.send(packet)

    def set_range(self, range: float) -> None:
        """The referee is always within it."""
        self.range = range


class Receiver(Radio, Sensor[deque[bytes]]):
    node = "RECEIVER"

    def blank(self) -> deque[bytes]:
        return deque()

    def measure(self, state: RobotState) -> deque[bytes]:
        """A packet takes a tick to arrive, and then waits for the next sample."""
        on_the_way = self.game.replies
        while on_the_way and on_the_way[0][0] < state.ticks:
            self._reading.append(on_the_way.popleft()[1])
        return self._reading

    def enable(self, period_ms: int) -> None:
        super().enable(period_ms)
        self.set_channel(self.channel)

    def set_channel(self, channel: int) -> None:
        super().set_channel(channel)
        self.game.listening = bool(self.period_ms) and self.is_tuned()

    def queue_length(self) -> int:
        return len(self.read())

    def packet(self) -> bytes | None:
        if queue := self.read():
            return queue[0]
        self.robot.warn("the receiver's queue is empty; check getQueueLength() first")
        return None

    def packet_size(self) -> int:
        return -1 if (packet := self.packet()) is None else len(packet)

    def next_packet(self) -> None:
        if queue := self.read():
            queue.popleft()

    def strength(self) -> float:
        return math.hypot(*self._to_referee()) ** -2 if self.packet() else -1.0

    def direction(self) -> list[float]:
        vector = self._to_referee()
        return [part / math.hypot(*vector) if self.packet() else math.nan for part in vector]

    def _to_referee(self) -> tuple[float, float, float]:
        """In the robot's axes. The referee's emitter is at the world's origin."""
        x, z, yaw = self.game.state_at(self.robot.ticks).pose
        return facing((-x, -FLOOR_Y_M, -z), math.cos(yaw), -math.sin(yaw))
