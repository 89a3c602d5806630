"""Matches between clients that behave."""

import signal
import socket
import subprocess
import sys
import urllib.request
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from matches import Served
from programs import PATIENCE_S, command, refusal, reserved_port, until

from botyard.bridges.match import client, protocol, web
from botyard.bridges.match.address import Address, parse_address
from botyard.bridges.match.live_match import Match
from botyard.bridges.match.talk import Text
from botyard.bridges.match.views import describe_state
from botyard.cli import main
from botyard.envs.core.engine.batch import Batch
from botyard.envs.core.engine.players import Player
from botyard.envs.rollerslam.calls import judge_calls
from botyard.errors import BotyardError
from botyard.make import Seating, make_world
from botyard.policies.loading import load

NOTHING, UP_RINK, DOWN_RINK = [0, 0, 0, 0], [1, 0, 7, 0], [1, 8, 7, 0]


def to_the_nearest(obs):
    """Dash at the ball, swerving by whatever is last in the observation: the nearest opponent."""
    push = np.float32(9) * obs[12:14] + obs[-7:-5]
    return np.array([0, 1, 0, 0, 0, *push, 0, 0], np.float32)


to_the_nearest.forms = {"actions": "continuous", "nearest": 1}


def in_process(env_id, options, seed, blue, red):
    """The first seat's policy is called by hand, as a learner's is, and the batch runs the rest."""
    world = make_world(env_id, **options)
    blues, seats = world.config.sizes[0], len(world.seats())
    learner = Player(load("scripted", world), [0])
    groups = [(blue, range(1, blues)), (red, range(blues, seats))]
    players = [Player(load(policy, world), places) for policy, places in groups if places]
    limit = Seating().step_limit(env_id)
    batch = Batch(world, seats=[0], players=players, autoreset=False, max_episode_steps=limit)
    batch.reset(seed)
    while not batch.episodes["is_over"][0]:
        batch.step(learner.decide(batch.obs, batch.episodes)[None])
    return batch


@pytest.mark.parametrize(
    ("env_id", "options", "blue", "red"),
    [
        ("Rollerslam3v3-v0", {"duration_s": 20}, "team", "chase"),
        ("Rollerslam3v3-v0", {"duration_s": 5}, "random", to_the_nearest),
        ("Rollerslam-v0", {"duration_s": 2}, "team", "team"),
        ("RollerslamShoot-v0", {}, None, "idle"),
    ],
)
def test_in_lockstep_the_match_is_the_one_played_in_process(env_id, options, blue, red):
    expected = in_process(env_id, options, 3, blue, red)
    agents = expected.world.agent_names()
    mates = [agent for agent in agents[1:] if agent.startswith("blue")]
    sides = [(policy, seats) for policy, seats in [(blue, mates), (red, ["red"])] if seats]
    with (
        ThreadPoolExecutor() as pool,
        Served(env_id, options, lockstep=True, players=len(agents) - 1) as served,
    ):
        lines = [served.enter_context(client.connect_to(served.address)) for _ in sides]
        jobs = [
            pool.submit(client.play, line, *side, "a", print) for line, side in zip(lines, sides)
        ]
        ends = [job.result(PATIENCE_S) for job in jobs]
    calls = [call._asdict() for call in judge_calls(expected)]
    assert [(end["calls"], end["missed"]) for end in ends] == [(calls, 0)] * len(sides)
    assert ends[0]["cycle"] == expected.episodes["steps"][0]
    for part in ("position", "velocity"):
        assert served.match.game.players[part].tolist() == expected.game().players[part].tolist()
    assert served.match.game.ball.position == expected.game().ball.position


def test_a_step_limit_ends_a_drill():
    match = Match("RollerslamShoot-v0", {}, 0, "idle")
    while not match.is_over:
        match.step()
    assert match.cycle == 200


def acceleration(player):
    """Along the rink, as the next percept has it."""
    start, _ = player.joined["layout"]["body"]
    return player.receive("percept")["observation"][start + 4]


def test_the_last_good_action_wins():
    with Served(lockstep=True, players=2) as served:
        player, laggard = served.join("blue_0"), served.join("red_0")
        for cycle, (first, last, expected) in enumerate(
            [(UP_RINK, DOWN_RINK, -1), (DOWN_RINK, UP_RINK, 1), (DOWN_RINK, NOTHING, 1)]
        ):
            player.send("act", seat="blue_0", action=first)
            player.send("act", seat="blue_0", action=last, cycle=cycle)
            player.send("act", seat="blue_0", action=first, cycle=cycle + 1)
            player.send("act", seat="blue_0", action=[1, 4, 8, 0])
            assert "from 0 to 7" in player.error()
            laggard.send("act", seat="red_0", action=NOTHING)
            assert acceleration(player) == expected


def test_on_the_clock_silence_does_nothing_and_an_action_is_not_repeated():
    with Served(players=6) as served:
        team, viewer = served.join("blue"), served.greet()
        start = viewer.ask("watch")
        assert start["waiting_for"] == 3
        team.send("act", seat="blue_1", action=[4, 0, 5, 0], goal="shout", target=[1, 2])
        team.sync()
        served.join("red")
        heard = []
        while (state := viewer.receive("state"))["cycle"] < 10:
            heard += [state["cycle"] for player in state["players"] if player["heard"]]
        assert set(heard) <= {1}
        assert [each["position"] for each in state["players"]] == [
            each["position"] for each in start["players"]
        ]
        words = slice(*team.joined["layout"]["word"])
        percepts = [team.receive("percept") for _ in range(12)]
        assert [
            (each["cycle"], each["seat"], each["observation"][words].index(1))
            for each in percepts
            if any(each["observation"][words])
        ] == [(1, "blue_0", 5), (1, "blue_2", 5)]
        assert team.joined["seed"] is None
        assert served.server.missed >= 59


def test_the_baseline_takes_over_a_seat_that_is_left_and_gives_it_back():
    with Served(lockstep=True, players=2) as served:
        leaver, stayer = served.join("blue_0", name="Ada"), served.join("red_0")
        assert leaver.receive("percept")["cycle"] == 0
        stayer.send("act", seat="red_0", action=NOTHING)
        leaver.connection.close()
        until(lambda: served.match.cycle == 1)
        assert "Ada (blue_0) left" in served.log
        assert served.match.game.players[0].acceleration != 0
        newcomer = served.greet()
        assert newcomer.ask("join")["seats"] == ["blue_0"]
        assert newcomer.receive("percept")["cycle"] == 1


def test_a_viewer_gets_targets_in_the_rinks_frame():
    match = Match("Rollerslam3v3-v0", {}, 0, "scripted")
    group = match.take(["red_1"], "Ada", {})
    group.set_action("red_1", NOTHING, protocol.Intent("lurk", 10 + 2j))
    players = {each["seat"]: each for each in describe_state(match)["players"]}
    assert [players["red_1"][key] for key in ("name", "goal", "target")] == [
        "Ada",
        "lurk",
        [-10, -2],
    ]
    assert players["blue_2"]["goal"] == players["red_2"]["goal"] == "guard"
    assert players["blue_2"]["target"][0] < -20 < 20 < players["red_2"]["target"][0]


def test_a_state_says_who_has_fallen():
    match = Match("RollerslamTrio-v0", {}, 0, "idle")
    match.game.players[4].may_skate_from = 10
    fallen = [player["seat"] for player in describe_state(match)["players"] if player["is_down"]]
    assert fallen == ["red_1"]


def test_the_largest_messages_are_within_the_limit():
    match, widest = Match("Rollerslam-v0", {"team_size": 50}, 0, "idle"), "\U0001f6fc" * 32
    group = match.take(["blue", "red"], widest, {})
    group.intents = [protocol.Intent(widest, -700.12 - 700.12j)] * 100
    match.game.match.calls_made = 500
    match.game.players.speaker = 99
    match.last_heard = dict.fromkeys(range(100), (15, 99, 100_000))
    match.game.players.acceleration = -4.12 - 4.12j
    match.talk.deliver(100_000, [Text("blue_49", "a", 2 * widest)] * 101)
    assert 40_000 < len(protocol.encode("state", **describe_state(match))) < 64_000
    obs = np.random.default_rng(0).uniform(-1e-3, 1e-3, (2, group.layout.size)).astype(np.float32)
    obs[0, 0] = -0.0
    for row, percept in zip(
        obs, protocol.encode_percepts(0, ["a", "b"], obs, match.talk), strict=True
    ):
        assert len(percept) < 64_000
        assert np.float32(protocol.decode(percept)["observation"]).tobytes() == row.tobytes()


@pytest.fixture
def cli(monkeypatch, capsys):
    monkeypatch.setattr(sys, "path", list(sys.path))
    for name in ("BOTYARD_TOKEN", "DISPLAY", "WAYLAND_DISPLAY", "BROWSER"):
        monkeypatch.delenv(name, raising=False)
    opened = []
    monkeypatch.setattr("webbrowser.open", lambda url: opened.append(url) or True)

    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            main(["match", *arguments])
        assert stop.value.code == 0
        return capsys.readouterr().out.splitlines()

    run.opened = opened
    return run


def test_serve_prints_an_address_that_join_takes(cli):
    options = "--port 0 --lockstep --seed 3 --set duration_s=2 --token a&b=ü"
    with command("match", "serve", "Rollerslam3v3-v0", *options.split()) as server:
        address = server.expect("watch at http://127.0.0.1:").split()[-1]
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(address) as page:
            assert b"<canvas" in page.read()
        lines = cli("join", address, "--seat", "red", "--policy", "chase")
        assert server.finish() == 0
    assert lines == ["playing red_0, red_1, red_2", "blue 0 : 0 red"]
    assert server.lines[-4:] == [
        "chase (red_0 and 2 more) joined",
        "0:00 start",
        "0:02 end",
        "blue 0 : 0 red",
    ]


def test_a_server_whose_output_is_closed_plays_on(cli):
    words = "-m botyard match serve Rollerslam3v3-v0 --port 0 --lockstep --set duration_s=1"
    with subprocess.Popen([sys.executable, *words.split()], stdout=subprocess.PIPE) as server:
        try:
            address = server.stdout.readline().decode().split()[-1]
            server.stdout.close()
            assert cli("join", address)[-1] == "blue 0 : 0 red"
            assert server.wait(PATIENCE_S) == 0
        finally:
            server.kill()


def test_a_server_cannot_make_a_client_import_a_module():
    with Served(players=1) as served, client.connect_to(served.address) as line:
        line.welcome["env"] = "planted:Rollerslam-v0"
        with pytest.raises(BotyardError, match="names a module"):
            client.play(line, "idle", None, None, print)


@pytest.mark.skipif(sys.platform == "win32", reason="it cannot send Ctrl-C to one process")
def test_serve_alone_plays_and_ctrl_c_stops_it_quietly():
    with command("match", "serve", "--port", 0) as server:
        address = parse_address(server.expect("watch at").split()[-1])
        with client.connect_to(address) as line, socket.create_connection(address[:2]):
            line.send("watch")
            until(lambda: line.receive()["cycle"] > 1)
            server.popen.send_signal(signal.SIGINT)
            assert server.finish() == 130
            with pytest.raises(BotyardError, match="connection was lost"):
                client.follow(line, print)
    assert server.lines[-1] == "0:00 start"


@pytest.mark.parametrize("has_display", [False, True])
def test_watch_opens_the_viewer_and_prints_each_call_once(has_display, cli, monkeypatch):
    monkeypatch.setattr(sys, "platform", "linux")
    if has_display:
        monkeypatch.setenv("DISPLAY", "none")
    options = {"duration_s": 30}
    with ThreadPoolExecutor() as pool, Served(options=options, players=1, wait_s=0.001) as served:
        lines = pool.submit(cli, "watch", served.address.place)
        until(lambda: any(each.is_watching for each in list(served.server.clients)))
        served.join("red_2").connection.close()
        lines = lines.result(PATIENCE_S)
    assert cli.opened == [served.address.page] * has_display
    if not has_display:
        assert lines.pop(0).endswith(
            f"no browser here; to see the match, open {served.address.page}"
        )
    assert lines[:-1] == [line for line in served.log if line.startswith("0:")]
    assert lines[0] == "0:00 start"


@pytest.mark.parametrize(
    ("arguments", "error"),
    [
        ("serve Wumpus-v0", "a match is one of Rollerslam-v0"),
        ("serve --set actions=continuous", "each client chooses its own"),
        ("serve --port 0 --set opponents=chase", "--policy plays the free seats"),
        ("serve --wait 41", "--wait must be a whole number from 0 to 40"),
        ("serve --port 65536", "--port must be"),
        ("serve --cycle-ms 0", "--cycle-ms must be"),
        ("serve --timeout nan", "--timeout must be"),
        ("serve --token=", "--token must be"),
        ("serve --port 0 --policy tem", "did you mean 'team'"),
        ("serve --port {port}", "port {port} is not free; choose another with --port"),
        ("join 127.0.0.1:{port}", "start one with `botyard match serve`"),
        ("watch 127.0.0.1:{port}", "no match server answers at 127.0.0.1:{port}"),
        ("join 127.0.0.1:{port} --name " + "n" * 33, "--name must be 1 to 32"),
        ("join ftp://127.0.0.1:{port}", "the address must look like"),
        ("watch 127.0.0.1:port", "the address must look like"),
    ],
)
def test_a_command_says_what_is_wrong(arguments, error, cli, capsys):
    with reserved_port() as port:
        said = refusal(capsys, "match", *arguments.format(port=port).split())
    assert error.format(port=port) in said


@pytest.mark.parametrize("verb", ["serve", "join", "watch"])
def test_without_websockets_the_extra_is_named(verb, cli, capsys, monkeypatch):
    monkeypatch.setitem(sys.modules, "websockets", None)
    with reserved_port() as port:
        place = ["--port", port] if verb == "serve" else [f"127.0.0.1:{port}"]
        assert 'pip install "botyard[server]"' in refusal(capsys, "match", verb, *place)


def test_join_reports_a_taken_seat_and_a_wrong_token(cli, capsys):
    with Served(token="right", players=6) as served:
        served.join("red_1")
        join = ("match", "join", served.address.place, "--seat", "red")
        assert "red_1 is taken; free: blue_0" in refusal(capsys, *join, "--token", "right")
        assert "the token is wrong" in refusal(capsys, *join, "--token", "wrong")
        assert "needs a token" in refusal(capsys, *join)


def test_addresses_are_read_as_people_write_them():
    assert parse_address(" localhost ") == Address("localhost", 7655)
    assert parse_address("ws://[::1]:80", "t") == Address("::1", 80, "t")
    assert parse_address("https://rink.test/").socket == "wss://rink.test:443/"
    assert parse_address(Address("::1", 9, "a+b #&").page) == Address("::1", 9, "a+b #&")
    with pytest.raises(BotyardError, match="the address must look like"):
        parse_address("7655")


@pytest.mark.parametrize(("host", "has_token"), [("127.0.0.1", False), ("0.0.0.0", True)])
def test_beyond_loopback_there_is_always_a_token(host, has_token):
    listener = type("Listener", (), {"getsockname": lambda _: (host, 1)})()
    assert (len(web.address_of(listener, None).token or "") >= 16) == has_token
