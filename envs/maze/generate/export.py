"""Exports a generated maze as a stage, and any maze's answer matrix as text."""

import math
from typing import Any

import numpy as np

from ....errors import BotyardError
from ....stages.maze import MAZES, Fake, Maze, Obstacle, Shape, Tile, Token
from ....stages.maze.maze import TOKEN_KINDS
from ....stages.maze.seasons import RING_COLOURS, RINGS
from ...core.jit import bind, kernel
from ...core.records import Array, Table, allocate, record
from ...core.rng import Rng, checked_seed, seed_stream
from .. import state
from ..config import GENERATOR_OPTIONS, MazeConfig
from ..rules.matrix import draw_answer
from ..rules.packets import cell_texts
from . import prepare
from .level import generate

DIGITS = 9  # enough to drop the noise of adding up multiples of 0.06


@kernel
def generate_first(_: None, rules: Any, level: Any, rng: Any, seed: Any, *tables: Any) -> None:
    seed_stream(rng[0], seed, 0)
    generate(rules[0], level[0], tables[0], tables[1], tables[2], tables[3], tables[4], rng[0])


def generate_maze(seed: int, **options: Any) -> Maze:
    """Return, as a stage, the maze that a task generates after `reset(seed=seed)`.

    Args:
        seed: The episode's seed.
        **options: The generator's options, such as `size` and `holes`; `rules`; and `duration_s`.
    """
    config = MazeConfig.parse({}, options)
    if config.stage is not None:
        raise BotyardError("a generated maze has no stage; leave that option out")
    for name in options:
        if name not in (*GENERATOR_OPTIONS, "rules", "duration_s"):
            raise BotyardError(f"{name} is an option of the tasks, not of a maze; leave it out")
    batch: Any = allocate(prepare.blueprint(prepare.read_rules(config, None), None), 1)
    tables = batch.tiles[0], batch.shapes[0], batch.tokens[0], batch.plan[0], batch.queue[0]
    start = record(Rng)[None], np.uint64(checked_seed(seed))
    bind(generate_first, None, batch.rules, batch.level, *start, *tables)()
    return stage_of(batch.rules[0], batch.level[0], *tables[:3], config.season().year)


def stage_of(rules: Any, level: Any, tiles: Any, shapes: Any, tokens: Any, season: int) -> Maze:
    """A generated level as a stage."""
    return Maze(
        int(rules["rows"]),
        int(rules["columns"]),
        tuple(_tile(tiles[index], *divmod(index, rules["columns"])) for index in tiles["in_file"]),
        tuple(map(_token, tokens[: level["tokens"]])),
        tuple(map(_obstacle, shapes[: level["obstacles"]])),
        duration_s=int(rules["duration_s"]),
        season=season,
        fakes=tuple(map(_fake, tokens[level["tokens"] : level["signs"]])),
    )


def _tile(tile: Any, row: int, column: int) -> Tile:
    names = ("walls", "quarter_walls", "curves", "floor", "area", "colour")
    return Tile(row, column, **{name: tile[name].tolist() for name in names})


def _place(thing: Any) -> tuple[float, float]:
    return round(float(thing["x"]), DIGITS), round(float(thing["z"]), DIGITS)


def _angles(token: Any) -> tuple[float, float]:
    """Its yaw and its roll."""
    yaw = math.atan2(0 - token["facing_x"], 0 - token["facing_z"])
    return yaw, math.atan2(token["roll_sin"], token["roll_cos"])


def _rings(token: Any) -> str:
    number, base = int(token["rings"]), len(RING_COLOURS)
    rings = (RING_COLOURS[number // base**ring % base] for ring in range(RINGS))
    return "" if number == state.NONE else "".join(rings)


def _token(token: Any) -> Token:
    yaw, roll = _angles(token)
    kind = TOKEN_KINDS[token["kind"]]
    return Token(kind, *_place(token), yaw, token["worth"], roll, _rings(token))


def _fake(token: Any) -> Fake:
    return Fake(_rings(token) or TOKEN_KINDS[token["kind"]], *_place(token), *_angles(token))


def _obstacle(shape: Any) -> Obstacle:
    kind = Shape.BOX if shape["kind"] == state.ShapeKind.BOX else Shape.CYLINDER
    size = 2 * shape["half_width"], 2 * shape["half_depth"], shape["height"]
    return Obstacle(kind, *_place(shape), *size, math.atan2(0 - shape["axis_z"], shape["axis_x"]))


@kernel
def draw_stage_answer(
    _: None,
    matrix: Array,
    rules: Table[state.Rules],
    tiles: Table[state.Tile],
    tokens: Table[state.Token],
) -> None:
    draw_answer(matrix, rules[0], tiles, tokens)


def answer_matrix(stage: Any) -> list[list[str]]:
    """Return the map that earns full marks, as rows of cells.

    Args:
        stage: A maze, a bundled name or a path.
    """
    maze = MAZES.resolve(stage)
    matrix = np.zeros((4 * maze.rows + 1, 4 * maze.columns + 1), np.int32)
    rules = prepare.read_rules(MazeConfig(), maze)[None]
    tables = prepare.tile_table(maze), prepare.token_table(maze)[: len(maze.tokens)]
    bind(draw_stage_answer, None, matrix, rules, *tables)()
    return cell_texts(matrix)
