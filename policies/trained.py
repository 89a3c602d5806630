"""Trained policies: a network, joined to a task by a feature extractor and an action decoder."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..envs.core.options import Config, option
from ..envs.core.records import Array
from ..envs.core.rng import GOLDEN_RATIO, checked_seeds, fresh_seeds, scramble
from ..envs.core.world import World
from ..errors import BotyardError
from .base import BatchedPolicy, per_observation
from .decoding import ActionDecoder
from .features import make_extractor
from .network import Network


@dataclass(frozen=True)
class PolicyConfig(Config):
    """How a network is connected to a task. `run.json` stores it as `wiring`."""

    lens: str = option("plain", "The name of the feature extractor.")
    choices: tuple[tuple[int, ...], ...] | None = option(
        None, "For each part of a discrete action, the values that it picks from; `null` is all."
    )
    repeat: int = option(1, "Steps for which it holds each action.", 1, 1000)
    temperature: float | None = option(
        0.0, "In play, 0 takes the likeliest action and 1 samples. `null` cannot sample.", 0, 10
    )
    flat: bool = option(False, "It picks one of the world's flat actions, not a value per part.")
    masks: bool = option(True, "It never picks what its feature extractor masks.")

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.choices is not None:  # JSON has lists
            object.__setattr__(self, "choices", tuple(map(tuple, self.choices)))


class NetworkPolicy(BatchedPolicy):
    """A trained network as a policy.

    Its state is a random generator, the action that it holds, for how much longer, and the memory
    of its recurrent layer. Like a baseline, one with a temperature draws from that generator even
    if `deterministic`.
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
            self.has_memory = policy_config.repeat > 1 or network.memory_size > 0
            world = world.with_forms(forms)
            self.extractor = make_extractor(policy_config.lens, world)
            self.decoder = ActionDecoder(world, policy_config.choices, policy_config.flat)
            self.is_masked = policy_config.masks and self.extractor.has_mask
            self.is_masked &= self.decoder.is_discrete
            self._require_fit()
        except BotyardError as error:
            raise BotyardError(f"the policy {name} does not fit {world.task_id}: {error}") from None
        self._idle = np.ravel(world.action_form_in_use().idle).astype(self.action_space.dtype)
        self._parts = [(part.dtype, part.shape[1:]) for part in self.initial_state(0)]

    def _require_fit(self) -> None:
        network, needed = self.network, (self.extractor.size, self.decoder.outputs)
        inputs, memory = (np.ones((1, n), np.float32) for n in (needed[0], network.memory_size))
        try:
            found = network.forward(inputs, memory, self.extractor.image_shape)[0].shape[1]
        except (ValueError, IndexError):
            raise BotyardError(f"its layers cannot take the task's {needed[0]} inputs") from None
        if found != needed[1] or network.log_std.shape != (found * (not self.decoder.is_discrete),):
            raise BotyardError(f"it has {found} outputs, and the task needs {needed[1]}")

    def initial_state(self, seeds: Any) -> tuple[Array, ...]:
        rng_states: Any = scramble(checked_seeds(seeds))  # type: ignore[arg-type]
        rows = len(rng_states)
        memory = np.zeros((rows, self.network.memory_size), np.float32)
        return rng_states, np.tile(self._idle, (rows, 1)), np.zeros(rows, np.int64), memory

    def predict(
        self,
        observation: Any,
        state: Any = None,
        episode_start: Any = None,
        deterministic: bool = True,
        action_masks: Any = None,
        playing: Array | None = None,
    ) -> tuple[Any, Any]:
        """As `BatchedPolicy.predict`. It spends no time on seats that are not `playing`."""
        obs, leading = self._rows_of(observation)
        state = self._memory_for(obs, state, episode_start, action_masks)
        actions, state = self._act(obs, state, episode_start, deterministic, playing)
        return self._answer(actions, leading, state)

    def onnx_inputs(self, observation: Any) -> dict[str, Array]:
        """Return what its exported model takes, with a row for each observation.

        Args:
            observation: As for `predict`. If the model has a memory, this gives a blank one.
        """
        obs, _ = self._rows_of(observation)
        inputs = {"features": self.extractor.inputs(obs)}
        if self.is_masked:
            inputs["mask"] = self.extractor.mask(obs)
        if size := self.network.memory_size:
            inputs["memory"] = np.zeros((len(obs), size), np.float32)
        return inputs

    def _act(
        self, obs: Array, state: Any, starts: Any, deterministic: bool, playing: Any = None
    ) -> tuple[Array, Any]:
        state = self.initial_state(fresh_seeds(len(obs))) if state is None else state
        rng_states, held, wait, memory = self._checked(state, len(obs))
        if starts is not None and (starts := per_observation(starts, len(obs))).any():
            wait[starts], memory[starts] = 0, 0
        is_due = wait <= 0 if playing is None else (wait <= 0) & playing
        if count := np.count_nonzero(is_due):
            due: Any = slice(None) if count == len(obs) else np.flatnonzero(is_due)
            obs = obs[due]
            outputs, memory[due] = self._forward(self.extractor.inputs(obs), state, due)
            if temperature := self._temperature(deterministic):
                outputs = outputs + temperature * self._noise(rng_states, due, outputs.shape[1])
            if self.is_masked:
                outputs = outputs + self.decoder.mask_logits(self.extractor.mask(obs))
            held[due] = self.decoder.actions(self.decoder.best(outputs))
            wait[due] = self.policy_config.repeat
        wait -= 1
        return held.copy(), state

    def _forward(self, inputs: Array, state: Any, due: Any) -> tuple[Array, Array]:
        return self.network.forward(inputs, state[3][due], self.extractor.image_shape)

    def _temperature(self, deterministic: bool) -> float | None:
        if not deterministic and self.policy_config.temperature is None:
            raise BotyardError(
                f"the policy {self.name} keeps only its best action, so cannot sample"
            )
        return self.policy_config.temperature if deterministic else 1.0

    def _checked(self, state: Any, rows: int) -> Any:
        fits = isinstance(state, tuple) and len(state) == len(self._parts)
        if not fits or not all(
            isinstance(part, np.ndarray) and part.dtype == dtype and part.shape == (rows, *shape)
            for part, (dtype, shape) in zip(state, self._parts)
        ):
            raise BotyardError(
                f"state must be what the policy {self.name} returned for {rows} observations"
            )
        return state[:4]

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
