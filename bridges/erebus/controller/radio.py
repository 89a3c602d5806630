"""The robot's line to the referee."""

import math
from array import array
from collections import deque

from ....errors import BotyardError
from ....stages.maze.maze import FLOOR_Y_M
from ..game import Game, RobotState
from ..ray_caster import facing
from ..robots import Part
from .device import LINK, Device, Sensor

REFEREES_CHANNEL = 1
EMPTY = "the receiver's queue is empty; check getQueueLength() first"


class Radio(Device):
    CHANNEL_BROADCAST = -1
    _channel = REFEREES_CHANNEL

    def setChannel(self, channel: int) -> None:
        self._channel = int(channel)

    def getChannel(self) -> int:
        return self._channel

    channel = property(getChannel, lambda self, channel: self.setChannel(channel))

    def _tuned(self) -> bool:
        return self._channel in (REFEREES_CHANNEL, self.CHANNEL_BROADCAST)


class Emitter(Radio):
    _range = -1.0

    def send(self, message: bytes | str | list[float], length: int | None = None) -> int:
        """Text goes as UTF-8, and a list as doubles. Return 1, for success."""
        if isinstance(message, str):
            message = message.encode()
        try:
            packet = bytes(
                memoryview(array("d", message) if isinstance(message, list) else message)
            )
        except TypeError:
            kind = type(message).__name__
            raise TypeError(f"Emitter.send() takes bytes or text, not {kind}") from None
        if self._tuned():
            self._game.send(packet[:length])
        return 1

    def setRange(self, range: float) -> None:
        """The referee is always within it."""
        self._range = float(range)

    def getRange(self) -> float:
        return self._range

    def getBufferSize(self) -> int:
        return -1


class Receiver(Radio, Sensor[deque[bytes]]):
    def _attach(self, game: Game, part: Part) -> None:
        super()._attach(game, part)
        self._listen()

    def _blank(self) -> deque[bytes]:
        return deque()

    def _measure(self, robot: RobotState) -> deque[bytes]:
        """A packet takes a tick to arrive, and then waits for the next sample."""
        on_the_way = self._game.replies
        while on_the_way and on_the_way[0][0] < robot.ticks:
            self._reading.append(on_the_way.popleft()[1])
        return self._reading

    def _listen(self) -> None:
        self._game.listening = bool(self._period) and self._tuned()

    def enable(self, sampling_period: int) -> None:
        super().enable(sampling_period)
        self._listen()

    def setChannel(self, channel: int) -> None:
        super().setChannel(channel)
        self._listen()

    def getQueueLength(self) -> int:
        return len(self._read())

    def getBytes(self) -> bytes:
        if queue := self._read():
            return queue[0]
        LINK.warn(EMPTY)
        return b""

    def getString(self) -> str:
        return self.getBytes().decode()

    getData = getString

    def getDataSize(self) -> int:
        return len(self.getBytes())

    def getFloats(self) -> list[float]:
        return self._unpacked("d")

    def getInts(self) -> list[float]:
        return self._unpacked("i")

    def getBools(self) -> list[bool]:
        return list(map(bool, self.getBytes()))

    def _unpacked(self, code: str) -> list[float]:
        packet, values = self.getBytes(), array(code)
        values.frombytes(packet[: len(packet) - len(packet) % values.itemsize])
        return list(values)

    def nextPacket(self) -> None:
        if queue := self._read():
            queue.popleft()

    def getSignalStrength(self) -> float:
        """The referee's emitter is at the world's origin."""
        return math.hypot(*self._to_referee()) ** -2

    def getEmitterDirection(self) -> list[float]:
        vector = self._to_referee()
        return [part / math.hypot(*vector) for part in vector]

    def _to_referee(self) -> tuple[float, float, float]:
        """In the robot's axes."""
        if not self._read():
            raise BotyardError(EMPTY)
        x, z, yaw = self._game.history[-1].pose
        return facing((-x, -FLOOR_Y_M, -z), math.cos(yaw), -math.sin(yaw))
