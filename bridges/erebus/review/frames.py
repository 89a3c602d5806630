"""Frames of a game: the map, with the robot's cameras beside it.

A video's are drawn from a replay of the recorded moves. So a game that hung or crashed has its
video too, and drawing takes none of the controller's time.
"""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from ....envs.core.records import Array
from ....envs.core.render.canvas import MUTED, Canvas, Pen, Sprite
from ....envs.core.render.legend import icon
from ....envs.maze.render.artwork import LOSS
from ....envs.maze.render.renderer import MazeRenderer
from ....envs.maze.rules.referee import add_map_bonus
from ....envs.maze.state import TICK_S, Rules
from ..game import open_match, robot_state, unpack_moves
from ..match import Match
from ..ray_caster import RayCaster
from ..report import Job, Played
from ..robots import Design

FRAME_TICKS = 8
FPS = 2 / (FRAME_TICKS * TICK_S)  # twice as fast as life
VIEW_PX = (192, 120)
SWATCH_PX = (192, 24)
MARGIN_PX, CAPTION_PX, CROSS_PX = 12, 22, 5
MOST_CROSSES = 30


class ReportsRenderer(MazeRenderer):
    """A controller's map has no lidar beams, and has crosses."""

    def legend(self, rules: Rules) -> dict[str, Sprite]:
        def cross(pen: Pen) -> None:
            for y in (0.25, 0.75):
                pen.stroke(LOSS, [(0.25, y), (0.75, 1 - y)], 0.15)

        legend = super().legend(rules) | {"failed report": icon(cross)}
        del legend["its lidar"]
        return legend


class MatchRenderer:
    """Draws a match as it stands."""

    def __init__(self, match: Match, design: Design) -> None:
        self.match, self.ray_caster = match, RayCaster(match.state)
        self.renderer = ReportsRenderer(match.maze.rows, match.maze.columns)
        self.cameras = [part for part in design.parts if part.kind == "Camera"]
        self.sizes = [SWATCH_PX if part.has_lamp else VIEW_PX for part in self.cameras]
        board = self.renderer.draw(match.game, 0)
        column = VIEW_PX[0] + MARGIN_PX if self.cameras else 0
        needed = sum(height + CAPTION_PX + MARGIN_PX for _, height in self.sizes) + MARGIN_PX
        self.canvas = Canvas(board.width + column, max(board.height, needed))

    def board(self) -> Canvas:
        """The map, with a cross at the place that each of the latest failed reports gave."""
        board = self.renderer.draw(self.match.game, 0)
        reports = (line.report for line in reversed(self.match.log) if line.report)
        for report in islice(reports, MOST_CROSSES):
            x, y = self.renderer.pixel(report.x, report.z)
            if 0 <= x < board.width and 0 <= y < board.height:
                for rise in (-CROSS_PX, CROSS_PX):
                    board.line(LOSS, (x - CROSS_PX, y - rise), (x + CROSS_PX, y + rise), 3)
        return board

    def frame(self) -> Array:
        board = self.board()
        self.canvas.pixels[: board.height, : board.width] = board.pixels
        pose, top = robot_state(self.match, 0, (0.0, 0.0), []).pose, MARGIN_PX
        for part, size in zip(self.cameras, self.sizes):
            view = self.ray_caster.picture(part, pose, part.fov)[..., 2::-1]
            draw_view(self.canvas, part.name, fitted(view, size, part.has_lamp), board.width, top)
            top += CAPTION_PX + size[1] + MARGIN_PX
        return self.canvas.pixels.copy()


def draw_view(canvas: Canvas, name: str, view: Array, left: int, top: int) -> None:
    """Draw a picture under its name."""
    canvas.caption("".join(filter(str.isprintable, name[:24])), (left, top), 20, MUTED)
    top += CAPTION_PX
    canvas.pixels[top : top + len(view), left : left + view.shape[1]] = view


def fitted(image: Array, size: tuple[int, int], stretched: bool = False) -> Array:
    """Scale an image without smoothing, so that it shows the pixels that the controller gets."""
    (height, width, _), (across, down) = image.shape, size
    if not stretched:
        scale = min(across / width, down / height)
        across, down = max(round(width * scale), 1), max(round(height * scale), 1)
    return image[np.arange(down) * height // down][:, np.arange(across) * width // across]


class Playback:
    """Plays a recorded game again, in a match of its own."""

    def __init__(self, job: Job, played: Played) -> None:
        _, self.match = open_match(job.world, job.rules, job.design)
        self.renderer = MatchRenderer(self.match, job.design)
        self._moves, self._ending = list(unpack_moves(played.moves)), played.result.ending
        self.ticks, self.last_tick = 0, len(self._moves)

    def go_to(self, tick: int) -> None:
        for forward, turn, effort, packet in self._moves[self.ticks : tick]:
            if packet is not None:
                self.match.send(packet)
            self.match.drive(forward, turn, effort)
            self.match.advance(1)
        self.ticks = tick

    def finish(self) -> None:
        """Play to the end, which the moves do not bring if it came from outside the maze."""
        self.go_to(self.last_tick)
        if self._ending == "time-up":
            self.match.time_up()
        elif self._ending == "returned":
            add_map_bonus(self.match.game.referee, self.match.game.log)


def video_frames(job: Job, played: Played) -> Iterator[Array]:
    playback = Playback(job, played)
    for tick in range(0, playback.last_tick, FRAME_TICKS):
        playback.go_to(tick)
        yield playback.renderer.frame()
    playback.finish()
    yield playback.renderer.frame()
