"""A picture of the suite's scores."""

import os
from collections.abc import Sequence
from pathlib import Path

from ...errors import BotyardError, import_extra
from ...stages.files import new_file, require_room
from .suite import SuiteReport

SUFFIXES = (".png", ".svg", ".pdf")


def require_plot(path: Path, overwrite: bool) -> None:
    """Refuse what `plot_suite` would refuse, before any episode is played."""
    if path.suffix.lower() not in SUFFIXES:
        raise BotyardError(f"{path}: a plot's name must end in one of {', '.join(SUFFIXES)}")
    require_room(path, overwrite)
    import_extra("matplotlib", "plot")


def plot_suite(
    reports: SuiteReport | Sequence[SuiteReport],
    path: str | os.PathLike[str],
    *,
    overwrite: bool = False,
) -> None:
    """Draw each task's score and the interquartile mean, with their intervals.

    Args:
        reports: What `suite` returned, or a list with that for each method.
        path: A `.png`, `.svg` or `.pdf` file.
        overwrite: Replace the file if it exists.
    """
    require_plot(path := Path(path).expanduser(), overwrite)
    from matplotlib.figure import Figure

    methods = list(reports) if isinstance(reports, Sequence) else [reports]
    names = [*dict.fromkeys(name for report in methods for name in report["tasks"]), "IQM"]
    height = 1.4 + len(names) * (0.25 + 0.1 * len(methods))
    figure = Figure(figsize=(7, height), layout="constrained")
    axes, marks = figure.subplots(), []
    for place, report in enumerate(methods):
        scores = {name: task["score"] for name, task in report["tasks"].items()}
        scores["IQM"] = report["iqm"]
        shift = 0.6 * ((place + 0.5) / len(methods) - 0.5)
        rows = [names.index(name) + shift for name in scores]
        lows, highs = zip(*(score["ci95"] for score in scores.values()))
        axes.hlines(rows, lows, highs, color=f"C{place}")
        marks += axes.plot([score["mean"] for score in scores.values()], rows, f"oC{place}")
    for end in (0, 1):
        axes.axvline(end, color="gray", linestyle=":", zorder=0)
    axes.axhline(len(names) - 1.5, color="lightgray")
    axes.set_yticks(range(len(names)), names)
    axes.set_ylim(len(names) - 0.5, -0.5)
    axes.set_xlabel("Normalised score and 95% interval (0: random or idle, 1: scripted)")
    labels = [report["policy"].replace("$", r"\$") for report in methods]  # not formulas
    figure.legend(marks, labels, loc="outside upper center", ncols=min(len(methods), 3))
    with new_file(path, overwrite) as scratch:
        figure.savefig(scratch, dpi=150)
