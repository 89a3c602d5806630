"""The simulator's four topics, and their messages as plain data with the original's field names."""

from pathlib import Path
from typing import NamedTuple

#: On `PYTHONPATH`, this gives any ROS program the package `wumpus_simulator.msg`.
PACKAGE_FOLDER = Path(__file__).parent / "share"


class InitialPoseRequest(NamedTuple):
    agentId: int


class InitialPoseResponse(NamedTuple):
    agentId: int
    x: int
    y: int
    fieldSize: int
    hasArrow: bool
    heading: int


class ActionRequest(NamedTuple):
    agentId: int
    action: int


class ActionResponse(NamedTuple):
    agentId: int
    x: int
    y: int
    heading: int
    responses: tuple[int, ...]


Request = InitialPoseRequest | ActionRequest
Response = InitialPoseResponse | ActionResponse

TOPICS: dict[type, str] = {
    InitialPoseRequest: "/wumpus_simulator/SpawnAgentRequest",
    InitialPoseResponse: "/wumpus_simulator/SpawnAgentResponse",
    ActionRequest: "/wumpus_simulator/ActionRequest",
    ActionResponse: "/wumpus_simulator/ActionResponse",
}
