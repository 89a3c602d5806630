"""A player's current goal and target, in words and as a picture."""

from dataclasses import dataclass
from typing import Any, ClassVar, Self

from .memory import Goal, Memory


@dataclass(frozen=True)
class Intention:
    """Places are x + yi, in metres in the team's own frame."""

    #: Every seat's intention fits in one picture.
    shares_frame: ClassVar[bool] = True

    number: int
    goal: str
    position: complex
    target: complex

    @classmethod
    def read(cls, memory: Memory) -> Self:
        goal = Goal(memory.plan.goal).name.lower().replace("_", " ")
        percept = memory.percept
        return cls(
            int(percept.number), goal, complex(percept.position), complex(memory.plan.target)
        )

    def __str__(self) -> str:
        return (
            f"player {self.number}: {self.goal} at ({self.target.real:.0f}, {self.target.imag:.0f})"
        )

    def draw(self, canvas: Any, renderer: Any) -> None:
        """A recording shows blue's reasoning, and blue's frame is the picture's."""
        renderer.annotate(canvas, self.position, self.target, self.goal)
