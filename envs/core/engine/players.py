"""Policies in seats: the protocol that they follow, and their memory from step to step."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Protocol

import numpy as np

from ....errors import BotyardError, brief
from ..layout import map_parts
from ..records import Array
from .actions import ActionValidator
from .simulation import Simulation

# An odd constant that spreads an episode's seed over its seats.
SEAT_STRIDE = np.uint64(0xA0761D6478BD642F)


class Policy(Protocol):
    """Anything with Stable-Baselines3's `predict`.

    Two members are optional. `initial_state(seeds)` returns a tuple of arrays with a row per
    seed, and fixes the policy's random choices. `forms` maps options such as `observation` to the
    values that the policy was made for.
    """

    def predict(
        self,
        observation: Any,
        state: Any = None,
        episode_start: Any = None,
        deterministic: bool = True,
    ) -> tuple[Any, Any]: ...


class Player:
    """A policy that plays some seats of every row, and starts afresh with each episode."""

    def __init__(self, policy: Policy, seats: Sequence[int]) -> None:
        self.policy = policy
        self.seats = np.array(seats, np.int64)
        self.forms: Mapping[str, Any] = getattr(policy, "forms", {})
        self.memory: Any = None

    def decide(self, obs: Any, episodes: Any) -> Any:
        """Map observations, (rows, seats, ...), to actions, (rows × seats, ...)."""
        starts = (episodes["steps"] == 0).repeat(len(self.seats))
        if hasattr(self.policy, "initial_state") and (self.memory is None or starts.any()):
            self._reseed(self.policy.initial_state, episodes, starts)
        result = self.policy.predict(
            map_parts(lambda part: part.reshape(len(starts), *part.shape[2:]), obs),
            state=self.memory,
            episode_start=starts,
            deterministic=True,
        )
        if not isinstance(result, tuple) or len(result) != 2:
            raise BotyardError(
                f"{self}: predict() must return (actions, state), not {brief(result)}"
            )
        actions, self.memory = result
        return actions

    def write(self, validator: ActionValidator, actions: Any) -> None:
        try:
            validator.write(actions)
        except BotyardError as error:
            raise BotyardError(f"{self}: {error}") from None

    def __str__(self) -> str:
        return f"the policy {getattr(self.policy, 'name', type(self.policy).__name__)}"

    def _reseed(self, initial_state: Any, episodes: Any, starts: Array) -> None:
        """Seeds follow from the row's seed, episode and seat alone, whatever the batch size."""
        by_row = episodes["policy_seed"]
        seeds = (by_row[:, None] + self.seats.astype(np.uint64) * SEAT_STRIDE).ravel()
        if self.memory is None or starts.all():
            self.memory = initial_state(seeds)
        elif fresh := initial_state(seeds[starts]):  # with none, `episode_start` does the job
            for kept, part in zip(self.memory, fresh, strict=True):
                kept[starts] = part


class PolicySeats:
    """Connects a player to a simulation, in the forms that its policy declares."""

    def __init__(self, simulation: Simulation, player: Player) -> None:
        self._player, self._episodes = player, simulation.episodes
        self._group = group = simulation.seat_group(player.seats.tolist(), player.forms)
        count = simulation.rows * len(player.seats)
        self._validator = ActionValidator(group.action_form.space, group.actions, (count,))
        self._carry_on: Callable[[], Array] | None = None
        self._bound_memory: Any = None

    def move(self) -> None:
        """Observe, decide, and submit the actions for the next step."""
        self._group.observe()
        self._player.write(self._validator, self._decide(self._episodes))
        self._group.submit()

    def _decide(self, episodes: Any) -> Any:
        """In mid-episode, `bind_predict` spares a policy the checks that `predict` repeats."""
        player, is_bound = self._player, self._bound_memory is self._player.memory
        if self._carry_on and is_bound and np.count_nonzero(episodes["steps"]) == len(episodes):
            return self._carry_on()
        actions = player.decide(self._group.layout.present(self._group.obs), episodes)
        if self._bound_memory is not player.memory and hasattr(player.policy, "bind_predict"):
            obs = self._group.obs.reshape(-1, self._group.obs.shape[-1])
            self._carry_on = player.policy.bind_predict(obs, player.memory)
            self._bound_memory = player.memory
        return actions
