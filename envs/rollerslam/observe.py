"""What a player sees, hears and feels, always in its own team's frame."""

import math

import numpy as np

from ..core.jit import inline_kernel, kernel
from ..core.layout import Field, Layout
from ..core.records import Array
from .config import MAX_TEAM_SIZE
from .geometry.rink import scaled, squared, zone_of
from .state import NOBODY, WORDS, Game, Rules, Zone, facing, is_carried_by, seats_of

# The columns of a row that describes a player. The ball's row lacks the last.
POSITION, VELOCITY, ACCELERATION, HAS_BALL, COLUMNS = 0, 2, 4, 6, 7
POINTS_UNIT, MOST_POINTS = 100, 1000

ROW = "position, velocity and acceleration as x, y, and whether it has the ball"
ZONES = "track, own half, far half, goal area"


def _own_fields() -> dict[str, Field]:
    return {
        "body": Field(f"Its {ROW}.", (COLUMNS,), low=[-1] * 6 + [0]),
        "number": Field(f"Its number in its team, over {MAX_TEAM_SIZE}."),
        "zone": Field(f"Where it is: {ZONES}.", (len(Zone),)),
        "to_ball": Field("The ball's position less its own.", (2,), -2, 2),
        "to_goal": Field("The far goal's position less its own.", (2,), -2, 2),
        "word": Field("The word that it hears, if any.", (WORDS,)),
        "speaker": Field(f"The speaker's number, over {MAX_TEAM_SIZE}."),
        "to_speaker": Field("The speaker's position less its own.", (2,), -2, 2),
    }


def _team_fields() -> dict[str, Field]:
    most = MOST_POINTS / POINTS_UNIT
    return {
        "ball": Field("The ball's position, velocity and acceleration.", (6,), low=-1),
        "ball_zone": Field(f"Where the ball is: {ZONES}.", (len(Zone),)),
        "carrying": Field("Own team, opponents: one of them carries the ball.", (2,)),
        "owner": Field("Own team, opponents: it had the ball last.", (2,)),
        "may_score": Field("Own team, opponents: a goal would count.", (2,)),
        "lap": Field("Own team, opponents: turns made, anticlockwise.", (2,), low=-1),
        "score": Field(f"Own team, opponents: points over {POINTS_UNIT}.", (2,), high=most),
        "sizes": Field(f"Own team, opponents: players, over {MAX_TEAM_SIZE}.", (2,)),
        "clock": Field("The share of the match that is left."),
    }


def _roster(meaning: str, rows: int) -> Field:
    return Field(
        f"{meaning}: rows like `body`, and zeros for none.", (rows, COLUMNS), [-1] * 6 + [0]
    )


def _full_rosters(rows: int) -> dict[str, Field]:
    return {
        "team": _roster("Its whole team, by number", rows),
        "opponents": _roster("The opponents, by number", rows),
    }


def full_layout(rows: int) -> Layout:
    return Layout(np.float32, **_own_fields(), **_team_fields(), **_full_rosters(rows))


def nearest_layout(rows: int) -> Layout:
    return Layout(
        np.float32,
        **_own_fields(),
        **_team_fields(),
        team=_roster("Its team-mates, nearest first", rows),
        opponents=_roster("The opponents, nearest first", rows),
    )


def overview_layout(rows: int) -> Layout:
    return Layout(np.float32, **_team_fields(), **_full_rosters(rows))


# Only `opponents` starts at a place that depends on the layout.
AT = full_layout(1).starts()


@kernel
def row_at(rules: Rules, is_opponent: bool, number: int) -> int:
    """Where a player's row starts in a full observation."""
    return AT.team + COLUMNS * (number + is_opponent * max(rules.blues, rules.reds))


@kernel
def put(obs: Array, at: int, vector: complex) -> None:
    obs[at], obs[at + 1] = vector.real, vector.imag


@kernel
def get(obs: Array, at: int) -> complex:
    return complex(np.float64(obs[at]), np.float64(obs[at + 1]))


@kernel
def copy(source: Array, start: int, target: Array, at: int, count: int) -> None:
    part, place = source[start : start + count], target[at : at + count]
    for index in range(count):
        place[index] = part[index]


@kernel
def reported(rules: Rules, position: complex) -> complex:
    """Cells are centred on whole metres, so that the basket is one cell wide."""
    if rules.is_discrete:
        position = complex(np.rint(position.real), np.rint(position.imag))
    return scaled(position, 1 / rules.unit_m)


@inline_kernel
def update_sights(game: Game) -> None:
    for team in range(2):
        see_match(game, team, game.sights[team])
    see_players(game)


@inline_kernel
def see_match(game: Game, team: int, sight: Array) -> None:
    rules, ball, turn = game.rules, game.ball, facing(team)
    put(sight, AT.ball + POSITION, reported(rules, turn * ball.position))
    put(sight, AT.ball + VELOCITY, turn / rules.ball_unit_speed * ball.velocity)
    put(sight, AT.ball + ACCELERATION, turn / rules.ball_unit_acceleration * ball.acceleration)
    ball_zone = zone_of(rules, turn * ball.position)
    for zone in range(AT.carrying - AT.ball_zone):
        sight[AT.ball_zone + zone] = zone == ball_zone
    for slot in range(2):
        side = team ^ slot
        first, stop = seats_of(rules, side)
        sight[AT.carrying + slot] = is_carried_by(game, side)
        sight[AT.owner + slot] = ball.owner == side
        sight[AT.may_score + slot] = game.teams[side].may_score
        sight[AT.lap + slot] = game.teams[side].lap
        sight[AT.score + slot] = min(game.teams[side].points, MOST_POINTS) / POINTS_UNIT
        sight[AT.sizes + slot] = (stop - first) / MAX_TEAM_SIZE
    sight[AT.clock] = 1 - game.match.cycle / rules.cycles


@inline_kernel
def see_players(game: Game) -> None:
    rules = game.rules
    per_speed, per_acceleration = 1 / rules.top_speed, 1 / rules.acceleration
    for side in range(2):
        first, stop = seats_of(rules, side)
        for seat in range(first, stop):
            player = game.players[seat]
            position = reported(rules, player.position)
            velocity = scaled(player.velocity, per_speed)
            acceleration = scaled(player.acceleration, per_acceleration)
            for team in range(2):
                row = game.sights[team, row_at(rules, side != team, seat - first) :]
                put(row, POSITION, scaled(position, facing(team)))
                put(row, VELOCITY, scaled(velocity, facing(team)))
                put(row, ACCELERATION, scaled(acceleration, facing(team)))
                row[HAS_BALL] = seat == game.ball.carrier


@inline_kernel
def number_of(game: Game, seat: int) -> int:
    return seat - seats_of(game.rules, game.players[seat].team)[0]


@inline_kernel
def row_of_seat(game: Game, team: int, seat: int) -> int:
    return row_at(game.rules, game.players[seat].team != team, number_of(game, seat))


@inline_kernel
def observe_all(game: Game, seat: int, obs: Array) -> None:
    copy(game.sights[game.players[seat].team], 0, obs, 0, len(obs))
    sense_self(game, seat, obs)


@inline_kernel
def observe_nearest(game: Game, seat: int, obs: Array) -> None:
    team, rows = game.players[seat].team, (len(obs) - AT.team) // (2 * COLUMNS)
    sight = game.sights[team]
    copy(sight, 0, obs, 0, AT.team)
    sense_self(game, seat, obs)
    obs[AT.team :] = 0
    for slot in range(2):
        other = NOBODY
        for row in range(rows):
            other = next_nearest(game, seat, team ^ slot, other)
            if other == NOBODY:
                break
            at = AT.team + COLUMNS * (slot * rows + row)
            copy(sight, row_of_seat(game, team, other), obs, at, COLUMNS)


@inline_kernel
def observe_match(game: Game, seat: int, obs: Array) -> None:
    copy(game.sights[0], AT.ball, obs, 0, len(obs))


@inline_kernel
def sense_self(game: Game, seat: int, obs: Array) -> None:
    """Fill in a player's own fields, which its team's sight has left at zero."""
    rules, player = game.rules, game.players[seat]
    sight, at = game.sights[player.team], row_of_seat(game, player.team, seat)
    copy(sight, at, obs, AT.body, COLUMNS)
    position = get(sight, at + POSITION)
    obs[AT.number] = number_of(game, seat) / MAX_TEAM_SIZE
    obs[AT.zone + zone_of(rules, scaled(player.position, facing(player.team)))] = 1
    put(obs, AT.to_ball, get(sight, AT.ball + POSITION) - position)
    put(obs, AT.to_goal, rules.goal_x / rules.unit_m - position)
    if player.speaker != NOBODY:
        obs[AT.word + player.word] = 1
        obs[AT.speaker] = number_of(game, player.speaker) / MAX_TEAM_SIZE
        at = row_of_seat(game, player.team, player.speaker)
        put(obs, AT.to_speaker, get(sight, at + POSITION) - position)


@inline_kernel
def next_nearest(game: Game, seat: int, team: int, last: int) -> int:
    """Who of a team comes after `last` in distance from a seat. Equals go by number."""
    here = game.players[seat].position
    passed = -1.0 if last == NOBODY else squared(game.players[last].position - here)
    chosen, nearest = NOBODY, math.inf
    first, stop = seats_of(game.rules, team)
    for other in range(first, stop):
        gap = squared(game.players[other].position - here)
        is_left = (gap > passed) | ((gap == passed) & (other > last))
        if is_left & (gap < nearest) & (other != seat):
            chosen, nearest = other, gap
    return chosen
