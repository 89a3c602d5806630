"""A cave as plain data, which is checked when it is made."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

from ...errors import BotyardError, brief, whole_number
from ..grids import checked_place

MIN_SIDE, MAX_SIDE = 2, 256
Place = tuple[int, int]


@dataclass(frozen=True)
class Hunter:
    """A hunter in a cave. The last three arguments are for a game saved while under way.

    Args:
        place: Its (row, column), from the top left.
        heading: 0 is up, 1 left, 2 down and 3 right.
        home: The place where it started, if it has moved away.
        has_gold: Whether it carries the gold.
        has_shot: Whether it has used its arrow.
    """

    place: Place
    heading: int = 0
    home: Place | None = None
    has_gold: bool = False
    has_shot: bool = False


@dataclass(frozen=True)
class Cave:
    """A stage of the Wumpus world. A place is (row, column), from the top left.

    Args:
        rows: Its height in fields, from 2 to 256.
        columns: Its width in fields, from 2 to 256.
        gold: The place of the gold.
        traps: The places of the traps.
        wumpuses: The places of the wumpuses.
        hunters: The hunters, in turn order. None may be on a trap, a wumpus or another hunter.
        arrow: Whether each hunter has an arrow.
    """

    rows: int
    columns: int
    gold: Place
    traps: tuple[Place, ...] = ()
    wumpuses: tuple[Place, ...] = ()
    hunters: tuple[Hunter, ...] = ()
    arrow: bool = True

    def __post_init__(self) -> None:
        for side in ("rows", "columns"):
            length = whole_number(f"the cave's {side}", getattr(self, side), MIN_SIDE, MAX_SIDE)
            object.__setattr__(self, side, length)
        object.__setattr__(self, "gold", self._place("the gold", self.gold))
        for name, one in (("traps", "a trap"), ("wumpuses", "a wumpus")):
            places = {self._place(one, place) for place in _items(name, getattr(self, name))}
            object.__setattr__(self, name, tuple(sorted(places)))
        hunters = tuple(self._hunter(hunter) for hunter in _items("hunters", self.hunters))
        object.__setattr__(self, "hunters", hunters)
        object.__setattr__(self, "arrow", _flag("arrow", self.arrow))
        taken = {*self.traps, *self.wumpuses}
        for hunter in hunters:
            if hunter.place in taken:
                raise BotyardError(
                    f"the hunter at {hunter.place} shares its field with a trap, a wumpus or "
                    "another hunter"
                )
            taken.add(hunter.place)

    def _place(self, name: str, place: Any) -> Place:
        return checked_place(name, place, self.rows, self.columns)

    def _hunter(self, hunter: Any) -> Hunter:
        if not isinstance(hunter, Hunter):
            raise BotyardError(f"hunters must be Hunter objects, not {brief(hunter)}")
        place = self._place("a hunter", hunter.place)
        home = place if hunter.home is None else self._place("a hunter's home", hunter.home)
        return replace(
            hunter,
            place=place,
            heading=whole_number("a hunter's heading", hunter.heading, 0, 3),
            home=None if home == place else home,
            has_gold=_flag("has_gold", hunter.has_gold),
            has_shot=_flag("has_shot", hunter.has_shot),
        )


def _items(name: str, items: Any) -> Iterable[Any]:
    if not isinstance(items, Iterable):
        raise BotyardError(f"{name} must be a list, not {brief(items)}")
    return items


def _flag(name: str, value: Any) -> bool:
    if value not in (True, False):
        raise BotyardError(f"{name} must be true or false, not {brief(value)}")
    return bool(value)


def describe(cave: Cave) -> str:
    return (
        f"a cave of {cave.rows} rows and {cave.columns} columns; traps: {len(cave.traps)}, "
        f"wumpuses: {len(cave.wumpuses)}, hunters: {len(cave.hunters)}, "
        f"arrow: {'yes' if cave.arrow else 'no'}"
    )
