"""A network's inputs, read from the rolling map round the robot and turned to its heading.

Stored policies take these values, so what they are and their order never change.
"""

import math
from dataclasses import replace

import numpy as np

from ...core.features import FeatureForm
from ...core.jit import kernel
from ...core.layout import Field
from ...core.records import Array, per_row
from ..geometry.grid import neighbour, node_from, turned_right, unsigned
from ..state import KINDS, Rules
from .features import form_of, layout_of, write_battery
from .raw import ALIGNMENT, FLOAT_BYTES, IMAGES_AT, RAW_AT, Places, floats_in
from .remembered_tokens import remember_images, remember_list
from .rolling_map import (
    KEPT,
    LOOK_VALUES,
    SIDE,
    Node,
    RollingMap,
    has_unchecked_wall,
    is_frontier,
    node_at,
    quarter_from,
    slot,
    token_beside,
)

LONGEST_LINE = 8  # nodes
FADE = 0.8  # of a thing's weight, with each node along a line
SECTORS, NEAR_NODES = 8, 5
LINE = (
    *("is_open", "length", "visits", "staleness", "most_staleness", "swamp", "earlier"),
    *("walls", "tokens", "frontier", "side_walls", "side_tokens"),
)
ALONG = layout_of(dict.fromkeys(LINE, Field(""))).starts()
MAPPED = {
    "clock": Field("The share of the game's time that is left."),
    "urgency": Field("2 exp(−the seconds left / 10), and the same over 30.", (2,), high=2),
    "reports": Field("Whether it has reported a token, and how many, squashed.", (2,), high=2),
    "is_home": Field("2 on the start tile's centre.", high=2),
    "home": Field("The way to the start as the crow flies: ahead and right.", (2,), -2, 2),
    "home_distance": Field("Its length, squashed.", high=2),
    "turn": Field("1 after a turn to the left, and −1 after one to the right.", low=-1),
    "news": Field("How much is left to look at, and how many tokens, squashed.", (2,), high=2),
    "lines": Field(
        "Along the straight lines ahead, right, back and left, as far as a wall: whether it is "
        "open; its length; the next node's visits; how long ago that node, and any, was visited; "
        "a swamp; how much earlier than here a node was first visited; and unchecked walls, "
        "tokens and unviewed nodes on it, and walls and tokens in its side turnings.",
        (4, len(LINE)),
        high=2,
    ),
    "blocked": Field("The nodes round it on which the robot does not fit.", (5, 5)),
    "quarters": Field("The quarter tiles round it: an unchecked wall, and a token.", (4, 4, 2)),
    "sectors": Field(
        "For each eighth of a turn: what is left to look at nearby and far off, and the tokens.",
        (SECTORS, 3),
        high=2,
    ),
    "has_token": Field("2 if a token is in one of the four quarters that it touches.", high=2),
}
KIND = Field("That token's type, as 2 among 0s.", (KINDS,), high=2)
LOOK = Field(
    "A thumbnail of that token. Each of three rows has five pixels' red, and how red and how "
    "yellow it is. Last comes how wide it was in the image.",
    (LOOK_VALUES,),
    high=2,
)
TO = layout_of(MAPPED | {"token": KIND}).starts()

#: For a node and its quarter, by their slot with the robot in the middle: the sector from north,
#: the distance in nodes, and the weight of what is to be looked at there.
_SOUTH, _EAST = np.indices((SIDE, SIDE))[:, None] - KEPT + np.array([0, 0.5])[:, None, None]
SECTOR = (np.rint(np.arctan2(_EAST, -_SOUTH) * SECTORS / math.tau) % SECTORS).astype(np.int8)
DISTANCE = np.hypot(_EAST, _SOUTH).astype(np.float32)
WEIGHT = 2 / np.maximum(DISTANCE, NEAR_NODES - 1)


def remembering_features(observation: str, rules: Array) -> dict[str, FeatureForm]:
    """The map is made of the nodes on which the robot stands, so it is only for the grid."""
    forms = {
        "raw": ("map", {"kind": KIND}, extract_map, remember_list),
        "images": ("signs", {"look": LOOK}, extract_signs, remember_images),
    }
    if observation not in forms or not rules["is_on_grid"]:
        return {}
    name, token, extract, remember = forms[observation]
    form = form_of(MAPPED | token, extract, rules)
    return {name: replace(form, remember=remember, memory=per_row(RollingMap))}


@kernel
def squashed(value: float, half: float) -> float:
    """From −2 to 2, and 1 at `half`."""
    return 2 * value / (abs(value) + half)


@kernel
def staleness(memory: RollingMap, node: Node) -> float:
    return squashed(memory.steps - node.last_visit, 40) * 0.75 if node.visits else 2.0


@kernel
def write_line(memory: RollingMap, direction: int, line: Array) -> None:
    """Sum up what lies along a straight line from the robot, as far as the first wall."""
    row, column, length, weight = memory.row, memory.column, 0, 1.0
    here = earliest = node_at(memory, row, column).first_visit
    walls = tokens = frontier = side_walls = side_tokens = stalest = swamp = 0.0
    while length < LONGEST_LINE:
        node = node_at(memory, *node_from(row, column, direction, 1, 0))
        if node.is_blocked:
            break
        row, column = node_from(row, column, direction, 1, 0)
        if not length:
            line[ALONG.visits] = squashed(node.visits, 2)
            line[ALONG.staleness] = staleness(memory, node)
        earliest = min(earliest, node.first_visit) if node.visits else earliest
        stalest = max(stalest, staleness(memory, node))
        swamp, frontier = swamp + weight * node.is_swamp, frontier + weight * is_frontier(node)
        for hand in (-1, 1):
            quarter = node_at(memory, *quarter_from(row, column, direction, 1, hand))
            walls += weight * has_unchecked_wall(quarter)
            tokens += weight * quarter.has_token
            beside = node_at(memory, *node_from(row, column, direction, 0, hand))
            if not beside.is_blocked:
                beyond = node_at(memory, *node_from(row, column, direction, 0, 2 * hand))
                frontier += weight * (is_frontier(beside) | is_frontier(beyond))
                for ahead, right in ((-1, 3), (1, 3), (-1, 5), (1, 5)):
                    at = quarter_from(row, column, direction, ahead, right * hand)
                    share = 0.0 if right == 5 and beyond.is_blocked else weight
                    side_walls += share * has_unchecked_wall(node_at(memory, *at))
                    side_tokens += share * node_at(memory, *at).has_token
        length, weight = length + 1, weight * FADE
        if not node.is_viewed:
            break
    line[ALONG.is_open], line[ALONG.length] = length > 0, length / 4
    line[ALONG.most_staleness], line[ALONG.swamp] = stalest, squashed(swamp, 1)
    line[ALONG.earlier], line[ALONG.walls] = squashed(here - earliest, 20), squashed(walls, 2)
    line[ALONG.tokens], line[ALONG.frontier] = squashed(tokens, 0.5), squashed(frontier, 1)
    line[ALONG.side_walls] = squashed(side_walls, 2)
    line[ALONG.side_tokens] = squashed(side_tokens, 0.5)


@kernel
def write_crops(memory: RollingMap, features: Array) -> None:
    row, column, facing = memory.row, memory.column, memory.facing
    for at in range(25):
        place = node_from(row, column, facing, 2 - at // 5, at % 5 - 2)
        features[TO.blocked + at] = node_at(memory, *place).is_blocked
    for at in range(16):
        place = quarter_from(row, column, facing, 3 - at // 4 * 2, at % 4 * 2 - 3)
        features[TO.quarters + 2 * at] = has_unchecked_wall(node_at(memory, *place))
        features[TO.quarters + 2 * at + 1] = node_at(memory, *place).has_token


@kernel
def write_sectors(memory: RollingMap, features: Array) -> None:
    """Pool the whole map by direction, through the walls. Nearer things weigh more."""
    sectors, tokens = features[TO.sectors : TO.has_token], 0
    for index in range(memory.news):
        row, column = memory.listed[index, 0], memory.listed[index, 1]
        node = memory.nodes[row, column]
        at = slot(row - memory.row + KEPT, column - memory.column + KEPT)
        pool(sectors, memory.facing, at, 0, is_frontier(node))
        pool(sectors, memory.facing, at, 1, has_unchecked_wall(node))
        if node.has_token:
            sector = (SECTOR[1, at[0], at[1]] - 2 * memory.facing) & (SECTORS - 1)
            sectors[3 * sector + 2] += 6 / (2 + DISTANCE[1, at[0], at[1]])
            tokens += 1
    for part in range(len(sectors)):
        sectors[part] = squashed(sectors[part], 1)
    features[TO.news], features[TO.news + 1] = squashed(memory.news, 16), squashed(tokens, 1)


@kernel
def pool(sectors: Array, facing: int, at: tuple[int, int], is_quarter: int, is_there: bool) -> None:
    place = is_quarter, at[0], at[1]
    sector = (SECTOR[place] - 2 * facing) & (SECTORS - 1)
    sectors[unsigned(3 * sector + (DISTANCE[place] >= NEAR_NODES))] += WEIGHT[place] * is_there


@kernel
def write_mapped(
    rules: Rules, memory: RollingMap, obs: Array, at: Places, features: Array, values: int
) -> None:
    for index in range(len(features)):
        features[index] = 0
    features[TO.clock], seconds = obs[at.clock], obs[at.clock] * rules.duration_s
    features[TO.urgency] = 2 * math.exp(-seconds / 10)
    features[TO.urgency + 1] = 2 * math.exp(-seconds / 30)
    features[TO.reports], features[TO.reports + 1] = memory.reports > 0, squashed(memory.reports, 8)
    down, across = neighbour(0, 0, memory.facing)
    features[TO.home] = squashed(-memory.row * down - memory.column * across, 3)
    features[TO.home + 1] = squashed(memory.column * down - memory.row * across, 3)
    steps = abs(memory.row) + abs(memory.column)
    features[TO.is_home], features[TO.home_distance] = 2 * (steps == 0), squashed(steps, 10)
    features[TO.turn] = (obs[at.wheels + 1] - obs[at.wheels]) / 2
    for turn in range(4):
        line = features[TO.lines + turn * len(LINE) :]
        write_line(memory, turned_right(memory.facing, turn), line)
    write_crops(memory, features)
    write_sectors(memory, features)
    quarter = slot(*token_beside(memory))
    if memory.nodes[quarter].has_token:
        features[TO.has_token], look = 2, memory.looks[quarter]
        for index in range(values):
            features[TO.token + index] = look[index] * (2 / 255)


@kernel
def extract_map(rules: Rules, memory: RollingMap, obs: Array, features: Array) -> None:
    write_mapped(rules, memory, obs, RAW_AT, features, KINDS)
    write_battery(rules, obs[len(obs) - 1], features)


@kernel
def extract_signs(rules: Rules, memory: RollingMap, obs: Array, features: Array) -> None:
    floats = floats_in(obs, rules.camera_height, rules.camera_width)
    write_mapped(rules, memory, floats, IMAGES_AT, features, LOOK_VALUES)
    write_battery(rules, floats[len(floats) - ALIGNMENT // FLOAT_BYTES], features)
