"""The rest of Webots' names. Controllers import them, although no Erebus robot has them."""

from __future__ import annotations

from .device import NODE_NUMBERS, constant, whole


class Absent:
    def __init__(self, *_arguments: object, **_named: object) -> None:
        raise RuntimeError(f"an Erebus robot has no {type(self).__name__}")


class Altimeter(Absent): ...


class Brake(Absent): ...


class CameraRecognitionObject(Absent): ...


class Compass(Absent): ...


class Connector(Absent): ...


class ContactPoint(Absent): ...


class Display(Absent): ...


class Field(Absent): ...


class LightSensor(Absent): ...


class Motion(Absent): ...


class Node(Absent):
    """Its constants are what `Device.getNodeType()` is compared with."""


for _name, _number in NODE_NUMBERS.items():
    setattr(Node, _name, _number)


class Pen(Absent): ...


class Radar(Absent): ...


class RadarTarget(Absent): ...


class RangeFinder(Absent): ...


class Skin(Absent): ...


class TouchSensor(Absent): ...


class VacuumGripper(Absent): ...


class Input:
    """A game has no window, so nobody ever touches one of these."""

    def __init__(self, sampling_period: int | None = None) -> None:
        self.enable(16 if sampling_period is None else sampling_period)

    def enable(self, sampling_period: int) -> None:
        self.sampling_period = whole(sampling_period)

    def disable(self) -> None:
        self.enable(0)

    def getSamplingPeriod(self) -> int:
        return self.sampling_period


class Keyboard(Input):
    END, HOME, LEFT, UP, RIGHT, DOWN = range(312, 318)
    PAGEUP, PAGEDOWN = 366, 367
    NUMPAD_HOME, NUMPAD_LEFT, NUMPAD_UP, NUMPAD_RIGHT, NUMPAD_DOWN = range(375, 380)
    NUMPAD_END = 382
    KEY, SHIFT, CONTROL, ALT = 0xFFFF, 0x10000, 0x20000, 0x40000

    getKey = constant(-1)


class MouseState:
    left = middle = right = False
    u = v = x = y = z = float("nan")


class Mouse(Input):
    getState = constant(MouseState())
    enable3dPosition = disable3dPosition = constant(None)
    is3dPositionEnabled = constant(False)


class Joystick(Input):
    isConnected, getModel, getPressedButton = constant(False), constant(None), constant(-1)
    getNumberOfAxes = getNumberOfPovs = constant(0)


class AnsiCodes:
    RESET, BOLD, UNDERLINE, CLEAR_SCREEN = "\x1b[0m", "\x1b[1m", "\x1b[4m", "\x1b[2J"


for _index, _colour in enumerate(
    ("BLACK", "RED", "GREEN", "YELLOW", "BLUE", "MAGENTA", "CYAN", "WHITE")
):
    setattr(AnsiCodes, f"{_colour}_FOREGROUND", f"\x1b[{30 + _index}m")
    setattr(AnsiCodes, f"{_colour}_BACKGROUND", f"\x1b[{40 + _index}m")
