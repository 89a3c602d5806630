"""What is written round a cave: the numbers of its rows and columns, the news and the legend."""

from collections.abc import Callable

from ...core.render.canvas import MUTED, TEXT, Canvas, Colour, Point, Sprite
from ...core.render.legend import icon
from ..state import Note, Percept, Player, Rules
from ..tasks import has_won
from . import artwork
from .fields import colour_of

MARGIN_PX, LINE_PX = 10, 24
NUMBERS_PX = 16  # the room for the numbers, above the board and to its left
NUMBER_STEPS, NUMBER_PITCH_PX = (1, 2, 5, 10), 24

SENSES = {
    Note.DRAFTY.value: "draught",
    Note.STINKY.value: "stench",
    Note.GLITTER.value: "glitter",
    Note.SHINY.value: "gold here",
}
NEWS: dict[int, str] = {
    Percept.BUMP: "bumped into the wall",
    Percept.SCREAM: "the arrow killed a wumpus",
    Percept.SILENCE: "the arrow missed",
    Percept.GOLD_FOUND: "picked up the gold",
    Percept.NOT_ALLOWED: "that is not allowed",
    Percept.OTHER_AGENT: "another hunter is in the way",
}


def fate(hunter: Player) -> str:
    """Say what became of a hunter that is out of the game."""
    if hunter.is_dead:
        return "died"
    return "escaped with the gold" if has_won(hunter) else "left without the gold"


def news(hunter: Player) -> tuple[str, Colour]:
    """Say what has just happened to a hunter, and what it senses."""
    if not hunter.is_playing:
        return fate(hunter), artwork.GOLD
    senses = ", ".join(word for note, word in SENSES.items() if hunter.scents & note) or "nothing"
    if hunter.outcome in NEWS:
        return f"{NEWS[hunter.outcome]}; senses {senses}", TEXT
    return f"senses {senses}", MUTED


def belongings(hunter: Player) -> str:
    held = ["an arrow"] * bool(hunter.has_arrow) + ["the gold"] * bool(hunter.has_gold)
    return f"has {' and '.join(held)}" if held else ""


def write_numbers(
    canvas: Canvas, shape: tuple[int, ...], origin: Point, field_px: int, gap_px: int = 0
) -> None:
    """Number the rows and columns. Where fields are small, only some have room for it."""
    step = next((step for step in NUMBER_STEPS if step * field_px >= NUMBER_PITCH_PX), 20)
    (left, top), (height, width) = origin, shape
    for row in range(0, height, step):
        canvas.label(str(row), (left - gap_px - 12, top + (row + 0.5) * field_px), 18, MUTED)
    for col in range(0, width, step):
        canvas.label(str(col), (left + (col + 0.5) * field_px, top - gap_px - 7), 18, MUTED)


def cave_legend(rules: Rules, visited: Colour, unvisited: Colour) -> dict[str, Sprite]:
    """List what a cave under these rules can show, but for its players."""

    def mark(paint: Callable[..., None], *details: object) -> Sprite:
        return icon(lambda pen: paint(pen, *details, artwork.WHOLE), visited)

    scents = {"draught: trap near": mark(artwork.draught)}
    scents["stench: wumpus near"] = mark(artwork.stench)
    if rules.gold_glitters:
        scents["glitter: gold near"] = mark(artwork.glitter)
    return {
        "home": mark(artwork.home, colour_of(0)),
        "gold": icon(artwork.gold),
        "trap": icon(artwork.trap),
        "wumpus": icon(artwork.wumpus),
        **scents,
        "shot wumpus": icon(artwork.carcass),
        "visited": icon(ground=visited),
        "not visited: hidden from the hunter": icon(
            lambda pen: pen.box(unvisited, (0.05, 0.05), (0.9, 0.9), 0.12), artwork.UNVISITED
        ),
    }
