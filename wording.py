"""How tables put a result and its estimates."""

import math
from typing import Any

from .registry import short_id


def title_of(result: Any) -> str:
    """Say what a report or a gradebook is of."""
    task, count = short_id(result["env"]), result["episodes"]
    return f"{task}: {count:,} episode{'s' * (count > 1)} from seed {result['seed']}"


def with_interval(estimate: Any, sign: str = "") -> str:
    low, high = estimate["ci95"]
    size = max(abs(value) for value in (low, estimate["mean"], high) if math.isfinite(value))
    form = f"{sign}z.{3 if size < 10 else 1}f"
    return f"{estimate['mean']:{form}} [{low:{form}}, {high:{form}}]"
