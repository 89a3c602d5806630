"""Pictures of a match. Blue attacks to the right."""

import math
from typing import Any

import numpy as np
import pygame

from ...core.records import Array, plain
from ...core.render.canvas import MUTED, TEXT, Canvas, Colour, Point, Sprite
from ...core.render.legend import above_legend
from ...core.render.tags import Tags
from ..geometry.vectors import heading, to_unit_circle
from ..rules.control import player_of
from ..rules.judge import read_call
from ..state import NOBODY, TEAMS, Game, GameMode, facing
from . import artwork
from .artwork import TEAM_COLOURS

WIDTH_PX, HEIGHT_PX = 800, 640
MARGIN_PX, HEADER_PX = 12, 44
CENTRE_PX = (WIDTH_PX / 2, (HEIGHT_PX + HEADER_PX - MARGIN_PX) / 2)
BALL_PX, DOT_PITCH_PX = 14, 6
TRAIL_S = 0.35
CLOSEST_SHARE = 0.85  # of a player's width, between the centres of two as they are drawn
CALL_SHOWN_S = 4.0
SHORTEST_LAP_SHOWN = 0.02
DOTS_PER_LAP = 150
NOTE = (214, 220, 232)


def result(game: Game) -> str:
    """Say how a game that is over has ended."""
    blue, red = (int(team.points) for team in game.teams)
    if game.rules.mode != GameMode.MATCH:
        if blue:
            return "blue has scored"
        if game.ball.owner != 0:
            return "blue has lost the ball"
        return "time is up" if game.match.cycle >= game.rules.cycles else "the ball left the track"
    if blue == red:
        return f"a draw, {blue} to {red}"
    return f"{TEAMS[red > blue]} wins, {max(blue, red)} to {min(blue, red)}"


def spread(positions: Array, gap_m: float, fixed: int) -> Array:
    """Push apart the players that are nearer than a gap, but for one that stays where it is."""
    positions = positions + 1e-6 * np.arange(len(positions))  # no two are in the very same place
    for _ in range(2):
        offsets = positions[:, None] - positions
        distances = abs(offsets)
        np.fill_diagonal(distances, gap_m)
        pushed, pushing = np.nonzero(distances < gap_m)
        if not len(pushed):
            break
        shifts = offsets[pushed, pushing] * (gap_m / distances[pushed, pushing] - 1) / 2
        np.add.at(positions, pushed, shifts * (pushed != fixed))
    return positions


class RinkRenderer:
    """A player is drawn far larger than life, so close ones are drawn a little apart."""

    def __init__(self, rules: Array) -> None:
        self._rules: Any = rules.reshape(1).view(np.recarray)[0]
        self._px_per_m = (WIDTH_PX / 2 - MARGIN_PX) / self._rules.rink.real
        self._player_px = 2 * min(round(7.5 + self._px_per_m * 0.6), 14)
        x = (np.arange(WIDTH_PX) + 0.5 - CENTRE_PX[0]) / self._px_per_m
        y = (CENTRE_PX[1] - 0.5 - np.arange(HEIGHT_PX)) / self._px_per_m
        self._scenery = artwork.scenery(self._rules, x[None], y[:, None], 1 / self._px_per_m)
        self._canvas = above_legend(
            WIDTH_PX, HEIGHT_PX, artwork.legend(self._rules.fall_chance > 0)
        )
        #: Where each player is, and where it is drawn.
        self._true: Array = np.zeros(0, complex)
        self._positions: list[complex] = []
        self._ball_box = pygame.Rect(0, 0, BALL_PX, BALL_PX)
        self._tags: Tags | None = None

    def draw(self, game: Game, steps: int) -> Canvas:
        small = ("rules", "ball", "match", "teams")
        game = game._replace(**{name: plain(getattr(game, name)) for name in small})
        self._canvas.pixels[:HEIGHT_PX], self._tags = self._scenery, None
        self._draw_lap(game)
        self._draw_players(game)
        self._draw_ball(game)
        self._draw_header(game)
        self._draw_recent_scores(game)
        return self._canvas

    def annotate(self, canvas: Canvas, position: complex, target: complex, note: str) -> None:
        """Join the player at a position to its target, and write a note beside it."""
        has_target = target != position
        size, position = self._player_px, self._positions[abs(self._true - position).argmin()]
        if self._tags is None:
            self._tags = Tags(canvas)
            corners = (self._at(each) for each in self._positions)
            self._tags.obstacles = [
                pygame.Rect(x - size / 2, y - size / 2, size, size) for x, y in corners
            ]
            self._tags.keep_clear(self._ball_box)
        # The line is dotted, and passes under the players and the notes.
        dots = int(abs(target - position) * self._px_per_m / DOT_PITCH_PX) * has_target
        for point in np.linspace(target, position, min(dots, WIDTH_PX), endpoint=False).tolist():
            x, y = self._at(point)
            if self._tags.is_free((x, y)):
                canvas.fill(NOTE, (x - 1, y - 1), (2, 2))
        if dots and self._tags.is_free(self._at(target)):
            self._stamp(artwork.ring(NOTE, 8), target)
        self._tags.write_beside(note, self._at(position), size / 2 + 2, 17, TEXT)

    def shows_number(self, game: Game, seat: int) -> bool:
        """A player carries its own number, which is not that of a seat that has borrowed it."""
        return bool(player_of(game, seat) == seat)

    def place_pixel(self, game: Game, seat: int, place: Point) -> Point:
        """A place is in metres, in the frame of the seat's team."""
        return self._at(facing(game.players[seat].team) * complex(*place))

    def seat_pixel(self, game: Game, seat: int) -> Point:
        return self._at(self._positions[player_of(game, seat)])

    def _at(self, point: complex) -> Point:
        offset = point * self._px_per_m
        return CENTRE_PX[0] + offset.real, CENTRE_PX[1] - offset.imag

    def _stamp(self, image: Sprite, point: complex) -> None:
        x, y = self._at(point)
        self._canvas.stamp(image, (round(x - image.width / 2), round(y - image.height / 2)))

    def _line(self, colour: Colour, start: complex, end: complex) -> None:
        pygame.draw.aaline(self._canvas.surface, colour, self._at(start), self._at(end))

    def _draw_players(self, game: Game) -> None:
        # Whole columns at once: reading records one by one would cost more than drawing them.
        players: Any = game.players
        self._true, speakers = np.array(players["position"]), players["speaker"].tolist()
        gap_m = CLOSEST_SHARE * self._player_px / self._px_per_m
        positions = self._positions = spread(self._true, gap_m, game.ball.carrier).tolist()
        teams = players["team"].tolist()
        for position, velocity, team in zip(positions, players["velocity"].tolist(), teams):
            if abs(velocity) * TRAIL_S * self._px_per_m > self._player_px / 2:
                self._line(TEAM_COLOURS[team], position, position - velocity * TRAIL_S)
        ball = game.ball
        if ball.carrier == NOBODY:
            self._line(artwork.BALL, ball.position, ball.position - ball.velocity * TRAIL_S / 2)
        for position, speaker in zip(positions, speakers):
            if speaker != NOBODY:
                self._line(MUTED, positions[speaker], position)
        for speaker in sorted(set(speakers) - {NOBODY}):
            self._stamp(artwork.ring(TEXT, self._player_px + 14, 1), positions[speaker])
        active, carrier = game.teams[0].active, ball.carrier
        size, blues, copies = self._player_px, game.rules.blues, []
        are_down = (game.match.cycle < players["may_skate_from"]).tolist()
        for seat, (position, team, is_down) in enumerate(zip(positions, teams, are_down)):
            x, y = self._at(position)
            if is_down:
                image = artwork.fallen(team, size, seat == active)
            else:
                image = artwork.player(team, seat - team * blues, size, seat == active)
            copies.append((image, (round(x - size / 2), round(y - size / 2))))
        # In a crowd, the two that matter most are on top.
        copies += [copies[seat] for seat in (active, carrier) if seat != NOBODY]
        self._canvas.surface.fblits(copies)

    def _draw_ball(self, game: Game) -> None:
        """A carried ball is drawn in front of its carrier, so that it hides nothing."""
        ball, position, size = game.ball, game.ball.position, self._player_px
        if ball.carrier != NOBODY:
            self._stamp(artwork.ring(artwork.BALL, size + 6, 2.5), position)
            ahead = complex(game.players[ball.carrier].velocity) or facing(ball.owner)
            position += ahead / abs(ahead) * (size / 2 + BALL_PX / 3) / self._px_per_m
        self._stamp(artwork.token(artwork.BALL, BALL_PX), position)
        self._ball_box.center = self._at(position)

    def _draw_lap(self, game: Game) -> None:
        """Dots along the track's inner border show how far round the ball has come."""
        for team, colour in zip(game.teams, TEAM_COLOURS):
            if abs(team.lap) >= SHORTEST_LAP_SHOWN:
                start = game.ball.position * heading(-math.tau * team.lap)
                for turns in np.arange(0, team.lap, math.copysign(1 / DOTS_PER_LAP, team.lap)):
                    bearing = start * heading(math.tau * turns)
                    spot = bearing / abs(to_unit_circle(bearing, self._rules.field))
                    self._stamp(artwork.token(colour, 7, colour), spot)

    def _draw_header(self, game: Game) -> None:
        canvas, middle = self._canvas, WIDTH_PX / 2
        is_match = game.rules.mode == GameMode.MATCH  # its clock runs down, and a drill's up
        cycles = game.rules.cycles - game.match.cycle if is_match else game.match.cycle
        seconds = math.ceil(round(cycles * game.rules.cycle_s, 6))
        canvas.label(f"{seconds // 60}:{seconds % 60:02}", (middle, 24), 30)
        if game.match.is_over:
            canvas.label(result(game), (middle, 84), 34, artwork.BALL)
        for side, team in enumerate(game.teams):
            outward, colour = 2 * side - 1, TEAM_COLOURS[side]
            canvas.label(str(team.points), (middle + 80 * outward, 24), 42, colour)
            canvas.label(TEAMS[side].upper(), (middle + 146 * outward, 24), 24, colour)
            x = middle + 320 * outward
            if not team.may_score:
                canvas.label("to score, must take the", (x - 10 * outward, 50), 19, MUTED)
                canvas.label("ball back to its half", (x - 10 * outward, 66), 19, MUTED)
            if abs(team.lap) >= SHORTEST_LAP_SHOWN:
                canvas.label(f"lap {abs(team.lap):.0%}", (x, 18), 22, colour)
                canvas.fill(artwork.TRACK, (x - 55, 30), (110, 5))
                canvas.fill(colour, (x - 55, 30), (110 * abs(team.lap), 5))

    def _draw_recent_scores(self, game: Game) -> None:
        calls = [read_call(game, i) for i in range(game.match.calls_made)[-2:]]
        now_s = game.match.cycle * game.rules.cycle_s
        for call in calls:
            if call.team is not None and now_s - call.time_s < CALL_SHOWN_S:
                side = TEAMS.index(call.team)
                text = f"{call.event.replace('_', ' ')} +{call.points}"
                centre = (WIDTH_PX / 2 + 320 * (2 * side - 1), HEIGHT_PX - 30)
                self._canvas.label(text, centre, 28, TEAM_COLOURS[side])
