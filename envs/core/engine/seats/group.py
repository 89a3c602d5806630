"""Some seats of every row of a simulation, observed and played in forms of their own."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ...actions import bounds, mask_size
from ...jit import Job, Kernel, Loop, Pipeline, kernel, row_of, wrapper_kernel
from ...records import Array, allocate, per_row
from ...world import World
from ..simulation import Simulation
from .choices import Choices
from .features import FeatureMemory, feature_memory, features_loop


@wrapper_kernel
def visit_seats(visit: Kernel, arguments: tuple[Any, Array, Array], job: Job) -> None:
    """Call `visit(game, seat, that seat's data)` for some seats of each row."""
    state, seats, data = arguments
    for row in range(job.first, job.stop):
        game = row_of(state, row)
        for place in range(len(seats)):
            visit(game, seats[place], data[row, place])


@kernel
def restart_memory(_: None, arguments: tuple[Any, ...], job: Job) -> None:
    episodes, variants, seats, fresh, memory = arguments
    for row in range(job.first, job.stop):
        for place in range(seats if episodes[row].steps == 0 else 0):
            source, target = fresh[variants[row]], memory[row * seats + place]
            for index in range(len(target)):
                target[index] = source[index]


def visiting(simulation: Simulation, visit: Kernel, seats: Sequence[int], data: Array) -> Loop:
    arguments = simulation.state, np.array(seats, np.int64), data
    return Loop(visit_seats, visit, arguments, simulation.is_compiled)


class SeatBuffers(NamedTuple):
    """The world's own, before features and choices."""

    obs: Array
    actions: Array
    flags: Array


def seat_blueprint(world: World[Any], seats: int) -> Any:
    layout, actions = world.source().observation_form().layout, world.action_set()
    flags = mask_size(actions.whole_space if actions.has_flat_mask else actions.form.space)
    return SeatBuffers(
        per_row(layout.dtype, seats, layout.size),
        per_row(float, seats, bounds(actions.form.space).shape[1]),
        per_row(np.int8, seats, flags),
    )


class SeatLoops:
    """`observing` fills `obs`, `masking` fills `mask`, and `submitting` hands `actions` to a step.

    The arrays are (rows, seats, values). Kernels trust the actions: write them through an
    `ActionValidator`.

    Args:
        simulation: Whose state it is bound to.
        seats: The seats.
        forms: Those that differ from the world's own.
        memory: What the seats' features remember, if it is to outlive the group.
    """

    def __init__(
        self,
        simulation: Simulation,
        seats: Sequence[int],
        forms: Mapping[str, Any] | None = None,
        memory: FeatureMemory | None = None,
    ) -> None:
        world, rows = simulation.fitting(forms or {}), simulation.rows
        self.simulation, self.seats, self.state = simulation, seats, simulation.state
        self.layout, self.action_set = world.observation_layout(), world.action_set()
        source, actions, self._flags = allocate(seat_blueprint(world, len(seats)), rows)
        self._flags[:] = 1
        memory = memory or feature_memory(world, rows, len(seats))
        actions = memory.actions if memory else actions
        self._choices = Choices(self.action_set, actions, self._flags)
        self.obs, self.actions, self.mask = source, self._choices.picks, self._choices.mask

        observe = world.source().observation_form().observe
        self.observing = [visiting(simulation, observe, seats, source)]
        if memory:
            self.obs = np.zeros((rows, len(seats), self.layout.size), self.layout.dtype)
            no_finals = (np.zeros((rows, 0, 1), array.dtype) for array in (source, self.obs))
            arrays = source, *no_finals, self.obs
            self.observing.append(features_loop(simulation, world, memory, *arrays))
        self.submitting = self._choices.expanding(simulation.is_compiled)
        self.submitting.append(visiting(simulation, self.action_set.form.submit, seats, actions))

    @cached_property
    def masking(self) -> list[Loop]:
        own = visiting(self.simulation, self.action_set.mask, self.seats, self._flags)
        return [own, *self._choices.masking(self.simulation.is_compiled)]

    def restarting(self, fresh: Sequence[Array], memory: Sequence[Array]) -> list[Loop]:
        """Return loops that put a policy's memory back as it was made, where an episode begins.

        Each array of `memory` has a row for each seat, and each of `fresh` one for each variant.
        """
        rows = self.simulation.episodes, self.simulation.playing_variants(), len(self.seats)
        return [
            Loop(restart_memory, None, (*rows, _bytes(first), _bytes(array)))
            for first, array in zip(fresh, memory, strict=True)
            if array.size
        ]


class SeatGroup(SeatLoops):
    """The same on the CPU, where `observe()`, `masks()` and `submit()` run the loops."""

    def __init__(self, simulation: Simulation, *seats_and_forms: Any) -> None:
        super().__init__(simulation, *seats_and_forms)
        self.observe = Pipeline(self.observing, 0, simulation.rows)
        self.submit = Pipeline(self.submitting, 0, simulation.rows)

    def masks(self) -> Array:
        """Return each seat's action mask, in an array that the next call overwrites."""
        self._mask()
        return self.mask

    @cached_property
    def _mask(self) -> Pipeline:
        return Pipeline(self.masking, 0, self.simulation.rows)


def _bytes(array: Array) -> Array:
    return array.reshape(len(array), -1).view(np.uint8)
