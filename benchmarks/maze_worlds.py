"""The full-size checks of docs/maze.md: generated mazes against brute force, and a step's cost.

The exit status is 1 if a check fails.
"""

import argparse
import sys
import time
from pathlib import Path

import gymnasium as gym
import numpy as np

from botyard.envs.maze.actions import WHEEL_CHOICES
from botyard.envs.maze.generate.export import generate_maze

sys.path.append(str(Path(__file__).resolve().parents[1] / "tests" / "support"))
from maze_oracle import RADIUS, survives_wbt, unreachable, wander

ROWS = 256
DRIVEN_EVERY = 9  # mazes; odd, so that both kinds are driven in
STEPS = 120  # of barging about


def options_for(seed: int) -> dict[str, int]:
    """Every other maze is the usual one. The rest vary in shape, areas and clutter."""
    if seed % 2 == 0:
        return {}
    rng = np.random.default_rng(seed)
    counts = {name: rng.integers(9) for name in ("checkpoints", "holes", "obstacles")}
    shape = {"width": rng.integers(2, 13), "height": rng.integers(2, 13)}
    return {**shape, "areas": rng.integers(1, 4), **counts}


def check_mazes(count: int) -> dict[str, bool]:
    things = cut_off = changed = steps = rays = 0
    clearance, stride, error = np.inf, 0.0, 0.0
    for seed in range(count):
        maze = generate_maze(seed, **options_for(seed))
        things += len(maze.tokens)
        cut_off += len(unreachable(maze))
        changed += not survives_wbt(maze)
        if seed % DRIVEN_EVERY:
            continue
        steps += STEPS
        least, longest, errors = wander(maze, STEPS, seed)
        clearance, stride = min(clearance, least), max(stride, longest)
        rays, error = rays + len(errors), max(error, errors.max())
    print(f"{count:,} mazes with {things:,} tokens: {cut_off} tokens and checkpoints out of reach")
    print(f"{changed} matrices changed by writing and reading .wbt")
    print(f"{steps:,} steps: at most {stride:.4f} m each, {clearance:.9f} m from any face")
    print(f"{rays:,} rays: at most {error:.1e} m from brute force")
    return {
        "everything can be reached": cut_off == 0,
        ".wbt keeps the matrix": changed == 0,
        "the robot passes no wall": clearance > RADIUS - 1e-8 and stride < RADIUS,
        "rays match brute force": error < 1e-4,
    }


def time_sizes() -> dict[str, bool]:
    """Random wheel speeds and no command. The mazes take turns, and each keeps its median."""
    settings = [(size, reach) for reach in (0.5, 1.0) for size in (8, 32)]
    envs = [gym.make_vec("botyard/Maze-v0", ROWS, size=s, lidar_range=r) for s, r in settings]
    rng, resets, steps = np.random.default_rng(0), [], []
    for _ in range(3):
        resets.append([rate(lambda _, env=env: env.reset(seed=0), [None]) for env in envs])
    for _ in range(15):
        actions = rng.integers(WHEEL_CHOICES, size=(100, ROWS, 3)) * [1, 1, 0]
        steps.append([rate(env.step, actions) for env in envs])
    resets, steps = np.median(resets, axis=0), np.median(steps, axis=0)
    print("\n| Tiles | `lidar_range` | Steps/s | Resets/s |\n|---|--:|--:|--:|")
    for (size, reach), stepped, reset in zip(settings, steps, resets):
        print(f"| {size} × {size} | {reach:g} | {stepped:,.0f} | {reset:,.0f} |")
    return {"a step in 32 × 32 costs at most twice one in 8 × 8": steps[0] <= 2 * steps[1]}


def rate(call, arguments) -> float:
    start = time.process_time()
    for argument in arguments:
        call(argument)
    return ROWS * len(arguments) / (time.process_time() - start)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--mazes", type=int, default=2000, help="how many to check; 0 only times")
    count = parser.parse_args().mazes
    targets = (check_mazes(count) if count > 0 else {}) | time_sizes()
    for target in (target for target, is_met in targets.items() if not is_met):
        print(f"missed: {target}")
    return 0 if all(targets.values()) else 1


if __name__ == "__main__":
    sys.exit(main())
