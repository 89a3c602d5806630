"""Print the tables of docs/wumpus.md and docs/nanobot.md, and fail if a baseline misses its floor.

Name some of "caves", "boards" and "drive" to print only those.
"""

import itertools
import sys

import numpy as np
from scipy import ndimage

import botyard
from botyard.stages import Cave, Hunter

EPISODES, DRIVES, BOARDS_AT_ONCE = 10_000, 1000, 250
DRIVE_ROWS = (
    ("`bayes`", "bayes", {}),
    ("`nanobot`", "nanobot", {}),
    ("`unsquared`", "unsquared", {}),
    ("`dead-reckoning`", "dead-reckoning", {}),
    ("`bayes` without the motor constant", "bayes", {"motor_mismatch": 1.0822}),
    ("`bayes` with the metal pivot", "bayes", {"pivot_drift": 15}),
    ("`bayes` without the weight", "bayes", {"grip": 1.5}),
)


def row(env_id: str, policy: str, label: str = "", **options: str) -> dict[str, float]:
    """Evaluate a policy, print its row of the table, and return each metric's mean."""
    metrics = botyard.evaluate(env_id, policy, EPISODES, **options)["metrics"]
    low, high = metrics["score"]["ci95"]
    means = {name: estimate["mean"] for name, estimate in metrics.items()}
    print(
        f"| `{env_id}` | {label or f'`{policy}`'} | {means['success']:.3f} | {means['death']:.4f} "
        f"| {means['score']:.0f} ± {(high - low) / 2:.0f} |",
        flush=True,
    )
    return means


def caves() -> dict[str, bool]:
    print("| Id | Policy | `success` | `death` | `score` |\n|---|---|--:|--:|--:|")
    targets = {}
    for env_id, floor in (("NanoBot-v0", 0.71), ("Wumpus-v0", 0.94), ("WumpusTextbook-v0", 0.34)):
        _, careful, bold = (row(env_id, policy) for policy in ("random", "nanobot", "bayes"))
        targets[f"nanobot never dies on {env_id}"] = careful["death"] == 0
        targets[f"nanobot wins {floor} of {env_id}"] = careful["success"] >= floor
        if env_id == "NanoBot-v0":
            targets["bayes wins 0.95 of NanoBot-v0"] = bold["success"] >= 0.95
        if env_id == "WumpusTextbook-v0":
            targets["bayes outscores nanobot"] = bold["score"] > careful["score"]
    row("Wumpus-v0", "reflex")
    for policy in ("random", "reflex", "nanobot", "bayes"):
        row("WumpusDeduce-v0", policy)
    deaths = [
        row("WumpusArena-v0", "bayes", f"`bayes` against `{name}`", opponents=name)["death"]
        for name in ("idle", "random", "wumpus-hunt")
    ]
    targets["wumpus-hunt kills more than random"] = deaths[2] > deaths[1]
    return targets


def winnable_boards() -> list[Cave]:
    """Every 4 × 4 board with two pits, none beside the start, that do not shut the gold in."""
    start, found = (3, 0), []
    fields = [field for field in np.ndindex(4, 4) if field != start]
    for pits in itertools.combinations([f for f in fields if f not in ((2, 0), (3, 1))], 2):
        regions, _ = ndimage.label([[(r, c) not in pits for c in range(4)] for r in range(4)])
        for wumpus, gold in itertools.permutations([f for f in fields if f not in pits], 2):
            if regions[gold] == regions[start]:
                found.append(Cave(4, 4, gold, pits, (wumpus,), (Hunter(start, heading=3),)))
    return found


def boards() -> dict[str, bool]:
    every = winnable_boards()
    print(f"| Player | Wins, of {len(every):,} boards | Dies |\n|---|--:|--:|")
    shares = {}
    for policy in ("nanobot", "bayes"):
        totals = np.zeros(2)
        for first in range(0, len(every), BOARDS_AT_ONCE):
            some = every[first : first + BOARDS_AT_ONCE]
            metrics = botyard.evaluate("NanoBot-v0", policy, len(some), stage=some)["metrics"]
            totals += [metrics[name]["mean"] * len(some) for name in ("success", "death")]
        wins, deaths = shares[policy] = totals / len(every)
        print(f"| `{policy}` | {wins:.1%} | {deaths:.1%} |", flush=True)
    return {
        "bayes wins 0.96 of the boards": shares["bayes"][0] >= 0.96,
        "nanobot dies on no board": shares["nanobot"][1] == 0,
    }


def drive() -> dict[str, bool]:
    print("| Robot | `success` | `death` | `off_board` | Seconds |\n|---|--:|--:|--:|--:|")
    on_foot = botyard.evaluate("NanoBot-v0", "bayes", DRIVES)["metrics"]["success"]["mean"]
    wins = []
    for label, policy, options in DRIVE_ROWS:
        report = botyard.evaluate("NanoBotDrive-v0", policy, DRIVES, num_envs=DRIVES, **options)
        means = {name: estimate["mean"] for name, estimate in report["metrics"].items()}
        shares = " | ".join(f"{means[name]:.3f}" for name in ("success", "death", "off_board"))
        print(f"| {label} | {shares} | {means['length'] / 100:.0f} |", flush=True)
        wins.append(means["success"])
    print(f"On the same levels of NanoBot-v0, bayes wins {on_foot:.3f}.")
    return {
        "bayes keeps 0.9 of its wins on wheels": wins[0] >= 0.9 * on_foot,
        "without squaring up, it keeps under half": max(wins[2:4]) < wins[0] / 2,
    }


def main() -> int:
    tables, targets = {"caves": caves, "boards": boards, "drive": drive}, {}
    for name in sys.argv[1:] or tables:
        targets |= tables[name]()
    missed = [target for target, is_met in targets.items() if not is_met]
    print(*(f"missed: {target}" for target in missed), sep="\n")
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
