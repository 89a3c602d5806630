"""Caves that call for deduction: reasoning finds a safe way to the gold, and caution does not.

A *cautious* hunter enters new ground only from a field with no scent. One that *deduces* also
enters a field when one neighbour has had no draught and another no stench.
"""

from ...core import search
from ...core.jit import kernel
from ..geometry.grid import ahead, is_inside, things_beside
from ..geometry.padded import cell_of
from ..state import HAZARDS, Game, Thing

#: The fields that `lay_out_corner` keeps free of hazards: the start, its neighbours and the gold.
CLEAR_FIELDS = 4


@kernel
def calls_for_deduction(game: Game) -> bool:
    return not reaches_gold(game, False) and reaches_gold(game, True)


@kernel
def reaches_gold(game: Game, deduces: bool) -> bool:
    """Visit every field that the hunter could know to be safe."""
    rules, cave, hunter, queue = game.rules, game.cave, game.players[0], game.queue
    ruled_out = game.notes[0]  # its notes are not in use yet
    ruled_out[:] = 0
    ruled_out[cell_of(rules, hunter.row, hunter.col)] = HAZARDS
    search.clear(queue)
    search.push(queue, search.cell(hunter.row, hunter.col))
    while not search.is_empty(queue):
        row, col = search.row_and_column(search.pop(queue))
        if game.fields[row, col] & Thing.GOLD:
            return True
        absent = HAZARDS & ~things_beside(cave, game.fields, row, col)
        if absent != HAZARDS and not deduces:
            continue
        for heading in range(4):
            next_row, next_col = ahead(row, col, heading)
            cell = cell_of(rules, next_row, next_col)
            if is_inside(cave, next_row, next_col) and ruled_out[cell] != HAZARDS:
                ruled_out[cell] |= absent
                if ruled_out[cell] == HAZARDS:
                    search.push(queue, search.cell(next_row, next_col))
    return False


@kernel
def lay_out_corner(game: Game) -> None:
    """Put a trap, a wumpus and the gold so that they call for deduction, whatever else is added.

    The hunter starts at the bottom left:    P . .
                                             . G .
                                             ^ . W
    """
    last = game.cave.height - 1
    game.fields[last - 2, 0] = Thing.TRAP | Thing.RESERVED
    game.fields[last - 1, 1] = Thing.GOLD | Thing.RESERVED
    game.fields[last, 2] = Thing.WUMPUS | Thing.RESERVED
