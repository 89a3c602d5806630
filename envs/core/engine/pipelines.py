"""The loops of a batch's step, joined up and shared out among its threads."""

from collections.abc import Callable, Sequence
from functools import cached_property, partial
from itertools import chain
from typing import Any

import numpy as np

from ..jit import Loop, Pipeline
from ..records import Array
from ..world import World
from .buffers import Command
from .loops import LoopKernels, advance, any_seat, only_seat
from .players import Player, PolicySeats
from .seats.choices import Choices
from .seats.features import feature_memory, features_loop
from .simulation import Simulation
from .threads import ThreadPool


class CallerSeats:
    """What the caller's seats give and are given: its `choices`, `obs` and `final_obs`.

    Without features and choices, these are the world's own arrays.
    """

    def __init__(self, world: World[Any], buffers: Any) -> None:
        rows, seats, _ = buffers.final_obs.shape
        layout, self.memory = world.observation_layout(), feature_memory(world, rows, seats)
        self.actions: Array = self.memory.actions if self.memory else buffers.actions
        self.choices = Choices(world.action_set(), self.actions, buffers.action_mask)
        self.obs: Array = np.zeros((rows, seats, layout.size), layout.dtype)
        self.final_obs: Array = np.zeros_like(self.obs) if self.memory else buffers.final_obs
        #: What the features are made from.
        self.source = np.zeros_like(buffers.final_obs) if self.memory else None


def step_loops(
    simulation: Simulation, buffers: Any, caller: CallerSeats
) -> tuple[list[Loop], Loop]:
    """Return the loops of a tick for the caller's seats, and the one that ends on their `obs`."""
    world, actions = simulation.world, simulation.world.action_set()
    kernels = LoopKernels(
        world=world.kernels,
        reset=simulation.reset_kernels,
        observe=world.source().observation_form().observe,
        submit=actions.form.submit,
        mask=actions.mask,
        # In a world with several seats, a loop for just one gains too little to compile.
        last_seat=only_seat if len(world.seats()) == 1 else any_seat,
    )
    obs = caller.obs if caller.source is None else caller.source
    own = [Loop(advance, kernels, (simulation.state, buffers, obs))]
    if caller.memory:
        seen = obs, buffers.final_obs, caller.final_obs, caller.obs
        own.append(features_loop(simulation, world, caller.memory, *seen))
    return [*caller.choices.expanding(), *own, *caller.choices.masking()], own[-1]


class Pipelines:
    """A batch's compiled code, bound to its arrays. It is made again when those are replaced."""

    def __init__(
        self,
        simulation: Simulation,
        buffers: Any,
        caller: CallerSeats,
        players: Sequence[Player],
        threads: ThreadPool,
    ) -> None:
        self._simulation, self._players, self._threads = simulation, players, threads
        self._command = buffers.control["command"]
        self._repeat = simulation.world.controls.action_repeat
        #: `observing` is the loop whose last argument is the caller's `obs`.
        self._loops, self.observing = step_loops(simulation, buffers, caller)
        self._once = self._shared_out(self._loops, 1)
        #: Plays one tick of a step, once the other seats have moved.
        self.tick = self._shared_out(self._loops, self._repeat)

    @cached_property
    def step(self) -> Callable[[], Any] | None:
        """A whole step with no call of Python, if every other seat has a compiled policy."""
        others = [seats.loops for seats in self._policy_seats]
        return (
            self._shared_out([*chain(*others), *self._loops], self._repeat) if all(others) else None
        )

    def move_players(self) -> None:
        if self._simulation.episodes["next_seat"][0] == 0:  # they decide once, as a round begins
            for seats in self._policy_seats:
                seats.move()

    def run(self, command: Command) -> None:
        """Carry out a command other than a step."""
        self._command[0] = command
        try:
            self._once()
        finally:
            self._command[0] = Command.STEP

    @cached_property
    def _policy_seats(self) -> list[PolicySeats]:
        return [PolicySeats(self._simulation, player) for player in self._players]

    def _shared_out(self, loops: Sequence[Loop], ticks: int) -> Callable[..., Any]:
        rows = self._threads.shares(self._simulation.rows)
        shares = [Pipeline(loops, first, stop, ticks) for first, stop in rows]
        if len(shares) == 1:
            return shares[0]
        return lambda *tick: self._threads.run([partial(share, *tick) for share in shares])
