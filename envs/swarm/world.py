"""The three swarm tasks, as the engine sees them."""

import sys
from typing import TypeVar

import numpy as np

from ...stages.swarm import ARENAS
from ..core.records import per_row
from ..core.search import queue_of
from ..core.world import ActionForm, Kernels, ObservationForm, Renderer, Seat, World
from . import actions, observe
from .config import AggregateConfig, StreetConfig, SwarmConfig
from .generate import arena
from .rules.tick import always_in_game, own_points
from .state import TICKS_PER_S, Game, Lamp, Role, StreetNode
from .tasks import aggregate, street, wander

Options = TypeVar("Options", bound=SwarmConfig)
GROUPS: dict[int, str] = {Role.NORMAL: "robot", Role.SCOUT: "scout", Role.LEADER: "leader"}


class SwarmWorld(World[Options]):
    """The arena and its robots, which the three tasks share. Each robot is a seat.

    Observation: the robot's seven infrared readings, the message on each channel and its strength,
        its own last motion, the light on it, its role and its id. It gets no position.
    Actions: a motion, a message, and the channels to send it on. `actions="discrete"` has ten
        motions and 16 words; `actions="full"` has continuous drive and 16-bit messages.
    """

    render_fps = TICKS_PER_S

    def __init__(self, task_id: str, config: Options) -> None:
        super().__init__(task_id, config)
        stage = None if config.stage is None else ARENAS.resolve(config.stage)
        self.rules = arena.make_rules(config, stage)
        self.size_mm = float(self.rules["width"]), float(self.rules["height"])
        self._blueprint = arena.blueprint(config, stage, self.rules)

    def seats(self) -> list[Seat]:
        return [Seat(GROUPS.get(role, f"role{role}")) for role in self.config.roles()]

    def blueprint(self) -> Game:
        return self._blueprint

    def observation_form(self) -> ObservationForm:
        if self.config.actions == "full":
            layout = observe.robot_layout(observe.PAYLOAD_BITS)
            return ObservationForm(layout, observe.observe_payloads)
        return ObservationForm(observe.robot_layout(observe.WORD_BITS), observe.observe_words)

    def action_form(self) -> ActionForm:
        return actions.full_form() if self.config.actions == "full" else actions.discrete_form()

    def overview_form(self) -> ObservationForm:
        layout = observe.overview_layout(self.config.robots)
        return ObservationForm(layout, observe.observe_everything)


class WanderWorld(SwarmWorld[SwarmConfig]):
    """Robots cover ground without touching anything.

    Observation and actions: those of `SwarmWorld`.
    Reward: 0.1 to a robot for each patch that it is first to enter, and -0.1 a tick in contact.
    Ending: the step limit alone.
    """

    config_type = SwarmConfig
    kernels = Kernels(wander.reset, wander.step, always_in_game, own_points, wander.measure)
    metrics = wander.Metrics

    def blueprint(self) -> Game:
        columns, rows = map(wander.patches_within, self.size_mm)
        return self._blueprint._replace(visited=per_row(bool, rows, columns))

    def renderer(self) -> Renderer:
        from .render.tasks import WanderRenderer

        return WanderRenderer(*self.size_mm)


class StreetWorld(SwarmWorld[StreetConfig]):
    """Robots form a chain that begins at a leader, and a scout travels along it.

    Observation and actions: those of `SwarmWorld`. A leader cannot move.
    Reward: shared by all. It is the change in the street's length, and 10 for success.
    Ending: success, which is a street of `street_length` held for 5 s, unless `end_on_success` is
        off; or the step limit.
    """

    config_type = StreetConfig
    kernels = Kernels(street.reset, street.step, street.in_game, street.points, street.measure)
    metrics = street.Metrics

    def __init__(self, task_id: str, config: StreetConfig) -> None:
        super().__init__(task_id, config)
        arena.require_leaders(config, self.rules)
        self.rules["pins_leaders"] = True
        self.rules["street_goal"] = config.street_length
        self.rules["ends_on_success"] = config.end_on_success

    def blueprint(self) -> Game:
        robots = self.config.robots
        return self._blueprint._replace(
            nodes=per_row(StreetNode, robots),
            street=per_row(np.int32, robots),
            queue=queue_of(robots),
        )

    def renderer(self) -> Renderer:
        from .render.tasks import StreetRenderer

        return StreetRenderer(*self.size_mm)


class AggregateWorld(SwarmWorld[AggregateConfig]):
    """Robots gather under the brighter of two lamps.

    Observation and actions: those of `SwarmWorld`.
    Reward: the light on a robot, over 255, for each second.
    Ending: the step limit alone.
    """

    config_type = AggregateConfig
    kernels = Kernels(
        aggregate.reset, aggregate.step, always_in_game, own_points, aggregate.measure
    )
    metrics = aggregate.Metrics

    def __init__(self, task_id: str, config: AggregateConfig) -> None:
        super().__init__(task_id, config)
        self.rules["lamps"] = [Lamp[name.upper()] for name in config.lamps]
        swap_at = config.swap_at
        self.rules["swap_tick"] = sys.maxsize if swap_at is None else round(swap_at * TICKS_PER_S)

    def blueprint(self) -> Game:
        waiting = per_row(np.int16, aggregate.MINUTE_TICKS, aggregate.ENDS)
        return self._blueprint._replace(waiting=waiting)

    def renderer(self) -> Renderer:
        from .render.tasks import AggregateRenderer

        return AggregateRenderer(*self.size_mm)
