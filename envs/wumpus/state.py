"""The state of one cave, and the names of its actions, headings and perceptions."""

from enum import IntEnum
from typing import NamedTuple

from ..core.jit import kernel
from ..core.records import Array, Byte, Int32, Record, Table


class Action(IntEnum):
    MOVE = 0
    TURN_LEFT = 1
    TURN_RIGHT = 2
    SHOOT = 3
    PICK_UP_GOLD = 4
    LEAVE = 5


class Heading(IntEnum):
    """These are also a wumpus's actions."""

    UP = 0
    LEFT = 1
    DOWN = 2
    RIGHT = 3


class Percept(IntEnum):
    """0 to 12 are the simulator's. NanoBot adds glitter."""

    NOTHING = -1
    BUMP = 0
    SCREAM = 1
    SILENCE = 2
    GOLD_FOUND = 3
    EXITED = 4
    NOT_ALLOWED = 5
    DRAFTY = 6
    STINKY = 7
    SHINY = 8
    DEAD = 9
    OTHER_AGENT = 10
    KILLED_AGENT = 11
    YOUR_TURN = 12
    GLITTER = 13


class Thing(IntEnum):
    """What is on a field, a bit each."""

    TRAP = 1
    WUMPUS = 2
    GOLD = 4
    HUNTER = 8
    CARCASS = 16
    RESERVED = 32  # while generating: put nothing more here
    REACHED = 64  # while generating: a safe path leads here


class Note(IntEnum):
    """What a player has noted about a field, a bit each, in the order of the window's channels."""

    WALL = 1
    VISITED = 2
    DRAFTY = 4
    STINKY = 8
    SHINY = 16
    GLITTER = 32
    ARROW = 64  # its own arrow flew through
    HUNTER = 128  # only a wumpus senses this


HAZARDS = Thing.TRAP | Thing.WUMPUS
SIGHT = 3  # the window reaches this far from its centre


class Rules(Record):
    """The options, as kernels read them. Every player may know all of this."""

    gold_stays: bool
    gold_glitters: bool
    may_leave_without_gold: bool
    dead_wumpus_stinks: bool
    starts_in_corner: bool
    starts_facing_right: bool
    things_overlap: bool
    is_solvable: bool
    is_randomized: bool
    is_staged: bool
    is_shaped: bool
    has_arrow: bool
    height: Int32  # with `is_randomized`, the largest
    width: Int32
    traps: Int32  # -1 where each field has a chance of one
    trap_probability: float
    wumpuses: Int32
    hunters: Int32
    wumpus_players: Int32


class Cave(Record):
    height: Int32
    width: Int32
    has_arrow: bool
    hunters_left: Int32


class Player(Record):
    """Hunters have the first seats, and wumpuses the rest."""

    is_wumpus: bool
    is_playing: bool
    is_dead: bool
    has_moved: bool  # in this round
    has_news: bool  # its scents may differ from its notes
    has_arrow: bool
    has_gold: bool
    has_shot: bool
    scents: Byte  # the Note bits that it senses where it stands
    ways_home: Byte  # a bit for each heading that leads closer
    row: Int32
    col: Int32
    heading: Int32
    home_row: Int32
    home_col: Int32
    action: Int32
    outcome: Int32  # the percept that answered its last action
    kills: Int32
    fields_found: Int32
    actions_taken: int


class Game(NamedTuple):
    """One row of a batch. Grids have the largest cave's size."""

    rules: Rules
    cave: Cave
    players: Table[Player]
    fields: Array  # (row, col) -> Thing bits
    notes: Array  # (seat, spot) -> Note bits
    closeness: Array  # (seat, spot) -> AT_HOME less the moves home over visited fields, or 0
    queue: Array  # scratch for searches, with a place to spare
    staged_fields: Array
    staged_hunters: Table[Player]  # one for each hunter seat; those with a place are `is_playing`


@kernel
def ahead(row: int, col: int, heading: int) -> tuple[int, int]:
    """The next field in a direction. Rows count from the top."""
    return (
        row + (heading == Heading.DOWN) - (heading == Heading.UP),
        col + (heading == Heading.RIGHT) - (heading == Heading.LEFT),
    )


@kernel
def is_inside(cave: Cave, row: int, col: int) -> bool:
    return (row >= 0) & (row < cave.height) & (col >= 0) & (col < cave.width)


@kernel
def neighbour(cave: Cave, row: int, col: int, heading: int) -> tuple[int, int]:
    """Like `ahead`, but where the cave ends, the field itself stands in."""
    row, col = ahead(row, col, heading)
    return max(min(row, cave.height - 1), 0), max(min(col, cave.width - 1), 0)


@kernel
def is_home(player: Player) -> bool:
    return (player.row == player.home_row) & (player.col == player.home_col)


@kernel
def things_beside(cave: Cave, fields: Array, row: int, col: int) -> int:
    """Everything on the four neighbouring fields."""
    things = 0
    for heading in range(4):
        beside = neighbour(cave, row, col, heading)
        things |= int(fields[beside]) * (beside != (row, col))
    return things


@kernel
def remove(fields: Array, row: int, col: int, thing: int) -> None:
    fields[row, col] &= 0xFF ^ thing
