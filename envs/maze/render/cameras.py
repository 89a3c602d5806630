"""The maze of a robot that observes through cameras, with their three images under the map."""

import functools
import math

import numpy as np

from ...core.records import Array
from ...core.render.canvas import MUTED, Canvas, Sprite
from ..config import MazeConfig
from ..observe.raw import CAMERA_NAMES
from ..observe.sensors import PIXELS_AT
from ..state import Game
from .renderer import MARGIN_PX, MazeRenderer

# isort: split
import pygame

ROOM_PX = (128, 80)  # for each image: twice its usual size
NAME_PX = 20


class CameraRenderer(MazeRenderer):
    """Shows the very pixels of the observation, scaled without smoothing."""

    panel_px = NAME_PX + ROOM_PX[1] + 8

    def __init__(self, rows: int, columns: int, config: MazeConfig) -> None:
        super().__init__(rows, columns)
        self._shape = len(CAMERA_NAMES), config.camera_height, config.camera_width, 3
        self._images: list[Array] = []
        self._shown: dict[int, bytes] = {}
        self._places: list[pygame.Rect] = []

    def show_observation(self, obs: Array | dict[str, Array]) -> None:
        """Take the images for the next frame from the observations of a row's seats."""
        if isinstance(obs, dict):
            self._images = [obs[name][0] for name in CAMERA_NAMES]
        else:
            shares = obs[0, PIXELS_AT : PIXELS_AT + math.prod(self._shape)]
            self._images = list((shares * 255 + 0.5).astype(np.uint8).reshape(self._shape))

    def draw(self, game: Game, steps: int) -> Canvas:
        canvas = super().draw(game, steps)
        self._places = self._places or self._frame_images()
        for index, (image, place) in enumerate(zip(self._images, self._places)):
            # The panel is never wiped, so an image that has not changed is still there.
            if self._shown.get(index) != (pixels := image.tobytes()):
                self._shown[index] = pixels
                view = pygame.image.frombuffer(pixels, image.shape[1::-1], "RGB")
                _enlarge(view, canvas.pixels[place.top : place.bottom, place.left : place.right])
        return canvas

    def _frame_images(self) -> list[pygame.Rect]:
        """Draw each camera's name and border, and return the places of the images."""
        canvas, (cameras, height, width, _) = self.canvas, self._shape
        pitch = (canvas.width - 2 * MARGIN_PX - ROOM_PX[0]) // (cameras - 1)
        picture, places = canvas.surface.get_clip(), []
        canvas.surface.set_clip(None)
        for index, name in enumerate(CAMERA_NAMES):
            left = MARGIN_PX + index * pitch
            canvas.caption(f"{name} camera", (left, picture.bottom), 19, MUTED)
            place = pygame.Rect(0, 0, width, height).fit((left, picture.bottom + NAME_PX), ROOM_PX)
            place.size = max(place.width, 1), max(place.height, 1)
            pygame.draw.rect(canvas.surface, MUTED, place.inflate(2, 2), 1)
            places.append(place)
        canvas.surface.set_clip(picture)
        return places


def _enlarge(view: Sprite, target: Array) -> None:
    """Stretch the rows, and then repeat them whole, which is quicker than scaling both ways."""
    height, width, _ = target.shape
    wide = pygame.transform.scale(view, (width, view.height))
    rows = np.asarray(wide.get_buffer()).reshape(view.height, -1)[:, : 3 * width]
    target[:] = rows.take(_sources(view.height, height), axis=0).reshape(target.shape)


@functools.cache
def _sources(rows: int, height: int) -> Array:
    return np.arange(height) * rows // height
