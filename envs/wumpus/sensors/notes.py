"""What each player has sensed so far. The `memory` observation is a window on it.

A player's notes are one flat array of *spots*: the cave with a margin of wall around it, so that
the window never has to ask whether it has left the grid.
"""

from ...core.jit import inline_kernel, kernel
from ...core.records import Array
from ..state import SIGHT, Game, Note, Rules, ahead

AT_HOME = 2**16 - 1


@kernel
def spot_count(height: int, width: int) -> int:
    return (height + 2 * SIGHT) * (width + 2 * SIGHT)


@kernel
def spot_of(rules: Rules, row: int, col: int) -> int:
    return (row + SIGHT) * (rules.width + 2 * SIGHT) + col + SIGHT


@kernel
def stride(rules: Rules, heading: int) -> int:
    """How far apart two spots are that follow each other in a direction."""
    rows, cols = ahead(0, 0, heading)
    return spot_of(rules, rows, cols) - spot_of(rules, 0, 0)


@kernel
def open_notebook(game: Game, seat: int) -> None:
    """A player is told the cave's size, so it knows where the walls are."""
    notes, player = game.notes[seat], game.players[seat]
    notes[:] = Note.WALL.value
    for row in range(game.cave.height):
        first = spot_of(game.rules, row, 0)
        notes[first : first + game.cave.width] = 0
    game.closeness[seat].fill(0)
    game.closeness[seat, spot_of(game.rules, player.home_row, player.home_col)] = AT_HOME


@inline_kernel
def note_field(game: Game, seat: int) -> None:
    player = game.players[seat]
    spot = spot_of(game.rules, player.row, player.col)
    before = game.notes[seat, spot]
    game.notes[seat, spot] = (before & Note.ARROW) | Note.VISITED | player.scents
    player.fields_found += not before & Note.VISITED
    find_way_home(game.rules, game.closeness[seat], game.queue, spot)
    player.ways_home = ways_home(game.rules, game.closeness[seat], spot)
    player.has_news = False


@inline_kernel
def ways_home(rules: Rules, closeness: Array, spot: int) -> int:
    ways = 0
    for heading in range(4):
        ways |= (closeness[spot + stride(rules, heading)] > closeness[spot]) << heading
    return ways


@inline_kernel
def note_arrow(game: Game, seat: int, row: int, col: int) -> None:
    game.notes[seat, spot_of(game.rules, row, col)] |= Note.ARROW


@inline_kernel
def find_way_home(rules: Rules, closeness: Array, queue: Array, spot: int) -> None:
    """A field is one move further from home than its closest neighbour."""
    best, worst = int(closeness[spot]), AT_HOME
    for heading in range(4):
        beside = int(closeness[spot + stride(rules, heading)])
        best, worst = max(best, beside - 1), min(worst, beside or AT_HOME)
    closeness[spot] = best
    if worst < best - 1:
        pass_on_short_cut(rules, closeness, queue, spot)


@kernel
def pass_on_short_cut(rules: Rules, closeness: Array, queue: Array, start: int) -> None:
    queue[0] = start
    done, queued = 0, 1
    while done < queued:
        spot = queue[done]
        done += 1
        for heading in range(4):
            beside = spot + stride(rules, heading)
            if 0 < closeness[beside] < closeness[spot] - 1:
                closeness[beside] = closeness[spot] - 1
                queue[queued] = beside
                queued += 1
