"""The square of its notes that a player observes, with itself in the middle, facing up.

Each field of a window is eight bytes, one for each `Note`. Copying the window is most of a step's
work, so this module handles a field as one 64-bit word.
"""

import numpy as np

from ...core.jit import inline_kernel, kernel
from ...core.records import Array
from ..geometry.grid import RIGHT, turned
from ..geometry.padded import cell_of, stride
from ..state import SIGHT, Game, Note, Player

SIDE = 2 * SIGHT + 1
SMELL = 2  # a wumpus senses hunters this many moves away

# For each byte of notes, the word that holds its eight flags as eight bytes.
UNPACKED = np.unpackbits(np.arange(256, dtype=np.uint8), bitorder="little").view(np.uint64)


@inline_kernel
def copy_window(game: Game, seat: int, window: Array) -> None:
    rules, player, notes = game.rules, game.players[seat], game.notes[seat]
    here, words = cell_of(rules, player.row, player.col), window.view(np.uint64)
    forward, right = stride(rules, player.heading), stride(rules, turned(player.heading, RIGHT))
    for row in range(SIDE):
        leftmost = here + (SIGHT - row) * forward - SIGHT * right
        for col in range(SIDE):
            # An unsigned index spares Numba's test for a negative one.
            words[row * SIDE + col] = UNPACKED[notes[np.uint64(leftmost + col * right)]]


@kernel
def senses_hunter(player: Player, hunter: Player) -> bool:
    """Only a wumpus senses hunters. It always faces up, so its window is not turned."""
    moves = abs(hunter.row - player.row) + abs(hunter.col - player.col)
    return player.is_wumpus and player.is_playing and hunter.is_playing and moves <= SMELL


@kernel
def mark(window: Array, down: int, across: int, note: Note) -> None:
    """Set one flag of a window, counting fields from its centre."""
    window.view(np.uint64)[(SIGHT + down) * SIDE + SIGHT + across] |= UNPACKED[note.value]


@kernel
def is_marked(window: Array, down: int, across: int, note: Note) -> bool:
    """Read one flag of a window, counting fields from its centre."""
    word = window.view(np.uint64)[(SIGHT + down) * SIDE + SIGHT + across]
    return word & UNPACKED[note.value] != 0
