"""Playing an Erebus controller from Python, as `botyard erebus run` does."""

import contextlib
import os
import sys
from collections.abc import Iterable
from pathlib import Path

from ...errors import unknown, whole_number
from .programs import prepare
from .report import RULES, Job, Result
from .robots import default_robot, read_robot
from .runner import Runner, find_worlds

PathLike = str | os.PathLike[str]


def plan_games(
    controller: PathLike,
    worlds: PathLike | Iterable[PathLike],
    robot: PathLike | None = None,
    rules: int | None = None,
    python: PathLike | None = None,
    seed: int = 0,
) -> list[Job]:
    """Check all that a run needs, build the controller if it is C++, and return a job a world."""
    if rules is not None and rules not in RULES:
        raise unknown("rules", rules, map(str, RULES))
    design = read_robot(Path(robot), rules) if robot else default_robot()
    requests = [worlds] if isinstance(worlds, str | os.PathLike) else worlds
    seed = whole_number("--seed", seed, 0, 2**63)
    found = find_worlds(map(os.fspath, requests), seed)
    for _, world in found:
        if not isinstance(world, int):
            world.require_whole()
    program = prepare(Path(controller), os.fspath(python) if python else None)
    return [
        Job(program, name, world, design, rules, seed=world if isinstance(world, int) else seed)
        for name, world in found
    ]


def count_workers(workers: int | None) -> int:
    return (os.cpu_count() or 1) if workers is None else whole_number("--workers", workers, 1, 1024)


def run_controller(
    controller: PathLike,
    worlds: PathLike | Iterable[PathLike],
    *,
    robot: PathLike | None = None,
    rules: int | None = None,
    python: PathLike | None = None,
    seed: int = 0,
    workers: int | None = None,
    timeout: float = 20.0,
) -> list[Result]:
    """Play a team's controller once in each world. What it prints goes to stderr.

    Args:
        controller: A Python script, a C++ source or a folder of them, or a built program.
        worlds: Files, bundled names, folders or `generated:N`.
        robot: A custom robot's JSON file.
        rules: The release of Erebus. By default, each world's file decides.
        python: The interpreter for a script, if not this one.
        seed: The seed of the first generated world, and of the sensors' noise in the others.
        workers: Games at once; one a core by default.
        timeout: Seconds allowed between two steps.
    """
    runner = Runner(timeout, lambda _: (sys.stderr.write, sys.stderr.write))
    games = plan_games(controller, worlds, robot, rules, python, seed)
    with contextlib.closing(runner.play_all(games, count_workers(workers))) as played:
        return [each.result for each in played]
