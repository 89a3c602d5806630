"""A batch on the CPU and one on the device, played alike and compared after every call."""

import numpy as np
import torch

import botyard
from botyard.envs.core.actions import bounds
from botyard.envs.core.engine.gpu.batch import TENSORS


def on_host(value):
    if isinstance(value, dict):
        return {name: on_host(part) for name, part in value.items()}
    return value.numpy(force=True).copy() if torch.is_tensor(value) else value


def assert_same(theirs, ours, what, tolerance=0.0):
    theirs = on_host(theirs)
    if isinstance(ours, dict):
        assert theirs.keys() == ours.keys()
        for name, part in ours.items():
            assert_same(theirs[name], part, f"{what}[{name}]", tolerance)
    elif tolerance:
        np.testing.assert_allclose(theirs, ours, tolerance, tolerance, err_msg=what, strict=True)
    else:
        np.testing.assert_array_equal(theirs, ours, what, strict=True)


class Twins:
    """With no tolerance, they must agree in every bit."""

    def __init__(self, env_id, rows=3, tolerance=0.0, make=botyard.make_batch, **options):
        self.cpu, self.gpu = (make(env_id, rows, device=d, **options) for d in ("cpu", "cuda"))
        self.tolerance, self.ends, self._rng = tolerance, 0, np.random.default_rng(0)
        self.call("reset", 7)

    def call(self, method, *given, **named):
        """The device's batch gets arrays as tensors."""
        expected = getattr(self.cpu, method)(*given, **named)
        there = {name: self.tensor(value) for name, value in named.items()}
        result = getattr(self.gpu, method)(*map(self.tensor, given), **there)
        if method in ("state", "expert_action"):
            assert_same(result, expected, method, self.tolerance)
        self.compare()
        return expected

    def tensor(self, value):
        is_array = isinstance(value, np.ndarray)
        return torch.tensor(value, device=self.gpu.device) if is_array else value

    def compare(self):
        for name in TENSORS:
            assert_same(getattr(self.gpu, name), getattr(self.cpu, name), name, self.tolerance)
        for name in ("steps", "count"):
            assert_same(self.gpu.episodes[name], self.cpu.episodes[name], name)

    def random_actions(self):
        space, (low, high) = self.cpu.action_space, bounds(self.cpu.action_space)
        size = (*self.cpu.reward.shape, len(low))
        if space.dtype.kind == "f":
            actions = self._rng.uniform(1.1 * low, 1.1 * high, size)
        else:
            actions = self._rng.integers(low, high + 1, size)
        return actions.astype(space.dtype).reshape(*size[:2], *space.shape)

    def play(self, steps, expert=False, state=False):
        """The expert is followed at two steps of three, and is not asked at the third."""
        for step in range(steps):
            asks = expert and step % 3 < 2
            self.call("step", self.call("expert_action") if asks else self.random_actions())
            self.ends += int((self.cpu.terminated | self.cpu.truncated).all(axis=1).sum())
            if state:
                self.call("state")
        self.gpu.check()
        return self
