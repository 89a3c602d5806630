"""From options and a stage to the arrays that kernels read. Impossible caves are refused here."""

import math
from types import SimpleNamespace
from typing import Any

import numpy as np

from ....errors import BotyardError
from ....stages import wumpus as stages
from ...core.records import Array, per_row, record, shared
from ...core.search import queue_of
from ..config import RULE_SETS, WumpusConfig
from ..geometry.grid import ahead, is_inside, things_beside
from ..geometry.padded import cell_count
from ..state import BY_CHANCE, HAZARDS, Cave, Game, Percept, Player, Rules, Thing
from .deduction import CLEAR_FIELDS
from .level import LARGEST_RANDOM, NO_START, SMALLEST_RANDOM, corner_start, mark_reachable, suits


def read_rules(config: WumpusConfig, stage: stages.Cave | None) -> Array:
    """Turn the options into a `Rules` record."""
    rules = record(
        Rules,
        **RULE_SETS[config.rules],
        is_solvable=config.solvable,
        needs_deduction=config.needs_deduction and stage is None,
        is_randomized=config.randomize,
        is_staged=stage is not None,
        is_shaped=config.reward == "shaped",
        has_arrow=(stage is None or stage.arrow) if config.arrow is None else config.arrow,
        trap_probability=config.trap_probability,
        hunters=config.hunters,
        wumpus_players=config.wumpus_players,
    )
    if stage is None:
        _require_room(config)
        if config.needs_deduction:
            _require_deducible(config)
        rules["height"] = rules["width"] = LARGEST_RANDOM if config.randomize else config.size
        rules["traps"] = BY_CHANCE if config.traps is None else config.traps
        rules["wumpuses"] = config.wumpuses
    else:
        _require_wumpuses(config, len(stage.wumpuses))
        rules["height"], rules["width"] = stage.rows, stage.columns
        if len(stage.hunters) < config.hunters:  # a cave whose gold is shut in plays as it is
            rules["is_solvable"] &= _count_starts(stage, _placed(stage, rules), Thing.REACHED) > 0
        rules["traps"], rules["wumpuses"] = len(stage.traps), len(stage.wumpuses)
        things = [stage.gold, *stage.traps, *stage.wumpuses]
        rules["things_overlap"] |= len(set(things)) < len(things)
    return rules


def blueprint(rules: Array, stage: stages.Cave | None) -> Game:
    """Declare the arrays of one game."""
    height, width = int(rules["height"]), int(rules["width"])
    seats, cells = int(rules["hunters"] + rules["wumpus_players"]), cell_count(height, width)
    return Game(
        rules=shared(rules),
        cave=per_row(Cave),
        players=per_row(Player, seats),
        fields=per_row(np.uint8, height, width),
        notes=per_row(np.uint8, seats, cells),
        distances=per_row(np.uint16, seats, cells),
        queue=queue_of(height * width),
        staged_fields=shared(_staged_fields(stage, rules) if stage else np.zeros((1, 1), np.uint8)),
        staged_hunters=shared(_staged_hunters(stage.hunters if stage else (), rules)),
    )


def _bounds(height: int, width: int) -> Any:
    """A stand-in for a `Cave` record, for calling kernels as plain Python."""
    return SimpleNamespace(height=height, width=width)


def _require_wumpuses(config: WumpusConfig, wumpuses: int) -> None:
    if config.wumpus_players > wumpuses:
        raise BotyardError(
            f"wumpus_players={config.wumpus_players} needs as many wumpuses, "
            f"but the cave may have only {wumpuses}"
        )


def _require_room(config: WumpusConfig) -> None:
    """Refuse counts that do not fit even with the hunters in a corner, beside the gold."""
    size, traps, wumpuses = config.size, config.traps or 0, config.wumpuses
    if config.randomize:
        size, traps, wumpuses = SMALLEST_RANDOM, SMALLEST_RANDOM**2 // 4, SMALLEST_RANDOM
    _require_wumpuses(config, wumpuses)
    if config.hunters >= size**2:
        raise BotyardError(f"a cave of size {size} has room for {size**2 - 1} hunters at most")
    cave, overlaps = _bounds(size, size), RULE_SETS[config.rules].get("things_overlap", False)
    clear = {corner_start(cave, seat) for seat in range(config.hunters)}
    if config.solvable or not overlaps:
        clear |= {ahead(*start, heading) for start in clear for heading in range(4)}
    room = size**2 - sum(is_inside(cave, *place) for place in clear)
    if (max(traps, wumpuses) if overlaps else traps + wumpuses) > room:
        raise BotyardError(
            f"traps={traps} and wumpuses={wumpuses} do not fit: beside hunters={config.hunters}, "
            f"a cave of size {size} has room for {room} {'of each' if overlaps else 'in all'}"
        )


def _require_deducible(config: WumpusConfig) -> None:
    """Refuse options under which no cave might call for deduction."""
    traps = math.ceil(config.trap_probability) if config.traps is None else config.traps
    wumpuses, room = config.wumpuses, config.size**2 - CLEAR_FIELDS
    if config.hunters > 1 or config.wumpus_players:
        raise BotyardError("needs_deduction is for one hunter, among wumpuses that stand still")
    if not config.randomize and (min(traps, wumpuses) == 0 or traps + wumpuses > room):
        raise BotyardError(
            f"needs_deduction takes a trap, a wumpus and {CLEAR_FIELDS} fields with neither; "
            "change size, traps or wumpuses, or set needs_deduction=False"
        )


def _staged_hunters(staged: tuple[stages.Hunter, ...], rules: Array) -> Array:
    hunters = np.zeros(int(rules["hunters"]), Player.dtype)
    for seat, hunter in enumerate(staged[: len(hunters)]):
        (row, col), (home_row, home_col) = hunter.place, hunter.home or hunter.place
        hunters[seat] = record(
            Player,
            is_playing=True,
            row=row,
            col=col,
            home_row=home_row,
            home_col=home_col,
            heading=hunter.heading,
            has_arrow=rules["has_arrow"] and not hunter.has_shot,
            has_gold=hunter.has_gold,
            outcome=Percept.NOTHING,
        )
    return hunters


def _staged_fields(stage: stages.Cave, rules: Array) -> Array:
    """Lay a stage out, and refuse it if it has too few starts for the hunters that it lacks."""
    fields, is_solvable = _placed(stage, rules), bool(rules["is_solvable"])
    if (missing := int(rules["hunters"]) - len(stage.hunters)) > 0:
        starts = _count_starts(stage, fields, Thing.REACHED if is_solvable else 0)
        if starts < missing:
            raise BotyardError(
                f"the stage lacks {missing} of the hunters, and has only {starts} fields for them: "
                "a start is free and has no draught or stench"
                + ", and leads to the gold unless solvable is false"
                * is_solvable
            )
    return fields


def _placed(stage: stages.Cave, rules: Array) -> Array:
    fields = np.zeros((stage.rows, stage.columns), np.uint8)
    hunters = stage.hunters[: int(rules["hunters"])]
    for thing, places in (
        (Thing.TRAP, stage.traps),
        (Thing.WUMPUS, stage.wumpuses),
        (Thing.GOLD, [stage.gold]),
        (Thing.HUNTER, [hunter.place for hunter in hunters]),
        (Thing.RESERVED, [hunter.home for hunter in hunters if hunter.home]),
    ):
        for place in places:
            fields[place] |= thing.value
    return fields


def _count_starts(stage: stages.Cave, fields: Array, wanted: int) -> int:
    """Count the starts for the hunters that a stage does not place.

    This also marks the fields that lead to the gold, which is where those hunters will spawn.
    """
    cave = _bounds(stage.rows, stage.columns)
    queue = queue_of(fields.size)
    mark_reachable(cave, fields, np.zeros(queue.shape, queue.dtype), *stage.gold)
    free = [at for at, things in np.ndenumerate(fields) if suits(int(things), NO_START, wanted)]
    return sum(not things_beside(cave, fields, row, col) & HAZARDS for row, col in free)
