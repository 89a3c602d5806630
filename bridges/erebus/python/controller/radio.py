"""The robot's line to the referee."""

from __future__ import annotations

import struct
from typing import Any

from .device import Device, Sensor, getter, real, warn, whole
from .link import ORDER, READ


class Radio(Device):
    def setChannel(self, channel: int) -> None:
        ORDER[self._tag, "set_channel"](whole(channel))

    getChannel = getter("channel")
    channel = property(getChannel, setChannel)


class Emitter(Radio):
    _NODE = "EMITTER"
    CHANNEL_BROADCAST = -1

    def send(self, message: Any, length: int | None = None) -> None:
        """Send bytes, text, or a list or tuple, whose first item makes it doubles or ints."""
        if isinstance(message, bytes):
            size = len(message) if length is None else max(whole(length), 0)
            packet = message[:size].ljust(size, b"\0")
        elif isinstance(message, str):
            packet = message.encode()[: len(message)]  # Webots counts characters, not bytes
        elif (
            isinstance(message, (list, tuple)) and message and isinstance(message[0], (float, int))
        ):
            code = "d" if isinstance(message[0], float) else "i"
            packet = struct.pack(f"{len(message)}{code}", *message)
        else:
            warn(
                f"Emitter.send() dropped this {type(message).__name__}, as Webots does: it takes "
                "bytes, text, or a list or tuple of numbers"
            )
            return
        ORDER[self._tag, "send"](packet)

    def setRange(self, range: float) -> None:
        ORDER[self._tag, "set_range"](real(range))

    getRange, getBufferSize = getter("range"), getter("buffer_size")
    range, buffer_size = property(getRange, setRange), property(getBufferSize)


class Receiver(Radio, Sensor):
    _NODE = "RECEIVER"

    def getBytes(self) -> bytes:
        return READ[self._tag, "packet"]() or b""

    def getString(self) -> str:
        return Receiver.getBytes(self).decode()

    def getFloats(self) -> tuple[float, ...]:
        return self._unpacked("d")

    def getInts(self) -> tuple[int, ...]:
        return self._unpacked("i")

    def getBools(self) -> tuple[bool, ...]:
        return self._unpacked("?")

    def _unpacked(self, code: str) -> tuple[Any, ...]:
        packet = Receiver.getBytes(self)
        return struct.unpack(f"{len(packet) // struct.calcsize(code)}{code}", packet)

    def nextPacket(self) -> None:
        ORDER[self._tag, "next_packet"]()

    getData = getString
    getQueueLength, getDataSize = getter("queue_length"), getter("packet_size")
    getSignalStrength, getEmitterDirection = getter("strength"), getter("direction", list)
    queue_length, data_size = property(getQueueLength), property(getDataSize)
    signal_strength, emitter_direction = property(getSignalStrength), property(getEmitterDirection)
    data, string = property(getBytes), property(getString)
