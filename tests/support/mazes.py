"""Drawn mazes, and a robot in them that tests can put anywhere."""

import math
import struct
from pathlib import Path

import gymnasium as gym
import pytest

from botyard.bridges.erebus.match import Match
from botyard.stages import parse_maze

DATA = Path(__file__).resolve().parents[3] / "shared" / "data" / "erebus"
needs_data = pytest.mark.skipif(not DATA.is_dir(), reason="the Erebus worlds are not here")
SECOND = 63  # ticks, after which a report comes in the 64th
YAWS = {"north": 0.0, "west": math.pi / 2, "south": math.pi, "east": -math.pi / 2}


def put(state, x, z, yaw):
    """Move the robot of a batch's first row."""
    robot, yaw = state.robot, YAWS.get(yaw, yaw)
    robot["x"][0], robot["z"][0], robot["slack"][0] = x, z, 0
    robot["ahead_x"][0], robot["ahead_z"][0] = -math.sin(yaw), -math.cos(yaw)


class Play(Match):
    """A match on a drawing."""

    def __init__(self, drawing, **rules):
        self.maze = parse_maze(drawing) if isinstance(drawing, str) else drawing
        super().__init__(self.maze, **rules)

    score = property(lambda self: self.metrics()["score"])
    place = property(lambda self: (self.game.robot.x, self.game.robot.z))
    ahead = property(lambda self: (self.game.robot.ahead_x, self.game.robot.ahead_z))

    def go(self, row, column, yaw="north"):
        """Be at a place, in tiles, for one tick."""
        put(self.state, *self.maze.centre(row, column), yaw)
        self.advance()

    def say(self, packet):
        self.send(packet)
        self.advance()

    def report(self, letter, place=None, wait=SECOND):
        x, z = place or self.place
        self.advance(wait)
        self.say(struct.pack("i i c", round(x * 100), round(z * 100), letter.encode()))


def task(env_id, drawing=None, seed=0, **options):
    """An env just after its reset, and its observation by fields."""
    if drawing is not None:
        options["stage"] = parse_maze(drawing) if isinstance(drawing, str) else drawing
    env = gym.make(f"botyard/{env_id}", **options).unwrapped
    return env, env.layout.unpack(env.reset(seed=seed)[0])


def encode_map(rows):
    """The packet that sends a map: its shape, and then its cells with commas between."""
    text = ",".join(str(cell) for row in rows for cell in row)
    return struct.pack("<ii", len(rows), len(rows[0])) + text.encode()
