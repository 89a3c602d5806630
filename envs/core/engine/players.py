"""Policies in seats: the protocol that they follow, and their memory from step to step."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import Any, Protocol

import numpy as np

from ....errors import BotyardError, PolicyError, brief
from ..jit import Loop, Pipeline, kernel
from ..layout import map_parts
from ..records import Array
from ..render.explanation import Explanation, Reasoning
from ..world import World
from .actions import ActionValidator, RefusedActionError, accepting
from .seats.features import FeatureMemory, feature_memory
from .seats.group import SeatGroup, SeatLoops
from .simulation import Simulation

# An odd constant that spreads an episode's seed over its seats.
SEAT_STRIDE = np.uint64(0xA0761D6478BD642F)


@kernel
def seat_seed(policy_seed: Any, seat: Any) -> Any:
    """A seat's seed follows from its row's seed and episode alone, whatever the batch size."""
    return np.add(policy_seed, np.multiply(seat, SEAT_STRIDE))


class Policy(Protocol):
    """A player of seats, with Stable-Baselines3's `predict`. `load_policy` returns one."""

    name: str
    #: The options, such as `observation`, that it was made for.
    forms: Mapping[str, Any] = MappingProxyType({})
    #: Whether `predict` needs `action_masks`.
    uses_masks: bool = False
    #: Whether `predict` needs `playing`, since it must not be asked for a seat that is out.
    skips_finished_seats: bool = False
    #: The option of that name, as it needs it. It is 0 if nobody knows.
    action_repeat: int = 1
    #: What is known of its training, in the shape of a run's `run.json`.
    record: Mapping[str, Any] = MappingProxyType({})
    #: Whether it is made of compiled kernels, and so has `loops`.
    is_compiled: bool = False
    #: Whether it has an answer to `explain`.
    can_explain: bool = False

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
        return

    def loops(self, state: Any, group: SeatLoops, actions: Array) -> list[Loop]:
        """Return the loops that play some seats with no call of Python, if it `is_compiled`.

        Args:
            state: What `initial_state` returned. It is begun anew with each episode.
            group: The seats, whose `obs` it reads.
            actions: Where it writes, as (rows, seats, parts).
        """
        return []

    def explain(self, state: Any, index: int = 0) -> Explanation | Reasoning:
        """Say what a seat was thinking when it last chose, if it `can_explain`.

        Args:
            state: What `predict` returned.
            index: Which of its observations was that seat's.
        """
        raise BotyardError(f"the policy {self.name} has no reasoning to show")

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


class PortablePolicy(Policy, ABC):
    """A policy written in NumPy calls that also work on a GPU's arrays, and so can play there.

    `gpu/arrays.py` says which calls those are. Each array has a row for each seat.
    """

    @abstractmethod
    def choose(
        self,
        obs: Array,
        state: Any,
        masks: Array | None,
        playing: Array | None,
        deterministic: bool,
    ) -> Array:
        """Do the work of `predict`, with no checks. The state is changed in place."""

    def reseed(self, state: Any, starts: Array, seeds: Array) -> None:
        """Where `starts`, write those parts of `initial_state` that depend on the seeds."""
        return

    def weights(self) -> Sequence[object]:
        """Return the objects that it plays by, if they can be replaced while it plays."""
        return ()


class Player:
    """A policy that plays some seats of every row, and starts afresh with each episode."""

    def __init__(self, policy: Policy, seats: Sequence[int], deterministic: bool = True) -> None:
        self.policy, self.deterministic = policy, deterministic
        self.seats = np.array(seats, np.int64)
        self.forms = policy.forms
        self.memory: Any = None
        self.feature_memory: FeatureMemory | None = None

    def allocate(self, simulation: Simulation) -> None:
        """Make the memories that loops are bound to, and that are therefore never replaced."""
        rows, seats = simulation.rows, len(self.seats)
        if self.memory is None and self.policy.is_compiled:
            self.memory = self.policy.initial_state(np.zeros(rows * seats, np.uint64))
        world = simulation.world.with_forms(self.forms)
        self.feature_memory = self.feature_memory or feature_memory(world, rows, seats)

    def go_back(self, memory: Any) -> None:
        """Take over a memory that it once had."""
        if self.policy.is_compiled:
            for part, saved in zip(self.memory, memory, strict=True):
                part[...] = saved
        else:
            self.memory = memory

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
                if simulation is not None and simulation.is_mixed:
                    tell_variants(self.policy, self.memory, [simulation], is_new)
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
        seeds = seat_seed(episodes["policy_seed"][:, None], self.seats.astype(np.uint64)).ravel()
        if self.memory is None or starts.all():
            self.memory = self.policy.initial_state(seeds)
        elif fresh := self.policy.initial_state(seeds[starts]):  # else `episode_start` does it
            for kept, part in zip(self.memory, fresh, strict=True):
                kept[starts] = part


def tell_variants(
    policy: Policy, state: Any, simulations: Sequence[Simulation], is_new: Array
) -> None:
    """Tell some seats, counted row by row over some simulations, which variants they play."""
    first, seats = 0, len(is_new) // sum(simulation.rows for simulation in simulations)
    for simulation in simulations:
        playing = np.full(len(is_new), -1)
        playing[first : first + seats * simulation.rows] = simulation.playing_variants().repeat(
            seats
        )
        first += seats * simulation.rows
        for index in set(playing[is_new].tolist()) - {-1}:
            policy.tell_options(state, is_new & (playing == index), simulation.variants[index])


class PolicySeats:
    """Connects a player to a simulation, in the forms that its policy declares."""

    def __init__(self, simulation: Simulation, player: Player) -> None:
        self._player, self._simulation, seats = player, simulation, player.seats.tolist()
        player.allocate(simulation)
        self._group = group = SeatGroup(simulation, seats, player.forms, player.feature_memory)
        count = simulation.rows * len(player.seats)
        self._validator = ActionValidator(group.action_set.space, group.actions, (count,))
        #: All of a move, for a compiled policy. Any other has none, and needs `move`.
        self.loops: list[Loop] = []
        if player.policy.is_compiled and simulation.is_compiled:
            self._chosen = np.zeros(group.actions.shape, group.action_set.space.dtype)
            try:
                own = player.policy.loops(player.memory, group, self._chosen)
                for loop in own:
                    loop.compile()
            except BotyardError as error:
                raise player.failure(error, simulation.episodes) from error
            own.append(accepting(group.action_set.space, self._chosen, group.actions))
            for loop in own:
                loop.blame = self._blame
            self.loops = [*group.observing, *own, *group.submitting]
            for loop in self.loops:
                loop.ignores_repeats = True
            self._pipeline = Pipeline(self.loops, 0, simulation.rows)

    def move(self) -> None:
        """Observe, decide, and submit the actions for the next step."""
        if self.loops:
            return self._pipeline()
        group, player, simulation = self._group, self._player, self._simulation
        group.observe()
        masks = group.masks() if player.policy.uses_masks else None
        playing = self._playing() if player.policy.skips_finished_seats else None
        obs = group.layout.present(group.obs)
        actions = player.decide(obs, simulation.episodes, masks, playing, simulation)
        player.write(self._validator, actions)
        group.submit()

    def _blame(self, error: Exception) -> Exception:
        if isinstance(error, RefusedActionError):  # the validator names the value
            shape = self._group.action_set.space.shape or ()
            self._player.write(self._validator, self._chosen.reshape(-1, *shape))
        return self._player.failure(error, self._simulation.episodes)

    def _playing(self) -> Array:
        """Only policies in plain Python ask, so the kernel runs as plain Python too."""
        simulation, seats = self._simulation, self._player.seats.tolist()
        playing = np.zeros((simulation.rows, len(seats)), bool)
        for row in np.flatnonzero(~simulation.episodes["is_over"]).tolist():
            game = simulation.game(row)
            playing[row] = [simulation.world.kernels.in_game(game, seat) for seat in seats]
        return playing
