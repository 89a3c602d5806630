"""The Wumpus world, as the engine sees it."""

from gymnasium import spaces

from ...stages.wumpus import CAVES
from ..core.world import ActionForm, Kernels, ObservationForm, Renderer, Seat, World
from . import observe, rules, tasks
from .config import WumpusConfig
from .generate import prepare
from .generate.level import new_game
from .render.text import print_cave
from .state import Action, Game


class WumpusWorld(World[WumpusConfig]):
    config_type = WumpusConfig
    kernels = Kernels(
        reset=new_game,
        turn=rules.take_turn,
        step=rules.close_round,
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

    def blueprint(self) -> Game:
        return self._blueprint

    def observation_form(self) -> ObservationForm:
        if self.config.observation == "percepts":
            return ObservationForm(observe.percepts_layout(*self.shape), observe.observe_percepts)
        return ObservationForm(observe.memory_layout(*self.shape), observe.observe_memory)

    def action_form(self) -> ActionForm:
        # Picking up nothing is the one action that leaves both a hunter and a wumpus as they are.
        idle = Action.PICK_UP_GOLD
        return ActionForm(spaces.Discrete(len(Action)), observe.submit, idle, observe.mask_actions)

    def overview_form(self) -> ObservationForm:
        layout = observe.overview_layout(*self.shape, len(self.seats()))
        return ObservationForm(layout, observe.observe_everything)

    def renderer(self) -> Renderer:
        from .render.picture import CaveRenderer

        return CaveRenderer(*self.shape, fog=self.config.fog)

    def text(self, game: Game) -> str:
        return print_cave(game, self.config.fog)
