"""A window for a person at the screen. Unlike `render_mode="human"`, it insists on a display."""

import os
from typing import Self

from ..envs.core.render.canvas import BACKDROP, Canvas
from ..errors import BotyardError

# isort: split
import pygame

UNSEEN_DRIVERS = ("dummy", "offscreen")
NO_DISPLAY = (
    "there is no display to open a window on; run this in a desktop session, or with `ssh -X`"
)


class Window:
    """A resizable window. It opens with the first picture, and scales each picture to fit."""

    #: The room above the picture, for what `decorate` draws.
    top_px = 0

    def __init__(self, title: str) -> None:
        os.environ.setdefault("SDL_NO_SIGNAL_HANDLERS", "1")  # leave Ctrl-C and kill to Python
        try:
            pygame.display.init()
        except pygame.error as error:
            raise BotyardError(f"{NO_DISPLAY} ({error})") from None
        driver = pygame.display.get_driver()
        if driver in UNSEEN_DRIVERS and driver != os.environ.get("SDL_VIDEODRIVER"):
            raise BotyardError(NO_DISPLAY)
        self._title = title
        self._window: pygame.Window | None = None
        self._picture = pygame.Surface((1, 1))
        self.is_open = True

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._window is not None:
            self._window.destroy()

    def events(self) -> list[pygame.Event]:
        """What has happened since the last call. Closing the window, or Esc, ends `is_open`."""
        events = [event for event in pygame.event.get() if not self.takes(event)]
        for event in events:
            is_escape = event.type == pygame.KEYDOWN and event.key == pygame.K_ESCAPE
            if is_escape or event.type in (pygame.WINDOWCLOSE, pygame.QUIT):
                self.is_open = False
        return events

    @property
    def is_busy(self) -> bool:
        """Whether a subclass has a dialog open."""
        return False

    def takes(self, event: pygame.Event) -> bool:
        """Let a subclass's widgets handle an event. If this is true, nothing else sees it."""
        return False

    def decorate(self, window: pygame.Window) -> None:
        """Draw a subclass's widgets over the picture."""

    def fit(self, canvas: Canvas) -> None:
        """Give an open window the size of a picture."""
        if self._window is not None:
            self._window.size = self._size_for(canvas)

    def show(self, canvas: Canvas) -> None:
        if self._window is None:
            self._window = pygame.Window(self._title, self._size_for(canvas), resizable=True)
        self._picture = canvas.surface
        self.repaint()

    def repaint(self) -> None:
        if self._window is None:
            return
        screen, picture = self._window.get_surface(), self._picture
        room = pygame.Rect(0, self.top_px, screen.width, screen.height - self.top_px)
        place = picture.get_rect().fit(room)
        if place.size != picture.size:
            picture = pygame.transform.smoothscale(picture, place.size)
        screen.fill(BACKDROP)
        screen.blit(picture, place)
        self.decorate(self._window)
        self._window.flip()

    def _size_for(self, canvas: Canvas) -> tuple[int, int]:
        return _fitted((canvas.width, canvas.height + self.top_px))


def _fitted(size: tuple[int, int]) -> tuple[int, int]:
    """Shrink a picture that would not fit on the desktop with its title bar."""
    desktop = pygame.display.get_desktop_sizes()[0]
    scale = min(1.0, *(0.9 * room / length for room, length in zip(desktop, size)))
    return round(size[0] * scale), round(size[1] * scale)
