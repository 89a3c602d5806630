"""Measure the baselines' figures in docs/swarm.md, and the cost of a robot and of a frame.

The exit status is 1 if a target is missed. The comparisons with other simulators are in speed.py.
"""

import argparse
import math
import sys
import time
import tracemalloc

import numpy as np

import botyard
from botyard.envs.swarm.actions import Motion
from botyard.envs.swarm.handling import carry
from botyard.scripted.swarm import sdk
from botyard.scripted.swarm.street import Plan
from botyard.training.evaluation.speed import workload
from botyard.training.evaluation.timer import calls_per_second

Targets = dict[str, bool]
GOAL, HOLD_TICKS, LIMIT_TICKS = 6, 100, 12_000
FRAMES = 400


class Forward:
    def predict(self, observation, state=None, episode_start=None, deterministic=True):
        actions = np.zeros((len(observation), 9), int)
        actions[:, 0] = Motion.FORWARD
        return actions, state


def report(task: str, policy: object, episodes: int, **options: object) -> dict[str, float]:
    result = botyard.evaluate(f"Swarm{task}-v0", policy, episodes, **options)
    figures = (
        f"{name} {value['mean']:.4g} ({value['ci95'][0]:.4g} to {value['ci95'][1]:.4g})"
        for name, value in result["metrics"].items()
        if name not in ("return", "length")
    )
    print(f"{task}, {result['policy']}, {options}: {', '.join(figures)}", flush=True)
    return {name: value["mean"] for name, value in result["metrics"].items()}


def wander() -> Targets:
    ours, forward, random = (
        report("Wander", policy, 200) for policy in ("wander", Forward(), "random")
    )
    return {
        "a tenth of the collisions": ours["collisions"] < forward["collisions"] / 10,
        "1.5 times the coverage": ours["coverage"] >= 1.5 * random["coverage"],
    }


def carry_middle_away(batch, row: int) -> None:
    """Carry the street's middle member to the point of a 100 mm grid farthest from any robot."""
    game = batch.game(row)
    spots = np.mgrid[50:1000:100, 50:1000:100].reshape(2, -1, 1)
    room = np.hypot(spots[0] - game.robots.x, spots[1] - game.robots.y).min(axis=1)
    middle = batch.agents[game.street[GOAL // 2]]
    carry(batch, {middle: (*spots[:, room.argmax(), 0], 0)}, row)


def mend(episodes: int) -> dict[str, float]:
    """Break each street as it succeeds, and give it 600 s to be held for 5 s again."""
    batch = botyard.make_batch(
        "SwarmStreet-v0", episodes, end_on_success=False, max_episode_steps=-1
    )
    policy = botyard.load_policy("street", batch)
    obs, memory = batch.reset(seed=0), policy.initial_state(range(episodes * batch.num_seats))
    scouts = sdk.registers_of(memory).reshape(episodes, -1)[:, batch.agents.index("scout_0")]
    broken_at, held = np.zeros((2, episodes), int)
    has_shrunk, is_mended, has_joined = np.zeros((3, episodes), bool)
    for tick in range(1, 2 * LIMIT_TICKS + 1):
        actions, memory = policy.predict(obs, memory)
        obs, *_ = batch.step(actions)
        has_joined |= scouts.status_plan != Plan.SCOUT
        is_long = batch.metrics["street_length"][:, 0] >= GOAL
        has_shrunk |= (broken_at > 0) & ~is_long
        held = np.where(is_long & has_shrunk, held + 1, 0)
        is_mended |= (held >= HOLD_TICKS) & (tick <= broken_at + LIMIT_TICKS)
        for row in np.flatnonzero((batch.metrics["success"][:, 0] > 0) & (broken_at == 0)):
            carry_middle_away(batch, row)
            broken_at[row] = tick
        if is_mended.all():
            break
    return {"mended": float(is_mended.mean()), "scout_joined": float(has_joined.mean())}


def street() -> Targets:
    mending = mend(200)
    print(f"Street, a middle robot carried away: {mending}")
    report("Street", "reflex", 200)
    for stage in ("rooms", "corridor", "maze"):
        report("Street", "street", 50, stage=stage)
    return {
        "success of 0.95": report("Street", "street", 200)["success"] >= 0.95,
        "0.90 with loss": report("Street", "street", 200, message_loss=0.2)["success"] >= 0.9,
        "random under 0.05": report("Street", "random", 200)["success"] < 0.05,
        "90% grow again": mending["mended"] >= 0.9,
        "the scout never joins": mending["scout_joined"] == 0,
    }


def aggregate() -> Targets:
    bright, dim, dark, both = (
        report("Aggregate", "beeclust", 50, lamps=lamps)
        for lamps in (["bright", "off"], ["dim", "off"], ["off", "off"], ["bright", "dim"])
    )
    report("Aggregate", "reflex", 50)
    swapped = report("Aggregate", "beeclust", 50, swap_at=300, max_episode_steps=12_000)
    return {
        "9.4 ± 1.8 under the bright lamp": abs(bright["at_bright"] - 9.4) <= 1.8,
        "4.3 ± 1.6 under the dim lamp": abs(dim["at_dim"] - 4.3) <= 1.6,
        "none in the dark": dark["at_bright"] + dark["at_dim"] < 0.5,
        "2 to 1 for the bright lamp": both["at_bright"] >= 2 * both["at_dim"],
        "2 to 1 after a swap": swapped["at_bright"] >= 2 * swapped["at_dim"],
    }


def cost_of_a_robot(robots: int) -> tuple[float, float]:
    """Return a robot's nanoseconds a step and its bytes, at ten robots to the square metre."""
    side = 1000 * math.sqrt(robots / 10)
    options = {"robots": robots, "width": side, "height": side}
    rate = calls_per_second(workload("batch", "SwarmWander-v0", 1, options).step, 1.0)
    tracemalloc.start()
    batch = botyard.make_batch("SwarmWander-v0", **options)
    batch.reset(seed=0)
    size = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    return 1e9 / rate / robots, size / robots


def scale() -> Targets:
    costs = {robots: cost_of_a_robot(robots) for robots in (100, 1000, 10_000)}
    for robots, (nanoseconds, size) in costs.items():
        print(f"{robots:,} robots: {nanoseconds:.0f} ns a robot-step, {size:.0f} bytes a robot")
    return {
        "at most twice the time a robot": costs[10_000][0] <= 2 * costs[100][0],
        "memory in proportion": costs[10_000][1] <= 1.1 * costs[100][1],
    }


def frame_seconds(env_id: str, view: str) -> float:
    """Return the CPU time of a frame, in the first 20 s of scripted play."""
    env = botyard.parallel_env(env_id, render_mode="rgb_array", view=view, max_episode_steps=-1)
    env.reset(seed=0)
    env.render()
    seconds = 0.0
    for _ in range(FRAMES):
        env.step(env.expert_action())
        start = time.process_time()
        env.render()
        seconds += time.process_time() - start
    return seconds / FRAMES


def pictures() -> Targets:
    targets = {}
    for env_id in ("SwarmWander-v0", "SwarmStreet-v0"):
        flat, deep = (frame_seconds(env_id, view) for view in ("flat", "3d"))
        print(f"{env_id}: flat {flat * 1e3:.2f} ms, 3-D {deep * 1e3:.2f} ms, {deep / flat:.1f}×")
        targets[f"{env_id}: a 3-D frame within 5 flat ones"] = deep <= 5 * flat
    return targets


def main() -> int:
    parts = {part.__name__: part for part in (wander, street, aggregate, scale, pictures)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=parts, help="run one part")
    only = parser.parse_args().only
    results = [part() for name, part in parts.items() if only in (None, name)]
    missed = [target for targets in results for target, is_met in targets.items() if not is_met]
    print(*(f"missed: {target}" for target in missed), sep="\n")
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
