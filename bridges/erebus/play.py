"""Playing an Erebus controller from Python, as `botyard erebus run` does."""

import contextlib
import dataclasses
import numbers
import os
import sys
from collections.abc import Generator, Iterable, Sequence
from pathlib import Path

from ...errors import BotyardError, brief, unknown, whole_number
from .cpp.build import excluded_sources
from .programs import is_script, prepare
from .report import RULES, Job, Result
from .review.outputs import Outputs
from .robots import Design, default_robot, read_robot
from .runner import Runner, find_worlds

PathLike = str | os.PathLike[str]
NO_OUTPUTS = Outputs()
MOST_LIDAR_NOISE_M = 0.1


def plan_games(
    entries: Sequence[tuple[PathLike, PathLike | None]],
    worlds: PathLike | Iterable[PathLike],
    rules: int | None = None,
    python: PathLike | None = None,
    seed: int = 0,
    lidar_noise: float = 0.0,
    exclude: PathLike | Iterable[PathLike] = (),
) -> list[list[Job]]:
    """Check all that a run needs, and build C++. Each controller and robot gets a job a world."""
    if rules is not None and rules not in RULES:
        raise unknown("rules", rules, map(str, RULES))
    designs = [read_robot(Path(robot), rules) if robot else default_robot() for _, robot in entries]
    _check_lidar_noise(lidar_noise, designs)
    seed = whole_number("--seed", seed, 0, 2**63)
    found = find_worlds(_listed(worlds), seed)
    if not found:
        raise BotyardError("there is no world to play; name at least one")
    for _, world in found:
        if not isinstance(world, int):
            world.require_whole()
    paths, plans = [Path(controller) for controller, _ in entries], []
    excluded = excluded_sources(paths, _listed(exclude))
    for path, design in zip(paths, designs):
        is_for_another = python and not is_script(path) and any(map(is_script, paths))
        interpreter = os.fspath(python) if python and not is_for_another else None
        program, jobs = prepare(path, interpreter, excluded), []
        for name, maze in found:
            own_seed = maze if isinstance(maze, int) else seed
            jobs.append(
                Job(program, name, maze, design, rules, seed=own_seed, lidar_noise_m=lidar_noise)
            )
        plans.append(jobs)
    return plans


def _listed(paths: PathLike | Iterable[PathLike]) -> list[str]:
    several = [paths] if isinstance(paths, str | os.PathLike) else paths
    return [os.fspath(path) for path in several]


def _check_lidar_noise(noise: float, designs: Sequence[Design]) -> None:
    if not isinstance(noise, numbers.Real) or not 0 <= noise <= MOST_LIDAR_NOISE_M:
        raise BotyardError(
            f"--lidar-noise is in metres, from 0 to {MOST_LIDAR_NOISE_M}, not {brief(noise)}"
        )
    if noise and not any(part.kind == "Lidar" for design in designs for part in design.parts):
        raise BotyardError("--lidar-noise has no effect, as the robot has no lidar; give --robot")


def with_debugging(
    games: Sequence[Job], workers: int | None, until: float | None, watch: bool
) -> tuple[list[Job], int]:
    """Return the games with what debugging needs, and how many of them to play at once."""
    if until is not None and not until > 0:
        raise BotyardError(f"--until must be above 0 seconds, not {brief(until)}")
    workers = count_workers(workers)
    workers = 1 if watch else min(workers, len(games))
    reads_input, jobs = workers == 1 and is_script(games[0].program.path), []
    for job in games:
        observers = list(job.observers)
        if watch:
            from .review.watch import Watcher

            observers.append(Watcher(f"{job.program.path.name} in {job.name}"))
        jobs.append(
            dataclasses.replace(
                job, observers=tuple(observers), until=until, reads_input=reads_input
            )
        )
    return jobs, workers


def play_games(
    games: Sequence[Job], runner: Runner, workers: int | None, outputs: Outputs = NO_OUTPUTS
) -> Generator[Result, None, None]:
    """Yield each game's result, and then write its files. Ctrl-C yields those that have begun."""
    files = outputs.for_games(games)
    games = [outputs.recording(job) for job in games]
    with contextlib.closing(runner.play_all(games, count_workers(workers))) as every:
        for index, played in every:
            yield played.result
            files[index].write(games[index], played)


def count_workers(workers: int | None) -> int:
    return (os.cpu_count() or 1) if workers is None else whole_number("--workers", workers, 1, 1024)


def run_controller(
    controller: PathLike,
    worlds: PathLike | Iterable[PathLike],
    *,
    robot: PathLike | None = None,
    rules: int | None = None,
    python: PathLike | None = None,
    exclude: PathLike | Iterable[PathLike] = (),
    seed: int = 0,
    lidar_noise: float = 0.0,
    workers: int | None = None,
    timeout: float = 20.0,
    until: float | None = None,
    watch: bool = False,
    video: PathLike | None = None,
    trace: PathLike | None = None,
    map_review: PathLike | None = None,
    overwrite: bool = False,
) -> list[Result]:
    """Play a team's controller once in each world. What it prints goes to stderr.

    Args:
        controller: A Python script, a C++ source or a folder of them, or a built program.
        worlds: Files, bundled names, folders or `generated:N`.
        robot: A custom robot's JSON file.
        rules: The release of Erebus. By default, each world's file decides.
        python: The interpreter for a script, if not this one.
        exclude: Files, subfolders or patterns to leave out of a C++ folder's build.
        seed: The seed of the first generated world, and of the sensors' noise in the others.
        lidar_noise: The standard deviation of each of a lidar's ranges, in metres.
        workers: Games at once; one a core by default.
        timeout: Seconds allowed between two steps.
        until: Stop each game at this many seconds of its clock.
        watch: Show each game in a window, with pause and step.
        video: A `.html` replay page, or a `.mp4`, `.gif` or `.png`, of each game.
        trace: A `.csv` of each game's poses and readings.
        map_review: A `.png` of each submitted map beside the answer.
        overwrite: Whether those files may replace old ones.
    """
    runner = Runner(timeout, lambda _: (sys.stderr.write, sys.stderr.write))
    (games,) = plan_games([(controller, robot)], worlds, rules, python, seed, lidar_noise, exclude)
    games, workers = with_debugging(games, workers, until, watch)
    page, table, picture = (Path(path) if path else None for path in (video, trace, map_review))
    results = []
    for result in play_games(games, runner, workers, Outputs(page, table, picture, overwrite)):
        results.append(result)
        if result.ending == "interrupted":
            print(result.standing(), file=sys.stderr)
    return results
