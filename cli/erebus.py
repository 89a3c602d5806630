"""`botyard erebus`."""

import contextlib
import dataclasses
import itertools
import json
import shlex
import statistics
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from .arguments import AsJson, Overwrite
from .tables import print_table

if TYPE_CHECKING:
    from ..bridges.erebus.processes import Printer
    from ..bridges.erebus.report import Job, Result

app = typer.Typer(help="Run controllers written for the Erebus simulator.")
COLUMNS = {
    "score": ".2f",
    "tokens_found": ".2f",
    "map_correctness": ".4f",
    "exit_bonus": ".2g",
    "lack_of_progress": ".4g",
    "game_seconds": ".1f",
    "wall_seconds": ".2f",
}
CONTROLLER_HELP = "A Python script, a C++ source or a folder of them, or a built program."
WORLD_HELP = "A .wbt or text file, a bundled name, a folder, or generated:N. May be repeated."


@app.command()
def run(
    controller: Annotated[Path, typer.Argument(help=CONTROLLER_HELP)],
    world: Annotated[list[str], typer.Option(help=WORLD_HELP)],
    robot: Annotated[Path | None, typer.Option(help="A custom robot's JSON file.")] = None,
    rules: Annotated[
        int | None, typer.Option(help="23, 25, 26 or 27; by default, each world's own.")
    ] = None,
    python: Annotated[
        str | None, typer.Option(help="A Python, from 3.9 up, that has your libraries.")
    ] = None,
    video: Annotated[Path | None, typer.Option(help="A .mp4, .gif or .png of each game.")] = None,
    workers: Annotated[
        int | None, typer.Option(help="Games at once; one a core if not given.")
    ] = None,
    seed: Annotated[
        int, typer.Option(help="The seed of the first generated world, and of noise.")
    ] = 0,
    timeout: Annotated[float, typer.Option(help="Seconds allowed between two steps.")] = 20.0,
    as_json: AsJson = False,
    overwrite: Overwrite = False,
) -> None:
    """Play a team's Python or C++ controller, unchanged, without Webots."""
    from ..bridges.erebus.play import count_workers, plan_games
    from ..bridges.erebus.runner import Runner

    workers = count_workers(workers)
    games = plan_games(controller, world, robot, rules, python, seed)
    games = [dataclasses.replace(game, recorded=bool(video)) for game in games]
    videos = _video_paths(video, games, overwrite) if video else []
    many = len(games) > 1
    runner = Runner(timeout, lambda job: _printers(job, many, as_json))
    results: list[Result] = []
    with (
        contextlib.closing(runner.play_all(games, workers)) as played,
        _progress(many) as progress,
    ):
        task = progress.add_task("games", total=len(games))
        for index, (result, moves, *_) in enumerate(played):
            results.append(result)
            _report(result, many, as_json)
            if videos:
                _film(games[index], moves, videos[index], overwrite)
            progress.advance(task)
    if not as_json:
        _summarise(controller, results)
    if any(result.failed for result in results):
        raise typer.Exit(1)


@app.command()
def flags(
    include: Annotated[bool, typer.Option("--include", help="Only the headers' folder.")] = False,
) -> None:
    """Print the compiler flags with which a Makefile or CMake builds a controller for botyard."""
    from ..bridges.erebus.cpp.build import INCLUDE, cpp_flags

    print(INCLUDE if include else shlex.join(cpp_flags()))


def _progress(wanted: bool) -> Progress:
    console = Console(stderr=True)
    return Progress(
        *Progress.get_default_columns(),
        MofNCompleteColumn(),
        console=console,
        transient=True,
        redirect_stdout=sys.stdout.isatty(),
        disable=not (wanted and console.is_terminal),
    )


def _printers(job: "Job", many: bool, as_json: bool) -> tuple["Printer", "Printer"]:
    def show(text: str, is_error: bool) -> None:
        if many:
            text = "".join(f"[{job.name}] {line}\n" for line in text.splitlines())
        print(text, end="", file=sys.stderr if is_error or as_json else sys.stdout, flush=True)

    return lambda text: show(text, False), lambda text: show(text, True)


def _report(result: "Result", many: bool, as_json: bool) -> None:
    if as_json:
        print(json.dumps(dataclasses.asdict(result)), flush=True)
    elif not many:
        for _, same in itertools.groupby(result.log, lambda line: line.partition(" ")[2]):
            first, *repeats = same
            for line in (
                [first, *repeats] if len(repeats) < 5 else [f"{first} (and {len(repeats)} more)"]
            ):
                print(line)
    if result.message:
        standing = f"score {result.score:g} after {result.game_seconds:.1f} s"
        print(f"botyard: {result.world}: {result.message} ({standing})", file=sys.stderr)


def _summarise(controller: Path, results: list["Result"]) -> None:
    rows = [
        [
            each.world,
            *(format(getattr(each, key), form) for key, form in COLUMNS.items()),
            each.ending,
        ]
        for each in results
    ]
    if len(results) > 1:
        means = (statistics.fmean(getattr(each, key) for each in results) for key in COLUMNS)
        rows.append(["mean", *map(format, means, COLUMNS.values()), ""])
    header = ["world", "score", "tokens", "map", "exit", "LoP", "game s", "wall s", "ending"]
    print_table(controller.name, header, rows)


def _video_paths(video: Path, games: list["Job"], overwrite: bool) -> list[Path]:
    """With several worlds, each file is numbered and named after its world."""
    from ..envs.core.render.video import write_video

    paths = [
        video.with_name(f"{video.stem}-{number}-{Path(game.name).stem}{video.suffix}")
        for number, game in enumerate(games if len(games) > 1 and video.name else [], 1)
    ]
    for path in paths or [video]:
        with contextlib.suppress(Rehearsed):  # so that a mistake is found before any game
            write_video(_no_frames(), path, 1, overwrite)
    return paths or [video]


class Rehearsed(Exception):
    """A video's writer has got as far as asking for a frame."""


def _no_frames() -> Iterator[Any]:
    yield from ()
    raise Rehearsed


def _film(job: "Job", moves: bytes, path: Path, overwrite: bool) -> None:
    from ..bridges.erebus.video import FPS, replay
    from ..envs.core.render.video import write_video

    write_video(replay(job, moves), path, FPS, overwrite)
    print(f"wrote {path}", file=sys.stderr)
