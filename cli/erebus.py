"""`botyard erebus`."""

import contextlib
import dataclasses
import itertools
import json
import statistics
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from .arguments import AsJson, Overwrite
from .tables import print_table

if TYPE_CHECKING:
    from ..bridges.erebus.processes import Printer
    from ..bridges.erebus.report import Job, Result
    from ..bridges.erebus.review.compare import Comparison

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
Worlds = Annotated[list[str], typer.Option(help=WORLD_HELP)]
RobotFile = Annotated[Path | None, typer.Option(help="A custom robot's JSON file.")]
Rules = Annotated[int | None, typer.Option(help="23 to 27; by default, each world's own.")]
Python = Annotated[str | None, typer.Option(help="A Python, from 3.9 up, that has your libraries.")]
Workers = Annotated[int | None, typer.Option(help="Games at once; one a core if not given.")]
Seed = Annotated[int, typer.Option(help="The seed of the first generated world, and of noise.")]
LidarNoise = Annotated[float, typer.Option(help="Gaussian noise on a lidar's ranges, in metres.")]
Exclude = Annotated[
    list[str] | None,
    typer.Option(help="A file, subfolder or pattern to leave out of a C++ build. May be repeated."),
]
Timeout = Annotated[float, typer.Option(help="Seconds allowed between two steps.")]


@app.command()
def run(
    controller: Annotated[Path, typer.Argument(help=CONTROLLER_HELP)],
    world: Worlds,
    robot: RobotFile = None,
    rules: Rules = None,
    python: Python = None,
    exclude: Exclude = None,
    video: Annotated[
        Path | None, typer.Option(help="A .html replay, or a .mp4, .gif or .png, of each game.")
    ] = None,
    trace: Annotated[Path | None, typer.Option(help="A .csv of poses and readings.")] = None,
    map_review: Annotated[
        Path | None, typer.Option(help="A .png of the submitted map beside the answer.")
    ] = None,
    watch: Annotated[
        bool, typer.Option("--watch", help="Show the game live, with pause and step.")
    ] = False,
    until: Annotated[
        float | None, typer.Option(help="Stop at this many seconds of the game's clock.")
    ] = None,
    workers: Workers = None,
    seed: Seed = 0,
    lidar_noise: LidarNoise = 0.0,
    timeout: Timeout = 20.0,
    as_json: AsJson = False,
    overwrite: Overwrite = False,
) -> None:
    """Play a team's Python or C++ controller, unchanged, without Webots."""
    from ..bridges.erebus.play import plan_games, play_games, with_debugging
    from ..bridges.erebus.review.outputs import Outputs
    from ..bridges.erebus.runner import Runner

    (games,) = plan_games(
        [(controller, robot)], world, rules, python, seed, lidar_noise, exclude or ()
    )
    games, workers = with_debugging(games, workers, until, watch)
    many, outputs = len(games) > 1, Outputs(video, trace, map_review, overwrite)
    runner = Runner(timeout, lambda job: _printers(job, many, as_json))
    results: list[Result] = []
    try:
        with (
            contextlib.closing(play_games(games, runner, workers, outputs)) as played,
            _progress(many) as progress,
        ):
            task = progress.add_task("games", total=len(games))
            for result in played:
                results.append(result)
                _report(result, many, as_json)
                progress.advance(task)
    finally:  # after Ctrl-C too
        if results and not as_json:
            _summarise(controller, results)
    if any(result.failed for result in results):
        raise typer.Exit(1)


@app.command()
def compare(
    old: Annotated[Path, typer.Argument(help=CONTROLLER_HELP)],
    new: Annotated[Path, typer.Argument(help="The controller to judge against it.")],
    world: Worlds,
    robot: RobotFile = None,
    new_robot: Annotated[Path | None, typer.Option(help="NEW's robot, if it differs.")] = None,
    rules: Rules = None,
    python: Python = None,
    exclude: Exclude = None,
    repeats: Annotated[int, typer.Option(help="Games in each world, each with new noise.")] = 1,
    fail_under: Annotated[
        float | None,
        typer.Option(help="Exit with 1 if the mean score's change is under this, such as 0 or -5."),
    ] = None,
    workers: Workers = None,
    seed: Seed = 0,
    lidar_noise: LidarNoise = 0.0,
    timeout: Timeout = 20.0,
    as_json: AsJson = False,
) -> None:
    """Play two controllers on the same worlds and noise, and show what got better or worse."""
    from ..bridges.erebus.review.compare import compare_controllers

    with _progress(True) as bar:
        task = bar.add_task("games", total=None)
        comparison = compare_controllers(
            old,
            new,
            world,
            robot=robot,
            new_robot=new_robot,
            rules=rules,
            python=python,
            exclude=exclude or (),
            seed=seed,
            lidar_noise=lidar_noise,
            repeats=repeats,
            fail_under=fail_under,
            workers=workers,
            timeout=timeout,
            progress=lambda done, total: bar.update(task, completed=done, total=total),
        )
    if as_json:
        print(json.dumps(comparison))
    else:
        _show_comparison(f"From {old} to {new}", comparison)
    for side, failures in ((old, comparison["old_failures"]), (new, comparison["new_failures"])):
        for failure in failures:
            print(f"botyard: {side} in {failure}", file=sys.stderr)
    if not comparison["passed"]:
        change = comparison["metrics"]["score"]["change"]
        cause = f"changed the mean score by {change:+.2f}, under {fail_under or 0:+g}"
        cause = "did not finish every game" if comparison["new_failures"] else cause
        print(f"botyard: {new} {cause}", file=sys.stderr)
        raise typer.Exit(1)


@app.command()
def flags(
    include: Annotated[bool, typer.Option("--include", help="Only the headers' folder.")] = False,
) -> None:
    """Print the compiler flags with which a Makefile or CMake builds a controller for botyard."""
    from ..bridges.erebus.cpp.build import INCLUDE, cpp_flags, join_words

    print(INCLUDE if include else join_words(cpp_flags()))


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
    from ..bridges.erebus.report import explain_loss

    if as_json:
        print(json.dumps(dataclasses.asdict(result)), flush=True)
    elif not many:
        for _, same in itertools.groupby(result.log, lambda line: line.partition(" ")[2]):
            first, *repeats = same
            for line in (
                [first, *repeats] if len(repeats) < 5 else [f"{first} (and {len(repeats)} more)"]
            ):
                print(line)
        if result.map_review and result.map_review["size"]:
            print(f"Map review: {result.map_review['size']}")
        if result.losses:
            losses = [[f"{loss['points']:.2f}", explain_loss(loss)] for loss in result.losses]
            print()
            print_table("Points lost", ["points", "cause"], losses)
            print()
    if result.message:
        print(f"botyard: {result.standing()}", file=sys.stderr)


def _summarise(controller: Path, results: list["Result"]) -> None:
    rows = [
        [
            each.world,
            *(format(getattr(each, key), form) for key, form in COLUMNS.items()),
            each.ending,
        ]
        for each in results
    ]
    whole = [each for each in results if each.ending != "interrupted"]
    if len(whole) > 1:
        means = (statistics.fmean(getattr(each, key) for each in whole) for key in COLUMNS)
        rows.append(["mean", *map(format, means, COLUMNS.values()), ""])
    header = ["world", "score", "tokens", "map", "exit", "LoP", "game s", "wall s", "ending"]
    for pictures in dict.fromkeys(each.token_pictures for each in results):
        worlds = [each.world for each in results if each.token_pictures == pictures]
        some = f" in {len(worlds)} of {len(results)} worlds, such as {worlds[0]}"
        print(f"Token pictures{some if len(worlds) < len(results) else ''}: {pictures}")
    print_table(controller.name, header, rows)


def _show_comparison(title: str, comparison: "Comparison") -> None:
    rows = []
    for name, metric in comparison["metrics"].items():
        form = "z.3f" if name != "score" else "z.2f"
        signed = f"+{form}"
        interval = " to ".join(format(end, signed) for end in metric["ci95"] or ())
        means = format(metric["old"], form), format(metric["new"], form)
        rows.append(
            [name, *means, format(metric["change"], signed), interval or "needs more games"]
        )
    print_table(title, ["mean", "old", "new", "change", "95% interval"], rows)
    worse = [
        [each["world"], f"{each['old']:.2f}", f"{each['new']:.2f}", each["cause"]]
        for each in comparison["worse"]
    ]
    heading = f"Worlds that got worse: {len(worse)} of {comparison['worlds']}"
    print()
    if worse:
        print_table(heading, ["world", "old", "new", "largest new loss"], worse)
    else:
        print(heading)
