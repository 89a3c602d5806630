"""The swarm's rows of the table in docs/suite.md. The exit status is 1 if a target is missed.

Usage: python benchmarks/suite_swarm.py [TEXT], to play only the ids that hold the text.
"""

import sys
from typing import NamedTuple

import numpy as np

import botyard
from botyard.envs.core.jit import kernel
from botyard.envs.core.records import Array, per_row, preset
from botyard.envs.core.rng import Rng, uniform
from botyard.envs.swarm.actions import Motion
from botyard.scripted.baseline import Baseline, Behaviour
from botyard.scripted.swarm.reflexes import SILENT, write

SEED, EPISODES, TRIAL_EPISODES = 1_000_000, 200, 16
TESTS = {
    "SwarmDecide-v0": "Agreeing on the best of several sites",
    "SwarmStreet-v1": "A street from the leader to a goal, round walls",
}
#: Ticks of driving between two stands, and the chance of turning in each. The first never turns.
ROUTINES = [(100, 0.0), (20, 0.3), (100, 0.5)]
STAND_TICKS = 101


class Clock(NamedTuple):
    ticks: Array
    routine: Array


@kernel
def rewind(clock: Clock) -> None:
    clock.ticks[0] = 0


@kernel
def shuffle_and_stand(clock: Clock, obs: Array, action: Array, rng: Rng) -> None:
    """All drive blindly, and then stand together for as long as a success needs."""
    clock.ticks[0] += 1
    if clock.ticks[0] % (clock.routine[0] + STAND_TICKS) >= clock.routine[0]:
        write(action, Motion.STOP, SILENT)
    else:
        write(action, Motion.LEFT_10 if uniform(rng) < clock.routine[1] else Motion.FORWARD, SILENT)


def clockwork(routine: tuple[int, float]) -> type[Baseline]:
    class Clockwork(Baseline):
        behaviour = Behaviour(rewind, shuffle_and_stand)

        def blueprint(self) -> Clock:
            return Clock(per_row(int, 1), preset(np.array(routine)))

    return Clockwork


def check(env_id: str) -> dict[str, bool]:
    def play(policy: object, episodes: int = EPISODES, **options: object) -> float:
        report = botyard.evaluate(env_id, policy, episodes, SEED, **options)
        return report["metrics"]["success"]["mean"]

    zero, one = max(play("random"), play("idle")), play("scripted")
    best = max(map(clockwork, ROUTINES), key=lambda policy: play(policy, TRIAL_EPISODES))
    rates = play("reflex"), play(best), play("scripted", message_loss=1)
    reflex, clock, deaf = ((rate - zero) / (one - zero) for rate in rates)
    print(f"{env_id}: success is {zero:.3f} at 0, {one:.3f} at 1, and {rates[0]:.3f} for reflex")
    scores = f"{reflex:z.2f} | {clock:z.2f} | Messages | {deaf:z.2f}"
    print(f"| `{env_id}` | {TESTS[env_id]} | {scores} | {EPISODES} |", flush=True)
    targets = {
        f"{env_id}: scripted succeeds in 0.7": one >= 0.7,
        f"{env_id}: shortcuts score under 0.5": max(reflex, clock) < 0.5,
        f"{env_id}: losing messages costs 0.3": deaf <= 0.7,
    }
    policies = ["scripted", "idle", "random", "reflex"]
    for report in botyard.training.compare(env_id, policies, EPISODES, SEED, others="scripted")[1:]:
        name, (low, high) = report["policy"], report["differences"]["success"]["ci95"]
        rate = report["metrics"]["success"]["mean"]
        print(
            f"{env_id}, one seat: {name} gets {rate:.3f}, {-high:.2f} to {-low:.2f} below scripted"
        )
        targets[f"{env_id}: scripted beats {name} in one seat"] = high < 0
    return targets


if __name__ == "__main__":
    results = [check(env_id) for env_id in TESTS if "".join(sys.argv[1:]) in env_id]
    missed = [target for targets in results for target, is_met in targets.items() if not is_met]
    print(*(f"missed: {target}" for target in missed), sep="\n")
    sys.exit(bool(missed))
