"""The timer behind every speed figure. It imports nothing of ours, so peers can run it too."""

import time
from collections.abc import Callable

BANK = 251  # batches of actions, drawn beforehand; the timed loop cycles through them
RUNS = 3


def calls_per_second(step: Callable[[int], object], seconds: float) -> float:
    """Return the best of a few runs, in calls per second of this process's CPU time."""
    made = 0

    def run(duration: float, chunk: int) -> float:
        nonlocal made
        first, start = made, time.process_time()
        while True:
            for call in range(made, made + chunk):
                step(call % BANK)
            made += chunk
            if (elapsed := time.process_time() - start) >= duration:
                return (made - first) / elapsed

    run(1e-9, 2)  # compiles
    chunk = max(1, int(run(seconds / 4, 1) / 100))  # warms up; read the clock every 10 ms
    return max(run(seconds, chunk) for _ in range(RUNS))
