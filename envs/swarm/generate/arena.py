"""Turning the options and a stage into the arrays that kernels read."""

import math

import numpy as np

from ....errors import BotyardError
from ....stages.swarm.arena import CELL_MM, Arena
from ...core.records import Array, per_row, record, shared
from ..config import SwarmConfig
from ..geometry.bins import BLOCK
from ..state import MESSAGE_MM, Clock, Direction, Game, Robot, Role, Rules
from .placement import SQUARE_MM

MAX_ROBOTS_IN_ONE_BIN = 20


def squares_along(side: float) -> int:
    """Return how many starting squares fit along a side of the arena."""
    return int(side / SQUARE_MM)


def make_rules(config: SwarmConfig, stage: Arena | None) -> Array:
    """Make the `Rules` record that all tasks share. Refuse a floor too small for the robots."""
    width, height = config.width, config.height
    if stage is not None:
        width, height = stage.columns * CELL_MM, stage.rows * CELL_MM
    room = squares_along(width) * squares_along(height)
    if config.robots > room:
        raise BotyardError(
            f"robots={config.robots} is too many for the floor: each starts on a {SQUARE_MM} mm "
            f"square of its own, and {width:g} × {height:g} mm has room for {room}"
        )
    bin_side = _bin_side(config.robots, width, height)
    return record(
        Rules,
        width=width,
        height=height,
        bins_per_mm=1 / bin_side,
        bin_rows=math.ceil(height / bin_side),
        bin_columns=math.ceil(width / bin_side),
        has_inner_walls=stage is not None and bool(stage.vertical or stage.horizontal),
        sensor_noise=config.sensor_noise,
        message_loss=config.message_loss,
        wheel_slip=config.wheel_slip,
        senses_contact=config.senses_contact,
        beamer_can_communicate=config.beamer_can_communicate,
    )


def _bin_side(robots: int, width: float, height: float) -> float:
    """Choose bins that hold about one robot each, or a single bin for a small swarm."""
    if robots <= MAX_ROBOTS_IN_ONE_BIN:
        return max(width, height)
    return max(math.sqrt(width * height / robots), MESSAGE_MM)


def require_leaders(config: SwarmConfig, rules: Array) -> None:
    """Refuse a street task with no leader, or with more than fit along the border."""
    leaders = config.roles().count(Role.LEADER)
    room = 2 * (squares_along(float(rules["width"])) + squares_along(float(rules["height"]))) - 4
    if not 1 <= leaders <= room:
        raise BotyardError(
            f"register_behaviors={config.register_behaviors!r} gives {leaders} leaders, but a "
            f"street in this arena needs from 1 to {room}; '000101' is a scout and a leader"
        )


def blueprint(config: SwarmConfig, stage: Arena | None, rules: Array) -> Game:
    """Declare the state that every task has."""
    rows, columns = (math.ceil(rules[side] / CELL_MM) for side in ("height", "width"))
    corners = np.zeros((rows + 1, columns + 1), np.uint8)
    squares = (squares_along(float(rules[side])) for side in ("height", "width"))
    if stage is not None:
        _add_walls(corners, stage, config.rotate)
    return Game(
        rules=shared(rules),
        corners=shared(corners),
        roles=shared(np.array(config.roles(), np.uint8)),
        clock=per_row(Clock),
        robots=per_row(Robot, config.robots),
        sorted_seats=per_row(np.int32, config.robots),
        sorted_xs=per_row(float, config.robots + BLOCK),  # a block may run past the last robot
        sorted_ys=per_row(float, config.robots + BLOCK),
        bin_starts=per_row(np.int32, int(rules["bin_rows"] * rules["bin_columns"]) + 1),
        is_square_taken=per_row(bool, *squares),
        nearby=per_row(np.int32, config.robots),
    )


def _add_walls(corners: Array, stage: Arena, is_rotated: bool) -> None:
    """Mark a stage's walls at the corners where they end.

    A file counts rows from the top and the arena from the bottom. So showing a stage as typed
    flips its rows, and turning it by 180° flips its columns instead.
    """
    vertical = np.zeros((stage.rows, stage.columns + 1), np.uint8)
    horizontal = np.zeros((stage.rows + 1, stage.columns), np.uint8)
    for row, column in stage.vertical:
        vertical[row, column + 1] = 1
    for row, column in stage.horizontal:
        horizontal[row + 1, column] = 1
    vertical, horizontal = (
        np.flip(walls, axis=int(is_rotated)) for walls in (vertical, horizontal)
    )
    corners[:-1] |= vertical * Direction.UP.value
    corners[1:] |= vertical * Direction.DOWN.value
    corners[:, :-1] |= horizontal * Direction.RIGHT.value
    corners[:, 1:] |= horizontal * Direction.LEFT.value
