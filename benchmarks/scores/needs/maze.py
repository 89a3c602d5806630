"""Short cuts through the mazes of the suite."""

import numpy as np

from botyard import maze

from .need import Forgetful, Need, Robbed, Routine

GUESSES = [maze.send(maze.Command.REPORT_H), maze.send(maze.Command.REPORT_F)]


def maze_routines():
    """The score never falls below 0, so guessing is free until a guess is right."""
    ahead, left, right = maze.Move.FORWARD, maze.Move.LEFT, maze.Move.RIGHT
    return [
        Routine([*[ahead] * run, *turns, *guesses])
        for run in (2, 4, 8)
        for turns in ([left], [right, *[ahead] * 2, left, *[ahead] * 4, left])
        for guesses in (GUESSES[:1], GUESSES[1:], GUESSES)
    ]


class InTheDark(Robbed):
    """It is shown black images, and with some chance it guesses a token where it stands."""

    def __init__(self, baseline, env_id, chance):
        super().__init__(baseline, env_id)
        self._chance, self._rng = chance, np.random.default_rng(0)

    def predict(self, obs, state=None, episode_start=None, deterministic=True):
        black = {name: np.zeros_like(part) for name, part in obs.items() if part.dtype == np.uint8}
        actions, state = self.baseline.predict(obs | black, state, episode_start)
        guesses = self._rng.choice(GUESSES, len(actions))
        return np.where(self._rng.random(len(actions)) < self._chance, guesses, actions), state


NEEDS = [
    Need(
        "MazeRaw-v0",
        "Memory",
        maze_routines,
        lambda: [Forgetful("scripted", "MazeRaw-v0")],
        {"memory": 0},
    ),
    Need(
        "MazeCamera-v0",
        "The pictures",
        maze_routines,
        lambda: [InTheDark("reader", "MazeCamera-v0", chance) for chance in (0, 0.1, 0.3)],
    ),
]
