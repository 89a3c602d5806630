"""The judge's seat, and what players say."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from matches import Served
from programs import PATIENCE_S, until

from botyard.bridges.match import client

NOTHING, UP_RINK = [0, 0, 0, 0], [1, 0, 7, 0]
START, END = ([{"from": "judge", "text": word}] for word in ("start", "end"))


def test_players_hear_the_servers_judge_start_and_end_the_match():
    with Served(options={"duration_s": 0.2}, lockstep=True, players=1) as served:
        player, heard = served.join("red_0"), []
        for _ in range(2):
            heard.append(player.receive("percept")["heard"])
            player.send("act", seat="red_0", action=NOTHING)
        assert [*heard, player.receive("end")["heard"]] == [START, [], END]


def test_a_client_judge_sees_all_and_says_when_the_match_starts_and_ends():
    with Served(lockstep=True, players=1, judge=True) as served:
        player, judge = served.join("red_0"), served.join("judge", name="Ada")
        state = judge.receive("state")
        assert (state["waiting_for_judge"], state["judge"]) == (True, "Ada")
        assert [each["acceleration"] for each in state["players"]] == [[0, 0]] * 6
        judge.send("say", text="end")
        assert "has not started" in judge.error()
        assert "0:00 start" not in served.log
        judge.send("say", text="start")
        assert player.receive("percept")["heard"] == START
        player.send("act", seat="red_0", action=NOTHING)
        player.sync()
        assert served.match.cycle == 0  # lockstep waits for the judge too
        judge.send("say", text="one cycle left")
        assert player.receive("percept")["heard"] == [{"from": "judge", "text": "one cycle left"}]
        judge.send("say", text="end")
        end = player.receive("end")
        assert (end["cycle"], end["heard"], end["missed"]) == (1, END, 0)
        assert [call["event"] for call in end["calls"]] == ["start", "end"]
        assert judge.receive("end")["score"] == end["score"]


@pytest.mark.parametrize("lockstep", [True, False])
def test_the_judges_client_times_the_match(lockstep):
    with ThreadPoolExecutor() as pool, Served(lockstep=lockstep, judge=True) as served:
        log = []

        def judge():
            with client.connect_to(served.address) as connection:
                client.judge(connection, None, 0.5, log.append)

        pool.submit(judge).result(PATIENCE_S)
        assert (log[0], log[-2][-3:], log[-1][:4]) == ("0:00 start", "end", "blue")
        assert served.match.cycle == 5 if lockstep else 5 <= served.match.cycle < 600


def test_the_server_takes_over_from_a_judge_that_leaves_or_falls_silent():
    short = {"duration_s": 0.3}
    with Served(options=short, lockstep=True, players=1, timeout_s=0.2, judge=True) as served:
        first = served.join("judge")
        assert "taken" in served.greet().ask("join", seats=["judge"])["message"]
        first.connection.close()
        until(lambda: "guest (judge) left" in served.log)
        second = served.join("judge")
        second.send("say", text="start")
        served.join("red_0")
        assert "no action" in second.error()
        until(lambda: served.match.is_over)
        assert served.match.cycle == 3


def test_a_text_reaches_only_its_listener_in_the_next_cycle_and_is_the_speakers_action():
    with Served(lockstep=True, players=3, policy="idle") as served:
        red, blue = served.join("red_0", "red_1"), served.join("blue_2")

        def cycle():
            blue.send("act", seat="blue_2", action=NOTHING)
            return [each.receive("percept")["heard"] for each in (red, red, blue)]

        for each in (red, red, blue):
            each.receive("percept")
        red.send("act", seat="red_0", action=UP_RINK)
        red.send("say", seat="red_0", to="blue_2", text='I am at "12, −5"')
        red.send("say", seat="red_1", to="red_0", text="replaced")
        red.send("act", seat="red_1", action=UP_RINK)
        red.send("say", seat="red_1", to="red_0", text="too late", cycle=9)
        red.sync()
        assert cycle() == [[], [], [{"from": "red_0", "text": 'I am at "12, −5"'}]]
        assert [bool(a) for a in served.match.game.players.acceleration[3:5]] == [False, True]
        red.send("say", seat="red_1", to="red_0", text="still skating")
        red.send("act", seat="red_0", action=NOTHING)
        assert cycle() == [[{"from": "red_1", "text": "still skating"}], [], []]
        assert served.match.game.players.acceleration[4]


def test_bad_texts_and_judges_are_refused():
    with Served(players=6, judge=True) as served:
        player, judge, stranger = served.join("red_0"), served.join("judge"), served.greet()
        good = {"seat": "red_0", "to": "red_1", "text": "here"}
        for sender, kind, fields, error in [
            (player, "say", good | {"text": "x" * 65}, "1 to 64 printable"),
            (player, "say", good | {"text": "\x1b[2J"}, "1 to 64 printable"),
            (player, "say", good | {"text": None}, "1 to 64 printable"),
            (player, "say", good | {"to": "red1"}, "did you mean 'red_1'"),
            (player, "say", good | {"to": ["red_1"]}, "seat to say it to"),
            (player, "say", good | {"seat": "judge", "text": "end"}, "not a seat of this"),
            (player, "say", good | {"seat": {}}, "not a seat of this"),
            (judge, "say", {"text": "start", "to": "red_0"}, "speaks to everyone"),
            (judge, "say", {"text": "start", "seat": "red_0"}, "not a seat of this"),
            (judge, "act", {"seat": "red_1", "action": NOTHING}, "only action is say"),
            (judge, "join", {"seats": ["red_1"]}, "joins or watches once"),
            (stranger, "say", good, "join before"),
            (stranger, "join", {"seats": ["judge", "blue"]}, "a connection of its own"),
        ]:
            sender.send(kind, **fields)
            assert error in sender.error()
    with Served(players=1) as served:
        assert "--judge" in served.greet().ask("join", seats=["judge"])["message"]
