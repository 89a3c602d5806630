"""Brute force over a maze's plain data, sharing nothing with the kernels, and checks by it."""

import math

import gymnasium as gym
import numpy as np

from botyard.envs.maze.generate.export import answer_matrix
from botyard.stages.maze import Floor, Shape, dump_wbt, parse_wbt

RADIUS, HALF_WALL, NODE = 0.037, 0.005, 0.06
# A side of a square from (0, 0) to (1, 1), by its bit, and a rounded corner, by its number.
SIDES = {1: (0, 1), 2: (1, 1 + 1j), 4: (1j, 1 + 1j), 8: (0, 1j)}
CORNERS = {1: 1, 2: 1 + 1j, 3: 1j, 4: 0}
# Right and back in millimetres, and degrees clockwise.
SENSORS = np.array(
    [
        *((9.4, -37, 14), (25, -25.5, 44), (35, -10.4, 89), (25.4, 28.3, 149)),
        *((-25, 29, -151), (-35, -9.4, -91), (-25, -24.8, -46), (-10.6, -37, -16)),
    ]
)


class Outlines:
    """Every face, as a line or an arc. A point is the complex number x + z i."""

    def __init__(self, maze):
        self.maze, lines, arcs = maze, [], []

        def polygon(corners, height=0.06, red=0.2):
            lines.extend((a, b, height, red) for a, b in zip(corners, np.roll(corners, -1)))

        def box(centre, half_width, half_depth, axis=1, *surface):
            corners = (
                np.array([1, 1, -1, -1]) * half_width + np.array([1j, -1j, -1j, 1j]) * half_depth
            )
            polygon(centre + corners * axis, *surface)

        def walls(origin, size, sides):
            for start, end in (SIDES[bit] for bit in SIDES if sides & bit):
                middle = origin + size * (start + end) / 2
                box(middle, size / 2 + HALF_WALL, HALF_WALL, end - start)

        for tile in maze.tiles:
            origin = complex(*maze.centre(tile.row, tile.column)) - NODE * (1 + 1j)
            walls(origin, 2 * NODE, tile.walls)
            for offset, sides, curve in zip((0, 1, 1j, 1 + 1j), tile.quarter_walls, tile.curves):
                walls(origin + NODE * offset, NODE, sides)
                if curve:
                    centre = origin + NODE * (offset + 1 + 1j - CORNERS[curve])
                    signs = complex(2 * CORNERS[curve] - 1 - 1j)
                    arcs += [(centre, NODE + gap, signs, 0.06, 0.2) for gap in (-0.005, 0.005)]
                    for end in (signs.real, signs.imag * 1j):
                        box(centre + NODE * end, HALF_WALL, HALF_WALL)
        for thing in maze.obstacles:
            centre, size = complex(thing.x, thing.z), (thing.width / 2, thing.depth / 2)
            if thing.shape == Shape.BOX:
                box(centre, *size, np.exp(-1j * thing.yaw), thing.height, 0.45)
            else:
                arcs.append((centre, size[0], 0, thing.height, 0.45))
        for wall in maze.free_walls:
            polygon([complex(*corner) for corner in wall.outline], wall.height)
        self.lines = np.array([line for line in lines if line[0] != line[1]]).reshape(-1, 4).T
        self.arcs = np.array(arcs, complex).reshape(-1, 5).T

    def cast(self, origin, direction, height=0.04, slope=0.0):
        """For each ray, how far over the floor the first face is, and its red level."""
        origin, direction, slope = (np.reshape(v, (-1, 1)) for v in (origin, direction, slope))
        start, end, top, red = self.lines
        a, b = (start - origin) / direction, (end - origin) / direction
        with np.errstate(all="ignore"):
            runs = [np.where(a.imag * b.imag <= 0, (a + (b - a) * a.imag / (a - b).imag).real, -1)]
            centre, radius, signs, arc_top, arc_red = self.arcs
            local = (centre - origin) / direction
            for root in (-1, 1):
                run = local.real + root * np.sqrt(radius.real**2 - local.imag**2)
                runs.append(np.where(_is_within(origin + run * direction - centre, signs), run, -1))
            runs = np.hstack(runs)
            is_met = (runs >= 0) & (
                height + runs * slope <= np.hstack([top, arc_top, arc_top]).real
            )
        runs = np.where(is_met, runs, np.inf)
        return runs.min(axis=1), np.hstack([red, arc_red, arc_red]).real[runs.argmin(axis=1)]

    def clearance(self, points):
        """From each point to the nearest face."""
        points, (start, end, *_) = np.reshape(points, (-1, 1)), self.lines
        along = np.clip(((points - start) / (end - start)).real, 0, 1)
        centre, radius, signs, *_ = self.arcs
        to_arcs = np.where(
            _is_within(points - centre, signs), abs(abs(points - centre) - radius), 9
        )
        return np.hstack([abs(start + along * (end - start) - points), to_arcs]).min(axis=1)

    def reachable(self):
        """The points, half a tile apart, that the robot can drive to while keeping off holes."""
        maze = self.maze
        start = complex(*maze.centre(maze.start.row, maze.start.column))
        holes = [
            complex(*maze.centre(t.row, t.column)) for t in maze.tiles if t.floor == Floor.HOLE
        ]
        seen, frontier = {0j}, np.array([0j])
        while len(frontier):
            steps = np.tile([1, -1, 1j, -1j], len(frontier))
            ends = frontier.repeat(4) + steps
            steps, ends = (values[[end not in seen for end in ends]] for values in (steps, ends))
            path = start + NODE * (ends[:, None] - steps[:, None] * np.array([0, 0.25, 0.5, 0.75]))
            is_open = (self.clearance(path).reshape(-1, 4) >= RADIUS).all(axis=1)
            for hole in holes:
                is_open &= (
                    np.maximum(*abs(np.array([(path[:, 0] - hole).real, (path[:, 0] - hole).imag])))
                    > 0.061
                )
            frontier = np.unique(ends[is_open])
            seen.update(frontier)
            assert len(seen) < (2 * maze.rows + 1) * (2 * maze.columns + 1), (
                "the maze is not closed"
            )
        return start + NODE * np.array([*seen])


def _is_within(offset, signs):
    return (offset.real * signs.real >= 0) & (offset.imag * signs.imag >= 0)


def unreachable(maze):
    """The tokens that no reachable place could both see and report, and the checkpoints cut off."""
    outlines, faults = Outlines(maze), []
    places = outlines.reachable()
    for token in maze.tokens:
        at, facing = complex(token.x, token.z), -1j * np.exp(-1j * token.yaw)
        near = places[(abs(places - at) < 0.09 - 0.0071) & (((places - at) / facing).real > 0)]
        runs, _ = outlines.cast(near, (at - near) / abs(at - near))
        if not (abs(runs - abs(at - near)) < 1e-3).any():  # so it is also on a face
            faults.append(token)
    for tile in maze.tiles:
        centre = complex(*maze.centre(tile.row, tile.column))
        if tile.floor == Floor.CHECKPOINT and abs(places - centre).min() > 1e-6:
            faults.append(tile)
    return faults


def survives_wbt(maze):
    return answer_matrix(parse_wbt(dump_wbt(maze), "again.wbt")) == answer_matrix(maze)


def wander(maze, steps, seed, **options):
    """Barge about. Return the least clearance, the longest step and the rays' errors."""
    env = gym.make("botyard/Maze-v0", stage=maze, duration_s=86_400, **options).unwrapped
    outlines, rng, robot = (
        Outlines(maze),
        np.random.default_rng(seed),
        env.batch.simulation.state.robot,
    )
    env.reset(seed=0)
    beams, reach = env.batch.world.config.lidar_beams, env.batch.world.config.lidar_range
    places, strides, errors = [complex(*robot[["x", "z"]][0].item())], [], []
    for step in range(steps):
        if step % 12 == 0:
            action = [*rng.choice([0, 3, 6, 7, 8, 8, 8], 2), 0]
        seen = env.layout.unpack(env.step(action)[0])
        place = complex(*robot[["x", "z"]][0].item())
        strides.append(0 if seen["restarted"] else abs(place - places[-1]))
        places.append(place)
        if step % 6 == 5:
            ahead = complex(*robot[["ahead_x", "ahead_z"]][0].item())
            fan = ahead * np.exp(-2j * math.pi * np.arange(beams) / beams)
            errors.append(
                _error(outlines, place, fan, seen["lidar"], lambda run, _: np.minimum(run, reach))
            )
            aims = ahead * np.exp(1j * np.radians(SENSORS[:, 2]))
            # A sensor may poke into a wall, so its ray is cast from inside the robot.
            mounts = place + ahead * (1j * SENSORS[:, 0] - SENSORS[:, 1]) / 1000 - aims * 0.002
            errors.append(_error(outlines, mounts, aims, seen["distance"], _reading))
    return outlines.clearance(places).min(), max(strides), np.hstack(errors)


def _reading(run, red):
    return np.clip((run - 0.002) / (0.2 + 0.8 * red), 0, 0.8)


def _error(outlines, origins, directions, found, convert):
    """A ray that grazes something may go either way, so it may match one a hair to either side."""
    sides = [
        convert(*outlines.cast(origins + directions * hair, directions))
        for hair in (-5e-7j, 0, 5e-7j)
    ]
    return np.maximum(np.maximum(np.min(sides, axis=0) - found, found - np.max(sides, axis=0)), 0)
