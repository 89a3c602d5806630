"""The tables of docs/training.md: how well the pretrained policies play, and how they were made."""

import argparse
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import botyard
from botyard.policies.loading import PRETRAINED
from botyard.policies.run_folder import read_run
from botyard.registry import find_task
from botyard.stages.files import new_file

MANUAL = Path(__file__).resolve().parents[1] / "docs" / "training.md"
SEED = 10_000_000  # neither training nor the tuning of its recipes saw these episodes
EPISODES = {
    "NanoBot-v0": 10_000,
    "WumpusTextbook-v0": 10_000,
    "Wumpus-v0": 4000,
    "WumpusArena-v0": 4000,
    "SwarmWander-v0": 200,
    "SwarmAggregate-v0": 40,
    "SwarmStreet-v0": 60,
    "MazeTiles-v0": 300,
    "Maze-v0": 100,
    "RollerslamShoot-v0": 4000,
    "RollerslamLap-v0": 2000,
    "Rollerslam3v3-v0": 400,
    "Rollerslam-v0": 30,
}
# A score of 0 is their normalised 0. In the arena, `scripted` itself scores less than that.
CAVES = ("NanoBot-v0", "WumpusTextbook-v0", "Wumpus-v0")
CHALLENGES = ("SwarmStreet-v0", "Maze-v0", "Rollerslam-v0")
FROM_SCRATCH = ("NanoBot-v0", "SwarmWander-v0", "RollerslamShoot-v0")
MOST_ENV_SHARE = 0.15


class Standing:
    """Some policies on a task's main metric, beside its baselines, on the same episodes."""

    def __init__(self, env_id: str, policies: list) -> None:
        self.metric, episodes = find_task(env_id).main_metric, EPISODES[env_id]
        naive = [] if env_id in CAVES else ["random", "idle"]
        reports = botyard.training.compare(env_id, ["scripted", *policies, *naive], episodes, SEED)
        scripted, *rest = (report["metrics"][self.metric] for report in reports)
        self.scripted, self.results = scripted["mean"], rest[: len(policies)]
        self.floor = max(rest[len(policies) :], key=lambda each: each["mean"], default=None)
        self.zero = self.floor["mean"] if self.floor else 0.0
        self.lead = reports[1]["differences"][self.metric]
        self.normalised = [
            (r["mean"] - self.zero) / (self.scripted - self.zero) for r in self.results
        ]
        span = abs(self.scripted - self.zero)
        self.digits = 0 if span > 100 else 1 if span > 20 else 2 if span > 1 else 3

    def number(self, value: float, sign: str = "") -> str:
        return f"{value:{sign}z.{self.digits}f}"

    def estimate(self, estimate: dict, sign: str = "") -> str:
        low, high = estimate["ci95"]
        return f"{self.number(estimate['mean'], sign)} ± {self.number((high - low) / 2)}"


def table(header: str, alignment: str, rows: list[list[str]]) -> str:
    rule = "".join("|---" if side == "l" else "|--:" for side in alignment) + "|"
    return "\n".join([f"| {header} |", rule, *(f"| {' | '.join(row)} |" for row in rows)])


def results(targets: dict[str, bool]) -> str:
    rows, normalised, winners = [], [], []
    for env_id, episodes in EPISODES.items():
        print(f"playing {env_id}", file=sys.stderr)
        standing = Standing(env_id, ["pretrained"])
        (result,), (share,) = standing.results, standing.normalised
        is_better = standing.lead["ci95"][0] > 0
        lead = standing.estimate(standing.lead, "+")
        rows.append(
            [
                *(f"`{env_id}`", f"`{standing.metric}`", f"{episodes:,}"),
                *(standing.estimate(result), f"{share:.2f}", f"**{lead}**" if is_better else lead),
            ]
        )
        if env_id in CHALLENGES:
            targets[f"{env_id} is clearly above 0"] = result["ci95"][0] > standing.floor["ci95"][1]
        else:
            targets[f"{env_id} reaches 0.5"] = share >= 0.5
            normalised.append(share)
        if is_better and env_id != "SwarmAggregate-v0":
            winners.append(find_task(env_id).entry_point.rpartition(":")[0])
    targets["six ids reach 0.9"] = sum(share >= 0.9 for share in normalised) >= 6
    targets["three tasks of two worlds beat scripted"] = len(winners) >= 3 and len(set(winners)) > 1
    header = "Id | Metric | Episodes | `pretrained` | Normalised score | Less `scripted`"
    return table(header, "llrrrr", rows)


def origins(targets: dict[str, bool]) -> str:
    rows = []
    for env_id in EPISODES:
        run = read_run(PRETRAINED / env_id)
        recipe, result = run["recipe"], run["result"]
        words = [env_id, *[f"--imitate {recipe['imitate']}"] * bool(recipe["imitate"])]
        words += ["--self-play"] * recipe["self_play"] + [f"--seed {run['seed']}"]
        share = result["env_seconds"] / result["seconds"]
        targets[f"the env takes under 15% of training on {env_id}"] = share < MOST_ENV_SHARE
        rows.append(
            [
                *(f"`botyard train {' '.join(words)} --out DIR`", f"{result['steps'] / 1e6:.1f}"),
                f"{recipe['imitation_share']:.0%}" if recipe["imitate"] else "none",
                *(str(run["wiring"]["repeat"]), f"{result['seconds']:.0f}", f"{share:.1%}"),
            ]
        )
    header = "Command | Million samples | Imitation | Repeat | CPU seconds | In the env"
    return table(header, "lrrrrr", rows)


def seeds(targets: dict[str, bool], kept: Path) -> str:
    """Seed 0 is the pretrained policy, which `results` covers."""
    rows = []
    for env_id in FROM_SCRATCH:
        out = kept / env_id
        command = ["train", env_id, "--out", out, "--seed", "1", "--seed", "2"]
        command += ["--resume"] * out.exists()
        subprocess.run([sys.executable, "-m", "botyard", *command], check=True, stdout=sys.stderr)
        standing = Standing(env_id, sorted(out.glob("seed-*")))
        pairs = zip(standing.results, standing.normalised)
        rows.append([f"`{env_id}`", *(f"{standing.estimate(r)} ({p:.2f})" for r, p in pairs)])
        targets[f"seeds 1 and 2 reach 0.5 on {env_id}"] = min(standing.normalised) >= 0.5
    return table("From scratch | Seed 1 | Seed 2", "lrr", rows)


def rewrite(tables: list[str]) -> None:
    """Each table replaces the manual's that has the same header."""
    text = MANUAL.read_text(encoding="utf-8")
    for new in tables:
        old = re.search(re.escape(new.partition("\n")[0]) + r"(\n\|.*)*", text)
        if old is None:
            sys.exit(f"{MANUAL} has no table that begins {new.splitlines()[0]}")
        text = text.replace(old[0], new)
    with new_file(MANUAL, overwrite=True) as scratch:
        scratch.write_text(text, encoding="utf-8", newline="\n")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--write", action="store_true", help="put the tables in the manual")
    parser.add_argument("--train", action="store_true", help="also train three ids on more seeds")
    parser.add_argument(
        "--keep", type=Path, metavar="DIR", help="keep, and resume, those runs here"
    )
    arguments, targets = parser.parse_args(), {}
    tables = [results(targets), origins(targets)]
    if arguments.train:
        with tempfile.TemporaryDirectory() as folder:
            tables.append(seeds(targets, arguments.keep or Path(folder)))
    print(*tables, sep="\n\n")
    if arguments.write:
        rewrite(tables)
    missed = [target for target, is_met in targets.items() if not is_met]
    print(*(f"missed: {target}" for target in missed), sep="\n")
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
