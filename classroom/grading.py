"""Grading a folder of agents on the same levels."""

import contextlib
import itertools
import json
import os
import shlex
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import loky
import numpy as np

from ..envs.core.rng import checked_seed
from ..errors import BotyardError, brief, whole_number
from ..policies.users.source_file import is_source_file
from ..registry import NAMESPACE, find_task, short_id
from ..stages.files import new_file, require_room
from ..training.evaluation.setup import Setup, resolve
from ..training.recording.record import output_path
from ..wording import shown
from .gradebook import Failure, Grade, Gradebook, table_of, write_csv
from .marking import Assignment, play_seed
from .submissions import Submission, submissions_in
from .supervision import Limits, Outcome, play_all

LONGEST_LIMIT_S = 10**6
BASELINE_ROWS = 32
NOT_GRADED = "not graded: grading stopped first"


def grade(
    folder: str | os.PathLike[str],
    env_id: str,
    episodes: int = 100,
    seed: int = 0,
    *,
    time_limit: float = 60,
    memory_limit: int = 2000,
    workers: int | None = None,
    out: str | os.PathLike[str] | None = None,
    overwrite: bool = False,
    **options: Any,
) -> Gradebook:
    """Play each submission in a folder on the same levels, in a process and folder of its own.

    A submission runs with your own rights: the process contains accidents, and is no sandbox.
    It gets the observation, seats and time that the options set. One that needs another
    observation, or was trained on these levels, gets no score.

    Args:
        folder: Holds the submissions. Each is a `.py` file, a notebook, a folder with one of
            them, a run folder, or an SB3 `.zip`.
        env_id: The task, such as "NanoBot-v0".
        episodes: How many episodes each submission plays.
        seed: Episode i is played with seed + i.
        time_limit: The seconds that a submission has, to load and to play all of its episodes.
            One that hangs is not counted in them.
        memory_limit: The megabytes that a submission's processes may use.
        workers: How many submissions play at once. By default, one for each core.
        out: A `.csv` file to write, with a row for each submission.
        overwrite: Whether to replace that file if it exists. Without it, one is an error.
        **options: The task's options, and `others`, `opponents` and `max_episode_steps`.

    Returns:
        A dict of plain JSON values, whose `grades` has a dict for each submission. If
        grading stops early, the exception has the marks so far as its `gradebook`.
    """
    if type(time_limit) not in (int, float) or not 0 < time_limit <= LONGEST_LIMIT_S:
        raise BotyardError(
            f"time_limit must be above 0 and at most {LONGEST_LIMIT_S:,} seconds, "
            f"not {brief(time_limit)}"
        )
    limits = Limits(time_limit, whole_number("memory_limit", memory_limit, 1))
    cores = loky.cpu_count(only_physical_cores=True)
    workers = whole_number("workers", cores if workers is None else workers, 1)
    count = whole_number("episodes", episodes, 1, 10**6)
    options = _as_json(options)
    idle = resolve(env_id, "idle", options, count, checked_seed(seed))
    assignment = Assignment(find_task(env_id), idle.seeds, options)
    submissions = submissions_in(folder)
    sheet = MarkSheet(None if out is None else output_path(out, (".csv",)), overwrite)
    marker = Marker(env_id, idle)
    grades = {each.name: _not_graded(each.name) for each in submissions}
    book: Gradebook = {
        "env": assignment.task.id,
        "episodes": count,
        "seed": idle.seeds[0],
        "levels": len(set(idle.units)),
        "options": options,
        "changes": idle.changes(),
        "metric": assignment.task.main_metric,
        "grades": list(grades.values()),
        "scripted": marker.baseline(),
    }

    def enter(submission: Submission, outcome: Outcome) -> None:
        grades[submission.name].update(marker.grade(submission, outcome))
        sheet.save_draft(book)

    try:
        sheet.begin(book)
        play_all(assignment, submissions, limits, workers, enter)
        sheet.finish(book)
    except BaseException as error:
        sheet.rescue(book, error)
        raise
    return shown(book)


class MarkSheet:
    """The CSV file. Until it is whole, the marks so far stand in a draft beside it."""

    def __init__(self, path: Path | None, overwrite: bool) -> None:
        self._path, self._overwrite = path, overwrite
        self._draft: Path | None = None
        if path:
            require_room(path, overwrite)
            numbers = itertools.chain([""], (f"-{number}" for number in itertools.count(2)))
            drafts = (path.with_suffix(f".partial{number}.csv") for number in numbers)
            self._draft = next(draft for draft in drafts if not os.path.lexists(draft))

    def begin(self, book: Gradebook) -> None:
        """Find out, before any play, if the folder cannot be written to."""
        _write(book, self._draft, True)

    def save_draft(self, book: Gradebook) -> bool:
        """Return whether it was saved. Somebody may be reading it in a spreadsheet."""
        try:
            _write(book, self._draft, True)
        except BotyardError:
            return False
        return self._draft is not None

    def finish(self, book: Gradebook) -> None:
        _write(book, self._path, self._overwrite)
        self._remove_draft()

    def rescue(self, book: Gradebook, error: BaseException) -> None:
        """Put the marks so far into the draft and onto the error, with a note of where they are."""
        count = sum(grade["problem"] != NOT_GRADED for grade in book["grades"])
        if not count:
            self._remove_draft()
            return
        vars(error)["gradebook"] = shown(book)
        marks = f"the marks of {count} of {len(book['grades'])} submissions are"
        if self.save_draft(book):
            error.add_note(f"{marks} in {self._draft}")
        else:
            error.add_note("\n".join([f"{marks} in no file", *map("\t".join, table_of(book))]))

    def _remove_draft(self) -> None:
        if self._draft:
            with contextlib.suppress(OSError):
                self._draft.unlink()


def _write(book: Gradebook, path: Path | None, overwrite: bool) -> None:
    if path:
        with new_file(path, overwrite) as scratch:
            write_csv(book, scratch)


def _not_graded(name: str) -> Grade:
    return Grade(
        name=name, score=None, finished=0, passed=0, problem=NOT_GRADED, failures=[], changes={}
    )


class Marker:
    """Turns outcomes into grades. Making it checks the options, before any submission runs."""

    def __init__(self, env_id: str, idle: Setup) -> None:
        self._setup, self._idle, task = idle, idle.runner(1), find_task(env_id)
        self._idle_metrics: dict[int, dict[str, float]] = {}
        self._id = short_id(task.id) if task.id.startswith(f"{NAMESPACE}/") else env_id
        self._metric, self._changes = task.main_metric, idle.changes()

    def baseline(self) -> Grade | None:
        """Grade `scripted` on the same levels, unless the task or its options leave it out."""
        task_id, seeds, outcome = self._setup.world.task_id, self._setup.seeds, Outcome()
        try:
            rules = {"strict": True, "keeps_forms": True}
            setup = resolve(task_id, "scripted", self._setup.options, None, seeds, **rules)
            for first in range(0, len(seeds), BASELINE_ROWS):
                some = seeds[first : first + BASELINE_ROWS]
                played = setup.runner(len(some)).play(some)
                for row, seed in enumerate(some):
                    outcome.metrics[seed] = {name: float(v[row]) for name, v in played.items()}
        except BotyardError:
            return None
        outcome.options, outcome.changes = setup.options, setup.changes()
        return self._grade("scripted", ["--policy", "scripted"], outcome)

    def grade(self, submission: Submission, outcome: Outcome) -> Grade:
        root, path = submission
        # A bare name could be taken for a baseline's.
        words = ["--policy", "./" * (not path.parent.parts) + str(path)]
        words += ["--graded-in", str(root)] * is_source_file(path)
        return self._grade(submission.name, words, outcome)

    def _grade(self, name: str, policy: list[str], outcome: Outcome) -> Grade:
        """An episode that was not finished scores as doing nothing does, so none drops out."""
        seeds, metric = self._setup.seeds, self._metric
        failures: list[Failure] = []
        for seed in seeds:
            reason = outcome.errors.get(seed) or _shortfall(outcome.metrics[seed])
            if reason:
                replay = self._replay(name, policy, seed, outcome.options or self._setup.options)
                failures.append({"seed": seed, "reason": reason, "replay": replay})
        score = None
        if outcome.metrics:
            played = [outcome.metrics.get(seed) or self._idling(seed) for seed in seeds]
            score = self._setup.estimate(metric, np.array([each[metric] for each in played]))
        return {
            "name": name,
            "score": score,
            "finished": len(outcome.metrics),
            "passed": len(seeds) - len(failures),
            "problem": next(iter(outcome.errors.values()), None),
            "failures": failures,
            "changes": {k: v for k, v in outcome.changes.items() if v != self._changes.get(k)},
        }

    def _idling(self, seed: int) -> dict[str, float]:
        if seed not in self._idle_metrics:
            self._idle_metrics[seed] = play_seed(self._idle, seed)
        return self._idle_metrics[seed]

    def _replay(self, name: str, policy: list[str], seed: int, options: Mapping[str, Any]) -> str:
        words = ["botyard", "record", self._id, *policy[:2], "--seed", str(seed), *policy[2:]]
        for option, value in options.items():
            words += ["--set", f"{option}={json.dumps(value)}"]
        words += ["--out", f"{name.removesuffix('.py').removesuffix('.ipynb')}-{seed}.html"]
        return " ".join(map(_quoted, words))


def _quoted(word: str) -> str:
    """Quote a word for the shell. On Windows that is PowerShell, which has five single quotes."""
    if sys.platform == "win32" and shlex.quote(word) != word:
        return "'{}'".format("".join(mark * (1 + (mark in "'‘’‚‛")) for mark in word))
    return shlex.quote(word)


def _shortfall(metrics: Mapping[str, float]) -> str | None:
    """Say why a finished episode is not a pass, in a task that can be won."""
    if metrics.get("success", metrics.get("win", 1) == 1):  # a draw is no win
        return None
    return "died" if metrics.get("death") else "did not succeed"


def _as_json(options: Mapping[str, Any]) -> dict[str, Any]:
    """Each option has to fit in a replay command."""
    plain = {}
    for name, value in options.items():
        try:
            plain[name] = json.loads(json.dumps(value, default=os.fspath))
        except (TypeError, ValueError):
            raise BotyardError(
                f"to grade, {name} must be a path or plain JSON, not {brief(value)}; "
                "write it to a file, and give the path"
            ) from None
    return plain
