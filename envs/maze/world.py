"""The maze's tasks, as the engine sees them."""

import math
from collections.abc import Callable, Sequence
from typing import Any, ClassVar, Self

from ...stages.maze import MAZES, SEASONS, Maze
from ...stages.maze.maze import MAX_TILES
from ..core.jit import Kernel
from ..core.layout import Layout
from ..core.records import Array
from ..core.world import ActionForm, FeatureForm, Kernels, ObservationForm, Renderer, Seat, World
from . import tasks
from .actions import STEP_TICKS, action_form, as_continuous, command_count
from .config import MazeConfig, TilesConfig
from .generate import export, prepare
from .observe import features, overview, pixels, raw, sensors
from .observe.map_features import remembering_features
from .observe.unaided_features import unaided_features
from .state import TICK_S, Game

#: Each has a function of the options and of whether there is a battery, and a kernel.
OBSERVATIONS: dict[str, tuple[Callable[[MazeConfig, bool], Layout], Kernel]] = {
    "sensors": (sensors.sensors_layout, sensors.observe_sensors),
    "camera": (sensors.camera_layout, sensors.observe_cameras),
    "raw": (raw.raw_layout, raw.observe_raw),
    "images": (raw.images_layout, raw.observe_images),
    "pixels": (lambda *_: pixels.LAYOUT, pixels.observe_pixels),
}


class MazeWorld(World[MazeConfig]):
    """Drive a two-wheeled robot through a rescue maze, under Erebus's referee.

    Goal: Search the maze for tokens, which are signs of victims and hazards on its walls. Report
        each one from close by, keep out of the holes, and return to the start in time.
    Observation if observation="sensors": The distance sensors, the lidar, the floor's colour, the
        robot's pose and clock, and the tokens in view. The env also keeps a map for the robot, and
        shows a patch of it with the ways home and to unseen ground.
    Observation if observation="raw": The robot's sensors and the tokens in view. It gets no map.
    Observation if min_token_range: A token that is near enough to report is out of focus and is
        not listed, so the robot has to remember it. The clock shows whole seconds.
    Observation if observation="images": The robot's sensors, and the images of three cameras, in
        which it has to find the tokens. It gets no map.
    Actions: A speed for each wheel, and a command: none, a report of one of seven kinds, or exit.
    Reward: The change in the referee's score, divided by 100. Tokens and checkpoints earn points,
        and false reports and restarts lose some. At the end, an exit on the start tile adds a
        tenth, and a perfect map doubles the score.
    Ending: An episode terminates when the robot exits, or when the game's clock or a battery runs
        out. Falling into a hole costs a restart, and the game goes on.
    """

    config_type: type[MazeConfig] = MazeConfig
    kernels = Kernels(tasks.reset, tasks.step, tasks.in_game, tasks.points, tasks.measure)
    metrics = tasks.Metrics
    points_per_reward = tasks.POINTS_PER_REWARD
    render_fps = 2 / (STEP_TICKS * TICK_S)  # twice as fast as life
    is_on_grid: ClassVar[bool] = False

    def __init__(self, task_id: str, config: MazeConfig) -> None:
        super().__init__(task_id, config)
        stage = (
            None if config.stage is None else MAZES.resolve(config.stage).in_season(config.rules)
        )
        self.stage, self.season = stage, SEASONS[stage.season] if stage else config.season()
        self.rules = prepare.read_rules(config, stage, self.is_on_grid)
        self.shape = int(self.rules["rows"]), int(self.rules["columns"])
        self._blueprint = prepare.blueprint(self.rules, stage, self.season.victims)

    def seats(self) -> list[Seat]:
        return [Seat("robot")]

    def metric_bounds(self, steps: float) -> dict[str, tuple[float, float]]:
        shares = dict.fromkeys(("score_share", "tokens_found", "map_correctness"), (0.0, 1.0))
        points = dict.fromkeys(("score", "return"), (0.0, math.inf))
        return shares | points | {"lack_of_progress": (0, steps)}

    def blueprint(self) -> Game:
        return self._blueprint

    def observation_form(self) -> ObservationForm:
        config, has_battery = self.config, self.season.has_battery
        make_layout, observe = OBSERVATIONS.get(config.observation, OBSERVATIONS["sensors"])
        return ObservationForm(make_layout(config, has_battery), observe)

    def feature_forms(self) -> dict[str, FeatureForm]:
        observation, is_discrete = self.config.observation, self.config.actions == "discrete"
        return (
            features.map_features(observation, self.rules, is_discrete)
            | unaided_features(observation, self.rules)
            | remembering_features(observation, self.rules)
        )

    def overview_form(self) -> ObservationForm:
        return ObservationForm(overview.overview_layout(*self.shape), overview.observe_overview)

    def action_form(self) -> ActionForm:
        return action_form(self.config, self.is_on_grid)

    def convert_actions(self, actions: Array, obs: Array, source: Self) -> Array:
        if self.config.actions != "continuous":
            return super().convert_actions(actions, obs, source)
        return as_continuous(actions, command_count(self.config))

    def level_stage(self, game: Game) -> Maze:
        tables = game.tiles, game.shapes, game.tokens
        return self.stage or export.stage_of(game.rules, game.level, *tables, self.season.year)

    def options_enclosing(self, variants: Sequence[Self]) -> dict[str, Any]:
        blueprints: list[Any] = [variant.blueprint() for variant in variants]
        signs = max(blueprint.tokens.shape[0] for blueprint in blueprints)
        shapes = max(blueprint.shapes.shape[0] for blueprint in blueprints)
        # A generated maze has room for a shape, or a sign, on each node.
        size = max(math.isqrt(max(signs, shapes)) // 2 + 1, *(max(v.shape) for v in variants))
        return {"size": min(max(size, 2), MAX_TILES), "tokens": signs, "rules": self.season.year}

    def renderer(self) -> Renderer:
        from .render.cameras import CameraRenderer
        from .render.renderer import MazeRenderer

        if self.config.observation in ("camera", "images") and not self.features_name():
            return CameraRenderer(*self.shape, self.config)
        return MazeRenderer(*self.shape)


class TilesWorld(MazeWorld):
    """The same game, with the robot kept to a grid of half tiles.

    Actions: Half a tile forward, a quarter turn to the left or right, or a command: wait, a report
        of one of seven kinds, or exit.
    """

    config_type = TilesConfig
    render_fps = 5
    is_on_grid = True
