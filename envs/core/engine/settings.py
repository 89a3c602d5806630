"""The options of each row of a batch, which may change while it runs."""

from collections.abc import Iterator, Mapping, Sequence
from copy import copy
from typing import Any

import numpy as np

from ....errors import BotyardError, brief
from ..building import rebuilt, require_fit
from ..controls import metric_names
from ..options import GENERAL_FORMS, GENERAL_OPTIONS
from ..records import Array
from ..world import World

#: These change neither the state nor the rules.
LEVELS = ("start_level", "num_levels")
FIXED = (GENERAL_OPTIONS.keys() - {*LEVELS, "ranges"}) | {"max_cycles", *GENERAL_FORMS}
#: The fields of an `Episode` that follow from its row's options.
DRAWN_FROM = (*LEVELS, "first_variant", "num_variants")


def option_names(world: World[Any]) -> list[str]:
    """List what `set_options` can be asked to change."""
    return list(dict.fromkeys((*world.config.names(), *LEVELS, "ranges", "reward", "stage")))


def option_value(world: World[Any], name: str) -> Any:
    """Return an option, or its range if it has one."""
    controls = world.controls
    if name in (*LEVELS, "action_repeat", "ranges"):
        return copy(getattr(controls, name))
    if name in controls.ranges:
        return controls.ranges[name]
    if name == "reward" and controls.weights is not None:
        is_shaped = getattr(world.config, "reward", None) == "shaped"
        return {
            "shaped" if is_shaped and k == "return" else k: v for k, v in controls.weights.items()
        }
    if name == "stage" and controls.stages:
        return controls.stages
    return world.config.forms().get(name, getattr(world.config, name, None))


def switches(
    worlds: Sequence[World[Any]],
    changes: Sequence[tuple[Any, Mapping[str, Any]]],
    first: World[Any],
    forms: Sequence[Any],
) -> Iterator[tuple[World[Any], Array, bool]]:
    """Yield each new world, the mask of its rows, and whether only its levels are new.

    `worlds` has each row's present one, and `changes` pairs some rows with their new options.
    """
    for rows, options in changes:
        chosen = chosen_rows(rows, len(worlds))
        for old in dict.fromkeys(worlds[row] for row in np.flatnonzero(chosen).tolist()):
            if not is_unchanged(old, options):
                new = changed_world(old, options, first, forms)
                yield new, chosen & [world is old for world in worlds], options.keys() <= {*LEVELS}


def changed_world(
    current: World[Any], changes: Mapping[str, Any], first: World[Any], forms: Sequence[Any]
) -> World[Any]:
    """Return `current` with some options changed, or refuse what the env's `first` cannot hold.

    `forms` are those of the policies in other seats.
    """
    what = ", ".join(f"{name}={brief(value)}" for name, value in changes.items())
    for name in changes.keys() & FIXED:
        raise BotyardError(f"{name} is fixed when an env is made, and cannot be set later")
    world = rebuilt(current, changes)
    for chosen in [dict[str, Any](), *forms]:
        room = first.with_forms(chosen)
        for variant in world.variants or [world]:
            require_fit(variant.with_forms(chosen) if chosen else variant, room, what)
    return world


def is_unchanged(world: World[Any], changes: Mapping[str, Any]) -> bool:
    """A stage always counts as new, since its file or folder may have changed."""
    given = world.given_options
    return not {"stage", *world.controls.ranges} & changes.keys() and all(
        name in given and type(given[name]) is type(value) and repr(given[name]) == repr(value)
        for name, value in changes.items()
    )


def level_size(world: World[Any]) -> int:
    """Measure a world's levels by its global view. A maze may grow within fixed observations."""
    form = world.overview_form()
    return form.layout.size if form else 0


def weights_of(world: World[Any]) -> list[float]:
    """Return a weight for each metric. The world's own reward is all of its return."""
    weights = world.controls.weights or {"return": 1.0}
    names = metric_names(world.metrics)
    return [weights.get(name, 0.0) for name in names]


def chosen_rows(rows: Sequence[int] | Array | int | None, count: int) -> Array:
    """Turn indices, a mask, or None for all, into a mask."""
    mask = np.zeros(count, bool)
    given = np.asarray(range(count) if rows is None else rows)
    given = given if given.size else given.astype(int)
    is_mask = given.dtype == bool and given.shape == (count,)
    is_indices = given.dtype.kind in "iu" and np.all((-count <= given) & (given < count))
    if not (is_mask or is_indices):
        raise BotyardError(f"rows must be from 0 to {count - 1}, or a mask, not {brief(rows)}")
    mask[given] = True
    return mask
