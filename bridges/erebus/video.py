"""Frames of a game: the map, with the robot's cameras beside it.

They are drawn from a replay of the recorded moves. So a game that hung or crashed has its video
too, and drawing takes none of the controller's time.
"""

from collections.abc import Iterator

import numpy as np

from ...envs.core.records import Array
from ...envs.core.render.canvas import MUTED, Canvas
from ...envs.maze.render.renderer import MazeRenderer
from ...envs.maze.state import TICK_S
from .game import open_match, robot_state
from .ray_caster import RayCaster
from .report import Job, unpack_moves

FRAME_TICKS = 8
FPS = 2 / (FRAME_TICKS * TICK_S)  # twice as fast as life
VIEW_PX = (192, 120)
SWATCH_PX = (192, 24)
MARGIN_PX, CAPTION_PX = 12, 22


class ReplayRenderer:
    """Draws the frames of a match of its own, which the caller plays."""

    def __init__(self, job: Job) -> None:
        maze, self.match = open_match(job.world, job.rules, job.design)
        self.renderer, self.ray_caster = (
            MazeRenderer(maze.rows, maze.columns),
            RayCaster(self.match.state),
        )
        self.cameras = [part for part in job.design.parts if part.kind == "Camera"]
        self.sizes = [SWATCH_PX if part.has_lamp else VIEW_PX for part in self.cameras]
        board = self.renderer.canvas
        column = VIEW_PX[0] + MARGIN_PX if self.cameras else 0
        needed = sum(height + CAPTION_PX + MARGIN_PX for _, height in self.sizes) + MARGIN_PX
        self.canvas = Canvas(board.width + column, max(board.height, needed))

    def frame(self) -> Array:
        board, pixels = self.renderer.draw(self.match.game, 0), self.canvas.pixels
        pixels[: board.height, : board.width] = board.pixels
        pose, top = robot_state(self.match, 0, (0.0, 0.0), []).pose, MARGIN_PX
        for part, size in zip(self.cameras, self.sizes):
            name = "".join(filter(str.isprintable, part.name[:24]))
            self.canvas.caption(name, (board.width, top), 20, MUTED)
            view = _fitted(
                self.ray_caster.picture(part, pose, part.fov)[..., 2::-1], size, part.has_lamp
            )
            top += CAPTION_PX
            pixels[top : top + len(view), board.width : board.width + view.shape[1]] = view
            top += size[1] + MARGIN_PX
        return pixels.copy()


def _fitted(image: Array, size: tuple[int, int], stretched: bool) -> Array:
    """Scale an image without smoothing, so that it shows the pixels that the controller gets."""
    (height, width, _), (across, down) = image.shape, size
    if not stretched:
        scale = min(across / width, down / height)
        across, down = round(width * scale), round(height * scale)
    return image[np.arange(down) * height // down][:, np.arange(across) * width // across]


def replay(job: Job, moves: bytes) -> Iterator[Array]:
    renderer = ReplayRenderer(job)
    for tick, (*speeds, packet) in enumerate(unpack_moves(moves)):
        if tick % FRAME_TICKS == 0:
            yield renderer.frame()
        if packet is not None:
            renderer.match.send(packet)
        renderer.match.drive(*speeds)
        renderer.match.advance(1)
    yield renderer.frame()
