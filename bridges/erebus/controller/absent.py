"""The rest of Webots' names. Controllers import them, although no Erebus robot has them."""

from ....errors import BotyardError
from .device import NodeType, WebotsObject


class Absent:
    def __init__(self, *_arguments: object, **_named: object) -> None:
        raise BotyardError(f"{type(self).__name__}() is not in botyard's controller module")


class Altimeter(Absent): ...


class Brake(Absent): ...


class CameraRecognitionObject(Absent): ...


class Compass(Absent): ...


class Connector(Absent): ...


class ContactPoint(Absent): ...


class Display(Absent): ...


class Field(Absent): ...


class Joystick(Absent): ...


class LightSensor(Absent): ...


class Motion(Absent): ...


class Mouse(Absent): ...


class MouseState(Absent): ...


class Node(Absent):
    """Its constants are what `Device.getNodeType()` is compared with."""


for _type in NodeType:
    setattr(Node, _type.name, _type.value)


class Pen(Absent): ...


class Radar(Absent): ...


class RadarTarget(Absent): ...


class RangeFinder(Absent): ...


class Skin(Absent): ...


class Speaker(Absent): ...


class Supervisor(Absent): ...


class TouchSensor(Absent): ...


class VacuumGripper(Absent): ...


class Keyboard(WebotsObject):
    """A game has no window, so no key is ever down."""

    END, HOME, LEFT, UP, RIGHT, DOWN = range(312, 318)
    PAGEUP, PAGEDOWN = 366, 367
    KEY, SHIFT, CONTROL, ALT = 0xFFFF, 0x10000, 0x20000, 0x40000

    def __init__(self, sampling_period: int = 0) -> None:
        self.enable(sampling_period)

    def enable(self, sampling_period: int) -> None:
        self._period_ms = sampling_period

    def disable(self) -> None:
        self.enable(0)

    def getSamplingPeriod(self) -> int:
        return self._period_ms

    def getKey(self) -> int:
        return -1


class AnsiCodes:
    RESET, BOLD, UNDERLINE, CLEAR_SCREEN = "\x1b[0m", "\x1b[1m", "\x1b[4m", "\x1b[2J"


for _index, _colour in enumerate(
    ("BLACK", "RED", "GREEN", "YELLOW", "BLUE", "MAGENTA", "CYAN", "WHITE")
):
    setattr(AnsiCodes, f"{_colour}_FOREGROUND", f"\x1b[{30 + _index}m")
    setattr(AnsiCodes, f"{_colour}_BACKGROUND", f"\x1b[{40 + _index}m")
