"""State as NumPy records, declared as annotated classes so that kernels read like plain Python."""

import functools
import math
from collections import namedtuple
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar, Protocol, TypeVar, get_type_hints, overload

import numpy as np
from numpy.typing import DTypeLike, NDArray

from ...errors import BotyardError

Array = NDArray[Any]
Byte = Annotated[int, np.uint8]
Int32 = Annotated[int, np.int32]
UInt64 = Annotated[np.uint64, np.uint64]

Item = TypeVar("Item", covariant=True)
Arrays = TypeVar("Arrays", bound=tuple[Any, ...])

ALWAYS_AFFORDABLE_BYTES = 64 * 2**20


class Record:
    """A subclass's annotations become its `dtype`. It is never instantiated.

    A field is a `bool`, an `int`, a `float`, another record, or `Annotated[type, dtype]`,
    such as `Annotated[Array, (np.float32, 7)]`.
    """

    dtype: ClassVar[np.dtype[np.void]]

    def __init_subclass__(cls) -> None:
        hints = get_type_hints(cls, include_extras=True)
        fields = [(name, _dtype_of(hint)) for name, hint in hints.items() if name != "dtype"]
        cls.dtype = np.dtype(fields, align=True)


def _dtype_of(hint: Any) -> Any:
    if hasattr(hint, "__metadata__"):
        return hint.__metadata__[0]
    return hint.dtype if issubclass(hint, Record) else hint


class Table(Protocol[Item]):
    """How a type checker sees an array of records."""

    @overload
    def __getitem__(self, index: slice) -> "Table[Item]": ...
    @overload
    def __getitem__(self, index: int | tuple[int, ...]) -> Item: ...
    def __setitem__(self, index: Any, item: Any) -> None: ...
    def __iter__(self) -> Iterator[Item]: ...
    def __len__(self) -> int: ...


@dataclass(frozen=True)
class Blueprint:
    """An array that is yet to be allocated: one row's shape, and what it starts as."""

    dtype: np.dtype[Any]
    shape: tuple[int, ...]
    value: Array | None = None
    is_shared: bool = False

    def full_shape(self, rows: int) -> tuple[int, ...]:
        return (1 if self.is_shared else rows, *self.shape)


def per_row(kind: type[Record] | DTypeLike, *shape: int) -> Any:
    """Declare zeroed data that each row has a copy of.

    Args:
        kind: A `Record` class or a NumPy type.
        *shape: The shape of one row's data. By default it is one item.
    """
    dtype: Any = kind.dtype if isinstance(kind, type) and issubclass(kind, Record) else kind
    return Blueprint(np.dtype(dtype), shape)


def preset(value: Array) -> Any:
    """Declare data that each row has a copy of, starting as `value`.

    Args:
        value: One row's data.
    """
    return Blueprint(value.dtype, value.shape, value)


def shared(value: Array) -> Any:
    """Declare data that all rows read and none writes.

    Args:
        value: The data, which is stored once.
    """
    return Blueprint(value.dtype, value.shape, value, is_shared=True)


def record(kind: type[Record], **fields: Any) -> Array:
    """Make one record.

    Args:
        kind: Its class.
        **fields: Its values. Fields that are left out are zero.
    """
    value = np.zeros((), kind.dtype)
    for name, field in fields.items():
        value[name] = field
    return value


def plain(records: Any) -> Any:
    """Copy a record, or a table of them, into named tuples. Python reads those far faster."""
    make, values = _named_tuple(records.dtype.names)._make, records.tolist()
    return [*map(make, values)] if isinstance(values, list) else make(values)


@functools.cache
def _named_tuple(fields: tuple[str, ...]) -> Any:
    return namedtuple("Plain", fields)


def size_in_bytes(blueprints: Iterable[Blueprint], rows: int) -> int:
    return sum(math.prod(item.full_shape(rows)) * item.dtype.itemsize for item in blueprints)


def require_memory(needed: int, purpose: str) -> None:
    """Refuse an allocation that the machine cannot hold, before it is made."""
    if needed <= ALWAYS_AFFORDABLE_BYTES:
        return
    import psutil

    available = psutil.virtual_memory().available
    if needed > available:
        raise BotyardError(
            f"{purpose} needs {needed // 10**6:,} MB of memory, "
            f"and {available // 10**6:,} MB is available"
        )


def allocate(blueprints: Arrays, rows: int) -> Arrays:
    """Turn a named tuple of blueprints into one of arrays with a leading row axis."""
    arrays = [np.zeros(item.full_shape(rows), item.dtype) for item in blueprints]
    for array, item in zip(arrays, blueprints, strict=True):
        if item.value is not None:
            array[:] = item.value
    return type(blueprints)(*arrays)
