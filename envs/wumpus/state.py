"""The state of one cave, and the names of its actions, headings and perceptions."""

from enum import IntEnum
from typing import Annotated, NamedTuple

import numpy as np

from ..core.jit import kernel
from ..core.records import Array, Byte, Int32, Record, Table


class Action(IntEnum):
    """A hunter's actions, with the simulator's numbers."""

    MOVE = 0
    TURN_LEFT = 1
    TURN_RIGHT = 2
    SHOOT = 3
    PICK_UP_GOLD = 4
    LEAVE = 5


class Heading(IntEnum):
    """The way that a hunter faces. A wumpus's action is the heading that it steps in."""

    UP = 0
    LEFT = 1
    DOWN = 2
    RIGHT = 3


class Percept(IntEnum):
    """What a player can perceive. 0 to 12 are the simulator's numbers; NanoBot adds glitter."""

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
    """What is on a field. These are flags, so a field can hold several."""

    TRAP = 1
    WUMPUS = 2
    GOLD = 4
    HUNTER = 8
    CARCASS = 16
    RESERVED = 32  # while generating: put nothing more here
    REACHED = 64  # while generating: a safe path leads here
    ANSWERED = 128  # on wheels: the robot has been told the scents here


class Note(IntEnum):
    """What a player has noted about a field: flags, in the order of the window's channels."""

    WALL = 1
    VISITED = 2
    DRAFTY = 4
    STINKY = 8
    SHINY = 16
    GLITTER = 32
    ARROW = 64  # its own arrow flew through
    HUNTER = 128  # only a wumpus senses this


HAZARDS = Thing.TRAP | Thing.WUMPUS
BY_CHANCE = -1  # as the count of traps: each field has a chance of one
SIGHT = 3  # the window reaches this far from its centre


class Rules(Record):
    """The options, as kernels read them. Every player may know all of this."""

    gold_stays: bool
    gold_glitters: bool
    arrow_is_short: bool  # it reaches only the next field
    may_leave_without_gold: bool
    dead_wumpus_stinks: bool
    starts_in_corner: bool
    starts_facing_right: bool
    things_overlap: bool
    is_solvable: bool
    needs_deduction: bool
    is_randomized: bool
    is_staged: bool
    is_shaped: bool
    has_arrow: bool
    height: Int32  # with `is_randomized`, the largest
    width: Int32
    traps: Int32  # or BY_CHANCE
    trap_probability: float
    wumpuses: Int32
    hunters: Int32
    wumpus_players: Int32


class Cave(Record):
    """This episode's cave. What is in it is in `Game.fields`."""

    height: Int32
    width: Int32
    has_arrow: bool
    hunters_left: Int32


class Player(Record):
    """A hunter or a played wumpus. Hunters have the first seats, and wumpuses the rest."""

    is_wumpus: bool
    is_playing: bool
    is_dead: bool
    has_moved: bool  # in this round
    has_unnoted_scents: bool
    has_arrow: bool
    has_gold: bool
    has_shot: bool
    scents: Byte  # the Note flags that it senses where it stands
    leads_home: Annotated[Array, (np.uint8, 4)]  # by heading: is that step closer to home?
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
    """All the state of one game. Its grids have the size of the largest cave possible."""

    rules: Rules
    cave: Cave
    players: Table[Player]
    fields: Array  # (row, col) -> Thing flags
    notes: Array  # (seat, cell) -> Note flags
    distances: Array  # (seat, cell) -> the moves home over visited fields
    queue: Array  # for searches
    staged_fields: Array
    staged_hunters: Table[Player]  # one for each hunter seat; those with a place are `is_playing`


@kernel
def remove(fields: Array, row: int, col: int, thing: int) -> None:
    """Take a thing off a field, and leave whatever else is there."""
    fields[row, col] &= 0xFF ^ thing
