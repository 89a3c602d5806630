"""A game in words: the `ansi` render mode, and the captions of pictures."""

import numpy as np

from ....stages.wumpus.text import HEADINGS, align
from ...core.records import Array
from ..state import SIGHT, Game, Note, Percept, Player, Thing
from ..tasks import score

MARKS = {Thing.WUMPUS: "W", Thing.CARCASS: "x", Thing.TRAP: "P", Thing.GOLD: "G"}
SCENTS = (Note.DRAFTY, Note.STINKY, Note.SHINY, Note.GLITTER)


def hunters_notes(game: Game) -> Array:
    """All that the hunters have noted, as a grid of the cave's size."""
    notes = np.bitwise_or.reduce(game.notes[: game.rules.hunters])
    grid = notes.reshape(-1, game.rules.width + 2 * SIGHT)[SIGHT:, SIGHT:]
    return grid[: game.cave.height, : game.cave.width]


def seen_fields(game: Game) -> Array:
    """Where a hunter has been, also if that was its last step."""
    seen = hunters_notes(game) & Note.VISITED.value != 0
    for seat in range(game.rules.hunters):
        seen[game.players[seat].row, game.players[seat].col] = True
    return seen


def percept_names(player: Player) -> list[str]:
    words = [] if player.outcome == Percept.NOTHING else [Percept(player.outcome).name]
    words += [note.name for note in SCENTS if player.scents & note.value]
    return [word.lower().replace("_", " ") for word in words]


def cave_text(game: Game, fog: bool) -> str:
    """The grid in the marks of a stage file, and a line for each player."""
    shown = seen_fields(game) | (not fog)
    marks = [
        [
            "".join(mark for thing, mark in MARKS.items() if things & thing) if is_shown else "?"
            for things, is_shown in zip(row, shown_row)
        ]
        for row, shown_row in zip(game.fields.tolist(), shown.tolist())
    ]
    lines = []
    for seat, player in enumerate(game.players):
        if player.is_playing and not player.is_wumpus:
            marks[player.row][player.col] = HEADINGS[player.heading] + marks[player.row][player.col]
        name = f"wumpus_{seat - game.rules.hunters}" if player.is_wumpus else f"hunter_{seat}"
        items = ["has arrow"] * bool(player.has_arrow) + ["has gold"] * bool(player.has_gold)
        facts = [f"score {score(player)}", *items, *percept_names(player)]
        lines.append(f"{name}: {', '.join(facts)}\n")
    return align(marks) + "".join(lines)
