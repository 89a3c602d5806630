"""The viewer, in a real browser."""

import threading

import pytest
from matches import Served
from programs import PATIENCE_S, until

from botyard import Explanation, make_batch
from botyard.bridges.match.client import PolicyRunner
from botyard.policies import loading

NAME = "<script>alert(1)</script>"
GOAL = "<img src=x onerror=alert(2)>"
NOTHING = [0, 0, 0, 0]


class Page:
    def __init__(self, browser, address):
        self.browser = browser
        browser.get("about:blank")
        browser.get_log("browser")
        browser.get(address)

    def __getitem__(self, id):
        return self.browser.find_element("id", id).text

    def shows(self, id, text):
        until(lambda: text in self[id], f"{text!r} in #{id}")

    def offset(self, place):
        """From the canvas's centre. The half-scale rink fills it, but for a margin."""
        size = self.browser.find_element("id", "rink").size
        scale = min((size["width"] / 2 - 14) / 47, (size["height"] / 2 - 14) / 34.5)
        return round(place.real * scale), round(-place.imag * scale)

    def click(self, place):
        from selenium.webdriver import ActionChains

        rink = self.browser.find_element("id", "rink")
        pointer = ActionChains(self.browser, duration=0)
        pointer.move_to_element_with_offset(rink, *self.offset(place)).click().perform()

    def colour_at(self, place):
        script = """const canvas = document.getElementById("rink"), [x, y] = arguments;
            const pen = canvas.getContext("2d");
            return [...pen.getImageData(canvas.width / 2 + x, canvas.height / 2 + y, 1, 1).data]"""
        return tuple(self.browser.execute_script(script, *self.offset(place))[:3])


def test_a_click_shows_a_players_goal_target_and_word_and_its_name_as_text(browser):
    with Served(lockstep=True, players=2, token="a&b") as served:
        page, players = Page(browser, served.address.page), served.match.game.players
        page.shows("status", "waiting for players: 2 more")
        assert page["calls"] == ""
        client = served.join("red_0", "red_1", name=NAME)
        client.send("act", seat="red_0", action=NOTHING, goal=GOAL, target=[12, -5])
        client.send("act", seat="red_1", action=[4, 0, 6, 0])
        until(lambda: served.match.cycle == 1)
        for seat in ("red_0", "red_1"):  # a cycle in which nobody speaks
            client.send("act", seat=seat, action=NOTHING, goal=GOAL, target=[12, -5])
        until(lambda: served.match.cycle == 2)
        page.shows("calls", "0:00 start")
        assert (page["status"], page["clock"]) == ("live", "0:00")
        assert page.colour_at(players[0].position - 0.8) == (84, 168, 255)
        assert page.colour_at(players[3].position - 0.8) == (255, 105, 97)

        page.click(players[3].position)
        page.shows("heard", "word 6 from red_1")
        assert (page["name"], page["goal"], page["target"]) == (NAME, GOAL, "(-12, 5) m")
        assert len(browser.find_elements("css selector", "script, img")) == 1
        browser.refresh()
        page.shows("calls", "start")
        page.click(players[3].position)
        page.shows("heard", "word 6 from red_1")
        page.click(players[2].position)
        page.shows("goal", "guard")
        assert page["name"] == "the server"
        page.click(30j)
        until(lambda: page["player"] == "")

        loaded = browser.execute_script("return performance.getEntriesByType('resource')")
        assert {each["name"].split("/")[2] for each in loaded} == {served.address.place}
        assert [each for each in browser.get_log("browser") if each["level"] == "SEVERE"] == []
    page.shows("status", "no connection")


def test_the_score_the_clock_and_the_calls_follow_the_match_to_its_end(browser):
    with Served(players=1, wait_s=0.001, policy="team") as served:
        page = Page(browser, served.address.page)
        page.shows("status", "waiting")
        served.join("red_2").connection.close()
        page.shows("calls", "1:00 end")
        blue, red = served.match.game.teams["points"].tolist()
        page.shows("status", "a draw" if blue == red else "blue wins" if blue > red else "red wins")
    assert (page["blue-score"], page["red-score"], page["clock"]) == (f"{blue}", f"{red}", "1:00")
    calls = [line for line in served.log if line[0].isdigit()]
    assert page["calls"].splitlines() == calls[::-1]


def test_the_result_outlasts_a_reload_after_the_server_has_left(browser):
    is_kept = "caches.match('rink.js').then((copy) => arguments[0](Boolean(copy)))"
    with Served(players=1, wait_s=0.001, options={"duration_s": 5}) as served:
        page = Page(browser, served.address.page)
        until(lambda: browser.execute_async_script(is_kept), "the page's copy")
        served.join("red_2").connection.close()
        page.shows("calls", "0:05 end")
        until(lambda: page["status"] != "live")
    shown = [page[id] for id in ("status", "blue-score", "red-score", "clock", "calls")]
    assert shown[0] in ("a draw", "blue wins", "red wins")
    browser.refresh()
    page.shows("calls", "end")
    assert [page[id] for id in ("status", "blue-score", "red-score", "clock", "calls")] == shown


def test_a_click_shows_what_a_users_agent_explains(browser):
    class Agent:
        def act(self, percepts):
            return NOTHING

        def explain(self):
            return Explanation(f"lurk\n{GOAL}", (12, -5), [(20, 20)], {(0, 9): NAME})

    with Served(lockstep=True, players=2) as served:
        page, client = Page(browser, served.address.page), served.join("red_0")
        world = served.match.world
        runner = PolicyRunner(world, loading.load(Agent, world), [3], 0)
        runner.obs[:] = make_batch("Rollerslam3v3-v0").reset(seed=0)[0, 0]
        (fields,) = runner.decide()
        client.send("act", seat="red_0", **fields)
        page.shows("status", "waiting")
        page.click(served.match.game.players[3].position)
        page.shows("thoughts", GOAL)
        assert (page["goal"], page["target"]) == ("lurk", "(-12, 5) m")
        assert page.colour_at(-20 - 20j) == (255, 110, 220)
        assert len(browser.find_elements("css selector", "script, img")) == 1
        page.click(served.match.game.players[2].position)
        until(lambda: page["thoughts"] == "")


def test_the_page_outlasts_a_frozen_server_and_shows_the_next_match_on_its_port(browser):
    thaw = threading.Event()
    with Served(players=1, wait_s=0.001) as served:
        page = Page(browser, served.address.page)
        page.shows("status", "waiting")
        served.loop.call_soon_threadsafe(thaw.wait, PATIENCE_S)
        page.shows("status", "no connection")
        thaw.set()
        page.shows("status", "waiting")
        served.join("red_2").connection.close()
        page.shows("calls", "1:00 end")
    with Served(players=3, port=served.address.port):
        page.shows("status", "waiting for players: 3 more")


@pytest.mark.parametrize(("width", "height"), [(667, 375), (375, 667), (568, 320), (600, 620)])
def test_a_small_screen_has_room_for_the_rink_and_the_panel(browser, width, height):
    screen = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
    with Served(players=1) as served:
        served.callback(browser.execute_cdp_cmd, "Emulation.clearDeviceMetricsOverride", {})
        browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", screen)
        Page(browser, served.address.page).shows("status", "waiting")
        for part in ("main", "aside"):
            box = browser.find_element("tag name", part).rect
            assert min(box["width"], box["height"]) >= 200
            assert box["x"] + box["width"] <= width + 1
            assert box["y"] + box["height"] <= height + 1


def test_a_missing_token_is_explained_on_the_page(browser):
    with Served(players=1, token="right") as served:
        Page(browser, served.address._replace(token=None).page).shows("status", "needs a token")


def test_the_judge_and_what_is_said_are_shown_as_text(browser):
    with Served(lockstep=True, players=1, judge=True) as served:
        page = Page(browser, served.address.page)
        player, judge = served.join("red_0"), served.join("judge", name="<i>Ada</i>")
        page.shows("status", "waiting for the judge")
        assert page["calls"] == ""
        judge.send("say", text="start")
        player.receive("percept")
        player.send("say", seat="red_0", to="blue_1", text=GOAL)
        judge.send("say")
        page.shows("said", f"0:00 red_0 to blue_1: {GOAL}\n0:00 judge: start")
        assert page["judge"].lower() == "the judge: <i>ada</i>"
