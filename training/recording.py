"""The frames of a policy at play."""

from collections.abc import Iterator

from ..envs.core.records import Array
from ..envs.core.rng import MAX_SEED
from ..envs.core.viewer import Viewer
from ..errors import BotyardError
from .sides import Side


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
            if reasoning and explain and table.batch.alive[0, 0]:
                explain(table.player.memory).draw(canvas, viewer.renderer())
            yield canvas.pixels.copy()
            table.batch.advance()
        yield viewer.render()
