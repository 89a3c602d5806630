"""`botyard.training.train`. It loads torch only when it is called."""

import os
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from ...envs.core.rng import checked_seed
from ...errors import BotyardError, brief, import_extra
from ...registry import require_numbers
from ..workers import worker_pool

NEEDED = ("torch", "threadpoolctl", "matplotlib", "tensorboard")


def train(
    env_id: str,
    out: str | os.PathLike[str],
    *,
    seed: int | Sequence[int] | None = None,
    steps: int | None = None,
    seconds: float | None = None,
    hp: Mapping[str, Any] | None = None,
    algo: str | None = None,
    init: str | os.PathLike[str] | None = None,
    resume: bool = False,
    threads: int = 1,
    device: str = "cpu",
    workers: int | None = None,
    address: str | None = None,
    report: Callable[[Path, dict[str, float]], None] | None = None,
    **options: Any,
) -> Path:
    """Train a policy with the task's recipe, and write a run folder.

    Args:
        env_id: The task, such as "NanoBot-v0".
        out: A new or empty folder.
        seed: The run's seed, 0 by default. A list makes a run for each, in `out/seed-N`.
        steps: How many samples to train on. By default, the recipe's.
        seconds: How many CPU seconds to train for. With `steps` too, the first to run out ends it.
        hp: Hyper-parameters that replace the recipe's, such as `{"learning_rate": 0.002}`.
        algo: "ppo", our own and the default, or one of Stable-Baselines3's: "sb3-ppo",
            "sb3-maskable-ppo", "sb3-recurrent-ppo", "sb3-dqn" or "sb3-sac".
        init: Start from the weights of a run folder, of "pretrained", or of another id's
            pretrained policy.
        resume: Go on with the run in `out`. A larger `steps` or `seconds` extends a finished one.
        threads: How many threads each run uses.
        device: With "cuda", our PPO keeps the env, the rollout and the update on a GPU, and grows
            the recipe's batch to fill it. On any other device of torch's, the env stays on the CPU.
        workers: Train this many seeds at once, each in a process of its own.
        address: Train the seeds on this Ray cluster: HOST:PORT, ray://HOST:PORT or "auto".
        report: Is called after each rollout with the run's folder and a point of its curve, whose
            `progress` goes from 0 to 1. Workers cannot call it.
        **options: The task's options, and `others`, `opponents` and `max_episode_steps`.

    Returns:
        The path `out`, which `evaluate` and `record` take as a policy.
    """
    require_numbers(env_id, "training")
    require_libraries(algo)
    from ..learner.hardware import Hardware
    from . import folders, plan, training

    out, hp = folder_named(out), with_budget(hp, steps, seconds)
    seeds, source = _listed(seed), plan.stored_init(env_id, init)
    is_here = workers is None and address is None
    if report is not None and not is_here:
        raise BotyardError("workers cannot call report; read the runs' curve.csv instead")
    hardware = Hardware(threads, device if address is None else "cpu")  # a cluster has its own
    with worker_pool(workers, address) as pool:
        if resume:
            again = {"seeds": seeds and sorted(seeds), "algo": algo, "init": source}
            runs = folders.find_resumable(out, env_id, options, hp, **again)
        else:
            settings = options, hp, algo or "ppo", source, hardware.batch_scale
            plans = [plan.plan(env_id, each, *settings) for each in seeds or [0]]
            runs = folders.begin(out, plans, hardware)
        if is_here:
            for folder in runs:
                training.finish_run(folder, report and partial(report, folder), hardware)
        else:
            job = partial(training.finish_on_worker, env_id, threads, device)
            pool.map(job, [folder.absolute() for folder in runs])
    return out


def folder_named(out: Any) -> Path:
    if not isinstance(out, str | os.PathLike):
        raise BotyardError(f"out must be the path of a folder, not {brief(out)}")
    return Path(os.path.expanduser(out))  # noqa: PTH111


def require_libraries(algo: str | None) -> None:
    is_stock = str(algo).startswith("sb3")
    for module in (*NEEDED, *(("stable_baselines3", "sb3_contrib") if is_stock else ())):
        import_extra(module, "train")


def with_budget(hp: Any, steps: int | None, seconds: float | None) -> dict[str, Any]:
    """Put `steps` and `seconds` among the hyper-parameters, which is what they are."""
    if not isinstance(hp := {} if hp is None else hp, Mapping):
        raise BotyardError(f"hp must map hyper-parameters to values, not {brief(hp)}")
    budget = {k: v for k, v in {"steps": steps, "seconds": seconds}.items() if v is not None}
    for name in budget.keys() & hp.keys():
        raise BotyardError(f"{name} is given twice: by itself, and as a hyper-parameter")
    return {**hp, **budget}


def _listed(seed: Any) -> list[int] | None:
    if seed is None:
        return None
    seeds = list(seed) if isinstance(seed, list | tuple | range | np.ndarray) else [seed]
    if not seeds:
        raise BotyardError("seed is an empty list; give one or more")
    return [checked_seed(each) for each in seeds]
