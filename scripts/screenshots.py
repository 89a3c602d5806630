"""Screenshots of our own windows and pages. The pages need Chromium, its driver and selenium."""

import contextlib
import io
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from filming import STORY_ID, STORY_POLICY, story_seed
from PIL import Image
from workspace import ROOT

import botyard
from botyard.bridges.keyboard.session import CaveSession, Session

BOTYARD = [sys.executable, "-m", "botyard"]
FLAGS = """headless disable-gpu no-first-run disable-background-networking disable-component-update
disable-dev-shm-usage no-proxy-server hide-scrollbars"""
PATIENCE_S = 300
#: The two slips that docs/erebus-debugging.md has its reader make.
SLIPS = {
    '"i i c", x, z,': '"i i c", x, -z,',
    "rows = self.matrix()": "rows = list(zip(*self.matrix()))",
}


def play() -> Image.Image:
    session = Session("Maze-v0", {}, 1, print)
    session.press("up")
    for _ in range(5):
        session.frame()
        session.step()
    return Image.fromarray(session.frame().pixels)


def settings() -> Image.Image:
    import pygame

    from botyard.bridges.settings.window import BAR_PX, SettingsWindow

    os.environ["SDL_VIDEODRIVER"] = "dummy"
    session = CaveSession("Wumpus-v0", {}, 4, print)
    frame = session.frame()
    with SettingsWindow("Wumpus-v0", session, print) as window:
        window.show(frame)
        window._window.size = frame.width, frame.height + BAR_PX  # whatever the desktop's size
        window.repaint()
        window._ask_settings()
        window.events()
        surface = window._window.get_surface()
        return Image.frombytes("RGB", surface.size, pygame.image.tobytes(surface, "RGB"))


@contextlib.contextmanager
def _browser(address: str) -> Iterator[Any]:
    from selenium import webdriver

    if not (driver := shutil.which("chromedriver")):
        sys.exit("a screenshot of a page needs Chromium and chromedriver")
    options = webdriver.ChromeOptions()
    for flag in FLAGS.split():
        options.add_argument(f"--{flag}")
    options.add_argument("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
    if hasattr(os, "geteuid") and os.geteuid() == 0:  # Chromium refuses root otherwise
        options.add_argument("--no-sandbox")
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as browser:
        browser.get(address)
        yield browser


def _shot(browser: Any, width: int, height: int) -> Image.Image:
    screen = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", screen)
    browser.execute_async_script("setTimeout(arguments[0], 500)")  # its pictures load
    return Image.open(io.BytesIO(browser.get_screenshot_as_png()))


def _click_log(browser: Any, words: str, index: int = 0) -> None:
    lines = browser.find_elements("xpath", f"//*[@id='log']/*[contains(., '{words}')]")
    lines[index].click()


def replay() -> Image.Image:
    """The replay page at the shot, on a wide screen and on a phone."""
    with tempfile.TemporaryDirectory() as folder:
        page = Path(folder, "game.html")
        botyard.record(STORY_ID, STORY_POLICY, seed=story_seed(), reasoning=True, out=page)
        with _browser(page.as_uri()) as browser:
            _click_log(browser, "scream")
            both = Image.new("RGB", (1500, 680), "white")
            both.paste(_shot(browser, 1100, 680))
            both.paste(_shot(browser, 380, 680), (1120, 0))
            return both


def viewer() -> Image.Image:
    """The match viewer after two scores, with one player chosen."""
    from selenium.webdriver.support.ui import Select, WebDriverWait

    command = [*BOTYARD, "match", "serve", "--seed", "0", "--port", "0", "--cycle-ms", "30"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            with _browser(server.stdout.readline().split()[-1]) as browser:
                calls = browser.find_element("id", "calls")
                WebDriverWait(browser, PATIENCE_S).until(lambda _: calls.text.count("+") >= 2)
                Select(browser.find_element("id", "seat")).select_by_value("blue_2")
                return _shot(browser, 1200, 720)
        finally:
            server.terminate()


@contextlib.contextmanager
def _erebus_game(*outputs: str) -> Iterator[Path]:
    code = (ROOT / "examples" / "erebus_explorer.py").read_text(encoding="utf-8")
    for right, wrong in SLIPS.items():
        if right not in code:
            sys.exit(f"examples/erebus_explorer.py no longer has {right!r}")
        code = code.replace(right, wrong)
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "main.py").write_text(code, encoding="utf-8")
        command = [*BOTYARD, "erebus", "run", "main.py", "--world", "starter", *outputs]
        subprocess.run(command, cwd=folder, check=True, stdout=subprocess.DEVNULL)
        yield Path(folder)


def erebus_replay() -> Image.Image:
    with (
        _erebus_game("--video", "game.html") as folder,
        _browser((folder / "game.html").as_uri()) as browser,
    ):
        _click_log(browser, "misidentification: F")
        return _shot(browser, 1200, 900)


def erebus_map() -> Image.Image:
    with _erebus_game("--map-review", "map.png") as folder, Image.open(folder / "map.png") as image:
        return image.copy()
