"""A student's slip in an agent gets a plain answer, or works."""

import inspect
import math

import pytest
import tug

import botyard
from botyard import BotyardError, PolicyError
from botyard.authoring import World
from botyard.envs.core.building import build_world
from botyard.rollerslam import Action as Skate
from botyard.rollerslam import Aim, Vector, action
from botyard.stages import parse_cave
from botyard.wumpus import Action, Heading


class Slips:
    def __init__(self, slip):
        self.slip = slip

    def act(self, percepts):
        if self.slip == "heading":
            return Heading.RIGHT  # heading
        if self.slip == "flag":
            return percepts.drafty  # flag
        if self.slip == "member":
            return Action.GRAB  # member
        if self.slip == "percept" and percepts.shiney:  # percept
            return Action.PICK_UP_GOLD
        if self.slip == "text":
            return "MOVE"  # text
        return Action.MOVE


@pytest.mark.parametrize(
    ("slip", "answer"),
    [
        ("heading", "returned Heading.RIGHT .* that number is the action SHOOT"),
        ("flag", "true or false is no action; the actions are MOVE, "),
        ("member", "Action has no GRAB; it has MOVE, .*PICK_UP_GOLD"),
        ("percept", "no 'shiney'; did you mean 'shiny'"),
        ("text", "returned 'MOVE' .*; the actions are MOVE, "),
    ],
)
def test_a_slip_is_named_with_its_line(slip, answer):
    with pytest.raises(PolicyError, match=answer) as refusal:
        botyard.evaluate("NanoBot-v0", Slips(slip), 1)
    lines, first = inspect.getsourcelines(Slips)
    line = first + next(at for at, text in enumerate(lines) if text.endswith(f"# {slip}\n"))
    assert f"test_slips.py, line {line})" in str(refusal.value)
    assert "\n" not in str(refusal.value)


def test_a_heading_is_an_action_for_a_wumpus_alone():
    options = {"opponents": Slips("heading"), "max_episode_steps": 2}
    assert botyard.evaluate("WumpusArena-v0", "idle", 1, **options)["values"]["length"] == [2]
    with pytest.raises(PolicyError, match="SHOOT"):
        botyard.evaluate("WumpusArena-v0", Slips("heading"), 1, **options)


@pytest.mark.parametrize(
    ("env_id", "glitters"),
    [("WumpusTextbook-v0", [False, False, True]), ("NanoBot-v0", [False, True, False])],
)
def test_the_textbooks_words_are_percepts(env_id, glitters):
    log = []

    class Agent:
        def act(self, percepts):
            log.append((percepts.glitter, percepts.stench, percepts.breeze))
            return Action.MOVE

    botyard.evaluate(env_id, Agent, 1, stage=parse_cave("> . G\n. W P"), max_episode_steps=3)
    assert log == [*zip(glitters, [False, True, False], [False, False, True])]


@pytest.mark.parametrize("options", [{}, {"nearest": 4}])
def test_a_skaters_percepts_are_in_metres_and_seconds(options):
    log = []

    class Agent:
        def act(self, percepts):
            log.append(percepts)
            return action(Skate.DASH, Aim.BALL)

    batch = botyard.make_batch("Rollerslam3v3-v0", red_size=2, **options)
    policy, memory, obs = botyard.load_policy(Agent, batch), None, batch.reset(seed=0)
    for step in range(40):
        actions, memory = policy.predict(obs, memory)
        game = batch.game()
        for seat, seen in enumerate(log[-5:]):
            turn, own = (1 if seat < 3 else -1), game.players[seat]
            assert complex(*seen.position) == pytest.approx(turn * own.position, abs=1e-3)
            assert complex(*seen.velocity) == pytest.approx(turn * own.velocity, abs=1e-3)
            speed = turn * game.ball.velocity
            assert complex(*seen.ball_velocity) == pytest.approx(speed, abs=1e-3)
            gap = abs(game.ball.position - own.position)
            assert seen.ball_distance == pytest.approx(gap, abs=1e-3)
            assert seen.has_ball == (game.ball.carrier == seat) == bool(seen.body[6])
            assert seen.seconds_left == pytest.approx(60 - step / 10)
            for skaters, is_own in ((seen.team_mates, True), (seen.rivals, False)):
                others = [p for p in game.players if (p.team == own.team) == is_own]
                gaps = sorted(abs(p.position - own.position) for p in others)[is_own:]
                assert [skater.distance for skater in skaters] == pytest.approx(gaps, abs=1e-3)
        obs = batch.step(actions)[0]
    assert any(seen.has_ball for seen in log)


def test_percepts_follow_the_options_that_an_episode_has_drawn():
    log = []

    class Agent:
        def act(self, percepts):
            log.append(percepts.goal_position.x)
            return action(Skate.NOTHING)

    policy = botyard.load_policy(Agent, "Rollerslam3v3-v0")
    batch = botyard.make_batch("Rollerslam3v3-v0", scale=1)
    state = policy.initial_state(range(6))
    policy.tell_options(state, [True, *[False] * 5], batch.world)
    policy.predict(batch.reset(seed=0), state)
    assert log[:2] == [64.35, 64.35 / 2]


def test_a_vector_aims_in_the_nearest_direction():
    assert [Vector(*v).aim for v in ((1, -0.1), (1, 1), (-2, 0), (0, -1))] == [0, 2, 8, 12]
    assert (2 * Vector(1, 2) - (1, 3)).length == math.sqrt(2)


def test_a_world_with_no_renderer_plays_and_says_why_it_cannot_be_drawn(monkeypatch):
    monkeypatch.delattr(tug.TugWorld, "renderer")
    assert botyard.evaluate("example/Tug-v0", "idle", 1)["values"]["length"] == [tug.DURATION]
    with pytest.raises(BotyardError, match=r"tug.py, line \d+: TugWorld has no renderer\(\)"):
        botyard.record("example/Tug-v0", "idle")


def test_a_world_is_told_which_parts_it_lacks():
    class Bare(World):
        metrics = dict

    with pytest.raises(BotyardError, match=r"line \d+: Bare needs action_form\(\), .*metrics = "):
        build_world(Bare, "Bare-v0", {}, {})
