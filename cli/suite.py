"""`botyard suite`."""

import contextlib
import json
import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from ..wording import own_changes, shared_changes, with_changes, with_interval
from .arguments import (
    POLICY_HELP,
    Address,
    AsJson,
    Overwrite,
    Sample,
    Settings,
    Workers,
    parse_settings,
)
from .tables import print_table


def run(
    policies: Annotated[
        list[str],
        typer.Option(
            "--policy", help=f"{POLICY_HELP} {{id}} stands for the task. May be repeated."
        ),
    ],
    tasks: Annotated[
        list[str] | None, typer.Option("--task", help="Play only this id. May be repeated.")
    ] = None,
    episodes: Annotated[int, typer.Option(help="Held-out levels of each task.")] = 100,
    plot: Annotated[Path | None, typer.Option(help="Draw the scores: .png, .svg or .pdf.")] = None,
    overwrite: Overwrite = False,
    sample: Sample = False,
    settings: Settings = None,
    workers: Workers = None,
    address: Address = None,
    as_json: AsJson = False,
) -> None:
    """Score policies on the suite's held-out levels: 0 is random or idle, and 1 is scripted."""
    from ..training.evaluation.suite import SuitePlan
    from ..training.evaluation.suite_plot import plot_suite, require_plot

    if plot is not None:
        require_plot(plot.expanduser(), overwrite)
    with contextlib.redirect_stdout(sys.stderr if as_json else sys.stdout):  # a policy may print
        plan = SuitePlan(policies, episodes, tasks or None, not sample, parse_settings(settings))
        reports = plan.run(workers, address)
    if as_json:
        print(*map(json.dumps, reports), sep="\n")
    else:
        print_scores(reports)
    if plot is not None:
        plot_suite(reports, plot, overwrite=overwrite)


def print_scores(reports: list[Any]) -> None:
    first = reports[0]
    rows = [
        (name, task["metric"], *(with_interval(r["tasks"][name]["score"]) for r in reports))
        for name, task in first["tasks"].items()
    ]
    rows.append(("IQM", "", *(with_interval(report["iqm"]) for report in reports)))
    title = (
        f"Normalised scores [95%] on {first['episodes']:,} levels from seed {first['seed']:,}: "
        "0 is random or idle, 1 is scripted"
    )
    print_table(title, ("task", "metric", *(report["policy"] for report in reports)), rows)
    for name in first["tasks"]:
        played = [report["tasks"][name]["report"] for report in reports]
        if shared := shared_changes(played):
            print(with_changes(f"{name} is played", shared))
        for line in own_changes(played):
            print(f"On {name}, {line}")
