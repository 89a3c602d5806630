"""The render modes, for every adapter."""

from typing import TYPE_CHECKING, Any

from ....errors import unknown
from ..engine.batch import Batch
from ..records import Array
from ..world import Renderer, World

if TYPE_CHECKING:
    from .canvas import Canvas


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
        self._window: Any = None
        self._clock: Any = None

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
            game = self._batch.game(row)
            return self.renderer(row).draw(game, int(self._batch.episodes["steps"][row]))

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
            return self.picture(row)
        if self._mode == "ansi":
            with self._batch.lock:
                return self._batch.simulation.world_of(row).text(self._batch.game(row))
        if self._mode == "human" and row == 0:
            self._show(self.fitted(self.draw()))
        return None

    def _show(self, canvas: "Canvas") -> None:
        import pygame

        if self._clock is None:
            pygame.display.init()  # with no display, SDL draws off screen
            self._window = pygame.Window(self._batch.world.task_id, (canvas.width, canvas.height))
            self._clock = pygame.time.Clock()
        if self._window is None:  # the user has closed it
            return
        self._window.get_surface().blit(canvas.surface, (0, 0))
        self._window.flip()
        if pygame.display.get_driver() not in ("dummy", "offscreen"):
            self._clock.tick(self._batch.world.render_fps)
        if any(event.type == pygame.WINDOWCLOSE for event in pygame.event.get()):
            self._close_window()

    def _close_window(self) -> None:
        if self._window is not None:
            self._window.destroy()
            self._window = None

    def close(self) -> None:
        self._close_window()
        self._clock = None
        self._renderers.clear()
