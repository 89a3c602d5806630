"""Named layouts of observations, shared by kernels, baselines and the docs."""

import math
from collections import namedtuple
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import ArrayLike, DTypeLike

from ...errors import BotyardError
from .records import Array


@dataclass(frozen=True)
class Field:
    """One part of an observation.

    Args:
        meaning: What it holds, for the docs.
        shape: Its shape. By default it is one number.
        low: Its lowest value, which broadcasts to the shape.
        high: Its highest value, likewise.
        dtype: Its type, in a `DictLayout` only.
    """

    meaning: str
    shape: tuple[int, ...] = ()
    low: ArrayLike = 0
    high: ArrayLike = 1
    dtype: DTypeLike = np.float32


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
            self._slices[name] = self._place(field)
            self.size = self._slices[name].stop

    def _place(self, field: Field) -> slice:
        return slice(self.size, self.size + math.prod(field.shape))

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

    def space(self) -> Any:
        """Return the space of observations as an env gives them."""
        return self.flat_space()

    def present(self, flat: Array) -> Any:
        """Return a view of what kernels have written, as an env gives it.

        Args:
            flat: One flat observation, or an array of them with any leading axes.
        """
        return flat

    def flatten(self, observation: Any) -> Array:
        """Undo `present`.

        Args:
            observation: One observation as an env gives it, or an array of them.
        """
        return np.asarray(observation)

    def has_shape_of(self, other: "Layout") -> bool:
        """Whether two layouts differ at most in their bounds.

        Args:
            other: The second layout.
        """
        ours, theirs = ([(n, f.shape) for n, f in each.fields.items()] for each in (self, other))
        return (type(self), self.dtype, ours) == (type(other), other.dtype, theirs)

    def field_beyond(self, other: "Layout") -> str | None:
        """Name a field whose bounds reach beyond another layout's, if there is one.

        Args:
            other: A layout of the same shape.
        """
        for (name, ours), theirs in zip(self.fields.items(), other.fields.values()):
            if np.less(ours.low, theirs.low).any() or np.greater(ours.high, theirs.high).any():
                return name
        return None

    def flat_space(self) -> spaces.Box:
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


class ImageLayout(Layout):
    """A picture of bytes. Kernels write it flat, and an env gives it in its own shape.

    Args:
        meaning: What it shows, for the docs.
        shape: Its height, width and channels.
    """

    def __init__(self, meaning: str, shape: tuple[int, int, int]) -> None:
        super().__init__(np.uint8, pixels=Field(meaning, shape, high=255))
        self.shape = shape

    def space(self) -> spaces.Box:
        return spaces.Box(0, 255, self.shape, np.uint8)

    def present(self, flat: Array) -> Array:
        return flat.reshape(*flat.shape[:-1], *self.shape)

    def flatten(self, observation: Any) -> Array:
        image = np.asarray(observation)
        return image.reshape(*image.shape[:-3], -1) if image.shape[-3:] == self.shape else image

    def unpack(self, observation: Array) -> dict[str, Array]:
        return super().unpack(self.flatten(observation))


class DictLayout(Layout):
    """Fields of their own types, which an env gives as a `Dict`.

    Kernels get bytes, and write a field through a view such as `obs[start:stop].view(np.float32)`.

    Args:
        **fields: Its parts, each with a `dtype` and a shape of at least one axis.
    """

    ALIGNMENT = 8

    def __init__(self, **fields: Field) -> None:
        super().__init__(np.uint8, **fields)
        self.size += -self.size % self.ALIGNMENT

    def _place(self, field: Field) -> slice:
        start = self.size + -self.size % self.ALIGNMENT
        return slice(start, start + math.prod(field.shape) * np.dtype(field.dtype).itemsize)

    def space(self) -> spaces.Dict:
        boxes: dict[str, Any] = {}
        for name, field in self.fields.items():
            low, high = (np.full(field.shape, end, field.dtype) for end in (field.low, field.high))
            boxes[name] = spaces.Box(low, high, dtype=low.dtype.type)
        return spaces.Dict(boxes)

    def flat_space(self) -> spaces.Box:
        return spaces.Box(0, 255, (self.size,), np.uint8)

    def present(self, flat: Array) -> dict[str, Array]:
        return {
            name: flat[..., self[name]].view(field.dtype).reshape(*flat.shape[:-1], *field.shape)
            for name, field in self.fields.items()
        }

    def flatten(self, observation: Any) -> Array:
        if not isinstance(observation, Mapping):
            return np.asarray(observation)
        shapes = {name: np.shape(part) for name, part in observation.items()}
        first, field = next(iter(self.fields.items()))
        leading = shapes.get(first, ())[: -len(field.shape)]
        wanted = {name: (*leading, *field.shape) for name, field in self.fields.items()}
        if shapes != wanted:
            raise BotyardError(f"the observation must have the parts {wanted}, not {shapes}")
        flat = np.zeros((*leading, self.size), np.uint8)
        for name, part in self.present(flat).items():
            part[...] = observation[name]
        return flat

    def unpack(self, observation: Any) -> dict[str, Array]:
        return dict(observation) if isinstance(observation, Mapping) else self.present(observation)


def map_parts(function: Callable[[Array], Any], observation: Any) -> Any:
    """Apply a function to an observation's array, or to each of a `Dict` observation's."""
    if isinstance(observation, dict):
        return {name: function(part) for name, part in observation.items()}
    return function(observation)
