"""Evaluating policies over seeded episodes, alone and against each other."""

import os
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NotRequired, TypedDict

import numpy as np

from ...envs.core.records import Array, require_memory, size_in_bytes
from ...envs.core.rng import MAX_SEED, checked_seed, consecutive_seeds
from ...envs.core.statistics import Estimate, difference, estimate
from ...errors import BotyardError, PolicyError, brief, whole_number
from ...policies import loading
from ...policies.run_folder import runs_in
from ...registry import find_task
from ..workers import Pool, worker_pool
from .setup import MODEL_OPTIONS, EpisodeRunner, EvaluationSetup

USUAL_EPISODES = 100
EPISODE_BYTES = 1000  # about what a report holds for each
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
    #: The first episode's seed.
    seed: int
    deterministic: bool
    options: dict[str, Any]
    metrics: dict[str, Estimate]
    #: Each episode's seed, and each metric's value in it. With several runs, it is their mean.
    seeds: list[int]
    values: dict[str, list[float]]
    #: Where several runs are pooled: the report of each.
    runs: NotRequired[list["Report"]]
    #: In a comparison: this policy's metrics less the first one's, episode by episode.
    differences: NotRequired[dict[str, Estimate]]


def evaluate(
    env_id: str,
    policy: Any = "scripted",
    episodes: int | None = None,
    seed: int | Sequence[int] = 0,
    *,
    deterministic: bool = True,
    num_envs: int | None = None,
    workers: int | None = None,
    address: str | None = None,
    **options: Any,
) -> Report:
    """Play a policy for some episodes, and report each metric's mean and 95% interval.

    Args:
        env_id: The task, such as "NanoBot-v0".
        policy: Anything that `load_policy` takes: a baseline's name, "pretrained", a run folder,
            an SB3 model, or your own function or agent. A list of them, or a folder with a
            run for each seed, is pooled as runs of one method.
        episodes: How many episodes to play, each to its end. The default is 100, or one for each
            of some seeds.
        seed: Episode i is played with seed + i. A list gives each episode its own.
        deterministic: With False, a network samples its actions.
        num_envs: How many episodes are played at once, in one job. It does not change the report.
        workers: Spread the jobs over this many processes: on this machine, or on the Ray that
            the program has started. It does not change the report.
        address: Run the jobs on this Ray cluster: HOST:PORT, ray://HOST:PORT or "auto".
        **options: The task's options, and `others`, `opponents` and `max_episode_steps`. An SB3
            `.zip` also takes `vecnormalize` and `frame_stack`, as in `load_policy`.

    Returns:
        A dict whose `metrics` holds a `mean` and a `ci95` for each metric, and whose `values`
        holds each episode's.
    """
    evaluation = Evaluation(env_id, policy, episodes, seed, num_envs, options, deterministic)
    with worker_pool(workers, address) as pool:
        return evaluation.run(pool)


def compare(
    env_id: str,
    policies: Sequence[Any],
    episodes: int | None = None,
    seed: int | Sequence[int] = 0,
    *,
    deterministic: bool = True,
    num_envs: int | None = None,
    workers: int | None = None,
    address: str | None = None,
    **options: Any,
) -> list[Report]:
    """Evaluate policies on the same episodes. Each is compared with the first.

    Args:
        env_id: The task, such as "NanoBot-v0".
        policies: A list of one or more policies, each as `evaluate` takes it.
        episodes: How many episodes to play, each to its end. The default is 100, or one for each
            of some seeds.
        seed: Episode i is played with seed + i. A list gives each episode its own.
        deterministic: With False, a network samples its actions.
        num_envs: How many episodes are played at once, in one job. It does not change the report.
        workers: Spread the jobs over this many processes: on this machine, or on the Ray that
            the program has started. It does not change the report.
        address: Run the jobs on this Ray cluster: HOST:PORT, ray://HOST:PORT or "auto".
        **options: The task's options, and `others`, `opponents` and `max_episode_steps`. An SB3
            `.zip` also takes `vecnormalize` and `frame_stack`, as in `load_policy`.

    Returns:
        A report for each policy. Each after the first has `differences`: its metrics less the
        first policy's, episode by episode.
    """
    if not isinstance(policies, list | tuple) or not policies:
        raise BotyardError(f"policies must be a list of one or more, not {brief(policies)}")
    evaluations = comparison(env_id, policies, episodes, seed, num_envs, options, deterministic)
    with worker_pool(workers, address) as pool:
        return list(paired_reports(evaluations, pool))


def comparison(
    env_id: str,
    policies: Sequence[Any],
    episodes: int | None,
    seed: Any,
    num_envs: int | None,
    options: dict[str, Any],
    deterministic: bool,
) -> list["Evaluation"]:
    """Set up each policy's evaluation. Each option must be of use to at least one of them."""
    models = [policy for policy in policies if loading.is_model(policy)]
    if len(models) > 1 and options.get("vecnormalize") is not None:
        raise BotyardError("vecnormalize holds one model's statistics, but several are compared")
    plain = {name: value for name, value in options.items() if name not in MODEL_OPTIONS}
    evaluations = []
    for policy in policies:
        own = options if loading.is_model(policy) or not models else plain
        evaluations.append(
            Evaluation(env_id, policy, episodes, seed, num_envs, own, deterministic, True)
        )
    if all(evaluation.setups[0].unused for evaluation in evaluations):
        evaluations[0].setups[0].require_forms()
    return evaluations


def paired_reports(evaluations: list["Evaluation"], pool: Pool) -> Iterator[Report]:
    """Run each evaluation, and yield its report with its differences from the first."""
    first = evaluations[0]
    for evaluation in evaluations:
        report = evaluation.run(pool)
        if evaluation is not first:
            report["differences"] = {
                name: difference(values, first.results[name], name in first.shares)
                for name, values in evaluation.results.items()
            }
        yield report


class Evaluation:
    """One method's episodes. Making it checks everything, so mistakes show before any play.

    In a comparison, a scripted baseline is a yardstick, and keeps its own forms.
    """

    def __init__(
        self,
        env_id: str,
        policy: Any,
        episodes: int | None,
        seed: Any,
        num_envs: int | None,
        options: dict[str, Any],
        deterministic: bool = True,
        is_compared: bool = False,
    ) -> None:
        self._seeds, self._name = episode_seeds(episodes, seed, options), policy_name(policy)
        self._runs = _runs_of(policy, env_id)
        if len(self._runs) > 1 and options.get("vecnormalize") is not None:
            raise BotyardError("vecnormalize holds one model's statistics, but several are pooled")
        self.setups = [
            EvaluationSetup(env_id, run, options, deterministic, keeps_forms=True)
            for run in self._runs
        ]
        self.options, world = self.setups[0].options, self.setups[0].world
        for run, setup in zip(self._runs, self.setups):
            if not (is_compared and setup.is_baseline):
                setup.require_forms()
            if _as_json(setup.options) != _as_json(self.options):
                raise BotyardError(
                    f"{policy_name(run)} plays with {brief(setup.options)} and the first run with "
                    f"{brief(self.options)}, so they cannot be pooled"
                )
        declared = world.metrics.dtype
        self.shares = {name for name in declared.names or () if declared[name].kind == "b"}
        self.shares.add("win")  # a draw is a half, so it is not declared as a bool
        if num_envs is None:
            fitting = max(1, WORLD_BYTES // size_in_bytes(world.blueprint(), 1))
            num_envs = min(max(-(-len(self._seeds) // PARTS), FEWEST_ROWS), MOST_ROWS, fitting)
        self._rows = whole_number("num_envs", num_envs, 1)
        #: For each metric, a row for each run with a value for each episode.
        self.results: dict[str, Array] = {}

    def run(self, pool: Pool) -> Report:
        """Play every episode to its end, so that short ones are not favoured, and report."""
        played = [self._play(setup, pool) for setup in self.setups]
        self.results = {name: np.stack([run[name] for run in played]) for name in played[0]}
        report = self._report(self._name, self.results)
        if len(played) > 1:
            report["runs"] = list(map(self._report, map(policy_name, self._runs), played))
        return report

    def _play(self, setup: EvaluationSetup, pool: Pool) -> dict[str, Array]:
        jobs = [self._seeds[at : at + self._rows] for at in range(0, len(self._seeds), self._rows)]
        # A runner carries its stage and policies, so a worker needs none of this machine's files.
        runners = {rows: setup.runner(rows) for rows in {1, *map(len, jobs)}}
        parts = pool.map(partial(_play_job, runners), jobs)
        return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}

    def _report(self, name: str, results: dict[str, Array]) -> Report:
        return {
            "env": self.setups[0].world.task_id,
            "policy": name,
            "episodes": len(self._seeds),
            "seed": self._seeds[0],
            "deterministic": self.setups[0].deterministic,
            "options": _as_json(self.options),
            "metrics": {key: estimate(runs, key in self.shares) for key, runs in results.items()},
            "seeds": list(self._seeds),
            "values": {key: np.atleast_2d(runs).mean(0).tolist() for key, runs in results.items()},
        }


def _play_job(runners: dict[int, EpisodeRunner], seeds: list[int]) -> dict[str, Array]:
    try:
        return runners[len(seeds)].play(seeds)
    except PolicyError as error:
        if error.seed is not None:
            raise
        failure = error
    for seed in seeds:  # the policy failed on a whole batch, so look for the episode that did it
        runners[1].play(seed)
    raise failure


def first_seed(seed: Any, options: Mapping[str, Any]) -> int:
    """A seed below `start_level` counts from it. Counting up into a set would repeat levels."""
    seed, start = checked_seed(seed), whole_number("start_level", options.get("start_level", 0), 0)
    return seed if seed >= start else min(start + seed, MAX_SEED)


def episode_seeds(episodes: int | None, seed: Any, options: Mapping[str, Any]) -> list[int]:
    """Return the seed of each episode, from a first one or from a list."""
    if not isinstance(seed, list | tuple | range) and np.ndim(seed) == 0:
        count = whole_number("episodes", USUAL_EPISODES if episodes is None else episodes, 1)
        require_memory(count * EPISODE_BYTES, f"episodes={episodes}")
        return consecutive_seeds(first_seed(seed, options), count).tolist()
    seeds = [checked_seed(each) for each in seed]
    if not seeds or episodes not in (None, len(seeds)):
        raise BotyardError(f"got {len(seeds)} seeds for {episodes or 'one or more'} episodes")
    for twice, count in Counter(seeds).most_common(1):
        if count > 1:
            raise BotyardError(f"seed {twice} is given {count} times, and is the same episode")
    return seeds


def _runs_of(policy: Any, env_id: str) -> list[Any]:
    """List the runs of a method: those of a list or of a folder of seeds, or just the one."""
    if isinstance(policy, list | tuple):
        if not policy:
            raise BotyardError("policy is an empty list; give one or more runs to pool")
        return [run for each in policy for run in _runs_of(each, env_id)]
    if not isinstance(policy, str | os.PathLike) or policy in loading.policy_names(
        find_task(env_id)
    ):
        return [policy]
    runs = runs_in(folder := Path(os.path.expanduser(policy)))  # noqa: PTH111
    return [policy] if runs == [folder] else list(runs)


def policy_name(value: Any) -> str:
    if isinstance(value, list | tuple):
        return ", ".join(dict.fromkeys(map(policy_name, value)))
    if isinstance(value, str | os.PathLike):
        return os.fspath(value)
    return str(getattr(value, "name", None) or getattr(value, "__name__", type(value).__name__))


def _as_json(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {name: _as_json(part) for name, part in value.items()}
    if isinstance(value, list | tuple):
        return [_as_json(part) for part in value]
    if isinstance(value, np.generic):
        return value.item()
    return value if value is None or isinstance(value, bool | int | float) else policy_name(value)
