"""What all devices share: the game that they are part of, their names, and sampling."""

import math
import sys
from enum import IntEnum
from typing import Any, ClassVar, Generic, Self, TypeVar

from ....envs.maze.state import TICK_MS
from ....errors import BotyardError, brief
from ..game import HISTORY_TICKS, Game, RobotState
from ..robots import Part

Reading = TypeVar("Reading")
PACKAGE = __name__.rpartition(".")[0]
#: The `Node` constant of each kind of part. Their numbers differ between releases of Webots.
NODE_TYPES = {
    "Accelerometer": "ACCELEROMETER",
    "Camera": "CAMERA",
    "DistanceSensor": "DISTANCE_SENSOR",
    "Emitter": "EMITTER",
    "GPS": "GPS",
    "Gyro": "GYRO",
    "InertialUnit": "INERTIAL_UNIT",
    "LED": "LED",
    "Lidar": "LIDAR",
    "Motor": "ROTATIONAL_MOTOR",
    "PositionSensor": "POSITION_SENSOR",
    "Receiver": "RECEIVER",
}
ABSENT_NODE_TYPES = (
    "ALTIMETER BRAKE COMPASS CONNECTOR DISPLAY LIGHT_SENSOR LINEAR_MOTOR PEN RADAR RANGE_FINDER "
    "SKIN SPEAKER TOUCH_SENSOR VACUUM_GRIPPER"
)
NodeType = IntEnum("NodeType", [*NODE_TYPES.values(), *ABSENT_NODE_TYPES.split()])  # type: ignore[misc]


class Link:
    """A process has one robot, in one game."""

    def __init__(self) -> None:
        self._game: Game | None = None
        self.devices: dict[str, Device] = {}
        self._said: set[str] = set()
        self.custom_data = ""

    def connect(self, game: Game) -> None:
        self._game, self.devices, self._said = game, {}, set()
        for part in game.design.parts:
            device = object.__new__(Device._CLASSES[part.kind])
            device._attach(game, part)
            self.devices[part.name] = device

    @property
    def game(self) -> Game:
        if self._game is None:
            raise BotyardError("there is no game: start this script with `botyard erebus run`")
        return self._game

    def warn(self, message: str) -> None:
        """Once, since a controller repeats its mistakes at every step."""
        if message not in self._said:
            self._said.add(message)
            print(f"Warning: {message}", file=sys.stderr)


LINK = Link()


class WebotsObject:
    def __getattr__(self, name: str) -> Any:
        """Webots mirrors its getters as properties, such as `max_range` for `getMaxRange()`.

        The getters of a team's subclass are not mirrored, and its mistakes are its own.
        """
        ours = next(cls for cls in type(self).__mro__ if cls.__module__.startswith(PACKAGE))
        if name.islower() and not name.startswith("_"):
            getter = getattr(ours, f"get{name.title().replace('_', '')}", None)
            if getter and getter.__code__.co_argcount - len(getter.__defaults__ or ()) == 1:
                return getter(self)
        if type(self) is not ours:
            return object.__getattribute__(self, name)  # which raises Python's own error
        raise AttributeError(
            f"{ours.__name__}.{name} is not in botyard's controller module", name=name, obj=self
        )


class Device(WebotsObject):
    #: By the kind of part that each stands for, which is the class's name.
    _CLASSES: ClassVar[dict[str, type["Device"]]] = {}

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        Device._CLASSES.setdefault(cls.__name__, cls)

    def __new__(cls, name: str, *_others: object, **_named: object) -> Self:
        """`Camera("name")` is another way to say `robot.getDevice("name")`."""
        found = LINK.devices.get(name)
        if isinstance(found, cls):
            return found
        if found is None or not issubclass(cls, type(found)):
            raise BotyardError(f"the robot has no {cls.__name__} named {brief(name)}")
        own = object.__new__(cls)  # of the controller's own subclass
        own.__dict__ = found.__dict__
        return own

    def __init__(self, name: str) -> None:
        """The device exists already."""

    def _attach(self, game: Game, part: Part) -> None:
        self._game, self._part = game, part

    def __deepcopy__(self, _memo: object) -> Self:
        """A copy of a handle is a handle to the same device."""
        return self

    def __copy__(self) -> Self:
        return self

    def getName(self) -> str:
        return self._part.name

    def getModel(self) -> str:
        return ""

    def getNodeType(self) -> int:
        return NodeType[NODE_TYPES[self._part.kind]].value

    def _ignore(self, call: str, what: str) -> None:
        """Webots complains of a bad argument and plays on, so controllers come to rely on that."""
        LINK.warn(f"{call}() of {self._part.name!r} was given {what}, and does nothing")


class Sensor(Device, Generic[Reading]):
    """It is sampled once a period, but a sample is worked out only if it is read."""

    def __init__(self, name: str, sampling_period: int = TICK_MS) -> None:
        self.enable(sampling_period)

    def _attach(self, game: Game, part: Part) -> None:
        super()._attach(game, part)
        self._period_ms = self._period = self._enabled_at = 0
        #: The tick from which there is a newer sample than `_reading`.
        self._due: float = 0
        self._reading = self._blank()

    def _blank(self) -> Reading:
        """What it holds until its first sample."""
        raise NotImplementedError

    def _measure(self, robot: RobotState) -> Reading:
        raise NotImplementedError

    def _read(self) -> Reading:
        game = self._game
        if game.ticks >= self._due:
            if self._period:
                age = (game.ticks - self._enabled_at) % self._period
                self._reading = self._measure(game.history[-1 - age])
                self._due = game.ticks - age + self._period
            else:
                LINK.warn(f"{self._part.name!r} was read while disabled; call its enable() first")
        return self._reading

    def enable(self, sampling_period: int) -> None:
        if sampling_period < 0:
            self._ignore("enable", "a negative period")
            return
        if not sampling_period < HISTORY_TICKS * TICK_MS:
            raise BotyardError(
                f"{type(self).__name__}.enable() takes 0 to {HISTORY_TICKS * TICK_MS - 1} ms, "
                f"not {brief(sampling_period)}"
            )
        if self._period:
            self._read()  # it keeps its last sample
        self._period_ms, self._period = int(sampling_period), math.ceil(sampling_period / TICK_MS)
        self._enabled_at = self._game.ticks
        self._due = self._enabled_at + self._period

    def disable(self) -> None:
        self.enable(0)

    def getSamplingPeriod(self) -> int:
        return self._period_ms

    @property
    def sampling_period(self) -> int:
        return self._period_ms

    @sampling_period.setter
    def sampling_period(self, period: int | None) -> None:
        self.enable(period or 0)


class LED(Device):
    _value = 0

    def set(self, value: int) -> None:
        self._value = int(value)

    def get(self) -> int:
        return self._value

    value = property(get, set)
