"""The actor and the critic in torch. They share their hidden layers."""

import math
from itertools import pairwise
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from ...errors import BotyardError
from ...policies.network import STRIDE, Layer, Network
from .distributions import Gaussian, MultiCategorical
from .hyperparameters import PPORecipe
from .training_env import TrainingEnv

FILTER_SIDE = 4
FIRST_LOG_STD = -0.5
SLOWEST_GATE = -4.0  # a logit; at first, the memory's units last from 2 steps to about 50


class Observed(NamedTuple):
    """What the network reads. Each is (steps, seats, ...)."""

    inputs: Tensor
    #: What the action mask adds to the actor's outputs.
    mask_logits: Tensor
    #: What only the critic sees.
    critic_inputs: Tensor
    #: 0 at the start of an episode, and otherwise 1.
    remembers: Tensor


class UGRNN(nn.Module):
    """A GRU with no reset gate. It learns about as well, with a third fewer weights and steps."""

    def __init__(self, inputs: int, units: int) -> None:
        super().__init__()
        self.input = _dense(inputs, 2 * units, 1)
        self.weight = nn.Parameter(nn.init.orthogonal_(torch.empty(2 * units, units), 0.5))
        self.input.bias.data[:units] = torch.linspace(0, SLOWEST_GATE, units)

    def forward(self, inputs: Tensor, memory: Tensor, remembers: Tensor) -> Tensor:
        """Return the memory after each step."""
        # Gates and candidates are kept apart, since torch is slow on halves of rows.
        halves = zip(self.input.weight.chunk(2), self.input.bias.chunk(2))
        gates, candidates = (nn.functional.linear(inputs, *half) for half in halves)
        (to_gate, to_candidate), memories = self.weight.T.chunk(2, dim=1), []
        for gate, candidate, keep in zip(gates, candidates, remembers[..., None]):
            memory = memory * keep
            gate = torch.addmm(gate, memory, to_gate).float().sigmoid_()
            memory = memory.lerp(torch.addmm(candidate, memory, to_candidate).float().tanh_(), gate)
            memories.append(memory)
        return torch.stack(memories)


class ActorCritic(nn.Module):
    def __init__(self, env: TrainingEnv, recipe: PPORecipe) -> None:
        super().__init__()
        self.sizes, self.image_shape = env.decoder.sizes, env.interface.image_shape
        if recipe.filters and not self.image_shape:
            raise BotyardError("filters are for pictures, and the network reads none")
        channels = [*self.image_shape[-1:], *recipe.filters]
        self.filters = nn.ModuleList(
            _initialised(nn.Conv2d(*pair, FILTER_SIDE, STRIDE), math.sqrt(2))
            for pair in pairwise(channels)
        )
        try:
            inputs = self._convolve(torch.zeros(1, env.inputs)).shape[1]
        except RuntimeError:
            raise BotyardError(f"the pictures are too small for filters {recipe.filters}") from None
        widths = [inputs, recipe.layers[0] + recipe.memory, *recipe.layers[1:]]
        self.hidden = nn.ModuleList(
            _dense(*pair, math.sqrt(2)) for pair in zip(widths, recipe.layers)
        )
        self.core = UGRNN(recipe.layers[0], recipe.memory) if recipe.memory else None
        self.actor = _dense(widths[-1], env.decoder.outputs, 0.01)
        self.critic = nn.Sequential(
            _dense(widths[-1] + env.critic_size, recipe.critic_width, 1),
            nn.ReLU(inplace=True),
            _dense(recipe.critic_width, 1, 0.1),
        )
        spreads = torch.full((env.decoder.outputs,), FIRST_LOG_STD)
        self.log_std = None if env.decoder.is_discrete else nn.Parameter(spreads)

    def forward(
        self, observed: Observed, memory: Tensor
    ) -> tuple[MultiCategorical | Gaussian, Tensor, Tensor]:
        """Return the picks' distribution and the value, step after step, and the last memory."""
        first, *others = self.hidden
        features = [first(self._convolve(observed.inputs.flatten(0, 1))).relu_()]
        if self.core:
            by_step = features[0].unflatten(0, observed.remembers.shape)
            memories = self.core(by_step, memory, observed.remembers)
            features, memory = [*features, memories.flatten(0, 1)], memories[-1]
        for layer in others:
            features = [_apply(layer, features).relu_()]
        critic, relu, head = self.critic
        critic_inputs = [*features, observed.critic_inputs.flatten(0, 1)]
        value = head(relu(_apply(critic, critic_inputs))).flatten().float()
        outputs = _apply(self.actor, features).float()
        if self.log_std is not None:
            return Gaussian(outputs, self.log_std), value, memory
        logits = outputs + observed.mask_logits.flatten(0, 1)
        return MultiCategorical(logits, self.sizes), value, memory

    def _convolve(self, inputs: Tensor) -> Tensor:
        if not self.filters:
            return inputs
        size = math.prod(self.image_shape)
        pictures = inputs[:, :size].reshape(-1, *self.image_shape[1:]).permute(0, 3, 1, 2)
        for layer in self.filters:
            pictures = layer(pictures).relu_()
        found = pictures.permute(0, 2, 3, 1).reshape(len(inputs), -1)
        return torch.cat([found, inputs[:, size:]], dim=1)

    def _actor_layers(self) -> list[tuple[str, list[Tensor], Tensor]]:
        """Each layer's kind, the parts of its weight from left to right, and its bias."""
        kinds: list[Any] = [("conv", each) for each in self.filters]
        kinds += [*(("relu", each) for each in self.hidden), ("linear", self.actor)]
        layers = [(kind, [each.weight], each.bias) for kind, each in kinds]
        if core := self.core:
            weights = [core.input.weight, core.weight]
            layers.insert(len(self.filters) + 1, ("ugrnn", weights, core.input.bias))
        return layers

    def export(self) -> Network:
        """Copy the actor out of torch."""
        layers = [
            Layer(kind, torch.cat(weights, dim=1).numpy(force=True), bias.numpy(force=True).copy())
            for kind, weights, bias in self._actor_layers()
        ]
        log_std = torch.zeros(0) if self.log_std is None else self.log_std
        return Network(layers, log_std.numpy(force=True).copy())

    @torch.no_grad()
    def copy_actor(self, network: Network) -> None:
        """Undo `export`."""
        ours, theirs = (
            ", ".join(f"{kind} {weight.shape}" for kind, weight, _ in each.layers)
            for each in (self.export(), network)
        )
        if ours != theirs or len(network.log_std) != len(self.export().log_std):
            raise BotyardError(f"it has the layers {theirs}, and this run has {ours}")
        for (_, weights, bias), layer in zip(self._actor_layers(), network.layers):
            parts = torch.from_numpy(layer.weight).split([part.shape[1] for part in weights], dim=1)
            for weight, stored in zip((*weights, bias), (*parts, torch.from_numpy(layer.bias))):
                weight.copy_(stored)
        if self.log_std is not None:
            self.log_std.copy_(torch.from_numpy(network.log_std))


def _apply(layer: Any, parts: list[Tensor]) -> Tensor:
    """Run a dense layer on some inputs side by side, without the time that joining them takes."""
    if len(parts) == 1:
        return layer(parts[0])
    first, *weights = layer.weight.T.split([part.shape[1] for part in parts])
    outputs = torch.addmm(layer.bias, parts[0], first)
    for part, weight in zip(parts[1:], weights):
        outputs.addmm_(part.to(outputs.dtype), weight.to(outputs.dtype))
    return outputs


def _dense(inputs: int, outputs: int, gain: float) -> nn.Linear:
    return _initialised(nn.Linear(inputs, outputs), gain)


def _initialised(layer: Any, gain: float) -> Any:
    nn.init.orthogonal_(layer.weight, gain)
    nn.init.zeros_(layer.bias)
    return layer
