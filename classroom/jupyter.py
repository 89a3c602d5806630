"""Telling IPython how to show our objects.

`gym.make` returns Gymnasium's wrapper, which cannot be given a `_repr_html_`. IPython's formatters
are its way to show a type from outside.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import gymnasium

#: Ours are given by name, so that none is imported until it is used.
TYPES = [
    gymnasium.Wrapper,
    gymnasium.vector.VectorWrapper,
    "botyard.envs.core.adapters.base.Adapter",
    "botyard.envs.core.engine.batch.Batch",
    "botyard.scripted.wumpus.reasoning.CaveReasoning",
    "botyard.stages.wumpus.cave.Cave",
    "botyard.stages.swarm.arena.Arena",
    "botyard.stages.maze.maze.Maze",
    "botyard.wording.ShownDict",
    "botyard.wording.ShownList",
]


def add_displays(shell: Any) -> None:
    formatter = shell.display_formatter.formatters["text/html"]
    for kind in TYPES:
        formatter.for_type(kind, partial(_html, formatter.for_type(kind)))


def _html(earlier: Callable[[Any], str | None] | None, value: Any) -> str | None:
    """Whatever is not ours is shown as it would be without us."""
    if type(getattr(value, "unwrapped", value)).__module__.startswith("botyard."):
        from .displays import html_of

        return html_of(value)
    show = earlier or getattr(type(value), "_repr_html_", None)
    return show(value) if show else None
