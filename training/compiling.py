"""Filling the kernel cache ahead of time, for a classroom or a Docker image."""

import contextlib
import io
import sys
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import gymnasium

from ..errors import whole_number
from ..make import load_policy, make_world, parallel_env
from ..policies.compiled import CompiledPolicy
from ..policies.loading import policy_names
from ..registry import NAMESPACE, TASKS, TEXT_TASKS, find_task, short_id
from .evaluation.evaluate import evaluate
from .workers.processes import ProcessPool


class Job(NamedTuple):
    env_id: str
    #: None stands for the env itself.
    policy: str | None


def precompile(env_ids: Sequence[str] = (), workers: int | None = None) -> None:
    """Compile and cache what some tasks and their policies run, and say so on stderr as it goes.

    Args:
        env_ids: The tasks. By default, all of botyard's. Give one of your own as "module:id".
        workers: How many processes compile. By default, one for each core.
    """
    import loky

    ours = [env_id for env_id in TASKS if env_id.startswith(f"{NAMESPACE}/")]
    jobs = _jobs([env_ids] if isinstance(env_ids, str) else env_ids or ours)
    size = loky.cpu_count() if workers is None else whole_number("workers", workers, 1)
    with contextlib.closing(ProcessPool(size)) as pool:
        pool.map(_run, jobs)


def _jobs(env_ids: Sequence[str]) -> list[Job]:
    """The first job of each world and each baseline comes early, so that no core waits."""
    seen: Counter[object] = Counter()
    ranked = []
    for env_id in env_ids:
        task = find_task(env_id)
        for policy in (None, *(name for name in policy_names(task) if name != "scripted")):
            code = task.baselines.get(policy or "", task.entry_point)
            ranked.append(((seen[code], policy is not None), Job(env_id, policy)))
            seen[code] += 1
    return [job for _, job in sorted(ranked, key=lambda pair: pair[0])]


def _run(job: Job) -> None:
    with contextlib.redirect_stderr(io.StringIO()):  # each process would announce its compiling
        if find_task(job.env_id).id in TEXT_TASKS:
            evaluate(job.env_id, job.policy or "idle", episodes=1, max_episode_steps=1)
        elif job.policy is None:
            _play_env(job.env_id)
        else:
            _play_policy(job.env_id, job.policy)
    print(f"compiled {short_id(job.env_id)}: {job.policy or 'the env'}", file=sys.stderr)


def _play_env(env_id: str) -> None:
    mode = "rgb_array" if make_world(env_id).has_renderer else None
    with gymnasium.make(find_task(env_id).id, render_mode=mode) as env:
        env.reset(seed=0)
        env.step(env.action_space.sample())
        env.render()
    together = parallel_env(env_id)
    together.reset(seed=0)
    together.state()


def _play_policy(env_id: str, name: str) -> None:
    policy = load_policy(name, env_id)
    world = make_world(env_id).with_forms(policy.forms)
    # Its own kernels come first, while another process may still be compiling the world's.
    policy.predict(world.observation_layout().flat_space().low)
    groups = policy.baseline.groups if isinstance(policy, CompiledPolicy) else None
    if groups is None or world.seats()[world.learner].group in groups:
        evaluate(env_id, name, episodes=1, max_episode_steps=1)
