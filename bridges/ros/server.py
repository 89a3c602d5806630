"""Running the simulator as a ROS node."""

from collections.abc import Callable, Mapping
from contextlib import ExitStack
from typing import Any

from ...errors import BotyardError
from .cave import OpenCave
from .messages import ActionRequest, ActionResponse, InitialPoseRequest, InitialPoseResponse
from .node import call, find_master, find_simulator, open_node, refusal_parameter
from .simulator import Simulator

IDLE_S = 0.05


def serve(
    options: Mapping[str, Any], seed: int, has_window: bool, log: Callable[[str], None]
) -> None:
    """Answer requests until the node is shut down or its window is closed."""
    simulator = Simulator(OpenCave(options, seed), log)
    master = find_master()
    if find_simulator(master):
        raise BotyardError(f"a simulator already runs under {master}; stop it first")
    with ExitStack() as stack:
        display = None
        if has_window:
            from .picture import CaveDisplay

            display = CaveDisplay(simulator, log)
            stack.enter_context(display.window)
        sends, receives = (InitialPoseResponse, ActionResponse), (InitialPoseRequest, ActionRequest)
        node = stack.enter_context(open_node("wumpus_simulator", sends, receives))
        log(f"{simulator.cave.headline()} is open under {master}")
        while node.is_running and (display is None or display.window.is_open):
            for response in display.refresh() if display else ():
                node.send(response)
            if (request := node.receive(IDLE_S)) is not None:
                for response in simulator.answer(request):
                    node.send(response)
                is_join = isinstance(request, InitialPoseRequest)
                if is_join and request.agentId < 0 and simulator.refusal:
                    call(master, "setParam", refusal_parameter(request.agentId), simulator.refusal)
