"""Episodes played by a person, one after another."""

import time
from collections.abc import Callable, Mapping
from typing import Any

from ...envs.core.render.canvas import Canvas
from ...envs.core.render.window import Viewer
from ...envs.core.rng import MAX_SEED
from ...envs.wumpus.config import MAX_FLOOR_SIDE
from ...envs.wumpus.generate.export import cave_of
from ...envs.wumpus.world import DriveWorld, WumpusWorld
from ...errors import BotyardError
from ...make import Seating, make_world
from ...registry import find_task, short_id
from ...stages.wumpus.cave import MAX_SIDE, Cave, describe
from ..settings import cave_window
from ..settings.choices import with_cave
from ..window import Window
from .controls import Controls, Keys
from .panel import with_panel
from .worlds import controls_for

# isort: split
import pygame

POLL_S = 0.01
REPEAT_MS = (350, 150)  # where the world waits, a held key acts again after so long, so often


class Session:
    """The keyboard has the seat of `gym.make`'s learner, and policies have the rest."""

    controls: Controls
    keys: Keys
    is_paused: bool

    def __init__(
        self, env_id: str, options: Mapping[str, Any], seed: int, log: Callable[[str], None]
    ) -> None:
        if "actions" in options:
            raise BotyardError("the keyboard has one form of action, so actions cannot be set")
        seating, options = Seating.split(options, others="scripted", opponents="scripted")
        self._controls_type = controls_for(make_world(env_id, **options))
        self._env_id, self._seating, self._log = env_id, seating, log
        self._metric = find_task(env_id).main_metric
        self._load({**self._controls_type.options, **options}, seed)

    def _load(self, options: Mapping[str, Any], seed: int) -> None:
        """Begin the task with these options. If they are refused, nothing has changed."""
        world = make_world(self._env_id, **options)
        batch = self._seating.batch(world, autoreset=False)
        batch.reset(seed)
        batch.step([[world.action_form().idle]])  # compile the other seats' policies now
        self.batch, self._viewer = batch, Viewer(batch, None)
        self._options, self.seed = options, seed
        self._begin()

    @property
    def is_over(self) -> bool:
        return bool(self.batch.episodes["is_over"][0])

    def press(self, key: str) -> None:
        if key in ("return", "enter", "backspace"):
            if key != "backspace":
                self.seed = (self.seed + 1) % (MAX_SEED + 1)
            self._begin()
        elif key == "tab" and not self.is_paused:
            self.pause()
        else:
            self.is_paused = False
            self.keys.press(key)

    def pause(self) -> None:
        self.keys, self.is_paused = Keys(), self.controls.steps_per_s is not None

    def step(self) -> bool:
        """Play a step if there is one to play, and return whether there was."""
        if self.is_paused or self.is_over:
            return False
        action = self.controls.action(self.keys, self.batch.game())
        self.keys.end_step()
        if action is None:
            return False
        self.batch.step([[action]])
        if self.is_over:
            self._log(self._status())
        return True

    def frame(self) -> Canvas:
        picture = self.controls.annotate(
            self._viewer.draw(), self._viewer.renderer(), self.batch.game(), self.is_over
        )
        note = "; press a key to play" if self.is_paused and not self.is_over else ""
        general = {"enter": "next episode", "backspace": "again", "esc": "quit"}
        general |= {"tab": "pause"} if self.controls.steps_per_s else {}
        return with_panel(picture, self._status() + note, self.controls.legend(), general)

    def _status(self) -> str:
        value = round(float(self.batch.metrics[self._metric][0, 0]), 3)
        status = f"seed {self.seed}: {self._metric.replace('_', ' ')} {value:g}"
        if not self.is_over:
            return status
        if self.batch.terminated[0, 0]:
            return f"{status}; {self.controls.ending(self.batch.game())}"
        return f"{status}; the step limit is reached"

    def _begin(self) -> None:
        self.batch.reset(self.seed)
        self.controls = self._controls_type(self.batch.simulation.world_of(0))
        self.pause()


class CaveSession(Session):
    """A session whose cave the Settings dialog can replace."""

    start: Cave

    @property
    def largest(self) -> int:
        return MAX_FLOOR_SIDE if isinstance(self.batch.world, DriveWorld) else MAX_SIDE

    def game(self) -> Any:
        return self.batch.game()

    def change_cave(self, choices: Mapping[str, Any]) -> None:
        self._load(with_cave(self._options, choices), (self.seed + 1) % (MAX_SEED + 1))
        self._log(f"seed {self.seed}: {describe(self.start)}")

    def _begin(self) -> None:
        super()._begin()
        self.start = cave_of(self.game())


def play(env_id: str, options: Mapping[str, Any], seed: int, log: Callable[[str], None]) -> None:
    """Play episodes of a task in a window, until it is closed.

    Args:
        env_id: The task.
        options: Its options, and `others`, `opponents` and `max_episode_steps`.
        seed: The first episode's seed. Each later one takes the next.
        log: Is given a line with each episode's result.
    """
    title, due = short_id(find_task(env_id).id), 0.0
    window = Window(title)  # without a display, refuse before anything compiles
    if isinstance(make_world(env_id, **Seating.split(options)[1]), WumpusWorld | DriveWorld):
        session: Session = (host := CaveSession(env_id, options, seed, log))
        window = cave_window(title, host, log)
    else:
        session = Session(env_id, options, seed, log)
    with window:
        rate = session.controls.steps_per_s
        pygame.key.set_repeat(*(() if rate else REPEAT_MS))
        window.show(session.frame())
        while window.is_open:
            batch, events = session.batch, window.events()
            for event in events:
                _handle_event(event, session)
            if window.is_busy:
                session.pause()
            has_stepped, now = False, time.monotonic()
            if now >= due and window.is_open:
                has_stepped = session.step()
                # Keep the beat, but do not rush to make up for a pause.
                due = max(due + 1 / rate, now) if rate else now
            has_changed = has_stepped or session.batch is not batch
            if has_changed or any(event.type != pygame.MOUSEMOTION for event in events):
                window.show(session.frame())
            time.sleep(min(max(due - time.monotonic(), 0), POLL_S) if rate else POLL_S)


def _handle_event(event: pygame.Event, session: Session) -> None:
    if event.type == pygame.KEYDOWN:
        session.press(_name_of(event.key))
    elif event.type == pygame.KEYUP:
        session.keys.release(_name_of(event.key))
    elif event.type == pygame.WINDOWFOCUSLOST:
        session.pause()


def _name_of(key: int) -> str:
    """Name a key: a letter as a capital, and a keypad digit as the plain digit."""
    name = pygame.key.name(key)
    name = name[1] if len(name) == 3 and name[0] == "[" else name
    return name.upper() if len(name) == 1 else name
