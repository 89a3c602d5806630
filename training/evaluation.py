"""Evaluating a policy over seeded episodes."""

import os
from collections.abc import Iterator
from typing import Any, TypedDict

import numpy as np

from ..envs.core.records import Array, require_memory, size_in_bytes
from ..envs.core.rng import MAX_SEED, checked_seed
from ..errors import whole_number
from .intervals import Estimate, estimate
from .sides import Side

MOST_ROWS = 512
WORLD_BYTES = 16 * 2**20  # for the rows played at once; a baseline's memory is some times this


class Report(TypedDict):
    env: str
    policy: str
    episodes: int
    seed: int
    options: dict[str, Any]
    metrics: dict[str, Estimate]


def evaluate(
    env_id: str,
    policy: Any = "scripted",
    episodes: int = 100,
    seed: int = 0,
    *,
    num_envs: int | None = None,
    **options: Any,
) -> Report:
    """Play `episodes` whole episodes, number i from seed + i, and estimate each metric's mean.

    `num_envs` is how many are played at once, and does not change the report.
    """
    episodes, seed = whole_number("episodes", episodes, 1), checked_seed(seed)
    side = Side(env_id, policy, options)
    declared = side.world.metrics.dtype
    names = declared.names or ()
    require_memory(episodes * 16 * (2 + len(names)), f"episodes={episodes}")
    if num_envs is None:
        num_envs = max(1, min(MOST_ROWS, WORLD_BYTES // size_in_bytes(side.world.blueprint(), 1)))
    parts = list(_play(side, episodes, seed, whole_number("num_envs", num_envs, 1)))
    shares = {name for name in names if declared[name].kind == "b"}
    return {
        "env": side.world.task_id,
        "policy": _as_text(policy),
        "episodes": episodes,
        "seed": seed,
        "options": {name: _as_json(value) for name, value in side.options.items()},
        "metrics": {
            name: estimate(np.concatenate([part[name] for part in parts]), name in shares)
            for name in parts[0]
        },
    }


def _play(side: Side, episodes: int, seed: int, rows: int) -> Iterator[dict[str, Array]]:
    """Every episode that starts is played out, so short ones are not favoured."""
    table = None
    for first in range(0, episodes, rows):
        count = min(rows, episodes - first)
        if table is None or table.batch.num_envs != count:
            table = side.table(count)
        yield table.play((seed + first) & MAX_SEED)


def _as_text(value: Any) -> str:
    if isinstance(value, str | os.PathLike):
        return os.fspath(value)
    return str(getattr(value, "name", None) or getattr(value, "__name__", type(value).__name__))


def _as_json(value: Any) -> Any:
    if isinstance(value, np.generic):
        return value.item()
    is_plain = value is None or isinstance(value, bool | int | float | list | tuple)
    return value if is_plain else _as_text(value)
