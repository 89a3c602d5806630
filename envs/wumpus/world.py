"""The Wumpus world, as the engine sees it."""

from collections.abc import Sequence
from typing import Any, Self

from ...stages.wumpus import CAVES, Cave
from ..core.records import Array
from ..core.world import ActionForm, FeatureForm, Kernels, ObservationForm, Renderer, Seat, World
from . import actions, observe, rules, tasks
from .actions import as_fractions
from .config import DriveConfig, WumpusConfig
from .generate import placing, prepare
from .generate.export import cave_of
from .generate.level import new_game
from .render.text import cave_text
from .sensors import features, map_features, pixels, readings
from .state import Game, Heading
from .wheels.body import STEP_S, Drive
from .wheels.referee import drive_step


class WumpusWorld(World[WumpusConfig]):
    """A hunter searches a dark cave for gold and carries it home, past traps and wumpuses.

    Goal: Find the gold, carry it back to the start, and leave. Traps and wumpuses kill. A hunter
        senses them only from a neighbouring field, as a draught or a stench.
    Goal if needs_deduction: The only safe way to the gold leads over fields that the hunter must
        prove safe, by combining the scents of several others.
    Goal if wumpus_players: One of the wumpuses is a player too, and hunts the hunters.
    Observation if observation="percepts": What the hunter senses on its field, where it stands,
        and the cave's size. Anything else it has to remember.
    Observation if observation="memory": What the hunter senses and carries, the way home, and a
        7 × 7 window of what it has sensed so far.
    Actions: Move ahead, turn left, turn right, shoot, pick up the gold, or leave.
    Actions if wumpus_players: A wumpus's actions 0 to 3 are a step up, left, down or right.
    Reward: The change in the score, divided by 1000. A hunter scores +1000 for leaving with the
        gold, -1000 for dying, -1 for each action and -10 more for shooting.
    Reward if wumpus_players: A wumpus scores +1000 for a kill and -1000 for dying.
    Ending: An episode terminates when the hunter dies or leaves the cave.
    Ending if wumpus_players: The others play on until no hunter is left.

    Args:
        task_id: The id of the task, for messages.
        config: Its options.
    """

    config_type = WumpusConfig
    kernels = Kernels(
        reset=new_game,
        turn=rules.take_turn,
        step=rules.end_round,
        in_game=tasks.in_game,
        points=tasks.points,
        measure=tasks.measure,
    )
    metrics = tasks.Metrics
    points_per_reward = tasks.POINTS_PER_REWARD
    render_modes = ("human", "rgb_array", "ansi")
    render_fps = 5

    def __init__(self, task_id: str, config: WumpusConfig) -> None:
        super().__init__(task_id, config)
        stage = None if config.stage is None else CAVES.resolve(config.stage)
        self.rules = prepare.read_rules(config, stage)
        self.shape = int(self.rules["height"]), int(self.rules["width"])
        self._blueprint = prepare.blueprint(self.rules, stage)

    def seats(self) -> list[Seat]:
        hunters = [Seat("hunter", side=0)] * self.config.hunters
        return hunters + [Seat("wumpus", side=1)] * self.config.wumpus_players

    def metric_bounds(self, steps: float) -> dict[str, tuple[float, float]]:
        return tasks.bounds(steps, self.config.reward == "shaped")

    def blueprint(self) -> Game:
        return self._blueprint

    def observation_form(self) -> ObservationForm:
        if self.config.observation == "percepts":
            return ObservationForm(observe.percepts_layout(*self.shape), observe.observe_percepts)
        if self.config.observation == "pixels":
            return ObservationForm(pixels.LAYOUT, pixels.observe_pixels)
        return ObservationForm(observe.memory_layout(*self.shape), observe.observe_memory)

    def feature_forms(self) -> dict[str, FeatureForm]:
        source = self.config.observation, self.rules
        return features.cave_features(*source) | map_features.cave_map(*source)

    def action_form(self) -> ActionForm:
        return actions.action_form()

    def overview_form(self) -> ObservationForm:
        layout = observe.overview_layout(*self.shape, len(self.seats()))
        return ObservationForm(layout, observe.observe_everything)

    def plain_percepts(self, fields: dict[str, Any]) -> dict[str, Any]:
        return observe.in_plain_terms(fields, bool(self.rules["gold_glitters"]))

    def other_action_enums(self, obs: Array) -> tuple[type, ...]:
        tells_seat = self.config.observation != "pixels" and not self.features_name()
        is_wumpus = obs[observe.AT.is_wumpus] if tells_seat else self.config.wumpus_players
        return (Heading,) if is_wumpus else ()

    def level_stage(self, game: Game) -> Cave:
        return cave_of(game)

    def options_enclosing(self, variants: Sequence[Self]) -> dict[str, Any]:
        hazards = {
            name: max(int(v.rules[name]) for v in variants) for name in ("traps", "wumpuses")
        }
        plain = {"needs_deduction": False} if self.config.needs_deduction else {}
        return {"size": max(max(variant.shape) for variant in variants), **hazards, **plain}

    def renderer(self) -> Renderer:
        from .render.picture import CaveRenderer

        return CaveRenderer(*self.shape, fog=self.config.fog)

    def text(self, game: Game) -> str:
        return cave_text(game, self.config.fog)


class DriveWorld(World[DriveConfig]):
    """NanoBot fetches the gold on two wheels, over a floor of taped squares.

    Goal: Drive onto the gold and back to the start, past the traps and the wumpus. The motors are
        unequal, and the robot is never told where it is.
    Goal if slip: Its wheels slip where the encoders cannot see it.
    Goal if far_gold: The gold is three moves or more away.
    Observation: Two line sensors, two wheel encoders, and the scents of its square when it has
        asked for them. It also knows where it started.
    Observation if questions: It must stop to ask, and only `questions` stops are answered. It is
        told how many are left.
    Actions: A power from -70 to 70 for each motor, and a command: nothing, ask for the scents, or
        shoot. A step lasts 10 ms.
    Reward: The change in the score, divided by 1000. The robot scores +1000 for bringing the gold
        home, and -1000 for dying or leaving the board. The arrow scores -10.
    Reward if counts_actions: Entering a square, taking the gold, shooting and leaving each cost 1.
    Ending: An episode terminates when the robot is home with the gold, dies, or leaves the board.

    Args:
        task_id: The id of the task, for messages.
        config: Its options.
    """

    config_type = DriveConfig
    kernels = Kernels(
        reset=placing.new_drive,
        step=drive_step,
        in_game=tasks.in_game,
        points=tasks.drive_points,
        measure=tasks.measure_drive,
    )
    metrics = tasks.DriveMetrics
    points_per_reward = tasks.POINTS_PER_REWARD
    render_fps = 1 / STEP_S

    def __init__(self, task_id: str, config: DriveConfig) -> None:
        super().__init__(task_id, config)
        options = config.cave_config()
        if config.stage is not None:
            stage = CAVES.resolve(config.stage)
            placing.require_drivable(stage)
            options = options.changed(stage=stage)
        elif config.far_gold:
            placing.require_room_for_far_gold(config)
        self.cave = WumpusWorld(task_id, options)
        self.rules, self.shape = self.cave.rules, self.cave.shape

    def seats(self) -> list[Seat]:
        return [Seat("robot")]

    def metric_bounds(self, steps: float) -> dict[str, tuple[float, float]]:
        return tasks.bounds(steps, self.config.reward == "shaped", bool(self.config.questions))

    def blueprint(self) -> Drive:
        return placing.drive_blueprint(self.cave.blueprint(), self.config)

    def observation_form(self) -> ObservationForm:
        if self.config.observation == "pixels":
            return ObservationForm(readings.PANEL, readings.observe_panel)
        layout = readings.sensors_layout(*self.shape, self.config.questions)
        return ObservationForm(layout, readings.observe_sensors)

    def feature_forms(self) -> dict[str, FeatureForm]:
        if self.config.observation != "sensors":
            return {}
        return features.drive_features(bool(self.config.questions)) | map_features.floor_map()

    def action_form(self) -> ActionForm:
        return actions.drive_form(self.config.actions == "continuous")

    def convert_actions(self, actions: Array, obs: Array, source: Self) -> Array:
        return as_fractions(actions)

    def overview_form(self) -> ObservationForm:
        return ObservationForm(readings.overview_layout(*self.shape), readings.observe_everything)

    def level_stage(self, game: Drive) -> Cave:
        return cave_of(game)

    def options_enclosing(self, variants: Sequence[Self]) -> dict[str, Any]:
        caves = [variant.cave for variant in variants]
        return self.cave.options_enclosing(caves) | {"far_gold": False}

    def renderer(self) -> Renderer:
        from .render.floor import FloorRenderer

        return FloorRenderer(fog=self.config.fog)
