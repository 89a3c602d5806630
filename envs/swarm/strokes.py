"""Anti-aliased lines and dots, at any angle and between pixels."""

import math
from collections.abc import Sequence

from ..core.canvas import Canvas, Colour, Point

# isort: split
import pygame  # after the canvas, which silences its greeting


class StrokeCanvas(Canvas):
    def path(self, colour: Colour, points: Sequence[Point]) -> None:
        pygame.draw.aalines(self.surface, colour, False, points)

    def line(self, colour: Colour, start: Point, end: Point, width: float = 1) -> None:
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
        pygame.draw.aacircle(self.surface, colour, (round(centre[0]), round(centre[1])), radius)
