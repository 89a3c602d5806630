"""Running a measurement in a fresh process on cores of its own, and stating a ratio."""

import multiprocessing
import os
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager

from ..tables import Target

PAGE = "benchmarks.md"
WORLDS = ["Wumpus-v0", "SwarmWander-v0", "Maze-v0", "Rollerslam-v0"]


@contextmanager
def pinned(cores=1, **variables):
    """A process that starts within the block inherits these cores and variables."""
    environment, can_pin = dict(os.environ), hasattr(os, "sched_setaffinity")
    os.environ.update(SDL_VIDEODRIVER="dummy", OMP_NUM_THREADS="1", **variables)
    if can_pin:
        everywhere = os.sched_getaffinity(0)
        os.sched_setaffinity(0, sorted(everywhere)[-cores:])
    try:
        yield
    finally:
        os.environ.clear()
        os.environ.update(environment)
        if can_pin:
            os.sched_setaffinity(0, everywhere)


def isolated(measure, *arguments, cores=1):
    with pinned(cores), ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return process.submit(measure, *arguments).result()


def output_of(*command):
    result = subprocess.run(list(map(str, command)), capture_output=True, encoding="utf-8")
    if result.returncode:
        sys.exit(result.stderr)
    return result.stdout


def with_ratio(cells, ratio, least=None, most=None):
    """Yield a line that ends in a ratio, and the ratio's target."""
    text = f"{ratio:,.{2 if ratio < 10 else 1}f}×"
    yield f"{cells} | {text}"
    if least:
        yield Target(f"at least {least:g}×, not {text}", ratio >= least)
    if most:
        yield Target(f"at most {most:g}×, not {text}", ratio <= most)
