"""Setting Jasmine robots down by hand, and playing them."""

import textwrap

import numpy as np

import botyard
from botyard.envs.swarm.handling import carry
from botyard.scripted.swarm import sdk
from botyard.stages import parse_arena


def arena(drawing):
    """The top border starts in column 2, so the margin is that of the other lines."""
    return parse_arena(textwrap.dedent(drawing))


def order(speed=0.0, turn=0.0, payload=0, channels=()):
    """A full action, from mm/s and degrees."""
    bits = [payload >> bit & 1 for bit in range(16)]
    return [speed / 300, turn / 10, *bits, *(channel in channels for channel in range(7))]


class Scene:
    """One robot for each (x, y, heading), in the order of the seats."""

    def __init__(self, *poses, task="Wander", **options):
        options = {"robots": len(poses), "max_episode_steps": -1} | options
        options.setdefault("actions", "full" if task == "Wander" else "discrete")
        self.batch = botyard.make_batch(f"Swarm{task}-v0", autoreset="disabled", **options)
        self.batch.reset(seed=0)
        carry(self.batch, dict(zip(self.batch.agents, poses)))
        self.robots = self.batch.game().robots

    def step(self, *actions, times=1):
        """Seats without an action stand still. Return the observations by field."""
        given = np.zeros((1, self.batch.num_seats, *self.batch.action_space.shape))
        for seat, action in enumerate(actions):
            given[0, seat, : len(action)] = action
        for _ in range(times):
            self.batch.step(given)
        return self.batch.layout.unpack(self.batch.obs[0].copy())

    def hear(self, *actions):
        """Each seat's messages after a step, as {channel: payload}."""
        seen = self.step(*actions)
        payloads = seen["messages"] @ 2 ** np.arange(seen["messages"].shape[-1])
        return [
            {int(channel): int(row[channel]) for channel in np.flatnonzero(strengths)}
            for row, strengths in zip(payloads, seen["strengths"])
        ]

    def metric(self, name):
        return self.batch.metrics[name][0, 0]


class Run:
    """A policy in every seat of a batch."""

    def __init__(self, batch, policy):
        self.batch, self.policy = batch, botyard.load_policy(policy, batch)
        self.memory = self.policy.initial_state(range(batch.num_envs * batch.num_seats))
        self.registers = sdk.registers_of(self.memory)

    def tick(self, times=1):
        for _ in range(times):
            actions, self.memory = self.policy.predict(self.batch.obs, self.memory)
            self.batch.step(actions)
        return actions


def play(task, policy, envs=1, **options):
    batch = botyard.make_batch(f"Swarm{task}-v0", envs, autoreset="disabled", **options)
    batch.reset(seed=0)
    return Run(batch, policy)


def means(task, policy, episodes, **options):
    report = botyard.evaluate(f"Swarm{task}-v0", policy, episodes, **options)
    return {name: estimate["mean"] for name, estimate in report["metrics"].items()}
