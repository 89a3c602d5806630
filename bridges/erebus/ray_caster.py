"""The maze's rays and cameras, aimed from a device on the robot."""

import math
from typing import Any, NamedTuple

import numpy as np

from ...envs.core.jit import compile_for, inline_kernel, kernel, row_of, wrapper_kernel
from ...envs.core.records import Array
from ...envs.maze.rules.motion import turned_left
from ...envs.maze.sensors.camera import Camera, dot, photograph
from ...envs.maze.sensors.rays import Ray, first_shape
from ...envs.maze.sensors.signs import Signs, infrared, laser_range, signs_of, sunk
from ...envs.maze.state import NONE, Game, Scenery
from ...stages.maze.maze import WALL_HEIGHT_M
from .robots import Part, Vector

#: The robot's x, z and yaw.
Pose = tuple[float, float, float]
#: In radians. Files round their angles, so a mount this near to level is meant to be.
LEVEL_WITHIN = 0.005
#: A camera in the robot's axes: its place, and its ahead, left and up; the tangents of half its
#: view; and the distance at which a token is one pixel wide.
LENS = np.dtype(
    [("place", "f8", 3), ("axes", "f8", (3, 3)), ("wide", "f8"), ("tall", "f8"), ("reach", "f8")]
)
NEAREST_VIEW = np.dtype([("distance", "f8"), ("camera", "i4"), ("is_new", "?")], align=True)
#: A view of a token replaces the last if it is this much nearer.
NEARER_M = 0.005


@inline_kernel
def facing(vector: Any, cos: float, sin: float) -> Vector:
    """From the robot's axes to the world's."""
    x, z = turned_left(vector[0], vector[2], cos, sin)
    return x, vector[1], z


@inline_kernel
def standing(place: Vector, pose: Pose, cos: float, sin: float) -> Vector:
    x, y, z = facing(place, cos, sin)
    return pose[0] + x, y, pose[1] + z


class Sights(NamedTuple):
    """The part of the state that sensors see. Fewer arrays are quicker to pass."""

    rules: Any
    level: Any
    tiles: Any
    shapes: Any
    bins: Array
    tokens: Any
    sightings: Any
    pictures: Array


@wrapper_kernel
def seen(sights: Sights) -> tuple[Scenery, Signs]:
    game: Any = row_of(sights, 0)
    return Scenery(game.rules, game.tiles, game.shapes, game.bins), signs_of(game)


@kernel
def read_infrared(_: None, sights: Sights, pose: Pose, place: Vector, axes: Array) -> float:
    cos, sin = math.cos(pose[2]), math.sin(pose[2])
    x, y, z = standing(place, pose, cos, sin)
    dx, dy, dz = facing(axes[:, 0], cos, sin)
    scenery, signs = seen(sights)
    return infrared(scenery, signs, Ray(x, y, z, dx, dy, dz))


@kernel
def read_ranges(
    _: None, sights: Sights, pose: Pose, place: Vector, beams: Array, reach: float, out: Array
) -> None:
    scenery, signs = seen(sights)
    cos, sin = math.cos(pose[2]), math.sin(pose[2])
    x, y, z = standing(place, pose, cos, sin)
    for beam in range(len(beams)):
        dx, dy, dz = facing(beams[beam], cos, sin)
        out[beam] = laser_range(scenery, signs, Ray(x, y, z, dx, dy, dz), reach)


@kernel
def take_picture(
    _: None,
    sights: Sights,
    pose: Pose,
    place: Vector,
    axes: Array,
    fov: float,
    lamp: float,
    rgb: Array,
) -> None:
    cos, sin = math.cos(pose[2]), math.sin(pose[2])
    camera = Camera(
        standing(place, pose, cos, sin),
        facing(axes[:, 0], cos, sin),
        facing(axes[:, 1], cos, sin),
        facing(axes[:, 2], cos, sin),
        fov,
        lamp,
    )
    scenery, signs = seen(sights)
    photograph(scenery, signs, camera, rgb, 1.0)


@kernel
def note_views(_: None, sights: Sights, pose: Pose, lenses: Any, nearest: Any) -> bool:
    """Note each token whose centre a camera sees from nearer than before. Return if any is."""
    scenery, signs = seen(sights)
    cos, sin, has_news = math.cos(pose[2]), math.sin(pose[2]), False
    for index in range(len(nearest)):
        token, view = signs.tokens[index], nearest[index]
        within, view.is_new = view.distance - NEARER_M, False
        for camera in range(len(lenses)):
            lens = lenses[camera]
            x, y, z = standing(lens.place, pose, cos, sin)
            dx, dy, dz = token.x - x, WALL_HEIGHT_M / 2 - y, token.z - z
            distance = math.sqrt(dx * dx + dy * dy + dz * dz)
            is_facing = dx * token.facing_x + dz * token.facing_z < 0
            if not is_facing or distance > min(within, lens.reach):
                continue
            depth = dot(facing(lens.axes[0], cos, sin), dx, dy, dz)
            left = dot(facing(lens.axes[1], cos, sin), dx, dy, dz)
            up = dot(facing(lens.axes[2], cos, sin), dx, dy, dz)
            if abs(left) > depth * lens.wide or abs(up) > depth * lens.tall:
                continue
            ray = Ray(x, y, z, dx / distance, dy / distance, dz / distance)
            if first_shape(scenery, ray, distance - sunk(token, ray))[1] == NONE:
                view.distance, view.camera, view.is_new = distance, camera, True
                within, has_news = distance, True
    return has_news


def upright(axes: Array) -> tuple[Array, int]:
    """For a level camera: its axes if it stood upright, and the quarter turns that roll it.

    An upright camera is drawn by columns, which is several times quicker. Others stay as they are.
    """
    ahead, left, up = axes.T
    for turns in range(4):
        if up[1] > math.cos(LEVEL_WITHIN):
            x, _, z = ahead / math.hypot(ahead[0], ahead[2])
            return np.array([(x, z, 0), (0, 0, 1), (z, -x, 0)], float), turns
        left, up = -up, left
    return axes, 0


class RayCaster:
    """Takes the readings of the distance sensors, the lidar and the cameras.

    Everything is compiled at once, so that a controller's first reading is as quick as any.
    """

    def __init__(self, state: Game) -> None:
        self._sights = sights = Sights(*(getattr(state, name) for name in Sights._fields))
        self._mounts: dict[str, tuple[Array, int]] = {}
        zero, axes, rgb = (0.0, 0.0, 0.0), np.eye(3), np.zeros((2, 2, 4), np.uint8)[..., 2::-1]
        self._infrared = compile_for(read_infrared, None, (sights, zero, zero, axes))
        self._ranges = compile_for(read_ranges, None, (sights, zero, zero, axes, 1.0, axes[0]))
        self._picture = compile_for(take_picture, None, (sights, zero, zero, axes, 1.0, 0.0, rgb))
        lenses, nearest = np.zeros(0, LENS), np.zeros(0, NEAREST_VIEW)
        self._views = compile_for(note_views, None, (sights, zero, lenses, nearest))

    def find_nearer_views(self, pose: Pose, lenses: Array, nearest: Array) -> bool:
        """Update each token's `NEAREST_VIEW` through some `LENS`, and return whether any is new."""
        return self._views((self._sights, pose, lenses, nearest))

    def infrared(self, part: Part, pose: Pose) -> float:
        return self._infrared((self._sights, pose, part.place, part.axes))

    def ranges(self, part: Part, pose: Pose, beams: Array, reach: float) -> Array:
        """The range along each beam, a direction in the robot's axes; infinite past `reach`."""
        out, beams = np.empty(len(beams)), np.ascontiguousarray(beams)
        self._ranges((self._sights, pose, part.place, beams, reach, out))
        return out

    def picture(self, part: Part, pose: Pose, fov: float) -> Array:
        """A camera's image, by row, column, and blue, green, red and alpha."""
        image = np.full((part.height, part.width, 4), 255, np.uint8)
        if part.name not in self._mounts:
            self._mounts[part.name] = upright(part.axes)
        axes, turns = self._mounts[part.name]
        view = np.rot90(image, -turns) if turns else image
        if turns % 2:
            fov = 2 * math.atan(math.tan(fov / 2) * part.height / part.width)
        lamp = part.lamp_height or part.has_lamp * part.place[1]
        self._picture((self._sights, pose, part.place, axes, fov, lamp, view[..., 2::-1]))
        return image
