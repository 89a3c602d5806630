"""Print the baselines' table of docs/wumpus.md, and fail if a baseline is below its floor."""

import sys

import botyard

EPISODES = 10_000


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


def main() -> int:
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
    deaths = [
        row("WumpusArena-v0", "bayes", f"`bayes` against `{name}`", opponents=name)["death"]
        for name in ("idle", "random", "wumpus-hunt")
    ]
    targets["wumpus-hunt kills more than random"] = deaths[2] > deaths[1]
    missed = [target for target, is_met in targets.items() if not is_met]
    print(*(f"missed: {target}" for target in missed), sep="\n")
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
