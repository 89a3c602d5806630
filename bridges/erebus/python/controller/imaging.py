"""Cameras and the lidar."""

from __future__ import annotations

import struct
from array import array
from pathlib import Path

from .device import Sensor, constant, getter, real, text, warn, whole
from .link import ASK, ORDER, READ

POINT = struct.Struct("fffif")


def _held(device: Sensor, content: bytes | None) -> bytes:
    """Webots' Python library fails on the null pointer that its C library gives here."""
    if content is None:
        name = READ[device._tag, "name"]()
        raise ValueError(f"NULL pointer access: {name!r} has no image; enable() it, then step()")
    return content


class Camera(Sensor):
    _NODE = "CAMERA"

    def getImage(self) -> bytes:
        """Rows from the top, each pixel blue, green, red and alpha."""
        return _held(self, ASK[self._tag, "image"]())

    def getImageArray(self) -> list[list[list[int]]]:
        """Red, green and blue. As in Webots, pixels go in row order, cut into `width` lists."""
        image, height = Camera.getImage(self), self.height
        pixels = list(map(list, zip(image[2::4], image[1::4], image[::4])))
        return [pixels[start : start + height] for start in range(0, len(pixels), height)]

    def saveImage(self, filename: str, quality: int) -> int:
        """Return 0, or -1 if it could not be saved."""
        content = ASK[self._tag, "encode"](text(filename), whole(quality))
        if content is None:
            return -1
        try:
            Path(filename).write_bytes(content)
        except OSError as error:
            warn(f"Camera.saveImage() could not write {filename!r}: {error.strerror}")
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
    def imageGetGray(image: bytes, width: int, x: int, y: int) -> float:
        start = 4 * (y * width + x)
        return (image[start] + image[start + 1] + image[start + 2]) / 3

    def setFov(self, f: float) -> None:
        ORDER[self._tag, "set_fov"](real(f))

    def setExposure(self, exposure: float) -> None:
        ORDER[self._tag, "set_exposure"](real(exposure))

    def setFocalDistance(self, d: float) -> None:
        ORDER[self._tag, "lack"]("focus")

    def recognitionEnable(self, sampling_period: int) -> None:
        whole(sampling_period)
        self.recognitionDisable()

    def recognitionDisable(self) -> None:
        ORDER[self._tag, "lack"]("recognition")

    def getRecognitionObjects(self) -> list[object]:
        return []

    def getRecognitionSegmentationImage(self) -> bytes:
        raise ValueError("NULL pointer access: Erebus's cameras have no recognition")

    def saveRecognitionSegmentationImage(self, filename: str, quality: int) -> int:
        self.recognitionDisable()
        return -1

    getWidth, getHeight, getNear = getter("width"), getter("height"), getter("near")
    getFov, getMinFov, getMaxFov = getter("fov"), getter("min_fov"), getter("max_fov")
    getExposure = getter("exposure")
    getFocalLength = getFocalDistance = getMinFocalDistance = getMaxFocalDistance = getter("focus")
    getRecognitionNumberOfObjects = getRecognitionSamplingPeriod = constant(0)
    hasRecognition = hasRecognitionSegmentation = isRecognitionSegmentationEnabled = constant(False)
    enableRecognitionSegmentation = disableRecognitionSegmentation = recognitionDisable
    getRecognitionSegmentationImageArray = getRecognitionSegmentationImage

    image, segmentation_image = property(getImage), property(getRecognitionSegmentationImage)
    width, height, near = map(property, (getWidth, getHeight, getNear))
    fov, min_fov, max_fov = property(getFov, setFov), property(getMinFov), property(getMaxFov)
    exposure = property(getExposure, setExposure)
    focal_distance = property(getFocalDistance, setFocalDistance)
    focal_length = min_focal_distance = max_focal_distance = property(getFocalLength)


class LidarPoint:
    def __init__(self, data: bytes, offset: int) -> None:
        self.x, self.y, self.z, self.layer, self.time = POINT.unpack_from(data, offset * POINT.size)


class Lidar(Sensor):
    _NODE = "LIDAR"

    def getRangeImage(self) -> list[float]:
        return array("f", _held(self, ASK[self._tag, "image"]())).tolist()

    def getLayerRangeImage(self, layer: int) -> list[float] | None:
        ranges = ASK[self._tag, "layer_image"](whole(layer))
        return None if ranges is None else array("f", ranges).tolist()

    def getRangeImageArray(self) -> list[list[float] | None]:
        return [self.getLayerRangeImage(layer) for layer in range(self.number_of_layers)]

    def enablePointCloud(self) -> None:
        ORDER[self._tag, "enable_cloud"](1)

    def disablePointCloud(self) -> None:
        ORDER[self._tag, "enable_cloud"](0)

    def getPointCloud(self) -> list[LidarPoint]:
        return self._points(ASK[self._tag, "cloud"]())

    def getLayerPointCloud(self, layer: int) -> list[LidarPoint]:
        return self._points(ASK[self._tag, "layer_cloud"](whole(layer)))

    def _points(self, data: bytes | None) -> list[LidarPoint]:
        if data is None:
            raise ValueError("NULL pointer access: call enable(), enablePointCloud() and step()")
        return [LidarPoint(data, index) for index in range(len(data) // POINT.size)]

    def setFrequency(self, frequency: float) -> None:
        ORDER[self._tag, "set_frequency"](real(frequency))

    isPointCloudEnabled, getNumberOfPoints = getter("has_cloud", bool), getter("points")
    getNumberOfLayers, getHorizontalResolution = getter("layers"), getter("beams")
    getFov, getVerticalFov = getter("fov"), getter("vertical_fov")
    getMinRange, getMaxRange = getter("min_range"), getter("max_range")
    getMinFrequency, getMaxFrequency = getter("min_frequency"), getter("max_frequency")
    getFrequency = getter("frequency")

    range_image, number_of_points = property(getRangeImage), property(getNumberOfPoints)
    number_of_layers = property(getNumberOfLayers)
    horizontal_resolution = property(getHorizontalResolution)
    fov, vertical_fov = property(getFov), property(getVerticalFov)
    min_range, max_range = property(getMinRange), property(getMaxRange)
    min_frequency, max_frequency = property(getMinFrequency), property(getMaxFrequency)
    frequency = property(getFrequency, setFrequency)
