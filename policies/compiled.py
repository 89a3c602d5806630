"""Runs a scripted baseline's kernels as a policy."""

import dataclasses
import operator
from collections.abc import Callable, Mapping, Sequence
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from ..envs.core.engine.actions import bounds
from ..envs.core.jit import Kernel, compile_for, kernel, row_of, uncompiled, wrapper_kernel
from ..envs.core.records import Array, Table, allocate, require_memory, size_in_bytes
from ..envs.core.rng import Rng, checked_seeds, fresh_seeds
from ..envs.core.world import World
from ..errors import BotyardError, whole_number
from ..scripted.baseline import Baseline, Behaviour, Reasoning
from .base import BatchedPolicy, per_observation

# Parts a policy's random numbers from those of an env with the same seed.
SALT = np.uint64(0x5851F42D4C957F2D)
#: By the id of a state's first array: the actions of the call that is working on it.
_states_in_use: dict[int, Array] = {}


@wrapper_kernel
def act_on_rows(
    behaviour: Behaviour, memories: Any, rngs: Table[Rng], arrays: tuple[Array, ...]
) -> int:
    """Return the first row whose observation is outside its space, without acting; else -1."""
    obs, limits, starts, actions = arrays
    for row in range(len(obs)):
        if not is_within(obs[row], limits[0], limits[1]):
            return row
    for row in range(len(obs)):
        memory = row_of(memories, row)
        if starts[row]:
            behaviour.forget(memory)
        behaviour.act(memory, obs[row], actions[row], rngs[row])
    return -1


@kernel
def is_within(values: Array, low: Array, high: Array) -> bool:
    is_inside = True
    for index in range(len(values)):  # no early exit, so that the loop is vectorised
        is_inside &= (low[index] <= values[index]) & (values[index] <= high[index])
    return is_inside


class CompiledPolicy(BatchedPolicy):
    """A scripted baseline as a policy.

    Its state is a tuple of arrays: the random generators, whether each row is new, and the
    baseline's own memory.
    """

    def __init__(self, name: str, baseline: Baseline, forms: Mapping[str, Any]) -> None:
        super().__init__(name, baseline.world, forms)
        self.baseline = baseline
        self._blueprint = baseline.blueprint()
        self.has_memory = any(item.value is None for item in self._blueprint)
        self._limits = np.array([self.layout.flat_space().low, self.layout.flat_space().high])
        self._parts = bounds(self.action_space).shape[1]
        self._rows = [(Rng.dtype, ()), (np.dtype(bool), ())]
        self._rows += [(item.dtype, item.shape) for item in self._blueprint]
        self._loop: Kernel | None = None
        self._blueprints: WeakKeyDictionary[World[Any], Any] | None = None

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_loop": None, "_blueprints": None}

    def initial_state(self, seeds: Any) -> tuple[Array, ...]:
        """Return a fresh state that fixes the policy's random choices.

        Args:
            seeds: One for each observation that `predict` will get.
        """
        seeds = checked_seeds(seeds)
        require_memory(size_in_bytes(self._blueprint, len(seeds)), f"the policy {self.name}")
        rngs = np.zeros(len(seeds), Rng.dtype)
        rngs["state"] = (seeds ^ SALT) * SALT
        return (rngs, np.ones(len(seeds), bool), *allocate(self._blueprint, len(seeds)))

    def tell_options(self, state: Any, chosen: Array, world: World[Any]) -> None:
        """Give some seats, whose episodes are beginning, what a baseline knows of their options.

        Args:
            state: What `initial_state` returned.
            chosen: A boolean for each seat.
            world: The variant that those seats play.
        """
        known = self._blueprints = self._blueprints or WeakKeyDictionary()
        if world not in known:
            known[world] = type(self.baseline)(world.with_forms(self.forms)).blueprint()
        for array, own, told in zip(state[2:], self._blueprint, known[world]):
            if told.shape != own.shape and any(map(operator.gt, told.shape, own.shape)):
                raise BotyardError(
                    "these options outgrow its memory; "
                    "make the env with the largest options that it will play"
                )
            if told.value is not None and told.shape == own.shape:
                array[chosen] = told.value

    def explain(self, state: Any, index: int = 0) -> Reasoning:
        """Say what a seat was thinking.

        Args:
            state: What `predict` returned.
            index: Which of its observations was that seat's.
        """
        rows = len(state[0]) if isinstance(state, tuple) and state else 0
        memories = self._memories(state, rows)
        reasoning = self.baseline.explain(
            row_of(memories, whole_number("index", index, 0, rows - 1))
        )
        if reasoning is None:
            raise BotyardError(f"the policy {self.name} has no reasoning to show")
        return reasoning

    def _act(self, obs: Array, state: Any, starts: Any, deterministic: bool) -> tuple[Array, Any]:
        rows = len(obs)
        if state is None:
            state = self.initial_state(fresh_seeds(rows))
        memories = self._memories(state, rows)
        rngs, is_new = state[:2]
        actions = np.zeros((rows, self._parts), self.action_space.dtype)
        # Kernels run without the GIL, and two of them on one memory could index outside it.
        if _states_in_use.setdefault(id(rngs), actions) is not actions:
            raise BotyardError(f"two threads use one state of {self.name}; give each its own")
        try:
            if starts is not None:
                is_new |= per_observation(starts, rows)
            self._run((memories, rngs, (self._native(obs), self._limits, is_new, actions)))
            is_new[:] = False
        finally:
            del _states_in_use[id(rngs)]
        return actions, state

    def bind_predict(self, obs: Array, state: Any) -> Callable[[], Array]:
        """`predict` for the next cycle, on arrays that it has just accepted and that stay put."""
        actions = np.zeros((len(obs), self._parts), self.action_space.dtype)
        assert self._native(obs) is obs
        arguments = (
            self._memories(state, len(obs)),
            state[0],
            (obs, self._limits, state[1], actions),
        )
        shaped = actions.reshape(len(obs), *(self.action_space.shape or ()))

        def carry_on() -> Array:
            actions.fill(0)
            self._run(arguments)
            return shaped

        return carry_on

    def _run(self, arguments: tuple[Any, ...]) -> None:
        if self._loop is None and not self.baseline.is_compiled:
            self._loop = uncompiled(act_on_rows, self.baseline.behaviour)
        if self._loop is None:
            with self.baseline.compiling():
                self._loop = compile_for(act_on_rows, self.baseline.behaviour, arguments)
        stray = self._loop(arguments)
        if stray >= 0:
            raise BotyardError(
                f"observation {stray} is outside the space of the policy {self.name}"
            )

    def _native(self, obs: Array) -> Array:
        if obs.dtype == self._limits.dtype and obs.flags.carray:
            return obs
        with np.errstate(invalid="ignore"):
            native = np.array(obs, self._limits.dtype, order="C")
        if native.dtype.kind != "f" and not np.array_equal(native, obs):
            raise BotyardError(f"the policy {self.name} takes raw {native.dtype} observations")
        return native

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
    return CompiledPolicy(name, kind(world.with_forms(forms)), forms)
