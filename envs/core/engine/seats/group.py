"""Some seats of every row of a simulation, observed and played in forms of their own."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ...actions import bounds, mask_size
from ...jit import Job, Kernel, Loop, Pipeline, row_of, wrapper_kernel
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


def visiting(simulation: Simulation, visit: Kernel, seats: Sequence[int], data: Array) -> Loop:
    arguments = simulation.state, np.array(seats, np.int64), data
    return Loop(visit_seats, visit, arguments, simulation.is_compiled)


def visitor(simulation: Simulation, visit: Kernel, seats: Sequence[int], data: Array) -> Pipeline:
    return Pipeline([visiting(simulation, visit, seats, data)], 0, simulation.rows)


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


class SeatGroup:
    """`observe()` fills `obs`, and `submit()` hands `actions` to the next step.

    Both arrays are (rows, seats, values). Kernels trust the actions: write them through an
    `ActionValidator`. `observing` and `submitting` are the same two jobs as loops.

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
        self.obs, self.actions = source, self._choices.picks

        observe = world.source().observation_form().observe
        self.observing = [visiting(simulation, observe, seats, source)]
        if memory:
            self.obs = np.zeros((rows, len(seats), self.layout.size), self.layout.dtype)
            no_finals = (np.zeros((rows, 0, 1), array.dtype) for array in (source, self.obs))
            arrays = source, *no_finals, self.obs
            self.observing.append(features_loop(simulation, world, memory, *arrays))
        self.submitting = self._choices.expanding(simulation.is_compiled)
        self.submitting.append(visiting(simulation, self.action_set.form.submit, seats, actions))
        self.observe, self.submit = (
            Pipeline(s, 0, rows) for s in (self.observing, self.submitting)
        )

    def masks(self) -> Array:
        """Return each seat's action mask, in an array that the next call overwrites."""
        self._masking()
        return self._choices.mask

    @cached_property
    def _masking(self) -> Pipeline:
        simulation = self.simulation
        loops = [visiting(simulation, self.action_set.mask, self.seats, self._flags)]
        return Pipeline(loops + self._choices.masking(simulation.is_compiled), 0, simulation.rows)
