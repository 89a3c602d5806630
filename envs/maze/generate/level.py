"""The generator's second half: floors, obstacles and tokens.

Nothing is placed that would part the free nodes, and each token faces one of them. So a robot that
keeps to the nodes can reach every token and checkpoint.
"""

import math

from ....stages.maze.maze import Floor
from ...core.jit import inline_kernel, kernel
from ...core.records import Array, Table
from ...core.rng import Rng, below, uniform
from ..geometry.grid import centre_node, node_place
from ..geometry.scenery import set_shape
from ..state import (
    COLUMN_STEP,
    FIRST_HAZARD,
    HALF_WALL_M,
    KINDS,
    NODE_M,
    ROW_STEP,
    Form,
    Rules,
    Shape,
    Site,
    Surface,
    Tile,
    Token,
)
from .carve import CURVES, Mark, carve, is_free

TRIES = 40  # for each thing that is wanted
VICTIM_WORTH, HAZARD_WORTH, FLOATING_FACTOR = 5, 10, 3
FACE_M = NODE_M - HALF_WALL_M  # from a free node to the wall beside it


@kernel
def generate(
    rules: Rules,
    site: Site,
    tiles: Table[Tile],
    shapes: Table[Shape],
    tokens: Table[Token],
    plot: Array,
    queue: Array,
    rng: Rng,
) -> None:
    """Lay out all that a stage would give."""
    carve(rules, tiles, plot, queue, rng)
    lay_floors(rules, site, tiles, plot, rng)
    place_obstacles(rules, site, shapes, plot, rng)
    place_tokens(rules, site, tiles, tokens, plot, rng)


@kernel
def close(plot: Array, row: int, column: int, reach: int) -> bool:
    """Close the nodes within `reach`, if all ways into them are joined by the ring round them."""
    side, ways, has_way, is_ring_broken = 2 * reach + 2, 0, False, False
    for step in range(8 * side):  # twice round, since a stretch may span the starting point
        direction, along = step // side % 4, step % side - reach
        out_row, out_column = ROW_STEP[direction], COLUMN_STEP[direction]
        inner_row = row + reach * out_row + along * out_column
        inner_column = column + reach * out_column - along * out_row
        is_inner_free = along <= reach and is_free(plot, inner_row, inner_column)
        if is_inner_free and plot[inner_row, inner_column] & Mark.KEPT:
            return False
        if is_free(plot, inner_row + out_row, inner_column + out_column):
            has_way |= is_inner_free
        else:
            ways += has_way and step >= 4 * side
            has_way, is_ring_broken = False, True
    if is_ring_broken and ways != 1:
        return False
    for down in range(-reach, reach + 1):
        for across in range(-reach, reach + 1):
            plot[row + down, column + across] |= Mark.CLOSED.value
    return True


@inline_kernel
def keep(plot: Array, row: int, column: int) -> None:
    """Keep holes and obstacles off the tile round a node."""
    for near in range(9):
        plot[row + near // 3 - 1, column + near % 3 - 1] |= Mark.KEPT.value


@kernel
def lay_floors(rules: Rules, site: Site, tiles: Table[Tile], plot: Array, rng: Rng) -> None:
    candidates = 0
    for index in range(len(tiles)):
        if tiles[index].passage:
            row, column = centre_node(rules, index)
            keep(plot, row, column)
        elif tiles[index].area == 1:
            candidates += 1
            if below(rng, candidates) == 0:
                site.start = index
    tiles[site.start].floor = Floor.START
    row, column = centre_node(rules, site.start)
    keep(plot, row, column)
    for floor, wanted in (
        (Floor.HOLE, rules.holes),
        (Floor.CHECKPOINT, rules.checkpoints),
        (Floor.SWAMP, rules.swamps),
    ):
        for _ in range(TRIES * wanted):
            index = below(rng, len(tiles))
            tile, (row, column) = tiles[index], centre_node(rules, index)
            if plot[row, column] or has_curve(tile):
                continue
            if floor != Floor.HOLE:
                keep(plot, row, column)
            elif not close(plot, row, column, 1):
                continue
            tile.floor = floor
            wanted -= 1
            if not wanted:
                break


@inline_kernel
def has_curve(tile: Tile) -> bool:
    return tile.curves[0] + tile.curves[1] + tile.curves[2] + tile.curves[3] > 0


@kernel
def place_obstacles(rules: Rules, site: Site, shapes: Table[Shape], plot: Array, rng: Rng) -> None:
    """Each stands on a node, and is small enough to leave the nodes round it free."""
    site.obstacles = 0
    for _ in range(TRIES * rules.obstacles):
        row, column = below(rng, plot.shape[0]), below(rng, plot.shape[1])
        if plot[row, column] or not close(plot, row, column, 0):
            continue
        shape, (x, z) = shapes[site.obstacles], node_place(rules, row, column)
        if below(rng, 2):
            radius = (10 + below(rng, 9)) / 1000
            set_shape(shape, Form.DISC, x, z, radius, radius)
        else:
            half_width, half_depth = (8 + below(rng, 6)) / 1000, (8 + below(rng, 6)) / 1000
            set_shape(shape, Form.BOX, x, z, half_width, half_depth)
            angle = uniform(rng) * math.pi
            shape.axis_x, shape.axis_z = math.cos(angle), math.sin(angle)
        shape.surface = Surface.OBSTACLE
        site.obstacles += 1
        if site.obstacles == rules.obstacles:
            break


@kernel
def place_tokens(
    rules: Rules, site: Site, tiles: Table[Tile], tokens: Table[Token], plot: Array, rng: Rng
) -> None:
    """From a free node, look at one of the four quarters round it, and at one of its far sides."""
    site.tokens = 0
    for _ in range(TRIES * rules.tokens):
        row, column = below(rng, plot.shape[0]), below(rng, plot.shape[1])
        direction = below(rng, 4)
        side = (direction + 1 + 2 * below(rng, 2)) % 4
        if plot[row, column] & ~Mark.KEPT.value:
            continue
        wall = row + ROW_STEP[direction], column + COLUMN_STEP[direction]
        corner = wall[0] + ROW_STEP[side], wall[1] + COLUMN_STEP[side]
        if (plot[wall] | plot[corner]) & Mark.TAKEN:
            continue
        top, left = min(row, corner[0]), min(column, corner[1])
        tile = tiles[(top >> 1) * rules.columns + (left >> 1)]
        curve = tile.curves[2 * (top & 1) + (left & 1)]
        if plot[wall] >> side & 1:
            out_x, out_z = float(COLUMN_STEP[direction]), float(ROW_STEP[direction])
            aside = 0.014 * (1 + below(rng, 2))
        elif curve == CURVES[corner[0] - top, corner[1] - left]:
            out_x, out_z = (corner[1] - column) * 0.5**0.5, (corner[0] - row) * 0.5**0.5
            aside = 0.0
        else:
            continue
        token, (x, z) = tokens[site.tokens], node_place(rules, row, column)
        token.x = x + out_x * FACE_M + COLUMN_STEP[side] * aside
        token.z = z + out_z * FACE_M + ROW_STEP[side] * aside
        token.facing_x, token.facing_z, token.kind = -out_x, -out_z, below(rng, KINDS)
        worth = HAZARD_WORTH if token.kind >= FIRST_HAZARD else VICTIM_WORTH
        token.worth = worth * (FLOATING_FACTOR if plot[wall] & Mark.FLOATING else 1)
        for node in ((row, column), wall, corner):
            plot[node] |= Mark.TAKEN.value
        site.tokens += 1
        if site.tokens == rules.tokens:
            break
