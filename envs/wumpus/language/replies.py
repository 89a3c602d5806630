"""Finding the action that a reply names."""

import re
import unicodedata

from ..state import Action

NAMES = {action: action.name.lower().replace("_", " ") for action in Action}
#: Each action's name, and the textbook's word for it.
PATTERNS = {
    Action.MOVE: r"move|forward",
    Action.TURN_LEFT: r"turn ?(?:to (?:the|my|your) )?left",
    Action.TURN_RIGHT: r"turn ?(?:to (?:the|my|your) )?right",
    Action.SHOOT: r"shoot(?: (?:\w+ )?arrow)?(?: forward)?",
    Action.PICK_UP_GOLD: r"pick ?up ?(?:gold)?|grab",
    Action.LEAVE: r"leave|climb",
}
ANY_ACTION = f"(?:{'|'.join(PATTERNS.values())})"
NAMED = re.compile("|".join(rf"\b(?P<{key.name}>{words})\b" for key, words in PATTERNS.items()))
THOUGHT = re.compile(r"\A.*</think>|<think>.*", re.DOTALL)
MARKER = re.compile(r"(?<!</)\baction[\"'*` ]*[:=>]\s*")
DENIAL = re.compile(
    r"(?:\b(?:not|never|cannot|without|instead of|rather than)|n['\u2019]t) (?:\w+ ){0,2}?"
    rf"{ANY_ACTION}(?: forward)?"
)
#: A reason may follow an action, but not another action, as in "turn left, then move".
REASON = re.compile(rf"[.,;(](?! ?(?:(?:(?:and|or|then) )+{ANY_ACTION}\b|{ANY_ACTION}(?![\w ])))")
#: A hunter cannot do this in one turn, and to step ahead instead could be its death.
SIDESTEP = re.compile(
    r"\bmove (?:to )?(?:the )?(?:up|down|left|right|back|north|south|east|west)(?:wards?)?\b"
)


def action_in(reply: str) -> Action | None:
    """Return the one action that a reply names, after its last "Action:" or else in its last line.

    A last line that names none leaves it to the whole reply.
    """
    text = THOUGHT.sub("", unicodedata.normalize("NFKC", reply).lower()).strip()
    *before, after = MARKER.split(text)
    if before:
        line = after.lstrip("*` \n").partition("\n")[0]
        named = _named(REASON.split(line)[0]) or _named(line)
    else:
        named = _named(text.rpartition("\n")[2]) or _named(text)
    return named.pop() if len(named) == 1 else None


def _named(text: str) -> set[Action | None]:
    """The actions in some text. None stands for a step that does not exist."""
    text = DENIAL.sub("", re.sub(r"[ \t_*-]+", " ", text))
    found = {Action[match.lastgroup or ""] for match in NAMED.finditer(text)}
    return {*found, None} if SIDESTEP.search(text) else {*found}
