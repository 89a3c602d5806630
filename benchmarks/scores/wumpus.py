"""The tables of docs/wumpus.md and docs/nanobot.md."""

import itertools

import numpy as np
from scipy import ndimage

import botyard
from botyard.stages import Cave, Hunter

from ..tables import Target, row, table
from .playing import play

CAVES, DRIVES, BOARDS_AT_ONCE = 10_000, 1000, 250


@table(
    "Id | Policy | `success` | `death` | `score`",
    [
        row("NanoBot-v0", "random"),
        row("NanoBot-v0", "nanobot", wins=0.85, is_safe=True),
        row("NanoBot-v0", "bayes", wins=0.95),
        row("Wumpus-v0", "random"),
        row("Wumpus-v0", "nanobot", wins=0.94, is_safe=True),
        row("Wumpus-v0", "bayes"),
        row("Wumpus-v0", "reflex"),
        row("WumpusTextbook-v0", "random"),
        row("WumpusTextbook-v0", "nanobot", wins=0.34, is_safe=True),
        row("WumpusTextbook-v0", "bayes", outscores="nanobot"),
        *(row("WumpusDeduce-v0", name) for name in ("random", "reflex", "nanobot", "bayes")),
        *(row("WumpusArena-v0", "bayes", name) for name in ("idle", "random", "wumpus-hunt")),
    ],
)
def caves(job, env_id, policy, opponents=None, wins=None, is_safe=False, outscores=None):
    got = play(job, env_id, policy, CAVES, **{"opponents": opponents} if opponents else {})
    label = f"`{policy}` against `{opponents}`" if opponents else f"`{policy}`"
    yield f"`{env_id}` | {label} | {got['success']:.3f} | {got['death']:.4f} | {got['score']:.0f±}"
    if wins:
        yield Target(f"it wins {wins}", got["success"] >= wins)
    if is_safe:
        yield Target("it never dies", got["death"] == 0, at_any_size=True)
    if outscores:
        other = play(job, env_id, outscores, CAVES)
        yield Target(f"it outscores {outscores}", got["score"] > other["score"])
    if opponents == "wumpus-hunt":
        other = play(job, env_id, policy, CAVES, opponents="random")
        yield Target("it kills more than random", got["death"] > other["death"])


def winnable_boards():
    """Every 4 × 4 board with two pits, none beside the start, that do not shut the gold in."""
    start, found = (3, 0), []
    fields = [field for field in np.ndindex(4, 4) if field != start]
    for pits in itertools.combinations([f for f in fields if f not in ((2, 0), (3, 1))], 2):
        regions, _ = ndimage.label([[(r, c) not in pits for c in range(4)] for r in range(4)])
        for wumpus, gold in itertools.permutations([f for f in fields if f not in pits], 2):
            if regions[gold] == regions[start]:
                found.append(Cave(4, 4, gold, pits, (wumpus,), (Hunter(start, heading=3),)))
    return found


@table("Player | Boards | Wins | Dies", [row("nanobot"), row("bayes")])
def boards(job, policy):
    every, wins, deaths = winnable_boards()[:: job.size(1, small=500)], [], []
    for first in range(0, len(every), BOARDS_AT_ONCE):
        some = every[first : first + BOARDS_AT_ONCE]
        values = botyard.evaluate("NanoBot-v0", policy, len(some), stage=some)["values"]
        wins, deaths = wins + values["success"], deaths + values["death"]
    yield f"`{policy}` | {len(every):,} | {np.mean(wins):.1%} | {np.mean(deaths):.1%}"
    if policy == "bayes":
        yield Target("it wins 0.96", np.mean(wins) >= 0.96)
    else:
        yield Target("it never dies", not any(deaths), at_any_size=True)
        yield Target("it wins 0.86", np.mean(wins) >= 0.86)


@table(
    "Robot | `success` | `death` | `off_board` | Seconds",
    [
        *map(row, ("bayes", "nanobot", "unsquared", "dead-reckoning")),
        row("mismatch", undone="without the motor constant", motor_mismatch=1.0822),
        row("pivot", undone="with the metal pivot", pivot_drift=15),
        row("weight", undone="without the weight", grip=1.5),
    ],
)
def drive(job, name, undone=None, **options):
    def on_wheels(policy, **options):
        return play(job, "NanoBotDrive-v0", policy, DRIVES, num_envs=DRIVES, **options)

    got = on_wheels("bayes" if undone else name, **options)
    shares = " | ".join(f"{got[metric]:.3f}" for metric in ("success", "death", "off_board"))
    label = f"`bayes` {undone}" if undone else f"`{name}`"
    yield f"{label} | {shares} | {got['length'] / 100:.0f}"
    if name == "bayes":
        on_foot = play(job, "NanoBot-v0", "bayes", DRIVES)["success"]
        yield f"`bayes` in `NanoBot-v0` | {on_foot:.3f} | | |"
        yield Target("it keeps 0.9 of its wins on wheels", got["success"] >= 0.9 * on_foot)
    if name in ("unsquared", "dead-reckoning"):
        half = on_wheels("bayes")["success"] / 2
        yield Target("it wins under half as often as bayes", got["success"] < half)


@table(
    "Robot in `NanoBotDrive-v1` | `success` | `death` | `off_board` | Seconds",
    [*map(row, ("bayes", "nanobot", "squaring"))],
)
def slippery(job, policy):
    got = play(job, "NanoBotDrive-v1", policy, DRIVES, num_envs=DRIVES)
    shares = " | ".join(f"{got[metric]:.3f}" for metric in ("success", "death", "off_board"))
    yield f"`{policy}` | {shares} | {got['length'] / 100:.0f}"
