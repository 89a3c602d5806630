"""What a notebook shows, and the notebooks of the docs in a real kernel."""

import base64
import io
import json
import pickle
import re
from types import SimpleNamespace

import gymnasium
import nbformat
import numpy as np
import pytest
from driving import ROOT
from IPython.core.formatters import DisplayFormatter
from nbclient import NotebookClient
from PIL import Image

import botyard
from botyard.classroom.jupyter import add_displays

#: For each notebook, the tag that each of its results begins with.
SHOWN = {
    "wumpus_agent": ["img", "iframe", "p", "p", "img"],
    "swarm_behaviour": ["img", "iframe", "p"],
    "rollerslam_agent": ["img", "iframe", "p"],
    "train_and_compare": ["p", None, "iframe"],
}


@pytest.fixture
def shown():
    formatter = DisplayFormatter()
    add_displays(SimpleNamespace(display_formatter=formatter))
    return formatter.formatters["text/html"]


def picture_in(html):
    data = base64.b64decode(re.search(r'base64,([^"]+)', html)[1])
    return np.array(Image.open(io.BytesIO(data)))


@pytest.mark.parametrize("name", sorted(path.stem for path in ROOT.glob("docs/notebooks/*.ipynb")))
def test_a_notebook_runs_and_shows_its_results(name, tmp_path):
    notebook = nbformat.read(ROOT / "docs" / "notebooks" / f"{name}.ipynb", as_version=4)
    if "stable_baselines3" in str(notebook):
        pytest.importorskip("stable_baselines3")
    for cell in notebook.cells:
        cell.source = cell.source.replace("STEPS = 500_000", "STEPS = 4096")
        cell.source = cell.source.replace("MATCHES = 10", "MATCHES = 1").replace("=150)", "=5)")
    NotebookClient(notebook, timeout=900, resources={"metadata": {"path": tmp_path}}).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    pages = [output.data.get("text/html") for output in outputs if "data" in output]
    assert [page and re.match(r"<(\w+)", page)[1] for page in pages] == SHOWN[name]
    assert not any("Traceback" in str(output) for output in outputs)


def test_a_wrapped_wumpus_env_shows_its_frame_and_is_left_as_it_was(shown):
    env = gymnasium.make("botyard/NanoBot-v0", render_mode="rgb_array")
    assert "Call reset()" in shown(env)
    with pytest.raises(gymnasium.error.ResetNeeded):
        env.step(0)
    env.reset(seed=3)
    assert np.array_equal(picture_in(shown(env)), env.render())
    others = [gymnasium.make_vec("botyard/NanoBot-v0", 2), botyard.aec_env("NanoBot-v0")]
    for other in [*others, botyard.make_batch("NanoBot-v0")]:
        other.reset(seed=3)
        assert np.array_equal(picture_in(shown(other)), env.render())


@pytest.mark.parametrize("world", ["wumpus", "swarm", "maze"])
def test_every_bundled_stage_is_a_picture(shown, world):
    for path in (ROOT / "stages" / world).glob("*.txt"):
        assert picture_in(shown(botyard.stages.read_stage(path))).std() > 10


def test_a_wumpus_report_is_a_table_and_still_a_plain_dict(shown):
    def agent(obs):
        return 1

    agent.__name__ = "<b>Ann</b>"
    reports = botyard.training.compare("NanoBot-v0", ["idle", agent], 2, max_episode_steps=5)
    assert json.loads(json.dumps(reports)) == reports
    assert type(pickle.loads(pickle.dumps(reports[0]))) is dict
    low, high = reports[0]["metrics"]["score"]["ci95"]
    assert f"-5.000 [{low:.3f}, {high:.3f}]" in shown(reports[0])
    assert "&lt;b&gt;Ann&lt;/b&gt;, difference" in shown(reports)


def test_nanobots_reasoning_is_a_board_with_a_short_repr(shown):
    env = gymnasium.make("botyard/NanoBot-v0", stage=botyard.stages.parse_cave("P . G\n> . ."))
    policy = botyard.load_policy("nanobot", env)
    reasoning = policy.explain(policy.predict(env.reset(seed=0)[0])[1])
    fields = re.findall(r"<td style=\"width[^>]*>(.*?)</td>", shown(reasoning))
    assert (len(fields), fields[0], fields[3]) == (6, "trap?", "visited")
    assert len(repr(reasoning)) < 120


def test_what_is_not_ours_is_shown_as_before(shown):
    class Fancy(dict):
        def _repr_html_(self):
            return "its own"

    for value in ({"env": 1}, [], [1], gymnasium.make("CartPole-v1")):
        assert shown(value) is None
    assert shown(Fancy()) == "its own"
    assert not {dict, list} & shown.type_printers.keys()
