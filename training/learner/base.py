"""What every learner does beside learning: it follows its schedule, and can be stored."""

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Generic, TypeVar

import numpy as np
import torch

from ...envs.core.engine.device import Device
from ...envs.core.records import Array, require_memory
from ...policies.network import Network, with_more_inputs
from ...policies.run_folder import Run
from .hardware import Hardware
from .hyperparameters import Recipe
from .schedule import Phase, Schedule
from .training_env import TrainingEnv

Hyperparameters = TypeVar("Hyperparameters", bound=Recipe)


def level_seed(seed: int, steps: int = 0) -> int:
    """Hash a run's seed far above 2³², so runs share no levels with each other or evaluation."""
    return int.from_bytes(hashlib.sha256(f"botyard {seed} {steps}".encode()).digest()[:7]) + 2**62


class Learner(ABC, Generic[Hyperparameters]):
    """Learns one rollout at a time, and can be saved and restored between any two."""

    #: The figures that `learn_rollout` may return.
    losses: tuple[str, ...]
    precision = "float32"

    def __init__(self, run: Run, recipe: Hyperparameters, hardware: Hardware) -> None:
        self.recipe, self.seed, self.hardware = recipe, run["seed"], hardware
        self.env = env = TrainingEnv(run, recipe, self.env_device().name)
        extended_at = run.get("extended_at")
        spent = int(extended_at[0]) if extended_at else 0
        most = (recipe.steps - spent) // env.num_seats if recipe.steps else recipe.rollout_steps
        self.rollout_steps = max(2, min(recipe.rollout_steps, most))
        self.schedule = Schedule(recipe, self.rollout_steps * env.num_seats, extended_at)
        row_bytes = 4 * (env.inputs + env.decoder.outputs + env.critic_size)
        if env.device == "cpu":
            require_memory(
                row_bytes * self.schedule.samples, "a rollout of so many seats and steps"
            )
        #: What a point of its curve may hold.
        self.columns = ["steps", "seconds", *env.metric_names, *self.losses]
        self._phase: Phase | None = None
        torch.manual_seed(level_seed(self.seed))

    def env_device(self) -> Device:
        return Device()

    @abstractmethod
    def begin(self, phase: Phase, seed: int) -> None:
        """Start new games, for a phase of the run."""

    @abstractmethod
    def learn_rollout(self) -> dict[str, float]:
        """Play a rollout and learn from it. Return some of the `losses`."""

    @abstractmethod
    def network(self) -> Network:
        """Copy the actor out of torch."""

    @abstractmethod
    def tensors(self) -> dict[str, torch.Tensor]:
        """Name the weights, and the state of their optimiser."""

    @abstractmethod
    def start_from(self, network: Network, checkpoint: dict[str, Array]) -> None:
        """Take another run's weights. Its checkpoint is empty if it has none."""

    def next_point(self) -> dict[str, float]:
        """Learn from one more rollout, and return a point of the learning curve."""
        schedule, env = self.schedule, self.env
        if schedule.phase != self._phase:  # so a resumed run goes on with new levels and new draws
            self._phase = schedule.phase
            torch.manual_seed(seed := level_seed(self.seed, schedule.steps))
            self.begin(self._phase, seed)
        started, env.env_seconds = self.hardware.clock(), 0.0
        losses = self.learn_rollout()
        for batch in env.batches:  # or a GPU's halted rollout could be saved, or end the run
            batch.check()
        schedule.steps += schedule.samples
        schedule.seconds += self.hardware.clock() - started
        schedule.env_seconds += env.env_seconds
        spent = {"steps": schedule.steps, "seconds": schedule.seconds}
        return spent | env.episodes.means() | losses

    def snapshot(self) -> dict[str, Array]:
        """Return all that it has learnt, as plain arrays."""
        arrays = {name: tensor.numpy(force=True).copy() for name, tensor in self.tensors().items()}
        done = self.schedule
        counters = [done.steps, done.seconds, done.env_seconds]
        return arrays | {"counters": np.array(counters)}

    def fitted(self, weight: Array, shape: Sequence[int]) -> Array:
        """Give a first layer that was trained without the optional features zeros for them."""
        features = self.env.interface.features
        if not features or weight.ndim != 2 or weight.shape[1] + features.optional != shape[1]:
            return weight
        return with_more_inputs(weight, features.optional, min(self.env.inputs, shape[1]))

    def restore(self, arrays: dict[str, Array]) -> None:
        """Undo `snapshot`. Arrays that it did not make raise `ValueError` or `LookupError`."""
        for name, tensor in self.tensors().items():
            stored = self.fitted(arrays[name], tensor.shape)
            if stored.shape != tensor.shape or not np.isfinite(stored).all():
                raise ValueError(f"{name} is not {tuple(tensor.shape)} finite numbers")
            tensor.detach().copy_(torch.from_numpy(stored))
        done, counters = self.schedule, arrays["counters"]
        steps, done.seconds, done.env_seconds = counters.tolist()
        limit = (self.recipe.steps or np.inf) + done.samples
        if not (np.isfinite(counters).all() and counters.min() >= 0 and steps < limit) or steps % 1:
            raise ValueError(f"its counts of steps and seconds are {counters.tolist()}")
        done.steps = int(steps)
