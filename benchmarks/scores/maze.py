"""The tables of docs/maze-baselines.md and maze-seasons.md, and the check of generated mazes."""

import tempfile
from pathlib import Path

import numpy as np
from maze_oracle import RADIUS, survives_wbt, unreachable, wander

from botyard.envs.maze.generate.export import generate_maze
from botyard.erebus import run_controller
from botyard.stages import write_stage

from .. import ROOT
from ..tables import Target, row, table
from .playing import play

IDS = ("Maze-v0", "MazeTiles-v0")
POLICIES = ("random", "reflex", "wall-follower", "explorer")
WORLDS = ("world1", "world2", "easy1", "obstacle2", "room4_small")
SHARES = ("tokens_found", "map_correctness", "exit_bonus")
COLUMNS = "`score` | `tokens_found` | `map_correctness` | `exit_bonus` | `lack_of_progress`"


def results(env_id, label, got, is_judged):
    shares = " | ".join(f"{got[name]:.3f}" for name in (*SHARES, "lack_of_progress"))
    yield f"`{env_id}` | `{label}` | {got['score']:.0f} | {shares}"
    if is_judged:
        yield from (Target(f"{name} of 0.9", got[name] >= 0.9) for name in SHARES)
        yield Target("no lack of progress", got["lack_of_progress"] == 0)


@table(f"Id | Policy | {COLUMNS}", [row(env_id, policy) for env_id in IDS for policy in POLICIES])
def mazes(job, env_id, policy):
    return results(env_id, policy, play(job, env_id, policy, 100), policy == "explorer")


@table(f"Id | World | {COLUMNS}", [row(world, env_id) for world in WORLDS for env_id in IDS])
def maze_worlds(job, world, env_id):
    got = play(job, env_id, "explorer", 1, stage=job.worlds / f"{world}.wbt")
    return results(env_id, world, got, world in ("world1", "world2"))


@table(
    "Season | `tokens_found` | `map_correctness` | `exit_bonus` "
    "| Fakes reported | False reports | Recharges",
    [row("25"), row("26"), row("27")],
)
def seasons(job, season):
    with tempfile.TemporaryDirectory() as folder:
        worlds = [Path(folder, f"{100 + index}.txt") for index in range(job.size(12, small=1))]
        for world in worlds:
            write_stage(generate_maze(int(world.stem), rules=int(season)), world)
        games = run_controller(ROOT / "examples" / "erebus_explorer.py", worlds)
    found, mapped, left = (np.mean([getattr(game, name) for game in games]) for name in SHARES)
    fakes, false, recharges = (
        sum(words in line for game in games for line in game.log)
        for words in (": a fake (", "misidentification", "replaced")
    )
    yield f"{season} | {found:.3g} | {mapped:.3g} | {left:.3g} | {fakes} | {false} | {recharges}"
    yield Target("it finds 0.9 and leaves 0.9", min(found, left) >= 0.9)
    yield Target("it reports no fake", fakes == 0)


def varied_maze(seed):
    """Every other maze is the usual one. The rest vary in shape, areas and clutter."""
    if seed % 2 == 0:
        return generate_maze(seed)
    rng = np.random.default_rng(seed)
    counts = {name: rng.integers(9) for name in ("checkpoints", "holes", "obstacles")}
    shape = {"width": rng.integers(2, 13), "height": rng.integers(2, 13)}
    return generate_maze(seed, **shape, areas=rng.integers(1, 4), **counts)


@table("Mazes | Out of reach | Changed by `.wbt` | Least clearance, m | Worst ray, m", [row()])
def generated(job):
    count, cut_off, changed, drives = job.size(2000), 0, 0, []
    for seed in range(count):
        maze = varied_maze(seed)
        cut_off += len(unreachable(maze))
        changed += not survives_wbt(maze)
        if seed % 9 == 0:  # odd, so that both kinds are driven in
            drives.append(wander(maze, 120, seed))
    clearances, strides, errors = zip(*drives)
    clearance, error = min(clearances), np.concatenate(errors).max()
    yield f"{count:,} | {cut_off} | {changed} | {clearance:.9f} | {error:.1e}"
    for text, is_met in (
        ("everything can be reached", cut_off == 0),
        (".wbt keeps the matrix", changed == 0),
        ("the robot passes no wall", clearance > RADIUS - 1e-8 and max(strides) < RADIUS),
        ("rays match brute force", error < 1e-4),
    ):
        yield Target(text, is_met, at_any_size=True)
