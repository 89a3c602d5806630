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

from ...errors import BotyardError, whole_number
from . import views, web
from .link import Link
from .protocol import (
    VERSION,
    Message,
    call_in_words,
    decode_request,
    encode,
    encode_percepts,
    label,
    read_intent,
)
from .table import Match, Squad

MAX_CONNECTIONS = 200
SPARE_CONNECTIONS = 20  # for telling more that the server is full
MAX_VIEWERS = 64  # so that they leave room for 100 players
MAX_MISTAKES = 20
HELLO_S = 10.0
FRAMES_PER_PERCEPT = 10
SHORTEST_FRAME_S = 0.02  # a faster match is shown with gaps


@dataclass(frozen=True)
class Terms:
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


@dataclass(eq=False)
class Visitor:
    link: Link
    has_room: bool
    is_greeted: bool = False
    is_watching: bool = False
    squad: Squad | None = None
    mistakes: int = 0


class MatchServer:
    """All of it runs on one event loop, and nothing in a cycle waits for a connection."""

    def __init__(self, match: Match, terms: Terms, log: Callable[[str], None]) -> None:
        self.match, self.terms, self._log = match, terms, log
        self.visitors: dict[Visitor, asyncio.Task[None]] = {}
        #: Over all cycles, how often a client's seat was left without an action.
        self.missed = 0
        self._has_started = False
        self._news = asyncio.Event()  # a seat has acted, or changed hands
        self._alarm = math.inf  # when the cycle is due, while the server waits for the clock
        self._shown_at = 0.0
        self._is_shown = False  # displays have the present state
        self._calls_logged = 0

    async def run(self, listener: socket.socket) -> None:
        door = await asyncio.start_server(self._accept, sock=listener, backlog=256)
        rounds = asyncio.create_task(self._make_rounds())
        try:
            await self._until(lambda: self._seats_taken() >= self.terms.players)
            await self._play()
            await self._say_goodbye(door)
        finally:
            rounds.cancel()
            door.close()
            for visitor, task in self.visitors.items():
                visitor.link.close(CloseCode.GOING_AWAY)
                visitor.link.abort()
                task.cancel()

    async def _play(self) -> None:
        self._has_started, due = True, time.monotonic()
        while not self.match.is_over:
            self._send_percepts(self._players())
            self._show()
            self._log_calls()
            due += self.terms.wait_s
            if self.terms.lockstep and self.match.squads:
                await self._wait_for_actions()
                due = time.monotonic()
            else:
                # Time that the machine has lost is not made up at the players' cost.
                due = max(due, time.monotonic() + self.terms.wait_s / 2)
                await self._sleep_until(due)
                await self._wait_for_actions()  # in lockstep, someone may just have joined
            self.missed += sum(len(squad.silent) for squad in self.match.squads)
            self.match.step()
            self._is_shown = False
        self._show(is_last=True)
        self._log_calls()

    async def _sleep_until(self, due: float) -> None:
        self._alarm = due
        try:
            await asyncio.sleep(due - time.monotonic())
        finally:
            self._alarm = math.inf

    async def _wait_for_actions(self) -> None:
        """In lockstep. Whoever joins during the wait gets its full time too."""

        def is_complete() -> bool:
            return not any(squad.silent for squad in self.match.squads)

        while self.terms.lockstep and not is_complete():
            awaited = self._players()
            with suppress(TimeoutError):
                async with asyncio.timeout(self.terms.timeout_s):
                    return await self._until(is_complete)
            for visitor, squad in awaited:
                if squad.silent and visitor.squad:
                    visitor.link.drop(f"no action for {self.terms.timeout_s:g} s")
                    self._unseat(visitor)

    async def _until(self, holds: Callable[[], bool]) -> None:
        while not holds():
            self._news.clear()
            await self._news.wait()

    async def _make_rounds(self) -> None:
        """The chores that must not depend on cycles, since those may stand still."""
        while True:
            for _ in range(10):
                await asyncio.sleep(0.1)
                self._show()
            self._check_pulses()

    def _check_pulses(self) -> None:
        for visitor in self.visitors:
            visitor.link.check_pulse()

    async def _say_goodbye(self, door: asyncio.Server) -> None:
        door.close()
        result = views.describe_result(self.match)
        end = encode("end", **result, missed=self.missed)
        for visitor in self.visitors:
            if visitor.is_greeted:
                visitor.link.send(end)
            visitor.link.close()
        if self.visitors:
            await asyncio.wait(self.visitors.values())

    def _players(self) -> list[tuple[Visitor, Squad]]:
        return [(visitor, visitor.squad) for visitor in self.visitors if visitor.squad]

    def _viewers(self) -> list[Link]:
        return [visitor.link for visitor in self.visitors if visitor.is_watching]

    def _seats_taken(self) -> int:
        return sum(len(squad.seats) for squad in self.match.squads)

    def _send_percepts(self, players: list[tuple[Visitor, Squad]]) -> None:
        by_size: dict[int, list[tuple[Link, Squad]]] = {}
        for visitor, squad in players:
            squad.observe()
            by_size.setdefault(squad.layout.size, []).append((visitor.link, squad))
        for group in by_size.values():
            agents = [agent for _, squad in group for agent in squad.agents]
            links = [link for link, squad in group for _ in squad.agents]
            obs = np.concatenate([squad.obs for _, squad in group])
            for link, percept in zip(links, encode_percepts(self.match.cycle, agents, obs)):
                link.send(percept)
                link.allow(FRAMES_PER_PERCEPT)

    def _show(self, is_last: bool = False) -> None:
        """A display that has yet to take one state skips the next."""
        is_too_soon = time.monotonic() - self._shown_at < SHORTEST_FRAME_S
        ready = [link for link in self._viewers() if is_last or not link.backlog]
        if ready and (is_last or not (self._is_shown or is_too_soon)):
            state = self._state()
            self._shown_at, self._is_shown = time.monotonic(), True
            for link in ready:
                link.send(state)

    def _log_calls(self) -> None:
        for call in views.calls_since(self.match, self._calls_logged):
            self._log(call_in_words(call))
            self._calls_logged += 1

    def _state(self) -> bytes:
        lacking = 0 if self._has_started else max(self.terms.players - self._seats_taken(), 0)
        return encode("state", **views.describe_state(self.match), waiting_for=lacking)

    def _accept(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        if len(self.visitors) >= MAX_CONNECTIONS + SPARE_CONNECTIONS:
            return writer.transport.abort()
        link = Link(reader, writer, lambda: time.monotonic() >= self._alarm)
        visitor = Visitor(link, has_room=len(self.visitors) < MAX_CONNECTIONS)
        self.visitors[visitor] = asyncio.create_task(self._attend(visitor))
        self.visitors[visitor].add_done_callback(lambda _: self.visitors.pop(visitor))

    async def _attend(self, visitor: Visitor) -> None:
        link = visitor.link
        try:
            with suppress(TimeoutError):
                async with asyncio.timeout(HELLO_S) as limit:
                    await self._converse(visitor, limit)
            self._unseat(visitor)
            visitor.is_watching = False
            await link.finish()
        finally:
            self._unseat(visitor)
            link.abort()

    async def _converse(self, visitor: Visitor, limit: asyncio.Timeout) -> None:
        link, request = visitor.link, await visitor.link.request()
        if request is None:
            return
        if not visitor.has_room:
            return link.respond(web.refusal(HTTPStatus.SERVICE_UNAVAILABLE, "the server is full"))
        if response := web.answer(request, self.terms.token is not None):
            return link.respond(response)
        link.upgrade(request)
        async for data in link.messages():
            try:
                self._handle(visitor, decode_request(data))
                limit.reschedule(None)
            except BotyardError as error:
                visitor.mistakes += 1
                if visitor.is_greeted and visitor.mistakes < MAX_MISTAKES:
                    link.send(encode("error", message=str(error)))
                else:
                    link.drop(str(error))

    def _handle(self, visitor: Visitor, message: Message) -> None:
        kind = message["type"]
        if (kind == "hello") == visitor.is_greeted:
            raise BotyardError("hello must be the first message, and only the first")
        if kind == "hello":
            self._greet(visitor, message)
        elif kind == "act":
            self._act(visitor, message)
        elif visitor.squad or visitor.is_watching:
            raise BotyardError("a connection joins or watches once; open another for more")
        elif kind == "join":
            self._seat(visitor, message)
        elif len(self._viewers()) >= MAX_VIEWERS:
            raise BotyardError(f"the limit of {MAX_VIEWERS} viewers is reached")
        else:
            visitor.is_watching = True
            self._is_shown = False

    def _greet(self, visitor: Visitor, message: Message) -> None:
        token, wanted = message.get("token"), self.terms.token
        given = token.encode(errors="replace") if isinstance(token, str) else b""
        if wanted is not None and not secrets.compare_digest(given, wanted.encode()):
            problem = "the token is wrong" if given else "this server needs a token"
            raise BotyardError(f"{problem}; use the whole address that the server printed")
        visitor.is_greeted = True
        about = views.describe_match(self.match)
        visitor.link.send(encode("welcome", version=VERSION, lockstep=self.terms.lockstep, **about))

    def _seat(self, visitor: Visitor, message: Message) -> None:
        name = label("name", message.get("name")) or "guest"
        forms = {} if message.get("forms") is None else message["forms"]
        squad = visitor.squad = self.match.take(message.get("seats"), name, forms)
        # With the seed, a player could foresee every throw's error. It is for repeatable runs.
        seed = self.match.seed if self.terms.lockstep else None
        visitor.link.send(encode("joined", **views.describe_squad(squad), seed=seed))
        if self._has_started:
            self._send_percepts([(visitor, squad)])
        self._announce(squad, "joined")

    def _act(self, visitor: Visitor, message: Message) -> None:
        if visitor.squad is None:
            raise BotyardError("join before acting")
        cycle = message.get("cycle")
        counts = cycle is None or whole_number("cycle", cycle, 0) == self.match.cycle
        intent = read_intent(message)
        visitor.squad.propose(message.get("seat"), message.get("action"), intent, counts)
        self._news.set()

    def _unseat(self, visitor: Visitor) -> None:
        squad, visitor.squad = visitor.squad, None
        if squad and not self.match.is_over:
            self.match.release(squad)
            fault = visitor.link.fault
            self._announce(squad, f"was dropped: {fault}" if fault else "left")

    def _announce(self, squad: Squad, event: str) -> None:
        more = f" and {len(squad.seats) - 1} more" if len(squad.seats) > 1 else ""
        self._log(f"{squad.name} ({squad.agents[0]}{more}) {event}")
        self._is_shown = False
        self._news.set()
