"""A generated cave as a stage."""

import numpy as np

from ....stages.wumpus import Cave, Hunter
from ..state import Game, Thing


def cave_of(game: Game) -> Cave:
    """Describe a game that has just been reset."""

    def places(thing: Thing) -> tuple[tuple[int, int], ...]:
        return tuple((row, col) for row, col in np.argwhere(game.fields & thing.value).tolist())

    hunters = tuple(
        Hunter((int(hunter.row), int(hunter.col)), int(hunter.heading))
        for hunter in game.players[: game.rules.hunters]
    )
    size, has_arrow = (int(game.cave.height), int(game.cave.width)), bool(game.cave.has_arrow)
    (gold,) = places(Thing.GOLD)
    return Cave(*size, gold, places(Thing.TRAP), places(Thing.WUMPUS), hunters, has_arrow)
