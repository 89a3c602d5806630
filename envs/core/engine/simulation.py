"""A simulation: some rows of a world, which can be reset, stepped, observed and acted on.

It knows nothing of rewards, policies, threads or any API. The batch and the bridges add those.
"""

from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from gymnasium.error import ResetNeeded

from ....errors import BotyardError, brief
from ..building import require_fit
from ..jit import Kernel, MixedState, bind, kernel, kernel_set, row_of, uncompiled, wrapper_kernel
from ..records import Array, Int32, Record, Table, UInt64, allocate
from ..rng import (
    Rng,
    checked_seed,
    consecutive_seeds,
    fresh_seeds,
    seed_of_stream,
    seed_stream,
)
from ..world import Kernels, World
from .variants import enter_variant, keep_variant, mixed_state, row_bytes

# An odd constant that spreads a row's seed over its episodes.
EPISODE_STRIDE = np.uint64(0xD1342543DE82EF95)


class Episode(Record):
    """Where a row stands in its run of episodes."""

    rng: Rng
    seed: UInt64
    count: int  # episodes begun since the row was seeded
    steps: int  # rounds begun in this one
    next_seat: int  # above 0 only in the middle of a round
    level: UInt64
    reported_level: UInt64  # kept by the batch: the level that the metrics are of
    policy_seed: UInt64  # for the policies in its seats
    # What the episodes to come are drawn from:
    start_level: UInt64
    num_levels: UInt64  # 0 is all
    chosen_level: UInt64
    first_variant: Int32
    num_variants: Int32
    has_chosen_level: bool  # the next episode is `chosen_level`
    is_over: bool  # kept by the batch
    has_final_obs: bool  # kept by the batch: it has restarted, and its features have yet to
    is_due: bool  # the next reset restarts this row


@kernel_set
class ResetKernels(NamedTuple):
    reset: Kernel
    #: (state, row, variant): `keep_variant` or `enter_variant`.
    enter: Kernel


@kernel
def draw_level(episode: Episode) -> None:
    """Each episode has a random stream of its own, so no level depends on how earlier ones went.

    A level is named by the seed whose first episode has that stream.
    """
    if episode.has_chosen_level:
        episode.level = episode.policy_seed = episode.chosen_level
        episode.has_chosen_level = False
    else:
        episode.level = seed_of_stream(episode.seed, episode.count)
        spread = np.multiply(np.uint64(episode.count), EPISODE_STRIDE)
        episode.policy_seed = np.add(episode.seed, spread)
        if episode.num_levels:
            offset = np.subtract(episode.level, episode.start_level) % episode.num_levels
            episode.level = episode.start_level + offset
    seed_stream(episode.rng, episode.level, 0)
    episode.count += 1
    episode.steps = episode.next_seat = 0
    episode.is_over = False


@wrapper_kernel
def begin_episode(kernels: ResetKernels, state: Any, row: int, episode: Episode) -> None:
    draw_level(episode)
    drawn = np.int64(episode.level % np.uint64(episode.num_variants))
    kernels.enter(state, row, episode.first_variant + drawn)
    kernels.reset(row_of(state, row), episode.rng)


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
def reset_rows(kernels: ResetKernels, state: Any, episodes: Table[Episode], due: Array) -> None:
    for row in range(len(episodes)):
        if due[row]:
            begin_episode(kernels, state, row, episodes[row])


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


class Simulation:
    """Row i seeded with s behaves exactly as a simulation of one row seeded with s + i.

    Args:
        world: The rules, with their options settled.
        rows: How many independent copies there are.
        compiled: False runs the kernels as plain Python. `state` may then be replaced between
            steps, by arrays of other sizes too.
    """

    def __init__(self, world: World[Any], rows: int = 1, *, compiled: bool = True) -> None:
        self.world, self.rows, self.is_compiled = world, rows, compiled
        #: The worlds that rows play. There are several only with ranges, stages or new options.
        self.variants = list(world.variants or [world])
        #: The arrays that `World.blueprint` declares, each with a leading axis of rows. With
        #: several variants it is a `MixedState`, and `game` gives a row's arrays.
        self.state: Any = (
            mixed_state(self.variants, rows)
            if world.variants
            else allocate(world.blueprint(), rows)
        )
        self.episodes: Any = np.zeros(rows, Episode.dtype)
        self.episodes["seed"] = fresh_seeds(rows)
        self.is_started = self.is_seeded = False
        self.fitting({})
        self._draw_from(world, np.ones(rows, bool), 0)

    @property
    def is_mixed(self) -> bool:
        """Whether its rows play variants, in a `MixedState`."""
        return isinstance(self.state, MixedState)

    @property
    def reset_kernels(self) -> ResetKernels:
        enter = enter_variant if self.is_mixed else keep_variant
        return ResetKernels(self.world.kernels.reset, enter)

    def arrays(self, is_shared: bool) -> list[Array]:
        """The arrays of the state that rows only read, or those with a part for each row."""
        state = self.state
        if isinstance(state, MixedState):
            return [state.constants, state.places] if is_shared else [state.blocks, state.variants]
        return [a for a, item in zip(state, self.world.blueprint()) if item.is_shared == is_shared]

    def world_of(self, row: int) -> World[Any]:
        """The variant that a row is playing."""
        return self.variants[self.state.variants[row] if self.is_mixed else 0]

    def switch(self, world: World[Any], rows: Array, same_variants: bool) -> None:
        """Have some rows draw their next episodes from another world, which must fit this one.

        This replaces `state`, unless only the levels change: `same_variants` says so.
        """
        episodes, old = self.episodes, self.state
        if same_variants:
            return self._draw_levels_from(world, rows)
        playing = self.playing_variants()
        pools = np.unique(episodes[["first_variant", "num_variants"]][~rows]).tolist()
        kept = sorted({*playing.tolist(), *(i for at, n in pools for i in range(at, at + n))})
        variants = [self.variants[index] for index in kept] + list(world.variants or [world])
        state = mixed_state(variants, self.rows)
        blocks = old.blocks if self.is_mixed else row_bytes(old, self.world.blueprint())
        width = min(blocks.shape[1], state.blocks.shape[1])
        state.blocks[:, :width] = blocks[:, :width]
        state.variants[:] = np.searchsorted(kept, playing)
        episodes["first_variant"] = np.searchsorted(kept, episodes["first_variant"])
        self.state, self.variants = state, variants
        vars(self).pop("_step", None)
        self._draw_from(world, rows, len(kept))

    def _draw_from(self, world: World[Any], rows: Array, first_variant: int) -> None:
        self.episodes["first_variant"][rows] = first_variant
        self.episodes["num_variants"][rows] = len(world.variants) or 1
        self._draw_levels_from(world, rows)

    def _draw_levels_from(self, world: World[Any], rows: Array) -> None:
        start, count = world.controls.start_level, world.controls.num_levels
        self.episodes["start_level"][rows] = start
        self.episodes["num_levels"][rows] = count or -start % 2**64

    def reseed(self, seed: int | None = None) -> None:
        """Seed row i with `seed + i`, or afresh, from its next episode on."""
        self.is_seeded = seed is not None
        seeds = fresh_seeds(self.rows) if seed is None else consecutive_seeds(seed, self.rows)
        self.episodes["seed"], self.episodes["count"] = seeds, 0

    def reset(self, seed: Any = None, mask: Any = None, level: Any = None) -> None:
        """Start a new episode in every row, or in those that `mask` picks.

        Args:
            seed: One seed gives row i the seed + i, and a list gives each row its own. A row with
                none goes on to the next episode of the seed that it has.
            mask: A boolean for each row.
            level: The level to play in every row, or a list with one for each.
        """
        self.plan_reset(seed, mask, level)()
        self.bind(reset_rows, self.reset_kernels, self.episodes, self.episodes["is_due"].copy())()

    def plan_reset(self, seed: Any, mask: Any, level: Any) -> Callable[[], None]:
        """Check a reset's arguments. Return what seeds its rows, and marks them as due."""
        due = np.ones(self.rows, bool) if mask is None else self._checked_mask(mask)
        seeds = None if seed is None else self._per_row("seed", seed, consecutive=True)
        levels = None if level is None else self._per_row("level", level, consecutive=False)

        def mark() -> None:
            episodes = self.episodes
            if seeds is not None and (rows := due & seeds[1]).any():
                episodes["seed"][rows], episodes["count"][rows] = seeds[0][rows], 0
                self.is_seeded = True
            if levels is not None:
                episodes["chosen_level"], episodes["has_chosen_level"] = levels[0], due & levels[1]
            episodes["is_due"] = due
            self.is_started = True

        return mark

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

    def playing_variants(self) -> Array:
        """For each row, the index of its variant. The array follows the rows until a `switch`."""
        return self.state.variants if self.is_mixed else np.zeros(self.rows, np.int64)

    def fitting(self, forms: Mapping[str, Any]) -> World[Any]:
        """Return the world in some forms, once it is sure that every variant fits them."""
        world = self.world.with_forms(forms)
        for variant in self.variants if self.is_mixed else ():
            require_fit(variant.with_forms(world.config.forms()), world, "a range or a stage")
        return world

    def bind(self, loop: Kernel, kernels: Any, *arguments: Any) -> Callable[[], Any]:
        """Return a function that runs `loop(kernels, state, *arguments)`."""
        if self.is_compiled:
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

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Copies that nobody has seeded finish their episodes alike, and then part ways."""
        vars(self).update(state)
        if not self.is_seeded:
            self.reseed()

    def _checked_mask(self, mask: Any) -> Array:
        due = np.asarray(mask)
        if due.dtype != bool or due.shape != (self.rows,):
            raise BotyardError(f"mask must be {self.rows} booleans, not {brief(mask)}")
        if not due.all():
            self.require_reset()
        return due

    def _per_row(self, name: str, given: Any, consecutive: bool) -> tuple[Array, Array]:
        """Return a seed or a level for each row, and which rows have been given one."""
        if not isinstance(given, list | tuple | range) and np.ndim(given) == 0:
            first = np.uint64(checked_seed(given, name))
            steps = np.arange(self.rows, dtype=np.uint64) * np.uint64(consecutive)
            return first + steps, np.ones(self.rows, bool)
        if len(given) != self.rows:
            raise BotyardError(f"got {len(given)} {name}s for {self.rows} envs")
        values = [0 if item is None else checked_seed(item, name) for item in given]
        return np.array(values, np.uint64), np.array([item is not None for item in given])
