"""Pictures of NanoBot on its taped floor: its true track, and where it believes that it is."""

import numpy as np

from ...core.records import plain
from ...core.render.canvas import BACKDROP, MUTED, TEXT, Canvas, Colour, Pen, Point, Sprite
from ...core.render.legend import above_legend, icon
from ..state import Percept, Player
from ..tasks import score
from ..wheels.body import (
    ANY_NUMBER,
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
from .captions import LINE_PX, MARGIN_PX, NEWS, belongings, cave_legend, fate, write_numbers
from .fields import picture, pieces_of, stamp_corners, stamp_pieces
from .picture import BOARD_PX
from .text import hunters_notes, seen_fields

# isort: split
import pygame

BORDER_PX = 24  # round the board, for a robot that overhangs it
BLACK, VISITED, TAPE = (10, 10, 12), (44, 46, 56), (238, 238, 232)
ROBOT, TRACK, BELIEVED, LIT = (24, 160, 182), (90, 210, 226), (255, 150, 60), (255, 70, 90)
# The chassis, in millimetres ahead of and to the left of the axle's middle.
OUTLINE = [(-28, 60), (30, 60), (62, 36), (62, -36), (30, -60), (-28, -60)]
WHEEL_RADIUS_MM, TYRE_MM = 30, 14


class FloorRenderer:
    """Draws a board of any size. With `fog`, it leaves the unvisited squares empty."""

    _canvas: Canvas

    def __init__(self, fog: bool) -> None:
        self._fog = fog
        self._floor = Canvas(BOARD_PX + 2 * MARGIN_PX + 16, BOARD_PX + 2 * LINE_PX + 4)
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
        hunter, body, floor = plain(drive.players)[0], drive.body, self._floor
        if self._source is None:
            self._canvas = above_legend(floor.width, floor.height, self._legend(drive))
        canvas = self._canvas
        places = hunter.row, hunter.col, hunter.home_row, hunter.home_col
        source = drive.fields.shape, drive.fields.tobytes(), drive.notes.tobytes(), places
        if source != self._source:
            self._source = source
            self._paint_floor(drive)
        canvas.pixels[: floor.height] = floor.pixels
        pose, believed = plain(body.pose), plain(body.believed)
        slots = np.arange(body.track_points)[-TRACK_POINTS:] % TRACK_POINTS
        track = drive.track[slots] * (self.field_px / SQUARE_MM) + self._origin
        canvas.path(TRACK, [*track.tolist(), self._pixel(pose, 0, 0)])
        self._draw_robot(drive, pose, bool(hunter.has_gold))
        outline = [self._pixel(believed, *corner) for corner in OUTLINE]
        for start, end in zip(outline, outline[1:] + outline[:1]):
            canvas.line(BELIEVED, start, end, 3)
        self._draw_what_is_under(drive, hunter)
        self._draw_captions(hunter, bool(body.is_off_board), steps)
        if drive.errors.questions != ANY_NUMBER:
            corner = canvas.width - 150, floor.height - LINE_PX + 3
            canvas.caption(f"questions left: {body.questions_left}", corner, 20, MUTED)
        return canvas

    def _legend(self, drive: Drive) -> dict[str, Sprite]:
        def outline(colour: Colour, is_filled: bool) -> Sprite:
            corners = [(0.5 - left / 140, 0.62 - ahead / 140) for ahead, left in OUTLINE]
            if is_filled:
                return icon(lambda pen: pen.polygon(colour, corners))
            return icon(lambda pen: pen.stroke(colour, [*corners, corners[0]], 0.1))

        def track(pen: Pen) -> None:
            pen.stroke(TRACK, [(0.1, 0.8), (0.5, 0.8), (0.5, 0.2), (0.9, 0.2)], 0.07)

        return {
            "robot": outline(ROBOT, True),
            "its track": icon(track),
            "its place by reckoning": outline(BELIEVED, False),
            "sensor on tape": icon(lambda pen: pen.disc(LIT, (0.5, 0.5), 0.25)),
        } | cave_legend(drive.rules, VISITED, BLACK)

    def _draw_what_is_under(self, drive: Drive, hunter: Player) -> None:
        """Show the things on the robot's own square in a corner, where it does not drive."""
        side = self.field_px * 7 // 20
        x, y = self.corner(hunter.row + 0.96, hunter.col + 0.96)
        for (paint,) in pieces_of(int(drive.fields[hunter.row, hunter.col])):
            self._canvas.stamp(picture(paint, side), (x - side, y - side))

    def _draw_captions(self, hunter: Player, is_off_board: bool, steps: int) -> None:
        canvas, bottom = self._canvas, (MARGIN_PX, self._floor.height - LINE_PX + 3)
        x = canvas.caption(f"score {score(hunter)}", (MARGIN_PX, 8), 22)
        canvas.caption(belongings(hunter), (x + 12, 8), 22, artwork.GOLD)
        canvas.caption(f"{steps * STEP_S:.1f} s", (canvas.width - 72, 8), 22, MUTED)
        if not hunter.is_playing:
            words = "drove off the board" if is_off_board else fate(hunter)
            canvas.caption(words, bottom, 20, artwork.GOLD)
        elif hunter.outcome in (Percept.SCREAM, Percept.SILENCE):
            canvas.caption(NEWS[hunter.outcome], bottom, 20, TEXT)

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
        self._origin = (floor.width - width * size) // 2, (floor.height - height * size) // 2 + 10
        edge = max(1, round(size * TAPE_MM / SQUARE_MM / 2))
        floor.surface.fill(BACKDROP)
        x, y = self._origin
        floor.fill(TAPE, (x - edge, y - edge), (width * size + 2 * edge, height * size + 2 * edge))
        write_numbers(floor, (height, width), self._origin, size, edge + 2)
        seen, notes, inner = seen_fields(drive), hunters_notes(drive), size - 2 * edge
        for (row, col), things in np.ndenumerate(drive.fields):
            left, top = self.corner(row, col)
            corner = left + edge, top + edge
            floor.fill(VISITED if seen[row, col] else BLACK, corner, (inner, inner))
            if (seen[row, col] or not self._fog) and (row, col) != (hunter.row, hunter.col):
                stamp_pieces(floor, pieces_of(int(things)), corner, inner, bool(seen[row, col]))
            is_home = (row, col) == (hunter.home_row, hunter.home_col)
            stamp_corners(floor, int(notes[row, col]), int(is_home), corner, inner)
