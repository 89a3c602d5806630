"""NanoBot's beliefs and plans, in plain Python and in words."""

from dataclasses import dataclass, field
from typing import Any, Self

from ...envs.wumpus.geometry.grid import LEFT, RIGHT, turned
from ...envs.wumpus.state import Action, Thing
from ...stages.wumpus.cave import Place
from ...stages.wumpus.text import align
from .field_belief import LETTERS, FieldBelief
from .memory import NOWHERE, THINGS, Goal, Memory, Reason, cell_of, neighbours
from .plan import UNREACHED, cost_from, next_action

NAMES = {thing: Thing(thing).name.lower() for thing in THINGS}
REASONS = {
    Reason.NO_SCENT: "deduction 1",
    Reason.SCENT_ELSEWHERE: "deduction 2",
    Reason.FIELD_TAKEN: "deduction 3",
    Reason.VISITED: "visited",
    Reason.ARROW: "arrow",
    Reason.NONE_LEFT: "none left",
    Reason.COUNTING: "counting",
}


@dataclass(frozen=True)
class CaveReasoning:
    """What `explain` returns for a cave. A place is (row, column)."""

    beliefs: dict[Place, FieldBelief] = field(repr=False)
    #: "explore", "shoot", "gamble", "go home", "wait", or "think" while it has none.
    goal: str
    target: Place | None
    #: The fields from where it stands to the target.
    route: tuple[Place, ...]

    @classmethod
    def read(cls, memory: Memory) -> Self:
        status = memory.status
        if not status.has_started:
            return cls({}, "think", None, ())
        grid = [(row, col) for row in range(status.height) for col in range(status.width)]
        places = {int(cell_of(status, *place)): place for place in grid}
        is_gambling = status.goal != Goal.EXPLORE and not status.has_gold
        beliefs = {places[cell]: _belief(memory.beliefs[cell], is_gambling) for cell in places}
        route = tuple(places[cell] for cell in _route(memory))
        goal = Goal(status.goal).name.lower().replace("_", " ")
        return cls(beliefs, goal, route[-1] if route else None, route)

    def headline(self) -> str:
        return self.goal if self.target is None else f"{self.goal} {self.target}"

    def __str__(self) -> str:
        if not self.beliefs:
            return "nothing sensed yet"
        last_row, last_col = max(self.beliefs)
        marks = [
            [_mark(self.beliefs[row, col]) for col in range(last_col + 1)]
            for row in range(last_row + 1)
        ]
        lines = [f"goal: {self.headline()}", align(marks).rstrip()]
        lines.append("o visited; P trap, W wumpus, G gold: capital if certain, small if possible")
        for reason in ("deduction 1", "deduction 2", "deduction 3", "counting"):
            for thing in LETTERS:
                places = [p for p, b in self.beliefs.items() if b.ruled_out.get(thing) == reason]
                if places:
                    lines.append(f"{reason}: no {thing} at {' '.join(map(str, places))}")
        return "\n".join(lines)

    def draw(self, canvas: Any, renderer: Any) -> Any:
        from .overlay import draw_reasoning  # loads pygame

        return draw_reasoning(canvas, renderer, self.beliefs, self.route, self.headline())


def _belief(belief: Any, is_gambling: bool) -> FieldBelief:
    reasons = zip(NAMES.values(), belief.reasons.tolist())
    return FieldBelief(
        visited=bool(belief.is_visited),
        possible=frozenset(name for thing, name in NAMES.items() if belief.maybe & thing),
        certain=frozenset(name for thing, name in NAMES.items() if belief.sure & thing),
        ruled_out={name: REASONS[reason] for name, reason in reasons if reason != Reason.NONE},
        risk=float(belief.risk) if is_gambling and belief.is_assessed else None,
    )


def _route(memory: Memory) -> list[int]:
    status = memory.status
    route, heading = [int(status.here)], int(status.heading)
    cost = cost_from(memory, status.here, heading)
    if status.goal == Goal.THINK or status.target == NOWHERE or cost == UNREACHED:
        return []
    for _ in range(cost):
        action = next_action(memory, route[-1], heading)
        if action == Action.MOVE:
            route.append(int(neighbours(status, route[-1])[heading]))
        else:
            heading = turned(heading, LEFT if action == Action.TURN_LEFT else RIGHT)
    return route


def _mark(belief: FieldBelief) -> str:
    letters = (
        LETTERS[t] if t in belief.certain else LETTERS[t].lower()
        for t in LETTERS
        if t in belief.possible
    )
    return "o" if belief.visited else "".join(letters)
