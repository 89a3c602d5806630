"""Playing a policy for a row, and its figures."""

import math

import botyard
from botyard.registry import find_task

SMALL_STEPS = 4096  # of a run, under --small
SUITE_SEED = 1_000_000
LEARNING_SEED = 10_000_000  # neither training nor the tuning of its recipes saw these episodes
# A score of 0 is their normalised 0. In the arena, `scripted` itself scores less than that.
ZERO_IS_THE_FLOOR = ("NanoBot-v0", "WumpusTextbook-v0", "Wumpus-v0")

_played = {}


class Mean(float):
    """A mean that knows its 95% interval. A format that ends in ± adds half of its width."""

    def __new__(cls, estimate):
        mean = super().__new__(cls, estimate["mean"])
        mean.interval = estimate["ci95"]
        return mean

    def __format__(self, spec):
        if not spec.endswith("±"):
            return super().__format__(spec)
        low, high = self.interval
        return f"{float(self):{spec[:-1]}} ± {(high - low) / 2:{spec[:-1].lstrip('+')}}"


def means(estimates):
    return {name: Mean(estimate) for name, estimate in estimates.items()}


def play(job, env_id, policy, episodes, seed=0, **options):
    """Return each metric's `Mean`. Rows that play a baseline in the same way share the result."""
    arguments = env_id, policy, job.size(episodes, min(episodes, 4)), seed
    key = repr((arguments, options))
    if key not in _played or not isinstance(policy, str):
        _played[key] = means(botyard.evaluate(*arguments, **options)["metrics"])
    return _played[key]


def main_metric(env_id):
    return find_task(env_id).main_metric


def normalised(mean, floor, scripted):
    """In a few episodes, `scripted` may do no better than the floor."""
    return (mean - floor) / (scripted - floor) if scripted != floor else math.nan
