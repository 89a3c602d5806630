"""Print the Wumpus world's rows of docs/suite.md, and fail if a shortcut scores too well."""

import sys
from typing import Any

import numpy as np

import botyard
from botyard.wumpus import Action

EPISODES, SEED = 500, 1_000_000
STOP = 70  # a motor's action for a duty of 0


class Clock:
    """Plays a fixed list of actions, whatever it observes."""

    def __init__(self, actions: list[Any]) -> None:
        self.actions = np.array(actions)

    def predict(self, obs: Any, state: Any = None, episode_start: Any = None, **_: Any) -> Any:
        steps = np.zeros(len(obs), int) if state is None else np.where(episode_start, 0, state[0])
        return self.actions[steps % len(self.actions)], (steps + 1,)


class Amnesiac:
    """A baseline for which every step is the first."""

    def __init__(self, env_id: str) -> None:
        self.policy = botyard.load_policy("scripted", env_id)

    def predict(self, obs: Any, *_: Any, **__: Any) -> Any:
        return self.policy.predict(obs, self.policy.initial_state(range(len(obs))))[0], None


def walking_spokes() -> Clock:
    """Walk out and back in each direction, further each time, and try for the gold on the way."""
    actions = []
    for length in (1, 2, 3):
        out = [Action.MOVE, Action.PICK_UP_GOLD] * length
        back = [Action.TURN_LEFT] * 2 + [Action.MOVE] * length + [Action.LEAVE, Action.TURN_LEFT]
        actions += (out + back) * 4
    return Clock(actions)


def driving_spokes() -> Clock:
    """Drive out and reverse home, fanning to the right and then to the left, further each time."""

    def hold(left: int, right: int, steps: int) -> list[list[int]]:
        return [[STOP + left, STOP + round(right * 1.04), 0]] * steps + [[STOP, STOP, 0]] * 20

    actions = []
    for turn, steps in ((0, 110), (1, 160), (1, 110), (0, 280), (-1, 300), (-1, 280), (1, 380)):
        actions += hold(45 * turn, -45 * turn, 39)
        actions += hold(45, 45, steps) + hold(-45, -45, steps)
    return Clock(actions)


def row(env_id: str, tests: str, clock: Clock, lost: str, weakened: Any) -> bool:
    def success(policy: Any) -> float:
        report = botyard.evaluate(env_id, policy, EPISODES, SEED, num_envs=EPISODES)
        return report["metrics"]["success"]["mean"]

    zero, one = max(success("random"), success("idle")), success("scripted")
    reflex, by_clock, then = (
        (success(policy) - zero) / (one - zero) for policy in ("reflex", clock, weakened)
    )
    print(
        f"| `{env_id}` | {tests} | {reflex:z.2f} | {by_clock:z.2f} | {lost} | {then:z.2f} "
        f"| {EPISODES} |"
    )
    print(f"success: scripted {one:.3f}, random or idle {zero:.3f}", file=sys.stderr)
    return max(reflex, by_clock) < 0.5 and then <= 0.7 and one >= 0.7


def main() -> int:
    deduce = "WumpusDeduce-v0", "Deduction in dense caves, from percepts alone"
    drive = "NanoBotDrive-v0", "Control under drift"
    results = [
        row(*deduce, walking_spokes(), "Memory", Amnesiac(deduce[0])),
        row(*drive, driving_spokes(), "The line sensors", "dead-reckoning"),
    ]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
