"""Drawing explanations over a frame, in any world."""

import textwrap
from collections.abc import Mapping
from itertools import pairwise
from typing import Any, Protocol, runtime_checkable

from .canvas import BACKDROP, MUTED, TEXT, Canvas, Colour, Point
from .explanation import Explanation, Place, one_line
from .tags import Tags

# isort: split
import pygame

MARK = (255, 110, 220)
FARTHEST_PX = 10**6  # pygame's coordinates are 32-bit
LONGEST_TAG = 24
TAG_GAP_PX = 11  # from an agent's centre to the edge of its number above, and of its goal below
LINE_PX, LETTER_PX, MARGIN_PX = 18, 7, 8
LONE_LINES, MOST_LINES = 4, 12


@runtime_checkable
class MapRenderer(Protocol):
    """A renderer that knows where things are in the frame that it has just drawn."""

    def place_pixel(self, game: Any, seat: int, place: Place) -> Point:
        """Return the pixel of a place, which is in the terms of one seat."""

    def seat_pixel(self, game: Any, seat: int) -> Point:
        """Return the pixel at which a seat's agent stands."""


@runtime_checkable
class NumberingRenderer(Protocol):
    """A renderer that writes numbers on its agents."""

    def shows_number(self, game: Any, seat: int) -> bool:
        """Return whether a seat's agent already carries the seat's number."""


class Overlay:
    """Draws on one frame. Unless its renderer is a `MapRenderer`, a place is a pixel."""

    def __init__(self, canvas: Canvas, renderer: Any, game: Any) -> None:
        self._canvas, self._game = canvas, game
        self._map = renderer if isinstance(renderer, MapRenderer) else None
        self._numbering = renderer if isinstance(renderer, NumberingRenderer) else None
        self._tags = Tags(canvas)

    def draw_marks(self, seat: int, explanation: Explanation) -> None:
        route = [self._pixel(seat, place) for place in explanation.route]
        target = [self._pixel(seat, explanation.target)] if explanation.target else []
        here = [_near(self._map.seat_pixel(self._game, seat))] if self._map else []
        frame = self._canvas.surface.get_clip()
        for start, end in pairwise(here + (route or target)):
            if ends := frame.clipline(start, end):
                self._canvas.line(MARK, ends[0], ends[1], 3 if route else 1)
        for point in filter(frame.collidepoint, route):
            self._canvas.dot(MARK, point, 4)
        for point in filter(frame.collidepoint, target):
            pygame.draw.aacircle(self._canvas.surface, BACKDROP, point, 13, 5)
            pygame.draw.aacircle(self._canvas.surface, MARK, point, 12, 3)
        for place, label in explanation.labels.items():
            if line := self._line_at(label, point := self._pixel(seat, place)):
                self._tags.write_at(line, point, 20, TEXT)

    def avoid(self, seat: int) -> None:
        """Keep numbers and goals off a seat's agent, where there is room elsewhere."""
        if self._map:
            x, y = _near(self._map.seat_pixel(self._game, seat))
            self._tags.obstacles.append(pygame.Rect(x - 6, y - 6, 12, 12))

    def write_goal(self, seat: int, goal: str) -> None:
        self._write_beside(seat, goal, 16, MARK, down=1)

    def write_number(self, seat: int, number: str) -> None:
        if not (self._numbering and self._numbering.shows_number(self._game, seat)):
            self._write_beside(seat, number, 18, TEXT, down=-1)

    def _write_beside(self, seat: int, text: str, size: int, colour: Colour, down: int) -> None:
        if self._map:
            point = _near(self._map.seat_pixel(self._game, seat))
            if line := self._line_at(text, point):
                self._tags.write_beside(line, point, TAG_GAP_PX, size, colour, down)

    def _pixel(self, seat: int, place: Place) -> Point:
        place = _near(place)
        return _near(self._map.place_pixel(self._game, seat, place) if self._map else place)

    def _line_at(self, text: str, point: Point) -> str:
        """Shorten a text for a tag. Outside the picture, nothing of it is left."""
        is_inside = self._canvas.surface.get_clip().collidepoint(point)
        return one_line(text, LONGEST_TAG).strip() if is_inside else ""


def with_text(canvas: Canvas, explanations: Mapping[str, Explanation], seats: int) -> Canvas:
    """Return a frame with the agents' words below it, in a strip whose height never changes."""
    room = LONE_LINES if seats == 1 else min(seats, MOST_LINES)
    most, lines = max((canvas.width - 2 * MARGIN_PX) // LETTER_PX, 8), []
    for agent, explanation in explanations.items():
        values = "  ".join(f"{name}={value}" for name, value in explanation.values.items())
        if seats > 1:
            lines.append(f"{agent}: {explanation.goal}  {values}")
            continue
        for line in [*explanation.text.splitlines()[: room + 1], values]:
            lines += textwrap.wrap(line[: most * (room + 1)], most)
    if len(lines) > room:
        lines[room - 1 :] = ["... a replay page has the rest"]
    framed = Canvas(canvas.width, canvas.height + room * LINE_PX + MARGIN_PX)
    framed.pixels[: canvas.height] = canvas.pixels
    framed.fill(MUTED, (0, canvas.height), (canvas.width, 1))
    for row, line in enumerate(lines):
        framed.write(one_line(line, most), (MARGIN_PX, canvas.height + 6 + row * LINE_PX), 18)
    return framed


def _near(point: Point) -> Point:
    """Bring a far point closer, along its direction."""
    shrink = max(abs(point[0]), abs(point[1]), FARTHEST_PX) / FARTHEST_PX
    return float(point[0] / shrink), float(point[1] / shrink)
