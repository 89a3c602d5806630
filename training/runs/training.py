"""Taking the run in a folder from its checkpoint, if it has one, to its end."""

import contextlib
import math
import time
from collections.abc import Callable, Iterator
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np

from ...envs.core.folders import take_lock
from ...errors import BotyardError
from ...policies import run_folder
from ...policies.run_folder import RUN_FILE, WEIGHTS_FILE, Result, Run
from ...registry import find_task
from ...stages.files import FileInUseError
from ..evaluation.held_out import HELD_OUT, HELD_OUT_BASELINE, quick_score
from ..evaluation.setup import resolve
from ..learner.base import Learner
from ..learner.hardware import Hardware
from ..learner.ppo import PPO
from ..recording.gif import write_episode_gif
from .checkpoint import CHECKPOINT_FILE, restore, write_checkpoint
from .curve import Curve
from .plan import stored_recipe, versions
from .views import write_view

LOCK_FILE = ".lock"
LOCK_WAIT_S = 1.0  # without `flock`, the first try only clears a dead holder's file
CHECKPOINT_SECONDS = 20.0
#: A run is scored on held-out levels so often, unless that would add more than this share of time.
SCORINGS, SCORING_SHARE = 20, 0.2
LARGEST_WEIGHT = float(np.finfo(np.float16).max)  # that `policy.npz` can hold
Report = Callable[[dict[str, float]], None]


class DivergedError(BotyardError):
    """Raised when a run's loss or weights are no longer numbers."""


def finish_run(
    folder: Path,
    report: Report | None = None,
    hardware: Hardware | None = None,
    is_shown: bool = True,
) -> Result:
    """Train a run to its end, unless it is there already.

    Args:
        folder: The run's.
        report: Is given each point of the curve, with the run's `progress` from 0 to 1.
        hardware: By default, one thread of the CPU.
        is_shown: Whether to score it on held-out levels as it goes, and to draw its pictures.
    """
    if "result" not in run_folder.read_run(folder):
        hardware = hardware or Hardware()
        with locked(folder), hardware.in_use():
            # Another process may just have finished it.
            if "result" not in run_folder.read_run(folder):
                Training(folder, hardware, is_shown).finish(report)
        with contextlib.suppress(OSError):
            (folder / LOCK_FILE).unlink()
    return run_folder.read_run(folder)["result"]


def finish_on_worker(env_id: str, threads: int, device: str, folder: Path) -> Result:
    """Train a run in another process, where "module:id" must first register a user's task."""
    find_task(env_id)
    return finish_run(folder, hardware=Hardware(threads, device))


@contextlib.contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Keep other processes out of a folder. The lock is freed when its holder dies."""
    try:
        held = take_lock(folder / LOCK_FILE, LOCK_WAIT_S)
    except TimeoutError:
        marker = folder / f"{LOCK_FILE}.pid"
        hint = f"; if it has died on another machine, delete {marker}" if marker.exists() else ""
        raise BotyardError(
            f"{folder} is being trained by another process, which may be suspended; "
            f"let that one go on, or end it{hint}"
        ) from None
    except OSError as error:
        raise BotyardError(f"cannot write {folder}: {error.strerror}") from None
    with held:
        yield


def make_learner(run: Run, hardware: Hardware) -> Learner[Any]:
    kind: type[Learner[Any]] = PPO
    if run["algo"] != "ppo":
        from ..learner.sb3 import LEARNERS  # it is slow to import

        kind = LEARNERS[run["algo"]]
    return kind(run, stored_recipe(run), hardware)


class Training:
    """A run's learner and curve, which keeps its folder up to date."""

    def __init__(self, folder: Path, hardware: Hardware, is_shown: bool = True) -> None:
        self.folder, self._is_shown = folder, is_shown
        self.run = run_folder.read_run(folder)
        try:
            self.learner = learner = make_learner(self.run, hardware)
        except BotyardError as error:
            raise BotyardError(f"{folder / RUN_FILE}: {error}") from None
        self.curve = Curve(self.run["env"], learner.columns)
        if self.run.keys() & {"init", "extended_at"} or (folder / CHECKPOINT_FILE).exists():
            restore(folder, learner, self.curve)
        self._saved_steps = learner.schedule.steps
        #: The part of the run in which it was last scored, and the learning to wait for after that.
        self._scored, self._next_scoring_s = 0, 0.0
        for scratch in folder.rglob(f".{'[0-9a-f]' * 12}.partial*"):  # left by a kill
            with contextlib.suppress(OSError):
                scratch.unlink()

    def finish(self, report: Report | None) -> None:
        schedule, saved_at = self.learner.schedule, -math.inf
        while schedule.progress < 1:
            point = self.learner.next_point()
            self._require_numbers(point)
            point |= self._held_out_scores() if self._is_shown else {}
            self.curve.add(point)
            if time.monotonic() - saved_at >= CHECKPOINT_SECONDS:
                self.save()
                saved_at = time.monotonic()
            if report:
                report(point | {"progress": schedule.progress})
        self.save()
        if self._is_shown:
            options = run_folder.played_options(self.run["options"])
            setup = resolve(self.run["env"], self.folder, options)
            if setup.world.has_renderer:
                write_view(self.folder / "play.gif", partial(write_episode_gif, setup))
        hardware = self.learner.hardware
        result: Result = {
            "steps": schedule.steps,
            "seconds": round(schedule.seconds, 2),
            "env_seconds": round(schedule.env_seconds, 2),
            "hardware": vars(hardware) | {"precision": self.learner.precision},
        }
        run = run_folder.stored_run(self.folder)
        run_folder.write_run(self.folder, {**run, "result": result}, overwrite=True)

    def _held_out_scores(self) -> dict[str, float]:
        """Play the network as it stands on unseen levels, if it is time to."""
        schedule, started = self.learner.schedule, time.process_time()
        part = int(SCORINGS * schedule.progress)
        if part < SCORINGS and (part <= self._scored or schedule.seconds < self._next_scoring_s):
            return {}
        try:
            self._write_weights()
        except FileInUseError:
            return {}
        score = quick_score(self.run["env"], self.folder)
        spent = time.process_time() - started
        self._scored, self._next_scoring_s = part, schedule.seconds + spent / SCORING_SHARE
        return {} if score is None else {HELD_OUT: score} | self._baseline

    @cached_property
    def _baseline(self) -> dict[str, float]:
        env_id = self.run["env"]
        score = quick_score(env_id, self.folder, "scripted") if find_task(env_id).scripted else None
        return {} if score is None else {HELD_OUT_BASELINE: score}

    def _write_weights(self) -> None:
        weights = run_folder.network_arrays(self.learner.network())
        run_folder.write_arrays(self.folder / WEIGHTS_FILE, weights)

    def _require_numbers(self, point: dict[str, float]) -> None:
        faults = [
            f"its {name.removeprefix('train/')} is {point[name]}"
            for name in self.learner.losses
            if not math.isfinite(point.get(name, 0))
        ]
        layers, log_std = self.learner.network()
        weights = [log_std, *(array for _, *arrays in layers for array in arrays)]
        if not all(np.abs(array).max(initial=0) < LARGEST_WEIGHT for array in weights):
            faults.append("its weights have overflowed")
        if faults:
            kept = f"keeps its last good checkpoint, of step {self._saved_steps:,}"
            raise DivergedError(
                f"training has diverged by step {point['steps']:,}: {faults[0]}. {self.folder} "
                f"{kept if self._saved_steps else 'has no checkpoint yet'}; "
                "try a lower learning_rate or reward_scale"
            )

    def save(self) -> None:
        """Bring the folder up to date. The checkpoint can remake the files that follow it."""
        run = run_folder.stored_run(self.folder)
        if (now := versions(run["algo"])) not in run["versions"][-1:]:
            run["versions"].append(now)
            run_folder.write_run(self.folder, run, overwrite=True)
        write_checkpoint(self.folder, self.learner, self.curve)
        self._saved_steps = self.learner.schedule.steps
        try:
            self._write_weights()
        except FileInUseError:
            if self.learner.schedule.progress >= 1:  # until then, the next save tries again
                raise
        self.curve.write(self.folder)
        if self._is_shown:
            write_view(self.folder / "curve.png", self.curve.draw)
