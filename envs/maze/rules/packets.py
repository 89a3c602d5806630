"""The original's packets, and maps as text."""

import struct
from typing import NamedTuple

import numpy as np

from ....errors import BotyardError, brief
from ...core.records import Array
from .matrix import MOST_LETTERS

REPORT = struct.Struct("<iic")
MAP_HEADER = struct.Struct("<ii")
GAME_INFORMATION = struct.Struct("<c3xfii")
BATTERY = struct.Struct("<f")  # follows the game information, in a season that has one
COMMANDS = "MLGE"
UNMATCHED = -1  # a cell that no answer has


class Report(NamedTuple):
    x_cm: int
    z_cm: int
    letter: str  # in upper case


def decode(packet: bytes) -> str | Report | Array:
    """Return a command's letter, a report or a map. As in the original, the length says which."""
    if len(packet) == 1:
        if (letter := packet.decode("latin-1")) not in COMMANDS:
            raise BotyardError(f"a packet of 1 byte must be M, L, G or E, not {brief(packet)}")
        return letter
    if len(packet) == REPORT.size:
        x_cm, z_cm, kind = REPORT.unpack(packet)
        if not kind.isascii():
            raise BotyardError(f"a report's type must be a letter, not {brief(kind)}")
        # The kernels take a letter of 0 to mean that there has been no report.
        return Report(x_cm, z_cm, kind.upper().decode().replace("\0", " "))
    if len(packet) < MAP_HEADER.size:
        raise BotyardError(
            f"a packet of {len(packet)} bytes is no command (1), report (9) or map (8 and its text)"
        )
    return _decode_map(packet)


def _decode_map(packet: bytes) -> Array:
    rows, columns = MAP_HEADER.unpack_from(packet)
    text = packet[MAP_HEADER.size :]
    try:
        text.decode()
    except UnicodeDecodeError as error:
        place = MAP_HEADER.size + error.start
        raise BotyardError(f"a map's text must be UTF-8, and byte {place} is not") from None
    cells = text.count(b",") + 1
    if min(rows, columns) < 1 or rows * columns != cells:
        raise BotyardError(f"a map of {rows} rows and {columns} columns cannot have {cells} cells")
    return _cell_numbers(text.split(b",")).reshape(rows, columns)


def _cell_numbers(cells: list[bytes]) -> Array:
    numbers = {cell: _cell_number(cell) for cell in set(cells)}
    return np.fromiter(map(numbers.__getitem__, cells), np.int32, len(cells))


def _cell_number(cell: bytes) -> int:
    cell = cell.rstrip(b"\0")  # a C string's end, which the original's NumPy drops too
    is_possible = len(cell) <= MOST_LETTERS and cell.isascii() and b"\0" not in cell
    return int.from_bytes(cell) if is_possible else UNMATCHED


def cell_texts(matrix: Array) -> list[list[str]]:
    return [
        [number.to_bytes(MOST_LETTERS).lstrip(b"\0").decode() for number in row]
        for row in matrix.tolist()
    ]
