"""The learner: imitation if the recipe has a teacher, and then Stable-Baselines3's PPO."""

import dataclasses
import hashlib
import time
from typing import Any

import numpy as np
import torch
from stable_baselines3 import PPO
from stable_baselines3.common.logger import Logger

from ...envs.core.engine.batch import Batch
from ...envs.core.engine.players import Player
from ...envs.core.records import Array
from ...errors import BotyardError
from ...make import Seating, make_world
from ...policies import loading
from ...policies.features import make_extractor
from ...policies.network import ActionDecoder, Network, PolicyConfig
from ...policies.run_folder import network_arrays, network_from
from .actor_critic import ActorCritic
from .opponent_pool import OpponentPool
from .recipes import Recipe
from .training_env import TrainingEnv

LAST_RATE = 0.02  # of the first learning rate
HANDOVER_SHARE = 0.2  # of imitation: the teacher hands over all of its rows within this part
IMITATION_MINIBATCH = 1024
SNAPSHOTS = 16  # that self-play adds to its pool in a run
LOSSES = [
    f"train/{name}"
    for name in ("imitation_loss", "value_loss", "entropy_loss", "approx_kl", "explained_variance")
]


def level_seed(seed: int, steps: int = 0) -> int:
    """Hash a run's seed far above 2³², so runs share no levels with each other or evaluation."""
    return int.from_bytes(hashlib.sha256(f"botyard {seed} {steps}".encode()).digest()[:7]) + 2**62


class Learner(PPO):
    """Learns one rollout at a time, and can be saved and restored between any two."""

    policy: ActorCritic  # type: ignore[assignment]

    def __init__(
        self,
        env_id: str,
        options: dict[str, Any],
        recipe: Recipe,
        policy_config: PolicyConfig,
        seed: int,
    ) -> None:
        self.recipe, self.run_seed, self.seconds = recipe, seed, 0.0
        self.options, self.policy_config = options, policy_config
        self._done = 0  # the steps before this rollout
        self.pool: OpponentPool | None = None
        self.training_env = training_env = self._make_training_env(env_id, options, policy_config)
        self.columns = ["steps", *training_env.batches[0].metric_names, *LOSSES]
        rollout_steps = max(2, min(recipe.rollout_steps, recipe.steps // training_env.num_envs))
        self.samples = rollout_steps * training_env.num_envs
        self.total_steps = max(1, recipe.steps // self.samples) * self.samples
        share = recipe.imitation_share if recipe.imitate else 0
        self.imitation_steps = round(share * self.total_steps / self.samples) * self.samples
        super().__init__(
            ActorCritic,  # type: ignore[arg-type]
            training_env,
            n_steps=rollout_steps,
            batch_size=_divisor_near(self.samples, recipe.minibatch),
            n_epochs=recipe.epochs,
            gamma=recipe.gamma,
            gae_lambda=recipe.gae_lambda,
            ent_coef=recipe.entropy,
            policy_kwargs={"training_env": training_env},
            seed=level_seed(seed) % 2**32,
            device="cpu",
        )
        self.set_logger(Logger(None, []))
        self.lr_schedule = lambda _: self._rate()

    def _make_training_env(
        self, env_id: str, options: dict[str, Any], policy_config: PolicyConfig
    ) -> TrainingEnv:
        recipe = self.recipe
        seating, options = Seating.split(options, opponents="scripted")
        world = make_world(env_id, **options)
        own, _ = seating.assign(world)
        rows = max(1, recipe.seats // len(own) // (3 if recipe.self_play else 1))
        batches = [seating.batch(world, rows)]
        if recipe.self_play:
            sides = [seat.side for seat in world.seats()]
            ours = [seat for seat, side in enumerate(sides) if side == sides[world.learner]]
            theirs = [seat for seat in range(len(sides)) if seat not in ours]
            if not theirs:
                raise BotyardError(f"self-play needs two sides, and {world.task_id} has one")
            self.pool = _random_pool(world, policy_config)
            batches.append(dataclasses.replace(seating, opponents=self.pool).batch(world, rows))
            players, limit = [Player(self.pool, ours)], seating.step_limit(env_id)
            batches.append(
                Batch(world, rows, seats=theirs, players=players, max_episode_steps=limit)
            )
        teacher = _teacher(recipe.imitate, world, own) if recipe.imitate is not None else None
        return TrainingEnv(batches, recipe, policy_config, teacher)

    @property
    def is_imitating(self) -> bool:
        return self._done < self.imitation_steps

    def next_rollout(self) -> dict[str, float]:
        """Collect a rollout and learn from it. Return a point of the learning curve."""
        training_env, self._done = self.training_env, self.num_timesteps
        if self.is_imitating:
            training_env.teacher_share = max(
                0.0, 1 - self._done / (HANDOVER_SHARE * self.imitation_steps)
            )
        else:
            training_env.teacher = None
        if self._last_obs is None:  # a resumed run goes on with new levels and new draws
            training_env.start(level_seed(self.run_seed, self._done))
            self.set_random_seed(level_seed(self.run_seed, self._done) % 2**32)
        started = time.process_time()
        self.logger.dump()  # it has no outputs, so this only empties it
        self.learn(self.samples, log_interval=None, reset_num_timesteps=False)  # type: ignore[arg-type]
        before, after = (
            SNAPSHOTS * n // self.total_steps for n in (self._done, self.num_timesteps)
        )
        if self.pool and after > before:
            self.pool.add(self.policy.export())
        self.seconds += time.process_time() - started
        point: dict[str, float] = {"steps": self.num_timesteps}
        if training_env.episodes:
            point |= zip(
                training_env.batches[0].metric_names,
                np.mean(training_env.episodes, axis=0).tolist(),
            )
        logged = self.logger.name_to_value
        return point | {name: float(logged[name]) for name in LOSSES if name in logged}

    def train(self) -> None:
        if not self.is_imitating:
            return super().train()
        # DAgger on fresh samples. The critic learns too, so that PPO can take over.
        self._update_learning_rate(self.policy.optimizer)
        for batch in self.rollout_buffer.get(_divisor_near(self.samples, IMITATION_MINIBATCH)):
            distribution, value = self.policy.distribution_and_value(batch.observations)
            labels = batch.observations[:, self.training_env.columns.labels]
            loss = -(distribution.log_prob(labels.nan_to_num(-1)) * ~labels.isnan()).sum(1).mean()
            error = (value.flatten() - batch.returns).square().mean()
            self.policy.optimizer.zero_grad()
            (loss + self.vf_coef * error).backward()
            self.policy.optimizer.step()
            self.logger.record_mean("train/imitation_loss", loss.item())
            self.logger.record_mean("train/value_loss", error.item())

    def _rate(self) -> float:
        """Return the learning rate. Imitation and PPO each have their own, which falls linearly."""
        recipe, first, last = self.recipe, self.imitation_steps, self.total_steps
        if self.is_imitating:
            return recipe.imitation_rate * max(1 - self._done / first, LAST_RATE)
        return recipe.learning_rate * max((last - self._done) / (last - first), LAST_RATE)

    def snapshot(self) -> dict[str, Array]:
        """Return all that it has learnt, as plain arrays."""
        arrays = {name: tensor.detach().numpy() for name, tensor in self._tensors().items()}
        arrays["counters"] = np.array(
            [self.num_timesteps, self.seconds, self.training_env.env_seconds]
        )
        for index, network in enumerate(self.pool.networks if self.pool else []):
            arrays |= {f"pool.{index}.{k}": array for k, array in network_arrays(network).items()}
        return arrays

    def restore(self, arrays: dict[str, Array]) -> None:
        for name, tensor in self._tensors().items():
            if arrays[name].shape != tensor.shape or not np.isfinite(arrays[name]).all():
                raise ValueError(f"{name} is not {tuple(tensor.shape)} finite numbers")
            tensor.detach().copy_(torch.from_numpy(arrays[name]))
        steps, self.seconds, self.training_env.env_seconds = arrays["counters"].tolist()
        if not 0 <= steps <= self.total_steps or steps % self.samples:
            raise ValueError(f"it has taken {steps} steps of {self.total_steps}")
        self.num_timesteps = int(steps)
        if self.pool:
            members: dict[int, dict[str, Array]] = {0: {}}
            for name in (name for name in arrays if name.startswith("pool.")):
                _, index, key = name.split(".")
                members.setdefault(int(index), {})[key] = arrays[name]
            self.pool.networks = [network_from(members[index]) for index in sorted(members)]

    def _tensors(self) -> dict[str, torch.Tensor]:
        tensors: dict[str, torch.Tensor] = {}
        for name, weight in self.policy.named_parameters():
            tensors[name] = weight
            tensors |= {f"{name}.{k}": v for k, v in self.policy.optimizer.state[name].items()}
        return tensors


def _divisor_near(samples: int, about: int) -> int:
    parts = max(1, samples // about)
    while samples % parts:
        parts -= 1
    return samples // parts


def _random_pool(world: Any, policy_config: PolicyConfig) -> OpponentPool:
    """Make a pool whose one member plays at random."""
    decoder = ActionDecoder(world.action_form_in_use().space, policy_config.choices)
    blank = np.zeros((decoder.outputs, make_extractor(policy_config.lens, world).size), np.float32)
    network = Network([blank], [blank[:, 0]], blank[: 0 if decoder.is_discrete else None, 0])
    sampled = dataclasses.replace(policy_config, temperature=1.0)
    return OpponentPool("of self-play", network, sampled, world, world.config.forms())


def _teacher(policy: str, world: Any, seats: list[int]) -> Player:
    teacher = Player(loading.load(policy, world, seats), seats)
    theirs = world.with_forms(teacher.forms)
    same_observation = (
        theirs.observation_form().layout.space() == world.observation_form().layout.space()
    )
    if theirs.action_form_in_use().space != world.action_form_in_use().space or not (
        same_observation or seats == [0]
    ):
        forms = ", ".join(f"{name}={value!r}" for name, value in theirs.config.forms().items())
        raise BotyardError(
            f"{teacher} can be imitated only in its own forms: {forms}; "
            "`--imitate none` trains without a teacher"
        )
    return teacher
