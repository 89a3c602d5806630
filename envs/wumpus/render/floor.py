"""Pictures of NanoBot on its taped floor: its true track, and where it believes that it is."""

import numpy as np

from ...core.records import plain
from ...core.render.canvas import BACKDROP, MUTED, Canvas, Colour, Point
from ..state import Percept
from ..tasks import score
from ..wheels.body import (
    AXLE_MM,
    SENSOR_AHEAD_MM,
    SENSOR_ASIDE_MM,
    SQUARE_MM,
    STEP_S,
    TAPE_MM,
    TRACK_POINTS,
    Drive,
    Pose,
)
from . import artwork
from .picture import BOARD_PX, LINE_PX, MARGIN_PX, SCENTS, THINGS, picture
from .text import hunters_notes, seen_fields

# isort: split
import pygame

BORDER_PX = 24  # round the board, for a robot that overhangs it
BLACK, VISITED, TAPE = (10, 10, 12), (44, 46, 54), (238, 238, 232)
ROBOT, TRACK, BELIEVED, LIT = (24, 160, 182), (90, 210, 226), (255, 150, 60), (255, 70, 90)
# The chassis, in millimetres ahead of and to the left of the axle's middle.
OUTLINE = [(-28, 60), (30, 60), (62, 36), (62, -36), (30, -60), (-28, -60)]
WHEEL_RADIUS_MM, TYRE_MM = 30, 14


class FloorRenderer:
    """Draws a board of any size. With `fog`, it leaves the unvisited squares empty."""

    def __init__(self, fog: bool) -> None:
        self._fog = fog
        frame = BOARD_PX + 2 * MARGIN_PX, BOARD_PX + 2 * (MARGIN_PX + LINE_PX)
        self._floor, self._canvas = Canvas(*frame), Canvas(*frame)
        self._source: object = None  # what the floor was last painted from
        self.field_px, self._origin = 1, (0, 0)

    def corner(self, row: float, col: float) -> Point:
        """The pixel at the top left of a square."""
        return self._origin[0] + col * self.field_px, self._origin[1] + row * self.field_px

    def place_pixel(self, drive: Drive, seat: int, place: Point) -> Point:
        """A place is a square's row and column."""
        return self.corner(place[0] + 0.5, place[1] + 0.5)

    def seat_pixel(self, drive: Drive, seat: int) -> Point:
        return self._pixel(drive.body.pose, 0, 0)

    def draw(self, drive: Drive, steps: int) -> Canvas:
        hunter, body, canvas = plain(drive.players)[0], drive.body, self._canvas
        source = drive.fields.shape, drive.fields.tobytes(), drive.notes.tobytes()
        if (source, hunter.home_row, hunter.home_col) != self._source:
            self._source = source, hunter.home_row, hunter.home_col
            self._paint_floor(drive)
        canvas.pixels[:] = self._floor.pixels
        pose, believed = plain(body.pose), plain(body.believed)
        slots = np.arange(body.track_points)[-TRACK_POINTS:] % TRACK_POINTS
        track = drive.track[slots] * (self.field_px / SQUARE_MM) + self._origin
        canvas.path(TRACK, [*track.tolist(), self._pixel(pose, 0, 0)])
        self._draw_robot(drive, pose, bool(hunter.has_gold))
        outline = [self._pixel(believed, *corner) for corner in OUTLINE]
        for start, end in zip(outline, outline[1:] + outline[:1]):
            canvas.line(BELIEVED, start, end, 2)
        x = canvas.caption(f"score {score(hunter)}", (MARGIN_PX + 2, MARGIN_PX), 22)
        items = ["arrow"] * bool(hunter.has_arrow) + ["gold"] * bool(hunter.has_gold)
        items += ["off the board" if body.is_off_board else "dead"] * bool(hunter.is_dead)
        items += ["scream"] * (hunter.outcome == Percept.SCREAM)
        canvas.caption("  ".join(items), (x + 12, MARGIN_PX), 22, artwork.GOLD)
        canvas.caption(f"{steps * STEP_S:.1f} s", (canvas.width - 72, MARGIN_PX), 22, MUTED)
        x = canvas.caption("true track", (MARGIN_PX + 2, canvas.height - LINE_PX), 20, TRACK)
        canvas.caption("where it believes it is", (x + 12, canvas.height - LINE_PX), 20, BELIEVED)
        return canvas

    def _pixel(self, pose: Pose, ahead: float, left: float) -> Point:
        x = pose.x + ahead * pose.ahead_x + left * pose.ahead_y
        y = pose.y + ahead * pose.ahead_y - left * pose.ahead_x
        return self.corner(y / SQUARE_MM, x / SQUARE_MM)

    def _draw_robot(self, drive: Drive, pose: Pose, has_gold: bool) -> None:
        canvas, scale = self._canvas, self.field_px / SQUARE_MM
        outline = [self._pixel(pose, *corner) for corner in OUTLINE]
        pygame.draw.polygon(canvas.surface, ROBOT, outline)
        canvas.path(ROBOT, [*outline, outline[0]])
        for side, sign in zip(drive.sides, (1, -1)):
            ends = (self._pixel(pose, end * WHEEL_RADIUS_MM, sign * AXLE_MM / 2) for end in (-1, 1))
            canvas.line(MUTED, next(ends), next(ends), TYRE_MM * scale)
            lamp: Colour = LIT if side.steps_on_white else artwork.INK
            canvas.dot(lamp, self._pixel(pose, SENSOR_AHEAD_MM, sign * SENSOR_ASIDE_MM), 9 * scale)
        colour, radius_mm = (artwork.GOLD, 20) if has_gold else (artwork.WHITE, 7)
        canvas.dot(colour, self._pixel(pose, 0, 0), radius_mm * scale)

    def _paint_floor(self, drive: Drive) -> None:
        floor, (height, width), hunter = self._floor, drive.fields.shape, drive.players[0]
        size = self.field_px = (BOARD_PX - 2 * BORDER_PX) // max(height, width)
        self._origin = (floor.width - width * size) // 2, (floor.height - height * size) // 2
        edge = max(1, round(size * TAPE_MM / SQUARE_MM / 2))
        floor.surface.fill(BACKDROP)
        x, y = self._origin
        floor.fill(TAPE, (x - edge, y - edge), (width * size + 2 * edge, height * size + 2 * edge))
        seen, notes, inner = seen_fields(drive), hunters_notes(drive), size - 2 * edge
        for (row, col), things in np.ndenumerate(drive.fields):
            left, top = self.corner(row, col)
            corner = left + edge, top + edge
            floor.fill(VISITED if seen[row, col] else BLACK, corner, (inner, inner))
            shown = int(things) if seen[row, col] or not self._fog else 0
            layers = [paint for thing, paint in THINGS.items() if shown & thing]
            layers += [paint for note, paint in SCENTS.items() if int(notes[row, col]) & note]
            for paint in layers:
                floor.stamp(picture(paint, inner), corner)
            if (row, col) == (hunter.home_row, hunter.home_col):
                floor.stamp(picture(artwork.home, inner, 0, ROBOT), corner)
