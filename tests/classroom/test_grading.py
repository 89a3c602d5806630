"""Grading a class whose submissions go wrong in the usual ways."""

import contextlib
import csv
import io
import json
import shlex

import psutil
import pytest
from programs import command, is_alive, refusal, until

import botyard
from botyard import BotyardError
from botyard.classroom.displays import html_of
from botyard.classroom.gradebook import table_of
from botyard.cli import main
from botyard.stages import parse_cave

CAVE = "> G\n. ."
WINNER = """
from botyard.wumpus import Action

class Fetcher:  # naïve
    def __init__(self):
        self.plan = [Action[name] for name in
            "MOVE PICK_UP_GOLD TURN_LEFT TURN_LEFT MOVE LEAVE".split()]

    def act(self, percepts):
        print("thinking " * 10_000)
        return self.plan.pop(0)
"""
SECOND_EPISODE = """import os, subprocess, sys
from helper import Fetcher
os.environ["EPISODES"] = ""  # a variable would start afresh with each episode
class Agent(Fetcher):
    def act(self, percepts):
        if len(self.plan) == 6:
            os.environ["EPISODES"] += "1"
        if os.environ["EPISODES"] == "11":
            {}
        return super().act(percepts)
"""
HANG = """child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(60)"])
            open(os.environ["PIDS"], "w").write(f"{os.getpid()} {child.pid}")
            while True: pass"""
FORMULA = "=1+1 <b>Zoë's $x.py"
GAMBLER = """import random
class Agent:
    def act(self, percepts):
        raise ValueError(f"\\x1b[2J{random.random()}")
"""


def submit(folder, name, mishap):
    (folder / name).mkdir(parents=True)
    (folder / name / "helper.py").write_text(WINNER, encoding="utf-8")
    (folder / name / "agent.py").write_text(SECOND_EPISODE.format(mishap))


def run(*words):
    output = io.StringIO()
    with contextlib.redirect_stdout(output), pytest.raises(SystemExit) as stop:
        main(words)
    assert stop.value.code == 0
    return output.getvalue()


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    home = tmp_path_factory.mktemp("course")
    folder = home / "week 1"
    for name, mishap in {"raises": "1 / 0", "hangs": HANG, "dies": "os._exit(3)"}.items():
        submit(folder, name, mishap)
    (folder / "random.py").write_text(WINNER, encoding="utf-16", newline="\r\n")
    (folder / FORMULA).write_text(GAMBLER)
    (folder / "typo.py").write_text("import os\nclass Agent\n")
    (folder / ".DS_Store").touch()
    (home / "cave.txt").write_text(CAVE)
    words = "--env Wumpus-v0 --episodes 3 --seed 7 --time-limit 2 --set stage=cave.txt --json"
    with contextlib.chdir(home), pytest.MonkeyPatch.context() as patch:
        patch.setenv("PIDS", str(home / "pids.txt"))
        book = json.loads(run("grade", "week 1", *words.split(), "--set", "max_episode_steps=10"))
    return home, book, {grade["name"]: grade for grade in book["grades"]}


def test_each_wumpus_submission_spoils_only_its_own_row(graded):
    home, _, grades = graded
    failed = {name: [each["seed"] for each in grade["failures"]] for name, grade in grades.items()}
    assert failed == {
        FORMULA: [7, 8, 9],
        "dies": [8],
        "hangs": [8],
        "raises": [8],
        "random.py": [],
        "typo.py": [7, 8, 9],
    }
    assert grades["raises"]["problem"] == "agent.py, line 9: ZeroDivisionError: division by zero"
    assert grades["typo.py"]["problem"] == "typo.py, line 2: SyntaxError: expected ':'"
    assert grades["dies"]["problem"] == "its process ended (exit status 3)"
    assert grades["hangs"]["problem"] == "agent.py, line 11: ran out of time (2 s)"
    until(lambda: not any(map(is_alive, noted_processes(home))), "the hung processes to end")


def noted_processes(home):
    for pid in (home / "pids.txt").read_text().split():
        with contextlib.suppress(psutil.NoSuchProcess):
            yield psutil.Process(int(pid))


def test_an_unfinished_wumpus_episode_scores_as_idling(graded):
    _, _, grades = graded
    won, idled = 1000 - 6, -10
    score = grades["random.py"]["score"]
    assert score["ci95"][0] < score["mean"] == won < score["ci95"][1]
    assert grades["raises"]["score"]["mean"] == pytest.approx((2 * won + idled) / 3)
    assert grades["typo.py"]["score"] is None


def test_a_wumpus_replay_command_repeats_the_failure(graded, capsys):
    home, _, grades = graded
    first, second, _ = grades[FORMULA]["failures"]
    assert first["reason"] != second["reason"]
    with contextlib.chdir(home):
        line = refusal(capsys, *shlex.split(second["replay"])[1:])
        assert second["reason"].partition("[2J")[2] in line
        run(*shlex.split(grades["dies"]["failures"][0]["replay"])[1:])
    assert "played by the policy agent.py" in (home / "dies-8.html").read_text(encoding="utf-8")


def test_names_and_errors_stay_text_in_the_wumpus_csv_and_tables(graded):
    home, book, grades = graded
    with (home / "grades.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = {row["submission"]: row for row in csv.DictReader(file)}
    assert rows[f"'{FORMULA}"]["problem"].startswith(f"'{FORMULA}, line 4: ValueError: \\x1b[2J")
    assert (rows["hangs"]["failed_seeds"], rows["hangs"]["passed"]) == ("8", "2")
    assert rows["hangs"]["replay"] == grades["hangs"]["failures"][0]["replay"]
    assert float(rows["random.py"]["score"]) == 994
    assert all(cell.isprintable() for row in table_of(book) for cell in row)
    assert "<b>" not in html_of(book)


def test_a_lost_wumpus_game_fails_and_a_greedy_submission_is_stopped(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    submit(tmp_path / "class", "greedy", "hoard = b'x' * 700_000_000\n            while 1: pass")
    (tmp_path / "class" / "essay.pdf").touch()
    (tmp_path / "cave.txt").write_text("> P\n. G")
    words = "grade class --env Wumpus-v0 --episodes 2 --memory-limit 700 --set stage=cave.txt"
    _, _, _, essay, greedy, *rest = run(*words.split()).splitlines()
    assert "not a run folder or a .zip, nor a .py file" in essay
    assert " ".join(greedy.split()).endswith("0/2 0 1 ran out of memory (700 MB)")
    assert any("--policy class/greedy/agent.py --seed 1" in line for line in rest)


def test_killing_a_wumpus_grader_leaves_no_submission_running(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    submit(tmp_path / "class", "hangs", HANG)
    (tmp_path / "cave.txt").write_text(CAVE)
    pids = tmp_path / "pids.txt"
    monkeypatch.setenv("PIDS", str(pids))
    with command("grade", "class", "--env", "Wumpus-v0", "--set", "stage=cave.txt"):
        until(lambda: pids.exists() and pids.read_text(), "the submission to hang")
        player, helper = noted_processes(tmp_path)
        player.parent().kill()
        until(lambda: not is_alive(player) and not is_alive(helper), "its processes to end")


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("nowhere", "nowhere: No such file"),
        ("empty", "holds no submissions"),
        ("class --time-limit nan", "time_limit must be"),
        ("class --out old.csv", "already exists"),
        ("class --out grades.xlsx", "unknown suffix"),
        ("class --set sise=4", "did you mean 'size'"),
        ("class --set out=4", "not an option of a task"),
    ],
)
def test_a_teachers_mistake_is_refused_before_any_play(words, cause, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for folder in ("empty", "class"):
        (tmp_path / folder).mkdir()
    (tmp_path / "class" / "a.py").write_text("open('ran', 'w')")
    (tmp_path / "old.csv").write_text("old")
    assert cause in refusal(capsys, "grade", "--env", "Wumpus-v0", *words.split())
    assert sorted(path.name for path in tmp_path.iterdir()) == ["class", "empty", "old.csv"]


def test_an_option_that_no_command_could_replay_is_refused(tmp_path):
    with pytest.raises(BotyardError, match="stage must be a path or plain JSON"):
        botyard.grade(tmp_path, "Wumpus-v0", stage=parse_cave(CAVE))


@pytest.mark.parametrize(
    ("source", "cause"),
    [("x = 1", "has no agent"), ("class A:\n act = 1\nclass B(A): pass", r"several agents \(A, B")],
)
def test_a_file_must_say_which_agent_it_means(source, cause, tmp_path):
    (tmp_path / "a.py").write_text(source)
    with pytest.raises(BotyardError, match=cause):
        botyard.load_policy(tmp_path / "a.py", "Wumpus-v0")
