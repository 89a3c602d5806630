"""Playing a controller in many worlds, each in a watched process of its own."""

import functools
import math
import os
import pickle
import re
import sys
import tempfile
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from pathlib import Path

from ...errors import BotyardError, brief, whole_number
from ...stages.maze import MAZES, Maze
from .processes import Printer, ProcessTree, cause_of_death
from .report import (
    JOB,
    MOVES,
    NOTES,
    RECORDS,
    Heartbeat,
    Job,
    Phase,
    Played,
    Print,
    Result,
    Status,
    read_notes,
)

CHILD = f"import gc; gc.disable(); from {__package__}.host.main import main; main()"
#: With Agg, Matplotlib opens no window, and `show()` does not wait.
VARIABLES = {"PYTHONIOENCODING": "utf-8:replace", "MPLBACKEND": "Agg"}
POLL_S = 0.05
DESCENDANTS_POLL_S = 0.5
#: How long a process may take to load, which the first time includes compiling.
LOADING_S = 600.0
#: How long a controller may go on after the game, to save its files.
TIDYING_S = 5.0
MAX_GENERATED = 100_000
WORLD_SUFFIXES = (".wbt", ".txt")


def find_worlds(requests: Iterable[str], seed: int = 0) -> list[tuple[str, Maze | int]]:
    """List the worlds to play. A request is a bundled name, a file, a folder or `generated:N`."""
    worlds: list[tuple[str, Maze | int]] = []
    for request in requests:
        if request.startswith("generated:"):
            text = request.removeprefix("generated:")
            count = int(text) if re.fullmatch("[0-9]{1,9}", text) else text
            for _ in range(whole_number("N in generated:N", count, 1, MAX_GENERATED)):
                worlds.append((f"generated-{seed}", seed))
                seed += 1
        elif request not in MAZES.bundled() and os.path.isdir(request):  # noqa: PTH112  # never raises
            worlds += [(str(path), MAZES.read(path)) for path in _worlds_in(Path(request))]
        else:
            worlds.append((request, MAZES.resolve(request)))
    return worlds


def _worlds_in(folder: Path) -> list[Path]:
    """List a folder's `.wbt` files or, if it has none, its `.txt` files. Skip hidden ones."""
    for suffix in WORLD_SUFFIXES:
        paths = [path for path in sorted(folder.glob("[!.]*")) if path.suffix.lower() == suffix]
        if paths:
            return paths
    raise BotyardError(f"{folder} holds no {' or '.join(WORLD_SUFFIXES)} file")


def _in_order(futures: deque[tuple[int, Future[Played | None]]]) -> Iterator[tuple[int, Played]]:
    while futures:
        index, future = futures[0]
        while not future.done():  # on Windows, Ctrl-C cannot break into a long wait
            wait([future], timeout=0.2)
        futures.popleft()
        if played := future.result():
            yield index, played


class Runner:
    def __init__(
        self, timeout_s: float, printers: Callable[[Job], tuple[Printer, Printer]]
    ) -> None:
        if not timeout_s > 0:
            raise BotyardError(f"the timeout must be above 0 seconds, not {brief(timeout_s)}")
        self.timeout_s, self.printers = timeout_s, printers
        self.stopping = threading.Event()
        #: Set once one process has loaded, so that the kernels are compiled only once.
        self.loaded = threading.Event()

    def play_all(
        self, jobs: Sequence[Job], workers: int
    ) -> Generator[tuple[int, Played], None, None]:
        """Yield each job's index and outcome, in order. Closing the generator ends every process.

        Ctrl-C stops the games, and is raised again once those that had begun have been yielded.
        """
        with ThreadPoolExecutor(workers) as pool:
            futures: deque[tuple[int, Future[Played | None]]] = deque()
            try:
                for index, job in enumerate(jobs):
                    futures.append((index, pool.submit(self._play, job, index == 0)))
                yield from _in_order(futures)
            except KeyboardInterrupt:
                self._stop()
                yield from _in_order(futures)
                raise
            finally:
                self._stop()

    def _stop(self) -> None:
        self.stopping.set()
        self.loaded.set()

    def _play(self, job: Job, is_first: bool) -> Played | None:
        result = Result(job.name)
        prints: list[Print] = []
        if not is_first:
            self.loaded.wait()
        if self.stopping.is_set():
            return None
        with tempfile.TemporaryDirectory(prefix="botyard-", ignore_cleanup_errors=True) as name:
            folder = Path(name)
            (folder / JOB).write_bytes(pickle.dumps(job))
            (folder / RECORDS).mkdir()
            for file in (NOTES, MOVES):
                (folder / file).touch()
            beat, status = self._run(job, folder, prints)
            read_notes(folder, result)
            moves = (folder / MOVES).read_bytes()
            records = {path.name: path.read_bytes() for path in (folder / RECORDS).iterdir()}
        result.game_seconds, result.wall_seconds = (
            round(beat.game_seconds, 3),
            round(beat.wall_seconds, 3),
        )
        if beat.phase == Phase.LOADING and self.stopping.is_set():
            return None
        if beat.phase == Phase.LOADING:
            raise BotyardError(result.message or f"{job.name}: the game could not be loaded")
        self._explain(result, beat, status)
        return Played(result, moves, sorted(prints, key=lambda line: line.game_seconds), records)

    def _run(self, job: Job, folder: Path, prints: list[Print]) -> tuple[Status, int | None]:
        """Return the process's last heartbeat, and its exit status unless it had to be stopped."""
        heartbeat, printers = Heartbeat(folder), self.printers(job)

        def hear(is_error: bool, text: str, game_seconds: float) -> None:
            if job.recorded:
                prints.append(Print(game_seconds, is_error, text))
            printers[is_error](text)

        out, err = functools.partial(hear, False), functools.partial(hear, True)
        # -P keeps the working folder, where a team may have a `queue.py`, off the path.
        command = [sys.executable, "-P", "-c", CHILD, str(folder), str(os.getpid())]
        with heartbeat.memory:
            tree = ProcessTree(command, out, err, job.reads_input, **VARIABLES)
            try:
                status = self._watch(tree, heartbeat)
            finally:
                tree.end()
            return heartbeat.read(), status

    def _watch(self, tree: ProcessTree, heartbeat: Heartbeat) -> int | None:
        patience = {
            Phase.LOADING: LOADING_S,
            Phase.PLAYING: self.timeout_s,
            Phase.OVER: min(self.timeout_s, TIDYING_S),
            Phase.PAUSED: math.inf,
        }
        last, idle_s, counted = heartbeat.read(), 0.0, time.monotonic()
        while (status := tree.root.poll()) is None:
            before = time.monotonic()
            if self.stopping.wait(POLL_S):
                break
            beat, now = heartbeat.read(), time.monotonic()
            # A long gap means that the machine slept, which is not the controller's fault.
            idle_s = idle_s + min(now - before, 1.0) if beat[:2] == last[:2] else 0.0
            last = beat
            if idle_s > patience[Phase(beat.phase)]:
                break
            if beat.phase != Phase.LOADING:
                self.loaded.set()
            if now - counted > DESCENDANTS_POLL_S:
                counted = now
                tree.note_descendants()
        if heartbeat.read().phase != Phase.LOADING:
            self.loaded.set()
        return status

    def _explain(self, result: Result, beat: Status, status: int | None) -> None:
        """Name an ending that the process could not name itself."""
        if result.message:
            return
        if status is None and self.stopping.is_set():
            if not result.ending:
                result.ending, result.message = "interrupted", "the game was interrupted"
        elif status is None and beat.phase == Phase.OVER:
            result.message = "the controller went on after the game was over, and was stopped"
        elif status is None:
            lapse = "stopped calling step()" if beat.ticks else "never called step()"
            result.ending = "hung"
            result.message = f"the controller {lapse}; it timed out after {self.timeout_s:g} s"
        elif status and beat.phase == Phase.OVER:
            result.message = (
                f"after the game was over, the controller died {cause_of_death(status)}"
            )
        elif beat.phase != Phase.OVER:
            result.ending = "crashed"
            result.message = f"the controller's process died {cause_of_death(status)}"
