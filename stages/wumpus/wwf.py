"""The Kassel simulator's `.wwf` files: JSON, with `x` the row and `y` the column."""

import difflib
import json
from itertools import product
from typing import Any

from ...errors import BotyardError, brief, unknown, whole_number
from ..files import parse_json
from .cave import MAX_SIDE, MIN_SIDE, Cave, Hunter, Place

MOVABLES = ("unknown", "wumpus", "agent")
KEYS = {
    *("playGroundSize", "wumpusCount", "trapCount", "agentHasArrow", "playground", "x", "y"),
    *("hasTrap", "hasGold", "hasBreeze", "hasStench", "isStartpoint", "startAgentID"),
    *("movableType", "agentHeading", "agentId", "agantId", "agentHasGold"),
}
Fields = dict[Place, dict[str, Any]]


def parse_wwf(text: str, source: str) -> Cave:
    """Read a `.wwf` cave. Its counts, stench and draught are ignored, as the fields imply them."""
    root = parse_json(text, source)
    try:
        if not isinstance(root, dict) or not isinstance(root.get("playground"), list):
            raise BotyardError("not a .wwf file: it has no 'playground' list")
        _refuse_misspelt([root, *root["playground"]])
        size = whole_number("playGroundSize", _number(root, "playGroundSize"), MIN_SIDE, MAX_SIDE)
        fields = _read_fields(root["playground"], size)
        gold = [place for place, field in fields.items() if field["hasGold"]]
        if len(gold) != 1:
            raise BotyardError(f"exactly one field must have hasGold, but {len(gold)} do")
        arrow = _flag(root, "agentHasArrow")
        return Cave(
            rows=size,
            columns=size,
            gold=gold[0],
            traps=tuple(place for place, field in fields.items() if field["hasTrap"]),
            wumpuses=tuple(p for p, field in fields.items() if field["movableType"] == "wumpus"),
            hunters=_read_hunters(fields, arrow),
            arrow=arrow,
        )
    except BotyardError as error:
        raise BotyardError(f"{source}: {error}") from None


def _refuse_misspelt(items: list[Any]) -> None:
    """A key that is absent has a default, so a misspelt one would change the cave unseen."""
    used = {key for item in items if isinstance(item, dict) for key in item}
    for key in sorted(used - KEYS):
        for meant in difflib.get_close_matches(key, KEYS, 1, cutoff=0.8):
            raise BotyardError(f"unknown key {brief(key)}; did you mean {meant!r}?")


def _number(item: dict[str, Any], key: str, default: int | None = None) -> Any:
    value = item.get(key, default)
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _flag(item: dict[str, Any], key: str, default: bool = False) -> bool:
    value = item.get(key, default)
    if not isinstance(value, bool):
        raise BotyardError(f"{key} must be true or false, not {brief(value)}")
    return value


def _read_fields(playground: list[Any], size: int) -> Fields:
    fields: Fields = {}
    for index, item in enumerate(playground):
        try:
            if not isinstance(item, dict):
                raise BotyardError(f"a field must be an object, not {brief(item)}")
            row, col = (whole_number(key, _number(item, key), 0, size - 1) for key in "xy")
            if (row, col) in fields:
                raise BotyardError(f"the field x={row}, y={col} is listed twice")
            fields[row, col] = _read_field(item)
        except BotyardError as error:
            raise BotyardError(f"playground[{index}]: {error}") from None
    return fields


def _read_field(item: dict[str, Any]) -> dict[str, Any]:
    field: dict[str, Any] = {k: _flag(item, k) for k in ("hasTrap", "hasGold", "isStartpoint")}
    for key in ("startAgentID", "agentId"):
        field[key] = whole_number(key, _number(item, key, 0), -(2**31), 2**31 - 1)
    field["movableType"] = item.get("movableType", "unknown")
    if field["movableType"] not in MOVABLES:
        raise unknown("movableType", field["movableType"], MOVABLES)
    if field["movableType"] == "agent":
        heading = 0 if item.get("agentHeading") == "unknown" else _number(item, "agentHeading", 0)
        field["agentHeading"] = whole_number("agentHeading", heading, 0, 3)
        field["agentHasGold"] = _flag(item, "agentHasGold")
        field["agentHasArrow"] = _flag(item, "agentHasArrow", default=True)
    return field


def _read_hunters(fields: Fields, arrow: bool) -> tuple[Hunter, ...]:
    """List the hunters in the order of their ids. A free start field gets a new hunter."""
    starts = {place: f["startAgentID"] for place, f in fields.items() if f["isStartpoint"]}
    homes = {owner: place for place, owner in starts.items()}
    found = []
    for place, field in fields.items():
        if field["movableType"] == "agent":
            number = field["agentId"]
            home = place if starts.get(place) == number else homes.get(number, place)
            has_shot = arrow and not field["agentHasArrow"]
            hunter = Hunter(place, field["agentHeading"], home, field["agentHasGold"], has_shot)
            found.append((number, place, hunter))
    owned = {hunter.home for _, _, hunter in found}
    for place, owner in starts.items():
        is_free = fields[place]["movableType"] == "unknown" and not fields[place]["hasTrap"]
        if is_free and place not in owned:
            found.append((owner, place, Hunter(place)))
    return tuple(hunter for _, _, hunter in sorted(found, key=lambda item: item[:2]))


def dump_wwf(cave: Cave) -> str:
    if cave.rows != cave.columns:
        raise BotyardError(f"a .wwf cave is square, but this one is {cave.rows} × {cave.columns}")
    traps, wumpuses = set(cave.traps), set(cave.wumpuses)
    fields: Fields = {}
    for row, col in product(range(cave.rows), repeat=2):
        beside = {(row - 1, col), (row, col - 1), (row + 1, col), (row, col + 1)}
        is_wumpus = (row, col) in wumpuses
        fields[row, col] = {
            "x": row,
            "y": col,
            "hasTrap": (row, col) in traps,
            "hasGold": (row, col) == cave.gold,
            "hasBreeze": not traps.isdisjoint(beside),
            "hasStench": not wumpuses.isdisjoint(beside),
            "isStartpoint": False,
            "startAgentID": 0,
            "movableType": "wumpus" if is_wumpus else "unknown",
            "agentHeading": "unknown",
            "agantId" if is_wumpus else "agentId": 0,  # the original's spelling
        }
    for number, hunter in enumerate(cave.hunters, 1):
        fields[hunter.home or hunter.place] |= {"isStartpoint": True, "startAgentID": number}
        fields[hunter.place] |= {
            "movableType": "agent",
            "agentId": number,
            "agentHeading": hunter.heading,
            "agentHasGold": hunter.has_gold,
            "agentHasArrow": cave.arrow and not hunter.has_shot,
        }
    root = {
        "playGroundSize": cave.rows,
        "wumpusCount": len(wumpuses),
        "trapCount": len(traps),
        "agentHasArrow": cave.arrow,
        "playground": list(fields.values()),
    }
    return json.dumps(root, indent=2, sort_keys=True) + "\n"
