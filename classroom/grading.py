"""Grading a folder of agents on the same levels."""

import contextlib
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
from ..policies.run_folder import RUN_FILE
from ..registry import NAMESPACE, find_task, short_id
from ..stages.files import new_file
from ..training.evaluation.setup import Setup, resolve
from ..training.recording.record import output_path
from ..wording import shown
from .gradebook import Failure, Grade, Gradebook, write_csv
from .marking import Assignment, play_seed
from .supervision import Limits, Outcome, play_all

AGENT_FILE = "agent.py"
OUR_OUTPUTS = (".csv", ".html")
LONGEST_LIMIT_S = 10**6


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
    """Play each submission in a folder on the same levels, in a process of its own.

    A submission runs with your own rights: the process contains accidents, and is no sandbox.
    It gets the observation, seats and time that the options set. One that needs another
    observation, or was trained on these levels, gets no score.

    Args:
        folder: Holds the submissions. Each is a `.py` file, a folder with an `agent.py`, a run
            folder, or an SB3 `.zip`.
        env_id: The task, such as "NanoBot-v0".
        episodes: How many episodes each submission plays.
        seed: Episode i is played with seed + i.
        time_limit: The seconds that a submission has, to load and to play all of its episodes.
        memory_limit: The megabytes that a submission's processes may use.
        workers: How many submissions play at once. By default, one for each core.
        out: A `.csv` file to write, with a row for each submission.
        overwrite: Whether to replace that file if it exists. Without it, one is an error.
        **options: The task's options, and `others`, `opponents` and `max_episode_steps`.

    Returns:
        A dict of plain JSON values, whose `grades` has a dict for each submission.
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
    submissions = _submissions(folder)
    csv = None if out is None else output_path(out, (".csv",))
    with new_file(csv, overwrite) if csv else contextlib.nullcontext() as scratch:
        marker = Marker(env_id, idle)
        outcomes = play_all(assignment, list(submissions.values()), limits, workers)
        book: Gradebook = {
            "env": assignment.task.id,
            "episodes": count,
            "seed": idle.seeds[0],
            "levels": len(set(idle.units)),
            "options": options,
            "changes": idle.changes(),
            "metric": assignment.task.main_metric,
            "grades": [marker.grade(*pair, o) for pair, o in zip(submissions.items(), outcomes)],
        }
        if scratch:
            write_csv(book, scratch)
    return shown(book)


class Marker:
    """Turns outcomes into grades. Making it checks the options, before any submission runs."""

    def __init__(self, env_id: str, idle: Setup) -> None:
        self._setup, self._idle, task = idle, idle.runner(1), find_task(env_id)
        self._idle_metrics: dict[int, dict[str, float]] = {}
        self._id = short_id(task.id) if task.id.startswith(f"{NAMESPACE}/") else env_id
        self._metric, self._changes = task.main_metric, idle.changes()

    def grade(self, name: str, policy: str, outcome: Outcome) -> Grade:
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

    def _replay(self, name: str, policy: str, seed: int, options: Mapping[str, Any]) -> str:
        words = ["botyard", "record", self._id, "--policy", policy, "--seed", str(seed)]
        for option, value in options.items():
            words += ["--set", f"{option}={json.dumps(value)}"]
        words += ["--out", f"{name.removesuffix('.py')}-{seed}.html"]
        return " ".join(map(_quoted, words))


def _quoted(word: str) -> str:
    """Quote a word for the shell. On Windows that is PowerShell, which has five single quotes."""
    if sys.platform == "win32" and shlex.quote(word) != word:
        return "'{}'".format("".join(mark * (1 + (mark in "'‘’‚‛")) for mark in word))
    return shlex.quote(word)


def _shortfall(metrics: Mapping[str, float]) -> str | None:
    """Say why a finished episode is not a pass, in a task that can be won."""
    if metrics.get("success", metrics.get("win", 1)):
        return None
    return "died" if metrics.get("death") else "did not succeed"


def _submissions(folder: str | os.PathLike[str]) -> dict[str, str]:
    """Map each name to its policy. Nothing is passed over but hidden files and our own output."""
    if not isinstance(folder, str | os.PathLike):
        raise BotyardError(f"folder must be a path, not {brief(folder)}")
    root = Path(os.path.expanduser(folder))  # noqa: PTH111  # Path's own fails on an unknown user
    try:
        entries = sorted(root.iterdir(), key=lambda entry: (entry.name.casefold(), entry.name))
    except OSError as error:
        raise BotyardError(f"{root}: {error.strerror}") from None
    found = {
        entry.name: _policy_in(entry)
        for entry in entries
        if not entry.name.startswith((".", "__")) and entry.suffix.lower() not in OUR_OUTPUTS
    }
    if not found:
        raise BotyardError(f"{root}: holds no submissions")
    # A bare name could be taken for a baseline's.
    return {name: "./" * (not path.parent.parts) + str(path) for name, path in found.items()}


def _policy_in(entry: Path) -> Path:
    if not os.path.isdir(entry) or os.path.exists(entry / RUN_FILE):  # noqa: PTH110, PTH112
        return entry
    sources = [path for path in entry.glob("*.py") if not path.name.startswith(".")]
    return sources[0] if len(sources) == 1 else entry / AGENT_FILE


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
