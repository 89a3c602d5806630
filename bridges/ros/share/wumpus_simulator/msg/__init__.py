"""The simulator's messages, built from the files beside this one in place of a catkin build.

ROS's own Python imports this too, so it uses nothing of botyard and no recent syntax.
"""

from pathlib import Path
from typing import Any

from genpy.dynamic import generate_dynamic  # type: ignore[import-not-found]


def _build(name: str) -> Any:
    kind = "wumpus_simulator/" + name
    return generate_dynamic(kind, Path(__file__).with_name(name + ".msg").read_text())[kind]


InitialPoseRequest = _build("InitialPoseRequest")
InitialPoseResponse = _build("InitialPoseResponse")
ActionRequest = _build("ActionRequest")
ActionResponse = _build("ActionResponse")
