"""Policies at the table: the protocol that they follow, and their memory from step to step."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np

from ....errors import BotyardError, brief
from ..jit import bind
from ..records import Array, allocate, per_row
from ..world import World
from .actions import ActionValidator, bounds
from .loops import visit_seats

# Odd constants that spread a row's seed over its episodes and seats.
EPISODE_STRIDE = np.uint64(0xD1342543DE82EF95)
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
        self.memory: Any = None

    def decide(self, obs: Array, episodes: Any) -> Any:
        """Map observations, (rows, seats, size), to actions, (rows × seats, ...)."""
        starts = (episodes["steps"] == 0).repeat(len(self.seats))
        if hasattr(self.policy, "initial_state") and (self.memory is None or starts.any()):
            self._reseed(self.policy.initial_state, episodes, starts)
        result = self.policy.predict(
            obs.reshape(len(starts), -1),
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

    def write(self, gate: ActionValidator, actions: Any) -> None:
        try:
            gate.write(actions)
        except BotyardError as error:
            raise BotyardError(f"{self}: {error}") from None

    def __str__(self) -> str:
        return f"the policy {getattr(self.policy, 'name', type(self.policy).__name__)}"

    def _reseed(self, initial_state: Any, episodes: Any, starts: Array) -> None:
        """Seeds follow from the row's seed, episode and seat alone, whatever the batch size."""
        by_row = episodes["seed"] + (episodes["count"] - 1).astype(np.uint64) * EPISODE_STRIDE
        seeds = (by_row[:, None] + self.seats.astype(np.uint64) * SEAT_STRIDE).ravel()
        if self.memory is None or starts.all():
            self.memory = initial_state(seeds)
        elif fresh := initial_state(seeds[starts]):  # with none, `episode_start` does the job
            for kept, part in zip(self.memory, fresh, strict=True):
                kept[starts] = part


class GuestBuffers(NamedTuple):
    obs: Array
    actions: Array


def guest_world(world: World[Any], player: Player) -> World[Any]:
    return world.with_forms(getattr(player.policy, "forms", {}))


def guest_blueprint(world: World[Any], player: Player) -> Any:
    world, seats = guest_world(world, player), len(player.seats)
    layout, parts = world.observation_form().layout, bounds(world.action_form().space).shape[1]
    return GuestBuffers(per_row(layout.dtype, seats, layout.size), per_row(float, seats, parts))


class PolicySeats:
    """Connects a player to a batch's state, in the forms that its policy declares."""

    def __init__(self, world: World[Any], player: Player, state: Any, rows: int) -> None:
        self._player = player
        self._obs, actions = allocate(guest_blueprint(world, player), rows)
        world, seats = guest_world(world, player), player.seats
        form = world.action_form()
        self._gate = ActionValidator(form.space, actions, (rows * len(seats),))
        self._observe = bind(visit_seats, world.observation_form().observe, state, seats, self._obs)
        self._submit = bind(visit_seats, form.submit, state, seats, actions)
        self._carry_on: Callable[[], Array] | None = None
        self._bound_memory: Any = None

    def move(self, episodes: Any) -> None:
        self._observe()
        self._player.write(self._gate, self._decide(episodes))
        self._submit()

    def _decide(self, episodes: Any) -> Any:
        """In mid-episode, `bind_predict` spares a policy the checks that `predict` repeats."""
        player, is_bound = self._player, self._bound_memory is self._player.memory
        if self._carry_on and is_bound and np.count_nonzero(episodes["steps"]) == len(episodes):
            return self._carry_on()
        actions = player.decide(self._obs, episodes)
        if self._bound_memory is not player.memory and hasattr(player.policy, "bind_predict"):
            obs = self._obs.reshape(-1, self._obs.shape[-1])
            self._carry_on = player.policy.bind_predict(obs, player.memory)
            self._bound_memory = player.memory
        return actions
