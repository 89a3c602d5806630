"""The cave as a text game."""

import string
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from gymnasium import spaces

from ....errors import BotyardError
from ....stages.wumpus import CAVES
from ...core.engine.batch import Batch
from ...core.engine.players import Policy
from ...core.options import option
from ...core.records import Array
from ...core.text import ObservedText, TextWorld
from ..config import WumpusConfig
from ..state import Action
from ..world import WumpusWorld
from .dialogue import METRICS, CaveDialogue
from .replies import NAMES
from .sentences import read

MOST_CHARACTERS = 4096
JUDGE = "botyard.scripted.wumpus.judge:Judge"


@dataclass(frozen=True)
class TextConfig(WumpusConfig):
    observation: Literal["percepts"] = option("percepts", "What the sentences tell.")


class TextCave(WumpusWorld, TextWorld):
    """One hunter's cave, told in sentences and played by the names of its actions.

    Observation: One line of text, which tells what the hunter senses and where it stands. An
        episode's first observation has the rules before it.
    Actions: Any text that names one action: `move`, `turn left`, `turn right`, `shoot`,
        `pick up gold` or `leave`. A reply that names none loses the turn.

    Args:
        task_id: The id of the task, for messages.
        config: Its options.
    """

    config_type: type[WumpusConfig] = TextConfig

    def __init__(self, task_id: str, config: WumpusConfig) -> None:
        if config.hunters > 1 or config.wumpus_players:
            raise BotyardError(f"{task_id} has one seat, so it takes no hunters or wumpus_players")
        for name in config.forms().keys() - {"observation"}:
            if config.forms()[name] != "discrete":
                raise BotyardError(f"{task_id} is played in text, so it takes no option {name}")
        super().__init__(task_id, config)
        if config.stage is not None and self.rules["may_leave_without_gold"]:
            stage = CAVES.resolve(config.stage)
            # There every action would have an effect, so no turn could be lost.
            if any((hunter.home or hunter.place) == stage.gold for hunter in stage.hunters[:1]):
                raise BotyardError("under the textbook's rules, the gold cannot lie on the start")

    def metric_bounds(self, steps: float) -> dict[str, tuple[float, float]]:
        return super().metric_bounds(steps) | dict.fromkeys(METRICS, (0, steps))

    def text_spaces(self) -> tuple[spaces.Text, spaces.Text]:
        return (
            ObservedText(MOST_CHARACTERS, charset=string.printable),
            spaces.Text(MOST_CHARACTERS, min_length=0, charset=string.printable),
        )

    def dialogue(self, batch: Batch, load_baseline: Callable[[str], Policy]) -> CaveDialogue:
        if self.controls.action_repeat > 1:
            raise BotyardError(f"{self.task_id} is played in text, so it takes no action_repeat")
        return CaveDialogue(batch, load_baseline(JUDGE))

    def read_observation(self, text: str) -> Array:
        return read(text)

    def name_action(self, action: int) -> str:
        return NAMES[Action(action)]
