"""Drawn positions for the Wumpus tests."""

import numpy as np

import botyard
from botyard.envs.wumpus.state import Percept, Thing
from botyard.stages import parse_cave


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


def places(game, thing):
    return set(map(tuple, np.argwhere(game.fields & thing.value).tolist()))
