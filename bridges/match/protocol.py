"""The messages: JSON objects with a `type`. docs/match.md describes each."""

import json
import math
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from ...envs.core.records import Array
from ...envs.core.render.explanation import Explanation, one_line
from ...errors import BotyardError, brief, unknown, whole_number
from ...scripted.rollerslam.reasoning import Intention
from . import explanations
from .explanations import FARTHEST_M
from .talk import Talk

VERSION = 1
MAX_MESSAGE_BYTES = 64_000
MAX_LABEL = 32  # characters in a name or a goal
MAX_TEXT = 64  # characters that may be said at once

Message = dict[str, Any]

#: What a client may send, and the fields of each.
FIELDS = {
    "hello": ("version", "token"),
    "watch": (),
    "say": ("seat", "to", "text", "cycle"),
    "join": ("seats", "name", "forms"),
    "act": ("seat", "action", "cycle", "goal", "target", "explanation"),
    "inspect": ("seat",),
}


class Intent(NamedTuple):
    """A player's stated goal and target. The target is in metres, in its team's frame."""

    goal: str | None = None
    target: complex | None = None
    #: Its text, route and labels, as an `act` has them.
    explanation: Message | None = None


def encode(kind: str, **fields: Any) -> bytes:
    text = json.dumps({"type": kind, **fields}, separators=(",", ":"), ensure_ascii=False)
    return text.encode(errors="replace")


def encode_percepts(cycle: int, seats: list[str], obs: Array, talk: Talk) -> list[bytes]:
    """Encode a `percept` for each seat.

    Players see much the same numbers, so each is printed once, in the fewest exact digits.
    """
    bits, places = np.unique(obs.view(np.uint32), return_inverse=True)
    printed = np.array(bits.view(np.float32).astype(str).tolist(), object)
    template = '{"type":"percept","cycle":%d,"seat":"%s","observation":[%s],"heard":%s}'
    rows = printed[places.reshape(obs.shape)].tolist()
    heard = [json.dumps(talk.heard_by(seat), ensure_ascii=False) for seat in seats]
    return [
        (template % (cycle, seat, ",".join(row), texts)).encode()
        for seat, row, texts in zip(seats, rows, heard)
    ]


def decode(data: bytes | str) -> Message:
    try:
        message = json.loads(data, parse_constant=_refuse_constant)
    except RecursionError:
        raise BotyardError("not valid JSON: it is nested too deeply") from None
    except ValueError as error:
        raise BotyardError(f"not valid JSON: {str(error)[:80]}") from None
    if not isinstance(message, dict) or not isinstance(message.get("type"), str):
        raise BotyardError('a message must be a JSON object with a "type"')
    return message


def _refuse_constant(name: str) -> None:
    raise ValueError(f"{name} is not a number")


def decode_request(data: bytes) -> Message:
    """Decode and check a client's message. A `hello` has its version checked before its fields."""
    message = decode(data)
    kind = message["type"]
    if kind not in FIELDS:
        raise unknown("message type", kind, FIELDS)
    if kind == "hello":
        require_version(message, "server")
    for field in message.keys() - FIELDS[kind] - {"type"}:
        raise unknown(f"field of {kind}", field, ("type", *FIELDS[kind]))
    return message


def require_version(greeting: Message, listener: str) -> None:
    version = whole_number("version", greeting.get("version"), 1)
    if version > VERSION:
        raise BotyardError(
            f"protocol version {brief(version)} is newer than {VERSION}, the last that the "
            f"{listener} speaks; upgrade its botyard"
        )


def label(name: str, value: Any, longest: int = MAX_LABEL) -> str | None:
    """Check a client's words. Control characters could rewrite a terminal or reorder a page."""
    if value is None or (
        isinstance(value, str) and 0 < len(value) <= longest and value.isprintable()
    ):
        return value
    raise BotyardError(f"{name} must be 1 to {longest} printable characters, not {brief(value)}")


def numbers(name: str, value: Any, count: int) -> list[float]:
    if isinstance(value, list) and len(value) == count and all(map(_is_number, value)):
        return [float(item) for item in value]
    raise BotyardError(f"{name} must be a list of {count} finite numbers, not {brief(value)}")


def _is_number(value: Any) -> bool:
    return type(value) in (int, float) and abs(value) < 1e300


def read_intent(message: Mapping[str, Any]) -> Intent:
    target = message.get("target")
    if target is not None:
        x, y = numbers("target", target, 2)
        if math.hypot(x, y) > FARTHEST_M:
            raise BotyardError(f"target must be within {FARTHEST_M} m of the centre")
        target = complex(x, y)
    explanation = explanations.checked(message.get("explanation"))
    return Intent(label("goal", message.get("goal")), target, explanation)


def intent_of(policy: Any, memory: Any, index: int) -> Intent:
    """What a policy's seat says that it is doing. Most policies say nothing."""
    thought = policy.explain(memory, index) if policy.can_explain else Explanation()
    if isinstance(thought, Intention):
        return Intent(thought.goal, thought.target)
    if not isinstance(thought, Explanation):
        thought = Explanation(str(thought))
    place = thought.target
    target = complex(*place) if place and explanations.is_near(place) else None
    goal = one_line(thought.goal, MAX_LABEL) or None
    return Intent(goal, target, explanations.to_fields(thought))


def pair(point: complex) -> list[float]:
    """A point or vector, to the centimetre."""
    return [round(point.real, 2), round(point.imag, 2)]


def call_in_words(call: Message) -> str:
    minutes, seconds = divmod(int(call["time_s"]), 60)
    credit = f" by {call['player']}, +{call['points']}" if call["player"] else ""
    return f"{minutes}:{seconds:02} {call['event'].replace('_', ' ')}{credit}"


def score_in_words(result: Message) -> str:
    return "blue {blue:d} : {red:d} red".format_map(result["score"])
