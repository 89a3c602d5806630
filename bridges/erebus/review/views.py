"""When each token was in the view of one of a robot's cameras."""

import math
from typing import TypedDict

import numpy as np

from ....envs.maze.state import TOKEN_M
from ..devices.imaging import Camera
from ..devices.robot import Robot
from ..ray_caster import LENS, NEAREST_VIEW


class View(TypedDict):
    #: On the game's clock, when it first came into view, and when it was nearest.
    first_seconds: float
    nearest_seconds: float
    #: The camera that it was then nearest to, and how near in metres.
    camera: str
    distance: float


class Views:
    """Follows a game. A camera counts whether or not it is enabled, and a colour sensor never."""

    def __init__(self, robot: Robot) -> None:
        self._game = robot.game
        self._cameras = [d for d in robot.devices if isinstance(d, Camera) and not d.part.has_lamp]
        self._fovs: list[float] = []
        self._lenses = np.zeros(len(self._cameras), LENS)
        self._nearest = np.zeros(int(self._game.match.game.level.tokens), NEAREST_VIEW)
        self._nearest["distance"] = math.inf
        self._first_seconds: dict[int, float] = {}

    def update(self) -> dict[int, View]:
        """Return the views that this step has changed, by the token's index."""
        if (fovs := [camera.fov for camera in self._cameras]) != self._fovs:
            self._fovs = fovs
            self._aim()
        game, views = self._game, {}
        if game.ray_caster.find_nearer_views(game.history[-1].pose, self._lenses, self._nearest):
            now = round(game.seconds, 3)
            for index in np.flatnonzero(self._nearest["is_new"]).tolist():
                distance, camera, _ = self._nearest[index].tolist()
                views[index] = View(
                    first_seconds=self._first_seconds.setdefault(index, now),
                    nearest_seconds=now,
                    camera=self._cameras[camera].name,
                    distance=round(distance, 3),
                )
        return views

    def _aim(self) -> None:
        for index, camera in enumerate(self._cameras):
            wide = math.tan(camera.fov / 2)
            pitch, tall = 2 * wide / camera.width, wide * camera.height / camera.width
            self._lenses[index] = camera.part.place, camera.part.axes.T, wide, tall, TOKEN_M / pitch
