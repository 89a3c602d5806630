"""A cave that players enter at any time: an uncompiled simulation of one row.

A batch has a fixed number of seats. Here the arrays by seat grow as players join, and hunters keep
the first seats, as the kernels expect.
"""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from ...envs.core.engine.simulation import Simulation
from ...envs.core.records import Array
from ...envs.core.rng import below
from ...envs.wumpus.config import MAX_PLAYERS
from ...envs.wumpus.generate import level
from ...envs.wumpus.generate.export import cave_of
from ...envs.wumpus.geometry.grid import things_beside
from ...envs.wumpus.rules import take_off_the_board
from ...envs.wumpus.state import HAZARDS, Game, Thing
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


def is_playing(game: Game, seat: int) -> bool:
    """Unlike an episode, an open cave goes on while there is no hunter in it."""
    return game.players[seat].is_playing


class OpenCave:
    """A cave that begins as `Wumpus-v0` does with the same seed, but with nobody in it."""

    def __init__(self, options: Mapping[str, Any], seed: int) -> None:
        for name in options.keys() - CAVE_OPTIONS:
            raise unknown("option of the cave", name, CAVE_OPTIONS)
        self.world = cave_world(options)
        self.world.kernels = self.world.kernels._replace(in_game=is_playing)
        self._simulation = Simulation(self.world, compiled=False)
        self._simulation.reset(seed)
        self.game = game = self._simulation.game()
        self.options, self.seed, self.start = options, seed, cave_of(game)
        self._starts = list(game.players.copy())  # for the first hunters to join
        for hunter in game.players:
            take_off_the_board(game, hunter)
        for row, col in np.argwhere(game.fields & Thing.GOLD.value).tolist():
            level.mark_reachable(game.cave, game.fields, game.queue, row, col)
        #: The id of each seat.
        self.ids = [0] * len(self._starts)
        self._drop_the_absent()

    def headline(self) -> str:
        return f"a cave of {self.start.rows} × {self.start.columns}, from seed {self.seed},"

    def player(self, agent_id: int) -> Any:
        return self.game.players[self.ids.index(agent_id)]

    def act(self, agent_id: int, action: int) -> None:
        self.player(agent_id).action = action
        self._simulation.take_turn(self.ids.index(agent_id))

    def add_hunter(self, agent_id: int) -> None:
        seat = self._add_seat(agent_id)
        if not (self._take_start(seat) or self._spawn(seat)):
            self._drop_the_absent()
            raise NoRoom("no field is free of hazards, scents, gold and other hunters' starts")
        self.game.cave.hunters_left += 1
        level.start_sensing(self.game, seat)

    def add_wumpus(self, agent_id: int) -> None:
        played = [[one.row, one.col] for one in self.game.players if one.is_playing]
        places = np.argwhere(self.game.fields & Thing.WUMPUS.value).tolist()
        free = [place for place in places if place not in played]
        if not free:
            raise NoRoom("no wumpus is free")
        seat = self._add_seat(agent_id)
        level.start_player(self.game.players[seat], *free[below(self._rng, len(free))])
        self.game.players[seat].is_wumpus = True
        level.start_sensing(self.game, seat)

    @property
    def _rng(self) -> Any:
        """The episode's random stream, from which the starts of those who join are drawn."""
        return self._simulation.episodes.view(np.recarray)[0].rng

    def _take_start(self, seat: int) -> bool:
        """Use one of the level's own starts, if one is still free. A stage's may have scents."""
        game = self.game
        for index, start in enumerate(self._starts):
            is_taken = game.fields[start.row, start.col] & (HAZARDS | Thing.HUNTER)
            has_scent = things_beside(game.cave, game.fields, start.row, start.col) & HAZARDS
            if not is_taken and (game.rules.is_staged or not has_scent):
                game.players[seat] = self._starts.pop(index)
                game.fields[start.row, start.col] |= Thing.HUNTER
                return True
        return False

    def _spawn(self, seat: int) -> bool:
        """Draw a start that is no other hunter's, and if possible one that leads to the gold."""
        game = self.game
        game.fields[:] &= 0xFF ^ Thing.RESERVED
        for hunter in [*self._starts, *game.players[:seat]]:
            game.fields[hunter.home_row, hunter.home_col] |= Thing.RESERVED
        if game.rules.is_solvable and level.spawn_hunter(game, seat, Thing.REACHED, self._rng):
            return True
        return level.spawn_hunter(game, seat, 0, self._rng)

    def _add_seat(self, agent_id: int) -> int:
        self._drop_the_absent()
        if sum((other > 0) == (agent_id > 0) for other in self.ids) == MAX_PLAYERS:
            raise NoRoom(f"the limit is {MAX_PLAYERS} hunters and {MAX_PLAYERS} wumpus players")
        seat = int(self.game.rules.hunters) if agent_id > 0 else len(self.ids)
        self.ids.insert(seat, agent_id)
        self._change_seats(lambda array: np.insert(array, seat, np.zeros((), array.dtype), axis=1))
        return seat

    def _drop_the_absent(self) -> None:
        """Free the seats of the dead and the departed. Until someone joins, they stay on view."""
        seats = np.flatnonzero(self.game.players.is_playing)
        self.ids = [self.ids[seat] for seat in seats]
        self._change_seats(lambda array: array.take(seats, axis=1))

    def _change_seats(self, change: Callable[[Array], Array]) -> None:
        """Replace each array that has an entry for every seat, to match `ids`."""
        state = self._simulation.state
        self._simulation.state = state._replace(
            players=change(state.players),
            notes=change(state.notes),
            distances=change(state.distances),
        )
        self.game = self._simulation.game()
        self.game.rules.hunters = sum(agent_id > 0 for agent_id in self.ids)
