"""Moving robots by hand during an episode, as an experimenter would."""

import numbers
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ...errors import BotyardError, brief, unknown, whole_number
from ..core.engine.batch import batch_in
from .geometry.bins import sort_into_bins
from .geometry.shapes import count_walls_near, length, offset_to_wall, wall_near
from .rules.motion import face
from .state import DIAMETER_MM, RADIUS_MM, Game
from .world import SwarmWorld

__all__ = ["carry"]


def carry(env: Any, poses: Mapping[str, Sequence[float]], row: int = 0) -> None:
    """Pick robots up and set them down elsewhere, all at once.

    They sense their new places in the next step. A pose that is outside the arena, or overlaps a
    wall or a robot, is refused, and then no robot moves.

    Args:
        env: A swarm env or batch, of any API, wrapped or not.
        poses: Maps an agent's name to (x in mm, y in mm, heading in degrees).
        row: Which env of a batch.
    """
    batch = batch_in(env, SwarmWorld, "swarm")
    if not isinstance(poses, Mapping):
        raise BotyardError(f"poses must map agents to (x, y, heading), not {brief(poses)}")
    seats = {name: seat for seat, name in enumerate(batch.world.agent_names())}
    with batch.editing(whole_number("row", row, 0, batch.num_envs - 1)) as game:
        _set_down(game, seats, poses)


def _set_down(game: Any, seats: Mapping[str, int], poses: Mapping[str, Sequence[float]]) -> None:
    places = np.stack([game.robots.x, game.robots.y], axis=1)
    for name, pose in poses.items():
        if name not in seats:
            raise unknown("agent", name, seats)
        places[seats[name]] = _checked_place(game, name, pose)
    for name in poses:
        distances = np.hypot(*(places - places[seats[name]]).T)
        distances[seats[name]] = np.inf
        if distances.min() < DIAMETER_MM:
            raise BotyardError(f"{name} would overlap {list(seats)[distances.argmin()]}")
    game.robots.x, game.robots.y = places.T
    game.robots.clearance = 0.0  # their last readings are stale, so `drive` must check each move
    for name, pose in poses.items():
        face(game.robots[seats[name]], float(pose[2]))
    sort_into_bins(game)


def _checked_place(game: Game, name: str, pose: Any) -> tuple[float, float]:
    is_triple = isinstance(pose, Sequence | np.ndarray) and len(pose) == 3
    if not is_triple or not all(isinstance(n, numbers.Real) and abs(float(n)) < 1e9 for n in pose):
        raise BotyardError(f"the pose of {name} must be (x, y, heading), not {brief(pose)}")
    x, y, rules = float(pose[0]), float(pose[1]), game.rules
    if not (0 <= x <= rules.width and 0 <= y <= rules.height):
        raise BotyardError(
            f"{name} at ({x:g}, {y:g}) would be outside the arena, "
            f"which is {rules.width:g} × {rules.height:g} mm"
        )
    for which in range(count_walls_near(game.rules)):
        if length(*offset_to_wall(wall_near(rules, game.corners, x, y, which), x, y)) < RADIUS_MM:
            raise BotyardError(f"{name} at ({x:g}, {y:g}) would overlap a wall")
    return x, y
