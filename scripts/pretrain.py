"""Train the pretrained policies, and put them into the package.

Finished runs in --runs are used again, and others go on.
"""

import argparse
import json
import shutil
import sys
from pathlib import Path

from botyard.policies.loading import PRETRAINED
from botyard.policies.run_folder import read_run

RUNS = Path("runs/learning")
SEEDS = (1, 2, 3)  # of the runs that are reported; tune recipes on others
OWN_SEEDS = {"RollerslamTrio-v0": (4, 5, 6)}  # where tuning has seen the usual ones
BOLD = {"reward": {"shaped": 1, "death": 0.5}}  # half of death's cost is given back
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
#: The arguments of `train` for each pretrained policy that is not its recipe's run with seed 0.
PRETRAINING = {
    "WumpusDeduce-v1": {"seed": 1},
    "NanoBotDrive-v1": {"seed": 2},
    "Wumpus-v0": {
        "hp": {"steps": 160_000_000, "minibatch": 8192, "layers": [96, 64], "temperature": 0.7}
    },
    "WumpusArena-v0": {"hp": {"steps": 70_000_000, "minibatch": 8192}},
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
    "SwarmDecide-v1": {"seed": 2},
    "SwarmGoal-v0": {"seed": 1},
    "SwarmStreet-v1": {
        "hp": {
            "imitate": "reflex",
            "imitation_share": 1,
            "imitation_rate": 0.01,
            "steps": 16_000_000,
            "layers": [96, 64],
            "curriculum": [],
            "actions": None,
            "action_repeat": 1,
            "choices": [[0, 1, 4], list(range(17)), *[[1]] * 6, [0]],
        }
    },
    "Rollerslam3v3-v1": {"init": "Rollerslam3v3-v0", "hp": GENTLY | {"steps": 6_000_000}},
    "MazeRaw-v1": {"seed": 1},
    "MazeCamera-v0": {"seed": 3},
    "RollerslamTrio-v0": {"seed": 4},
    "RollerslamTeam-v0": {"seed": 1},
    "Rollerslam-v0": GROWN,
    "Rollerslam-v1": {"seed": 2},
}


def finished_run(out, env_id, seed=0, hp=None, options=None, init=None) -> Path:
    """Train into a folder, or go on with the run that it holds. Draw and score nothing."""
    from botyard.training.runs import folders, plan, training

    planned = plan.plan(env_id, seed, options, hp, init=init)
    if not out.exists():
        folders.begin(out, [planned])
    stored, planned = json.loads(json.dumps([read_run(out), planned]))
    for part in ("recipe", "policy"):
        if changed := [
            name for name, value in stored[part].items() if planned[part][name] != value
        ]:
            sys.exit(f"{out} was trained with another {changed[0]} than today's; delete it")
    if "result" not in stored:
        print(f"training {out}", file=sys.stderr)
        training.finish_run(out, is_shown=False)
    return out


def recipe_run(runs: Path, env_id: str, seed: int) -> Path:
    return runs / "recipes" / env_id / f"seed-{seed}"


def pretrain(runs: Path, env_id: str) -> Path:
    arguments = PRETRAINING.get(env_id, {})
    if arguments.keys() <= {"seed"}:
        return finished_run(recipe_run(runs, env_id, arguments.get("seed", 0)), env_id, **arguments)
    return finished_run(runs / "pretraining" / env_id, env_id, **arguments)


def main() -> None:
    shipped = sorted(run.parent.name for run in PRETRAINED.glob("*/run.json"))
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ids", nargs="*", default=shipped, help="by default, all that have one")
    parser.add_argument("--runs", type=Path, default=RUNS, metavar="DIR")
    arguments = parser.parse_args()
    # Some start from the pretrained policy of an id that is not in the table, so they come last.
    for env_id in sorted(arguments.ids, key=PRETRAINING.__contains__):
        run = pretrain(arguments.runs.absolute(), env_id)
        (PRETRAINED / env_id).mkdir(exist_ok=True)
        for name in ("run.json", "policy.npz"):
            shutil.copyfile(run / name, PRETRAINED / env_id / name)


if __name__ == "__main__":
    main()
