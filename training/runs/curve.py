"""The learning curve: as a table, as a picture, and for TensorBoard."""

import csv
import time
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter
from tensorboard.compat.proto.event_pb2 import Event  # type: ignore[import-untyped]
from tensorboard.summary.writer.record_writer import RecordWriter  # type: ignore[import-untyped]

from ...envs.core.records import Array
from ...registry import find_task, short_id
from ...stages.files import new_file
from ..evaluation.evaluate import compare
from ..evaluation.setup import quick_episodes
from .views import write_view

IMITATION_LOSS = "train/imitation_loss"
LEVELS = {"scripted": "tab:green", "random": "tab:gray"}


class Curve:
    """A point for each rollout. The first column is the steps, and what is not known is NaN."""

    def __init__(self, env_id: str, options: dict[str, Any], columns: Sequence[str]) -> None:
        self.task, self.options, self.columns = find_task(env_id), options, list(columns)
        self._points: list[list[float]] = []
        self._times: list[float] = []  # of the points that TensorBoard has yet to get

    def add(self, point: dict[str, float]) -> None:
        self._points.append([point.get(name, np.nan) for name in self.columns])
        self._times.append(time.time())

    def table(self) -> Array:
        return np.array(self._points, float).reshape(-1, len(self.columns))

    def restore(self, table: Array) -> None:
        if table.shape[1:] != (len(self.columns),) or not np.isfinite(table[:, 0]).all():
            raise ValueError("its curve is not this run's")
        self._points = table.astype(float).tolist()

    def write(self, folder: Path) -> None:
        self._write_events(folder / "tensorboard")
        write_view(folder / "curve.csv", self._write_table)

    def _write_table(self, path: Path) -> None:
        with (
            new_file(path, overwrite=True) as scratch,
            scratch.open("w", encoding="utf-8", newline="") as file,
        ):
            writer = csv.writer(file)
            writer.writerow(self.columns)
            for steps, *values in self._points:
                writer.writerow([int(steps), *("" if np.isnan(v) else f"{v:.6g}" for v in values)])

    def draw(self, path: Path) -> None:
        figure = self._figure()
        with new_file(path, overwrite=True) as scratch:
            figure.savefig(scratch, dpi=120)

    @cached_property
    def levels(self) -> dict[str, float]:
        """The main metric of the baselines, under the options of training."""
        task, episodes = self.task, quick_episodes(self.task.id, self.options)
        names = [name for name in LEVELS if name != "scripted" or task.scripted]
        reports = dict(zip(names, compare(task.id, names, episodes, **self.options)))
        return {name: r["metrics"][task.main_metric]["mean"] for name, r in reports.items()}

    def _figure(self) -> Figure:
        figure, metric = Figure(figsize=(6.4, 3.6), layout="constrained"), self.task.main_metric
        axes, table = figure.subplots(), self.table()
        axes.plot(table[:, 0], table[:, self.columns.index(metric)], label="learner")
        for name, level in self.levels.items():
            axes.axhline(level, color=LEVELS[name], linestyle="--", label=name)
        imitated = table[:, [name == IMITATION_LOSS for name in self.columns]]
        if end := table[np.isfinite(imitated).any(axis=1), 0].max(initial=0):
            axes.axvspan(0, end, color="tab:orange", alpha=0.12, linewidth=0, label="imitating")
        axes.set(title=short_id(self.task.id), xlabel="steps", ylabel=f"{metric} while training")
        axes.set_xlim(0, table[-1, 0])
        axes.xaxis.set_major_formatter(EngFormatter(sep=""))
        axes.grid(alpha=0.3)
        axes.legend()
        return figure

    def _write_events(self, folder: Path) -> None:
        """A whole new file each time: TensorBoard's own writer appends, from another thread."""
        if not self._times:
            return
        points = self._points[-len(self._times) :]
        path = folder / f"events.out.tfevents.{int(points[0][0]):012d}.botyard"
        with new_file(path, overwrite=True) as scratch, scratch.open("wb") as file:
            writer = RecordWriter(file)
            for (steps, *values), moment in zip(points, self._times):
                event = Event(wall_time=moment, step=int(steps))
                for name, value in zip(self.columns[1:], values):
                    if not np.isnan(value):
                        tag = name if "/" in name or name == "seconds" else f"episode/{name}"
                        event.summary.value.add(tag=tag, simple_value=value)
                writer.write(event.SerializeToString())
        self._times.clear()
