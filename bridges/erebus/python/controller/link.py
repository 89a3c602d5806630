"""The way to the devices, which live in the game's process. That may be this one."""

from __future__ import annotations

import functools
import threading
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any, BinaryIO

from . import wire

Call = Callable[..., Any]
#: Orders wait for the next step or question, unless this many bytes of them pile up.
QUEUE_BYTES = 65536


class DirectLink:
    """Calls on devices that are in this process, by tag and name."""

    def __init__(self, devices: Sequence[object]) -> None:
        self._devices = devices

    def question(self, tag: int, name: str) -> Call:
        """A call that is answered."""
        device = self._devices[tag]
        if callable(getattr(type(device), name, None)):
            return getattr(device, name)
        return functools.partial(getattr, device, name)

    reading = order = step = question

    def flush(self) -> None:
        """Nothing ever waits."""


class PipeLink:
    """The same calls through pipes. A usual step makes one trip, however much it reads and sets.

    Orders wait for the next trip. A step also fetches the readings that were used since the last.
    """

    def __init__(self, answers: BinaryIO, requests: BinaryIO) -> None:
        self._answers, self._requests, self._lock = answers, requests, threading.RLock()
        self._queue = bytearray()
        #: By tag and name, the readings that hold until the next step, or the device's next order.
        self._known: dict[int, dict[str, Any]] = defaultdict(dict)
        self._used: dict[tuple[int, str], bytes] = {}

    def question(self, tag: int, name: str) -> Call:
        def ask(*arguments: object) -> Any:
            frame = self._exchange(wire.pack_request(tag, name, True, arguments))
            return wire.unpack_value(frame, 0)[0]

        return ask

    def reading(self, tag: int, name: str) -> Call:
        """A question with no arguments and a small answer, which is cheap to ask ahead of need."""
        known, used, key = self._known[tag], self._used, (tag, name)
        ask, request = self.question(tag, name), wire.pack_request(tag, name, True, ())

        def read() -> Any:
            with self._lock:
                used[key] = request
                if name not in known:
                    known[name] = ask()
                return known[name]

        return read

    def order(self, tag: int, name: str) -> Call:
        """A call that is not answered."""
        known = self._known[tag]

        def give(*arguments: object) -> None:
            with self._lock:
                while known:
                    self._used.pop((tag, known.popitem()[0]), None)
                self._queue += wire.pack_request(tag, name, False, arguments)
                if len(self._queue) > QUEUE_BYTES:
                    self.flush()

        return give

    def step(self, tag: int, name: str) -> Call:
        """A question that lets time pass."""

        def take(*arguments: object) -> Any:
            with self._lock:
                request = wire.pack_request(tag, name, True, arguments)
                frame = self._exchange(request + b"".join(self._used.values()))
                answer, at = wire.unpack_value(frame, 0)
                for readings in self._known.values():
                    readings.clear()
                for device, reading in self._used:
                    self._known[device][reading], at = wire.unpack_value(frame, at)
                self._used.clear()
                return answer

        return take

    def flush(self) -> None:
        with self._lock:
            if self._queue:
                frame, self._queue = bytes(self._queue), bytearray()
                wire.write_frame(self._requests, frame)

    def _exchange(self, requests: bytes) -> bytes:
        with self._lock:
            self._queue += requests
            self.flush()
            if frame := wire.read_frame(self._answers):
                return frame
        raise SystemExit("the game has gone")


class Calls(dict[tuple[int, str], Call]):
    """One kind of a link's calls, by tag and name. Each is made when it is first wanted."""

    def __init__(self, kind: str) -> None:
        self._kind = kind

    def __missing__(self, key: tuple[int, str]) -> Call:
        if PROCESS.link is None:
            raise RuntimeError("there is no game: start this script with `botyard erebus run`")
        self[key] = getattr(PROCESS.link, self._kind)(*key)
        return self[key]


class Process:
    """A process has one robot, in one game."""

    link: DirectLink | PipeLink | None = None
    #: Its `Robot`, once the controller has made one.
    robot: object = None
    #: How many seconds Erebus's real time has gained on this machine's.
    ahead_s = 0.0


PROCESS = Process()
ASK, READ, ORDER, STEP = map(Calls, ("question", "reading", "order", "step"))


def connect(link: DirectLink | PipeLink) -> None:
    PROCESS.link, PROCESS.robot, PROCESS.ahead_s = link, None, 0.0
    for calls in (ASK, READ, ORDER, STEP):
        calls.clear()
