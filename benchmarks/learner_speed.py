"""The speed tables of docs/learning.md: our learner beside stock SB3, and the cost of playing."""

import argparse
import dataclasses
import statistics
import sys
import time

import torch
from learning import CAVES, SEED
from manual import rewrite, table
from threadpoolctl import threadpool_limits
from torch.utils.flop_counter import FlopCounterMode

import botyard
from botyard.make import make_world
from botyard.policies.trained import NetworkPolicy
from botyard.registry import find_task
from botyard.training.learner.experiments.plan import plan
from botyard.training.learner.experiments.training import make_learner
from botyard.training.learner.hardware import Hardware, matrix_speed

SEEDS = (1, 2, 3)
CHECKS = 20  # of a run's policy, evenly over its steps
LONGER, TRIES = 1.5, 3  # a run that misses its goal is begun again with so many times the steps


@dataclasses.dataclass
class Race:
    goal: float  # a normalised score
    episodes: int
    #: What both learners share, beside the recipe's feature extractor and actions.
    shared: dict
    #: For each algorithm, the best of a sweep.
    tuned: dict[str, dict]


NAMES = ("steps", "learning_rate", "rollout_steps", "minibatch", "epochs", "entropy", "gae_lambda")


def best(*values: float, layers: list[int]) -> dict:
    return dict(zip(NAMES, values, strict=True)) | {"layers": layers, "seats": 512}


# Each is the best of 14 trials of `botyard sweep`, with the steps that its trial took.
RACES = {
    "NanoBot-v0": Race(
        0.9,
        2000,
        {"gamma": 0.97, "curriculum": [], "options": {"reward": {"shaped": 1, "death": 0.5}}},
        {
            "ppo": best(266_240, 0.0122, 8, 1024, 2, 0.038, 0.78, layers=[32, 32]),
            "sb3-maskable-ppo": best(262_144, 0.0116, 8, 2048, 4, 0.058, 0.74, layers=[64, 32]),
        },
    ),
    "SwarmWander-v0": Race(
        1.0,
        32,
        {"gamma": 0.95},
        {
            "ppo": best(73_440, 0.007, 16, 512, 2, 0.0025, 0.69, layers=[32]),
            "sb3-ppo": best(155_040, 0.0108, 8, 1024, 3, 0.0224, 0.72, layers=[64, 32]),
        },
    ),
    "RollerslamShoot-v0": Race(
        1.0,
        1000,
        {},
        {
            "ppo": best(172_032, 0.0306, 16, 1024, 1, 0.0083, 0.91, layers=[64, 32]),
            "sb3-maskable-ppo": best(237_568, 0.0133, 8, 1024, 2, 0.0073, 0.9, layers=[32, 32]),
        },
    ),
}
MEASURED = ("NanoBot-v0", "SwarmWander-v0", "Rollerslam3v3-v0", "WumpusDeduce-v0")
#: The counter does not know a product that is added in place.
IN_PLACE = {torch.ops.aten.addmm_: lambda _, a, b, **__: 2 * a[0] * a[1] * b[1]}
PLAYED = ("Wumpus-v0", "Rollerslam3v3-v0")


def mean_of(env_id: str, policy, episodes: int) -> float:
    report = botyard.evaluate(env_id, policy, episodes, SEED, num_envs=min(episodes, 1000))
    return report["metrics"][find_task(env_id).main_metric]["mean"]


def seconds_to_reach(env_id: str, algo: str, hp: dict, seed: int, goal: float, episodes: int):
    """Return the CPU time of learning, without that of the checks, or infinity."""
    world = make_world(env_id)
    for attempt in range(TRIES):
        run = plan(env_id, seed, {}, hp | {"steps": int(hp["steps"] * LONGER**attempt)}, algo)
        learner, checks = make_learner(run, Hardware()), 0
        while learner.schedule.progress < 1:
            learner.next_point()
            if (due := int(learner.schedule.progress * CHECKS)) > checks:
                network, config, checks = learner.network(), learner.env.policy_config, due
                policy = NetworkPolicy(algo, network, config, world, run["forms"])
                if mean_of(env_id, policy, episodes) >= goal:
                    return learner.schedule.seconds
    return float("inf")


def race_table(met: dict[str, bool]) -> str:
    rows = []
    for env_id, race in RACES.items():
        scripted, *naive = (
            mean_of(env_id, p, race.episodes) for p in ("scripted", "random", "idle")
        )
        floor = 0 if env_id in CAVES else max(naive)
        goal, row, medians = floor + race.goal * (scripted - floor), [], []
        for algo, hp in race.tuned.items():
            spans = [
                seconds_to_reach(env_id, algo, race.shared | hp, seed, goal, race.episodes)
                for seed in SEEDS
            ]
            medians.append(statistics.median(spans))
            row.append(f"{medians[-1]:.1f} ({min(spans):.1f} to {max(spans):.1f})")
        ratio = medians[1] / medians[0]
        met[f"{env_id} takes an eighth of SB3's time (1/{ratio:.1f})"] = ratio >= 8
        rows.append([f"`{env_id}`", f"{race.goal:.1f}", *row, f"{ratio:.1f}×"])
        print(*rows[-1], file=sys.stderr)
    return table(
        "Id | Normalised score | Ours, s | Stock SB3, s | Ours is faster by", "lrrrr", rows
    )


def warm_learner(env_id: str, hardware: Hardware, precision: str):
    learner = make_learner(plan(env_id, hp={"precision": precision, "curriculum": []}), hardware)
    learner.next_point()
    return learner


def samples_a_second(env_id: str, threads: int, precision: str, seconds: float = 2) -> float:
    with (hardware := Hardware(threads)).in_use():
        learner = warm_learner(env_id, hardware, precision)
        started, first = time.perf_counter(), learner.schedule.steps
        while time.perf_counter() - started < seconds:
            learner.next_point()
        return (learner.schedule.steps - first) / (time.perf_counter() - started)


def throughput_table(met: dict[str, bool]) -> str:
    rows, fastest = [], Hardware().fastest_precision()
    peak = matrix_speed(fastest, 512, 20)
    print(f"the fastest precision is {fastest}, at {peak / 1e9:.0f} GFLOP/s", file=sys.stderr)
    for env_id in MEASURED:
        one, two = (samples_a_second(env_id, threads, fastest) for threads in (1, 2))
        plain = one if fastest == "float32" else samples_a_second(env_id, 1, "float32")
        learner = warm_learner(env_id, Hardware(), fastest)
        with FlopCounterMode(display=False, custom_mapping=IN_PLACE) as counter:
            learner.next_point()
        share = counter.get_total_flops() / learner.schedule.samples * one / peak
        met[f"two threads give {env_id} 1.5× the samples ({two / one:.2f})"] = two / one >= 1.5
        speeds = (f"{round(speed, -3):,.0f}" for speed in (one, plain))
        rows.append([f"`{env_id}`", *speeds, f"{two / one:.2f}×", f"{share:.0%}"])
    header = "Recipe | Samples a second | Without bfloat16 | On two threads | Of the matrix speed"
    return table(header, "lrrrr", rows)


def play_table() -> str:
    def seconds(env_id: str, policy: str, episodes: int) -> float:
        started = time.process_time()
        botyard.evaluate(env_id, policy, episodes)
        return time.process_time() - started

    rows = []
    for env_id in PLAYED:
        ratios = []
        for episodes in (100, 1000):
            ours, theirs = (
                min(seconds(env_id, policy, episodes) for _ in range(3))
                for policy in ("pretrained", "scripted")
            )
            ratios.append(f"{ours / theirs:.1f}×")
        rows.append([f"`{env_id}`", *ratios])
    return table("Id | 100 episodes | 1,000 episodes", "lrr", rows)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=("race", "throughput", "play"))
    parser.add_argument("--write", action="store_true", help="put the tables in the manual")
    arguments, met = parser.parse_args(), {}
    makers = {
        "race": lambda: race_table(met),
        "throughput": lambda: throughput_table(met),
        "play": play_table,
    }
    torch.set_num_threads(1)
    with threadpool_limits(1, "blas"):
        tables = [make() for name, make in makers.items() if arguments.only in (None, name)]
    print(*tables, sep="\n\n")
    if arguments.write:
        rewrite("learning.md", tables)
    print(*(f"missed: {target}" for target, is_met in met.items() if not is_met), sep="\n")
    return 0 if all(met.values()) else 1


if __name__ == "__main__":
    sys.exit(main())
