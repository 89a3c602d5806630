"""Policies that are played one seat at a time, each seat with a memory of its own."""

import contextlib
import hashlib
from abc import abstractmethod
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ..envs.core.records import Array
from ..envs.core.rng import checked_seeds
from ..envs.core.world import World
from ..errors import BotyardError, PolicyError, brief, whole_number
from .base import BatchedPolicy, Seen


def hashed(seeds: Any) -> Array:
    """Return the seeds for users' code. An episode's own seed would let it generate the level."""
    words = (seed.to_bytes(8, "little") for seed in checked_seeds(seeds).tolist())
    digests = b"".join(hashlib.blake2b(word, digest_size=8).digest() for word in words)
    return np.frombuffer(digests, "<u8").astype(np.uint64)


@dataclass
class SeatMemory:
    """What one seat has of one episode."""

    #: It fixes the seat's random choices. None leaves them to chance.
    seed: int | None
    steps: int = 0
    #: Whatever the policy made for this seat at its first step.
    kept: Any = None
    #: This seat's values of the variables that a user's code keeps outside `self`.
    variables: dict[int, Any] = field(default_factory=dict)
    #: The options that its episode has drawn, where the policy needs to know them.
    world: World[Any] | None = None

    def step_seed(self) -> int:
        """A 32-bit seed for this step. Tuples of whole numbers hash alike in every process."""
        return hash((self.seed or 0, self.steps)) % 2**32


@dataclass(frozen=True)
class Turn:
    """One seat's part in a call of `predict`."""

    index: int
    memory: SeatMemory
    obs: Array
    mask: Array | None


class SeatwisePolicy(BatchedPolicy):
    """Its state is one array of `SeatMemory`. A seat that is out of the game is not asked."""

    has_memory = skips_finished_seats = True

    def __init__(self, name: str, world: World[Any], forms: Mapping[str, Any]) -> None:
        super().__init__(name, world, forms)
        idle = world.with_forms(forms).action_set().idle
        self._idle = np.array(idle, self.action_space.dtype).reshape(self.action_space.shape or ())

    def initial_state(self, seeds: Any) -> tuple[Array, ...]:
        return (np.array([SeatMemory(seed) for seed in hashed(seeds).tolist()]),)

    def _act(self, seen: Seen, state: Any, deterministic: bool) -> tuple[Array, Any]:
        obs, playing = seen.obs, seen.playing
        state = self._renewed(state, seen.starts, len(obs))
        masks: Any = [None] * len(obs) if seen.masks is None else seen.masks.reshape(len(obs), -1)
        asked = list(range(len(obs))) if playing is None else np.flatnonzero(playing).tolist()
        turns = [Turn(index, state[0][index], obs[index].copy(), masks[index]) for index in asked]
        actions = np.repeat(self._idle[None], len(obs), axis=0)
        if turns:
            actions[asked] = self._play(turns, deterministic)
        for turn in turns:
            turn.memory.steps += 1
        return actions, state

    @abstractmethod
    def _play(self, turns: list[Turn], deterministic: bool) -> Any:
        """Return an action for each turn."""

    @contextlib.contextmanager
    def _blaming(self, turn: Turn) -> Iterator[None]:
        """Note which observation a failure belongs to, so that its episode can be named."""
        try:
            yield
        except Exception as error:
            raise PolicyError.caused_by(error, f"the policy {self.name}", turn.index) from error

    def _memory_of(self, state: Any, index: int) -> SeatMemory:
        if not (isinstance(state, tuple) and state and np.ndim(state[0]) == 1 and len(state[0])):
            raise BotyardError(f"state must be what the policy {self.name} returned")
        memories = self._renewed(state, None, len(state[0]))[0]
        return memories[whole_number("index", index, 0, len(memories) - 1)]

    def _renewed(self, state: Any, starts: Any, rows: int) -> tuple[Array, ...]:
        if state is None:
            return (np.array([SeatMemory(None) for _ in range(rows)]),)
        memories: Any = state[0] if isinstance(state, tuple) and state else None
        if np.shape(memories) != (rows,) or not isinstance(state[0][0], SeatMemory):
            raise BotyardError(
                f"state must be what the policy {self.name} returned for {rows} observations, "
                f"not {brief(state)}"
            )
        for index in () if starts is None else np.flatnonzero(starts):
            old = state[0][index]
            if old.steps:
                seed = None if old.seed is None else old.step_seed()
                state[0][index] = SeatMemory(seed, world=old.world)
        return state
