"""Work that is captured in a CUDA graph, and captured anew when a batch in it has changed."""

import operator
from collections.abc import Callable, Sequence
from contextvars import ContextVar
from typing import Any, Generic, Protocol

from ..device import Result


class Launcher(Protocol):
    """What launches kernels for a batch."""

    def revision(self) -> Sequence[object]:
        """A graph stays good for as long as these are the same objects."""

    def raise_fault(self) -> None:
        """Raise the error of a kernel that has failed, without waiting for any."""


Revisions = dict[Launcher, Sequence[object]]
#: Inside the work of a `Graphed`: what has been launched from so far.
_used: ContextVar[Revisions | None] = ContextVar("used", default=None)


def note_use(launcher: Launcher) -> bool:
    """Tell the graph that is being made, if any, what it depends on. Say if there is one."""
    if (used := _used.get()) is not None:
        used.setdefault(launcher, launcher.revision())
    return used is not None


class Graphed(Generic[Result]):
    """See `Device.graphed`. Inside another graph, or its first run, it only does its work."""

    def __init__(self, card: Any, work: Callable[[], Result]) -> None:
        self._card, self._work = card, work
        self._revisions: Revisions | None = None
        self._graph: tuple[Callable[[], None], Result] | None = None

    def __call__(self) -> Result:
        if _used.get() is not None or self._card.is_capturing():
            return self._work()
        if self._revisions is None or not all(map(_is_current, self._revisions.items())):
            self._revisions = self._graph = None
            return self._noting(self._card.warm_up)
        for launcher in self._revisions:
            launcher.raise_fault()
        if self._graph is None:
            self._graph = self._noting(self._card.capture)
        else:
            self._graph[0]()
        return self._graph[1]

    def _noting(self, run: Callable[[Any], Any]) -> Any:
        used: Revisions = {}
        token = _used.set(used)
        try:
            result = run(self._work)
        finally:
            _used.reset(token)
        self._revisions = used
        return result


def _is_current(noted: tuple[Launcher, Sequence[object]]) -> bool:
    now, then = noted[0].revision(), noted[1]
    return len(now) == len(then) and all(map(operator.is_, now, then))
