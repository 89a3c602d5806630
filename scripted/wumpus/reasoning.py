"""NanoBot's mind in plain Python and in words."""

from dataclasses import dataclass
from typing import Any, Self

from ...envs.wumpus.state import Action, Thing
from ...stages.wumpus.cave import Place
from ...stages.wumpus.text import align
from .memory import NOWHERE, THINGS, Goal, Mind, Reason, neighbours, spot_of
from .plan import UNREACHED, cost_from, next_action

NAMES = {thing: Thing(thing).name.lower() for thing in THINGS}
LETTERS = {"trap": "P", "wumpus": "W", "gold": "G"}
REASONS = {
    Reason.NO_SCENT: "deduction 1",
    Reason.SCENT_ELSEWHERE: "deduction 2",
    Reason.FIELD_TAKEN: "deduction 3",
    Reason.VISITED: "visited",
    Reason.ARROW: "arrow",
    Reason.NONE_LEFT: "none left",
}


@dataclass(frozen=True)
class FieldBelief:
    """Things are "trap", "wumpus" and "gold"."""

    visited: bool
    #: What may be there.
    possible: frozenset[str]
    #: What deduction 3 has shown to be there.
    certain: frozenset[str]
    #: What cannot be there, and why.
    ruled_out: dict[str, str]
    #: The chance of death, where `bayes` has worked it out.
    risk: float | None

    @property
    def safe(self) -> bool:
        return self.possible <= {"gold"}


@dataclass(frozen=True)
class CaveReasoning:
    """A place is (row, column)."""

    beliefs: dict[Place, FieldBelief]
    #: "explore", "shoot", "gamble", "go home", "wait", or "think" while it has none.
    goal: str
    target: Place | None
    #: The fields from where it stands to the target.
    route: tuple[Place, ...]

    @classmethod
    def read(cls, mind: Mind) -> Self:
        brain = mind.brain
        if not brain.is_awake:
            return cls({}, "think", None, ())
        grid = [(row, col) for row in range(brain.height) for col in range(brain.width)]
        places = {int(spot_of(brain, *place)): place for place in grid}
        is_betting = brain.goal != Goal.EXPLORE and not brain.has_gold
        beliefs = {places[spot]: _belief(mind.beliefs[spot], is_betting) for spot in places}
        route = tuple(places[spot] for spot in _route(mind))
        goal = Goal(brain.goal).name.lower().replace("_", " ")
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
        for reason in ("deduction 1", "deduction 2", "deduction 3"):
            for thing in LETTERS:
                places = [p for p, b in self.beliefs.items() if b.ruled_out.get(thing) == reason]
                if places:
                    lines.append(f"{reason}: no {thing} at {' '.join(map(str, places))}")
        return "\n".join(lines)

    def draw(self, canvas: Any, renderer: Any) -> None:
        from .overlay import draw_reasoning

        draw_reasoning(self, canvas, renderer)


def _belief(field: Any, is_betting: bool) -> FieldBelief:
    reasons = zip(NAMES.values(), field.reasons.tolist())
    return FieldBelief(
        visited=bool(field.is_visited),
        possible=frozenset(name for thing, name in NAMES.items() if field.maybe & thing),
        certain=frozenset(name for thing, name in NAMES.items() if field.sure & thing),
        ruled_out={name: REASONS[reason] for name, reason in reasons if reason != Reason.NONE},
        risk=float(field.risk) if is_betting and field.is_assessed else None,
    )


def _route(mind: Mind) -> list[int]:
    brain = mind.brain
    route, heading = [int(brain.here)], int(brain.heading)
    cost = cost_from(mind, brain.here, heading)
    if brain.goal == Goal.THINK or brain.target == NOWHERE or cost == UNREACHED:
        return []
    for _ in range(cost):
        action = next_action(mind, route[-1], heading)
        if action == Action.MOVE:
            route.append(int(neighbours(brain, route[-1])[heading]))
        else:
            heading = (heading + (1 if action == Action.TURN_LEFT else -1)) % 4
    return route


def _mark(belief: FieldBelief) -> str:
    letters = (
        LETTERS[t] if t in belief.certain else LETTERS[t].lower()
        for t in LETTERS
        if t in belief.possible
    )
    return "o" if belief.visited else "".join(letters)
