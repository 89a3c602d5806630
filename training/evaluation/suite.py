"""The suite: fixed tasks on held-out levels, with scores that can be averaged over tasks."""

import os
from collections.abc import Mapping, Sequence
from typing import Any, TypedDict

import numpy as np

from ...envs.core.records import Array
from ...envs.core.statistics import Estimate, interquartile_mean, percentile_estimate
from ...errors import BotyardError, brief, whole_number
from ...make import make_world
from ...policies.loading import policy_name
from ...registry import find_task, short_id
from ..workers import worker_pool
from .evaluate import Evaluation, Report
from .setup import MODEL_OPTIONS, REFERENCES, calls_within, observed, resolve

SUITE = (
    "WumpusDeduce-v1",
    "NanoBotDrive-v1",
    "MazeRaw-v1",
    "MazeCamera-v0",
    "SwarmDecide-v1",
    "SwarmGoal-v0",
    "RollerslamTrio-v0",
    "RollerslamTeam-v0",
)
HELD_OUT_SEED = 1_000_000
RESAMPLES = 2000


class TaskScore(TypedDict):
    """One task's part of a suite's report."""

    metric: str
    #: 0 is the better of `random` and `idle`, and 1 is `scripted`.
    score: Estimate
    #: The score of each run.
    runs: list[float]
    #: The metric's mean for `random`, `idle` and `scripted`.
    references: dict[str, float]
    report: Report


class SuiteReport(TypedDict):
    """One method's normalised scores. It is plain JSON."""

    policy: str
    episodes: int
    seed: int
    tasks: dict[str, TaskScore]
    #: The interquartile mean over all runs of all tasks.
    iqm: Estimate


def suite(
    policy: Any,
    episodes: int = 100,
    *,
    tasks: Sequence[str] | None = None,
    deterministic: bool = True,
    workers: int | None = None,
    address: str | None = None,
    **options: Any,
) -> SuiteReport:
    """Play held-out levels of the suite's tasks, and report normalised scores.

    A policy gets each task's own observation, seats and time. One that needs another observation,
    or was trained on these levels, is refused.

    Args:
        policy: A policy or a list of runs, as `evaluate` takes them, or a dict with one of those
            for each id. In a path, `{id}` stands for the task's id.
        episodes: How many levels of each task to play, from seed 1,000,000 up.
        tasks: The ids to play. By default, the keys of a dict, or else all eight.
        deterministic: With False, a network samples its actions.
        workers: Spread the jobs over this many processes.
        address: Run the jobs on this Ray cluster: HOST:PORT, ray://HOST:PORT or "auto".
        **options: Options for every task, which its report states as `changes`. The baselines
            that set the scale play with them too. Another observation is refused.

    Returns:
        A dict with each task's `score` under `tasks`, and their interquartile mean as `iqm`.
    """
    plan = SuitePlan([policy], episodes, tasks, deterministic, options)
    return plan.run(workers, address)[0]


class SuitePlan:
    """Some methods' episodes on some tasks. Making it checks everything before any play."""

    def __init__(
        self,
        methods: Sequence[Any],
        episodes: int,
        tasks: Sequence[str] | None,
        deterministic: bool,
        options: dict[str, Any],
    ) -> None:
        self._methods, self._episodes = methods, whole_number("episodes", episodes, 2)
        for name in options.keys() & {"seed", "start_level", "num_levels", "stage"}:
            raise BotyardError(f"the suite's levels are fixed, so it does not take {name}")
        if tasks is None:
            tasks = list(methods[0]) if isinstance(methods[0], Mapping) else SUITE
        if not isinstance(tasks, list | tuple) or not tasks:
            raise BotyardError(f"tasks must be a list of one or more ids, not {brief(tasks)}")
        self._ids = list(dict.fromkeys(short_id(find_task(task).id) for task in tasks))
        self._options = options
        self._played = [
            [
                Evaluation(
                    id,
                    _policy_for(id, method),
                    *(self._episodes, HELD_OUT_SEED, None, _allowed(id, options), deterministic),
                    is_compared=len(methods) > 1,
                    strict=True,
                )
                for id in self._ids
            ]
            for method in methods
        ]
        self._references: dict[str, list[Evaluation]] = {}

    def run(self, workers: int | None, address: str | None) -> list[SuiteReport]:
        with worker_pool(workers, address) as pool:
            return [self._report(*each, pool) for each in zip(self._methods, self._played)]

    def _report(self, method: Any, evaluations: list[Evaluation], pool: Any) -> SuiteReport:
        rng = np.random.default_rng(0)
        tasks: dict[str, TaskScore] = {}
        resamples = []
        for env_id, evaluation in zip(self._ids, evaluations):
            report, metric = evaluation.run(pool), find_task(env_id).main_metric
            values = evaluation.results[metric]
            scale = np.vstack([r.results[metric] for r in self._scale(env_id, pool)])
            means = dict(zip(REFERENCES, scale.mean(axis=1).tolist()))
            if means["scripted"] <= max(means["random"], means["idle"]):
                raise BotyardError(
                    f"{env_id} has no scale: in {self._episodes} episodes, scripted's {metric} is "
                    f"no better than that of random or idle ({means}); play more episodes"
                )
            scores = normalised(values, scale)
            resamples.append(resampled_scores(values, scale, rng))
            tasks[env_id] = {
                "metric": metric,
                "score": percentile_estimate(scores.mean(), resamples[-1].mean(axis=1)),
                "runs": scores.tolist(),
                "references": means,
                "report": report,
            }
        iqm = overall_iqm([np.array(task["runs"]) for task in tasks.values()])
        return {
            "policy": policy_name(list(method.values()) if isinstance(method, Mapping) else method),
            "episodes": self._episodes,
            "seed": HELD_OUT_SEED,
            "tasks": tasks,
            "iqm": percentile_estimate(float(iqm), overall_iqm(resamples)),
        }

    def _scale(self, env_id: str, pool: Any) -> list[Evaluation]:
        """Play the references once, each in its own forms."""
        if env_id not in self._references:
            private = {*make_world(env_id).config.FORMS, "action_repeat", *MODEL_OPTIONS}
            options = {k: v for k, v in self._options.items() if k not in private}
            self._references[env_id] = [
                Evaluation(env_id, name, self._episodes, HELD_OUT_SEED, None, options)
                for name in REFERENCES
            ]
            for reference in self._references[env_id]:
                reference.run(pool)
        return self._references[env_id]


def _allowed(env_id: str, options: dict[str, Any]) -> dict[str, Any]:
    """Return a policy's options. They may show it no more than the scale, and give no more time."""
    own = make_world(env_id)
    asked = resolve(env_id, "idle", {k: v for k, v in options.items() if k not in MODEL_OPTIONS})
    for name, value in observed(asked.world).items():
        if value != observed(own).get(name):
            raise BotyardError(
                f"the suite plays {env_id} with {name}={observed(own).get(name)!r}, "
                f"not {value!r}; evaluate takes any"
            )
    if "action_repeat" not in options or not (limit := asked.seating.step_limit(env_id)):
        return options
    calls = calls_within(limit * own.controls.action_repeat, asked.world.controls.action_repeat)
    return options | {"max_episode_steps": calls}


def normalised(values: Array, scale: Array) -> Array:
    """Return each run's score. `scale` has rows for random, idle and scripted."""
    means = scale.mean(axis=1)
    floor = means[:2].max()
    return (values.mean(axis=1) - floor) / max(means[2] - floor, 1e-9)


def resampled_scores(values: Array, scale: Array, rng: np.random.Generator) -> Array:
    """Return (resamples, runs) scores. Runs are drawn anew, and so are levels, for all alike."""
    if not np.ptp(values):
        # Resampling cannot find what was never seen, so add one episode at the scale's far end.
        means = scale.mean(axis=1, keepdims=True)
        far = means[2] if normalised(values, scale)[0] < 0.5 else means[:2].max()
        values = np.hstack([values, np.full((len(values), 1), far)])
        scale = np.hstack([scale, means])
    runs, episodes = values.shape
    scores = np.empty((RESAMPLES, runs))
    for row in scores:
        levels = rng.integers(episodes, size=episodes)
        row[:] = normalised(values[rng.integers(runs, size=runs)][:, levels], scale[:, levels])
    return scores


def overall_iqm(by_task: Sequence[Array]) -> Array:
    """Each task's runs lie along the last axis. A task with more runs weighs no more."""
    common = np.lcm.reduce([scores.shape[-1] for scores in by_task])
    even = [scores.repeat(common // scores.shape[-1], axis=-1) for scores in by_task]
    return interquartile_mean(np.concatenate(even, axis=-1))


def _policy_for(env_id: str, method: Any) -> Any:
    if isinstance(method, Mapping):
        by_id = {short_id(find_task(task).id): policy for task, policy in method.items()}
        if env_id not in by_id:
            raise BotyardError(f"no policy is given for {env_id}, only for {', '.join(by_id)}")
        method = by_id[env_id]
    if isinstance(method, list | tuple):
        return [_policy_for(env_id, run) for run in method]
    if isinstance(method, str | os.PathLike) and "{id}" in os.fspath(method):
        return os.fspath(method).replace("{id}", env_id)
    return method
