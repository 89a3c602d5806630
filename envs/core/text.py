"""What a world adds to be played in words. Underneath, it is stepped in numbers as any other."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, Protocol

from gymnasium import spaces
from gymnasium.vector.utils import create_shared_memory

from ...errors import BotyardError, brief
from .engine.batch import Batch
from .engine.players import Policy
from .records import Array


class ObservedText(spaces.Text):
    """Text that is refused a place in shared memory. From there, Gymnasium reads it only once."""


@create_shared_memory.register(ObservedText)
def _refuse_shared_memory(space: ObservedText, n: int = 1, ctx: Any = None) -> Any:
    raise BotyardError(
        "AsyncVectorEnv cannot pass text through shared memory; give it shared_memory=False"
    )


class Dialogue(Protocol):
    """Puts the rows of a batch with one seat into words, and replies into actions."""

    batch: Batch
    #: The metrics that it adds to the world's, each as (rows, 1).
    metrics: dict[str, Array]

    def observe(self) -> list[str]:
        """Return each row's observation. Call it after each reset and each step."""

    def interpret(self, replies: list[str]) -> Array:
        """Return each row's action, and count it in the metrics. Call it once before each step."""


class TextWorld(ABC):
    """A mixin for a `World` whose one seat reads and writes text."""

    @abstractmethod
    def text_spaces(self) -> tuple[spaces.Text, spaces.Text]:
        """Return the spaces of observations and of replies."""

    @abstractmethod
    def dialogue(self, batch: Batch, load_baseline: Callable[[str], Policy]) -> Dialogue:
        """Begin to talk about a batch. `load_baseline` gives a baseline that plays in numbers."""

    @abstractmethod
    def read_observation(self, text: str) -> Array:
        """Turn an observation back into numbers, for a baseline."""

    @abstractmethod
    def name_action(self, action: int) -> str:
        """Return the reply that stands for an action."""


def checked_reply(reply: Any) -> str:
    """Any text is a reply. So is None, which is what an API gives for an empty one."""
    if not isinstance(reply, str | None):
        raise BotyardError(f"a reply must be text that names an action, not {brief(reply)}")
    return reply or ""
