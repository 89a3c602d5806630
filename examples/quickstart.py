import gymnasium as gym

import botyard

env = gym.make("botyard/Wumpus-v0", render_mode="ansi")
policy, memory = botyard.load_policy("nanobot", env), None
obs, info = env.reset(seed=1)
terminated = truncated = False
while not (terminated or truncated):
    action, memory = policy.predict(obs, memory)
    obs, reward, terminated, truncated, info = env.step(action)
print(env.render())
