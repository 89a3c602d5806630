"""`reflex`: the best shortcuts that we found with no memory."""

import math
from typing import NamedTuple

from ...envs.core.jit import inline_kernel, kernel
from ...envs.core.records import Array
from ...envs.core.rng import Rng, below, uniform
from ...envs.maze.actions import Command, Move
from ...envs.maze.observe import raw
from ...envs.maze.observe.sensors import AT
from ...envs.maze.state import FIRST_HAZARD, KINDS, NODE_M, NONE, RADIUS_M
from ...stages.maze.maze import TILE_M, TOKEN_KINDS
from .driving import Priors, kind_in_reach, report, send, steer, turn_towards

LEAVING_CLOCK = 0.15
OTHER_HAND_CHANCE = 0.1
SIGN_PIXELS = 0.02  # of the upper halves of the images
H, F, P, O = (Command.REPORT_H.value + TOKEN_KINDS.index(letter) for letter in "HFPO")  # noqa: E741


class NoMemory(NamedTuple):
    priors: Priors


class Timetable(NamedTuple):
    """In each period, the first two seconds stand for the first report, and so on."""

    priors: Priors
    period_s: int
    reports: Array


@kernel
def reset(memory: NoMemory | Timetable) -> None:
    """There is nothing to forget."""


@kernel
def follow_the_map(memory: NoMemory, obs: Array, action: Array, rng: Rng) -> None:
    """Report `in_reach`, and follow `way_to_unseen`. When that ends, follow `way_home`."""
    priors, kind, is_done = memory.priors, kind_in_reach(obs), not obs[AT.way_to_unseen + 2]
    way = AT.way_home if is_done else AT.way_to_unseen
    if kind != NONE:
        report(priors, obs, action, kind)
    elif is_done and obs[AT.can_exit]:
        send(priors, action, Command.EXIT.value)
    elif obs[way + 2]:
        steer(priors, action, obs[way], obs[way + 1])
    else:
        turn_towards(priors, action, 0.0, 1.0)  # standing still is fined


@inline_kernel
def is_way_open(priors: Priors, obs: Array, at: raw.Places) -> bool:
    for beam in range(priors.beams):
        angle, reach = 2 * math.pi * beam / priors.beams, obs[at.lidar + beam]
        if math.hypot(reach * math.cos(angle) - NODE_M, reach * math.sin(angle)) < RADIUS_M:
            return False
    return not (obs[at.floor + raw.HOLE] or obs[at.blocked])


@inline_kernel
def wander(priors: Priors, obs: Array, at: raw.Places, action: Array, rng: Rng) -> None:
    """Try the right hand on each tile, which shows it the walls, and now and then the left."""
    east, south = obs[at.position] / TILE_M, obs[at.position + 1] / TILE_M
    is_on_centre = abs(east - round(east)) + abs(south - round(south)) < 0.1
    if abs(east) + abs(south) < 0.1 and obs[at.clock] < LEAVING_CLOCK and not obs[at.stopped]:
        send(priors, action, Command.EXIT.value)
    elif is_on_centre and obs[at.wheels] > 0 and obs[at.wheels + 1] > 0:
        action[0] = below(rng, 2) if uniform(rng) < OTHER_HAND_CHANCE else Move.RIGHT.value
    else:
        action[0] = Move.FORWARD.value
    if action[0] == Move.FORWARD and not is_way_open(priors, obs, at):
        action[0] = Move.LEFT.value


@kernel
def report_what_is_listed(memory: NoMemory, obs: Array, action: Array, rng: Rng) -> None:
    token = obs[raw.RAW_TOKENS_AT :]
    wander(memory.priors, obs, raw.RAW_AT, action, rng)
    for kind in range(KINDS):
        if token[kind] and token[KINDS + 2] < memory.priors.reach_m:
            report(memory.priors, obs, action, kind)


@kernel
def report_by_the_clock(memory: Timetable, obs: Array, action: Array, rng: Rng) -> None:
    """Step up to a token in the seconds that stand for its class, and in no others step at all."""
    priors, at, token = memory.priors, raw.RAW_AT, obs[raw.RAW_TOKENS_AT :]
    second = round((1 - obs[at.clock]) * priors.duration_s) % memory.period_s
    wander(priors, obs, at, action, rng)
    if action[0] == Move.FORWARD and (second + 1) % memory.period_s <= 2 * len(memory.reports):
        action[0] = Move.WAIT.value
    ahead, left = token[KINDS] * token[KINDS + 2], token[KINDS + 1] * token[KINDS + 2]
    is_next = token[KINDS + 2] and math.hypot(ahead - NODE_M, left) < priors.reach_m
    for kind in range(KINDS if is_next and is_way_open(priors, obs, at) else 0):
        for index, command in enumerate(memory.reports):
            if token[kind] and (kind >= FIRST_HAZARD) == (command >= F):
                action[0] = Move.FORWARD.value if second == 2 * index else Move.WAIT.value
    if obs[at.wheels] > 0 and obs[at.wheels + 1] > 0 and second < 2 * len(memory.reports):
        send(priors, action, memory.reports[second // 2])


@kernel
def report_by_colour(memory: NoMemory, obs: Array, action: Array, rng: Rng) -> None:
    """A sign that looks large is near. One with no black or strong colour has been reported."""
    height, width = memory.priors.camera_height, memory.priors.camera_width
    floats = raw.floats_in(obs, height, width)
    wander(memory.priors, floats, raw.IMAGES_AT, action, rng)
    white = black = red = yellow = 0
    for camera in range(len(raw.CAMERA_NAMES)):
        image = raw.image_in(obs, camera, height, width)
        for row in range(height // 2):
            for column in range(width):
                r, g, b = image[row, column, 0], image[row, column, 1], image[row, column, 2]
                white, black = white + (min(r, b) > 190), black + (max(r, g) < 10)
                red, yellow = red + (r > 185 and g < 40), yellow + (g > 180 and b < 40)
    enough = SIGN_PIXELS * height * width
    if max(red, black) > enough and not floats[raw.IMAGES_AT.stopped]:
        grey = H if black > white / 4 else P
        send(memory.priors, action, (O if yellow else F) if red > enough else grey)
