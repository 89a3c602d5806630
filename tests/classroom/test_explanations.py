"""An agent shows its mind: `explain()`, its marks, and what a recording keeps of a game."""

import random
import re
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from replays import final_metrics, read_page

import botyard
from botyard import BotyardError, Explanation, PolicyError
from botyard.envs.core.render.canvas import Canvas
from botyard.envs.core.render.marks import MARK, Overlay
from botyard.training.evaluation.setup import resolve
from botyard.training.recording.frames import Playback
from botyard.wumpus import Action

turns = 0


class Turner:
    def act(self, percepts):
        global turns
        turns += 1
        return random.choice([Action.TURN_LEFT, Action.TURN_RIGHT])

    def explain(self):
        random.random()
        return f"turn {turns}"


class Caller(Turner):
    def __call__(self, obs):
        return self.act(obs)


class Predictor(Turner):
    def predict(self, obs, state, episode_start, deterministic):
        return [self.act(obs)], None


class Batched:
    def initial_state(self, seeds):
        return (np.zeros(len(seeds), int),)

    def predict(self, obs, state, episode_start, deterministic):
        return np.ones(len(obs), int), (state[0] + 1,)

    def explain(self, state, index):
        return {"text": f"turn {state[0][index]}"}


def function(obs):
    return Turner().act(obs)


function.explain = lambda: f"turn {turns}"


@pytest.mark.parametrize("agent", [Turner, Turner(), Caller().act, Predictor, Batched, function])
def test_every_kind_of_agent_explains_each_step_of_its_own_episode(agent):
    steps, log = read_page(botyard.record("NanoBot-v0", agent, 2, max_episode_steps=2).html)
    assert [step["Reasoning"] for step in steps] == ["turn 1", "turn 2", "turn 2"] * 2
    goals = [(at, text) for at, kind, text in log if kind == "reasoning"]
    assert goals == [(at, f"goal: turn {at % 3 + 1}") for at in (0, 1, 3, 4)]


def test_an_agent_that_plays_in_text_explains_too():
    class Talker(Turner):
        def act(self, text):
            return super().act(text).name

    page = botyard.record("WumpusText-v0", Talker, reasoning=True, max_episode_steps=2)
    assert [step["Reasoning"] for step in read_page(page.html)[0]] == ["turn 1", "turn 2", "turn 2"]


def test_explaining_changes_no_choice():
    class Silent(Turner):
        explain = None

    pages = [botyard.record("NanoBot-v0", each, max_episode_steps=9) for each in (Turner, Silent)]
    told, silent = ([step["Actions"] for step in read_page(page.html)[0]] for page in pages)
    assert told == silent


def test_an_explanation_keeps_its_own_copy_and_has_its_marks_in_words():
    route = [[0, 1]]
    explanation = Explanation("go", 2 + 1j, route, {(1, 1): 1 / 3}, {"last": Action.SHOOT})
    route[0][0] = 5
    lines = ["go", "target: (2, 1)", "route: (0, 1)", "labels: (1, 1) 0.3333", "last: SHOOT"]
    assert str(explanation).splitlines() == lines


@pytest.mark.parametrize(
    ("explain", "cause"),
    [
        (lambda self: 3, "must return a string"),
        (lambda self: {"rout": []}, "did you mean 'route'"),
        (lambda self: {"route": (1, 2)}, "each place of route must be a pair"),
        (lambda self: Explanation(target=(1, np.nan)), "target must be a pair of finite"),
        (lambda self: Explanation(labels={"pit": (1, 2)}), "each key of labels"),
        (lambda self: Explanation(labels=["pit"]), "labels must be a dict"),
        (lambda self: self.plan, "raised AttributeError"),
        (lambda self, percepts: "", "called with no arguments"),
    ],
)
def test_a_slip_in_explain_is_named_with_its_line(explain, cause):
    agent = type("Agent", (Turner,), {"explain": explain})
    line = re.escape(f"{__file__}, line {explain.__code__.co_firstlineno})")
    with pytest.raises(PolicyError, match=f"{cause}.*{line}, at step 0"):
        botyard.record("NanoBot-v0", agent)


class Capital:
    def Act(self, percepts):
        return Action.MOVE


class Needy(Turner):
    def __init__(self, size):
        self.size = size


@pytest.mark.parametrize("agent", [Capital, Needy])
def test_a_class_that_cannot_play_is_named_with_its_line(agent):
    with pytest.raises(BotyardError, match=r"test_explanations.py, line \d+"):
        botyard.evaluate("NanoBot-v0", agent, 1)


def test_a_recorded_agent_has_the_whole_of_stdout():
    def hunter(obs):
        sys.stdout.buffer.write("é".encode(sys.stdout.encoding))
        return Action.TURN_LEFT

    assert len(read_page(botyard.record("NanoBot-v0", hunter, max_episode_steps=1).html)[0]) == 2


def test_a_users_file_is_blamed_also_where_it_lies_among_ours():
    path, names = str(Path(botyard.__file__).with_name("scripted_hunter.py")), {"__name__": "mine"}
    exec(compile("class Agent:\n  def act(self, p):\n    return p.nope", path, "exec"), names)
    with pytest.raises(PolicyError, match=re.escape(f"({path}, line 3), at step 0")):
        botyard.evaluate("NanoBot-v0", names["Agent"], 1)


def first_frames(env_id, explain, **options):
    """The playback of an idle agent, its first frame, and that frame without reasoning."""
    actions = resolve(env_id, "idle", options).world.action_set()

    class Agent:
        def act(self, percepts):
            self.percepts = percepts
            return np.reshape(actions.idle, actions.space.shape)

    Agent.explain = lambda self: explain(self.percepts)
    setup = resolve(env_id, Agent, options, 1)
    playbacks = [Playback(setup, reasoning) for reasoning in (True, False)]
    return playbacks[0], *(each.frame(next(each.moments())) for each in playbacks)


@pytest.mark.parametrize(
    ("env_id", "options", "own_place"),
    [
        ("NanoBot-v0", {}, lambda p, game: (p.row, p.col)),
        ("NanoBotDrive-v0", {}, lambda p, game: (game.players[0].row, game.players[0].col)),
        ("MazeTiles-v0", {}, lambda p, game: p.position),
        ("SwarmWander-v0", {"others": "idle"}, lambda p, game: (0, 0)),
        ("RollerslamShoot-v0", {}, lambda p, game: complex(game.players[0].position)),
    ],
)
def test_a_target_at_an_agents_own_place_rings_it(env_id, options, own_place):
    batch = botyard.make_batch(env_id, **options)
    batch.reset(seed=0)
    playback, marked, plain = first_frames(
        env_id, lambda p: Explanation(target=own_place(p, batch.game())), **options
    )
    rows, columns = np.nonzero((marked == MARK).all(axis=-1))
    x, y = playback._viewer.renderer().seat_pixel(batch.game(), 0)
    assert (columns.mean(), rows.mean()) == pytest.approx((x, y), abs=6)
    assert not (plain == MARK).all(axis=-1).any()


def test_marks_go_by_row_and_column_and_the_text_goes_below():
    told = Explanation("\nwhy \0\u0301", (0, 3), [(2, 0), (1e300, 0)], {(1, 2): "P?", (3, 3): ""})
    playback, marked, plain = first_frames("NanoBot-v0", lambda percepts: told)
    renderer = playback._viewer.renderer()

    def field(frame, row, col):
        x, y = renderer.corner(row, col)
        return frame[y : y + renderer.field_px, x : x + renderer.field_px]

    assert (field(marked, 0, 3) == MARK).all(axis=-1).any()
    assert (field(marked, 2, 0)[60, 60] == MARK).all()
    assert (field(marked, 1, 2) != field(plain, 1, 2)).any()
    assert marked[len(plain) + 2 :].max() > 200


def test_in_a_world_of_ones_own_a_place_is_a_pixel():
    canvas = Canvas(60, 40)
    Overlay(canvas, object(), None).draw_marks(0, Explanation(route=[(50, 10)]))
    assert np.argwhere((canvas.pixels == MARK).all(axis=-1)).mean(axis=0).tolist() == [10, 50]


def test_a_swarm_shows_each_robots_role_plan_and_registers_under_its_number():
    steps, _ = read_page(botyard.record("SwarmStreet-v0", reasoning=True, max_episode_steps=3).html)
    header, *rows = steps[2]["Reasoning"]
    robots = [dict(zip(header, row, strict=True)) for row in rows]
    assert [robot["agent"] for robot in robots] == [row[0] for row in steps[2]["Actions"][1:]]
    pairs = {(robot["role"], robot["plan"]) for robot in robots}
    assert {("leader", "tail"), ("normal", "search")} <= pairs
    assert {"docking", "sensors"} <= set(header)
    assert [robot["plan_ticks"] for robot in robots if robot["role"] == "leader"] == ["2"]

    setup = resolve("SwarmStreet-v0", "scripted", {}, 1)
    page, video = Playback(setup, False, is_page=True), Playback(setup, False)
    numbered, plain = (each.frame(next(each.moments())) for each in (page, video))
    env = botyard.parallel_env("SwarmStreet-v0", render_mode="rgb_array")
    env.reset(seed=0)
    assert np.array_equal(plain, env.render())
    for robot in page.runner.batch.game().robots:
        x, y = map(round, page._viewer.renderer().pixel(robot.x, robot.y))
        assert (numbered != plain)[y - 20 : y - 16, x - 2 : x + 2].any()


class Crasher(Turner):
    def act(self, percepts):
        print("still here")
        return self.choose() if turns == 3 else super().act(percepts)

    def choose(self):
        return [][0]


@pytest.mark.parametrize("name", ["a.html", "a.gif", None])
def test_an_agent_that_crashes_is_recorded_up_to_there_and_still_fails(tmp_path, name):
    with pytest.raises(PolicyError, match=r"IndexError.*at step 3") as caught:
        botyard.record("NanoBot-v0", Crasher, 2, out=name and tmp_path / name, reasoning=True)
    recording = caught.value.recording
    assert (f"{recording.path} shows the game" in str(caught.value)) == bool(name)
    if name == "a.gif":
        with Image.open(tmp_path / name) as film:
            assert film.n_frames == 4
        return
    steps, log = read_page((tmp_path / name).read_text("utf-8") if name else recording.html)
    assert len(steps) == 4
    assert re.findall(r", in (\w+)", steps[3]["Error"]) == ["act", "choose"]
    assert steps[3]["Reasoning"] == "turn 3"
    assert [line[:2] for line in log[-2:]] == [(3, "prints"), (3, "errors")]


def test_a_bad_first_action_gets_a_page_too(tmp_path):
    with pytest.raises(BotyardError, match="but returned 99"):
        botyard.record("NanoBot-v0", lambda obs: 99, out=tmp_path / "a.html")
    assert "but returned 99" in read_page((tmp_path / "a.html").read_text("utf-8"))[0][0]["Error"]


@pytest.mark.parametrize(
    ("env_id", "steps", "wanted"),
    [
        ("RollerslamShoot-v0", None, r" by blue_0, \+\d"),
        ("MazeTiles-v0", 60, "report"),
    ],
)
def test_goals_and_reports_are_lines_of_the_log(env_id, steps, wanted, monkeypatch):
    monkeypatch.setattr(Playback, "frame", lambda *_: np.zeros((2, 2, 3), np.uint8))
    limit = {"max_episode_steps": steps} if steps else {}
    recording = botyard.record(env_id, **limit)
    pages, log = read_page(recording.html)
    calls = [(at, text) for at, kind, text in log if kind == "calls"]
    assert any(re.search(wanted, text) for _, text in calls)
    paid = [at for at, text in calls if re.search(r"\+\d", text)]
    assert all(float(pages[at]["Actions"][1][2]) > 0 for at in paid)
    assert final_metrics(recording)[0]["return"] > 0


def test_a_false_report_says_why():
    from botyard.maze import Command, send

    page = botyard.record("MazeTiles-v0", lambda obs: send(Command.REPORT_H), max_episode_steps=1)
    (call,) = [text for _, kind, text in read_page(page.html)[1] if kind == "calls"]
    assert call.startswith("false report -5: H at x=")
