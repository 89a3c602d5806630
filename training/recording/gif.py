"""A run's GIF: one whole episode, sped up if it is long."""

from collections.abc import Iterator
from pathlib import Path

from ...envs.core.records import Array
from ...envs.core.render.video import write_video
from ...envs.core.render.window import Viewer
from ..evaluation.setup import EpisodeRunner, Setup

MOST_FRAMES = 120


def write_episode_gif(setup: Setup, path: Path) -> None:
    """Play an episode to learn its length, and then record it in about `MOST_FRAMES` frames."""
    runner = setup.runner(1)
    runner.play(setup.seeds[0])
    stride = -(-int(runner.batch.episodes["steps"][0]) // MOST_FRAMES)
    frames = _frames(runner, setup.seeds[0], stride)
    write_video(frames, path, setup.world.render_fps, overwrite=True)


def _frames(runner: EpisodeRunner, seed: int, stride: int) -> Iterator[Array]:
    batch = runner.batch
    viewer = Viewer(batch, "rgb_array")
    batch.reset(seed)
    while not runner.is_over:
        if batch.episodes["steps"][0] % stride == 0:
            yield viewer.picture()
        runner.decide()
        batch.advance()
    yield viewer.picture()
