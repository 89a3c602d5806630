"""How many levels does PPO need before it wins unseen ones? python generalisation.py [STEPS]"""

import sys

from stable_baselines3 import PPO

import botyard

TASK, HELD_OUT = "NanoBot-v0", 1_000_000
steps = int(sys.argv[1]) if len(sys.argv) > 1 else 500_000

for levels in (10, 1000):
    env = botyard.training.make_vec_env(TASK, 128, reward="shaped", num_levels=levels)
    model = PPO(
        "MlpPolicy", env, n_steps=32, batch_size=1024, n_epochs=4, learning_rate=1e-3, seed=0
    )
    model.learn(steps)
    seen = botyard.evaluate(TASK, model, seed=range(min(levels, 200)))["metrics"]["success"]
    unseen = botyard.evaluate(TASK, model, 200, HELD_OUT)["metrics"]["success"]
    print(f"{levels} levels: success {seen['mean']:.2f} on those, {unseen['mean']:.2f} on others")
