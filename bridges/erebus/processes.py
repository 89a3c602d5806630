"""Starting a process, passing on what it prints, and ending it with all that it started."""

import contextlib
import io
import os
import re
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Iterable, Sequence

import psutil

from ...errors import BotyardError
from .python.controller.wire import MARK

Printer = Callable[[str], object]
#: Takes a line, and the game's time when it was printed.
Listener = Callable[[str, float], object]
LONGEST_LINE = 65536


def kill_all(processes: Iterable[psutil.Process]) -> None:
    for process in processes:
        with contextlib.suppress(psutil.Error):
            process.kill()


class ProcessTree:
    """A process and its descendants."""

    def __init__(
        self,
        command: Sequence[str],
        out: Listener,
        err: Listener,
        reads_input: bool,
        **variables: str,
    ) -> None:
        try:
            # In a session of its own, Ctrl-C reaches only us, and orphans can still be found.
            self.root = psutil.Popen(
                command,
                stdin=None if reads_input else subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                env=os.environ | variables,
                start_new_session=True,
            )
        except OSError as error:
            raise BotyardError(f"cannot start {command[0]}: {error.strerror}") from None
        self.descendants: set[psutil.Process] = set()
        self.relays = [
            threading.Thread(target=_relay, args=pair, daemon=True)
            for pair in ((self.root.stdout, out), (self.root.stderr, err))
        ]
        for relay in self.relays:
            relay.start()

    def note_descendants(self) -> None:
        """Remember the root's descendants. Once it has died, nothing says whose they were."""
        with contextlib.suppress(psutil.Error):
            self.descendants.update(self.root.children(recursive=True))

    def end(self) -> None:
        self.note_descendants()
        if sys.platform != "win32":
            with contextlib.suppress(OSError):
                os.killpg(self.root.pid, signal.SIGKILL)
        kill_all([self.root, *self.descendants])
        self.root.wait()
        for relay in self.relays:
            relay.join(timeout=5)


def _relay(pipe: io.BufferedReader, listener: Listener) -> None:
    """Pass on whole lines at a time, so that games side by side do not garble each other's."""
    held, seconds, marked = "", 0.0, re.compile(rf"{MARK}([0-9]+\.[0-9]+)?\r?\n")

    def pass_on(line: str) -> None:
        with contextlib.suppress(OSError, ValueError):  # nobody is reading, as after `| head`
            listener(line.replace("\r\n", "\n"), seconds)

    with io.TextIOWrapper(pipe, "utf-8", "replace", newline="\n") as text:
        while piece := text.readline(LONGEST_LINE):
            held += piece
            if mark := marked.search(held):
                held, seconds = held[: mark.start()], float(mark[1] or seconds)
            if held.endswith("\n") or len(held) >= LONGEST_LINE or (mark and not mark[1]):
                pass_on(held)
                held = ""
    if held:
        pass_on(f"{held}\n")


def cause_of_death(status: int) -> str:
    if sys.platform != "win32" and status < 0:
        return f"of signal {-status} ({signal.strsignal(-status)})"
    return f"with exit status {status}"
