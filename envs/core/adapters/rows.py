"""Reaching the rows of a batch as vector APIs reach their envs: by an attribute's name."""

import pickle
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np

from ....errors import BotyardError
from ..engine import settings
from ..engine.batch import Batch

#: Methods of a vector env that return a value for each of its rows.
BY_ROW = ("action_masks", "expert_action", "state")
#: Attributes that are the same for every row.
SHARED = ("render_mode", "metadata", "spec", "layout", "state_space", "state_layout")


def call_rows(env: Any, name: str, rows: Sequence[int], /, *args: Any, **kwargs: Any) -> list[Any]:
    """Return an attribute, an option or a method's result for some rows of a vector env.

    Where it has a row for each seat, the seats of one game share their options.
    """
    batch: Batch = env.batch
    if name in WRAPPER_METHODS:
        return WRAPPER_METHODS[name](env, rows, *args, **kwargs)
    if name in BY_ROW:
        values = getattr(env, name)(*args, **kwargs)
        return [values[row] for row in rows]
    if name == "set_options":
        batch.set_options(games_of(env, rows), *args, **kwargs)
        return [None] * len(rows)
    games = [row * batch.num_envs // env.num_envs for row in rows]
    if name in (*settings.option_names(batch.world), "action_repeat"):
        return [batch.option(name, game) for game in games]
    if name == "np_random_seed":
        return batch.episodes["seed"][games].tolist()
    if name in ("observation_space", "action_space"):
        return [getattr(env, f"single_{name}", getattr(env, name))] * len(rows)
    if name in (*SHARED, "max_episode_steps"):
        return [getattr(env if hasattr(env, name) else batch, name)] * len(rows)
    raise AttributeError(f"the rows of a botyard vector env have no attribute {name!r}")


def _get_wrapper_attr(env: Any, rows: Sequence[int], name: str) -> list[Any]:
    if name in (*BY_ROW, "set_options"):
        return [partial(_call_row, env, name, row) for row in rows]
    return call_rows(env, name, rows)


def _call_row(env: Any, name: str, row: int, /, *args: Any, **kwargs: Any) -> Any:
    return call_rows(env, name, [row], *args, **kwargs)[0]


def _has_wrapper_attr(env: Any, rows: Sequence[int], name: str) -> list[bool]:
    try:
        _get_wrapper_attr(env, rows, name)
    except AttributeError:
        return [False] * len(rows)
    return [True] * len(rows)


def _set_wrapper_attr(
    env: Any, rows: Sequence[int], name: str, value: Any, *, force: bool = True
) -> list[bool]:
    if not force and not all(_has_wrapper_attr(env, rows, name)):
        return [False] * len(rows)
    set_rows(env.batch, name, dict.fromkeys(games_of(env, rows), value))
    return [True] * len(rows)


#: How Gymnasium reaches an attribute through wrappers. A row has none, and answers for itself.
WRAPPER_METHODS: dict[str, Callable[..., list[Any]]] = {
    "get_wrapper_attr": _get_wrapper_attr,
    "has_wrapper_attr": _has_wrapper_attr,
    "set_wrapper_attr": _set_wrapper_attr,
}


def set_rows(batch: Batch, name: str, values: Mapping[int, Any]) -> None:
    """Set an option of some games, each to its own value. If one is refused, none is set."""
    changes = grouped({game: {name: value} for game, value in values.items()})
    if name != "max_episode_steps":
        batch.set_options_by_rows(changes)
    elif len(changes) == 1 and len(values) == batch.num_envs:
        limit = changes[0][1][name]
        batch.max_episode_steps = None if limit == -1 else limit
    else:
        raise BotyardError("max_episode_steps is the same for every row, so set it for all")


def grouped(options: Mapping[int, dict[str, Any]]) -> list[tuple[list[int], dict[str, Any]]]:
    """Pair each distinct set of options with the games that are given it."""
    groups: dict[bytes, tuple[list[int], dict[str, Any]]] = {}
    for game, own in options.items():
        groups.setdefault(pickle.dumps(own), ([], own))[0].append(game)
    return list(groups.values())


def games_of(env: Any, rows: Iterable[int]) -> list[int]:
    """Return the games of some rows. The seats of one game share their options."""
    seats = env.num_envs // env.batch.num_envs
    chosen = settings.chosen_rows(list(rows), env.num_envs).reshape(-1, seats)
    if (chosen != chosen[:, :1]).any():
        raise BotyardError(f"each game has {seats} rows, so indices must name all or none of them")
    return np.flatnonzero(chosen[:, 0]).tolist()
