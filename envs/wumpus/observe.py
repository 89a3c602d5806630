"""What a seat observes. Nothing here reads a field that the seat has not sensed."""

from typing import Any

import numpy as np

from ..core.jit import inline_kernel, kernel
from ..core.layout import Field, Layout
from ..core.records import Array
from .geometry.grid import turned
from .rules import is_home, is_on_gold
from .sensors.window import SIDE, UNPACKED, copy_window, mark, senses_hunter
from .state import Game, Heading, Note, Percept, Player

PERCEPTS = max(Percept) + 1
# A field of the overview. Its flags for trap, wumpus, gold and hunter are written as one word.
OVERVIEW_FIELD = np.dtype([("wall", np.uint8), ("things", np.uint32)])
OVERVIEW_FIELD_BYTES = OVERVIEW_FIELD.itemsize
THING_FLAGS = UNPACKED.view(np.uint32)[::2].copy()

FLAGS = ("given_arrow", "is_wumpus", "has_arrow", "has_gold", "at_home", "at_gold")


def percepts_layout(height: int, width: int) -> Layout:
    return Layout(np.uint8, **_percept_fields(height, width))


def memory_layout(height: int, width: int) -> Layout:
    channels = ", ".join(note.name.lower() for note in Note)
    return Layout(
        np.uint8,
        **_percept_fields(height, width),
        has_arrow=Field("It still has its arrow."),
        has_gold=Field("It carries gold."),
        at_home=Field("It stands on its start field."),
        way_home=Field("Ahead, left, behind, right: the shortest ways over visited fields.", (4,)),
        at_gold=Field("It stands on gold and carries none."),
        window=Field(f"Its notes, with it in the middle facing up: {channels}.", (SIDE, SIDE, 8)),
    )


def _percept_fields(height: int, width: int) -> dict[str, Field]:
    return {
        "percepts": Field("A flag for each perception, by its number.", (PERCEPTS,)),
        "heading": Field("Up, left, down, right: one is set.", (4,)),
        "row": Field("The simulator's `x`.", high=height - 1),
        "col": Field("The simulator's `y`.", high=width - 1),
        "last_row": Field("The cave's height less one.", high=height - 1),
        "last_col": Field("The cave's width less one.", high=width - 1),
        "given_arrow": Field("It was given an arrow at the start."),
        "is_wumpus": Field("This seat is a wumpus."),
    }


def in_plain_terms(fields: dict[str, Any], glitters_from_afar: bool) -> dict[str, Any]:
    """Give each perception a name, the heading as a `Heading`, and flags as booleans.

    The textbook's words are names too. Its glitter is on the gold's own field, unlike NanoBot's.
    """
    if "percepts" not in fields:
        return fields
    plain = {Percept(n).name.lower(): bool(flag) for n, flag in enumerate(fields["percepts"])}
    plain |= {name: bool(value) if name in FLAGS else value for name, value in fields.items()}
    del plain["percepts"]
    plain |= {"breeze": plain["drafty"], "stench": plain["stinky"]}
    if not glitters_from_afar:
        plain["glitter"] = plain["shiny"]
    return plain | {"heading": Heading(fields["heading"].index(1))}


def overview_layout(height: int, width: int, seats: int) -> Layout:
    player_high = [height - 1, width - 1, 3, 1, 1, 1]
    return Layout(
        np.uint8,
        fields=Field("Wall, trap, wumpus, gold, hunter.", (height, width, 5)),
        players=Field("Row, column, heading, playing, arrow, gold.", (seats, 6), high=player_high),
    )


# No field's place depends on the cave's size, and `percepts` is the head of `memory`.
AT = memory_layout(2, 2).starts()
PERCEPTS_SIZE, MEMORY_SIZE = percepts_layout(2, 2).size, memory_layout(2, 2).size


@inline_kernel
def observe_percepts(game: Game, seat: int, obs: Array) -> None:
    """Write what the simulator would send: the perceptions, the pose and the cave's size."""
    player = game.players[seat]
    outcome, facing = player.outcome, player.heading
    for percept in range(PERCEPTS):
        obs[AT.percepts + percept] = outcome == percept
    obs[AT.percepts + Percept.YOUR_TURN] = player.is_playing and not player.has_moved
    obs[AT.percepts + Percept.DRAFTY] = player.scents & Note.DRAFTY != 0
    obs[AT.percepts + Percept.STINKY] = player.scents & Note.STINKY != 0
    obs[AT.percepts + Percept.SHINY] = player.scents & Note.SHINY != 0
    obs[AT.percepts + Percept.GLITTER] = player.scents & Note.GLITTER != 0
    for heading in range(4):
        obs[AT.heading + heading] = facing == heading
    obs[AT.row], obs[AT.col] = player.row, player.col
    obs[AT.last_row], obs[AT.last_col] = game.cave.height - 1, game.cave.width - 1
    obs[AT.given_arrow] = game.cave.has_arrow and not player.is_wumpus
    obs[AT.is_wumpus] = player.is_wumpus


@inline_kernel
def observe_memory(game: Game, seat: int, obs: Array) -> None:
    """Write the percepts, and then the inventory, the way home and the window of notes."""
    observe_percepts(game, seat, obs)
    player = game.players[seat]
    obs[AT.has_arrow], obs[AT.has_gold] = player.has_arrow, player.has_gold
    obs[AT.at_home] = is_home(player)
    obs[AT.at_gold] = is_on_gold(player) and not player.has_gold
    for turn in range(4):
        obs[AT.way_home + turn] = player.leads_home[turned(player.heading, turn)]
    copy_window(game, seat, obs[AT.window :])
    if player.is_wumpus and player.is_playing:
        sense_hunters(game, player, obs[AT.window :])


@kernel
def sense_hunters(game: Game, wumpus: Player, window: Array) -> None:
    """Mark the hunters near a wumpus."""
    for hunter in game.players[: game.rules.hunters]:
        if senses_hunter(wumpus, hunter):
            mark(window, hunter.row - wumpus.row, hunter.col - wumpus.col, Note.HUNTER)


@kernel
def observe_everything(game: Game, seat: int, obs: Array) -> None:
    """Write the whole cave, for a central critic, in the order of `overview_layout`."""
    fields, height, width = game.fields, game.rules.height, game.rules.width
    at = height * width * OVERVIEW_FIELD_BYTES
    shown = obs[:at].view(OVERVIEW_FIELD)
    obs[:at] = 0
    for index, things in enumerate(fields.flat):
        shown[np.uint64(index)]["things"] = THING_FLAGS[things]
    if game.cave.height < height or game.cave.width < width:
        for row in range(height):
            for col in range(game.cave.width if row < game.cave.height else 0, width):
                shown[row * width + col]["wall"] = 1
    for player in game.players:
        for value in (player.row, player.col, player.heading):
            obs[at] = value
            at += 1
        for flag in (player.is_playing, player.has_arrow, player.has_gold):
            obs[at] = flag
            at += 1
