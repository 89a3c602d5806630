"""What a plain agent's `act(percepts)` gets: an observation's fields as Python values.

A picture becomes lists only when the agent reads it, since that takes far longer than a step.
"""

import gc
from collections import UserDict
from collections.abc import Mapping
from types import SimpleNamespace
from typing import Any, NamedTuple

from ...envs.core.records import Array
from ...envs.core.world import World
from ...errors import did_you_mean

#: A field with more values than this counts as a picture.
MOST_VALUES = 1000


class Percepts(SimpleNamespace):
    """What a seat observes, as named fields that hold plain Python values."""

    def __getattr__(self, name: str) -> Any:
        nearest = did_you_mean(name, vars(self))
        raise AttributeError(
            f"the percepts have no {name!r}{nearest or ';'} they have {', '.join(vars(self))}"
        )


class Unread(NamedTuple):
    picture: Array

    def as_lists(self) -> Any:
        """So many new lists would set off garbage collections, which take most of the time."""
        was_on = gc.isenabled()
        gc.disable()
        try:
            return self.picture.tolist()
        finally:
            if was_on:
                gc.enable()


class Fields(UserDict[str, Any]):
    """Named values, in which an `Unread` picture becomes lists when it is first looked up."""

    def __getitem__(self, name: str) -> Any:
        if isinstance(value := self.data[name], Unread):
            value = self.data[name] = value.as_lists()
        return value


class LazyPercepts(Percepts):
    """Takes each field from `Fields` when it is first read. As a whole, it is plain `Percepts`."""

    __slots__ = ("_fields",)

    def __init__(self, fields: Mapping[str, Any]) -> None:
        self._fields = fields

    def __getattr__(self, name: str) -> Any:
        if name not in self._fields:
            return super().__getattr__(name)
        setattr(self, name, value := self._fields[name])
        return value

    @property
    def __dict__(self) -> dict[str, Any]:  # type: ignore[override]
        own = super().__dict__
        ordered = {**self._fields, **own}
        own.clear()
        own.update(ordered)
        return own

    def __repr__(self) -> str:
        return repr(Percepts(**vars(self)))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, SimpleNamespace) and vars(self) == vars(other)

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __reduce__(self) -> tuple[Any, ...]:
        return Percepts, (), vars(self)


def percepts_of(parts: Mapping[str, Array], world: World[Any]) -> Percepts:
    """Name the parts of one observation, as its world wants them named."""
    fields: Any = {n: Unread(p) if p.size > MOST_VALUES else p.tolist() for n, p in parts.items()}
    if Unread in map(type, fields.values()):
        return LazyPercepts(world.plain_percepts(Fields(fields)))  # type: ignore[arg-type]
    return Percepts(**world.plain_percepts(fields))
