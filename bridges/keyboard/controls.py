"""From keys to actions: what every world's controls share, and those for a world we do not know."""

from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Mapping
from typing import Any, ClassVar, TypeVar

import numpy as np
from gymnasium import spaces

from ...envs.core.actions import bounds
from ...envs.core.render.canvas import Canvas
from ...envs.core.world import World

Meaning = TypeVar("Meaning")

MOST_TAPS = 4  # kept for steps to come
INCREMENTS = 8  # across the range of a continuous action


class Keys:
    """The keys that are held, and those lately pressed, by pygame's names such as "up"."""

    def __init__(self) -> None:
        self._held: set[str] = set()
        self._fresh: set[str] = set()
        self._taps: deque[str] = deque(maxlen=MOST_TAPS)

    def press(self, key: str) -> None:
        self._held.add(key)
        self._fresh.add(key)
        self._taps.append(key)

    def release(self, key: str) -> None:
        self._held.discard(key)

    def end_step(self) -> None:
        self._fresh.clear()

    def is_down(self, *keys: str) -> bool:
        """Whether any of the keys is held, or has been pressed since the last step."""
        return any(key in self._held or key in self._fresh for key in keys)

    @property
    def shift(self) -> bool:
        return self.is_down("left shift", "right shift")

    @property
    def arrows(self) -> tuple[int, int]:
        """The direction of the arrow keys: to the right and up, each -1, 0 or 1."""
        down = self.is_down
        return down("right") - down("left"), down("up") - down("down")

    def take_tap(self, meanings: Mapping[str, Meaning]) -> Meaning | None:
        """The meaning of the oldest press that has one. Each press is taken once."""
        while self._taps:
            if (key := self._taps.popleft()) in meanings:
                return meanings[key]
        return None


class Controls(ABC):
    """Turns keys into one world's actions."""

    #: Options of the world that suit a person, unless the user sets them.
    options: ClassVar[Mapping[str, Any]] = {}
    #: None where the world waits for a key.
    steps_per_s: float | None = None

    def __init__(self, world: Any) -> None:
        self.world = world

    @abstractmethod
    def legend(self) -> dict[str, str]:
        """The keys, and what each does."""

    @abstractmethod
    def action(self, keys: Keys, game: Any) -> Any:
        """The next action. In a world that waits, None means that there is none yet."""

    def ending(self, game: Any) -> str:
        """Say how an episode has ended, if that was not by the step limit."""
        return "the episode is over"

    def annotate(self, canvas: Canvas, renderer: Any, game: Any, is_over: bool) -> Canvas:
        """Add to the world's picture what only the player needs."""
        return canvas


class GenericControls(Controls):
    """Controls for any world: the arrows set the action part by part, and Space steps."""

    def __init__(self, world: World[Any]) -> None:
        super().__init__(world)
        form = world.action_set()
        self._space, self._part = form.space, 0
        self._low, self._high = bounds(form.space)
        self._values = np.array(form.idle, float).ravel()
        spans = np.nan_to_num(self._high - self._low, posinf=2.0)
        self._increments = (
            spans / INCREMENTS if isinstance(form.space, spaces.Box) else np.sign(spans)
        )

    def legend(self) -> dict[str, str]:
        values = [f"{value:g}" for value in self._values]
        values[self._part] = f"[{values[self._part]}]"
        return {
            "left right": "choose a part",
            "up down": "change it",
            "space": f"step with {' '.join(values)}",
        }

    def action(self, keys: Keys, game: Any) -> Any:
        moves = {"left": (-1, 0), "right": (1, 0), "up": (0, 1), "down": (0, -1), "space": (0, 0)}
        while move := keys.take_tap(moves):
            if move == (0, 0):
                return self._values.reshape(self._space.shape or ())
            self._part = (self._part + move[0]) % len(self._values)
            self._values[self._part] += move[1] * self._increments[self._part]
            self._values = self._values.clip(self._low, self._high)
        return None
