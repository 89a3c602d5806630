"""The replay page, in a real browser."""

import base64
import io
import random
import time

import gymnasium
import numpy as np
import pytest
from PIL import Image
from programs import until

import botyard
from botyard import BotyardError
from botyard.envs.core.render import filmstrip, replay
from botyard.envs.core.render.replay import Event, ReplayPage
from botyard.wumpus import Action

MARKUP = "</template></script><img src=x onerror=alert(1)> $title &amp; é"

PLAY_A_STEP = """
const [button, caption, done] = arguments;
const watch = () => {
  if (caption.textContent.endsWith("step 0")) return requestAnimationFrame(watch);
  button.click();
  done();
};
button.click();
watch();
"""


class Page:
    def __init__(self, browser, path, width=1200, height=740):
        self.browser = browser
        size = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": width < 600}
        browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)
        browser.get(path.as_uri())

    def __getitem__(self, id):
        return self.browser.find_element("id", id)

    def all(self, selector):
        return self.browser.find_elements("css selector", selector)

    def rows(self, table):
        rows = self.all("table")[table].find_elements("tag name", "tr")[1:]
        return [[cell.text for cell in row.find_elements("tag name", "td")] for row in rows]

    def pictures(self, step):
        until(lambda: self["pictures"].get_attribute("data-step") == str(step), "the picture")
        script = "return [...document.querySelectorAll('canvas')].map((c) => c.toDataURL())"
        files = [base64.b64decode(url.split(",")[1]) for url in self.browser.execute_script(script)]
        return [np.array(Image.open(io.BytesIO(file)).convert("RGB")) for file in files]

    def scrub(self, step):
        script = "arguments[0].value = arguments[1]; arguments[0].dispatchEvent(new Event('input'))"
        self.browser.execute_script(script, self["scrub"], step)


@pytest.fixture(scope="module")
def wumpus_game(tmp_path_factory):
    """A recording, and the same episode through Gymnasium."""
    path = botyard.record("NanoBot-v0", seed=3, out=tmp_path_factory.mktemp("r") / "a.html").path
    env = gymnasium.make("botyard/NanoBot-v0", render_mode="rgb_array")
    env.reset(seed=3)
    frames, steps, is_over = [env.render()], [], False
    while not is_over:
        action = env.unwrapped.expert_action()
        _, reward, terminated, truncated, info = env.step(action)
        frames.append(env.render())
        steps.append((Action(action).name, reward, info))
        is_over = terminated or truncated
    return path, frames, steps


@pytest.mark.parametrize("width", [1200, 360])
def test_a_wumpus_page_steps_scrubs_plays_and_pauses(browser, wumpus_game, width):
    from selenium.webdriver import ActionChains, Keys

    path, frames, steps = wumpus_game
    page, last = Page(browser, path, width), len(steps)
    assert np.array_equal(page.pictures(0), [frames[0]])
    assert page.rows(0) == [["hunter_0", "", "", steps[0][0]]]
    page["next"].click()
    page["next"].click()
    page["back"].click()
    assert page["caption"].text == "seed 3, step 1"
    assert page.rows(0) == [["hunter_0", steps[0][0], "-0.001", steps[1][0]]]
    assert "goal: explore" in page["panels"].text
    assert np.array_equal(page.pictures(1), [frames[1]])

    ActionChains(browser, duration=0).click(page["scrub"]).perform()
    middle = int(page["scrub"].get_attribute("value"))
    assert abs(middle - last / 2) <= 1
    assert np.array_equal(page.pictures(middle), [frames[middle]])
    page["scrub"].send_keys(Keys.END)
    assert page.rows(0) == [["hunter_0", "LEAVE", f"{steps[-1][1]:g}", ""]]
    assert dict(page.rows(1))["score"] == f"{steps[-1][2]['score']:g}"
    assert np.array_equal(page.pictures(last), [frames[last]])

    # From the end, it starts again. The page itself clicks pause, or a slow test would be too late.
    browser.execute_async_script(PLAY_A_STEP, page["play"], page["caption"])
    paused = page["caption"].text
    assert paused in ("seed 3, step 1", "seed 3, step 2")
    time.sleep(0.5)
    assert (page["caption"].text, page["play"].text) == (paused, "Play")
    page["speed"].send_keys("16")
    page["play"].click()
    until(lambda: page["play"].text == "Play")
    assert page["caption"].text == f"seed 3, step {last}"

    assert browser.execute_script("return document.documentElement.scrollWidth") <= width
    assert min(button.size["height"] for button in page.all("nav button")) >= 44
    assert browser.execute_script("return performance.getEntriesByType('resource')") == []
    assert [each for each in browser.get_log("browser") if each["level"] == "SEVERE"] == []


def test_a_wumpus_page_works_inline_in_a_notebook(browser, tmp_path):
    recording = botyard.record("NanoBot-v0", max_episode_steps=2)
    assert len(repr(recording)) < 80
    (tmp_path / "cell.html").write_text(recording._repr_html_(), encoding="utf-8-sig")
    page = Page(browser, tmp_path / "cell.html")
    browser.switch_to.frame(0)
    until(lambda: page.all("canvas"))
    page["next"].click()
    until(lambda: page["caption"].text == "seed 0, step 1")


def test_text_stays_text_wherever_it_goes(browser, tmp_path):
    made, grey = ReplayPage(MARKUP, 10), np.full((8, 8, 3), 99, np.uint8)
    for step in range(2):
        panels = {MARKUP: MARKUP, "table": [[MARKUP], [MARKUP]]}
        events = [Event(MARKUP, MARKUP), Event("calls", f"call {step}")]
        made.add(MARKUP, lambda: {"map": grey, MARKUP: grey}, panels, events)
    (tmp_path / "a.html").write_text(made.finish(), encoding="utf-8")
    page = Page(browser, tmp_path / "a.html", 360)
    page.pictures(0)
    for where in (
        "h1",
        "#caption",
        "#panels h2",
        "pre",
        "th",
        "td",
        "figure + figure",
        "label",
        "#log span",
    ):
        assert page.all(where)[0].text.strip() == MARKUP
    assert (browser.title, len(page.all("script")), page.all("img")) == (MARKUP, 1, [])
    assert browser.execute_script("return document.documentElement.scrollWidth") <= 360

    page.all("#kinds input")[0].click()
    assert [line.text[-6:] for line in page.all("#log button")] == ["call 0", "call 1"]
    page.all("#log button")[1].click()
    assert page["scrub"].get_attribute("value") == "1"


def test_a_long_game_keeps_every_steps_words_and_thins_its_pictures(browser, tmp_path, monkeypatch):
    def noise(step):
        return np.random.default_rng(step).integers(0, 256, (20, 20 + step // 1500, 3), np.uint8)

    monkeypatch.setattr(filmstrip, "MOST_BYTES", 50_000)
    made = ReplayPage("long", 10)
    for step in range(2000):
        made.add(f"t{step}", lambda s=step: {"a": noise(s)}, {"n": f"{step}"}, (), step == 777)
    path = tmp_path / "a.html"
    path.write_text(made.finish(), encoding="utf-8")
    assert path.stat().st_size < 110_000  # all of the pictures would take 3 MB
    page = Page(browser, path)
    page.pictures(0)
    for step, pictured in ((777, 777), (1025, 1024), (1537, 1536)):
        page.scrub(step)
        assert np.array_equal(page.pictures(pictured), [noise(pictured)])
        assert page.all("pre")[0].text == str(step)
        assert page["note"].text == f"Picture: t{pictured}" * (step != pictured)


def test_a_wumpus_agents_prints_are_logged_and_its_random_choices_repeat(browser, tmp_path, capsys):
    class Restless:
        def act(self, percepts):
            print(MARKUP)
            return random.choice([Action.TURN_LEFT, Action.TURN_RIGHT])

    before = random.getstate()
    first = botyard.record("NanoBot-v0", Restless, out=tmp_path / "a.html", max_episode_steps=9)
    assert random.getstate() == before
    assert capsys.readouterr().out == f"{MARKUP}\n" * 9
    random.random()
    assert botyard.record("NanoBot-v0", Restless, max_episode_steps=9).html == first.html
    page = Page(browser, first.path)
    page.pictures(0)
    assert page.all("#log button")[2].text == f"seed 0, step 2  {MARKUP}"
    with pytest.raises(BotyardError, match="already exists"):
        botyard.record("NanoBot-v0", Restless, out=first.path)


@pytest.fixture(scope="module")
def long_page(tmp_path_factory):
    """It has 2,500 lines of log, long words, and a robot's cameras."""
    made, path = ReplayPage("long", 100, 10**7), tmp_path_factory.mktemp("r") / "long.html"
    cameras = {f"Camera: camera_{at}": np.zeros((40, 64, 3), np.uint8) for at in range(5)}
    pictures = {"The maze": np.zeros((550, 500, 3), np.uint8)} | cameras
    for step in range(2500):
        panels = {
            "Prose": "many words " * 200 + "end",
            "Wide": [[f"column_{at}" for at in range(30)], [step] * 30],
        }
        made.add(f"t{step}", lambda: pictures, panels, [Event("prints", f"line {step}")])
    path.write_text(made.finish(), encoding="utf-8")
    return path


IS_IN_VIEW = """const box = arguments[0].getBoundingClientRect();
const isThere = (x, y) => arguments[0].contains(document.elementFromPoint(x, y));
return isThere(box.left + 2, box.top + 2) && isThere(box.right - 2, box.bottom - 2)"""
WAIT_FRAMES = """let left = 5;
const wait = (done) => (left-- ? requestAnimationFrame(() => wait(done)) : done());
wait(arguments[0])"""


@pytest.mark.parametrize(("width", "kind"), [(1200, "mouse"), (360, "touch")])
def test_a_slow_click_on_a_line_counts_while_it_plays(browser, long_page, width, kind):
    page = Page(browser, long_page, width)
    page.pictures(0)
    page["play"].click()
    until(lambda: int(page["scrub"].get_attribute("value")) > 10)
    box = page["log"].rect
    point = {"x": box["x"] + 20, "y": box["y"] + box["height"] / 2}
    script = "onpointerdown = (event) => (window.pressed = event.target.closest('button'))"
    browser.execute_script(script)
    for is_down in (True, False):
        if kind == "touch":
            event = {
                "type": "touchStart" if is_down else "touchEnd",
                "touchPoints": [point] * is_down,
            }
            browser.execute_cdp_cmd("Input.dispatchTouchEvent", event)
        else:
            event = {"type": "mousePressed" if is_down else "mouseReleased", "clickCount": 1}
            browser.execute_cdp_cmd("Input.dispatchMouseEvent", event | point | {"button": "left"})
            browser.execute_async_script(WAIT_FRAMES)
    caption = browser.execute_script("return pressed.textContent").split()[0]
    until(lambda: page["caption"].text == caption, "the line's step")
    assert page["play"].text == "Play"
    assert all(browser.execute_script(IS_IN_VIEW, canvas) for canvas in page.all("canvas"))


@pytest.mark.parametrize("width", [1200, 360])
def test_every_line_and_every_word_can_be_reached_by_keyboard(browser, long_page, width):
    from selenium.webdriver import ActionChains, Keys

    def press(*keys):
        ActionChains(browser, duration=0).send_keys(*keys).perform()
        return browser.switch_to.active_element

    page = Page(browser, long_page, width)
    page.pictures(0)
    assert (page["earlier"].text, page["later"].text) == ("0 earlier lines", "1,500 later lines")
    page["later"].send_keys(Keys.ENTER * 3)
    assert (page["earlier"].text, page["later"].text) == ("1,500 earlier lines", "0 later lines")
    page.all("#log button:last-child")[0].click()
    assert page["caption"].text == "t2499"
    page.all("#log button:first-child")[0].click()
    line = press(Keys.UP, Keys.ENTER)
    assert (line.text, page["caption"].text) == ("t1499  line 1499", "t1499")
    assert press(Keys.RIGHT, Keys.RIGHT) == line  # a step leaves the focus alone
    assert page["caption"].text == "t1501"

    prose, wide = page.all(".body")
    assert press(Keys.TAB) == prose
    assert prose.get_property("scrollWidth") == prose.get_property("clientWidth")
    assert prose.get_property("scrollHeight") == prose.get_property("clientHeight")
    assert (press(Keys.RIGHT), page["caption"].text) == (prose, "t1502")
    assert press(Keys.TAB, Keys.RIGHT) == wide
    until(lambda: wide.get_property("scrollLeft") > 0, "the table to scroll")
    assert page["caption"].text == "t1502"
    assert all(browser.execute_script(IS_IN_VIEW, canvas) for canvas in page.all("canvas"))


@pytest.mark.parametrize(("width", "height"), [(1366, 620), (360, 640), (667, 375)])
def test_the_cameras_stay_in_view_with_the_last_words(browser, long_page, width, height):
    page = Page(browser, long_page, width, height)
    assert len(page.pictures(0)) == 6
    cell = page.all("td:last-child")[0]
    browser.execute_script("arguments[0].scrollIntoView()", cell)
    assert all(browser.execute_script(IS_IN_VIEW, each) for each in [cell, *page.all("canvas")])
    assert page.all("canvas")[0].size["height"] > height / 5


def test_too_much_text_is_refused(monkeypatch):
    monkeypatch.setattr(replay, "MOST_TEXT_BYTES", 1000)
    with pytest.raises(BotyardError, match="holds at most"):
        ReplayPage("", 1).add("", dict, {"words": "x" * 1000})


def test_every_id_has_a_page(env_id):
    assert "<title>" in botyard.record(env_id, "idle", max_episode_steps=1).html
