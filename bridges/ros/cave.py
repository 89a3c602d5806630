"""A cave that players enter at any time. The world's kernels run on it as plain Python.

A batch has a fixed number of seats. Here the tables of players grow as they join, and hunters keep
the first seats, as the kernels expect.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ...envs.core.jit import row_of
from ...envs.core.records import allocate
from ...envs.core.rng import Rng, below, seed_stream
from ...envs.wumpus import rules
from ...envs.wumpus.config import MAX_PLAYERS
from ...envs.wumpus.generate import level as generate
from ...envs.wumpus.sensors.notes import open_notebook
from ...envs.wumpus.state import HAZARDS, Player, Thing, things_beside
from ...errors import BotyardError, unknown
from ...make import make_world
from ...stages.wumpus import CAVES

CAVE_OPTIONS = (
    *("size", "traps", "trap_probability", "wumpuses", "arrow"),
    *("solvable", "randomize", "stage", "fog"),
)


class NoRoom(Exception):
    """Why a player cannot join."""


def cave_world(options: Mapping[str, Any]) -> Any:
    """`Wumpus-v0`, with a seat for each hunter that its stage places."""
    options = dict(options)
    if options.get("stage") is not None:
        stage = options["stage"] = CAVES.resolve(options["stage"])
        if stage.rows != stage.columns:
            raise BotyardError(
                f"the simulator's messages describe square caves only, "
                f"but this one is {stage.rows} × {stage.columns}"
            )
        options["hunters"] = min(max(len(stage.hunters), 1), MAX_PLAYERS)
    return make_world("Wumpus-v0", **options)


class OpenCave:
    """It begins as `Wumpus-v0` does with the same seed, but with nobody in it."""

    def __init__(self, options: Mapping[str, Any], seed: int) -> None:
        for name in options.keys() - CAVE_OPTIONS:
            raise unknown("option of the cave", name, CAVE_OPTIONS)
        self.world = cave_world(options)
        self._rng: Any = np.zeros(1, Rng.dtype).view(np.recarray)[0]
        seed_stream(self._rng, np.uint64(seed), 0)
        self.game: Any = row_of(allocate(self.world.blueprint(), 1), 0)
        generate.new_game(self.game, self._rng)
        self._starts = list(self.game.players.copy())  # for the first hunters to join
        self._is_staged = bool(self.game.rules.is_staged)
        for hunter in self.game.players:
            rules.take_off_the_board(self.game, hunter)
        for row, col in np.argwhere(self.game.fields & Thing.GOLD.value).tolist():
            generate.flood(self.game.cave, self.game.fields, self.game.queue, row, col)
        self.game.rules.is_staged = True  # from now on, hunters may stand where they like
        #: The id of each seat.
        self.ids = [0] * len(self._starts)
        self._drop_the_absent()

    def player(self, agent_id: int) -> Any:
        return self.game.players[self.ids.index(agent_id)]

    def act(self, agent_id: int, action: int) -> None:
        self.player(agent_id).action = action
        rules.take_turn(self.game, self.ids.index(agent_id), self._rng)
        rules.close_round(self.game, self._rng)

    def add_hunter(self, agent_id: int) -> None:
        seat = self._add_seat(agent_id)
        if not (self._take_start(seat) or self._spawn()):
            self._drop_the_absent()
            raise NoRoom("no field is free of hazards, scents, gold and other hunters' starts")
        self.game.cave.hunters_left += 1
        self._welcome(seat)

    def add_wumpus(self, agent_id: int) -> None:
        played = [[one.row, one.col] for one in self.game.players if one.is_playing]
        places = np.argwhere(self.game.fields & Thing.WUMPUS.value).tolist()
        free = [place for place in places if place not in played]
        if not free:
            raise NoRoom("no wumpus is free")
        seat = self._add_seat(agent_id)
        generate.enter(self.game.players[seat], *free[below(self._rng, len(free))])
        self.game.players[seat].is_wumpus = True
        self._welcome(seat)

    def _welcome(self, seat: int) -> None:
        open_notebook(self.game, seat)
        rules.spread_scents(self.game)
        rules.close_round(self.game, self._rng)

    def _take_start(self, seat: int) -> bool:
        """Someone may have come to a start since it was laid out. A stage's may have scents."""
        game = self.game
        for index, start in enumerate(self._starts):
            is_taken = game.fields[start.row, start.col] & (HAZARDS | Thing.HUNTER)
            has_scent = things_beside(game.cave, game.fields, start.row, start.col) & HAZARDS
            if not is_taken and (self._is_staged or not has_scent):
                game.players[seat] = self._starts.pop(index)
                game.fields[start.row, start.col] |= Thing.HUNTER
                return True
        return False

    def _spawn(self) -> bool:
        """A start that leads to the gold is preferred, but any is better than none."""
        game = self.game
        game.fields[:] &= 0xFF ^ Thing.RESERVED
        for hunter in [*self._starts, *game.players[: game.rules.hunters - 1]]:
            game.fields[hunter.home_row, hunter.home_col] |= Thing.RESERVED
        for is_solvable in (self.world.config.solvable, False):
            game.rules.is_solvable = is_solvable
            if generate.spawn_hunters(game, self._rng):
                return True
        return False

    def _add_seat(self, agent_id: int) -> int:
        self._drop_the_absent()
        game = self.game
        if sum((other > 0) == (agent_id > 0) for other in self.ids) == MAX_PLAYERS:
            raise NoRoom(f"the limit is {MAX_PLAYERS} hunters and {MAX_PLAYERS} wumpus players")
        seat = int(game.rules.hunters) if agent_id > 0 else len(self.ids)
        self.ids.insert(seat, agent_id)
        self.game = game._replace(
            players=np.insert(game.players, seat, np.zeros((), Player.dtype)),
            notes=np.insert(game.notes, seat, 0, axis=0),
            closeness=np.insert(game.closeness, seat, 0, axis=0),
        )
        game.rules.hunters += agent_id > 0
        return seat

    def _drop_the_absent(self) -> None:
        """The dead and the departed keep their seats, for the picture, until someone joins."""
        game, seats = self.game, np.flatnonzero(self.game.players.is_playing)
        self.ids = [self.ids[seat] for seat in seats]
        self.game = game._replace(
            players=game.players[seats], notes=game.notes[seats], closeness=game.closeness[seats]
        )
        game.rules.hunters = sum(agent_id > 0 for agent_id in self.ids)
