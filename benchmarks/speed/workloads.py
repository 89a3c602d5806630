"""Measurements of botyard's envs. Each is run in a process of its own."""

import math
import time
import tracemalloc

import numpy as np
import psutil
from gymnasium.spaces import Dict, MultiDiscrete

import botyard
from botyard.training.evaluation.speed import APIS, Workload, workload
from botyard.training.evaluation.timer import BANK, calls_per_second


def random_play(api, env_id, size, options):
    """In the maze only the wheels are random: no peer has anything like its commands."""
    wheels = MultiDiscrete([9, 9, 1]) if env_id == "Maze-v0" else None
    return workload(api, env_id, size, dict(options), wheels)


def scripted_play(baseline, env_id, size, options):
    batch = botyard.make_batch(env_id, size, **options)
    policy = botyard.load_policy(baseline, batch)
    obs, memory = batch.reset(seed=0), policy.initial_state(range(size * batch.num_seats))

    def step(_):
        batch.step(policy.predict(obs, memory, batch.episodes["steps"] == 0)[0])

    return Workload(step, size, batch.num_seats)


def rates(env_id, api, sizes, options, seconds):
    """Units a second, at the best of some batch sizes. `api` may also name a baseline."""
    results = []
    for size in sizes:
        step, envs, seats = (random_play if api in APIS else scripted_play)(
            api, env_id, size, options
        )
        results.append((calls_per_second(step, seconds) * envs, envs))
    (rate, envs), batch = max(results), botyard.make_batch(env_id, **options)
    return {
        "envs": envs,
        "steps": rate,
        "agent-steps": rate * seats,
        "bytes": rate * seats * batch.flat_obs[0, 0].nbytes,
        "pixels": rate * seats * pixels_in(batch.observation_space),
    }


def pixels_in(space):
    """Count the pixels of an observation's pictures. A pixel has up to three channels."""
    if isinstance(space, Dict):
        return sum(map(pixels_in, space.values()))
    is_picture = space.dtype == np.uint8 and len(space.shape) >= 3
    return math.prod(space.shape) // min(space.shape[-1], 3) if is_picture else 0


def beside_a_plain_step(env_id, size, options, seconds):
    """The seconds of a step with some options (with None, of `state()`), and of a plain step.

    The plain step has each range's low end as a fixed option, so that both play the same game.
    """
    if options is None:
        batch = botyard.make_batch(env_id, size)
        batch.reset(seed=0)
        calls = [lambda _: batch.state()]
    else:
        calls = [random_play("batch", env_id, size, options).step]
    fixed = {name: low for name, (low, _) in (options or {}).get("ranges", {}).items()}
    calls.append(random_play("batch", env_id, size, fixed).step)
    turns = [[calls_per_second(call, seconds / 4) for call in calls] for _ in range(5)]
    return 1 / np.max(turns, axis=0)


def one_and_two_threads(env_id, size, options, seconds):
    """Env-steps a second, by the wall clock. The two take turns, and each keeps its best."""

    def rate(step):
        calls, start = 0, time.perf_counter()
        while (elapsed := time.perf_counter() - start) < seconds / 2:
            step(calls % BANK)
            calls += 1
        return calls * size / elapsed

    steps = [random_play("batch", env_id, size, options | {"threads": n}).step for n in (1, 2)]
    return np.max([[rate(step) for step in steps] for _ in range(20)], axis=0)


def cost(env_id, size, options, seconds):
    """The seconds of one step of a whole batch, and the batch's bytes."""
    rate = calls_per_second(random_play("batch", env_id, size, options).step, seconds)
    tracemalloc.start()
    batch = botyard.make_batch(env_id, size, **options)
    batch.reset(seed=0)
    return 1 / rate, tracemalloc.get_traced_memory()[0]


def growth(env_id, api, steps):
    """The process's bytes after a tenth of the steps, and after all. Every seat's step counts."""
    step, envs, _ = random_play(api, env_id, 64, {})
    seats = 1 if api == "render" else botyard.make_batch(env_id).num_seats
    calls, sizes = -(-steps // (envs * seats)), []
    for call in range(calls):
        step(call % BANK)
        if call in (calls // 10, calls - 1):
            sizes.append(psutil.Process().memory_info().rss)
    return sizes[0], sizes[-1]


def frame_seconds(env_id, view, frames):
    """The CPU time of a frame, in the first steps of scripted play."""
    env = botyard.parallel_env(env_id, render_mode="rgb_array", view=view, max_episode_steps=-1)
    env.reset(seed=0)
    env.render()
    seconds = 0.0
    for _ in range(frames):
        env.step(env.expert_action())
        start = time.process_time()
        env.render()
        seconds += time.process_time() - start
    return seconds / frames
