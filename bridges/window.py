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
        self.is_open = True

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._window is not None:
            self._window.destroy()

    def events(self) -> list[pygame.Event]:
        """What has happened since the last call. Closing the window, or Esc, ends `is_open`."""
        events = pygame.event.get()
        for event in events:
            is_escape = event.type == pygame.KEYDOWN and event.key == pygame.K_ESCAPE
            if is_escape or event.type in (pygame.WINDOWCLOSE, pygame.QUIT):
                self.is_open = False
        return events

    def fit(self, canvas: Canvas) -> None:
        """Give an open window the size of a picture."""
        if self._window is not None:
            self._window.size = _fitted(canvas.surface.size)

    def show(self, canvas: Canvas) -> None:
        picture = canvas.surface
        if self._window is None:
            self._window = pygame.Window(self._title, _fitted(picture.size), resizable=True)
        screen = self._window.get_surface()
        place = picture.get_rect().fit(screen.get_rect())
        if place.size != picture.size:
            picture = pygame.transform.smoothscale(picture, place.size)
        screen.fill(BACKDROP)
        screen.blit(picture, place)
        self._window.flip()


def _fitted(size: tuple[int, int]) -> tuple[int, int]:
    """Shrink a picture that would not fit on the desktop with its title bar."""
    desktop = pygame.display.get_desktop_sizes()[0]
    scale = min(1.0, *(0.9 * room / length for room, length in zip(desktop, size)))
    return round(size[0] * scale), round(size[1] * scale)
