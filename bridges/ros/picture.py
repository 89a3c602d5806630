"""The simulator's window."""

import time
from collections.abc import Callable, Mapping
from typing import Any

from ...envs.core.render.canvas import MUTED, TEXT
from ...envs.core.render.legend import ICON_PX
from ...envs.core.rng import MAX_SEED
from ...envs.wumpus.render.captions import MARGIN_PX
from ...envs.wumpus.render.picture import CaveRenderer, portrait
from ...envs.wumpus.render.text import percept_names
from ...envs.wumpus.state import Player
from ...stages.wumpus.cave import MAX_SIDE, Cave
from ..settings import cave_window
from ..settings.choices import with_cave
from .cave import OpenCave
from .messages import Response
from .simulator import Simulator, name_of

FRAME_S = 0.04


class OpenCaveRenderer(CaveRenderer):
    """The captions name the players by their ids, and allow for there being none."""

    def __init__(self, simulator: Simulator) -> None:
        world = simulator.cave.world
        height, width = world.shape
        super().__init__(height, width, world.config.fog)
        self._simulator = simulator

    def _draw_captions(self, players: list[Player], steps: int) -> None:
        canvas, ids, mover = self._canvas, self._simulator.cave.ids, self._simulator.mover
        x: float = MARGIN_PX
        for seat, agent_id in enumerate(ids):
            if agent_id:
                canvas.stamp(portrait(seat, agent_id < 0), (x, 5))
                colour = TEXT if players[seat].is_playing else MUTED
                x = canvas.caption(name_of(agent_id), (x + ICON_PX + 5, 8), 22, colour) + 6
        status = "waiting for a player to join"
        if mover:
            senses = ", ".join(percept_names(players[ids.index(mover)])) or "nothing"
            status = f"{name_of(mover)} to move; senses: {senses}"
        canvas.caption(status, (MARGIN_PX, self.news_y), 20, MUTED)


class CaveDisplay:
    """Shows the simulator's cave in `window`, whose Settings can replace it."""

    largest = MAX_SIDE

    def __init__(self, simulator: Simulator, log: Callable[[str], None]) -> None:
        self._simulator, self._log = simulator, log
        self._renderer, self._next_frame = OpenCaveRenderer(simulator), 0.0
        self._outbox: list[Response] = []
        self.window = cave_window("wumpus_simulator", self, log)

    @property
    def start(self) -> Cave:
        return self._simulator.cave.start

    def game(self) -> Any:
        return self._simulator.cave.game

    def change_cave(self, choices: Mapping[str, Any]) -> None:
        old = self._simulator.cave
        cave = OpenCave(with_cave(old.options, choices), (old.seed + 1) % (MAX_SEED + 1))
        self._outbox += self._simulator.replace_cave(cave)
        self._renderer = OpenCaveRenderer(self._simulator)
        self._log(f"{cave.headline()} is open")

    def refresh(self) -> list[Response]:
        """Draw the cave if a frame is due. Return the messages that a new cave has caused."""
        if time.monotonic() >= self._next_frame:
            self._next_frame = time.monotonic() + FRAME_S
            self.window.events()
            self.window.show(self._renderer.draw(self.game(), 0))
        messages, self._outbox = self._outbox, []
        return messages
