"""Python's clocks, made to run as they would beside Webots, where a game is played in real time."""

from __future__ import annotations

import ctypes
import datetime
import gc
import time
from collections.abc import Callable

from .link import PROCESS


class Clock:
    """One of the `time` module's clocks, plus the time that a fast game has saved.

    Like a built-in function, and unlike a Python one, it is not bound when a class holds it.
    """

    def __init__(self, name: str) -> None:
        self.__name__ = name
        self._read: Callable[[], float] = getattr(time, name)
        self._in_nanoseconds = name.endswith("_ns")

    def __call__(self) -> float:
        ahead = int(PROCESS.ahead_s * 1e9) if self._in_nanoseconds else PROCESS.ahead_s
        return self._read() + ahead


def _now(cls: type[datetime.datetime], tz: datetime.tzinfo | None = None) -> datetime.datetime:
    return cls.fromtimestamp(time.time(), tz)


def _utcnow(cls: type[datetime.datetime]) -> datetime.datetime:
    return _now(cls, datetime.timezone.utc).replace(tzinfo=None)


def install() -> None:
    # The class is changed in place, since a subclass under its name would break pickle and pandas.
    (methods,) = gc.get_referents(vars(datetime.datetime))
    methods.update(now=classmethod(_now), utcnow=classmethod(_utcnow))
    ctypes.pythonapi.PyType_Modified(ctypes.py_object(datetime.datetime))
    for clock in ("time", "monotonic", "perf_counter"):
        for name in (clock, f"{clock}_ns"):
            setattr(time, name, Clock(name))
