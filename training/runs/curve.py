"""The learning curve: as a table, as a picture, and for TensorBoard."""

import csv
import time
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter
from tensorboard.compat.proto.event_pb2 import Event  # type: ignore[import-untyped]
from tensorboard.summary.writer.record_writer import RecordWriter  # type: ignore[import-untyped]

from ...envs.core.records import Array
from ...registry import find_task, short_id
from ...stages.files import new_file
from ..evaluation.held_out import HELD_OUT, HELD_OUT_BASELINE
from .views import write_view

IMITATION_LOSS, PPO_FIGURE = "train/imitation_loss", "train/approx_kl"


class Curve:
    """A point for each rollout. The first column is the steps, and what is not known is NaN."""

    def __init__(self, env_id: str, columns: Sequence[str]) -> None:
        self.task, self.columns = find_task(env_id), [*columns, HELD_OUT, HELD_OUT_BASELINE]
        self._points: list[list[float]] = []
        self._times: list[float] = []  # of the points that TensorBoard has yet to get

    def add(self, point: dict[str, float]) -> None:
        self._points.append([point.get(name, np.nan) for name in self.columns])
        self._times.append(time.time())

    def table(self) -> Array:
        return np.array(self._points, float).reshape(-1, len(self.columns))

    def restore(self, table: Array) -> None:
        if table.ndim == 2 and table.shape[1] == self.columns.index(HELD_OUT):  # up to format 2
            table = np.pad(table, [(0, 0), (0, 2)], constant_values=np.nan)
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

    def _figure(self) -> Figure:
        figure, metric = Figure(figsize=(6.4, 3.6), layout="constrained"), self.task.main_metric
        axes, columns = figure.subplots(), dict(zip(self.columns, self.table().T))
        steps, is_scored = columns["steps"], np.isfinite(columns[HELD_OUT])
        axes.plot(steps, columns[metric], alpha=0.4, color="tab:blue", label="while training")
        axes.plot(steps[is_scored], columns[HELD_OUT][is_scored], "o-", label="held-out levels")
        if np.isfinite(level := np.fmax.reduce(columns[HELD_OUT_BASELINE])):
            axes.axhline(level, color="tab:green", linestyle="--", label="scripted")
        if IMITATION_LOSS in columns:
            is_copying = np.isfinite(columns[IMITATION_LOSS]) & np.isnan(columns[PPO_FIGURE])
            if end := steps[is_copying].max(initial=0):
                axes.axvspan(0, end, color="tab:orange", alpha=0.12, lw=0, label="imitating")
        axes.set(title=short_id(self.task.id), xlabel="samples", ylabel=metric)
        axes.set_xlim(0, steps[-1])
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
