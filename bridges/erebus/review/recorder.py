"""Writing down each step of a game, for its replay page and its trace."""

import contextlib
import io
import math
import pickle
import zlib
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ....envs.core.records import Array
from ....envs.core.render.filmstrip import MOST_SHOTS
from ..devices.device import Sensor
from ..devices.imaging import Camera, Lidar
from ..devices.radio import Receiver
from ..devices.robot import Observer, Robot
from ..devices.sensors import InertialUnit

STEPS = "steps"
LONGEST_SIDE_PX = 640
LIDAR_LAYER = 2  # the one that teams read, being nearly level
LIDAR_BEAMS = {"ahead": 256, "right": 384, "behind": 0, "left": 128}
#: Past this many, the referee's calls no longer each get pictures of their own.
MOST_PINNED = 200


class Step(NamedTuple):
    ticks: int
    game_seconds: float
    score: float
    #: x, z, yaw, speed ahead and turn rate.
    motion: tuple[float, ...]
    #: By sensor, and then by part: "" for a sensor with one number.
    readings: dict[str, dict[str, float]]
    #: The referee's lines since the step before.
    calls: list[str]
    is_pinned: bool


class Picture(NamedTuple):
    """What a camera or an OpenCV window showed after the last step that was written."""

    name: str
    is_window: bool
    shape: tuple[int, ...]
    packed: bytes

    def pixels(self) -> Array:
        return np.frombuffer(zlib.decompress(self.packed), np.uint8).reshape(self.shape)


class Recorder(Observer):
    """Keeps every step's numbers and, if asked, each picture that a replay page may want."""

    def __init__(self, keeps_pictures: bool) -> None:
        self.shows_windows = keeps_pictures
        self._steps = self._logged = self._pinned = 0
        self._ticks, self._stride, self._is_shot = -1, 1, False
        self._windows: dict[str, Array] = {}

    def on_start(self, robot: Robot, folder: Path) -> None:
        self._robot, self._file = robot, (folder / STEPS).open("wb", buffering=0)

    def on_step(self) -> None:
        game = self._robot.game
        calls = [line.wording() for line in game.match.log[self._logged :]]
        if game.ticks == self._ticks and not calls:
            return
        self._ticks, self._logged = game.ticks, self._logged + len(calls)
        is_pinned = bool(calls) and self._pinned < MOST_PINNED
        self._pinned += is_pinned
        state, score = game.history[-1], round(float(game.match.game.referee.score), 2)
        (east, south), yaw = state.velocity, state.pose[2]
        motion = *state.pose, -east * math.sin(yaw) - south * math.cos(yaw), state.turn_rate
        readings = {sensor.name: numbers_of(sensor) for sensor in self._enabled()}
        self._write(Step(game.ticks, game.seconds, score, motion, readings, calls, is_pinned))
        self._is_shot = False
        if is_pinned or self._steps % self._stride == 0:
            self._shoot()
        self._steps += 1
        if self._steps > MOST_SHOTS * self._stride:  # as a page thins its pictures
            self._stride *= 2

    def on_window(self, title: str, picture: Array) -> None:
        if self.shows_windows and picture.size:
            self._windows[title] = picture.copy()
            if self._is_shot:
                self._write_windows()

    def on_end(self) -> None:
        if not self._is_shot:
            self._shoot()

    def _enabled(self) -> list[Sensor[Any]]:
        return [each for each in self._robot.devices if isinstance(each, Sensor) and each.period_ms]

    def _shoot(self) -> None:
        if self.shows_windows:
            self._is_shot = True
            for sensor in self._enabled():
                if isinstance(sensor, Camera):
                    self._write_picture(sensor.name, False, sensor.read())
            self._write_windows()

    def _write_windows(self) -> None:
        for title, picture in self._windows.items():
            self._write_picture(title, True, picture)
        self._windows.clear()

    def _write_picture(self, name: str, is_window: bool, picture: Array) -> None:
        pixels = as_rgb(picture)
        self._write(Picture(name, is_window, pixels.shape, zlib.compress(pixels.tobytes(), 1)))

    def _write(self, record: Step | Picture) -> None:
        self._file.write(pickle.dumps(record))


def numbers_of(sensor: Sensor[Any]) -> dict[str, float]:
    """A sensor's reading as a few named numbers. A camera has none, unless it is of one pixel."""
    if isinstance(sensor, Camera):
        is_one_pixel = sensor.width == sensor.height == 1
        colours = "blue", "green", "red"
        return dict(zip(colours, sensor.read()[0, 0].tolist())) if is_one_pixel else {}
    reading = sensor.read()
    if isinstance(sensor, Lidar):
        return {name: float(reading[LIDAR_LAYER, beam]) for name, beam in LIDAR_BEAMS.items()}
    if isinstance(sensor, Receiver):
        return {"packets": len(reading)}
    if isinstance(reading, float | int):
        return {"": float(reading)}
    parts = ("roll", "pitch", "yaw") if isinstance(sensor, InertialUnit) else ("x", "y", "z")
    return dict(zip(parts, map(float, reading)))


def as_rgb(picture: Array) -> Array:
    """Convert grey, BGR or BGRA of any type as `cv2.imshow` does, and shrink what is large."""
    picture = np.atleast_3d(picture[:, None] if picture.ndim == 1 else picture)
    stride = -(-max(picture.shape[:2]) // LONGEST_SIDE_PX)
    picture = picture[::stride, ::stride, [2, 1, 0] if picture.shape[2] > 2 else [0, 0, 0]]
    if picture.dtype.kind in "fb":
        return np.rint(255 * np.clip(np.nan_to_num(picture * 1.0), 0, 1)).astype(np.uint8)
    if picture.dtype.itemsize > 1:
        return np.clip(picture // 256 + 128 * (picture.dtype.kind == "i"), 0, 255).astype(np.uint8)
    return picture.astype(np.uint8) + np.uint8(128 * (picture.dtype.kind == "i"))


def read_steps(record: bytes) -> list[tuple[Step, list[Picture]]]:
    """Each step with its pictures. The last record may have been cut short."""
    file, steps = io.BytesIO(record), list[tuple[Step, list[Picture]]]()
    with contextlib.suppress(EOFError, pickle.UnpicklingError):
        while entry := pickle.load(file):
            if isinstance(entry, Step):
                steps.append((entry, []))
            else:
                steps[-1][1].append(entry)
    return steps
