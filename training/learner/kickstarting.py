"""Kickstarting: a teacher's loss beside PPO's, with a weight for each part of the action."""

from ...errors import BotyardError
from .hyperparameters import PPORecipe
from .schedule import Schedule


class Kickstarting:
    """The weights of the teacher's loss, which fall from their first values to their floors."""

    def __init__(self, recipe: PPORecipe, parts: int) -> None:
        self._decay = recipe.teacher_decay
        self._first = _for_each(parts, "teacher_weights", recipe.teacher_weights)
        self._floors = _for_each(parts, "last_teacher_weights", recipe.last_teacher_weights)
        self.is_on = recipe.imitate is not None and any(self._first + self._floors)
        for part in recipe.copied_parts:
            if part >= parts:
                raise BotyardError(f"copied_parts has {part}; the parts are 0 to {parts - 1}")
            if recipe.imitate is not None and not self._floors[part]:
                raise BotyardError(
                    f"nothing would train part {part} of the action: it is in copied_parts, so "
                    "give it a floor above 0 in last_teacher_weights"
                )
        #: For each part, 1 if PPO trains it. With no teacher, PPO trains all.
        self.is_reinforced = [
            float(not (self.is_on and part in recipe.copied_parts)) for part in range(parts)
        ]

    def weights(self, schedule: Schedule) -> list[float]:
        if schedule.phase.is_imitating:
            return [1.0] * len(self._first)
        left = 0.0 if schedule.extended_at else max(1 - (1 - schedule.share_left) / self._decay, 0)
        return [floor + (first - floor) * left for first, floor in zip(self._first, self._floors)]


def _for_each(parts: int, name: str, weights: tuple[float, ...]) -> list[float]:
    if len(weights) not in (0, 1, parts):
        raise BotyardError(
            f"{name} has {len(weights)} values; give one, or one for each of the action's {parts} "
            "parts"
        )
    return list(map(float, weights if len(weights) == parts else (weights or (0,)) * parts))
