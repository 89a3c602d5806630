"""The drawing in our text format, read and written. A cell is 2 lines by 4 columns, and shares
its border."""

import math
from collections.abc import Iterable, Iterator
from itertools import product
from typing import NamedTuple

from ...errors import BotyardError, brief
from .maze import (
    MAX_TILES,
    PASSAGE_COLOURS,
    PLAIN_COLOUR,
    SIDES,
    TILE_M,
    TOKEN_KINDS,
    Curve,
    Floor,
    Maze,
    Side,
    Tile,
    Token,
    tile_centre,
    usual_worth,
)

FLOORS = {
    "@": Floor.START,
    "*": Floor.CHECKPOINT,
    "~": Floor.SWAMP,
    "x": Floor.HOLE,
    "?": Floor.VOID,
    "k": Floor.CONTACT,
    "!": Floor.HOLED_CHECKPOINT,
}
FLOOR_MARKS = {floor: mark for mark, floor in FLOORS.items()}
#: A curve's mark, and its column from the middle of its cell.
CURVES = {
    Curve.NORTH_EAST: ("\\", 1),
    Curve.SOUTH_EAST: ("/", 1),
    Curve.SOUTH_WEST: ("\\", -1),
    Curve.NORTH_WEST: ("/", -1),
}
#: From the middle of a cell to the middle of each wall, in lines and columns.
TO_WALL = {Side.NORTH: (-1, 0), Side.EAST: (0, 2), Side.SOUTH: (1, 0), Side.WEST: (0, -2)}
YAWS = {Side.NORTH: 0.0, Side.EAST: -1.57, Side.SOUTH: 3.14, Side.WEST: 1.57}
QUARTERS = ((0, 0), (0, 1), (1, 0), (1, 1))
#: The two quarters along each side of a tile.
ALONG = {Side.NORTH: (0, 1), Side.EAST: (1, 3), Side.SOUTH: (2, 3), Side.WEST: (0, 2)}
#: From the middle of a wall to a token that hangs on it, as the competition's editor has it.
TOKEN_OFFSET_M = 0.0056

#: What may stand in each of a cell's four columns: on its border line, and on its inner line.
IN_A_WALL = (f"- ^v{TOKEN_KINDS}", "'-', a token, ^ or v")
BESIDE_A_WALL = (f" /\\{TOKEN_KINDS}", "a token, / or \\")
IN_THE_MIDDLE = (f" .{''.join([*FLOORS, *PASSAGE_COLOURS])}", "a floor: @ * ~ x ? k ! b p r g o y")
LEGEND = (
    (("+ -|", "'+'"), IN_A_WALL, IN_A_WALL, IN_A_WALL),
    (("| ", "'|'"), BESIDE_A_WALL, IN_THE_MIDDLE, BESIDE_A_WALL),
)


class Line(NamedTuple):
    where: str
    text: str


class Sketch:
    """A checked drawing. Its places are (line, column), counted from its first `+`."""

    def __init__(self, lines: list[Line], cells_per_tile: int, source: str) -> None:
        if not lines or not lines[0].text.lstrip().startswith("+"):
            where = lines[0].where if lines else source
            raise BotyardError(f"{where}: expected a drawing, which starts with a line like +---+")
        self.lines, self.per_tile = lines, cells_per_tile
        self.indent = lines[0].text.index("+")
        self.width = len(lines[0].text) - self.indent
        self.rows = self._count(len(lines), 2, "lines", lines[-1].where)
        self.columns = self._count(self.width, 4, "columns", lines[0].where)
        for y in range(len(lines)):
            self._check_line(y)

    def _count(self, size: int, per_cell: int, unit: str, where: str) -> int:
        per_tile = per_cell * self.per_tile
        tiles, left_over = divmod(size - 1, per_tile)
        if tiles > MAX_TILES:
            raise BotyardError(f"{where}: a maze has at most {MAX_TILES} tiles a side")
        if left_over or not tiles:
            raise BotyardError(
                f"{where}: the drawing has {size} {unit}; it needs {per_tile} a tile, and 1 more "
                "(draw a row without walls with a '.' in a cell)"
            )
        return tiles

    def _check_line(self, y: int) -> None:
        where, text = self.lines[y]
        if text[: self.indent].strip() or len(text) > self.indent + self.width:
            raise BotyardError(f"{where}: this line reaches past the drawing's first line")
        for x, mark in enumerate(text[self.indent :]):
            allowed, legend = LEGEND[y % 2][x % 4]
            if mark not in allowed:
                raise self._fault(y, x, f"{brief(mark)} cannot stand here; use a space or {legend}")

    def _fault(self, y: int, x: int, cause: str) -> BotyardError:
        return BotyardError(f"{self.lines[y].where}, column {self.indent + x + 1}: {cause}")

    def _marks(self, y: int, x: int, count: int = 1) -> str:
        return self.lines[y].text[self.indent + x : self.indent + x + count].ljust(count)

    def _walls(self, y: int, x: int) -> Side:
        walls = Side.NONE
        for side, (down, across) in TO_WALL.items():
            marks = self._marks(y + down, x - 1, 3) if down else self._marks(y, x + across)
            if marks.strip() and " " in marks:
                raise self._fault(y + down, x - 1, "a wall fills all 3 columns between its ends")
            if marks.strip():
                walls |= side
        return walls

    def tiles(self, areas: list[str]) -> tuple[Tile, ...]:
        """List the tiles column by column, as the competition's editor saves them."""
        places = product(range(self.columns), range(self.rows))
        return tuple(self._tile(row, column, int(areas[row][column])) for column, row in places)

    def _tile(self, row: int, column: int, area: int) -> Tile:
        cells = _middles(row, column, self.per_tile)
        marks = {self._marks(*cell) for cell in cells} - set(" .")
        if len(marks) > 1:
            raise self._fault(*cells[0], f"this tile has two floors, {' and '.join(sorted(marks))}")
        mark = marks.pop() if marks else ""
        floor, colour = FLOORS.get(mark, Floor.PLAIN), PASSAGE_COLOURS.get(mark, PLAIN_COLOUR)
        walls = [self._walls(*cell) for cell in cells]
        curves = tuple(self._curve(*cell) for cell in cells)
        if self.per_tile == 1:
            return Tile(row, column, walls[0], floor=floor, area=area, colour=colour)
        whole = Side(sum(side for side in SIDES if all(side in walls[i] for i in ALONG[side])))
        rest = tuple(
            Side(sum(side for side in own if not (side in whole and quarter in ALONG[side])))
            for quarter, own in enumerate(walls)
        )
        return Tile(row, column, whole, rest, curves, floor, area, colour)

    def _curve(self, y: int, x: int) -> Curve:
        found = [curve for curve, (mark, dx) in CURVES.items() if self._marks(y, x + dx) == mark]
        if found and self.per_tile == 1:
            raise self._fault(y, x, "a curve needs the setting 'grid: quarters'")
        if len(found) > 1:
            raise self._fault(y, x, "a quarter of a tile has at most one curve")
        return found[0] if found else Curve.NONE

    def tokens(self) -> Iterator[Token]:
        for y, x in product(range(len(self.lines)), range(1, self.width, 4)):
            marks = self._marks(y, x, 3)
            for at, mark in enumerate(marks):
                if mark in "^v" and not (at and marks[at - 1] in TOKEN_KINDS):
                    raise self._fault(y, x + at, f"{mark} must follow a token, as in '-H{mark}'")
                if mark in TOKEN_KINDS and y % 2:
                    wall, facing = (x - 1, Side.EAST) if at == 0 else (x + 3, Side.WEST)
                    if self._marks(y, wall) != "|":
                        raise self._fault(y, x + at, f"{mark} has no wall beside it to hang on")
                    yield self._token(mark, y, wall, facing)
                elif mark in TOKEN_KINDS:
                    yield self._token(mark, y, x + 1, self._facing(y, x + at))

    def _facing(self, y: int, x: int) -> Side:
        arrow = self._marks(y, x + 1)
        if arrow not in "^v" and 0 < y < len(self.lines) - 1:
            raise self._fault(y, x, "add ^ or v after this token, to face it north or south")
        return Side.SOUTH if arrow == "v" or (arrow != "^" and y == 0) else Side.NORTH

    def _token(self, kind: str, y: int, x: int, facing: Side) -> Token:
        row, column = y / (2 * self.per_tile) - 0.5, x / (4 * self.per_tile) - 0.5
        east, south = tile_centre(row, column, self.rows, self.columns)
        down, across = TO_WALL[facing]
        east, south = east + across / 2 * TOKEN_OFFSET_M, south + down * TOKEN_OFFSET_M
        return Token(kind, round(east, 6), round(south, 6), YAWS[facing], usual_worth(kind))


def _middles(row: int, column: int, per_tile: int) -> list[tuple[int, int]]:
    return [
        (2 * (per_tile * row + down) + 1, 4 * (per_tile * column + across) + 2)
        for down, across in QUARTERS[: per_tile**2]
    ]


def needs_quarters(maze: Maze) -> bool:
    return any(any(tile.quarter_walls) or any(tile.curves) for tile in maze.tiles)


def draw(maze: Maze, tokens: Iterable[Token]) -> list[str]:
    per_tile = 2 if needs_quarters(maze) else 1
    border = "+   " * (per_tile * maze.columns) + "+"
    page = [
        list(" " * len(border) if y % 2 else border) for y in range(2 * per_tile * maze.rows + 1)
    ]
    given = {(tile.row, tile.column): tile for tile in maze.tiles}
    for row, column in product(range(maze.rows), range(maze.columns)):
        _draw_tile(page, given.get((row, column)) or Tile(row, column, floor=Floor.VOID), per_tile)
    for token in tokens:
        _draw_token(page, token, maze, per_tile)
    # A blank line would not count as a line of the drawing.
    return ["".join(line).rstrip() or "  ." for line in page]


def _draw_tile(page: list[list[str]], tile: Tile, per_tile: int) -> None:
    cells = _middles(tile.row, tile.column, per_tile)
    for quarter, (y, x) in enumerate(cells):
        page[y][x] = FLOOR_MARKS.get(tile.floor) or tile.passage or " "
        if tile.curves[quarter]:
            mark, across = CURVES[tile.curves[quarter]]
            page[y][x + across] = mark
        for side, (down, across) in TO_WALL.items():
            on_edge = per_tile == 1 or quarter in ALONG[side]
            if side in tile.quarter_walls[quarter] or (on_edge and side in tile.walls):
                if down:
                    page[y + down][x - 1 : x + 2] = "---"
                else:
                    page[y][x + across] = "|"


def _draw_token(page: list[list[str]], token: Token, maze: Maze, per_tile: int) -> None:
    """Draw a token in the cell that it faces, or in that cell's wall."""
    west, north = maze.centre(-0.5, -0.5)
    east, south = -math.sin(token.yaw), -math.cos(token.yaw)
    cell_m = TILE_M / per_tile
    row = math.floor((token.z + 0.001 * south - north) / cell_m)
    column = math.floor((token.x + 0.001 * east - west) / cell_m)
    y = 2 * min(max(row, 0), per_tile * maze.rows - 1) + 1
    x = 4 * min(max(column, 0), per_tile * maze.columns - 1) + 2
    wall = page[y - 1 if south > 0 else y + 1]
    if abs(south) > 0.99 and wall[x] == "-":
        wall[x : x + 2] = token.kind + ("v" if south > 0 else "^")
        return
    beside = x - 1 if east > 0 else x + 1
    page[y][beside if page[y][beside] == " " else x] = token.kind
