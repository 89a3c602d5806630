"""The tables of docs/learning.md: how well each task is learnt, and how each policy was made."""

import json
import shlex

from pretrain import PRETRAINED, PRETRAINING, finished_run

import botyard
from botyard.policies.loading import policy_names
from botyard.policies.run_folder import read_run
from botyard.registry import find_task
from botyard.training.evaluation.suite import SUITE

from ..tables import Target, row, table
from .playing import LEARNING_SEED, ZERO_IS_THE_FLOOR, main_metric, means, normalised

PAGE = "learning.md"
SMALL_STEPS = 4096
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


def seconds_of(run):
    """With those of the policy that it started from."""
    record = read_run(run)
    before = seconds_of(PRETRAINED / record["init"]) if "init" in record else 0
    return before + record["result"]["seconds"]


def policies_of(job, env_id):
    """Train the task's runs. Stock SB3 gets the CPU time that our learner took."""
    scratch = finished_run(job.runs / "scratch" / env_id, env_id, steps=job.size(None, SMALL_STEPS))
    names = ["scripted", "pretrained", *["random", "idle"] * (env_id not in ZERO_IS_THE_FLOOR)]
    names += ["reflex"] * ("reflex" in policy_names(find_task(env_id)))
    policies = {name: name for name in names} | {"scratch": scratch}
    if env_id in SUITE:
        algo = "sb3-recurrent-ppo" if read_run(scratch)["recipe"]["memory"] else "sb3-maskable-ppo"
        budget = job.size({"seconds": seconds_of(scratch)}, small={"steps": SMALL_STEPS})
        policies["sb3"] = finished_run(job.runs / "sb3" / env_id, env_id, algo=algo, **budget)
    return policies


@table(
    "Id | Metric | Episodes | `scripted` | `reflex` | Stock SB3 | From scratch | `pretrained` "
    "| Lead over `scripted` | CPU seconds",
    [*map(row, EPISODES)],
    PAGE,
)
def learning(job, env_id):
    policies, count, metric = (
        policies_of(job, env_id),
        job.size(EPISODES[env_id]),
        main_metric(env_id),
    )
    reports = botyard.training.compare(
        env_id, list(policies.values()), count, LEARNING_SEED, num_envs=min(count, 500)
    )
    got = {name: means(report["metrics"])[metric] for name, report in zip(policies, reports)}
    floor = 0 if env_id in ZERO_IS_THE_FLOOR else max(got["random"], got["idle"])
    scores = {name: normalised(mean, floor, got["scripted"]) for name, mean in got.items()}
    lead, span = means(reports[1]["differences"])[metric], got["scripted"] - floor
    form = f"z.{0 if span > 100 else 1 if span > 20 else 2 if span > 0.6 else 3}f"
    is_ahead, seconds = lead.interval[0] > 0, seconds_of(policies["scratch"])
    pretraining_seconds = seconds_of(PRETRAINED / env_id)

    cells = [f"`{env_id}`", f"`{metric}`", f"{count:,}", f"{got['scripted']:{form}}"]
    for name in ("reflex", "sb3", "scratch", "pretrained"):
        cells.append(f"{got[name]:{form}} ({scores[name]:z.2f})" if name in got else "")
    cells.append(f"**{lead:+{form}±}**" if is_ahead else f"{lead:+{form}±}")
    yield " | ".join([*cells, f"{seconds:.0f}, {pretraining_seconds:.0f}"])

    yield Target("ten minutes from scratch", seconds <= 600)
    yield Target("pretrained in an hour", pretraining_seconds <= 3600)
    if "reflex" in got:
        yield Target("pretrained is no worse than reflex", got["pretrained"] >= got["reflex"])
    if env_id == "Rollerslam3v3-v0":
        yield Target("pretrained beats team", is_ahead)
    if env_id in SUITE:
        yield Target("suite tasks reach 0.5 from scratch", scores["scratch"] >= 0.5, rows=6)
    else:
        yield Target("original ids reach 0.9 from scratch", scores["scratch"] >= 0.9, rows=10)
        yield Target("original ids beat scripted", is_ahead, rows=7)


@table("Id | Further options", [*map(row, PRETRAINING)], PAGE)
def pretraining(job, env_id):
    arguments = PRETRAINING[env_id]
    flags = [f"--init {arguments['init']}"] if "init" in arguments else []
    for name, value in arguments.get("hp", {}).items():
        text = value if isinstance(value, str) else json.dumps(value, separators=(",", ":"))
        flags.append(f"--hp {shlex.quote(f'{name}={text}')}")
    yield f"`{env_id}` | `{' '.join(flags)}`"


@table("Network | Seed 1 | Seed 2 | Seed 3 | Mean", [row("WumpusDeduce-v0")], PAGE)
def memory(job, env_id):
    settings = {"seed": [1, 2, 3], "steps": job.size(6_000_000, SMALL_STEPS)}
    methods = [
        finished_run(job.runs / name / env_id, env_id, hp=hp, **settings)
        for name, hp in (("without-memory", {"memory": 0}), ("with-memory", {}))
    ]
    count = job.size(EPISODES[env_id])
    without, with_ = botyard.training.compare(env_id, methods, count, LEARNING_SEED)
    for name, report in (("With a memory", with_), ("Without", without)):
        seeds = " | ".join(f"{means(run['metrics'])['success']:.3f}" for run in report["runs"])
        yield f"{name} | {seeds} | {means(report['metrics'])['success']:.3f±}"
    yield Target("a memory beats none", means(with_["differences"])["success"].interval[0] > 0)
