"""Finding the user's ROS, which usually belongs to another Python than botyard's."""

import importlib
import json
import logging
import shlex
import shutil
import subprocess
import sys
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from typing import Any

from ...errors import BotyardError

# `rospy` and what it imports. Nothing else is borrowed: the system's SciPy, say, would be built
# for another NumPy than ours.
BORROWED = {
    *("rospy", "rosgraph", "roslib", "rospkg", "genpy", "genmsg", "catkin", "catkin_pkg"),
    *("roscpp", "rosgraph_msgs", "std_msgs"),
    *("yaml", "pyparsing", "netifaces", "defusedxml", "distro"),
}
HOW_TO_GET_IT = (
    "source your ROS 1 setup.bash, or on Debian or Ubuntu run: "
    "sudo apt install python3-rospy python3-rosmaster python3-rostopic python3-genpy"
)


class RosModuleFinder:
    """Finds ROS's modules where ROS's own Python does, once every other finder has failed."""

    def __init__(self, folders: list[str]) -> None:
        self._folders = folders

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        return PathFinder.find_spec(name, self._folders) if name in BORROWED else None


def import_rospy() -> Any:
    if not any(isinstance(finder, RosModuleFinder) for finder in sys.meta_path):
        sys.meta_path.append(RosModuleFinder(_folders_of_ros_python()))
    try:
        importlib.import_module("genpy")
        rospy = importlib.import_module("rospy")
    except ImportError as error:
        raise BotyardError(
            f"this needs ROS 1, and {error.name} cannot be imported; {HOW_TO_GET_IT}"
        ) from error
    # Noetic's own way to name the caller in a log line never returns on Python 3.11 or later.
    logger = importlib.import_module("rosgraph.roslogging").RospyLogger
    logger.findCaller = logging.Logger.findCaller
    return rospy


def _folders_of_ros_python() -> list[str]:
    """The search path of ROS's Python, which the first line of a ROS script names."""
    script = shutil.which("rostopic") or shutil.which("rosmaster")
    if script is None:
        return []
    try:
        with Path(script).open("rb") as file:
            first_line = file.readline(1000).decode()
        if not first_line.startswith("#!") or "python" not in first_line:
            return []
        ask = [*shlex.split(first_line[2:]), "-c", "import json, sys; print(json.dumps(sys.path))"]
        answer = subprocess.run(ask, capture_output=True, check=True, timeout=60)
        return [folder for folder in json.loads(answer.stdout) if folder]
    except (OSError, ValueError, subprocess.SubprocessError):
        return []
