"""NanoBot's beliefs, drawn over the cave, with a panel beside it that explains the marks."""

import functools
from itertools import pairwise

from ...envs.core.render.canvas import (
    BACKDROP,
    MUTED,
    TEXT,
    Canvas,
    Pen,
    Point,
    Sprite,
    outlined,
    sprite,
)
from ...envs.core.render.legend import ICON_PX, LINE_PX, RULE, TEXT_PX, WORDS, icon, write_entry
from ...envs.core.render.tags import Tags
from ...envs.wumpus.geometry.grid import ahead
from ...envs.wumpus.render import artwork
from ...envs.wumpus.render.fields import picture
from ...envs.wumpus.render.picture import CaveRenderer
from ...stages.wumpus.cave import Place
from .field_belief import LETTERS, FieldBelief

SAFE, RULED_OUT = (96, 226, 170), (186, 192, 208)
BADGES = {"trap": (104, 184, 250), "wumpus": (226, 160, 250), "gold": artwork.GOLD}
NAMES = {"trap": "a trap (a pit)", "wumpus": "a wumpus", "gold": "gold"}
LEGIBLE_PX = 14  # in a badge smaller than this, a letter cannot be read
ROOMY_PX = 22  # from this size on, it has room for a letter and a digit
PANEL_PX, PANEL_HEIGHT_PX, INDENT_PX = 236, 544, 14
CONCLUSIONS_Y, MOST_CONCLUSIONS = 86, 4
DEDUCTIONS = {
    "1": ("a field next to it", "had no such scent"),
    "2": ("there is only one, and", "its scent was elsewhere"),
    "3": ("something else is", "certainly there"),
}


def draw_reasoning(
    canvas: Canvas,
    renderer: CaveRenderer,
    beliefs: dict[Place, FieldBelief],
    route: tuple[Place, ...],
    headline: str,
) -> Canvas:
    """Draw the beliefs, the route and its target over a frame, and return it with the panel."""
    size = renderer.field_px
    for place, belief in beliefs.items():
        is_in_reach = any(
            beliefs.get(ahead(*place, heading), belief).visited for heading in range(4)
        )
        has_news = any(reason.startswith("deduction") for reason in belief.ruled_out.values())
        if not belief.visited and (is_in_reach or has_news or belief.certain):
            _draw_belief(canvas, belief, renderer.corner(*place), size)
    for here, there in pairwise(route):
        heading = [ahead(*here, heading) for heading in range(4)].index(there)
        x, y = renderer.corner(*here)
        shift = (there[1] - here[1]) * size / 2, (there[0] - here[0]) * size / 2
        canvas.stamp(picture(_chevron, size, heading), (x + shift[0], y + shift[1]))
    if route:
        canvas.stamp(picture(_brackets, size), renderer.corner(*route[-1]))
    return _with_panel(canvas, beliefs, headline, _badge_px(size) >= ROOMY_PX)


def _badge_px(field_px: int) -> int:
    return max(2, field_px // 4 if field_px >= 4 * LEGIBLE_PX else field_px * 3 // 10)


def _draw_belief(canvas: Canvas, belief: FieldBelief, corner: Point, size: int) -> None:
    """Each thing has its place along the bottom, under the picture of what is there."""
    (x, y), badge = corner, _badge_px(size)
    if belief.safe:
        canvas.stamp(picture(_safe, size), corner)
    pitch = max(badge, size * 0.29)
    for slot, thing in enumerate(BADGES, -1):
        at = round(x + (size - badge) / 2 + slot * pitch), round(y + size * 0.95 - badge)
        reason = belief.ruled_out.get(thing, "")
        if thing in belief.possible:
            canvas.stamp(_badge(thing, thing in belief.certain, badge), at)
        elif reason.startswith("deduction") and badge >= LEGIBLE_PX:
            canvas.stamp(_ruled_out(thing, reason[-1], badge, badge >= ROOMY_PX), at)
    if belief.risk is not None and not belief.safe and badge >= LEGIBLE_PX:
        Tags(canvas).write_at(f"{belief.risk:.0%}", (x + size / 2, y + 4), min(badge, 20), TEXT)


def _with_panel(
    frame: Canvas, beliefs: dict[Place, FieldBelief], headline: str, is_roomy: bool
) -> Canvas:
    canvas = Canvas(frame.width + PANEL_PX, max(frame.height, PANEL_HEIGHT_PX))
    canvas.pixels[: frame.height, : frame.width] = frame.pixels
    canvas.pixels[:PANEL_HEIGHT_PX, frame.width :] = _panel(is_roomy).pixels
    canvas.fill(RULE, (frame.width, 0), (1, canvas.height))
    x = frame.width + INDENT_PX
    canvas.caption(headline, (x, 30), 26, artwork.GOLD)
    found = [(t, place) for t in reversed(BADGES) for place, b in beliefs.items() if t in b.certain]
    for line, (thing, place) in enumerate(found[:MOST_CONCLUSIONS]):
        more = len(found) - MOST_CONCLUSIONS if line == MOST_CONCLUSIONS - 1 else 0
        words = f"{thing} at {place}" + f", {more} more" * (more > 0)
        write_entry(canvas, _badge(thing, True, ICON_PX), words, x, CONCLUSIONS_Y + line * LINE_PX)
    if not found:
        canvas.caption("nothing yet", (x, CONCLUSIONS_Y + 4), TEXT_PX, WORDS)
    canvas.surface.set_clip(frame.surface.get_clip())
    return canvas


@functools.cache
def _panel(is_roomy: bool) -> Canvas:
    """Draw all of the panel that never changes."""
    panel = Canvas(PANEL_PX, PANEL_HEIGHT_PX)

    def heading(words: str, y: int) -> int:
        panel.write(words, (INDENT_PX, y), TEXT_PX, MUTED)
        return y + 20

    heading("Its goal, at (row, column)", 9)
    heading("It has deduced", CONCLUSIONS_Y - 20)
    y = heading("What it believes of a field", CONCLUSIONS_Y + MOST_CONCLUSIONS * LINE_PX + 8)
    marks = {f"may hold {words}": _badge(thing, False, ICON_PX) for thing, words in NAMES.items()}
    marks["safe to enter"] = icon(lambda pen: _tick(pen, 0.1, 0.8), artwork.UNVISITED)
    marks["its target and its route"] = icon(_route_icon, artwork.UNVISITED)
    for words, image in marks.items():
        write_entry(panel, image, words, INDENT_PX, y)
        y += LINE_PX
    x = panel.write("20%", (INDENT_PX - 2, y + 4), 17)
    panel.write("the risk of death", (x, y + 4), TEXT_PX, WORDS)
    y = heading("A thing is ruled out because", y + LINE_PX + 10)
    for (digit, lines), thing in zip(DEDUCTIONS.items(), ("trap", "wumpus", "gold")):
        panel.stamp(_ruled_out(thing, digit, 28, is_roomy), (INDENT_PX - 2, y + 2))
        for line, words in enumerate(lines):
            panel.write(words, (INDENT_PX + 32, y + 3 + 16 * line), TEXT_PX, WORDS)
        y += 40
    if not is_roomy:
        heading("From left to right on a field:", y + 2)
        heading("trap, wumpus, gold", y + 18)
    return panel


def _lettered(image: Sprite) -> Canvas:
    """Return a canvas that writes on a sprite."""
    face = Canvas(*image.get_size())
    face.surface = image
    return face


@functools.lru_cache(maxsize=64)
def _badge(thing: str, is_certain: bool, size: int) -> Sprite:
    def paint(pen: Pen) -> None:
        pen.disc(BADGES[thing], (0.5, 0.5), 0.48)
        if not is_certain:
            pen.disc(BACKDROP, (0.5, 0.5), 0.4)

    image = sprite(paint, size)
    if size >= LEGIBLE_PX:
        ink = artwork.INK if is_certain else BADGES[thing]
        _lettered(image).label(LETTERS[thing], (size / 2, size * 0.55), size * 5 // 6, ink)
    return image


@functools.lru_cache(maxsize=64)
def _ruled_out(thing: str, digit: str, size: int, has_letter: bool) -> Sprite:
    """The number of the deduction, after the thing's letter struck through if there is room."""
    face = _lettered(sprite(lambda pen: None, size))
    if has_letter:
        face.label(LETTERS[thing], (size * 0.34, size * 0.55), size * 4 // 5, RULED_OUT)
        strike = [(0.06, 0.76), (0.62, 0.26)]
        face.stamp(sprite(lambda pen: pen.stroke(RULED_OUT, strike, 0.06), size), (0, 0))
        face.label(digit, (size * 0.8, size * 0.72), size * 2 // 3, TEXT)
    else:
        face.label(digit, (size / 2, size * 0.55), min(size + 2, 22), RULED_OUT)
    return outlined(face.surface, artwork.UNVISITED)  # another hunter may have lit the field


def _tick(pen: Pen, start: float, size: float) -> None:
    points = [
        (start + size * x, start + size * y) for x, y in ((0.1, 0.55), (0.4, 0.85), (0.9, 0.2))
    ]
    pen.stroke(artwork.UNVISITED, points, size * 0.45)
    pen.stroke(SAFE, points, size * 0.2)


def _safe(pen: Pen) -> None:
    _tick(pen, 0.1, 0.2)


def _chevron(pen: Pen) -> None:
    for colour, width in ((artwork.INK, 0.075), (TEXT, 0.04)):
        pen.stroke(colour, [(0.41, 0.545), (0.5, 0.455), (0.59, 0.545)], width)


def _brackets(pen: Pen) -> None:
    for colour, width in ((artwork.INK, 0.06), (TEXT, 0.035)):
        for x, across in ((0.03, 0.16), (0.97, -0.16)):
            for y, down in ((0.03, 0.16), (0.97, -0.16)):
                pen.stroke(colour, [(x + across, y), (x, y), (x, y + down)], width)


def _route_icon(pen: Pen) -> None:
    for x, across in ((0.06, 0.22), (0.94, -0.22)):
        for y, down in ((0.06, 0.22), (0.94, -0.22)):
            pen.stroke(TEXT, [(x + across, y), (x, y), (x, y + down)], 0.09)
    pen.stroke(TEXT, [(0.42, 0.3), (0.62, 0.5), (0.42, 0.7)], 0.1)
