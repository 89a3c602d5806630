"""Train the pretrained policies, and put them into the package.

Finished runs in --runs are used again, and others go on.
"""

import argparse
import shutil
import sys
from pathlib import Path

import botyard
from botyard.policies.loading import PRETRAINED

RUNS = Path("runs/learning")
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
#: The arguments of `train` for each pretrained policy that is not simply its recipe's run.
PRETRAINING = {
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
    "Rollerslam-v0": GROWN,
    "Rollerslam-v1": GROWN,
}


def finished_run(out: Path, env_id: str, **arguments: object) -> Path:
    """Train into a folder, or go on with the run that it holds."""
    print(f"training {out}, unless it is finished", file=sys.stderr)
    botyard.training.train(env_id, out, **arguments | {"resume": out.exists()})
    return out


def pretrain(runs: Path, env_id: str) -> Path:
    folder = "pretraining" if env_id in PRETRAINING else "scratch"
    return finished_run(runs / folder / env_id, env_id, **PRETRAINING.get(env_id, {}))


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
