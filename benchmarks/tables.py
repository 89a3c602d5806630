"""What both commands share: tables of rows, choosing rows by name, printing, and the manual."""

import argparse
import re
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator
from fnmatch import fnmatchcase
from functools import partial, update_wrapper
from itertools import repeat
from pathlib import Path
from typing import Any, NamedTuple

from . import ROOT

DOCS = ROOT / "docs"


class Job(argparse.Namespace):
    """The command's arguments, which each row is given."""

    def size(self, full: Any, small: Any = 4) -> Any:
        return small if self.small else full


class Row(NamedTuple):
    names: tuple[str, ...]
    settings: dict[str, Any]


def row(*names: str, **settings: Any) -> Row:
    """The arguments of a table's function. Those without a keyword also name the row."""
    return Row(names, settings)


class Target(NamedTuple):
    """What a row should reach. Targets are shown on the terminal, and never in the manual."""

    text: str
    is_met: bool
    at_any_size: bool = False  # it is no matter of chance or of timing
    rows: int | None = None  # it is the whole table's, and so many rows have to meet it


class Table:
    """A function that yields a row's lines, as "cell | cell", and its targets."""

    def __init__(self, header: str, rows: list[Row], page: str | None, measure: Callable) -> None:
        update_wrapper(self, measure)
        self.name = measure.__name__.replace("_", "-")
        self.header, self.page = f"| {header} |", page
        self.rows = {"/".join([self.name, *each.names]): each for each in rows}
        #: It has one line for each id, and so a line can be written without the others.
        self.is_by_id = header.startswith("Id |") and all(len(each.names) == 1 for each in rows)

    def __reduce__(self) -> str:
        return self.__qualname__  # a worker imports it, as it would the function

    def measure(self, name: str, job: Job) -> list[str | Target]:
        return list(self.__wrapped__(job, *self.rows[name].names, **self.rows[name].settings))


def table(header: str, rows: list[Row], page: str | None = None) -> Callable[[Callable], Table]:
    """Make a function a table. `--write` puts it into `page`, under the same header."""
    return partial(Table, header, rows, page)


def tables_in(*modules: Any) -> list[Table]:
    return [each for module in modules for each in vars(module).values() if isinstance(each, Table)]


def command_line(description: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        description=description, epilog="The exit status is 1 if a target is missed."
    )
    names = "a table, a row or the first parts of its name, with * for any text; by default, all"
    parser.add_argument("names", nargs="*", default=["*"], metavar="NAME", help=names)
    parser.add_argument("--list", action="store_true", help="print the rows' names, and stop")
    parser.add_argument("--small", action="store_true", help="a quick, seeded trial of each row")
    parser.add_argument("--write", action="store_true", help="put the rows into their pages")
    parser.add_argument("--docs", type=Path, default=DOCS, metavar="DIR", help="the pages' folder")
    return parser


def choose(
    parser: argparse.ArgumentParser, tables: list[Table]
) -> tuple[Job, dict[Table, list[str]]]:
    """Read the command line. Return it, and the names of the rows that it asks for."""
    job = parser.parse_intermixed_args(namespace=Job())

    def fits(name: str, patterns: list[str]) -> bool:
        return any(fnmatchcase(f"{name}/", f"{pattern}/*") for pattern in patterns)

    for pattern in job.names:
        if not any(fits(name, [pattern]) for each in tables for name in each.rows):
            parser.error(f"{pattern!r} names no row; --list prints their names")
    chosen = {each: [name for name in each.rows if fits(name, job.names)] for each in tables}
    chosen = {each: names for each, names in chosen.items() if names}
    if job.write:
        pages = [each for each in chosen if each.page]
        if job.small and job.docs.resolve() == DOCS:
            parser.error("the manual takes figures at full size; with --small, give --docs a copy")
        if not pages:
            names = ", ".join(each.name for each in tables if each.page)
            parser.error(f"--write takes tables from among {names}")
        for each in pages:
            if chosen[each] != list(each.rows) and not each.is_by_id:
                parser.error(f"--write takes the whole of the table {each.name}")
    if job.list:
        print(*(name for names in chosen.values() for name in names), sep="\n")
        parser.exit()
    return job, chosen


def run(
    job: Job, chosen: dict[Table, list[str]], mapper: Callable = map
) -> tuple[dict[str, list[str]], bool]:
    """Print each row as it is measured. Return each table's lines, and whether all is well."""
    printed, missed = defaultdict(list), []
    for each, names in chosen.items():
        print(f"\n{each.header}\n|{'---|' * (each.header.count('|') - 1)}", flush=True)
        lines, targets = printed[each.name], []
        for name, results in zip(names, mapper(each.measure, names, repeat(job))):
            for result in results:
                if isinstance(result, str):
                    lines.append(f"| {result} |")
                    print(lines[-1], flush=True)
                elif result.at_any_size or not job.small:
                    targets.append((name, result))
        missed += misses(targets, is_whole=names == list(each.rows))
        if job.write and each.page:
            old = rf"(?m)^({re.escape(each.header)}\n\|.*\n)((?:\|.*\n)*)"
            rewrite(job.docs / each.page, old, partial(with_lines, each, lines))
    for miss in missed:
        print(f"missed: {miss}", file=sys.stderr)
    return printed, not missed


def with_lines(table: Table, lines: list[str], found: re.Match) -> str:
    """Return a page's table with new lines. One by id keeps those of its other ids."""
    if table.is_by_id:
        by_id = {line.split("`")[1]: line for line in [*found[2].splitlines(), *lines]}
        lines = [by_id[each.names[0]] for each in table.rows.values() if each.names[0] in by_id]
    return found[1] + "".join(f"{line}\n" for line in lines)


def misses(targets: list[tuple[str, Target]], is_whole: bool) -> Iterator[str]:
    counts = defaultdict(int)
    for name, target in targets:
        if target.rows:
            counts[target.text, target.rows] += target.is_met
        elif not target.is_met:
            yield f"{name}: {target.text}"
    for (text, needed), count in counts.items():
        if is_whole and count < needed:
            yield f"{needed} {text} ({count} do)"


def rewrite(page: Path, pattern: str, replace: Callable[[re.Match], str]) -> None:
    text, found = re.subn(pattern, replace, page.read_text(encoding="utf-8"))
    if found != 1:
        sys.exit(f"{page} has {found} places that match {pattern}, and should have one")
    page.write_text(text, encoding="utf-8", newline="\n")
