"""Pictures of a cave. A field is painted again only when what it shows has changed."""

import functools
from collections import defaultdict

import numpy as np

from ...core.records import Array, plain
from ...core.render.canvas import BACKDROP, MUTED, Canvas, Point, Sprite
from ...core.render.legend import ICON_PX, above_legend, icon
from ..geometry.grid import ahead, is_inside
from ..state import Game, Percept, Player, Rules, Thing
from ..tasks import score
from . import artwork
from .captions import LINE_PX, MARGIN_PX, NUMBERS_PX, belongings, cave_legend, news, write_numbers
from .fields import SCENT_FLAGS, Piece, colour_of, field, picture
from .text import hunters_notes, seen_fields

BOARD_PX = 480
SMALLEST_FIELD_PX = 6
LEFT_PX, TOP_PX = MARGIN_PX + NUMBERS_PX, MARGIN_PX + LINE_PX + NUMBERS_PX - 4
MOST_SCORES = 4
ROAMING_WUMPUS = (artwork.wumpus, 0, artwork.PLAYED_WUMPUS)


class CaveRenderer:
    """Draws games whose caves have at most this height and width."""

    _canvas: Canvas

    def __init__(self, height: int, width: int, fog: bool) -> None:
        self._fog = fog
        size = max(BOARD_PX // max(height, width), SMALLEST_FIELD_PX)
        # Video codecs want even sides.
        self._board = (max(BOARD_PX, width * size + 1) // 2 * 2, (height * size + 1) // 2 * 2)
        across, down = self._board
        self._scenery = Canvas(LEFT_PX + across + MARGIN_PX, TOP_PX + down + LINE_PX + 4)
        #: The y of the line of news under the board.
        self.news_y = TOP_PX + down + 7
        self._painted: Array = np.zeros((0, 0, 4), np.int16)
        self._source: object = None  # what the scenery was last painted from
        self.field_px = size
        self._origin = (0, 0)

    def corner(self, row: float, col: float) -> Point:
        """The pixel at the top left of a field."""
        return self._origin[0] + col * self.field_px, self._origin[1] + row * self.field_px

    def place_pixel(self, game: Game, seat: int, place: Point) -> Point:
        """A place is a row and a column."""
        x, y = self.corner(0, 0)
        return x + (place[1] + 0.5) * self.field_px, y + (place[0] + 0.5) * self.field_px

    def seat_pixel(self, game: Game, seat: int) -> Point:
        return self.place_pixel(game, seat, (game.players[seat].row, game.players[seat].col))

    def draw(self, game: Game, steps: int) -> Canvas:
        players, scenery = plain(game.players), self._scenery
        game = game._replace(rules=plain(game.rules), cave=plain(game.cave), players=players)
        if self._source is None:
            self._canvas = above_legend(scenery.width, scenery.height, self._legend(game.rules))
        self._update_scenery(game)
        self._canvas.pixels[: scenery.height] = scenery.pixels
        self._draw_players(game)
        for hunter in players[: game.rules.hunters]:
            self._draw_shot(game, hunter)
        self._draw_captions(players, steps)
        return self._canvas

    def _legend(self, rules: Rules) -> dict[str, Sprite]:
        legend = {"hunter": portrait(0, False)}
        legend |= cave_legend(rules, artwork.FLOOR, artwork.UNVISITED)
        if rules.wumpus_players:
            legend["roaming wumpus"] = portrait(0, True)
        if rules.wumpus_players or rules.hunters > 1:
            legend["dead hunter"] = icon(lambda pen: artwork.grave(pen, colour_of(0)))
        return legend

    def _update_scenery(self, game: Game) -> None:
        hunters = game.players[: game.rules.hunters]
        places = [(hunter.row, hunter.col, hunter.home_row, hunter.home_col) for hunter in hunters]
        source = (game.fields.tobytes(), game.notes[: game.rules.hunters].tobytes(), places)
        if source == self._source:
            return
        self._source, seen = source, seen_fields(game)
        height, width = seen.shape
        if self._painted.shape[:2] != (height, width):
            self._fit(height, width)
        shown = np.zeros((height, width, 4), np.uint8)  # the first arguments of `field`
        shown[..., 0] = game.fields[:height, :width] & (0xFF ^ Thing.HUNTER.value)
        shown[..., 1], shown[..., 2] = hunters_notes(game) & SCENT_FLAGS, seen
        for number, hunter in enumerate(hunters, 1):
            shown[hunter.home_row, hunter.home_col, 3] = number
        for row, col in np.argwhere((shown != self._painted).any(axis=-1)).tolist():
            image = field(*shown[row, col].tolist(), self._fog, self.field_px)
            self._scenery.surface.blit(image, self.corner(row, col))
        self._painted = shown

    def _fit(self, height: int, width: int) -> None:
        """Scale the cave to the frame. With `randomize`, its size changes between episodes."""
        across, down = self._board
        self.field_px = min(across // width, down // height)
        self._origin = (
            LEFT_PX + (across - width * self.field_px) // 2,
            TOP_PX + (down - height * self.field_px) // 2,
        )
        self._scenery.surface.fill(BACKDROP)
        write_numbers(self._scenery, (height, width), self._origin, self.field_px)
        self._painted = np.full((height, width, 4), -1, np.int16)

    def _draw_players(self, game: Game) -> None:
        """Once the game is over, a hunter that has left is shown where it did so."""
        pieces: dict[tuple[int, int], list[Piece]] = defaultdict(list)
        for seat, player in enumerate(game.players):
            place = player.row, player.col
            has_left_last = player.outcome == Percept.EXITED and not game.cave.hunters_left
            if player.is_wumpus:
                if player.is_playing:
                    pieces[place].append(ROAMING_WUMPUS)
            elif player.is_dead:
                pieces[place].append((artwork.grave, 0, colour_of(seat)))
            elif player.is_playing or has_left_last:
                details = colour_of(seat), bool(player.has_gold)
                pieces[place].append((artwork.hunter, player.heading, *details))
        for place, players in pieces.items():
            things, notes, is_seen, home = self._painted[place].tolist()
            things &= ~Thing.WUMPUS.value if ROAMING_WUMPUS in players else things
            image = field(things, notes, is_seen, home, self._fog, self.field_px, *players)
            self._canvas.surface.blit(image, self.corner(*place))

    def _draw_shot(self, game: Game, hunter: Player) -> None:
        if hunter.outcome in (Percept.SCREAM, Percept.SILENCE):
            image = picture(artwork.arrow, self.field_px, hunter.heading)
            down, across = ahead(0, 0, hunter.heading)
            row, col = ahead(hunter.row, hunter.col, hunter.heading)
            while is_inside(game.cave, row, col):
                # Each piece of the flight lies between two fields, and so hides nothing.
                self._canvas.stamp(image, self.corner(row - down / 2, col - across / 2))
                if game.rules.arrow_is_short:
                    break
                row, col = ahead(row, col, hunter.heading)

    def _draw_captions(self, players: list[Player], steps: int) -> None:
        canvas, (words, colour) = self._canvas, news(players[0])
        if len(players) == 1:
            x = canvas.caption(f"score {score(players[0])}", (MARGIN_PX, 8), 22)
            canvas.caption(belongings(players[0]), (x + 12, 8), 22, artwork.GOLD)
        else:
            x, words = canvas.caption("scores", (MARGIN_PX, 8), 22), f"hunter 0: {words}"
            for seat, player in enumerate(players[:MOST_SCORES]):
                canvas.stamp(portrait(seat, bool(player.is_wumpus)), (x + 4, 5))
                x = canvas.caption(str(score(player)), (x + ICON_PX + 9, 8), 22)
            if more := len(players[MOST_SCORES:]):
                canvas.caption(f"{more} more", (x + 6, 10), 18, MUTED)
        canvas.caption(f"step {steps}", (canvas.width - 84, 8), 22, MUTED)
        canvas.caption(words, (MARGIN_PX, self.news_y), 20, colour)


@functools.lru_cache(maxsize=16)
def portrait(seat: int, is_wumpus: bool) -> Sprite:
    """A player's icon."""
    if is_wumpus:
        return icon(lambda pen: artwork.wumpus(pen, artwork.PLAYED_WUMPUS))
    return icon(lambda pen: artwork.hunter(pen, colour_of(seat), False), artwork.FLOOR)
