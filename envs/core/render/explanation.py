"""What an agent says that it is thinking: some text, and marks for the picture."""

import dataclasses
import math
import numbers
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Protocol, runtime_checkable

from ....errors import BotyardError, brief, unknown

Place = tuple[float, float]


@runtime_checkable
class Reasoning(Protocol):
    """What a baseline is thinking, where it draws that itself. `str()` puts it in words.

    A recording draws only the first seat's, unless it has `shares_frame = True`.
    """

    def draw(self, canvas: Any, renderer: Any) -> Any:
        """Draw over a frame that the world's renderer has just made.

        To add a legend, it may return a larger canvas with that frame at its top left.
        """


@dataclasses.dataclass(frozen=True)
class Explanation:
    """What an agent's `explain()` returns. A place is a pair of numbers, in its world's terms.

    Args:
        text: What it is thinking. The first line is its goal.
        target: The place that it is making for.
        route: The places that it means to pass, in order.
        labels: A short text or a number for each of some places.
        values: Named values, which a replay page shows as a table.
    """

    text: str = ""
    target: Place | None = None
    route: Sequence[Place] = ()
    labels: Mapping[Place, Any] = dataclasses.field(default_factory=dict)
    values: Mapping[str, Any] = dataclasses.field(default_factory=dict)

    def __post_init__(self) -> None:
        """Check and copy each part, since the agent goes on changing its own."""
        route = () if self.route is None else self.route
        if isinstance(route, str) or not isinstance(route, Iterable):
            raise BotyardError(f"route must be a list of places, not {brief(route)}")
        labels, values = _items("labels", self.labels), _items("values", self.values)
        vars(self).update(
            text="" if self.text is None else str(self.text),
            target=None if self.target is None else _place("target", self.target),
            route=tuple(_place("each place of route", place) for place in route),
            labels={_place("each key of labels", at): _words(label) for at, label in labels},
            values={str(name): _words(value) for name, value in values},
        )

    @property
    def goal(self) -> str:
        """The first line of the text."""
        return self.text.strip().partition("\n")[0].strip()

    def marks_in_words(self) -> list[str]:
        """Return a line for each kind of mark that it has."""
        marks = {
            "target": _words(self.target) if self.target else "",
            "route": " ".join(map(_words, self.route)),
            "labels": ", ".join(f"{_words(at)} {label}" for at, label in self.labels.items()),
        }
        return [f"{kind}: {words}" for kind, words in marks.items() if words]

    def __str__(self) -> str:
        values = [f"{name}: {value}" for name, value in self.values.items()]
        return "\n".join(filter(None, [self.text, *self.marks_in_words(), *values]))


def as_explanation(result: Any) -> Explanation | Reasoning:
    """Check what an `explain()` has returned."""
    if isinstance(result, Explanation | Reasoning):
        return result
    if result is None or isinstance(result, str):
        return Explanation(result or "")
    if not isinstance(result, Mapping):
        raise BotyardError(
            f"explain() must return a string, a botyard.Explanation or None, not {brief(result)}"
        )
    parts = [field.name for field in dataclasses.fields(Explanation)]
    for name in (name for name in result if name not in parts):
        raise unknown("part of an explanation", name, parts)
    return Explanation(**result)


def one_line(text: str, most: int) -> str:
    """Return at most so many printable characters, with dots where some are left out."""
    line = "".join(letter if letter.isprintable() else " " for letter in text[: most + 1])
    return line if len(line) <= most else f"{line[: most - 3]}..."


def _items(name: str, value: Any) -> Iterable[tuple[Any, Any]]:
    if value is not None and not isinstance(value, Mapping):
        raise BotyardError(f"{name} must be a dict, not {brief(value)}")
    return (value or {}).items()


def _place(name: str, value: Any) -> Place:
    pair = (value.real, value.imag) if isinstance(value, complex) else value
    try:
        first, second = pair
        if math.isfinite(first) and math.isfinite(second):
            return float(first), float(second)
    except (TypeError, ValueError, OverflowError):
        pass
    raise BotyardError(f"{name} must be a pair of finite numbers, not {brief(value)}")


def _words(value: Any) -> str:
    if isinstance(value, str | int):
        return getattr(value, "name", None) or str(value)  # an enum's member goes by its name
    if isinstance(value, tuple):
        return f"({', '.join(map(_words, value))})"
    is_fraction = isinstance(value, numbers.Real) and not isinstance(value, numbers.Integral)
    return f"{float(value):z.4g}" if is_fraction else str(value)
