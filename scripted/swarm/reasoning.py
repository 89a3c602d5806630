"""A robot's role, plan and registers, as an explanation."""

from collections.abc import Iterator
from enum import EnumType, IntEnum
from typing import Any

import numpy as np

from ...envs.core.render.explanation import Explanation

#: The SDK's registers that are shown after a behaviour's own.
SHOWN = """plan_ticks sees_obstacle is_blocked is_done light sensors has_message received_channel
received_word1 received_word2 send_count send_channels send_word1 send_word2""".split()  # noqa: SIM905
LONGEST_ARRAY = 8


def explain_robot(
    robot: Any, own: list[str], roles: type[IntEnum], plans: type[IntEnum] | None
) -> Explanation:
    """A robot's text is its plan. `own` names the registers that its behaviour has added."""
    role, plan = _name(roles, "role", robot["role"]), _name(plans, "plan", robot["status_plan"])
    values = dict(pair for name in own + SHOWN for pair in _read(name, robot[name]))
    return Explanation(plan, values={"role": role} | values)


def _name(names: type[IntEnum] | None, kind: str, number: Any) -> str:
    members: Any = names if isinstance(names, EnumType) else ()
    known = (member.name for member in members if member.value == int(number))
    return next(known, f"{kind} {number}").lower().replace("_", " ")


def _read(name: str, value: Any) -> Iterator[tuple[str, Any]]:
    """A record gives each of its fields, and a long array its first items."""
    if value.dtype.names:
        for field in value.dtype.names:
            yield from _read(f"{name}.{field}", value[field])
    elif value.ndim:
        items = np.ravel(value)[:LONGEST_ARRAY].tolist()
        yield name, " ".join(f"{item:z.4g}" for item in items) + " ..." * (value.size > len(items))
    else:
        yield name, value.item()
