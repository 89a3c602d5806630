"""One connection to the server, with a bound on all that it can cost.

It drives the `websockets` protocol by hand. That library's own server handles all that has arrived
in one go, and queues what a client will not read; either would let one client delay a match.
"""

import asyncio
import socket
import time
from collections.abc import AsyncIterator, Callable
from contextlib import suppress

from websockets.frames import CloseCode, Frame, Opcode
from websockets.http11 import Request, Response
from websockets.protocol import State
from websockets.server import ServerProtocol

from .protocol import MAX_MESSAGE_BYTES, encode

SLICE_BYTES = 1024  # read at a time, before others get their turn
MAX_BACKLOG_BYTES = 4_000_000  # sent, but not yet taken by the operating system
PING_S, DEAD_S = 5.0, 20.0  # of silence
LINGER_S = 2.0  # for last words to be read

# The allowance of a connection, in frames. A long frame counts as several.
BYTES_PER_FRAME = 500
FIRST_FRAMES, FRAMES_PER_S, MOST_FRAMES = 500, 100, 10_000
STALLED_S = 3.0  # between two checks of a connection


class Link:
    def __init__(
        self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter, is_due: Callable[[], bool]
    ) -> None:
        """While `is_due()` is true, a cycle is due, and incoming data waits until it is played."""
        self._reader, self._writer, self._is_due = reader, writer, is_due
        with suppress(OSError):  # or a second percept waits for the first to be acknowledged
            writer.get_extra_info("socket").setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._protocol = ServerProtocol(max_size=MAX_MESSAGE_BYTES)
        self._allowance, self._allowed_at = float(FIRST_FRAMES), time.monotonic()
        self._heard_at = self._checked_at = time.monotonic()
        self._cut_off: asyncio.TimerHandle | None = None
        #: Why the server has ended the connection, if it has.
        self.fault: str | None = None

    @property
    def backlog(self) -> int:
        return self._writer.transport.get_write_buffer_size()

    @property
    def is_open(self) -> bool:
        return self._protocol.state is State.OPEN and not self._writer.is_closing()

    async def request(self) -> Request | None:
        """The HTTP request that opens the connection; None if what comes is not one."""
        while not self._protocol.close_expected() and await self._read():
            for event in self._protocol.events_received():
                return event if isinstance(event, Request) else None
        return None

    def upgrade(self, request: Request) -> None:
        self.respond(self._protocol.accept(request))

    def respond(self, response: Response) -> None:
        if self._protocol.state is State.CONNECTING and not self._protocol.close_expected():
            self._protocol.send_response(response)
            self._flush()

    async def messages(self) -> AsyncIterator[bytes]:
        parts = bytearray()
        while self.is_open and await self._read():
            for frame in self._protocol.events_received():
                assert isinstance(frame, Frame)
                if self.is_open and self._can_afford(frame) and frame.opcode < Opcode.CLOSE:
                    parts += frame.data
                    if frame.fin:
                        yield bytes(parts)
                        parts.clear()
        if self._protocol.parser_exc and (closing := self._protocol.close_sent):
            self.fault = self.fault or closing.reason

    def allow(self, frames: float) -> None:
        self._allowance = min(self._allowance + frames, MOST_FRAMES)

    def send(self, message: bytes) -> None:
        """Send a message without waiting. A client that has fallen too far behind is cut off."""
        if self.is_open:
            self._protocol.send_text(message)
            self._flush()

    def check_alive(self) -> None:
        """Find a peer that has vanished without closing. Call it about once a second."""
        now = time.monotonic()
        if now - self._checked_at > STALLED_S:  # the server itself stood still, and sent no ping
            self._heard_at = now
        silence_s, self._checked_at = now - self._heard_at, now
        if silence_s > DEAD_S:
            self.drop(f"no sign of life for {DEAD_S:g} s")
        elif silence_s > PING_S and self.is_open:
            self._protocol.send_ping(b"")
            self._flush()

    def drop(self, fault: str) -> None:
        self.fault = self.fault or fault
        self.send(encode("error", message=fault))
        self.close(CloseCode.POLICY_VIOLATION)

    def close(self, code: CloseCode = CloseCode.NORMAL_CLOSURE) -> None:
        if self.is_open:
            self._protocol.send_close(code)
            self._flush()
        if self._cut_off is None:
            self._cut_off = asyncio.get_running_loop().call_later(LINGER_S, self.abort)

    def abort(self) -> None:
        if self._cut_off is not None:
            self._cut_off.cancel()
        self._writer.transport.abort()

    async def finish(self) -> None:
        """Close gently, reading what the peer still sends: a reset would lose our last messages."""
        self.close()
        with suppress(OSError):
            self._writer.write_eof()
            while await self._reader.read(64 * SLICE_BYTES):
                await asyncio.sleep(0.01)
            self._writer.close()
            await self._writer.wait_closed()

    async def _read(self) -> bool:
        await asyncio.sleep(0)  # a read that finds data waiting would not let others run
        try:
            data = await self._reader.read(SLICE_BYTES)
        except OSError:
            return False
        while self._is_due():
            await asyncio.sleep(0)
        if data:
            self._heard_at = time.monotonic()
            self._protocol.receive_data(data)
            self._flush()
        return bool(data)

    def _flush(self) -> None:
        data = b"".join(self._protocol.data_to_send())
        if data and not self._writer.is_closing():
            self._writer.write(data)
        if self.backlog > MAX_BACKLOG_BYTES:
            self.fault = self.fault or "it has stopped reading"
            self.abort()

    def _can_afford(self, frame: Frame) -> bool:
        now = time.monotonic()
        self.allow((now - self._allowed_at) * FRAMES_PER_S)
        self._allowed_at = now
        self._allowance -= 1 + len(frame.data) // BYTES_PER_FRAME
        if self._allowance < 0:
            self.drop("too many messages")
        return self._allowance >= 0
