import csv
import json
import subprocess
import sys
import time

import pytest
from learners import command, contents

import botyard
from botyard.policies.run_folder import read_run
from botyard.training import sweep

pytest.importorskip("optuna")

ID, HP = "Tug-v0", {"seats": 16, "rollout_steps": 8, "layers": [8]}
SPACE = {"learning_rate": "0.001:0.1:log", "epochs": "1:3", "minibatch": [32, 64]}


def search(out, trials=7, **changes):
    settings = {"steps": 256, "hp": HP, "space": SPACE, "episodes": 5} | changes
    return sweep(ID, out, trials=trials, **settings)


def outline(trials):
    return [(trial["number"], trial["hp"], trial["score"]) for trial in trials]


@pytest.fixture(scope="module")
def swept(tmp_path_factory):
    out = tmp_path_factory.mktemp("sweep")
    return out, search(out)


def test_each_trial_is_a_run_with_its_values_and_they_are_ranked_by_their_play(swept):
    out, trials = swept
    assert [t["score"] for t in trials] == sorted((t["score"] for t in trials), reverse=True)
    assert len({trial["hp"]["learning_rate"] for trial in trials}) == 7
    best = trials[0]
    recipe = read_run(out / f"trial-{best['number']}")["recipe"]
    assert {name: recipe[name] for name in SPACE} == best["hp"]
    report = botyard.evaluate(ID, best["folder"], 5, 5_000_000)
    assert report["metrics"][botyard.registry.find_task(ID).main_metric]["mean"] == best["score"]
    with (out / "trials.csv").open() as file:
        assert [int(row["trial"]) for row in csv.DictReader(file)] == [t["number"] for t in trials]


def test_the_usual_search_of_a_run_that_only_imitates_is_for_its_own_rate(tmp_path):
    hp = HP | {"imitate": "idle", "imitation_share": 1}
    (trial,) = search(tmp_path, 1, hp=hp, space=None)
    assert [*trial["hp"]] == ["imitation_rate"]


def test_a_killed_sweep_resumes_and_ends_as_one_that_was_never_stopped(swept, tmp_path):
    code = f"""import sys, time; sys.path[:0] = {sys.path}; import tug
from botyard.training import sweep
from botyard.training.runs.training import Training
finish = Training.finish
Training.finish = lambda self, report: (
    time.sleep(600) if self.folder.name == "trial-2" else finish(self, report)
)
sweep({ID!r}, {str(tmp_path)!r}, trials=7, steps=256, hp={HP}, space={SPACE}, episodes=5)"""
    with subprocess.Popen([sys.executable, "-c", code]) as process:
        while process.poll() is None and not (tmp_path / "trial-2" / "run.json").exists():
            time.sleep(0.01)
        process.kill()
    ended = contents(tmp_path / "trial-1")
    assert outline(search(tmp_path, resume=True)) == outline(swept[1])
    assert contents(tmp_path / "trial-1") == ended


def test_workers_run_trials_and_one_that_diverges_comes_last(tmp_path):
    space = {"learning_rate": [0.01, 1e15]}
    trials = sweep("NanoBot-v0", tmp_path, trials=4, steps=256, hp=HP, space=space, workers=2)
    assert [t["score"] is None for t in trials] == [t["hp"]["learning_rate"] > 1 for t in trials]
    assert (trials[0]["score"] is None, trials[-1]["score"] is None) == (False, True)


def test_values_that_do_not_go_together_leave_their_trial_without_a_score(tmp_path):
    space = {"actions": ["flat"], "choices": [[[0, 1], [0, 1]]]}
    with pytest.warns(UserWarning, match="trial-0 has no score: choices must have"):
        assert search(tmp_path, 1, space=space)[0]["score"] is None


def test_the_command_searches_an_sb3_algorithm_and_prints_the_flags_of_the_best(tmp_path, capsys):
    words = ["sweep", ID, "--out", tmp_path, "--algo", "sb3-ppo", "--steps", 64, "--hp", "seats=4"]
    status, output, _ = command(capsys, *words, "--trials", 2, "--space", "layers=[[4,4]]")
    assert (status, "--hp 'layers=[4, 4]'" in output) == (0, True)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--space", "entropi=0:1"], "did you mean 'entropy'"),
        (["--space", "entropy=1:0"], "must be a list of choices, or LOW:HIGH"),
        (["--space", "entropy=0:1:log"], "LOW above 0"),
        (["--space", "layers=8:64"], "must be a list of choices, not"),
        (["--space", "gamma=0.9:1.1"], "gamma must be a number from 0 to 1"),
        (["--space", "gamma=[0.9]", "--hp", "gamma=0.9"], "both fixed and searched"),
        (["--space", "filters=[[],[4]]"], "filters are for pictures"),
        (["--trials", 0], "trials must be"),
        (["--resume"], "not a sweep's folder"),
    ],
)
def test_a_mistake_is_one_line_and_leaves_no_folder(tmp_path, capsys, words, cause):
    status, _, errors = command(capsys, "sweep", ID, "--out", tmp_path / "new", *words)
    assert (status, errors.count("\n"), (tmp_path / "new").exists()) == (2, 1, False)
    assert cause in errors


def test_other_settings_and_values_outside_the_space_are_refused(swept, tmp_path):
    with pytest.raises(botyard.BotyardError, match="already exists"):
        search(swept[0])
    with pytest.raises(botyard.BotyardError, match="was begun with hp"):
        search(swept[0], resume=True, steps=512)
    record = json.loads((swept[0] / "sweep.json").read_text())
    record["trials"].append({"hp": {"imitate": "planted:act"}})
    (tmp_path / "sweep.json").write_text(json.dumps(record))
    with pytest.raises(botyard.BotyardError, match="'trials' is damaged"):
        search(tmp_path, resume=True)
