"""The robot's own map, which the tasks keep for it and hand in at the end.

A node is *covered* once a lidar beam has come into the square round it, and the map then knows its
walls. It is *viewed* once that has happened within the cameras' view, and the map then knows its
floor.
"""

from enum import IntEnum

import numpy as np

from ....stages.maze.maze import Floor
from ...core import search
from ...core.jit import kernel, wrapper_kernel
from ...core.records import Array, Table
from ..geometry.grid import (
    centre_node,
    has_side,
    is_tile_centre,
    is_within_border,
    nearest_direction,
    nearest_node,
    neighbour,
    node_from,
    node_place,
    opposite,
    quarter_at,
    side,
    turned_right,
    unsigned,
)
from ..rules.matrix import AREA_4, EMPTY, draw_tiles, draw_token
from ..rules.motion import fits
from ..state import (
    CHANNELS,
    COLUMN_STEP,
    DEPTH,
    NODE_M,
    NONE,
    NORTH,
    PACKET_RAYS,
    PATCH,
    ROW_STEP,
    SEARCH_TURNS,
    MapNode,
    Mounts,
    Navigation,
    RayPacket,
    Robot,
    Rules,
    Scenery,
    Sighting,
    Token,
)
from .rig import VIEW_COS

MARGIN = PATCH // 2  # nodes round the grid, so that a patch never leaves the map
COVER_M = 0.48
VIEW_M = 0.3
SAMPLE_M = 0.04  # between the points that are tried along a beam
FAR = 30_000  # steps: no way is known
MOST_VISITS = 7

BLOCKED, UNSEEN, VISITS, GROUND = range(len(CHANNELS))
PATCH_UNIT = 64  # what stands for 1 in a channel
#: The channels `unseen`, by `Sight`, and `visits`, by their number.
UNSEEN_LEVELS = np.array([PATCH_UNIT, PATCH_UNIT // 2, 0])
VISIT_LEVELS = np.rint(np.sqrt(np.linspace(0, 1, MOST_VISITS + 1)) * PATCH_UNIT).astype(int)


class Sight(IntEnum):
    UNSEEN = 0
    COVERED = 1
    VIEWED = 2


class Ground(IntEnum):
    """In halves, as the patch shows it."""

    BAD = -2  # a swamp's centre or, on a blocked node, a hole's tile
    PLAIN = 0
    CONTACT = 1  # the centre of a contact tile
    NEW_CHECKPOINT = 2  # the centre of one that has not been visited


@kernel
def node_at(robot_map: Table[MapNode], row: int, column: int) -> MapNode:
    return robot_map[unsigned(row + MARGIN), unsigned(column + MARGIN)]


@kernel
def is_walkable(node: MapNode) -> bool:
    return node.sight == Sight.VIEWED and not node.is_blocked


@kernel
def write_channels(node: MapNode) -> None:
    """Work out how a node looks in the patch. Call it whenever the node has changed."""
    channels = node.channels
    channels[BLOCKED] = PATCH_UNIT if node.is_blocked else 0
    channels[UNSEEN] = 0 if node.is_blocked else UNSEEN_LEVELS[node.sight]
    channels[VISITS] = VISIT_LEVELS[node.visits]
    channels[GROUND] = node.ground * (PATCH_UNIT // 2)


@kernel
def clear_map(robot_map: Table[MapNode], navigation: Navigation, rules: Rules, start: int) -> None:
    for row in range(-MARGIN, 2 * rules.rows + 1 + MARGIN):
        for column in range(-MARGIN, 2 * rules.columns + 1 + MARGIN):
            node = node_at(robot_map, row, column)
            node.sight = node.new_sight = Sight.UNSEEN
            node.is_blocked, node.ground = False, Ground.PLAIN
            node.visits = node.exits = node.scanned = 0
            node.steps_home, node.first_step = FAR, NONE
            write_channels(node)
    navigation.row, navigation.viewed, navigation.restart = NONE, 0, start
    row, column = centre_node(rules, start)
    node_at(robot_map, row, column).steps_home = 0


@wrapper_kernel
def update_map(
    robot_map: Table[MapNode],
    navigation: Navigation,
    seen_nodes: Array,
    queue: Array,
    scenery: Scenery,
    robot: Robot,
    mounts: Table[Mounts],
    lidar: Table[RayPacket],
    entered: Array,
    restart: int,
) -> None:
    """Add what the sensors cover now, and bring what the robot reads from the map up to date.

    A step barely changes what they cover, so it is added once for each node and eighth of a turn.
    """
    rules = scenery.rules
    row, column = nearest_node(rules, robot.x, robot.z)
    facing = nearest_direction(robot.ahead_x, robot.ahead_z)
    has_moved = row != navigation.row or column != navigation.column
    has_changed, has_turned = has_moved, facing != navigation.facing
    navigation.row, navigation.column, navigation.facing = row, column, facing

    node, eighth = node_at(robot_map, row, column), eighth_faced(robot, facing)
    if has_moved and node.visits < MOST_VISITS:
        node.visits += 1
        write_channels(node)
    if not has_side(node.scanned, eighth):
        follow_beams(robot_map, seen_nodes, rules, robot, mounts, lidar, node.scanned == 0)
        node.scanned |= side(eighth)
        if not search.is_empty(seen_nodes):
            navigation.viewed += reveal(robot_map, seen_nodes, queue, scenery, entered)
            has_changed, navigation.steps_to_unseen = True, 0
    if restart != navigation.restart:  # the robot has come to another checkpoint
        navigation.restart, has_changed = restart, True
        row, column = centre_node(rules, restart)
        checkpoint = node_at(robot_map, row, column)
        if checkpoint.ground == Ground.NEW_CHECKPOINT:
            checkpoint.ground = Ground.PLAIN
            write_channels(checkpoint)

    if has_changed:
        find_unseen(robot_map, queue, navigation)
    if has_changed or has_turned:
        read_map(robot_map, navigation)


@kernel
def eighth_faced(robot: Robot, facing: int) -> int:
    """Each direction has two eighths of a turn, one to either side of it."""
    is_to_the_left = robot.ahead_x * ROW_STEP[facing] > robot.ahead_z * COLUMN_STEP[facing]
    return 2 * facing + (1 if is_to_the_left else 0)


@kernel
def read_map(robot_map: Table[MapNode], navigation: Navigation) -> None:
    """Find out whether the way ahead is open and which way leads home, and copy the patch."""
    row, column, facing = navigation.row, navigation.column, navigation.facing
    next_row, next_column = neighbour(row, column, facing)
    is_open = has_side(node_at(robot_map, row, column).exits, facing)
    is_blocked = node_at(robot_map, next_row, next_column).is_blocked
    navigation.is_way_ahead_open = is_open and not is_blocked
    navigation.way_home, navigation.steps_home = way_home(robot_map, row, column, facing)
    patch, at = navigation.patch, 0
    for ahead in range(MARGIN, -MARGIN - 1, -1):
        for right in range(-MARGIN, MARGIN + 1):
            next_row, next_column = node_from(row, column, facing, ahead, right)
            channels = node_at(robot_map, next_row, next_column).channels
            for channel in range(DEPTH):
                patch[unsigned(at + channel)] = channels[channel]
            at += DEPTH


@kernel
def follow_beams(
    robot_map: Table[MapNode],
    seen_nodes: Array,
    rules: Rules,
    robot: Robot,
    mounts: Table[Mounts],
    lidar: Table[RayPacket],
    is_first_visit: bool,
) -> None:
    """Queue the nodes that the lidar's beams newly cover or view, and set their `new_sight`.

    After the first visit to a node, only the beams within the cameras' view can add anything.
    """
    search.clear(seen_nodes)
    # In nodes. With the margin they stay positive, so that `int` rounds them down.
    first_row = (robot.z - rules.north) * (1 / NODE_M) + MARGIN + 0.5
    first_column = (robot.x - rules.west) * (1 / NODE_M) + MARGIN + 0.5
    for beam in range(rules.beams):
        packet, ray = beam // PACKET_RAYS, beam % PACKET_RAYS
        is_in_view = mounts[packet].ahead[ray] >= VIEW_COS
        if not (is_in_view or is_first_visit):
            continue
        rays = lidar[packet]
        down, across = float(rays.dz[ray]) * (1 / NODE_M), float(rays.dx[ray]) * (1 / NODE_M)
        end = min(float(rays.distance[ray]), COVER_M if is_first_visit else VIEW_M)
        first_sample = 1 if beam else 0  # all beams start at the same point
        for sample in range(first_sample, int(end * (1 / SAMPLE_M)) + 2):
            along = min(sample * SAMPLE_M, end)
            row = int(first_row + down * along) - MARGIN
            column = int(first_column + across * along) - MARGIN
            if not is_within_border(rules, row, column):
                break
            node = node_at(robot_map, row, column)
            sight = Sight.VIEWED if is_in_view and along <= VIEW_M else Sight.COVERED
            if sight > node.new_sight:
                if node.new_sight == node.sight:
                    search.push(seen_nodes, search.cell(row, column))
                node.new_sight = sight


@kernel
def reveal(
    robot_map: Table[MapNode], seen_nodes: Array, queue: Array, scenery: Scenery, entered: Array
) -> int:
    """Map the nodes that `follow_beams` has queued. Return how many of them are newly viewed."""
    viewed = 0
    while not search.is_empty(seen_nodes):
        row, column = search.row_and_column(search.pop(seen_nodes))
        node = node_at(robot_map, row, column)
        if node.sight == Sight.UNSEEN:
            x, z = node_place(scenery.rules, row, column)
            node.is_blocked = not fits(scenery, x, z)
        node.sight = node.new_sight
        if node.sight == Sight.VIEWED:
            viewed += 1
            for direction in range(4):
                if has_exit(robot_map, scenery, row, column, direction):
                    node.exits |= side(direction)
            if not node.is_blocked:
                note_ground(node, scenery, entered, row, column)
            if is_walkable(node):
                shorten_ways_home(robot_map, queue, row, column)
        write_channels(node)
    return viewed


@kernel
def has_exit(
    robot_map: Table[MapNode], scenery: Scenery, row: int, column: int, direction: int
) -> bool:
    """Whether the robot fits halfway to the next node."""
    next_row, next_column = neighbour(row, column, direction)
    if not is_within_border(scenery.rules, next_row, next_column):
        return False
    beyond = node_at(robot_map, next_row, next_column)
    if beyond.sight == Sight.VIEWED:  # it has been tried from that side
        return has_side(beyond.exits, opposite(direction))
    x, z = node_place(scenery.rules, (row + next_row) / 2, (column + next_column) / 2)
    return fits(scenery, x, z)


@kernel
def note_ground(node: MapNode, scenery: Scenery, entered: Array, row: int, column: int) -> None:
    """A hole or a void blocks every node that touches its tile. Other floors mark its centre."""
    for top in range(row - 1, row + 1):
        for left in range(column - 1, column + 1):
            tile, _ = quarter_at(scenery.rules, top, left)
            floor = Floor.VOID.value if tile == NONE else scenery.tiles[tile].floor
            if floor == Floor.HOLE or floor == Floor.VOID:
                node.is_blocked, node.ground = True, Ground.BAD
                return
    if is_tile_centre(row, column):
        if floor == Floor.SWAMP:
            node.ground = Ground.BAD
        elif floor == Floor.CHECKPOINT and not entered[tile]:
            node.ground = Ground.NEW_CHECKPOINT
        elif floor == Floor.CONTACT:
            node.ground = Ground.CONTACT


@kernel
def way_home(robot_map: Table[MapNode], row: int, column: int, facing: int) -> tuple[int, int]:
    """The first direction of the shortest known way home, and its length. Ahead wins a tie."""
    node = node_at(robot_map, row, column)
    if node.steps_home == 0:
        return NONE, 0
    way, steps = NONE, FAR
    for turn in SEARCH_TURNS:
        direction = turned_right(facing, turn)
        next_row, next_column = neighbour(row, column, direction)
        beyond = node_at(robot_map, next_row, next_column)
        if has_side(node.exits, direction) and beyond.steps_home + 1 < steps:
            way, steps = direction, beyond.steps_home + 1
    return way, steps


@kernel
def shorten_ways_home(robot_map: Table[MapNode], queue: Array, row: int, column: int) -> None:
    """Give a newly walkable node its distance from home, and pass on any short cut through it."""
    _, node_at(robot_map, row, column).steps_home = way_home(robot_map, row, column, NORTH)
    search.clear(queue)
    search.push(queue, search.cell(row, column))
    while not search.is_empty(queue):
        row, column = search.row_and_column(search.pop(queue))
        node = node_at(robot_map, row, column)
        for direction in range(4):
            next_row, next_column = neighbour(row, column, direction)
            beyond = node_at(robot_map, next_row, next_column)
            is_open = has_side(node.exits, direction) and is_walkable(beyond)
            if is_open and node.steps_home + 1 < beyond.steps_home:
                beyond.steps_home = node.steps_home + 1
                search.push(queue, search.cell(next_row, next_column))


@kernel
def find_unseen(robot_map: Table[MapNode], queue: Array, navigation: Navigation) -> None:
    """Search over walkable nodes for the nearest that is neither viewed nor known to be blocked."""
    start = node_at(robot_map, navigation.row, navigation.column)
    is_joined_to_home = start.steps_home < FAR
    if is_joined_to_home and navigation.steps_to_unseen == FAR:
        return  # the whole map was searched in vain, and has not changed since
    navigation.way_to_unseen, navigation.steps_to_unseen = NONE, FAR if is_joined_to_home else 0
    start.first_step, start.steps_away = navigation.facing, 0
    search.clear(queue)
    search.push(queue, search.cell(navigation.row, navigation.column))
    while not search.is_empty(queue) and navigation.way_to_unseen == NONE:
        row, column = search.row_and_column(search.pop(queue))
        node = node_at(robot_map, row, column)
        for turn in SEARCH_TURNS:
            direction = turned_right(navigation.facing, turn)
            next_row, next_column = neighbour(row, column, direction)
            beyond = node_at(robot_map, next_row, next_column)
            is_open = has_side(node.exits, direction) and not beyond.is_blocked
            if is_open and beyond.first_step == NONE:
                beyond.first_step = node.first_step if node.steps_away else direction
                beyond.steps_away = node.steps_away + 1
                search.push(queue, search.cell(next_row, next_column))
                if beyond.sight != Sight.VIEWED:
                    navigation.way_to_unseen = beyond.first_step
                    navigation.steps_to_unseen = beyond.steps_away
                    break
    for item in search.pushed(queue):
        row, column = search.row_and_column(item)
        node_at(robot_map, row, column).first_step = NONE


@kernel
def draw_own_map(
    matrix: Array,
    scenery: Scenery,
    robot_map: Table[MapNode],
    tokens: Table[Token],
    sightings: Table[Sighting],
) -> None:
    """Draw the matrix that is handed in. It has four cells to a tile, and so two to a node.

    It shows the walls between covered nodes, the floors of viewed tiles, and the tokens as they
    were reported.
    """
    draw_tiles(matrix, scenery.rules, scenery.tiles)
    for row in range(matrix.shape[0]):
        for column in range(matrix.shape[1]):
            if row % 2 == 1 and column % 2 == 1:  # the middle of a quarter shows the floor
                centre = node_at(robot_map, row // 4 * 2 + 1, column // 4 * 2 + 1)
                needed = Sight.COVERED if matrix[row, column] == AREA_4 else Sight.VIEWED
                is_known = centre.sight >= needed
            else:  # it lies on a node, or between two
                first = node_at(robot_map, row // 2, column // 2)
                second = node_at(robot_map, (row + 1) // 2, (column + 1) // 2)
                is_known = first.sight != Sight.UNSEEN and second.sight != Sight.UNSEEN
            if not is_known:
                matrix[row, column] = EMPTY
    for index in range(len(tokens)):
        if sightings[index].reported:
            draw_token(matrix, scenery.rules, tokens[index], sightings[index].reported)
