"""A game as a stage."""

import numpy as np

from ....stages.wumpus import Cave, Hunter
from ....stages.wumpus.cave import Place
from ..state import Game, Thing


def cave_of(game: Game, taken_gold: Place | None = None) -> Cave:
    """Describe a game as it stands. `taken_gold` is where the gold lay, if it may be gone."""

    def places(thing: Thing) -> tuple[Place, ...]:
        return tuple((row, col) for row, col in np.argwhere(game.fields & thing.value).tolist())

    size, has_arrow = (int(game.cave.height), int(game.cave.width)), bool(game.cave.has_arrow)
    hunters = tuple(
        Hunter(
            (int(hunter.row), int(hunter.col)),
            int(hunter.heading),
            (int(hunter.home_row), int(hunter.home_col)),
            bool(hunter.has_gold),
            has_shot=has_arrow and not hunter.has_arrow,
        )
        for hunter in game.players[: game.rules.hunters]
        if hunter.is_playing
    )
    gold = taken_gold or places(Thing.GOLD)[0]
    return Cave(*size, gold, places(Thing.TRAP), places(Thing.WUMPUS), hunters, has_arrow)
