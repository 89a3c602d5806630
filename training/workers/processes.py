"""A pool of processes on this machine.

It is built on loky, the executor behind joblib. The standard library's own would run the user's
script again in each worker, and before Python 3.14 cannot stop a job that has begun.
"""

import contextlib
import os
import signal
import threading
import time
from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from typing import Any

from ...errors import BotyardError
from .jobs import OUT_OF_RETRIES, RETRIES, Job, Result, call_pickled, pickled

# Each worker has one core. The user's own setting of these wins.
THREAD_LIMITS = ("OMP_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")


class ProcessPool:
    """Starts its processes when they are first needed, and no more of them than there are jobs."""

    def __init__(self, workers: int) -> None:
        self._workers = workers
        self._executor: Any = None
        self._size = 0

    def map(self, function: Callable[[Job], Result], jobs: Sequence[Job]) -> list[Result]:
        payload = pickled(function)
        results: dict[int, Result] = {}
        crashes: Counter[int] = Counter()
        while len(results) < len(jobs):
            waiting = [index for index in reversed(range(len(jobs))) if index not in results]
            running: dict[Future[Result], int] = {}
            self._grow(min(self._workers, len(waiting)))
            try:
                while waiting or running:
                    while waiting and len(running) < self._size:
                        index = waiting.pop()
                        running[self._executor.submit(call_pickled, payload, jobs[index])] = index
                    for future in wait(running, return_when=FIRST_COMPLETED).done:
                        results[running[future]] = future.result()
                        del running[future]
            except BrokenExecutor:
                # One death stops every worker, and nothing tells whose job caused it.
                self.close()
                crashes.update(running.values())
                if max(crashes.values(), default=0) > RETRIES:
                    raise BotyardError(OUT_OF_RETRIES) from None
        return [results[index] for index in range(len(jobs))]

    def close(self) -> None:
        """Stop the workers at once, even in the middle of a job."""
        if self._executor is not None:
            self._executor.shutdown(kill_workers=True)
        self._executor, self._size = None, 0

    def _grow(self, size: int) -> None:
        import loky

        if size > self._size:
            self.close()
            limits = {name: os.environ.get(name, "1") for name in THREAD_LIMITS}
            self._executor = loky.ProcessPoolExecutor(size, initializer=_initializer(), env=limits)
            self._size = size


def _initializer() -> Callable[[], None]:
    """Return what a worker runs first.

    A nested function is pickled whole, so it takes effect before the slow import of the engine.
    """
    import psutil

    parent_pid = os.getpid()

    def exit_with_parent() -> None:
        with contextlib.suppress(psutil.NoSuchProcess):
            parent = psutil.Process(parent_pid)
            while parent.is_running() and parent.status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.2)
        os._exit(1)

    def initialize() -> None:
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # on Ctrl-C, the parent stops the workers
        os.dup2(2, 1)  # what a policy prints goes to stderr, since stdout may be kept for JSON
        threading.Thread(target=exit_with_parent, daemon=True).start()

    return initialize
