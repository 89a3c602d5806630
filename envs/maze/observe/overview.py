"""The whole game, tile by tile, for central critics. No robot can sense it."""

import numpy as np

from ....stages.maze.maze import MAX_TILES, Floor
from ...core.jit import kernel
from ...core.layout import Field, Layout
from ...core.records import Array
from ..geometry.grid import TILES_PER_M, centre_node, has_side, tile_at, unsigned
from ..rules.referee import FULL_BATTERY
from ..sensors.robot_map import Sight, node_at
from ..state import Game
from .raw import BODY, clock_left

GROUND, UNVIEWED, HAS_TOKEN = 4, 5, 6  # after the four walls
CHANNELS = 7
_GROUNDS = {Floor.VOID: -1, Floor.HOLE: -1, Floor.SWAMP: -0.5, Floor.CONTACT: 0.5}
GROUNDS = np.array([_GROUNDS.get(floor, 0) for floor in sorted(Floor)], np.float32)


def overview_layout(rows: int, columns: int) -> Layout:
    return Layout(
        "float32",
        robot=Field("Tiles east and south of the north-west corner.", (2,), high=MAX_TILES),
        start=Field("The same, for the start tile's centre.", (2,), high=MAX_TILES),
        heading=BODY["heading"],
        clock=BODY["clock"],
        battery=Field("The share of the battery that is left, or 1."),
        score=Field("The score so far, over the best possible."),
        tiles=Field(
            "Channels: a whole wall to the north, east, south and west; ground (1 for a new "
            "checkpoint, 0.5 for a contact tile, −0.5 for a swamp, −1 for a hole); whether it is "
            "yet to be viewed; and whether an unreported token faces it.",
            (rows, columns, CHANNELS),
            low=(0, 0, 0, 0, -1, 0, 0),
        ),
    )


AT = overview_layout(1, 1).starts()


@kernel
def observe_overview(game: Game, seat: int, state: Array) -> None:
    rules, robot, referee = game.rules, game.robot, game.referee
    state[AT.robot] = min(max((robot.x - rules.west) * TILES_PER_M, 0), rules.columns)
    state[AT.robot + 1] = min(max((robot.z - rules.north) * TILES_PER_M, 0), rules.rows)
    row, column = centre_node(rules, game.level.start)
    state[AT.start], state[AT.start + 1] = column / 2, row / 2
    state[AT.heading], state[AT.heading + 1] = robot.ahead_x, robot.ahead_z
    state[AT.clock] = clock_left(rules, referee)
    state[AT.battery] = referee.battery / FULL_BATTERY
    state[AT.score] = min(referee.score / max(game.level.best_score, 1.0), 1.0)
    for row in range(rules.rows):
        for column in range(rules.columns):
            index = unsigned(row * rules.columns + column)
            tile, at = game.tiles[index], AT.tiles + (row * rules.columns + column) * CHANNELS
            for direction in range(4):
                state[unsigned(at + direction)] = has_side(tile.walls, direction)
            is_new = tile.floor == Floor.CHECKPOINT and not game.entered[index]
            state[unsigned(at + GROUND)] = 1 if is_new else GROUNDS[unsigned(tile.floor)]
            centre = node_at(game.robot_map, 2 * row + 1, 2 * column + 1)
            state[unsigned(at + UNVIEWED)] = centre.sight != Sight.VIEWED
            state[unsigned(at + HAS_TOKEN)] = 0
    for which in range(game.level.tokens):
        if not game.sightings[which].reported:
            token = game.tokens[which]
            faced = tile_at(rules, token.x + token.facing_x / 100, token.z + token.facing_z / 100)
            state[AT.tiles + faced * CHANNELS + HAS_TOKEN] = 1
