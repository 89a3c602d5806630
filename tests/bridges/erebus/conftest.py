import json
import math

import pytest

from botyard.bridges.erebus.devices import robot as devices
from botyard.bridges.erebus.game import Game
from botyard.bridges.erebus.python.controller import Robot, link
from botyard.bridges.erebus.robots import default_robot, read_robot
from botyard.stages import parse_maze


@pytest.fixture
def build(tmp_path):
    """A robot file from (kind, name, (x, y, z), (rx, ry, rz, a)), with a pair of wheels or not."""

    def build(*components, wheels=True, rules=None):
        axle = (0, -1, 0, 1.57)
        pair = [("Wheel", "right", (260, 15, 0), axle), ("Wheel", "left", (-260, 15, 0), axle)]
        saved = {}
        for kind, name, place, turn, *extra in [*pair * wheels, *components]:
            numbers = dict(zip(["x", "y", "z", "rx", "ry", "rz", "a"], [*place, *turn]))
            saved[name] = {"name": kind, "customName": name, **numbers, **dict(*extra)}
        (tmp_path / "robot.json").write_text(json.dumps(saved))
        return read_robot(tmp_path / "robot.json", rules)

    return build


@pytest.fixture
def start():
    """A robot in this process. `yaw` turns it on its start tile, to the left from north."""

    def start(drawing, design=None, yaw=None, rules=None, kind=Robot, seed=0):
        game = Game(parse_maze(drawing), design or default_robot(), rules, seed=seed)
        if yaw is not None:
            body = game.match.game.robot
            body.ahead_x, body.ahead_z = -math.sin(yaw), -math.cos(yaw)
        link.connect(link.DirectLink(devices.Robot(game).by_tag))
        robot = kind()
        robot.game = game
        return robot

    return start
