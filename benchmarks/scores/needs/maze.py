"""Short cuts through the mazes of the suite."""

import numpy as np

import botyard
from botyard import maze
from botyard.scripted.maze import ClockReflex, reflex

from .need import Forgetful, Need, Robbed, Routine

GUESSES = [maze.send(maze.Command.REPORT_H), maze.send(maze.Command.REPORT_F)]
BLIND = {"camera_width": 1, "camera_height": 1}


def maze_routines():
    """The score never falls below 0, so guessing is free until a guess is right."""
    ahead, left, right = maze.Move.FORWARD, maze.Move.LEFT, maze.Move.RIGHT
    return [
        Routine([*[ahead] * run, *turns, *guesses])
        for run in (2, 4, 8)
        for turns in ([left], [right, *[ahead] * 2, left, *[ahead] * 4, left])
        for guesses in (GUESSES[:1], GUESSES[1:], GUESSES)
    ]


class Guessing(Robbed):
    """With some chance, it guesses a token where it stands."""

    def __init__(self, baseline, env, chance):
        super().__init__(baseline, env)
        self._chance, self._rng = chance, np.random.default_rng(0)

    def predict(self, obs, state=None, episode_start=None, deterministic=True):
        actions, state = self.baseline.predict(obs, state, episode_start)
        guesses = self._rng.choice(GUESSES, len(actions))
        return np.where(self._rng.random(len(actions)) < self._chance, guesses, actions), state


def without_memory():
    """Besides `mapper` started afresh in each step, these keep a token's class in the clock."""
    hazards, both = (reflex.F,), (reflex.F, reflex.H)
    timetables = [(7, hazards), (10, hazards), (14, hazards), (11, both), (14, both), (20, both)]
    coded = [
        type("Coded", (ClockReflex,), {"period_s": period_s, "reports": reports})
        for period_s, reports in timetables
    ]
    return [Forgetful("mapper", "MazeRaw-v1"), *coded]


def without_pictures():
    env = botyard.make_batch("MazeCamera-v0", **BLIND)
    return [Guessing("reader", env, chance) for chance in (0, 0.03, 0.1, 0.3)]


NEEDS = [
    Need("MazeRaw-v1", "Memory", maze_routines, without_memory, {"features": "raw"}),
    Need("MazeCamera-v0", "The pictures", maze_routines, without_pictures, options=BLIND),
]
