"""The tables and the chart that `speed.py` makes."""

import platform
import re
from collections.abc import Iterable
from importlib import metadata
from pathlib import Path
from typing import NamedTuple

from botyard.stages.files import new_file

DOCS = Path(__file__).resolve().parents[1] / "docs"
PAGE = DOCS / "benchmarks.md"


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
        ratio = f"{self.ratio:,.{2 if self.ratio < 10 else 1}f}×"
        return f"| {' | '.join((self.name, *self.figures, ratio))} |"

    def verdict(self) -> str:
        """How the row stands to its target, for the terminal."""
        if self.target is None:
            return ""
        bound = "at most" if self.is_ceiling else "at least"
        return f" target: {bound} {self.target:g}×, {'MISSED' if self.is_missed else 'met'}"


class Table(NamedTuple):
    columns: str
    rows: list[Row]

    def heading(self) -> str:
        return f"| {self.columns} | Ratio |\n|---|{'--:|' * (self.columns.count('|') + 1)}"

    def markdown(self) -> str:
        return "\n".join([self.heading(), *map(Row.line, self.rows)])


def print_table(columns: str, rows: Iterable[Row]) -> Table:
    """Print each row as soon as it is measured."""
    table = Table(columns, [])
    for row in rows:
        if not table.rows:
            print(f"\n{table.heading()}")
        print(row.line() + row.verdict(), flush=True)
        table.rows.append(row)
    return table


def write_docs(tables: dict[str, Table]) -> None:
    """Replace what stands between `<!-- part -->` and `<!-- end -->`, for each part measured."""
    text = PAGE.read_text(encoding="utf-8")
    blocks = {"machine": machine()} | {part: table.markdown() for part, table in tables.items()}
    for part, block in blocks.items():
        start, end = f"<!-- {part} -->", "<!-- end -->"
        before, rest = text.split(start)
        text = "\n\n".join([before + start, block, rest[rest.index(end) :]])
    with new_file(PAGE, overwrite=True) as path:
        path.write_text(text, encoding="utf-8")
    if "peers" in tables:
        with new_file(DOCS / "images" / "speed.png", overwrite=True) as path:
            draw_chart(tables["peers"].rows, path)


def is_from_this_machine() -> bool:
    return machine() in PAGE.read_text(encoding="utf-8")


def machine() -> str:
    info = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.*)", info.read_text() if info.exists() else "")
    versions = (f"{name} {metadata.version(name)}" for name in ("Numba", "NumPy"))
    processor = named[1] if named else platform.processor()
    return f"On {processor}, with Python {platform.python_version()}, {' and '.join(versions)}."


def draw_chart(rows: list[Row], path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(9, 0.36 * len(rows) + 1.1), layout="constrained")
    axes, places = figure.subplots(), range(len(rows))
    ours = [re.sub(r"`| × \d+(,\d{3})*|, agent-steps", "", row.name) for row in rows]
    labels = [f"{name}  vs  {row.figures[1].split('`')[1]}" for name, row in zip(ours, rows)]
    axes.barh(places, [row.ratio - 1 for row in rows], 0.6, left=1, color="#4c8bd9")
    for place, row in zip(places, rows):
        axes.text(1.1 * max(row.ratio, 1), place, f"{row.ratio:.1f}×", va="center")
    ratios = [row.ratio for row in rows]
    axes.set(xscale="log", xlim=(min(1, *ratios), 3 * max(ratios)))
    axes.set_xlabel("times as fast as the peer, on one core")
    axes.xaxis.set_major_formatter("{x:g}×")
    axes.set_yticks(places, labels)
    axes.invert_yaxis()
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, format="png", dpi=100)
