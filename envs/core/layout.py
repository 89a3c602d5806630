"""Named layouts of flat observations, shared by kernels, baselines and the docs."""

import math
from collections import namedtuple
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import ArrayLike, DTypeLike

from .records import Array


@dataclass(frozen=True)
class Field:
    """One part of an observation.

    Args:
        meaning: What it holds, for the docs.
        shape: Its shape. By default it is one number.
        low: Its lowest value, which broadcasts to the shape.
        high: Its highest value, likewise.
    """

    meaning: str
    shape: tuple[int, ...] = ()
    low: ArrayLike = 0
    high: ArrayLike = 1


class Layout(Mapping[str, slice]):
    """Maps each field's name to its slice of the observation.

    Args:
        dtype: The type of the whole observation.
        **fields: Its parts, in order.
    """

    def __init__(self, dtype: DTypeLike, **fields: Field) -> None:
        self.dtype: np.dtype[Any] = np.dtype(dtype)
        self.fields = fields
        self.size = 0
        self._slices = {}
        for name, field in fields.items():
            self._slices[name] = slice(self.size, self.size + math.prod(field.shape))
            self.size = self._slices[name].stop

    def __getitem__(self, name: str) -> slice:
        return self._slices[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._slices)

    def __len__(self) -> int:
        return len(self._slices)

    def starts(self) -> Any:
        """Where each field begins, as a named tuple that kernels can use as a constant."""
        starts: Any = namedtuple("starts", list(self))  # type: ignore[misc]
        return starts(*(part.start for part in self.values()))

    def space(self) -> spaces.Box:
        """Return the flat box that the fields' bounds make."""
        low, high = np.empty((2, self.size), self.dtype)
        for name, field in self.fields.items():
            low[self[name]] = np.broadcast_to(field.low, field.shape).ravel()
            high[self[name]] = np.broadcast_to(field.high, field.shape).ravel()
        return spaces.Box(low, high, dtype=self.dtype.type)

    def unpack(self, observation: Array) -> dict[str, Array]:
        """Split observations into views of their fields, each in its own shape.

        Args:
            observation: One observation, or an array of them with any leading axes.
        """
        leading = observation.shape[:-1]
        return {
            name: observation[..., self[name]].reshape((*leading, *field.shape))
            for name, field in self.fields.items()
        }
