"""The hyper-parameters of each algorithm. A step is one decision of one seat.

A run's record has every value that existed when it was made. So the default of a new one must be
what the learner did without it, and then no record needs to change.
"""

from dataclasses import dataclass, field
from typing import Any, Literal

from ...envs.core.options import Config, option
from ...errors import BotyardError, brief, unknown

USUAL_STEPS = 2_000_000
MOST_UNITS = 4096  # of one layer


@dataclass(frozen=True)
class Recipe(Config):
    """What all algorithms share."""

    steps: int | None = option(USUAL_STEPS, "Samples in all, imitation included.", 1)
    seconds: float | None = option(None, "CPU seconds of learning, over all threads.", 0.001)
    seats: int = option(
        512, "How many agents are stepped at once. A 3-a-side match counts as three.", 1
    )
    rollout_steps: int = option(32, "Steps of each seat between updates.", 2)
    minibatch: int = option(2048, "Samples behind each gradient.", 2)
    learning_rate: float = option(6e-3, "At the start. It falls linearly to nearly nothing.", 0)
    gamma: float = option(0.99, "The discount.", 0, 1)
    reward_scale: float = option(1.0, "Multiplies rewards, to bring returns to about 1.", 0)
    effort: float = option(0.0, "What each action but the idle one costs the learner.", 0)
    layers: tuple[int, ...] = option((96, 64), "The widths of the hidden layers.", 1, MOST_UNITS)
    options: dict[str, Any] = field(
        default_factory=dict, metadata={"meaning": "Env options for training, under your own."}
    )
    curriculum: tuple[dict[str, Any], ...] = option(
        (), "Env options for the start of the run, each set `until` a share of it."
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.steps is None and self.seconds is None:
            raise BotyardError("a run needs steps or seconds, or it would never end")
        if not self.layers:
            raise BotyardError("layers must have one width or more")
        begins = 0.0
        for lesson in self.curriculum:
            until = lesson.get("until")
            if not (isinstance(until, float) and begins < until < 1):
                raise BotyardError(
                    f"this part of the curriculum needs an 'until' above {begins:g} and below 1: "
                    f"{brief(lesson)}"
                )
            begins = until


@dataclass(frozen=True)
class OnPolicyRecipe(Recipe):
    epochs: int = option(2, "Passes over each rollout.", 1)
    gae_lambda: float = option(0.9, "How far advantages look past the critic.", 0, 1)
    entropy: float = option(0.01, "The weight of the entropy bonus.", 0)
    clip: float = option(0.2, "How far an update may move an action's probability.", 0)
    value_weight: float = option(0.5, "The weight of the critic's loss.", 0)


@dataclass(frozen=True)
class PPORecipe(OnPolicyRecipe):
    """For our own PPO."""

    last_entropy: float | None = option(None, "What `entropy` falls to; `null` keeps it.", 0)
    filters: tuple[int, ...] = option((), "Channels of the convolutions over pictures.", 1, 512)
    memory: int = option(0, "Units of a recurrent layer after the first.", 0, MOST_UNITS)
    critic: Literal["metrics", "state"] = option(
        "metrics",
        "What the critic sees besides the observation: the episode's metrics, or also the state.",
    )
    critic_width: int = option(32, "Units of the critic's own hidden layer.", 1, MOST_UNITS)
    imitate: str | None = option(None, "The teacher: a policy that it copies before PPO begins.")
    imitation_share: float = option(0.25, "The share of the run spent on that.", 0, 1)
    imitation_rate: float = option(6e-3, "The learning rate at the start of imitation.", 0)
    self_play: bool = option(False, "Also play both sides against earlier selves.")
    precision: Literal["fastest", "float32", "bfloat16"] = option(
        "fastest", "Of the matrix products."
    )
    teacher_weights: tuple[float, ...] = option(
        (), "Of the teacher's loss as PPO begins: one, or one for each part of the action.", 0
    )
    last_teacher_weights: tuple[float, ...] = option((), "The floors that they fall to; else 0.", 0)
    teacher_decay: float = option(0.4, "The share of PPO in which they fall.", 0.001, 1)
    copied_parts: tuple[int, ...] = option(
        (), "Parts of the action, from 0, that only the teacher's loss trains.", 0
    )


@dataclass(frozen=True)
class Sb3PPORecipe(OnPolicyRecipe):
    seats: int = option(512, "Seats stepped together.", 1)
    rollout_steps: int = option(16, "Steps of each seat between updates.", 2)
    minibatch: int = option(1024, "Samples behind each gradient.", 2)
    learning_rate: float = option(5e-3, "At the start.", 0)
    epochs: int = option(3, "Passes over each rollout.", 1)
    layers: tuple[int, ...] = option((64, 64), "Of the actor, and of the critic.", 1, MOST_UNITS)
    activation: Literal["relu", "tanh"] = option("relu", "After each hidden layer.")


@dataclass(frozen=True)
class Sb3RecurrentRecipe(Sb3PPORecipe):
    seats: int = option(256, "Seats stepped together.", 1)
    rollout_steps: int = option(32, "Steps of each seat between updates.", 2)
    layers: tuple[int, ...] = option((64,), "Of the actor, and of the critic.", 1, MOST_UNITS)
    memory: int = option(64, "Units of the LSTM before the hidden layers.", 1, MOST_UNITS)


@dataclass(frozen=True)
class OffPolicyRecipe(Recipe):
    seats: int = option(32, "Seats stepped together.", 1)
    minibatch: int = option(256, "Samples behind each gradient.", 2)
    learning_rate: float = option(1e-3, "At the start.", 0)
    layers: tuple[int, ...] = option((64, 64), "Of each network.", 1, MOST_UNITS)
    activation: Literal["relu", "tanh"] = option("relu", "After each hidden layer.")
    buffer_size: int = option(50_000, "Samples in the replay buffer.", 1)
    gradient_steps: int = option(1, "Gradients after each step of all the seats.", 1)


@dataclass(frozen=True)
class DQNRecipe(OffPolicyRecipe):
    target_interval: int = option(2000, "Samples between copies to the target network.", 1)
    exploration_share: float = option(0.2, "The share of the run in which ε falls.", 0.001, 1)
    last_epsilon: float = option(0.05, "What ε falls to.", 0, 1)


ALGORITHMS: dict[str, type[Recipe]] = {
    "ppo": PPORecipe,
    "sb3-ppo": Sb3PPORecipe,
    "sb3-maskable-ppo": Sb3PPORecipe,
    "sb3-recurrent-ppo": Sb3RecurrentRecipe,
    "sb3-dqn": DQNRecipe,
    "sb3-sac": OffPolicyRecipe,
}


def recipe_type(algo: Any) -> type[Recipe]:
    if not isinstance(algo, str) or algo not in ALGORITHMS:
        raise unknown("algorithm", algo, ALGORITHMS)
    return ALGORITHMS[algo]
