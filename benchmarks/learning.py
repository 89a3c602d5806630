"""The tables of docs/learning.md: how well each task is learnt, and how each policy was made.

It first trains whatever is missing from --runs, which takes some CPU hours, and can be resumed.
"""

import argparse
import json
import shlex
import shutil
import sys
from functools import partial
from pathlib import Path

import numpy as np
from manual import rewrite, table

import botyard
from botyard.policies.loading import PRETRAINED, policy_names
from botyard.policies.run_folder import RUN_FILE, WEIGHTS_FILE, read_run
from botyard.registry import find_task
from botyard.training.evaluation.suite import SUITE
from botyard.training.learner.tuned import BOLD
from botyard.training.workers import worker_pool

SEED = 10_000_000  # neither training nor the tuning of its recipes saw these episodes
EPISODES = {
    "NanoBot-v0": 10_000,
    "WumpusTextbook-v0": 40_000,
    "Wumpus-v0": 4000,
    "WumpusArena-v0": 10_000,
    "SwarmWander-v0": 200,
    "SwarmAggregate-v0": 40,
    "SwarmStreet-v0": 200,
    "MazeTiles-v0": 300,
    "Maze-v0": 100,
    "RollerslamShoot-v0": 4000,
    "RollerslamLap-v0": 2000,
    "Rollerslam3v3-v0": 2000,
    "Rollerslam-v0": 100,
    "WumpusDeduce-v0": 2000,
    "NanoBotDrive-v0": 400,
    "MazeRaw-v0": 200,
    "MazeCamera-v0": 50,
    "SwarmDecide-v0": 200,
    "SwarmStreet-v1": 100,
    "Rollerslam3v3-v1": 400,
    "Rollerslam-v1": 50,
}
# A score of 0 is their normalised 0. In the arena, `scripted` itself scores less than that.
CAVES = ("NanoBot-v0", "WumpusTextbook-v0", "Wumpus-v0")
GENTLY = {"learning_rate": 0.002, "entropy": 0.002}
GROWN = {
    "init": "Rollerslam3v3-v0",
    "hp": {
        "learning_rate": 0.004,
        "entropy": 0.004,
        "steps": 20_000_000,
        "curriculum": [{"until": 0.9, "team_size": 4, "red_size": 7}],
    },
}
#: The arguments of `train` for each pretrained policy that is not simply its recipe's run.
PRETRAINING = {
    "Wumpus-v0": {"resume": True, "hp": {"steps": 80_000_000}},
    "WumpusTextbook-v0": {
        "hp": {
            "steps": 80_000_000,
            "memory": 48,
            "minibatch": 8192,
            "curriculum": [
                {"until": 0.03, "rules": "simulator", "traps": 2, "solvable": True} | BOLD,
                {"until": 0.1, "solvable": True} | BOLD,
                {"until": 0.25, "reward": "shaped"},
            ],
        }
    },
    "SwarmStreet-v1": {
        "hp": {
            "imitate": "reflex",
            "imitation_share": 1,
            "imitation_rate": 0.01,
            "steps": 16_000_000,
            "layers": [96, 64],
            "choices": [[0, 1, 4], list(range(17)), *[[1]] * 6, [0]],
        }
    },
    "Rollerslam3v3-v1": {"init": "Rollerslam3v3-v0", "hp": GENTLY | {"steps": 6_000_000}},
    "Rollerslam-v0": GROWN,
    "Rollerslam-v1": GROWN,
}
MEMORY_TASK, MEMORY_STEPS, MEMORY_SEEDS = "WumpusDeduce-v0", 6_000_000, [1, 2, 3]
MEMORIES = {"with": {}, "without": {"memory": 0}}


def train(folder: Path, job: tuple[str, str, dict]) -> None:
    name, env_id, arguments = job
    out = folder / name / env_id
    if arguments.get("resume") and not out.exists():  # it extends the run from scratch
        shutil.copytree(folder / "scratch" / env_id, out)
    print(f"training {out}, unless it is finished", file=sys.stderr)
    botyard.training.train(env_id, out, **arguments | {"resume": out.exists()})


def train_all(folder: Path, pool, ships: bool) -> None:
    """Later rounds need the runs of earlier ones."""
    jobs = [("scratch", env_id, {}) for env_id in EPISODES]
    for name, hp in MEMORIES.items():
        arguments = {"seed": MEMORY_SEEDS, "steps": MEMORY_STEPS, "hp": hp}
        jobs.append((f"{name}-memory", MEMORY_TASK, arguments))
    pool.map(partial(train, folder), jobs)
    jobs = []
    for env_id in SUITE:
        run = read_run(folder / "scratch" / env_id)
        algo = "sb3-recurrent-ppo" if run["recipe"]["memory"] else "sb3-maskable-ppo"
        jobs.append(("sb3", env_id, {"algo": algo, "seconds": run["result"]["seconds"]}))
    pool.map(partial(train, folder), jobs)
    for env_id in sorted(EPISODES, key=PRETRAINING.__contains__) if ships else ():
        source = "pretraining" if env_id in PRETRAINING else "scratch"
        train(folder, (source, env_id, PRETRAINING.get(env_id, {})))
        (PRETRAINED / env_id).mkdir(exist_ok=True)
        for name in (RUN_FILE, WEIGHTS_FILE):
            shutil.copyfile(folder / source / env_id / name, PRETRAINED / env_id / name)


def seconds_of(run: Path) -> float:
    """With those of the policy that it started from."""
    record = read_run(run)
    before = seconds_of(PRETRAINED / record["init"]) if "init" in record else 0
    return before + record["result"]["seconds"]


def standing(folder: Path, env_id: str) -> dict:
    """Play a task's policies on the same episodes. Each gets its mean and its normalised score."""
    print(f"playing {env_id}", file=sys.stderr)
    task, runs = find_task(env_id), {"scratch": folder / "scratch" / env_id}
    runs |= {"sb3": folder / "sb3" / env_id} if env_id in SUITE else {}
    names = ["scripted", "pretrained", *["reflex"] * ("reflex" in policy_names(task))]
    policies = {name: name for name in names + ["random", "idle"] * (env_id not in CAVES)} | runs
    count = EPISODES[env_id]
    reports = botyard.training.compare(
        env_id, list(policies.values()), count, SEED, num_envs=min(count, 500)
    )
    found = {name: report["metrics"][task.main_metric] for name, report in zip(policies, reports)}
    floor = 0 if env_id in CAVES else max(found[name]["mean"] for name in ("random", "idle"))
    span = found["scripted"]["mean"] - floor
    for estimate in found.values():
        estimate["score"] = (estimate["mean"] - floor) / span
    for name, run in (runs | {"pretrained": PRETRAINED / env_id}).items():
        found[name]["seconds"] = seconds_of(run)
    digits = 0 if span > 100 else 1 if span > 20 else 2 if span > 0.6 else 3
    return found | {"lead": reports[1]["differences"][task.main_metric], "digits": digits}


def plus_or_minus(estimate: dict, digits: int, sign: str = "") -> str:
    return f"{estimate['mean']:{sign}z.{digits}f} ± {np.ptp(estimate['ci95']) / 2:.{digits}f}"


def results_table(standings: dict[str, dict]) -> str:
    rows = []
    for env_id, found in standings.items():
        digits, row = found["digits"], [f"`{env_id}`", f"`{find_task(env_id).main_metric}`"]
        row += [f"{EPISODES[env_id]:,}", f"{found['scripted']['mean']:z.{digits}f}"]
        for name in ("reflex", "sb3", "scratch", "pretrained"):
            one = found.get(name)
            row.append(f"{one['mean']:z.{digits}f} ({one['score']:z.2f})" if one else "")
        lead = plus_or_minus(found["lead"], digits, "+")
        row.append(f"**{lead}**" if found["lead"]["ci95"][0] > 0 else lead)
        row.append(", ".join(f"{found[name]['seconds']:.0f}" for name in ("scratch", "pretrained")))
        rows.append(row)
    header = (
        "Id | Metric | Episodes | `scripted` | `reflex` | Stock SB3 | From scratch | `pretrained` "
        "| Less `scripted` | CPU seconds"
    )
    return table(header, "llrrrrrrrr", rows)


def pretraining_table() -> str:
    rows = []
    for env_id, arguments in PRETRAINING.items():
        flags = ["--resume"] * ("resume" in arguments)
        flags += [f"--init {arguments['init']}"] if "init" in arguments else []
        for name, value in arguments.get("hp", {}).items():
            text = value if isinstance(value, str) else json.dumps(value, separators=(",", ":"))
            flags.append(f"--hp {shlex.quote(f'{name}={text}')}")
        rows.append([f"`{env_id}`", f"`{' '.join(flags)}`"])
    return table("Id | Further options", "ll", rows)


def memory_table(folder: Path) -> tuple[str, bool]:
    methods = [folder / f"{name}-memory" / MEMORY_TASK for name in reversed(MEMORIES)]
    without, with_ = botyard.training.compare(MEMORY_TASK, methods, EPISODES[MEMORY_TASK], SEED)
    rows = []
    for name, report in (("With a memory", with_), ("Without", without)):
        seeds = [f"{run['metrics']['success']['mean']:.3f}" for run in report["runs"]]
        rows.append([name, *seeds, plus_or_minus(report["metrics"]["success"], 3)])
    header = " | ".join(["Network", *(f"Seed {seed}" for seed in MEMORY_SEEDS), "Mean"])
    return table(header, "lrrrr", rows), with_["differences"]["success"]["ci95"][0] > 0


def targets(standings: dict[str, dict]) -> dict[str, bool]:
    original = [found for env_id, found in standings.items() if env_id not in SUITE]
    learnt = sum(found["scratch"]["score"] >= 0.9 for found in original)
    suite = sum(standings[env_id]["scratch"]["score"] >= 0.5 for env_id in SUITE)
    winners = sum(found["lead"]["ci95"][0] > 0 for found in original)
    met = {
        f"ten original ids reach 0.9 from scratch ({learnt} do)": learnt >= 10,
        f"six suite tasks reach 0.5 from scratch ({suite} do)": suite >= 6,
        f"seven original ids beat scripted ({winners} do)": winners >= 7,
        "Rollerslam3v3-v0 beats team": standings["Rollerslam3v3-v0"]["lead"]["ci95"][0] > 0,
    }
    for env_id, found in standings.items():
        met[f"{env_id} takes 10 minutes from scratch"] = found["scratch"]["seconds"] <= 600
        met[f"{env_id} is pretrained in an hour"] = found["pretrained"]["seconds"] <= 3600
        if "reflex" in found:
            is_as_good = found["pretrained"]["mean"] >= found["reflex"]["mean"]
            met[f"{env_id}'s policy is no worse than reflex"] = is_as_good
    return met


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=Path, default=Path("runs/learning"), metavar="DIR")
    parser.add_argument("--workers", type=int, help="train and play in this many processes")
    parser.add_argument("--ship", action="store_true", help="also make the pretrained policies")
    parser.add_argument("--write", action="store_true", help="put the tables in the manual")
    arguments = parser.parse_args()
    folder = arguments.runs.absolute()
    with worker_pool(arguments.workers) as pool:
        train_all(folder, pool, arguments.ship)
        standings = dict(zip(EPISODES, pool.map(partial(standing, folder), list(EPISODES))))
    memory, helps = memory_table(folder)
    tables = [results_table(standings), pretraining_table(), memory]
    print(*tables, sep="\n\n")
    if arguments.write:
        rewrite("learning.md", tables)
    met = targets(standings) | {"a memory beats none": helps}
    print(*(f"missed: {target}" for target, is_met in met.items() if not is_met), sep="\n")
    return 0 if all(met.values()) else 1


if __name__ == "__main__":
    sys.exit(main())
