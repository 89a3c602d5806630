"""Starting a process, passing on what it prints, and ending it with all that it started."""

import codecs
import contextlib
import io
import os
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Iterable, Sequence

import psutil

from ...errors import BotyardError

Printer = Callable[[str], object]
LONGEST_LINE = 65536


def kill_all(processes: Iterable[psutil.Process]) -> None:
    for process in processes:
        with contextlib.suppress(psutil.Error):
            process.kill()


class Family:
    """A process and its descendants."""

    def __init__(
        self, command: Sequence[str], out: Printer, err: Printer, **variables: str
    ) -> None:
        try:
            # In a session of its own, Ctrl-C reaches only us, and orphans can still be found.
            self.head = psutil.Popen(
                command,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                env=os.environ | variables,
                start_new_session=True,
            )
        except OSError as error:
            raise BotyardError(f"cannot start {command[0]}: {error.strerror}") from None
        self.members: set[psutil.Process] = set()
        self.relays = [
            threading.Thread(target=_relay, args=pair, daemon=True)
            for pair in ((self.head.stdout, out), (self.head.stderr, err))
        ]
        for relay in self.relays:
            relay.start()

    def count_members(self) -> None:
        """Once the head has died, nothing says whose its children were."""
        with contextlib.suppress(psutil.Error):
            self.members.update(self.head.children(recursive=True))

    def end(self) -> None:
        self.count_members()
        if sys.platform != "win32":
            with contextlib.suppress(OSError):
                os.killpg(self.head.pid, signal.SIGKILL)
        kill_all([self.head, *self.members])
        self.head.wait()
        for relay in self.relays:
            relay.join(timeout=5)


def _relay(pipe: io.BufferedReader, printer: Printer) -> None:
    """Whole lines at a time, so that games side by side do not garble each other's."""
    decoder, held = codecs.getincrementaldecoder("utf-8")("replace"), ""
    with pipe:
        while chunk := pipe.read1():
            held += decoder.decode(chunk)
            cut = len(held) if len(held) > LONGEST_LINE else held.rfind("\n") + 1
            _offer(printer, held[:cut])
            held = held[cut:]
    _offer(printer, held and f"{held}\n")


def _offer(printer: Printer, text: str) -> None:
    if text:
        with contextlib.suppress(OSError, ValueError):  # nobody is reading, as after `| head`
            printer(text.replace("\r\n", "\n"))
