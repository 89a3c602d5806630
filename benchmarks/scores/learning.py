"""The tables of docs/learning.md: how well each task is learnt, and what each run was given."""

import json
import shlex

from pretrain import OWN_SEEDS, PRETRAINED, PRETRAINING, SEEDS, finished_run, recipe_run

import botyard
from botyard.policies.loading import policy_names
from botyard.policies.run_folder import read_run
from botyard.registry import TASKS, find_task, short_id
from botyard.training.evaluation.suite import SUITE
from botyard.training.runs.plan import plan

from ..tables import Target, row, table
from .playing import LEARNING_SEED, SMALL_STEPS, ZERO_IS_THE_FLOOR, main_metric, means, normalised

PAGE = "learning.md"
ORIGINALS = {
    "NanoBot-v0": 10_000,
    "WumpusTextbook-v0": 20_000,
    "Wumpus-v0": 2000,
    "WumpusArena-v0": 4000,
    "SwarmWander-v0": 100,
    "SwarmAggregate-v0": 20,
    "SwarmStreet-v0": 100,
    "MazeTiles-v0": 200,
    "Maze-v0": 100,
    "RollerslamShoot-v0": 4000,
    "RollerslamLap-v0": 1000,
    "Rollerslam3v3-v0": 1000,
    "Rollerslam-v0": 50,
}
#: In the suite's order: the episodes, and the normalised score that the worst seed should reach.
SUITE_ROWS = [
    (2000, 0.8),
    (400, 0.7),
    (200, 0.85),
    (100, 0.7),
    (200, 0.8),
    (100, 0.7),
    (400, 0.85),
    (100, 0.25),
]
EPISODES = ORIGINALS | {env_id: count for env_id, (count, _) in zip(SUITE, SUITE_ROWS)}
WORST_SEED = {env_id: score for env_id, (_, score) in zip(SUITE, SUITE_ROWS)}
REPLACED = [short_id(name) for name in TASKS if short_id(name) not in EPISODES]


def seconds_of(run):
    """With those of the policy that it started from."""
    record = read_run(run)
    before = seconds_of(PRETRAINED / record["init"]) if "init" in record else 0
    return before + record["result"]["seconds"]


@table(
    "Id | Metric | Episodes | `scripted` | `reflex` | The recipe's three seeds | `pretrained` "
    "| Lead over `scripted` | CPU seconds",
    [*map(row, [*EPISODES, *REPLACED])],
    PAGE,
)
def learning(job, env_id):
    hp = job.size({}, {"steps": SMALL_STEPS})
    seeds = OWN_SEEDS.get(env_id, SEEDS) * (env_id not in REPLACED)
    runs = [finished_run(recipe_run(job.runs, env_id, seed), env_id, seed, hp) for seed in seeds]
    names = ["scripted", "pretrained", *["random", "idle"] * (env_id not in ZERO_IS_THE_FLOOR)]
    names += ["reflex"] * ("reflex" in policy_names(find_task(env_id)))
    count, metric = job.size(EPISODES.get(env_id, 50)), main_metric(env_id)
    reports = botyard.training.compare(
        env_id, names + runs, count, LEARNING_SEED, num_envs=min(count, 500)
    )
    got = {name: means(report["metrics"])[metric] for name, report in zip(names + runs, reports)}
    floor = 0 if env_id in ZERO_IS_THE_FLOOR else max(got["random"], got["idle"])
    scores = {name: normalised(mean, floor, got["scripted"]) for name, mean in got.items()}
    lead, span = means(reports[1]["differences"])[metric], got["scripted"] - floor
    form = f"z.{0 if span > 100 else 1 if span > 20 else 2 if span > 0.6 else 3}f"
    seconds, pretraining = max(map(seconds_of, runs), default=0), seconds_of(PRETRAINED / env_id)

    def figure(name):
        return f"{got[name]:{form}} ({scores[name]:z.2f})" if name in got else ""

    cells = [f"`{env_id}`", f"`{metric}`", f"{count:,}", f"{got['scripted']:{form}}"]
    cells += [figure("reflex"), ", ".join(f"{scores[run]:z.2f}" for run in runs)]
    cells.append(figure("pretrained"))
    cells.append(f"**{lead:+{form}±}**" if lead.interval[0] > 0 else f"{lead:+{form}±}")
    yield " | ".join([*cells, f"{seconds:.0f}, " * bool(runs) + f"{pretraining:.0f}"])

    yield Target("ten minutes a run", seconds <= 600)
    yield Target("pretrained in an hour", pretraining <= 3600)
    if "reflex" in got:
        yield Target("pretrained is no worse than reflex", got["pretrained"] >= got["reflex"])
    if goal := WORST_SEED.get(env_id):
        yield Target(f"the worst seed reaches {goal}", min(scores[run] for run in runs) >= goal)


@table(
    "Id | Samples | Features | Network | Teacher | Reward in training | Curriculum "
    "| `pretrained` differs by",
    [*map(row, [*EPISODES, *REPLACED])],
    PAGE,
)
def given(job, env_id):
    run = plan(env_id)
    recipe, reward = run["recipe"], run["recipe"]["options"].get("reward")
    network = " × ".join(map(str, recipe["layers"]))
    network += f", memory {recipe['memory']}" * bool(recipe["memory"])
    lessons = len(recipe["curriculum"])
    cells = [
        f"`{env_id}`",
        f"{recipe['steps'] / 1e6:.3g}M",
        f"`{run['policy']['features']}`",
        network,
    ]
    cells.append(f"`{recipe['imitate']}`" if recipe["imitate"] else "None")
    cells.append("The task's" if reward is None else "Shaped")
    cells.append(f"{lessons} {'lesson' if lessons == 1 else 'lessons'}" if lessons else "None")
    yield " | ".join([*cells, flags_of(PRETRAINING.get(env_id, {}))])


def flags_of(arguments):
    """Return some arguments of `train` as those of the command."""
    flags = [f"--{name} {arguments[name]}" for name in ("seed", "init") if name in arguments]
    for name, value in arguments.get("hp", {}).items():
        text = value if isinstance(value, str) else json.dumps(value, separators=(",", ":"))
        flags.append(f"--hp {shlex.quote(f'{name}={text}')}")
    return f"`{' '.join(flags)}`" if flags else ""
