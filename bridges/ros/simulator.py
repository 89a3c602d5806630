"""The simulator's side of the conversation: whose turn it is, and what each request is answered."""

from collections.abc import Callable

from ...envs.wumpus.sensors.scents import scents
from ...envs.wumpus.state import Action, Heading, Note, Percept
from .cave import NoRoom, OpenCave
from .messages import ActionRequest, ActionResponse, InitialPoseResponse, Request, Response

#: In the order in which they are sent.
SCENTS = {Percept.SHINY: Note.SHINY, Percept.DRAFTY: Note.DRAFTY, Percept.STINKY: Note.STINKY}
SCENTLESS = (Action.TURN_LEFT, Action.TURN_RIGHT, Action.LEAVE)


class Simulator:
    """Answers requests as the original node does. It knows nothing of ROS."""

    def __init__(self, cave: OpenCave, log: Callable[[str], None]) -> None:
        self.cave = cave
        #: The ids in the game, in the order of joining.
        self.turns: list[int] = []
        #: Whose turn it is; 0 while nobody plays.
        self.mover = 0
        self._log = log
        #: Why the last request to join was ignored, if it was.
        self.refusal: str | None = None

    def answer(self, request: Request) -> list[Response]:
        """Carry out a request, and return the messages to send, in order."""
        if isinstance(request, ActionRequest):
            return self._act(*request)
        self.refusal = None
        try:
            return self._join(request.agentId)
        except NoRoom as reason:
            self.refusal = str(reason)
            self._log(f"ignored the request of {request.agentId} to join: {reason}")
            return []

    def replace_cave(self, cave: OpenCave) -> list[Response]:
        """Go on in another cave, with nobody in it. `dead` tells the players that they are out."""
        for agent_id in self.turns:
            self._log(f"{name_of(agent_id)} is out, since its cave was replaced")
        farewells: list[Response] = [*map(_death_notice, self.turns)]
        self.cave, self.turns, self.mover = cave, [], 0
        return farewells

    def _join(self, agent_id: int) -> list[Response]:
        if agent_id == 0:
            raise NoRoom("a hunter's id is above 0, and a wumpus's below")
        if agent_id in self.turns:
            raise NoRoom("the id is in use")
        answers: list[Response] = []
        if agent_id > 0:
            self.cave.add_hunter(agent_id)
            hunter, size = self.cave.player(agent_id), int(self.cave.game.cave.height)
            place, has_arrow = self._place(agent_id), bool(hunter.has_arrow)
            answers.append(InitialPoseResponse(*place, size, has_arrow, int(hunter.heading)))
        else:
            self.cave.add_wumpus(agent_id)
        self._log(f"{name_of(agent_id)} joined")
        self.turns.append(agent_id)
        if len(self.turns) == 1:
            self.mover = agent_id
            answers.append(self._response(agent_id, Percept.YOUR_TURN, *self._scents(agent_id)))
        return answers

    def _act(self, agent_id: int, action: int) -> list[Response]:
        if not self.turns or agent_id != self.mover:
            turn = f"it is the turn of {self.mover}" if self.turns else "nobody has joined"
            self._log(f"ignored an action of {agent_id}: {turn}")
            return []
        if not 0 <= action < len(Action if agent_id > 0 else Heading):
            self._log(f"{name_of(agent_id)} sent the unknown action {action}")
            return self._pass_turn() if agent_id > 0 else []
        self.cave.act(agent_id, action)
        return [*self._report_deaths(), self._result(agent_id, action), *self._pass_turn()]

    def _report_deaths(self) -> list[Response]:
        """Log who has left the game, and tell each victim."""
        messages: list[Response] = []
        for agent_id in self.turns:
            player = self.cave.player(agent_id)
            if not player.is_playing:
                self._log(f"{name_of(agent_id)} {'died' if player.is_dead else 'left with gold'}")
            if player.is_dead:
                messages.append(_death_notice(agent_id))
        return messages

    def _result(self, agent_id: int, action: int) -> ActionResponse:
        """The answer to the mover. It leaves out `dead`, which has a message of its own."""
        outcome = self.cave.player(agent_id).outcome
        percepts = [] if outcome in (Percept.NOTHING, Percept.DEAD) else [outcome]
        if agent_id < 0:
            return self._response(agent_id, *percepts)._replace(heading=Heading.DOWN.value)
        if action not in SCENTLESS:
            percepts += self._scents(agent_id)
        return self._response(agent_id, *percepts)

    def _pass_turn(self) -> list[Response]:
        after = self.turns.index(self.mover) + 1
        waiting = self.turns[after:] + self.turns[:after]
        self.turns = [each for each in self.turns if self.cave.player(each).is_playing]
        self.mover = next((each for each in waiting if each in self.turns), 0)
        if not self.turns:
            return []
        return [self._response(self.mover, *self._scents(self.mover), Percept.YOUR_TURN)]

    def _scents(self, agent_id: int) -> list[Percept]:
        sensed = scents(self.cave.game, self.cave.player(agent_id)) if agent_id > 0 else 0
        return [percept for percept, note in SCENTS.items() if sensed & note]

    def _place(self, agent_id: int) -> tuple[int, int, int]:
        player = self.cave.player(agent_id)
        return agent_id, int(player.row), int(player.col)

    def _response(self, agent_id: int, *percepts: int) -> ActionResponse:
        heading = int(self.cave.player(agent_id).heading)
        return ActionResponse(*self._place(agent_id), heading, tuple(map(int, percepts)))


def _death_notice(agent_id: int) -> ActionResponse:
    return ActionResponse(agent_id, 0, 0, 0, (Percept.DEAD.value,))


def name_of(agent_id: int) -> str:
    return f"{'hunter' if agent_id > 0 else 'wumpus'} {agent_id}"
