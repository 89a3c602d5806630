"""Runs a scripted baseline's kernels as a policy."""

import dataclasses
import operator
from collections.abc import Callable, Mapping, Sequence
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from ..envs.core.actions import bounds
from ..envs.core.engine.players import seat_seed
from ..envs.core.engine.seats.group import SeatLoops
from ..envs.core.jit import Job, Loop, kernel, row_of, wrapper_kernel
from ..envs.core.records import Array, allocate, require_memory, size_in_bytes
from ..envs.core.render.explanation import Explanation, Reasoning
from ..envs.core.rng import Rng, checked_seeds, fresh_seeds, scramble
from ..envs.core.world import World
from ..errors import BotyardError, whole_number
from ..registry import find_task, load_entry_point
from ..scripted.baseline import Baseline, Behaviour
from .base import BatchedPolicy, Seen
from .users.explaining import ask

# Parts a policy's random numbers from those of an env with the same seed.
SALT = np.uint64(0x5851F42D4C957F2D)
#: By the id of a state's first array: the actions of the call that is working on it.
_states_in_use: dict[int, Array] = {}


class StrayObservationError(BotyardError):
    """Raised by the loop, which cannot say more."""


@kernel
def first_rng_state(seed: Any, hides_seed: int) -> Any:
    """Dropping half of a scrambled seed's bits leaves no way back to it, or to its level."""
    seed = scramble(seed ^ SALT) >> np.uint64(32) if hides_seed else seed
    return np.multiply(seed ^ SALT, SALT)


@kernel
def reseed_seats(_: None, arguments: tuple[Any, ...], job: Job) -> None:
    """Where an episode begins, do to the generators what `initial_state` would."""
    episodes, seats, hides_seed, rngs, is_new = arguments
    for row in range(job.first, job.stop):
        for place in range(len(seats) if episodes[row].steps == 0 else 0):
            at, seed = row * len(seats) + place, seat_seed(episodes[row].policy_seed, seats[place])
            rngs[at].state, is_new[at] = first_rng_state(seed, hides_seed), True


@wrapper_kernel
def act_on_rows(behaviour: Behaviour, arguments: tuple[Any, ...], job: Job) -> None:
    """A row has some seats, and each array has one row for each of those."""
    seats, memories, rngs, is_new, limits, obs, actions = arguments
    for at in range(job.first * seats, job.stop * seats):
        if not is_within(obs[at], limits[0], limits[1]):
            raise StrayObservationError("an observation is outside its space")
    for at in range(job.first * seats, job.stop * seats):
        memory = row_of(memories, at)
        if is_new[at]:
            is_new[at] = False
            behaviour.forget(memory)
        actions[at, :] = 0
        behaviour.act(memory, obs[at], actions[at], rngs[at])


@kernel
def is_within(values: Array, low: Array, high: Array) -> bool:
    is_inside = True
    for index in range(len(values)):  # no early exit, so that the loop is vectorised
        is_inside &= (low[index] <= values[index]) & (values[index] <= high[index])
    return is_inside


class CompiledPolicy(BatchedPolicy):
    """A scripted baseline as a policy.

    Its state is a tuple of arrays: the random generators, whether each row is new, and the
    baseline's own memory. With `hides_seed`, the generators do not give the level away.
    """

    def __init__(
        self, name: str, baseline: Baseline, forms: Mapping[str, Any], hides_seed: bool = False
    ) -> None:
        super().__init__(name, baseline.world, forms)
        self.baseline, self.is_compiled = baseline, baseline.is_compiled
        self.can_explain = type(baseline).explain is not Baseline.explain
        self._hides_seed = int(hides_seed)
        self._blueprint = baseline.blueprint()
        self.has_memory = any(item.value is None for item in self._blueprint)
        self._limits = np.array([self.layout.flat_space().low, self.layout.flat_space().high])
        self._parts = bounds(self.action_space).shape[1]
        self._rows = [(Rng.dtype, ()), (np.dtype(bool), ())]
        self._rows += [(item.dtype, item.shape) for item in self._blueprint]
        self._call: Callable[[Any, int], None] | None = None
        self._blueprints: WeakKeyDictionary[World[Any], Any] | None = None

    def __getstate__(self) -> dict[str, Any]:
        return super().__getstate__() | {"_call": None, "_blueprints": None}

    def initial_state(self, seeds: Any) -> tuple[Array, ...]:
        """Return a fresh state that fixes the policy's random choices.

        Args:
            seeds: One for each observation that `predict` will get.
        """
        seeds = checked_seeds(seeds)
        require_memory(size_in_bytes(self._blueprint, len(seeds)), f"the policy {self.name}")
        rngs = np.zeros(len(seeds), Rng.dtype)
        rngs["state"] = first_rng_state(seeds, self._hides_seed)
        return (rngs, np.ones(len(seeds), bool), *allocate(self._blueprint, len(seeds)))

    def tell_options(self, state: Any, chosen: Array, world: World[Any]) -> None:
        for array, told in zip(state[2:], self._presets_in(world)):
            if told is not None:
                array[chosen] = told

    def _presets_in(self, world: World[Any]) -> list[Array | None]:
        """What a baseline knows of a variant's options, for each array of its memory."""
        known = self._blueprints = self._blueprints or WeakKeyDictionary()
        if world not in known:
            known[world] = type(self.baseline)(world.with_forms(self.forms)).blueprint()
        pairs = list(zip(known[world], self._blueprint))
        if any(any(map(operator.gt, told.shape, own.shape)) for told, own in pairs):
            raise BotyardError(
                "these options outgrow its memory; "
                "make the env with the largest options that it will play"
            )
        return [told.value if told.shape == own.shape else own.value for told, own in pairs]

    def loops(self, state: Any, group: SeatLoops, actions: Array) -> list[Loop]:
        simulation, seats = group.simulation, np.array(group.seats, np.uint64)
        worlds = simulation.variants if simulation.is_mixed else []
        fresh = allocate(self._blueprint, max(len(worlds), 1))
        for index, world in enumerate(worlds):
            self.tell_options((None, None, *fresh), np.array([index]), world)
        seeding = simulation.episodes, seats, self._hides_seed, *state[:2]
        loops = [Loop(reseed_seats, None, seeding), *group.restarting(fresh, state[2:])]
        obs, actions = (array.reshape(len(state[0]), -1) for array in (group.obs, actions))
        return [*loops, self._loop(self._arguments(len(seats), state, obs, actions))]

    def explain(self, state: Any, index: int = 0) -> Explanation | Reasoning:
        """Say what a seat was thinking.

        Args:
            state: What `predict` returned.
            index: Which of its observations was that seat's.
        """
        rows = len(state[0]) if isinstance(state, tuple) and state else 0
        memories = self._memories(state, rows)
        memory = row_of(memories, whole_number("index", index, 0, rows - 1))
        if not self.can_explain:
            return super().explain(state, index)
        return ask(self.name, self.baseline.explain, memory)

    def _act(self, seen: Seen, state: Any, deterministic: bool) -> tuple[Array, Any]:
        obs, rows = self._native(seen.obs), len(seen.obs)
        state = self.initial_state(fresh_seeds(rows)) if state is None else state
        actions = np.empty((rows, self._parts), self.action_space.dtype)
        arguments = self._arguments(1, state, obs, actions)
        self._call = self._call or self._loop(arguments).caller()
        rngs, is_new = state[:2]
        # Kernels run without the GIL, and two of them on one memory could index outside it.
        if _states_in_use.setdefault(id(rngs), actions) is not actions:
            raise BotyardError(f"two threads use one state of {self.name}; give each its own")
        try:
            if seen.starts is not None:
                is_new |= seen.starts
            self._call(arguments, rows)
        except StrayObservationError:
            stray = next(at for at, each in enumerate(obs) if not is_within(each, *self._limits))
            raise BotyardError(
                f"observation {stray} is outside the space of the policy {self.name}"
            ) from None
        finally:
            del _states_in_use[id(rngs)]
        return actions, state

    def _arguments(self, seats: int, state: Any, obs: Array, actions: Array) -> tuple[Any, ...]:
        return seats, self._memories(state, len(obs)), *state[:2], self._limits, obs, actions

    def _loop(self, arguments: tuple[Any, ...]) -> Loop:
        return Loop(act_on_rows, self.baseline.behaviour, arguments, self.is_compiled)

    def _memories(self, state: Any, rows: int) -> Any:
        """The compiled loop trusts its arguments' types, so they are checked here."""
        fits = isinstance(state, tuple) and len(state) == len(self._rows)
        if not fits or not all(
            isinstance(array, np.ndarray)
            and (array.dtype is dtype or array.dtype == dtype)
            and array.shape == (rows, *shape)
            and array.flags.carray
            for array, (dtype, shape) in zip(state, self._rows)
        ):
            raise BotyardError(
                f"state must be what the policy {self.name} returned for {rows} observations"
            )
        return self._blueprint._make(state[2:])


def load_baseline(name: str, kind: Any, world: World[Any], seats: Sequence[int]) -> CompiledPolicy:
    groups = [seat.group for seat in world.seats()]
    for seat in seats:
        if kind.groups is not None and groups[seat] not in kind.groups:
            raise BotyardError(
                f"the policy {name} plays a {' or a '.join(kind.groups)}, not a {groups[seat]}"
            )
    fields = dataclasses.fields(world.config)
    forms = {f.name: f.default for f in fields if f.name in world.config.FORMS} | dict(kind.forms)
    if world.config.is_flat:
        forms.setdefault("actions", None)
    forms = dict.fromkeys(world.config.general_forms) | forms
    registered = map(load_entry_point, find_task(world.task_id).baselines.values())
    return CompiledPolicy(name, kind(world.with_forms(forms)), forms, kind not in registered)
