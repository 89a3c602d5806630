"""PPO from Stable-Baselines3, set up by a recipe."""

import hashlib
from collections import deque
from collections.abc import Callable

import numpy as np
import torch
from stable_baselines3 import PPO
from stable_baselines3.common.callbacks import BaseCallback

from ..policies.network import Network
from .recipes import Recipe
from .vec_env import SeatVecEnv

CURVE_WINDOW = 1000  # episodes behind each point of the learning curve
Curve = list[dict[str, float]]


def layout_seed(seed: int) -> int:
    """Hash a run's seed far above 2³², so runs share no layouts with each other or evaluation."""
    return int.from_bytes(hashlib.sha256(f"botyard {seed}".encode()).digest()[:7]) + 2**62


class CurveRecorder(BaseCallback):
    """After each rollout, notes the means of the latest episodes' metrics."""

    def __init__(self, names: tuple[str, ...], report: Callable[[dict[str, float]], None]) -> None:
        super().__init__()
        self.curve: Curve = []
        self._names, self._report = names, report
        self._episodes: deque[list[float]] = deque(maxlen=CURVE_WINDOW)

    def _on_step(self) -> bool:
        for row in np.flatnonzero(self.locals["dones"]):
            self._episodes.append([self.locals["infos"][row][name] for name in self._names])
        return True

    def _on_rollout_end(self) -> None:
        point: dict[str, float] = {"steps": self.num_timesteps}
        if self._episodes:
            point |= dict(zip(self._names, np.mean(self._episodes, axis=0).tolist()))
            self.curve.append(point)
        self._report(point)


def learn(
    env: SeatVecEnv, recipe: Recipe, seed: int, report: Callable[[dict[str, float]], None]
) -> tuple[PPO, Curve]:
    """Train for as many whole rollouts as fit in the recipe's steps, and at least one."""
    rollout_steps = max(2, min(recipe.rollout_steps, recipe.steps // env.num_envs))
    samples = rollout_steps * env.num_envs
    minibatches = max(1, samples // recipe.minibatch)
    while samples % minibatches:
        minibatches -= 1
    model = PPO(
        "MlpPolicy",
        env,
        learning_rate=lambda remaining: recipe.learning_rate * max(remaining, 0.02),
        n_steps=rollout_steps,
        batch_size=samples // minibatches,
        n_epochs=recipe.epochs,
        gamma=recipe.gamma,
        gae_lambda=recipe.gae_lambda,
        ent_coef=recipe.entropy,
        policy_kwargs={"net_arch": list(recipe.layers)},
        seed=layout_seed(seed) % 2**32,
        device="cpu",
    )
    env.seed(layout_seed(seed))
    recorder = CurveRecorder(env.batch.metric_names, report)
    model.learn(max(1, recipe.steps // samples) * samples, callback=recorder)
    return model, recorder.curve


def export(model: PPO) -> Network:
    """Copy the actor out of torch."""
    policy = model.policy
    modules = [*policy.mlp_extractor.policy_net, policy.action_net]
    layers = [module for module in modules if isinstance(module, torch.nn.Linear)]
    return Network(
        [layer.weight.detach().numpy().copy() for layer in layers],
        [layer.bias.detach().numpy().copy() for layer in layers],
        getattr(policy, "log_std", torch.zeros(0)).detach().numpy().copy(),
    )
