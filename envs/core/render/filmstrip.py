"""The pictures of a replay, kept exactly and within a size, however long the game is."""

import io
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from PIL import Image

from ..records import Array

MOST_BYTES = 10 * 10**6
MOST_SHOTS = 1000
FEWEST_SHOTS = 16


class Picture(NamedTuple):
    """Two WebP images. The patch is drawn over the backdrop, which several pictures share."""

    backdrop: bytes
    patch: bytes | None


@dataclass
class Backdrop:
    pixels: Array
    image: bytes
    first_patch_bytes: int = 0
    #: What its patches have cost beyond the first one's size. It is replaced once that pays.
    drift_bytes: int = 0


class Filmstrip:
    """Keeps the pictures of every `stride`-th step, and doubles the stride whenever it is full.

    No picture depends on the one before it, so any can be dropped, or shown at once.
    """

    def __init__(self) -> None:
        self.stride = 1
        self._regular: dict[int, dict[str, Picture]] = {}
        self._pinned: dict[int, dict[str, Picture]] = {}
        self._backdrops: dict[str, Backdrop] = {}

    def add(self, step: int, pictures: Mapping[str, Array], is_pinned: bool) -> None:
        """Store a step's RGB pictures. Pinned ones are never dropped."""
        shot = {name: self._picture(name, pixels) for name, pixels in pictures.items()}
        (self._pinned if is_pinned else self._regular)[step] = shot
        if not is_pinned and self._is_full():
            self.stride *= 2
            self._regular = {at: s for at, s in self._regular.items() if at % self.stride == 0}

    def shots(self) -> dict[int, dict[str, Picture]]:
        """The pictures of each step that has some, in order."""
        return dict(sorted((self._regular | self._pinned).items()))

    def _is_full(self) -> bool:
        shots = self._regular.values()
        images = {image for shot in shots for pair in shot.values() for image in pair if image}
        is_heavy = sum(map(len, images)) > MOST_BYTES and len(shots) > FEWEST_SHOTS
        return is_heavy or len(shots) > MOST_SHOTS

    def _picture(self, name: str, pixels: Array) -> Picture:
        backdrop = self._backdrops.get(name)
        if (
            backdrop is None
            or backdrop.pixels.shape != pixels.shape
            or backdrop.drift_bytes > len(backdrop.image)
        ):
            self._backdrops[name] = Backdrop(pixels.copy(), _webp(pixels))
            return Picture(self._backdrops[name].image, None)
        differs = pixels != backdrop.pixels
        changed = differs[..., 0] | differs[..., 1] | differs[..., 2]
        if not changed.any():
            return Picture(backdrop.image, None)
        layer = np.zeros((*changed.shape, 4), np.uint8)
        layer[changed] = np.insert(pixels[changed], 3, 255, axis=1)
        patch = _webp(layer)
        backdrop.first_patch_bytes = backdrop.first_patch_bytes or len(patch)
        backdrop.drift_bytes += max(len(patch) - backdrop.first_patch_bytes, 0)
        return Picture(backdrop.image, patch)


def _webp(pixels: Array) -> bytes:
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, "WEBP", lossless=True, quality=10, method=1)
    return file.getvalue()
