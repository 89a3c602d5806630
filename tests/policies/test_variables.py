"""An agent that remembers outside `self` scores as one that remembers in it."""

import csv
import sys

import numpy as np
import pytest
from replays import final_metrics

import botyard
from botyard import BotyardError
from botyard.policies.seatwise import hashed

ID = "WumpusTextbook-v0"
# Each turns three times and leaves, which scores -4 only if nobody else has used its memory.
PRELUDE = """
import functools, itertools, queue, types, numpy, helper
from botyard.wumpus import Action
def choose(turns): return Action.LEAVE if turns > 3 else Action.TURN_LEFT
"""
HELPER = "count = 0\ndef bump():\n    global count\n    count += 1\n    return count\n"


def agent(before="", act="", start="pass", body=""):
    return f"""{before}
class Agent:
    {body}
    def __init__(self): {start}
    def act(self, percepts): {act}
"""


AGENTS = {
    "a list that is cleared": agent(
        "plan = []", "plan.append(1); return choose(len(plan))", "plan.clear()"
    ),
    "a list that is not": agent("plan = []", "plan.append(1); return choose(len(plan))"),
    "a list by another name": agent(
        "plan = []", "self.mine.append(1); return choose(len(plan))", "self.mine = plan"
    ),
    "a number": agent("turns = 0", "global turns; turns += 1; return choose(turns)"),
    "a new global": agent("", "global n; n += 1; return choose(n)", "global n; n = 0"),
    "an array": agent("n = numpy.zeros(1)", "n[0] += 1; return choose(n[0])"),
    "a namespace": agent("s = types.SimpleNamespace(n=0)", "s.n += 1; return choose(s.n)"),
    "an object": agent(
        "class Memory:\n    n = 0\nm = Memory()", "m.n += 1; return choose(m.n)", body="n = 0"
    ),
    "an iterator": agent("steps = itertools.count(1)", "return choose(next(steps))"),
    "a queue": agent("q = queue.Queue()", "q.put(1); return choose(q.qsize())"),
    "a class's number": agent("", "Agent.n += 1; return choose(Agent.n)", body="n = 0"),
    "a class's new number": agent("", "Agent.n += 1; return choose(Agent.n)", "Agent.n = 0"),
    "a class's list": agent("", "Agent.p.append(1); return choose(len(self.p))", body="p = []"),
    "a default": agent("def count(p=[]): p.append(1); return len(p)", "return choose(count())"),
    "another module's function": agent("", "return choose(helper.bump())"),
    "another module's number": agent("", "helper.count += 1; return choose(helper.count)"),
    "a function": "plan = []\ndef Agent(obs): plan.append(1); return choose(len(plan))",
    "a closure": """
def make():
    turns = 0
    def play(obs):
        nonlocal turns
        turns += 1
        return choose(turns)
    return play
Agent = make()
""",
}


@pytest.fixture
def write(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", [str(tmp_path), *sys.path])
    (tmp_path / "helper.py").write_text(HELPER)

    def write(source):
        (tmp_path / "student.py").write_text(PRELUDE + source)
        return tmp_path / "student.py"

    for name in ("helper", "student"):
        monkeypatch.delitem(sys.modules, name, raising=False)
    yield write
    for name in ("helper", "student"):
        sys.modules.pop(name, None)


@pytest.mark.parametrize("kind", AGENTS)
def test_each_episode_and_each_seat_has_its_own_variables(kind, write):
    for policy in (write(AGENTS[kind]), "student:Agent"):
        for rows in (1, 3):
            assert botyard.evaluate(ID, policy, 5, num_envs=rows)["values"]["score"] == [-4] * 5
        assert botyard.evaluate(ID, policy, 2, hunters=2)["values"]["score"] == [-4] * 2


def test_workers_grading_and_recording_give_that_score_too(write, tmp_path):
    path = write(AGENTS["a list that is not"])
    report = botyard.evaluate(ID, path, 4, num_envs=1, workers=2)
    assert report["values"]["score"] == [-4] * 4
    assert [end["score"] for end in final_metrics(botyard.record(ID, path, 2))] == [-4] * 2
    botyard.grade(tmp_path, ID, 4, out=tmp_path / "grades.csv")
    with (tmp_path / "grades.csv").open(encoding="utf-8-sig") as file:
        scores = {row["submission"]: row["score"] for row in csv.DictReader(file)}
    assert scores["student.py"] == "-4.0"


def test_the_users_own_variables_are_left_alone_but_a_log_is_kept():
    plan, log = [], []

    def play(obs):
        plan.append(1)
        log.append(len(plan))
        return 1

    botyard.evaluate(ID, play, 2, max_episode_steps=3)
    assert (plan, log) == ([], [1, 1, 2, 2, 3, 3])


def test_a_global_generator_follows_the_seed(write):
    path = write(agent("rng = numpy.random.default_rng()", "return choose(rng.random() * 3.5)"))
    alone = [botyard.evaluate(ID, path, 1, seed)["values"]["length"][0] for seed in range(6)]
    assert botyard.evaluate(ID, path, 6)["values"]["length"] == alone
    assert len(set(alone)) > 2


def test_a_large_table_may_be_read_but_not_written(write):
    table = "table = numpy.zeros(10**6)"
    reader = write(agent(table, "return choose(table[0] + 4)"))
    assert botyard.evaluate(ID, reader, 3)["values"]["score"] == [-1] * 3
    with pytest.raises(BotyardError, match="changes table, which is too large to copy"):
        botyard.evaluate(ID, write(agent(table, "table[0] += 1; return choose(table[0])")), 3)


def test_a_shared_generator_is_refused(write):
    path = write(agent("steps = (n for n in range(99))", "return choose(next(steps))"))
    with pytest.raises(BotyardError, match="reads the generator steps"):
        botyard.evaluate(ID, path, 3)


def test_an_agents_seed_is_not_its_levels():
    given = []

    class Batched:
        def initial_state(self, seeds):
            given.extend(seeds.tolist())
            return ()

        def predict(self, obs, state, episode_start, deterministic):
            return np.ones(len(obs), int), state

    def first_key(obs):
        given.append(int(np.random.get_state()[1][0]))  # noqa: NPY002  # it is the seed itself
        return 1

    seeds = range(1_000_000, 1_000_004)
    botyard.evaluate(ID, Batched, seed=seeds, max_episode_steps=1)
    assert given == hashed(seeds).tolist()
    botyard.evaluate(ID, first_key, seed=seeds, max_episode_steps=1)
    assert len(set(given)) == 8
    assert not set(given) & {*seeds, *(hash((seed, 0)) % 2**32 for seed in seeds)}
