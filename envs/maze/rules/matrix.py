"""The answer matrix, and how a submitted map is compared with it.

A cell holds its text as a number, a byte to a letter, with the last letter lowest.
"""

import math

from ....stages.maze.maze import TILE_M, Floor
from ...core.jit import inline_kernel, separate_kernel
from ...core.records import Array, Table
from ..geometry.grid import outer_sides, rounded_corner
from ..state import EAST, LETTERS, NONE, NORTH, SOUTH, WEST, Rules, Tile, Token

EMPTY, WALL, START, AREA_4, FIRST_LETTER = (ord(sign) for sign in "015*A")
MOST_LETTERS = 4  # in a cell
CELL_M = 0.024  # of the five across a tile


@inline_kernel
def mark(matrix: Array, row: int, column: int, sign: int) -> None:
    if matrix[row, column] != AREA_4:
        matrix[row, column] = sign


@separate_kernel
def draw_quarter(matrix: Array, top: int, left: int, sides: int) -> None:
    for along in range(3):
        if sides >> NORTH & 1:
            mark(matrix, top, left + along, WALL)
        if sides >> SOUTH & 1:
            mark(matrix, top + 2, left + along, WALL)
        if sides >> WEST & 1:
            mark(matrix, top + along, left, WALL)
        if sides >> EAST & 1:
            mark(matrix, top + along, left + 2, WALL)


@inline_kernel
def draw_tile(matrix: Array, tile: Tile, top: int, left: int) -> None:
    if tile.area == 4:
        for cell in range(25):
            matrix[top + cell // 5, left + cell % 5] = AREA_4
        return
    for quarter in range(4):
        sides = tile.quarter_walls[quarter] | (tile.walls & outer_sides(quarter))
        draw_quarter(matrix, top + (quarter & 2), left + 2 * (quarter & 1), sides)
    for quarter in range(4):
        row, column = top + (quarter & 2), left + 2 * (quarter & 1)
        if tile.curves[quarter]:
            south, east = rounded_corner(tile.curves[quarter])
            draw_quarter(matrix, row, column, outer_sides(2 * south + east))
            mark(matrix, row + 2 * south, column + 2 * east, EMPTY)
        if tile.passage:
            matrix[row + 1, column + 1] = tile.passage
        elif tile.floor >= Floor.HOLE:
            matrix[row + 1, column + 1] = EMPTY + tile.floor


@separate_kernel
def draw_tiles(matrix: Array, rules: Rules, tiles: Table[Tile]) -> None:
    for row in range(matrix.shape[0]):
        for column in range(matrix.shape[1]):
            matrix[row, column] = EMPTY
    for place in range(len(tiles)):
        index = int(tiles[place].in_file)
        draw_tile(matrix, tiles[index], index // rules.columns * 4, index % rules.columns * 4)


@inline_kernel
def across_wall(offset: float) -> int:
    return int(offset / CELL_M) - int(offset / TILE_M)


@inline_kernel
def from_middle(offset: float, threshold: float, cells: int) -> int:
    """The tile's middle cell, moved by `cells` if the offset is further than this from it."""
    tile = int(offset / TILE_M)
    aside = offset - (tile * TILE_M + TILE_M / 2)
    return 4 * tile + 2 + (cells if aside > threshold else -cells if aside < -threshold else 0)


@separate_kernel
def draw_token(matrix: Array, rules: Rules, token: Token, letter: int) -> None:
    x, z = token.x - rules.west, token.z - rules.north
    hundredths = round(abs(math.atan2(token.facing_x, token.facing_z)) * 100)
    if hundredths == 157:
        row, column = from_middle(z, 0.02, 1), across_wall(x)
    elif hundredths in (0, 314):
        row, column = across_wall(z), from_middle(x, 0.02, 1)
    else:
        row, column = from_middle(z, 0.03, 2), from_middle(x, 0.0, 1)
    row, column = min(max(row, 0), 4 * rules.rows), min(max(column, 0), 4 * rules.columns)
    held = int(matrix[row, column])
    if held < FIRST_LETTER:
        mark(matrix, row, column, letter)
    elif held >> 8 * (MOST_LETTERS - 1) == 0:
        matrix[row, column] = held << 8 | letter


@inline_kernel
def draw_answer(matrix: Array, rules: Rules, tiles: Table[Tile], tokens: Table[Token]) -> None:
    """Tokens that share a cell are joined in the order of the table."""
    draw_tiles(matrix, rules, tiles)
    for token in tokens:
        draw_token(matrix, rules, token, LETTERS[token.kind])


@inline_kernel
def turned(matrix: Array, turns: int, row: int, column: int) -> int:
    """A cell of the matrix as it lies after some quarter turns."""
    if turns & 1:
        row, column = matrix.shape[0] - 1 - column, row
    if turns & 2:
        row, column = matrix.shape[0] - 1 - row, matrix.shape[1] - 1 - column
    return matrix[row, column]


@inline_kernel
def first_start(matrix: Array, turns: int) -> tuple[int, int]:
    for row in range(matrix.shape[turns & 1]):
        for column in range(matrix.shape[~turns & 1]):
            if turned(matrix, turns, row, column) == START:
                return row, column
    return NONE, NONE


@inline_kernel
def agrees(wanted: int, sent: int) -> bool:
    has_two_letters = 1 << 8 <= wanted < 1 << 16
    return sent == wanted or (has_two_letters and sent == (wanted & 255) << 8 | wanted >> 8)


@separate_kernel
def correctness(answer: Array, submitted: Array, skips_area_4: bool) -> float:
    """The share of cells that agree in the best rotation, or -1 if either map has no start."""
    height, width = submitted.shape
    sent_row, sent_column = first_start(submitted, 0)
    best = 0.0
    for turns in range(4):
        start_row, start_column = first_start(answer, turns)
        if sent_row == NONE or start_row == NONE:
            return -1.0
        rows, columns = answer.shape[turns & 1], answer.shape[~turns & 1]
        top, left = sent_row - start_row, sent_column - start_column
        if top < -height or top + rows > 2 * height or left < -width or left + columns > 2 * width:
            continue
        right = counted = 0
        for row in range(rows):
            for column in range(columns):
                is_sent = 0 <= top + row < height and 0 <= left + column < width
                sent = submitted[top + row, left + column] if is_sent else EMPTY
                wanted = turned(answer, turns, row, column)
                if (sent != EMPTY or wanted != EMPTY) and not (skips_area_4 and wanted == AREA_4):
                    counted += 1
                    right += agrees(wanted, sent)
        best = max(best, right / counted)
    return best
