"""Robots that act on their own sensors, and a critic that sees it all: central_critic.py [UPDATES]

This is advantage actor-critic with one actor for all robots. Only training needs `state()`.
"""

import sys

import numpy as np
import torch
from torch import nn

import botyard

TASK, ROWS, HORIZON, DISCOUNT = "SwarmWander-v0", 32, 16, 0.95
updates = int(sys.argv[1]) if len(sys.argv) > 1 else 500
batch = botyard.make_batch(TASK, ROWS, actions="flat")
torch.manual_seed(0)


def network(inputs, outputs):
    return nn.Sequential(
        nn.LayerNorm(inputs), nn.Linear(inputs, 64), nn.Tanh(), nn.Linear(64, outputs)
    )


def tensor(array):
    return torch.tensor(array, dtype=torch.float32)  # a copy, since the batch reuses its arrays


actor = network(batch.layout.size, int(batch.action_space.n))
critic = network(batch.state_layout.size, 1)
optimizer = torch.optim.Adam([*actor.parameters(), *critic.parameters()], 3e-3)

obs = batch.reset(seed=0)
for _ in range(updates):
    rollout = []
    for _ in range(HORIZON):
        choice = torch.distributions.Categorical(logits=actor(tensor(obs)))  # (rows, robots)
        actions, value = choice.sample(), critic(tensor(batch.state()))  # (rows, 1)
        obs, reward, terminated, truncated = batch.step(actions.numpy())
        goes_on = tensor(~(terminated | truncated).all(axis=1, keepdims=True))
        team_reward = tensor(reward.mean(axis=1, keepdims=True))
        rollout.append((choice.log_prob(actions), value, team_reward, goes_on))
    target, loss = critic(tensor(batch.state())).detach(), 0
    for log_prob, value, team_reward, goes_on in reversed(rollout):
        target = team_reward + DISCOUNT * goes_on * target
        advantage = target - value
        loss += advantage.square().mean() - (log_prob * advantage.detach()).mean()
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()


def act(observation):
    return np.argmax(actor(tensor(observation)).detach().numpy())


report = botyard.evaluate(TASK, act, episodes=2, actions="flat")
print(f"coverage {report['metrics']['coverage']['mean']:.2f}")
