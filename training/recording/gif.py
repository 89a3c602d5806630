"""A run's GIF: one whole episode, sped up if it is long."""

from collections.abc import Iterator
from pathlib import Path

from ...envs.core.records import Array
from ...envs.core.render.window import Viewer
from ..evaluation.setup import Side, Table
from .video import write_video

MOST_FRAMES = 120
SEED = 0


def write_film(side: Side, path: Path) -> None:
    table = side.table(1)
    table.play(SEED)
    stride = -(-int(table.batch.episodes["steps"][0]) // MOST_FRAMES)
    write_video(_frames(table, stride), path, side.world.render_fps, overwrite=True)


def _frames(table: Table, stride: int) -> Iterator[Array]:
    batch = table.batch
    viewer = Viewer(batch, "rgb_array")
    batch.reset(SEED)
    while not table.is_over:
        if batch.episodes["steps"][0] % stride == 0:
            yield viewer.draw().pixels.copy()
        table.decide()
        batch.advance()
    yield viewer.draw().pixels.copy()
