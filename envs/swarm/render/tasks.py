"""What each task adds to the picture: covered ground, the street, the sites, or the lamps."""

from collections.abc import Iterable
from itertools import pairwise
from types import SimpleNamespace
from typing import Any

import numpy as np

from ...core.records import Array
from ...core.render.canvas import Point
from ..state import RADIUS_MM, TICK_S, Game
from ..tasks import aggregate, decide, goal, street, wander
from ..tasks.holding import Hold
from . import artwork
from .arena import LEGEND, ArenaRenderer


def _metrics(task: Any, game: Game) -> Any:
    metrics = SimpleNamespace()
    task.measure(game, 0, metrics)
    return metrics


def _held(hold: Hold, metrics: Any) -> str:
    return "done" if metrics.success else f"held {hold.ticks * TICK_S:.1f} s"


def _pixels_by_patch(places: Array, patches: int) -> list[slice]:
    """Return each patch's pixels along one side of the floor. In a huge arena it may have none."""
    owners = np.minimum(places // wander.PATCH_MM, patches - 1)
    found = (np.flatnonzero(owners == patch) for patch in range(patches))
    return [slice(pixels[0], pixels[-1] + 1) if len(pixels) else slice(0) for pixels in found]


class WanderRenderer(ArenaRenderer):
    legend = LEGEND | {"covered": artwork.COVERED}
    _painted: Array | None = None

    def forget_floor(self) -> None:
        self._painted = None

    def update_floor(self, game: wander.WanderGame) -> None:
        """Paint again the patches that have changed, and only those."""
        if self._painted is None:
            self._painted = np.zeros_like(game.visited)
            self._rows, self._columns = map(
                _pixels_by_patch, (self.ys, self.xs), game.visited.shape
            )
        changed = np.argwhere(game.visited != self._painted)
        for row, column in changed.tolist():
            colour = artwork.COVERED if game.visited[row, column] else artwork.FLOOR
            self.paint_floor(np.array(colour), (self._rows[row], self._columns[column]))
        self._painted[:] = game.visited

    def caption(self, game: wander.WanderGame) -> str:
        metrics = _metrics(wander, game)
        return f"coverage {metrics.coverage:.0%}    in contact {metrics.collisions:.1%}"


class StreetRenderer(ArenaRenderer):
    legend = LEGEND | {"street": artwork.STREET}

    def draw_street(self, places: list[Point], links: Iterable[tuple[Point, Point]]) -> None:
        for start, end in links:
            self.line(artwork.STREET, start, end, 18 * self.scale)
        for place in places:
            self.canvas.dot(artwork.STREET, self.pixel(*place), (RADIUS_MM + 7) * self.scale)


class LongStreetRenderer(StreetRenderer):
    def draw_marks(self, game: street.StreetGame) -> None:
        members = (game.robots[seat] for seat in game.street[: game.counters.street_length])
        places = [(member.x, member.y) for member in members]
        self.draw_street(places, pairwise(places))

    def caption(self, game: street.StreetGame) -> str:
        metrics = _metrics(street, game)
        return (
            f"street {metrics.street_length} of {game.settings.street_length}    "
            f"{_held(game.hold, metrics)}    scouted {metrics.scout_progress:.0%}"
        )


class GoalStreetRenderer(StreetRenderer):
    legend = StreetRenderer.legend | {"goal": artwork.GOAL}

    def draw_marks(self, game: goal.GoalGame) -> None:
        middle = self.pixel(game.goal.x, game.goal.y)
        for share, colour in ((1, artwork.GOAL), (0.9, artwork.BEST_SITE), (0.25, artwork.GOAL)):
            self.canvas.dot(colour, middle, share * goal.GOAL_RADIUS_MM * self.scale)
        seats = game.street[: game.counters.street_length].tolist()
        places = {seat: (game.robots[seat].x, game.robots[seat].y) for seat in seats}
        links = [(places[game.parents[seat]], places[seat]) for seat in seats[1:]]
        self.draw_street(list(places.values()), links)

    def caption(self, game: goal.GoalGame) -> str:
        metrics = _metrics(goal, game)
        return f"street {metrics.progress:.0%} of the way    {_held(game.hold, metrics)}"


class DecideRenderer(ArenaRenderer):
    legend = LEGEND | {"best site": artwork.GOAL}

    def draw_marks(self, game: decide.DecideGame) -> None:
        """Draw each site, with its qualities in the colours of the robots that sense them."""
        radius = decide.site_radius(game.rules) * self.scale
        roles = {decide.quality_sensed_by(role): role for role in game.roles.tolist()}
        for index, site in enumerate(game.sites):
            x, y = self.pixel(site.x, site.y)
            is_best = index == game.counters.best_site
            self.canvas.dot(artwork.GOAL if is_best else artwork.MISSING, (x, y), radius)
            self.canvas.dot(artwork.BEST_SITE if is_best else artwork.SITE, (x, y), 0.95 * radius)
            for quality, role in roles.items():
                has_it = site.qualities >> quality & 1
                corner = x + radius * (0.24 * quality - 0.45), y - 0.09 * radius
                colour = artwork.body_colour(role) if has_it else artwork.MISSING
                self.canvas.fill(colour, corner, (0.18 * radius, 0.18 * radius))

    def caption(self, game: decide.DecideGame) -> str:
        metrics = _metrics(decide, game)
        state = _held(game.hold, metrics) if metrics.success or decide.in_game(game, 0) else "wrong"
        return f"{game.counters.largest_group} of {len(game.robots)} agree    {state}"


class AggregateRenderer(ArenaRenderer):
    _lamps: list[int] | None = None

    def forget_floor(self) -> None:
        self._lamps = None

    def update_floor(self, game: aggregate.AggregateGame) -> None:
        ends = range(aggregate.ENDS)
        lamps = [aggregate.lamp_at(game.lamps, game.clock.ticks, end) for end in ends]
        if lamps == self._lamps:
            return
        self._lamps = lamps
        grid: Any = np.meshgrid(self.xs, self.ys)
        light = sum(
            aggregate.PEAK_LIGHT[lamp] * np.maximum(aggregate.falloff(game.rules, end, *grid), 0)
            for end, lamp in enumerate(lamps)
        )
        share = np.minimum(light / aggregate.PEAK_LIGHT[aggregate.Lamp.BRIGHT], 1)[..., None]
        dark, lit = np.array(artwork.DARK_FLOOR), np.array(artwork.LAMPLIGHT)
        self.paint_floor(dark + (lit - dark) * share)

    def caption(self, game: aggregate.AggregateGame) -> str:
        metrics = _metrics(aggregate, game)
        return f"waiting, last minute:  bright {metrics.at_bright:.1f}   dim {metrics.at_dim:.1f}"
