"""A match server on a thread of its own, and clients that speak its protocol by hand."""

import asyncio
import json
import socket
import threading
from contextlib import ExitStack, suppress

from programs import PATIENCE_S
from websockets.client import ClientProtocol
from websockets.sync.client import connect
from websockets.uri import parse_uri

from botyard.bridges.match import web
from botyard.bridges.match.live_match import Match
from botyard.bridges.match.server import MatchServer, ServerOptions


class Served(ExitStack):
    """Leaving the block stops the server, and fails if anything in it has raised."""

    def __init__(
        self,
        env_id="Rollerslam3v3-v0",
        options=None,
        seed=3,
        policy="scripted",
        port=0,
        **server_options,
    ):
        super().__init__()
        self.match, self.log, self.faults = Match(env_id, options or {}, seed, policy), [], []
        server_options = ServerOptions(**{"wait_s": 0.01, "timeout_s": PATIENCE_S} | server_options)
        self.server = MatchServer(self.match, server_options, self.log.append)
        listener = self.enter_context(web.listen("127.0.0.1", port))
        self.address = web.address_of(listener, server_options.token)
        self._is_stopped = threading.Event()
        self._thread = threading.Thread(target=asyncio.run, args=[self._run(listener)], daemon=True)
        self._thread.start()

    async def _run(self, listener):
        loop = self.loop = asyncio.get_running_loop()
        loop.set_exception_handler(lambda _, context: self.faults.append(context))
        running = asyncio.create_task(self.server.run(listener))
        while not running.done() and not self._is_stopped.is_set():
            await asyncio.wait([running], timeout=0.02)
        if running.done() and running.exception():
            self.faults.append(running.exception())

    def __exit__(self, *details):
        self._is_stopped.set()
        self._thread.join(PATIENCE_S)
        super().__exit__(*details)
        assert self.faults == []

    def connect(self, **options):
        options = {"proxy": None, "close_timeout": 0.01, "max_queue": None} | options
        return Client(self.enter_context(connect(self.address.socket, **options)))

    def greet(self):
        client = self.connect()
        client.welcome = client.ask("hello", version=1, token=self.address.token)
        assert client.welcome["type"] == "welcome"
        return client

    def join(self, *seats, **fields):
        client = self.greet()
        client.joined = client.ask("join", seats=list(seats), **fields)
        assert client.joined["type"] == "joined", client.joined
        return client

    def raw(self):
        """A socket that takes in little unless it is read."""
        plain = self.enter_context(socket.socket())
        plain.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
        plain.settimeout(PATIENCE_S)
        plain.connect((self.address.host, self.address.port))
        return plain

    def deaf(self, *messages):
        """A client that sends these after its hello, and then neither reads nor answers pings."""
        plain, protocol = self.raw(), ClientProtocol(parse_uri(self.address.socket))
        protocol.send_request(protocol.connect())
        plain.sendall(b"".join(protocol.data_to_send()))
        while not protocol.events_received():
            protocol.receive_data(plain.recv(4096))
        for message in ({"type": "hello", "version": 1}, *messages):
            protocol.send_text(json.dumps(message).encode())
        plain.sendall(b"".join(protocol.data_to_send()))
        return plain


class Client:
    def __init__(self, connection):
        self.connection = connection

    def send(self, type, **fields):
        self.connection.send(json.dumps({"type": type, **fields}))

    def receive(self, type=None):
        """The next message, or the next of one type."""
        while True:
            message = json.loads(self.connection.recv(PATIENCE_S))
            if type in (None, message["type"]):
                return message

    def ask(self, type, **fields):
        self.send(type, **fields)
        return self.receive()

    def error(self):
        return self.receive("error")["message"]

    def sync(self):
        """Return when the server has handled all that was sent."""
        self.send("hello", version=1)
        assert "first message" in self.error()


def send_all(plain, data):
    """The server may hang up half-way."""
    with suppress(OSError):
        plain.sendall(data)
