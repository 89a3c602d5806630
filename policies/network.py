"""Trained policies: a small network, run by NumPy and stored as plain weights."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from gymnasium import spaces
from numpy.lib.stride_tricks import sliding_window_view

from ..envs.core.engine.actions import bounds, choices
from ..envs.core.options import Config, option
from ..envs.core.records import Array
from ..envs.core.rng import GOLDEN_RATIO, checked_seeds, fresh_seeds, scramble
from ..envs.core.world import ActionSpace, World
from ..errors import BotyardError
from .base import BatchedPolicy, per_observation
from .features import make_extractor

MASKED_LOGIT = -1e4  # added to the logit of a choice that is ruled out
STRIDE = 2  # of every convolution


@dataclass(frozen=True)
class PolicyConfig(Config):
    """How a network is connected to a task. `run.json` stores it as `wiring`."""

    lens: str = option("plain", "The name of the feature extractor.")
    choices: tuple[tuple[int, ...], ...] | None = option(
        None, "For each part of a discrete action, the values that it picks from; None is all."
    )
    repeat: int = option(1, "Steps for which it holds each action.", 1, 1000)
    temperature: float = option(0.0, "0 takes the likeliest action, and 1 samples.", 0, 10)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.choices is not None:  # JSON has lists
            object.__setattr__(self, "choices", tuple(map(tuple, self.choices)))


class Network(NamedTuple):
    """Layers with ReLU between them. A dense layer's weights are (outputs, inputs).

    Convolutions, (outputs, inputs, rows, columns), come first. They go over each picture that the
    inputs begin with, and their results take its place.
    """

    weights: list[Array]
    biases: list[Array]
    #: For continuous actions, the spread of each part; otherwise empty.
    log_std: Array

    def forward(self, values: Array, image_shape: tuple[int, ...] = ()) -> Array:
        layers = list(zip(self.weights[:-1], self.biases))
        if filters := [(weight, bias) for weight, bias in layers if weight.ndim == 4]:
            pictures, rest = np.split(values, [math.prod(image_shape)], axis=1)
            pictures = pictures.reshape(-1, *image_shape[1:])
            for weight, bias in filters:
                windows = sliding_window_view(pictures, weight.shape[2:], (1, 2))
                pictures = np.tensordot(
                    windows[:, ::STRIDE, ::STRIDE], weight, ([3, 4, 5], [1, 2, 3])
                )
                pictures = np.maximum(pictures + bias, 0)
            width = image_shape[0] * math.prod(pictures.shape[1:])
            values = np.hstack([pictures.reshape(len(values), width), rest])
        for weight, bias in layers[len(filters) :]:
            values = values @ weight.T
            values += bias
            np.maximum(values, 0, out=values)
        return values @ self.weights[-1].T + self.biases[-1]


class ActionDecoder:
    """Turns a network's outputs into the env's actions.

    A discrete action has a logit for each allowed value of each part that has several. A continuous
    one has a mean for each part. A *pick* is what the network chose: for a discrete part, an index
    into its allowed values.
    """

    def __init__(self, space: ActionSpace, values: tuple[tuple[int, ...], ...] | None) -> None:
        self.space = space
        self.is_discrete = not isinstance(space, spaces.Box)
        self.low, self.high = bounds(space)
        spans = zip(self.low, self.high) if self.is_discrete else ()
        whole = [range(int(low), int(high) + 1) for low, high in spans]
        if values is not None and not (
            len(values) == len(whole) > 0
            and all(some and set(some) <= set(every) for some, every in zip(values, whole))
        ):
            raise BotyardError(f"its choices are not those of {space}")
        self.values = [np.array(part) for part in values or whole]
        self.learned_parts = [part for part, some in enumerate(self.values) if len(some) > 1]
        self.sizes = [len(self.values[part]) for part in self.learned_parts]
        self.outputs = sum(self.sizes) if self.is_discrete else len(self.low)
        self._in_mask = np.zeros(0, int)
        if not isinstance(space, spaces.Box):
            starts = np.cumsum(choices(space)) - choices(space) - self.low.astype(int)
            places = (starts[part] + self.values[part] for part in self.learned_parts)
            self._in_mask = np.concatenate([self._in_mask, *places])

    def mask_logits(self, mask: Array) -> Array:
        """Return what to add to the logits, to rule out what a flat action mask forbids."""
        if not self.is_discrete:
            return np.zeros((len(mask), self.outputs), np.float32)
        return ~mask[:, self._in_mask] * np.float32(MASKED_LOGIT)

    def best(self, outputs: Array) -> Array:
        """Return the likeliest picks."""
        if not self.is_discrete:
            return outputs
        parts = np.split(outputs, np.cumsum(self.sizes), axis=1)[:-1]
        return np.array([part.argmax(axis=1) for part in parts], int).reshape(-1, len(outputs)).T

    def actions(self, picks: Array) -> Array:
        if not self.is_discrete:
            return picks.clip(self.low, self.high).astype(self.space.dtype)
        actions = np.tile([some[0] for some in self.values], (len(picks), 1))
        for column, part in enumerate(self.learned_parts):
            actions[:, part] = self.values[part][picks[:, column]]
        return actions

    def picks(self, actions: Array) -> Array:
        """The inverse of `actions`, with -1 for a value that is not allowed."""
        if not self.is_discrete:
            return actions
        matches = [actions[:, [part]] == self.values[part] for part in self.learned_parts]
        return np.stack([np.where(m.any(axis=1), m.argmax(axis=1), -1) for m in matches], axis=1)


class NetworkPolicy(BatchedPolicy):
    """A trained network as a policy.

    Its memory is a random generator, the action that it holds, and for how much longer.
    Like a baseline, one with a temperature draws from that generator even if `deterministic`.
    """

    #: Who played its team-mates in training, if it did not itself.
    others: str | None = None
    #: The option of that name, as it was in training.
    action_repeat = 1

    def __init__(
        self,
        name: str,
        network: Network,
        policy_config: PolicyConfig,
        world: World[Any],
        forms: Mapping[str, Any],
    ) -> None:
        try:
            super().__init__(name, world, forms)
            self.network, self.policy_config = network, policy_config
            self.has_memory = policy_config.repeat > 1
            self.extractor = make_extractor(policy_config.lens, world.with_forms(forms))
            self.decoder = ActionDecoder(self.action_space, policy_config.choices)
            self._require_fit()
        except BotyardError as error:
            raise BotyardError(f"the policy {name} does not fit {world.task_id}: {error}") from None

    def _require_fit(self) -> None:
        network, needed = self.network, (self.extractor.size, self.decoder.outputs)
        try:
            found = network.forward(
                np.ones((1, needed[0]), np.float32), self.extractor.image_shape
            ).shape[1]
        except (ValueError, IndexError):
            raise BotyardError(f"its layers cannot take the task's {needed[0]} inputs") from None
        if found != needed[1] or network.log_std.shape != (found * (not self.decoder.is_discrete),):
            raise BotyardError(f"it has {found} outputs, and the task needs {needed[1]}")

    def initial_state(self, seeds: Any) -> tuple[Array, ...]:
        rng_states: Any = scramble(checked_seeds(seeds))  # type: ignore[arg-type]
        held = np.zeros((len(rng_states), len(self.decoder.low)), self.action_space.dtype)
        return rng_states, held, np.zeros(len(rng_states), np.int64)

    def _act(self, obs: Array, state: Any, starts: Any, deterministic: bool) -> tuple[Array, Any]:
        state = self.initial_state(fresh_seeds(len(obs))) if state is None else state
        rng_states, held, wait = self._checked(state, len(obs))
        if starts is not None:
            wait[per_observation(starts, len(obs))] = 0
        due: Any = np.flatnonzero(wait <= 0) if wait.any() else slice(None)
        if len(obs := obs[due]):
            outputs = self._outputs(self.extractor.inputs(obs), state, due)
            if temperature := self.policy_config.temperature if deterministic else 1.0:
                outputs = outputs + temperature * self._noise(rng_states, due, outputs.shape[1])
            outputs = outputs + self.decoder.mask_logits(self.extractor.mask(obs))
            held[due], wait[due] = (
                self.decoder.actions(self.decoder.best(outputs)),
                self.policy_config.repeat,
            )
        wait -= 1
        return held.copy(), state

    def _outputs(self, inputs: Array, state: Any, due: Any) -> Array:
        return self.network.forward(inputs, self.extractor.image_shape)

    def _checked(self, state: Any, rows: int) -> Any:
        wanted = [(np.uint64, (rows,)), (self.action_space.dtype, (rows, len(self.decoder.low)))]
        parts = state[:3] if isinstance(state, tuple) else ()
        found = [(getattr(part, "dtype", None), np.shape(part)) for part in parts]
        if found != [*wanted, (np.int64, (rows,))]:
            raise BotyardError(
                f"state must be what the policy {self.name} returned for {rows} observations"
            )
        return parts

    def _noise(self, rng_states: Array, due: Any, count: int) -> Array:
        """Gaussian noise for continuous actions. Gumbel noise makes argmax sample a softmax."""
        draws = count if self.decoder.is_discrete else 2 * count
        drawn: Any = rng_states[due, None] + np.arange(draws + 1, dtype=np.uint64) * GOLDEN_RATIO
        rng_states[due] = drawn[:, -1]
        uniform = ((scramble(drawn[:, 1:]) >> np.uint64(12)) + 0.5) * 2.0**-52
        if self.decoder.is_discrete:
            return -np.log(-np.log(uniform))
        first, second = np.split(uniform, 2, axis=1)
        normal = np.sqrt(-2 * np.log(first)) * np.cos(2 * np.pi * second)
        return normal * np.exp(self.network.log_std)
