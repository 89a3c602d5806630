"""Drawn positions for the Wumpus tests."""

import numpy as np

import botyard
from botyard.envs.wumpus.state import Percept, Thing
from botyard.envs.wumpus.wheels.body import Command
from botyard.envs.wumpus.wheels.motion import point
from botyard.stages import parse_cave

PERFECT = {"motor_mismatch": 1, "pivot_drift": 0, "grip": 100, "sensor_noise": 0, "start_error": 0}


def cave(drawing):
    return parse_cave(drawing) if isinstance(drawing, str) else drawing


class Position:
    """A drawn cave, played through the turn-based API."""

    def __init__(self, drawing, env_id="Wumpus-v0", **options):
        stage = cave(drawing)
        self.env = botyard.aec_env(env_id, stage=stage, hunters=len(stage.hunters), **options)
        self.env.reset(seed=0)

    def step(self, *actions):
        """Play the next turns. Return what the last mover perceives, but for `yourTurn`."""
        for action in actions:
            while self.env.terminations[self.env.agent_selection]:
                self.env.step(None)
            agent = self.env.agent_selection
            self.env.step(action)
        return self.percepts(agent)

    def seen(self, agent="hunter_0"):
        return self.env.layout.unpack(self.env.observe(agent))

    def percepts(self, agent="hunter_0"):
        flags = np.flatnonzero(self.seen(agent)["percepts"])
        return {Percept(flag) for flag in flags} - {Percept.YOUR_TURN}

    def pose(self, agent="hunter_0"):
        seen = self.seen(agent)
        return int(seen["row"]), int(seen["col"]), int(seen["heading"].argmax())

    def metric(self, name, seat=0):
        return self.env.batch.metrics[name][0, seat]

    @property
    def wumpuses_alive(self):
        return len(places(self.env.batch.game(), Thing.WUMPUS))


class Floor:
    """A drawn cave with a robot on wheels, which has no errors but those that are asked for."""

    def __init__(self, drawing, **options):
        self.batch = botyard.make_batch(
            "NanoBotDrive-v0", 1, stage=cave(drawing), autoreset=False, **PERFECT | options
        )
        self.batch.reset(seed=0)

    def put(self, x, y, degrees=0):
        self.pose.x, self.pose.y = x, y
        point(self.pose, np.radians(degrees))

    def step(self, left, right, command=Command.NONE):
        self.batch.step([[[70 + left, 70 + right, command]]])

    def drive(self, left, right, steps=1000, until=None):
        for _ in range(steps):
            self.step(left, right)
            if until and until():
                return
        assert until is None

    def ask(self):
        self.step(0, 0, Command.ASK)
        return int(self.seen["scent"] @ [1, 2, 4, 8])

    def metric(self, name):
        return self.batch.metrics[name][0, 0]

    @property
    def pose(self):
        return self.batch.game().body.pose

    @property
    def ticks(self):
        return self.batch.game().sides["count"].tolist()

    @property
    def seen(self):
        return self.batch.layout.unpack(self.batch.obs[0, 0])

    @property
    def is_over(self):
        return bool(self.batch.terminated[0, 0])


def places(game, thing):
    return set(map(tuple, np.argwhere(game.fields & thing.value).tolist()))
