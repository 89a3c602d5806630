"""One seat of a batch's first row. Slicing it anew costs a single env more than its kernels."""

import functools
from collections.abc import Callable
from typing import Any, NamedTuple

from ..records import Array


class SeatView(NamedTuple):
    obs: Array
    #: Makes a fresh info.
    info: Callable[[], dict[str, Any]]


def seat_view(obs: Array, names: tuple[str, ...], metrics: Array, mask: Array | None) -> SeatView:
    if mask is None:
        named = _pairing(names)
        return SeatView(obs, lambda: named(*metrics.tolist()))
    named = _pairing((*names, "action_mask"))
    return SeatView(obs, lambda: named(*metrics.tolist(), mask.copy()))


@functools.cache
def _pairing(names: tuple[str, ...]) -> Callable[..., dict[str, Any]]:
    """Return `lambda *values: dict(zip(names, values))`, written as a literal: twice as fast."""
    values = [f"value_{index}" for index in range(len(names))]
    items = ", ".join(f"{name!r}: {value}" for name, value in zip(names, values))
    return eval(f"lambda {', '.join(values)}: {{{items}}}")
