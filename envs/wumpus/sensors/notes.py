"""Each player's notes: what it has sensed on each field, and how far that field is from home.

The `memory` observation shows a window on them. Both are kept by cell, as in `geometry/padded.py`.
"""

from ...core import search
from ...core.jit import inline_kernel, kernel
from ...core.records import Array
from ..geometry.padded import cell_of, stride
from ..state import Game, Note, Rules

NO_WAY = 2**16 - 1  # the distance of a field from which no way home is known


@kernel
def clear_notes(game: Game, seat: int) -> None:
    """Start a player's notes. It is told the cave's size, so it knows where the walls are."""
    notes, player = game.notes[seat], game.players[seat]
    notes[:] = Note.WALL.value
    for row in range(game.cave.height):
        first = cell_of(game.rules, row, 0)
        notes[first : first + game.cave.width] = 0
    game.distances[seat].fill(NO_WAY)
    game.distances[seat, cell_of(game.rules, player.home_row, player.home_col)] = 0


@inline_kernel
def note_field(game: Game, seat: int) -> None:
    """Note the scents where a player stands, and which ways lead home from there."""
    rules, player = game.rules, game.players[seat]
    notes, distances = game.notes[seat], game.distances[seat]
    here = cell_of(rules, player.row, player.col)
    if not notes[here] & Note.VISITED:
        player.fields_found += 1
    notes[here] = (notes[here] & Note.ARROW) | Note.VISITED | player.scents
    player.has_unnoted_scents = False
    update_distance(rules, distances, game.queue, here)
    for heading in range(4):
        player.leads_home[heading] = distances[here + stride(rules, heading)] < distances[here]


@inline_kernel
def note_arrow(game: Game, seat: int, row: int, col: int) -> None:
    game.notes[seat, cell_of(game.rules, row, col)] |= Note.ARROW


@inline_kernel
def update_distance(rules: Rules, distances: Array, queue: Array, here: int) -> None:
    """A field is one move further from home than its nearest neighbour."""
    distance, furthest = int(distances[here]), 0
    for heading in range(4):
        beside = int(distances[here + stride(rules, heading)])
        distance = min(distance, beside + 1)
        furthest = max(furthest, 0 if beside == NO_WAY else beside)
    distances[here] = distance
    if furthest > distance + 1:
        spread_short_cut(rules, distances, queue, here)


@kernel
def spread_short_cut(rules: Rules, distances: Array, queue: Array, start: int) -> None:
    """Lower the distance of every visited field whose way home is shorter through `start`."""
    search.clear(queue)
    search.push(queue, start)
    while not search.is_empty(queue):
        here = search.pop(queue)
        distance = int(distances[here]) + 1
        for heading in range(4):
            beside = here + stride(rules, heading)
            if distance < distances[beside] < NO_WAY:
                distances[beside] = distance
                search.push(queue, beside)
