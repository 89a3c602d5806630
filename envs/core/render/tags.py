"""Short labels over a picture, placed so that none covers another."""

import functools

from .canvas import Canvas, Colour, Point, Sprite

# isort: split
import pygame

#: The sides of a thing on which its label may stand, as steps right and down, best first.
SIDES = ((0, 1), (0, -1), (1, 0), (-1, 0), (1, 1), (-1, 1), (1, -1), (-1, -1))


class Tags:
    """The labels of one frame. Each has a dark ground, which any floor leaves legible."""

    def __init__(self, canvas: Canvas) -> None:
        self._surface = canvas.surface
        self._written: list[pygame.Rect] = []
        #: What a label should not cover if it can help it.
        self.obstacles: list[pygame.Rect] = []

    def keep_clear(self, box: pygame.Rect) -> None:
        """Keep labels off a place altogether."""
        self._written.append(box)

    def is_free(self, point: Point) -> bool:
        """Return whether a small mark at a point would touch no label and no obstacle."""
        mark = pygame.Rect(point[0] - 1, point[1] - 1, 3, 3)
        return mark.collidelist(self._written) < 0 and mark.collidelist(self.obstacles) < 0

    def write_at(self, text: str, centre: Point, size: int, colour: Colour) -> None:
        image = _tag(text, size, colour)
        self._write(image, self._box(image, *centre))

    def write_beside(
        self, text: str, centre: Point, gap_px: float, size: int, colour: Colour, down: int = 1
    ) -> None:
        """Write on the best free side of a point: below it, or above with `down=-1`.

        If other labels take up every side, this one is left out.
        """
        image, (x, y) = _tag(text, size, colour), centre
        boxes = []
        for across, along in SIDES:
            gap = gap_px * (0.7 if across and along else 1)
            shift = across * (gap + image.width / 2), down * along * (gap + image.height / 2)
            boxes.append(self._box(image, x + shift[0], y + shift[1]))
        if free := [box for box in boxes if box.collidelist(self._written) < 0]:
            self._write(image, min(free, key=lambda box: len(box.collidelistall(self.obstacles))))

    def _box(self, image: Sprite, x: float, y: float) -> pygame.Rect:
        return image.get_rect(center=(round(x), round(y))).clamp(self._surface.get_clip())

    def _write(self, image: Sprite, box: pygame.Rect) -> None:
        self._surface.blit(image, box)
        self._written.append(box.inflate(2, 2))


@functools.lru_cache(maxsize=256)
def _tag(text: str, size: int, colour: Colour) -> Sprite:
    strip = Canvas(size * (len(text) + 1), size * 3 // 4 + 2)
    width = int(strip.write(text, (3, 1), size, colour))
    return strip.surface.subsurface((0, 0, min(width, strip.width), strip.height)).copy()
