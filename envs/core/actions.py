"""A world's actions, and the smaller sets that `actions="flat"` and `choices=` make of them."""

import itertools
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import ArrayLike

from ...errors import BotyardError, brief, unknown
from .jit import Kernel, Loop, kernel
from .records import Array

ActionSpace = spaces.Discrete | spaces.MultiDiscrete | spaces.Box
MOST_FLAT_ACTIONS = 256
_callers: dict[tuple[Any, ...], Callable[[tuple[Any, ...], int], None]] = {}


@kernel
def no_mask(game: Any, seat: int, mask: Array) -> None:
    """Every action stays allowed."""


@dataclass(frozen=True)
class ActionForm:
    """One way for a seat to act.

    Args:
        space: The actions allowed.
        submit: The kernel that stores one.
        idle: The action that does least. One number stands for every part.
        mask: The kernel that says which actions make sense.
        flat: The actions that `actions="flat"` chooses from.
        flat_mask: The kernel that says which of those make sense.
        names: For each discrete part, the names that `choices=` knows its values by.
        flat_names: Likewise, for the flat actions.
    """

    space: ActionSpace
    #: (game, seat, action): store a checked action, a flat array of floats, for the next step.
    submit: Kernel
    idle: ArrayLike
    #: (game, seat, mask): write which actions make sense. The mask starts as all ones.
    mask: Kernel = no_mask
    #: The actions, one to a row, that `actions="flat"` chooses from. By default, all of them.
    flat: ArrayLike | None = None
    #: Like `mask`, with a flag for each row of `flat`. Without it, a row makes sense if all of its
    #: parts do.
    flat_mask: Kernel = no_mask
    names: Sequence[Sequence[str]] = ()
    flat_names: Sequence[str] = ()

    def __post_init__(self) -> None:
        if not isinstance(self.space, ActionSpace):
            kinds = "Discrete, MultiDiscrete or Box"
            raise BotyardError(f"an action space must be {kinds}, not {brief(self.space)}")
        shape = self.space.shape or ()
        if shape and np.ndim(self.idle) == 0:
            object.__setattr__(self, "idle", np.full(shape, self.idle))
        if np.size(self.idle) != math.prod(shape):
            raise BotyardError(f"idle must be an action of {self.space}, not {brief(self.idle)}")


class ActionSet:
    """The actions that a seat gives, and how they become those of its world's form.

    Flat actions have one part, which names a row of `table`. Choices keep some `values` of each
    part, and a part that keeps only one is no longer given. What a seat then gives are *picks*:
    for each part that is left, an index into its values. An *option* is one pick of one part.
    """

    def __init__(self, form: ActionForm, is_flat: bool, choices: Sequence[Any] | None) -> None:
        self.form, self.space = form, form.space
        self.values: list[list[int]] | None = None
        self.table: Array | None = None
        if is_flat and not (form.flat is None and isinstance(form.space, spaces.Discrete)):
            table = every_action(form.space) if form.flat is None else np.array(form.flat, float)
            self.table, self.space = table.reshape(len(table), -1), spaces.Discrete(len(table))
        self.is_reduced = self.table is not None or choices is not None
        self.has_flat_mask = self.table is not None and form.flat_mask is not no_mask
        #: The world's kernel behind this set's mask.
        self.mask = form.flat_mask if self.has_flat_mask else form.mask
        #: The space before any choices.
        self.whole_space = self.space
        if choices is not None:
            names = form.names if self.table is None else [form.flat_names]
            self.values = _checked_values(choices, self.space, names)
            sizes = [len(part) for part in self.values if len(part) > 1]
            self.space = spaces.MultiDiscrete(sizes) if sizes[1:] else spaces.Discrete(sizes[0])

    @cached_property
    def idle(self) -> Array:
        idle = np.array(self.form.idle, float).reshape(1, -1)
        if self.table is not None:
            idle = nearest_rows(self.table, idle)[:, None]
        return self.nearest_picks(idle).reshape(self.space.shape or ())

    def unreduced(self, picks: Array) -> Array:
        """Turn rows of picks into actions of `whole_space`."""
        if self.values is None:
            return picks
        actions = np.empty((len(picks), len(self.values)), np.int64, like=picks)
        actions[:] = [part[0] for part in self.values]
        for column, part in enumerate(self._given_parts):
            actions[:, part] = looked_up(self.values[part], picks[:, column])
        return actions

    def expanded(self, picks: Array) -> Array:
        """Turn rows of picks into the actions of the world's form."""
        actions = self.unreduced(picks)
        return actions if self.table is None else looked_up(self.table, actions[:, 0])

    def nearest_picks(self, actions: Array) -> Array:
        """Return the picks that are most like some rows of actions of `whole_space`."""
        if self.values is None:
            return actions
        if self.table is not None:
            wanted = looked_up(self.table, actions[:, 0])
            return nearest_rows(self.table[self.values[0]], wanted)[:, None]
        gaps = (np.abs(actions[:, [part]] - self.values[part]) for part in self._given_parts)
        return np.stack([gap.argmin(axis=1) for gap in gaps], axis=1)

    def options(self) -> tuple[Array, Array]:
        """Return a row of picks for each option, with 0 in the other parts, and each one's part."""
        assert not isinstance(self.space, spaces.Box)
        sizes = choices(self.space)
        parts = np.arange(len(sizes)).repeat(sizes)
        picks = np.zeros((len(parts), len(sizes)), np.int64)
        picks[np.arange(len(parts)), parts] = np.concatenate([np.arange(size) for size in sizes])
        return picks + (0 if self.is_reduced else np.ravel(self.space.start)), parts

    def mask_rules(self, is_flat: bool) -> tuple[Array, Array]:
        """Say how the options' mask follows from one for the world's form, or for flat actions.

        Returns:
            For each of that mask's flags, the options that need it; and the options that are ever
            allowed. A flat action is not, if it has a value that the world's space lacks.
        """
        picks, parts = self.options()
        space = self.whole_space if is_flat else self.form.space
        needs = np.zeros((mask_size(space), len(picks)), bool)
        if isinstance(space, spaces.Box):
            return needs, np.ones(len(picks), bool)
        low, high = bounds(space).astype(np.int64)
        values = (self.unreduced if is_flat else self.expanded)(picks).astype(np.int64)
        is_allowed = ((low <= values) & (values <= high)).all(axis=1)
        flags = np.cumsum(choices(space)) - choices(space) + values - low
        for option in np.flatnonzero(is_allowed):
            own = slice(None) if self.table is not None else self._given_parts[parts[option]]
            needs[flags[option, own], option] = True
        return needs, is_allowed

    @cached_property
    def _given_parts(self) -> Array:
        assert not isinstance(self.whole_space, spaces.Box)
        sizes = choices(self.whole_space) if self.values is None else [*map(len, self.values)]
        return np.flatnonzero(np.greater(sizes, self.values is not None))


def _checked_values(
    given: Sequence[Any], space: ActionSpace, names: Sequence[Sequence[str]]
) -> list[list[int]]:
    if isinstance(space, spaces.Box):
        raise BotyardError(f"choices are for discrete actions, not {space}; set actions='flat' too")
    limits = bounds(space).T
    if len(given) != len(limits):
        raise BotyardError(f"choices must have a list for each part of {space}, not {brief(given)}")
    values = []
    for index, (chosen, (low, high)) in enumerate(zip(given, limits)):
        known = {
            name: int(low) + at for at, name in enumerate(names[index] if names[index:] else ())
        }
        for name in (each for each in chosen if isinstance(each, str) and each not in known):
            raise unknown("choice", name, known or [f"the numbers {low:g} to {high:g}"])
        values.append(part := [known.get(each, each) for each in chosen])
        if not part or len(set(part)) < len(part) or min(part) < low or max(part) > high:
            raise BotyardError(
                f"the choices {brief(list(chosen))} must be one or more different values "
                f"from {low:g} to {high:g}, as in {space}"
            )
    if all(len(part) == 1 for part in given):
        raise BotyardError("choices must leave some part of the action with two values or more")
    return values


def looked_up(table: ArrayLike, indices: Array) -> Array:
    """`table[indices]`, in a way that also works for indices on a GPU."""
    return np.asarray(table, like=indices)[indices.astype(int)]


def run_on_rows(body: Kernel, *arguments: Any) -> None:
    """Run a loop of ours over the rows of its last argument, on the device where that is.

    It is for a conversion of actions that NumPy's calls cannot say. Arrays must be contiguous.
    """
    if not isinstance(last := arguments[-1], np.ndarray):
        return last.run_rows(body, None, arguments)
    key = body, *((each.dtype, each.ndim) for each in arguments if type(each) is not int)
    if key not in _callers:
        _callers[key] = Loop(body, None, arguments).caller()
    _callers[key](arguments, len(last))


def bounds(space: ActionSpace) -> Array:
    """Return the lowest and the highest value of each part of an action, as two rows."""
    if isinstance(space, spaces.Box):
        return np.array([space.low.ravel(), space.high.ravel()], np.float64)
    low = np.ravel(space.start)
    return np.array([low, low + choices(space) - 1], np.float64)


def choices(space: spaces.Discrete[Any] | spaces.MultiDiscrete) -> Array:
    return np.ravel(space.n if isinstance(space, spaces.Discrete) else space.nvec)


def mask_size(space: ActionSpace) -> int:
    """SB3's flat mask has a flag per choice. A continuous action gets one per part, always set."""
    return space.low.size if isinstance(space, spaces.Box) else int(choices(space).sum())


def every_action(space: spaces.Space[Any]) -> Array:
    """List a space's actions. A continuous part takes its lowest, middle and highest value."""
    if isinstance(space, spaces.Box):
        parts = np.linspace(space.low.ravel(), space.high.ravel(), 3).T.tolist()
    else:
        assert isinstance(space, spaces.MultiDiscrete)
        parts = [range(low, low + n) for low, n in zip(space.start.ravel(), space.nvec.ravel())]
    if np.prod([float(len(part)) for part in parts]) > MOST_FLAT_ACTIONS:
        raise BotyardError(
            f"actions='flat' takes at most {MOST_FLAT_ACTIONS} actions, and {space} has more; "
            "the world must list some in its ActionForm's flat"
        )
    return np.array(list(itertools.product(*parts)), float)


def nearest_rows(table: Array, actions: Array) -> Array:
    """Return the index of each action's nearest row. Each part counts by its share of its span."""
    spans = np.maximum(np.ptp(table, axis=0), 1e-9)
    gaps = np.abs(actions.reshape(-1, 1, table.shape[1]) - table) / spans
    return gaps.sum(axis=2).argmin(axis=1)
