"""PPO, from top to bottom: play a rollout, estimate its advantages, and take gradient steps."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import torch
from torch import Tensor

from ...envs.core.records import Array
from ...policies.network import Network
from . import league
from .actor_critic import ActorCritic, Observed
from .base import Learner
from .hyperparameters import PPORecipe
from .muon import Muon
from .schedule import Phase

IMITATION_MINIBATCH = 1024


class Played(NamedTuple):
    """What came of each step. Each is (steps, seats), and `picks` has the action's parts too."""

    #: The learner's own, or while it imitates, the teacher's.
    picks: Tensor
    log_probs: Tensor
    values: Tensor
    rewards: Tensor
    #: 0 where the seat's episode terminated, and otherwise 1.
    goes_on: Tensor
    #: 0 for a seat that is out of its game, and for a step that the time limit cut off from what
    #: would have followed. These teach nothing.
    counts: Tensor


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
        self.device = torch.device(self.hardware.device)
        self.model = ActorCritic(env, recipe).to(self.device)
        self.optimizer = Muon(dict(self.model.named_parameters()), ("filters", "hidden", "core"))
        self.members = [self.network()] if recipe.self_play else []
        self._moment = league.SNAPSHOTS  # of the last rollout; the first adds no member
        self.precision = recipe.precision
        if self.precision == "fastest":
            self.precision = self.hardware.fastest_precision()

        # The env writes into these, so they stay on the CPU. The one more step is for its value.
        shape = (self.rollout_steps + 1, env.num_seats)
        self.observed = Observed(
            inputs=torch.zeros(*shape, env.inputs),
            mask_logits=torch.zeros(*shape, env.decoder.outputs),
            critic_inputs=torch.zeros(*shape, env.critic_size),
            remembers=torch.zeros(shape),
        )
        parts = len(env.decoder.sizes) or env.decoder.outputs
        self.played = Played(torch.zeros(*shape, parts), *torch.zeros(5, *shape))
        self.memory = torch.zeros(env.num_seats, recipe.memory, device=self.device)

    def begin(self, phase: Phase, seed: int) -> None:
        teacher = self.recipe.imitate if phase.is_imitating else None
        self.env.start(seed, phase.lesson, teacher, self.members)
        self.memory = torch.zeros_like(self.memory)

    def learn_rollout(self) -> dict[str, float]:
        recipe, is_imitating = self.recipe, self.schedule.phase.is_imitating
        self._update_league()
        first_memory = self.memory
        self._play(is_imitating)
        observed = Observed(*(part[:-1].to(self.device) for part in self.observed))
        played = Played(*(part[:-1].to(self.device) for part in self.played))
        advantages = self._advantages().to(self.device)
        returns = advantages + played.values

        size, epochs = (
            (IMITATION_MINIBATCH, 1) if is_imitating else (recipe.minibatch, recipe.epochs)
        )
        rate, records = self.schedule.learning_rate, []
        for _ in range(epochs):
            for steps, seats in self._minibatches(size):
                distribution, values, _ = self._forward(
                    Observed(*(part[steps, seats] for part in observed)), first_memory[seats]
                )
                picks, old_log_probs, counts, advantage, target = (
                    part[steps, seats].flatten(0, 1)
                    for part in (played.picks, played.log_probs, played.counts, advantages, returns)
                )
                if is_imitating:
                    loss = (distribution.imitation_loss(picks.T).sum(0) * counts).mean()
                    record = {"imitation_loss": loss}
                else:
                    log_ratios = distribution.log_prob(picks.T).sum(0) - old_log_probs
                    entropy = (distribution.entropy().sum(0) * counts).mean()
                    loss = self._clipped_loss(log_ratios, advantage, counts)
                    loss = loss - self._entropy_weight() * entropy
                    divergence = log_ratios.detach().square().mean() / 2
                    record = {"entropy_loss": -entropy, "approx_kl": divergence}
                record["value_loss"] = ((values - target).square() * counts).mean()
                (loss + recipe.value_weight * record["value_loss"]).backward()
                self.optimizer.step(rate)
                records.append(torch.stack(list(record.values())).detach())

        means = dict(zip(record, torch.stack(records).mean(0).tolist()))
        means["explained_variance"] = float(1 - advantages.var() / (returns.var() + 1e-12))
        return {f"train/{name}": value for name, value in means.items()}

    @torch.no_grad()
    def _play(self, is_imitating: bool) -> None:
        """Fill the buffers with a rollout."""
        env = self.env
        observed: Any = Observed(*(part.numpy() for part in self.observed))  # type: ignore[arg-type]
        played: Any = Played(*(part.numpy() for part in self.played))  # type: ignore[arg-type]
        for step in range(self.rollout_steps + 1):
            env.write_inputs(observed.inputs[step])
            env.write_mask_logits(observed.mask_logits[step])
            env.write_critic_inputs(observed.critic_inputs[step])
            observed.remembers[step] = ~env.starts()
            now = Observed(*(part[step : step + 1].to(self.device) for part in self.observed))
            distribution, values, memory = self._forward(now, self.memory)
            played.values[step] = values.numpy(force=True)
            if step == self.rollout_steps:
                break

            picks, self.memory = distribution.sample(), memory
            played.log_probs[step] = distribution.log_prob(picks).sum(0).numpy(force=True)
            played.picks[step] = chosen = picks.numpy(force=True).T
            if is_imitating:
                labels = env.teachers_picks()
                played.picks[step, : len(labels)] = labels
            env.observe_into(observed.inputs[step + 1])
            outcome = env.step(chosen, self.schedule.teacher_share if is_imitating else 0.0)
            played.rewards[step], played.goes_on[step] = outcome.reward, ~outcome.terminated
            played.counts[step] = outcome.has_played & ~outcome.truncated
            if is_imitating:  # the teacher is not asked in the games of self-play
                played.counts[step, len(labels) :] = 0

    def _forward(self, observed: Observed, memory: Tensor) -> tuple[Any, Tensor, Tensor]:
        if self.precision == "float32":
            return self.model(observed, memory)
        with torch.autocast(self.device.type, torch.bfloat16):
            return self.model(observed, memory)

    def _advantages(self) -> Tensor:
        """Generalised advantage estimation."""
        recipe, values = self.recipe, self.played.values
        _, _, _, rewards, goes_on, counts = (part[:-1] for part in self.played)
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
