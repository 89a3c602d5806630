"""What NanoBot remembers from step to step.

It numbers the fields as cells, row by row, with a rim of wall around the cave.
"""

from enum import IntEnum
from typing import Annotated, NamedTuple

import numpy as np

from ...envs.core.jit import kernel
from ...envs.core.records import Array, Byte, Int32, Record, Table, record
from ...envs.wumpus.state import BY_CHANCE, HAZARDS, Thing
from .wumpus_hunt import Roaming

THINGS = TRAP, WUMPUS, GOLD = Thing.TRAP.value, Thing.WUMPUS.value, Thing.GOLD.value
NOWHERE = 0  # a cell in the rim
MAX_SUSPECTS = 12

# The chance of getting the gold out after surviving a gamble, where no path to the gold is
# promised. It is tuned on the textbook cave.
WIN_CHANCE = 0.35
# With `randomize` the counts are secret. These are the mean shares of fields.
RANDOM_TRAP_SHARE, RANDOM_WUMPUS_SHARE = 0.13, 0.05


class Reason(IntEnum):
    """Why a thing cannot be on a field."""

    NONE = 0
    NO_SCENT = 1  # deduction 1
    SCENT_ELSEWHERE = 2  # deduction 2
    FIELD_TAKEN = 3  # deduction 3 found something else there
    VISITED = 4
    ARROW = 5
    NONE_LEFT = 6
    COUNTING = 7


class Goal(IntEnum):
    THINK = 0  # something has changed, so a new goal is due
    EXPLORE = 1
    SHOOT = 2
    GAMBLE = 3
    GO_HOME = 4
    WAIT = 5


class Priors(Record):
    """What it knows before it enters: the rules and the counts, never the level."""

    gambles: bool
    gold_glitters: bool
    arrow_is_short: bool
    may_leave_without_gold: bool
    dead_wumpus_stinks: bool
    wumpuses_move: bool
    one_thing_a_field: bool
    gold_is_reachable: bool
    way_may_need_arrow: bool  # in a stored cave, the way to the gold may lie through a wumpus
    traps: Int32  # -1 if unknown
    wumpuses: Int32  # -1 if unknown
    trap_share: float  # stands in for an unknown count
    wumpus_share: float
    win_chance: float  # the chance of getting the gold out, after surviving a gamble


def priors_of(caves: Array, gambles: bool) -> Array:
    """Find what holds in every cave that it may meet. `caves` has a `Rules` record for each."""
    is_secret, area = caves["is_randomized"].any(), caves["height"] * caves["width"]
    is_alone = (caves["hunters"] == 1).all() and not caves["wumpus_players"].any()
    is_reachable = caves["is_solvable"].all()

    def count(name: str) -> int:
        return -1 if is_secret or np.ptp(caves[name]) else int(caves[name][0])

    by_chance = caves["traps"] == BY_CHANCE
    trap_share = np.where(by_chance, caves["trap_probability"], caves["traps"] / area).mean()
    return record(
        Priors,
        gambles=gambles,
        gold_glitters=caves["gold_glitters"].all(),
        arrow_is_short=caves["arrow_is_short"].any(),
        may_leave_without_gold=caves["may_leave_without_gold"].all(),
        dead_wumpus_stinks=caves["dead_wumpus_stinks"].any(),
        wumpuses_move=caves["wumpus_players"].any(),
        # Others move and kill wumpuses unseen, so with company no scent proves where one is.
        one_thing_a_field=is_alone and not caves["things_overlap"].any(),
        gold_is_reachable=is_reachable,
        way_may_need_arrow=caves["is_staged"].any(),
        win_chance=1.0 if is_reachable else WIN_CHANCE,
        traps=count("traps"),
        wumpuses=count("wumpuses") if is_alone else -1,
        trap_share=RANDOM_TRAP_SHARE if is_secret else trap_share,
        wumpus_share=RANDOM_WUMPUS_SHARE if is_secret else (caves["wumpuses"] / area).mean(),
    )


class Belief(Record):
    """What it believes of one field. `maybe`, `sure`, `scents` and `clues` are `Thing` flags."""

    is_wall: bool
    is_visited: bool
    is_stale: bool  # its stench may have gone, so it is worth another visit
    is_listed: bool  # in `Memory.clues`
    may_hold_carcass: bool
    was_shot_at: bool
    is_assessed: bool  # `bayes` has worked out the risks
    maybe: Byte
    sure: Byte
    scents: Byte  # whose scent was received here
    clues: Byte  # the scents that prove a source beside it
    reasons: Annotated[Array, (np.uint8, 3)]  # for each of THINGS
    risk: Annotated[float, np.float32]  # the chance of death
    trap_risk: Annotated[float, np.float32]
    # Scratch for searches. Each is valid only while its stamp is the search's own.
    survey_stamp: Int32
    route_stamp: Int32
    risk_stamp: Int32
    distance: Int32
    costs: Annotated[Array, (np.int32, 4)]  # actions to the target, by heading


class Status(Record):
    """Where NanoBot is, what it carries and what it is doing. Its places are cells."""

    has_started: bool
    has_arrow: bool
    has_gold: bool
    is_alarmed: bool  # a stench has just appeared, where wumpuses move
    height: Int32
    width: Int32
    here: Int32
    heading: Int32
    home: Int32
    gold: Int32  # once it is known
    goal: Int32
    target: Int32
    wumpuses: Int32  # alive, or -1 if unknown
    clue_count: Int32
    blocked: Int32  # where another hunter stood in the way
    patience: Int32  # rounds until that field is tried again
    pause: Int32  # rounds to let the other hunter go first
    survey_stamp: Int32
    route_stamp: Int32
    risk_stamp: Int32
    roaming: Roaming  # for a wumpus's seat


class Suspects(Record):
    """The working space of `risk.py`, which explains suspects and guesses."""

    count: Int32
    constraint_count: Int32
    cells: Annotated[Array, (np.int32, MAX_SUSPECTS)]
    trap_bits: int  # the suspects that are traps
    wumpus_bits: int
    constraints: Annotated[Array, (np.int64, 4 * MAX_SUSPECTS)]  # one set for each scent
    unplaced: Annotated[Array, (np.int64, 2)]  # traps and wumpuses not yet found
    open_fields: Annotated[Array, (np.int64, 2)]  # and the fields that may hold them
    ways: Annotated[Array, (np.float64, (2, MAX_SUSPECTS + 1))]


class Memory(NamedTuple):
    """All that one seat remembers."""

    priors: Priors
    status: Status
    suspects: Suspects
    beliefs: Table[Belief]
    clues: Array  # the cells where a scent was received
    frontier: Array
    queue: Array


@kernel
def cell_of(status: Status, row: int, col: int) -> int:
    return (row + 1) * (status.width + 2) + col + 1


@kernel
def place_of(status: Status, cell: int) -> tuple[int, int]:
    """Undo `cell_of`."""
    row, col = divmod(cell, status.width + 2)
    return row - 1, col - 1


@kernel
def cell_count(status: Status) -> int:
    return (status.height + 2) * (status.width + 2)


@kernel
def neighbours(status: Status, cell: int) -> tuple[int, int, int, int]:
    """The four cells beside one, by heading: up, left, down, right."""
    return cell - (status.width + 2), cell - 1, cell + (status.width + 2), cell + 1


@kernel
def is_safe(belief: Belief) -> bool:
    return not belief.is_wall and not belief.maybe & HAZARDS


@kernel
def in_doubt(belief: Belief) -> int:
    """The things that may be on a field, but are not known to be."""
    return belief.maybe ^ belief.sure


@kernel
def rule_out(belief: Belief, thing: int, reason: Reason) -> bool:
    """Note that a thing is not on a field, and why. Return whether that was unknown before."""
    if not belief.maybe & thing:
        return False
    belief.maybe &= 0xFF ^ thing
    belief.sure &= belief.maybe
    belief.reasons[thing // 2] = reason.value  # the flags 1, 2 and 4 have the slots 0, 1 and 2
    return True
