"""Print the baselines' figures for docs/maze.md. The exit status is 1 if a target is missed."""

import argparse
import sys
from pathlib import Path
from typing import Any

import botyard

TASKS = ("Maze-v0", "MazeTiles-v0")
EPISODES = 100
TARGETS = {"tokens_found": 0.9, "map_correctness": 0.9, "exit_bonus": 0.9}
JUDGED_WORLDS = ("world1", "world2")


def row(env_id: str, policy: str, episodes: int, label: str, **options: Any) -> dict[str, float]:
    metrics = botyard.evaluate(env_id, policy, episodes, **options)["metrics"]
    means = {name: estimate["mean"] for name, estimate in metrics.items()}
    shares = " | ".join(f"{means[name]:.3f}" for name in (*TARGETS, "lack_of_progress"))
    print(f"| `{env_id}` | {label} | {means['score']:.0f} | {shares} |", flush=True)
    return means


def heading(label: str) -> None:
    names = " | ".join(f"`{name}`" for name in ("score", *TARGETS, "lack_of_progress"))
    print(f"\n| Id | {label} | {names} |\n|---|---|{'--:|' * 5}")


def judge(means: dict[str, float], where: str) -> dict[str, bool]:
    """A fall is a lack of progress."""
    targets = {f"{name} {floor} {where}": means[name] >= floor for name, floor in TARGETS.items()}
    return targets | {f"no lack of progress {where}": means["lack_of_progress"] == 0}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("worlds", nargs="*", type=Path, help=".wbt files to play as well")
    worlds, targets = parser.parse_args().worlds, {}
    heading("Policy")
    for env_id in TASKS:
        for policy in ("random", "reflex", "wall-follower", "explorer"):
            means = row(env_id, policy, EPISODES, f"`{policy}`")
        targets |= judge(means, f"on {env_id}")
    if worlds:
        heading("World")
    for world in worlds:
        for env_id in TASKS:
            means = row(env_id, "explorer", 1, f"`{world.stem}`", stage=world)
            if world.stem in JUDGED_WORLDS:
                targets |= judge(means, f"on {env_id} in {world.stem}")
    missed = [target for target, is_met in targets.items() if not is_met]
    print(*(f"missed: {target}" for target in missed), sep="\n")
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
