"""Rollerslam's rows of the table in docs/suite.md. The exit status is 1 if a target is missed.

Usage: python benchmarks/suite_rollerslam.py [TEXT], to play only the ids that hold the text.
"""

import sys
from typing import Any

import numpy as np

import botyard
from botyard.envs.rollerslam.actions.orders import STRONGEST, Aim
from botyard.envs.rollerslam.config import MAX_TEAM_SIZE
from botyard.envs.rollerslam.state import Action
from botyard.make import make_world
from botyard.policies.base import BatchedPolicy
from botyard.registry import find_task

SEED, EPISODES = 1_000_000, 200
#: An id, who plays the learner's team-mates (with None, the policy does), and the episodes.
ROWS = [
    ("Rollerslam3v3-v0", None, 200),
    ("Rollerslam3v3-v1", None, 200),
    ("Rollerslam-v1", None, 30),
    ("Rollerslam-v1", "scripted", 80),
]
CHASE, ADVANCE = ((Action.DASH, aim, STRONGEST, 0) for aim in (Aim.BALL, Aim.GOAL))
KICK = (Action.KICK, Aim.GOAL, STRONGEST, 0)
ROUTINES = ([CHASE, KICK], [CHASE] * 7 + [KICK], [CHASE] * 15 + [ADVANCE] * 4 + [KICK])
FAR_AWAY = (-1, -1, 0, 0, 0, 0, 0)  # a player's row, outside the rink


class Clockwork(BatchedPolicy):
    """Repeats a list of actions, and reads nothing but the clock."""

    def __init__(self, env_id: str, routine: list) -> None:
        world = make_world(env_id)
        super().__init__("clockwork", world, {})
        self._clock = self.layout["clock"].start
        self._routine, self._cycles = np.array(routine), int(world.rules["cycles"])

    def _act(self, obs: Any, state: Any, starts: Any, deterministic: bool) -> tuple[Any, Any]:
        cycle = np.rint((1 - obs[:, self._clock]) * self._cycles).astype(int)
        return self._routine[cycle % len(self._routine)], state


class Blind(BatchedPolicy):
    """`team`, shown a rink with nobody else on it."""

    def __init__(self, env_id: str) -> None:
        super().__init__("blind", make_world(env_id), {})
        self._team: Any = botyard.load_policy("team", env_id)

    def initial_state(self, seeds: Any) -> Any:
        return self._team.initial_state(seeds)

    def _act(self, obs: Any, state: Any, starts: Any, deterministic: bool) -> tuple[Any, Any]:
        obs = obs.copy()
        seen = self.layout.unpack(obs)
        seen["team"][:] = seen["opponents"][:] = FAR_AWAY
        numbers = np.rint(seen["number"] * MAX_TEAM_SIZE).astype(int)
        seen["team"][np.arange(len(obs)), numbers] = seen["body"]
        return self._team.predict(obs, state, starts)


def row(env_id: str, others: str | None, episodes: int) -> dict[str, bool]:
    metric = find_task(env_id).main_metric

    def play(policy: Any, count: int = episodes) -> float:
        report = botyard.evaluate(env_id, policy, count, SEED, num_envs=count, others=others)
        return report["metrics"][metric]["mean"]

    zero, one = max(play("random"), play("idle")), play("scripted")
    routines = [Clockwork(env_id, routine) for routine in ROUTINES]
    best = max(routines, key=lambda routine: play(routine, episodes // 5))
    reflex, clock, blind = (
        (play(policy) - zero) / (one - zero) for policy in ("reflex", best, Blind(env_id))
    )
    name = f"`{env_id}`" + ", one seat" * bool(others)
    print(
        f"| {name} | Team play | {reflex:z.2f} | {clock:z.2f} | Sight of the other players "
        f"| {blind:z.2f} | {episodes} |",
        flush=True,
    )
    return {
        f"{name}: shortcuts score under 0.5": max(reflex, clock) < 0.5,
        f"{name}: blindness costs 0.3": blind <= 0.7,
    }


def seat_matters(env_id: str) -> dict[str, bool]:
    """Compare `scripted` with `idle` and `random` in the seat that `gym.make` gives."""
    metric, targets = find_task(env_id).main_metric, {}
    policies = ["scripted", "idle", "random"]
    options: dict[str, Any] = {"num_envs": EPISODES // 2, "others": "scripted"}
    for report in botyard.training.compare(env_id, policies, EPISODES, SEED, **options)[1:]:
        low, high = report["differences"][metric]["ci95"]
        print(f"{env_id}: scripted's {metric} is {-high:.2f} to {-low:.2f} over {report['policy']}")
        targets[f"{env_id}: scripted beats {report['policy']} in one seat"] = high < 0
    return targets


def main(text: str = "") -> int:
    rows, targets = [each for each in ROWS if text in each[0]], {}
    for each in rows:
        targets |= row(*each)
    for env_id in dict.fromkeys(each[0] for each in rows):
        targets |= seat_matters(env_id)
    missed = [target for target, is_met in targets.items() if not is_met]
    print(*(f"missed: {target}" for target in missed), sep="\n")
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
