"""A policy that knows the cave only from the simulator's messages."""

from typing import Any

import numpy as np

from ...envs.core.engine.actions import ActionValidator
from ...envs.core.engine.loops import Episode
from ...envs.core.engine.players import Player, guest_world
from ...envs.core.jit import row_of
from ...envs.core.records import allocate
from ...envs.wumpus.generate.level import enter
from ...envs.wumpus.sensors.notes import note_arrow, note_field, open_notebook
from ...envs.wumpus.state import Heading, Percept, ahead, is_inside
from ...errors import BotyardError
from ...make import make_world
from ...policies import loading
from ...stages.wumpus.cave import MAX_SIDE, MIN_SIDE
from .messages import ActionResponse, InitialPoseResponse
from .simulator import SCENTS

# The simulator tells no counts, nor who else plays. So a baseline expects the density of the
# default cave, and company that may move a wumpus.
EXPECTED = {"traps": None, "trap_probability": 0.03, "wumpuses": 1, "wumpus_players": 1}
OUTCOMES = set(Percept) - {*SCENTS, Percept.NOTHING, Percept.YOUR_TURN, Percept.GLITTER}


class Agent:
    """It keeps a game that holds only its own pose and notes, and observes that as a seat would."""

    def __init__(self, policy: Any, is_wumpus: bool, size: int, seed: int) -> None:
        if not MIN_SIDE <= size <= MAX_SIDE:
            raise BotyardError(f"the cave's size is {size}, outside {MIN_SIDE} to {MAX_SIDE}")
        world = make_world("WumpusArena-v0", size=size, hunters=1, **EXPECTED)
        self._seat = int(is_wumpus)
        self._player = Player(loading.load(policy, world, [self._seat]), [self._seat])
        world = guest_world(world, self._player)
        self._form = world.observation_form()
        self.obs = np.zeros(self._form.layout.size, self._form.layout.dtype)
        self._action = np.zeros(1)
        self._gate = ActionValidator(world.action_form().space, self._action, (1,))
        self._episode = np.zeros(1, Episode.dtype)
        self._episode["seed"], self._episode["count"] = seed, 1
        self._game: Any = row_of(allocate(world.blueprint(), 1), 0)
        self._game.cave.height = self._game.cave.width = size
        self._body = self._game.players[self._seat]
        self._body.is_wumpus = is_wumpus

    def rehearse(self) -> None:
        """Decide once, so that nobody waits for a compiler and a faulty policy holds up no game."""
        self._player.write(self._gate, self._player.decide(self.obs, self._episode))

    def spawn(self, pose: InitialPoseResponse) -> None:
        self._enter(pose)
        self._body.has_arrow = self._game.cave.has_arrow = pose.hasArrow

    def hear(self, message: ActionResponse) -> int | None:
        """Take in a message to this player. If its turn has come, return its action."""
        body, percepts = self._body, set(message.responses)
        if not body.is_playing:  # a wumpus learns its place from its first turn
            self._enter(message)
        self._move_to(message)
        if Percept.YOUR_TURN not in percepts:
            self._note_outcome(min(percepts & OUTCOMES, default=Percept.NOTHING))
            return None
        body.scents = sum(note for percept, note in SCENTS.items() if percept in percepts)
        if not body.is_wumpus:
            note_field(self._game, self._seat)
        self._form.observe(self._game, self._seat, self.obs)
        self._player.write(self._gate, self._player.decide(self.obs, self._episode))
        self._episode["steps"] += 1
        return int(self._action[0])

    def _enter(self, pose: InitialPoseResponse | ActionResponse) -> None:
        is_wumpus = self._body.is_wumpus
        enter(self._body, pose.x, pose.y)
        self._body.is_wumpus = is_wumpus
        self._move_to(pose)
        open_notebook(self._game, self._seat)

    def _move_to(self, pose: InitialPoseResponse | ActionResponse) -> None:
        if not is_inside(self._game.cave, pose.x, pose.y) or not 0 <= pose.heading < len(Heading):
            raise BotyardError(f"the simulator sent a pose outside its cave: {pose}")
        self._body.row, self._body.col = pose.x, pose.y
        self._body.heading = Heading.UP if self._body.is_wumpus else pose.heading

    def _note_outcome(self, outcome: int) -> None:
        game, body = self._game, self._body
        body.outcome = outcome
        if outcome == Percept.GOLD_FOUND:
            body.has_gold = True
        elif outcome in (Percept.SCREAM, Percept.SILENCE):
            body.has_arrow = False
            row, col = ahead(body.row, body.col, body.heading)
            while is_inside(game.cave, row, col):
                note_arrow(game, self._seat, row, col)
                row, col = ahead(row, col, body.heading)
        elif outcome == Percept.BUMP and body.is_wumpus and self._action[0] >= Heading.DOWN:
            # A wumpus is never told the cave's size, and finds it at the bottom or the right.
            game.cave.height = game.cave.width = max(body.row, body.col) + 1
            open_notebook(game, self._seat)
