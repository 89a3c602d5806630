"""The `pixels` observation: a player's window of notes as a picture, above a strip of signs.

Every field and every sign is a tile of 8 × 8 pixels. All tiles are painted once, here, and a
kernel copies them into the picture, a row of a tile being three 64-bit words.
"""

import numpy as np

from ...core.jit import inline_kernel, kernel
from ...core.layout import ImageLayout
from ...core.records import Array
from ..geometry.grid import RIGHT, turned
from ..geometry.padded import cell_of, stride
from ..rules import is_home
from ..state import SIGHT, Game, Note, Percept
from .window import SIDE, senses_hunter

TILE_PX = 8
WORDS = TILE_PX * 3 // 8  # in one row of a tile
LAYOUT = ImageLayout(
    "Its notes, with it in the middle facing up. Below: arrow, gold, at home, the way home, "
    "its heading, the answer to its last action, and whether it is a wumpus.",
    ((SIDE + 1) * TILE_PX, SIDE * TILE_PX, 3),
)

UNKNOWN, WHITE, RED, YELLOW = (40, 42, 54), (255, 255, 255), (230, 50, 70), (255, 205, 30)
BLUE, GREEN, PURPLE, TEAL = (40, 120, 255), (40, 190, 40), (170, 80, 230), (0, 220, 220)

# Where each note is painted on its field, and in what colour. Later ones cover earlier ones.
MARKS = {
    Note.VISITED: (np.s_[:7, :7], (176, 166, 146)),
    Note.WALL: (np.s_[:, :], (104, 72, 52)),
    Note.DRAFTY: (np.s_[:3, :3], BLUE),
    Note.STINKY: (np.s_[:3, 4:7], GREEN),
    Note.GLITTER: (np.s_[4:7, :3], (255, 130, 0)),
    Note.SHINY: (np.s_[4:7, 4:7], YELLOW),
    Note.ARROW: (np.s_[3, :7], RED),
    Note.HUNTER: (np.s_[2:5, 2:5], TEAL),
}
SIDES = (np.s_[:2, 2:5], np.s_[2:5, :2], np.s_[5:7, 2:5], np.s_[2:5, 5:7])  # from up, leftwards
ANSWERS = {
    Percept.BUMP: (104, 72, 52),
    Percept.SCREAM: GREEN,
    Percept.SILENCE: BLUE,
    Percept.GOLD_FOUND: YELLOW,
    Percept.EXITED: WHITE,
    Percept.NOT_ALLOWED: (120, 120, 120),
    Percept.DEAD: RED,
    Percept.OTHER_AGENT: TEAL,
    Percept.KILLED_AGENT: PURPLE,
}


def _as_words(tiles: Array) -> Array:
    return tiles.reshape(len(tiles), TILE_PX, -1).view(np.uint64)


def _flag_tiles(marks: list[tuple[object, tuple[int, int, int]]], flags: list[int]) -> Array:
    """Paint a tile for each sum of some flags."""
    tiles = np.zeros((sum(flags) + 1, TILE_PX, TILE_PX, 3), np.uint8)
    for flag, (area, colour) in zip(flags, marks):
        is_painted = np.zeros((TILE_PX, TILE_PX), bool)
        is_painted[area] = True  # type: ignore[call-overload]
        tiles[(np.arange(len(tiles)) & flag != 0)[:, None, None] & is_painted] = colour
    return tiles


def _lamps(colours: list[tuple[int, int, int]]) -> Array:
    tiles = np.zeros((len(colours), TILE_PX, TILE_PX, 3), np.uint8)
    tiles[:, 1:7, 1:7] = np.array(colours)[:, None, None]
    return _as_words(tiles)


SELF = 256  # added to the notes of the player's own field
_fields = _flag_tiles([*MARKS.values(), (np.s_[2:5, 3], WHITE)], [*map(int, MARKS), SELF])
_fields[(_fields == 0).all(axis=-1)] = UNKNOWN
FIELD_TILES = _as_words(_fields)
#: For each set of directions, as flags from up, leftwards.
POINTER_TILES = _as_words(_flag_tiles([(side, WHITE) for side in SIDES], [1, 2, 4, 8]))
OFF, ARROW_LAMP, GOLD_LAMP, HOME_LAMP, WUMPUS_LAMP = range(5)
LAMP_TILES = _lamps([(0, 0, 0), RED, YELLOW, TEAL, PURPLE])
ANSWER_TILES = _lamps([ANSWERS.get(percept, (0, 0, 0)) for percept in Percept])


@inline_kernel
def observe_pixels(game: Game, seat: int, obs: Array) -> None:
    """Draw the window of notes, and the signs below it."""
    rules, player, words = game.rules, game.players[seat], obs.view(np.uint64)
    here, notes = cell_of(rules, player.row, player.col), game.notes[seat]
    forward, right = stride(rules, player.heading), stride(rules, turned(player.heading, RIGHT))
    for row in range(SIDE):
        for col in range(SIDE):
            noted = int(notes[here + (SIGHT - row) * forward + (col - SIGHT) * right])
            put_tile(words, row, col, FIELD_TILES[noted + (SELF if row == col == SIGHT else 0)])
    for hunter in game.players[: rules.hunters]:
        if senses_hunter(player, hunter):
            noted = notes[cell_of(rules, hunter.row, hunter.col)] | Note.HUNTER
            row, col = SIGHT + hunter.row - player.row, SIGHT + hunter.col - player.col
            put_tile(words, row, col, FIELD_TILES[noted])
    ways_home = 0
    for turn in range(4):
        ways_home += int(player.leads_home[turned(player.heading, turn)]) << turn
    put_tile(words, SIDE, 0, LAMP_TILES[ARROW_LAMP if player.has_arrow else OFF])
    put_tile(words, SIDE, 1, LAMP_TILES[GOLD_LAMP if player.has_gold else OFF])
    put_tile(words, SIDE, 2, LAMP_TILES[HOME_LAMP if is_home(player) else OFF])
    put_tile(words, SIDE, 3, POINTER_TILES[ways_home])
    put_tile(words, SIDE, 4, POINTER_TILES[1 << player.heading])
    put_tile(words, SIDE, 5, ANSWER_TILES[player.outcome - Percept.NOTHING.value])
    put_tile(words, SIDE, 6, LAMP_TILES[WUMPUS_LAMP if player.is_wumpus else OFF])


@kernel
def put_tile(words: Array, row: int, col: int, tile: Array) -> None:
    for y in range(TILE_PX):
        first = ((row * TILE_PX + y) * SIDE + col) * WORDS
        for word in range(WORDS):
            words[np.uint64(first + word)] = tile[y, word]
