"""The actor and critic in torch, as a policy for Stable-Baselines3's PPO."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import torch
from stable_baselines3.common.policies import BasePolicy
from torch import Tensor, nn

from ...policies.network import MASKED_LOGIT, STRIDE, Network
from .muon import Muon
from .training_env import TrainingEnv

CRITIC_WIDTH = 32
FILTER_SIDE = 4
FIRST_LOG_STD = -0.5


class MultiCategorical:
    """A categorical for each part of an action. SB3's own is slowed by its checks."""

    def __init__(self, logits: Tensor, sizes: Sequence[int]) -> None:
        # With the samples last, torch vectorises a softmax over few values.
        self.parts = [part.log_softmax(0) for part in logits.T.contiguous().split(list(sizes))]

    def sample(self) -> Tensor:
        picks = []
        for part in self.parts:
            totals = part.exp().cumsum(0)
            picks.append((totals <= torch.rand(part.shape[1]) * totals[-1]).sum(0))
        return torch.stack(picks, dim=1)

    def log_prob(self, picks: Tensor) -> Tensor:
        """A categorical for each part of an action. SB3 has one, but its checks are slow."""
        places = picks.long().T
        found = torch.cat([p.gather(0, at.clamp(0)[None]) for p, at in zip(self.parts, places)])
        return (found * ((places >= 0) & (found > MASKED_LOGIT / 2))).T

    def entropy(self) -> Tensor:
        every = torch.cat(self.parts).clamp(-30)  # exp is slow where it underflows
        return -(every.exp() * every).T


class ActorCritic(BasePolicy):
    """Actor and critic share their hidden layers. Only the critic reads `critic_inputs`."""

    optimizer: Any

    def __init__(self, *spaces: Any, training_env: TrainingEnv, **_: Any) -> None:
        super().__init__(*spaces[:2])
        columns, decoder, image_shape = (
            training_env.columns,
            training_env.decoder,
            training_env.extractor.image_shape,
        )
        self.columns, self.decoder, self.image_shape = columns, decoder, image_shape
        channels = [image_shape[-1], *training_env.recipe.filters] if image_shape else []
        self.filters = nn.ModuleList(
            _initialised(nn.Conv2d(*pair, FILTER_SIDE, STRIDE), math.sqrt(2))
            for pair in pairwise(channels)
        )
        widths = [
            self._convolve(torch.zeros(1, columns.inputs.stop)).shape[1],
            *training_env.recipe.layers,
        ]
        self.hidden = nn.ModuleList(_dense(*pair, math.sqrt(2)) for pair in pairwise(widths))
        self.actor = _dense(widths[-1], decoder.outputs, 0.01)
        critic_inputs = columns.critic_inputs.stop - columns.critic_inputs.start
        self.critic = nn.Sequential(
            _dense(widths[-1] + critic_inputs, CRITIC_WIDTH, 1),
            nn.ReLU(),
            _dense(CRITIC_WIDTH, 1, 0.1),
        )
        if not decoder.is_discrete:
            self.log_std = nn.Parameter(torch.full((decoder.outputs,), FIRST_LOG_STD))
        weights = dict(self.named_parameters())
        inner = (name for name in weights if name.startswith(("filters", "hidden")))
        self.optimizer = Muon(weights, [name for name in inner if weights[name].ndim > 1])

    def _convolve(self, inputs: Tensor) -> Tensor:
        if not self.filters:
            return inputs
        size = math.prod(self.image_shape)
        pictures = inputs[:, :size].reshape(-1, *self.image_shape[1:]).permute(0, 3, 1, 2)
        for layer in self.filters:
            pictures = layer(pictures).relu_()
        found = pictures.permute(0, 2, 3, 1).reshape(len(inputs), -1)
        return torch.cat([found, inputs[:, size:]], dim=1)

    def distribution_and_value(self, rows: Tensor) -> tuple[Any, Tensor]:
        """Run the network. It is not `forward`, which SB3 requires to sample an action."""
        features = self._convolve(rows[:, self.columns.inputs])
        for layer in self.hidden:
            features = layer(features).relu_()
        value = self.critic(torch.cat([features, rows[:, self.columns.critic_inputs]], dim=1))
        outputs = self.actor(features)
        if self.decoder.is_discrete:
            return MultiCategorical(
                outputs + rows[:, self.columns.mask_logits], self.decoder.sizes
            ), value
        return torch.distributions.Normal(outputs, self.log_std.exp(), validate_args=False), value

    def forward(self, rows: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        distribution, value = self.distribution_and_value(rows)
        picks = distribution.sample()
        return picks, value, distribution.log_prob(picks).sum(1)

    def evaluate_actions(self, rows: Tensor, picks: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        distribution, value = self.distribution_and_value(rows)
        return value, distribution.log_prob(picks).sum(1), distribution.entropy().sum(1)

    def predict_values(self, rows: Tensor) -> Tensor:
        return self.distribution_and_value(rows)[1]

    def _predict(self, observation: Any, deterministic: bool = False) -> Tensor:
        return self.forward(observation)[0]

    def export(self) -> Network:
        """Copy the actor out of torch."""
        layers: list[Any] = [*self.filters, *self.hidden, self.actor]
        return Network(
            [_to_numpy(layer.weight) for layer in layers],
            [_to_numpy(layer.bias) for layer in layers],
            _to_numpy(getattr(self, "log_std", torch.zeros(0))),
        )


def _dense(inputs: int, outputs: int, gain: float) -> nn.Linear:
    return _initialised(nn.Linear(inputs, outputs), gain)


def _initialised(layer: Any, gain: float) -> Any:
    nn.init.orthogonal_(layer.weight, gain)
    nn.init.zeros_(layer.bias)
    return layer


def _to_numpy(weight: Tensor) -> Any:
    return np.array(weight.detach().numpy())
