"""Running jobs in this process, in a pool of local processes, or on a Ray cluster."""

import contextlib
import sys
from collections.abc import Iterator

from ...errors import whole_number
from .cluster import RayPool, joined
from .jobs import InProcess, Pool
from .processes import ProcessPool

__all__ = ["Pool", "worker_pool"]

MAX_WORKERS = 100_000


@contextlib.contextmanager
def worker_pool(workers: int | None = None, address: str | None = None) -> Iterator[Pool]:
    """Open a pool that runs jobs, and stop whatever it has started when the block ends.

    With neither argument, the jobs run in this process. With either, a program that has already
    started Ray has its jobs run there.

    Args:
        workers: How many jobs run at once, each in a process of its own.
        address: The Ray cluster to run them on. Without it, they run on this machine.
    """
    if workers is not None:
        workers = whole_number("workers", workers, 1, MAX_WORKERS)
    ray = sys.modules.get("ray")
    if workers is None and address is None:
        yield InProcess()
    elif ray is not None and ray.is_initialized():
        yield RayPool(ray, workers)
    elif address is not None:
        with joined(address) as ray:
            yield RayPool(ray, workers)
    else:
        assert workers is not None
        with contextlib.closing(ProcessPool(workers)) as pool:
            yield pool
