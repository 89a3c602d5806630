"""What a batch does on the device, each job as a graph."""

from collections.abc import Sequence
from functools import cached_property, partial
from typing import Any

import numpy as np
from torch import Tensor

from ...jit import Loop
from ...records import Array
from ..buffers import Command
from ..expert import Expert
from ..overview import overview_loops
from ..pipelines import CallerSeats, step_loops
from ..players import Player
from ..simulation import Simulation
from .card import Card
from .program import Program
from .seats import DeviceExpert, DeviceSeats, checking


class DevicePipelines:
    """The same loops as `Pipelines` has, in the same order. `step` plays the actions in `given`."""

    def __init__(
        self,
        card: Card,
        program: Program,
        simulation: Simulation,
        buffers: Any,
        caller: CallerSeats,
        players: Sequence[Player],
        expert: Expert | None,
    ) -> None:
        self._program, self._simulation, self._caller = program, simulation, caller
        self._space, memory = simulation.world.action_set().space, program.memory
        self._command = memory.tensor(buffers.control["command"])
        given = np.zeros_like(caller.choices.picks)
        self.given = memory.tensor(given).view(*given.shape[:2], *(self._space.shape or ()))
        self._accepting = checking(program, self._space, given, caller.choices.picks, "")
        self._own = step_loops(simulation, buffers, caller)[0]
        self._others = [DeviceSeats(program, simulation, player).moving() for player in players]
        self._expert = expert and DeviceExpert(program, simulation, expert)
        #: By whether the expert sees each tick.
        self.step = {flag: card.graphed(partial(self._step, flag)) for flag in (False, True)}
        self.reset = card.graphed(self._reset)
        self.state = card.graphed(self._state)
        self.expert_action = card.graphed(self._expert_action)

    def free_graphs(self) -> None:
        """The garbage collector might do so in the midst of the caller's capture, and spoil it."""
        del self.step, self.reset, self.state, self.expert_action

    def run(self, command: Command) -> None:
        """Carry out a command other than a step."""
        self._command.fill_(int(command))
        try:
            self._program.run(self._own)
        finally:
            self._command.fill_(int(Command.STEP))

    def _step(self, expert_sees_each_tick: bool) -> None:
        program, ticks = self._program, self._simulation.world.controls.action_repeat
        program.run([self._accepting])
        for tick in range(ticks):
            if self._expert and (tick == 0 or expert_sees_each_tick):
                self._expert.watch()
            for stages in self._others:
                program.run(stages)
            program.run(self._own, tick, ticks - 1 - tick)

    def _reset(self) -> None:
        self.run(Command.RESET)
        if self._expert:
            self._expert.note_reset()

    def _state(self) -> Tensor:
        loops, values = self._overview
        state = self._program.memory.tensor(values)
        if loops:
            self._program.run(loops)
            return state
        obs = self._program.memory.tensor(self._caller.obs)
        given = obs.clone()  # which the caller may have changed
        self.run(Command.SHOW)
        state.copy_(obs.flatten(1))
        obs.copy_(given)
        return state

    @cached_property
    def _overview(self) -> tuple[list[Loop], Array]:
        if form := self._simulation.world.overview_form():
            return overview_loops(self._simulation, form)
        return [], np.zeros_like(self._caller.obs).reshape(self._simulation.rows, -1)

    def _expert_action(self) -> Tensor:
        assert self._expert
        return self._expert.actions().astype(self._space.dtype).tensor.reshape(self.given.shape)
