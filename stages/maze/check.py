"""Checks of the values that a maze's parts are made from. Each returns the value as it is kept."""

import math
import numbers
from collections.abc import Iterable
from enum import IntEnum
from typing import Any, TypeVar

from ...errors import BotyardError, brief, whole_number

MAX_LENGTH_M = 10.0
MAX_CORNERS = 100_000

Member = TypeVar("Member")
Choice = TypeVar("Choice", bound=IntEnum)


def store(frozen: object, **values: object) -> None:
    for name, value in values.items():
        object.__setattr__(frozen, name, value)


def store_pose(thing: Any, name: str) -> None:
    store(
        thing,
        x=place(f"{name}'s x", thing.x),
        z=place(f"{name}'s z", thing.z),
        yaw=angle(f"{name}'s yaw", thing.yaw),
    )


def real(name: str, value: Any, low: float, high: float) -> float:
    is_number = type(value) is float or (
        isinstance(value, numbers.Real) and not isinstance(value, bool)
    )
    if is_number and low <= value <= high:
        return float(value)
    raise BotyardError(f"{name} must be a number from {low:g} to {high:g}, not {brief(value)}")


def place(name: str, value: object) -> float:
    return real(name, value, -MAX_LENGTH_M, MAX_LENGTH_M)


def angle(name: str, value: object) -> float:
    return real(name, value, -100 * math.pi, 100 * math.pi)


def size(name: str, value: object) -> float:
    return real(name, value, 1e-4, MAX_LENGTH_M)


def choice(name: str, value: object, choices: type[Choice]) -> Choice:
    if isinstance(value, choices):
        return value
    return choices(whole_number(name, value, 0, len(choices) - 1))


def exactly(count: int, name: str, values: object) -> tuple[Any, ...]:
    if isinstance(values, Iterable) and len(items := tuple(values)) == count:
        return items
    raise BotyardError(f"{name} must be {count} values, not {brief(values)}")


def listed(name: str, values: object, kind: type[Member], most: int) -> tuple[Member, ...]:
    if not isinstance(values, Iterable):
        raise BotyardError(f"{name} must be a list, not {brief(values)}")
    items = tuple(values)
    if len(items) > most:
        raise BotyardError(f"{name}: at most {most} are allowed, not {len(items)}")
    for item in items:
        if not isinstance(item, kind):
            raise BotyardError(f"{name} must each be a {kind.__name__}, not {brief(item)}")
    return items


def colour(name: str, value: object) -> tuple[float, ...]:
    return tuple(real("a colour's level", level, 0, 1) for level in exactly(3, name, value))


def outline(owner: str, value: object) -> tuple[tuple[float, float], ...]:
    corners = listed(f"{owner}'s outline", value, object, MAX_CORNERS)
    if len(corners) < 2:
        raise BotyardError(f"{owner}'s outline needs at least 2 corners")
    pairs = (exactly(2, f"{owner}'s corner", corner) for corner in corners)
    return tuple((place(f"{owner}'s x", x), place(f"{owner}'s z", z)) for x, z in pairs)
