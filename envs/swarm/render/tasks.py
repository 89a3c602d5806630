"""What each task adds to the picture: covered ground, the street, the sites, or the lamps."""

import functools
from collections.abc import Iterable
from itertools import pairwise
from types import SimpleNamespace
from typing import Any

import numpy as np

from ...core.records import Array
from ...core.render.canvas import Canvas, Point, Sprite, sprite
from ...core.render.legend import ICON_PX, icon
from ..state import RADIUS_MM, TICK_S, Game
from ..tasks import aggregate, decide, goal, street, wander
from ..tasks.holding import HOLD_TICKS, Hold
from . import artwork
from .arena import ArenaRenderer, robot_icon

QUALITY_LETTERS = "ABCD"
TAG_PX = 14


def _metrics(task: Any, game: Game) -> Any:
    metrics = SimpleNamespace()
    task.measure(game, 0, metrics)
    return metrics


def _held(hold: Hold, metrics: Any) -> str:
    if metrics.success:
        return "success"
    return f"held {hold.ticks * TICK_S:.1f} of {HOLD_TICKS * TICK_S:g} s" if hold.ticks else ""


@functools.lru_cache(maxsize=64)
def _quality(quality: int, role: int | None, size: int) -> Sprite:
    """A quality's letter, in the colour of the role that senses it. With None, an empty place."""
    colour = artwork.MISSING if role is None else artwork.body_colour(role)
    face = Canvas(size, size)
    face.surface = sprite(lambda pen: pen.box(colour, (0, 0), (1, 1), 0.15), size)
    if role is None:
        face.fill(artwork.SITE, (2, 2), (size - 4, size - 4))
    else:
        centre = size / 2, size / 2 + 1
        face.label(QUALITY_LETTERS[quality], centre, size + 2, artwork.arrow_colour(role))
    return face.surface


@functools.lru_cache(maxsize=8)
def _vote(size: int) -> Sprite:
    return sprite(artwork.vote, size)


def _pixels_by_patch(places: Array, patches: int) -> list[slice]:
    """Return each patch's pixels along one side of the floor. In a huge arena it may have none."""
    owners = np.minimum(places // wander.PATCH_MM, patches - 1)
    found = (np.flatnonzero(owners == patch) for patch in range(patches))
    return [slice(pixels[0], pixels[-1] + 1) if len(pixels) else slice(0) for pixels in found]


class WanderRenderer(ArenaRenderer):
    _painted: Array | None = None

    def task_legend(self, game: Game) -> dict[str, Sprite]:
        grounds = {"covered ground": artwork.COVERED, "not yet covered": artwork.FLOOR}
        return super().task_legend(game) | {name: icon(None, c) for name, c in grounds.items()}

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
    def task_legend(self, game: Game) -> dict[str, Sprite]:
        street_icon = icon(artwork.street, artwork.FLOOR)
        return super().task_legend(game) | {"street: a chain of robots": street_icon}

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
            f"scouted {metrics.scout_progress:.0%}    {_held(game.hold, metrics)}"
        )


class GoalStreetRenderer(StreetRenderer):
    def task_legend(self, game: Game) -> dict[str, Sprite]:
        return super().task_legend(game) | {"goal": icon(artwork.goal)}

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
    _sites: object = None  # as they were last painted

    def task_legend(self, game: decide.DecideGame) -> dict[str, Sprite]:
        roles = sorted(np.unique(game.roles).tolist(), key=decide.quality_sensed_by)
        robots = {
            f"senses {QUALITY_LETTERS[decide.quality_sensed_by(role)]}": robot_icon(role)
            for role in roles
        }
        if game.settings.binding_votes:
            robots["voted"] = icon(artwork.vote, artwork.FLOOR)
        return robots | {
            "a quality that a site has": _quality(0, roles[0], ICON_PX),
            "one that it lacks": _quality(0, None, ICON_PX),
            "the best site": icon(artwork.goal),
        }

    def forget_floor(self) -> None:
        self._sites = None

    def update_floor(self, game: decide.DecideGame) -> None:
        """Paint each site, with its qualities in the colours of the robots that sense them."""
        sites, floor = (
            (np.asarray(game.sites).tolist(), int(game.counters.best_site)),
            self.background,
        )
        if sites == self._sites:
            return
        self._sites = sites
        self.paint_floor(np.array(artwork.FLOOR))
        radius = decide.site_radius(game) * self.scale
        roles = {decide.quality_sensed_by(role): role for role in game.roles.tolist()}
        size = max(round(0.26 * radius), 6)
        for index, site in enumerate(game.sites):
            x, y = self.pixel(site.x, site.y)
            is_best = index == game.counters.best_site
            floor.dot(artwork.GOAL if is_best else artwork.MISSING, (x, y), radius)
            colour, share = (artwork.BEST_SITE, 0.9) if is_best else (artwork.SITE, 0.97)
            floor.dot(colour, (x, y), share * radius)
            for quality, role in roles.items():
                has_it = site.qualities >> quality & 1
                corner = round(x + (size + 2) * (quality - 2) + 1), round(y - size / 2)
                floor.stamp(_quality(quality, role if has_it else None, size), corner)

    def draw_marks(self, game: decide.DecideGame) -> None:
        """Write beside each robot the quality that it senses, and ring those that have voted."""
        robots, size = np.asarray(game.robots), round(2 * RADIUS_MM * self.scale) + 10
        for x, y in robots[["x", "y"]][robots["is_pinned"]].tolist():
            left, top = self.pixel(x, y)
            self.canvas.stamp(_vote(size), (round(left - size / 2), round(top - size / 2)))
        if 2 * RADIUS_MM * self.scale >= TAG_PX - 2:
            for x, y, role in robots[["x", "y", "role"]].tolist():
                left, top = self.pixel(x + RADIUS_MM * 0.6, y + RADIUS_MM * 0.6)
                tag = _quality(decide.quality_sensed_by(role), role, TAG_PX)
                self.canvas.stamp(tag, (round(left), round(top - TAG_PX)))

    def caption(self, game: decide.DecideGame) -> str:
        metrics = _metrics(decide, game)
        is_wrong = not (metrics.success or decide.in_game(game, 0))
        state = "failed: not all chose the best site" if is_wrong else _held(game.hold, metrics)
        return f"{game.counters.largest_group} of {len(game.robots)} agree    {state}"


class AggregateRenderer(ArenaRenderer):
    _lamps: list[int] | None = None

    def task_legend(self, game: Game) -> dict[str, Sprite]:
        dark, lit = np.array(artwork.DARK_FLOOR), np.array(artwork.LAMPLIGHT)
        dim = aggregate.PEAK_LIGHT[aggregate.Lamp.DIM] / aggregate.PEAK_LIGHT[aggregate.Lamp.BRIGHT]
        return super().task_legend(game) | {
            name: icon(None, tuple((dark + (lit - dark) * share).astype(int).tolist()))
            for name, share in {"bright lamp": 1, "dim lamp": dim, "dark": 0}.items()
        }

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
        counts = f"bright {metrics.at_bright:.1f}, dim {metrics.at_dim:.1f}"
        return f"waiting, a minute's mean: {counts}"
