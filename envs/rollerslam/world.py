"""The world that the engine runs: its kernels, seats, state and forms."""

import math
from typing import Any, Self

import numpy as np

from ..core.jit import inline_kernel
from ..core.records import Array, per_row, plain, record, shared
from ..core.rng import Rng
from ..core.world import ActionForm, FeatureForm, Kernels, ObservationForm, Renderer, Seat, World
from . import tasks
from .actions import conversion, orders
from .config import RollerslamConfig
from .generate import line_up
from .geometry import rink
from .observe import features, full, passing, pixels
from .observe.percepts import named_percepts
from .rules.control import pass_control
from .rules.cycle import play_cycle
from .rules.judge import watch_cycle
from .state import (
    TEAMS,
    Action,
    Ball,
    CallRecord,
    Flight,
    Game,
    GameMode,
    Match,
    Player,
    Rules,
    Team,
)

CYCLES_PER_CALL = 5  # the judge's list has room for far more scores than play allows
FEWEST_CALLS = 64


@inline_kernel
def reset(game: Game, rng: Rng) -> None:
    line_up(game, rng)
    pass_control(game)
    full.update_team_obs(game)


@inline_kernel
def step(game: Game, rng: Rng) -> None:
    play_cycle(game, rng)
    watch_cycle(game)
    pass_control(game)
    full.update_team_obs(game)


class RollerslamWorld(World[RollerslamConfig]):
    """Two teams of skaters score by goals, baskets and laps of the track.

    Goal if game="match": Score more points than the other team, by throwing or kicking the ball
        through the far goal, or by taking it right round the track.
    Goal if game="shoot": Start with the ball near the halfway line, and score past one defender.
    Goal if game="lap": Carry the ball once round the track, ahead of the chasers.
    Goal if control="active": The first agent of each team always controls its carrier, or else its
        player nearest the ball.
    Goal if must_clear: A team that wins the ball in the far half must take it back to its own
        half before it can score.
    Goal if landing_speed: A team whose loose ball slows to `landing_speed` m/s in the far half must
        take it back to its own half before it can score.
    Goal if fall_chance: Players fall at random, and then lie still for `down_s` seconds.
    Observation: The player's own body, the word that it hears, the ball, the score, the clock, and
        a row for each player of both teams. Each team sees itself attack towards +x.
    Actions: A kind (nothing, dash, throw, kick or say), an aim, a strength or word, and a
        team-mate as the target. A step lasts 0.1 s.
    Reward: The change in the team's points, less the change in the opponents'. A goal by hand
        scores 1, a goal by foot 2, a basket 3 and a lap 10.
    Ending if game="match": An episode terminates when the clock runs out, after `duration_s`
        seconds.
    Ending if game="shoot": An episode terminates with a score, or when red takes the ball.
    Ending if game="lap": An episode terminates with a score, when red takes the ball, or when the
        ball leaves the track for the field.
    """

    config_type = RollerslamConfig
    kernels = Kernels(reset, step, tasks.in_game, tasks.points, tasks.measure)
    metrics = tasks.Metrics

    def __init__(self, task_id: str, config: RollerslamConfig) -> None:
        super().__init__(task_id, config)
        self.rules = read_rules(config)
        self.render_fps = 1 / config.cycle_s
        self._largest_team = max(config.sizes)

    def seats(self) -> list[Seat]:
        sizes = self.config.sizes
        return [Seat(name, team) for team, name in enumerate(TEAMS) for _ in range(sizes[team])]

    def metric_bounds(self, steps: float) -> dict[str, tuple[float, float]]:
        cycles = min(int(self.rules["cycles"]), steps)
        counts = dict.fromkeys(self.metrics.dtype.names or (), (0.0, math.inf))
        return counts | {"length": (cycles if self.config.game == "match" else 1, cycles)}

    def blueprint(self) -> Game:
        return Game(
            rules=shared(self.rules),
            match=per_row(Match),
            ball=per_row(Ball),
            flight=per_row(Flight),
            teams=per_row(Team, 2),
            players=per_row(Player, sum(self.config.sizes)),
            calls=per_row(
                CallRecord, max(FEWEST_CALLS, int(self.rules["cycles"]) // CYCLES_PER_CALL)
            ),
            team_obs=per_row(np.float32, 2, full.full_layout(self._largest_team).size),
            distances=per_row(float, self._largest_team),
        )

    def observation_form(self) -> ObservationForm:
        if self.config.observation == "pixels":
            return ObservationForm(pixels.LAYOUT, pixels.observe_pixels)
        if self.config.nearest is None:
            return ObservationForm(full.full_layout(self._largest_team), full.observe_all)
        return ObservationForm(full.nearest_layout(self.config.nearest), full.observe_nearest)

    def feature_forms(self) -> dict[str, FeatureForm]:
        if self.config.observation != "full":
            return {}
        rink = features.rink_features(self.rules, self.config.actions == "discrete")
        return {"rink": rink, **passing.passing_features(rink)}

    def action_form(self) -> ActionForm:
        if self.config.actions == "continuous":
            box = orders.continuous_space()
            return ActionForm(box, orders.submit_vector, np.zeros(box.shape))
        space = orders.discrete_space(self.config.nearest or self._largest_team - 1)
        return ActionForm(
            space,
            orders.submit_choices,
            np.zeros(space.shape),
            orders.mask_choices,
            conversion.FLAT,
            names=[[kind.name for kind in Action]],
            flat_names=[*conversion.FLAT_BY_NAME],
        )

    def convert_actions(self, actions: Array, obs: Array, source: Self) -> Array:
        if self.config.actions == "continuous":
            return conversion.as_vectors(actions, obs, self.rules)
        if self.config.is_flat or self.config.nearest is None:
            return actions
        return conversion.with_near_targets(actions, obs, self.rules, self.config.nearest)

    def plain_percepts(self, fields: dict[str, Any]) -> dict[str, Any]:
        if self.config.observation != "full" or self.features_name():
            return fields
        return named_percepts(fields, plain(self.rules), self.config.nearest is None) | fields

    def flat_choices(self, actions: Array) -> Array:
        return conversion.as_flat(actions)

    def overview_form(self) -> ObservationForm:
        return ObservationForm(full.overview_layout(self._largest_team), full.observe_match)

    def renderer(self) -> Renderer:
        from .render.renderer import RinkRenderer

        return RinkRenderer(self.rules)


def read_rules(config: RollerslamConfig) -> Array:
    """Turn the options into the record that kernels read."""
    top_speed = rink.TOP_SPEED_M_PER_CYCLE / config.cycle_s
    names = Rules.dtype.names or ()
    return record(
        Rules,
        **{name: getattr(config, name) for name in names if hasattr(config, name)},
        mode=GameMode[config.game.upper()],
        is_discrete=config.discrete,
        is_shaped=config.reward == "shaped",
        follows_ball=config.control == "active",
        blues=config.sizes[0],
        reds=config.sizes[1],
        cycles=max(1, round(config.duration_s / config.cycle_s)),
        rink=rink.RINK_M * config.scale,
        field=rink.FIELD_M * config.scale,
        goal_x=rink.GOAL_X_M * config.scale,
        top_speed=top_speed,
        throw_error=math.radians(config.throw_error_deg),
        kick_error=math.radians(config.kick_error_deg),
        down_cycles=round(config.down_s / config.cycle_s),
        release_cycles=round(config.release_s / config.cycle_s),
        loft_cycles=round(config.loft_s / config.cycle_s),
        safe_cycles=round(config.safe_s / config.cycle_s),
        unit_m=math.ceil(rink.RINK_M.real * config.scale),
        ball_unit_speed=max(config.throw_speed, config.kick_speed, top_speed),
        ball_unit_acceleration=max(config.acceleration, config.friction),
    )
