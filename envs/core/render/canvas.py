"""Drawing: a canvas backed by a NumPy array, and anti-aliased sprites painted from shapes."""

import functools
import itertools
import math
import os
from collections.abc import Callable, Sequence

import numpy as np

from ....errors import BotyardError
from ..records import Array

os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
import pygame

if not getattr(pygame, "IS_CE", False):  # the two packages install into one folder
    raise BotyardError(
        "drawing needs pygame-ce, and plain pygame has been installed over it; repair that with "
        "`pip install --force-reinstall --no-deps pygame-ce`, and restart Python"
    )

Colour = tuple[int, int, int] | tuple[int, int, int, int]
Point = tuple[float, float]
Sprite = pygame.Surface

# The frame around every world's picture.
BACKDROP = (24, 26, 33)
TEXT = (236, 238, 243)
MUTED = (150, 156, 171)


class Pen:
    """Paints shapes on a sprite, in coordinates that run from 0 to 1 across its width."""

    def __init__(self, surface: pygame.Surface) -> None:
        self._surface = surface
        self._scale = surface.get_width()

    def _pixels(self, *values: float) -> list[int]:
        return [round(value * self._scale) for value in values]

    def disc(self, colour: Colour, centre: Point, radius: float, rim: float = 0) -> None:
        x, y, radius_px, rim_px = self._pixels(*centre, radius, rim)
        pygame.draw.circle(self._surface, colour, (x, y), radius_px, rim_px)

    def box(self, colour: Colour, corner: Point, size: Point, rounding: float = 0) -> None:
        area = self._pixels(*corner, *size)
        pygame.draw.rect(self._surface, colour, area, border_radius=self._pixels(rounding)[0])

    def polygon(self, colour: Colour, points: Sequence[Point]) -> None:
        pygame.draw.polygon(self._surface, colour, [self._pixels(*point) for point in points])

    def stroke(self, colour: Colour, points: Sequence[Point], width: float) -> None:
        """Draw a path with round ends and joints."""
        path = [self._pixels(*point) for point in points]
        pygame.draw.lines(self._surface, colour, False, path, max(1, *self._pixels(width)))
        for point in points:
            self.disc(colour, point, width / 2)


def sprite(paint: Callable[[Pen], None], size: int, degrees: float = 0) -> Sprite:
    """Paint a square sprite large and scale it down, which smooths its edges."""
    large = pygame.Surface((size * 4, size * 4), pygame.SRCALPHA)
    paint(Pen(large))
    if degrees:
        turned = pygame.transform.rotate(large, degrees)
        large = turned.subsurface(large.get_rect(center=turned.get_rect().center)).copy()
    # Without premultiplying, the transparent black around a shape would darken its edge.
    return pygame.transform.smoothscale(large.premul_alpha(), (size, size))


@functools.cache
def _font(size: int) -> pygame.font.Font:
    """A font that is kept keeps its glyphs, and so writes a new word ten times faster."""
    pygame.font.init()
    return pygame.font.Font(None, size)


@functools.lru_cache(maxsize=512)
def _lettering(text: str, size: int, colour: Colour) -> Sprite:
    try:
        letters = _font(size).render(text, True, colour)
    except pygame.error:  # a user's own pygame.quit() has closed the fonts
        _font.cache_clear()
        letters = _font(size).render(text, True, colour)
    padded = pygame.Surface(letters.get_size(), pygame.SRCALPHA)
    padded.blit(letters, (0, 0))
    return padded.premul_alpha()


@functools.lru_cache(maxsize=64)
def _captioned(text: str, size: int, colour: Colour) -> Sprite:
    strip = Canvas(max(1, sum(_width(word, size) for word in text.split(" "))), size)
    strip.write(text, (0, 0), size, colour)
    return strip.surface


def _width(word: str, size: int) -> int:
    return (_lettering(word, size, TEXT).get_width() if word else 0) + size // 4


class Canvas:
    """An RGB picture. `pixels` and `surface` are the same memory.

    Args:
        width: In pixels.
        height: In pixels.
    """

    def __init__(self, width: int, height: int) -> None:
        self.width, self.height = width, height
        self.pixels: Array = np.zeros((height, width, 3), np.uint8)
        self.surface = pygame.image.frombuffer(self.pixels.data, (width, height), "RGB")
        self.surface.fill(BACKDROP)

    def fill(self, colour: Colour, corner: Point, size: Point) -> None:
        """Fill a rectangle.

        Args:
            colour: Red, green and blue, from 0 to 255.
            corner: The top left corner, as x and y in pixels.
            size: Its width and height.
        """
        self.surface.fill(colour, (corner, size))

    def stamp(self, image: Sprite, corner: Point) -> None:
        """Draw a sprite.

        Args:
            image: A pygame surface with premultiplied alpha.
            corner: The top left corner, as x and y in pixels.
        """
        self.surface.blit(image, corner, special_flags=pygame.BLEND_PREMULTIPLIED)

    def path(self, colour: Colour, points: Sequence[Point]) -> None:
        """Draw a thin, smooth line through some points.

        Args:
            colour: Red, green and blue, from 0 to 255.
            points: Two or more, as x and y in pixels.
        """
        if len(points) == 2:  # `aalines` would read a third, and shade the ends by chance
            pygame.draw.aaline(self.surface, colour, points[0], points[1])
        else:
            pygame.draw.aalines(self.surface, colour, False, points)

    def line(self, colour: Colour, start: Point, end: Point, width: float = 1) -> None:
        """Draw a smooth, straight line.

        Args:
            colour: Red, green and blue, from 0 to 255.
            start: One end, as x and y in pixels.
            end: The other.
            width: In pixels.
        """
        length = math.dist(start, end)
        if width <= 1 or length == 0:
            self.path(colour, [start, end])
            return
        reach = (width - 1) / 2 / length
        dx, dy = (end[1] - start[1]) * reach, (start[0] - end[0]) * reach
        sides = ((start, 1), (end, 1), (end, -1), (start, -1))
        outline = [(x + side * dx, y + side * dy) for (x, y), side in sides]
        pygame.draw.aalines(self.surface, colour, True, outline)
        if width > 2:
            pygame.draw.polygon(self.surface, colour, [(round(x), round(y)) for x, y in outline])

    def dot(self, colour: Colour, centre: Point, radius: float) -> None:
        """Draw a smooth disc.

        Args:
            colour: Red, green and blue, from 0 to 255.
            centre: As x and y in pixels.
            radius: In pixels.
        """
        pygame.draw.aacircle(self.surface, colour, (round(centre[0]), round(centre[1])), radius)

    def write(self, text: str, corner: Point, size: int = 20, colour: Colour = TEXT) -> float:
        """Write a line, and return the x at which it ends. Words are cached one by one.

        Args:
            text: One line.
            corner: The top left corner, as x and y in pixels.
            size: The font's size in pixels.
            colour: Red, green and blue, from 0 to 255.
        """
        x, y = corner
        for word in text.split(" "):
            if word:
                image = _lettering(word, size, colour)
                self.stamp(image, (x, y))
                x += image.get_width()
            x += size // 4
        return x

    def caption(self, text: str, corner: Point, size: int = 20, colour: Colour = TEXT) -> float:
        """Like `write`, for text on the backdrop. It is opaque, and so several times faster.

        Args:
            text: One line.
            corner: The top left corner, as x and y in pixels.
            size: The font's size in pixels.
            colour: Red, green and blue, from 0 to 255.
        """
        return self.surface.blit(_captioned(text, size, colour), corner).right

    def label(self, text: str, centre: Point, size: int = 20, colour: Colour = TEXT) -> None:
        """Write a line, centred on a point.

        Args:
            text: One line.
            centre: As x and y in pixels.
            size: The font's size in pixels.
            colour: Red, green and blue, from 0 to 255.
        """
        image = _lettering(text, size, colour)
        self.stamp(image, image.get_rect(center=centre).topleft)


def outlined(image: Sprite, colour: Colour) -> Sprite:
    """Return a sprite with an edge of one pixel, so that it shows on any ground."""
    edge = pygame.mask.from_surface(image, 64).to_surface(setcolor=colour, unsetcolor=(0, 0, 0, 0))
    result = image.copy()
    result.blits([(edge, shift) for shift in itertools.product((-1, 0, 1), repeat=2)])
    result.blit(image, (0, 0))
    return result
