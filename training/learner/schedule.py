"""How far a run has come, and what follows from that: its phase and its learning rate."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from .hyperparameters import PPORecipe, Recipe

LAST_RATE = 0.02  # of the first learning rate
HANDOVER_SHARE = 0.2  # of imitation: the teacher hands over all of its rows within this part


class Phase(NamedTuple):
    #: The part of the curriculum. One past its last is the task itself.
    lesson: int
    is_imitating: bool


@dataclass
class Schedule:
    """A run ends when its seconds are spent, or its steps leave no room for another rollout."""

    recipe: Recipe
    samples: int  # in one rollout
    #: If the run has been extended: its steps and seconds when it last finished.
    extended_at: Sequence[float] | None = None
    steps: int = 0
    #: CPU time spent on learning, and the part of it that the env took.
    seconds: float = 0.0
    env_seconds: float = 0.0

    @property
    def progress(self) -> float:
        """The share that is done of the run, or of its extension."""
        (steps, seconds), recipe, shares = self.extended_at or (0, 0.0), self.recipe, []
        if recipe.steps is not None:
            done, left = self.steps - steps, max(recipe.steps - self.steps, 0)
            shares.append(done and done / (done + left - left % self.samples))
        if recipe.seconds is not None:
            shares.append((self.seconds - seconds) / max(recipe.seconds - seconds, 1e-9))
        return min(max(0.0, *shares), 1.0)

    @property
    def imitation_share(self) -> float:
        """An extension goes on with the phase in which the run ended."""
        recipe = self.recipe
        if not isinstance(recipe, PPORecipe) or recipe.imitate is None:
            return 0.0
        return float(recipe.imitation_share == 1) if self.extended_at else recipe.imitation_share

    @property
    def phase(self) -> Phase:
        taught = 1.0 if self.extended_at else self.progress
        lesson = sum(taught >= each["until"] for each in self.recipe.curriculum)
        return Phase(lesson, self.progress < self.imitation_share)

    @property
    def teacher_share(self) -> float:
        """While it imitates, the share of the games in which the teacher's actions are played."""
        handed_over = self.progress / (HANDOVER_SHARE * self.imitation_share)
        return 0.0 if self.extended_at else max(0.0, 1 - handed_over)

    @property
    def share_left(self) -> float:
        """What is left of imitation, or else of the reinforcement learning after it.

        In an extension it is what is left of the whole run, so a short one undoes little.
        """
        first, progress = self.imitation_share, self.progress
        if self.extended_at:
            totals = self.recipe.steps, self.recipe.seconds
            spent = max(part / total for part, total in zip(self.extended_at, totals) if total)
            return (1 - progress) * (1 - spent)
        return 1 - progress / first if progress < first else (1 - progress) / max(1 - first, 1e-9)

    @property
    def learning_rate(self) -> float:
        recipe, first = self.recipe, self.recipe.learning_rate
        if isinstance(recipe, PPORecipe) and self.phase.is_imitating:
            first = recipe.imitation_rate
        return first * max(self.share_left, LAST_RATE)
