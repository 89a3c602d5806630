"""What a scripted baseline is made of."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any, ClassVar, NamedTuple

from ..envs.core.jit import Kernel, kernel_set
from ..envs.core.render.explanation import Explanation, Reasoning
from ..envs.core.world import World


@kernel_set
class Behaviour(NamedTuple):
    """A baseline's kernels. `memory` is one row of what `Baseline.blueprint` declares."""

    #: (memory): a new episode begins.
    forget: Kernel
    #: (memory, observation, action, rng): write the action. The observation is within its space.
    act: Kernel


class Baseline(ABC):
    """A scripted player. It knows the world's options, as a player knows the rules, but no state.

    Args:
        world: The world that it plays, in the forms that it needs.
    """

    behaviour: Behaviour
    #: The forms that it needs, where they are not the world's defaults.
    forms: ClassVar[Mapping[str, Any]] = {}
    #: The groups of seats that it can play, if not all.
    groups: ClassVar[tuple[str, ...] | None] = None
    #: False runs its kernels as plain Python, for a debugger.
    is_compiled: ClassVar[bool] = True

    def __init__(self, world: World[Any]) -> None:
        self.world = world

    @abstractmethod
    def blueprint(self) -> Any:
        """Declare one seat's memory, as a named tuple of `per_row` and `preset` arrays."""

    def explain(self, memory: Any) -> Explanation | Reasoning | str | None:
        """Return what it is thinking, or None if it has nothing to show.

        Args:
            memory: One seat's memory.
        """
        return None
