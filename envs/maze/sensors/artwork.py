"""The tokens' pictures: our own drawings, or the textures of a team's own copy of Erebus.

We draw on a square from -1 to 1, with u to the right and v upwards. A picture is (row from the
bottom, column, RGBA), and is stored above its halvings, down to one texel.
"""

import functools
from collections.abc import Iterable, Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np

from ....errors import BotyardError
from ....stages.maze.seasons import Season
from ...core.records import Array
from ..state import FIRST_HAZARD, KINDS

TEXELS = 128
AXIS = (np.arange(TEXELS) + 0.5) * 2 / TEXELS - 1
V, U = AXIS[:, None], AXIS[None, :]
Points = Sequence[tuple[float, float]]

WHITE, BLACK, CLEAR = (255, 255, 255, 255), (0, 0, 0, 255), (0, 0, 0, 0)
RED, YELLOW = (212, 0, 20, 255), (255, 199, 0, 255)
FOUND_INK, FOUND_OPACITY = 115, 0.5
#: What Erebus calls its textures, by kind. A found victim's has no "_not".
FILES = (
    *(f"victim_{state}_not_found.png" for state in ("harmed", "stable", "unharmed")),
    "placard-2-flammable-gas.png",
    "placard-6-poison.png",
    "placard-8-corrosive.png",
    "placard-5.2-organic-peroxide.png",
)
#: Strokes on a grid 4 wide and 6 high. Each pair of digits is a corner.
FONT = {
    "A": "00 26 40|12 32",
    "B": "00 06 36 45 33 03|33 41 30 00",
    "C": "45 36 16 05 01 10 30 41",
    "D": "00 06 36 45 41 30 00",
    "E": "46 06 00 40|03 33",
    "F": "46 06 00|03 33",
    "G": "45 36 16 05 01 10 40 43 23",
    "I": "20 26",
    "L": "06 00 40",
    "M": "00 06 22 46 40",
    "N": "00 06 40 46",
    "O": "10 01 05 16 36 45 41 30 10",
    "P": "00 06 36 45 44 33 03",
    "R": "00 06 36 45 44 33 03|23 40",
    "S": "45 36 16 05 04 42 41 30 10 01",
    "V": "06 20 46",
    "X": "00 46|06 40",
    "2": "05 16 36 45 44 00 40",
    "5": "46 06 04 34 43 41 30 00",
    "6": "36 16 05 01 10 30 41 42 33 03",
    "8": "13 05 16 36 45 33 13 01 10 30 41 33",
    ".": "20 21",
}


def _strokes(width: float, *lines: Points) -> Array:
    """The texels that a round pen covers."""
    covered, reach = np.zeros((TEXELS, TEXELS), bool), width / 2
    for line in lines:
        for (u0, v0), (u1, v1) in pairwise(line):
            near = _span(v0, v1, reach), _span(u0, u1, reach)
            u, v, du, dv = AXIS[None, near[1]] - u0, AXIS[near[0], None] - v0, u1 - u0, v1 - v0
            along = np.minimum(np.maximum((u * du + v * dv) / (du * du + dv * dv), 0), 1)
            covered[near] |= np.hypot(u - along * du, v - along * dv) <= reach
    return covered


def _span(start: float, end: float, reach: float) -> slice:
    low, high = min(start, end) - reach + 1, max(start, end) + reach + 1
    return slice(max(int(low * TEXELS / 2), 0), int(high * TEXELS / 2) + 1)


def _arc(v: float, wide: float, tall: float, start: float, end: float) -> list[tuple[float, float]]:
    """Of an ellipse centred at height `v`, between two angles in degrees."""
    angles = np.radians(np.linspace(start, end, 17))
    return [*zip((wide * np.cos(angles)).tolist(), (v + tall * np.sin(angles)).tolist())]


def _box(u: float, v: float, half_wide: float, half_tall: float) -> Array:
    """A box at (u, v), and its mirror image at -u."""
    return (abs(abs(U) - u) < half_wide) & (abs(V - v) < half_tall)


def _oval(u: float, v: float, wide: float, tall: float) -> Array:
    return np.hypot((abs(U) - u) / wide, (V - v) / tall) < 1


def _word(text: str, v: float, half_wide: float, tall: float, pen: float = 0.05) -> Array:
    pitch = 2 * half_wide / (len(text) - 0.35)
    lines = (
        [
            (pitch * (place + int(u) * 0.1625) - half_wide, v + (int(up) / 6 - 0.5) * tall)
            for u, up in map(tuple, stroke.split())
        ]
        for place, letter in enumerate(text)
        for stroke in FONT[letter].split("|")
    )
    return _strokes(pen, *lines)


def _letters() -> list[Array]:
    bends = _arc(0.36, 0.45, 0.33, 15, 270) + _arc(-0.33, 0.48, 0.36, 90, -170)[1:]
    cup = [(-0.49, 0.9), *_arc(-0.24, 0.49, 0.45, 180, 360), (0.49, 0.9)]
    return [
        _box(0.49, 0, 0.14, 0.81) | _box(0, 0.02, 0.49, 0.14),
        _strokes(0.28, bends),
        _strokes(0.28, cup) & (V < 0.81),
    ]


def _greek() -> list[Array]:
    stem = _box(0, 0, 0.11, 0.83) | _box(0, 0.79, 0.27, 0.04) | _box(0, -0.79, 0.3, 0.04)
    bowl = _oval(0, 0, 0.83, 0.58) & ~_oval(0, 0, 0.62, 0.49)
    fork = _oval(0, 0.4, 0.7, 0.7) & ~_oval(0, 0.4, 0.49, 0.6) & (V < 0.4)
    prongs = _box(0.595, 0.6, 0.105, 0.22) | _box(0.66, 0.78, 0.17, 0.05)
    hoop = _oval(0, 0.13, 0.77, 0.7) & ~_oval(0, 0.1, 0.53, 0.62) & ((abs(U) > 0.2) | (V > 0))
    feet = (
        _box(0.51, -0.73, 0.32, 0.1) | _box(0.27, -0.58, 0.08, 0.12) | _box(0.78, -0.6, 0.05, 0.1)
    )
    return [stem | bowl, stem | fork | prongs, hoop | feet]


def _faces() -> list[Array]:
    head = _oval(0, 0, 0.83, 0.83) & ~_oval(0, 0, 0.71, 0.71) | _oval(0.27, 0.22, 0.11, 0.14)
    mouths = _arc(-0.55, 0.42, 0.33, 30, 150), [(-0.36, -0.32), (0.36, -0.32)]
    return [head | _strokes(0.12, m) for m in (*mouths, _arc(-0.08, 0.44, 0.36, 205, 335))]


def _painted(*layers: tuple[Array | bool, tuple[int, ...]]) -> Array:
    picture = np.zeros((TEXELS, TEXELS, 4), np.uint8)
    for covered, colour in layers:
        picture[np.broadcast_to(covered, (TEXELS, TEXELS))] = colour
    return picture


def _placards() -> list[Array]:
    """Each has a sign, its name and its class, inside a thin line that follows its edge."""
    out = abs(U) + abs(V)
    edge, line = (out > 1, CLEAR), abs(out - 0.9) < 0.022
    tongues = [(-0.17, 0.52), (-0.12, 0.32), (0, 0.68), (0.12, 0.32), (0.17, 0.52)]
    flame = _strokes(0.05, tongues, [(-0.16, 0.23), (0.16, 0.23)])
    bones = _strokes(0.035, [(-0.24, 0.22), (0.24, 0.42)], [(0.24, 0.22), (-0.24, 0.42)])
    skull = _strokes(0.035, _arc(0.55, 0.13, 0.14, 0, 360)) | _oval(0.05, 0.55, 0.03, 0.03)
    spill = _oval(0.13, 0.5, 0.06, 0.12) | _box(0.3, 0.27, 0.22, 0.04) | _box(0, 0.7, 0.08, 0.03)
    gas = _word("FLAMMABLE", 0.02, 0.66, 0.19, 0.032) | _word("GAS", -0.26, 0.22, 0.19, 0.032)
    organic = _word("ORGANIC", 0.13, 0.53, 0.15) | _word("PEROXIDE", -0.14, 0.58, 0.17, 0.06)
    two, six, eight = (_word(digit, -0.62, 0.06, 0.17, 0.035) for digit in "268")
    poison = _word("POISON", 0, 0.58, 0.24, 0.075) | six
    acid = _word("CORROSIVE", 0, 0.66, 0.16, 0.04) | eight
    inks: list[list[tuple[Array | bool, tuple[int, ...]]]] = [
        [(True, RED), (line | (out > 0.985) | flame | gas | two, WHITE)],
        [(True, WHITE), (line | bones | skull | poison, BLACK)],
        [(True, WHITE), (line | spill | (V < 0.15) & (out < 0.92), BLACK), (acid, WHITE)],
        [
            (True, RED),
            (V < 0, YELLOW),
            (line | flame | organic | _word("5.2", -0.52, 0.19, 0.19, 0.06), BLACK),
        ],
    ]
    return [_painted(*layers, edge) for layers in inks]


def _with_halvings(pictures: Iterable[Array]) -> Array:
    level = np.array(list(pictures), np.float32)
    stored = np.zeros((len(level), 2 * TEXELS, TEXELS, 4), np.uint8)
    while size := level.shape[1]:
        stored[:, 2 * (TEXELS - size) : 2 * TEXELS - size, :size] = level + 0.5
        level = level[:, : size - size % 2]
        level = level[:, ::2] + level[:, 1::2]
        level = (level[:, :, : size - 1 : 2] + level[:, :, 1::2]) / 4
    return stored


@functools.cache
def drawn(victims: str) -> Array:
    """Our pictures of each kind, and then of each once it is found."""
    inks = {"letters": _letters, "greek": _greek, "faces": _faces}[victims]()
    people = [_painted((True, WHITE), (ink, BLACK)) for ink in inks]
    placards = _placards()
    found = [np.maximum(picture, FOUND_INK) for picture in people]
    found += [picture * (1, 1, 1, FOUND_OPACITY) for picture in placards]
    return _with_halvings([*people, *placards, *found])


def pictures(victims: str, folder: Path | None) -> Array:
    """Like `drawn`, but with each texture that is in a folder in the place of ours."""
    if folder is None:
        return drawn(victims)
    stored = drawn(victims).copy()
    for kind, name in enumerate(FILES):
        found = name.replace("_not", "") if "_not" in name else name.replace(".png", "_found.png")
        for index, path in ((kind, folder / name), (KINDS + kind, folder / found)):
            if path.exists():
                stored[index] = _with_halvings([_read(path)])[0]
    return stored


def whose_pictures(season: Season, folder: Path | None) -> str:
    """Say whose pictures `pictures` gives. Targets have none, since their rings are worked out."""
    names = FILES[:FIRST_HAZARD] if season.has_targets else FILES
    lacking = [name for name in names if folder is None or not (folder / name).exists()]
    if len(lacking) == len(names):
        return "botyard's own drawings, not Erebus's textures"
    ours = f", but botyard's own drawings for {', '.join(lacking)}" if lacking else ""
    return f"Erebus's textures in {folder}{ours}"


def _read(path: Path) -> Array:
    from PIL import Image

    try:
        with Image.open(path) as image:
            small = image.convert("RGBA").resize((TEXELS, TEXELS), Image.Resampling.NEAREST)
    except (OSError, SyntaxError, ValueError, Image.DecompressionBombError) as error:
        raise BotyardError(f"{path}: this texture cannot be read: {error}") from None
    return np.asarray(small)[::-1]
