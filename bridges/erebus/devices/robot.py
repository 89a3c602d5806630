"""The robot as a whole: its devices, its steps, and what it says of itself."""

import html
import math
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ....envs.core.records import Array
from ....envs.maze.state import TICK_MS, TICK_S
from ....errors import brief
from ..game import Game
from .device import LED, Chassis, Device, Sensor, Speaker
from .imaging import Camera, Lidar
from .motor import Motor, PositionSensor
from .radio import Emitter, Receiver
from .sensors import GPS, Accelerometer, DistanceSensor, Gyro, InertialUnit

SENSORS = Accelerometer, Camera, DistanceSensor, GPS, Gyro, InertialUnit, Lidar, PositionSensor
#: By the kind of part that each stands for.
CLASSES: dict[str, type[Device]] = {
    cls.__name__: cls for cls in (*SENSORS, Emitter, LED, Motor, Receiver, Speaker)
}


class Observer:
    """Follows a game as it is played. An observer's time is not the controller's.

    A job's observers are pickled into its game's process. That may be killed at any moment, so an
    observer writes what it must keep as it goes.
    """

    #: Whether the controller should hand over what it gives to `cv2.imshow`.
    shows_windows = False

    def on_start(self, robot: "Robot", folder: Path) -> None:
        """The game is loaded, and the controller is about to start.

        Args:
            robot: Has the `game`, with its poses and its match, and the sensors' `readings()`.
            folder: The files left here come back with the result.
        """

    def on_step(self) -> None:
        """The game has begun, or has played one of the controller's steps, or has been given up."""

    def on_window(self, title: str, picture: Array) -> None:
        """The controller has shown a picture, as OpenCV holds it."""

    def on_pause(self) -> None:
        """The game waits for a person, as after `robot.pause()`."""

    def on_resume(self) -> None:
        """`robot.resume()` has been called."""

    def on_end(self) -> None:
        """The controller has ended, or is about to be stopped. A hung one gets no such call."""


class Robot(Chassis):
    name, model, tick_ms = "Erebus_Bot", "GCtronic e-puck", TICK_MS

    def __init__(self, game: Game, project_path: str = "", world_path: str = "") -> None:
        super().__init__(game)
        self.project_path, self.world_path = project_path, world_path
        self.devices = [CLASSES[part.kind](self, part) for part in game.design.parts]
        self.tags = {device.name: tag for tag, device in enumerate(self.devices, 1)}
        #: What each tag stands for. The robot's own is 0.
        self.by_tag: list[object] = [self, *self.devices]
        self.observers: list[Observer] = []
        self.device_count, self.custom_data, self.battery_period_ms = len(self.devices), "", 0
        #: How the controller's script failed, if it did.
        self.crashed = ""
        self.on_stop: Callable[[], object] = sys.exit
        self._battery_due = math.inf

    def start(self) -> None:
        """The controller has made its `Robot`, and its time counts from here."""
        self.game.clock.start()

    def step(self, duration_ms: int) -> tuple[float, float]:
        """Return -1 if the game is over or else 0, and how far its real time is ahead of ours."""
        self._advance(duration_ms)
        return self._finish_step()

    def begin_step(self, duration_ms: int) -> int:
        self._advance(duration_ms)
        self.game.clock.resume()
        return -self.game.over

    def end_step(self) -> tuple[float, float]:
        self.game.clock.charge(0.0)
        return self._finish_step()

    def _advance(self, duration_ms: int) -> None:
        if duration_ms < 0:
            self.warn("Robot.step() was given a negative time, and does nothing")
        ticks = max(-(-duration_ms // TICK_MS), 0)
        self.game.clock.charge(ticks * TICK_S)
        self.game.advance(ticks)

    def _finish_step(self) -> tuple[float, float]:
        self.steps += 1
        self.ticks = self.game.ticks
        for observer in self.observers:
            observer.on_step()
        return -self.game.over, self.game.clock.resume()

    def time(self) -> float:
        return self.ticks * TICK_MS / 1000

    def find(self, name: str, node: str) -> int:
        """Return the tag of the device with this name, and of this type if one is given, or 0."""
        tag = self.tags.get(name, 0)
        if not tag:
            self.warn(f"the robot has no device {brief(name)}; it has {', '.join(self.tags)}")
        elif node not in ("", found := self.devices[tag - 1].node):
            self.warn(f"the device {brief(name)} is of type {found}, not {node}")
            return 0
        return tag

    def readings(self) -> dict[str, Any]:
        """What each enabled sensor holds, by name. Asking changes nothing for the controller."""
        return {
            device.name: device.read()
            for device in self.devices
            if isinstance(device, Sensor) and device.period_ms
        }

    def crash(self, cause: str) -> None:
        self.crashed = cause

    def pause(self) -> None:
        """Until its next step, the controller is neither timed out nor charged for its time."""
        self.game.clock.excuse()
        for observer in self.observers:
            observer.on_pause()

    def resume(self) -> None:
        """The timeout runs again."""
        for observer in self.observers:
            observer.on_resume()

    def stop(self) -> None:
        """End the game's process, with the score so far."""
        self.on_stop()

    def shows_windows(self) -> bool:
        return any(observer.shows_windows for observer in self.observers)

    def show_window(self, title: str, dtype: str, shape: Sequence[float], pixels: bytes) -> None:
        picture = np.frombuffer(pixels, dtype).reshape([int(size) for size in shape])
        for observer in self.observers:
            observer.on_window(title, picture)

    def set_custom_data(self, data: str) -> None:
        self.custom_data = data

    def set_mode(self, mode: int) -> None:
        if mode:
            self.warn("Robot.setMode() does nothing: there is no real robot to control")

    def enable_battery(self, period_ms: int) -> None:
        self.battery_period_ms = max(period_ms, 0)
        self._battery_due = self.ticks + period_ms / TICK_MS if period_ms > 0 else math.inf

    def battery(self) -> float:
        """Webots gives -1 for a robot with no battery of its own. Erebus 27's is the referee's."""
        return -1.0 if self.ticks >= self._battery_due else math.nan

    def urdf(self, prefix: str) -> str:
        """Describe the robot as a base with each device fixed to it."""
        base = html.escape(f"{prefix}base_link")
        lines = [f'<?xml version="1.0"?>\n<robot name="{self.name}">\n  <link name="{base}"/>']
        for part in self.game.design.parts:
            name, place = html.escape(prefix + part.name), " ".join(f"{x:g}" for x in part.place)
            lines.append(
                f'  <link name="{name}"/>\n  <joint name="{name} joint" type="fixed">'
                f'<parent link="{base}"/><child link="{name}"/><origin xyz="{place}"/></joint>'
            )
        return "\n".join([*lines, "</robot>\n"])
