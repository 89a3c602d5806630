"""Timing a task through each API, with random actions drawn beforehand."""

from collections.abc import Callable
from typing import Any, NamedTuple

import gymnasium
import numpy as np

from ...envs.core.actions import bounds
from ...envs.core.records import Array
from ...errors import unknown
from ...make import Seating, make_batch, parallel_env
from ...registry import find_task, require_numbers
from .timer import BANK

BANK_BYTES = 256 * 2**20
APIS = ("single", "vector", "batch", "parallel", "render")


class Workload(NamedTuple):
    #: Advances every env, with the batch of actions of this number.
    step: Callable[[int], object]
    envs: int = 1
    seats: int = 1


def workload(
    api: str, env_id: str, num_envs: int, options: dict[str, Any], space: Any = None
) -> Workload:
    """Make a task ready to be timed through one API, resets and observations included.

    Args:
        api: One of `APIS`.
        env_id: The task.
        num_envs: The size of the batch, for "vector" and "batch".
        options: The task's options.
        space: Draw the actions from this narrower space, in place of the task's own.
    """
    require_numbers(env_id, "a benchmark")
    env_id = find_task(env_id).id
    Seating.split(options)  # checks max_episode_steps, which Gymnasium would only assert
    if api in ("single", "render"):
        mode = "rgb_array" if api == "render" else None
        return _single(gymnasium.make(env_id, render_mode=mode, **options), space)
    if api == "parallel":
        return _parallel(parallel_env(env_id, **options))
    if api == "vector":
        vector = gymnasium.make_vec(env_id, num_envs, **options)
        return _batched(vector, _draw(space or vector.single_action_space, num_envs), num_envs, 1)
    if api == "batch":
        batch = make_batch(env_id, num_envs, **options)
        actions = _draw(space or batch.action_space, num_envs, batch.num_seats)
        return _batched(batch, actions, num_envs, batch.num_seats)
    raise unknown("api", api, APIS)


def _draw(space: Any, *leading: int) -> list[Array]:
    (low, high), generator = bounds(space), np.random.default_rng(0)
    shape = (*leading, len(low))
    distinct = max(2, min(BANK, BANK_BYTES // (8 * int(np.prod(shape)))))
    if isinstance(space, gymnasium.spaces.Box):
        bank = generator.uniform(low, high, (distinct, *shape)).astype(space.dtype)
    else:
        bank = generator.integers(low.astype(int), high.astype(int) + 1, (distinct, *shape))
    bank = bank.reshape(distinct, *leading, *space.shape)
    return [bank[index % distinct] for index in range(BANK)]


def _batched(env: Any, actions: list[Array], envs: int, seats: int) -> Workload:
    env.reset(seed=0)
    return Workload(lambda index: env.step(actions[index]), envs, seats)


def _single(env: gymnasium.Env[Any, Any], space: Any) -> Workload:
    env.reset(seed=0)
    actions = [a if a.shape else a.item() for a in _draw(space or env.action_space)]
    renders = env.render_mode is not None

    def step(index: int) -> None:
        _, _, terminated, truncated, _ = env.step(actions[index])
        if renders:
            env.render()
        if terminated or truncated:
            env.reset()

    return Workload(step)


def _parallel(env: Any) -> Workload:
    env.reset(seed=0)
    agents = env.possible_agents
    actions = [dict(zip(agents, a)) for a in _draw(env.action_space(agents[0]), len(agents))]

    def step(index: int) -> None:
        env.step(actions[index])
        if not env.agents:
            env.reset()

    return Workload(step, seats=len(agents))
