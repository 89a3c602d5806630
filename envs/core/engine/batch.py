"""A batch: many independent copies of a world. Every other API is a view of one."""

import contextlib
import sys
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np
from gymnasium.spaces import Discrete

from ....errors import BotyardError, brief, whole_number
from ..controls import metric_names
from ..jit import Pipeline
from ..labels import labelled_action_space, note_levels
from ..layout import Field, Layout, map_parts
from ..records import Array, allocate, per_row, require_memory, size_in_bytes
from ..world import World
from . import settings, snapshot
from .actions import ActionValidator
from .buffers import Command, buffers_blueprint, parse_autoreset
from .expert import Expert
from .overview import overview_loops
from .pipelines import CallerSeats, Pipelines
from .players import Player, Policy
from .seats.group import seat_blueprint
from .simulation import Simulation
from .threads import ThreadPool

NO_LIMIT = sys.maxsize
#: What is bound to the simulation's state, and is made again when that is replaced or copied.
BOUND = ("_pipelines", "_overview", "_kind", "_games")


class Batch:
    """Steps `num_envs` rows at once, in place.

    It adds rewards, ends, autoreset and other seats' policies to a simulation. Every array is
    (num_envs, num_seats, ...), and is overwritten by the next call.

    Args:
        world: The task, with its options settled.
        num_envs: The number of rows.
        seats: The seats that the caller plays. By default, all.
        players: The policies of the other seats.
        max_episode_steps: The calls of `step` that truncate an episode, or None for no limit.
        autoreset: "same_step", "next_step" or "disabled".
        threads: How many threads share the rows.
        load_expert: Given a world and some seats, returns the policy behind `expert_action`.
    """

    #: Where its arrays are, as torch names it.
    device = "cpu"

    def __init__(
        self,
        world: World[Any],
        num_envs: int = 1,
        *,
        seats: Sequence[int] | None = None,
        players: Sequence[Player] = (),
        max_episode_steps: int | None = None,
        autoreset: Any = "same_step",
        threads: int = 1,
        load_expert: Callable[[World[Any], Sequence[int]], Policy] | None = None,
    ) -> None:
        names = world.agent_names()
        self.world = world
        self.num_envs = whole_number("num_envs", num_envs, 1, NO_LIMIT)
        self.seats = list(range(len(names)) if seats is None else seats)
        self.num_seats = len(self.seats)
        self.agents = [names[seat] for seat in self.seats]
        self.layout = world.observation_layout()
        self.observation_space = self.layout.space()
        self.action_space = labelled_action_space(world)
        self.metric_names = metric_names(world.metrics)
        self._threads = ThreadPool(min(whole_number("threads", threads, 1, 1024), self.num_envs))
        self._players = players

        self._repeat = world.controls.action_repeat
        self._load_expert = load_expert
        self._expert: Expert | None = None
        #: False shows it only what the caller sees of a repeated action.
        self.expert_sees_each_tick = True
        #: The options of each row's next episode.
        self._settings = [world]
        self._largest = world  # of all that have been set; the expert's memory must hold it

        buffers = buffers_blueprint(world, self.seats, parse_autoreset(autoreset))
        theirs = [seat_blueprint(world.with_forms(p.forms), len(p.seats)) for p in players]
        arrays = [*world.blueprint(), *buffers, buffers.final_obs, *chain(*theirs)]
        if world.features_name():
            arrays.append(per_row(self.layout.dtype, 2, self.num_seats, self.layout.size))
        require_memory(size_in_bytes(arrays, self.num_envs), f"a batch of {self.num_envs:,} envs")
        self.simulation = Simulation(world, self.num_envs)
        self._settings *= self.num_envs
        self._buffers: Any = allocate(buffers, self.num_envs)
        self._buffers.action_mask[:] = 1
        self._caller = CallerSeats(world, self._buffers)
        for player in players:
            player.allocate(self.simulation)
        self._buffers.weights[:] = settings.weights_of(world)
        self._name_views()
        self.max_episode_steps = max_episode_steps

    def _name_views(self) -> None:
        buffers = self._buffers
        self.metric_table: Array = buffers.metrics[..., None].view(float)
        self.episodes: Array = self.simulation.episodes
        self._buffers = buffers._replace(
            episode=self.episodes, metric_table=self.metric_table, actions=self._caller.actions
        )
        self.flat_obs: Array = self._caller.obs
        self.obs: Any = self.layout.present(self.flat_obs)
        self.final_obs: Any = self.layout.present(self._caller.final_obs)
        self.reward: Array = buffers.reward
        self.terminated: Array = buffers.terminated
        self.truncated: Array = buffers.truncated
        self.alive: Array = buffers.alive
        self.action_mask: Array = self._caller.choices.mask
        self.metrics: dict[str, Array] = {name: buffers.metrics[name] for name in self.metric_names}
        #: The level of each row. Like `metrics`, it is the finished one on the step that ends it.
        #: They are signed, since torch cannot store unsigned words in a rollout.
        self.levels: Array = self.episodes["reported_level"].view(np.int64)
        self.has_mask_info = isinstance(self.action_space, Discrete)
        #: Kernels trust the state and the actions, so only one thread at a time may reach them.
        self.lock = threading.RLock()
        self._next_seat = self.episodes["next_seat"]
        self._validators: dict[tuple[Any, ...], ActionValidator] = {}

    @property
    def max_episode_steps(self) -> int | None:
        """The step limit. Like Gymnasium's `TimeLimit`, it counts a repeated action once."""
        limit = self.max_world_steps
        return limit and -(-limit // self._repeat)

    @max_episode_steps.setter
    def max_episode_steps(self, steps: int | None) -> None:
        limit = NO_LIMIT if steps is None else whole_number("max_episode_steps", steps, 1, NO_LIMIT)
        self.max_world_steps = min(limit * self._repeat, NO_LIMIT)

    @property
    def max_world_steps(self) -> int | None:
        """The same limit, in steps of the world."""
        limit = int(self._buffers.control["step_limit"][0])
        return None if limit == NO_LIMIT else limit

    @max_world_steps.setter
    def max_world_steps(self, steps: int | None) -> None:
        self._limit_steps(steps or NO_LIMIT)

    def _limit_steps(self, steps: int) -> None:
        self._buffers.control["step_limit"] = steps

    def reset(self, seed: Any = None, mask: Any = None, level: Any = None) -> Any:
        """Start a new episode in every row, or in those that `mask` picks.

        Args:
            seed: One seed gives row i the seed + i, and a list gives each row its own. A row with
                none goes on to the next episode of the seed that it has.
            mask: A boolean for each row.
            level: The level to play in every row, or a list with one for each.
        """
        with self.lock:
            self.simulation.plan_reset(seed, mask, level)()
            self._pipelines.run(Command.RESET)
            if self._expert:
                self._expert.note_reset(self.episodes["is_due"])
                if self._expert.world is not self._largest and self.episodes["is_due"].all():
                    self._expert = self._new_expert()
            return self.obs

    def step(self, actions: Any) -> tuple[Any, Array, Array, Array]:
        """Return the observations, rewards, and terminated and truncated flags of every seat.

        Args:
            actions: An array of shape (num_envs, num_seats, *action_space.shape).
        """
        with self.lock:
            self.validator(self.num_envs, self.num_seats).write(actions)
            self.advance()
            return self.obs, self.reward, self.terminated, self.truncated

    def set_options(self, rows: Any = None, /, **options: Any) -> None:
        """Change options or ranges, from each row's next episode on.

        Args:
            rows: The indices of some rows, or a mask. By default, all.
            **options: The world's options, `ranges`, `num_levels`, `start_level`, or weights as
                `reward`. Whatever would change the seats or outgrow the spaces is refused.
        """
        self.set_options_by_rows([(rows, options)])

    def set_options_by_rows(self, changes: Sequence[tuple[Any, Mapping[str, Any]]]) -> None:
        """Give some sets of rows new options of their own. If one is refused, none is set."""
        with self.lock:
            forms = [player.forms for player in self._players]
            forms += [self._expert.player.forms] if self._expert else []
            for switch in list(settings.switches(self._settings, changes, self.world, forms)):
                self._switch(*switch)

    def option(self, name: str, row: int = 0) -> Any:
        """Return the value of an option for a row's next episode."""
        return settings.option_value(self._settings[row], name)

    def _switch(self, world: World[Any], rows: Array, same_variants: bool) -> None:
        self.simulation.switch(world, rows, same_variants)
        note_levels(self.action_space, world)
        self._settings = [world if chosen else old for chosen, old in zip(rows, self._settings)]
        self._largest = max(self._largest, world, key=settings.level_size)
        self._buffers.weights[rows, 1] = settings.weights_of(world)
        self._buffers.control["is_weighted"] |= world.controls.weights is not None
        for name in BOUND:
            vars(self).pop(name, None)

    def expert_action(self) -> Array:
        """Return what the scripted baseline would do now, as `step` takes it.

        Call it first right after a reset. From then on the baseline watches every step.
        """
        with self.lock:
            self.require_reset()
            self._expert = self._expert or self._new_expert()
            actions = self._expert.in_form_of(self.simulation).astype(self.action_space.dtype)
            return actions.reshape(self.num_envs, self.num_seats, *(self.action_space.shape or ()))

    def _new_expert(self) -> Expert:
        if self._load_expert is None:
            raise BotyardError("this batch was made without an expert")
        policy = self._load_expert(self._largest.unrepeated(), self.seats)
        return Expert(self._largest, policy, self.seats, self.simulation.episodes)

    @cached_property
    def state_layout(self) -> Layout:
        """Names the parts of `state()`."""
        if form := self.world.overview_form():
            return form.layout
        one = self.layout.flat_space()
        shape = (self.num_seats, self.layout.size)
        return Layout(one.dtype, observations=Field("Each seat's.", shape, one.low, one.high))

    @cached_property
    def state_space(self) -> Any:
        """The space of one row's `state()`."""
        return self.state_layout.space()

    def state(self) -> Array:
        """Return the global view of every row, for central critics. The next call overwrites it."""
        with self.lock:
            self.require_reset()
            return self._overview()

    def validator(self, *leading: int, place: int | None = None) -> ActionValidator:
        """Return the writer of actions of this leading shape; with `place`, for a seat of row 0."""
        key = (leading, place)
        if key not in self._validators:
            self.require_reset()
            actions = self._caller.choices.picks[() if place is None else (0, place)]
            self._validators[key] = ActionValidator(
                self.action_space, actions, leading, self._threads
            )
        return self._validators[key]

    def advance(self) -> None:
        """Play a round, or the rest of one, with the actions that a validator has written."""
        pipelines = self._pipelines
        if self._expert is None and pipelines.step and self._next_seat[0] == 0:
            return pipelines.step()
        for tick in range(self._repeat):  # the other seats choose anew at each
            if self._expert and (tick == 0 or self.expert_sees_each_tick):
                self._expert.watch(self.simulation)
            pipelines.move_players()
            pipelines.tick(tick)

    def advance_turn(self, place: int) -> None:
        """Play the round up to and including one of the caller's seats."""
        if self._expert and self._next_seat[0] == 0:
            self._expert.decide(self.simulation)
        self._pipelines.move_players()
        last_seat = self._buffers.control["last_seat"]
        everyone, last_seat[0] = last_seat[0], self.seats[place]
        self._pipelines.run(Command.TURN)
        last_seat[0] = everyone

    def renew_obs(self, into: Array | None = None) -> None:
        """Move on to a new `obs`, so that the old one can be given away without a copy.

        It is garbage until the next step, or `refresh_obs`. `into` is a writable array just like
        `flat_obs`, such as a part of a learner's rollout.
        """
        old, new = self.flat_obs, np.empty_like(self.flat_obs) if into is None else into
        assert into is None or (
            new.flags.carray and (new.shape, new.dtype) == (old.shape, old.dtype)
        )
        self.flat_obs = self._caller.obs = new
        self.obs = self.layout.present(new)
        self._pipelines.observing.replace_last(new)

    def refresh_obs(self) -> None:
        if self.simulation.is_started:
            self._pipelines.run(Command.SHOW)

    def require_reset(self) -> None:
        self.simulation.require_reset()

    def game(self, row: int = 0) -> Any:
        """One row of the live state, as the world's kernels see it."""
        self.require_reset()
        key = row, self.simulation.world_of(row)
        if key not in self._games:
            self._games[key] = self.simulation.game(row)
        return self._games[key]

    @contextlib.contextmanager
    def editing(self, row: int) -> Iterator[Any]:
        """Give a row's `game`, to be changed by hand."""
        with self.lock:
            yield self.game(row)

    def obs_of(self, row: int) -> Any:
        """Return the observations of one row's seats, as NumPy's arrays on any device."""
        return map_parts(lambda part: part[row], self.obs)

    def get_state(self, row: int | None = None) -> snapshot.Snapshot:
        """Return a snapshot of all that decides how the batch goes on.

        Args:
            row: Save only this row.
        """
        with self.lock:
            self.require_reset()
            row = None if row is None else whole_number("row", row, 0, self.num_envs - 1)
            return snapshot.take(self._saved_arrays(), self._players, self._expert, self._kind, row)

    def set_state(self, state: snapshot.Snapshot, rows: Any = None) -> None:
        """Go back to a snapshot. Each row keeps its own options for the episodes to come.

        Args:
            state: What `get_state` returned, for a batch with the same id and options.
            rows: For a snapshot of one row: the indices of the rows to copy it into, or a mask.
        """
        with self.lock:
            self._restore(state, rows)
            self.refresh_obs()

    def _restore(self, state: snapshot.Snapshot, rows: Any) -> None:
        if rows is not None and not (rows := settings.chosen_rows(rows, self.num_envs)).all():
            self.require_reset()
        arrays = self._saved_arrays()
        to_come = [self.simulation.episodes[name] for name in settings.DRAWN_FROM]
        to_come.append(self._buffers.weights[:, 1])
        kept = [array.copy() for array in to_come]
        self._expert = snapshot.restore(state, arrays, self._players, self._kind, rows)
        for array, values in zip(to_come, kept):
            array[:] = values
        self.simulation.is_started = self.simulation.is_seeded = True

    def check(self) -> None:
        """On a GPU, wait for the steps so far, and raise the error of one that has failed.

        On the CPU each step raises its own, so there is nothing to do.
        """

    def close(self) -> None:
        """Stop the batch's threads."""
        self._threads.close()

    def _saved_arrays(self) -> list[Array]:
        """Observations and masks follow from these, and are written anew after `set_state`."""
        unsaved = ("control", "seats", "actions", "action_mask", "metric_table", "final_obs")
        own = [array for name, array in self._buffers._asdict().items() if name not in unsaved]
        memories = filter(None, [self._caller.memory, *(p.feature_memory for p in self._players)])
        state = self.simulation.arrays(is_shared=False)
        return [*state, *own, self._caller.final_obs, *chain(*memories)]

    @cached_property
    def _kind(self) -> int:
        """Equal for two batches whose rows can be exchanged."""
        shapes = [(array.shape[1:], array.dtype.names) for array in self._saved_arrays()]
        players = [(player.seats, str(player)) for player in self._players]
        is_weighted = bool(self._buffers.control["is_weighted"][0])
        outline = repr((self.world.task_id, shapes, self.seats, players, is_weighted)).encode()
        fixed = self.simulation.arrays(is_shared=True)
        return snapshot.checksum(outline, *(array.tobytes() for array in fixed))

    @cached_property
    def _games(self) -> dict[tuple[int, World[Any]], Any]:
        return {}

    @cached_property
    def _overview(self) -> Callable[[], Array]:
        if form := self.world.overview_form():
            loops, values = overview_loops(self.simulation, form)
            observe = Pipeline(loops, 0, self.num_envs)

            def overview() -> Array:
                observe()
                return values

            return overview

        def side_by_side() -> Array:
            given = self.flat_obs  # which the caller may have changed
            self.renew_obs()
            self.refresh_obs()
            fresh = self.flat_obs
            self.renew_obs(given)
            return fresh.reshape(self.num_envs, -1)

        return side_by_side

    @cached_property
    def _pipelines(self) -> Pipelines:
        return Pipelines(self.simulation, self._buffers, self._caller, self._players, self._threads)

    def __getstate__(self) -> dict[str, Any]:
        """Leave out compiled code. Views are made again, as copying parts them."""
        transient = (
            *BOUND,
            "lock",
            "_validators",
            "_next_seat",
            "metrics",
            "obs",
            "final_obs",
        )
        return {name: value for name, value in vars(self).items() if name not in transient}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._name_views()


def batch_in(env: Any, world: type = World, kind: str = "botyard") -> Batch:
    """Find the batch behind an env of any of our APIs, wrapped or not."""
    inner = getattr(env, "unwrapped", env)
    batch = getattr(inner, "batch", inner)
    if not (isinstance(batch, Batch) and isinstance(batch.world, world)):
        raise BotyardError(f"env must be a {kind} env or batch, not {brief(env)}")
    return batch
