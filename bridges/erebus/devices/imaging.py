"""Cameras and the lidar."""

import io
import math
from pathlib import PurePath

import numpy as np

from ....envs.core.records import Array
from ....errors import brief
from ..game import RobotState
from ..robots import Part
from .device import Chassis, Sensor

GAMMA = 2.2
FORMATS = {".png": "PNG", ".jpg": "JPEG", ".jpeg": "JPEG"}
#: Keeps the lidar's noise apart from the GPS's.
LIDAR_STREAM = 1
POINT = np.dtype([("place", "f4", 3), ("layer", "i4"), ("time", "f4")])


class Imager(Sensor[Array]):
    """Webots shares its image with a controller from the step after it is first enabled."""

    _first_enabled: float = math.inf

    def enable(self, period_ms: int) -> None:
        super().enable(period_ms)
        if self.period_ms:
            self._first_enabled = min(self._first_enabled, self.robot.steps)

    def shared(self) -> Array | None:
        image = self.read()
        return image if self.robot.steps > self._first_enabled else None

    def image(self) -> bytes | None:
        return None if (image := self.shared()) is None else image.tobytes()


class Camera(Imager):
    """A reading is by row, column, and blue, green, red and alpha."""

    node, exposure = "CAMERA", 1.0
    #: There is none, so the focal length and its kin are 0.
    focus = 0.0

    def __init__(self, robot: Chassis, part: Part) -> None:
        super().__init__(robot, part)
        self.width, self.height, self.fov = part.width, part.height, part.fov
        # Erebus's cameras have Webots' default zoom, and its colour sensor has none.
        self.min_fov, self.max_fov = (part.fov, part.fov) if part.has_lamp else (0.5, 1.5)
        self.near = 0.01 if part.has_lamp else 0.0045

    def blank(self) -> Array:
        return np.full((self.part.height, self.part.width, 4), (0, 0, 0, 255), np.uint8)

    def measure(self, state: RobotState) -> Array:
        image = self.game.ray_caster.picture(self.part, state.pose, self.fov)
        if self.exposure != 1:  # it multiplies the L of 255 (1 - exp(-L)) ^ (1 / GAMMA)
            darkness = 1 - (image[..., :3] / 255) ** GAMMA
            image[..., :3] = np.rint(255 * (1 - darkness**self.exposure) ** (1 / GAMMA))
        return image

    def shared(self) -> Array | None:
        image = super().shared()
        return image if self.period_ms else None

    def encode(self, filename: str, quality: int) -> bytes | None:
        """The contents of a picture file of this name."""
        from PIL import Image

        image, kind = self.shared(), FORMATS.get(PurePath(filename).suffix.lower())
        if image is None or kind is None:
            lack = "an image" if image is None else f"a name that ends in {', '.join(FORMATS)}"
            self.robot.warn(f"Camera.saveImage({brief(filename)}) needs {lack}")
            return None
        file = io.BytesIO()
        Image.fromarray(image[..., 2::-1]).save(file, kind, quality=min(max(quality, 1), 100))
        return file.getvalue()

    def set_fov(self, fov: float) -> None:
        if self.min_fov <= fov <= self.max_fov:
            self.keep_sample()
            self.fov = fov
        else:
            self.ignore("setFov", f"an angle outside {self.min_fov} to {self.max_fov}")

    def set_exposure(self, exposure: float) -> None:
        if exposure >= 0:
            self.keep_sample()
            self.exposure = exposure
        else:
            self.ignore("setExposure", "NaN or a negative number")

    def lack(self, feature: str) -> None:
        self.robot.warn(f"{self.name!r} has no {feature}")


class Lidar(Imager):
    """A reading is by layer, from the top, and by beam, clockwise from behind."""

    node, layers, beams = "LIDAR", 4, 512
    points, fov, vertical_fov, min_range, max_range = layers * beams, math.tau, 0.2, 0.01, 1.0
    #: Webots' defaults. They would matter only to a lidar that spins.
    frequency, min_frequency, max_frequency = 10.0, 1.0, 25.0

    def __init__(self, robot: Chassis, part: Part) -> None:
        super().__init__(robot, part)
        tilt = np.linspace(self.vertical_fov / 2, -self.vertical_fov / 2, self.layers)[:, None]
        left = math.pi - (np.arange(self.beams) + 0.5) * self.fov / self.beams
        parts = np.cos(tilt) * np.cos(left), np.cos(tilt) * np.sin(left), np.sin(tilt)
        #: Unit vectors in the lidar's axes, and in the robot's.
        self._beams = np.stack(np.broadcast_arrays(*parts), axis=-1)
        self._directions = self._beams.reshape(-1, 3) @ part.axes.T
        self.has_cloud, self._time = False, 0.0

    def blank(self) -> Array:
        return np.zeros((self.layers, self.beams), np.float32)

    def measure(self, state: RobotState) -> Array:
        caster = self.game.ray_caster
        ranges = caster.ranges(self.part, state.pose, self._directions, self.max_range)
        if deviation := self.game.lidar_noise_m:
            random = np.random.default_rng([self.game.seed, state.ticks, LIDAR_STREAM])
            ranges += random.normal(0, deviation, len(ranges))
        ranges[(ranges < self.min_range) | (ranges > self.max_range)] = math.inf
        self._time = state.time
        return ranges.astype(np.float32).reshape(self.layers, self.beams)

    def layer_image(self, layer: int) -> bytes | None:
        return self._layer(self.shared(), layer)

    def enable_cloud(self, wanted: int) -> None:
        self.has_cloud = bool(wanted)

    def cloud(self) -> bytes | None:
        return None if (points := self._points()) is None else points.tobytes()

    def layer_cloud(self, layer: int) -> bytes | None:
        return self._layer(self._points(), layer)

    def set_frequency(self, frequency: float) -> None:
        if self.min_frequency <= frequency <= self.max_frequency:
            self.frequency = frequency
        else:
            self.ignore("setFrequency", f"a rate outside 1 to {self.max_frequency:g}")

    def _points(self) -> Array | None:
        if not self.has_cloud:
            self.robot.warn(f"call enablePointCloud() of {self.name!r} before reading its cloud")
        if not self.has_cloud or (ranges := self.shared()) is None:
            return None
        points = np.empty(ranges.shape, POINT)
        points["place"] = self._beams * ranges[..., None]
        points["layer"], points["time"] = np.arange(self.layers)[:, None], self._time
        return points

    def _layer(self, layers: Array | None, layer: int) -> bytes | None:
        if layer not in range(self.layers):
            self.robot.warn(f"the lidar's layers are 0 to {self.layers - 1}, not {layer}")
            return None
        return None if layers is None else layers[layer].tobytes()
