"""The learning curves of several methods in one picture, with intervals over their seeds."""

import contextlib
import csv
import io
import os
from collections.abc import Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ...envs.core.records import Array
from ...envs.core.statistics import interval_over_runs
from ...errors import BotyardError, brief, unknown
from ...policies.run_folder import read_run, runs_in
from ...registry import TASKS, short_id
from ...stages.files import new_file, read_text
from ..evaluation.held_out import HELD_OUT, HELD_OUT_BASELINE
from ..evaluation.suite_plot import require_plot
from .views import spare_of

POINTS = 200  # along each method's line
X_LABELS = {"steps": "samples", "seconds": "CPU seconds"}
Folder = str | os.PathLike[str]


class Line(NamedTuple):
    """A method's mean over its runs, as far as all of them go, and its 95% interval."""

    x: Array
    mean: Array
    low: Array
    high: Array


def plot(
    runs: Folder | Sequence[Folder] | Mapping[str, Folder | Sequence[Folder]],
    out: Folder,
    *,
    metric: str | None = None,
    x: str = "steps",
    overwrite: bool = False,
) -> None:
    """Draw the learning curves of some runs. A method with several seeds gets a 95% interval.

    Args:
        runs: A folder for each method: one run's, or one with a run for each seed. A dict gives
            each method a name, and may list its runs.
        out: A `.png`, `.svg` or `.pdf` file.
        metric: A column of `curve.csv`. By default it draws the task's main metric on held-out
            levels, with the level of `scripted`.
        x: "steps", or "seconds" for CPU time.
        overwrite: Replace the file if it exists.
    """
    if x not in X_LABELS:
        raise unknown("x axis", x, X_LABELS)
    require_plot(out := Path(os.path.expanduser(out)), overwrite)  # noqa: PTH111
    methods = _methods(runs)
    ids = sorted({read_run(folder)["env"] for folders in methods.values() for folder in folders})
    main_metrics = {TASKS[name].main_metric if name in TASKS else "return" for name in ids}
    if metric is None and len(main_metrics) > 1:
        raise BotyardError(f"{' and '.join(ids)} are ranked by different metrics; name one to plot")
    title = f"{metric} while training"
    if metric is None and not all(map(_has_held_out, chain(*methods.values()))):
        metric = main_metrics.pop()
        title = f"{metric} while training, each on its own levels"
    elif metric is None or metric == HELD_OUT:
        metric, title = HELD_OUT, f"{' or '.join(sorted(main_metrics))} on held-out levels"
    lines = {name: pooled_line(folders, x, metric) for name, folders in methods.items()}

    from matplotlib.figure import Figure
    from matplotlib.ticker import EngFormatter

    figure = Figure(figsize=(7, 4), layout="constrained")
    axes, marks = figure.subplots(), []
    for name, line in lines.items():
        marks += axes.plot(line.x, line.mean, marker="o" if np.ptp(line.x) == 0 else "")
        if len(methods[name]) > 1:
            axes.fill_between(
                line.x, line.low, line.high, color=marks[-1].get_color(), alpha=0.2, lw=0
            )
    labels = [_label(name, folders) for name, folders in methods.items()]
    levels = _baseline_levels(methods) if metric == HELD_OUT else {}
    for level, names in levels.items():
        color = marks[list(lines).index(names[0])].get_color() if len(levels) > 1 else "black"
        marks.append(axes.axhline(level, color=color, linestyle="--", linewidth=1))
        labels.append("scripted" + f", on the levels of {', '.join(names)}" * (len(levels) > 1))
    for text in axes.legend(marks, labels).get_texts():
        text.set_parse_math(False)
    axes.set_title(", ".join(map(short_id, ids)), parse_math=False)
    axes.set_ylabel(title, parse_math=False)
    axes.set(xlabel=X_LABELS[x], xlim=(0, None))
    if x == "steps":
        axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    axes.grid(alpha=0.3)
    with new_file(out, overwrite) as scratch:
        figure.savefig(scratch, dpi=120)


def _has_held_out(folder: Path) -> bool:
    """A sweep's trials have no such scores, nor have the runs of release 0.2."""
    try:
        return _read_curve(_curve_file(folder), "steps", HELD_OUT).size > 0
    except BotyardError:
        return False


def _baseline_levels(methods: dict[str, list[Path]]) -> dict[float, list[str]]:
    """Group the methods by the score of `scripted`, which differs where their options do."""
    levels: dict[float, list[str]] = {}
    for name, (folder, *_) in methods.items():
        with contextlib.suppress(BotyardError):  # its task has no baseline
            level = _read_curve(_curve_file(folder), "steps", HELD_OUT_BASELINE)[1, -1]
            levels.setdefault(level, []).append(name)
    return levels


def _label(name: str, folders: Sequence[Path]) -> str:
    """A run may be plotted while it trains, but must not pass for a whole one."""
    unfinished = sum("result" not in read_run(folder) for folder in folders)
    if len(folders) == 1:
        return name + " (unfinished)" * unfinished
    return f"{name} ({len(folders)} seeds{f', {unfinished} unfinished' * bool(unfinished)}, 95%)"


def _methods(runs: Any) -> dict[str, list[Path]]:
    if not isinstance(runs, Mapping):
        runs = {str(each): each for each in (runs if isinstance(runs, list | tuple) else [runs])}
    methods = {str(name): _folders(given) for name, given in runs.items()}
    if not methods or not all(methods.values()):
        raise BotyardError(f"runs must name one or more run folders, not {brief(runs)}")
    return methods


def _folders(given: Any) -> list[Path]:
    if isinstance(given, list | tuple):
        return [folder for each in given for folder in _folders(each)]
    if not isinstance(given, str | os.PathLike):
        raise BotyardError(f"a run must be a folder, not {brief(given)}")
    return runs_in(Path(os.path.expanduser(given)))  # noqa: PTH111


def pooled_line(folders: Sequence[Path], x: str, metric: str) -> Line:
    curves = [_read_curve(_curve_file(folder), x, metric) for folder in folders]
    first, last = max(xs[0] for xs, _ in curves), min(xs[-1] for xs, _ in curves)
    if first > last:
        raise BotyardError(f"the curves of {', '.join(map(str, folders))} have no {x} in common")
    places = np.linspace(first, last, POINTS)
    values = np.array([np.interp(places, xs, ys) for xs, ys in curves])
    return Line(places, values.mean(axis=0), *interval_over_runs(values))


def _curve_file(folder: Path) -> Path:
    """A curve only grows, so if `curve.csv` has a spare, the longer of the two is the newer."""
    path = folder / "curve.csv"
    found = [each for each in (path, spare_of(path)) if each.is_file()]
    return max(found, key=os.path.getsize, default=path)


def _read_curve(path: Path, x: str, metric: str) -> Array:
    """Return two columns, without the rows in which one is blank."""
    header, _, rows = read_text(path).lstrip().partition("\n")
    reader, points = csv.DictReader(io.StringIO(rows)), []
    try:
        dialect = csv.Sniffer().sniff(header, delimiters=",;\t")  # a spreadsheet may have saved it
        names = [name.strip().lower() for name in next(csv.reader([header], dialect))]
        for name in (name for name in (x, metric) if name.lower() not in names):
            raise BotyardError(f"{path}: {unknown('column', name, names)}")
        for row in (reader := csv.DictReader(io.StringIO(rows), names, dialect=dialect)):
            if all(cells := [(row[name.lower()] or "").strip() for name in (x, metric)]):
                points.append([float(cell) for cell in cells])
    except BotyardError:
        raise
    except (ValueError, csv.Error) as error:
        raise BotyardError(f"{path}, line {reader.line_num + 1}: {error}") from None
    if not points:
        raise BotyardError(f"{path}: no point has both {x} and {metric} yet")
    return np.array(sorted(points)).T
