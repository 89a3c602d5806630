"""The percepts as one line of sentences, and the way back."""

import re

import numpy as np

from ....errors import BotyardError, brief
from ...core.records import Array
from ..observe import AT, PERCEPTS_SIZE
from ..state import Heading, Percept, Player
from .replies import NAMES

OUTCOMES = {
    Percept.BUMP: "You bump into the wall.",
    Percept.SCREAM: "You hear a scream: your arrow has killed.",
    Percept.SILENCE: "Your arrow hits nothing.",
    Percept.GOLD_FOUND: "You pick up the gold.",
    Percept.EXITED: "You climb out of the cave.",
    Percept.NOT_ALLOWED: "You cannot do that now.",
    Percept.DEAD: "You die.",
}
SCENTS = {
    Percept.DRAFTY: "You feel a breeze.",
    Percept.STINKY: "You smell a stench.",
    Percept.SHINY: "You see gold glitter on this field.",
    Percept.GLITTER: "You notice a glimmer nearby.",
}
NO_SCENT = "There is no breeze and no stench."
HAS_ARROW, HAS_GOLD = "You have your arrow.", "You carry the gold."
NO_ACTION = (
    "Your reply did not name one action, and the turn is lost. "
    f'End with "Action:" and one of: {", ".join(NAMES.values())}.'
)
POSE = "You are at row {}, column {} of the {} by {} cave, facing {}."
POSE_PATTERN = re.compile(POSE.format(*[r"(\d+)"] * 4, "(up|left|down|right)"))


def describe(obs: Array, hunter: Player, named_no_action: bool) -> str:
    """Put the observation `percepts` into words, and add what the hunter carries."""
    outcomes = [text for percept, text in OUTCOMES.items() if obs[AT.percepts + percept]]
    scents = [text for percept, text in SCENTS.items() if obs[AT.percepts + percept]]
    sentences = [NO_ACTION] if named_no_action else outcomes
    if hunter.is_playing:
        heading = next(way for way in Heading if obs[AT.heading + way]).name.lower()
        size = obs[AT.last_row] + 1, obs[AT.last_col] + 1
        sentences += [POSE.format(obs[AT.row], obs[AT.col], *size, heading), *scents]
        if not (obs[AT.percepts + Percept.DRAFTY] or obs[AT.percepts + Percept.STINKY]):
            sentences.append(NO_SCENT)
        sentences += [HAS_ARROW] * bool(hunter.has_arrow) + [HAS_GOLD] * bool(hunter.has_gold)
    return " ".join(sentences)


def read(text: str) -> Array:
    """Undo `describe`. Only the last line counts, so a prompt may stand before it."""
    line, obs = text.strip().rpartition("\n")[2], np.zeros(PERCEPTS_SIZE, np.uint8)
    for percept, sentence in (OUTCOMES | SCENTS).items():
        obs[AT.percepts + percept] = sentence in line
    if pose := POSE_PATTERN.search(line):
        row, col, height, width = map(int, pose.groups()[:4])
        obs[[AT.row, AT.col, AT.last_row, AT.last_col]] = row, col, height - 1, width - 1
        obs[AT.heading + Heading[pose[5].upper()]] = obs[AT.percepts + Percept.YOUR_TURN] = 1
        obs[AT.given_arrow] = HAS_ARROW in line  # baselines read this only at the start
    elif not (obs[AT.percepts + Percept.DEAD] or obs[AT.percepts + Percept.EXITED]):
        raise BotyardError(f"{brief(line)} is not an observation of the cave")
    return obs
