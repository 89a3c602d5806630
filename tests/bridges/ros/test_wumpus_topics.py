"""The node and its client under a real master, beside ROS's own tools."""

import ast
import os
import signal
import sys
from contextlib import ExitStack
from types import SimpleNamespace

import psutil
import pytest
from programs import Process, command, refusal, require, reserved_port, until

from botyard import BotyardError
from botyard.bridges.ros import client, install
from botyard.bridges.ros.messages import PACKAGE_FOLDER, ActionResponse
from botyard.bridges.ros.node import call
from botyard.cli import main
from botyard.stages import parse_cave
from botyard.stages.wumpus.wwf import dump_wwf

CHECKSUMS = {
    "InitialPoseRequest": "a52da0752ca7be2ed6f6f834a9ed8243",
    "InitialPoseResponse": "8a2f7fd6b31e6f7aa0f31a72f1293504",
    "ActionRequest": "bb85b0143d8c3688fac8875bf884b3a9",
    "ActionResponse": "b8dd719c57bc43b704c71fbd127754d2",
}


class Ros:
    """A master of the test's own, and the processes under it."""

    def __init__(self, stack, folder):
        self._stack, self.folder = stack, folder
        with reserved_port() as port:
            self.uri = f"http://127.0.0.1:{port}"
        outer = {name: value for name, value in os.environ.items() if not name.startswith("ROS_")}
        # Our commands get no more than a user would give them.
        self.env = outer | {"ROS_MASTER_URI": self.uri, "ROS_HOME": str(folder)}
        self.tool("rosmaster", "--core", "-p", port)
        until(lambda: call(self.uri, "getPid"), "the master")

    def tool(self, name, *arguments):
        path = os.pathsep.join(filter(None, [str(PACKAGE_FOLDER), os.getenv("PYTHONPATH")]))
        env = self.env | {"ROS_IP": "127.0.0.1", "PYTHONPATH": path}
        return self._stack.enter_context(Process(require(name), *arguments, env=env))

    def botyard(self, *arguments):
        return self._stack.enter_context(command("ros", *arguments, env=self.env))

    def simulator(self, drawing, *arguments):
        (self.folder / "cave.wwf").write_text(dump_wwf(parse_cave(drawing)))
        node = self.botyard(self.folder / "cave.wwf", "--seed", 0, *arguments)
        node.expect("is open")
        return node

    def echo(self, topic):
        topic = f"/wumpus_simulator/{topic}"
        listener = self.tool("rostopic", "echo", topic)
        node = call(self.uri, "lookupNode", "/wumpus_simulator")
        until(lambda: any(link[4] == topic for link in call(node, "getBusInfo")), topic)
        return listener

    def pub(self, topic, kind, text):
        self.tool("rostopic", "pub", f"/wumpus_simulator/{topic}", f"wumpus_simulator/{kind}", text)

    def nodes(self):
        return {node for side in call(self.uri, "getSystemState") for _, on in side for node in on}


@pytest.fixture
def ros(tmp_path):
    require("rostopic")
    with ExitStack() as stack:
        yield Ros(stack, tmp_path)


def heard(listener):
    """The next message that `rostopic echo` prints."""
    pairs = (line.split(": ") for line in iter(listener.next_line, "---"))
    return {name: ast.literal_eval(value) for name, value in pairs}


def test_the_checksums_are_the_originals():
    require("rostopic")
    code = f"""from botyard.bridges.ros import install; install.import_rospy()
from botyard.bridges.ros.share.wumpus_simulator import msg
print({{name: getattr(msg, name)._md5sum for name in {list(CHECKSUMS)}}})"""
    with Process(sys.executable, "-c", code) as process:
        assert ast.literal_eval(process.next_line()) == CHECKSUMS


def test_the_commands_of_the_originals_manual_get_its_replies(ros):
    rows = [["."] * 10 for _ in range(10)]
    rows[8][1], rows[0][0] = "^", "G"
    node = ros.simulator("\n".join(map(" ".join, rows)), "--window")
    poses, answers = ros.echo("SpawnAgentResponse"), ros.echo("ActionResponse")

    ros.pub("SpawnAgentRequest", "InitialPoseRequest", "agentId: 1")
    at_start = {"agentId": 1, "x": 8, "y": 1, "heading": 0}
    assert heard(poses) == at_start | {"fieldSize": 10, "hasArrow": True}
    assert heard(answers) == at_start | {"responses": [12]}
    ros.pub("ActionRequest", "ActionRequest", "agentId: 1\naction: 0")
    assert heard(answers) == at_start | {"x": 7, "responses": []}
    assert heard(answers) == at_start | {"x": 7, "responses": [12]}

    sockets = psutil.Process(node.popen.pid).net_connections("inet")
    assert {each.laddr.ip for each in sockets if each.status == "LISTEN"} == {"127.0.0.1"}
    node.popen.send_signal(signal.SIGTERM)
    assert node.finish() == 143
    assert "/wumpus_simulator" not in ros.nodes()


def test_a_wumpus_that_is_turned_away_is_told_why(ros):
    ros.simulator("> .\n. G")
    wumpus = ros.botyard("join", "--id", -1, "--policy", "idle")
    assert wumpus.finish() == 2
    assert wumpus.lines[-1] == "botyard: the simulator did not let wumpus -1 in: no wumpus is free"


def test_a_wumpus_sees_the_turns_go_round_without_it_where_no_reason_is_given(monkeypatch):
    monkeypatch.setattr(client, "TIMEOUT_S", -1)
    monkeypatch.setattr(client, "call", lambda *_: None)

    def wait_through(*movers):
        turns = iter(ActionResponse(mover, 0, 0, 0, (12,)) for mover in movers)
        node = SimpleNamespace(is_running=True, receive=lambda timeout_s: next(turns))
        return client._await_first_turn(node, "", "", -1)

    assert wait_through(1, 2, -1)[0].agentId == -1
    with pytest.raises(BotyardError, match="the turns go round without it"):
        wait_through(1, 2, 1)


def test_two_hunters_and_a_wumpus_finish_a_game_joining_late_and_dying_on_the_way(ros):
    node = ros.simulator("""
        > . . W .
        . . . . .
        . . . . .
        . . . G .
        . ^ . . .
    """)
    answers = ros.echo("ActionResponse")
    ros.pub("SpawnAgentRequest", "InitialPoseRequest", "agentId: 1")
    assert heard(answers)["responses"] == [12]
    ros.pub("ActionRequest", "ActionRequest", "{agentId: 1, action: 0}")
    assert [heard(answers)["y"] for _ in range(2)] == [1, 1]

    # While the first hunter thinks, a wumpus that only ever steps left joins, and then NanoBot.
    (ros.folder / "lurker.py").write_text("def west(obs):\n    return 1\n")
    ros.env["PYTHONPATH"] = os.pathsep.join([str(ros.folder), os.getenv("PYTHONPATH", "")])
    wumpus = ros.botyard("join", "--id", -1, "--policy", "lurker:west", "--delay", 0)
    node.expect("wumpus -1 joined")
    nanobot = ros.botyard("join", "--id", 2, "--seed", 0, "--delay", 0)
    node.expect("hunter 2 joined")
    ros.pub("ActionRequest", "ActionRequest", "{agentId: 1, action: 0}")
    assert [tuple(heard(answers).values()) for _ in range(5)] == [
        (1, 0, 2, 3, [7]),
        (-1, 0, 3, 0, [12]),
        (1, 0, 0, 0, [9]),
        (-1, 0, 2, 2, [11]),
        (2, 4, 1, 0, [12]),
    ]
    assert nanobot.finish() == 0
    assert "hunter 2 left with gold" in nanobot.lines[-1]
    node.expect("hunter 2 left with gold")

    node.popen.send_signal(signal.SIGINT)
    assert (node.finish(), wumpus.finish()) == (130, 2)
    assert wumpus.lines[-1] == "botyard: the simulator has stopped"
    assert not any("Traceback" in line for line in node.lines + wumpus.lines)


@pytest.fixture
def own_process(monkeypatch):
    """For commands that stop before they start a node, which a process can do only once."""
    monkeypatch.setattr(sys, "meta_path", list(sys.meta_path))
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setenv("ROS_IP", "127.0.0.1")
    with reserved_port() as port:
        monkeypatch.setenv("ROS_MASTER_URI", f"http://127.0.0.1:{port}")
        yield port


@pytest.mark.parametrize("verb", ["serve", "join"])
def test_without_ros_the_packages_are_named(verb, own_process, monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "genpy", None)
    assert "apt install python3-rospy" in refusal(capsys, "ros", verb)


@pytest.mark.parametrize("verb", ["serve", "join"])
def test_without_a_master_its_command_is_named(verb, own_process, capsys):
    require("rostopic")
    assert f"`rosmaster --core -p {own_process}`" in refusal(capsys, "ros", verb)


@pytest.mark.parametrize("uri", ["localhost", "http://127.0.0.1", "http://[:1", "http://a:99999"])
def test_a_bad_master_address_is_refused(uri, own_process, monkeypatch, capsys):
    require("rostopic")
    monkeypatch.setenv("ROS_MASTER_URI", uri)
    assert "ROS_MASTER_URI must look like" in refusal(capsys, "ros")


def test_a_missing_simulator_or_display_and_a_second_simulator_are_reported(
    ros, own_process, monkeypatch, capsys
):
    monkeypatch.setenv("ROS_MASTER_URI", ros.uri)
    monkeypatch.setattr("botyard.bridges.ros.client.TIMEOUT_S", 0.1)
    assert "start one with `botyard ros`" in refusal(capsys, "ros", "join")
    with monkeypatch.context() as patch:
        patch.setattr("pygame.display.get_driver", lambda: "offscreen")
        patch.setenv("SDL_VIDEODRIVER", "dummy")
        assert "no display" in refusal(capsys, "ros", "--window")
    ros.botyard().expect("is open")
    assert "already runs" in refusal(capsys, "ros")


@pytest.mark.parametrize(
    ("arguments", "error"),
    [
        ("join --id 0", "--id must be above 0"),
        ("join --id 2147483648", "to 2147483647"),
        ("join --delay nan", "--delay must be a number"),
        ("missing.wwf", "no such file"),
        ("duel --set stage=textbook", "two caves"),
    ],
)
def test_bad_arguments_are_refused(arguments, error, own_process, capsys):
    assert error in refusal(capsys, "ros", *arguments.split())


def test_path_prints_the_folder_of_the_messages(own_process, capsys):
    with pytest.raises(SystemExit):
        main(["ros", "path"])
    assert capsys.readouterr().out == f"{PACKAGE_FOLDER}\n"


def test_only_ros_is_borrowed_from_its_python(tmp_path):
    for name in ("rospy", "scipy"):
        (tmp_path / f"{name}.py").touch()
    finder = install.RosModuleFinder([str(tmp_path)])
    assert finder.find_spec("rospy").origin == str(tmp_path / "rospy.py")
    assert finder.find_spec("scipy") is None
