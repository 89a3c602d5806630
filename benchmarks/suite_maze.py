"""The maze's rows of the table in docs/suite.md. The exit status is 1 if a target is missed.

Usage: python benchmarks/suite_maze.py [TEXT], to play only the ids that hold the text.
"""

import sys
from typing import Any

import numpy as np

import botyard
from botyard.envs.maze.actions import Command, Move
from botyard.envs.maze.observe.raw import CAMERA_NAMES

SEED, EPISODES = 1_000_000, 200
FORWARD, LEFT, RIGHT = Move.FORWARD, Move.LEFT, Move.RIGHT
GUESSES = [Move.WAIT + Command.REPORT_H, Move.WAIT + Command.REPORT_F]
#: The score never falls below 0, so guessing is free until a guess is right.
ROUTINES = [
    [*[FORWARD] * run, *turns, *guesses]
    for run in (2, 4, 8)
    for turns in ([LEFT], [RIGHT, *[FORWARD] * 2, LEFT, *[FORWARD] * 4, LEFT])
    for guesses in (GUESSES[:1], GUESSES[1:], GUESSES)
]


class Clockwork:
    """Repeats a list of actions, and knows nothing but the step's number."""

    def __init__(self, routine: list) -> None:
        self._routine = np.array(routine)

    def predict(self, obs: Any, state: Any, episode_start: Any, **_: Any) -> tuple[Any, Any]:
        steps = np.where(episode_start, 0, 0 if state is None else state + 1)
        return self._routine[steps % len(self._routine)], steps


class Forgetful:
    """`mapper`, which starts afresh in each step."""

    def __init__(self, env_id: str) -> None:
        self._mapper = botyard.load_policy("mapper", env_id)
        self.initial_state = self._mapper.initial_state

    def predict(self, obs: Any, state: Any, **_: Any) -> tuple[Any, Any]:
        return self._mapper.predict(obs, state, episode_start=True)


class Blind:
    """`reader`, shown black images."""

    def __init__(self, env_id: str) -> None:
        self._reader = botyard.load_policy("reader", env_id)
        self.initial_state = self._reader.initial_state

    def predict(self, obs: Any, **arguments: Any) -> tuple[Any, Any]:
        blank = {name: np.zeros_like(obs[name]) for name in CAMERA_NAMES}
        return self._reader.predict(obs | blank, **arguments)


class Guessing(Blind):
    """The same, but now and then it guesses a token where it stands."""

    def __init__(self, env_id: str, chance: float) -> None:
        super().__init__(env_id)
        self._chance, self._rng = chance, np.random.default_rng(0)

    def predict(self, obs: Any, **arguments: Any) -> tuple[Any, Any]:
        actions, state = super().predict(obs, **arguments)
        guesses = self._rng.choice(GUESSES, len(actions))
        return np.where(self._rng.random(len(actions)) < self._chance, guesses, actions), state


#: By id: what it tests, what is taken away, and the policies that must then play without it.
ROWS = {
    "MazeRaw-v0": (
        "Exploring from raw sensors, with no report mask",
        "Memory",
        lambda env_id: [Forgetful(env_id)],
    ),
    "MazeCamera-v0": (
        "Reading tokens from pictures",
        "The pictures",
        lambda env_id: [Blind(env_id), *(Guessing(env_id, chance) for chance in (0.1, 0.3))],
    ),
}


def row(env_id: str) -> dict[str, bool]:
    tests, taken, make_deprived = ROWS[env_id]

    def play(policy: Any, episodes: int = EPISODES) -> float:
        return botyard.evaluate(env_id, policy, episodes, SEED)["metrics"]["score"]["mean"]

    def best_of(policies: list) -> Any:
        return max(policies, key=lambda policy: play(policy, EPISODES // 10))

    scripted, *others = botyard.training.compare(
        env_id, ["scripted", "idle", "random"], EPISODES, SEED
    )
    one = scripted["metrics"]["score"]["mean"]
    zero = max(report["metrics"]["score"]["mean"] for report in others)
    policies = "reflex", best_of([*map(Clockwork, ROUTINES)]), best_of(make_deprived(env_id))
    reflex, clock, deprived = ((play(policy) - zero) / (one - zero) for policy in policies)
    print(
        f"| `{env_id}` | {tests} | {reflex:z.2f} | {clock:z.2f} | {taken} | {deprived:z.2f} "
        f"| {EPISODES} |",
        flush=True,
    )
    targets = {
        f"{env_id}: shortcuts score under 0.5": max(reflex, clock) < 0.5,
        f"{env_id}: what is taken away costs 0.3": deprived <= 0.7,
    }
    for report in others:
        low, high = report["differences"]["score"]["ci95"]
        print(f"{env_id}: scripted's score is {-high:.0f} to {-low:.0f} over {report['policy']}")
        targets[f"{env_id}: scripted beats {report['policy']}"] = high < 0
    return targets


def main(text: str = "") -> int:
    targets = {name: met for env_id in ROWS if text in env_id for name, met in row(env_id).items()}
    missed = [target for target, is_met in targets.items() if not is_met]
    print(*(f"missed: {target}" for target in missed), sep="\n")
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
