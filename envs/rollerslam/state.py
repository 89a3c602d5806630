"""The state of one match. Points and vectors are complex numbers, x + yi, in metres and seconds.

Blue, team 0, attacks the goal at positive x. A team's own frame is the rink turned until it does.
The rules name a player by its own seat, whichever seat controls it.
"""

from enum import IntEnum
from typing import NamedTuple

from ..core.jit import inline_kernel, kernel
from ..core.records import Array, Byte, Int32, Record, Table

TEAMS = ("blue", "red")
NOBODY = -1
EVERYONE = -2
WORDS = 8
OVER_HERE = 1  # the word with which baselines and flat actions call for a pass


class Action(IntEnum):
    """What a player does in one cycle."""

    NOTHING = 0
    DASH = 1
    THROW = 2
    KICK = 3
    SAY = 4


class Zone(IntEnum):
    """A part of the rink, as a team sees it."""

    TRACK = 0
    OWN_HALF = 1
    FAR_HALF = 2
    GOAL_AREA = 3


class Verdict(IntEnum):
    """What the judge can call."""

    HAND_GOAL = 0
    FOOT_GOAL = 1
    BASKET = 2
    LAP = 3
    START = 4
    END = 5


class GameMode(IntEnum):
    MATCH = 0
    SHOOT = 1
    LAP = 2


class Rules(Record):
    """The options, as kernels read them. Every player may know all of this."""

    mode: Int32  # a GameMode
    is_discrete: bool
    is_shaped: bool
    follows_ball: bool  # a team's first seat controls its player on or nearest the ball
    must_clear: bool
    blues: int
    reds: int
    cycles: int
    cycle_s: float
    rink: complex  # the half axes of an ellipse
    field: complex
    goal_x: float
    goal_area_m: float
    top_speed: float
    acceleration: float
    drag: float
    carrier_speed: float
    fall_chance: float
    throw_speed: float
    throw_error: float  # in radians
    kick_speed: float
    kick_error: float
    friction: float
    bounce: float
    reach_m: float
    uncatchable_speed: float
    landing_speed: float
    tackle_chance: float
    down_cycles: int
    release_cycles: int
    loft_cycles: int
    safe_cycles: int
    hand_goal_points: int
    foot_goal_points: int
    basket_points: int
    lap_points: int
    draw_worth: float
    pass_reward: float
    # What 1 stands for in an observation. For players it is `top_speed` and `acceleration`.
    unit_m: float
    ball_unit_speed: float
    ball_unit_acceleration: float


class Order(Record):
    """A player's action for the coming cycle, whichever form it was given in."""

    action: Int32
    word: Int32
    listener: Int32  # a seat, or EVERYONE on its team
    push: complex  # the direction, with the strength from 0 to 1 as its length


class Player(Record):
    team: int
    position: complex
    previous: complex  # where it began the last cycle
    velocity: complex
    acceleration: complex
    order: Order
    may_take_from: int  # the first cycle in which it may take the ball again
    may_skate_from: int  # and in which it is up again after a fall
    speaker: Int32  # whom it hears, or NOBODY
    word: Int32
    tied_speakers: Int32  # how many speakers were as near as that one


class Ball(Record):
    position: complex
    previous: complex
    velocity: complex
    acceleration: complex
    carrier: int  # a seat, or NOBODY
    holder: int  # the seat that had it last; NOBODY only until it is first taken
    owner: int  # the holder's team
    safe_until: int  # the last cycle in which the carrier cannot be tackled


class Flight(Record):
    """The free ball's last release, and how far it flew in this cycle before anyone took it."""

    action: Int32  # THROW or KICK; NOTHING if the ball has not been released
    seat: Int32
    origin: complex
    end: complex


class Team(Record):
    points: int
    hand_goals: int
    foot_goals: int
    baskets: int
    laps: int
    may_score: bool
    active: Int32  # the player that the team's first seat controls
    lap: float  # in turns, anticlockwise
    passed_m: float  # the ground gained by its throws that reached a team-mate


class Match(Record):
    cycle: int
    is_over: bool
    previous_owner: int
    calls_made: int


class CallRecord(Record):
    """One of the judge's calls."""

    cycle: Int32
    verdict: Byte
    seat: Byte  # who scored


class Game(NamedTuple):
    """One row of a batch. Blue has the first seats, and red the rest."""

    rules: Rules
    match: Match
    ball: Ball
    flight: Flight
    teams: Table[Team]
    players: Table[Player]
    calls: Table[CallRecord]  # a ring buffer, which keeps the latest
    team_obs: Array  # (team, size): the part of an observation that a whole team shares
    distances: Array  # scratch space for ranking team-mates


@kernel
def facing(team: int) -> float:
    """Multiply by this to turn a vector into the team's own frame, or back."""
    return 1.0 - 2.0 * team


@kernel
def seats_of(rules: Rules, team: int) -> tuple[int, int]:
    """The team's first seat, and the one after its last."""
    return (0, rules.blues) if team == 0 else (rules.blues, rules.blues + rules.reds)


@inline_kernel
def is_carried_by(game: Game, team: int) -> bool:
    return game.ball.carrier != NOBODY and game.ball.owner == team


@inline_kernel
def is_down(game: Game, seat: int) -> bool:
    """Whether a player has fallen, and is not yet up again."""
    return game.match.cycle < game.players[seat].may_skate_from
