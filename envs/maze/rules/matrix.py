"""The answer matrix, and how a submitted map is compared with it.

A cell holds its text as a number, a byte to a letter, with the last letter lowest.
"""

import math

from ....stages.maze.maze import TILE_M, Floor
from ...core.jit import kernel, wrapper_kernel
from ...core.records import Array, Table
from ..geometry.grid import has_side, outer_sides, quarter_offset, rounded_corner, walls_of_quarter
from ..state import EAST, LETTERS, NONE, NORTH, SOUTH, WEST, Rules, Tile, Token

EMPTY, WALL, START, AREA_4, FIRST_LETTER, OBSTACLE, CONTACT = (ord(sign) for sign in "015*Axk")
MOST_LETTERS = 4  # in a cell
LETTER = 256  # the base of a cell's number
FULL_CELL = LETTER ** (MOST_LETTERS - 1)  # from this number on, it has no room for another
CELL_M = 0.024  # of the five across a tile


@kernel
def mark(matrix: Array, row: int, column: int, sign: int) -> None:
    if matrix[row, column] != AREA_4:
        matrix[row, column] = sign


@kernel
def draw_quarter(matrix: Array, top: int, left: int, sides: int) -> None:
    for along in range(3):
        if has_side(sides, NORTH):
            mark(matrix, top, left + along, WALL)
        if has_side(sides, SOUTH):
            mark(matrix, top + 2, left + along, WALL)
        if has_side(sides, WEST):
            mark(matrix, top + along, left, WALL)
        if has_side(sides, EAST):
            mark(matrix, top + along, left + 2, WALL)


@kernel
def floor_sign(rules: Rules, tile: Tile) -> int:
    if tile.has_obstacle and rules.maps_obstacles:
        return OBSTACLE
    if tile.passage:
        return tile.passage
    if tile.floor == Floor.CONTACT:
        return CONTACT if rules.battery_drain else EMPTY
    digit = Floor.CHECKPOINT.value if tile.is_checkpoint else tile.floor
    return EMPTY + digit if digit >= Floor.HOLE else EMPTY


@kernel
def draw_tile(matrix: Array, tile: Tile, sign: int, top: int, left: int) -> None:
    """Draw a tile's 5 × 5 cells. A curve is its two straight walls, without their corner."""
    if tile.area == 4:
        for row in range(top, top + 5):
            for column in range(left, left + 5):
                matrix[row, column] = AREA_4
        return
    for quarter in range(4):
        down, across = quarter_offset(quarter)
        draw_quarter(matrix, top + 2 * down, left + 2 * across, walls_of_quarter(tile, quarter))
    for quarter in range(4):
        down, across = quarter_offset(quarter)
        row, column = top + 2 * down, left + 2 * across
        if tile.curves[quarter]:
            south, east = rounded_corner(tile.curves[quarter])
            draw_quarter(matrix, row, column, outer_sides(2 * south + east))
            mark(matrix, row + 2 * south, column + 2 * east, EMPTY)
        if sign != EMPTY:
            matrix[row + 1, column + 1] = sign


@kernel
def draw_tiles(matrix: Array, rules: Rules, tiles: Table[Tile]) -> None:
    for row in range(matrix.shape[0]):
        for column in range(matrix.shape[1]):
            matrix[row, column] = EMPTY
    for place in range(len(tiles)):
        index = tiles[place].in_file
        top, left = index // rules.columns * 4, index % rules.columns * 4
        draw_tile(matrix, tiles[index], floor_sign(rules, tiles[index]), top, left)


@kernel
def across_wall(offset: float) -> int:
    """The cell at an offset in metres. A tile has five, and shares its last with the next."""
    return int(offset / CELL_M) - int(offset / TILE_M)


@kernel
def from_middle(offset: float, threshold: float, cells: int) -> int:
    """The tile's middle cell, moved by `cells` if the offset is further than this from it."""
    tile = int(offset / TILE_M)
    aside = offset - (tile * TILE_M + TILE_M / 2)
    return 4 * tile + 2 + (cells if aside > threshold else -cells if aside < -threshold else 0)


@kernel
def draw_token(matrix: Array, rules: Rules, token: Token, letter: int) -> None:
    """Write a letter in the cell that the original gives a token, after any that are there."""
    x, z = token.x - rules.west, token.z - rules.north
    hundredths = round(abs(math.atan2(token.facing_x, token.facing_z)) * 100)
    if hundredths == 157:  # of a radian: it faces east or west
        row, column = from_middle(z, 0.02, 1), across_wall(x)
    elif hundredths == 0 or hundredths == 314:  # south or north
        row, column = across_wall(z), from_middle(x, 0.02, 1)
    else:  # it is on a curve
        row, column = from_middle(z, 0.03, 2), from_middle(x, 0.0, 1)
    row, column = min(max(row, 0), 4 * rules.rows), min(max(column, 0), 4 * rules.columns)
    held = matrix[row, column]
    if held < FIRST_LETTER:
        mark(matrix, row, column, letter)
    elif held < FULL_CELL and held != OBSTACLE:
        matrix[row, column] = held * LETTER + letter


@wrapper_kernel
def draw_answer(matrix: Array, rules: Rules, tiles: Table[Tile], tokens: Table[Token]) -> None:
    """Draw the perfect map. Tokens that share a cell are joined in the order of the table."""
    draw_tiles(matrix, rules, tiles)
    for token in tokens:
        draw_token(matrix, rules, token, LETTERS[token.kind])


@kernel
def turned(matrix: Array, turns: int, row: int, column: int) -> int:
    """A cell of the matrix as it lies after some quarter turns."""
    if turns == 1 or turns == 3:
        row, column = matrix.shape[0] - 1 - column, row
    if turns == 2 or turns == 3:
        row, column = matrix.shape[0] - 1 - row, matrix.shape[1] - 1 - column
    return matrix[row, column]


@kernel
def turned_shape(matrix: Array, turns: int) -> tuple[int, int]:
    rows, columns = matrix.shape
    return (columns, rows) if turns == 1 or turns == 3 else (rows, columns)


@kernel
def first_start(matrix: Array, turns: int) -> tuple[int, int]:
    """The first cell of the start tile, as the matrix lies after some quarter turns."""
    rows, columns = turned_shape(matrix, turns)
    for row in range(rows):
        for column in range(columns):
            if turned(matrix, turns, row, column) == START:
                return row, column
    return NONE, NONE


@kernel
def agrees(wanted: int, sent: int) -> bool:
    """Whether two cells say the same. Two letters may come in either order."""
    first, last = wanted // LETTER, wanted % LETTER
    has_two_letters = 0 < first < LETTER
    return sent == wanted or (has_two_letters and sent == last * LETTER + first)


@kernel
def is_counted(wanted: int, sent: int, skips_area_4: bool) -> bool:
    return (sent != EMPTY or wanted != EMPTY) and not (skips_area_4 and wanted == AREA_4)


@kernel
def share_right(
    answer: Array, submitted: Array, turns: int, top: int, left: int, skips_area_4: bool
) -> float:
    """The share of cells that agree, with the turned answer's first cell at (top, left)."""
    height, width = submitted.shape
    rows, columns = turned_shape(answer, turns)
    if top < -height or top + rows > 2 * height or left < -width or left + columns > 2 * width:
        return 0.0  # the answer reaches too far past the map
    right = counted = 0
    for row in range(rows):
        for column in range(columns):
            is_sent = 0 <= top + row < height and 0 <= left + column < width
            sent = submitted[top + row, left + column] if is_sent else EMPTY
            wanted = turned(answer, turns, row, column)
            if is_counted(wanted, sent, skips_area_4):
                counted += 1
                right += agrees(wanted, sent)
    return right / counted


@kernel
def correctness(answer: Array, submitted: Array, skips_area_4: bool) -> float:
    """The share of cells that agree in the best rotation, or -1 if either map has no start."""
    sent_row, sent_column = first_start(submitted, 0)
    best = 0.0
    for turns in range(4):
        start_row, start_column = first_start(answer, turns)
        if sent_row == NONE or start_row == NONE:
            return -1.0
        top, left = sent_row - start_row, sent_column - start_column
        best = max(best, share_right(answer, submitted, turns, top, left, skips_area_4))
    return best
