"""The feature extractor for Rollerslam."""

from typing import Any

import numpy as np

from ...envs.core.records import Array
from ...envs.core.world import World
from ...envs.rollerslam.config import MAX_TEAM_SIZE
from ...envs.rollerslam.generate import formation_place
from ...envs.rollerslam.observe import ACCELERATION, HAS_BALL, POSITION, VELOCITY
from ...envs.rollerslam.state import Action
from .plain import FeatureExtractor, concatenate_features

NEIGHBOURS = 3  # of each team
NEAR_M = 8.0  # a thing this far away is half near
AHEAD_S = 0.7
ABSENT_M = 1e4
FLAGS = ("zone", "ball_zone", "carrying", "owner", "may_score", "lap", "clock")


class RinkFeatures(FeatureExtractor):
    """The ball, the goal and the nearest players as seen from the observer, for any team size.

    A duel turns on a metre or two, which is too small a part of a position for a network to find.
    """

    required_fields = ("body", "number", "sizes", "ball", "team", "opponents", *FLAGS)

    def __init__(self, world: World[Any]) -> None:
        super().__init__(world)
        rules = world.rules  # type: ignore[attr-defined]
        self._unit_m, self._goal_x = float(rules["unit_m"]), float(rules["goal_x"])
        self._speed, self._ball_speed = float(rules["top_speed"]), float(rules["ball_unit_speed"])
        self._borders = complex(rules["field"]), complex(rules["rink"])
        numbers = range(MAX_TEAM_SIZE + 1)
        self._stations = np.array(
            [[formation_place(n, size) if n < size else 0 for size in numbers] for n in numbers]
        )

    def inputs(self, obs: Array) -> Array:
        seen = self.layout.unpack(np.asarray(obs, np.float32))
        here, velocity = self._motion(seen["body"], self._speed)
        ball, ball_velocity = self._motion(seen["ball"], self._ball_speed)
        ball_soon = ball + AHEAD_S * ball_velocity
        number, size = (
            np.rint(share * MAX_TEAM_SIZE).astype(int).clip(0, MAX_TEAM_SIZE)
            for share in (seen["number"], seen["sizes"][:, 0])
        )
        marks = np.stack([ball, ball_soon - AHEAD_S * velocity, 0 * ball + self._goal_x], axis=1)
        return concatenate_features(
            *(seen[name] for name in FLAGS),
            seen["body"][:, HAS_BALL],
            self._stations[number, size],
            number == size - 1,
            np.stack([here, ball], axis=1) * (2 / self._unit_m),
            np.stack([velocity, ball_velocity], axis=1) * (1 / self._speed),
            _vector(seen["ball"], ACCELERATION),
            *_direction_and_nearness(marks - here[:, None]),
            *self._track(here, velocity),
            *self._nearest(seen["team"], here, velocity, ball_soon),
            *self._nearest(seen["opponents"], here, velocity, ball_soon),
        )

    def mask(self, obs: Array) -> Array:
        mask = super().mask(obs)
        has_ball = obs[:, self.layout["body"].start + HAS_BALL] > 0
        mask[:, Action.THROW] = mask[:, Action.KICK] = has_ball
        return mask

    def _motion(self, rows: Array, speed: float) -> tuple[Array, Array]:
        return _vector(rows, POSITION) * self._unit_m, _vector(rows, VELOCITY) * speed

    def _track(self, here: Array, velocity: Array) -> list[Array]:
        """Which way is outward, the velocity across and along that, and the gap to each border."""
        rink = self._borders[1]
        outward = _direction(here.real / rink.real**2 + 1j * (here.imag / rink.imag**2), 1e-9)
        gaps = [
            (np.hypot(here.real / axes.real, here.imag / axes.imag) - 1) * axes.imag
            for axes in self._borders
        ]
        across = velocity * outward.conj() * (1 / self._speed)
        return [outward, across, *(2 * np.tanh(gap / NEAR_M) for gap in gaps)]

    def _nearest(self, rows: Array, here: Array, velocity: Array, ball: Array) -> list[Array]:
        """The nearest of a team, and how many of the team will be nearer the ball."""
        places, velocities = self._motion(rows, self._speed)
        offsets = places - here[:, None]
        is_other = (offsets != 0) & (places != 0)
        gaps = np.where(is_other, np.abs(offsets), ABSENT_M)
        order = gaps.argsort(axis=1, kind="stable")[:, :NEIGHBOURS]
        picked = np.arange(len(rows))[:, None], order
        is_there, offset = is_other[picked], offsets[picked]
        drift = velocities[picked] - velocity[:, None]
        own_gap = np.abs(here + AHEAD_S * velocity - ball)[:, None]
        leads = own_gap - np.abs(places + AHEAD_S * velocities - ball[:, None])
        columns = [
            *_direction_and_nearness(offset),
            velocities[picked] * (1 / self._speed),
            _direction_and_nearness(offset + AHEAD_S * drift)[1],
            np.tanh(leads[picked] / NEAR_M),
        ]
        nearer = (is_other & (leads > 0)).sum(axis=1)
        missing = np.zeros((len(rows), NEIGHBOURS - order.shape[1]), np.float32)
        padded = [np.hstack([column * is_there, missing]) for column in columns]
        return [*padded, nearer == 0, 2 / (1 + nearer)]


def _vector(rows: Array, column: int) -> Array:
    return np.ascontiguousarray(rows[..., column : column + 2]).view(np.complex64)[..., 0]


def _direction(vector: Array, blur: float) -> Array:
    return vector * (1 / (np.abs(vector) + blur))


def _direction_and_nearness(offset: Array) -> list[Array]:
    """A direction; the same, but longer the nearer the thing is; and its nearness alone."""
    direction, nearness = _direction(offset, 0.5), 2 * NEAR_M / (NEAR_M + np.abs(offset))
    return [direction, direction * nearness, nearness]
