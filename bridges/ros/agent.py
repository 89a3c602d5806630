"""A policy that knows the cave only from the simulator's messages."""

from typing import Any

from ...envs.core.engine.actions import ActionValidator
from ...envs.core.engine.players import Player
from ...envs.core.engine.seats.group import SeatGroup
from ...envs.core.engine.simulation import Simulation
from ...envs.wumpus.generate.level import start_player
from ...envs.wumpus.geometry.grid import ahead, is_inside
from ...envs.wumpus.sensors.notes import clear_notes, note_arrow, note_field
from ...envs.wumpus.state import Heading, Percept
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
    """Plays a seat. It keeps a game with only its own pose and notes, and observes that."""

    def __init__(self, policy: Any, is_wumpus: bool, size: int, seed: int) -> None:
        if not MIN_SIDE <= size <= MAX_SIDE:
            raise BotyardError(f"the cave's size is {size}, outside {MIN_SIDE} to {MAX_SIDE}")
        world = make_world("WumpusArena-v0", size=size, hunters=1, **EXPECTED)
        self._seat = int(is_wumpus)
        self._player = Player(loading.load(policy, world, [self._seat]), [self._seat])
        simulation = Simulation(world, compiled=False)
        self._group = SeatGroup(simulation, [self._seat], self._player.forms)
        self.obs = self._group.obs[0, 0]
        self._validator = ActionValidator(self._group.action_set.space, self._group.actions, (1,))
        # The simulator resets and steps the real game, so the policy is told of it here.
        self._episodes = simulation.episodes
        self._episodes["policy_seed"] = seed
        self._game = simulation.game()
        self._game.cave.height = self._game.cave.width = size
        self._body = self._game.players[self._seat]
        self._body.is_wumpus = is_wumpus

    def warm_up(self) -> None:
        """Decide once, so that nobody waits for a compiler and a faulty policy holds up no game."""
        self._decide()

    def spawn(self, pose: InitialPoseResponse) -> None:
        self._enter(pose)
        self._body.has_arrow = self._game.cave.has_arrow = pose.hasArrow

    def receive(self, message: ActionResponse) -> int | None:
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
        self._group.observe()
        self._decide()
        self._episodes["steps"] += 1
        return self._action

    @property
    def _action(self) -> int:
        return int(self._group.actions.item())

    def _decide(self) -> None:
        self._player.write(self._validator, self._player.decide(self._group.obs, self._episodes))

    def _enter(self, pose: InitialPoseResponse | ActionResponse) -> None:
        is_wumpus = self._body.is_wumpus
        start_player(self._body, pose.x, pose.y)
        self._body.is_wumpus = is_wumpus
        self._move_to(pose)
        clear_notes(self._game, self._seat)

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
        elif outcome == Percept.BUMP and body.is_wumpus and self._action >= Heading.DOWN:
            # A wumpus is never told the cave's size, and finds it at the bottom or the right.
            game.cave.height = game.cave.width = max(body.row, body.col) + 1
            clear_notes(game, self._seat)
