"""Train in small caves first, and let them grow as the agent wins: python curriculum.py [STEPS]"""

import sys

import numpy as np
from stable_baselines3 import PPO
from stable_baselines3.common.callbacks import BaseCallback

import botyard

SMALLEST, LARGEST, WINDOW = 4, 8, 200
CAVE = {"size": LARGEST, "traps": 1, "wumpuses": 1}  # the largest size sets the spaces


class Grow(BaseCallback):
    """Allows caves one field larger whenever enough of the last episodes were won."""

    def __init__(self, enough=0.6):
        super().__init__()
        self.enough, self.size, self.wins = enough, SMALLEST, []

    def _on_step(self):
        self.wins += [info["success"] for info in self.locals["infos"] if "episode" in info]
        if len(self.wins) >= WINDOW:
            if np.mean(self.wins) >= self.enough and self.size < LARGEST:
                self.size += 1
                self.training_env.set_attr("ranges", {"size": [SMALLEST, self.size]})
                print(f"step {self.num_timesteps}: caves of up to {self.size} fields a side")
            self.wins = []
        return True


def train(steps, curriculum):
    ranges = {"size": [SMALLEST, SMALLEST]}
    env = botyard.training.make_vec_env(
        "Wumpus-v0", 128, reward="shaped", max_episode_steps=60, ranges=ranges, **CAVE
    )
    model = PPO(
        "MlpPolicy", env, n_steps=32, batch_size=1024, n_epochs=4, learning_rate=1e-3, seed=0
    )
    return model.learn(steps, curriculum)


if __name__ == "__main__":
    model = train(int(sys.argv[1]) if len(sys.argv) > 1 else 1_000_000, Grow())
    report = botyard.evaluate("Wumpus-v0", model, **CAVE)
    print(f"success in the largest caves: {report['metrics']['success']['mean']:.2f}")
