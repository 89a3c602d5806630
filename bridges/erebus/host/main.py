"""A game's process. It runs a script as `__main__`, or serves a controller in another process."""

import atexit
import contextlib
import gc
import json
import math
import os
import pickle
import shutil
import sys
import threading
import time
from collections.abc import Iterator
from pathlib import Path
from time import perf_counter  # the machine's own, whatever a controller's `time` holds
from typing import Any, NoReturn

import numpy as np
import psutil

from ....envs.maze.sensors.artwork import whose_pictures
from ....errors import BotyardError
from ..cpp.backtrace import format_stack, own_place, read_stack
from ..devices.robot import Observer, Robot
from ..game import Game
from ..match import NO_MAP, LogLine
from ..processes import cause_of_death, kill_all
from ..python.controller import link
from ..python.controller.script import run_script
from ..python.controller.wire import MARK
from ..report import JOB, MOVES, NOTES, RECORDS, STACK, Heartbeat, Job, Phase
from ..review.losses import Losses
from ..review.maps import MapReview, review_map
from ..review.views import Views
from .server import Server

#: Loops that wait for something often ignore what `step` returns, and then end by themselves.
STEPS_AFTER_THE_END = 1000


class ProgressWriter(Observer):
    """Writes down how the game stands, at every step."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.heartbeat = folder, Heartbeat(folder)
        self.logged = self.late_steps = 0
        self.started, self.wall_seconds = perf_counter(), 0.0

    def on_start(self, robot: Robot, folder: Path) -> None:
        self.robot, self.game = robot, robot.game
        self.losses, self.reviewed = Losses(self.game.match), NO_MAP
        self.review: MapReview | None = None
        self.noted_losses = self.losses.update(None, False)
        self.views = Views(robot)
        pictures = whose_pictures(self.game.match.season, self.game.maze.textures)
        note(self.folder, losses=self.noted_losses, token_pictures=pictures)

    def on_pause(self) -> None:
        self.heartbeat.write(Phase.PAUSED, self.game.ticks, self.game.seconds, self.wall_seconds)

    def on_resume(self) -> None:
        phase = Phase.OVER if self.game.over else Phase.PLAYING
        self.heartbeat.write(phase, self.game.ticks, self.game.seconds, self.wall_seconds)

    def on_step(self) -> None:
        game = self.game
        if len(game.match.log) > self.logged:
            self._note_calls(game.match.log[self.logged :])
        if views := self.views.update():
            note(self.folder, views=views)
        if game.moves:
            with (self.folder / MOVES).open("ab") as file:
                file.write(game.moves)
            game.moves.clear()
        if not self.late_steps:
            self.wall_seconds = perf_counter() - self.started
        self.on_resume()
        self.late_steps += game.over
        if self.late_steps > STEPS_AFTER_THE_END:
            self.stop(message="the controller went on after step() returned -1, and was stopped")

    def _note_calls(self, lines: list[LogLine]) -> None:
        game, match = self.game, self.game.match
        self.logged += len(lines)
        fields: dict[str, Any] = match.metrics() | {"ending": game.ending}
        if match.judged_map is not self.reviewed:
            self.reviewed, answer = match.judged_map, np.asarray(match.game.matrices[0])
            skips_area_4 = bool(match.game.rules.skips_area_4)
            self.review = review_map(answer, self.reviewed, skips_area_4, game.map_signs)
            fields["map_review"] = self.review
        if (losses := self.losses.update(self.review, game.over)) != self.noted_losses:
            self.noted_losses = fields["losses"] = losses
        reports = [
            line.report._asdict()
            | {"game_seconds": round(line.game_seconds, 3)}
            | ({} if math.isfinite(line.report.distance) else {"distance": None})
            for line in lines
            if line.report
        ]
        note(self.folder, log=list(map(str, lines)), failed_reports=reports, **fields)

    def on_stop(self) -> NoReturn:
        self.stop(ending=self.game.ending or "stopped", message="the game was stopped")

    def on_flood(self, cause: str) -> NoReturn:
        self.stop(ending="flooded", message=f"the controller flooded the referee: {cause}")

    def stop(self, **fields: object) -> NoReturn:
        """End the process. Raising would not do, since controllers catch everything."""
        note(self.folder, **fields)
        for observer in self.robot.observers:
            observer.on_end()
        for stream in (sys.stdout, sys.stderr):
            with contextlib.suppress(Exception):
                stream.flush()
        end_children()
        os._exit(0)


class Deadline(Observer):
    """Stops a game at the first step that ends at or after a time on its clock."""

    def __init__(self, game_seconds: float) -> None:
        self.game_seconds = game_seconds

    def on_start(self, robot: Robot, folder: Path) -> None:
        self._robot = robot

    def on_step(self) -> None:
        game = self._robot.game
        if round(game.seconds, 3) >= self.game_seconds and not game.over:
            self._robot.stop()


class PrintMarker(Observer):
    """Puts the game's time into the controller's output while it waits, so between its prints."""

    def on_start(self, robot: Robot, folder: Path) -> None:
        self.game, self.outputs = robot.game, [os.dup(1), os.dup(2)]

    def on_step(self) -> None:
        for output in self.outputs:
            os.write(output, f"{MARK}{self.game.seconds:.3f}\n".encode())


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


def conclude(writer: ProgressWriter, failure: str) -> None:
    """Note how the controller ended: `failure` says what it did, unless it ended well."""
    robot, game, folder = writer.robot, writer.game, writer.folder
    if failure and game.over:  # Webots would have stopped it first, so the result stands
        note(folder, message=f"after the game was over, the controller {failure}")
    elif failure:
        note(folder, ending="crashed", message=f"the controller {failure}")
    elif not game.over:
        cause = "ended without sending E" if game.ticks else "ended, and never called step()"
        game.finish()
        for observer in robot.observers:
            observer.on_step()
        if game.ending == "returned":
            note(folder, message=f"the controller {cause}")
    for observer in robot.observers:
        observer.on_end()


def play(job: Job, folder: Path) -> None:
    with hidden("scipy.linalg"):  # Numba would spend 0.2 s on it, and no kernel needs it
        game = Game(job.world, job.design, job.rules, job.recorded, job.seed, job.lidar_noise_m)
    program, world = job.program, Path(job.name)
    robot = Robot(game, str(program.folder), str(world.absolute()) if world.is_file() else job.name)
    stack = folder / STACK
    server = Server(robot, program.command, program.folder, stack) if program.command else None
    writer = ProgressWriter(folder)
    robot.observers = [writer, *([PrintMarker()] if job.recorded else []), *job.observers]
    if job.until is not None:
        robot.observers.append(Deadline(job.until))
    game.on_flood, robot.on_stop = writer.on_flood, writer.on_stop
    gc.freeze()
    gc.enable()
    for observer in robot.observers:
        observer.on_start(robot, folder / RECORDS)
    for observer in reversed(robot.observers):  # the runner hears last that the game has begun
        observer.on_step()
    if server:
        status = server.serve()
        died = f"died {cause_of_death(status)}" if status else ""
        if status and (frames := read_stack(stack, program.folder)):
            print(format_stack(frames), file=sys.stderr)
            died += f" at {place}" if (place := own_place(frames)) else ""
        conclude(writer, f"crashed: {robot.crashed}" if robot.crashed else died)
        return
    link.connect(link.DirectLink(robot.by_tag))
    if crash := run_script(program.path):
        conclude(writer, f"crashed: {crash}")
    else:  # a script may leave its loop to a thread, and Python waits for those before this
        atexit.register(conclude, writer, "")


def main() -> None:
    """Play the job. The garbage collector starts off, since loading makes little garbage."""
    folder, runner_id = Path(sys.argv[1]), int(sys.argv[2])
    threading.Thread(target=follow, args=(runner_id, folder), daemon=True).start()
    atexit.register(end_children)
    job: Job = pickle.loads((folder / JOB).read_bytes())
    try:
        play(job, folder)
    except BotyardError as error:
        note(folder, message=f"{job.name}: {error}")
