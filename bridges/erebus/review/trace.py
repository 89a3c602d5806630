"""A game's poses and readings as CSV."""

import csv
from collections.abc import Iterator, Sequence
from pathlib import Path

from ....envs.maze.state import TICK_MS
from .recorder import Step

MOTION = ("x", "z", "yaw", "speed", "turn_rate")


def write_trace(steps: Sequence[Step], path: Path) -> None:
    """Write a row for each step. A sensor's cells are empty while it is disabled."""
    sensors = dict.fromkeys(column for step in steps for column, _ in _readings(step))
    header = ["time", "game_seconds", "score", *MOTION, *sensors, "referee"]
    with path.open("w", encoding="utf-8", errors="replace", newline="") as file:
        writer = csv.DictWriter(file, header)
        writer.writeheader()
        for step in steps:
            clocks = {"time": step.ticks * TICK_MS / 1000, "game_seconds": step.game_seconds}
            numbers = [*clocks.items(), ("score", step.score), *zip(MOTION, step.motion)]
            row = {column: f"{number:z.7g}" for column, number in [*numbers, *_readings(step)]}
            writer.writerow(row | {"referee": "; ".join(step.calls)})


def _readings(step: Step) -> Iterator[tuple[str, float]]:
    """With the prefix, no device's name can be a spreadsheet's formula or another column."""
    for sensor, parts in step.readings.items():
        for part, number in parts.items():
            yield f"sensor.{sensor}.{part}" if part else f"sensor.{sensor}", number
