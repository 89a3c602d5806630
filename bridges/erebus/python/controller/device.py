"""What all devices share. An object here is only a handle: the device itself is in the game."""

from __future__ import annotations

import ctypes
from collections.abc import Callable
from typing import Any

from .link import ASK, ORDER, READ
from .wire import ROBOT

NODE_TYPES = (
    "ACCELEROMETER ALTIMETER BRAKE CAMERA COMPASS CONNECTOR DISPLAY DISTANCE_SENSOR EMITTER GPS "
    "GYRO INERTIAL_UNIT LED LIDAR LIGHT_SENSOR LINEAR_MOTOR PEN POSITION_SENSOR PROPELLER RADAR "
    "RANGE_FINDER RECEIVER ROTATIONAL_MOTOR SKIN SPEAKER TOUCH_SENSOR VACUUM_GRIPPER"
)
#: `Node`'s constants. Their numbers differ between releases of Webots.
NODE_NUMBERS = {name: number for number, name in enumerate(NODE_TYPES.split(), 35)}
Getter = Callable[[Any], Any]


def whole(value: Any) -> int:
    """Webots hands whole numbers to C as they are, so a float or a NumPy integer fails there."""
    if type(value) is int and -(2**31) <= value < 2**31:
        return value
    if isinstance(value, int) or value is None:
        return ((value or 0) + 2**31) % 2**32 - 2**31
    kind = type(value).__name__
    raise ctypes.ArgumentError(f"Webots takes an int here, not the {kind} {value!r}; use int()")


def real(value: Any) -> float:
    return value if type(value) is float else ctypes.c_double(value).value


def text(value: Any) -> str:
    return str.encode(value).decode()


def getter(name: str, kind: Callable[[Any], Any] | None = None) -> Getter:
    """A method that returns one of the device's readings or settings."""
    if kind is None:
        return lambda self: READ[self._tag, name]()
    return lambda self: kind(READ[self._tag, name]())


def constant(value: object) -> Getter:
    return lambda self: value


def warn(message: str) -> None:
    ORDER[ROBOT, "warn"](message)


class Device:
    #: The `Node` constant of devices of this class.
    _NODE = ""

    def __init__(self, name: str | int) -> None:
        self._tag = ASK[ROBOT, "find"](name, self._NODE) if isinstance(name, str) else name
        if not self._tag:
            raise ValueError(f"the robot has no {type(self).__name__} named {name!r}")

    getName, getModel = getter("name"), constant("")
    getNodeType = getter("node_number")
    name, model, node_type = map(property, (getName, getModel, getNodeType))


class Sensor(Device):
    def __init__(self, name: str | int, sampling_period: int | None = None) -> None:
        """Made by its name, and not by `getDevice`, a sensor starts enabled."""
        super().__init__(name)
        if isinstance(name, str):
            tick_ms = READ[ROBOT, "tick_ms"]()
            Sensor.enable(self, tick_ms if sampling_period is None else sampling_period)

    def enable(self, p: int) -> None:
        ORDER[self._tag, "enable"](whole(p))

    def disable(self) -> None:
        ORDER[self._tag, "enable"](0)

    getSamplingPeriod = getter("period_ms")
    sampling_period = property(getSamplingPeriod, enable)


class LED(Device):
    _NODE = "LED"

    def set(self, v: int) -> None:
        ORDER[self._tag, "set"](whole(v))

    get = getter("value")
    value = property(get, set)


class Speaker(Device):
    """It makes no sound, and has always finished."""

    _NODE = "SPEAKER"

    @staticmethod
    def playSound(
        left: Speaker,
        right: Speaker,
        sound: str,
        volume: float,
        pitch: float,
        balance: float,
        loop: bool,
    ) -> None:
        """Play nothing."""

    def speak(self, text: str, volume: float) -> None:
        """Say nothing."""

    def stop(self, sound: str | None = None) -> None:
        """Nothing is playing."""

    def isSoundPlaying(self, sound: str) -> bool:
        return False

    def setEngine(self, engine: str) -> bool:
        return engine == self.getEngine()

    def setLanguage(self, language: str) -> bool:
        ORDER[self._tag, "set_language"](text(language))
        return True

    getEngine, getLanguage, isSpeaking = getter("engine"), getter("language"), constant(False)
