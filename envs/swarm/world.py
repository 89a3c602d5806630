"""The three swarm tasks, as the engine sees them."""

import sys
from typing import TypeVar

import numpy as np

from ...stages.swarm import ARENAS
from ..core.records import per_row
from ..core.world import ActionForm, Kernels, ObservationForm, Renderer, Seat, World
from . import actions, observe
from .config import AggregateConfig, StreetConfig, SwarmConfig
from .generate import arena as prepare
from .rules import tick as rules
from .state import TICKS_PER_S, Game, Lamp, Link, Role
from .tasks import aggregate, street, wander

Options = TypeVar("Options", bound=SwarmConfig)
GROUPS: dict[int, str] = {Role.NORMAL: "robot", Role.SCOUT: "scout", Role.LEADER: "leader"}


class SwarmWorld(World[Options]):
    """The arena and its robots, without a task."""

    render_fps = TICKS_PER_S

    def __init__(self, task_id: str, config: Options) -> None:
        super().__init__(task_id, config)
        stage = None if config.stage is None else ARENAS.resolve(config.stage)
        self.rules = prepare.read_rules(config, stage)
        self.size_mm = float(self.rules["width"]), float(self.rules["height"])
        self._blueprint = prepare.blueprint(config, stage, self.rules)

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
    config_type = SwarmConfig
    kernels = Kernels(wander.reset, wander.step, rules.plays_on, rules.own_points, wander.measure)
    metrics = wander.Metrics

    def blueprint(self) -> Game:
        columns, rows = map(wander.patches_within, self.size_mm)
        return self._blueprint._replace(visited=per_row(bool, rows, columns))

    def renderer(self) -> Renderer:
        from .render.tasks import WanderRenderer

        return WanderRenderer(*self.size_mm)


class StreetWorld(SwarmWorld[StreetConfig]):
    config_type = StreetConfig
    kernels = Kernels(street.reset, street.step, street.in_game, street.points, street.measure)
    metrics = street.Metrics

    def __init__(self, task_id: str, config: StreetConfig) -> None:
        super().__init__(task_id, config)
        prepare.require_leaders(config, self.rules)
        self.rules["pins_leaders"] = True
        self.rules["street_goal"] = config.street_length
        self.rules["ends_on_success"] = config.end_on_success

    def blueprint(self) -> Game:
        seats = per_row(np.int32, self.config.robots)
        links = per_row(Link, self.config.robots)
        return self._blueprint._replace(links=links, street=seats, frontier=seats)

    def renderer(self) -> Renderer:
        from .render.tasks import StreetRenderer

        return StreetRenderer(*self.size_mm)


class AggregateWorld(SwarmWorld[AggregateConfig]):
    config_type = AggregateConfig
    kernels = Kernels(
        aggregate.reset, aggregate.step, rules.plays_on, rules.own_points, aggregate.measure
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
