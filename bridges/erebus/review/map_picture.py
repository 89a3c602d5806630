"""The picture of a map review: the map that was sent beside the answer, wrong cells in red."""

import textwrap

from ....envs.core.records import Array
from ....envs.core.render.canvas import MUTED, TEXT, Canvas, Colour
from .maps import FLOORS, MapReview, count_kinds

PANEL_PX, SMALLEST_CELL_PX, LARGEST_CELL_PX = 560, 14, 28
MARGIN_PX, LINE_PX, LABEL_PX = 16, 24, 30
NARROWEST_PX, NOTE_LETTERS = 760, 90
PAPER, WALL, FLOOR, TOKEN = (244, 244, 240), (70, 80, 98), (190, 216, 240), (250, 222, 130)
RED, PALE_RED, DARK_RED, INK = (226, 40, 40), (255, 190, 186), (150, 16, 24), (24, 26, 33)


def draw_review(review: MapReview) -> Array:
    """Return an RGB picture. Both halves are numbered with the rows and columns of the map."""
    rows, columns = len(review["answer"]), len(review["answer"][0])
    cell_px = min(max(PANEL_PX // max(rows, columns), SMALLEST_CELL_PX), LARGEST_CELL_PX)
    half = max(LABEL_PX + columns * cell_px + MARGIN_PX, NARROWEST_PX // 2)
    kinds = [f"{count} {kind}" for kind, count in count_kinds(review)]
    notes = [", ".join(kinds[at : at + 4]) for at in range(0, len(kinds), 4)]
    notes += [f"Hint: {review['hint']}"] if review["hint"] else []
    notes += textwrap.wrap(review["size"].capitalize(), NOTE_LETTERS)
    top = MARGIN_PX + (len(notes) + 3) * LINE_PX + 8
    canvas = Canvas(2 * half + MARGIN_PX, top + rows * cell_px + MARGIN_PX)
    title = (
        f"Map correctness {review['correctness']:.2%}. Wrong cells, in red: {len(review['wrong'])}"
    )
    canvas.write(title, (MARGIN_PX, MARGIN_PX), 26)
    for line, note in enumerate(notes, 1):
        canvas.write(note, (MARGIN_PX, MARGIN_PX + line * LINE_PX + 4), 22)
    degrees = 90 * review["quarter_turns"]
    turned = f"The answer, turned {degrees}° clockwise" if degrees else "The answer"
    halves = ("Your map", review["sent"]), (turned, review["answer"])
    for side, (name, cells) in enumerate(halves):
        left = MARGIN_PX + side * half + LABEL_PX
        canvas.write(name, (left, top - LINE_PX - 16), 22, TEXT)
        _draw_cells(canvas, review, cells, (left, top), cell_px)
    return canvas.pixels


def _draw_cells(
    canvas: Canvas, review: MapReview, cells: list[list[str]], corner: tuple[int, int], size: int
) -> None:
    wrong = {(cell["row"], cell["column"]) for cell in review["wrong"]}
    (left, top), middle = corner, size / 2
    for down, texts in enumerate(cells):
        for across, text in enumerate(texts):
            x, y = left + across * size, top + down * size
            row, column = review["top"] + down, review["left"] + across
            fill = _colour(text, (row, column) in wrong)
            canvas.fill(fill, (x, y), (size - 1, size - 1))
            if text not in ("0", "1"):
                shown = "".join(filter(str.isprintable, text)) or "?"
                letters = size + 2 if len(shown) == 1 else 3 * size // (len(shown) + 2)
                ink = TEXT if fill == RED else INK
                canvas.label(shown, (x + middle, y + middle + 1), letters, ink)
            if not across and down % 4 == 0:
                canvas.label(str(row), (left - LABEL_PX / 2, y + middle), 18, MUTED)
            if not down and across % 4 == 0:
                canvas.label(str(column), (x + middle, top - 9), 18, MUTED)


def _colour(text: str, is_wrong: bool) -> Colour:
    if is_wrong:
        return {"0": PALE_RED, "1": DARK_RED}.get(text, RED)
    return {"0": PAPER, "1": WALL}.get(text, FLOOR if text in FLOORS or text == "*" else TOKEN)
