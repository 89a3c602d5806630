"""Showing a game in a window as it is played, with pause and step."""

import math
from pathlib import Path
from time import perf_counter, sleep  # the machine's own, whatever a controller's `time` holds

from ....envs.core.records import Array
from ....envs.core.render.canvas import MUTED, Canvas
from ....envs.maze.state import TICK_S
from ...window import Window
from ..devices.robot import Observer, Robot
from .frames import CAPTION_PX, MARGIN_PX, VIEW_PX, MatchRenderer, draw_view, fitted
from .recorder import as_rgb

# isort: split
import pygame

SPEEDS = (0.25, 0.5, 1, 2, 4, 16, math.inf)
SPEED_KEYS = {pygame.K_UP: 1, pygame.K_DOWN: -1}
KEYS = "Space: pause    Right: one step    Up, Down: speed    Esc: stop"
FRAME_S = 1 / 30
#: How long the window rests on the outcome.
LAST_FRAME_S = 1.5
FOOTER_PX = 52
WINDOW_PX = (VIEW_PX[0], 160)


class Watcher(Observer):
    """Holds the game to the pace of life, or to the keys. The controller is not charged for it."""

    shows_windows = True

    def __init__(self, title: str) -> None:
        self._title, self._speed, self._is_paused = title, SPEEDS.index(1), False
        self._is_pacing, self._columns = False, 0
        self._windows: dict[str, Array] = {}
        self._ticks, self._due, self._drawn = 0, -math.inf, -math.inf

    def on_start(self, robot: Robot, folder: Path) -> None:
        self._robot, self._window = robot, Window(self._title)
        self._renderer = MatchRenderer(robot.game.match, robot.game.design)
        self._show()
        pygame.key.set_repeat(300, 30)

    def on_window(self, title: str, picture: Array) -> None:
        if picture.size:
            self._windows[title] = fitted(as_rgb(picture), WINDOW_PX)

    def on_pause(self) -> None:
        if not self._is_pacing:  # the controller is at a breakpoint
            self._show()

    def on_step(self) -> None:
        game = self._robot.game
        ticks, self._ticks = game.ticks - self._ticks, game.ticks
        if not ticks:
            return
        wait_s = LAST_FRAME_S if game.over else ticks * TICK_S / SPEEDS[self._speed]
        self._due = max(self._due, perf_counter() - FRAME_S) + wait_s
        self._is_pacing = True
        self._robot.pause()
        self._wait()
        self._is_pacing = False
        self._robot.resume()
        if not self._window.is_open and not game.over:
            self._robot.stop()

    def _wait(self) -> None:
        """Return when the next step is due or is asked for, or the window is closed."""
        while True:
            if perf_counter() - self._drawn >= FRAME_S:
                self._show()
            if self._take_keys() or not self._window.is_open:
                self._due = self._drawn = -math.inf
                return
            left_s = FRAME_S if self._is_paused else self._due - perf_counter()
            if left_s <= 0:
                return
            sleep(min(left_s, FRAME_S))

    def _take_keys(self) -> bool:
        """Return whether one step was asked for."""
        keys = [event.key for event in self._window.events() if event.type == pygame.KEYDOWN]
        for key in keys:
            self._speed = min(max(self._speed + SPEED_KEYS.get(key, 0), 0), len(SPEEDS) - 1)
            if key in (pygame.K_SPACE, pygame.K_RIGHT):
                self._is_paused = key == pygame.K_RIGHT or not self._is_paused
        return pygame.K_RIGHT in keys

    def _show(self) -> None:
        frame, game = self._renderer.frame(), self._robot.game
        (height, width, _), pitch = frame.shape, WINDOW_PX[1] + CAPTION_PX + MARGIN_PX
        rows, column_px = max(height // pitch, 1), WINDOW_PX[0] + MARGIN_PX
        columns = -(-len(self._windows) // rows)
        canvas = Canvas(width + columns * column_px, height + FOOTER_PX)
        canvas.pixels[:height, :width] = frame
        for index, (title, view) in enumerate(self._windows.items()):
            column, row = divmod(index, rows)
            draw_view(canvas, title, view, width + column * column_px, MARGIN_PX + row * pitch)
        call = "".join(filter(str.isprintable, str(game.match.log[-1]))) if game.match.log else ""
        canvas.write(call, (MARGIN_PX, height + 4), 20)
        speed = SPEEDS[self._speed]
        pace = "paused" if self._is_paused else f"{speed:g}×" if speed < math.inf else "top speed"
        canvas.write(f"{pace}    {KEYS}", (MARGIN_PX, height + 28), 20, MUTED)
        if columns != self._columns:
            self._columns = columns
            self._window.fit(canvas)
        self._window.show(canvas)
        self._drawn = perf_counter()
