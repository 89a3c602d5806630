"""What a player sees, hears and feels, always in its own team's frame.

Team-mates see nearly the same, so that part is written once a cycle into `game.team_obs`. A
player's observation is a copy of it, with the player's own fields filled in.
"""

import math

import numpy as np

from ...core.jit import inline_kernel, kernel
from ...core.layout import Field, Layout
from ...core.records import Array
from ..config import MAX_TEAM_SIZE
from ..geometry.rink import zone_of
from ..geometry.vectors import scaled, squared_length
from ..rules.control import player_of
from ..state import NOBODY, WORDS, Game, Rules, Zone, facing, is_carried_by, seats_of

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
    rows_before = max(rules.blues, rules.reds) if is_opponent else 0
    return AT.team + COLUMNS * (rows_before + number)


@kernel
def team_in_slot(team: int, slot: int) -> int:
    """Whom a part of a paired field describes: slot 0 is the own team, and slot 1 the opponents."""
    return team if slot == 0 else 1 - team


@kernel
def write_vector(obs: Array, at: int, vector: complex) -> None:
    obs[at], obs[at + 1] = vector.real, vector.imag


@kernel
def read_vector(obs: Array, at: int) -> complex:
    return complex(np.float64(obs[at]), np.float64(obs[at + 1]))


@inline_kernel
def read_count(obs: Array, at: int) -> int:
    """Read a team size or a player's number from an observation."""
    return int(obs[at] * MAX_TEAM_SIZE + 0.5)


@inline_kernel
def motion(rules: Rules, obs: Array, at: int) -> tuple[complex, complex]:
    """The position and velocity in a player's row, in metres and seconds."""
    position, velocity = read_vector(obs, at + POSITION), read_vector(obs, at + VELOCITY)
    return scaled(position, rules.unit_m), scaled(velocity, rules.top_speed)


@inline_kernel
def seems_down(rules: Rules, velocity: complex) -> bool:
    """Whether a player seems to have fallen. Once under way, nobody else is ever quite still."""
    return rules.fall_chance > 0 and velocity == 0


@kernel
def copy(source: Array, start: int, target: Array, at: int, count: int) -> None:
    part, place = source[start : start + count], target[at : at + count]
    for index in range(count):
        place[index] = part[index]


@kernel
def observed_position(rules: Rules, position: complex) -> complex:
    """A position as observations give it: scaled, and with `discrete=True` rounded first.

    Cells are centred on whole metres, so that the basket is one cell wide.
    """
    if rules.is_discrete:
        position = complex(np.rint(position.real), np.rint(position.imag))
    return scaled(position, 1 / rules.unit_m)


@inline_kernel
def update_team_obs(game: Game) -> None:
    for team in range(2):
        write_match(game, team, game.team_obs[team])
    write_players(game)


@inline_kernel
def write_match(game: Game, team: int, shared: Array) -> None:
    """Write the ball, the score and the clock into a team's shared observation."""
    rules, ball, turn = game.rules, game.ball, facing(team)
    write_vector(shared, AT.ball + POSITION, observed_position(rules, turn * ball.position))
    write_vector(shared, AT.ball + VELOCITY, turn / rules.ball_unit_speed * ball.velocity)
    write_vector(
        shared, AT.ball + ACCELERATION, turn / rules.ball_unit_acceleration * ball.acceleration
    )
    ball_zone = zone_of(rules, turn * ball.position)
    for zone in range(AT.carrying - AT.ball_zone):
        shared[AT.ball_zone + zone] = zone == ball_zone
    for slot in range(2):
        side = team_in_slot(team, slot)
        first, stop = seats_of(rules, side)
        shared[AT.carrying + slot] = is_carried_by(game, side)
        shared[AT.owner + slot] = ball.owner == side
        shared[AT.may_score + slot] = game.teams[side].may_score
        shared[AT.lap + slot] = game.teams[side].lap
        shared[AT.score + slot] = min(game.teams[side].points, MOST_POINTS) / POINTS_UNIT
        shared[AT.sizes + slot] = (stop - first) / MAX_TEAM_SIZE
    shared[AT.clock] = 1 - game.match.cycle / rules.cycles


@inline_kernel
def write_players(game: Game) -> None:
    """Write every player's row into both teams' shared observations."""
    rules = game.rules
    per_speed, per_acceleration = 1 / rules.top_speed, 1 / rules.acceleration
    for side in range(2):
        first, stop = seats_of(rules, side)
        for seat in range(first, stop):
            player = game.players[seat]
            position = observed_position(rules, player.position)
            velocity = scaled(player.velocity, per_speed)
            acceleration = scaled(player.acceleration, per_acceleration)
            for team in range(2):
                row = game.team_obs[team, row_at(rules, side != team, seat - first) :]
                write_vector(row, POSITION, scaled(position, facing(team)))
                write_vector(row, VELOCITY, scaled(velocity, facing(team)))
                write_vector(row, ACCELERATION, scaled(acceleration, facing(team)))
                row[HAS_BALL] = seat == game.ball.carrier


@inline_kernel
def number_of(game: Game, seat: int) -> int:
    """A player's number within its team."""
    return seat - seats_of(game.rules, game.players[seat].team)[0]


@inline_kernel
def row_of_seat(game: Game, team: int, seat: int) -> int:
    """Where a player's row starts in a team's shared observation."""
    return row_at(game.rules, game.players[seat].team != team, number_of(game, seat))


@inline_kernel
def observe_all(game: Game, seat: int, obs: Array) -> None:
    """Write the observation that lists all players by number."""
    seat = player_of(game, seat)
    copy(game.team_obs[game.players[seat].team], 0, obs, 0, len(obs))
    write_own_fields(game, seat, obs)


@inline_kernel
def observe_nearest(game: Game, seat: int, obs: Array) -> None:
    """Write the observation that lists the nearest players of each team."""
    seat = player_of(game, seat)
    team, rows = game.players[seat].team, (len(obs) - AT.team) // (2 * COLUMNS)
    shared = game.team_obs[team]
    copy(shared, 0, obs, 0, AT.team)
    write_own_fields(game, seat, obs)
    obs[AT.team :] = 0
    for slot in range(2):
        other = NOBODY
        for row in range(rows):
            other = next_nearest(game, seat, team_in_slot(team, slot), other)
            if other == NOBODY:
                break
            at = AT.team + COLUMNS * (slot * rows + row)
            copy(shared, row_of_seat(game, team, other), obs, at, COLUMNS)


@inline_kernel
def observe_match(game: Game, seat: int, obs: Array) -> None:
    """Write the view for a central critic: blue's shared observation."""
    copy(game.team_obs[0], AT.ball, obs, 0, len(obs))


@inline_kernel
def write_own_fields(game: Game, seat: int, obs: Array) -> None:
    """Fill in a player's own fields, which the shared observation leaves at zero."""
    rules, player = game.rules, game.players[seat]
    shared, at = game.team_obs[player.team], row_of_seat(game, player.team, seat)
    copy(shared, at, obs, AT.body, COLUMNS)
    position = read_vector(shared, at + POSITION)
    obs[AT.number] = number_of(game, seat) / MAX_TEAM_SIZE
    obs[AT.zone + zone_of(rules, scaled(player.position, facing(player.team)))] = 1
    write_vector(obs, AT.to_ball, read_vector(shared, AT.ball + POSITION) - position)
    write_vector(obs, AT.to_goal, rules.goal_x / rules.unit_m - position)
    if player.speaker != NOBODY:
        obs[AT.word + player.word] = 1
        obs[AT.speaker] = number_of(game, player.speaker) / MAX_TEAM_SIZE
        at = row_of_seat(game, player.team, player.speaker)
        write_vector(obs, AT.to_speaker, read_vector(shared, at + POSITION) - position)


@inline_kernel
def next_nearest(game: Game, seat: int, team: int, last: int) -> int:
    """The player of a team who is next farther from `seat` than `last` is. Ties go by number."""
    here = game.players[seat].position
    passed = -1.0 if last == NOBODY else squared_length(game.players[last].position - here)
    chosen, nearest = NOBODY, math.inf
    first, stop = seats_of(game.rules, team)
    for other in range(first, stop):
        gap = squared_length(game.players[other].position - here)
        if gap < passed or (gap == passed and other <= last) or other == seat:
            gap = math.inf  # it is listed already, or is the observer
        if gap < nearest:
            chosen, nearest = other, gap
    return chosen
