"""Print the example controller's figures for docs/maze-seasons.md, with status 1 on a miss."""

import argparse
import sys
import tempfile
from pathlib import Path
from statistics import mean

from botyard.envs.maze.generate.export import generate_maze
from botyard.erebus import run_controller
from botyard.stages import write_stage
from botyard.stages.maze import SEASONS

EXAMPLE = Path(__file__).parents[1] / "examples" / "erebus_explorer.py"
FIRST_SEED = 100
SHARES = ("tokens_found", "map_correctness", "exit_bonus")
#: By a column's name, what the referee's log says each time.
COUNTS = {
    "Fakes reported": ": a fake (",
    "False reports": "misidentification",
    "Recharges": "replaced",
}


def play(rules: int, mazes: int) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as folder:
        worlds = [Path(folder, f"{FIRST_SEED + index}.txt") for index in range(mazes)]
        for world in worlds:
            write_stage(generate_maze(int(world.stem), rules=rules), world)
        results = run_controller(EXAMPLE, worlds)
    log = [line for result in results for line in result.log]
    shares = {name: mean(getattr(result, name) for result in results) for name in SHARES}
    return shares | {name: sum(words in line for line in log) for name, words in COUNTS.items()}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--mazes", type=int, default=12)
    mazes, is_met = parser.parse_args().mazes, True
    print("| Season |", *(f"`{name}` |" for name in SHARES), *(f"{name} |" for name in COUNTS))
    print("|---|" + "--:|" * (len(SHARES) + len(COUNTS)))
    for rules in SEASONS:
        row = play(rules, mazes)
        print(f"| {rules} |", *(f"{round(value, 3):g} |" for value in row.values()), flush=True)
        is_met &= min(row["tokens_found"], row["exit_bonus"]) >= 0.9 and not row["Fakes reported"]
    return 0 if is_met else 1


if __name__ == "__main__":
    sys.exit(main())
