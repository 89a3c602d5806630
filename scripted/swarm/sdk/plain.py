"""Registers that plain Python reads quickly, for a behaviour with `is_compiled = False`."""

import functools
import operator
from typing import Any

import numpy as np


@functools.cache
def with_properties(dtype: np.dtype[Any]) -> np.dtype[Any]:
    """Return the same record type, with a property for each field.

    NumPy's own records find a field only after a failed look-up, which is many times slower.
    """
    if dtype.subdtype:
        return np.dtype((with_properties(dtype.base), dtype.shape))
    if not dtype.fields:
        return dtype
    fields = {name: (with_properties(kind), at) for name, (kind, at, *_) in dtype.fields.items()}
    kinds, offsets = zip(*fields.values())
    layout = {"names": [*fields], "formats": kinds, "offsets": offsets, "itemsize": dtype.itemsize}
    record = type("record", (np.void,), {"__slots__": (), **{n: _property(n) for n in fields}})
    return np.dtype((record, np.dtype(layout)))  # type: ignore[call-overload]


def _property(name: str) -> property:
    def write(record: Any, value: Any) -> None:
        record[name] = value

    return property(operator.itemgetter(name), write)
