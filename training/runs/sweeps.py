"""Searching for hyper-parameters with Optuna. Each trial is a run folder of its own."""

import csv
import json
import math
import os
import shutil
import warnings
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any, TypedDict

from ...envs.core.rng import checked_seed
from ...errors import BotyardError, brief, import_extra, whole_number
from ...policies.migrations import renamed
from ...policies.run_folder import RUN_FILE
from ...registry import find_task, require_numbers
from ...stages.files import new_file, parse_json, read_text, require_version
from ..evaluation.held_out import LEVEL_OPTIONS, held_out_score
from ..evaluation.setup import quick_episodes
from ..workers import Pool, worker_pool
from .api import folder_named, require_libraries, with_budget
from .views import write_view

VERSION = 2
SWEEP_FILE, TABLE_FILE = "sweep.json", "trials.csv"
RANDOM_TRIALS = 5  # before Optuna's model takes over


class Trial(TypedDict):
    number: int
    #: The values that were tried.
    hp: dict[str, Any]
    #: The mean of the task's main metric, or None if it diverged, or its values were refused.
    score: float | None
    folder: str


def sweep(
    env_id: str,
    out: str | os.PathLike[str],
    *,
    trials: int = 20,
    space: Mapping[str, Any] | None = None,
    steps: int | None = None,
    seconds: float | None = None,
    hp: Mapping[str, Any] | None = None,
    algo: str = "ppo",
    seed: int = 0,
    episodes: int | None = None,
    resume: bool = False,
    workers: int | None = None,
    address: str | None = None,
    report: Callable[[Trial], None] | None = None,
    **options: Any,
) -> list[Trial]:
    """Train with many sets of hyper-parameters, which Optuna chooses, and rank them.

    Args:
        env_id: The task, such as "NanoBot-v0".
        out: A new or empty folder, which gets a run folder for each trial.
        trials: How many trials in all.
        space: For each hyper-parameter to search, a list of choices, or a range as "LOW:HIGH" or
            "LOW:HIGH:log". By default, the algorithm's most telling ones.
        steps: The samples of each trial. By default, the recipe's.
        seconds: The CPU seconds of each trial.
        hp: Hyper-parameters that all trials share.
        algo: The algorithm, as in `train`.
        seed: Seeds the search and each trial.
        episodes: How many episodes score a trial. By default, what takes a second or two.
        resume: Go on with the sweep in `out`. Only `trials` and the workers may have changed.
        workers: Run this many trials at once, each in a process of its own.
        address: Run the trials on this Ray cluster: HOST:PORT, ray://HOST:PORT or "auto".
        report: Is called with each trial once it has its score.
        **options: The task's options, and `others`, `opponents` and `max_episode_steps`.

    Returns:
        The trials, best first. Each is a dict of its `number`, `hp`, `score` and `folder`.
    """
    require_numbers(env_id, "training")
    require_libraries(algo)
    import_extra("optuna", "train")
    from .plan import checked_hp, plain_settings
    from .search_space import checked_space

    trials, options = whole_number("trials", trials, 1), plain_settings(env_id, options)
    hp = checked_hp(env_id, algo, with_budget(hp, steps, seconds))
    episodes = quick_episodes(env_id, options) if episodes is None else episodes
    settings = {
        "version": VERSION,
        "env": find_task(env_id).id,
        "algo": algo,
        "seed": checked_seed(seed),
        "episodes": whole_number("episodes", episodes, 1),
        "options": options,
        "hp": hp,
        "space": checked_space(env_id, algo, space, options, hp),
    }
    with worker_pool(workers, address) as pool:
        search = Sweep(env_id, folder_named(out), settings)
        return search.run(pool, trials, workers or (1 if address is None else 4), resume, report)


class Sweep:
    """Its record lists each trial before that begins, so a kill loses no trial's values."""

    def __init__(self, env_id: str, out: Path, settings: dict[str, Any]) -> None:
        self._env_id, self._out, self._settings = env_id, out, settings
        #: Each has its `hp` and, once it has ended, its `score`.
        self._trials: list[dict[str, Any]] = []

    def run(self, pool: Pool, count: int, at_once: int, resume: bool, report: Any) -> list[Trial]:
        from .folders import require_empty
        from .search_space import suggest
        from .training import locked

        settings = self._settings
        if resume:
            self._read()
        else:
            require_empty(self._out, "sweep")
            self._write()
        with locked(self._out):
            self._read()
            while len(self._trials) < count or self._waiting():
                if not self._waiting():
                    more = min(at_once, count - len(self._trials))
                    values = suggest(settings, self._trials, more, RANDOM_TRIALS)
                    self._trials += [{"hp": each} for each in values]
                    self._write()
                numbers = self._waiting()
                jobs = [(self._folder(n).absolute(), self._trials[n]["hp"]) for n in numbers]
                scores = pool.map(partial(_score_trial, self._env_id, settings), jobs)
                for number, score in zip(numbers, scores):
                    self._trials[number]["score"] = score
                self._write()
                for number in numbers if report else ():
                    report(self._trial(number))
        return self._ranked()

    def _waiting(self) -> list[int]:
        return [number for number, trial in enumerate(self._trials) if "score" not in trial]

    def _folder(self, number: int) -> Path:
        return self._out / f"trial-{number}"

    def _trial(self, number: int) -> Trial:
        hp, score = (self._trials[number][key] for key in ("hp", "score"))
        return {"number": number, "hp": hp, "score": score, "folder": str(self._folder(number))}

    def _ranked(self) -> list[Trial]:
        ended = [self._trial(n) for n, trial in enumerate(self._trials) if "score" in trial]
        return sorted(ended, key=lambda t: math.inf if t["score"] is None else -t["score"])

    def _read(self) -> None:
        """A record may be anyone's, so take only its trials. The rest must be as given."""
        from .search_space import holds

        path = self._out / SWEEP_FILE
        if not os.path.lexists(path):
            raise BotyardError(f"{self._out} is not a sweep's folder: it has no {SWEEP_FILE}")
        stored = parse_json(read_text(path), str(path))
        if not isinstance(stored, dict):
            raise BotyardError(f"{path}: must hold a JSON object")
        require_version(stored.get("version"), VERSION, str(path))
        if stored["version"] == 1:
            stored = _from_format_1(stored, path)
        for name, new in self._settings.items():
            if stored.get(name) != new:
                raise BotyardError(
                    f"{self._out} was begun with {name} {brief(stored.get(name))}, and cannot "
                    f"resume with {brief(new)}; give the same settings again"
                )
        trials = stored.get("trials")
        if not isinstance(trials, list) or not all(
            isinstance(trial, dict)
            and holds(self._settings, trial.get("hp"))
            and isinstance(trial.get("score"), int | float | None)
            for trial in trials
        ):
            raise BotyardError(f"{path}: 'trials' is damaged")
        self._trials = trials

    def _write(self) -> None:
        with new_file(self._out / SWEEP_FILE, overwrite=True) as scratch:
            text = json.dumps(self._settings | {"trials": self._trials}, indent=2)
            scratch.write_text(text + "\n", encoding="utf-8")
        write_view(self._out / TABLE_FILE, self._write_table)

    def _write_table(self, path: Path) -> None:
        names = list(self._settings["space"])
        with (
            new_file(path, overwrite=True) as scratch,
            scratch.open("w", encoding="utf-8", newline="") as file,
        ):
            writer = csv.writer(file)
            writer.writerow(["trial", find_task(self._env_id).main_metric, *names])
            for trial in self._ranked():
                values = (json.dumps(trial["hp"][name]) for name in names)
                writer.writerow([trial["number"], trial["score"], *values])


def _from_format_1(stored: dict[str, Any], path: Path) -> dict[str, Any]:
    """Three hyper-parameters had other names, and trials were scored on their training levels."""
    try:
        space = {}
        for name, span in stored["space"].items():
            values = [
                renamed({name: each}) for each in (span if isinstance(span, list) else [span])
            ]
            (new,) = values[0]
            space[new] = [each[new] for each in values] if isinstance(span, list) else span
        trials = [trial | {"hp": renamed(trial["hp"])} for trial in stored["trials"]]
        for trial in trials if stored["options"].keys() & LEVEL_OPTIONS else ():
            trial.pop("score", None)  # so that it is scored again
        new_parts = {"space": space, "trials": trials, "hp": renamed(stored["hp"])}
    except (LookupError, TypeError, AttributeError):
        raise BotyardError(f"{path}: its hp, space or trials are damaged") from None
    return stored | new_parts | {"version": VERSION}


def _score_trial(env_id: str, settings: dict[str, Any], job: tuple[Path, Any]) -> float | None:
    """Train a trial, or what is left of it, and play it."""
    from .folders import begin, find_resumable, try_out
    from .plan import plan
    from .training import DivergedError, finish_run

    (folder, values), options, algo = job, settings["options"], settings["algo"]
    hp = settings["hp"] | values
    if (folder / RUN_FILE).exists():
        find_resumable(folder, env_id, options, hp, algo=algo)
    else:
        try:  # each value is allowed, but some may not go together
            try_out(run := plan(env_id, settings["seed"], options, hp, algo))
        except BotyardError as error:
            warnings.warn(f"{folder.name} has no score: {error}", stacklevel=1)
            return None
        shutil.rmtree(folder, ignore_errors=True)  # a kill may have left a part of its inputs
        begin(folder, [run])
    try:
        finish_run(folder, is_shown=False)
    except DivergedError:
        return None
    return held_out_score(env_id, folder, settings["episodes"])
