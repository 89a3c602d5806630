"""The speed tables of docs/learning.md: our learner beside stock SB3, and the cost of playing."""

import math
import statistics
import time
from contextlib import contextmanager

import botyard

from ..scores.playing import LEARNING_SEED, ZERO_IS_THE_FLOOR, main_metric, play
from ..tables import Target, row, table

PAGE = "learning.md"
SEEDS = (1, 2, 3)
LONGER, TRIES = 1.5, 3  # a run that misses its goal is begun again with so many times the steps
NAMES = ("steps", "learning_rate", "rollout_steps", "minibatch", "epochs", "entropy", "gae_lambda")


def best(*values, layers, algo="ppo"):
    """The best of 14 trials of `botyard sweep`, with the steps that its trial took."""
    return algo, dict(zip(NAMES, values, strict=True)) | {"layers": layers, "seats": 512}


# A goal is a normalised score. Both learners have the recipe's features and actions, and `shared`.
RACES = [
    row(
        "NanoBot-v0",
        goal=0.9,
        episodes=2000,
        shared={
            "gamma": 0.97,
            "curriculum": [],
            "options": {"reward": {"shaped": 1, "death": 0.5}},
        },
        ours=best(266_240, 0.0122, 8, 1024, 2, 0.038, 0.78, layers=[32, 32]),
        sb3=best(
            262_144, 0.0116, 8, 2048, 4, 0.058, 0.74, layers=[64, 32], algo="sb3-maskable-ppo"
        ),
    ),
    row(
        "SwarmWander-v0",
        goal=1.0,
        episodes=32,
        shared={"gamma": 0.95},
        ours=best(73_440, 0.007, 16, 512, 2, 0.0025, 0.69, layers=[32]),
        sb3=best(155_040, 0.0108, 8, 1024, 3, 0.0224, 0.72, layers=[64, 32], algo="sb3-ppo"),
    ),
    row(
        "RollerslamShoot-v0",
        goal=1.0,
        episodes=1000,
        shared={},
        ours=best(172_032, 0.0306, 16, 1024, 1, 0.0083, 0.91, layers=[64, 32]),
        sb3=best(
            237_568, 0.0133, 8, 1024, 2, 0.0073, 0.9, layers=[32, 32], algo="sb3-maskable-ppo"
        ),
    ),
]


@contextmanager
def one_thread():
    """These tables need the `train` extra, which the others do without."""
    import torch
    from threadpoolctl import threadpool_limits

    from . import learner

    torch.set_num_threads(1)
    with threadpool_limits(1, "blas"):
        yield learner


@table("Id | Normalised score | Ours, s | Stock SB3, s | Ours is faster by", RACES, PAGE)
def learners(job, env_id, goal, episodes, shared, ours, sb3):
    def mean(policy):
        figures = play(job, env_id, policy, episodes, LEARNING_SEED, num_envs=min(episodes, 1000))
        return figures[main_metric(env_id)]

    floor = 0 if env_id in ZERO_IS_THE_FLOOR else max(mean("random"), mean("idle"))
    needed = floor + goal * (mean("scripted") - floor)

    def seconds(learner, algo, hp, seed):
        for attempt in range(job.size(TRIES, small=1)):
            steps = int(job.size(hp["steps"], small=16_384) * LONGER**attempt)
            own = shared | hp | {"steps": steps}
            taken = learner.seconds_to_reach(env_id, algo, own, seed, lambda p: mean(p) >= needed)
            if taken is not None:
                return taken
        return math.inf

    with one_thread() as learner:
        seeds = job.size(SEEDS, small=SEEDS[:1])
        sides = [[seconds(learner, *side, seed) for seed in seeds] for side in (ours, sb3)]
    cells = (f"{statistics.median(s):.1f} ({min(s):.1f} to {max(s):.1f})" for s in sides)
    ratio = statistics.median(sides[1]) / statistics.median(sides[0])
    yield f"`{env_id}` | {goal:.1f} | {' | '.join(cells)} | {ratio:.1f}×"
    yield Target("an eighth of SB3's time", ratio >= 8)


@table(
    "Recipe | Samples a second | Without bfloat16 | On two threads | Of the matrix speed",
    [*map(row, ("NanoBot-v0", "SwarmWander-v0", "Rollerslam3v3-v0", "WumpusDeduce-v0"))],
    PAGE,
)
def samples(job, env_id):
    with one_thread() as learner:
        one, plain, two, limit = learner.throughput(env_id, seconds=job.size(2, small=0.01))
    speeds = f"{round(one, -3):,.0f} | {round(plain, -3):,.0f}"
    yield f"`{env_id}` | {speeds} | {two / one:.2f}× | {one / limit:.0%}"
    yield Target("two threads give 1.5× the samples", two / one >= 1.5)


@table("Id | 100 episodes | 1,000 episodes", [row("Wumpus-v0"), row("Rollerslam3v3-v0")], PAGE)
def playing(job, env_id):
    def seconds(policy, episodes):
        started = time.process_time()
        botyard.evaluate(env_id, policy, job.size(episodes))
        return time.process_time() - started

    def ratio(episodes):
        ours, theirs = (
            min(seconds(policy, episodes) for _ in range(3))
            for policy in ("pretrained", "scripted")
        )
        return ours / theirs

    with one_thread():
        yield f"`{env_id}` | {ratio(100):.1f}× | {ratio(1000):.1f}×"
