"""The global view of every row, for central critics."""

from typing import Any

import numpy as np

from ....errors import BotyardError
from ..jit import Job, Loop, kernel
from ..layout import Layout
from ..records import Array
from ..world import ObservationForm
from .seats.group import visiting
from .simulation import Simulation


@kernel
def widen_rows(_: None, arguments: tuple[Any, ...], job: Job) -> None:
    """No value moves towards the front, so a row is widened in place from its end."""
    variants, shapes, sources, values = arguments
    for row in range(job.first, job.stop):
        shape, own = shapes[variants[row]], values[row]
        for index in range(len(own) - 1 if shape else -1, -1, -1):
            source = sources[shape, index]
            own[index] = own[source] if source >= 0 else 0


def overview_loops(simulation: Simulation, form: ObservationForm) -> tuple[list[Loop], Array]:
    """Return the loops that write a world's overview, and the (rows, size) that they write.

    A smaller variant's fields lie in the corners of the layout's.
    """
    values = np.zeros((simulation.rows, 1, form.layout.size), form.layout.dtype)
    loops, values = [visiting(simulation, form.observe, [0], values)], values[:, 0]
    layouts, shapes = [form.layout], []
    for variant in simulation.variants:
        own: Any = variant.overview_form()
        if not any(map(own.layout.has_shape_of, layouts)):
            layouts.append(own.layout)
        shapes.append([*map(own.layout.has_shape_of, layouts)].index(True))
    if len(layouts) > 1:
        sources = np.array([_sources(layout, form.layout) for layout in layouts])
        arguments = simulation.playing_variants(), np.array(shapes), sources, values
        loops.append(Loop(widen_rows, None, arguments))
    return loops, values


def _sources(small: Layout, large: Layout) -> Array:
    """For each value of the large layout: its place in the small one, or -1."""
    sources, places = np.full(large.size, -1, np.int32), np.arange(small.size)
    for name, field in small.fields.items():
        if np.any(np.greater(field.shape, large.fields[name].shape)):
            raise BotyardError(f"these options outgrow state_space, in its field {name!r}")
        if len(part := places[small[name]]):
            room = sources[large[name]].reshape(*large.fields[name].shape, -1)
            room[tuple(map(slice, field.shape))] = part.reshape(*field.shape, -1)
    return sources
