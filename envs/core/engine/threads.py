"""Threads that share the rows of a batch. Compiled loops and NumPy's copies release the GIL."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from itertools import pairwise
from typing import Any, TypeVar

Result = TypeVar("Result")


class ThreadPool:
    def __init__(self, size: int) -> None:
        self.size = size
        self._pools: dict[int, ThreadPoolExecutor] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return ThreadPool, (self.size,)

    def shares(self, count: int) -> list[tuple[int, int]]:
        """Cut a range into a (first, stop) for each thread."""
        return list(pairwise(count * part // self.size for part in range(self.size + 1)))

    def run(self, jobs: Sequence[Callable[[], Result]]) -> list[Result]:
        """The caller's own thread takes the first job."""
        process = os.getpid()  # a forked child has none of its parent's threads
        if process not in self._pools:
            self._pools[process] = ThreadPoolExecutor(self.size - 1)
        others = [self._pools[process].submit(job) for job in jobs[1:]]
        try:
            return [jobs[0](), *(job.result() for job in others)]
        except BaseException:
            wait(others)  # they still write to the batch
            raise

    def close(self) -> None:
        if pool := self._pools.pop(os.getpid(), None):
            pool.shutdown()
