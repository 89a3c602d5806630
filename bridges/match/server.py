"""The match server. Each cycle it sends percepts, waits, plays the last actions, and shows them."""

import asyncio
import math
import secrets
import socket
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from http import HTTPStatus

import numpy as np
from websockets.frames import CloseCode

from ...errors import BotyardError, unknown, whole_number
from . import views, web
from .judge_seat import JudgeSeat
from .link import Link
from .live_match import ClientSeats, Match
from .protocol import (
    MAX_TEXT,
    VERSION,
    Message,
    call_in_words,
    decode_request,
    encode,
    encode_percepts,
    label,
    read_intent,
)
from .talk import JUDGE, Text

MAX_CONNECTIONS = 200
SPARE_CONNECTIONS = 20  # for telling more that the server is full
MAX_VIEWERS = 64  # so that they leave room for 100 players
MAX_MISTAKES = 20
HELLO_S = 10.0
FRAMES_PER_PERCEPT = 10
SHORTEST_FRAME_S = 0.02  # a faster match is shown with gaps


@dataclass(frozen=True)
class ServerOptions:
    """How a match is served."""

    #: How long a cycle waits for actions, by the clock on the wall.
    wait_s: float
    #: Wait for every player instead.
    lockstep: bool = False
    #: In lockstep, a player that takes longer over a cycle is dropped.
    timeout_s: float = 10.0
    #: The match starts when this many seats are taken.
    players: int = 0
    token: str | None = None
    #: Whether to wait for a client to judge. Otherwise none may, since a judge can end the match.
    judge: bool = False


@dataclass(eq=False)
class Client:
    """The server's record of one connection."""

    link: Link
    has_room: bool
    is_greeted: bool = False
    is_watching: bool = False
    #: The seat whose explanations a viewer has asked for.
    inspects: str | None = None
    group: ClientSeats | None = None
    mistakes: int = 0


class MatchServer:
    """Serves one match on one event loop. Nothing in a cycle waits for a connection."""

    def __init__(self, match: Match, options: ServerOptions, log: Callable[[str], None]) -> None:
        self.match, self.options, self._log = match, options, log
        self.clients: dict[Client, asyncio.Task[None]] = {}
        #: Over all cycles, how often a client's seat was left without an action.
        self.missed = 0
        self._judge: JudgeSeat | None = None  # a client's; without one, the server judges
        self._has_started = False
        self._changed = asyncio.Event()  # a seat has acted, or changed hands
        self._cycle_due = math.inf  # when the cycle is due, while the server waits for the clock
        self._shown_at = 0.0
        self._is_shown = False  # displays have the present state
        self._calls_logged = 0

    async def run(self, listener: socket.socket) -> None:
        server = await asyncio.start_server(self._accept, sock=listener, backlog=256)
        housekeeping = asyncio.create_task(self._housekeeping())
        try:
            await self._until(lambda: not self._seats_lacking() and not self._awaits_judge())
            await self._play()
            await self._finish(server)
        finally:
            housekeeping.cancel()
            server.close()
            for client, task in self.clients.items():
                client.link.close(CloseCode.GOING_AWAY)
                client.link.abort()
                task.cancel()

    async def _play(self) -> None:
        self._has_started, due = True, time.monotonic()
        self.match.start()
        while not self.match.is_over:
            self._send_percepts(self._players())
            self._show_judge()
            self._show()
            self._log_calls()
            due += self.options.wait_s
            if self.options.lockstep and (self.match.groups or self._judge):
                await self._wait_for_actions()
                due = time.monotonic()
            else:
                # Time that the machine has lost is not made up at the players' cost.
                due = max(due, time.monotonic() + self.options.wait_s / 2)
                await self._sleep_until(due)
                await self._wait_for_actions()  # in lockstep, someone may just have joined
            if not self.match.is_over:  # as it is if the judge has just said so
                self.missed += sum(len(group.silent) for group in self.match.groups)
                self.match.step(self._judge.end_cycle() if self._judge else None)
            self._is_shown = False
        self._show(is_last=True)
        self._show_judge()
        self._log_calls()

    async def _sleep_until(self, due: float) -> None:
        self._cycle_due = due
        try:
            await asyncio.sleep(due - time.monotonic())
        finally:
            self._cycle_due = math.inf

    async def _wait_for_actions(self) -> None:
        """In lockstep, wait until every seat has acted. A client that joins gets its full time."""

        def is_complete() -> bool:
            return self.match.is_over or not any(map(self._is_awaited, self.clients))

        while self.options.lockstep and not is_complete():
            awaited = [client for client in self.clients if self._is_awaited(client)]
            with suppress(TimeoutError):
                async with asyncio.timeout(self.options.timeout_s):
                    return await self._until(is_complete)
            for client in filter(self._is_awaited, awaited):
                client.link.drop(f"no action for {self.options.timeout_s:g} s")
                self._unseat(client)

    def _is_awaited(self, client: Client) -> bool:
        judge = self._judge_at(client)
        return judge.is_silent if judge else bool(client.group and client.group.silent)

    def _judge_at(self, client: Client) -> JudgeSeat | None:
        return self._judge if self._judge and self._judge.link is client.link else None

    def _awaits_judge(self) -> bool:
        is_awaited = not self._judge.has_said_start if self._judge else self.options.judge
        return is_awaited and not self._has_started

    async def _until(self, holds: Callable[[], bool]) -> None:
        while not holds():
            self._changed.clear()
            await self._changed.wait()

    async def _housekeeping(self) -> None:
        """Update viewers and drop dead connections, even while no cycle is being played."""
        while True:
            for _ in range(10):
                await asyncio.sleep(0.1)
                self._show()
            self._is_shown = False  # by a state each second, a viewer knows that the server lives
            if self._seats_lacking() or self._awaits_judge():
                self._show_judge()
            self._check_alive()

    def _check_alive(self) -> None:
        for client in self.clients:
            client.link.check_alive()

    async def _finish(self, server: asyncio.Server) -> None:
        server.close()
        result = views.describe_result(self.match)
        end = encode("end", **result, missed=self.missed, heard=self.match.talk.heard_by(None))
        for client in self.clients:
            if client.is_greeted:
                client.link.send(end)
            client.link.close()
        if self.clients:
            await asyncio.wait(self.clients.values())

    def _players(self) -> list[tuple[Client, ClientSeats]]:
        return [(client, client.group) for client in self.clients if client.group]

    def _viewers(self) -> list[Link]:
        return [client.link for client in self.clients if client.is_watching]

    def _seats_lacking(self) -> int:
        taken = sum(len(group.seats) for group in self.match.groups)
        return 0 if self._has_started else max(self.options.players - taken, 0)

    def _send_percepts(self, players: list[tuple[Client, ClientSeats]]) -> None:
        by_size: dict[int, list[tuple[Link, ClientSeats]]] = {}
        for client, group in players:
            group.observe()
            by_size.setdefault(group.layout.size, []).append((client.link, group))
        for alike in by_size.values():
            agents = [agent for _, group in alike for agent in group.agents]
            links = [link for link, group in alike for _ in group.agents]
            obs = np.concatenate([group.obs for _, group in alike])
            percepts = encode_percepts(self.match.cycle, agents, obs, self.match.talk)
            for link, percept in zip(links, percepts):
                link.send(percept)
                link.allow(FRAMES_PER_PERCEPT)

    def _show_judge(self) -> None:
        """The judge's percept is the whole state. Unlike a viewer, it skips none."""
        if self._judge:
            self._judge.link.send(self._state())
            self._judge.link.allow(FRAMES_PER_PERCEPT)

    def _show(self, is_last: bool = False) -> None:
        """Send viewers the state. One that has yet to read the last state skips this one."""
        is_too_soon = time.monotonic() - self._shown_at < SHORTEST_FRAME_S
        ready = [link for link in self._viewers() if is_last or not link.backlog]
        if ready and (is_last or not (self._is_shown or is_too_soon)):
            state = self._state()
            self._shown_at, self._is_shown = time.monotonic(), True
            for link in ready:
                link.send(state)
            self._explain_to([each for each in self.clients if each.link in ready])

    def _explain_to(self, viewers: list[Client]) -> None:
        wanted = {viewer.inspects for viewer in viewers if viewer.inspects}
        explanations = views.describe_explanations(self.match, wanted)
        for viewer in viewers:
            if viewer.inspects:
                viewer.link.send(encode("explanation", **explanations[viewer.inspects]))

    def _inspect(self, client: Client, seat: object) -> None:
        if not client.is_watching:
            raise BotyardError("watch before inspecting")
        if seat is not None and seat not in self.match.agents:
            raise unknown("seat", seat, self.match.agents)
        client.inspects, self._is_shown = None if seat is None else str(seat), False

    def _log_calls(self) -> None:
        for call in views.calls_since(self.match, self._calls_logged):
            self._log(call_in_words(call))
            self._calls_logged += 1

    def _state(self) -> bytes:
        return encode(
            "state",
            **views.describe_state(self.match),
            judge=self._judge and self._judge.name,
            waiting_for=self._seats_lacking(),
            waiting_for_judge=self._awaits_judge(),
        )

    def _accept(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        if len(self.clients) >= MAX_CONNECTIONS + SPARE_CONNECTIONS:
            return writer.transport.abort()
        link = Link(reader, writer, lambda: time.monotonic() >= self._cycle_due)
        client = Client(link, has_room=len(self.clients) < MAX_CONNECTIONS)
        self.clients[client] = asyncio.create_task(self._serve_client(client))
        self.clients[client].add_done_callback(lambda _: self.clients.pop(client))

    async def _serve_client(self, client: Client) -> None:
        link = client.link
        try:
            with suppress(TimeoutError):
                async with asyncio.timeout(HELLO_S) as limit:
                    await self._read_messages(client, limit)
            self._unseat(client)
            client.is_watching = False
            await link.finish()
        finally:
            self._unseat(client)
            link.abort()

    async def _read_messages(self, client: Client, limit: asyncio.Timeout) -> None:
        link, request = client.link, await client.link.request()
        if request is None:
            return
        if not client.has_room:
            return link.respond(web.refusal(HTTPStatus.SERVICE_UNAVAILABLE, "the server is full"))
        if response := web.answer(request, self.options.token is not None):
            return link.respond(response)
        link.upgrade(request)
        async for data in link.messages():
            try:
                self._handle(client, decode_request(data))
                limit.reschedule(None)
            except BotyardError as error:
                client.mistakes += 1
                if client.is_greeted and client.mistakes < MAX_MISTAKES:
                    link.send(encode("error", message=str(error)))
                else:
                    link.drop(str(error))

    def _handle(self, client: Client, message: Message) -> None:
        kind = message["type"]
        if (kind == "hello") == client.is_greeted:
            raise BotyardError("hello must be the first message, and only the first")
        if kind == "hello":
            self._greet(client, message)
        elif kind == "act":
            self._act(client, message)
        elif kind == "inspect":
            self._inspect(client, message.get("seat"))
        elif kind == "say":
            self._say(client, message)
        elif client.group or client.is_watching or self._judge_at(client):
            raise BotyardError("a connection joins or watches once; open another for more")
        elif kind == "join" and message.get("seats") == [JUDGE]:
            self._seat_judge(client, message)
        elif kind == "join":
            self._seat(client, message)
        elif len(self._viewers()) >= MAX_VIEWERS:
            raise BotyardError(f"the limit of {MAX_VIEWERS} viewers is reached")
        else:
            client.is_watching = True
            self._is_shown = False

    def _greet(self, client: Client, message: Message) -> None:
        token, wanted = message.get("token"), self.options.token
        given = token.encode(errors="replace") if isinstance(token, str) else b""
        if wanted is not None and not secrets.compare_digest(given, wanted.encode()):
            problem = "the token is wrong" if given else "this server needs a token"
            raise BotyardError(f"{problem}; use the whole address that the server printed")
        client.is_greeted = True
        about = views.describe_match(self.match)
        client.link.send(
            encode("welcome", version=VERSION, lockstep=self.options.lockstep, **about)
        )

    def _seat(self, client: Client, message: Message) -> None:
        name = label("name", message.get("name")) or "guest"
        forms = {} if message.get("forms") is None else message["forms"]
        group = client.group = self.match.take(message.get("seats"), name, forms)
        # With the seed, a player could foresee every throw's error. It is for repeatable runs.
        seed = self.match.seed if self.options.lockstep else None
        client.link.send(encode("joined", **views.describe_seats(group), seed=seed))
        if self._has_started:
            self._send_percepts([(client, group)])
        self._announce(f"{group.title()} joined")

    def _seat_judge(self, client: Client, message: Message) -> None:
        name = label("name", message.get("name")) or "guest"
        if not self.options.judge:
            raise BotyardError("the server keeps the judge's seat, unless it runs with --judge")
        if self._judge:
            raise BotyardError(f"the seat {JUDGE} is taken")
        if message.get("forms"):
            raise BotyardError("the judge has no forms: it sees the whole state")
        self._judge = JudgeSeat(client.link, name, has_said_start=self._has_started)
        client.link.send(encode("joined", seats=[JUDGE]))
        self._show_judge()
        self._announce(f"{name} ({JUDGE}) joined")

    def _is_in_time(self, message: Message) -> bool:
        cycle = message.get("cycle")
        return cycle is None or whole_number("cycle", cycle, 0) == self.match.cycle

    def _say(self, client: Client, message: Message) -> None:
        counts = self._is_in_time(message) and not self.match.is_over
        if judge := self._judge_at(client):
            if judge.say(message, self._has_started, counts):
                self.match.stop()
            self._is_shown &= self._has_started
        elif client.group:
            words, listener = label("text", message.get("text") or "", MAX_TEXT), message.get("to")
            if listener not in self.match.agents:
                raise unknown("seat to say it to", listener, self.match.agents)
            client.group.set_text(Text(message.get("seat", ""), listener, str(words)), counts)
        else:
            raise BotyardError("join before saying anything")
        self._changed.set()

    def _act(self, client: Client, message: Message) -> None:
        if self._judge_at(client):
            raise BotyardError("the judge's only action is say")
        if client.group is None:
            raise BotyardError("join before acting")
        counts, intent = self._is_in_time(message), read_intent(message)
        client.group.set_action(message.get("seat"), message.get("action"), intent, counts)
        self._changed.set()

    def _unseat(self, client: Client) -> None:
        group, client.group = client.group, None
        event = f"was dropped: {client.link.fault}" if client.link.fault else "left"
        if self.match.is_over:
            return
        if group:
            self.match.release(group)
            self._announce(f"{group.title()} {event}")
        elif judge := self._judge_at(client):
            self._judge = None
            self._announce(f"{judge.name} ({JUDGE}) {event}")

    def _announce(self, line: str) -> None:
        self._log(line)
        self._is_shown = False
        self._changed.set()
