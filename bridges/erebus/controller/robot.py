"""The `Robot` class."""

import math
import sys
from pathlib import Path

from ....envs.maze.state import TICK_MS
from ....errors import BotyardError, brief
from .absent import Keyboard
from .device import LINK, Device, WebotsObject


class Robot(WebotsObject):
    """It keeps nothing of its own, so a subclass may use any attribute names."""

    MODE_SIMULATION, MODE_CROSS_COMPILATION, MODE_REMOTE_CONTROL = range(3)

    def __init__(self) -> None:
        LINK.game.advance(0)  # it fails here if there is no game

    def step(self, time_step: int = TICK_MS) -> int:
        """Play whole ticks until `time_step` ms have passed. Return -1 once the game is over."""
        if time_step is None:
            time_step = TICK_MS
        if not 0 <= time_step < math.inf:
            raise BotyardError(f"Robot.step() takes milliseconds, not {brief(time_step)}")
        game = LINK.game
        game.advance(math.ceil(time_step / TICK_MS))
        game.on_step()
        return -1 if game.over else 0

    def getTime(self) -> float:
        return LINK.game.history[-1].time

    def getBasicTimeStep(self) -> float:
        return float(TICK_MS)

    def getDevice(self, name: str) -> Device | None:
        if name not in LINK.devices:
            LINK.warn(f"the robot has no device {brief(name)}; it has {', '.join(LINK.devices)}")
        return LINK.devices.get(name)

    getAccelerometer = getCamera = getDistanceSensor = getEmitter = getGPS = getGyro = getDevice
    getInertialUnit = getLED = getLidar = getMotor = getPositionSensor = getReceiver = getDevice
    getAltimeter = getBrake = getCompass = getConnector = getDisplay = getLightSensor = getDevice
    getPen = getRadar = getRangeFinder = getSkin = getSpeaker = getTouchSensor = getDevice

    def getNumberOfDevices(self) -> int:
        return len(LINK.devices)

    def getDeviceByIndex(self, index: int) -> Device | None:
        return list(LINK.devices.values())[index] if 0 <= index < len(LINK.devices) else None

    def getDevices(self) -> dict[str, Device]:
        return LINK.devices

    def getKeyboard(self) -> Keyboard:
        return KEYBOARD

    def getName(self) -> str:
        return "Erebus_Bot"

    def getModel(self) -> str:
        return "GCtronic e-puck"

    def getCustomData(self) -> str:
        return LINK.custom_data

    def setCustomData(self, data: str) -> None:
        LINK.custom_data = str(data)

    def getProjectPath(self) -> str:
        return str(Path(sys.argv[0]).parent)

    def getMode(self) -> int:
        return self.MODE_SIMULATION

    def getSupervisor(self) -> bool:
        return False

    def getSynchronization(self) -> bool:
        return True


KEYBOARD = Keyboard()
