"""What our own policies share: they take one observation, or any array of them."""

import weakref
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from ..envs.core.engine.batch import Batch
from ..envs.core.engine.players import Policy, tell_variants
from ..envs.core.records import Array
from ..envs.core.rng import fresh_seeds
from ..envs.core.world import World
from ..errors import BotyardError, brief
from .forgetting import DroppedMemories


class Seen(NamedTuple):
    """What a call of `predict` was given, with a row of `obs` and a flag for each seat."""

    obs: Array
    starts: Array | None
    masks: Array | None
    playing: Array | None


class BatchedPolicy(Policy, ABC):
    #: Whether it plays wrongly unless `predict` gets back the state that it returned.
    has_memory = False

    def __init__(self, name: str, world: World[Any], forms: Mapping[str, Any]) -> None:
        self.name = name
        self.forms = dict(forms)
        world = world.with_forms(forms)
        self.layout = world.observation_layout()
        self.observation_space = self.layout.space()
        self.action_space = world.action_set().space
        self._dropped = DroppedMemories()
        self._followed: Sequence[weakref.ref[Batch]] = ()

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_followed": ()}

    def follow(self, batches: Sequence[Batch]) -> None:
        """Learn from some batches, when it is given their observations, what their ranges drew."""
        self._followed = [*map(weakref.ref, batches)]

    def __repr__(self) -> str:
        return f"<policy {self.name}>"

    def predict(
        self,
        observation: Any,
        state: Any = None,
        episode_start: Any = None,
        deterministic: bool = True,
        action_masks: Any = None,
        playing: Array | None = None,
    ) -> tuple[Any, Any]:
        obs, leading = self._rows_of(observation)
        state = self._memory_for(obs, state, episode_start, action_masks)
        state = self._told(obs, state)
        starts = None if episode_start is None else per_observation(episode_start, len(obs))
        if action_masks is None and self._holds_mask(observation):
            action_masks = observation["action_mask"]
        masks = None if action_masks is None else np.asarray(action_masks, bool)
        actions, state = self._act(Seen(obs, starts, masks, playing), state, deterministic)
        return self._answer(actions, leading, state)

    def _told(self, obs: Array, state: Any) -> Any:
        """In a user's own loop, tell it each episode's options, as a batch tells its players."""
        batches = [batch for ref in self._followed if (batch := ref())]
        rows = sum(batch.num_envs for batch in batches)
        if not any(batch.simulation.is_mixed for batch in batches) or len(obs) % rows:
            return state
        is_new = np.concatenate([batch.episodes["steps"] == 0 for batch in batches])
        shown = batches[0].flat_obs[0]
        if not is_new.any() or shown.shape[1:] != obs.shape[1:] or (shown != obs[0]).any(1).all():
            return state  # no episode is beginning, or these are another env's observations
        state = self.initial_state(fresh_seeds(len(obs))) if state is None else state
        tell_variants(
            self, state, [batch.simulation for batch in batches], is_new.repeat(len(obs) // rows)
        )
        return state

    def _native(self, obs: Array) -> Array:
        """Return observations as kernels take them. Those on a GPU are a batch's own."""
        if not isinstance(obs, np.ndarray) or (obs.dtype == self.layout.dtype and obs.flags.carray):
            return obs
        with np.errstate(invalid="ignore"):
            native = np.array(obs, self.layout.dtype, order="C")
        if native.dtype.kind != "f" and not np.array_equal(native, obs):
            raise BotyardError(f"the policy {self.name} takes raw {native.dtype} observations")
        return native

    def _holds_mask(self, observation: Any) -> bool:
        """Whether it is from a PettingZoo env with `mask_in_observation`."""
        return isinstance(observation, dict) and (
            observation.keys() == {"observation", "action_mask"} != self.layout.keys()
        )

    def _rows_of(self, observation: Any) -> tuple[Array, tuple[int, ...]]:
        """Return a flat row for each observation, and the leading axes that they came with."""
        observation = observation["observation"] if self._holds_mask(observation) else observation
        obs, size = self.layout.flatten(observation), self.layout.size
        if obs.dtype.kind not in "iufb" or obs.size == 0:
            raise BotyardError(
                f"an observation must be an array of numbers, not {brief(observation)}"
            )
        if obs.shape[-1:] != (size,):
            forms = ", ".join(f"{name}={value!r}" for name, value in self.forms.items())
            raise BotyardError(
                f"the policy {self.name} takes observations of size {size}"
                f"{f' ({forms})' if forms else ''}, but got shape {obs.shape}"
            )
        return obs.reshape(-1, size), obs.shape[:-1]

    def _memory_for(self, obs: Array, state: Any, starts: Any, masks: Any) -> Any:
        """Return the state to play with, or refuse a caller who keeps losing it."""
        dropped = self._dropped
        if not self.has_memory:
            return state
        if state is None and starts is not None and masks is not None:
            # sb3-contrib's `evaluate_policy` calls like this, and never passes the state back.
            if np.all(starts) or dropped.held is None or len(dropped.held[0]) != len(obs):
                dropped.held = self.initial_state(fresh_seeds(len(obs)))
            state = dropped.held
        if dropped.is_forgetting(obs, state, starts):
            raise BotyardError(
                f"the policy {self.name} has a memory, which is being thrown away at every step: "
                "write `action, memory = policy.predict(obs, memory)`, or pass "
                "episode_start=True if this is the first observation of an episode"
            )
        return state

    def _answer(self, actions: Array, leading: tuple[int, ...], state: Any) -> tuple[Any, Any]:
        if self.has_memory:
            self._dropped.hand_out(state)
        shaped = actions.reshape(leading + (self.action_space.shape or ()))
        return shaped[()], state  # one discrete action comes out as a number

    @abstractmethod
    def _act(self, seen: Seen, state: Any, deterministic: bool) -> tuple[Array, Any]:
        """Map a row per observation to a row per action."""


def per_observation(starts: Any, rows: int) -> Array:
    """Repeat `episode_start` flags, given once or for each env, for each observation."""
    flags = np.asarray(starts)
    if flags.dtype.kind not in "iufb" or flags.size == 0 or rows % flags.size:
        raise BotyardError(f"episode_start must be {rows} flags, not {brief(starts)}")
    return flags.astype(bool).repeat(rows // flags.size)
