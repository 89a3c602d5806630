"""Measure the manual's scores. The tables of learning.md first train what --runs lacks."""

import multiprocessing
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from pathlib import Path

from pretrain import RUNS

from ..tables import choose, command_line, run, tables_in
from . import learning, maze, rollerslam, suite, swarm, wumpus


def main() -> int:
    parser = command_line(__doc__)
    parser.add_argument("--runs", type=Path, default=RUNS, metavar="DIR", help="the training runs")
    parser.add_argument("--worlds", type=Path, metavar="DIR", help="Erebus's own .wbt files")
    parser.add_argument("--workers", type=int, default=1, help="measure so many rows at once")
    job, chosen = choose(parser, tables_in(wumpus, swarm, maze, rollerslam, suite, learning))
    if job.workers < 1:
        parser.error("--workers must be at least 1")
    if job.worlds is None and chosen.pop(maze.maze_worlds, None):
        print("maze-worlds is left out, since it needs --worlds DIR", file=sys.stderr)
    with ExitStack() as stack:
        if job.small:  # a short run must never be taken for a full one
            job.runs = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        job.runs, mapper = job.runs.absolute(), map
        if job.workers > 1:
            pool = ProcessPoolExecutor(job.workers, multiprocessing.get_context("spawn"))
            mapper = stack.enter_context(pool).map
        _, is_well = run(job, chosen, mapper)
    return 0 if chosen and is_well else 1


if __name__ == "__main__":
    sys.exit(main())
