"""Tabular Q-learning on a thousand caves at once, in NumPy: python hand_written_loop.py [STEPS]

Each episode is in the same cave, so a table over place, heading and gold is enough.
"""

import sys

import numpy as np

import botyard

ROWS, DISCOUNT, RATE, EXPLORATION = 1000, 0.98, 0.5, 0.3
steps = int(sys.argv[1]) if len(sys.argv) > 1 else 1000
batch = botyard.make_batch("WumpusTextbook-v0", num_envs=ROWS, stage="textbook")
values = np.zeros((4 * 4 * 4 * 2, batch.action_space.n))
rng = np.random.default_rng(0)


def state_index(obs):
    """The row of the table for each observation."""
    row, col, gold = (obs[..., batch.layout[name].start] for name in ("row", "col", "has_gold"))
    heading = obs[..., batch.layout["heading"]].argmax(axis=-1)
    return np.ravel_multi_index((row, col, heading, gold), (4, 4, 4, 2))


def greedy(obs):
    return values[state_index(obs)].argmax(axis=-1)


obs = batch.reset(seed=0)
for _ in range(steps):
    before = state_index(obs)  # the next step overwrites obs
    guesses = rng.integers(batch.action_space.n, size=before.shape)
    actions = np.where(rng.random(before.shape) < EXPLORATION, guesses, greedy(obs))
    obs, reward, terminated, truncated = batch.step(actions)
    # A row that ended has already restarted, and left its last observation in final_obs.
    after = state_index(np.where((terminated | truncated)[..., None], batch.final_obs, obs))
    target = reward + DISCOUNT * ~terminated * values[after].max(axis=-1)
    values[before, actions] += RATE * (target - values[before, actions])

report = botyard.evaluate("WumpusTextbook-v0", greedy, episodes=1, stage="textbook")
print(f"success {report['metrics']['success']['mean']:.2f}")
