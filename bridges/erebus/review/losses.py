"""Where a game's points went: what the referee took away, and what was never earned."""

from collections.abc import Iterator
from typing import Any, NotRequired, TypedDict

import numpy as np

from ....envs.core.records import plain
from ....envs.maze.rules.referee import AREA_FACTOR, CHECKPOINT_POINTS, EXIT_SHARE, type_points
from ....envs.maze.state import LETTERS, Event
from ....stages.maze.maze import Floor
from ..match import NO_MAP, WORDING, Match
from .maps import MapReview, count_kinds
from .views import View


class Loss(TypedDict):
    points: float
    cause: str
    #: Of a token that was not identified: its index, which a result replaces with its view.
    token: NotRequired[int]
    #: `None` if no camera ever had it in view.
    view: NotRequired[View | None]


class Losses:
    """Follows a match's log. A bonus is reckoned on the points that the game did earn."""

    def __init__(self, match: Match) -> None:
        self._match, self._lines_read, self._map_bonus = match, 0, 0.0
        #: By cause, how often it was penalised and by how much in all.
        self._penalties: dict[str, tuple[int, float]] = {}
        self._unearned = [*self._tokens(), *self._checkpoints()]

    def update(self, review: MapReview | None, is_over: bool) -> list[Loss]:
        """Return the losses so far, the largest first."""
        lines, self._lines_read = self._match.log[self._lines_read :], len(self._match.log)
        for line in lines:
            if line.points < 0 and line.event is not None:
                cause = WORDING[line.event] + (f": {line.report.reason}" if line.report else "")
                count, points = self._penalties.get(cause, (0, 0.0))
                self._penalties[cause] = count + 1, points - line.points
            elif line.event in (Event.MAP_BONUS, None):
                self._map_bonus += line.points
        if any(line.points > 0 for line in lines):
            self._unearned = [*self._tokens(), *self._checkpoints()]
        found = self._unearned + [
            _loss(points, cause + f" ({count} times)" * (count > 1))
            for cause, (count, points) in self._penalties.items()
        ]
        found += self._bonuses(review) if is_over else []
        return sorted(found, key=lambda loss: -loss["points"])

    def _tokens(self) -> Iterator[Loss]:
        game = self._match.game
        tokens, reported = game.tokens[: game.level.tokens], np.asarray(game.sightings)["reported"]
        for index, (token, letter) in enumerate(zip(plain(tokens), reported.tolist())):
            name = f"{chr(LETTERS[token.kind])} at {_place(token.x, token.z)}"
            factor = AREA_FACTOR[token.area]
            if not letter:
                points = (token.worth + type_points(token)) * factor
                yield _loss(points, f"{name} was not identified") | {"token": index}
            elif letter != LETTERS[token.kind]:
                yield _loss(type_points(token) * factor, f"{name} was reported as {chr(letter)!r}")

    def _checkpoints(self) -> Iterator[Loss]:
        maze, game = self._match.maze, self._match.game
        tiles: Any = np.asarray(game.tiles)
        for index in np.flatnonzero(tiles["floor"] == Floor.CHECKPOINT).tolist():
            if not game.entered[index]:
                place = _place(*maze.centre(*divmod(index, maze.columns)))
                points = CHECKPOINT_POINTS * AREA_FACTOR[tiles["area"][index]]
                yield _loss(points, f"the checkpoint at {place} was not reached")

    def _bonuses(self, review: MapReview | None) -> Iterator[Loss]:
        referee = self._match.game.referee
        earned = float(referee.score) - self._map_bonus
        if not referee.has_exit_bonus:
            cause = "no exit bonus: it takes an E on the start tile, with a token identified"
            yield _loss(earned * EXIT_SHARE, cause)
        if referee.map_correctness < 1:
            yield _loss(earned * referee.map_factor - self._map_bonus, self._map_cause(review))

    def _map_cause(self, review: MapReview | None) -> str:
        if review is None:
            is_sent = self._match.stored_map is not NO_MAP
            if not is_sent and self._match.map_refusal:
                return f"the map was ignored: {self._match.map_refusal}"
            return "a map was sent, but no M after it" if is_sent else "no map was sent"
        kinds = ", ".join(f"{count} {kind}" for kind, count in count_kinds(review))
        size = f"; {review['size']}" if review["size"] else ""
        return f"the map got {review['correctness']:.0%}: {review['hint'] or kinds}{size}"


def _loss(points: float, cause: str) -> Loss:
    return Loss(points=round(float(points), 2), cause=cause)


def _place(x: float, z: float) -> str:
    return f"x={x:z.2f}, z={z:z.2f}"
