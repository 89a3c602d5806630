"""The render modes, for every adapter."""

import os
import weakref
from collections import defaultdict
from typing import TYPE_CHECKING, Any

from ....errors import BotyardError, unknown
from ..engine.batch import Batch
from ..records import Array
from ..world import Renderer, World

if TYPE_CHECKING:
    from .canvas import Canvas

#: The most that a caller may hold of one row's frames. `RecordVideo` keeps a whole episode's.
MOST_HELD_BYTES = 2 * 10**9
NO_SIGNALS = "SDL_NO_SIGNAL_HANDLERS"


def render_metadata(world: World[Any]) -> dict[str, Any]:
    modes = [mode for mode in world.render_modes if world.has_renderer or mode == "ansi"]
    return {"render_modes": modes, "render_fps": world.render_fps}


class Viewer:
    """Renders rows of a batch. It holds nothing that an episode depends on."""

    def __init__(self, batch: Batch, mode: str | None) -> None:
        if mode is not None and mode not in batch.world.render_modes:
            raise unknown("render_mode", mode, batch.world.render_modes)
        self._batch, self._mode = batch, mode
        self._renderers: dict[int, tuple[World[Any], Renderer]] = {}
        self._size: tuple[int, int] | None = None
        self._screen: Screen | None = None
        self._held: dict[int, weakref.WeakValueDictionary[int, Array]]
        self._held = defaultdict(weakref.WeakValueDictionary)

    def __reduce__(self) -> tuple[Any, ...]:
        return Viewer, (self._batch, self._mode)

    def renderer(self, row: int = 0) -> Renderer:
        """Each row has its own, because a renderer keeps that row's scenery."""
        world = self._batch.simulation.world_of(row)
        if row not in self._renderers or self._renderers[row][0] is not world:
            self._renderers[row] = world, world.renderer()
        return self._renderers[row][1]

    def draw(self, row: int = 0) -> "Canvas":
        with self._batch.lock:
            game, renderer = self._batch.game(row), self.renderer(row)
            if show := getattr(renderer, "show_observation", None):  # such as a robot's cameras
                show(self._batch.obs_of(row))
            return renderer.draw(game, int(self._batch.episodes["steps"][row]))

    def fitted(self, canvas: "Canvas") -> "Canvas":
        """Fit a frame into the size of the first. Levels may differ, but a video has one size."""
        import pygame

        from .canvas import Canvas

        self._size = self._size or (canvas.width, canvas.height)
        if self._size == (canvas.width, canvas.height):
            return canvas
        frame = Canvas(*self._size)
        place, room = canvas.surface.get_rect(), frame.surface.get_rect()
        place = place if room.contains(place) else place.fit(room)
        frame.surface.blit(pygame.transform.smoothscale(canvas.surface, place.size), place)
        return frame

    def picture(self, row: int = 0) -> Array:
        with self._batch.lock:
            return self.fitted(self.draw(row)).pixels.copy()

    def render(self, row: int = 0) -> Any:
        if self._mode == "rgb_array":
            return self._counted(self.picture(row), row)
        if self._mode == "ansi":
            with self._batch.lock:
                return self._batch.simulation.world_of(row).text(self._batch.game(row))
        if self._mode == "human" and row == 0:
            self._screen = self._screen or Screen(self._batch.world)
            self._screen.show(self.fitted(self.draw()))
        return None

    def _counted(self, frame: Array, row: int) -> Array:
        held = self._held[row]
        if (len(held) + 1) * frame.nbytes > MOST_HELD_BYTES:
            raise BotyardError(
                f"{len(held):,} frames of {self._batch.world.task_id} are being kept in memory, "
                f"which is the limit of {MOST_HELD_BYTES // 10**9} GB; "
                'botyard.record(..., out="game.mp4") writes a video of any length, and '
                "RecordVideo keeps fewer frames with video_length, or with the option action_repeat"
            )
        held[id(frame)] = frame
        return frame

    def close(self) -> None:
        if self._screen is not None:
            self._screen.close()
        self._screen = None
        self._renderers.clear()


class Screen:
    """The window of `render_mode="human"`. If another library quits pygame, it opens again."""

    def __init__(self, world: World[Any]) -> None:
        self._title, self._fps = world.task_id, world.render_fps
        self._window: Any = None
        self._clock: Any = None
        self._is_dismissed = False

    def show(self, canvas: "Canvas") -> None:
        import pygame

        if self._is_dismissed:
            return
        if self._window is None or not pygame.display.get_init():
            self._open((canvas.width, canvas.height))
        self._window.get_surface().blit(canvas.surface, (0, 0))
        self._window.flip()
        if pygame.display.get_driver() not in ("dummy", "offscreen"):
            self._clock.tick(self._fps)
        if any(event.type == pygame.WINDOWCLOSE for event in pygame.event.get()):
            self._is_dismissed = True
            self.close()

    def _open(self, size: tuple[int, int]) -> None:
        import pygame

        self.close()
        is_users = NO_SIGNALS in os.environ
        os.environ.setdefault(NO_SIGNALS, "1")  # or SDL would turn SIGTERM into a mere event
        try:
            pygame.display.init()  # with no display, SDL draws off screen
        finally:
            if not is_users:
                del os.environ[NO_SIGNALS]
        self._window, self._clock = pygame.Window(self._title, size), pygame.time.Clock()
        close = weakref.WeakMethod(self.close)
        pygame.register_quit(lambda: (method := close()) and method())

    def close(self) -> None:
        if self._window is not None:
            self._window.destroy()
            self._window = None
