"""Runs and sweeps beside a spreadsheet on Windows, and in a folder without `flock`."""

import csv
import subprocess
import sys

import pytest
from file_systems import NO_FLOCK, failing_flock, hold_open
from learners import curve_of

from botyard import BotyardError
from botyard.policies.run_folder import read_run
from botyard.training import sweep, train
from botyard.training.runs import training
from botyard.training.runs.plots import pooled_line

pytestmark = [
    pytest.mark.xdist_group("wumpus"),
    pytest.mark.filterwarnings("ignore:.* is open in another program"),
]

#: Three rollouts.
SMALL = {"steps": 1536, "hp": {"seats": 32, "rollout_steps": 16, "layers": [16], "curriculum": []}}


def run(folder, **settings):
    return train("NanoBot-v0", folder, **SMALL, **settings)


def search(folder):
    return sweep("NanoBot-v0", folder, trials=2, space={"epochs": [1, 2]}, episodes=2, **SMALL)


@pytest.fixture(autouse=True)
def saving_always(monkeypatch):
    monkeypatch.setattr(training, "CHECKPOINT_SECONDS", 0)
    monkeypatch.setattr(training.Curve, "_figure", lambda self: BlankFigure)


class BlankFigure:
    """A real one would take most of these tests' time."""

    def savefig(path, dpi):
        path.write_bytes(b"a picture")


def test_a_run_ends_with_its_table_and_pictures_open_and_is_plotted_whole(tmp_path, monkeypatch):
    def open_them(*_):
        hold_open(monkeypatch, "curve.csv", "curve.png", "play.gif")

    with pytest.warns(UserWarning, match=r"curve\.csv is open .* the new one is curve\.latest"):
        run(tmp_path, report=open_them)
    assert read_run(tmp_path)["result"]["steps"] == 1536
    spares = {path.name for path in tmp_path.glob("*.latest.*")}
    assert spares == {"curve.latest.csv", "curve.latest.png", "play.latest.gif"}
    assert len(curve_of(tmp_path)) == 1
    assert pooled_line([tmp_path], "steps", "seconds").x[-1] == 1536


def test_files_that_are_closed_again_catch_up_and_leave_no_spare(tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        hold_open(patch, "curve.csv", "curve.png", "curve.latest.png", "policy.npz")
        with pytest.warns(UserWarning, match="neither is up to date"):
            run(tmp_path, report=lambda _, point: point["steps"] == 1024 and patch.undo())
    assert (len(curve_of(tmp_path)), list(tmp_path.glob("*.latest.*"))) == (3, [])
    assert (tmp_path / "policy.npz").exists()


def test_a_run_is_not_called_finished_with_old_weights(tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        hold_open(patch, "policy.npz")
        with pytest.raises(BotyardError, match=r"policy\.npz: it is open in another program"):
            run(tmp_path)
    assert "result" not in read_run(tmp_path)
    points = []
    run(tmp_path, resume=True, report=lambda _, point: points.append(point))
    assert (read_run(tmp_path)["result"]["steps"], points) == (1536, [])


def test_a_sweep_ends_with_its_table_open(tmp_path, monkeypatch):
    hold_open(monkeypatch, "trials.csv")
    with pytest.warns(UserWarning, match=r"the new one is trials\.latest\.csv"):
        trials = search(tmp_path)
    with (tmp_path / "trials.latest.csv").open() as file:
        assert [int(row["trial"]) for row in csv.DictReader(file)] == [t["number"] for t in trials]
    assert len(trials) == 2


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has locks of its own")
class TestWithoutFlock:
    def test_a_sweep_and_its_runs_end(self, tmp_path, monkeypatch):
        monkeypatch.setattr("fcntl.flock", failing_flock(NO_FLOCK[1]))
        assert [trial["score"] is not None for trial in search(tmp_path)] == [True, True]

    @pytest.mark.parametrize("number", NO_FLOCK)
    def test_a_living_holder_keeps_others_out_and_a_dead_one_does_not(
        self, number, tmp_path, monkeypatch
    ):
        monkeypatch.setattr("fcntl.flock", failing_flock(number))
        code = "import filelock, sys; held = filelock.SoftFileLock(sys.argv[1]).acquire(); "
        command = [
            sys.executable,
            "-c",
            code + "print(flush=True); input()",
            tmp_path / ".lock.pid",
        ]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
            holder.stdout.readline()
            with monkeypatch.context() as patch:
                patch.setattr(training, "LOCK_WAIT_S", 0.1)
                with pytest.raises(BotyardError, match="another process"):
                    training.locked(tmp_path).__enter__()
            holder.kill()
        with training.locked(tmp_path):
            assert (tmp_path / ".lock.pid").read_text().split()[0] != str(holder.pid)
