"""Reaching the rows of a batch as vector APIs reach their envs: by an attribute's name."""

from collections.abc import Sequence
from typing import Any

from ....errors import BotyardError
from ..engine import settings
from ..engine.batch import Batch

#: Methods of a vector env that return a value for each of its rows.
BY_ROW = ("action_masks", "expert_action", "state")
#: Attributes that are the same for every row.
SHARED = ("render_mode", "metadata", "spec", "layout", "state_space", "state_layout")


def call_rows(env: Any, name: str, rows: Sequence[int], *args: Any, **kwargs: Any) -> list[Any]:
    """Return an attribute, an option or a method's result for some rows of a vector env.

    Where it has a row for each seat, the seats of one game share their options.
    """
    batch: Batch = env.batch
    games = [row * batch.num_envs // env.num_envs for row in rows]
    if name in BY_ROW:
        values = getattr(env, name)(*args, **kwargs)
        return [values[row] for row in rows]
    if name == "set_options":
        batch.set_options(games, *args, **kwargs)
        return [None] * len(rows)
    if name in (*settings.option_names(batch.world), "action_repeat"):
        return [batch.option(name, game) for game in games]
    if name == "np_random_seed":
        return batch.episodes["seed"][games].tolist()
    if name in ("observation_space", "action_space"):
        return [getattr(env, f"single_{name}", getattr(env, name))] * len(rows)
    if name in (*SHARED, "max_episode_steps"):
        return [getattr(env if hasattr(env, name) else batch, name)] * len(rows)
    raise AttributeError(f"the rows of a botyard vector env have no attribute {name!r}")


def set_rows(batch: Batch, name: str, value: Any, games: Sequence[int] | None) -> None:
    """Set an option of some games, or of all."""
    if name != "max_episode_steps":
        batch.set_options(games, **{name: value})
    elif games is None or len(set(games)) == batch.num_envs:
        batch.max_episode_steps = None if value == -1 else value
    else:
        raise BotyardError("max_episode_steps is the same for every row, so set it for all")
