"""PPO in one file, in the manner of CleanRL: python cleanrl_ppo.py [ID] [UPDATES]

One network plays every agent on the learner's side, straight from a batch.
"""

import sys

import torch
from torch import nn
from torch.distributions import Categorical

import botyard

TASK = sys.argv[1] if len(sys.argv) > 1 else "SwarmWander-v0"
UPDATES = int(sys.argv[2]) if len(sys.argv) > 2 else 100
NUM_ENVS, NUM_STEPS, EPOCHS, MINIBATCHES = 32, 16, 2, 8
LEARNING_RATE, GAMMA, GAE_LAMBDA, CLIP, ENTROPY_WEIGHT = 0.005, 0.95, 0.8, 0.2, 0.005

torch.manual_seed(0)
batch = botyard.make_batch(TASK, NUM_ENVS, actions="flat", opponents="scripted")
actor, critic = (
    nn.Sequential(nn.Linear(batch.layout.size, 64), nn.Tanh(), nn.Linear(64, outputs))
    for outputs in (int(batch.action_space.n), 1)
)
optimizer = torch.optim.Adam([*actor.parameters(), *critic.parameters()], LEARNING_RATE)


def copied(array, dtype=torch.float32):
    """The batch overwrites its arrays at every step, so a rollout keeps copies."""
    return torch.as_tensor(array).to(dtype, copy=True)


def policy(obs, mask):
    return Categorical(logits=actor(obs).masked_fill(~mask, -1e9))


@torch.no_grad()
def collect():
    """Play NUM_STEPS steps. Return the samples of the agents that were in the game."""
    steps = []
    for _ in range(NUM_STEPS):
        obs = copied(batch.obs)  # (envs, agents, size)
        mask, alive = copied(batch.action_mask, torch.bool), copied(batch.alive, torch.bool)
        choice = policy(obs, mask)
        action = choice.sample()
        reward, terminated, truncated = map(copied, batch.step(action)[1:])
        # An env that has ended has already restarted, and its last observation is in final_obs.
        ended = (terminated + truncated).all(dim=1, keepdim=True)
        next_obs = torch.where(ended[..., None], copied(batch.final_obs), copied(batch.obs))
        value, next_value = critic(obs)[..., 0], critic(next_obs)[..., 0]
        delta = reward + GAMMA * (1 - terminated) * next_value - value
        goes_on = (1 - terminated) * ~ended
        steps.append((obs, mask, action, choice.log_prob(action), value, delta, goes_on, alive))
    obs, mask, action, log_prob, value, advantage, goes_on, alive = map(torch.stack, zip(*steps))
    for step in reversed(range(NUM_STEPS - 1)):
        advantage[step] += GAMMA * GAE_LAMBDA * goes_on[step] * advantage[step + 1]
    return [each[alive] for each in (obs, mask, action, log_prob, advantage, advantage + value)]


def update(obs, mask, action, old_log_prob, advantage, returns):
    choice = policy(obs, mask)
    ratio = (choice.log_prob(action) - old_log_prob).exp()
    advantage = (advantage - advantage.mean()) / (advantage.std() + 1e-8)
    gain = torch.min(ratio * advantage, ratio.clamp(1 - CLIP, 1 + CLIP) * advantage).mean()
    value_loss = (critic(obs)[:, 0] - returns).square().mean()
    optimizer.zero_grad()
    (value_loss - gain - ENTROPY_WEIGHT * choice.entropy().mean()).backward()
    optimizer.step()


batch.reset(seed=1_000_000)  # far from the levels that evaluate plays
for _ in range(UPDATES):
    samples = collect()
    for _ in range(EPOCHS):
        for picks in torch.randperm(len(samples[0])).chunk(MINIBATCHES):
            update(*(each[picks] for each in samples))


class Trained:
    """With `initial_state`, `evaluate` hands over all observations in one call."""

    def initial_state(self, seeds):
        return ()

    @torch.no_grad()
    def predict(self, observation, state=None, action_masks=None, **_):
        return policy(copied(observation), copied(action_masks, torch.bool)).mode.numpy(), state


for name, player in {"random": "random", "PPO": Trained()}.items():
    low, high = botyard.evaluate(TASK, player, 16, actions="flat")["metrics"]["return"]["ci95"]
    print(f"{name}: return from {low:.2f} to {high:.2f}")
