"""Evaluating policies over seeded episodes, alone and against each other."""

import os
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NotRequired, TypedDict

import numpy as np

from ...envs.core.records import Array, size_in_bytes
from ...envs.core.statistics import Estimate, difference
from ...errors import BotyardError, PolicyError, brief, whole_number
from ...policies import loading
from ...policies.compiled import CompiledPolicy
from ...policies.loading import policy_name
from ...policies.run_folder import runs_in, stored_run
from ...registry import find_task
from ...wording import shown
from ..workers import Pool, worker_pool
from .setup import MODEL_OPTIONS, EpisodeRunner, Setup, as_json, resolve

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
    #: How many different levels the episodes had or, with a list of stages, how many stages.
    levels: int
    #: The caller's, and those that the policy brought.
    options: dict[str, Any]
    #: Each way in which what was played differs from the task as it is registered.
    changes: dict[str, Any]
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
        return shown(list(paired_reports(evaluations, pool)))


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
                name: difference(
                    values,
                    first.results[name],
                    (evaluation.setups[0].bounds(name), first.setups[0].bounds(name)),
                    first.setups[0].units,
                )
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
        strict: bool = False,
    ) -> None:
        self._name, self._runs = policy_name(policy), _runs_of(policy, env_id)
        if len(self._runs) > 1 and options.get("vecnormalize") is not None:
            raise BotyardError("vecnormalize holds one model's statistics, but several are pooled")
        rules = {"deterministic": deterministic, "strict": strict, "keeps_forms": True}
        self.setups = [resolve(env_id, run, options, episodes, seed, **rules) for run in self._runs]
        self._seeds, world = self.setups[0].seeds, self.setups[0].world
        forms = {name for setup in self.setups for name in setup.world.config.forms()}
        tasks = [{k: v for k, v in s.changes().items() if k not in forms} for s in self.setups]
        for run, setup, task in zip(self._runs, self.setups, tasks):
            if not (is_compared and isinstance(setup.policy, CompiledPolicy)):
                setup.require_forms()
            if task != tasks[0]:
                raise BotyardError(
                    f"{policy_name(run)} plays with {brief(task)} and the first run with "
                    f"{brief(tasks[0])}, so they cannot be pooled"
                )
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
        report = _report(self.setups[0], self._name, self.results)
        if len(played) > 1:
            report["runs"] = list(map(_report, self.setups, map(policy_name, self._runs), played))
            report["options"] = _pooled([run["options"] for run in report["runs"]])
            report["changes"] = _pooled([run["changes"] for run in report["runs"]])
        return shown(report)

    def _play(self, setup: Setup, pool: Pool) -> dict[str, Array]:
        jobs = [self._seeds[at : at + self._rows] for at in range(0, len(self._seeds), self._rows)]
        # A runner carries its stage and policies, so a worker needs none of this machine's files.
        runners = {rows: setup.runner(rows) for rows in {1, *map(len, jobs)}}
        parts = pool.map(partial(_play_job, runners), jobs)
        return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def _report(setup: Setup, name: str, results: dict[str, Array]) -> Report:
    return {
        "env": setup.world.task_id,
        "policy": name,
        "episodes": len(setup.seeds),
        "seed": setup.seeds[0],
        "deterministic": setup.deterministic,
        "levels": len(set(setup.units)),
        "options": as_json(setup.options),
        "changes": setup.changes(),
        "metrics": {metric: setup.estimate(metric, runs) for metric, runs in results.items()},
        "seeds": list(setup.seeds),
        "values": {key: np.atleast_2d(runs).mean(0).tolist() for key, runs in results.items()},
    }


def _pooled(tables: list[dict[str, Any]]) -> dict[str, Any]:
    """Where the runs differ in a form, list each one's."""
    columns = {name: [each.get(name) for each in tables] for table in tables for name in table}
    return {name: v[0] if v.count(v[0]) == len(v) else v for name, v in columns.items()}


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


def _runs_of(policy: Any, env_id: str) -> list[Any]:
    """List the runs of a method: those of a list or of a folder of seeds, or just the one."""
    if isinstance(policy, list | tuple):
        if not policy:
            raise BotyardError("policy is an empty list; give one or more runs to pool")
        runs = [run for each in policy for run in _runs_of(each, env_id)]
    elif (folder := _folder_of(policy, env_id)) and runs_in(folder) != [folder]:
        runs = sorted(filter(Path.is_dir, folder.glob("seed-*")))
        _require_one_method(runs)
    else:
        return [policy]
    for run in runs:
        if (folder := _folder_of(run, env_id)) and "result" not in stored_run(folder):
            raise BotyardError(
                f"{run} has not finished, so it cannot be pooled; finish it with --resume"
            )
    return runs


def _folder_of(policy: Any, env_id: str) -> Path | None:
    names = loading.policy_names(find_task(env_id))
    if not isinstance(policy, str | os.PathLike) or policy in names:
        return None
    path = os.path.expanduser(policy)  # noqa: PTH111  # Path's own fails on an unknown user
    return Path(path) if os.path.isdir(path) else None  # noqa: PTH112


def _require_one_method(folders: list[Path]) -> None:
    first, *rest = map(stored_run, folders)
    for folder, run in zip(folders[1:], rest):
        for key in ("env", "algo", "options", "recipe"):
            if run.get(key) != first.get(key):
                raise BotyardError(
                    f"{folder} and {folders[0]} differ in their {key}, so they are not seeds of "
                    "one method; to pool them all the same, give them as a list"
                )
