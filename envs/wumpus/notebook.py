"""What each player has sensed so far. The `memory` observation is a window on it.

A player's notes are one flat array of *spots*: the cave with a margin of wall around it, so that
the window never has to ask whether it has left the grid.
"""

from ..core.jit import inline_kernel, kernel
from ..core.records import Array
from .state import SIGHT, Game, Note, Rules, ahead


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
    game.steps_home[seat].fill(0)
    game.steps_home[seat, spot_of(game.rules, player.home_row, player.home_col)] = 1


@inline_kernel
def note_field(game: Game, seat: int) -> None:
    player = game.players[seat]
    spot = spot_of(game.rules, player.row, player.col)
    before = game.notes[seat, spot]
    game.notes[seat, spot] = (before & Note.ARROW) | Note.VISITED | player.scents
    if not before & Note.VISITED:
        player.fields_found += 1
        shorten_ways_home(game.rules, game.notes[seat], game.steps_home[seat], game.queue, spot)
    player.ways_home = ways_home(game.rules, game.steps_home[seat], spot)
    player.has_news = False


@inline_kernel
def ways_home(rules: Rules, steps: Array, spot: int) -> int:
    ways = 0
    for heading in range(4):
        beside = steps[spot + stride(rules, heading)]
        ways |= ((beside > 0) & (beside < steps[spot])) << heading
    return ways


@inline_kernel
def note_arrow(game: Game, seat: int, row: int, col: int) -> None:
    game.notes[seat, spot_of(game.rules, row, col)] |= Note.ARROW


@kernel
def shorten_ways_home(rules: Rules, notes: Array, steps: Array, queue: Array, new: int) -> None:
    """Count the steps home from a new field, and pass on any short cut that it opens."""
    for heading in range(4):
        count_via(steps, new, new + stride(rules, heading))
    queue[0] = new
    done, queued = 0, 1
    while done < queued:
        spot = queue[done]
        done += 1
        for heading in range(4):
            beside = spot + stride(rules, heading)
            if notes[beside] & Note.VISITED and count_via(steps, beside, spot):
                queue[queued] = beside
                queued += 1


@kernel
def count_via(steps: Array, spot: int, neighbour: int) -> bool:
    """Go home by way of a neighbour, if that is shorter than any way known."""
    is_shorter = steps[neighbour] > 0 and not 0 < steps[spot] <= steps[neighbour] + 1
    if is_shorter:
        steps[spot] = steps[neighbour] + 1
    return is_shorter
