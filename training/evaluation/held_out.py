"""Scoring runs on levels that they were not trained on, during a run, at its end, and in sweeps."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ...envs.core.controls import listed_stages
from ...errors import BotyardError
from ...make import make_world
from ...policies.run_folder import Run, played_options, read_run
from ...registry import find_task
from .evaluate import Report, compare, evaluate
from .levels import trained_levels
from .setup import quick_episodes, resolve

UNSEEN_SEED = 5_000_000  # neither the suite nor any published score plays these levels
LEVEL_OPTIONS = ("start_level", "num_levels", "stage")
UNSEEN, SEEN = "Unseen levels", "Training levels"
#: A curve's columns for the main metric on unseen levels: the run's, and that of `scripted`.
HELD_OUT, HELD_OUT_BASELINE = "held_out/policy", "held_out/scripted"


def closing_reports(env_id: str, folders: Sequence[Path]) -> dict[str, list[Report]]:
    """Compare a run with `scripted`, briefly. Several runs of one recipe are pooled.

    Returns:
        The reports on `UNSEEN` levels and, if the runs trained on a set of levels or on stages, on
        those as `SEEN`. The first is left out if they can play nothing but their stages.
    """
    run = read_run(folders[0])
    method = list(folders) if len(folders) > 1 else folders[0]
    policies = [*["scripted"] * bool(find_task(env_id).scripted), method]
    (options, levels), reports = _options_of(run), {}
    if "stage" not in levels or _can_play(env_id, folders[0], options):
        episodes = quick_episodes(env_id, options)
        reports[UNSEEN] = compare(env_id, policies, episodes, _unseen_seed(run), **options)
    if levels.keys() & {"stage", "num_levels"}:
        episodes = quick_episodes(env_id, options | levels)
        episodes = min(episodes, levels.get("num_levels", episodes))
        reports[SEEN] = compare(env_id, policies, episodes, **options | levels)
    return reports


def quick_score(env_id: str, folder: Path, policy: str | None = None) -> float | None:
    """Return the main metric of a run as it stands, on the `UNSEEN` levels of its closing report.

    With `policy`, that one plays the same levels. A run that fits only its stages has no score.
    """
    run = read_run(folder)
    options, levels = _options_of(run)
    if "stage" in levels and not _can_play(env_id, folder, options):
        return None
    return _unseen_mean(env_id, policy or folder, quick_episodes(env_id, options), run, options)


def held_out_score(env_id: str, folder: Path, episodes: int) -> float:
    """Return the mean of a run's main metric on levels that it was not trained on.

    A lone stage is the task itself, so it stays. So do stages that the run cannot play without.
    """
    run = read_run(folder)
    options, levels = _options_of(run)
    if "stage" in levels and not (
        len(listed_stages(levels["stage"])) > 1 and _can_play(env_id, folder, options)
    ):
        options["stage"] = levels["stage"]
    return _unseen_mean(env_id, folder, episodes, run, options)


def _unseen_mean(
    env_id: str, policy: str | Path, episodes: int, run: Run, options: dict[str, Any]
) -> float:
    report = evaluate(env_id, policy, episodes, _unseen_seed(run), **options)
    return report["metrics"][find_task(env_id).main_metric]["mean"]


def _options_of(run: Run) -> tuple[dict[str, Any], dict[str, Any]]:
    """Return the options of a run's task, and those that chose the levels of its training."""
    trained = run["recipe"].get("options", {}) | run["options"]
    levels = {name: trained[name] for name in LEVEL_OPTIONS if trained.get(name) is not None}
    brought = {*make_world(run["env"]).config.FORMS, *run["forms"]}
    kept = {
        k: v
        for k, v in played_options(run["options"]).items()
        if k not in (*brought, *LEVEL_OPTIONS)
    }
    return kept, levels


def _unseen_seed(run: Run) -> int:
    """Leave room for a million episodes before the next set of training levels."""
    seed = UNSEEN_SEED
    for start, count in trained_levels(run):
        if start < seed + 10**6:
            seed = max(seed, start + count)
    return seed


def _can_play(env_id: str, folder: Path, options: dict[str, Any]) -> bool:
    try:
        resolve(env_id, folder, options)
    except BotyardError:
        return False
    return True
