"""A mark depends on the submission alone, and no mark is lost."""

import contextlib
import csv
import errno
import json
import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from programs import refusal

import botyard
from botyard import BotyardError
from botyard.classroom import grading
from botyard.classroom.allowance import MOST_MISHAPS, Allowance
from botyard.classroom.gradebook import table_of, write_csv
from botyard.classroom.submissions import submissions_in
from botyard.classroom.supervision import Outcome
from botyard.cli import main
from botyard.policies.users.source_file import agent_in

COURSE = Path(botyard.__file__).with_name("docs") / "notebooks"
# Its error tells what it has found.
CACHER = """import contextlib, dataclasses, json, os, random, stat, tempfile, numpy
from helper import NAME
DRAWN, PIPES = random.random(), 0
for number in range(3, 64):
    with contextlib.suppress(OSError):
        PIPES += stat.S_ISFIFO(os.fstat(number).st_mode)
for cache in ("q.json", os.path.join(tempfile.gettempdir(), "botyard-test-q.json")):
    assert not os.path.exists(cache)
    open(cache, "w").close()
class Node:
    def __init__(self, name): self.name = name
class Place(Node, tuple): pass
@dataclasses.dataclass(frozen=True)
class Field:
    row: int
assert Field(1) in {Field(1)} and Place("ab") in {("a", "b")}
class Agent:
    def act(self, percepts):
        order = "".join(set("abcdefghijklmnop"))
        order += "".join(node.name for node in set(map(Node, "abcdefghijklmnop")))
        order += f"{random.Random().random():.6f}{numpy.random.default_rng().random():.6f}"
        raise ValueError(f"{NAME} {json.load(open('w.json'))} {order} {DRAWN} pipes={PIPES}")
"""
STARTER = "class Agent:\n    def act(self, percepts): return 0\n"


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")


def notebook(*cells):
    cells = [{"cell_type": "code", "source": text.splitlines(True)} for text in cells]
    return json.dumps({"cells": [{"cell_type": "markdown", "source": "Hello"}, *cells]})


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    home = tmp_path_factory.mktemp("course")
    write(home, {"helper.py": "NAME = 'teacher'", "w.json": "0", "q.json": "0"})
    for name, weight in (("ann", "1"), ("bob", "2")):
        files = {"agent.py": CACHER, "helper.py": f"NAME = {name!r}", "w.json": weight}
        write(home / "class" / name, files)
    stuck = "class Agent:\n    def act(self, percepts):\n        while True: pass"
    write(home / "class", {"zoë.ipynb": notebook("x = 1", stuck + "\nAgent().act(0)")})
    with contextlib.chdir(home), pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(home)
        patch.setenv("PYTHONHASHSEED", "random")
        return home, botyard.grade("class", "NanoBot-v0", 40, time_limit=1.5)


def test_each_nanobot_student_has_a_folder_of_their_own_and_the_same_hash_seed(graded):
    home, book = graded
    ann, bob = (grade["problem"].split()[4:] for grade in book["grades"][:2])
    assert (ann[:2], bob[:2]) == (["ann", "1"], ["bob", "2"])
    assert ann[2:] == bob[2:]
    assert list(home.rglob("q.json")) == [home / "q.json"]


def test_no_nanobot_process_has_a_pipe_for_a_thread_to_wait_on(graded):
    """On Windows, such a thread can block the loading of a library."""
    assert graded[1]["grades"][0]["problem"].endswith(" pipes=0")


def test_a_nanobot_replay_meets_what_grading_met(graded, capsys):
    home, book = graded
    failure = book["grades"][0]["failures"][3]
    with contextlib.chdir(home):
        line = refusal(capsys, *shlex.split(failure["replay"])[1:])
    assert failure["reason"].partition("ValueError: ")[2] in line
    assert str(Path("class/ann/agent.py")) in line


@pytest.mark.skipif(sys.platform == "win32", reason="a process is given no time to tidy up there")
def test_a_nanobot_replay_that_is_stopped_leaves_no_half_written_video(tmp_path, monkeypatch):
    stop = "open('w.json'), os.kill(os.getppid(), signal.SIGTERM), time.sleep(100)"
    source = f"import os, signal, time\n{STARTER}    def explain(self): {stop}"
    write(tmp_path, {"class/ann/agent.py": source, "class/ann/w.json": "0"})
    monkeypatch.chdir(tmp_path)
    command = "record NanoBot-v0 --policy class/ann/agent.py --graded-in class --reasoning"
    with pytest.raises(SystemExit, match="143"):
        main([*command.split(), "--out", "a.gif"])
    assert [path.name for path in tmp_path.iterdir()] == ["class"]


def test_a_nanobot_notebook_that_hangs_is_told_its_cell_and_line(graded):
    assert graded[1]["grades"][2]["problem"] == "zoë.ipynb, cell 3, line 3: ran out of time (1.5 s)"


def test_the_nanobot_table_ends_with_the_baseline_on_the_same_levels(graded):
    report = botyard.evaluate("NanoBot-v0", "scripted", 40)
    name, _, passed, *_ = table_of(graded[1])[-1]
    assert (name, passed) == ("scripted", f"{sum(report['values']['success']):.0f}/40")
    assert graded[1]["scripted"]["score"] == report["metrics"]["score"]


def test_a_csv_of_many_failed_nanobot_episodes_has_a_short_line_for_each_student(graded, tmp_path):
    ann = graded[1]["grades"][0]
    failures = [ann["failures"][0] | {"seed": 2**63 + seed} for seed in range(5000)]
    write_csv(graded[1] | {"grades": [ann | {"failures": failures}] * 2}, tmp_path / "a.csv")
    lines = (tmp_path / "a.csv").read_text(encoding="utf-8-sig").splitlines()
    assert len(lines) == 3
    assert max(len(cell) for row in csv.reader(lines) for cell in row) < 32_767
    assert " and 4000 more" in lines[1]


def test_hangs_cost_their_episodes_and_slowness_costs_the_rest():
    def finished(durations):
        allowance, count = Allowance(60, len(durations)), 0
        for seconds in durations:
            if seconds <= (allowed := allowance.next_episode_s()):
                allowance.charge_episode(seconds)
                count += 1
                continue
            allowance.charge_mishap(allowed, is_hang=True)
            if allowance.is_spent:
                break
        return count, allowance.mishaps

    assert finished([50] + [0.05] * 99) == (100, 0)
    assert finished([999, 0.1, 0.3, 0.1, 0.1] * 20) == (80, 20)
    assert finished([7] * 100) == (8, 1)
    assert finished([999] * 100) == (0, MOST_MISHAPS)


@pytest.mark.parametrize("who_meets_it", ["student", "grader"])
def test_a_full_disk_marks_no_nanobot_student_down(who_meets_it, tmp_path, monkeypatch):
    def no_room(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    pytest.importorskip("resource")
    limit = "import resource\nresource.setrlimit(resource.RLIMIT_FSIZE, (5000, 5000))\n"
    write(tmp_path, {"a.py": f"{limit}open('q.json', 'w').write('0' * 10**5)\n{STARTER}"})
    if who_meets_it == "grader":
        monkeypatch.setattr(shutil, "copy", no_room)
    with pytest.raises(BotyardError, match=r"grading stopped.*(disk filled|No space)"):
        botyard.grade(tmp_path, "NanoBot-v0", 2, out=tmp_path / "grades.csv")
    assert [path.name for path in tmp_path.iterdir()] == ["a.py"]


@pytest.mark.parametrize("mishap", ["interrupt", "blocked"])
def test_nanobot_marks_so_far_are_kept(mishap, tmp_path, monkeypatch, capsys):
    def play_one(assignment, submissions, limits, workers, on_outcome):
        on_outcome(submissions[0], Outcome({0: {"score": 987.0, "success": 1.0}}))
        assert "987" in Path("grades.partial-2.csv").read_text("utf-8")  # in case of a kill
        if mishap == "interrupt":
            raise KeyboardInterrupt
        Path("grades.csv").mkdir()

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(grading, "play_all", play_one)
    write(tmp_path, {"class/a.py": "", "class/b.py": "", "grades.partial.csv": "earlier"})
    with pytest.raises(SystemExit, match="130" if mishap == "interrupt" else "2"):
        main(["grade", "class", "--env", "NanoBot-v0", "--episodes", "1"])
    printed = capsys.readouterr()
    assert "987" in printed.out
    assert "1 of 2 submissions are in grades.partial-2.csv" in printed.err
    a, b = csv.DictReader(Path("grades.partial-2.csv").read_text("utf-8-sig").splitlines())
    assert (a["score"], b["passed"], b["problem"]) == ("987.0", "", grading.NOT_GRADED)
    assert Path("grades.partial.csv").read_text() == "earlier"
    assert not Path("grades.csv").is_file()


def test_a_nanobot_student_who_hides_the_full_disk_is_not_marked(tmp_path, monkeypatch):
    write(tmp_path, {"a.py": STARTER})
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=0))
    with pytest.raises(BotyardError, match=r"the disk filled up while a\.py played"):
        botyard.grade(tmp_path, "NanoBot-v0", 1)


@pytest.mark.parametrize(
    ("source", "played"),
    [
        ("from given import Agent\nclass Mine(Agent): pass", "Mine"),
        ("from given import *\nclass Mine:\n    def act(self, percepts): pass", "Mine"),
        ("from given import Agent\nclass First(Agent): pass\nclass Last(First): pass", "Last"),
        ("from given import Agent\nclass Model:\n    def predict(self): pass", "Agent"),
        ("from given import Agent as A\nclass X(A): pass\nclass Y(X): pass\nAgent = X", "X"),
        (f"{STARTER}class Trial(Agent): pass", "Agent"),
    ],
)
def test_a_students_own_class_plays_and_not_the_starter(source, played, tmp_path):
    write(tmp_path, {"given.py": STARTER, "a.py": source})
    assert agent_in(tmp_path / "a.py").__name__ == played


@pytest.mark.parametrize(
    ("coding", "word"), [("cp1250", "žluťoučký"), ("shift_jis", "表ソ能"), ("gbk", "金子")]
)
def test_a_coding_line_is_obeyed(coding, word, tmp_path):
    source = f"#!/bin/python\r\n# coding: {coding}\r\n{STARTER}    word = '{word}'"
    (tmp_path / "a.py").write_bytes(source.encode(coding))
    assert agent_in(tmp_path / "a.py").word == word


def test_a_notebook_runs_without_its_magics_and_trials(tmp_path):
    cells = [
        "%pip install botyard\nif False:\n    !ls\nimport botyard\n%time base = (7\n  + 1)",
        "%%bash\necho $HOME",
        f"{STARTER}botyard.record('no such task', Agent)\ndisplay(Agent)",
        "%%time\nclass Mine(Agent):\n    number = base % 5",
        "Mine.number += 1",
        "left over",
    ]
    write(tmp_path, {"a.ipynb": notebook(*cells), "b.ipynb": notebook("1 / 0", STARTER)})
    with pytest.warns(UserWarning, match="cell 7 raised SyntaxError"):
        assert agent_in(tmp_path / "a.ipynb").number == 4
    with pytest.raises(ZeroDivisionError):
        agent_in(tmp_path / "b.ipynb")
    write(tmp_path, {"c.ipynb": "[]"})
    with pytest.raises(BotyardError, match="not a Jupyter notebook"):
        agent_in(tmp_path / "c.ipynb")


@pytest.mark.parametrize(
    "cell",
    [
        "%matplotlib inline\nx = (5\n  % 3)",
        "!pip install a \\\n  b\n!echo it's (\nx = 2",
        "pip install botyard\r\nx = 2",
        "  x = 1\n  x += 1",
        '!ls\nx = len("""\n!""")',
        "from __future__ import annotations\ndef f() -> Later: pass\nx = 2",
        "%%writefile written.py\ny = 2\n---from written import y as x",
    ],
)
def test_a_cell_is_read_as_ipython_reads_it(cell, tmp_path):
    write(
        tmp_path,
        {"a.ipynb": notebook(*cell.split("---"), f"{STARTER}    x = x", "raise SystemExit")},
    )
    with pytest.warns(UserWarning, match="raised SystemExit"):
        assert agent_in(tmp_path / "a.ipynb").x == 2
    assert "written" not in sys.modules


def test_plain_eval_gives_a_file_the_hash_seed_of_grading(tmp_path, monkeypatch):
    write(tmp_path, {"a.py": "import sys\nraise ValueError(sys.flags.hash_randomization)"})
    monkeypatch.delenv("PYTHONHASHSEED", raising=False)
    command = [sys.executable, "-m", "botyard", "eval", "NanoBot-v0", "--policy", "a.py"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert "ValueError: 0" in done.stderr


def test_the_courses_own_nanobot_notebook_is_a_policy():
    report = botyard.evaluate("NanoBot-v0", COURSE / "wumpus_agent.ipynb", 20)
    assert report["metrics"]["success"]["mean"] > 0


def test_in_a_folder_the_file_that_no_other_imports_is_played(tmp_path):
    write(tmp_path / "a", {"given.py": STARTER, "mine.py": "from given import Agent"})
    write(tmp_path / "b", {"given.py": STARTER, "mine.ipynb": notebook("import given")})
    write(tmp_path / "c", {"agent.py": STARTER, "tests.py": "import agent"})
    write(tmp_path / "d", {"Agent.py": STARTER, "tests.py": "import Agent"})
    write(tmp_path / "e", {"mine.py": STARTER, "plots.py": "print(1)"})
    write(tmp_path / "f", {"work/src/deep.py": STARTER, "__MACOSX/x": "", "notes.txt": ""})
    played = [each.path.name for each in submissions_in(tmp_path)]
    assert played == ["mine.py", "mine.ipynb", "agent.py", "Agent.py", "mine.py", "deep.py"]


def test_a_draw_is_not_a_pass():
    assert [grading._shortfall({"win": win}) is None for win in (0, 0.5, 1)] == [False, False, True]
