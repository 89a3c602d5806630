import numpy as np
import pytest
from learners import command
from matplotlib.figure import Figure

import botyard
from botyard.policies.run_folder import write_run
from botyard.training.runs.plan import plan
from botyard.training.runs.plots import pooled_line


def run_with(folder, curve, env_id="NanoBot-v0"):
    write_run(folder, plan(env_id))
    (folder / "curve.csv").write_text("steps,seconds,score\n" + curve)
    return folder


def test_seeds_are_pooled_as_far_as_all_go_with_students_interval(tmp_path):
    curves = ("0,0,1\n10,1,1\n", "0,0,\n2,1,2\n20,2,2\n", "0,0,-2\n10,3,3\n")
    line = pooled_line([run_with(tmp_path / c[-4:-1], c) for c in curves], "steps", "score")
    assert (line.x[0], line.x[-1]) == (2, 10)
    half = 4.3027 / 3**0.5  # the last values are 1, 2 and 3
    assert np.array(line)[1:, -1] == pytest.approx([2, 2 - half, 2 + half], abs=1e-3)


def test_a_curve_reads_the_same_after_a_spreadsheet_has_sorted_and_saved_it(tmp_path):
    (tmp_path / "curve.csv").write_text(
        "Steps; Score\r\n20;1\r\n10;3\r\n;\r\n", encoding="utf-8-sig"
    )
    line = pooled_line([tmp_path], "steps", "score")
    assert (line.x[[0, -1]].tolist(), line.mean[[0, -1]].tolist()) == ([10, 20], [3, 1])


def test_each_folder_is_a_line_under_its_own_name(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("many/seed-0", "many/seed-1", "_one$\\x$"):
        run_with(tmp_path / name, "1,1,5\n2,2,6\n")
    assert command(capsys, "plot", "many", "_one$\\x$", "--x", "seconds", "--out", "a.svg")[0] == 0
    picture = (tmp_path / "a.svg").read_text()
    texts = "many (2 seeds, 2 unfinished, 95%)", "_one$\\x$ (unfinished)", "CPU seconds"
    assert all(text in picture for text in texts)


def test_runs_are_ranked_on_held_out_levels_and_not_on_their_own(tmp_path, monkeypatch):
    figures = []
    monkeypatch.setattr(
        Figure, "savefig", lambda self, path, **_: (figures.append(self), path.touch())
    )
    for name, own, unseen in (("few", 990, 300), ("all", 800, 790)):
        write_run(tmp_path / name, plan("NanoBot-v0"))
        (tmp_path / name / "curve.csv").write_text(
            f"steps,score,held_out/policy,held_out/scripted\n1,0,,\n2,{own},{unseen},930\n"
        )
    botyard.training.plot([tmp_path / "few", tmp_path / "all"], tmp_path / "a.png")
    (axes,) = figures[0].axes
    assert [line.get_ydata()[-1] for line in axes.lines] == [300, 790, 930]
    assert axes.get_ylabel() == "score on held-out levels"


@pytest.mark.parametrize(
    ("curve", "words", "cause"),
    [
        ("1,1,5\n", ["--metric", "scor"], "did you mean 'score'"),
        ("1,1,5\n", ["--x", "time"], "unknown x axis"),
        ("1,1,5\n", ["swarm"], "ranked by different metrics"),
        ("1,1,5\n", ["nowhere"], "not a run folder"),
        ("1,1,5\n2,2,x\n", [], "curve.csv, line 3"),
        ("1,1,\n", [], "no point has both"),
    ],
)
def test_a_mistake_is_one_line(tmp_path, capsys, monkeypatch, curve, words, cause):
    monkeypatch.chdir(tmp_path)
    run_with(tmp_path / "run", curve), run_with(tmp_path / "swarm", "", "SwarmWander-v0")
    status, _, errors = command(capsys, "plot", "run", *words, "--out", "a.png")
    assert (status, errors.count("\n"), cause in errors) == (2, 1, True)
