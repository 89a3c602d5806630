"""The match goes on, whatever its clients do."""

import gc
import json
import random
import socket
import struct
import time
import tracemalloc
from contextlib import suppress

import pytest
from matches import Served, send_all
from programs import until
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.frames import Frame, Opcode

from botyard.bridges.match import link, server
from botyard.bridges.match.client import ServerConnection, follow, play
from botyard.errors import BotyardError

LONG = {"duration_s": 86_400}
ACT = {"type": "act", "seat": "blue_0", "action": [1, 0, 7, 0], "goal": "go", "target": [1, 2]}
JOIN = {"type": "join", "seats": ["red_0", "red_1"], "name": "n", "forms": {"nearest": 2}}


@pytest.fixture
def served():
    """Afterwards, the match must still be running, and still let a player in."""
    with Served(options=LONG) as served:
        yield served
        player = served.join("red_2")
        assert player.receive("percept")["cycle"] < player.receive("percept")["cycle"]


def dropped(served):
    lines = until(lambda: [line for line in served.log if "dropped" in line], "a drop")
    until(lambda: not served.server.clients, "the connection to be let go")
    assert len(served.match.free_seats()) == len(served.match.agents)
    return lines[0]


@pytest.fixture(autouse=True)
def _short_goodbyes(monkeypatch):
    monkeypatch.setattr(link, "LINGER_S", 0.3)


@pytest.mark.parametrize(
    ("text", "error"),
    [
        ("", "not valid JSON"),
        ('{"type": "act"', "not valid JSON"),
        (b"\xff\xfe\xfd", "not valid JSON"),
        ("[" * 60_000, "nested too deeply"),
        ("9" * 60_000, "not valid JSON"),
        ("[]", "must be a JSON object"),
        ('{"type": ["act"]}', "must be a JSON object"),
        ('{"type": "dance\\ud800"}', "unknown message type"),
        (ACT | {"acton": 1}, "did you mean 'action'"),
        (ACT | {"action": [float("nan"), 0, 0, 0]}, "NaN is not a number"),
        (json.dumps(ACT).replace("7", "1e999"), "4 finite numbers"),
        (ACT | {"action": [10**400, 0, 0, 0]}, "4 finite numbers"),
        (ACT | {"action": [1, 0, 7]}, "4 finite numbers"),
        (ACT | {"action": [1, "0", True, [0]]}, "4 finite numbers"),
        (ACT | {"action": [1, 0.5, 7, 0]}, "a whole number from 0 to 18"),
        (ACT | {"seat": "blue_1"}, "not a seat of this connection"),
        (ACT | {"seat": {}}, "not a seat of this connection"),
        (ACT | {"cycle": "now"}, "cycle must be a whole number"),
        (ACT | {"goal": "g" * 33}, "1 to 32 printable"),
        (ACT | {"goal": "\x1b[2J"}, "1 to 32 printable"),
        (ACT | {"target": [1001, 0]}, "within 1000 m"),
        (JOIN, "joins or watches once"),
    ],
    ids=lambda value: str(value)[-24:].encode("unicode_escape").decode(),
)
def test_a_bad_message_gets_an_error_and_keeps_its_seat(text, error, served):
    player = served.join("blue_0", name="n" * 32)
    player.connection.send(json.dumps(ACT | {"goal": "g" * 32, "target": [1000, 0]}))
    player.connection.send(json.dumps(text) if isinstance(text, dict) else text)
    assert error in player.error()
    assert player.receive()["type"] == "percept"


@pytest.mark.parametrize(
    ("fields", "error"),
    [
        ({"seats": ["blue_1", "blue_0"]}, "the seat blue_0 is taken"),
        ({"seats": ["blue"]}, "the seat blue_0 is taken"),
        ({"seats": ["blue_1", "blue_3"]}, "unknown seat 'blue_3'"),
        ({"seats": [["blue_1"]]}, "unknown seat"),
        ({"seats": "blue_1"}, "seats must list"),
        ({"seats": []}, "seats must list"),
        ({"name": "\u202eeman"}, "printable"),
        ({"forms": []}, "forms must be an object"),
        ({"forms": {"team_size": 9}}, "unknown form"),
        ({"forms": {"nearest": 51}}, "from 1 to 50"),
    ],
)
def test_a_refused_join_takes_no_seat_and_may_be_tried_again(fields, error, served):
    served.join("blue_0")
    client = served.greet()
    assert error in client.ask("join", **fields)["message"]
    assert "join before acting" in client.ask(**ACT)["message"]
    assert client.ask("join")["seats"] == ["blue_1"]


@pytest.mark.parametrize(
    ("first", "error"),
    [
        ({"type": "hello", "version": 1, "token": "wrong"}, "the token is wrong"),
        ({"type": "hello", "version": 1, "token": "\ud800"}, "the token is wrong"),
        ({"type": "hello", "version": 1, "token": [1]}, "needs a token"),
        ({"type": "hello", "version": 2, "novelty": 1}, "version 2 is newer than 1"),
        ({"type": "hello", "token": "right"}, "version must be"),
        (JOIN, "hello must be the first"),
    ],
)
def test_a_bad_hello_ends_the_connection(first, error):
    with Served(options=LONG, token="right") as served:
        client = served.connect()
        assert error in client.ask(**first)["message"]
        with pytest.raises(ConnectionClosed):
            client.receive()
        assert served.join("blue_0").receive()["type"] == "percept"


def test_the_twentieth_mistake_ends_the_connection(served):
    player = served.join("blue_0")
    for _ in range(19):
        player.sync()
    assert player.receive()["type"] == "percept"
    player.sync()
    assert "hello must be the first" in dropped(served)


def test_a_message_may_have_64_kb_and_no_more(served):
    player, text = served.join("blue_0"), '{"type": "sizeable"}'
    player.connection.send([text, " " * (64_000 - len(text))])
    assert "sizeable" in player.error()
    player.connection.send(text.ljust(64_001))
    with pytest.raises(ConnectionClosed, match="1009"):
        player.error()
    assert "exceeds limit of 64000" in dropped(served)


def frame(opcode, data=b"", fin=True):
    return Frame(opcode, data, fin).serialize(mask=True)


FLOODS = {
    "actions": frame(Opcode.TEXT, json.dumps(ACT).encode()) * 20_000,
    "long actions": frame(Opcode.TEXT, json.dumps(ACT).encode().ljust(60_000)) * 200,
    "pings": frame(Opcode.PING) * 50_000,
    "fragments": frame(Opcode.TEXT, fin=False) + frame(Opcode.CONT, fin=False) * 50_000,
}


@pytest.mark.parametrize("kind", FLOODS)
def test_a_flood_is_cut_off(kind):
    with Served(options=LONG, wait_s=0.1) as served:
        send_all(served.deaf({"type": "join"}), FLOODS[kind])
        assert "too many messages" in dropped(served)
        cycle = served.match.cycle
        until(lambda: served.match.cycle > cycle)


def test_a_new_connection_may_send_500_frames_at_once(monkeypatch):
    monkeypatch.setattr(link, "FRAMES_PER_S", 0)
    with Served(players=1) as served:
        client = served.greet()
        for _ in range(498):
            client.connection.pong()
        client.sync()
        client.connection.pong()
        assert client.error() == "too many messages"


def test_a_player_that_stops_reading_is_dropped_and_a_viewer_skips_states(monkeypatch):
    monkeypatch.setattr(link, "MAX_BACKLOG_BYTES", 200_000)
    monkeypatch.setattr(server, "SHORTEST_FRAME_S", 0)
    with Served("Rollerslam-v0", LONG, policy="idle", wait_s=0.001) as served:
        served.deaf({"type": "watch"})
        (viewer,) = until(
            lambda: [each for each in list(served.server.clients) if each.is_watching]
        )
        viewer.link._writer.get_extra_info("socket").setsockopt(
            socket.SOL_SOCKET, socket.SO_SNDBUF, 4096
        )
        served.deaf({"type": "join", "seats": ["blue", "red"]})
        until(
            lambda: "guest (blue_0 and 39 more) was dropped: it has stopped reading" in served.log
        )
        cycle = served.match.cycle
        until(lambda: served.match.cycle > cycle + 60)
        assert viewer.link.is_open
        assert 0 < viewer.link.backlog < 10_000


def test_a_crowd_of_costly_requests_lets_each_cycle_go_first(served, monkeypatch):
    cycles, take = [], served.match.take

    def take_slowly(*arguments):
        cycles.append(served.match.cycle)
        time.sleep(3 * served.server.options.wait_s)
        return take(*arguments)

    crowd = [served.greet() for _ in range(5)]
    monkeypatch.setattr(served.match, "take", take_slowly)
    for each in crowd:
        each.send("join")
    assert [each.receive()["type"] for each in crowd] == ["joined"] * 5
    assert len(set(cycles)) == 5


def test_a_half_open_connection_is_found_and_a_quiet_one_kept(served, monkeypatch):
    monkeypatch.setattr(link, "PING_S", 0)
    monkeypatch.setattr(link, "DEAD_S", 2.5)
    quiet = served.greet()
    served.deaf({"type": "join"})
    until(lambda: "guest (blue_0) was dropped: no sign of life for 2.5 s" in served.log)
    assert quiet.ask("join", seats=["blue_1"])["type"] == "joined"


def test_a_connection_that_never_says_hello_is_closed(monkeypatch):
    monkeypatch.setattr(server, "HELLO_S", 0.2)
    with Served(options=LONG) as served:
        mute, half = served.raw(), served.raw()
        half.sendall(b"GET / HTTP/1.1\r\nHost: loc")
        assert mute.recv(1) == half.recv(1) == b""
        until(lambda: not served.server.clients)


def test_lockstep_drops_a_player_that_stalls_and_goes_on():
    with Served(options={"duration_s": 1}, lockstep=True, players=1, timeout_s=0.1) as served:
        viewer = served.greet()
        viewer.send("watch")
        assert served.join("blue_0").error() == "no action for 0.1 s"
        assert viewer.receive("end")["cycle"] == 10


def test_connections_and_viewers_are_limited(served, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(server, "MAX_CONNECTIONS", 3)
        patch.setattr(server, "MAX_VIEWERS", 2)
        answers = [served.greet().ask("watch") for _ in range(3)]
        assert [each["type"] for each in answers] == ["state", "state", "error"]
        with pytest.raises(InvalidStatus, match="503"):
            served.connect()


def status_of(served, path, host, *headers):
    plain = served.raw()
    plain.sendall("\r\n".join([f"GET {path} HTTP/1.1", f"Host: {host}", *headers, "\r\n"]).encode())
    return int(plain.makefile("rb").readline().split()[1])


def test_a_browser_is_let_in_only_from_the_servers_own_page(served):
    here = served.address.place
    assert served.connect(origin=f"http://{here}").ask("hello", version=1)["type"] == "welcome"
    for origin in ("http://other.test", "null", "http://127.0.0.1:1", f"http://{here}.other.test"):
        with pytest.raises(InvalidStatus, match="403"):
            served.connect(origin=origin)
    assert status_of(served, "/?x", "LOCALHOST:80") == 200
    assert status_of(served, "/", "other.test", "Origin: http://other.test") == 403
    assert status_of(served, "/", "[") == 403
    assert status_of(served, "/../server.py", here) == 404
    assert status_of(served, "/", here, "Upgrade: h2c") == 200


def test_with_a_token_the_server_may_have_any_name():
    with Served(options=LONG, token="right") as served:
        assert status_of(served, "/", "rink.test") == 200
        assert status_of(served, "/", "rink.test", "Origin: http://other.test") == 403


def mutated(data, rng):
    data = bytearray(data)
    for _ in range(rng.randint(1, 3)):
        at = rng.randrange(len(data))
        data[at : at + rng.randint(0, 3)] = rng.choice(
            [b"", rng.randbytes(1), b"-", b"[]", b"null", b"1e99", b'"', b"0", b"\r\n"]
        )
    return bytes(data)


def test_mutated_messages_work_or_get_an_error(served, monkeypatch):
    monkeypatch.setattr(server, "MAX_MISTAKES", 10**6)
    rng, errors = random.Random(0), 0
    for _ in range(15):
        client = served.greet()
        for message in [JOIN] * 20 + [ACT | {"seat": "red_0"}] * 40:
            client.connection.send(mutated(json.dumps(message).encode(), rng))
        client.send("last")
        while "'last'" not in client.error():
            errors += 1
        client.connection.close()
        until(lambda: not served.match.groups)
    assert 500 < errors < 900


class Playback:
    """Stands in for the connection to a server."""

    def __init__(self, texts):
        self._texts = iter(texts)

    def send(self, *_, **__):
        pass

    def recv(self, timeout):
        if timeout != 0 and (text := next(self._texts, None)):
            return text
        raise ConnectionClosed(None, None)


def test_a_client_refuses_a_newer_server():
    with pytest.raises(BotyardError, match="version 2 is newer than 1, the last that the client"):
        ServerConnection(Playback(['{"type": "welcome", "version": 2}']), None)


def test_small_messages_are_not_held_back(served):
    served.greet()
    (visitor,) = served.server.clients
    plain = visitor.link._writer.get_extra_info("socket")
    assert plain.getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY)


@pytest.mark.parametrize("role", ["join", "watch"])
def test_a_client_survives_mutated_answers_or_raises_our_error(role):
    with Served(options={"duration_s": 0.1}, players=1) as served:
        viewer = served.greet()
        answers = [viewer.welcome, viewer.ask("watch")]
        player = served.join("blue_0")
        if role == "join":
            answers[1:] = [player.joined, player.receive("percept")]
        answers.append(viewer.receive("end"))
    rng, refused = random.Random(0), 0
    for _ in range(150):
        texts, at = [json.dumps(each).encode() for each in answers], rng.randrange(len(answers))
        texts[at] = mutated(texts[at], rng)
        try:
            line = ServerConnection(Playback(texts), None)
            play(line, "idle", None, None, str) if role == "join" else follow(line, str)
        except BotyardError:
            refused += 1
    assert 75 < refused < 150


def test_mutated_streams_leave_nothing_behind(served):
    opening = (
        f"GET / HTTP/1.1\r\nHost: {served.address.place}\r\nUpgrade: websocket\r\n"
        f"Connection: Upgrade\r\nSec-WebSocket-Key: {'A' * 22}==\r\n"
        "Sec-WebSocket-Version: 13\r\n\r\n"
    ).encode()
    texts = (json.dumps(each).encode() for each in ({"type": "hello", "version": 1}, JOIN, ACT))
    frames = [Frame(Opcode.TEXT, text) for text in texts]
    frames += [Frame(Opcode.PING, b"."), Frame(Opcode.CLOSE, b"\x03\xe8")]
    rest = b"".join(struct.pack("BB4x", 128 | f.opcode, 128 | len(f.data)) + f.data for f in frames)
    rng = random.Random(0)
    for _ in range(100):
        with served.raw() as plain:
            send_all(plain, mutated(opening + rest[: rng.randrange(40)] + rest[-15:], rng))
        with served.raw() as plain, suppress(OSError):
            plain.sendall(opening)
            plain.recv(4096)
            plain.sendall(mutated(rest[: rng.choice([None, -8])], rng))  # with the close, or not
            plain.shutdown(socket.SHUT_WR)
            plain.makefile("rb").read()
    until(lambda: not served.server.clients)
    assert served.match.groups == []
    assert any("joined" in line for line in served.log)
    gc.collect()  # a task that has raised tells the loop only now


def test_clients_that_come_and_go_take_no_memory(served):
    def churn(count):
        for number in range(count):
            with served.deaf({"type": "join" if number % 2 else "watch"}) as plain:
                plain.recv(1)
                plain.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        until(lambda: not served.server.clients)
        gc.collect()
        return tracemalloc.get_traced_memory()[0]

    churn(4)
    tracemalloc.start()
    try:
        before, after = churn(10), churn(100)
    finally:
        tracemalloc.stop()
    assert after - before < 100 * 3000  # the test's own log takes some
    links = [each for each in gc.get_objects() if type(each) is link.Link]
    assert served.address[:2] not in [each._writer.get_extra_info("sockname") for each in links]
