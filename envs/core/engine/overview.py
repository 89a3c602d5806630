"""The global view of every row, for central critics."""

from typing import Any

import numpy as np

from ....errors import BotyardError
from ..layout import Layout
from ..records import Array
from ..world import ObservationForm
from .seats.group import visitor
from .simulation import Simulation


class Overview:
    """Writes a world's overview. A smaller variant's fields lie in the corners of the layout's."""

    def __init__(self, simulation: Simulation, form: ObservationForm) -> None:
        self._simulation, self._layout = simulation, form.layout
        self._values = np.zeros((simulation.rows, 1, form.layout.size), form.layout.dtype)
        self._smaller: list[tuple[Layout, list[int]]] = []
        for index, variant in enumerate(simulation.variants):
            self._note(index, variant.overview_form())
        self._observe = visitor(simulation, form.observe, [0], self._values)

    def __call__(self) -> Array:
        """Return an array of (rows, size), which the next call overwrites."""
        self._observe()
        values = self._values[:, 0]
        for layout, variants in self._smaller:
            rows = np.flatnonzero(np.isin(self._simulation.state.variants, variants))
            widened = np.zeros((len(rows), self._layout.size), values.dtype)
            parts = self._layout.unpack(widened)
            for name, part in layout.unpack(values[rows, : layout.size]).items():
                parts[name][tuple(map(slice, part.shape))] = part
            values[rows] = widened
        return values

    def _note(self, index: int, form: Any) -> None:
        layout: Layout = form.layout
        if layout.has_shape_of(self._layout):
            return
        for name, field in layout.fields.items():
            if np.any(np.greater(field.shape, self._layout.fields[name].shape)):
                raise BotyardError(f"these options outgrow state_space, in its field {name!r}")
        for known, variants in self._smaller:
            if layout.has_shape_of(known):
                return variants.append(index)
        self._smaller.append((layout, [index]))
