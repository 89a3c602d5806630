"""`botyard plot`."""

from pathlib import Path
from typing import Annotated

import typer

from ..arguments import Overwrite

RUNS_HELP = "A folder for each method: one run's, or one with a run for each seed."


def run(
    runs: Annotated[list[Path], typer.Argument(metavar="RUN...", help=RUNS_HELP)],
    out: Annotated[Path, typer.Option(help="A .png, .svg or .pdf file.")],
    metric: Annotated[
        str | None, typer.Option(help="A column of curve.csv; by default the held-out score.")
    ] = None,
    x: Annotated[str, typer.Option("--x", help="steps, or seconds for CPU time.")] = "steps",
    overwrite: Overwrite = False,
) -> None:
    """Draw learning curves, with 95% intervals over seeds."""
    from ...training import plot

    plot(runs, out, metric=metric, x=x, overwrite=overwrite)
    print(f"wrote {out}")
