"""Cameras and the lidar."""

import math
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ....envs.core.records import Array
from ....errors import BotyardError, brief
from ..game import Game, RobotState
from ..robots import Part
from .device import LINK, Sensor

LAYERS, BEAMS = 4, 512
VERTICAL_FOV = 0.2
MIN_RANGE_M, MAX_RANGE_M = 0.01, 1.0
POINT = np.dtype([("place", "f4", 3), ("layer", "i4"), ("time", "f4")])


class Camera(Sensor[bytes | None]):
    def _attach(self, game: Game, part: Part) -> None:
        super()._attach(game, part)
        self._fov = part.fov

    def _blank(self) -> None:
        """There is no image yet."""

    def _measure(self, robot: RobotState) -> bytes:
        return self._game.ray_caster.picture(self._part, robot.pose, self._fov).tobytes()

    def getImage(self) -> bytes | None:
        """Rows from the top, each pixel blue, green, red and alpha."""
        return self._read()

    def _rgb(self) -> Array | None:
        if (image := self._read()) is None:
            return None
        return np.frombuffer(image, np.uint8).reshape(self.getHeight(), -1, 4)[..., 2::-1]

    def getImageArray(self) -> list[list[list[int]]] | None:
        """By x, then y, then red, green and blue."""
        return None if (rgb := self._rgb()) is None else rgb.swapaxes(0, 1).tolist()

    def saveImage(self, filename: str, quality: int = 90) -> int:
        """Return 0, or -1 if it could not be saved."""
        from PIL import Image

        try:
            if (rgb := self._rgb()) is None:
                raise ValueError("there is no image yet")
            Image.fromarray(rgb).save(Path(filename), quality=quality)
        except (OSError, ValueError) as error:
            LINK.warn(f"Camera.saveImage({brief(filename)}): {error}")
            return -1
        return 0

    @staticmethod
    def imageGetBlue(image: bytes, width: int, x: int, y: int) -> int:
        return image[4 * (y * width + x)]

    @staticmethod
    def imageGetGreen(image: bytes, width: int, x: int, y: int) -> int:
        return image[4 * (y * width + x) + 1]

    @staticmethod
    def imageGetRed(image: bytes, width: int, x: int, y: int) -> int:
        return image[4 * (y * width + x) + 2]

    @staticmethod
    def imageGetGray(image: bytes, width: int, x: int, y: int) -> int:
        start = 4 * (y * width + x)
        return sum(image[start : start + 3]) // 3

    imageGetGrey = imageGetGray

    def getWidth(self) -> int:
        return self._part.width

    def getHeight(self) -> int:
        return self._part.height

    def getFov(self) -> float:
        return self._fov

    def getMinFov(self) -> float:
        """Erebus's cameras have Webots' default zoom, and its colour sensor has none."""
        return self._fov if self._part.has_lamp else 0.5

    def getMaxFov(self) -> float:
        return self._fov if self._part.has_lamp else 1.5

    def setFov(self, fov: float) -> None:
        if not self.getMinFov() <= fov <= self.getMaxFov():
            LINK.warn(f"Camera.setFov() takes {self.getMinFov()} to {self.getMaxFov()}")
            return
        if self._period:
            self._read()  # the last sample was taken before the zoom
        self._fov = float(fov)

    fov = property(getFov, setFov)

    def getNear(self) -> float:
        return 0.01 if self._part.has_lamp else 0.0045

    def getExposure(self) -> float:
        return 1.0

    def getFocalLength(self) -> float:
        """There is no focus, so this and its kin are 0."""
        return 0.0

    def hasRecognition(self) -> bool:
        return False

    def recognitionEnable(self, sampling_period: int) -> None:
        LINK.warn(f"{self._part.name!r} has no recognition, so it will report no objects")

    def recognitionDisable(self) -> None:
        """It was never enabled."""

    def getRecognitionObjects(self) -> list[object]:
        return []

    def getRecognitionNumberOfObjects(self) -> int:
        return 0

    getRecognitionSamplingPeriod = getRecognitionNumberOfObjects
    getFocalDistance = getMinFocalDistance = getMaxFocalDistance = getFocalLength
    hasRecognitionSegmentation = isRecognitionSegmentationEnabled = hasRecognition


class LidarPoint(NamedTuple):
    x: float
    y: float
    z: float
    layer: int
    time: float

    @property
    def layer_id(self) -> int:
        return self.layer

    def getX(self) -> float:
        return self.x

    def getY(self) -> float:
        return self.y

    def getZ(self) -> float:
        return self.z

    def getLayer(self) -> int:
        return self.layer

    def getTime(self) -> float:
        return self.time


def _beams() -> Array:
    """Unit vectors in the lidar's axes. Layers go from the top, and each clockwise from behind."""
    tilt = np.linspace(VERTICAL_FOV / 2, -VERTICAL_FOV / 2, LAYERS)[:, None]
    left = math.pi - (np.arange(BEAMS) + 0.5) * math.tau / BEAMS
    parts = np.cos(tilt) * np.cos(left), np.cos(tilt) * np.sin(left), np.sin(tilt)
    return np.stack(np.broadcast_arrays(*parts), axis=-1)


class Lidar(Sensor[Array]):
    def _attach(self, game: Game, part: Part) -> None:
        super()._attach(game, part)
        self._beams = _beams()
        self._directions = self._beams.reshape(-1, 3) @ part.axes.T
        self._cloud_enabled, self._time = False, 0.0

    def _blank(self) -> Array:
        return np.full((LAYERS, BEAMS), math.nan, np.float32)

    def _measure(self, robot: RobotState) -> Array:
        ranges = self._game.ray_caster.ranges(self._part, robot.pose, self._directions, MAX_RANGE_M)
        ranges[ranges < MIN_RANGE_M] = math.inf
        self._time = robot.time
        return ranges.astype(np.float32).reshape(LAYERS, BEAMS)

    def _layer(self, layer: int) -> slice:
        if layer not in range(LAYERS):
            raise BotyardError(f"the lidar's layers are 0 to {LAYERS - 1}, not {brief(layer)}")
        return slice(layer, layer + 1)

    def getRangeImage(self, data_type: str = "list") -> list[float] | bytes:
        return self._read().tobytes() if data_type == "buffer" else self._read().ravel().tolist()

    def getRangeImageArray(self) -> list[list[float]]:
        return self._read().tolist()

    def getLayerRangeImage(self, layer: int) -> list[float]:
        return self._read()[self._layer(layer)].ravel().tolist()

    def enablePointCloud(self) -> None:
        self._cloud_enabled = True

    def disablePointCloud(self) -> None:
        self._cloud_enabled = False

    def isPointCloudEnabled(self) -> bool:
        return self._cloud_enabled

    def _cloud(self, layers: slice, data_type: str) -> list[LidarPoint] | bytes:
        if not self._cloud_enabled:
            raise BotyardError("call Lidar.enablePointCloud() before reading a point cloud")
        points = np.empty((LAYERS, BEAMS), POINT)
        points["place"] = self._beams * self._read()[..., None]
        points["layer"], points["time"] = np.arange(LAYERS)[:, None], self._time
        chosen = points[layers].ravel()
        if data_type == "buffer":
            return chosen.tobytes()
        columns = *chosen["place"].T.tolist(), chosen["layer"].tolist(), chosen["time"].tolist()
        return list(map(LidarPoint, *columns))

    def getPointCloud(self, data_type: str = "list") -> list[LidarPoint] | bytes:
        return self._cloud(slice(None), data_type)

    def getLayerPointCloud(self, layer: int, data_type: str = "list") -> list[LidarPoint] | bytes:
        return self._cloud(self._layer(layer), data_type)

    def getNumberOfPoints(self) -> int:
        return LAYERS * BEAMS

    def getNumberOfLayers(self) -> int:
        return LAYERS

    def getHorizontalResolution(self) -> int:
        return BEAMS

    def getFov(self) -> float:
        return math.tau

    def getVerticalFov(self) -> float:
        return VERTICAL_FOV

    def getMinRange(self) -> float:
        return MIN_RANGE_M

    def getMaxRange(self) -> float:
        return MAX_RANGE_M

    # Webots' defaults. They would matter only to a lidar that spins.
    def getFrequency(self) -> float:
        return 10.0

    def getMinFrequency(self) -> float:
        return 1.0

    def getMaxFrequency(self) -> float:
        return 25.0
