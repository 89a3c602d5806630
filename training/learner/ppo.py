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
from ...envs.core.engine.players import Player, guest_world
from ...envs.core.records import Array
from ...errors import BotyardError
from ...make import batch_of, make_world, seat_players, step_limit
from ...policies import loading
from ...policies.lenses import make_lens
from ...policies.network import Menu, Network, Wiring
from ...policies.run_folder import network_arrays, network_from
from .agent import Agent
from .course import Course
from .pool import Pool
from .recipes import Recipe

LAST_RATE = 0.02  # of the first learning rate
LED_SHARE = 0.2  # of imitation: the teacher hands over all of its rows within this part
IMITATION_MINIBATCH = 1024
SNAPSHOTS = 16  # that self-play adds to its pool in a run
LOSSES = [
    f"train/{name}"
    for name in ("imitation_loss", "value_loss", "entropy_loss", "approx_kl", "explained_variance")
]


def layout_seed(seed: int, steps: int = 0) -> int:
    """Hash a run's seed far above 2³², so runs share no layouts with each other or evaluation."""
    return int.from_bytes(hashlib.sha256(f"botyard {seed} {steps}".encode()).digest()[:7]) + 2**62


class Learner(PPO):
    """Learns one rollout at a time, and can be saved and restored between any two."""

    policy: Agent  # type: ignore[assignment]

    def __init__(
        self, env_id: str, options: dict[str, Any], recipe: Recipe, wiring: Wiring, seed: int
    ) -> None:
        self.recipe, self.run_seed, self.seconds = recipe, seed, 0.0
        self.options, self.wiring = options, wiring
        self._done = 0  # the steps before this rollout
        self.pool: Pool | None = None
        self.course = course = self._course(env_id, dict(options), wiring)
        self.columns = ["steps", *course.batches[0].metric_names, *LOSSES]
        rollout_steps = max(2, min(recipe.rollout_steps, recipe.steps // course.num_envs))
        self.samples = rollout_steps * course.num_envs
        self.total_steps = max(1, recipe.steps // self.samples) * self.samples
        share = recipe.imitation_share if recipe.imitate else 0
        self.imitation_steps = round(share * self.total_steps / self.samples) * self.samples
        super().__init__(
            Agent,  # type: ignore[arg-type]
            course,
            n_steps=rollout_steps,
            batch_size=_even_part(self.samples, recipe.minibatch),
            n_epochs=recipe.epochs,
            gamma=recipe.gamma,
            gae_lambda=recipe.gae_lambda,
            ent_coef=recipe.entropy,
            policy_kwargs={"course": course},
            seed=layout_seed(seed) % 2**32,
            device="cpu",
        )
        self.set_logger(Logger(None, []))
        self.lr_schedule = lambda _: self._rate()

    def _course(self, env_id: str, options: dict[str, Any], wiring: Wiring) -> Course:
        recipe, limit = self.recipe, options.pop("max_episode_steps", None)
        others, opponents = options.pop("others", None), options.pop("opponents", None)
        world = make_world(env_id, **options)
        own, _ = seat_players(world, others, opponents or "scripted")
        rows = max(1, recipe.seats // len(own) // (3 if recipe.self_play else 1))
        settings = {"others": others, "max_episode_steps": limit}
        batches = [batch_of(world, rows, opponents=opponents or "scripted", **settings)]
        if recipe.self_play:
            sides = [seat.side for seat in world.seats()]
            ours = [seat for seat, side in enumerate(sides) if side == sides[world.learner]]
            theirs = [seat for seat in range(len(sides)) if seat not in ours]
            if not theirs:
                raise BotyardError(f"self-play needs two sides, and {world.task_id} has one")
            self.pool = _novices(world, wiring)
            batches.append(batch_of(world, rows, opponents=self.pool, **settings))
            players, limit = [Player(self.pool, ours)], step_limit(env_id, limit)
            batches.append(
                Batch(world, rows, seats=theirs, players=players, max_episode_steps=limit)
            )
        teacher = _teacher(recipe.imitate, world, own) if recipe.imitate is not None else None
        return Course(batches, recipe, wiring, teacher)

    @property
    def is_imitating(self) -> bool:
        return self._done < self.imitation_steps

    def next_rollout(self) -> dict[str, float]:
        """Collect a rollout and learn from it. Return a point of the learning curve."""
        course, self._done = self.course, self.num_timesteps
        if self.is_imitating:
            course.teacher_share = max(0.0, 1 - self._done / (LED_SHARE * self.imitation_steps))
        else:
            course.teacher = None
        if self._last_obs is None:  # a resumed run goes on with new layouts and new draws
            course.start(layout_seed(self.run_seed, self._done))
            self.set_random_seed(layout_seed(self.run_seed, self._done) % 2**32)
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
        if course.episodes:
            point |= zip(course.batches[0].metric_names, np.mean(course.episodes, axis=0).tolist())
        logged = self.logger.name_to_value
        return point | {name: float(logged[name]) for name in LOSSES if name in logged}

    def train(self) -> None:
        if not self.is_imitating:
            return super().train()
        # DAgger on fresh samples. The critic learns too, so that PPO can take over.
        self._update_learning_rate(self.policy.optimizer)
        for batch in self.rollout_buffer.get(_even_part(self.samples, IMITATION_MINIBATCH)):
            odds, worth = self.policy.judge(batch.observations)
            labels = batch.observations[:, self.course.columns.labels]
            loss = -(odds.log_prob(labels.nan_to_num(-1)) * ~labels.isnan()).sum(1).mean()
            error = (worth.flatten() - batch.returns).square().mean()
            self.policy.optimizer.zero_grad()
            (loss + self.vf_coef * error).backward()
            self.policy.optimizer.step()
            self.logger.record_mean("train/imitation_loss", loss.item())
            self.logger.record_mean("train/value_loss", error.item())

    def _rate(self) -> float:
        """Each phase has its own rate, which falls in a straight line."""
        recipe, first, last = self.recipe, self.imitation_steps, self.total_steps
        if self.is_imitating:
            return recipe.imitation_rate * max(1 - self._done / first, LAST_RATE)
        return recipe.learning_rate * max((last - self._done) / (last - first), LAST_RATE)

    def snapshot(self) -> dict[str, Array]:
        """All that it has learnt, as plain arrays."""
        arrays = {name: tensor.detach().numpy() for name, tensor in self._tensors().items()}
        arrays["counters"] = np.array([self.num_timesteps, self.seconds, self.course.env_seconds])
        for index, network in enumerate(self.pool.networks if self.pool else []):
            arrays |= {f"pool.{index}.{k}": array for k, array in network_arrays(network).items()}
        return arrays

    def restore(self, arrays: dict[str, Array]) -> None:
        for name, tensor in self._tensors().items():
            if arrays[name].shape != tensor.shape or not np.isfinite(arrays[name]).all():
                raise ValueError(f"{name} is not {tuple(tensor.shape)} finite numbers")
            tensor.detach().copy_(torch.from_numpy(arrays[name]))
        steps, self.seconds, self.course.env_seconds = arrays["counters"].tolist()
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


def _even_part(samples: int, about: int) -> int:
    parts = max(1, samples // about)
    while samples % parts:
        parts -= 1
    return samples // parts


def _novices(world: Any, wiring: Wiring) -> Pool:
    """A pool whose one member plays at random."""
    menu = Menu(world.action_form().space, wiring.choices)
    blank = np.zeros((menu.outputs, make_lens(wiring.lens, world).size), np.float32)
    network = Network([blank], [blank[:, 0]], blank[: 0 if menu.is_discrete else None, 0])
    sampled = dataclasses.replace(wiring, temperature=1.0)
    return Pool("of self-play", network, sampled, world, world.config.forms())


def _teacher(policy: str, world: Any, seats: list[int]) -> Player:
    teacher = Player(loading.load(policy, world, seats), seats)
    theirs = guest_world(world, teacher)
    sees_alike = theirs.observation_form().layout.space() == world.observation_form().layout.space()
    if theirs.action_form().space != world.action_form().space or not (sees_alike or seats == [0]):
        forms = ", ".join(f"{name}={value!r}" for name, value in theirs.config.forms().items())
        raise BotyardError(
            f"{teacher} can be imitated only in its own forms: {forms}; "
            "`--imitate none` trains without a teacher"
        )
    return teacher
