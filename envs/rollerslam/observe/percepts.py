"""An observation by name, in metres and seconds, for a plain agent."""

import math
from typing import Any, NamedTuple

from ..actions.orders import DIRECTIONS
from ..config import MAX_TEAM_SIZE
from ..state import Rules, Zone
from .full import ACCELERATION, HAS_BALL, POINTS_UNIT, POSITION, VELOCITY


class Vector(NamedTuple):
    """A place or a motion in the team's frame, where +x leads to the far goal.

    Vectors can be added, subtracted, and multiplied by a number.

    Args:
        x: Along the rink.
        y: Across it.
    """

    x: float
    y: float

    def __add__(self, other: Any) -> "Vector":
        return Vector(self.x + other[0], self.y + other[1])

    def __sub__(self, other: Any) -> "Vector":
        return Vector(self.x - other[0], self.y - other[1])

    def __mul__(self, factor: Any) -> "Vector":
        return Vector(self.x * factor, self.y * factor)

    def __rmul__(self, factor: Any) -> "Vector":
        return self * factor

    @property
    def length(self) -> float:
        """How long it is."""
        return math.hypot(self.x, self.y)

    @property
    def aim(self) -> int:
        """The nearest of the directions 0 to 15 that `action` takes."""
        return round(math.atan2(self.y, self.x) / math.tau * DIRECTIONS) % DIRECTIONS


class Skater(NamedTuple):
    """Another player, as an agent sees it.

    Args:
        position: In metres from the centre.
        velocity: In metres a second.
        distance: From the observer, in metres.
        has_ball: Whether it carries the ball.
    """

    position: Vector
    velocity: Vector
    distance: float
    has_ball: bool


def named_percepts(fields: dict[str, Any], rules: Rules, is_by_number: bool) -> dict[str, Any]:
    """Name what the observation `full` holds. A `team` by number lists the observer too."""
    body, ball = fields["body"], fields["ball"]
    position = _vector(body, POSITION, rules.unit_m)
    number, sizes = _count(fields["number"]), [*map(_count, fields["sizes"])]

    def nearest_first(rows: list[list[float]]) -> list[Skater]:
        places = [_vector(row, POSITION, rules.unit_m) for row in rows]
        speeds = [_vector(row, VELOCITY, rules.top_speed) for row in rows]
        skaters = [
            Skater(place, speed, math.dist(place, position), bool(row[HAS_BALL]))
            for row, place, speed in zip(rows, places, speeds)
        ]
        return sorted(skaters, key=lambda skater: skater.distance)

    mates = [row for at, row in enumerate(fields["team"]) if not (is_by_number and at == number)]
    to_ball, to_goal = (_vector(fields[name], 0, rules.unit_m) for name in ("to_ball", "to_goal"))
    word = fields["word"].index(1) if any(fields["word"]) else None
    return {
        "has_ball": bool(body[HAS_BALL]),
        "position": position,
        "velocity": _vector(body, VELOCITY, rules.top_speed),
        "acceleration": _vector(body, ACCELERATION, rules.acceleration),
        "own_number": number,
        "own_zone": Zone(fields["zone"].index(1)),
        "ball_position": _vector(ball, POSITION, rules.unit_m),
        "ball_velocity": _vector(ball, VELOCITY, rules.ball_unit_speed),
        "ball_distance": to_ball.length,
        "goal_position": Vector(float(rules.goal_x), 0.0),
        "goal_distance": to_goal.length,
        "team_mates": nearest_first(mates[: sizes[0] - 1]),
        "rivals": nearest_first(fields["opponents"][: sizes[1]]),
        "we_have_ball": bool(fields["carrying"][0]),
        "they_have_ball": bool(fields["carrying"][1]),
        "goal_would_count": bool(fields["may_score"][0]),
        "points_for": round(fields["score"][0] * POINTS_UNIT),
        "points_against": round(fields["score"][1] * POINTS_UNIT),
        "seconds_left": round(fields["clock"] * rules.cycles) * rules.cycle_s,
        "heard_word": word,
        "speaker_position": (
            None if word is None else position + _vector(fields["to_speaker"], 0, rules.unit_m)
        ),
    }


def _vector(values: list[float], at: int, unit: float) -> Vector:
    return Vector(values[at] * unit, values[at + 1] * unit)


def _count(share: float) -> int:
    return round(share * MAX_TEAM_SIZE)
