"""Evaluating policies over seeded episodes, alone and against each other."""

import os
from collections.abc import Iterator, Sequence
from typing import Any, NotRequired, TypedDict

import numpy as np

from ...envs.core.records import Array, require_memory, size_in_bytes
from ...envs.core.rng import MAX_SEED, checked_seed
from ...errors import BotyardError, brief, whole_number
from ..workers import Pool, worker_pool
from .setup import EvaluationSetup
from .statistics import Estimate, estimate

FEWEST_ROWS, MOST_ROWS = 16, 512
WORLD_BYTES = 16 * 2**20  # for the rows played at once; a baseline's memory is some times this
# Episodes are cut into about this many parts, with or without workers. Equal cuts make even a
# network's rounding the same.
PARTS = 8


class Report(TypedDict):
    """What was played, and each metric's mean and 95% interval. It is plain JSON."""

    env: str
    policy: str
    episodes: int
    seed: int
    options: dict[str, Any]
    metrics: dict[str, Estimate]
    #: In a comparison: this policy's metrics less the first one's, episode by episode.
    differences: NotRequired[dict[str, Estimate]]


def evaluate(
    env_id: str,
    policy: Any = "scripted",
    episodes: int = 100,
    seed: int = 0,
    *,
    num_envs: int | None = None,
    workers: int | None = None,
    address: str | None = None,
    **options: Any,
) -> Report:
    """Play a policy for some episodes, and report each metric's mean and 95% interval.

    Args:
        env_id: The task, such as "NanoBot-v0".
        policy: Anything that `load_policy` takes: a baseline's name, "pretrained", a run folder,
            an SB3 model, or your own function or agent.
        episodes: How many episodes to play. Each is played to its end.
        seed: Episode i is played with seed + i.
        num_envs: How many episodes are played at once, in one job. It does not change the report.
        workers: Spread the jobs over this many processes: on this machine, or on the Ray that
            the program has started. It does not change the report.
        address: Run the jobs on this Ray cluster: HOST:PORT, ray://HOST:PORT or "auto".
        **options: The task's options, and `others`, `opponents` and `max_episode_steps`.

    Returns:
        A dict whose `metrics` holds a `mean` and a `ci95` for each metric.
    """
    evaluation = Evaluation(env_id, policy, episodes, seed, num_envs, options)
    with worker_pool(workers, address) as pool:
        return evaluation.run(pool)


def compare(
    env_id: str,
    policies: Sequence[Any],
    episodes: int = 100,
    seed: int = 0,
    *,
    num_envs: int | None = None,
    workers: int | None = None,
    address: str | None = None,
    **options: Any,
) -> list[Report]:
    """Evaluate policies on the same episodes. Each is compared with the first.

    Args:
        env_id: The task, such as "NanoBot-v0".
        policies: A list of one or more policies, each as `evaluate` takes it.
        episodes: How many episodes to play. Each is played to its end.
        seed: Episode i is played with seed + i.
        num_envs: How many episodes are played at once, in one job. It does not change the report.
        workers: Spread the jobs over this many processes: on this machine, or on the Ray that
            the program has started. It does not change the report.
        address: Run the jobs on this Ray cluster: HOST:PORT, ray://HOST:PORT or "auto".
        **options: The task's options, and `others`, `opponents` and `max_episode_steps`.

    Returns:
        A report for each policy. Each after the first has `differences`: its metrics less the
        first policy's, episode by episode.
    """
    if not isinstance(policies, list | tuple) or not policies:
        raise BotyardError(f"policies must be a list of one or more, not {brief(policies)}")
    evaluations = [
        Evaluation(env_id, policy, episodes, seed, num_envs, options) for policy in policies
    ]
    with worker_pool(workers, address) as pool:
        return list(paired_reports(evaluations, pool))


def paired_reports(evaluations: list["Evaluation"], pool: Pool) -> Iterator[Report]:
    """Run each evaluation, and yield its report with its differences from the first."""
    first = evaluations[0]
    for evaluation in evaluations:
        report = evaluation.run(pool)
        if evaluation is not first:
            report["differences"] = {
                name: estimate(values - first.results[name], is_share=False)
                for name, values in evaluation.results.items()
            }
        yield report


class Evaluation:
    """One policy's episodes. Making it checks everything, so mistakes show before any play."""

    def __init__(
        self,
        env_id: str,
        policy: Any,
        episodes: int,
        seed: int,
        num_envs: int | None,
        options: dict[str, Any],
    ) -> None:
        self._episodes, self._seed = whole_number("episodes", episodes, 1), checked_seed(seed)
        self._setup, self._name = EvaluationSetup(env_id, policy, options), _as_text(policy)
        world = self._setup.world
        metrics = 2 + len(world.metrics.dtype.names or ())
        require_memory(self._episodes * 16 * metrics, f"episodes={episodes}")
        if num_envs is None:
            fitting = max(1, WORLD_BYTES // size_in_bytes(world.blueprint(), 1))
            num_envs = min(max(-(-self._episodes // PARTS), FEWEST_ROWS), MOST_ROWS, fitting)
        self._rows = whole_number("num_envs", num_envs, 1)
        self.results: dict[str, Array] = {}

    def run(self, pool: Pool) -> Report:
        """Play every episode to its end, so that short ones are not favoured, and report."""
        jobs = [
            (min(self._rows, self._episodes - first), (self._seed + first) & MAX_SEED)
            for first in range(0, self._episodes, self._rows)
        ]
        # A runner carries its stage and policies, so a worker needs none of this machine's files.
        runners = {rows: self._setup.runner(rows) for rows in {rows for rows, _ in jobs}}
        parts = pool.map(lambda job: runners[job[0]].play(job[1]), jobs)
        self.results = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
        return self._report()

    def _report(self) -> Report:
        declared = self._setup.world.metrics.dtype
        shares = {name for name in declared.names or () if declared[name].kind == "b"}
        return {
            "env": self._setup.world.task_id,
            "policy": self._name,
            "episodes": self._episodes,
            "seed": self._seed,
            "options": {name: _as_json(value) for name, value in self._setup.options.items()},
            "metrics": {
                name: estimate(values, name in shares) for name, values in self.results.items()
            },
        }


def _as_text(value: Any) -> str:
    if isinstance(value, str | os.PathLike):
        return os.fspath(value)
    return str(getattr(value, "name", None) or getattr(value, "__name__", type(value).__name__))


def _as_json(value: Any) -> Any:
    if isinstance(value, np.generic):
        return value.item()
    is_plain = value is None or isinstance(value, bool | int | float | list | tuple)
    return value if is_plain else _as_text(value)
