"""A controller's process: it holds the game, and runs the team's script as `__main__`."""

import atexit
import contextlib
import faulthandler
import gc
import json
import os
import pickle
import shutil
import sys
import threading
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NoReturn

import psutil

from ...errors import BotyardError
from .controller.device import LINK
from .game import Game
from .processes import kill_all
from .report import JOB, MOVES, NOTES, Heartbeat, Job, Phase
from .script import run_script

#: Loops that wait for something often ignore what `step` returns, and then end by themselves.
STEPS_AFTER_THE_END = 1000


class ProgressWriter:
    """Writes down how the game stands, at every step."""

    def __init__(self, game: Game, folder: Path) -> None:
        self.game, self.folder, self.heartbeat = game, folder, Heartbeat(folder)
        self.logged = self.late_steps = 0
        self.started, self.wall_seconds = time.perf_counter(), 0.0

    def on_step(self) -> None:
        game = self.game
        if len(game.match.log) > self.logged:
            lines = list(map(str, game.match.log[self.logged :]))
            note(self.folder, log=lines, ending=game.ending, **game.match.metrics())
            self.logged += len(lines)
        if game.moves:
            with (self.folder / MOVES).open("ab") as file:
                file.write(game.moves)
            game.moves.clear()
        if not self.late_steps:
            self.wall_seconds = time.perf_counter() - self.started
        phase = Phase.OVER if game.over else Phase.PLAYING
        self.heartbeat.write(phase, game.ticks, game.seconds, self.wall_seconds)
        self.late_steps += game.over
        if self.late_steps > STEPS_AFTER_THE_END:
            self.stop(message="the controller went on after step() returned -1, and was stopped")

    def on_flood(self, cause: str) -> NoReturn:
        self.stop(ending="flooded", message=f"the controller flooded the referee: {cause}")

    def stop(self, **fields: object) -> NoReturn:
        """End the process. Raising would not do, since controllers catch everything."""
        note(self.folder, **fields)
        for stream in (sys.stdout, sys.stderr):
            with contextlib.suppress(Exception):
                stream.flush()
        end_children()
        os._exit(0)


def note(folder: Path, **fields: object) -> None:
    with (folder / NOTES).open("a", encoding="utf-8") as file:
        file.write(json.dumps(fields) + "\n")


def end_children() -> None:
    kill_all(psutil.Process().children(recursive=True))


def follow(runner_id: int, folder: Path) -> None:
    """End this process when the runner has gone. If that is killed, nobody else would."""
    with contextlib.suppress(psutil.Error):
        runner = psutil.Process(runner_id)
        while runner.is_running() and runner.status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.5)
    end_children()
    shutil.rmtree(folder, ignore_errors=True)
    os._exit(1)


@contextlib.contextmanager
def hidden(module: str) -> Iterator[None]:
    """Inside the block, a module that has yet to be imported seems not to be installed."""
    modules: dict[str, Any] = sys.modules
    modules.setdefault(module, None)
    try:
        yield
    finally:
        if modules.get(module) is None:
            modules.pop(module, None)


def conclude(writer: ProgressWriter, crash: str) -> None:
    game, folder = writer.game, writer.folder
    if crash and game.over:  # Webots would have stopped it first, so the result stands
        note(folder, message=f"after the game was over, the controller failed: {crash}")
    elif crash:
        note(folder, ending="crashed", message=f"the controller crashed: {crash}")
    elif not game.over:
        cause = "ended without sending E" if game.ticks else "ended, and never called step()"
        game.finish()
        writer.on_step()
        if game.ending == "returned":
            note(folder, message=f"the controller {cause}")


def main() -> None:
    """Play the job. The garbage collector starts off, since loading makes little garbage."""
    folder, runner_id = Path(sys.argv[1]), int(sys.argv[2])
    threading.Thread(target=follow, args=(runner_id, folder), daemon=True).start()
    atexit.register(end_children)
    faulthandler.enable()  # a traceback, even if a library's C code crashes
    if hasattr(sys.stdout, "reconfigure"):
        sys.stdout.reconfigure(line_buffering=True)
    job: Job = pickle.loads((folder / JOB).read_bytes())
    try:
        with hidden("scipy.linalg"):  # Numba would spend 0.2 s on it, and no kernel needs it
            game = Game(job.world, job.design, job.rules, job.recorded)
    except BotyardError as error:
        note(folder, message=f"{job.name}: {error}")
        return
    writer = ProgressWriter(game, folder)
    game.on_step, game.on_flood = writer.on_step, writer.on_flood
    LINK.connect(game)
    gc.freeze()
    gc.enable()
    writer.on_step()
    if crash := run_script(job.script, folder):
        conclude(writer, crash)
    else:  # a script may leave its loop to a thread, and Python waits for those before this
        atexit.register(conclude, writer, "")
