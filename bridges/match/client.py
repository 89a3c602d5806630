"""Clients of a match server: one that plays seats with a policy, and one that follows the calls."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import numpy as np
from websockets.exceptions import ConnectionClosed, InvalidStatus, WebSocketException
from websockets.sync.client import ClientConnection, connect

from ...envs.core.engine.actions import ActionValidator, bounds
from ...envs.core.engine.loops import Episode
from ...envs.core.engine.players import Player, guest_world
from ...envs.core.rng import checked_seed, fresh_seeds
from ...envs.core.world import World
from ...errors import BotyardError, brief
from ...policies import loading
from .address import Address
from .protocol import (
    MAX_MESSAGE_BYTES,
    VERSION,
    Message,
    call_in_words,
    decode,
    encode,
    intent_of,
    pair,
    require_version,
    score_in_words,
)
from .table import rollerslam_world

ANSWER_S = 10.0


class Line:
    """A connection that has been welcomed."""

    def __init__(self, connection: ClientConnection, token: str | None) -> None:
        self._connection = connection
        self._ahead: str | bytes | None = None
        self.send("hello", version=VERSION, token=token)
        self.welcome = self.receive(ANSWER_S)
        require_version(self.welcome, "client")

    def send(self, kind: str, **fields: Any) -> None:
        with suppress(ConnectionClosed):  # the next `receive` finds out why
            self._connection.send(encode(kind, **fields), text=True)

    def has_more(self) -> bool:
        """Whether a message is waiting."""
        with suppress(TimeoutError, ConnectionClosed):
            self._ahead = self._ahead or self._connection.recv(0)
        return self._ahead is not None

    def receive(self, timeout_s: float | None = None) -> Message:
        ahead, self._ahead = self._ahead, None
        try:
            message = decode(ahead or self._connection.recv(timeout_s))
        except ConnectionClosed:
            raise BotyardError("the connection was lost before the end of the match") from None
        except TimeoutError:
            raise BotyardError(f"the server gave no answer in {timeout_s:g} s") from None
        if message["type"] == "error":
            raise BotyardError(f"the server says: {_printable(message.get('message'))}")
        return message


@contextmanager
def open_line(address: Address) -> Iterator[Line]:
    try:
        connection = connect(
            address.socket,
            proxy=None,
            compression=None,
            max_size=MAX_MESSAGE_BYTES,
            open_timeout=ANSWER_S,
            close_timeout=1,
        )
    except InvalidStatus as error:
        reason = _printable(bytes(error.response.body or b"").decode(errors="replace"))
        raise BotyardError(f"{address.place} refused the connection: {reason}") from None
    except (OSError, EOFError, WebSocketException):
        raise BotyardError(
            f"no match server answers at {address.place}; start one with `botyard match serve`"
        ) from None
    with connection:
        yield Line(connection, address.token)


def _printable(text: Any) -> str:
    return "".join(filter(str.isprintable, str(text)))[:1000]


class Coach:
    """Runs a policy for some seats. With the match's seed, it chooses as it would in process."""

    def __init__(self, world: World[Any], policy: Any, seats: list[int], seed: int | None) -> None:
        self._player = Player(policy, seats)
        world = guest_world(world, self._player)
        layout, space = world.observation_form().layout, world.action_form().space
        self.obs = np.zeros((len(seats), layout.size), layout.dtype)
        self._actions = np.zeros((len(seats), bounds(space).shape[1]))
        self._gate = ActionValidator(space, self._actions, (len(seats),))
        self._episode = np.zeros(1, Episode.dtype)
        self._episode["seed"] = fresh_seeds(1) if seed is None else checked_seed(seed)
        self._episode["count"] = 1

    def decide(self) -> Iterator[Message]:
        """The fields of an `act` for each seat."""
        player = self._player
        player.write(self._gate, player.decide(self.obs, self._episode))
        self._episode["steps"] += 1
        for place, action in enumerate(self._actions.tolist()):
            goal, target = intent_of(player.policy, player.memory, place)
            yield {
                "action": action,
                "goal": goal,
                "target": None if target is None else pair(target),
            }


@contextmanager
def _reading() -> Iterator[None]:
    """Surrounds the reading of messages, and never a policy, whose faults are its own."""
    try:
        yield
    except BotyardError:
        raise
    except (LookupError, TypeError, ValueError, AttributeError, ArithmeticError) as error:
        raise BotyardError(f"cannot understand the server: {brief(error)}") from None


def play(
    line: Line, policy: Any, seats: list[str] | None, name: str | None, log: Callable[[str], None]
) -> Message:
    """Play to the end of the match, and return its `end`."""
    with _reading():
        world = rollerslam_world(line.welcome["env"], line.welcome["options"])
    policy = loading.load(policy, world)
    list(Coach(world, policy, [0], None).decide())  # compile, or fail, before taking a seat
    line.send("join", seats=seats, name=name, forms=dict(getattr(policy, "forms", {})))
    message = line.receive(ANSWER_S)
    if message["type"] != "end":
        with _reading():
            agents = message["seats"]
            coach = Coach(world, policy, [*map(world.agent_names().index, agents)], message["seed"])
        log(f"playing {', '.join(agents)}")
        while (message := _next_cycle(line, agents, coach))["type"] == "percept":
            for agent, fields in zip(agents, coach.decide()):
                line.send("act", seat=agent, **fields)
    with _reading():
        log(score_in_words(message))
    return message


def _next_cycle(line: Line, agents: list[str], coach: Coach) -> Message:
    """Fill in every seat's observation. A policy slower than the match skips to the latest."""
    with _reading(), np.errstate(over="raise"):
        while (message := line.receive())["type"] == "percept":
            coach.obs[agents.index(message["seat"])] = message["observation"]
            if message["seat"] == agents[-1] and not line.has_more():
                break
    return message


def follow(line: Line, log: Callable[[str], None]) -> None:
    """Report the judge's calls, and in the end the score."""
    line.send("watch")
    observed_position = 0
    with _reading():
        while True:
            message = line.receive()
            calls, made = message["calls"], message["calls_made"]
            if not message.get("waiting_for"):
                for call in calls[max(len(calls) - (made - observed_position), 0) :]:
                    log(_printable(call_in_words(call)))
                observed_position = made
            if message["type"] == "end":
                return log(score_in_words(message))
