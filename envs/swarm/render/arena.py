"""Pictures of an arena: its floor and walls, the robots, and what they see and hear."""

import functools
import math
from typing import Any

import numpy as np

from ....stages.swarm.arena import CELL_MM
from ...core.records import Array
from ...core.render.canvas import BACKDROP, Canvas, Colour, Point, Sprite, sprite
from ...core.render.legend import above_legend, icon
from ..state import (
    BEAMER,
    BEAMER_MM,
    DIAMETER_MM,
    RADIUS_MM,
    SECTORS,
    TICK_S,
    Direction,
    Game,
    Robot,
    Role,
)
from . import artwork

FLOOR_PX = (720, 540)  # the largest that the floor is drawn
NARROWEST_PX = 480  # the captions need this much
MARGIN_PX, LINE_PX = 10, 24
SMALLEST_SPRITE_PX = 6  # smaller robots are dots, without rays
HEADING_STEP = 5  # degrees from one sprite to the next
# For each sector, the turns from straight ahead to the points of its arc. Pixels count downwards.
ARCS = np.exp(-1j * np.radians(60 * np.arange(SECTORS)[:, None] + [-26, -9, 9, 26])).tolist()
TOP_PX = MARGIN_PX + LINE_PX
ROLE_NAMES: dict[int, str] = {Role.NORMAL: "robot", Role.SCOUT: "scout", Role.LEADER: "leader"}


@functools.lru_cache(maxsize=2048)
def robot_sprite(role: int, size: int, degrees: int) -> Sprite:
    return sprite(lambda pen: artwork.robot(pen, role), size, degrees)


def robot_icon(role: int) -> Sprite:
    return icon(lambda pen: artwork.robot(pen, role), artwork.FLOOR)


def seen_from(robot: Robot, place: Point) -> Point:
    """Return the point that is some millimetres ahead of a robot's centre, and to its left."""
    point = complex(robot.x, robot.y) + complex(robot.cos, robot.sin) * complex(*place)
    return point.real, point.imag


class ArenaRenderer:
    """Draws the arena and its robots. Each task's subclass adds its floor, marks and caption."""

    canvas: Canvas

    def __init__(self, width_mm: float, height_mm: float) -> None:
        self.scale = min(FLOOR_PX[0] / width_mm, FLOOR_PX[1] / height_mm)
        across, down = (max(round(side * self.scale), 1) for side in (width_mm, height_mm))
        # Video codecs want even sides.
        width, height = max(across, NARROWEST_PX) + 2 * MARGIN_PX, TOP_PX + down + MARGIN_PX
        self.background = Canvas(width + width % 2, height + height % 2)
        left, top = (self.background.width - across) // 2, TOP_PX
        self._origin = left, top + down
        self.floor = np.s_[top : top + down, left : left + across]
        # The millimetres at the middle of each column and each row of the floor's pixels.
        self.xs = (np.arange(across) + 0.5) * width_mm / across
        self.ys = (np.arange(down)[::-1] + 0.5) * height_mm / down
        #: The walls that have been painted: as the game has them, and as a flag for each pixel.
        self.corners: Array | None = None
        self.walls = np.zeros((down, across), bool)

    def pixel(self, x: Any, y: Any) -> tuple[Any, Any]:
        return self._origin[0] + x * self.scale, self._origin[1] - y * self.scale

    def above_robot(self, x: float, y: float) -> tuple[float, float]:
        """Return the pixel at the upper edge of a robot that stands at a point."""
        return self.pixel(x, y + RADIUS_MM)

    def place_pixel(self, game: Game, seat: int, place: Point) -> Point:
        return self.pixel(*seen_from(game.robots[seat], place))

    def seat_pixel(self, game: Game, seat: int) -> Point:
        return self.pixel(game.robots[seat].x, game.robots[seat].y)

    def draw(self, game: Game, steps: int) -> Canvas:
        self.draw_floor(game)
        robots = np.asarray(game.robots)
        if DIAMETER_MM * self.scale < SMALLEST_SPRITE_PX:
            self._draw_dots(robots)
        else:
            self._draw_rays(robots)
            self._draw_messages(robots)
            self._draw_bodies(robots)
        self.write_captions(self.canvas, game, steps)
        return self.canvas

    def draw_floor(self, game: Game) -> None:
        """Start a frame, with all that lies flat on the floor."""
        background = self.background
        if self.corners is None:
            self.canvas = above_legend(background.width, background.height, self.legend(game))
        if self.corners is None or not np.array_equal(self.corners, game.corners):
            self._paint_frame(game)
            self.paint_floor(np.array(artwork.FLOOR))
            self.forget_floor()
        self.update_floor(game)
        self.canvas.pixels[: background.height] = background.pixels
        self.draw_marks(game)

    def write_captions(self, canvas: Canvas, game: Game, steps: int) -> None:
        canvas.caption(self.caption(game), (MARGIN_PX, 8), 22)
        canvas.caption(f"{steps * TICK_S:.1f} s", (canvas.width - 72, 8), 22)

    def legend(self, game: Game) -> dict[str, Sprite]:
        """List what the picture shows: the task's own marks, then what every robot senses."""
        return self.task_legend(game) | {
            "proximity sensor": icon(artwork.proximity, artwork.FLOOR),
            "beamer: sees far ahead": icon(artwork.beam, artwork.FLOOR),
            "message": icon(artwork.message, artwork.FLOOR),
        }

    def task_legend(self, game: Any) -> dict[str, Sprite]:
        roles = np.unique(game.roles).tolist()
        return {ROLE_NAMES.get(role, f"role {role}"): robot_icon(role) for role in roles}

    def forget_floor(self) -> None:
        """Note that the floor is bare again."""

    def update_floor(self, game: Any) -> None:
        """Paint whatever has changed on the floor."""

    def draw_marks(self, game: Any) -> None:
        """Draw what lies under the robots."""

    def caption(self, game: Any) -> str:
        raise NotImplementedError

    def paint_floor(self, colours: Array, area: Any = np.s_[:, :]) -> None:
        """Colour the floor, or a part of it, and spare the walls."""
        floor = self.background.pixels[self.floor]
        floor[area] = np.where(self.walls[area][..., None], artwork.WALL, colours)

    def line(self, colour: Colour, start: Point, end: Point, width: float = 1) -> None:
        """Draw a line between two points given in millimetres, `width` pixels wide."""
        self.canvas.line(colour, self.pixel(*start), self.pixel(*end), width)

    def _paint_frame(self, game: Game) -> None:
        """Paint the border and the walls."""
        rows, columns = self.floor
        self.corners = np.array(game.corners)
        self.background.pixels[:] = BACKDROP
        size = columns.stop - columns.start + 8, rows.stop - rows.start + 8
        self.background.fill(artwork.WALL, (columns.start - 4, rows.start - 4), size)
        self.background.pixels[self.floor] = BACKDROP
        cell, thickness = math.ceil(CELL_MM * self.scale), 4 if self.scale > 0.2 else 1
        for direction, (across, up) in ((Direction.RIGHT, (cell, 0)), (Direction.UP, (0, cell))):
            for row, column in np.argwhere(game.corners & direction.value).tolist():
                x, y = self.pixel(column * CELL_MM, row * CELL_MM)
                corner = round(x - thickness / 2), round(y - up - thickness / 2)
                self.background.fill(artwork.WALL, corner, (across + thickness, up + thickness))
        self.walls = (self.background.pixels[self.floor] == artwork.WALL).all(axis=-1)

    def _draw_rays(self, robots: Array) -> None:
        """Draw the beamer as a line, and each proximity reading as an arc at its range."""
        for x, y, cos, sin, gaps in zip(
            *(robots[field].tolist() for field in ("x", "y", "cos", "sin", "gaps"))
        ):
            # Points are complex numbers of pixels. `ahead` is one millimetre long.
            centre, ahead = complex(*self.pixel(x, y)), complex(cos, -sin) * self.scale
            tip = centre + ahead * (RADIUS_MM + min(gaps[BEAMER], BEAMER_MM))
            self.canvas.path(artwork.BEAM, [(centre.real, centre.imag), (tip.real, tip.imag)])
            for turns, gap in zip(ARCS, gaps):
                if gap < math.inf:
                    arc = [centre + ahead * (RADIUS_MM + gap) * turn for turn in turns]
                    self.canvas.path(artwork.PROXIMITY, [(at.real, at.imag) for at in arc])

    def _draw_messages(self, robots: Array) -> None:
        """Draw each message as a line from its sender, with a dot where it arrives."""
        places = np.stack([robots["x"], robots["y"]], axis=1)
        for seat, channel in np.argwhere(robots["strengths"] > 0).tolist():
            here, there = places[seat], places[robots["senders"][seat, channel]]
            rim = here + (there - here) * (RADIUS_MM + 5) / math.dist(here, there)
            self.line(artwork.MESSAGE, tuple(there), tuple(rim), 1.5)
            self.canvas.dot(artwork.MESSAGE, self.pixel(*rim), max(5 * self.scale, 1.5))

    def _draw_bodies(self, robots: Array) -> None:
        size = round(DIAMETER_MM * self.scale)
        for x, y, heading, role in robots[["x", "y", "heading", "role"]].tolist():
            left, top = self.pixel(x - RADIUS_MM, y + RADIUS_MM)
            degrees = round(heading / HEADING_STEP) * HEADING_STEP % 360
            self.canvas.stamp(robot_sprite(role, size, degrees), (round(left), round(top)))

    def _draw_dots(self, robots: Array) -> None:
        columns, rows = (axis.astype(int) for axis in self.pixel(robots["x"], robots["y"]))
        colours = np.array([artwork.body_colour(role) for role in range(robots["role"].max() + 1)])
        size = max(round(DIAMETER_MM * self.scale), 2)
        for down, across in np.ndindex(size, size):
            spots = rows + down - size // 2, columns + across - size // 2
            self.canvas.pixels[spots] = colours[robots["role"]]
