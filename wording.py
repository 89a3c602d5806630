"""How tables put a result and its estimates."""

import json
import math
from collections.abc import Mapping, Sequence
from typing import Any, TypeVar, cast

from .registry import short_id

Result = TypeVar("Result")


class ShownDict(dict[str, Any]):
    """A dict that a notebook shows as a table. Its copies and pickles are plain dicts."""

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, (dict(self),)


class ShownList(list[Any]):
    """Likewise, a list of reports of the same episodes."""

    def __reduce__(self) -> tuple[Any, ...]:
        return list, (list(self),)


def shown(result: Result) -> Result:
    """Mark a report, a list of them or a gradebook for display in a notebook."""
    plain: Any = result
    return cast(Result, ShownList(plain) if isinstance(plain, list) else ShownDict(plain))


def title_of(*results: Any) -> str:
    """Say what a gradebook, or some reports of the same episodes, are of."""
    first = results[0]
    count, levels = first["episodes"], first["levels"]
    title = f"{with_changes(short_id(first['env']), shared_changes(results))}: "
    title += f"{count:,} episode{'s' * (count > 1)} from seed {first['seed']}"
    title += f", on {levels:,} level{'s' * (levels > 1)}" * (levels < count)
    return title + ", with sampled actions" * (not first.get("deterministic", True))


def shared_changes(results: Sequence[Any]) -> dict[str, Any]:
    changes = results[0]["changes"].items()
    return {k: v for k, v in changes if all((k, v) in each["changes"].items() for each in results)}


def own_changes(reports: Sequence[Any]) -> list[str]:
    """Give a line to each policy that played with more changes than the reports' title states."""
    shared = shared_changes(reports)
    return [
        with_changes(f"{report['policy']} plays", own)
        for report in reports
        if (own := {k: v for k, v in report["changes"].items() if k not in shared})
    ]


def with_changes(subject: str, changes: Mapping[str, Any]) -> str:
    words = [
        f"{name}={value if isinstance(value, str) else json.dumps(value)}"
        for name, value in changes.items()
    ]
    return f"{subject} with {', '.join(words)}" if words else subject


def with_interval(estimate: Any, sign: str = "") -> str:
    low, high = estimate["ci95"]
    size = max(abs(value) for value in (low, estimate["mean"], high) if math.isfinite(value))
    form = f"{sign}z.{3 if size < 10 else 1}f"
    return f"{estimate['mean']:{form}} [{low:{form}}, {high:{form}}]"
