"""The policies that fit every task: `random` and `idle`."""

from typing import Any, NamedTuple

import numpy as np
from gymnasium import spaces

from ..envs.core.actions import bounds
from ..envs.core.engine.players import PortablePolicy
from ..envs.core.jit import kernel
from ..envs.core.records import Array, preset
from ..envs.core.rng import Rng, below, uniform
from ..envs.core.world import World
from ..scripted.baseline import Baseline, Behaviour
from .base import BatchedPolicy, Seen


class ActionLimits(NamedTuple):
    limits: Array


@kernel
def reset_nothing(memory: ActionLimits) -> None:
    """Random play remembers nothing between steps."""


@kernel
def sample_discrete(memory: ActionLimits, obs: Array, action: Array, rng: Rng) -> None:
    for part in range(len(action)):
        low, high = memory.limits[0, part], memory.limits[1, part]
        action[part] = int(low) + below(rng, int(high - low) + 1)


@kernel
def sample_continuous(memory: ActionLimits, obs: Array, action: Array, rng: Rng) -> None:
    for part in range(len(action)):
        low, high = memory.limits[0, part], memory.limits[1, part]
        action[part] = low + uniform(rng) * (high - low)


class Random(Baseline):
    """Uniform over the whole action space, masked actions included."""

    def __init__(self, world: World[Any]) -> None:
        super().__init__(world)
        self._space = world.action_set().space
        sample = sample_continuous if isinstance(self._space, spaces.Box) else sample_discrete
        self.behaviour = Behaviour(reset_nothing, sample)

    def blueprint(self) -> ActionLimits:
        return ActionLimits(preset(bounds(self._space)))


class IdlePolicy(BatchedPolicy, PortablePolicy):
    def __init__(self, world: World[Any]) -> None:
        super().__init__("idle", world, world.config.forms())
        self._action = np.array(world.action_set().idle, self.action_space.dtype).reshape(1, -1)

    def _act(self, seen: Seen, state: Any, deterministic: bool) -> tuple[Array, Any]:
        return self.choose(seen.obs), state

    def choose(self, obs: Array, *unused: Any, **unused_names: Any) -> Array:
        return np.asarray(self._action, like=obs).repeat(len(obs), axis=0)
