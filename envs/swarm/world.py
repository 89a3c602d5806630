"""The swarm tasks, as the engine sees them."""

import sys
from abc import abstractmethod
from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, ClassVar, Self, TypeVar

import numpy as np

from ...errors import BotyardError
from ...stages.swarm import ARENAS
from ...stages.swarm.arena import CELL_MM, Arena
from ..core.records import Array, per_row, preset, record, shared
from ..core.search import queue_of
from ..core.world import ActionForm, FeatureForm, Kernels, ObservationForm, Renderer, Seat, World
from .actions import WORDS, as_full, discrete_form, full_form
from .config import AggregateConfig, DecideConfig, GoalStreetConfig, StreetConfig, SwarmConfig
from .generate import arena, walls
from .observe import facts, features, overview, pixels, scent, sensors
from .render.camera import place_camera
from .rules.tick import always_in_game, own_points
from .state import TICKS_PER_S, Game, Role
from .tasks import aggregate, decide, goal, street, wander
from .tasks.holding import Hold, until_success

if TYPE_CHECKING:
    from .render.arena import ArenaRenderer

Options = TypeVar("Options", bound=SwarmConfig)
GROUPS: dict[int, str] = {Role.NORMAL: "robot", Role.SCOUT: "scout", Role.LEADER: "leader"}


class SwarmWorld(World[Options]):
    """The arena and its robots, which the tasks share. Each robot is a seat.

    Observation: The robot's seven infrared readings, the message on each channel and its strength,
        its own last motion, the light on it, its role and its id. It gets no position.
    Observation if sensor_noise: Each reading has Gaussian noise, whose standard deviation is
        `sensor_noise` out of 255.
    Actions: One of ten motions, silence or one of 16 words, and the channels on which to send the
        word. A step lasts 0.05 s.
    Actions if wheel_slip: The wheels slip, so a step at full speed can turn the robot by up to
        `wheel_slip` degrees without its sensing that.
    """

    render_fps = TICKS_PER_S
    #: How many of the 16 words flat actions can send.
    flat_words = WORDS
    #: The features that only this task has.
    own_features: ClassVar[Mapping[str, FeatureForm]] = {}

    def __init__(self, task_id: str, config: Options) -> None:
        super().__init__(task_id, config)
        stage = None if config.stage is None else ARENAS.resolve(config.stage)
        self.rules = arena.make_rules(config, stage)
        self.size_mm = float(self.rules["width"]), float(self.rules["height"])
        self._common = arena.blueprint(config, stage, self.rules)
        self.camera = place_camera(self.size_mm, config.camera, config.look_at)

    def seats(self) -> list[Seat]:
        return [Seat(GROUPS.get(role, f"role{role}")) for role in self.config.roles()]

    def metric_bounds(self, steps: float) -> dict[str, tuple[float, float]]:
        shares = ("coverage", "collisions", "agreement", "at_best")
        counts = ("street_length", "scout_progress", "at_bright", "at_dim")
        return {
            **dict.fromkeys(shares, (0, 1)),
            **dict.fromkeys(counts, (0, self.config.robots)),
            **dict.fromkeys(("time_to_street", "time_to_decide"), (0, steps / TICKS_PER_S)),
            "progress": (-np.inf, 1),
        }

    def blueprint_of(self, kind: Any, **own: Any) -> Any:
        """Declare a task's state: the fields of `Game`, and its own."""
        return kind(**self._common._asdict() | own)

    def observation_form(self) -> ObservationForm:
        is_full = self.config.actions == "full"
        if self.config.observation == "pixels":
            observe = pixels.observe_payload_pixels if is_full else pixels.observe_word_pixels
            return ObservationForm(pixels.LAYOUT, observe)
        observe = sensors.observe_payloads if is_full else sensors.observe_words
        return ObservationForm(sensors.robot_layout(self._message_bits()), observe)

    def feature_forms(self) -> dict[str, FeatureForm]:
        if self.config.observation != "sensors":
            return {}
        return {**features.swarm_features(self._message_bits()), **self.own_features}

    def _message_bits(self) -> int:
        return sensors.PAYLOAD_BITS if self.config.actions == "full" else sensors.WORD_BITS

    def action_form(self) -> ActionForm:
        return full_form() if self.config.actions == "full" else discrete_form(self.flat_words)

    def convert_actions(self, actions: Array, obs: Array, source: Self) -> Array:
        if source.config.actions == "full":
            return super().convert_actions(actions, obs, source)
        return as_full(actions)

    def overview_form(self) -> ObservationForm:
        return ObservationForm(overview.robots_layout(self.config.robots), overview.observe_robots)

    def level_stage(self, game: Game) -> Arena:
        self.require_whole_cells("a stage")
        return walls.arena_of(game.corners, self.config.rotate)

    def options_enclosing(self, variants: Sequence[Self]) -> dict[str, Any]:
        widths, heights = zip(*(variant.size_mm for variant in variants))
        return {"width": max(widths), "height": max(heights)}

    @abstractmethod
    def flat_renderer(self) -> "ArenaRenderer":
        """Make the renderer that draws the task from above."""

    def renderer(self) -> Renderer:
        if self.config.view == "flat":
            return self.flat_renderer()
        from .render.perspective import PerspectiveRenderer

        return PerspectiveRenderer(self.flat_renderer(), self.camera)

    def require_whole_cells(self, purpose: str) -> None:
        width, height = self.size_mm
        if width % CELL_MM or height % CELL_MM:
            raise BotyardError(
                f"{purpose} needs a width and a height that are multiples of {CELL_MM} mm, "
                f"not {width:g} × {height:g}"
            )


class WanderWorld(SwarmWorld[SwarmConfig]):
    """Robots cover ground without touching anything.

    Goal: Cover as much of the floor as you can, without touching a wall or another robot.
    Reward: A robot earns 0.1 for each 30 mm patch of floor that it is the first to enter. It loses
        0.1 for each step in which it touches something.
    Ending: An episode never terminates.
    """

    config_type = SwarmConfig
    kernels = Kernels(wander.reset, wander.step, always_in_game, own_points, wander.measure)
    metrics = wander.Metrics
    flat_words = 1

    def blueprint(self) -> Game:
        columns, rows = map(wander.patches_within, self.size_mm)
        return self.blueprint_of(
            wander.WanderGame,
            counters=per_row(wander.Counters),
            visited=per_row(bool, rows, columns),
        )

    def flat_renderer(self) -> "ArenaRenderer":
        from .render.tasks import WanderRenderer

        return WanderRenderer(*self.size_mm)


class StreetWorld(SwarmWorld[StreetConfig]):
    """Robots form a chain that begins at a leader, and a scout travels along it.

    Goal: Form a street: a chain of standing robots that begins at the leader, each in sight of the
        last. The leader cannot move. A scout travels along the street.
    Reward: All robots get the same: the change in the street's length, and 10 for success.
    Ending: An episode terminates with success once the street has had `street_length` robots for
        5 s.
    """

    config_type = StreetConfig
    kernels = Kernels(street.reset, street.step, until_success, street.points, street.measure)
    metrics = street.Metrics

    def __init__(self, task_id: str, config: StreetConfig) -> None:
        super().__init__(task_id, config)
        arena.require_leaders(config, self.rules)

    def blueprint(self) -> Game:
        config, robots = self.config, self.config.robots
        settings = record(
            street.Settings,
            street_length=config.street_length,
            ends_on_success=config.end_on_success,
        )
        return self.blueprint_of(
            street.StreetGame,
            settings=shared(settings),
            counters=per_row(street.Counters),
            hold=per_row(Hold),
            nodes=per_row(street.StreetNode, robots),
            street=per_row(np.int32, robots),
            queue=queue_of(robots),
        )

    def flat_renderer(self) -> "ArenaRenderer":
        from .render.tasks import LongStreetRenderer

        return LongStreetRenderer(*self.size_mm)


class GoalStreetWorld(SwarmWorld[GoalStreetConfig]):
    """Robots form a street from a leader to a goal, round walls that are drawn for each level.

    Goal: Form a chain of standing robots from the leader, round the walls, to a goal. The leader
        cannot move, and only the scout senses the goal, through its light sensor.
    Goal if scent: It does so from anywhere, as a scent that fades along the way. Two readings tell
        it whether it has come nearer.
    Reward: All robots get the same: 1 for each cell that the street comes nearer to the goal, -1
        for each that it falls back, and 10 for success.
    Ending: An episode terminates with success once the street has reached the goal for 5 s.
    """

    config_type = GoalStreetConfig
    kernels = Kernels(goal.reset, goal.step, until_success, goal.points, goal.measure)
    metrics = goal.Metrics
    flat_words = scent.WORDS
    own_features = MappingProxyType({"scent": scent.FORM})

    def __init__(self, task_id: str, config: GoalStreetConfig) -> None:
        super().__init__(task_id, config)
        self.require_whole_cells("a street to a goal")
        roles = config.roles()
        if roles.count(Role.LEADER) != 1 or Role.SCOUT not in roles:
            raise BotyardError(
                "a street to a goal needs one leader and at least one scout, as in '000101', "
                f"not register_behaviors={config.register_behaviors!r}"
            )
        self.learner = roles.index(Role.SCOUT)
        self.cells = round(self.size_mm[1] / CELL_MM), round(self.size_mm[0] / CELL_MM)
        self.rules["has_inner_walls"] = True

    def blueprint(self) -> Game:
        config, robots, (rows, columns) = self.config, self.config.robots, self.cells
        settings = record(
            goal.Settings,
            draws_walls=config.stage is None,
            goal_cells=config.goal_cells,
            possible_goals=config.possible_goals,
            has_scent=config.scent,
            ends_on_success=config.end_on_success,
        )
        walls: Any = self._common.corners
        return self.blueprint_of(
            goal.GoalGame,
            corners=preset(walls.value),
            settings=shared(settings),
            counters=per_row(goal.Counters),
            hold=per_row(Hold),
            goal=per_row(goal.Goal),
            hops=per_row(np.int32, rows, columns),
            street=per_row(np.int32, robots),
            parents=per_row(np.int32, robots),
            queue=queue_of(max(robots, rows * columns)),
        )

    def overview_form(self) -> ObservationForm:
        layout = overview.goal_layout(self.config.robots, *self.cells)
        return ObservationForm(layout, overview.observe_goal)

    def flat_renderer(self) -> "ArenaRenderer":
        from .render.tasks import GoalStreetRenderer

        return GoalStreetRenderer(*self.size_mm)


class DecideWorld(SwarmWorld[DecideConfig]):
    """Robots agree on the best of four sites, though each senses only one of a site's qualities.

    Goal: Gather in the best of four sites, which is the one with the most qualities. A robot senses
        only one quality, as light, so none can judge a site alone.
    Reward: All robots get the same: the change in the largest share of them that stand in one site,
        and 10 for success.
    Ending: An episode terminates once all robots have stood in one site for 5 s. It is a success if
        that site is the best.
    Ending if binding_votes: A robot that has stood in a site for 5 s has voted, and cannot move
        again. Votes for two different sites end the episode as a failure.
    """

    config_type = DecideConfig
    kernels = Kernels(decide.reset, decide.step, decide.in_game, decide.points, decide.measure)
    metrics = decide.Metrics
    own_features = MappingProxyType({"facts": facts.FORM})

    def __init__(self, task_id: str, config: DecideConfig) -> None:
        super().__init__(task_id, config)
        sensed = set(map(decide.quality_sensed_by, config.roles()))
        if missing := set(range(decide.QUALITIES)) - sensed:
            raise BotyardError(
                f"with register_behaviors={config.register_behaviors!r}, no robot senses quality "
                f"{min(missing)}; role r senses quality r % 4, so '01010101' has one of each"
            )

    def seats(self) -> list[Seat]:
        return [Seat("robot")] * self.config.robots

    def blueprint(self) -> Game:
        binds, size = self.config.binding_votes, self.config.site_size
        return self.blueprint_of(
            decide.DecideGame,
            settings=shared(record(decide.Settings, binding_votes=binds, site_size=size)),
            counters=per_row(decide.Counters),
            hold=per_row(Hold),
            sites=per_row(decide.Site, decide.SITES),
            ticks_stood=per_row(np.int64, self.config.robots),
        )

    def overview_form(self) -> ObservationForm:
        return ObservationForm(overview.sites_layout(self.config.robots), overview.observe_sites)

    def flat_renderer(self) -> "ArenaRenderer":
        from .render.tasks import DecideRenderer

        return DecideRenderer(*self.size_mm)


class AggregateWorld(SwarmWorld[AggregateConfig]):
    """Robots gather under the brighter of two lamps.

    Goal: Gather under the brighter of two lamps. A robot senses only the light that falls on it.
    Reward: For each second, a robot earns the light on it, divided by 255.
    Ending: An episode never terminates.
    """

    config_type = AggregateConfig
    kernels = Kernels(
        aggregate.reset, aggregate.step, always_in_game, own_points, aggregate.measure
    )
    metrics = aggregate.Metrics
    flat_words = 1

    def blueprint(self) -> Game:
        swap_at = self.config.swap_at
        lamps = record(
            aggregate.Lamps,
            at_start=[aggregate.Lamp[name.upper()] for name in self.config.lamps],
            swap_tick=sys.maxsize if swap_at is None else round(swap_at * TICKS_PER_S),
        )
        return self.blueprint_of(
            aggregate.AggregateGame,
            lamps=shared(lamps),
            waiting=per_row(np.int16, aggregate.MINUTE_TICKS, aggregate.ENDS),
            waited=per_row(np.int64, aggregate.ENDS),
        )

    def flat_renderer(self) -> "ArenaRenderer":
        from .render.tasks import AggregateRenderer

        return AggregateRenderer(*self.size_mm)
