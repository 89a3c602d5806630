"""`breakpoint()`, and anything else that waits for a line from the person at the terminal."""

from __future__ import annotations

import io
import os
import sys
from typing import Any

from .link import ASK
from .wire import MARK, ROBOT

NO_INPUT = (
    "botyard: there is no input for the debugger, so the game goes on. "
    "Play one world, or use --workers 1, in a terminal."
)


class PatientInput(io.TextIOWrapper):
    """Standard input. While it is awaited, the game neither times out nor counts real time."""

    is_spent = False

    def readline(self, size: int = -1) -> str:  # type: ignore[override]
        if self.is_spent:
            return ""
        sys.stdout.flush()
        os.write(1, f"{MARK}\n".encode())  # passes on the prompt, which is no whole line
        ASK[ROBOT, "pause"]()
        try:
            line = super().readline(size)
        finally:
            ASK[ROBOT, "resume"]()
        self.is_spent = not line
        return line


def break_here(*, header: str | None = None) -> None:
    """Enter pdb, in which `quit` stops the game with its score so far."""
    if getattr(sys.stdin, "is_spent", False):
        return
    import pdb

    class Debugger(pdb.Pdb):
        def do_quit(self, arg: str) -> Any:
            ASK[ROBOT, "stop"]()

        do_q = do_exit = do_quit

        def do_EOF(self, arg: str) -> Any:
            self.message(f"\n{NO_INPUT}")
            self.clear_all_breaks()
            return self.do_continue("")

    debugger = Debugger(nosigint=True)
    if header is not None:
        debugger.message(header)
    debugger.set_trace(sys._getframe(1))


def install() -> None:
    if sys.stdin:
        sys.stdin = PatientInput(sys.stdin.buffer, "utf-8", "replace")
    if not os.environ.get("PYTHONBREAKPOINT"):
        sys.breakpointhook = break_here
