"""Trials of the swarm's baselines, which the benchmarks run at full size."""

import numpy as np

import botyard
from botyard.envs.swarm.handling import carry
from botyard.scripted.swarm import sdk
from botyard.scripted.swarm.street import Plan
from botyard.swarm import Motion

GOAL, HOLD_TICKS, LIMIT_TICKS = 6, 100, 12_000


class Forward:
    def predict(self, observation, state=None, episode_start=None, deterministic=True):
        actions = np.zeros((len(observation), 9), int)
        actions[:, 0] = Motion.FORWARD
        return actions, state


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
