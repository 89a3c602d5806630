"""Robots as plain data: the default one, and those of Erebus's robot customiser.

A robot's x is to the right, its y up and its -z ahead. A device looks along its own x, with z up.
"""

import dataclasses
import math
import warnings
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ...envs.maze.sensors import rig
from ...envs.maze.state import RADIUS_M, WHEEL_RADIUS_M, WHEEL_SPACING_M
from ...errors import BotyardError, brief, unknown
from ...stages.files import parse_json, read_text
from ...stages.kind import StageWarning
from ...stages.maze.maze import WALL_HEIGHT_M
from ...stages.maze.solids import Array, rotation

Vector = tuple[float, float, float]
BUDGET = 3000
PIXEL_COSTS = {32: 0, 40: 0, 64: 100, 128: 200, 256: 300}
UNIT_M = 1e-4
RAISED_M = 0.0185
#: A wheel is off the floor, or the wheels are off the centre, if they are by more than this.
SLACK_M = 0.002
#: Sensors collide as spheres of these radii. The colour sensor does not collide.
CAMERA_RADIUS_M, SENSOR_RADIUS_M = 0.007, 0.003
SOLID_SENSORS = (
    "Camera",
    "DistanceSensor",
    "Lidar",
    "GPS",
    "Gyro",
    "InertialUnit",
    "Accelerometer",
)


@dataclass(frozen=True)
class Part:
    #: The name of its class in Webots.
    kind: str
    name: str
    place: Vector = (0.0, 0.0, 0.0)
    #: Its own x, y and z, as columns, in the robot's axes.
    axes: Array = field(default_factory=lambda: np.eye(3))
    #: For a motor or an encoder, its index among the wheels.
    wheel: int = 0
    width: int = 64
    height: int = 40
    fov: float = rig.FIELD_OF_VIEW
    has_lamp: bool = False
    #: How far above the floor its lamp is, if not at the sensor itself.
    lamp_height: float | None = None


class Axle(NamedTuple):
    x: float
    #: 1 if a positive speed drives the robot ahead, -1 if back, and 0 if it is off the floor.
    sense: float
    z: float = 0.0


@dataclass(frozen=True)
class Design:
    parts: tuple[Part, ...]
    axles: tuple[Axle, ...]

    def bumps(self) -> list[tuple[float, float, float]]:
        """The x, z and radius of each part that sticks out of the body, below the walls' top."""
        bumps = []
        for part in self.parts:
            x, y, z = part.place
            radius = CAMERA_RADIUS_M if part.kind == "Camera" else SENSOR_RADIUS_M
            is_solid = part.kind in SOLID_SENSORS and not part.has_lamp
            if is_solid and math.hypot(x, z) + radius > RADIUS_M and y < WALL_HEIGHT_M + radius:
                bumps.append((x, z, radius))
        return bumps


class Kind(NamedTuple):
    device: str
    most: int
    cost: int
    #: The fixed turn of the device inside its mount.
    inner: Array


_UPRIGHT = rotation((1, -1, -1), 2.09)
KINDS = {
    "Wheel": Kind("Motor", 4, 300, rotation((1, 1, 1), 2.09)),
    "Distance Sensor": Kind("DistanceSensor", 8, 50, rotation((1, 0, 0), 1.568)),
    "Camera": Kind("Camera", 3, 500, np.eye(3)),
    "Colour sensor": Kind("Camera", 1, 100, rotation((1, 0, 0), 3.14)),
    "Lidar": Kind("Lidar", 1, 500, rotation((0, 0, 1), math.pi)),
    "GPS": Kind("GPS", 1, 250, _UPRIGHT),
    "Gyro": Kind("Gyro", 1, 100, _UPRIGHT),
    "InertialUnit": Kind("InertialUnit", 1, 100, _UPRIGHT),
    "Accelerometer": Kind("Accelerometer", 1, 100, _UPRIGHT),
}
COLOUR_SENSOR: dict[str, Any] = {"width": 1, "height": 1, "fov": math.pi / 4, "has_lamp": True}
RADIO = (Part("Emitter", "emitter"), Part("Receiver", "receiver"))


def default_robot() -> Design:
    sensors = [
        _level("DistanceSensor", f"ps{index}", place, rig.SENSOR_HEIGHT_M, direction)
        for index, (place, direction) in enumerate(zip(rig.SENSOR_PLACES, rig.SENSOR_DIRECTIONS))
    ]
    cameras = [
        _level("Camera", f"camera_{side}", place, rig.CAMERA_HEIGHT_M, direction)
        for side, place, direction in zip(
            ("left", "centre", "right"), rig.CAMERA_PLACES, rig.CAMERA_DIRECTIONS
        )
    ]
    below = (0.0, rig.CAMERA_HEIGHT_M, -rig.COLOUR_SENSOR_AHEAD_M)
    down = rotation((0, 0, 1), -math.pi / 2)
    parts = (
        *_wheel_parts("wheel1", 0),
        *_wheel_parts("wheel2", 1),
        *sensors,
        *cameras,
        Part(
            "Camera", "colour_sensor", below, down, lamp_height=rig.LAMP_HEIGHT_M, **COLOUR_SENSOR
        ),
        *(Part(kind, kind.lower()) for kind in ("GPS", "Gyro", "Accelerometer", "Speaker")),
        *RADIO,
        *(Part("LED", f"led{index}") for index in range(10)),
    )
    return Design(parts, (Axle(-WHEEL_SPACING_M / 2, 1), Axle(WHEEL_SPACING_M / 2, 1)))


def _level(kind: str, name: str, place: Array, height: float, direction: Array) -> Part:
    """From the rig's (ahead, left)."""
    (ahead, left), (cos, sin) = place.tolist(), direction.tolist()
    axes = np.array([(-sin, 0, -cos), (-cos, 0, sin), (0, 1, 0)], float).T.copy()
    return Part(kind, name, (-left, height, -ahead), axes)


def _wheel_parts(name: str, index: int) -> tuple[Part, Part]:
    motor = Part("Motor", f"{name} motor", wheel=index)
    return motor, Part("PositionSensor", f"{name} sensor", wheel=index)


def read_robot(path: Path, rules: int | None = None) -> Design:
    components = parse_json(read_text(path), str(path))
    if not isinstance(components, dict):
        raise BotyardError(
            f"{path}: a robot is a JSON object of components, not {brief(components)}"
        )
    builder = DesignBuilder(str(path), rules)
    for key, component in components.items():
        try:
            builder.add(key, component)
        except BotyardError as error:
            raise BotyardError(f"{path}: component {brief(key)}: {error}") from None
    return builder.design()


class DesignBuilder:
    def __init__(self, source: str, rules: int | None) -> None:
        self.source, self.rules, self.cost = source, rules, 0
        self.counts = dict.fromkeys(KINDS, 0)
        self.parts = [*RADIO, Part("LED", "led8"), Part("LED", "led9")]
        self.wheels: list[Part] = []

    def add(self, key: str, component: object) -> None:
        if not isinstance(component, dict):
            raise BotyardError(f"it must be a JSON object, not {brief(component)}")
        name = _text(component, "name")
        if cause := self._cause_to_skip(name, component):
            note = f"{self.source}: component {brief(key)} is left out, as in Erebus: {cause}"
            warnings.warn(note, StageWarning, stacklevel=2)
            return
        part = self._part(name, component)
        if self.cost > BUDGET:
            raise BotyardError(f"it brings the cost to {self.cost}, over the budget of {BUDGET}")
        for each in _wheel_parts(part.name, len(self.wheels)) if name == "Wheel" else [part]:
            if any(other.name == each.name for other in self.parts):
                raise BotyardError(f"another device is named {brief(each.name)} too")
            self.parts.append(each)
        if name == "Wheel":
            self.wheels.append(part)

    def _cause_to_skip(self, name: str, component: dict[str, Any]) -> str:
        """Count a component, and say why Erebus builds the robot without it, if it does."""
        if name not in KINDS:
            return str(unknown("name", name, KINDS))
        self.counts[name] += 1
        if self.counts[name] > KINDS[name].most:
            return f"a robot may have at most {KINDS[name].most} of {name}"
        size = self._resolution(name, component)
        if not PIXEL_COSTS.keys() >= set(size):
            return f"a camera's sides must be {', '.join(map(str, PIXEL_COSTS))}, not {size}"
        return ""

    def _resolution(self, name: str, component: dict[str, Any]) -> list[int]:
        """A camera's width and height, if it chooses them. Erebus 23 ignored the choice."""
        if self.rules == 23 or name != "Camera" or "custom" not in component:
            return []
        if not isinstance(custom := component["custom"], list) or len(custom) != 2:
            raise BotyardError(f"custom must be [width, height], not {brief(custom)}")
        return [int(_number({"custom": pixels}, "custom")) for pixels in custom]

    def _part(self, name: str, component: dict[str, Any]) -> Part:
        kind, label = KINDS[name], _text(component, "customName")
        self.cost += kind.cost
        x, y, z, *axis, angle = (
            _number(component, key) for key in ("x", "y", "z", "rx", "rz", "ry", "a")
        )
        reach = 260 if name == "Wheel" else 370
        x, y, z = (np.clip((x, y, z), (-370, -100, -reach), (370, 370, reach)) * UNIT_M).tolist()
        optics = COLOUR_SENSOR if name == "Colour sensor" else {}
        if self.rules == 23 and name in ("Lidar", "Accelerometer"):
            label = name.lower()  # that release ignored their names
        elif size := self._resolution(name, component):
            optics = dict(zip(("width", "height"), size))
            self.cost += sum(PIXEL_COSTS[pixels] for pixels in optics.values())
        axes = rotation(axis, angle) @ kind.inner
        return Part(kind.device, label, (x, y + RAISED_M, z), axes, **optics)

    def design(self) -> Design:
        lowest = min((wheel.place[1] for wheel in self.wheels), default=math.inf)
        lift = max(WHEEL_RADIUS_M - lowest, 0.0)  # low wheels raise the whole body
        if self.wheels and all(abs(wheel.axes[0, 0]) < 0.1 for wheel in self.wheels):
            raise BotyardError(
                f"{self.source}: no wheel can drive, as no axle lies across the robot; robots "
                "saved for Erebus 22 or earlier use other axes, so save it again"
            )
        axles = [self._axle(wheel, lift) for wheel in self.wheels]
        standing = [axle.z for axle in axles if axle.sense]
        if standing and abs(offset := sum(standing) / len(standing)) > SLACK_M:
            raise BotyardError(
                f"{self.source}: we cannot model wheels whose middle is at "
                f"z={offset / UNIT_M:.0f}; it must be within {SLACK_M / UNIT_M:.0f} of 0"
            )
        parts = (
            dataclasses.replace(part, place=(part.place[0], part.place[1] + lift, part.place[2]))
            for part in self.parts
        )
        return Design(tuple(parts), tuple(axles))

    def _axle(self, wheel: Part, lift: float) -> Axle:
        (x, y, z), sense = wheel.place, float(wheel.axes[0, 0])
        if y + lift > WHEEL_RADIUS_M + SLACK_M:
            return Axle(x, 0, z)
        if abs(sense) < 0.999:  # files round their angles
            raise BotyardError(
                f"{self.source}: we cannot model the wheel {brief(wheel.name)}, whose axle is "
                f"{math.degrees(math.acos(abs(sense))):.0f}° from lying across the robot"
            )
        return Axle(x, math.copysign(1, sense), z)


def _field(component: dict[str, Any], key: str) -> Any:
    if key not in component:
        raise BotyardError(f"{key} is missing")
    return component[key]


def _text(component: dict[str, Any], key: str) -> str:
    if not isinstance(text := _field(component, key), str) or not text:
        raise BotyardError(f"{key} must be some text, not {brief(text)}")
    return text


def _number(component: dict[str, Any], key: str) -> float:
    """The customiser saves what is typed into its boxes as text."""
    value = _field(component, key)
    try:
        if not isinstance(value, bool) and abs(number := float(value)) < 1e9:
            return number
    except (TypeError, ValueError, OverflowError):
        pass
    raise BotyardError(f"{key} must be a number, not {brief(value)}")
