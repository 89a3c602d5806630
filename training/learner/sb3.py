"""Stock algorithms of Stable-Baselines3, on the same features, choices and schedule as ours."""

from operator import attrgetter
from typing import Any, ClassVar, Generic

import numpy as np
import torch
from gymnasium import spaces
from sb3_contrib import MaskablePPO, RecurrentPPO
from stable_baselines3 import DQN, PPO, SAC
from stable_baselines3.common.logger import Logger
from torch import nn

from ...envs.core.records import Array, require_memory
from ...errors import BotyardError
from ...policies.network import Layer, Network
from ..vec_env import BatchedVecEnv
from .base import Hyperparameters, Learner
from .hyperparameters import DQNRecipe, OffPolicyRecipe, Sb3PPORecipe
from .schedule import Phase
from .training_env import TrainingEnv

ACTIVATIONS = {"relu": nn.ReLU, "tanh": nn.Tanh}
NO_INFO: dict[str, Any] = {}


class TrainingVecEnv(BatchedVecEnv):
    """A `TrainingEnv` that has been started, as SB3 takes it."""

    def __init__(self, env: TrainingEnv) -> None:
        self.env, decoder = env, env.decoder
        actions: spaces.Space[Any]
        if not decoder.is_discrete:
            actions = spaces.Box(decoder.low.astype(np.float32), decoder.high.astype(np.float32))
        elif len(decoder.sizes) == 1:
            actions = spaces.Discrete(decoder.outputs)
        else:
            actions = spaces.MultiDiscrete(decoder.sizes)
        inputs = spaces.Box(-np.inf, np.inf, (env.inputs,), np.float32)
        super().__init__(env.num_seats, inputs, actions)

    def reset(self) -> Array:
        inputs = torch.empty(self.num_envs, self.env.inputs)
        self.env.write_inputs(inputs)
        return inputs.numpy()

    def step_async(self, actions: Array) -> None:
        self._picks = torch.as_tensor(actions.reshape(self.num_envs, -1))

    def step_wait(self) -> tuple[Array, Array, Array, list[dict[str, Any]]]:
        reward, terminated, truncated, _ = (part.numpy() for part in self.env.step(self._picks))
        infos = [NO_INFO] * self.num_envs
        if len(seats := np.flatnonzero(truncated)):
            for seat, last in zip(seats.tolist(), self.env.final_inputs().numpy()[seats]):
                infos[seat] = {"terminal_observation": last, "TimeLimit.truncated": True}
        return self.reset(), reward, terminated | truncated, infos

    def action_masks(self) -> Array:
        mask_logits = torch.zeros(self.num_envs, self.env.decoder.outputs)
        self.env.write_mask_logits(mask_logits)
        return mask_logits.numpy() == 0

    def env_method(self, method_name: str, *args: Any, indices: Any = None, **kwargs: Any) -> Any:
        return getattr(self, method_name)(*args, **kwargs)


class StockLearner(Learner[Hyperparameters], Generic[Hyperparameters]):
    """Holds an SB3 model, and has it learn one rollout at a time."""

    algorithm: ClassVar[Any]
    policy_name: ClassVar[str] = "MlpPolicy"
    #: The kinds of action space that it takes, and what to tell a user whose task has another.
    takes: ClassVar[tuple[type, ...]] = (spaces.Space,)
    advice: ClassVar[str] = ""

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        recipe: Any = self.recipe
        self.vec_env = TrainingVecEnv(self.env)
        if not isinstance(self.vec_env.action_space, self.takes):
            name = self.algorithm.__name__
            raise BotyardError(f"{name} cannot act in {self.env.decoder.space}; {self.advice}")
        settings = self.settings()
        settings.setdefault("policy_kwargs", {}).update(
            net_arch=list(recipe.layers), activation_fn=ACTIVATIONS[recipe.activation]
        )
        self.model = self.algorithm(
            self.policy_name,
            self.vec_env,
            learning_rate=lambda _: self.schedule.learning_rate,
            gamma=recipe.gamma,
            device=self.hardware.torch_device,
            **settings,
        )
        self.model.set_logger(Logger(None, []))
        for name in (name for name in self.model.get_parameters() if name.endswith("optimizer")):
            _make_state(attrgetter(name)(self.model))

    def settings(self) -> dict[str, Any]:
        """The arguments that are this algorithm's own."""
        raise NotImplementedError

    def begin(self, phase: Phase, seed: int) -> None:
        self.env.start(seed, phase.lesson)
        self.model.set_env(self.vec_env)
        self.model.set_random_seed(seed % 2**32)

    def learn_rollout(self) -> dict[str, float]:
        self.model.logger.dump()  # it has no outputs, so this only empties it
        try:
            self.model.learn(self.schedule.samples, log_interval=None, reset_num_timesteps=False)
        except ValueError as error:  # torch's distributions refuse NaN before any loss shows it
            if "found invalid values" not in str(error):
                raise
            return dict.fromkeys(self.losses, np.nan)
        logged = self.model.logger.name_to_value
        return {name: float(logged[name]) for name in self.losses if name in logged}

    def tensors(self) -> dict[str, torch.Tensor]:
        tensors: dict[str, torch.Tensor] = {}
        for name, state in self.model.get_parameters().items():
            if name.endswith("optimizer"):
                parts = state["state"].items()
                state = {f"{at}.{key}": part[key] for at, part in parts for key in part}
            tensors |= {f"{name}.{key}": tensor for key, tensor in state.items()}
        return tensors

    def start_from(self, network: Network, checkpoint: dict[str, Array]) -> None:
        for name, weight in self.model.policy.state_dict(prefix="policy.").items():
            stored = self.fitted(checkpoint.get(name, np.zeros(0)), weight.shape)
            if stored.shape != weight.shape:
                raise BotyardError("SB3 needs a checkpoint of the same algorithm and layers")
            weight.copy_(torch.from_numpy(stored))

    def _layers(self, hidden: nn.Module, last: str, *outputs: nn.Module) -> list[Layer]:
        recipe: Any = self.recipe
        dense: list[Any] = [m for m in (*hidden.children(), *outputs) if isinstance(m, nn.Linear)]
        kinds = [*[recipe.activation] * (len(dense) - 1), last]
        return [Layer(k, _array(m.weight), _array(m.bias)) for k, m in zip(kinds, dense)]


class StockPPO(StockLearner[Sb3PPORecipe]):
    algorithm: ClassVar[Any] = PPO
    losses = ("train/value_loss", "train/entropy_loss", "train/approx_kl", "train/loss")

    def settings(self) -> dict[str, Any]:
        recipe, samples = self.recipe, self.schedule.samples
        parts = next(
            n for n in range(max(1, samples // recipe.minibatch), 0, -1) if not samples % n
        )
        return {
            "n_steps": self.rollout_steps,
            "batch_size": samples // parts,
            "n_epochs": recipe.epochs,
            "gae_lambda": recipe.gae_lambda,
            "ent_coef": recipe.entropy,
            "clip_range": recipe.clip,
            "vf_coef": recipe.value_weight,
        }

    def network(self) -> Network:
        policy = self.model.policy
        layers = self._layers(policy.mlp_extractor.policy_net, "linear", policy.action_net)
        return Network(layers, _array(getattr(policy, "log_std", torch.zeros(0))))


class StockMaskablePPO(StockPPO):
    algorithm = MaskablePPO
    takes, advice = (spaces.Discrete, spaces.MultiDiscrete), "choose discrete actions"


class StockRecurrentPPO(StockPPO):
    algorithm, policy_name = RecurrentPPO, "MlpLstmPolicy"

    def settings(self) -> dict[str, Any]:
        recipe: Any = self.recipe
        return super().settings() | {"policy_kwargs": {"lstm_hidden_size": recipe.memory}}

    def network(self) -> Network:
        lstm, (layers, log_std) = self.model.policy.lstm_actor, super().network()
        weight = torch.cat([lstm.weight_ih_l0, lstm.weight_hh_l0], dim=1)
        core = Layer("lstm", _array(weight), _array(lstm.bias_ih_l0 + lstm.bias_hh_l0))
        return Network([core, *layers], log_std)


def _replay_settings(learner: Learner[Any]) -> dict[str, Any]:
    recipe: OffPolicyRecipe = learner.recipe
    size = min(recipe.buffer_size, recipe.steps or recipe.buffer_size)
    require_memory(2 * 4 * size * learner.env.inputs, f"buffer_size={recipe.buffer_size}")
    return {
        "buffer_size": size,
        "batch_size": recipe.minibatch,
        "gradient_steps": recipe.gradient_steps,
    }


class StockDQN(StockLearner[DQNRecipe]):
    algorithm = DQN
    losses = ("train/loss",)
    takes, advice = (spaces.Discrete,), "set the option actions=flat"

    def settings(self) -> dict[str, Any]:
        interval = max(self.recipe.target_interval, self.env.num_seats)
        return _replay_settings(self) | {"train_freq": 1, "target_update_interval": interval}

    def learn_rollout(self) -> dict[str, float]:
        recipe, schedule = self.recipe, self.schedule
        fallen = 1 if schedule.extended_at else min(schedule.progress / recipe.exploration_share, 1)
        self.model.exploration_schedule = lambda _: 1 + fallen * (recipe.last_epsilon - 1)
        return super().learn_rollout()

    def network(self) -> Network:
        return Network(self._layers(self.model.q_net.q_net, "linear"), np.zeros(0))


class StockSAC(StockLearner[OffPolicyRecipe]):
    algorithm = SAC
    losses = ("train/actor_loss", "train/critic_loss", "train/ent_coef")
    takes, advice = (spaces.Box,), "set the option actions to a continuous form"

    def settings(self) -> dict[str, Any]:
        return _replay_settings(self)

    def tensors(self) -> dict[str, torch.Tensor]:
        return super().tensors() | {"log_ent_coef": self.model.log_ent_coef}

    def network(self) -> Network:
        actor, low, high = self.model.actor, self.env.decoder.low, self.env.decoder.high
        stretch = Layer("linear", np.diag((high - low) / 2), (high + low) / 2)
        layers = [*self._layers(actor.latent_pi, "tanh", actor.mu), stretch]
        return Network(layers, np.zeros(len(low)))


LEARNERS: dict[str, type[Learner[Any]]] = {
    "sb3-ppo": StockPPO,
    "sb3-maskable-ppo": StockMaskablePPO,
    "sb3-recurrent-ppo": StockRecurrentPPO,
    "sb3-dqn": StockDQN,
    "sb3-sac": StockSAC,
}


def _make_state(optimizer: torch.optim.Optimizer) -> None:
    """Adam makes its state in its first step, and a checkpoint needs somewhere to be read into."""
    for weight in (weight for group in optimizer.param_groups for weight in group["params"]):
        weight.grad = torch.zeros_like(weight)
    optimizer.step()
    optimizer.zero_grad()
    for state in optimizer.state.values():
        state["step"].zero_()


def _array(tensor: torch.Tensor) -> Array:
    return tensor.numpy(force=True).copy()
