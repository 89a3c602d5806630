"""Pictures of a cave. A field is painted again only when what it shows has changed."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from ...core.records import Array, plain
from ...core.render.canvas import BACKDROP, MUTED, Canvas, Colour, Point, Sprite, sprite
from ..geometry.grid import ahead, is_inside
from ..state import Game, Note, Percept, Player, Thing
from ..tasks import score
from . import artwork
from .text import hunters_notes, percept_names, seen_fields

BOARD_PX = 480
SMALLEST_FIELD_PX = 6
MARGIN_PX, LINE_PX = 8, 24

THINGS = {
    Thing.TRAP: artwork.trap,
    Thing.CARCASS: artwork.carcass,
    Thing.WUMPUS: artwork.wumpus,
    Thing.GOLD: artwork.gold,
}
SCENTS = {Note.DRAFTY: artwork.draught, Note.STINKY: artwork.stench, Note.GLITTER: artwork.glitter}


@functools.lru_cache(maxsize=512)
def picture(paint: Callable[..., None], size: int, heading: int = 0, *details: Any) -> Sprite:
    """One piece of artwork, `size` pixels a side and turned to a heading."""
    return sprite(lambda pen: paint(pen, *details), size, degrees=90 * heading)


def colour_of(seat: int) -> Colour:
    return artwork.HUNTERS[seat % len(artwork.HUNTERS)]


class CaveRenderer:
    """Draws games whose caves have at most this height and width."""

    def __init__(self, height: int, width: int, fog: bool) -> None:
        self._fog = fog
        size = max(BOARD_PX // max(height, width), SMALLEST_FIELD_PX)
        # Video codecs want even sides.
        self._board = (max(BOARD_PX, width * size + 1) // 2 * 2, (height * size + 1) // 2 * 2)
        frame = (self._board[0] + 2 * MARGIN_PX, self._board[1] + 2 * (MARGIN_PX + LINE_PX))
        self._scenery, self._canvas = Canvas(*frame), Canvas(*frame)
        self._painted: Array = np.zeros((0, 0, 4), np.int16)
        self._seen: Array = np.zeros((0, 0), bool)
        self._source: object = None  # what the scenery was last painted from
        self.field_px = size
        self._origin = (0, 0)

    def corner(self, row: int, col: int) -> Point:
        """The pixel at the top left of a field."""
        return self._origin[0] + col * self.field_px, self._origin[1] + row * self.field_px

    def place_pixel(self, game: Game, seat: int, place: Point) -> Point:
        """A place is a row and a column."""
        x, y = self.corner(0, 0)
        return x + (place[1] + 0.5) * self.field_px, y + (place[0] + 0.5) * self.field_px

    def seat_pixel(self, game: Game, seat: int) -> Point:
        return self.place_pixel(game, seat, (game.players[seat].row, game.players[seat].col))

    def draw(self, game: Game, steps: int) -> Canvas:
        players = plain(game.players)
        game = game._replace(rules=plain(game.rules), cave=plain(game.cave), players=players)
        self._update_scenery(game)
        self._canvas.pixels[:] = self._scenery.pixels
        for player in players:
            if not player.is_wumpus:
                self._draw_shot(game, player)
            elif player.is_playing and (self._seen[player.row, player.col] or not self._fog):
                self._stamp(player.row, player.col, artwork.wumpus, 0, artwork.PLAYED_WUMPUS)
        for seat, hunter in enumerate(players[: game.rules.hunters]):
            if hunter.is_playing:
                details = colour_of(seat), bool(hunter.has_gold)
                self._stamp(hunter.row, hunter.col, artwork.hunter, hunter.heading, *details)
            elif hunter.is_dead:
                self._stamp(hunter.row, hunter.col, artwork.grave, 0, colour_of(seat))
        self._draw_captions(players, steps)
        return self._canvas

    def _stamp(self, row: int, col: int, paint: Callable[..., None], *details: Any) -> None:
        self._canvas.stamp(picture(paint, self.field_px, *details), self.corner(row, col))

    def _update_scenery(self, game: Game) -> None:
        hunters = game.players[: game.rules.hunters]
        places = [(hunter.row, hunter.col, hunter.home_row, hunter.home_col) for hunter in hunters]
        source = (game.fields.tobytes(), game.notes[: game.rules.hunters].tobytes(), places)
        if source == self._source:
            return
        self._source, self._seen = source, seen_fields(game)
        height, width = self._seen.shape
        if self._painted.shape[:2] != (height, width):
            self._fit(height, width)
        homes = np.zeros((height, width), np.uint8)
        for number, hunter in enumerate(hunters, 1):
            homes[hunter.home_row, hunter.home_col] = number
        planes = [game.fields[:height, :width], hunters_notes(game), self._seen, homes]
        shown = np.stack(planes, axis=-1)
        for row, col in np.argwhere((shown != self._painted).any(axis=-1)).tolist():
            image = _field(*shown[row, col].tolist(), self._fog, self.field_px)
            self._scenery.surface.blit(image, self.corner(row, col))
        self._painted = shown

    def _fit(self, height: int, width: int) -> None:
        """Scale the cave to the frame. With `randomize`, its size changes between episodes."""
        across, down = self._board
        self.field_px = min(across // width, down // height)
        self._origin = (
            MARGIN_PX + (across - width * self.field_px) // 2,
            MARGIN_PX + LINE_PX + (down - height * self.field_px) // 2,
        )
        self._scenery.surface.fill(BACKDROP)
        self._painted = np.full((height, width, 4), -1, np.int16)

    def _draw_shot(self, game: Game, hunter: Player) -> None:
        if hunter.outcome in (Percept.SCREAM, Percept.SILENCE):
            row, col = ahead(hunter.row, hunter.col, hunter.heading)
            while is_inside(game.cave, row, col):
                self._stamp(row, col, artwork.arrow, hunter.heading)
                if game.rules.arrow_is_short:
                    break
                row, col = ahead(row, col, hunter.heading)

    def _draw_captions(self, players: list[Player], steps: int) -> None:
        canvas, first = self._canvas, players[0]
        scores = " / ".join(str(score(player)) for player in players[:4])
        x = canvas.caption(f"score {scores}", (MARGIN_PX + 2, MARGIN_PX), 22)
        items = ["arrow"] * bool(first.has_arrow) + ["gold"] * bool(first.has_gold)
        canvas.caption("  ".join(items), (x + 12, MARGIN_PX), 22, artwork.GOLD)
        canvas.caption(f"step {steps}", (canvas.width - 92, MARGIN_PX), 22, MUTED)
        words = ", ".join(percept_names(first)) or "nothing"
        canvas.caption(f"senses: {words}", (MARGIN_PX + 2, canvas.height - LINE_PX), 20, MUTED)


@functools.lru_cache(maxsize=512)
def _field(things: int, notes: int, is_seen: int, home: int, fog: bool, size: int) -> Sprite:
    """Paint one field. `home` is 1 + the seat of the hunter that starts here, or 0."""
    layers = [artwork.fog]
    if is_seen or not fog:
        layers = [artwork.floor]
        layers += [paint for thing, paint in THINGS.items() if things & thing]
        layers += [paint for note, paint in SCENTS.items() if notes & note]
        layers += [] if is_seen else [artwork.shade]
    field = Canvas(size, size)
    for paint in layers:
        field.stamp(picture(paint, size), (0, 0))
    if home:
        field.stamp(picture(artwork.home, size, 0, colour_of(home - 1)), (0, 0))
    return field.surface
