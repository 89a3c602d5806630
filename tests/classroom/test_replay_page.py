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
    def __init__(self, browser, path, width=1200):
        self.browser = browser
        size = {"width": width, "height": 740, "deviceScaleFactor": 1, "mobile": width < 600}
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
        "h2",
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


def test_too_much_text_is_refused(monkeypatch):
    monkeypatch.setattr(replay, "MOST_TEXT_BYTES", 1000)
    with pytest.raises(BotyardError, match="holds at most"):
        ReplayPage("", 1).add("", dict, {"words": "x" * 1000})


def test_every_id_has_a_page(env_id):
    assert "<title>" in botyard.record(env_id, "idle", max_episode_steps=1).html
