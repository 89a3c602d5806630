"""Learn NanoBot's board from pictures, with SB3's CnnPolicy: python cnn_policy.py [STEPS]"""

import sys

from stable_baselines3 import PPO

import botyard

steps = int(sys.argv[1]) if len(sys.argv) > 1 else 300_000
env = botyard.training.make_vec_env("NanoBot-v0", 16, observation="pixels", reward="shaped")
model = PPO("CnnPolicy", env, n_steps=32, batch_size=256, n_epochs=2, seed=0).learn(steps)

# The model brings its observation along, and the baseline keeps its own.
for report in botyard.training.compare("NanoBot-v0", ["scripted", model], episodes=16):
    print(f"{report['policy']}: success {report['metrics']['success']['mean']:.2f}")
