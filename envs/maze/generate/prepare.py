"""Turns the options, and a stage if there is one, into the arrays that kernels read."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from itertools import pairwise

import numpy as np

from ....stages.maze import maze as stages
from ....stages.maze.maze import DURATION_S, TILE_M, TOKEN_KINDS, WALL_HEIGHT_M, Floor, Maze
from ....stages.maze.seasons import HAZARDS, RING_COLOURS, SEASONS
from ...core.jit import bind, kernel
from ...core.records import Array, Table, per_row, record, require_memory, shared
from ...core.search import queue_of
from ..config import SHAPED_POINTS_PER_NODE, MazeConfig
from ..geometry.scenery import build
from ..rules.referee import best_score
from ..sensors import artwork, lidar
from ..sensors.robot_map import MARGIN
from ..state import (
    FIRST_HAZARD,
    GROUP,
    LOG_ENTRIES,
    NONE,
    Game,
    Level,
    LogEntry,
    MapNode,
    Navigation,
    Order,
    Outline,
    PlanNode,
    RayPacket,
    Referee,
    Robot,
    Rules,
    Senses,
    Shape,
    ShapeKind,
    Sighting,
    Surface,
    Tile,
    Token,
)

#: The pieces of a free wall's outline overlap by this much, so that no ray slips between two.
OVERLAP_M = 1e-6
#: A cone or a pyramid is this many slabs, each narrower and taller than the last.
SLABS = 8


def read_rules(config: MazeConfig, stage: Maze | None, is_on_grid: bool = False) -> Array:
    rows, columns = (stage.rows, stage.columns) if stage else config.shape()
    season = asdict(SEASONS[stage.season] if stage else config.season())
    heights = [WALL_HEIGHT_M, *(_loose_shapes(stage)["height"] if stage else ())]
    return record(
        Rules,
        rows=rows,
        columns=columns,
        west=-columns * TILE_M / 2 - TILE_M / 2,
        north=-rows * TILE_M / 2 - TILE_M / 2,
        lowest=min(heights),
        tallest=max(heights),
        duration_s=config.duration_s or (stage.duration_s if stage else DURATION_S),
        **{name: value for name, value in season.items() if name in (Rules.dtype.names or ())},
        is_generated=stage is None,
        has_curves=config.curves,
        has_floating_walls=config.floating_walls,
        areas=config.areas,
        **config.counts(),
        is_on_grid=is_on_grid,
        is_raw=config.commands == "raw",
        points_per_node=SHAPED_POINTS_PER_NODE * (config.reward == "shaped"),
        beams=config.lidar_beams,
        lidar_range=config.lidar_range,
        min_token_range=config.min_token_range,
        whole_seconds=config.whole_seconds,
        camera_width=config.camera_width,
        camera_height=config.camera_height,
    )


def blueprint(rules: Array, stage: Maze | None, victims: str = "letters") -> Game:
    """Declare a game's arrays. A stage's level is built here, once, and shared by all rows."""
    rows, columns = int(rules["rows"]), int(rules["columns"])
    node_rows, node_columns = 2 * rows + 1, 2 * columns + 1
    nodes = node_rows * node_columns
    if stage is None:
        # Walls grow as trees, so each shape but the few that close a loop has a node of its own.
        room = nodes + 8
        level, tiles = per_row(Level), per_row(Tile, rows * columns)
        shapes, bins = per_row(Shape, room), per_row(np.int32, 4 * room)
        tokens = per_row(Token, min(int(rules["tokens"] + rules["fakes"]), nodes))
    else:
        level, tiles, shapes, bins, tokens = map(shared, _built(rules, stage))
    mounts = lidar.mounts(int(rules["beams"]))
    return Game(
        rules=shared(rules),
        level=level,
        tiles=tiles,
        shapes=shapes,
        bins=bins,
        tokens=tokens,
        pictures=shared(artwork.pictures(victims, stage.textures if stage else None)),
        robot=per_row(Robot),
        referee=per_row(Referee),
        log=per_row(LogEntry, LOG_ENTRIES),
        sightings=per_row(Sighting, *tokens.shape),
        entered=per_row(np.uint8, rows * columns),
        matrices=per_row(np.int32, 2, 4 * rows + 1, 4 * columns + 1),
        order=per_row(Order),
        senses=per_row(Senses),
        mounts=shared(mounts),
        lidar=per_row(RayPacket, len(mounts)),
        near_tiles=per_row(np.uint32, rows * columns + 1),
        near_shapes=per_row(np.uint32, shapes.shape[0] + 1),
        outlines=per_row(Outline, *shapes.shape),
        is_near=per_row(bool, max(shapes.shape[0], rows * columns)),
        near_tokens=per_row(np.uint32, *tokens.shape),
        navigation=per_row(Navigation),
        robot_map=per_row(MapNode, node_rows + 2 * MARGIN, node_columns + 2 * MARGIN),
        plan=per_row(PlanNode, *((0, 0) if stage else (node_rows, node_columns))),
        seen_nodes=queue_of(nodes),
        queue=queue_of(nodes),
    )


def tile_table(stage: Maze) -> Array:
    tiles = np.zeros(stage.rows * stage.columns, Tile.dtype)
    tiles["floor"], tiles["area"] = Floor.VOID, 1
    given = [tile.row * stage.columns + tile.column for tile in stage.tiles]
    tiles["in_file"] = [*given, *sorted(set(range(len(tiles))).difference(given))]
    for name in ("walls", "quarter_walls", "curves", "floor", "area", "colour"):
        tiles[name][given] = [getattr(tile, name) for tile in stage.tiles]
    tiles["passage"][given] = [ord(tile.passage or "\0") for tile in stage.tiles]
    tiles["is_checkpoint"] = np.isin(tiles["floor"], (Floor.CHECKPOINT, Floor.HOLED_CHECKPOINT))
    tiles["floor"][tiles["floor"] == Floor.HOLED_CHECKPOINT] = Floor.HOLE
    west, north = (-size * TILE_M / 2 - TILE_M / 2 for size in (stage.columns, stage.rows))
    for thing in stage.obstacles:
        row, column = int((thing.z - north) / TILE_M), int((thing.x - west) / TILE_M)
        if 0 <= row < stage.rows and 0 <= column < stage.columns:
            tiles["has_obstacle"][row * stage.columns + column] = True
    return tiles


def token_table(stage: Maze) -> Array:
    """A stage's tokens and then its fakes.

    Tokens are in the order that the answer matrix joins them: by z, x, victims first.
    """
    ordered = sorted(stage.tokens, key=lambda t: (t.z, t.x, t.kind in HAZARDS))
    signs: list[stages.Token | stages.Fake] = [*ordered, *stage.fakes]
    looks = [token.rings or token.kind for token in ordered] + [fake.sign for fake in stage.fakes]
    tokens = np.zeros(len(signs), Token.dtype)
    for name in ("x", "z"):
        tokens[name] = [getattr(sign, name) for sign in signs]
    tokens["facing_x"] = [-math.sin(sign.yaw) for sign in signs]
    tokens["facing_z"] = [-math.cos(sign.yaw) for sign in signs]
    tokens["roll_cos"] = [math.cos(sign.roll) for sign in signs]
    tokens["roll_sin"] = [math.sin(sign.roll) for sign in signs]
    tokens["rings"] = [NONE if len(look) == 1 else _rings_number(look) for look in looks]
    tokens["kind"] = [TOKEN_KINDS.index(look) if len(look) == 1 else FIRST_HAZARD for look in looks]
    tokens["kind"][: len(ordered)] = [TOKEN_KINDS.index(token.kind) for token in ordered]
    tokens["worth"][: len(ordered)] = [token.worth for token in ordered]
    return tokens


def _rings_number(rings: str) -> int:
    return sum(RING_COLOURS.index(ring) * len(RING_COLOURS) ** i for i, ring in enumerate(rings))


def _loose_shapes(stage: Maze) -> Array:
    """The shapes of the obstacles, and of each side of each free wall."""
    rows = [
        (*outline, height, Surface.OBSTACLE, kind, 0, thing.colour)
        for thing in stage.obstacles
        for scale, height in _slabs(thing)
        for kind, outline in _footprint(thing, scale)
    ]
    rows += [
        (*side, wall.height, Surface.WALL, ShapeKind.BOX, 0, (0, 0, 0))
        for wall in stage.free_walls
        for side in _sides(wall.outline)
    ]
    return np.array(rows, Shape.dtype)


def _slabs(thing: stages.Obstacle) -> list[tuple[float, float]]:
    """The share of its base that each slab of an obstacle covers, and that slab's height."""
    if thing.shape not in (stages.Shape.CONE, stages.Shape.PYRAMID):
        return [(1.0, thing.height)]
    return [(1 - slab / SLABS, thing.height * (slab + 0.5) / SLABS) for slab in range(SLABS)]


def _footprint(thing: stages.Obstacle, scale: float) -> Iterator[tuple[int, tuple[float, ...]]]:
    cos, sin = math.cos(thing.yaw), -math.sin(thing.yaw)
    if not thing.outlines:
        kind = ShapeKind.BOX if thing.shape == stages.Shape.BOX else ShapeKind.DISC
        yield kind, (thing.x, thing.z, scale * thing.width / 2, scale * thing.depth / 2, cos, sin)
    for loop in thing.outlines:
        turned = ((x * cos - z * sin, x * sin + z * cos) for x, z in loop)
        for side in _sides([(thing.x + scale * x, thing.z + scale * z) for x, z in turned]):
            yield ShapeKind.BOX, side


def _sides(corners: Sequence[stages.Point]) -> Iterator[tuple[float, ...]]:
    """The centre, half sizes and axis of a thin box along each side of an outline."""
    for (x0, z0), (x1, z1) in pairwise((*corners, corners[0])):
        length = math.hypot(x1 - x0, z1 - z0)
        axis = ((x1 - x0) / length, (z1 - z0) / length) if length else (1, 0)
        yield (x0 + x1) / 2, (z0 + z1) / 2, length / 2 + OVERLAP_M, OVERLAP_M, *axis


def _measure_groups(shapes: Array) -> None:
    """Give each shape the radius that holds it and the rest of its group."""
    if len(shapes) >= GROUP:
        groups = np.lib.stride_tricks.sliding_window_view(shapes, GROUP)
        gaps = np.hypot(groups["x"] - groups["x"][:, :1], groups["z"] - groups["z"][:, :1])
        reaches = gaps + groups["half_width"] + groups["half_depth"]
        shapes["group_radius"][: len(groups)] = reaches.max(axis=1)


@kernel
def build_stage(
    _: None,
    rules: Table[Rules],
    level: Table[Level],
    tiles: Table[Tile],
    shapes: Table[Shape],
    bins: Array,
    tokens: Table[Token],
) -> int:
    needed = build(rules[0], level[0], tiles, shapes, bins, tokens)
    level[0].best_score = best_score(rules[0], level[0], tiles, tokens)
    return needed


def _built(rules: Array, stage: Maze) -> tuple[Array, ...]:
    stage.require_whole()
    tiles, tokens = tile_table(stage), token_table(stage)
    loose = _loose_shapes(stage)
    _measure_groups(loose)
    start = stage.start.row * stage.columns + stage.start.column
    level = record(
        Level, tokens=len(stage.tokens), signs=len(tokens), obstacles=len(loose), start=start
    )
    # A tile has at most 12 straight walls, and 4 curves with 2 posts each.
    shapes = np.zeros(len(loose) + 24 * len(tiles), Shape.dtype)
    shapes[: len(loose)] = loose

    def run(bins: Array) -> int:
        return bind(build_stage, None, rules[None], level[None], tiles, shapes, bins, tokens)()

    needed = run(np.zeros(0, np.int32))
    require_memory(4 * needed, "this stage's walls")
    run(bins := np.zeros(needed, np.int32))
    return level, tiles, shapes[: int(level["shapes"])], bins, tokens
