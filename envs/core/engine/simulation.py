"""A simulation: some rows of a world, which can be reset, stepped, observed and acted on.

It knows nothing of rewards, policies, threads or any API. The batch and the bridges add those.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from gymnasium.error import ResetNeeded

from ....errors import BotyardError, brief
from ..jit import Kernel, bind, row_of, uncompiled, wrapper_kernel
from ..records import Array, Record, Table, UInt64, allocate, per_row
from ..rng import Rng, checked_seed, consecutive_seeds, fresh_seeds, seed_stream
from ..world import Kernels, World
from .actions import bounds


class Episode(Record):
    """Where a row stands in its run of episodes."""

    rng: Rng
    seed: UInt64
    count: int  # episodes begun since the row was seeded
    steps: int  # rounds begun in this one
    next_seat: int  # above 0 only in the middle of a round
    is_over: bool  # kept by the batch
    is_due: bool  # the next reset restarts this row


@wrapper_kernel
def begin_episode(world: Kernels, game: Any, episode: Episode) -> None:
    """Each episode has a random stream of its own, so no level depends on how earlier ones went."""
    seed_stream(episode.rng, episode.seed, episode.count)
    episode.count += 1
    episode.steps = episode.next_seat = 0
    episode.is_over = False
    world.reset(game, episode.rng)


@wrapper_kernel
def play_round(world: Kernels, game: Any, episode: Episode, last_seat: int, closes: bool) -> None:
    """Give each seat up to `last_seat` its turn, unless it has had it. Then close the round."""
    if episode.next_seat == 0:
        episode.steps += 1
    for seat in range(max(episode.next_seat, 0), last_seat + 1):
        if world.in_game(game, seat):
            world.turn(game, seat, episode.rng)
    if closes:
        episode.next_seat = 0
        world.step(game, episode.rng)
    else:
        episode.next_seat = last_seat + 1


@wrapper_kernel
def reset_rows(world: Kernels, state: Any, episodes: Table[Episode], due: Array) -> None:
    for row in range(len(episodes)):
        if due[row]:
            begin_episode(world, row_of(state, row), episodes[row])


@wrapper_kernel
def step_rows(world: Kernels, state: Any, episodes: Table[Episode], last_seat: int) -> None:
    for row in range(len(episodes)):
        play_round(world, row_of(state, row), episodes[row], last_seat, True)


@wrapper_kernel
def turn_rows(world: Kernels, state: Any, episodes: Table[Episode], seat: int) -> None:
    for row in range(len(episodes)):
        episodes[row].steps += seat > 0  # a round that begins at seat 0 counts itself
        episodes[row].next_seat = seat
        play_round(world, row_of(state, row), episodes[row], seat, True)


@wrapper_kernel
def visit_seats(visit: Kernel, state: Any, seats: Array, data: Array) -> None:
    """Call `visit(game, seat, that seat's data)` for some seats of every row."""
    for row in range(len(data)):
        game = row_of(state, row)
        for place in range(len(seats)):
            visit(game, seats[place], data[row, place])


class Simulation:
    """Row i seeded with s behaves exactly as a simulation of one row seeded with s + i.

    Args:
        world: The rules, with their options settled.
        rows: How many independent copies there are.
        compiled: False runs the kernels as plain Python. `state` may then be replaced at any
            time, by arrays of other sizes too.
    """

    def __init__(self, world: World[Any], rows: int = 1, *, compiled: bool = True) -> None:
        self.world, self.rows, self._is_compiled = world, rows, compiled
        #: The arrays that `World.blueprint` declares, each with a leading axis of rows.
        self.state: Any = allocate(world.blueprint(), rows)
        self.episodes: Any = np.zeros(rows, Episode.dtype)
        self.episodes["seed"] = fresh_seeds(rows)
        self.is_started = False

    def reset(self, seed: Any = None, mask: Any = None) -> None:
        """Start a new episode in every row, or in those that `mask` picks.

        Args:
            seed: One seed gives row i the seed + i, and a list gives each row its own. A row with
                none goes on to the next episode of the seed that it has.
            mask: A boolean for each row.
        """
        self.prepare_reset(seed, mask)
        self.bind(reset_rows, self.world.kernels, self.episodes, self.episodes["is_due"].copy())()

    def prepare_reset(self, seed: Any, mask: Any) -> None:
        """Check a reset's arguments, then seed its rows and mark them as due."""
        due = np.ones(self.rows, bool) if mask is None else self._checked_mask(mask)
        if seed is not None:
            seeds, is_given = self._checked_seeds(seed)
            self.episodes["seed"][due & is_given] = seeds[due & is_given]
            self.episodes["count"][due & is_given] = 0
        self.episodes["is_due"] = due
        self.is_started = True

    def step(self) -> None:
        """Play a round of every row, with the actions that have been submitted."""
        self.require_reset()
        self._step()

    def take_turn(self, seat: int) -> None:
        """Play a round in which only one seat has a turn."""
        self.require_reset()
        self.bind(turn_rows, self.world.kernels, self.episodes, seat)()

    def game(self, row: int = 0) -> Any:
        """One row of the live state, as the world's kernels see it."""
        return row_of(self.state, row)

    def seat_group(
        self, seats: Sequence[int], forms: Mapping[str, Any] | None = None
    ) -> "SeatGroup":
        """Observe and act for some seats, in the world's own forms or in others."""
        return SeatGroup(self, seats, self.world.with_forms(forms or {}))

    def bind(self, loop: Kernel, kernels: Any, *arguments: Any) -> Callable[[], Any]:
        """Return a function that runs `loop(kernels, state, *arguments)`."""
        if self._is_compiled:
            return bind(loop, kernels, self.state, *arguments)
        return lambda: uncompiled(loop, kernels)((self.state, *arguments))

    def require_reset(self) -> None:
        if not self.is_started:
            raise ResetNeeded("call reset() first: no episode has begun")

    @cached_property
    def _step(self) -> Callable[[], None]:
        last_seat = len(self.world.seats()) - 1
        return self.bind(step_rows, self.world.kernels, self.episodes, last_seat)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_step"}

    def _checked_mask(self, mask: Any) -> Array:
        due = np.asarray(mask)
        if due.dtype != bool or due.shape != (self.rows,):
            raise BotyardError(f"mask must be {self.rows} booleans, not {brief(mask)}")
        if not due.all():
            self.require_reset()
        return due

    def _checked_seeds(self, seed: Any) -> tuple[Array, Array]:
        if not isinstance(seed, list | tuple | range) and np.ndim(seed) == 0:
            return consecutive_seeds(seed, self.rows), np.ones(self.rows, bool)
        if len(seed) != self.rows:
            raise BotyardError(f"got {len(seed)} seeds for {self.rows} envs")
        seeds = [0 if item is None else checked_seed(item) for item in seed]
        return np.array(seeds, np.uint64), np.array([item is not None for item in seed])


class SeatBuffers(NamedTuple):
    obs: Array
    actions: Array


def seat_blueprint(world: World[Any], seats: int) -> Any:
    layout, parts = world.observation_form().layout, bounds(world.action_form().space).shape[1]
    return SeatBuffers(per_row(layout.dtype, seats, layout.size), per_row(float, seats, parts))


class SeatGroup:
    """Some seats of every row of a simulation, observed and played in one set of forms.

    `observe()` fills `obs`, and `submit()` hands `actions` to the next step. Both arrays are
    (rows, seats, values). Kernels trust the actions: write them through an `ActionValidator`.
    """

    def __init__(self, simulation: Simulation, seats: Sequence[int], world: World[Any]) -> None:
        observation, self.action_form = world.observation_form(), world.action_form()
        self.layout = observation.layout
        self.obs, self.actions = allocate(seat_blueprint(world, len(seats)), simulation.rows)
        places = np.array(seats, np.int64)
        self.observe = simulation.bind(visit_seats, observation.observe, places, self.obs)
        self.submit = simulation.bind(visit_seats, self.action_form.submit, places, self.actions)
