"""Running submissions side by side, each in its own process and within its limits."""

import contextlib
import json
import os
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import cloudpickle
import psutil

from ..errors import BotyardError
from ..training.workers.processes import THREAD_LIMITS
from . import marking
from .marking import CLOCK_FILE, JOB_FILE, RESULTS_FILE, SETUP, Assignment

POLL_S = 0.05


class Limits(NamedTuple):
    seconds: float
    megabytes: int


class Outcome(NamedTuple):
    #: Each seed is in one of these two.
    metrics: dict[int, dict[str, float]]
    errors: dict[int, str]
    #: As it was played. Both are empty if the submission did not load.
    options: dict[str, Any]
    changes: dict[str, Any]


def play_all(
    assignment: Assignment, policies: Sequence[str], limits: Limits, workers: int
) -> list[Outcome]:
    """Return each policy's outcome. No process outlives the call."""
    waiting = list(enumerate(policies))
    running: dict[int, SubmissionProcess] = {}
    outcomes: dict[int, Outcome] = {}
    with tempfile.TemporaryDirectory(prefix="botyard-grade-") as scratch:
        try:
            while waiting or running:
                while waiting and len(running) < workers:
                    index, policy = waiting.pop(0)
                    folder = Path(scratch, str(index))
                    running[index] = SubmissionProcess(assignment, policy, folder)
                time.sleep(POLL_S)
                for index, process in list(running.items()):
                    if reason := process.reason_to_stop(limits):
                        running.pop(index).end()
                        outcomes[index] = process.outcome(reason)
        finally:
            for process in running.values():
                process.end()
    return [outcomes[index] for index in range(len(policies))]


class SubmissionProcess:
    def __init__(self, assignment: Assignment, policy: str, folder: Path) -> None:
        self._seeds, self._results = assignment.seeds, folder / RESULTS_FILE
        self._clock, self._polled_at, self._seconds = folder / CLOCK_FILE, time.monotonic(), 0.0
        self._family: set[psutil.Process] = set()
        folder.mkdir()
        (folder / JOB_FILE).write_bytes(cloudpickle.dumps((assignment, policy)))
        variables = dict.fromkeys(THREAD_LIMITS, "1") | {"PYTHONDONTWRITEBYTECODE": "1"}
        self._process = psutil.Popen(
            [sys.executable, "-P", "-m", marking.__name__, folder],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            env=variables | os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
            start_new_session=True,
        )

    def reason_to_stop(self, limits: Limits) -> str | None:
        """Return what to say of an episode that is cut short now, or None if it may play on."""
        status, now = self._process.poll(), time.monotonic()
        if status is not None:
            if not self._results.exists():
                raise BotyardError(f"a process for grading failed to start, with status {status}")
            cause = signal.strsignal(-status) if status < 0 else f"exit status {status}"
            return f"its process ended ({cause})"
        before, self._polled_at = self._polled_at, now
        if not self._clock.exists():
            return None
        self._seconds += now - before
        if self._seconds > limits.seconds:
            return f"ran out of time ({limits.seconds:g} s)"
        if self._bytes_in_use() > limits.megabytes * 10**6:
            return f"ran out of memory ({limits.megabytes} MB)"
        return None

    def end(self) -> None:
        """Kill the process, and all that it has started."""
        if sys.platform != "win32":
            with contextlib.suppress(OSError):
                os.killpg(self._process.pid, signal.SIGKILL)
        for process in (self._process, *self._family):
            with contextlib.suppress(psutil.Error):
                process.kill()
        self._process.stdin.close()
        self._process.wait()

    def outcome(self, reason: str) -> Outcome:
        *whole_lines, _ = self._results.read_text(encoding="utf-8").split("\n")
        results = dict(map(json.loads, whole_lines))
        options, changes = results.pop(SETUP, ({}, {}))
        for place, seed in enumerate([seed for seed in self._seeds if seed not in results]):
            results[seed] = "not reached" if place else reason
        return Outcome(
            {seed: result for seed, result in results.items() if not isinstance(result, str)},
            {seed: result for seed, result in results.items() if isinstance(result, str)},
            options,
            changes,
        )

    def _bytes_in_use(self) -> int:
        """It also notes the descendants: once their parent has died, nothing leads to them."""
        with contextlib.suppress(psutil.Error):
            family = [self._process, *self._process.children(recursive=True)]
            self._family.update(family)
            return sum(process.memory_info().rss for process in family)
        return 0
