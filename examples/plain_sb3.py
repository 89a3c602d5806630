"""Train NanoBot's board with Stable-Baselines3 alone: python plain_sb3.py [STEPS]"""

import sys

from stable_baselines3 import PPO

import botyard

steps = int(sys.argv[1]) if len(sys.argv) > 1 else 500_000
env = botyard.training.make_vec_env("NanoBot-v0", num_envs=128, reward="shaped")
model = PPO("MlpPolicy", env, n_steps=32, batch_size=1024, n_epochs=4, learning_rate=1e-3, seed=0)
model.learn(steps)

for report in botyard.training.compare("NanoBot-v0", ["random", model], episodes=500):
    print(f"{report['policy']}: success {report['metrics']['success']['mean']:.2f}")
