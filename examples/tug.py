"""A fifth world, from outside the package: two teams in a tug of war. Run it: python tug.py

From this folder, the commands take it too: botyard eval tug:example/Tug-v0
"""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
from gymnasium import spaces

import botyard
from botyard.authoring import (
    ActionForm,
    Array,
    Baseline,
    Behaviour,
    Config,
    Field,
    Kernels,
    Layout,
    ObservationForm,
    Record,
    Seat,
    World,
    kernel,
    option,
    per_row,
    uniform,
)

DURATION = 30
LAYOUT = Layout(np.float32, lead=Field("The rope.", low=-1), clock=Field("Time left."))
AT = LAYOUT.starts()


@dataclass(frozen=True)
class TugConfig(Config):
    team_size: int = option(20, "Players a side.", 1, 50)
    actions: Literal["discrete", "continuous"] = option("discrete", "How to pull.")


class Rope(Record):
    position: float
    time: int


class Metrics(Record):
    lead: float


class Game(NamedTuple):
    """One row of a batch. `blueprint` declares the arrays behind it."""

    rope: Rope
    pulls: Array


@kernel
def direction_of(game, seat):
    """The red team pulls the rope towards +1, and the blue team towards -1."""
    return 1.0 if seat < len(game.pulls) // 2 else -1.0


@kernel
def reset(game, rng):
    game.rope.position = 0.1 * uniform(rng)
    game.rope.time = 0


@kernel
def step(game, rng):
    force = uniform(rng) - 0.5
    for seat in range(len(game.pulls)):
        force += direction_of(game, seat) * game.pulls[seat] / len(game.pulls)
    game.rope.position = min(max(game.rope.position + 0.02 * force, -1.0), 1.0)
    game.rope.time += 1


@kernel
def in_game(game, seat):
    return game.rope.time < DURATION


@kernel
def points(game, seat):
    """All that a seat has earned so far. A step's reward is the change in it."""
    return direction_of(game, seat) * game.rope.position


@kernel
def measure(game, seat, metrics):
    metrics.lead = points(game, seat)


@kernel
def observe(game, seat, obs):
    obs[AT.lead] = points(game, seat)
    obs[AT.clock] = 1 - game.rope.time / DURATION


@kernel
def pull_by_hands(game, seat, action):
    """Store an action for the next step. It arrives already checked, as an array of floats."""
    game.pulls[seat] = (action[0] + action[1]) / 3


@kernel
def pull_exactly(game, seat, action):
    game.pulls[seat] = action[0]


class RopeRenderer:
    def draw(self, game, steps):
        from botyard.authoring import Canvas  # here, so that pygame loads only for drawing

        canvas = Canvas(256, 256)
        canvas.fill((236, 238, 243), (128 + 120 * game.rope.position, steps), (4, 200))
        return canvas


class TugWorld(World):
    config_type = TugConfig
    kernels = Kernels(reset, step, in_game, points, measure)
    metrics = Metrics

    def seats(self):
        return [Seat("red", 0)] * self.config.team_size + [Seat("blue", 1)] * self.config.team_size

    def blueprint(self):
        return Game(per_row(Rope), per_row(float, 2 * self.config.team_size))

    def observation_form(self):
        return ObservationForm(LAYOUT, observe)

    def action_form(self):
        if self.config.actions == "continuous":
            return ActionForm(spaces.Box(-1, 1, (1,)), pull_exactly, [0])
        return ActionForm(spaces.MultiDiscrete([2, 3]), pull_by_hands, [0, 0])

    def convert_actions(self, actions, obs, source):
        """The baseline pulls by hands. This lets `expert_action` answer in the continuous form."""
        return actions.sum(axis=1, keepdims=True) / 3

    def renderer(self):
        return RopeRenderer()


class Stamina(NamedTuple):
    used: Array


@kernel
def rest(memory):
    memory.used[0] = 0


@kernel
def heave(memory, obs, action, rng):
    memory.used[0] += 1
    action[0] = uniform(rng) < 0.9
    action[1] = 2 if memory.used[0] < 20 else 1


class Heave(Baseline):
    """It pulls hard until it tires. A baseline sees only observations and its own memory."""

    behaviour = Behaviour(rest, heave)

    def blueprint(self):
        return Stamina(per_row(int, 1))


botyard.register("example/Tug-v0", TugWorld, baselines={"heave": Heave})
botyard.register(
    "example/TugExact-v0",
    "tug:TugWorld",
    options={"actions": "continuous", "team_size": 2},
    baselines={"heave": "tug:Heave"},
)

if __name__ == "__main__":
    report = botyard.evaluate("example/Tug-v0", "heave", opponents="random")
    print(f"heave leads random by {report['metrics']['lead']['mean']:.2f}")
