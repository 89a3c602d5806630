"""Driving envs and commands from tests."""

import hashlib
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
from gymnasium.utils.env_checker import data_equivalence

import botyard
from botyard.envs.core.actions import bounds

ROOT = Path(__file__).resolve().parents[2]


def draw_actions(space, *leading, seed=0):
    """Random actions of one seat's space, with some leading axes."""
    (low, high), rng = bounds(space), np.random.default_rng(seed)
    shape = (*leading, len(low))
    if space.dtype.kind == "f":
        actions = rng.uniform(low, high, shape).astype(space.dtype)
    else:
        actions = rng.integers(low.astype(int), high.astype(int) + 1, shape)
    return actions.reshape(*leading, *space.shape)


def rollout(env, actions):
    """Step a Gymnasium env, resetting it whenever an episode ends."""
    results = []
    for action in actions:
        results.append(env.step(action))
        if results[-1][2] or results[-1][3]:
            results.append(env.reset())
    return results


def same(first, second):
    return data_equivalence(first, second, exact=True)


def joined(obs):
    """A batch's observations as one array, (rows, seats, ...), also where they are a `Dict`."""
    if not isinstance(obs, dict):
        return obs.copy()
    return np.concatenate([part.reshape(*part.shape[:2], -1) for part in obs.values()], axis=2)


def digest_of_play(env_id, steps=150):
    """Hash a seeded stretch of a batch, with the scripted policy playing every seat."""
    batch = botyard.make_batch(env_id, 2)
    policy, digest = botyard.load_policy("scripted", batch), hashlib.sha256()
    obs, memory = batch.reset(seed=5), policy.initial_state(range(2 * batch.num_seats))
    noise = draw_actions(batch.action_space, steps, 2, batch.num_seats)
    starts = None
    for step in range(steps):
        actions, memory = policy.predict(obs, memory, starts)
        fits = actions.shape == noise[step].shape and step % 5
        obs, reward, terminated, truncated = batch.step(actions if fits else noise[step])
        starts = (terminated | truncated).all(axis=1)
        digest.update(joined(obs).tobytes() + reward.tobytes() + actions.tobytes())
    return digest.hexdigest()


def python(*arguments, cwd=None, **variables):
    """Run Python in a new process that can import the examples and the tests' support modules."""
    folders = [Path(__file__).parent, ROOT / "examples", os.getenv("PYTHONPATH")]
    path = os.pathsep.join(map(str, filter(None, folders)))
    return subprocess.run(
        [sys.executable, *map(str, arguments)],
        env=os.environ | {"PYTHONPATH": path} | variables,
        cwd=cwd,
        capture_output=True,
        text=True,
        timeout=900,
    )
