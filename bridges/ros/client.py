"""Playing a hunter or a wumpus over the topics, in our simulator or the original."""

import time
from collections import deque
from collections.abc import Callable
from typing import Any

from ...envs.wumpus.state import Percept
from ...errors import BotyardError
from ...stages.wumpus.cave import MAX_SIDE
from .agent import Agent
from .messages import ActionRequest, ActionResponse, InitialPoseRequest, InitialPoseResponse
from .node import Node, call, find_master, find_simulator, open_node, refusal_parameter
from .simulator import name_of

TIMEOUT_S = 10.0  # for the simulator to appear, and to answer a request to join
POLL_S = 0.05


def join(agent_id: int, policy: Any, seed: int, delay_s: float, log: Callable[[str], None]) -> None:
    """Play until the player has died or left."""
    master, is_wumpus = find_master(), agent_id < 0
    agent = Agent(policy, is_wumpus, MAX_SIDE if is_wumpus else 10, seed)
    agent.warm_up()
    simulator = _wait_for(lambda: find_simulator(master))
    if simulator is None:
        raise BotyardError(f"no simulator runs under {master}; start one with `botyard ros`")
    sends, receives = (InitialPoseRequest, ActionRequest), (InitialPoseResponse, ActionResponse)
    with open_node("wumpus_player", sends, receives, is_client=True) as node:
        if not _wait_for(lambda: node.hears(simulator)):
            raise BotyardError(f"cannot connect to the simulator at {simulator}; check ROS_IP")
        if is_wumpus:
            call(master, "deleteParam", refusal_parameter(agent_id))
        node.send(InitialPoseRequest(agent_id))
        early: deque[ActionResponse] = deque(maxlen=1)
        if not is_wumpus:
            pose = _await_pose(node, agent_id, early)
            agent = Agent(policy, is_wumpus, pose.fieldSize, seed)
            agent.spawn(pose)
        log(f"{name_of(agent_id)} is waiting for its turn")
        if is_wumpus:
            early.extend(_await_first_turn(node, master, simulator, agent_id))
        actions = 0
        while node.is_running:
            message = early.pop() if early else node.receive(timeout_s=2.0)
            if message is None and call(simulator, "getPid") is None:
                raise BotyardError("the simulator has stopped")
            if not isinstance(message, ActionResponse) or message.agentId != agent_id:
                continue
            for percept, ending in ((Percept.DEAD, "died"), (Percept.EXITED, "left with gold")):
                if percept in message.responses:
                    return log(f"{name_of(agent_id)} {ending} after {actions} actions")
            if (action := agent.receive(message)) is not None:
                time.sleep(delay_s)
                node.send(ActionRequest(agent_id, action))
                actions += 1


def _wait_for(look: Callable[[], Any]) -> Any:
    deadline = time.monotonic() + TIMEOUT_S
    while not (found := look()) and time.monotonic() < deadline:
        time.sleep(POLL_S)
    return found


def _await_first_turn(
    node: Node, master: str, simulator: str, agent_id: int
) -> list[ActionResponse]:
    """Wait for the first message to a wumpus, which is the only sign that it was let in.

    The original gives no reason for a refusal, but it shows when the turns go round without it.
    """
    settled_at = time.monotonic() + TIMEOUT_S
    have_had_turns: set[int] = set()
    while node.is_running:
        message = node.receive(timeout_s=0.5)
        reason = call(master, "getParam", refusal_parameter(agent_id))
        if message is None and call(simulator, "getPid") is None:
            raise BotyardError("the simulator has stopped")
        if isinstance(message, ActionResponse) and not reason:
            if message.agentId == agent_id:
                return [message]
            if Percept.YOUR_TURN in message.responses and time.monotonic() > settled_at:
                if message.agentId in have_had_turns:
                    reason = "the turns go round without it"
                have_had_turns.add(message.agentId)
        if reason:
            raise BotyardError(f"the simulator did not let {name_of(agent_id)} in: {reason}")
    return []


def _await_pose(node: Node, agent_id: int, early: deque[ActionResponse]) -> InitialPoseResponse:
    """Wait for the hunter's pose. Its first turn may be announced sooner, and goes in `early`."""
    deadline = time.monotonic() + TIMEOUT_S
    while time.monotonic() < deadline:
        message = node.receive(POLL_S)
        if message is not None and message.agentId == agent_id:
            if isinstance(message, InitialPoseResponse):
                return message
            early.append(message)
    raise BotyardError(
        f"the simulator did not let hunter {agent_id} in: the id is in use, or no field is free; "
        "a player that was stopped keeps its id and its turn until the simulator has a new cave"
    )
