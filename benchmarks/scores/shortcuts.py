"""What a task of the suite should defeat: fixed routines, and baselines robbed of a sense."""

from typing import NamedTuple

import numpy as np

import botyard
from botyard import maze, rollerslam, wumpus
from botyard.envs.core.jit import kernel
from botyard.envs.core.records import Array, per_row, preset
from botyard.envs.core.rng import Rng, uniform
from botyard.envs.rollerslam.config import MAX_TEAM_SIZE
from botyard.scripted.baseline import Baseline, Behaviour
from botyard.scripted.swarm.reflexes import SILENT, write
from botyard.swarm import Motion

GUESSES = [maze.send(maze.Command.REPORT_H), maze.send(maze.Command.REPORT_F)]
STOP = 70  # a NanoBot motor's action for a duty of 0
STAND_TICKS = 101  # as long as a swarm's success needs
FAR_AWAY = (-1, -1, 0, 0, 0, 0, 0)  # a player's row, outside the rink


class Routine:
    """Repeats a list of actions, and knows nothing but the step's number."""

    def __init__(self, actions):
        self._actions = np.array(actions)

    def initial_state(self, seeds):
        return (np.zeros(len(seeds), int),)

    def predict(self, obs, state=None, episode_start=None, deterministic=True):
        steps = np.where(episode_start, 0, state[0])
        return self._actions[steps % len(self._actions)], (steps + 1,)


def walking_routines():
    """Walk out and back in each direction, further each time, and try for the gold on the way."""
    act, actions = wumpus.Action, []
    for length in (1, 2, 3):
        out = [act.MOVE, act.PICK_UP_GOLD] * length
        back = [act.TURN_LEFT] * 2 + [act.MOVE] * length + [act.LEAVE, act.TURN_LEFT]
        actions += (out + back) * 4
    return [Routine(actions)]


def driving_routines():
    """Drive out and reverse home, fanning to the right and then to the left, further each time."""

    def hold(left, right, steps):
        return [[STOP + left, STOP + round(right * 1.04), 0]] * steps + [[STOP, STOP, 0]] * 20

    actions = []
    for turn, steps in ((0, 110), (1, 160), (1, 110), (0, 280), (-1, 300), (-1, 280), (1, 380)):
        actions += hold(45 * turn, -45 * turn, 39) + hold(45, 45, steps) + hold(-45, -45, steps)
    return [Routine(actions)]


def maze_routines():
    """The score never falls below 0, so guessing is free until a guess is right."""
    ahead, left, right = maze.Move.FORWARD, maze.Move.LEFT, maze.Move.RIGHT
    return [
        Routine([*[ahead] * run, *turns, *guesses])
        for run in (2, 4, 8)
        for turns in ([left], [right, *[ahead] * 2, left, *[ahead] * 4, left])
        for guesses in (GUESSES[:1], GUESSES[1:], GUESSES)
    ]


def rink_routines():
    act, aim, action = rollerslam.Action, rollerslam.Aim, rollerslam.action
    chase, advance, kick = action(act.DASH), action(act.DASH, aim.GOAL), action(act.KICK, aim.GOAL)
    return [
        Routine([chase] * chases + [advance] * advances + [kick])
        for chases, advances in ((1, 0), (7, 0), (15, 4))
    ]


class Clock(NamedTuple):
    ticks: Array
    routine: Array  # ticks of driving between two stands, and the chance of turning in each


@kernel
def rewind(clock: Clock) -> None:
    clock.ticks[0] = 0


@kernel
def shuffle_and_stand(clock: Clock, obs: Array, action: Array, rng: Rng) -> None:
    clock.ticks[0] += 1
    if clock.ticks[0] % (clock.routine[0] + STAND_TICKS) >= clock.routine[0]:
        write(action, Motion.STOP, SILENT)
    else:
        write(action, Motion.LEFT_10 if uniform(rng) < clock.routine[1] else Motion.FORWARD, SILENT)


def swarm_routines():
    """All drive blindly, and then stand together."""

    def baseline(*routine):
        class Shuffle(Baseline):
            behaviour = Behaviour(rewind, shuffle_and_stand)

            def blueprint(self):
                return Clock(per_row(int, 1), preset(np.array(routine)))

        return Shuffle

    return [baseline(100, 0.0), baseline(20, 0.3), baseline(100, 0.5)]


class Robbed:
    """A baseline that a subclass hinders."""

    def __init__(self, baseline, env_id):
        self.baseline = botyard.load_policy(baseline, env_id)
        self.initial_state = self.baseline.initial_state


class Forgetful(Robbed):
    """For it, every step is the first."""

    def predict(self, obs, state=None, episode_start=None, deterministic=True):
        return self.baseline.predict(obs, state, episode_start=True)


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


class Alone(Robbed):
    """It is shown a rink with nobody else on it."""

    def predict(self, obs, state=None, episode_start=None, deterministic=True):
        obs = obs.copy()
        seen = self.baseline.layout.unpack(obs)
        seen["team"][:] = seen["opponents"][:] = FAR_AWAY
        numbers = np.rint(seen["number"] * MAX_TEAM_SIZE).astype(int)
        seen["team"][np.arange(len(obs)), numbers] = seen["body"]
        return self.baseline.predict(obs, state, episode_start)
