"""Rays and cameras, put anywhere in a match's maze."""

import numpy as np

from botyard.envs.core.jit import bind, kernel, row_of
from botyard.envs.maze.sensors.camera import Camera, photograph
from botyard.envs.maze.sensors.rays import Ray, cast
from botyard.envs.maze.sensors.signs import infrared, laser_range, signs_of
from botyard.envs.maze.state import Scenery


@kernel
def cast_all(_, state, rays, results):
    game = row_of(state, 0)
    scenery = Scenery(game.rules, game.tiles, game.shapes, game.bins)
    for index in range(len(rays)):
        part = rays[index]
        ray = Ray(part[0], part[1], part[2], part[3], part[4], part[5])
        results[index, 0] = laser_range(scenery, signs_of(game), ray, 5.0)
        results[index, 1] = cast(scenery, ray, 5.0).surface
        results[index, 2] = infrared(scenery, signs_of(game), ray)


@kernel
def take_picture(_, state, camera, image):
    game = row_of(state, 0)
    scenery = Scenery(game.rules, game.tiles, game.shapes, game.bins)
    photograph(scenery, signs_of(game), camera, image, 1.0)


def cast_rays(play, rays):
    results = np.zeros((len(rays), 3))
    bind(cast_all, None, play.state, np.ascontiguousarray(rays, float), results)()
    return results.T


def picture(play, origin, forward, up, size=(40, 64), view=1.0, lamp=0.0):
    vectors = (tuple(map(float, v)) for v in (origin, forward, np.cross(up, forward), up))
    image = np.zeros((*size, 3), np.uint8)
    bind(take_picture, None, play.state, Camera(*vectors, view, lamp), image)()
    return image
