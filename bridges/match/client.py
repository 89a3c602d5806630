"""Clients of a match server: one that plays seats with a policy, and one that follows the calls."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import numpy as np
from websockets.exceptions import ConnectionClosed, InvalidStatus, WebSocketException
from websockets.sync.client import ClientConnection, connect

from ...envs.core.actions import bounds
from ...envs.core.engine.actions import ActionValidator
from ...envs.core.engine.players import Player
from ...envs.core.engine.simulation import Episode
from ...envs.core.rng import checked_seed, fresh_seeds
from ...envs.core.world import World
from ...errors import BotyardError, brief
from ...policies import loading
from .address import Address
from .live_match import rollerslam_world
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
from .talk import END, JUDGE, START

ANSWER_S = 10.0


class ServerConnection:
    """A connection to a match server. Making one exchanges `hello` and `welcome`.

    Args:
        connection: An open WebSocket.
        token: The server's secret, if it has one.
    """

    def __init__(self, connection: ClientConnection, token: str | None) -> None:
        self._connection = connection
        self._ahead: str | bytes | None = None
        self.send("hello", version=VERSION, token=token)
        self.welcome = self.receive(ANSWER_S)
        require_version(self.welcome, "client")

    def send(self, kind: str, **fields: Any) -> None:
        """Send a message.

        Args:
            kind: Its `type`.
            **fields: Its other fields.
        """
        with suppress(ConnectionClosed):  # the next `receive` finds out why
            self._connection.send(encode(kind, **fields), text=True)

    def has_more(self) -> bool:
        """Whether a message is waiting."""
        with suppress(TimeoutError, ConnectionClosed):
            self._ahead = self._ahead or self._connection.recv(0)
        return self._ahead is not None

    def receive(self, timeout_s: float | None = None) -> Message:
        """Wait for the next message. An `error` or a lost connection raises a `BotyardError`.

        Args:
            timeout_s: How long to wait. None waits for ever.
        """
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
def connect_to(address: Address) -> Iterator[ServerConnection]:
    """Connect to a match server, for the length of a `with` block.

    Args:
        address: Where the server listens, and its token.
    """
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
        yield ServerConnection(connection, address.token)


def _printable(text: Any) -> str:
    return "".join(filter(str.isprintable, str(text)))[:1000]


class PolicyRunner:
    """Runs a policy for some seats, on the observations that the caller writes into `obs`.

    Args:
        world: The match's world.
        policy: A loaded policy.
        seats: The seats that it plays.
        seed: The match's seed, with which it chooses as it would in process. None takes a new one.
    """

    def __init__(self, world: World[Any], policy: Any, seats: list[int], seed: int | None) -> None:
        self._player = Player(policy, seats)
        world = world.with_forms(self._player.forms)
        layout, space = world.observation_layout(), world.action_set().space
        self.obs = np.zeros((len(seats), layout.size), layout.dtype)
        self._actions = np.zeros((len(seats), bounds(space).shape[1]))
        self._validator = ActionValidator(space, self._actions, (len(seats),))
        self._episode = np.zeros(1, Episode.dtype)
        self._episode["policy_seed"] = fresh_seeds(1) if seed is None else checked_seed(seed)

    def decide(self) -> Iterator[Message]:
        """Choose this cycle's actions, and yield the fields of an `act` for each seat."""
        player = self._player
        player.write(self._validator, player.decide(self.obs[None], self._episode))
        self._episode["steps"] += 1
        for place, action in enumerate(self._actions.tolist()):
            goal, target, explanation = intent_of(player.policy, player.memory, place)
            yield {
                "action": action,
                "goal": goal,
                "target": None if target is None else pair(target),
            } | ({"explanation": explanation} if explanation else {})


@contextmanager
def _reading() -> Iterator[None]:
    """Report a malformed message as a `BotyardError`. It must not wrap a policy's code."""
    try:
        yield
    except BotyardError:
        raise
    except (LookupError, TypeError, ValueError, AttributeError, ArithmeticError) as error:
        raise BotyardError(f"cannot understand the server: {brief(error)}") from None


def play(
    server: ServerConnection,
    policy: Any,
    seats: list[str] | None,
    name: str | None,
    log: Callable[[str], None],
) -> Message:
    """Play some seats to the end of the match, and return the server's `end` message.

    Args:
        server: A connection that has neither joined nor watched.
        policy: Any policy that `load_policy` takes.
        seats: Names of seats or teams. None takes the first free seat.
        name: What viewers see. With None, the server says "guest".
        log: Is given each line of progress, and the final score.
    """
    if JUDGE in (seats or ()):
        raise BotyardError("a policy cannot be the judge; use `botyard match judge`")
    with _reading():
        env_id = server.welcome["env"]
        if ":" in str(env_id):  # looking such an id up would import a module
            raise BotyardError(f"the server names a module in its id {brief(env_id)}")
        world = rollerslam_world(env_id, server.welcome["options"])
    policy = loading.load(policy, world)
    list(PolicyRunner(world, policy, [0], None).decide())  # compile, or fail, before taking a seat
    server.send("join", seats=seats, name=name, forms=dict(policy.forms))
    message = server.receive(ANSWER_S)
    if message["type"] != "end":
        with _reading():
            agents = message["seats"]
            runner = PolicyRunner(
                world, policy, [*map(world.agent_names().index, agents)], message["seed"]
            )
        log(f"playing {', '.join(agents)}")
        while (message := _next_cycle(server, agents, runner))["type"] == "percept":
            for agent, fields in zip(agents, runner.decide()):
                server.send("act", seat=agent, **fields)
    with _reading():
        log(score_in_words(message))
    return message


def _next_cycle(server: ServerConnection, agents: list[str], runner: PolicyRunner) -> Message:
    """Fill in every seat's observation. A policy slower than the match skips to the latest."""
    with _reading(), np.errstate(over="raise"):
        while (message := server.receive())["type"] == "percept":
            runner.obs[agents.index(message["seat"])] = message["observation"]
            if message["seat"] == agents[-1] and not server.has_more():
                break
    return message


def follow(server: ServerConnection, log: Callable[[str], None]) -> None:
    """Watch a match to its end, and report the judge's calls.

    Args:
        server: A connection that has neither joined nor watched.
        log: Is given a line for each call, and the final score.
    """
    server.send("watch")
    _report_calls(server, log, lambda state: None)


def judge(
    server: ServerConnection, name: str | None, duration_s: float | None, log: Callable[[str], None]
) -> None:
    """Take the judge's seat: start the match, time it, and report the calls.

    Args:
        server: A connection that has neither joined nor watched.
        name: What viewers see. With None, the server says "guest".
        duration_s: When it ends the match, in seconds played. None leaves that to the task.
        log: Is given a line for each call, and the final score.
    """

    def answer(state: Message) -> None:
        if _is_waiting(state):
            server.send("say", text=START)
        elif duration_s is not None and state["cycle"] * cycle_s >= duration_s - 1e-9:
            server.send("say", text=END)
        else:
            server.send("say", cycle=state["cycle"])

    server.send("join", seats=[JUDGE], name=name)
    with _reading():
        cycle_s = server.welcome["cycle_s"]
    _report_calls(server, log, answer)


def _is_waiting(state: Message) -> bool:
    return bool(state.get("waiting_for") or state.get("waiting_for_judge"))


def _report_calls(
    server: ServerConnection, log: Callable[[str], None], answer: Callable[[Message], None]
) -> None:
    reported = 0
    with _reading():
        while True:
            if (message := server.receive())["type"] == "joined":
                continue
            calls, made = message["calls"], message["calls_made"]
            if not _is_waiting(message):
                for call in calls[max(len(calls) - (made - reported), 0) :]:
                    log(_printable(call_in_words(call)))
                reported = made
            if message["type"] == "end":
                return log(score_in_words(message))
            answer(message)
