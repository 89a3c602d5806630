"""The full-size figures of docs/rollerslam.md. The exit status is 1 if a target is missed."""

import math
import sys
from typing import Any

from rollerslam_cheats import CHEATS, cheat, silent
from rollerslam_style import FREE_PASSES, watch

import botyard

FULL, SMALL = "Rollerslam-v0", "Rollerslam3v3-v0"
# Matches for each pairing: against itself, against a weak baseline, and with a cheat.
MATCHES = {FULL: (1000, 200, 400), SMALL: (1000, 1000, 4000)}
POINTS = {"hand_goals": 1, "foot_goals": 2, "baskets": 3, "laps": 10}


def row(env_id: str, blue: Any, red: str, matches: int) -> dict[str, float]:
    report = botyard.evaluate(env_id, blue, matches, opponents=red, num_envs=100)
    means = {name: estimate["mean"] for name, estimate in report["metrics"].items()}
    low, high = report["metrics"]["win"]["ci95"]
    print(
        f"| `{env_id}` | {report['policy']} | {red} | {matches:,} "
        f"| {means['win']:.3f} ± {(high - low) / 2:.3f} "
        f"| {means['points_for']:.1f} : {means['points_against']:.1f} |",
        flush=True,
    )
    return means


def main() -> int:
    targets, styles = {}, {}
    print("| Id | Blue | Red | Matches | `win` | Points |\n|---|---|---|--:|--:|--:|")
    for env_id, (fair, weak, cheating) in MATCHES.items():
        even = row(env_id, "team", "team", fair)
        targets[f"{env_id} is fair"] = 0.45 <= even["win"] <= 0.55
        shares = {name: even[name] * worth / even["points_for"] for name, worth in POINTS.items()}
        for name, share in shares.items():
            targets[f"{name} give some of the points, up to 70%, on {env_id}"] = 0 < share <= 0.7
        for red, floor in (("random", 0.99), ("chase", 0.9)):
            win = row(env_id, "team", red, weak)["win"]
            targets[f"team beats {red} on {env_id}"] = win >= floor
        for name in CHEATS:
            win = row(env_id, cheat(name, env_id), "team", cheating)["win"]
            targets[f"{name} does not beat team on {env_id}"] = win <= 0.5
        row(env_id, silent(env_id), "team", cheating)
        styles[env_id] = {f"share of points from `{name}`": shares[name] for name in shares}
        styles[env_id] |= watch(env_id, "team", 100)
        quiet = watch(env_id, silent(env_id), 100)
        styles[env_id] |= {f"{name}, if silent": quiet[name] for name in ("passes", FREE_PASSES)}
        is_changed = styles[env_id][FREE_PASSES] > 1.25 * quiet[FREE_PASSES]
        targets[f"calls change play on {env_id}"] = is_changed
    print(f"\n| Blue, with `team` on both sides | `{FULL}` | `{SMALL}` |\n|---|--:|--:|")
    for name in styles[FULL]:
        print(f"| {name} | {styles[FULL][name]:.2f} | {styles[SMALL].get(name, math.nan):.2f} |")
    print("\n| Drill | Attacker | `return` | `length` |\n|---|---|--:|--:|")
    for env_id in ("RollerslamShoot-v0", "RollerslamLap-v0"):
        for policy in ("random", "team"):
            metrics = botyard.evaluate(env_id, policy, 1000)["metrics"]
            earned, steps = metrics["return"]["mean"], metrics["length"]["mean"]
            print(f"| `{env_id}` | {policy} | {earned:.2f} | {steps:.0f} |")
    missed = [target for target, is_met in targets.items() if not is_met]
    print(*(f"missed: {target}" for target in missed), sep="\n")
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
