"""A controller's process: it holds the game, and runs the team's script as `__main__`."""

import atexit
import contextlib
import faulthandler
import json
import os
import pickle
import runpy
import shutil
import sys
import threading
import time
import traceback
from pathlib import Path
from types import TracebackType
from typing import NoReturn

import psutil

from ...errors import BotyardError, brief
from . import controller
from .controller.device import LINK
from .game import Game
from .processes import kill_all
from .report import JOB, MOVES, NOTES, Job, Phase, Pulse

#: Loops that wait for something often ignore what `step` returns, and then end by themselves.
STEPS_AFTER_THE_END = 1000
#: Webots keeps each class in a module of its own, and some controllers import from those.
SUBMODULES = (
    "accelerometer camera device distance_sensor emitter gps gyro inertial_unit keyboard led "
    "lidar lidar_point motor position_sensor receiver robot"
)


class Scribe:
    """Writes down how the game stands, at every step."""

    def __init__(self, game: Game, folder: Path) -> None:
        self.game, self.folder, self.pulse = game, folder, Pulse(folder)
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
        self.pulse.write(phase, game.ticks, game.seconds, self.wall_seconds)
        self.late_steps += game.over
        if self.late_steps > STEPS_AFTER_THE_END:
            self.stop(message="the controller went on after step() returned -1, and was stopped")

    def on_flood(self, cause: str) -> NoReturn:
        self.stop(ending="flooded", message=f"the controller flooded the referee: {cause}")

    def stop(self, **fields: object) -> NoReturn:
        """No exception would do, since controllers catch everything."""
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
    """If the runner is killed outright, nobody else will end this process."""
    with contextlib.suppress(psutil.Error):
        runner = psutil.Process(runner_id)
        while runner.is_running() and runner.status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.5)
    end_children()
    shutil.rmtree(folder, ignore_errors=True)
    os._exit(1)


def run_script(script: Path) -> str:
    """As Webots does, in the script's own folder. Return how it crashed, if it did."""
    for name in ("controller", *(f"controller.{module}" for module in SUBMODULES.split())):
        sys.modules[name] = controller
    sys.argv[:] = [str(script)]
    sys.path.insert(0, str(script.parent))
    os.chdir(script.parent)
    try:
        runpy.run_path(str(script), run_name="__main__")
    except SystemExit as error:
        return "" if error.code in (None, 0) else f"it called exit({brief(error.code)})"
    except BaseException as error:
        traceback.print_exception(type(error), error, _from_script(error.__traceback__, script))
        return f"{type(error).__name__}: {str(error)[:200]}".partition("\n")[0].removesuffix(": ")
    return ""


def _from_script(trace: TracebackType | None, script: Path) -> TracebackType | None:
    while trace and trace.tb_frame.f_code.co_filename != str(script):
        trace = trace.tb_next
    return trace


def main(folder: Path, runner_id: int) -> None:
    threading.Thread(target=follow, args=(runner_id, folder), daemon=True).start()
    atexit.register(end_children)
    faulthandler.enable()  # a traceback, even if a library's C code crashes
    if hasattr(sys.stdout, "reconfigure"):
        sys.stdout.reconfigure(line_buffering=True)
    job: Job = pickle.loads((folder / JOB).read_bytes())
    try:
        game = Game(job.world, job.design, job.rules, job.recorded)
    except BotyardError as error:
        note(folder, message=f"{job.name}: {error}")
        return
    scribe = Scribe(game, folder)
    game.on_step, game.on_flood = scribe.on_step, scribe.on_flood
    LINK.connect(game)
    scribe.on_step()
    if crash := run_script(job.script):
        scribe.on_step()
        note(folder, ending="crashed", message=f"the controller crashed: {crash}")
        return
    _wait_for_threads()
    stepped = game.ticks > 0
    game.finish()
    scribe.on_step()
    if game.ending == "returned":
        cause = "ended without sending E" if stepped else "ended, and never called step()"
        note(folder, message=f"the controller {cause}")


def _wait_for_threads() -> None:
    """A script may leave its loop to a thread."""
    for thread in threading.enumerate():
        if not thread.daemon and thread is not threading.current_thread():
            thread.join()


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]))
