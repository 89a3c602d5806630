"""A batch: many independent copies of a world. Every other API is a view of one."""

import sys
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from itertools import chain
from typing import Any

import numpy as np
from gymnasium.spaces import Discrete

from ....errors import BotyardError, brief, unknown, whole_number
from ..jit import Kernel, compile_for
from ..records import Array, allocate, per_row, record, require_memory, shared, size_in_bytes
from ..world import ObservationForm, World
from . import snapshot
from .actions import ActionValidator, bounds, mask_size
from .loops import (
    Account,
    Autoreset,
    Buffers,
    Command,
    Control,
    LoopKernels,
    advance,
    any_seat,
    only_seat,
)
from .players import Player, PolicySeats
from .simulation import Episode, Simulation, seat_blueprint, visit_seats
from .threads import ThreadPool

NO_LIMIT = sys.maxsize


class Batch:
    """Steps `num_envs` rows at once, in place.

    It adds rewards, ends, autoreset and other seats' policies to a simulation. Every array is
    (num_envs, num_seats, ...), and is overwritten by the next call.

    Args:
        world: The task, with its options settled.
        num_envs: The number of rows.
        seats: The seats that the caller plays. By default, all.
        players: The policies of the other seats.
        max_episode_steps: The steps after which an episode is truncated, or None for never.
        autoreset: "same_step", "next_step" or "disabled".
        threads: How many threads share the rows.
    """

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
    ) -> None:
        names = world.agent_names()
        self.world = world
        self.num_envs = whole_number("num_envs", num_envs, 1, NO_LIMIT)
        self.seats = list(range(len(names)) if seats is None else seats)
        self.num_seats = len(self.seats)
        self.agents = [names[seat] for seat in self.seats]
        self.layout = world.observation_form().layout
        self.observation_space = self.layout.space()
        self.action_space = world.action_form().space
        self.metric_names = ("return", "length", *(world.metrics.dtype.names or ()))
        self._threads = ThreadPool(min(whole_number("threads", threads, 1, 1024), self.num_envs))
        self._players = players
        self._last_seat = len(names) - 1

        state, buffers = world.blueprint(), self._blueprint(parse_autoreset(autoreset))
        theirs = [seat_blueprint(world.with_forms(p.forms), len(p.seats)) for p in players]
        needed = size_in_bytes(
            (*state, *buffers, buffers.final_obs, *chain(*theirs)), self.num_envs
        )
        require_memory(needed, f"a batch of {self.num_envs:,} envs")
        self.simulation = Simulation(world, self.num_envs)
        self._state = self.simulation.state
        self._buffers: Any = allocate(buffers, self.num_envs)._replace(
            episode=self.simulation.episodes
        )
        self._obs: Array = np.zeros_like(self._buffers.final_obs)
        self._varying = [name for name, item in state._asdict().items() if not item.is_shared]
        self._buffers.action_mask[:] = 1
        self._kind = self._describe_kind()
        self._name_views()
        self.max_episode_steps = max_episode_steps

    def _blueprint(self, autoreset: Autoreset) -> Any:
        seats, scale = self.num_seats, self.world.points_per_reward
        control = record(
            Control,
            command=Command.STEP,
            autoreset=autoreset,
            last_seat=self._last_seat,
            points_per_reward=scale,
        )
        return Buffers(
            control=shared(control),
            seats=shared(np.array(self.seats, np.int64)),
            episode=per_row(Episode),
            accounts=per_row(Account, seats),
            actions=per_row(float, seats, bounds(self.action_space).shape[1]),
            final_obs=per_row(self.layout.dtype, seats, self.layout.size),
            action_mask=per_row(np.int8, seats, mask_size(self.action_space)),
            reward=per_row(float, seats),
            terminated=per_row(bool, seats),
            truncated=per_row(bool, seats),
            alive=per_row(bool, seats),
            metrics=per_row(np.dtype([(name, float) for name in self.metric_names]), seats),
        )

    def _name_views(self) -> None:
        buffers = self._buffers
        self.final_obs: Array = buffers.final_obs
        self.reward: Array = buffers.reward
        self.terminated: Array = buffers.terminated
        self.truncated: Array = buffers.truncated
        self.alive: Array = buffers.alive
        self.action_mask: Array = buffers.action_mask
        self.episodes: Array = buffers.episode
        self.metrics: dict[str, Array] = {name: buffers.metrics[name] for name in self.metric_names}
        self.metric_table: Array = buffers.metrics[..., None].view(float)
        self.has_mask_info = isinstance(self.action_space, Discrete)
        self._command = buffers.control["command"]
        self._validators: dict[tuple[Any, ...], ActionValidator] = {}
        self._games: dict[int, Any] = {}

    @property
    def obs(self) -> Array:
        return self._obs

    @property
    def max_episode_steps(self) -> int | None:
        limit = int(self._buffers.control["step_limit"][0])
        return None if limit == NO_LIMIT else limit

    @max_episode_steps.setter
    def max_episode_steps(self, steps: int | None) -> None:
        limit = NO_LIMIT if steps is None else whole_number("max_episode_steps", steps, 1, NO_LIMIT)
        self._buffers.control["step_limit"] = limit

    def reset(self, seed: Any = None, mask: Any = None) -> Array:
        """Start a new episode in every row, or in those that `mask` picks.

        Args:
            seed: One seed gives row i the seed + i, and a list gives each row its own. A row with
                none goes on to the next episode of the seed that it has.
            mask: A boolean for each row.
        """
        self.simulation.prepare_reset(seed, mask)
        self._run_once(Command.RESET)
        return self._obs

    def step(self, actions: Any) -> tuple[Array, Array, Array, Array]:
        """Return the observations, rewards, and terminated and truncated flags of every seat.

        Args:
            actions: An array of shape (num_envs, num_seats, *action_space.shape).
        """
        self.validator(self.num_envs, self.num_seats).write(actions)
        self.advance()
        return self._obs, self.reward, self.terminated, self.truncated

    def validator(self, *leading: int, place: int | None = None) -> ActionValidator:
        """Return the writer of actions of this leading shape; with `place`, for a seat of row 0."""
        key = (leading, place)
        if key not in self._validators:
            self.require_reset()
            actions = self._buffers.actions if place is None else self._buffers.actions[0, place]
            self._validators[key] = ActionValidator(
                self.action_space, actions, leading, self._threads
            )
        return self._validators[key]

    def advance(self) -> None:
        """Play a round, or the rest of one, with the actions that a validator has written."""
        if self._players:
            self._move_players()
        self._run()

    def advance_turn(self, place: int) -> None:
        """Play the round up to and including one of the caller's seats."""
        self._move_players()
        self._buffers.control["last_seat"] = self.seats[place]
        self._run_once(Command.TURN)
        self._buffers.control["last_seat"] = self._last_seat

    def renew_obs(self, fill: bool = False) -> None:
        """Move on to a new `obs`, so that the old one can be given away without a copy.

        Unless `fill` is set, it is garbage until the next step.
        """
        self._obs = np.empty_like(self._obs)
        self._run = self._bind()
        if fill and self.simulation.is_started:
            self._run_once(Command.SHOW)

    def require_reset(self) -> None:
        self.simulation.require_reset()

    def game(self, row: int = 0) -> Any:
        """One row of the live state, as the world's kernels see it."""
        self.require_reset()
        if row not in self._games:
            self._games[row] = self.simulation.game(row)
        return self._games[row]

    def look(self, form: ObservationForm) -> Array:
        """Observe the first seat of every row in another form."""
        obs = np.zeros((self.num_envs, 1, form.layout.size), form.layout.dtype)
        self.simulation.bind(visit_seats, form.observe, np.zeros(1, np.int64), obs)()
        return obs

    def get_state(self) -> snapshot.Snapshot:
        self.require_reset()
        memories = [player.memory for player in self._players]
        return snapshot.take(self._saved_arrays(), memories, self._kind)

    def set_state(self, state: snapshot.Snapshot) -> None:
        memories = snapshot.restore(state, self._saved_arrays(), self._kind)
        for player, memory in zip(self._players, memories, strict=True):
            player.memory = memory
        self.simulation.is_started = True

    def close(self) -> None:
        """Stop the batch's threads."""
        self._threads.close()

    def _saved_arrays(self) -> list[Array]:
        unsaved = ("control", "seats", "actions")
        own = [array for name, array in self._buffers._asdict().items() if name not in unsaved]
        return [getattr(self._state, name) for name in self._varying] + [self._obs, *own]

    def _describe_kind(self) -> int:
        """Equal for two batches whose states can be exchanged."""
        fixed = (a for name, a in self._state._asdict().items() if name not in self._varying)
        shapes = [(array.shape, array.dtype.names) for array in self._saved_arrays()]
        players = [(p.seats, str(p)) for p in self._players]
        outline = repr((self.world.task_id, shapes, self.seats, players)).encode()
        return snapshot.checksum(outline, *(array.tobytes() for array in fixed))

    @cached_property
    def _loop(self) -> Kernel:
        observation, actions = self.world.observation_form(), self.world.action_form()
        # Where a world has several seats, a variant for one gains too little to be worth compiling.
        last = only_seat if self._last_seat == 0 else any_seat
        kernels = LoopKernels(
            self.world.kernels, observation.observe, actions.submit, actions.mask, last
        )
        return compile_for(advance, kernels, self._arguments(0, 0))

    def _arguments(self, first: int, stop: int) -> tuple[Any, ...]:
        return self._state, self._buffers, (self._obs, first, stop)

    @cached_property
    def _run(self) -> Callable[[], object]:
        return self._bind()

    def _bind(self) -> Callable[[], object]:
        """Return what carries out the command on every row."""
        if self._threads.size == 1:
            return partial(self._loop, self._arguments(0, self.num_envs))
        shares = self._threads.shares(self.num_envs)
        jobs = [partial(self._loop, self._arguments(*rows)) for rows in shares]
        return partial(self._threads.run, jobs)

    @cached_property
    def _policy_seats(self) -> list[PolicySeats]:
        return [PolicySeats(self.simulation, player) for player in self._players]

    def _move_players(self) -> None:
        if self.episodes["next_seat"][0] == 0:  # they decide once, as the round begins
            for seats in self._policy_seats:
                seats.move()

    def _run_once(self, command: Command) -> None:
        self._command[0] = command
        try:
            self._run()
        finally:
            self._command[0] = Command.STEP

    def __getstate__(self) -> dict[str, Any]:
        """Leave out compiled code. Views are made again, as copying parts them."""
        transient = (
            "_loop",
            "_run",
            "_policy_seats",
            "_validators",
            "_games",
            "_command",
            "metrics",
            "metric_table",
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


def parse_autoreset(mode: Any) -> Autoreset:
    """Read a mode as we name it, as Gymnasium names it, or as a flag."""
    if isinstance(mode, bool):
        return Autoreset.SAME_STEP if mode else Autoreset.DISABLED
    spelt = str(getattr(mode, "name", mode)).replace("_", "").lower()
    for choice in Autoreset:
        if spelt == choice.name.replace("_", "").lower():
            return choice
    raise unknown("autoreset mode", mode, [choice.name.lower() for choice in Autoreset])
