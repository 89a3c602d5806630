"""The `Robot` class."""

from __future__ import annotations

from .absent import Joystick, Keyboard, Mouse
from .device import LED, Device, Speaker, constant, getter, text, warn, whole
from .imaging import Camera, Lidar
from .link import ASK, ORDER, PROCESS, READ, STEP
from .motor import Motor, PositionSensor
from .radio import Emitter, Receiver
from .sensors import GPS, Accelerometer, DistanceSensor, Gyro, InertialUnit
from .wire import ROBOT

SENSORS = Accelerometer, Camera, DistanceSensor, GPS, Gyro, InertialUnit, Lidar, PositionSensor
CLASSES = {cls._NODE: cls for cls in (*SENSORS, Emitter, LED, Motor, Receiver, Speaker)}


def _milliseconds(time_step: int | None) -> int:
    return READ[ROBOT, "tick_ms"]() if time_step is None else whole(time_step)


class Robot:
    MODE_SIMULATION, MODE_CROSS_COMPILATION, MODE_REMOTE_CONTROL = range(3)
    EVENT_QUIT, EVENT_NO_EVENT, EVENT_MOUSE_CLICK, EVENT_MOUSE_MOVE, EVENT_KEYBOARD = -1, 0, 1, 2, 4
    EVENT_JOYSTICK_BUTTON, EVENT_JOYSTICK_AXIS, EVENT_JOYSTICK_POV = 8, 16, 32
    _tag = ROBOT

    def __init__(self) -> None:
        if PROCESS.robot is not None:
            warn("a controller may make only one Robot; as in Webots, this one has no devices")
            return
        PROCESS.robot = Robot.created = self  # type: ignore[attr-defined]
        self.devices = {
            ASK[tag, "name"](): CLASSES[ASK[tag, "node"]()](tag)
            for tag in range(1, ASK[ROBOT, "device_count"]() + 1)
        }
        self.keyboard, self.mouse, self.joystick = Keyboard(0), Mouse(0), Joystick(0)
        ORDER[ROBOT, "start"]()

    def step(self, time_step: int | None = None) -> int:
        """Play whole ticks until `time_step` ms have passed. Return -1 once the game is over."""
        status, PROCESS.ahead_s = STEP[ROBOT, "step"](_milliseconds(time_step))
        return int(status)

    def stepBegin(self, time_step: int | None = None) -> int:
        """Start a step. Sensors keep their readings until `stepEnd`."""
        return ASK[ROBOT, "begin_step"](_milliseconds(time_step))

    def stepEnd(self) -> int:
        status, PROCESS.ahead_s = STEP[ROBOT, "end_step"]()
        return int(status)

    def getDevice(self, name: str) -> Device | None:
        if name not in self.devices:
            ASK[ROBOT, "find"](str(name), "")  # which lists the names that there are
        return self.devices.get(name)

    getAccelerometer = getCamera = getDistanceSensor = getEmitter = getGPS = getGyro = getDevice
    getInertialUnit = getLED = getLidar = getMotor = getPositionSensor = getReceiver = getDevice
    getAltimeter = getBrake = getCompass = getConnector = getDisplay = getLightSensor = getDevice
    getPen = getRadar = getRangeFinder = getSkin = getSpeaker = getTouchSensor = getDevice

    def getDeviceByIndex(self, index: int) -> Device:
        if not 0 <= whole(index) < len(self.devices):
            raise IndexError(f"the robot's devices are 0 to {len(self.devices) - 1}, not {index}")
        return list(self.devices.values())[index]

    def getKeyboard(self) -> Keyboard:
        return self.keyboard

    def getMouse(self) -> Mouse:
        return self.mouse

    def getJoystick(self) -> Joystick:
        return self.joystick

    def waitForUserInputEvent(self, event_type: int, timeout: int) -> int:
        return Robot.EVENT_NO_EVENT

    def setCustomData(self, data: str) -> None:
        ORDER[ROBOT, "set_custom_data"](text(data))

    def setMode(self, mode: int, arg: str) -> None:
        ORDER[ROBOT, "set_mode"](whole(mode))

    def getUrdf(self, prefix: str = "") -> str:
        return ASK[ROBOT, "urdf"](text(prefix))

    def wwiSendText(self, text: str) -> None:
        """There is no robot window to hear it."""
        str.encode(text)

    def batterySensorEnable(self, sampling_period: int) -> None:
        ORDER[ROBOT, "enable_battery"](whole(sampling_period))

    def batterySensorDisable(self) -> None:
        ORDER[ROBOT, "enable_battery"](0)

    batterySensorGetSamplingPeriod = getter("battery_period_ms")
    batterySensorGetValue, wwiReceiveText = getter("battery"), constant(None)
    getTime, getBasicTimeStep = getter("time"), getter("tick_ms", float)
    getName, getModel, getCustomData = getter("name"), getter("model"), getter("custom_data")
    getProjectPath, getWorldPath = getter("project_path"), getter("world_path")
    getNumberOfDevices, getMode = getter("device_count"), constant(MODE_SIMULATION)
    getSupervisor, getSynchronization = constant(False), constant(True)

    time, basic_time_step, name, model = map(
        property, (getTime, getBasicTimeStep, getName, getModel)
    )
    custom_data = property(getCustomData, setCustomData)
    battery_sensor_sampling_period = property(batterySensorGetSamplingPeriod, batterySensorEnable)
    project_path, world_path = property(getProjectPath), property(getWorldPath)
    number_of_devices, mode = property(getNumberOfDevices), property(getMode)
    supervisor, synchronization = property(getSupervisor), property(getSynchronization)


class Supervisor(Robot):
    """An Erebus robot is no supervisor, so this is a `Robot` that finds no nodes."""

    def getSelf(self, *_: object) -> None:
        warn("an Erebus robot is not a supervisor, so it cannot reach the world's nodes")

    getRoot = getFromDef = getFromId = getFromDevice = getSelected = getSelf
