"""What our own policies share: they take one observation, or any array of them."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any

import numpy as np

from ..envs.core.records import Array
from ..envs.core.world import World
from ..errors import BotyardError, brief


class BatchedPolicy(ABC):
    def __init__(self, name: str, world: World[Any], forms: Mapping[str, Any]) -> None:
        self.name = name
        self.forms = dict(forms)
        world = world.with_forms(forms)
        self.layout = world.observation_form().layout
        self.observation_space = self.layout.space()
        self.action_space = world.action_form_in_use().space

    def __repr__(self) -> str:
        return f"<policy {self.name}>"

    def initial_state(self, seeds: Any) -> tuple[Array, ...]:
        """Return the memory to start with.

        Args:
            seeds: One seed for each observation that `predict` will be given.
        """
        return ()

    def predict(
        self,
        observation: Any,
        state: Any = None,
        episode_start: Any = None,
        deterministic: bool = True,
    ) -> tuple[Any, Any]:
        """Return the actions, and the memory to pass next time.

        Args:
            observation: One observation, or an array of them with any leading axes.
            state: The memory from `initial_state` or the last call, which is updated in place.
                None starts afresh.
            episode_start: True where an episode has just begun: one flag for all observations,
                for each env, or for each observation.
            deterministic: With False, a network samples its actions.
        """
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
        actions, state = self._act(obs.reshape(-1, size), state, episode_start, deterministic)
        shaped = actions.reshape(obs.shape[:-1] + (self.action_space.shape or ()))
        return shaped[()], state  # one discrete action comes out as a number

    @abstractmethod
    def _act(self, obs: Array, state: Any, starts: Any, deterministic: bool) -> tuple[Array, Any]:
        """Map a row per observation to a row per action."""


def per_observation(starts: Any, rows: int) -> Array:
    """Repeat `episode_start` flags, given once or for each env, for each observation."""
    flags = np.asarray(starts)
    if flags.dtype.kind not in "iufb" or flags.size == 0 or rows % flags.size:
        raise BotyardError(f"episode_start must be {rows} flags, not {brief(starts)}")
    return flags.astype(bool).repeat(rows // flags.size)
