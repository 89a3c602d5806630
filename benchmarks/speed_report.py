"""The tables and the chart that `speed.py` makes."""

import platform
import re
from collections.abc import Iterable
from importlib import metadata
from pathlib import Path
from typing import NamedTuple

from botyard.stages.files import new_file

DOCS = Path(__file__).resolve().parents[1] / "docs"
START, END = "<!-- figures -->", "<!-- end of figures -->"


class Row(NamedTuple):
    name: str
    figures: tuple[str, ...]
    ratio: float
    target: float | None = None
    is_ceiling: bool = False

    @property
    def is_missed(self) -> bool:
        if self.target is None:
            return False
        return self.ratio > self.target if self.is_ceiling else self.ratio < self.target

    def line(self) -> str:
        target = f"{'≤ ' * self.is_ceiling}{self.target:g}×" if self.target else ""
        ratio = f"{self.ratio:,.{2 if self.ratio < 10 else 1}f}×"
        cells = (self.name, *self.figures, ratio, target + ", **missed**" * self.is_missed)
        return f"| {' | '.join(cells)} |"


def heading(columns: str) -> str:
    return f"| {columns} | Ratio | Target |\n|---|{'--:|' * (columns.count('|') + 2)}"


def print_table(columns: str, rows: Iterable[Row]) -> list[Row]:
    print(f"\n{heading(columns)}", flush=True)
    printed = []
    for row in rows:
        print(row.line(), flush=True)
        printed.append(row)
    return printed


def write_docs(tables: dict[str, list[Row]]) -> None:
    page = DOCS / "benchmarks.md"
    before, _, rest = page.read_text(encoding="utf-8").partition(START)
    blocks = ["\n".join([heading(title), *map(Row.line, rows)]) for title, rows in tables.items()]
    text = "\n\n".join([before + START, machine(), *blocks, END + rest.partition(END)[2]])
    with new_file(page, overwrite=True) as path:
        path.write_text(text, encoding="utf-8")
    steps, frames, *_ = tables.values()
    with new_file(DOCS / "images" / "speed.png", overwrite=True) as path:
        draw_chart([*steps, *frames], path)


def machine() -> str:
    info = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.*)", info.read_text() if info.exists() else "")
    versions = (f"{name} {metadata.version(name)}" for name in ("Numba", "NumPy"))
    processor = named[1] if named else platform.processor()
    return f"On {processor}, with Python {platform.python_version()}, {' and '.join(versions)}:"


def draw_chart(rows: list[Row], path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(9, 0.36 * len(rows) + 1.1), layout="constrained")
    axes, places = figure.subplots(), range(len(rows))
    ours = [re.sub(r"`| × \d+(,\d{3})*|, agent-steps", "", row.name) for row in rows]
    labels = [f"{name}  vs  {row.figures[1].split('`')[1]}" for name, row in zip(ours, rows)]
    axes.barh(places, [row.ratio - 1 for row in rows], 0.6, left=1, color="#4c8bd9")
    axes.scatter([row.target for row in rows], places, 220, "#222", "|", label="target", zorder=3)
    for place, row in zip(places, rows):
        axes.text(1.1 * max(row.ratio, row.target), place, f"{row.ratio:.1f}×", va="center")
    axes.set(xscale="log", xlim=(1, 3 * max(row.ratio for row in rows)))
    axes.set_xlabel("times as fast as the peer, on one core")
    axes.xaxis.set_major_formatter("{x:g}×")
    axes.set_yticks(places, labels)
    axes.invert_yaxis()
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False, loc="upper right")
    figure.savefig(path, format="png", dpi=100)
