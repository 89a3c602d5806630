"""Two controllers on the same worlds, with the same noise."""

import dataclasses
import math
import sys
from collections.abc import Callable, Iterable, Sequence
from typing import TypedDict

import numpy as np

from ....envs.core.records import Array
from ....envs.core.statistics import estimate
from ....errors import BotyardError, brief, whole_number
from ..play import PathLike, plan_games, play_games
from ..report import Job, Result
from ..runner import Runner

METRICS = ("score", "tokens_found", "map_correctness", "exit_bonus", "lack_of_progress")
MOST_REPEATS = 1000


class Change(TypedDict):
    old: float
    new: float
    #: The mean of new less old, and its paired 95% interval. One pair gives no interval.
    change: float
    ci95: list[float] | None


class WorseWorld(TypedDict):
    world: str
    #: Its mean scores.
    old: float
    new: float
    #: The largest of the new controller's losses that the old one did not have.
    cause: str


class Comparison(TypedDict):
    worlds: int
    repeats: int
    metrics: dict[str, Change]
    #: The largest fall first.
    worse: list[WorseWorld]
    #: What went wrong in each game that crashed, hung or flooded.
    old_failures: list[str]
    new_failures: list[str]
    #: Whether the new controller never failed, and its score's change is not under `fail_under`.
    passed: bool


def compare_controllers(
    old: PathLike,
    new: PathLike,
    worlds: PathLike | Iterable[PathLike],
    *,
    robot: PathLike | None = None,
    new_robot: PathLike | None = None,
    rules: int | None = None,
    python: PathLike | None = None,
    exclude: PathLike | Iterable[PathLike] = (),
    seed: int = 0,
    lidar_noise: float = 0.0,
    repeats: int = 1,
    fail_under: float | None = None,
    workers: int | None = None,
    timeout: float = 20.0,
    progress: Callable[[int, int], object] | None = None,
) -> Comparison:
    """Play two controllers on the same worlds and noise seeds, and say what changed.

    Args:
        old: A controller, as for `run_controller`.
        new: The one to judge against it. They may be in different languages.
        worlds: Files, bundled names, folders or `generated:N`.
        robot: A custom robot's JSON file.
        new_robot: The new controller's, if that differs.
        rules: The release of Erebus. By default, each world's file decides.
        python: The interpreter for whichever is a script, if not this one.
        exclude: Files, subfolders or patterns to leave out of a C++ folder's build.
        seed: The seed of the first generated world, and of the sensors' noise in the others.
        lidar_noise: The standard deviation of each of a lidar's ranges, in metres.
        repeats: Games in each world, each with the next seed of noise.
        fail_under: The least change in the mean score that passes, such as 0 or -5.
        workers: Games at once; one a core by default.
        timeout: Seconds allowed between two steps.
        progress: Called after each game, with how many are done and how many there are.
    """
    repeats = whole_number("--repeats", repeats, 1, MOST_REPEATS)
    if fail_under is not None and not math.isfinite(fail_under):
        raise BotyardError(f"--fail-under must be a number of points, not {brief(fail_under)}")
    runner = Runner(timeout, lambda _: (_ignore, sys.stderr.write))
    entries = [(old, robot), (new, new_robot or robot)]
    pairs = list(zip(*plan_games(entries, worlds, rules, python, seed, lidar_noise, exclude)))
    games: list[Job] = [
        dataclasses.replace(job, seed=job.seed + repeat)
        for pair in pairs
        for repeat in range(repeats)
        for job in pair
    ]
    results = []
    for result in play_games(games, runner, workers):
        results.append(result)
        if progress:
            progress(len(results), len(games))
    return compare_results(results[::2], results[1::2], repeats, fail_under)


def compare_results(
    old: Sequence[Result], new: Sequence[Result], repeats: int, fail_under: float | None
) -> Comparison:
    """Compare games that are in pairs, with each world's repeats together."""

    def table(results: Sequence[Result], metric: str) -> Array:
        return np.array([getattr(each, metric) for each in results], float).reshape(-1, repeats)

    metrics = {metric: _change(table(old, metric), table(new, metric)) for metric in METRICS}
    worse: list[WorseWorld] = []
    for world, (before, after) in enumerate(zip(table(old, "score"), table(new, "score"))):
        if round(after.sum() - before.sum(), 2) < 0:
            at = world * repeats + int(np.argmin(after - before))
            was, now = round(float(before.mean()), 2), round(float(after.mean()), 2)
            cause = _new_loss(old[at], new[at])
            worse.append(WorseWorld(world=new[at].world, old=was, new=now, cause=cause))
    is_under = fail_under is not None and metrics["score"]["change"] < fail_under
    return Comparison(
        worlds=len(new) // repeats,
        repeats=repeats,
        metrics=metrics,
        worse=sorted(worse, key=lambda world: world["new"] - world["old"]),
        old_failures=[each.standing() for each in old if each.failed],
        new_failures=[each.standing() for each in new if each.failed],
        passed=not is_under and not any(each.failed for each in new),
    )


def _change(old: Array, new: Array) -> Change:
    """A world's games are alike, so each world counts once. A lone world's games each count."""
    changes = (new - old).mean(axis=1) if len(new) > 1 else (new - old)[0]
    found = estimate(changes, is_share=False)
    return Change(
        old=float(old.mean()),
        new=float(new.mean()),
        change=round(found["mean"], 9) + 0.0,  # so that gains and losses that cancel make 0
        ci95=found["ci95"] if len(changes) > 1 else None,
    )


def _new_loss(old: Result, new: Result) -> str:
    if new.failed:
        return new.message
    known = {loss["cause"] for loss in old.losses}
    return next((loss["cause"] for loss in new.losses if loss["cause"] not in known), "")


def _ignore(text: str) -> None:
    """Two controllers' prints, from many games, would only hide the outcome."""
