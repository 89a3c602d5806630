"""The explorer's or the mapper's map and goal, in words and as a picture."""

import functools
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Self

import numpy as np

from ...envs.core.records import Array
from ...envs.maze.state import NODE_M, NONE
from .memory import Goal, Ground, Memory, place_of
from .unaided.mapper import node_before
from .unaided.survey import MapperMemory, Sign, find_way

if TYPE_CHECKING:  # they load pygame
    from ...envs.core.render.canvas import Canvas
    from ...envs.maze.render.renderer import MazeRenderer

ROUTE = (150, 60, 210)
HEADLINES = {
    Goal.NONE: "starting",
    Goal.REPORT: "reporting",
    Goal.TOKEN: "to a token",
    Goal.CHECKPOINT: "to a checkpoint",
    Goal.FRONTIER: "to the frontier",
    Goal.WALL: "checking a wall",
    Goal.HOME: "going home",
    Goal.CONTACT: "to recharge",
}
MARKS = np.array(list(" #x.~*k"))  # by `Ground`


@dataclass(frozen=True)
class ExplorerReasoning:
    """Places are x + zi, in metres east and south of the start tile's centre."""

    goal: str
    position: complex
    #: The nodes still to pass. To a frontier or home, only the next is planned.
    route: tuple[complex, ...]
    #: The token, checkpoint or wall that it is going to.
    target: complex | None
    #: Seen, and not yet reported.
    tokens: tuple[complex, ...]
    #: The `Ground` of each node, with the start in the middle.
    ground: Array = field(repr=False)

    @classmethod
    def read(cls, memory: Memory) -> Self:
        state, goal = memory.state, Goal(memory.state.goal)
        route = [
            place_of(memory.walls, *node) for node in memory.route[: state.route][::-1].tolist()
        ]
        has_target = goal in (Goal.TOKEN, Goal.CHECKPOINT, Goal.WALL)
        return cls(
            HEADLINES[goal],
            complex(state.place),
            (complex(state.waypoint),) if goal in (Goal.FRONTIER, Goal.HOME) else tuple(route),
            complex(state.target) if has_target else None,
            tuple(complex(token.place) for token in memory.tokens[: state.tokens]),
            np.asarray(memory.nodes)["ground"].copy(),
        )

    @classmethod
    def read_mapper(cls, memory: MapperMemory) -> Self:
        """The mapper keeps no route, and knows a hole only as a place that is blocked."""
        state = memory.state
        signs = [sign for sign in memory.signs[: state.signs] if not sign.is_reported]
        goal, target = _mappers_goal(memory, signs)
        ground = np.where(memory.is_viewed, Ground.PLAIN, Ground.UNKNOWN)
        ground[memory.is_viewed & memory.is_blocked[::2, ::2]] = Ground.BLOCKED
        tokens = tuple(complex(sign.place) for sign in signs)
        return cls(HEADLINES[goal], complex(state.place), (), target, tokens, ground)

    def __str__(self) -> str:
        """The goal, and the map: `@` is the robot, `#` blocked and `x` a hole."""
        marks, node = MARKS[self.ground], self.position / NODE_M
        rows, columns = np.indices(marks.shape) - np.array(marks.shape)[:, None, None] // 2
        marks[(rows == round(node.imag)) & (columns == round(node.real))] = "@"
        is_marked = marks != " "
        shown = marks[np.ix_(is_marked.any(axis=1), is_marked.any(axis=0))]
        return "\n".join([self.goal, *(" ".join(row).rstrip() for row in shown)])

    def draw(self, canvas: "Canvas", renderer: "MazeRenderer") -> "Canvas":
        """What it has not mapped is shaded."""
        from ...envs.core.render.legend import with_legend

        def pixel(place: complex) -> tuple[float, float]:
            return renderer.pixel(renderer.start[0] + place.real, renderer.start[1] + place.imag)

        middle = np.array(self.ground.shape)[::-1] // 2
        left, top, width, height = renderer.board
        ys, xs = np.arange(top, top + height), np.arange(left, left + width)
        columns, rows = (
            np.rint((axis + 0.5 - start) / (NODE_M * renderer.scale)).astype(int) + half
            for axis, start, half in zip((xs, ys), pixel(0j), middle)
        )
        is_unknown = (self.ground == Ground.UNKNOWN)[rows][:, columns]
        board = canvas.pixels[top : top + height, left : left + width]
        board -= (board >> 1) * is_unknown[..., None]
        if self.route:
            canvas.path(ROUTE, [pixel(place) for place in (self.position, *self.route)])
            for place in self.route:
                canvas.dot(ROUTE, pixel(place), 2)
        if self.target is not None:
            canvas.dot(ROUTE, pixel(self.target), 4)
        canvas.caption(self.goal, (canvas.width - 124, renderer.news_y), 20)
        return with_legend(canvas, _legend(canvas.width))


@functools.lru_cache(maxsize=4)
def _legend(width: int) -> "Canvas":
    from ...envs.core.render.legend import above_legend, icon
    from ...envs.maze.render.artwork import FLOOR

    red, green, blue = (level // 2 for level in FLOOR)
    marks = {
        "not on its map yet": icon(ground=(red, green, blue)),
        "its route and its target": icon(lambda pen: pen.disc(ROUTE, (0.5, 0.5), 0.22), FLOOR),
    }
    return above_legend(width, 0, marks)


def _mappers_goal(memory: MapperMemory, signs: list[Sign]) -> tuple[Goal, complex | None]:
    """It keeps no goal either, so its searches are run again."""
    if not memory.is_viewed.any():
        return Goal.NONE, None
    if memory.state.is_leaving:
        return Goal.HOME, None
    for sign in signs:
        if (moves := find_way(memory, node_before(memory, sign))[1]) != NONE:
            return Goal.TOKEN if moves else Goal.REPORT, complex(sign.place)
    return Goal.FRONTIER if find_way(memory, (NONE, NONE))[1] > 0 else Goal.HOME, None
