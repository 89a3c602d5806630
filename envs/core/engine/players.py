"""Policies in seats: the protocol that they follow, and their memory from step to step."""

from collections.abc import Callable, Mapping, Sequence
from types import MappingProxyType
from typing import Any, Protocol

import numpy as np

from ....errors import BotyardError, PolicyError, brief
from ..jit import MixedState
from ..layout import map_parts
from ..records import Array
from ..world import World
from .actions import ActionValidator, mask_size
from .simulation import Simulation, visit_seats

# An odd constant that spreads an episode's seed over its seats.
SEAT_STRIDE = np.uint64(0xA0761D6478BD642F)


class Policy(Protocol):
    """A player of seats, with Stable-Baselines3's `predict`. `load_policy` returns one."""

    name: str
    #: The options, such as `observation`, that it was made for.
    forms: Mapping[str, Any] = MappingProxyType({})
    #: Whether `predict` needs `action_masks`.
    uses_masks: bool = False
    #: Whether `predict` needs `playing`, since it must not be asked for a seat that is out.
    skips_finished_seats: bool = False
    #: The option of that name, as it needs it.
    action_repeat: int = 1
    #: What is known of its training, in the shape of a run's `run.json`.
    record: Mapping[str, Any] = MappingProxyType({})

    def initial_state(self, seeds: Any) -> tuple[Array, ...]:
        """Return the memory to start with, which fixes the policy's random choices.

        Args:
            seeds: One seed for each observation that `predict` will be given.
        """
        return ()

    def tell_options(self, state: Any, chosen: Array, world: World[Any]) -> None:
        """Tell some seats, whose episodes are beginning, which options those have drawn.

        Args:
            state: What `initial_state` returned.
            chosen: A boolean for each seat.
            world: The task with those options.
        """

    def predict(
        self,
        observation: Any,
        state: Any = None,
        episode_start: Any = None,
        deterministic: bool = True,
        action_masks: Any = None,
        playing: Array | None = None,
    ) -> tuple[Any, Any]:
        """Return the actions, and the memory to pass next time.

        Args:
            observation: One observation, or an array of them with any leading axes.
            state: The memory from `initial_state` or the last call, which is updated in place.
                None starts afresh.
            episode_start: True where an episode has just begun: one flag for all observations,
                for each env, or for each observation.
            deterministic: With False, a network samples its actions.
            action_masks: What the env's `action_masks()` gives. A maskable model needs it.
            playing: A flag for each observation: false where the seat is out of the game.
        """


class Player:
    """A policy that plays some seats of every row, and starts afresh with each episode."""

    def __init__(self, policy: Policy, seats: Sequence[int], deterministic: bool = True) -> None:
        self.policy, self.deterministic = policy, deterministic
        self.seats = np.array(seats, np.int64)
        self.forms = policy.forms
        self.memory: Any = None

    def decide(
        self,
        obs: Any,
        episodes: Any,
        masks: Array | None = None,
        playing: Array | None = None,
        simulation: Simulation | None = None,
    ) -> Any:
        """Map observations, (rows, seats, ...), to actions, (rows × seats, ...).

        `masks` are the seats' action masks, and `playing` says which seats are still in the game.
        With the `simulation`, a baseline is told the options of each episode that begins.
        """
        starts = (episodes["steps"] == 0).repeat(len(self.seats))
        if masks is not None:
            masks = masks.reshape(len(starts), -1).astype(bool) if self.policy.uses_masks else None
        try:
            if self.memory is None or starts.any():
                is_new = starts | (self.memory is None)
                self._reseed(episodes, starts)
                for world, rows in _by_variant(simulation, is_new[:: len(self.seats)]):
                    self.policy.tell_options(self.memory, rows.repeat(len(self.seats)), world)
            result = self.policy.predict(
                map_parts(lambda part: part.reshape(len(starts), *part.shape[2:]), obs),
                state=self.memory,
                episode_start=starts,
                deterministic=self.deterministic,
                action_masks=masks,
                playing=None if playing is None else playing.ravel(),
            )
        except Exception as error:
            raise self.failure(error, episodes) from error
        if not isinstance(result, tuple) or len(result) != 2:
            raise BotyardError(
                f"{self}: predict() must return (actions, state), not {brief(result)}"
            )
        actions, self.memory = result
        return actions

    def failure(self, error: Exception, episodes: Any) -> PolicyError:
        """Name the episode and the step in which the policy failed, as far as they are known."""
        index = error.index if isinstance(error, PolicyError) else None
        cause = PolicyError.caused_by(error, str(self))
        if index is None and len(episodes) > 1:
            low, high = episodes["level"].min(), episodes["level"].max()
            where = f"by step {episodes['steps'].max()} of one of the levels from {low} to {high}"
            return PolicyError(f"{cause}, {where}")
        episode = episodes[(index or 0) // len(self.seats)]
        seed, step = int(episode["seed"]), int(episode["steps"])
        is_first = episode["count"] == 1  # it is 0 where a server has the game
        which = f"the episode with seed {seed}" if is_first else f"level {episode['level']}"
        failure = PolicyError(f"{cause}, at step {step}" + f" of {which}" * bool(episode["count"]))
        failure.seed, failure.step = seed if is_first else None, step
        return failure

    def write(self, validator: ActionValidator, actions: Any) -> None:
        try:
            validator.write(actions)
        except BotyardError as error:
            raise BotyardError(f"{self}: {error}") from None

    def __str__(self) -> str:
        return f"the policy {self.policy.name}"

    def _reseed(self, episodes: Any, starts: Array) -> None:
        """Seeds follow from the row's seed, episode and seat alone, whatever the batch size."""
        by_row = episodes["policy_seed"]
        seeds = (by_row[:, None] + self.seats.astype(np.uint64) * SEAT_STRIDE).ravel()
        if self.memory is None or starts.all():
            self.memory = self.policy.initial_state(seeds)
        elif fresh := self.policy.initial_state(seeds[starts]):  # else `episode_start` does it
            for kept, part in zip(self.memory, fresh, strict=True):
                kept[starts] = part


def _by_variant(simulation: Simulation | None, rows: Array) -> list[tuple[World[Any], Array]]:
    """Part a mask of rows by the variants that they play. A plain state has none."""
    if simulation is None or not isinstance(simulation.state, MixedState):
        return []
    playing, worlds = simulation.state.variants, simulation.variants
    return [(worlds[index], rows & (playing == index)) for index in set(playing[rows].tolist())]


class PolicySeats:
    """Connects a player to a simulation, in the forms that its policy declares."""

    def __init__(self, simulation: Simulation, player: Player) -> None:
        self._player, self._episodes = player, simulation.episodes
        self._group = group = simulation.seat_group(player.seats.tolist(), player.forms)
        count = simulation.rows * len(player.seats)
        self._validator = ActionValidator(group.action_form.space, group.actions, (count,))
        self._carry_on: Callable[[], Array] | None = None
        self._bound_memory: Any = None
        self._simulation, self._masks = simulation, None
        if player.policy.uses_masks:
            size = mask_size(group.action_form.space)
            self._masks = np.ones((simulation.rows, len(player.seats), size), np.int8)
            self._mask = simulation.bind(
                visit_seats, group.action_form.mask, player.seats, self._masks
            )

    def move(self) -> None:
        """Observe, decide, and submit the actions for the next step."""
        self._group.observe()
        self._player.write(self._validator, self._decide(self._episodes))
        self._group.submit()

    def _decide(self, episodes: Any) -> Any:
        """In mid-episode, `bind_predict` spares a policy the checks that `predict` repeats."""
        player, is_bound = self._player, self._bound_memory is self._player.memory
        if self._carry_on and is_bound and np.count_nonzero(episodes["steps"]) == len(episodes):
            try:
                return self._carry_on()
            except Exception as error:
                raise player.failure(error, episodes) from error
        if self._masks is not None:
            self._masks.fill(1)
            self._mask()
        playing = self._playing() if player.policy.skips_finished_seats else None
        seen = self._group.layout.present(self._group.obs)
        actions = player.decide(seen, episodes, self._masks, playing, self._simulation)
        if self._bound_memory is not player.memory and hasattr(player.policy, "bind_predict"):
            obs = self._group.obs.reshape(-1, self._group.obs.shape[-1])
            self._carry_on = player.policy.bind_predict(obs, player.memory)
            self._bound_memory = player.memory
        return actions

    def _playing(self) -> Array:
        """Only policies in plain Python ask, so the kernel runs as plain Python too."""
        simulation, seats = self._simulation, self._player.seats.tolist()
        playing = np.zeros((simulation.rows, len(seats)), bool)
        for row in np.flatnonzero(~self._episodes["is_over"]).tolist():
            game = simulation.game(row)
            playing[row] = [simulation.world.kernels.in_game(game, seat) for seat in seats]
        return playing
