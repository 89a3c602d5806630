"""Finding the action that a reply names."""

import re

from ..state import Action

NAMES = {action: action.name.lower().replace("_", " ") for action in Action}
#: Each action's name, and the textbook's word for it.
PATTERNS = {
    Action.MOVE: r"move|forward",
    Action.TURN_LEFT: r"turn ?(?:to (?:the|my|your) )?left",
    Action.TURN_RIGHT: r"turn ?(?:to (?:the|my|your) )?right",
    Action.SHOOT: r"shoot",
    Action.PICK_UP_GOLD: r"pick ?up ?(?:gold)?|grab",
    Action.LEAVE: r"leave|climb",
}
THOUGHT = re.compile(r"\A.*</think>|<think>.*", re.DOTALL)
MARKER = re.compile(r"\baction[\"'*` ]*[:=>]\s*")
DENIAL = re.compile(
    r"(?:\b(?:not|never|cannot|without|instead of|rather than)|n['\u2019]t) (?:\w+ ){0,2}?"
    rf"(?:{'|'.join(PATTERNS.values())})(?: forward)?"
)
#: A hunter cannot do this in one turn, and to step ahead instead could be its death.
SIDESTEP = re.compile(
    r"\bmove (?:to )?(?:the )?(?:up|down|left|right|back|north|south|east|west)(?:wards?)?\b"
)


def action_in(reply: str) -> Action | None:
    """Return the one action that a reply names, after its last "Action:" or else in its last line.

    A last line that names none leaves it to the whole reply.
    """
    text = THOUGHT.sub("", reply.lower()).strip()
    *before, after = MARKER.split(text)
    if before:
        line = after.lstrip("*` \n").partition("\n")[0]
        named = _named(re.split(r"[.,;(]", line)[0]) or _named(line)  # a reason may follow
    else:
        named = _named(text.rpartition("\n")[2]) or _named(text)
    return named.pop() if len(named) == 1 else None


def _named(text: str) -> set[Action | None]:
    """The actions in some text. None stands for a step that does not exist."""
    text = DENIAL.sub("", re.sub(r"[ \t_*-]+", " ", text))
    found = {action for action, words in PATTERNS.items() if re.search(rf"\b(?:{words})\b", text)}
    return {*found, None} if SIDESTEP.search(text) else {*found}
