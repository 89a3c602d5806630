"""Why the referee turned a report down, for a team that reads the log."""

import math
from typing import Any, NamedTuple

from ...core.records import plain
from ..state import FIRST_HAZARD, LETTERS, Game
from .referee import REPORT_TICKS, faces

#: A report with nothing nearer than this was not meant for any token.
NEAR_M = 0.24


class FailedReport(NamedTuple):
    """A report that found no token. Lengths are metres."""

    letter: str
    x: float  # the place that it gave
    z: float
    nearest: str  # the letter of the token that it meant, "fake", or "" if none is near
    distance: float  # from the robot to that token
    reason: str

    def __str__(self) -> str:
        name = "a fake" if self.nearest == "fake" else self.nearest
        near = f" (nearest: {name}, {100 * self.distance:.1f} cm from the robot)" if name else ""
        return f"{self.letter} at x={self.x:g}, z={self.z:g}: {self.reason}{near}"


def explain(game: Game) -> FailedReport:
    """Explain the report that the referee has just turned down."""
    packet, robot, tokens = game.referee.packet, game.robot, plain(game.tokens[: game.level.signs])
    letter, x, z = chr(packet.letter), int(packet.x_cm) / 100, int(packet.z_cm) / 100
    gaps = [math.hypot(token.x - x, token.z - z) for token in tokens]
    ranges = [math.hypot(token.x - robot.x, token.z - robot.z) for token in tokens]
    near = [index for index in range(len(tokens)) if min(gaps[index], ranges[index]) <= NEAR_M]
    # Of two back to back, the robot means the one that it can see.
    index = min(near, key=lambda i: gaps[i] + 0.02 * (not faces(tokens[i], robot)), default=None)
    if index is None or ranges[index] > game.rules.reach_m:
        # With its letter within reach, the robot has most likely just given a wrong place.
        meant = (
            i
            for i, token in enumerate(tokens[: game.level.tokens])
            if LETTERS[token.kind] == packet.letter and not game.sightings[i].reported
            if ranges[i] <= game.rules.reach_m and faces(token, robot)
        )
        index = next(meant, index)
    nearest, distance, reason = "", math.inf, "no token is near"
    if index is not None:
        nearest = "fake" if index >= game.level.tokens else chr(LETTERS[tokens[index].kind])
        distance = ranges[index]
        reason = _reason(game, index, tokens[index], distance, gaps[index])
    if game.referee.stopped_ticks < REPORT_TICKS:
        reason = "not stopped long enough"
    return FailedReport(letter, x, z, nearest, distance, reason)


def _reason(game: Game, index: int, token: Any, distance: float, gap: float) -> str:
    if index >= game.level.tokens:
        return "a fake"
    if game.sightings[index].reported:
        return "already found"
    if distance > game.rules.reach_m:
        return "too far"
    if not faces(token, game.robot):
        return "facing away"
    if gap > game.rules.reach_m:
        return "the place given is too far"
    return "a hazard, not a victim" if token.kind >= FIRST_HAZARD else "a victim, not a hazard"
