"""A submitted map against the answer, laid as the referee lays them."""

from collections import Counter
from itertools import product
from typing import TypedDict

import numpy as np

from ....envs.core.records import Array
from ....envs.maze.rules.matrix import EMPTY, START, agrees, is_counted, share_right
from ....envs.maze.rules.packets import UNMATCHED, cell_texts

#: A hint tries moving the map this many cells each way, which is two tiles.
REACH = 8
#: It is given only if it would win this much correctness.
WORTH_A_HINT = 0.15
FLOORS = frozenset("23456789bprgoyxk")
TOKENS = frozenset("HSUFPCO")


class WrongCell(TypedDict):
    #: In the map as it was sent, so negative before its first row or column.
    row: int
    column: int
    sent: str
    answer: str
    kind: str


class MapReview(TypedDict):
    correctness: float
    #: How the answer is turned, clockwise, to fit the map best.
    quarter_turns: int
    #: The map's row and column under the first cell of the turned answer.
    top: int
    left: int
    #: The map, padded and cut to the answer's size. A cell that no answer could have is "?".
    sent: list[list[str]]
    answer: list[list[str]]
    wrong: list[WrongCell]
    #: One cause of many wrong cells, if one was found.
    hint: str
    #: How the map's size differs from the answer's, if it does.
    size: str


def review_map(answer: Array, submitted: Array, skips_area_4: bool, signs: bytes) -> MapReview:
    """Find the cells that cost a map its marks.

    Args:
        answer: The answer matrix.
        submitted: The map, as the referee holds it.
        skips_area_4: Whether that area's cells are left out.
        signs: For `bytes.translate`, from the referee's signs to those that the team writes.
    """
    has_start = bool((submitted == START).any())
    share, turns, top, left = 0.0, 0, 0, 0
    if has_start:
        corners = _corners(answer, submitted)
        shares = [share_right(answer, submitted, *corner, skips_area_4) for corner in corners]
        share, (turns, top, left) = float(max(shares)), corners[int(np.argmax(shares))]
    wanted = np.rot90(answer, -turns)
    sent = _cut(submitted, top, left, wanted.shape)
    sent_texts, answer_texts = _texts(sent, signs), _texts(wanted, signs)
    wrong: list[WrongCell] = []
    for row, column in np.argwhere(wanted != sent).tolist():
        cells = int(wanted[row, column]), int(sent[row, column])
        if is_counted(*cells, skips_area_4) and not agrees(*cells):
            given, right = sent_texts[row][column], answer_texts[row][column]
            kind = _kind(given, right)
            wrong.append(
                WrongCell(row=top + row, column=left + column, sent=given, answer=right, kind=kind)
            )
    hint = "the map has no start tile (5), so it was not scored"
    return MapReview(
        correctness=share,
        quarter_turns=turns,
        top=top,
        left=left,
        sent=sent_texts,
        answer=answer_texts,
        wrong=wrong,
        hint=_hint(answer, submitted, share, skips_area_4) if has_start else hint,
        size=_size(wanted, submitted, has_start and not share),
    )


def _size(answer: Array, submitted: Array, got_nothing: bool) -> str:
    if sorted(submitted.shape) == sorted(answer.shape):  # a map may lie any way round
        return ""
    sizes = "the map's size is {} × {} cells, and the answer's {} × {}"
    sizes = sizes.format(*submitted.shape, *answer.shape)
    if any(side % 4 != 1 for side in submitted.shape):
        sizes += " (4 for each tile, and 1 more)"
    if all(mine >= its for mine, its in zip(submitted.shape, answer.shape)):
        return f"{sizes}; what lies outside the answer is not scored"
    if got_nothing:
        return f"{sizes}; a map so much too small gets nothing"
    return f"{sizes}; the cells that it lacks count as 0"


def count_kinds(review: MapReview) -> list[tuple[str, int]]:
    """How many wrong cells there are of each kind, the commonest first."""
    return Counter(cell["kind"] for cell in review["wrong"]).most_common()


def _corners(answer: Array, submitted: Array) -> list[tuple[int, int, int]]:
    """For each number of turns, where the answer's first cell lies when the first 5s meet."""
    row, column = _first_start(submitted)
    starts = [_first_start(np.rot90(answer, -turns)) for turns in range(4)]
    return [(turns, row - down, column - across) for turns, (down, across) in enumerate(starts)]


def _first_start(matrix: Array) -> tuple[int, int]:
    return divmod(int(np.argmax(matrix == START)), matrix.shape[1])


def _cut(matrix: Array, top: int, left: int, shape: tuple[int, ...]) -> Array:
    cut = np.full(shape, EMPTY, matrix.dtype)
    part = matrix[max(top, 0) : max(top + shape[0], 0), max(left, 0) : max(left + shape[1], 0)]
    row, column = max(-top, 0), max(-left, 0)
    cut[row : row + part.shape[0], column : column + part.shape[1]] = part
    return cut


def _texts(matrix: Array, signs: bytes) -> list[list[str]]:
    rows = cell_texts(np.where(matrix == UNMATCHED, ord("?"), matrix))
    return [[cell.encode().translate(signs).decode() for cell in row] for row in rows]


def _kind(sent: str, answer: str) -> str:
    if answer == "*":
        return "area 4 not marked"
    if TOKENS.intersection(answer):
        return "wrong token" if TOKENS.intersection(sent) else "missing token"
    if answer in FLOORS:
        return "wrong floor" if sent in FLOORS else "missing floor"
    if sent in ("0", "1"):
        return "missing wall" if sent == "0" else "extra wall"
    if sent in FLOORS:
        return "extra floor"
    if sent == "*":
        return "extra area 4"
    return "extra token" if sent and TOKENS.issuperset(sent) else "unknown sign"


def _hint(answer: Array, submitted: Array, share: float, skips_area_4: bool) -> str:
    """Try the slips that spoil a good map: a swapped size, a mirror image, a misplaced start."""
    if share > 1 - WORTH_A_HINT:
        return ""
    recut = submitted.reshape(submitted.shape[::-1])
    as_mirrored, as_recut = (
        max(share_right(answer, tried, *corner, skips_area_4) for corner in _corners(answer, tried))
        for tried in (submitted[:, ::-1], recut)
    )
    turns, top, left, down, across = _best_move(answer, submitted)
    as_moved = share_right(answer, submitted, turns, top + down, left + across, skips_area_4)
    if (best := max(as_mirrored, as_moved, as_recut)) < share + WORTH_A_HINT:
        return ""
    if as_recut == best:
        return "with its size sent as {} rows and {} columns it would get {:.0%}".format(
            *recut.shape, best
        )
    if as_mirrored >= as_moved:
        return f"its mirror image would get {as_mirrored:.0%}; are rows and columns swapped?"
    row, column = _first_start(submitted)
    return (
        f"the map's first 5 is at row {row}, column {column}; lined up by row {row + down}, "
        f"column {column + across}, it would get {as_moved:.0%}"
    )


def _best_move(answer: Array, submitted: Array) -> tuple[int, ...]:
    """The corner, and the rows and columns from it, at which most of the answer is in the map."""
    matches: dict[tuple[int, ...], int] = {}
    for turns, top, left in _corners(answer, submitted):
        wanted = np.rot90(answer, -turns)
        (rows, columns), is_marked = wanted.shape, wanted != EMPTY
        around = _cut(submitted, top - REACH, left - REACH, (rows + 2 * REACH, columns + 2 * REACH))
        for row, column in product(range(2 * REACH + 1), repeat=2):
            is_same = around[row : row + rows, column : column + columns] == wanted
            move = turns, top, left, row - REACH, column - REACH
            matches[move] = int(np.count_nonzero(is_same & is_marked))
    return max(matches, key=matches.__getitem__)
