"""Pictures of a maze. The scenery is painted once, and the path and finds are added to a copy."""

import functools
import math
from typing import Any

import numpy as np

from ....stages.maze.maze import PLAIN_COLOUR, TILE_M, TOKEN_KINDS, Floor
from ...core.jit import Kernel, compile_for
from ...core.records import Array, plain
from ...core.render.canvas import BACKDROP, MUTED, Canvas, Colour, Sprite, sprite
from ...core.render.legend import ICON_PX, above_legend, icon
from ..state import (
    FIRST_HAZARD,
    LOG_ENTRIES,
    NONE,
    RADIUS_M,
    TICK_MS,
    Event,
    Game,
    Referee,
    Robot,
    Rules,
    ShapeKind,
    Surface,
)
from . import artwork
from .beams import draw_beams
from .outlines import outlines, paint_polygons

BOARD_PX = 480
SMALLEST_TILE_PX, LARGEST_TILE_PX = 14, 128
MARGIN_PX, LINE_PX = 12, 24
LEGIBLE_PX = 14  # a smaller badge has no letter
HEADING_STEP = 3  # degrees from one sprite to the next
TARGET_RINGS = 2 * 5**4 + 1 * 5**3 + 4 * 5**2 + 3 * 5 + 2  # any five will do for the legend
LONGEST_STRIDE_M = TILE_M  # between two frames; over a longer one, the path is unknown

COLOURS: dict[int, Colour] = {Surface.WALL: artwork.WALL, Surface.OBSTACLE: artwork.OBSTACLE}
NEWS: dict[int, str] = {
    Event.CHECKPOINT: "checkpoint",
    Event.SWAMP_ENTERED: "entered a swamp",
    Event.SWAMP_LEFT: "left the swamp",
    Event.RIGHT_TYPE: "right type",
    Event.IDENTIFIED: "token identified",
    Event.MISIDENTIFIED: "false report",
    Event.REPORT_IGNORED: "report ignored",
    Event.RESTART_ASKED: "asked for a restart",
    Event.STALLED: "stalled",
    Event.FELL: "fell",
    Event.EXIT_BONUS: "exit bonus",
    Event.TIME_UP: "time up",
    Event.MAP_BONUS: "map bonus",
    Event.BATTERY_REPLACED: "battery replaced",
    Event.BATTERY_EMPTY: "battery empty",
}


class MazeRenderer:
    """The state keeps no path, so the path joins the places at which frames were drawn."""

    #: The room under the map, for a subclass to draw in.
    panel_px = 0
    canvas: Canvas

    def __init__(self, rows: int, columns: int) -> None:
        fitting = BOARD_PX // max(rows, columns) // 2 * 2  # video codecs want even sides
        self.tile_px = min(max(fitting, SMALLEST_TILE_PX), LARGEST_TILE_PX)
        self.scale = self.tile_px / TILE_M  # pixels a metre
        across, down = columns * self.tile_px, rows * self.tile_px
        frame = max(across, BOARD_PX) + 2 * MARGIN_PX, max(down, 256) + 2 * (MARGIN_PX + LINE_PX)
        self._scenery, self._trail = Canvas(*frame), Canvas(*frame)
        #: The y of the line of news under the map.
        self.news_y = frame[1] - LINE_PX + 2
        #: The left, top, width and height of the tiles, in pixels.
        self.board = (frame[0] - across) // 2, (frame[1] - down) // 2, across, down
        self._origin = (0.0, 0.0)
        self._rules: Any = None  # they never change
        self._source: object = None  # what the scenery was painted from
        self._reported: Array = np.zeros(0)
        self._last: tuple[Referee, Robot] | None = None
        self._log: object = None  # what the news was read from
        self._news: list[tuple[str, Colour]] = []
        self._beam_loop: Kernel | None = None
        #: The centre of the start tile, as (x, z).
        self.start = (0.0, 0.0)

    def pixel(self, x: Any, z: Any) -> tuple[Any, Any]:
        return self._origin[0] + x * self.scale, self._origin[1] + z * self.scale

    def place_pixel(self, game: Game, seat: int, place: tuple[float, float]) -> tuple[float, float]:
        """A place is metres east and south of the start tile's centre."""
        return self.pixel(self.start[0] + place[0], self.start[1] + place[1])

    def seat_pixel(self, game: Game, seat: int) -> tuple[float, float]:
        return self.pixel(game.robot.x, game.robot.z)

    def draw(self, game: Game, steps: int) -> Canvas:
        self._rules = self._rules or plain(game.rules)
        game = game._replace(
            rules=self._rules,
            level=plain(game.level),
            robot=plain(game.robot),
            referee=plain(game.referee),
        )
        width, height = self._trail.width, self._trail.height
        if self._source is None:
            self.canvas = above_legend(width, height + self.panel_px, self.legend(game.rules))
            self.canvas.surface.set_clip((0, 0, width, height))
        self._update_scenery(game)
        self._extend_path(game)
        self._mark_finds(game)
        self.canvas.pixels[:height] = self._trail.pixels
        self._draw_rays(game)
        self._draw_robot(game.robot)
        self._draw_captions(game)
        return self.canvas

    def legend(self, rules: Rules) -> dict[str, Sprite]:
        rings = TARGET_RINGS if rules.has_targets else NONE
        hazard = _badge(FIRST_HAZARD, rings, False, False, ICON_PX)
        legend = {
            "robot": icon(artwork.robot),
            "its path": icon(artwork.path, artwork.FLOOR),
            "its lidar": icon(artwork.rays, artwork.FLOOR),
            "start": icon(artwork.start),
            "checkpoint": icon(artwork.checkpoint),
            "swamp": icon(artwork.swamp),
            "hole": icon(artwork.hole),
            "passage between areas": icon(artwork.passage),
            "obstacle": icon(artwork.obstacle, artwork.FLOOR),
            "victim: Harmed, Stable, Unharmed": _badge(0, NONE, False, False, ICON_PX),
            "once identified": _badge(0, NONE, True, False, ICON_PX),
            "hazard: Flammable, Poison, Corrosive, Organic": hazard,
        }
        if rules.has_targets:
            legend["fake"] = _badge(0, NONE, False, True, ICON_PX)
        if rules.battery_drain:
            legend["charger"] = icon(artwork.contact)
        return legend

    def _update_scenery(self, game: Game) -> None:
        tiles, shapes = np.asarray(game.tiles), np.asarray(game.shapes)[: game.level.shapes]
        source: tuple[Any, ...] = (game.level,)
        if game.rules.is_generated:
            things = tiles, shapes[: game.level.obstacles], np.asarray(game.tokens)
            source += tuple(table.view(np.uint8).tobytes() for table in things)
        if source == self._source:
            return
        self._source, self._last = source, None
        rules, (left, top) = game.rules, self.board[:2]
        self._origin = left - rules.west * self.scale, top - rules.north * self.scale
        row, column = divmod(game.level.start, rules.columns)
        self.start = rules.west + (column + 0.5) * TILE_M, rules.north + (row + 0.5) * TILE_M
        self._scenery.surface.fill(BACKDROP)
        for index, (floor, colour) in enumerate(zip(tiles["floor"].tolist(), tiles["colour"])):
            if floor != Floor.VOID:
                row, column = divmod(index, rules.columns)
                corner = left + column * self.tile_px, top + row * self.tile_px
                self._scenery.stamp(_floor(floor, tuple(colour), self.tile_px), corner)
        self._paint_shapes(shapes)
        for index in range(game.level.signs):
            self._stamp_token(self._scenery, game, index, is_found=False)

    def _paint_shapes(self, shapes: Array) -> None:
        """Walls along the axes are fitted to whole pixels, which keeps them crisp."""
        polygons = [
            (COLOURS[surface], np.transpose(self.pixel(*np.transpose(corners))))
            for surface, corners in outlines(plain(shapes[shapes["kind"] != ShapeKind.WALL]))
        ]
        paint_polygons(self._scenery, polygons)
        for wall in plain(shapes[shapes["kind"] == ShapeKind.WALL]):
            x, y = self.pixel(wall.x - wall.half_width, wall.z - wall.half_depth)
            width, depth = 2 * self.scale * wall.half_width, 2 * self.scale * wall.half_depth
            corner = math.floor(x + 0.499), math.floor(y + 0.499)
            self._scenery.fill(artwork.WALL, corner, (round(width + 0.001), round(depth + 0.001)))

    def _stamp_token(self, canvas: Canvas, game: Game, index: int, is_found: bool) -> None:
        """Its badge leans out from the wall, on the side that it faces."""
        token, size = plain(game.tokens[index]), max(round(0.36 * self.tile_px), 8)
        x, y = self.pixel(token.x, token.z)
        x, y = x + token.facing_x * size / 4, y + token.facing_z * size / 4
        badge = _badge(token.kind, token.rings, is_found, index >= game.level.tokens, size)
        canvas.stamp(badge, (round(x - size / 2), round(y - size / 2)))

    def _extend_path(self, game: Game) -> None:
        referee, robot = game.referee, game.robot
        last, self._last = self._last, (referee, robot)
        if last is None or referee.ticks < last[0].ticks:
            self._trail.pixels[:] = self._scenery.pixels
            self._reported = np.zeros(game.level.tokens, bool)
            return
        start, end = (last[1].x, last[1].z), (robot.x, robot.z)
        if referee.restarts == last[0].restarts and 0 < math.dist(start, end) <= LONGEST_STRIDE_M:
            width = 2 if self.tile_px >= 40 else 1
            shift = (width - 1) / 2 / self.scale  # so that a path along the grid is crisp
            start, end = (self.pixel(x - shift, z - shift) for x, z in (start, end))
            self._trail.line(artwork.PATH, start, end, width)

    def _mark_finds(self, game: Game) -> None:
        reported = np.asarray(game.sightings)["reported"][: game.level.tokens] != 0
        if reported.tobytes() == self._reported.tobytes():
            return
        for index in np.flatnonzero(reported != self._reported).tolist():
            self._stamp_token(self._trail, game, index, bool(reported[index]))
        self._reported = reported

    def _draw_rays(self, game: Game) -> None:
        x, y = self.pixel(game.robot.x, game.robot.z)
        lidar, beams = np.asarray(game.lidar), game.rules.beams
        arguments = self.canvas.pixels, self.board, lidar, beams, x, y, self.scale
        self._beam_loop = self._beam_loop or compile_for(draw_beams, None, arguments)
        self._beam_loop(arguments)

    def _draw_robot(self, robot: Robot) -> None:
        size = max(round(2 * RADIUS_M * self.scale), 10)
        heading = math.degrees(math.atan2(-robot.ahead_z, robot.ahead_x))
        image = _robot(size, round(heading / HEADING_STEP) * HEADING_STEP % 360)
        x, y = self.pixel(robot.x, robot.z)
        self.canvas.stamp(image, (round(x - size / 2), round(y - size / 2)))

    def _draw_captions(self, game: Game) -> None:
        canvas, referee = self.canvas, game.referee
        x = canvas.caption(f"score {round(referee.score, 2):g}", (MARGIN_PX, 8), 22)
        found = f"identified {referee.identified}/{game.level.tokens}"
        x = canvas.caption(found, (x + 8, 8), 22, MUTED)
        if game.rules.battery_drain:
            canvas.caption(f"battery {referee.battery:.0f}%", (x + 8, 8), 22, MUTED)
        seconds = max(game.rules.duration_s - referee.game_ticks * TICK_MS // 1000, 0)
        # In two parts, since lettering that has been drawn before is far quicker.
        minutes = str(seconds // 60)
        x = canvas.caption(minutes, (canvas.width - 66 - 9 * len(minutes), 8), 22)
        canvas.caption(f":{seconds % 60:02} left", (x - 5, 8), 22)
        log = game.referee.entries, np.asarray(game.log).view(np.uint8).tobytes()
        if log != self._log:
            self._log, self._news = log, latest_news(game)
        x = MARGIN_PX
        for words, colour in self._news:
            x = canvas.caption(words, (x, self.news_y), 20, colour) + 10


def latest_news(game: Game) -> list[tuple[str, Colour]]:
    """What the referee logged in the last tick in which it logged anything."""
    entries, log = game.referee.entries, plain(np.asarray(game.log))
    recent = [log[number % LOG_ENTRIES] for number in range(max(entries - LOG_ENTRIES, 0), entries)]
    news: list[tuple[str, Colour]] = []
    for entry in recent:
        if entry.game_ticks == recent[-1].game_ticks and entry.event in NEWS:
            points = f" {entry.points:+g}" if entry.points else ""
            colour = artwork.GAIN if entry.points > 0 else artwork.LOSS if points else MUTED
            news.append((NEWS[entry.event] + points, colour))
    return news


@functools.lru_cache(maxsize=256)
def _floor(floor: int, colour: tuple[float, ...], size: int) -> Sprite:
    """A coloured tile is paler than it is, so that the path shows on it."""
    if floor != Floor.PLAIN or colour == PLAIN_COLOUR:
        return sprite(artwork.FLOORS.get(Floor(floor), artwork.plain), size)
    red, green, blue = (round(100 + 155 * level) for level in colour)
    return sprite(lambda pen: artwork.plain(pen, (red, green, blue)), size)


@functools.lru_cache(maxsize=512)
def _robot(size: int, degrees: int) -> Sprite:
    return sprite(artwork.robot, size, degrees)


@functools.lru_cache(maxsize=256)
def _badge(kind: int, rings: int, is_found: bool, is_fake: bool, size: int) -> Sprite:
    is_hazard = kind >= FIRST_HAZARD
    colour = artwork.FOUND if is_found else artwork.HAZARD if is_hazard else artwork.VICTIM
    colour = artwork.FAKE if is_fake else colour
    if rings == NONE:
        image = sprite(lambda pen: artwork.badge(pen, is_hazard, colour), size)
    else:
        image = sprite(lambda pen: artwork.target(pen, rings, colour), size)
    if size >= LEGIBLE_PX:
        face = Canvas(size, size)
        face.surface = image
        ink = artwork.WHITE if is_found else artwork.INK
        face.label(
            "×" if is_fake else TOKEN_KINDS[kind], (size / 2, size / 2 + 1), size * 3 // 4, ink
        )
    return image
