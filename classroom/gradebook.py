"""A class's grades: as plain data, as a table, and as a CSV file."""

import csv
from pathlib import Path
from typing import Any, TypedDict

from ..envs.core.statistics import Estimate
from ..wording import with_changes, with_interval

#: How many failed seeds are listed. A spreadsheet's cell holds 32,767 characters.
SEEDS_IN_TABLE, SEEDS_IN_CSV = 5, 1000
YARDSTICK = "(the task's own baseline, for comparison)"
FORMULA_MARKS = ("=", "+", "-", "@")


class Failure(TypedDict):
    seed: int
    reason: str
    #: The command that records this episode.
    replay: str


class Grade(TypedDict):
    name: str
    #: The task's main metric over all episodes, or None if none was finished.
    score: Estimate | None
    finished: int
    passed: int
    #: The first error, crash or broken limit.
    problem: str | None
    failures: list[Failure]
    #: How its play differed from the others': the features, actions or repeats that it brought.
    changes: dict[str, Any]


class Gradebook(TypedDict):
    env: str
    episodes: int
    seed: int
    levels: int
    options: dict[str, Any]
    #: Each way in which the assignment differs from the task as it is registered.
    changes: dict[str, Any]
    metric: str
    grades: list[Grade]
    #: The task's own baseline on the same levels, if it has one that can play them.
    scripted: Grade | None


def table_of(book: Gradebook) -> list[list[str]]:
    """Return a header, a row for each submission, and one for the baseline."""
    rows = [["submission", f"{book['metric']} [95%]", "passed", "failed seeds", "problem"]]
    for grade in filter(None, [*book["grades"], book.get("scripted")]):
        score = with_interval(grade["score"]) if grade["score"] else "none"
        passed = f"{grade['passed']}/{book['episodes']}" if _was_played(grade) else ""
        remark = YARDSTICK if grade is book.get("scripted") else grade["problem"] or ""
        rows.append([grade["name"], score, passed, _failed_seeds(grade, SEEDS_IN_TABLE), remark])
    return [[*map(printable, row)] for row in rows]


def brought(book: Gradebook) -> list[str]:
    """Give a line to each submission that played with changes of its own."""
    changed = [grade for grade in book["grades"] if grade["changes"]]
    return [printable(with_changes(f"{each['name']} plays", each["changes"])) for each in changed]


def first_replays(book: Gradebook) -> list[str]:
    """For each submission that failed, replay its problem, or else its first failure."""
    return [_first_replay(grade) for grade in book["grades"] if grade["failures"]]


def write_csv(book: Gradebook, path: Path) -> None:
    """The file begins with a byte-order mark, without which Excel misreads names with accents."""
    header = ["submission", book["metric"], "ci95_low", "ci95_high", "episodes", "finished"]
    header += ["passed", "problem", "failed_seeds", "replay"]
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
        writer.writerow(header)
        for grade in book["grades"]:
            score = grade["score"]
            writer.writerow(
                [
                    _as_text(grade["name"]),
                    *([score["mean"], *score["ci95"]] if score else [""] * 3),
                    book["episodes"],
                    *([grade["finished"], grade["passed"]] if _was_played(grade) else [""] * 2),
                    _as_text(grade["problem"] or ""),
                    _failed_seeds(grade, SEEDS_IN_CSV),
                    _first_replay(grade) if grade["failures"] else "",
                ]
            )


def _was_played(grade: Grade) -> bool:
    return bool(grade["passed"] or grade["failures"])


def _failed_seeds(grade: Grade, most: int) -> str:
    seeds = " ".join(str(failure["seed"]) for failure in grade["failures"][:most])
    more = len(grade["failures"]) - most
    return f"{seeds} and {more} more" if more > 0 else seeds


def _first_replay(grade: Grade) -> str:
    first = min(grade["failures"], key=lambda failure: failure["reason"] != grade["problem"])
    return printable(first["replay"])


def printable(text: str) -> str:
    """Spell out control characters, which a terminal would obey."""
    return "".join(mark if mark.isprintable() else ascii(mark)[1:-1] for mark in text)


def _as_text(text: str) -> str:
    """A spreadsheet takes a cell for a formula by its first mark, unless an apostrophe leads."""
    return "'" * text.lstrip().startswith(FORMULA_MARKS) + printable(text)
