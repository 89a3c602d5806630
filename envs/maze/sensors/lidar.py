"""The level rays of the tasks' robot: a lidar at its centre, and its distance sensors.

Following each ray from tile to tile would spend most of its time on mispredicted branches. So the
shapes that might be visible are listed whenever the robot enters a tile, and every ray is then
tried against each of them with vector instructions.
"""

import numpy as np

from ...core.jit import kernel
from ...core.records import Array, Table
from ..geometry.shapes import (
    NEVER,
    ZERO,
    along_axis,
    cross_box,
    cross_circle,
    least,
    meet_curve,
    most,
    not_zero,
)
from ..rules.motion import turned_left
from ..state import (
    DISTANCE_SENSORS,
    HALF_WALL_M,
    PACKET_RAYS,
    Float32,
    Mounts,
    Outline,
    RayPacket,
    Robot,
    Senses,
    ShapeKind,
)
from .rays import SETBACK_M
from .rig import SENSOR_DIRECTIONS, SENSOR_PLACES

#: The distance sensors' rays end the last rays.
FIRST_SENSOR = PACKET_RAYS - DISTANCE_SENSORS
ONE = np.float32(1)


def mounts(beams: int) -> Array:
    """Beam i points i / beams of a turn to the left."""
    table = np.zeros(-(-(beams + DISTANCE_SENSORS) // PACKET_RAYS), Mounts.dtype)
    angles = np.arange(len(table) * PACKET_RAYS).reshape(-1, PACKET_RAYS) * (2 * np.pi / beams)
    table["ahead"], table["left"] = np.cos(angles), np.sin(angles)
    sensors = np.hstack([SENSOR_PLACES - SENSOR_DIRECTIONS * SETBACK_M, SENSOR_DIRECTIONS])
    for name, values in zip(("from_ahead", "from_left", "ahead", "left"), sensors.T):
        table[name][-1, FIRST_SENSOR:] = values
    return table


@kernel
def aim(rays: RayPacket, mounts: Mounts, robot: Robot, reach: float) -> None:
    ahead_x, ahead_z = np.float32(robot.ahead_x), np.float32(robot.ahead_z)
    for ray in range(PACKET_RAYS):
        x, z = turned_left(ahead_x, ahead_z, mounts.from_ahead[ray], mounts.from_left[ray])
        dx, dz = turned_left(ahead_x, ahead_z, mounts.ahead[ray], mounts.left[ray])
        dx, dz = not_zero(dx), not_zero(dz)
        rays.x[ray], rays.z[ray], rays.dx[ray], rays.dz[ray] = x, z, dx, dz
        rays.per_dx[ray], rays.per_dz[ray], rays.distance[ray] = ONE / dx, ONE / dz, reach


@kernel
def scan(
    rays: RayPacket, robot: Robot, senses: Senses, outlines: Table[Outline], reach: float
) -> None:
    """Stop the rays at some shapes. Nothing beyond `reach` of the robot's centre matters."""
    moved_x, moved_z = np.float32(robot.x - senses.listed_x), np.float32(robot.z - senses.listed_z)
    for shape in outlines:
        x, z = shape.x - moved_x, shape.z - moved_z
        half_x, half_z = shape.half_width, shape.half_depth
        if shape.kind == ShapeKind.WALL:
            gap_x, gap_z = most(abs(x) - half_x, ZERO), most(abs(z) - half_z, ZERO)
            if gap_x * gap_x + gap_z * gap_z < reach * reach:
                scan_wall(rays, x, z, half_x, half_z)
        elif shape.kind == ShapeKind.DISC:
            scan_disc(rays, x, z, half_x)
        elif shape.kind == ShapeKind.CURVE:
            scan_curve(rays, x, z, half_x, shape)
        else:
            scan_box(rays, x, z, half_x, half_z, shape)


@kernel
def shorten(rays: RayPacket, ray: int, enters: Float32, leaves: Float32) -> None:
    """The `abs` changes nothing, but without it LLVM picks a masked store, which is slow."""
    enters = most(enters, ZERO)
    rays.distance[ray] = abs(least(enters if enters <= leaves else NEVER, rays.distance[ray]))


@kernel
def scan_wall(rays: RayPacket, x: Float32, z: Float32, half_x: Float32, half_z: Float32) -> None:
    for ray in range(PACKET_RAYS):
        to_x, to_z, per_dx, per_dz = x - rays.x[ray], z - rays.z[ray], rays.per_dx, rays.per_dz
        enters, leaves = cross_box(to_x, to_z, half_x, half_z, per_dx[ray], per_dz[ray])
        shorten(rays, ray, enters, leaves)


@kernel
def scan_box(
    rays: RayPacket, x: Float32, z: Float32, half_x: Float32, half_z: Float32, shape: Outline
) -> None:
    axis_x, axis_z = shape.axis_x, shape.axis_z
    for ray in range(PACKET_RAYS):
        to_x, to_z = along_axis(x - rays.x[ray], z - rays.z[ray], axis_x, axis_z)
        dx, dz = along_axis(rays.dx[ray], rays.dz[ray], axis_x, axis_z)
        per_dx, per_dz = ONE / not_zero(dx), ONE / not_zero(dz)
        enters, leaves = cross_box(to_x, to_z, half_x, half_z, per_dx, per_dz)
        shorten(rays, ray, enters, leaves)


@kernel
def scan_disc(rays: RayPacket, x: Float32, z: Float32, radius: Float32) -> None:
    for ray in range(PACKET_RAYS):
        to_x, to_z = x - rays.x[ray], z - rays.z[ray]
        enters, leaves = cross_circle(to_x, to_z, radius, rays.dx[ray], rays.dz[ray])
        shorten(rays, ray, enters, leaves)


@kernel
def scan_curve(rays: RayPacket, x: Float32, z: Float32, radius: Float32, shape: Outline) -> None:
    inner, outer = radius - np.float32(HALF_WALL_M), radius + np.float32(HALF_WALL_M)
    sign_x, sign_z = shape.axis_x, shape.axis_z
    for ray in range(PACKET_RAYS):
        to_x, to_z, dx, dz = x - rays.x[ray], z - rays.z[ray], rays.dx[ray], rays.dz[ray]
        shorten(rays, ray, meet_curve(to_x, to_z, inner, outer, sign_x, sign_z, dx, dz), ONE)
