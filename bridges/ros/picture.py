"""The simulator's window."""

import time

from ...envs.core.render.canvas import MUTED
from ...envs.wumpus.render.picture import LINE_PX, MARGIN_PX, CaveRenderer, colour_of
from ...envs.wumpus.render.text import percept_names
from ...envs.wumpus.state import Player
from ..window import Window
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
        x: float = MARGIN_PX + 2
        for seat, agent_id in enumerate(ids):
            colour = colour_of(seat) if agent_id > 0 and players[seat].is_playing else MUTED
            x = canvas.caption(name_of(agent_id), (x, MARGIN_PX), 22, colour) + 10
        status = "waiting for a player to join"
        if mover:
            senses = ", ".join(percept_names(players[ids.index(mover)])) or "nothing"
            status = f"{name_of(mover)} to move; senses: {senses}"
        canvas.caption(status, (MARGIN_PX + 2, canvas.height - LINE_PX), 20, MUTED)


class CaveWindow(Window):
    def __init__(self, simulator: Simulator) -> None:
        super().__init__("wumpus_simulator")
        self._cave, self._renderer = simulator.cave, OpenCaveRenderer(simulator)
        self._next_frame = 0.0

    def refresh(self) -> bool:
        """Draw the cave if a frame is due. Return whether the window is still open."""
        if time.monotonic() >= self._next_frame:
            self._next_frame = time.monotonic() + FRAME_S
            self.events()
            self.show(self._renderer.draw(self._cave.game, 0))
        return self.is_open
