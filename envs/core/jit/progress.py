"""Telling the user why a first run is slow."""

import sys
from typing import Any

from numba.core import event


class CompileProgress(event.Listener):
    """Explains the wait once, and on a terminal shows it going on.

    Numba calls it only when the cache has missed: as each function begins and ends.
    """

    has_explained = False

    def __init__(self) -> None:
        self._display: Any = None
        self._depth = 0

    def on_start(self, started: Any) -> None:
        if not CompileProgress.has_explained:
            CompileProgress.has_explained = True
            print("botyard: compiling kernels; later runs use the cache", file=sys.stderr)
        if self._depth == 0 and sys.stderr is not None and sys.stderr.isatty():
            self._display = _live_line()
        self._depth += 1

    def on_end(self, ended: Any) -> None:
        self._depth -= 1
        if self._display:
            self._display.advance(self._display.task_ids[0])
        if self._display and self._depth == 0:
            self._display.stop()
            self._display = None


def _live_line() -> Any:
    from rich.console import Console
    from rich.progress import Progress, SpinnerColumn, TimeElapsedColumn

    display = Progress(
        SpinnerColumn("line"),
        "{task.completed:.0f} functions compiled",
        TimeElapsedColumn(),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
        redirect_stderr=False,
    )
    display.add_task("", total=None)
    display.start()
    return display
