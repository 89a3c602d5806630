"""A ROS node that sends and receives the simulator's messages. Only this file talks to `rospy`."""

import http.client
import importlib
import os
import queue
import xmlrpc.client
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any
from urllib.parse import urlsplit

from ...errors import BotyardError, brief
from ..addresses import is_loopback
from .install import import_rospy
from .messages import TOPICS, ActionResponse, InitialPoseResponse

DEFAULT_MASTER = "http://localhost:11311"
QUEUE_SIZE = 1000  # messages, for the inbox and for each subscriber
CALL_TIMEOUT_S = 5.0


class _TimeoutTransport(xmlrpc.client.Transport):
    def make_connection(self, host: Any) -> http.client.HTTPConnection:
        connection = super().make_connection(host)
        connection.timeout = CALL_TIMEOUT_S
        return connection


def call(uri: str, method: str, *arguments: str) -> Any:
    """Call the XML-RPC API of a master or a node. None means that it gave no good answer."""
    try:
        with xmlrpc.client.ServerProxy(uri, _TimeoutTransport()) as proxy:
            code, _, value = getattr(proxy, method)("/botyard", *arguments)
    except Exception:  # whatever listens there, if anything does, is not ROS
        return None
    return value if code == 1 else None


def find_master() -> str:
    """Return the master's address. Without this check, `rospy` would wait for one in silence."""
    import_rospy()
    uri = os.environ.get("ROS_MASTER_URI") or DEFAULT_MASTER
    try:
        parts = urlsplit(uri)
        host, port = parts.hostname, parts.port
    except ValueError:
        host = port = None
    if not host or not port or parts.scheme != "http":
        raise BotyardError(f"ROS_MASTER_URI must look like {DEFAULT_MASTER}, not {brief(uri)}")
    if call(uri, "getPid") is None:
        raise BotyardError(
            f"no ROS master answers at {uri}; start one with `roscore` or "
            f"`rosmaster --core -p {port}`, or set ROS_MASTER_URI"
        )
    os.environ["ROS_MASTER_URI"] = uri
    if is_loopback(host) and not {"ROS_IP", "ROS_HOSTNAME"} & os.environ.keys():
        os.environ["ROS_IP"] = "127.0.0.1"  # or rospy would listen on every interface
    return uri


def find_simulator(master: str) -> str | None:
    """The address of a live node that publishes the simulator's answers."""
    publishers = (call(master, "getSystemState") or [[]])[0]
    for name in dict(publishers).get(TOPICS[ActionResponse], []):
        uri = call(master, "lookupNode", name)
        if uri and call(uri, "getPid") is not None:
            return str(uri)
    return None


def refusal_parameter(agent_id: int) -> str:
    """The topics have no answer for a wumpus that is turned away, so our node leaves it here."""
    return f"/wumpus_simulator/refusals/wumpus_{-agent_id}"


class Node:
    """Messages arrive on `rospy`'s threads, and wait in one inbox for the caller's."""

    def __init__(self, sends: Sequence[type], receives: Sequence[type], latch: bool) -> None:
        self._rospy = import_rospy()
        self._classes = importlib.import_module(".share.wumpus_simulator.msg", __package__)
        self._inbox: queue.Queue[Any] = queue.Queue(QUEUE_SIZE)
        self._publishers = {
            kind: self._rospy.Publisher(
                TOPICS[kind], self._class_of(kind), queue_size=QUEUE_SIZE, latch=latch
            )
            for kind in sends
        }
        self._subscribers = [
            self._rospy.Subscriber(
                TOPICS[kind], self._class_of(kind), self._deliver, kind, tcp_nodelay=True
            )
            for kind in receives
        ]

    @property
    def is_running(self) -> bool:
        return not self._rospy.is_shutdown()

    def send(self, message: Any) -> None:
        try:
            self._publishers[type(message)].publish(self._class_of(type(message))(*message))
        except self._rospy.ROSException:
            if self.is_running:  # otherwise `rosnode kill` has just closed the topic
                raise

    def receive(self, timeout_s: float) -> Any:
        """The next message, or None if none comes in time."""
        try:
            return self._inbox.get(timeout=timeout_s)
        except queue.Empty:
            return None

    def hears(self, simulator: str) -> bool:
        """Whether the simulator's answers would reach this node. ROS drops any sent earlier."""
        links = call(simulator, "getBusInfo") or []
        topics = {topic for _, peer, _, _, topic, *_ in links if peer == self._rospy.get_name()}
        return topics >= {TOPICS[InitialPoseResponse], TOPICS[ActionResponse]}

    def _class_of(self, kind: type) -> Any:
        return getattr(self._classes, kind.__name__)

    def _deliver(self, message: Any, kind: Any) -> None:
        """A full inbox holds up the sender, so a flood takes no more memory."""
        plain = kind(*(getattr(message, field) for field in kind._fields))
        while self.is_running:
            with suppress(queue.Full):
                return self._inbox.put(plain, timeout=0.2)


@contextmanager
def open_node(
    name: str, sends: Sequence[type], receives: Sequence[type], is_client: bool = False
) -> Iterator[Node]:
    """Start a node. A client gets a unique name, and its requests wait for the simulator."""
    rospy = import_rospy()
    try:
        rospy.init_node(name, [], anonymous=is_client, disable_signals=True, disable_rostime=True)
        yield Node(sends, receives, latch=is_client)
    finally:
        rospy.signal_shutdown("finished")
