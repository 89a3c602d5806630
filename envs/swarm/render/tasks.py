"""What each task adds to the picture: covered ground, the street, or the lamps."""

from itertools import pairwise
from types import SimpleNamespace
from typing import Any

import numpy as np

from ...core.records import Array
from ..state import RADIUS_MM, TICK_S, Game, Lamp
from ..tasks import aggregate, street, wander
from . import artwork
from .arena import LEGEND, ArenaRenderer


def _metrics(task: Any, game: Game) -> Any:
    metrics = SimpleNamespace()
    task.measure(game, 0, metrics)
    return metrics


def _pixels_by_patch(places: Array, patches: int) -> list[slice]:
    """Return each patch's pixels along one side of the floor. In a huge arena it may have none."""
    owners = np.minimum(places // wander.PATCH_MM, patches - 1)
    found = (np.flatnonzero(owners == patch) for patch in range(patches))
    return [slice(pixels[0], pixels[-1] + 1) if len(pixels) else slice(0) for pixels in found]


class WanderRenderer(ArenaRenderer):
    legend = LEGEND | {"covered": artwork.COVERED}
    _painted: Array | None = None

    def update_floor(self, game: Game) -> None:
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

    def caption(self, game: Game) -> str:
        metrics = _metrics(wander, game)
        return f"coverage {metrics.coverage:.0%}    in contact {metrics.collisions:.1%}"


class StreetRenderer(ArenaRenderer):
    legend = LEGEND | {"street": artwork.STREET}

    def draw_marks(self, game: Game) -> None:
        members = (game.robots[seat] for seat in game.street[: game.counters.street_length])
        places = [(member.x, member.y) for member in members]
        for start, end in pairwise(places):
            self.line(artwork.STREET, start, end, 18 * self.scale)
        for place in places:
            self.canvas.dot(artwork.STREET, self.pixel(*place), (RADIUS_MM + 7) * self.scale)

    def caption(self, game: Game) -> str:
        metrics = _metrics(street, game)
        held = "done" if metrics.success else f"held {game.counters.ticks_held * TICK_S:.1f} s"
        return (
            f"street {metrics.street_length} of {game.rules.street_goal}    {held}    "
            f"scouted {metrics.scout_progress:.0%}"
        )


class AggregateRenderer(ArenaRenderer):
    _lamps: list[int] | None = None

    def update_floor(self, game: Game) -> None:
        ends = range(aggregate.ENDS)
        lamps = [aggregate.lamp_at(game.rules, game.counters.ticks, end) for end in ends]
        if lamps == self._lamps:
            return
        self._lamps = lamps
        grid: Any = np.meshgrid(self.xs, self.ys)
        light = sum(
            aggregate.PEAK_LIGHT[lamp] * np.maximum(aggregate.falloff(game.rules, end, *grid), 0)
            for end, lamp in enumerate(lamps)
        )
        share = np.minimum(light / aggregate.PEAK_LIGHT[Lamp.BRIGHT], 1)[..., None]
        dark, lit = np.array(artwork.DARK_FLOOR), np.array(artwork.LAMPLIGHT)
        self.paint_floor(dark + (lit - dark) * share)

    def caption(self, game: Game) -> str:
        metrics = _metrics(aggregate, game)
        return f"waiting, last minute:  bright {metrics.at_bright:.1f}   dim {metrics.at_dim:.1f}"
