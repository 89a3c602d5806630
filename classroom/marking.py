"""The process in which one submission plays. It writes a line of JSON for each episode."""

import json
import os
import pickle
import sys
import threading
import traceback
from pathlib import Path
from typing import Any, NamedTuple, TextIO

import psutil

from ..errors import BotyardError, PolicyError, described
from ..registry import TASKS, Task
from ..training.evaluation.setup import EpisodeRunner, as_json, resolve

JOB_FILE, RESULTS_FILE = "job.pickle", "results.jsonl"
#: The submission's time runs only while this file exists.
CLOCK_FILE = "clock"
#: In the results, this stands in place of a seed before the options that are played.
SETUP = "setup"
LONGEST_ERROR = 300


class Assignment(NamedTuple):
    task: Task
    seeds: list[int]
    options: dict[str, Any]


def play_seed(runner: EpisodeRunner, seed: int) -> dict[str, float]:
    """Play one episode, and return its metrics."""
    return {name: float(values[0]) for name, values in runner.play(seed).items()}


def main(folder: Path) -> None:
    """Play the job in a folder. The results file appears there once the task is ready."""
    threading.Thread(target=_end_with_parent, args=[os.dup(0)], daemon=True).start()
    (task, seeds, options), policy = pickle.loads((folder / JOB_FILE).read_bytes())
    TASKS.setdefault(task.id, task)
    rehearsal = resolve(task.id, "idle", options).runner(1)
    rehearsal.batch.reset(0)
    rehearsal.decide()
    rehearsal.batch.advance()
    nowhere = os.open(os.devnull, os.O_RDWR)
    for stream in range(3):
        os.dup2(nowhere, stream)
    with (folder / RESULTS_FILE).open("w", encoding="utf-8", buffering=1) as results:
        _play(Assignment(task, seeds, options), policy, results, folder / CLOCK_FILE)
    os._exit(0)  # without waiting for any thread that the submission has left running


def _play(assignment: Assignment, policy: str, results: TextIO, clock: Path) -> None:
    clock.touch()
    try:
        task, seeds, options = assignment
        setup = resolve(task.id, policy, options, seed=seeds, strict=True)
        runner = setup.runner(1)
        results.write(f"{json.dumps([SETUP, [as_json(setup.options), setup.changes()]])}\n")
    except BaseException as error:
        problem = _described(error, policy)
        results.writelines(f"{json.dumps([seed, problem])}\n" for seed in assignment.seeds)
        return
    clock.unlink()
    runner.batch.reset(0)  # compiles the forms that the submission has asked for
    clock.touch()
    result: dict[str, float] | str
    for seed in assignment.seeds:
        try:
            result = play_seed(runner, seed)
        except BaseException as error:  # `exit()` too
            result = _described(error, policy)
        results.write(f"{json.dumps([seed, result])}\n")


def _described(error: BaseException, policy: str) -> str:
    """Put an error on one line, with the last line of the submission that it came through."""
    while isinstance(error, PolicyError) and error.__cause__:
        error = error.__cause__
    places = [(each.filename, each.lineno) for each in traceback.extract_tb(error.__traceback__)]
    text = str(error) if isinstance(error, BotyardError) else described(error)
    if isinstance(error, SyntaxError):
        places.append((error.filename or "", error.lineno))
        text = f"{type(error).__name__}: {error.msg}"
    home = Path(policy).absolute().parent
    own = [
        f"{Path(name).name}, line {line}: "
        for name, line in places
        if Path(name).absolute().parent == home and not name.startswith("<")
    ]
    line = " ".join("".join([*own[-1:], text]).split())
    return line[:LONGEST_ERROR] + "..." * (len(line) > LONGEST_ERROR)


def _end_with_parent(lifeline: int) -> None:
    """The parent holds the other end of this pipe, and never writes to it."""
    os.read(lifeline, 1)
    for child in psutil.Process().children(recursive=True):
        child.kill()
    os._exit(1)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
