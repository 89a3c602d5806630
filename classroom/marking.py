"""The process in which one submission plays. It writes a line of JSON for each episode."""

import faulthandler
import json
import os
import time
from pathlib import Path
from typing import Any, NamedTuple, TextIO

from ..registry import TASKS, Task
from ..training.evaluation.setup import EpisodeRunner, Setup, as_json, resolve
from .allowance import Allowance
from .isolation import Workplace, receive_job
from .submissions import NO_ROOM, Submission

RESULTS_FILE = "results.jsonl"
#: Where Python says what it was running, when time is up or it crashes.
TRACE_FILE = "trace.txt"
#: The submission's time runs only while this file exists.
CLOCK_FILE = "clock"
#: In the results, these stand in place of a seed: for the options that are played, and for why
#: the submission did not load.
SETUP, REFUSED = "setup", "refused"
#: The exit status of a process that has met a full disk.
DISK_FULL = 74


class Assignment(NamedTuple):
    task: Task
    seeds: list[int]
    options: dict[str, Any]


class Job(NamedTuple):
    assignment: Assignment
    submission: Submission
    #: The seeds that are still to be played.
    seeds: list[int]
    allowance: Allowance


def play_seed(runner: EpisodeRunner, seed: int) -> dict[str, float]:
    """Play one episode, and return its metrics."""
    return {name: float(values[0]) for name, values in runner.play(seed).items()}


def main(job: Job, folder: Path) -> None:
    """Play a job. The results file appears in the folder once the task is ready."""
    task, _, options = job.assignment
    TASKS.setdefault(task.id, task)
    idle = resolve(task.id, "idle", options)
    rehearsal = idle.runner(1)
    rehearsal.batch.reset(0)
    rehearsal.decide()
    rehearsal.batch.advance()
    nowhere = os.open(os.devnull, os.O_RDWR)
    for stream in range(3):
        os.dup2(nowhere, stream)
    try:
        with (
            (folder / TRACE_FILE).open("w", encoding="utf-8") as trace,
            (folder / RESULTS_FILE).open("w", encoding="utf-8", buffering=1) as results,
        ):
            faulthandler.enable(trace)
            _play(job, idle, folder, results, trace)
    except OSError:
        os._exit(DISK_FULL)
    os._exit(0)  # without waiting for any thread that the submission has left running


def _play(job: Job, idle: Setup, folder: Path, results: TextIO, trace: TextIO) -> None:
    """When time is up, `faulthandler` ends the process, whatever the submission is doing."""
    task, all_seeds, options = job.assignment
    allowance, clock = job.allowance, folder / CLOCK_FILE
    workplace = Workplace(job.submission, folder)

    def begin(seconds: float) -> float:
        faulthandler.dump_traceback_later(seconds, exit=True, file=trace)
        return time.monotonic()

    def report(key: int | str, result: object, began_at: float) -> float:
        faulthandler.cancel_dump_traceback_later()
        if isinstance(result, BaseException):
            _exit_if_disk_full(result)
            result = workplace.described(result)
        seconds = time.monotonic() - began_at
        results.write(f"{json.dumps([key, result, seconds])}\n")
        return seconds

    clock.touch()
    began_at = begin(allowance.limit_s)
    try:
        setup = resolve(task.id, workplace.load(idle), options, seed=all_seeds, strict=True)
        runner = setup.runner(1)
    except BaseException as error:
        report(REFUSED, error, began_at)
        return
    loading_s = report(SETUP, [as_json(setup.options), setup.changes()], began_at)
    allowance.charge_loading(loading_s)
    clock.unlink()
    runner.batch.reset(0)  # compiles the forms that the submission has asked for
    clock.touch()
    result: object
    for seed in job.seeds:
        began_at = begin(allowance.next_episode_s())
        try:
            result = play_seed(runner, seed)
        except BaseException as error:  # `exit()` too
            result = error
        allowance.charge_episode(report(seed, result, began_at))


def _exit_if_disk_full(error: BaseException | None) -> None:
    seen = set()
    while error is not None and id(error) not in seen:
        if isinstance(error, OSError) and error.errno in NO_ROOM:
            os._exit(DISK_FULL)
        seen.add(id(error))
        error = error.__cause__ or error.__context__


if __name__ == "__main__":
    main(*receive_job())
