"""The `explanation` of an `act`: a player's text, route and labels, for a viewer that asks."""

import json
import math
from typing import Any

from ...envs.core.render.explanation import Explanation, Place, one_line
from ...errors import BotyardError, brief

#: One in every cycle stays within a connection's allowance.
MOST_BYTES = 4000
FARTHEST_M = 1000
LONGEST_LABEL = 32


def is_near(place: Place) -> bool:
    return math.hypot(*place) <= FARTHEST_M - 1  # which leaves room for rounding


def to_fields(explanation: Explanation) -> dict[str, Any] | None:
    """Return as much of an explanation as a message may hold, or None if it is empty."""
    words = str(Explanation(explanation.text, values=explanation.values))[:MOST_BYTES]
    fields: dict[str, Any] = {
        "text": "\n".join(one_line(line, MOST_BYTES) for line in words.splitlines()),
        "route": [_rounded(place) for place in explanation.route if is_near(place)],
        "labels": [
            [*_rounded(place), one_line(label, LONGEST_LABEL)]
            for place, label in explanation.labels.items()
            if is_near(place)
        ],
    }
    while _size(fields) > MOST_BYTES:
        name = max(fields, key=lambda name: _size(fields[name]))
        fields[name] = fields[name][: len(fields[name]) * 3 // 4]
        if name == "text":
            fields[name] += "..."
    return fields if any(fields.values()) else None


def checked(value: Any) -> dict[str, Any] | None:
    """Check what a client has sent."""
    if value is None:
        return None
    fields: dict[str, Any] = {"text": "", "route": [], "labels": []}
    if isinstance(value, dict) and value.keys() <= fields.keys():
        fields |= {name: part for name, part in value.items() if part is not None}
        text, route, labels = fields.values()
        if (
            _is_text(text)
            and isinstance(route, list)
            and isinstance(labels, list)
            and all(map(_is_place, route))
            and all(map(_is_label, labels))
        ):
            if _size(fields) > MOST_BYTES:
                raise BotyardError(f"explanation must be at most {MOST_BYTES} bytes of JSON")
            return fields
    raise BotyardError(
        "explanation may have a printable text, a route of [x, y] and labels of [x, y, text], "
        f"within {FARTHEST_M} m of the centre, not {brief(value)}"
    )


def turned(fields: dict[str, Any] | None, facing: float) -> dict[str, Any]:
    """Take an explanation from its team's frame to the rink's."""
    fields = fields or {"text": "", "route": [], "labels": []}
    return fields | {
        name: [[facing * x, facing * y, *rest] for x, y, *rest in fields[name]]
        for name in ("route", "labels")
    }


def _rounded(place: Place) -> list[float]:
    return [round(part, 2) for part in place]


def _size(value: Any) -> int:
    return len(json.dumps(value, separators=(",", ":"), ensure_ascii=False).encode())


def _is_text(value: Any) -> bool:
    return isinstance(value, str) and value.replace("\n", "").isprintable()


def _is_place(value: Any) -> bool:
    return (
        isinstance(value, list)
        and len(value) == 2
        and all(type(part) in (int, float) and abs(part) <= FARTHEST_M for part in value)
    )


def _is_label(value: Any) -> bool:
    return (
        isinstance(value, list) and len(value) == 3 and _is_place(value[:2]) and _is_text(value[2])
    )
