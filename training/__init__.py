"""Evaluation and training. Only training needs torch, which loads when it is first used."""

from typing import TYPE_CHECKING, Any

from ..errors import import_extra
from .compiling import precompile
from .evaluation.datasets import collect
from .evaluation.evaluate import compare, evaluate
from .evaluation.suite import suite
from .evaluation.suite_plot import plot_suite
from .recording.record import record
from .runs.api import train
from .runs.exporting import export
from .runs.plots import plot
from .runs.sweeps import sweep

if TYPE_CHECKING:
    from .benchmarl_task import BenchMARLTask
    from .torchrl_env import TorchRLEnv
    from .vec_env import SeatVecEnv

__all__ = [
    "collect",
    "compare",
    "evaluate",
    "export",
    "make_benchmarl_task",
    "make_torchrl_env",
    "make_vec_env",
    "plot",
    "plot_suite",
    "precompile",
    "record",
    "suite",
    "sweep",
    "train",
]


def make_vec_env(
    env_id: str, num_envs: int = 1, *, seed: int | None = None, **options: Any
) -> "SeatVecEnv":
    """Make a Stable-Baselines3 `VecEnv` with a row for each seat on the learner's side.

    Args:
        env_id: The task, such as "NanoBot-v0".
        num_envs: How many copies of the task step together.
        seed: At the first reset, env i is seeded with seed + i. None picks a fresh seed.
        **options: The task's options, and `opponents`, `others`, `max_episode_steps`, `threads`
            and `render_mode`. With `others`, a policy plays the learner's team-mates, and there
            is one row per env.
    """
    import_extra("stable_baselines3", "train")
    from .vec_env import SeatVecEnv

    env = SeatVecEnv.make(env_id, num_envs, **options)
    if seed is not None:
        env.seed(seed)
    return env


def make_torchrl_env(
    env_id: str,
    num_envs: int = 1,
    *,
    seed: int | None = None,
    global_state: bool = True,
    **options: Any,
) -> "TorchRLEnv":
    """Make a batched TorchRL env, with a group of agents for each side.

    Args:
        env_id: The task, such as "SwarmWander-v0".
        num_envs: How many copies of the task step together. It is the env's batch size.
        seed: At the first reset, env i is seeded with seed + i. None picks a fresh seed.
        global_state: Whether each step holds `"state"`, the view for central critics.
        **options: The task's options, and those of `make_batch`, such as `device`, but not
            `autoreset`. You play every seat that is not given to `opponents` or `others`.
    """
    import_extra("torchrl", "torchrl")
    from .torchrl_env import torchrl_env

    return torchrl_env(env_id, num_envs, seed, global_state, **options)


def make_benchmarl_task(env_id: str, **options: Any) -> "BenchMARLTask":
    """Make a task for BenchMARL's `Experiment` or `Benchmark`.

    Args:
        env_id: The task, such as "SwarmWander-v0".
        **options: As for `make_torchrl_env`. The experiment sets the number of envs, the seed and
            the device.
    """
    import_extra("benchmarl", "benchmarl")
    from .benchmarl_task import BenchMARLTask

    return BenchMARLTask(env_id, options)
