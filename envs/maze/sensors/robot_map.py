"""The robot's own map, which the tasks keep for it and hand in at the end.

A node is *covered* once a lidar beam has come into the square round it, and the map then knows its
walls. It is *viewed* once that has happened within the cameras' view, and the map then knows its
floor.
"""

import math
from enum import IntEnum

import numpy as np

from ....stages.maze.maze import Floor
from ...core.jit import inline_kernel, separate_kernel
from ...core.records import Array, Table
from ..geometry.grid import (
    centre_node,
    is_within_border,
    nearest_direction,
    nearest_node,
    node_place,
    unsigned,
)
from ..rules.matrix import AREA_4, EMPTY, draw_tiles, draw_token
from ..rules.motion import fits
from ..state import (
    COLUMN_STEP,
    NODE_M,
    NONE,
    PATCH,
    ROW_STEP,
    SHEAF,
    Bearings,
    Game,
    Mounts,
    Robot,
    Rules,
    Scenery,
    Sheaf,
    Spot,
)
from .rig import VIEW_COS

MARGIN = PATCH // 2  # nodes round the grid, so that a patch never leaves the map
COVER_M = 0.48
VIEW_M = 0.3
SAMPLE_M = 0.04
FAR = 30_000  # steps
MOST_VISITS = 7


class Known(IntEnum):
    COVERED = 1
    VIEWED = 2
    BLOCKED = 4  # the robot does not fit here, or with SLOW, it would be on a hole's tile
    SLOW = 8  # a swamp's centre
    PRIZE = 16  # the centre of a checkpoint that has not been visited
    VISIT = 32  # the unit of the count above the bits


SEEN = Known.COVERED | Known.VIEWED
HOLE = Known.BLOCKED | Known.SLOW
PATCH_UNIT = 64


def _patch_cell(known: int) -> tuple[float, ...]:
    """The channels of a cell. A hole is both blocked and bad ground."""
    unseen = 0 if known & (Known.VIEWED | Known.BLOCKED) else 0.5 if known & Known.COVERED else 1
    visits = math.sqrt(known // Known.VISIT / MOST_VISITS)
    ground = bool(known & Known.PRIZE) - bool(known & Known.SLOW)
    return bool(known & Known.BLOCKED), unseen, visits, ground


_CELLS = np.array([*map(_patch_cell, range((MOST_VISITS + 1) * Known.VISIT))])
#: By what is known of a node: its four channels in 64ths, a byte each, to be copied as one word.
PATCH_CELLS = np.rint(_CELLS * PATCH_UNIT).astype(np.int8).view(np.int32).ravel()


@inline_kernel
def spot_at(chart: Table[Spot], row: int, column: int) -> Spot:
    return chart[unsigned(row + MARGIN), unsigned(column + MARGIN)]


@inline_kernel
def is_walkable(spot: Spot) -> bool:
    return spot.known & (Known.VIEWED.value | Known.BLOCKED.value) == Known.VIEWED


@inline_kernel
def wipe(game: Game) -> None:
    for row in range(len(game.chart)):
        for column in range(2 * (game.rules.columns + MARGIN) + 1):
            spot = game.chart[row, column]
            spot.known = spot.surveyed = spot.exits = 0
            spot.steps_home, spot.first_step = FAR, NONE
    game.bearings.row, game.bearings.viewed, game.bearings.restart = NONE, 0, game.site.start
    row, column = centre_node(game.rules, game.site.start)
    spot_at(game.chart, row, column).steps_home = 0


@inline_kernel
def update(game: Game, scenery: Scenery) -> None:
    """Add what the sensors cover now, and take the robot's bearings.

    A step barely changes what they cover, so it is added once for each node and eighth of a turn.
    """
    robot, bearings, chart = game.robot, game.bearings, game.chart
    row, column = nearest_node(game.rules, robot.x, robot.z)
    facing = nearest_direction(robot.ahead_x, robot.ahead_z)
    is_to_the_left = robot.ahead_x * ROW_STEP[facing] > robot.ahead_z * COLUMN_STEP[facing]
    eighth, spot = 1 << 2 * facing + int(is_to_the_left), spot_at(chart, row, column)
    has_moved = row != bearings.row or column != bearings.column
    has_news, has_turned = has_moved, facing != bearings.facing
    bearings.row, bearings.column, bearings.facing = row, column, facing
    if has_moved and spot.known < MOST_VISITS * Known.VISIT.value:
        spot.known += Known.VISIT.value
    if not spot.surveyed & eighth:
        is_all_round = spot.surveyed == 0
        count = survey(chart, game.queue, robot, game.mounts, game.lidar, game.rules, is_all_round)
        spot.surveyed |= eighth
        bearings.viewed += reveal(chart, game.queue, count, scenery, game.claimed)
        if count:
            has_news, bearings.steps_to_unseen = True, 0
    if game.referee.restart != bearings.restart:
        bearings.restart, has_news = game.referee.restart, True
        row, column = centre_node(game.rules, bearings.restart)
        spot_at(chart, row, column).known &= ~Known.PRIZE.value
    if has_news:
        find_unseen(chart, game.queue, bearings)
    if has_news or has_turned:
        take_bearings(chart, bearings)


@separate_kernel
def take_bearings(chart: Table[Spot], bearings: Bearings) -> None:
    row, column, facing = bearings.row, bearings.column, bearings.facing
    down, across = ROW_STEP[facing], COLUMN_STEP[facing]
    is_blocked = spot_at(chart, row + down, column + across).known & Known.BLOCKED
    is_open = spot_at(chart, row, column).exits >> facing & 1 == 1
    bearings.is_way_ahead_open = is_open and not is_blocked
    bearings.way_home, bearings.steps_home = way_home(chart, row, column, facing)
    for top in range(PATCH):
        first_row, first_column = row + (MARGIN - top) * down, column + (MARGIN - top) * across
        for right in range(-MARGIN, MARGIN + 1):
            known = spot_at(chart, first_row + right * across, first_column - right * down).known
            bearings.patch[top * PATCH + MARGIN + right] = PATCH_CELLS[np.uint8(known)]


@separate_kernel
def survey(
    chart: Table[Spot],
    queue: Array,
    robot: Robot,
    mounts: Table[Mounts],
    lidar: Table[Sheaf],
    rules: Rules,
    is_all_round: bool,
) -> int:
    """Queue the nodes that the beams newly cover or view, and return how many there are."""
    count = 0
    row_0 = (robot.z - rules.north) * (1 / NODE_M) + MARGIN + 0.5
    column_0 = (robot.x - rules.west) * (1 / NODE_M) + MARGIN + 0.5
    for index in range(rules.beams):
        sheaf, beam = lidar[index // SHEAF], index % SHEAF
        is_in_view = mounts[index // SHEAF].ahead[beam] >= VIEW_COS
        if not (is_in_view or is_all_round):
            continue
        down, across = float(sheaf.dz[beam]) * (1 / NODE_M), float(sheaf.dx[beam]) * (1 / NODE_M)
        end = min(float(sheaf.distance[beam]), COVER_M if is_all_round else VIEW_M)
        for sample in range(1 if index else 0, int(end * (1 / SAMPLE_M)) + 2):
            along = min(sample * SAMPLE_M, end)
            row, column = (
                int(row_0 + down * along) - MARGIN,
                int(column_0 + across * along) - MARGIN,
            )
            if not is_within_border(rules, row, column):
                break
            spot = spot_at(chart, row, column)
            wanted = SEEN if is_in_view and along <= VIEW_M else Known.COVERED.value
            if wanted & ~spot.known:
                if spot.first_step == NONE:
                    queue[count, 0], queue[count, 1] = row, column
                    count += 1
                spot.first_step = max(spot.first_step, wanted)
    return count


@separate_kernel
def reveal(chart: Table[Spot], queue: Array, count: int, scenery: Scenery, claimed: Array) -> int:
    """Map the nodes that `survey` has queued, and return how many of them are newly viewed."""
    viewed = 0
    for slot in range(count):
        row, column = int(queue[slot, 0]), int(queue[slot, 1])
        spot = spot_at(chart, row, column)
        news, spot.first_step = spot.first_step & ~spot.known, NONE
        spot.known |= news
        x, z = node_place(scenery.rules, row, column)
        if news & Known.COVERED and not fits(scenery, x, z):
            spot.known |= Known.BLOCKED.value
        if not news & Known.VIEWED:
            continue
        viewed += 1
        for direction in range(4):
            spot.exits |= has_exit(chart, scenery, row, column, direction) << direction
        if not spot.known & Known.BLOCKED:
            spot.known |= ground_at(scenery, claimed, row, column)
        if is_walkable(spot):
            join(chart, queue[count:], row, column)
    return viewed


@inline_kernel
def has_exit(chart: Table[Spot], scenery: Scenery, row: int, column: int, direction: int) -> bool:
    """Whether the robot fits halfway to the next node. If that has been viewed, it knows."""
    down, across = ROW_STEP[direction], COLUMN_STEP[direction]
    beyond = spot_at(chart, row + down, column + across)
    if beyond.known & Known.VIEWED:
        return beyond.exits >> (direction ^ 2) & 1 == 1
    halfway = row + down / 2, column + across / 2
    x, z = node_place(scenery.rules, halfway[0], halfway[1])
    return is_within_border(scenery.rules, halfway[0], halfway[1]) and fits(scenery, x, z)


@inline_kernel
def ground_at(scenery: Scenery, claimed: Array, row: int, column: int) -> int:
    """A hole counts for every node of its tile. Other floors count for the centre."""
    rules = scenery.rules
    if not (0 < row < 2 * rules.rows and 0 < column < 2 * rules.columns):
        return HOLE
    for near in range(4):
        tile = (row - (near >> 1) >> 1) * rules.columns + (column - (near & 1) >> 1)
        floor = scenery.tiles[tile].floor
        if floor == Floor.HOLE or floor == Floor.VOID:
            return HOLE
    if row & column & 1 and floor == Floor.SWAMP:
        return Known.SLOW.value
    if row & column & 1 and floor == Floor.CHECKPOINT and not claimed[tile]:
        return Known.PRIZE.value
    return 0


@inline_kernel
def way_home(chart: Table[Spot], row: int, column: int, facing: int) -> tuple[int, int]:
    """The first direction of the shortest known way, and its length. Ahead wins a tie."""
    spot = spot_at(chart, row, column)
    way, steps = NONE, FAR if spot.steps_home else 0
    for turn in (0, 1, 3, 2):
        direction = (facing + turn) & 3
        beyond = spot_at(chart, row + ROW_STEP[direction], column + COLUMN_STEP[direction])
        if spot.exits >> direction & 1 and beyond.steps_home + 1 < steps:
            way, steps = direction, beyond.steps_home + 1
    return way, steps


@inline_kernel
def join(chart: Table[Spot], queue: Array, row: int, column: int) -> None:
    """Give a newly walkable node its distance from home, and pass on any short cut through it."""
    _, spot_at(chart, row, column).steps_home = way_home(chart, row, column, 0)
    queue[0, 0], queue[0, 1] = row, column
    done, count = 0, 1
    while done < count:
        row, column = queue[done, 0], queue[done, 1]
        spot = spot_at(chart, row, column)
        done += 1
        for direction in range(4):
            next_row, next_column = row + ROW_STEP[direction], column + COLUMN_STEP[direction]
            beyond = spot_at(chart, next_row, next_column)
            is_open = spot.exits >> direction & 1 and is_walkable(beyond)
            if is_open and spot.steps_home + 1 < beyond.steps_home:
                beyond.steps_home = spot.steps_home + 1
                queue[count, 0], queue[count, 1] = next_row, next_column
                count += 1


@separate_kernel
def find_unseen(chart: Table[Spot], queue: Array, bearings: Bearings) -> None:
    """Search over walkable nodes for the nearest that is neither viewed nor known to be blocked."""
    is_joined_to_home = spot_at(chart, bearings.row, bearings.column).steps_home < FAR
    if is_joined_to_home and bearings.steps_to_unseen == FAR:
        return  # the whole map was searched in vain, and has not changed since
    bearings.way_to_unseen, bearings.steps_to_unseen = NONE, FAR if is_joined_to_home else 0
    queue[0, 0], queue[0, 1] = bearings.row, bearings.column
    spot_at(chart, bearings.row, bearings.column).first_step = bearings.facing
    done, count, steps, end_of_ring = 0, 1, 1, 1
    while done < count and bearings.way_to_unseen == NONE:
        if done == end_of_ring:
            steps, end_of_ring = steps + 1, count
        row, column = queue[done, 0], queue[done, 1]
        spot = spot_at(chart, row, column)
        for turn in (0, 1, 3, 2):
            direction = (bearings.facing + turn) & 3
            next_row, next_column = row + ROW_STEP[direction], column + COLUMN_STEP[direction]
            beyond = spot_at(chart, next_row, next_column)
            is_open = spot.exits >> direction & 1 and not beyond.known & Known.BLOCKED
            if is_open and beyond.first_step == NONE:
                beyond.first_step = spot.first_step if done else direction
                queue[count, 0], queue[count, 1] = next_row, next_column
                count += 1
                if not beyond.known & Known.VIEWED:
                    bearings.way_to_unseen, bearings.steps_to_unseen = beyond.first_step, steps
                    break
        done += 1
    for slot in range(count):
        spot_at(chart, queue[slot, 0], queue[slot, 1]).first_step = NONE


@inline_kernel
def draw_submission(game: Game, matrix: Array) -> None:
    """Walls between covered nodes, the floors of viewed tiles, and tokens as they were reported."""
    draw_tiles(matrix, game.rules, game.tiles)
    for row in range(matrix.shape[0]):
        for column in range(matrix.shape[1]):
            if row & column & 1:
                wanted = Known.COVERED if matrix[row, column] == AREA_4 else Known.VIEWED
                is_known = spot_at(game.chart, row >> 1 | 1, column >> 1 | 1).known & wanted.value
            else:
                first = spot_at(game.chart, row >> 1, column >> 1)
                second = spot_at(game.chart, row + 1 >> 1, column + 1 >> 1)
                is_known = first.known & second.known & Known.COVERED.value
            if not is_known:
                matrix[row, column] = EMPTY
    for index in range(game.site.tokens):
        if game.sightings[index].reported:
            draw_token(matrix, game.rules, game.tokens[index], game.sightings[index].reported)
