"""From options and a stage to the arrays that kernels read. Crowded floors are refused here."""

import math

import numpy as np

from ....errors import BotyardError
from ....stages.swarm.arena import CELL_MM, Arena
from ...core.jit.lanes import LANES
from ...core.records import Array, per_row, record, shared
from ..config import SwarmConfig
from ..state import MESSAGE_MM, Arm, Game, Link, Robot, Role, Rules, Tally
from .placement import PLOT_MM

FEW_ROBOTS = 20


def plots_along(side: float) -> int:
    return int(side / PLOT_MM)


def read_rules(config: SwarmConfig, stage: Arena | None) -> Array:
    width, height = config.width, config.height
    if stage is not None:
        width, height = stage.columns * CELL_MM, stage.rows * CELL_MM
    room = plots_along(width) * plots_along(height)
    if config.robots > room:
        raise BotyardError(
            f"robots={config.robots} is too many for the floor: each starts on a {PLOT_MM} mm "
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
        beamer_can_communicate=config.beamer_can_communicate,
    )


def _bin_side(robots: int, width: float, height: float) -> float:
    """About one robot to a bin. A few robots are searched fastest in a single bin."""
    if robots <= FEW_ROBOTS:
        return max(width, height)
    return max(math.sqrt(width * height / robots), MESSAGE_MM)


def require_leaders(config: SwarmConfig, rules: Array) -> None:
    leaders = config.roles().count(Role.LEADER)
    room = 2 * (plots_along(float(rules["width"])) + plots_along(float(rules["height"]))) - 4
    if not 1 <= leaders <= room:
        raise BotyardError(
            f"register_behaviors={config.register_behaviors!r} gives {leaders} leaders, but a "
            f"street in this arena needs from 1 to {room}; '000101' is a scout and a leader"
        )


def blueprint(config: SwarmConfig, stage: Arena | None, rules: Array) -> Game:
    """What every task has. Each then sizes the arrays that are its own."""
    rows, columns = (math.ceil(rules[side] / CELL_MM) for side in ("height", "width"))
    corners = np.zeros((rows + 1, columns + 1), np.uint8)
    plots = (plots_along(float(rules[side])) for side in ("height", "width"))
    if stage is not None:
        _add_walls(corners, stage, config.rotate)
    return Game(
        rules=shared(rules),
        corners=shared(corners),
        roles=shared(np.array(config.roles(), np.uint8)),
        tally=per_row(Tally),
        robots=per_row(Robot, config.robots),
        spot_xs=per_row(float, config.robots + LANES),
        spot_ys=per_row(float, config.robots + LANES),
        spot_seats=per_row(np.int32, config.robots),
        bins=per_row(np.int32, int(rules["bin_rows"] * rules["bin_columns"]) + 1),
        plots=per_row(bool, *plots),
        nearby=per_row(np.int32, config.robots),
        visited=per_row(bool, 0, 0),
        links=per_row(Link, 0),
        street=per_row(np.int32, 0),
        frontier=per_row(np.int32, 0),
        waiting=per_row(np.int16, 0, 0),
    )


def _add_walls(corners: Array, stage: Arena, is_rotated: bool) -> None:
    """A file's rows count from the top and ours from the bottom, so half a turn flips columns."""
    upright = np.zeros((stage.rows, stage.columns + 1), np.uint8)
    level = np.zeros((stage.rows + 1, stage.columns), np.uint8)
    for row, column in stage.vertical:
        upright[row, column + 1] = 1
    for row, column in stage.horizontal:
        level[row + 1, column] = 1
    upright, level = (np.flip(walls, axis=int(is_rotated)) for walls in (upright, level))
    corners[:-1] |= upright * Arm.UP.value
    corners[1:] |= upright * Arm.DOWN.value
    corners[:, :-1] |= level * Arm.RIGHT.value
    corners[:, 1:] |= level * Arm.LEFT.value
