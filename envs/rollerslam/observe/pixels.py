"""A player's view as a picture: the whole rink, a close-up round the player, and four gauges."""

import math
from typing import NamedTuple

from ...core.jit import kernel
from ...core.layout import ImageLayout
from ...core.records import Array
from ..geometry.rink import GOAL_WIDTH_M
from ..geometry.vectors import scaled
from ..rules.control import player_of
from ..state import NOBODY, WORDS, Game
from .full import AT, POINTS_UNIT, POSITION, VELOCITY, motion, read_vector, row_of_seat

VIEW_PX, MAP_PX = 48, 64  # the height of both views, and the width of the whole rink's
GAUGES, GAUGE_PX = 4, 2
HEIGHT, WIDTH = VIEW_PX + GAUGES * GAUGE_PX, MAP_PX + VIEW_PX
CLOSE_UP_PX_PER_M = 1.5
TRAIL_S = 0.4
WIDEST_LEAD = 28  # in points

Colour = tuple[int, int, int]
TRACK, FIELD, GOAL_AREA = (48, 48, 48), (0, 64, 0), (0, 104, 48)
OPEN_GOAL, SHUT_GOAL = (255, 0, 255), (96, 0, 96)
OWN, OWN_TRAIL = (255, 255, 255), (150, 150, 150)
MATE, MATE_TRAIL, SPEAKER = (0, 128, 255), (0, 64, 160), (0, 255, 255)
OPPONENT, OPPONENT_TRAIL = (255, 0, 0), (140, 0, 0)
BALL, BALL_TRAIL = (255, 255, 0), (140, 140, 0)
OUR_BALL, THEIR_BALL = (0, 255, 0), (255, 140, 0)

LAYOUT = ImageLayout(
    "The rink, a close-up round the player, and gauges of the clock, lead, lap and word heard.",
    (HEIGHT, WIDTH, 3),
)


class View(NamedTuple):
    """A part of the picture, and the part of the rink that it shows."""

    left: int
    width: int
    centre: complex
    px_per_m: float
    dot_px: int  # the side of a player's square


@kernel
def observe_pixels(game: Game, seat: int, picture: Array) -> None:
    """Draw what a seat's default observation holds, in its team's frame."""
    seat = player_of(game, seat)
    rules, team = game.rules, game.players[seat].team
    obs = game.team_obs[team]
    here = motion(rules, obs, row_of_seat(game, team, seat))[0]
    picture[:] = 0
    whole = View(0, MAP_PX, 0j, (MAP_PX / 2 - 1) / rules.rink.real, 1)
    for view in (whole, View(MAP_PX, VIEW_PX, here, CLOSE_UP_PX_PER_M, 2)):
        draw_rink(game, obs, view, picture)
        draw_players(game, seat, view, picture)
        draw_ball(game, obs, view, picture)
    draw_gauges(game, seat, picture)


@kernel
def draw_rink(game: Game, obs: Array, view: View, picture: Array) -> None:
    """Draw the ground. A goal is dim while a shot through it would not count."""
    rules = game.rules
    fill_ellipse(picture, view, 0j, rules.rink, TRACK)
    fill_ellipse(picture, view, 0j, rules.field, FIELD)
    for slot in range(2):
        goal = complex(rules.goal_x if slot == 0 else -rules.goal_x, 0)
        fill_ellipse(picture, view, goal, complex(rules.goal_area_m, rules.goal_area_m), GOAL_AREA)
        column, top = pixel_at(view, goal + 0.5j * GOAL_WIDTH_M)
        bottom = pixel_at(view, goal - 0.5j * GOAL_WIDTH_M)[1]
        colour = OPEN_GOAL if obs[AT.may_score + slot] else SHUT_GOAL
        for row in range(int(max(top + 0.5, 0)), int(min(bottom + 0.5, VIEW_PX))):
            fill_row(picture, view, row, column - 0.5, column + 0.5, colour)


@kernel
def draw_players(game: Game, seat: int, view: View, picture: Array) -> None:
    """Draw each player, over a dimmer dot where its velocity says that it has just been."""
    me = game.players[seat]
    obs = game.team_obs[me.team]
    for other in range(len(game.players)):
        place, velocity = motion(game.rules, obs, row_of_seat(game, me.team, other))
        trail = MATE_TRAIL if game.players[other].team == me.team else OPPONENT_TRAIL
        dot(picture, view, place - scaled(velocity, TRAIL_S), OWN_TRAIL if other == seat else trail)
    for other in range(len(game.players)):
        place = motion(game.rules, obs, row_of_seat(game, me.team, other))[0]
        colour = MATE if game.players[other].team == me.team else OPPONENT
        dot(picture, view, place, SPEAKER if other == me.speaker else colour)
    dot(picture, view, motion(game.rules, obs, row_of_seat(game, me.team, seat))[0], OWN)


@kernel
def draw_ball(game: Game, obs: Array, view: View, picture: Array) -> None:
    """A carried ball covers its carrier, and its colour tells the team."""
    ball = scaled(read_vector(obs, AT.ball + POSITION), game.rules.unit_m)
    if obs[AT.carrying] or obs[AT.carrying + 1]:
        dot(picture, view, ball, OUR_BALL if obs[AT.carrying] else THEIR_BALL)
    else:
        velocity = scaled(read_vector(obs, AT.ball + VELOCITY), game.rules.ball_unit_speed)
        dot(picture, view, ball - scaled(velocity, TRAIL_S), BALL_TRAIL)
        dot(picture, view, ball, BALL)


@kernel
def draw_gauges(game: Game, seat: int, picture: Array) -> None:
    """From the top: the time left, the lead, the lap under way, and the word heard."""
    player = game.players[seat]
    obs = game.team_obs[player.team]
    lead = POINTS_UNIT * (obs[AT.score] - obs[AT.score + 1]) / WIDEST_LEAD
    lap = obs[AT.lap] + obs[AT.lap + 1]  # only one team can have one
    gauge(picture, 0, 0.0, 1.0 * obs[AT.clock], OWN)
    gauge(picture, 1, 0.5, 0.5 + lead / 2, MATE if lead > 0 else OPPONENT)
    gauge(picture, 2, 0.5, 0.5 + lap / 2, MATE if obs[AT.lap] else OPPONENT)
    if player.speaker != NOBODY:
        gauge(picture, 3, player.word / WORDS, (player.word + 1) / WORDS, SPEAKER)


@kernel
def gauge(picture: Array, index: int, start: float, end: float, colour: Colour) -> None:
    """Draw a bar between two shares of the picture's width."""
    strip, top = View(0, WIDTH, 0j, 1.0, 1), VIEW_PX + index * GAUGE_PX
    for row in range(top, top + GAUGE_PX):
        fill_row(picture, strip, row, WIDTH * min(start, end), WIDTH * max(start, end), colour)


@kernel
def pixel_at(view: View, point: complex) -> tuple[float, float]:
    """A point's column and row within a view."""
    offset = scaled(point - view.centre, view.px_per_m)
    return view.width / 2 + offset.real, VIEW_PX / 2 - offset.imag


@kernel
def dot(picture: Array, view: View, point: complex, colour: Colour) -> None:
    column, row = pixel_at(view, point)
    half = view.dot_px / 2
    if -half < column < view.width + half:
        for line in range(int(max(row - half + 0.5, 0)), int(min(row + half + 0.5, VIEW_PX))):
            fill_row(picture, view, line, column - half, column + half, colour)


@kernel
def fill_ellipse(picture: Array, view: View, at: complex, axes: complex, colour: Colour) -> None:
    column, row = pixel_at(view, at)
    across, down = axes.real * view.px_per_m, axes.imag * view.px_per_m
    for line in range(int(max(row - down + 0.5, 0)), int(min(row + down + 0.5, VIEW_PX))):
        half = across * math.sqrt(max(1 - ((line + 0.5 - row) / down) ** 2, 0.0))
        fill_row(picture, view, line, column - half, column + half, colour)


@kernel
def fill_row(picture: Array, view: View, row: int, start: float, end: float, ink: Colour) -> None:
    """Colour the pixels of a view's row whose centres lie between two columns."""
    first, stop = int(max(start + 0.5, 0)), int(min(end + 0.5, view.width))
    span = picture[3 * (row * WIDTH + view.left + first) :]
    for pixel in range(stop - first):
        span[3 * pixel], span[3 * pixel + 1], span[3 * pixel + 2] = ink
