"""The generator's second half: floors, obstacles and tokens.

Nothing is placed that would part the free nodes, and each token faces one of them. So a robot that
keeps to the nodes can reach every token and checkpoint.
"""

import math

import numpy as np

from ....stages.maze.maze import OBSTACLE_COLOUR, Floor
from ....stages.maze.seasons import HAZARDS, RING_COLOURS, RINGS
from ...core.jit import kernel, wrapper_kernel
from ...core.records import Array, Table
from ...core.rng import Rng, below, uniform
from ..geometry.grid import (
    centre_node,
    has_side,
    neighbour,
    node_from,
    node_place,
    quarter_at,
    turned_right,
)
from ..geometry.scenery import set_shape
from ..state import (
    COLUMN_STEP,
    FIRST_HAZARD,
    HALF_WALL_M,
    KINDS,
    NODE_M,
    NONE,
    ROW_STEP,
    Level,
    PlanNode,
    Rules,
    Shape,
    ShapeKind,
    Surface,
    Tile,
    Token,
)
from .carve import CURVES, Plan, carve, is_free

TRIES = 40  # for each thing that is wanted
VICTIM_WORTH, HAZARD_WORTH, FLOATING_FACTOR = 5, 10, 3
FACE_M = NODE_M - HALF_WALL_M  # from a free node to the wall beside it
#: A flat target on a curve stands this far out, so that its edges are not in the wall.
CHORD_M = 0.004
#: By the number that `Token.rings` holds, the sum of those rings.
RING_SUMS = (np.indices((len(RING_COLOURS),) * RINGS) - 2).sum(axis=0).ravel().astype(np.int8)
SUMS = len(HAZARDS)  # from 0, that mean a hazard


@wrapper_kernel
def generate(
    rules: Rules,
    level: Level,
    tiles: Table[Tile],
    shapes: Table[Shape],
    tokens: Table[Token],
    plan: Plan,
    queue: Array,
    rng: Rng,
) -> None:
    """Make a random level: the tiles, obstacles and tokens that a stage would give."""
    carve(rules, tiles, plan, queue, rng)
    lay_floors(rules, level, tiles, plan, rng)
    place_obstacles(rules, level, tiles, shapes, plan, rng)
    place_tokens(rules, level, tiles, tokens, plan, rng)


@kernel
def try_to_close(rules: Rules, plan: Plan, row: int, column: int, reach: int) -> bool:
    """Close the square of nodes within `reach`, unless that would part the free nodes.

    It walks the ring of nodes round the square. Walls break the ring into stretches, and the square
    may be closed if all ways into it come from the same stretch.
    """
    length = 2 * reach + 2  # of one side of the ring
    stretches, leads_in, is_ring_broken = 0, False, False
    for step in range(8 * length):  # twice round, since a stretch may span the starting point
        direction, along = step // length % 4, step % length - reach
        inner_row, inner_column = node_from(row, column, direction, reach, along)
        is_inner_free = along <= reach and is_free(rules, plan, inner_row, inner_column)
        if is_inner_free and plan[inner_row, inner_column].is_reserved:
            return False
        ring_row, ring_column = neighbour(inner_row, inner_column, direction)
        if is_free(rules, plan, ring_row, ring_column):
            leads_in |= is_inner_free
        else:
            if leads_in and step >= 4 * length:
                stretches += 1
            leads_in, is_ring_broken = False, True
    if is_ring_broken and stretches != 1:
        return False
    for near_row in range(row - reach, row + reach + 1):
        for near_column in range(column - reach, column + reach + 1):
            plan[near_row, near_column].is_closed = True
    return True


@kernel
def is_unused(node: PlanNode) -> bool:
    return not (node.is_wall or node.is_closed or node.is_reserved)


@kernel
def reserve_tile(rules: Rules, plan: Plan, tile: int) -> None:
    """Keep holes and obstacles off a tile."""
    row, column = centre_node(rules, tile)
    for near_row in range(row - 1, row + 2):
        for near_column in range(column - 1, column + 2):
            plan[near_row, near_column].is_reserved = True


@kernel
def lay_floors(rules: Rules, level: Level, tiles: Table[Tile], plan: Plan, rng: Rng) -> None:
    """Choose the start in area 1, and then the holes, checkpoints, swamps and contact tiles."""
    candidates = 0
    for index in range(len(tiles)):
        if tiles[index].passage:
            reserve_tile(rules, plan, index)
        elif tiles[index].area == 1:
            candidates += 1
            if below(rng, candidates) == 0:
                level.start = index
    tiles[level.start].floor = Floor.START
    reserve_tile(rules, plan, level.start)
    for floor, wanted in (
        (Floor.HOLE, rules.holes),
        (Floor.CHECKPOINT, rules.checkpoints),
        (Floor.SWAMP, rules.swamps),
        (Floor.CONTACT, rules.contacts),
    ):
        for _ in range(TRIES * wanted):
            index = below(rng, len(tiles))
            tile, (row, column) = tiles[index], centre_node(rules, index)
            if not is_unused(plan[row, column]) or has_curve(tile):
                continue
            if floor != Floor.HOLE:
                reserve_tile(rules, plan, index)
            elif not try_to_close(rules, plan, row, column, 1):
                continue
            tile.floor, tile.is_checkpoint = floor, floor == Floor.CHECKPOINT
            wanted -= 1
            if not wanted:
                break


@kernel
def has_curve(tile: Tile) -> bool:
    return tile.curves[0] + tile.curves[1] + tile.curves[2] + tile.curves[3] > 0


@kernel
def place_obstacles(
    rules: Rules, level: Level, tiles: Table[Tile], shapes: Table[Shape], plan: Plan, rng: Rng
) -> None:
    """Put obstacles on random nodes. Each is small enough to leave the nodes round it free.

    Where the map must mark their tiles, they keep to the tiles' centres.
    """
    level.obstacles = 0
    for _ in range(TRIES * rules.obstacles):
        row, column = below(rng, 2 * rules.rows + 1), below(rng, 2 * rules.columns + 1)
        if rules.maps_obstacles:
            row, column = min(row | 1, 2 * rules.rows - 1), min(column | 1, 2 * rules.columns - 1)
        if not is_unused(plan[row, column]) or not try_to_close(rules, plan, row, column, 0):
            continue
        if rules.maps_obstacles:
            tiles[quarter_at(rules, row, column)[0]].has_obstacle = True
        shape, (x, z) = shapes[level.obstacles], node_place(rules, row, column)
        if below(rng, 2):
            radius = (10 + below(rng, 9)) / 1000
            set_shape(shape, ShapeKind.DISC, x, z, radius, radius)
        else:
            half_width, half_depth = (8 + below(rng, 6)) / 1000, (8 + below(rng, 6)) / 1000
            set_shape(shape, ShapeKind.BOX, x, z, half_width, half_depth)
            angle = uniform(rng) * math.pi
            shape.axis_x, shape.axis_z = math.cos(angle), math.sin(angle)
        shape.surface = Surface.OBSTACLE
        shape.colour[0], shape.colour[1], shape.colour[2] = OBSTACLE_COLOUR
        level.obstacles += 1
        if level.obstacles == rules.obstacles:
            break


@kernel
def place_tokens(
    rules: Rules, level: Level, tiles: Table[Tile], tokens: Table[Token], plan: Plan, rng: Rng
) -> None:
    """Put tokens, and then fakes, on random walls, straight or curved, each facing a free node.

    A try picks a node, one of the four quarters round it, and one of that quarter's far sides.
    """
    level.signs, wanted = 0, rules.tokens + rules.fakes
    for _ in range(TRIES * wanted):
        row, column = below(rng, 2 * rules.rows + 1), below(rng, 2 * rules.columns + 1)
        direction = below(rng, 4)
        side = turned_right(direction, 3 if below(rng, 2) else 1)
        node = plan[row, column]
        if node.is_wall or node.is_closed or node.has_token:
            continue
        wall_row, wall_column = neighbour(row, column, direction)
        corner_row, corner_column = neighbour(wall_row, wall_column, side)
        wall, corner = plan[wall_row, wall_column], plan[corner_row, corner_column]
        if wall.has_token or corner.has_token:
            continue
        top, left = min(row, corner_row), min(column, corner_column)
        tile, quarter = quarter_at(rules, top, left)
        if has_side(wall.arms, side):
            out_x, out_z = float(COLUMN_STEP[direction]), float(ROW_STEP[direction])
            out, aside = FACE_M, 0.014 * (1 + below(rng, 2))
            aside = aside if math.hypot(out, aside) < rules.reach_m else 0.014
        elif tiles[tile].curves[quarter] == CURVES[corner_row - top, corner_column - left]:
            out_x, out_z = (corner_column - column) * 0.5**0.5, (corner_row - row) * 0.5**0.5
            out, aside = FACE_M - CHORD_M * rules.has_targets, 0.0
        else:
            continue
        token, (x, z) = tokens[level.signs], node_place(rules, row, column)
        token.x = x + out_x * out + COLUMN_STEP[side] * aside
        token.z = z + out_z * out + ROW_STEP[side] * aside
        token.facing_x, token.facing_z, token.kind = -out_x, -out_z, below(rng, KINDS)
        worth = HAZARD_WORTH if token.kind >= FIRST_HAZARD else VICTIM_WORTH
        token.worth = worth * (FLOATING_FACTOR if wall.is_floating else 1)
        node.has_token = wall.has_token = corner.has_token = True
        token.rings, token.roll_cos, token.roll_sin = NONE, 1.0, 0.0
        if rules.has_targets:
            decorate(token, level.signs >= rules.tokens, rng)
        level.signs += 1
        if level.signs == wanted:
            break
    level.tokens = min(level.signs, rules.tokens)


@kernel
def decorate(token: Token, is_fake: bool, rng: Rng) -> None:
    """Roll a victim to any angle. Give a hazard rings that add up to its kind, or to none."""
    if token.kind < FIRST_HAZARD:
        roll = (2 * uniform(rng) - 1) * math.pi
        token.roll_cos, token.roll_sin = math.cos(roll), math.sin(roll)
        return
    while True:
        token.rings = below(rng, len(RING_SUMS))
        total = RING_SUMS[token.rings]
        if (not 0 <= total < SUMS) if is_fake else total == token.kind - FIRST_HAZARD:
            return
