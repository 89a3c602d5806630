"""The frames of a policy at play."""

from collections.abc import Callable, Iterator
from typing import Any

from ..envs.core.records import Array
from ..envs.core.rng import MAX_SEED
from ..envs.core.viewer import Viewer
from ..errors import BotyardError
from ..scripted.baseline import Reasoning
from .sides import Side, Table


def frames(side: Side, seed: int, episodes: int, reasoning: bool) -> Iterator[Array]:
    """Yield a frame before each step and one after the last. Episode i is from seed + i."""
    explain = getattr(side.policy, "explain", None)
    if reasoning and explain is None:
        raise BotyardError(f"{side.policy} has no reasoning to show; a scripted baseline has")
    table = side.table(1)
    viewer = Viewer(table.batch, "rgb_array")
    for episode in range(episodes):
        table.batch.reset((seed + episode) & MAX_SEED)
        while not table.is_over:
            table.decide()
            canvas = viewer.draw()
            if reasoning and explain:
                for thought in _thoughts(explain, table):
                    thought.draw(canvas, viewer.renderer())
            yield canvas.pixels.copy()
            table.batch.advance()
        yield viewer.render()


def _thoughts(explain: Callable[[Any, int], Reasoning], table: Table) -> Iterator[Reasoning]:
    """Each seat's on the side. One that needs the whole frame is shown for the first seat only."""
    for place in range(table.batch.num_seats):
        thought = explain(table.player.memory, place)
        if table.batch.alive[0, place]:
            yield thought
        if not getattr(thought, "shares_frame", False):
            return
