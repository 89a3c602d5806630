"""Trained policies: a small network, run by NumPy and stored as plain weights."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from gymnasium import spaces

from ..envs.core.actions import choices
from ..envs.core.records import Array
from ..envs.core.rng import GOLDEN_RATIO, checked_seeds, fresh_seeds, scramble
from ..envs.core.world import World
from ..errors import BotyardError
from .base import BatchedPolicy


class Network(NamedTuple):
    """Dense layers with tanh between them. A weight matrix is (outputs, inputs)."""

    weights: list[Array]
    biases: list[Array]
    #: For continuous actions, the spread of each part; otherwise empty.
    log_std: Array

    def forward(self, obs: Array) -> Array:
        values = obs.astype(np.float32)
        for weight, bias in zip(self.weights[:-1], self.biases):
            values = np.tanh(values @ weight.T + bias)
        return values @ self.weights[-1].T + self.biases[-1]


class NetworkPolicy(BatchedPolicy):
    """Its memory is one random generator per observation, for `deterministic=False`."""

    #: Who played its team-mates in training, if it did not itself.
    others: str | None = None

    def __init__(
        self, name: str, network: Network, world: World[Any], forms: Mapping[str, Any]
    ) -> None:
        super().__init__(name, world, forms)
        self.network = network
        space = self.action_space
        outputs = space.low.size if isinstance(space, spaces.Box) else int(choices(space).sum())
        needed = (self.observation_space.low.size, outputs)
        found = (network.weights[0].shape[1], network.weights[-1].shape[0])
        if found != needed or network.log_std.size != outputs * isinstance(space, spaces.Box):
            raise BotyardError(
                f"the policy {name} does not fit {world.task_id}: it has {found[0]} inputs and "
                f"{found[1]} outputs, and the task needs {needed[0]} and {needed[1]}"
            )

    def initial_state(self, seeds: Any) -> tuple[Array, ...]:
        return (scramble(checked_seeds(seeds)),)  # type: ignore[arg-type,return-value]

    def _act(self, obs: Array, state: Any, starts: Any, deterministic: bool) -> tuple[Array, Any]:
        outputs, space = self.network.forward(obs), self.action_space
        if not deterministic:
            state = state or self.initial_state(fresh_seeds(len(obs)))
            outputs = outputs + self._noise(state, outputs.shape)
        if isinstance(space, spaces.Box):
            return outputs.clip(space.low.ravel(), space.high.ravel()).astype(space.dtype), state
        parts = np.split(outputs, np.cumsum(choices(space))[:-1], axis=1)
        return np.stack([part.argmax(axis=1) for part in parts], axis=1) + np.ravel(
            space.start
        ), state

    def _noise(self, state: Any, shape: tuple[int, ...]) -> Array:
        """Gaussian noise for continuous actions. Gumbel noise makes argmax sample a softmax."""
        if np.shape(state) != (1, shape[0]):
            raise BotyardError(f"state must be what the policy {self.name} returned")
        words: Any = (
            state[0][:, None] + np.arange(1, 2 * shape[1] + 1, dtype=np.uint64) * GOLDEN_RATIO
        )
        state[0][:] = words[:, -1]
        first, second = np.split(((scramble(words) >> np.uint64(12)) + 0.5) * 2.0**-52, 2, axis=1)
        if not isinstance(self.action_space, spaces.Box):
            return -np.log(-np.log(first))
        normal = np.sqrt(-2 * np.log(first)) * np.cos(2 * np.pi * second)
        return normal * np.exp(self.network.log_std)
