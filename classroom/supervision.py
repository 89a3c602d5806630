"""Running submissions side by side, each in its own process and within its limits."""

import contextlib
import errno
import json
import os
import re
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import psutil

from ..errors import BotyardError
from . import isolation, marking
from .allowance import Allowance
from .marking import CLOCK_FILE, DISK_FULL, REFUSED, RESULTS_FILE, SETUP, TRACE_FILE, Assignment
from .submissions import Submission

POLL_S = 0.05
#: With less room than this, a write may have failed, even if the submission hid the error.
LEAST_FREE_BYTES = 10**6
#: A process times itself. One that has somehow stopped doing so is killed this much later.
GRACE_S = 10
FRAME = re.compile(r'^  File "(.*)", line (\d+) in ', re.MULTILINE)
ESCAPE = re.compile(r"\\(x[0-9a-f]{2}|u[0-9a-f]{4}|U[0-9a-f]{8})")


class Limits(NamedTuple):
    seconds: float
    megabytes: int


@dataclass
class Outcome:
    #: Each seed ends up in one of these two.
    metrics: dict[int, dict[str, float]] = field(default_factory=dict)
    errors: dict[int, str] = field(default_factory=dict)
    #: As it was played. Both are empty if the submission did not load.
    options: dict[str, Any] = field(default_factory=dict)
    changes: dict[str, Any] = field(default_factory=dict)


def play_all(
    assignment: Assignment,
    submissions: Sequence[Submission],
    limits: Limits,
    workers: int,
    on_outcome: Callable[[Submission, Outcome], None],
) -> None:
    """Hand on each submission's outcome as soon as it is known. No process outlives the call."""
    waiting, running = list(enumerate(submissions)), list[Supervisor]()
    with isolation.scratch_folder() as scratch:
        try:
            while waiting or running:
                while waiting and len(running) < workers:
                    index, submission = waiting.pop(0)
                    running.append(Supervisor(assignment, submission, limits, scratch / str(index)))
                time.sleep(POLL_S)
                for supervisor in list(running):
                    if supervisor.poll():
                        running.remove(supervisor)
                        on_outcome(supervisor.submission, supervisor.outcome)
        finally:
            for supervisor in running:
                supervisor.end_process()


class Supervisor:
    """Sees one submission through its episodes. After a hang or a crash, a new process goes on."""

    def __init__(
        self, assignment: Assignment, submission: Submission, limits: Limits, folder: Path
    ) -> None:
        self.submission, self.outcome = submission, Outcome()
        self._assignment, self._limits, self._folder = assignment, limits, folder
        self._allowance = Allowance(limits.seconds, len(assignment.seeds))
        isolation.prepare(submission, folder)
        self._start_process()

    def poll(self) -> bool:
        """Look at the process, and return whether the outcome is complete."""
        if (reason := self._reason_to_stop()) is None:
            return False
        self.end_process()
        is_full = shutil.disk_usage(self._folder).free < LEAST_FREE_BYTES
        if is_full or self._process.returncode == DISK_FULL:
            raise OSError(errno.ENOSPC, f"the disk filled up while {self.submission.name} played")
        if not (self._folder / RESULTS_FILE).exists():
            status = self._process.returncode
            raise BotyardError(f"a process for grading failed to start, with status {status}")
        self._account(reason)
        if self._seeds_left():
            self._start_process()
            return False
        shutil.rmtree(self._folder, ignore_errors=True)
        return True

    def end_process(self) -> None:
        """Kill the process, and all that it has started."""
        if sys.platform != "win32":
            with contextlib.suppress(OSError):
                os.killpg(self._process.pid, signal.SIGKILL)
        for process in (self._process, *self._tree):
            with contextlib.suppress(psutil.Error):
                process.kill()
        self._process.wait()

    def _seeds_left(self) -> list[int]:
        played = self.outcome.metrics.keys() | self.outcome.errors.keys()
        return [seed for seed in self._assignment.seeds if seed not in played]

    def _start_process(self) -> None:
        for name in (CLOCK_FILE, RESULTS_FILE):
            (self._folder / name).unlink(missing_ok=True)
        self._polled_at, self._seconds, self._tree = time.monotonic(), 0.0, set[psutil.Process]()
        job = marking.Job(self._assignment, self.submission, self._seeds_left(), self._allowance)
        self._process = isolation.start(
            marking.__name__, job, self._folder, stdout=subprocess.DEVNULL, start_new_session=True
        )

    def _reason_to_stop(self) -> str | None:
        """Return what to say of an episode that is cut short now, or None if it may play on."""
        status, now = self._process.poll(), time.monotonic()
        if status is not None:
            cause = signal.strsignal(-status) if status < 0 else f"exit status {status}"
            return f"its process ended ({cause})"
        before, self._polled_at = self._polled_at, now
        if not (self._folder / CLOCK_FILE).exists():
            return None
        self._seconds += now - before
        if self._seconds > 2 * self._limits.seconds + GRACE_S:
            return f"ran out of time ({self._limits.seconds:g} s)"
        if self._bytes_in_use() > self._limits.megabytes * 10**6:
            return f"ran out of memory ({self._limits.megabytes} MB)"
        return None

    def _account(self, reason: str) -> None:
        """Take in what the process has played. The episode that it was at fails for `reason`."""
        outcome, allowance = self.outcome, self._allowance
        used_s, has_loaded = allowance.used_s, False
        *whole_lines, _ = (self._folder / RESULTS_FILE).read_text(encoding="utf-8").split("\n")
        for key, result, seconds in map(json.loads, whole_lines):
            if key == REFUSED:
                reason = result
            elif key == SETUP:
                has_loaded, (outcome.options, outcome.changes) = True, result
                allowance.charge_loading(seconds)
            else:
                (outcome.errors if isinstance(result, str) else outcome.metrics)[key] = result
                allowance.charge_episode(seconds)
        if not (seeds := self._seeds_left()):
            return
        trace = (self._folder / TRACE_FILE).read_text(encoding="utf-8", errors="replace")
        if is_hang := trace.startswith("Timeout"):
            reason = f"ran out of time ({self._limits.seconds:g} s)"
            if has_loaded and allowance.has_hung:
                reason = f"hung again, and was stopped after {allowance.next_episode_s():.2g} s"
        reason = self._place_in(trace) + reason
        allowance.charge_mishap(max(self._seconds - (allowance.used_s - used_s), 0), is_hang)
        outcome.errors[seeds[0]] = reason
        if not has_loaded or allowance.is_spent:
            outcome.errors |= dict.fromkeys(seeds[1:], "not reached" if has_loaded else reason)

    def _place_in(self, trace: str) -> str:
        """`faulthandler` lists the main thread last, innermost call first, and only in ASCII."""
        workplace = isolation.Workplace(self.submission, self._folder)
        main_thread = re.split(r"(?i)thread 0x", trace)[-1]
        places = [
            (name, line)
            for written, line in reversed(FRAME.findall(main_thread))
            for name in (ESCAPE.sub(lambda found: chr(int(found[1][1:], 16)), written), written)
        ]
        return workplace.last_own(place for place in places if _names_a_file(place[0]))

    def _bytes_in_use(self) -> int:
        """It also notes the descendants: once their parent has died, nothing leads to them."""
        with contextlib.suppress(psutil.Error):
            tree = [self._process, *self._process.children(recursive=True)]
            self._tree.update(tree)
            return sum(process.memory_info().rss for process in tree)
        return 0


def _names_a_file(name: str) -> bool:
    return os.path.exists(re.sub(r", cell \d+$", "", name))  # noqa: PTH110
