"""Pictures of a match. Blue attacks to the right."""

import math
from typing import Any

import numpy as np
import pygame

from ...core.records import Array, plain
from ...core.render.canvas import MUTED, TEXT, Canvas, Colour, Point, Sprite
from ..geometry.vectors import heading, to_unit_circle
from ..rules.control import player_of
from ..rules.judge import read_call
from ..state import NOBODY, TEAMS, Game, GameMode, facing
from . import artwork
from .artwork import TEAM_COLOURS

WIDTH_PX, HEIGHT_PX = 800, 640
MARGIN_PX, HEADER_PX = 12, 44
CENTRE_PX = (WIDTH_PX / 2, (HEIGHT_PX + HEADER_PX - MARGIN_PX) / 2)
TRAIL_S = 0.35
CALL_SHOWN_S = 4.0
SHORTEST_LAP_SHOWN = 0.02
DOTS_PER_LAP = 150
NOTE = (214, 220, 232)


class RinkRenderer:
    def __init__(self, rules: Array) -> None:
        self._rules: Any = rules.reshape(1).view(np.recarray)[0]
        self._px_per_m = (WIDTH_PX / 2 - MARGIN_PX) / self._rules.rink.real
        self._player_px = 2 * round(4.5 + self._px_per_m / 2)
        x = (np.arange(WIDTH_PX) + 0.5 - CENTRE_PX[0]) / self._px_per_m
        y = (CENTRE_PX[1] - 0.5 - np.arange(HEIGHT_PX)) / self._px_per_m
        self._scenery = artwork.scenery(self._rules, x[None], y[:, None], 1 / self._px_per_m)
        self._canvas = Canvas(WIDTH_PX, HEIGHT_PX)

    def draw(self, game: Game, steps: int) -> Canvas:
        small = ("rules", "ball", "match", "teams")
        game = game._replace(**{name: plain(getattr(game, name)) for name in small})
        self._canvas.pixels[:] = self._scenery
        self._draw_lap(game)
        self._draw_players(game)
        self._draw_ball(game)
        self._draw_header(game)
        self._draw_recent_scores(game)
        return self._canvas

    def annotate(self, canvas: Canvas, position: complex, target: complex, note: str) -> None:
        """Join a player to its target, and write a note under it."""
        pygame.draw.aaline(canvas.surface, NOTE, self._at(position), self._at(target))
        self._stamp(artwork.ring(NOTE, 8), target)
        x, y = self._at(position)
        for shift, colour in ((1, artwork.INK), (0, TEXT)):
            canvas.label(note, (x + shift, y + self._player_px + shift), 17, colour)

    def place_pixel(self, game: Game, seat: int, place: Point) -> Point:
        """A place is in metres, in the frame of the seat's team."""
        return self._at(facing(game.players[seat].team) * complex(*place))

    def seat_pixel(self, game: Game, seat: int) -> Point:
        return self._at(game.players[player_of(game, seat)].position)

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
        positions, speakers = players["position"].tolist(), players["speaker"].tolist()
        colours = [TEAM_COLOURS[team] for team in players["team"].tolist()]
        for position, velocity, colour in zip(positions, players["velocity"].tolist(), colours):
            self._line(colour, position, position - velocity * TRAIL_S)
        for position, speaker in zip(positions, speakers):
            if speaker != NOBODY:
                self._stamp(artwork.ring(TEXT, 2 * self._player_px), positions[speaker])
                self._line(MUTED, positions[speaker], position)
        active = game.teams[0].active
        for seat, (position, colour) in enumerate(zip(positions, colours)):
            rim = artwork.WHITE if seat == active else artwork.INK
            self._stamp(artwork.token(colour, self._player_px, rim), position)

    def _draw_ball(self, game: Game) -> None:
        ball = game.ball
        if ball.carrier == NOBODY:
            self._line(artwork.BALL, ball.position, ball.position - ball.velocity * TRAIL_S / 2)
            self._stamp(artwork.token(artwork.BALL, self._player_px - 2), ball.position)
        else:
            self._stamp(artwork.ring(artwork.BALL, self._player_px + 10), ball.position)
            self._stamp(artwork.token(TEAM_COLOURS[ball.owner], self._player_px + 2), ball.position)
            self._stamp(
                artwork.token(artwork.BALL, self._player_px // 2, artwork.BALL), ball.position
            )

    def _draw_lap(self, game: Game) -> None:
        """Dots along the track's inner border show how far round the ball has come."""
        for team, colour in zip(game.teams, TEAM_COLOURS):
            if abs(team.lap) >= SHORTEST_LAP_SHOWN:
                for turns in np.linspace(0, team.lap, 2 + int(abs(team.lap) * DOTS_PER_LAP)):
                    bearing = game.ball.position * heading(-math.tau * turns)
                    spot = bearing / abs(to_unit_circle(bearing, self._rules.field))
                    self._stamp(artwork.token(colour, 7, colour), spot)

    def _draw_header(self, game: Game) -> None:
        canvas, middle = self._canvas, WIDTH_PX / 2
        is_match = game.rules.mode == GameMode.MATCH  # its clock runs down, and a drill's up
        cycles = game.rules.cycles - game.match.cycle if is_match else game.match.cycle
        seconds = math.ceil(round(cycles * game.rules.cycle_s, 6))
        canvas.label(f"{seconds // 60}:{seconds % 60:02}", (middle, 24), 30)
        for side, team in enumerate(game.teams):
            outward, colour = 2 * side - 1, TEAM_COLOURS[side]
            canvas.label(str(team.points), (middle + 80 * outward, 24), 42, colour)
            canvas.label(TEAMS[side].upper(), (middle + 146 * outward, 24), 24, colour)
            x = middle + 320 * outward
            if not team.may_score:
                canvas.label("must clear the ball", (x, 52), 20, MUTED)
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
