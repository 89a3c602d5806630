"""Our artwork for the seven tokens, in the colours that teams' controllers look for.

It is drawn on a square from -1 to 1, with u to the right and v upwards.
"""

from enum import IntEnum
from itertools import pairwise

import numpy as np

from ...core.records import Array

TEXELS = 48
V, U = np.meshgrid(*[(np.arange(TEXELS) + 0.5) * 2 / TEXELS - 1] * 2, indexing="ij")


class Ink(IntEnum):
    CLEAR = 0
    WHITE = 1
    BLACK = 2
    RED = 3
    YELLOW = 4
    GREY = 5  # of a letter that has been identified


#: RGB, by `Ink`.
INKS = np.array([(0, 0, 0), (204,) * 3, (3,) * 3, (196, 6, 76), (202, 188, 8), (120,) * 3], float)


def _stroke(width: float, *points: tuple[float, float]) -> Array:
    covered = np.zeros(U.shape, bool)
    for (u0, v0), (u1, v1) in pairwise(points):
        du, dv = u1 - u0, v1 - v0
        along = np.clip(((U - u0) * du + (V - v0) * dv) / (du * du + dv * dv), 0, 1)
        covered |= np.hypot(U - u0 - along * du, V - v0 - along * dv) <= width / 2
    return covered


def _arc(v: float, wide: float, tall: float, start: float, end: float) -> list[tuple[float, float]]:
    """Of an ellipse centred at height `v`, between two angles in degrees."""
    angles = np.radians(np.linspace(start, end, 13))
    return [*zip(wide * np.cos(angles), v + tall * np.sin(angles))]


def _victim(letter: Array) -> Array:
    return np.where(letter, Ink.BLACK, Ink.WHITE)


def _hazard(top: Ink, bottom: Ink, ink: Ink, marking: Array) -> Array:
    face = np.where(marking, ink, np.where(V > 0, top, bottom))
    return np.where(abs(U) + abs(V) <= 1, face, Ink.CLEAR)


_H = (abs(V) < 0.78) & (abs(abs(U) - 0.47) < 0.16) | (abs(V) < 0.15) & (abs(U) < 0.47)
_S = _stroke(0.29, *_arc(0.33, 0.44, 0.33, 20, 270), *_arc(-0.33, 0.46, 0.33, 90, -160))
_U = _stroke(0.32, (-0.47, 0.9), *_arc(-0.2, 0.47, 0.44, 180, 360), (0.47, 0.9)) & (V < 0.78)
_FLAME = _stroke(0.14, (-0.2, 0.4), (-0.14, 0.16), (0, 0.56), (0.14, 0.16), (0.2, 0.4))
_BAR = _stroke(0.12, (-0.3, -0.3), (0.3, -0.3))
_CROSS = _stroke(0.13, (-0.26, 0), (0.26, 0.46)) | _stroke(0.13, (0.26, 0), (-0.26, 0.46))
_DROP = _stroke(0.16, (0, 0.55), (0, 0.3))
_RING = _stroke(0.07, *_arc(0.36, 0.17, 0.17, 0, 360))

#: (kind, row from the bottom, column) -> `Ink`
SIGNS = np.array(
    [
        *map(_victim, (_H, _S, _U)),
        _hazard(Ink.RED, Ink.RED, Ink.WHITE, _FLAME | _BAR),
        _hazard(Ink.WHITE, Ink.WHITE, Ink.BLACK, _CROSS | _BAR),
        _hazard(Ink.WHITE, Ink.BLACK, Ink.BLACK, _DROP),
        _hazard(Ink.RED, Ink.YELLOW, Ink.WHITE, _RING),
    ],
    np.int8,
)
