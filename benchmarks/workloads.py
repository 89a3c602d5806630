"""Measurements of botyard itself. `speed.py` runs each in a process of its own."""

import json
import math
import sys
import time
import tracemalloc

import numpy as np
import psutil
from gymnasium.spaces import Dict, MultiDiscrete, Space

import botyard
from botyard.training.evaluation import speed, timer


def rates(env: str, api: str, sizes: list[int], options: dict, seconds: float) -> dict:
    """At the best of some batch sizes. An `api` that is not one of `bench`'s names a baseline."""
    results = []
    for size in sizes:
        make = random_play if api in speed.APIS else scripted
        step, envs, seats = make(api, env, size, options)
        rate = timer.calls_per_second(step, seconds) * envs
        results.append({"envs": envs, "env_steps_per_s": rate, "agent_steps_per_s": rate * seats})
    batch = botyard.make_batch(env, **options)
    best = max(results, key=lambda result: result["env_steps_per_s"])
    return best | {
        "bytes_per_s": best["agent_steps_per_s"] * batch.flat_obs[0, 0].nbytes,
        "pixels_per_s": best["agent_steps_per_s"] * pixels_in(batch.observation_space),
    }


def pixels_in(space: Space) -> int:
    """Count the pixels of an observation's pictures. A pixel has up to three channels."""
    if isinstance(space, Dict):
        return sum(map(pixels_in, space.values()))
    is_picture = space.dtype == np.uint8 and len(space.shape) >= 3
    return math.prod(space.shape) // min(space.shape[-1], 3) if is_picture else 0


def control_costs(env: str, size: int, variants: dict[str, dict], seconds: float) -> dict:
    """The seconds that a batch's `state()` takes, and a step with each set of options.

    All take turns, and each keeps its best.
    """
    calls = {name: random_play("batch", env, size, given).step for name, given in variants.items()}
    batch = botyard.make_batch(env, size)
    batch.reset(seed=0)
    calls["state"] = lambda _: batch.state()
    turns = [[timer.calls_per_second(c, seconds / 4) for c in calls.values()] for _ in range(5)]
    return dict(zip(calls, 1 / np.max(turns, axis=0)))


def random_play(api: str, env: str, size: int, options: dict) -> speed.Workload:
    """In the maze only the wheels are random: no peer has anything like its commands."""
    wheels = MultiDiscrete([9, 9, 1]) if env == "Maze-v0" else None
    return speed.workload(api, env, size, options, wheels)


def scripted(baseline: str, env: str, size: int, options: dict) -> speed.Workload:
    batch = botyard.make_batch(env, size, **options)
    policy = botyard.load_policy(baseline, batch)
    obs, memory = batch.reset(seed=0), policy.initial_state(range(size * batch.num_seats))

    def step(_: int) -> None:
        batch.step(policy.predict(obs, memory, batch.episodes["steps"] == 0)[0])

    return speed.Workload(step, size, batch.num_seats)


def thread_gain(env: str, size: int, seconds: float) -> dict:
    """By the wall clock. The two take turns, and each keeps its best."""

    def rate(step) -> float:
        calls, start = 0, time.perf_counter()
        while (elapsed := time.perf_counter() - start) < seconds / 2:
            step(calls % timer.BANK)
            calls += 1
        return calls * size / elapsed

    steps = [random_play("batch", env, size, {"threads": count}).step for count in (1, 2)]
    one, two = np.max([[rate(step) for step in steps] for _ in range(20)], axis=0)
    return {"one": one, "two": two}


def cost(env: str, size: int, options: dict, seconds: float) -> dict:
    """The time of one step of a whole batch, and the batch's memory."""
    rate = timer.calls_per_second(random_play("batch", env, size, options).step, seconds)
    tracemalloc.start()
    batch = botyard.make_batch(env, size, **options)
    batch.reset(seed=0)
    return {"seconds": 1 / rate, "bytes": tracemalloc.get_traced_memory()[0]}


def growth(env: str, api: str, steps: int) -> dict:
    """The process's memory after a tenth of the steps, and after all. Every seat's step counts."""
    step, envs, _ = random_play(api, env, 64, {})
    seats = 1 if api == "render" else botyard.make_batch(env).num_seats
    calls, sizes = -(-steps // (envs * seats)), []
    for call in range(calls):
        step(call % timer.BANK)
        if call in (calls // 10, calls - 1):
            sizes.append(psutil.Process().memory_info().rss)
    return {"early": sizes[0], "late": sizes[-1]}


if __name__ == "__main__":
    print(json.dumps(globals()[sys.argv[1]](*json.loads(sys.argv[2]))))
