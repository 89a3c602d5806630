"""PPO, from top to bottom: play a rollout, estimate its advantages, and take gradient steps."""

from collections.abc import Iterator
from functools import partial
from typing import Any, NamedTuple

import torch
from torch import Tensor

from ...envs.core.engine.device import Device
from ...envs.core.records import Array
from ...policies.network import Network
from . import league
from .actor_critic import ActorCritic, Observed
from .base import Learner
from .hyperparameters import PPORecipe
from .kickstarting import Kickstarting
from .muon import Muon
from .schedule import Phase

#: Copying gains from many small updates: so many in a rollout, of at least so many samples.
IMITATION_UPDATES, IMITATION_MINIBATCH = 32, 1024


class Played(NamedTuple):
    """What came of each step. Each is (steps, seats), and picks have the action's parts too."""

    picks: Tensor
    #: The teacher's picks, if there is one.
    labels: Tensor
    log_probs: Tensor
    values: Tensor
    rewards: Tensor
    #: 0 where the seat's episode terminated, and otherwise 1.
    goes_on: Tensor
    #: 0 for a seat that is out of its game, and for a step that the time limit cut off from what
    #: would have followed. These teach nothing.
    counts: Tensor


class Scheduled(NamedTuple):
    """What changes from one rollout to the next. A CUDA graph would freeze plain numbers."""

    learning_rate: Tensor
    entropy_weight: Tensor
    #: One for each part of the action.
    teacher_weights: Tensor


class PPO(Learner[PPORecipe]):
    losses = tuple(
        f"train/{name}"
        for name in (
            "imitation_loss",
            "value_loss",
            "entropy_loss",
            "approx_kl",
            "explained_variance",
        )
    )

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        env, recipe = self.env, self.recipe
        self.device = torch.device(self.hardware.torch_device)
        self.model = ActorCritic(env, recipe).to(self.device)
        self.optimizer = Muon(dict(self.model.named_parameters()), ("filters", "hidden", "core"))
        self.members = [self.network()] if recipe.self_play else []
        self._moment = league.SNAPSHOTS  # of the last rollout; the first adds no member
        self.precision = recipe.precision
        if self.precision == "fastest":
            self.precision = self.hardware.fastest_precision()

        parts = len(env.decoder.sizes) or env.decoder.outputs
        self.kickstarting = Kickstarting(recipe, parts)
        zeros = partial(torch.zeros, device=self.device)
        shape = (self.rollout_steps + 1, env.num_seats)  # the one more step is for its value
        self.observed = Observed(
            inputs=zeros(*shape, env.inputs, dtype=getattr(torch, self.precision)),
            mask_logits=zeros(*shape, env.decoder.outputs),
            critic_inputs=zeros(*shape, env.critic_size),
            remembers=zeros(shape),
        )
        self.played = Played(*zeros(2, *shape, parts), *zeros(5, *shape))
        self.memory = zeros(env.num_seats, recipe.memory)
        self.scheduled = Scheduled(zeros(()), zeros(()), zeros(parts))
        #: For each part of the action, 1 if PPO trains it; for each seat, 1 if it has a teacher.
        self._is_reinforced = torch.tensor(self.kickstarting.is_reinforced, device=self.device)
        self._is_taught = zeros(shape)
        self._is_taught[:, : env.task_seats] = 1

    def env_device(self) -> Device:
        return self.hardware.env_device

    def begin(self, phase: Phase, seed: int) -> None:
        self._is_imitating = phase.is_imitating
        self._has_teacher = phase.is_imitating or self.kickstarting.is_on
        teacher = self.recipe.imitate if self._has_teacher else None
        self.env.start(seed, phase.lesson, teacher, self.members)
        self.memory.zero_()
        self._learn = self.env_device().graphed(self._play_and_update)

    def learn_rollout(self) -> dict[str, float]:
        schedule, scheduled = self.schedule, self.scheduled
        self._update_league()
        self.env.lead(schedule.teacher_share if self._is_imitating else 0.0)
        scheduled.learning_rate.fill_(schedule.learning_rate)
        scheduled.entropy_weight.fill_(self._entropy_weight())
        scheduled.teacher_weights.copy_(torch.tensor(self.kickstarting.weights(schedule)))
        return {f"train/{name}": float(mean) for name, mean in self._learn().items()}

    def _play_and_update(self) -> dict[str, Tensor]:
        """This neither reads a tensor's value nor rebinds one, so a GPU can replay it."""
        recipe, first_memory = self.recipe, self.memory.clone()
        self._play()
        advantages = self._advantages()
        returns = advantages + self.played.values[:-1]

        size, epochs, records = recipe.minibatch, recipe.epochs, []
        if self._is_imitating:
            size, epochs = max(self.schedule.samples // IMITATION_UPDATES, IMITATION_MINIBATCH), 1
        for _ in range(epochs):
            for block in self._minibatches(size):
                loss, record = self._loss(block, first_memory, advantages, returns)
                loss.backward()
                self.optimizer.step(self.scheduled.learning_rate)
                records.append(torch.stack(list(record.values())).detach())

        means = dict(zip(record, torch.stack(records).mean(0)))
        return means | {"explained_variance": 1 - advantages.var() / (returns.var() + 1e-12)}

    @torch.no_grad()
    def _play(self) -> None:
        """Fill the buffers with a rollout."""
        env, observed, played = self.env, self.observed, self.played
        for step in range(self.rollout_steps + 1):
            env.write_inputs(observed.inputs[step])
            env.write_mask_logits(observed.mask_logits[step])
            env.write_critic_inputs(observed.critic_inputs[step])
            observed.remembers[step] = ~env.starts()
            now = Observed(*(part[step : step + 1] for part in observed))
            distribution, played.values[step], memory = self._forward(now, self.memory)
            if step == self.rollout_steps:
                break

            self.memory.copy_(memory)
            picks, labels = distribution.sample(), None
            played.picks[step] = picks.T
            played.log_probs[step] = self._is_reinforced @ distribution.log_prob(picks)
            if self._has_teacher:
                played.labels[step, : env.task_seats] = labels = env.teachers_picks()
            outcome = env.step(played.picks[step], labels if self._is_imitating else None)
            played.rewards[step], played.goes_on[step] = outcome.reward, ~outcome.terminated
            played.counts[step] = outcome.has_played & ~outcome.truncated

    def _loss(
        self, block: tuple[slice, slice], memory: Tensor, advantages: Tensor, returns: Tensor
    ) -> tuple[Tensor, dict[str, Tensor]]:
        """Return a minibatch's loss, and the figures for the curve."""
        played, scheduled = self.played, self.scheduled

        def of(buffer: Tensor) -> Tensor:
            return buffer[block].flatten(0, 1)

        observed = Observed(*(part[block] for part in self.observed))
        distribution, values, _ = self._forward(observed, memory[block[1]])
        counts = of(played.counts)
        record = {"value_loss": ((values - of(returns)).square() * counts).mean()}
        loss = self.recipe.value_weight * record["value_loss"]
        if self._has_teacher:
            errors = distribution.imitation_loss(of(played.labels).T)
            by_part = (errors * (counts * of(self._is_taught))).mean(1)
            loss = loss + scheduled.teacher_weights @ by_part
            record["imitation_loss"] = by_part.sum()
        if not self._is_imitating:
            log_probs = self._is_reinforced @ distribution.log_prob(of(played.picks).T)
            log_ratios = log_probs - of(played.log_probs)
            entropy = (self._is_reinforced @ distribution.entropy() * counts).mean()
            loss = loss + self._clipped_loss(log_ratios, of(advantages), counts)
            loss = loss - scheduled.entropy_weight * entropy
            record |= {"entropy_loss": -entropy, "approx_kl": log_ratios.square().mean() / 2}
        return loss, record

    def _forward(self, observed: Observed, memory: Tensor) -> tuple[Any, Tensor, Tensor]:
        if self.precision == "float32":
            return self.model(observed, memory)
        with torch.autocast(self.device.type, torch.bfloat16, cache_enabled=False):
            return self.model(observed, memory)

    def _advantages(self) -> Tensor:
        """Generalised advantage estimation."""
        recipe, values = self.recipe, self.played.values
        *_, rewards, goes_on, counts = (part[:-1] for part in self.played)
        advantages = (rewards + recipe.gamma * goes_on * values[1:] - values[:-1]) * counts
        decays = recipe.gamma * recipe.gae_lambda * goes_on * counts
        for step in reversed(range(self.rollout_steps - 1)):
            advantages[step].addcmul_(decays[step], advantages[step + 1])
        return advantages

    def _minibatches(self, size: int) -> Iterator[tuple[slice, slice]]:
        """Cut a rollout into blocks of steps and seats, in random order.

        Seats play unrelated games, so nothing needs to be shuffled and copied. A block has all
        steps of a few seats if there is a memory to unroll, and otherwise as many seats as it can.
        """
        steps, seats = self.rollout_steps, self.env.num_seats
        high = steps if self.recipe.memory else min(max(size // seats, 1), steps)
        blocks = [
            (rows, columns)
            for rows in _even_slices(steps, high)
            for columns in _even_slices(seats, max(size // high, 1))
        ]
        if self.hardware.is_gpu:  # a graph would keep its first order anyway
            return iter(blocks)
        return (blocks[index] for index in torch.randperm(len(blocks)).tolist())

    def _clipped_loss(self, log_ratios: Tensor, advantages: Tensor, counts: Tensor) -> Tensor:
        spread, mean = torch.std_mean(advantages, correction=0)
        advantages = (advantages - mean) * counts / (spread + 1e-8)
        ratios, clip = log_ratios.exp(), self.recipe.clip
        return -torch.min(ratios * advantages, ratios.clamp(1 - clip, 1 + clip) * advantages).mean()

    def _entropy_weight(self) -> float:
        first, last = self.recipe.entropy, self.recipe.last_entropy
        return first if last is None else last + (first - last) * self.schedule.share_left

    def _update_league(self) -> None:
        """Add the learner as it is, if one of the run's moments for that has come."""
        moment = int(league.SNAPSHOTS * self.schedule.progress)
        if self.members and moment > self._moment:
            self.members[:] = [*self.members, self.network()][-league.MEMBERS :]
        self._moment = moment

    def network(self) -> Network:
        return self.model.export()

    def tensors(self) -> dict[str, Tensor]:
        tensors: dict[str, Tensor] = {}
        for name, weight in self.model.named_parameters():
            tensors[name] = weight
            tensors |= {f"{name}.{key}": part for key, part in self.optimizer.state[name].items()}
        return tensors

    def start_from(self, network: Network, checkpoint: dict[str, Array]) -> None:
        """The critic comes along only if it was stored, and reads the same inputs."""
        self.model.copy_actor(network)
        critic = dict(self.model.critic.named_parameters("critic"))
        if all(
            name in checkpoint and checkpoint[name].shape == critic[name].shape for name in critic
        ):
            for name, weight in critic.items():
                weight.detach().copy_(torch.from_numpy(checkpoint[name]))
        self.members[:] = [self.network()] if self.members else []

    def snapshot(self) -> dict[str, Array]:
        return super().snapshot() | league.member_arrays(self.members)

    def restore(self, arrays: dict[str, Array]) -> None:
        super().restore(arrays)
        self.members[:] = league.members_from(arrays) if self.members else []


def _even_slices(length: int, about: int) -> list[slice]:
    parts = max(1, round(length / about))
    return [slice(length * part // parts, length * (part + 1) // parts) for part in range(parts)]
