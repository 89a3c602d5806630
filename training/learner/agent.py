"""The actor and critic in torch, as a policy for Stable-Baselines3's PPO."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import torch
from stable_baselines3.common.policies import BasePolicy
from torch import Tensor, nn

from ...policies.network import MASKED, STRIDE, Network
from .course import Course
from .muon import Muon

CRITIC_WIDTH = 32
FILTER_SIDE = 4
FIRST_LOG_STD = -0.5


class Choices:
    """Independent choices. SB3's own class takes longer than the network, with its checks."""

    def __init__(self, scores: Tensor, sizes: Sequence[int]) -> None:
        # With the samples last, torch vectorises a softmax over few values.
        self.parts = [part.log_softmax(0) for part in scores.T.contiguous().split(list(sizes))]

    def sample(self) -> Tensor:
        picks = []
        for part in self.parts:
            totals = part.exp().cumsum(0)
            picks.append((totals <= torch.rand(part.shape[1]) * totals[-1]).sum(0))
        return torch.stack(picks, dim=1)

    def log_prob(self, picks: Tensor) -> Tensor:
        """By part. A pick that is masked, or not on the menu, counts for nothing."""
        places = picks.long().T
        found = torch.cat([p.gather(0, at.clamp(0)[None]) for p, at in zip(self.parts, places)])
        return (found * ((places >= 0) & (found > MASKED / 2))).T

    def entropy(self) -> Tensor:
        every = torch.cat(self.parts).clamp(-30)  # exp is slow where it underflows
        return -(every.exp() * every).T


class Agent(BasePolicy):
    """Actor and critic share their hidden layers. Only the critic reads the hints."""

    optimizer: Any

    def __init__(self, *spaces: Any, course: Course, **_: Any) -> None:
        super().__init__(*spaces[:2])
        columns, menu, image = course.columns, course.menu, course.lens.image
        self.columns, self.menu, self.image = columns, menu, image
        channels = [image[-1], *course.recipe.filters] if image else []
        self.filters = nn.ModuleList(
            _started(nn.Conv2d(*pair, FILTER_SIDE, STRIDE), math.sqrt(2))
            for pair in pairwise(channels)
        )
        widths = [self._look(torch.zeros(1, columns.inputs.stop)).shape[1], *course.recipe.layers]
        self.hidden = nn.ModuleList(_dense(*pair, math.sqrt(2)) for pair in pairwise(widths))
        self.actor = _dense(widths[-1], menu.outputs, 0.01)
        hints = columns.hints.stop - columns.hints.start
        self.critic = nn.Sequential(
            _dense(widths[-1] + hints, CRITIC_WIDTH, 1), nn.ReLU(), _dense(CRITIC_WIDTH, 1, 0.1)
        )
        if not menu.is_discrete:
            self.log_std = nn.Parameter(torch.full((menu.outputs,), FIRST_LOG_STD))
        weights = dict(self.named_parameters())
        inner = (name for name in weights if name.startswith(("filters", "hidden")))
        self.optimizer = Muon(weights, [name for name in inner if weights[name].ndim > 1])

    def _look(self, inputs: Tensor) -> Tensor:
        if not self.filters:
            return inputs
        size = math.prod(self.image)
        pictures = inputs[:, :size].reshape(-1, *self.image[1:]).permute(0, 3, 1, 2)
        for layer in self.filters:
            pictures = layer(pictures).relu_()
        found = pictures.permute(0, 2, 3, 1).reshape(len(inputs), -1)
        return torch.cat([found, inputs[:, size:]], dim=1)

    def judge(self, rows: Tensor) -> tuple[Any, Tensor]:
        """Return the distribution of picks, and the value."""
        values = self._look(rows[:, self.columns.inputs])
        for layer in self.hidden:
            values = layer(values).relu_()
        worth = self.critic(torch.cat([values, rows[:, self.columns.hints]], dim=1))
        outputs = self.actor(values)
        if self.menu.is_discrete:
            return Choices(outputs + rows[:, self.columns.penalties], self.menu.sizes), worth
        return torch.distributions.Normal(outputs, self.log_std.exp(), validate_args=False), worth

    def forward(self, rows: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        odds, worth = self.judge(rows)
        picks = odds.sample()
        return picks, worth, odds.log_prob(picks).sum(1)

    def evaluate_actions(self, rows: Tensor, picks: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        odds, worth = self.judge(rows)
        return worth, odds.log_prob(picks).sum(1), odds.entropy().sum(1)

    def predict_values(self, rows: Tensor) -> Tensor:
        return self.judge(rows)[1]

    def _predict(self, observation: Any, deterministic: bool = False) -> Tensor:
        return self.forward(observation)[0]

    def export(self) -> Network:
        """Copy the actor out of torch."""
        layers: list[Any] = [*self.filters, *self.hidden, self.actor]
        return Network(
            [_copied(layer.weight) for layer in layers],
            [_copied(layer.bias) for layer in layers],
            _copied(getattr(self, "log_std", torch.zeros(0))),
        )


def _dense(inputs: int, outputs: int, gain: float) -> nn.Linear:
    return _started(nn.Linear(inputs, outputs), gain)


def _started(layer: Any, gain: float) -> Any:
    nn.init.orthogonal_(layer.weight, gain)
    nn.init.zeros_(layer.bias)
    return layer


def _copied(weight: Tensor) -> Any:
    return np.array(weight.detach().numpy())
