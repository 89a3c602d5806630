"""Telling IPython how to show our objects.

Reports are plain dicts, and `gym.make` returns Gymnasium's wrapper, so neither can have a
`_repr_html_`. IPython's formatters are its way to show a type from outside.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import gymnasium

#: Ours are given by name, so that none is imported until it is used.
TYPES = [
    dict,
    list,
    gymnasium.Wrapper,
    gymnasium.vector.VectorWrapper,
    "botyard.envs.core.adapters.base.Adapter",
    "botyard.envs.core.engine.batch.Batch",
    "botyard.scripted.wumpus.reasoning.CaveReasoning",
    "botyard.stages.wumpus.cave.Cave",
    "botyard.stages.swarm.arena.Arena",
    "botyard.stages.maze.maze.Maze",
]


def add_displays(shell: Any) -> None:
    formatter = shell.display_formatter.formatters["text/html"]
    for kind in TYPES:
        formatter.for_type(kind, partial(_html, formatter.for_type(kind)))


def _html(earlier: Callable[[Any], str | None] | None, value: Any) -> str | None:
    """Whatever is not ours is shown as it would be without us."""
    if _is_ours(value):
        from .displays import html_of

        return html_of(value)
    show = earlier or getattr(type(value), "_repr_html_", None)
    return show(value) if show else None


def _is_ours(value: Any) -> bool:
    if isinstance(value, list):
        return type(value) is list and bool(value) and all(map(_is_report, value))
    if isinstance(value, dict):
        return _is_report(value) or _has_keys(value, "metric", "grades")
    return type(getattr(value, "unwrapped", value)).__module__.startswith("botyard.")


def _is_report(value: Any) -> bool:
    return _has_keys(value, "policy", "metrics")


def _has_keys(value: Any, *keys: str) -> bool:
    return type(value) is dict and value.keys() >= {"env", "episodes", "seed", "options", *keys}
