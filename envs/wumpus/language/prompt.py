"""The rules of a cave, as a prompt. It tells all that the baselines know beforehand."""

from ..state import BY_CHANCE, Rules
from ..tasks import ACTION_POINTS, ARROW_POINTS, DEATH_POINTS, GOLD_POINTS


def rules_prompt(rules: Rules) -> str:
    flight = "reaches only the next field" if rules.arrow_is_short else "flies on to the wall"
    needs = "with or without the gold" if rules.may_leave_without_gold else "with the gold"
    lines = [
        "You are a hunter in a dark cave, which is a grid of fields. "
        "Find the gold, bring it back to the field where you start, and leave.",
        "Row 0 is at the top, and column 0 at the left. "
        "The neighbours of a field are the fields above, below, left and right of it.",
        " ".join(_contents(rules)),
        "You die if you step onto a pit or a living wumpus. Neither of them moves.",
        " ".join(_senses(rules)),
        "",
        "In each turn you take one of these actions:",
        "- move: step onto the field that you face.",
        "- turn left, turn right: make a quarter turn on the spot.",
        f"- shoot: use your one arrow, if you have it. It {flight}, the way that you face, "
        "and kills any wumpus that it meets.",
        "- pick up gold: take the gold from your field.",
        f"- leave: climb out. You can do so only on your start field, {needs}.",
        "",
        f"Leaving with the gold scores {GOLD_POINTS:+}, dying {DEATH_POINTS:+}, each turn "
        f"{ACTION_POINTS:+}, and the arrow {ARROW_POINTS:+}. Your turns are limited.",
        'You may think aloud. End each reply with one line such as "Action: turn left".',
    ]
    return "\n".join(lines)


def _contents(rules: Rules) -> list[str]:
    wumpuses = _counted(rules.wumpuses, "wumpus", "wumpuses")
    if rules.is_randomized:
        counts = "The cave has one heap of gold, and an unknown number of pits and wumpuses."
    elif rules.traps == BY_CHANCE:
        counts = (
            f"The cave has one heap of gold and {wumpuses}. Each field but your start has a pit "
            f"with probability {rules.trap_probability:g}."
        )
    else:
        pits = _counted(rules.traps, "pit", "pits")
        counts = f"The cave has one heap of gold, {wumpuses} and {pits}."
    sentences = [counts, f"These {'may' if rules.things_overlap else 'never'} share a field."]
    if not rules.is_solvable:
        sentences.append("There may be no safe way to the gold.")
    elif not rules.is_staged:
        sentences.append("There is a safe way to the gold.")
    return sentences


def _senses(rules: Rules) -> list[str]:
    return [
        "You feel a breeze if a neighbouring field has a pit,",
        "and smell a stench if one has a wumpus.",
        f"A dead wumpus {'still stinks' if rules.dead_wumpus_stinks else 'does not stink'}.",
        "You see the gold when you stand on it.",
        *["You notice a glimmer if a neighbouring field has it."] * bool(rules.gold_glitters),
    ]


def _counted(count: int, one: str, several: str) -> str:
    return f"{count} {one if count == 1 else several}"
