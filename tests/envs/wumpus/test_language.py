"""The cave in words."""

import copy
import itertools
import json
import pickle
import random
import runpy
import sys
import threading
import warnings
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import gymnasium as gym
import pytest
from driving import ROOT
from gymnasium.utils.env_checker import check_env
from replays import read_page

import botyard
from botyard import BotyardError
from botyard.envs.wumpus.language.replies import action_in
from botyard.stages import parse_cave
from botyard.wumpus import Action

ID = "botyard/WumpusText-v0"
VERDICTS = ("provable_hazard_steps", "needless_gambles", "forced_gambles")


def play(drawing, *replies, **options):
    env = gym.make(ID, stage=parse_cave(drawing), **options)
    env.reset(seed=0)
    return [env.step(reply) for reply in replies][-1]


def test_it_passes_gymnasiums_checker_and_copies_in_mid_episode():
    env = gym.make(ID, render_mode="ansi")
    with warnings.catch_warnings(action="error"):
        check_env(env.unwrapped, skip_render_check=True)
    env.reset(seed=1)
    env.step("move")
    copies = [env, copy.deepcopy(env), pickle.loads(pickle.dumps(env))]
    first, *rest = ([each.step(reply) for reply in ("?", "move", "move")] for each in copies)
    assert rest == [first, first]
    assert "hunter_0" in env.render()


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"rules": "nanobot", "traps": 2, "solvable": True},
        {"rules": "simulator", "size": 6, "wumpuses": 3, "traps": 2},
    ],
)
def test_baselines_score_in_words_as_in_numbers_and_make_no_provable_mistake(options):
    for policy in ("scripted", "nanobot"):
        plain = botyard.evaluate("WumpusTextbook-v0", policy, 24, **options)["values"]
        told = botyard.evaluate(ID, policy, 24, **options)["values"]
        assert {name: told[name] for name in plain} == plain
        assert not any(told["invalid_replies"] + told["provable_hazard_steps"])
    assert not any(told["needless_gambles"] + told["forced_gambles"])


def test_a_field_that_counting_proves_safe_is_no_gamble():
    """One pit must explain both breezes, so it is in the middle."""
    replies = "move", "turn left", "turn left", "move", "turn right", "move", "move"
    for pits, gambles in (("P", 0), ("P P", 1)):
        info = play(f". . . G\n. {pits} {'. ' * (1 - gambles)}.\n> . . .", *replies)[-1]
        assert info["needless_gambles"] + info["forced_gambles"] == gambles


def test_a_page_shows_what_was_said():
    page = botyard.record(ID, lambda text: "Hello, cave!", max_episode_steps=1).html
    first = read_page(page)[0][0]
    assert first["Observation"].startswith("You are a hunter")
    assert first["Reply"] == "Hello, cave!"


def test_a_baseline_plays_in_a_loop_of_ones_own():
    env = gym.make(ID)
    policy, memory = botyard.load_policy("scripted", env), None
    text, is_over = env.reset(seed=1)[0], False
    while not is_over:
        reply, memory = policy.predict(text, memory)
        assert reply == env.unwrapped.expert_action()
        text, _, is_over, _, info = env.step(reply)
    assert [info["score"]] == botyard.evaluate(ID, "scripted", 1, 1)["values"]["score"]


@pytest.mark.parametrize(
    ("reply", "action"),
    [
        *((action.name, action) for action in Action),
        ("I could move or shoot.\n**Action:** Turn left", Action.TURN_LEFT),
        ('{"why": "no need to shoot", "action": "pick_up_gold"}', Action.PICK_UP_GOLD),
        ("Action: shoot? No.\nAction:\nmove forward, so as to leave", Action.MOVE),
        ("Action: turn left. Move is too risky", Action.TURN_LEFT),
        ("Not <b>move</b>: <action>shoot</action>", Action.SHOOT),
        ("Action: shoot the arrow forward", Action.SHOOT),
        ("Or move?\nAction\uff1aturn\u00a0left", Action.TURN_LEFT),
        ("Action: turn left, and then move", None),
        ("Action: move, grab, leave", None),
        ("<think>Action: shoot</think> climb", Action.LEAVE),
        ("To move is risky.\nI turn to the right.", Action.TURN_RIGHT),
        ("I won't move forward, so I leave", Action.LEAVE),
        ("<think>I might move", None),
        ("Do not shoot", None),
        ("Action: move left", None),
        ("turn left and move", None),
        ("I would move.\nAction: dance", None),
        ("remove the leaves \u2603", None),
        ("", None),
    ],
)
def test_a_reply_names_one_action_or_none(reply, action):
    assert action_in(reply) == action


@pytest.mark.parametrize("before", [(), ("move",), ("move", "grab")])
@pytest.mark.parametrize("rules", ["textbook", "simulator"])
def test_a_reply_with_no_action_costs_the_turn_and_changes_nothing(before, rules):
    text, reward, ended, _, info = play("> G\n. .", *before, "Hello!", rules=rules)
    assert (reward, ended, info["invalid_replies"]) == (-0.001, False, 1)
    assert text.startswith("Your reply did not name one action")
    assert f"row 0, column {len(before[:1])} of the 2 by 2 cave, facing right" in text
    assert "You have your arrow" in text
    assert ("You carry the gold" in text) == ("grab" in before)


def test_nonsense_never_ends_an_evaluation():
    class Agent:
        def act(self, text):
            return None if "lost" in text else "\u2603" * 10_000

    for policy in (Agent, lambda text: "?"):
        values = botyard.evaluate(ID, policy, 2, max_episode_steps=5)["values"]
        assert (values["invalid_replies"], values["score"]) == ([5, 5], [-5, -5])


def test_a_gamble_with_the_gold_in_hand_is_needless():
    info = play("> G P\nP . .", "move", "grab", "turn right", "move")[-1]
    assert [info[name] for name in VERDICTS] == [0, 1, 1]


def beside(field):
    row, col = field
    return {(row - 1, col), (row + 1, col), (row, col - 1), (row, col + 1)} & FIELDS


FIELDS = set(itertools.product(range(4), repeat=2))


def verdict_by_enumeration(seen, target):
    """`seen` has the breeze and the stench of each visited field."""
    border = set().union(*map(beside, seen)) - seen.keys()
    subsets = (set(s) for n in range(len(border) + 1) for s in itertools.combinations(border, n))
    pits = [s for s in subsets if all(bool(s & beside(f)) == seen[f][0] for f in seen)]
    lairs = [w for w in FIELDS - seen.keys() if all((w in beside(f)) == seen[f][1] for f in seen)]
    safe = border.difference(lairs, *pits)
    if target not in border - safe:
        return None
    if lairs == [target] or all(target in each for each in pits):
        return VERDICTS[0]
    return VERDICTS[1] if safe else VERDICTS[2]


def test_each_step_is_judged_as_by_enumerating_the_caves_that_fit():
    env, rng, met = gym.make(ID), random.Random(0), set()
    for seed in range(60):
        (text, info), seen, is_over = env.reset(seed=seed), {}, False
        while not is_over:
            hunter, line = env.unwrapped.batch.game().players[0], text.splitlines()[-1]
            row, col = int(hunter.row), int(hunter.col)
            seen[row, col] = "feel a breeze" in line, "smell a stench" in line
            target = [(row - 1, col), (row, col - 1), (row + 1, col), (row, col + 1)][
                hunter.heading
            ]
            reply = rng.choice(["move", "move", "turn left", "turn right"])
            verdict = verdict_by_enumeration(seen, target) if reply == "move" else None
            text, _, *ends, after = env.step(reply)
            assert [after[n] - info[n] for n in VERDICTS] == [n == verdict for n in VERDICTS]
            info, is_over = after, any(ends)
            met.add(verdict)
    assert met == {None, *VERDICTS}


def test_the_prompt_tells_the_rules_that_are_played():
    text = gym.make(ID, rules="nanobot", traps=2, wumpuses=3, size=5).reset(seed=0)[0]
    for fact in (
        "3 wumpuses and 2 pits",
        "only the next field",
        "glimmer",
        "5 by 5",
        "never share",
    ):
        assert fact in text


@pytest.mark.parametrize(
    "call",
    [
        lambda: botyard.make_batch(ID),
        lambda: botyard.parallel_env(ID),
        lambda: botyard.training.train(ID, "unused"),
        lambda: botyard.training.collect(ID),
        lambda: botyard.evaluate(ID, "pretrained"),
        lambda: gym.make(ID, hunters=2),
        lambda: gym.make(ID, actions="flat"),
        lambda: gym.make(ID, action_repeat=2),
    ],
)
def test_what_cannot_work_in_text_is_refused_by_name(call):
    with pytest.raises(BotyardError, match=r"WumpusText-v0 (is played in text|has one seat)"):
        call()


def test_a_vector_env_is_refused_the_shared_memory_that_would_garble_its_text():
    with pytest.raises(BotyardError, match="shared_memory=False"):
        gym.make_vec(ID, 2, vectorization_mode="async")
    envs = gym.make_vec(ID, 2)
    envs.reset(seed=0)
    assert envs.step(("move", "?"))[-1]["invalid_replies"].tolist() == [0, 1]


def test_a_counts_interval_lies_within_the_turns():
    metrics = botyard.evaluate(ID, lambda text: "", 4, max_episode_steps=3)["metrics"]
    assert (metrics["forced_gambles"]["ci95"][0], metrics["invalid_replies"]["ci95"][1]) == (0, 3)


def test_a_number_is_no_reply():
    def hunter(text):
        return Action.MOVE

    with pytest.raises(BotyardError, match=r"a reply must be text.*\(test_language.py, line \d+\)"):
        botyard.evaluate(ID, hunter, 1)


def test_the_example_plays_episodes_at_once_and_keeps_their_transcripts(
    tmp_path, monkeypatch, capsys
):
    pytest.importorskip("openai")
    together = threading.Barrier(2, timeout=60)

    class StandIn(BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            together.wait()
            reply = "Hello!" if len(request["messages"]) == 1 else "Action: leave"
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps({"choices": [{"message": {"content": reply}}]}).encode())

    with ThreadingHTTPServer(("127.0.0.1", 0), StandIn) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        monkeypatch.setenv("OPENAI_BASE_URL", f"http://127.0.0.1:{server.server_port}/v1")
        monkeypatch.setenv("OPENAI_API_KEY", "none")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr(sys, "argv", ["", "m", "--episodes=2", f"--out={tmp_path / 'out'}"])
        runpy.run_path(str(ROOT / "examples" / "language_model.py"))
        server.shutdown()
    assert {"score -2.00", "invalid_replies 1.00"} <= set(capsys.readouterr().out.splitlines())
    messages = json.loads((tmp_path / "out" / "seed-1.json").read_text())["messages"]
    assert [message["content"] for message in messages[1::2]] == ["Hello!", "Action: leave"]
    assert messages[-1]["content"] == "You climb out of the cave."
