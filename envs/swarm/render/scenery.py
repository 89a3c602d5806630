"""What stands still in the 3-D view: the backdrop, the walls, and where the floor shows."""

from typing import Annotated, Any, NamedTuple

import numpy as np

from ....stages.swarm.arena import CELL_MM
from ...core.jit import bind, kernel
from ...core.records import Array, Record, Table
from ...core.render.canvas import BACKDROP
from ..state import Direction
from .arena import ArenaRenderer
from .camera import PICTURE_PX, Camera, ray_through
from .solids import SAMPLES, SUN, Picture, cast_walls

WALL_HEIGHT_MM, WALL_THICKNESS_MM, BORDER_THICKNESS_MM = 42.0, 7.0, 14.0
GLOW = (50, 56, 74)  # the backdrop behind the arena, which fades to the frame's
SHADOW, GRID_LINE = 0.34, 0.07  # the shares of the floor's light that they take
SHADOW_STEPS = 16


class FloorPixel(Record):
    """A pixel that shows the floor, and the place in the flat picture that gives its colour."""

    pixel: Annotated[int, np.uint32]  # both are offsets of bytes
    source: Annotated[int, np.uint32]
    #: The shares, out of 2**16, of that place's pixel, the next, and the two below them.
    weights: Annotated[Array, (np.uint16, 4)]
    wall: Annotated[Array, (np.uint8, 3)]  # what the edge of a wall adds


class Scenery(NamedTuple):
    picture: Picture
    floor: Array  # of `FloorPixel`, sorted by source
    row_starts: Array  # row of the flat picture -> its first index in `floor`
    laid: Array  # the flat picture that the floor was last laid from

    def lay_floor(self, flat: Array) -> None:
        """Bring the floor up to date with a flat picture, in the rows where that has changed."""
        is_new = (flat != self.laid).any(axis=(1, 2))
        self.laid[is_new] = flat[is_new]
        rows = np.flatnonzero(is_new[:-1] | is_new[1:])
        spans = np.stack([self.row_starts[rows], self.row_starts[rows + 1]], axis=1)
        pixels = self.picture.pixels.ravel()
        bind(lay_spans, None, self.floor, spans, flat.ravel(), flat[0].size, pixels)()


@kernel
def lay_spans(
    _: None, floor: Table[FloorPixel], spans: Array, flat: Array, row_size: int, pixels: Array
) -> None:
    for span in spans:
        for place in floor[span[0] : span[1]]:
            for part in range(3):
                upper = np.uint32(place.source + part)
                lower = np.uint32(upper + row_size)
                colour = (
                    flat[upper] * place.weights[0]
                    + flat[np.uint32(upper + 3)] * place.weights[1]
                    + flat[lower] * place.weights[2]
                    + flat[np.uint32(lower + 3)] * place.weights[3]
                )
                pixels[np.uint32(place.pixel + part)] = place.wall[part] + (colour >> 16)


def build_scenery(flat: ArenaRenderer, camera: Camera, size_mm: tuple[float, float]) -> Scenery:
    """Draw the walls that the flat renderer has last painted."""
    assert flat.corners is not None
    columns, rows = PICTURE_PX
    shape = rows * SAMPLES, columns * SAMPLES
    samples = Picture(np.zeros((*shape, 3), np.uint8), np.full(shape, np.inf, np.float32))
    bind(cast_walls, None, camera, _boxes(flat.corners, *size_mm), samples)()
    parts = [np.s_[row::SAMPLES, column::SAMPLES] for row, column in np.ndindex(SAMPLES, SAMPLES)]
    walls = sum(samples.pixels[part] * np.float32(1 / len(parts)) for part in parts)
    open_share: Any = sum(np.isinf(samples.depths[part]) / len(parts) for part in parts)

    across, down = np.arange(columns) + 0.5, np.arange(rows)[:, None] + 0.5
    ray: Any = ray_through(camera, across, down)
    depths = camera.eye[2] / np.maximum(-ray[2], 1e-12)
    x, y = (camera.eye[axis] + depths * ray[axis] for axis in (0, 1))
    margin = BORDER_THICKNESS_MM / 2  # it lies under the border
    width, height = size_mm
    is_floor = (abs(x - width / 2) < width / 2 + margin) & (
        abs(y - height / 2) < height / 2 + margin
    )

    glow = np.clip(1 - (2 * across / columns - 1) ** 2, 0, 1) * (1 - (2 * down / rows - 1) ** 2)
    backdrop = BACKDROP + glow[..., None] * np.subtract(GLOW, BACKDROP)
    pixels = (walls + (open_share * ~is_floor)[..., None] * backdrop).astype(np.uint8)
    nearest = np.minimum.reduce([samples.depths[part] for part in parts])
    depths = np.minimum(nearest, depths).astype(np.float32)
    shown = is_floor & (open_share > 0)
    floor = _floor_pixels(flat, x[shown], y[shown], open_share[shown])
    floor["pixel"], floor["wall"] = 3 * np.flatnonzero(shown), pixels[shown]
    floor, laid = floor[np.argsort(floor["source"])], np.zeros_like(flat.canvas.pixels)
    row_starts = np.searchsorted(floor["source"], np.arange(len(laid)) * laid[0].size)
    return Scenery(Picture(pixels, depths), floor, row_starts, laid)


def _boxes(corners: Array, width: float, height: float) -> Array:
    """Return each wall's lowest and highest corner. The border stands outside the floor."""
    out, half = BORDER_THICKNESS_MM, WALL_THICKNESS_MM / 2
    bases = [
        np.array(
            [
                [(-out, -out), (width + out, 0)],
                [(-out, height), (width + out, height + out)],
                [(-out, 0), (0, height)],
                [(width, 0), (width + out, height)],
            ]
        )
    ]
    for direction, reach in ((Direction.RIGHT, (CELL_MM, 0)), (Direction.UP, (0, CELL_MM))):
        starts = np.argwhere(corners & direction.value)[:, ::-1] * CELL_MM
        bases.append(np.stack([starts - half, starts + reach + half], axis=1))
    boxes = np.pad(np.concatenate(bases), ((0, 0), (0, 0), (0, 1)))
    boxes[:, 1, 2] = WALL_HEIGHT_MM
    return np.ascontiguousarray(boxes)


def _floor_pixels(flat: ArenaRenderer, x: Array, y: Array, shares: Array) -> Array:
    """Find some points in the flat picture, and weigh the four pixels round each by their light."""
    light = np.ones(flat.canvas.pixels.shape[:2], np.float32)
    light[flat.floor] = _floor_light(flat)
    (rows, columns), (across, down) = flat.floor, flat.pixel(x, y)
    right, column = np.modf(np.clip(across - 0.5, columns.start, columns.stop - 1))
    lower, row = np.modf(np.clip(down - 0.5, rows.start, rows.stop - 1))
    source = (row * flat.canvas.width + column).astype(int)
    floor = np.zeros(len(x), FloorPixel.dtype)
    floor["source"] = 3 * source
    for corner, (below, beside) in enumerate(np.ndindex(2, 2)):
        weight = (lower if below else 1 - lower) * (right if beside else 1 - right)
        lit = light.ravel()[source + below * flat.canvas.width + beside]
        floor["weights"][:, corner] = (2**16 - 1) * shares * weight * lit
    return floor


def _floor_light(flat: ArenaRenderer) -> Array:
    """Return the light on each pixel of the flat floor, with the walls' soft shadows and a grid."""
    reach = WALL_HEIGHT_MM * flat.scale / SUN[2]
    pad = int(reach) + 1
    walls, (rows, columns) = np.pad(flat.walls, pad, constant_values=True), flat.walls.shape
    shadow = np.zeros(flat.walls.shape, np.float32)
    for share in np.linspace(0, 1, SHADOW_STEPS, endpoint=False, dtype=np.float32):
        top, left = pad - round(share * reach * SUN[1]), pad + round(share * reach * SUN[0])
        np.maximum(shadow, walls[top : top + rows, left : left + columns] * (1 - share), out=shadow)
    down, across = (
        np.diff(side // CELL_MM, prepend=side[0] // CELL_MM) for side in (flat.ys, flat.xs)
    )
    return 1 - SHADOW * shadow - GRID_LINE * np.logical_or.outer(down, across)
