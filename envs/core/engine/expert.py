"""A baseline that watches the caller's seats, and says what it would do in their place."""

from collections.abc import Mapping, Sequence
from copy import deepcopy
from functools import partial
from typing import Any

import numpy as np

from ....errors import BotyardError
from ..records import Array
from ..world import World
from .players import Player, Policy
from .seats.group import SeatGroup
from .simulation import Simulation


class Expert:
    """It has observations of its own form. For its memory's sake it must see every step."""

    def __init__(
        self, world: World[Any], policy: Policy, seats: Sequence[int], episodes: Any
    ) -> None:
        if episodes["steps"].any():
            raise BotyardError(
                "call expert_action() for the first time right after reset(): "
                "the baseline has to see its episodes from their start"
            )
        self.world, self.player = world, Player(policy, seats)
        #: Its choice for the step to come, once it has made one.
        self.actions: Array | None = None
        self._group: Any = None
        self._is_due: Array | None = None

    def decide(self, simulation: Simulation) -> Array:
        """Return (rows × seats, ...) actions in the baseline's own form."""
        if self._group is None or self._group.state is not simulation.state:
            player = self.player
            player.allocate(simulation)
            seats = player.seats.tolist()
            self._group = SeatGroup(simulation, seats, player.forms, player.feature_memory)
        self._group.observe()
        masks = self._group.masks() if self.player.policy.uses_masks else None
        obs = self._group.layout.present(self._group.obs)
        choose = partial(self.player.decide, obs, simulation.episodes, masks, None, simulation)
        if self.actions is None:
            self.actions = np.array(choose())
        elif self._is_due is not None:
            is_new = self._is_due.repeat(len(self.player.seats))
            before = deepcopy(self.player.memory)
            self.actions[is_new] = choose()[is_new]
            for part, earlier in zip(self.player.memory, before):
                part[~is_new] = earlier[~is_new]
        self._is_due = None
        return self.actions

    def watch(self, simulation: Simulation) -> None:
        """See the position that is about to be left, if it has not been asked about."""
        if self.actions is None or self._is_due is not None:
            self.decide(simulation)
        self.actions = None

    def note_reset(self, rows: Array) -> None:
        """Forget the choices for some rows. The others must not be made a second time."""
        if self.actions is not None:
            self._is_due = rows.copy() if self._is_due is None else self._is_due | rows

    def in_form_of(self, simulation: Simulation) -> Array:
        """Return its choice in the action form of the simulation's own world."""
        actions = self.decide(simulation).copy()
        return converted(actions, self._group.obs, self.player.forms, simulation.world)

    def lasting_arrays(self, rows: int) -> tuple[Array, Array]:
        """For a GPU, which writes in place: its choices, and which rows it has yet to make."""
        if self._is_due is None:
            self._is_due = np.full(rows, self.actions is None)
        if self.actions is None:
            space = self.world.with_forms(self.player.forms).action_set().space
            shape = rows * len(self.player.seats), *(space.shape or ())
            self.actions = np.zeros(shape, space.dtype)
            self._is_due[:] = True
        return self.actions, self._is_due

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_group": None}


def converted(actions: Array, obs: Array, forms: Mapping[str, Any], world: World[Any]) -> Array:
    """Turn actions that were chosen in some forms, on seeing `obs`, into those of `world`."""
    source, ours = world.with_forms(forms), world.action_set()
    theirs = source.action_set()
    actions = actions.reshape(len(actions), -1)
    if theirs.is_reduced:
        actions = theirs.expanded(actions).astype(theirs.form.space.dtype)
    if (theirs.form.space, theirs.form.submit) != (ours.form.space, ours.form.submit):
        actions = world.convert_actions(actions, obs.reshape(len(actions), -1), source)
    if ours.table is not None:
        actions = world.flat_choices(actions)[:, None]
    return ours.nearest_picks(actions)
