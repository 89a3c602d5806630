"""Ctrl-C and a full disk leave the folder as it was, and no process behind."""

import os
import signal
import subprocess
import sys

import psutil
import pytest
from programs import is_alive, until

import botyard
from botyard.cli import main

resource = pytest.importorskip("resource", reason="it needs POSIX signals and file size limits")
RECORD = "record NanoBot-v0 --policy random --overwrite --episodes"


@pytest.fixture(autouse=True, scope="module")
def warm_cache():
    botyard.evaluate("NanoBot-v0", "random", 1)


def start(command, folder, **settings):
    arguments = [sys.executable, "-m", "botyard", *command.split()]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen(arguments, cwd=folder, start_new_session=True, **pipes, **settings)


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def needs_encoder(name):
    if name.endswith(".mp4"):
        pytest.importorskip("imageio_ffmpeg")


@pytest.mark.parametrize(
    "command",
    [f"{RECORD} 3 --out out.{suffix}" for suffix in ("gif", "png", "mp4")]
    + ["stage convert three-areas --overwrite out.wbt"],
)
def test_a_full_disk_is_one_line_and_keeps_the_old_file(command, tmp_path):
    def fill_the_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))

    name = command.split()[-1]
    needs_encoder(name)
    (tmp_path / name).write_bytes(b"old")
    process = start(command, tmp_path, preexec_fn=fill_the_disk)
    error = process.communicate(timeout=300)[1]
    assert process.returncode == 2, error
    assert error.startswith(f"botyard: cannot write {name}: ")
    assert error.count("\n") == 1
    assert contents(tmp_path) == {name: b"old"}


@pytest.mark.parametrize("name", ["out.gif", "out.mp4"])
@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM])
def test_stopping_a_recording_keeps_the_old_file(name, how, tmp_path):
    needs_encoder(name)
    (tmp_path / name).write_bytes(b"old")
    process = start(f"{RECORD} 10000 --out {name}", tmp_path)
    until(lambda: process.poll() is not None or any(p.stat().st_size for p in tmp_path.glob(".*")))
    assert process.poll() is None, process.communicate()[1]
    family = psutil.Process(process.pid).children(recursive=True)
    os.kill(process.pid, how)
    assert process.communicate(timeout=60)[1] == ""
    assert process.returncode == 128 + how
    assert contents(tmp_path) == {name: b"old"}
    until(lambda: not any(map(is_alive, family)), "ffmpeg to end")


@pytest.mark.parametrize(
    ("send", "how", "status"),
    [
        (os.killpg, signal.SIGINT, 130),  # a terminal signals the whole group
        (os.kill, signal.SIGTERM, 143),
        (os.kill, signal.SIGKILL, -9),
    ],
    ids=["ctrl-c", "terminated", "killed"],
)
def test_ending_an_evaluation_ends_its_busy_workers(send, how, status, tmp_path):
    (tmp_path / "stuck.py").write_text(
        "import os, time\ndef act(obs): open(f'{os.getpid()}.busy', 'w').close(); time.sleep(900)"
    )
    process = start("eval NanoBot-v0 --policy stuck:act --workers 2", tmp_path)
    until(lambda: process.poll() is not None or len(list(tmp_path.glob("*.busy"))) == 2)
    assert process.poll() is None, process.communicate()[1]
    family = psutil.Process(process.pid).children(recursive=True)
    assert {int(path.stem) for path in tmp_path.glob("*.busy")} <= {child.pid for child in family}
    send(process.pid, how)
    error = process.communicate(timeout=60)[1]
    assert process.returncode == status
    assert error == "" or how == signal.SIGKILL  # then Python reports the locks that it freed
    until(lambda: not any(map(is_alive, family)), "the workers to end")


def test_ctrl_c_while_converting_keeps_the_old_file(tmp_path, monkeypatch):
    monkeypatch.setattr(os, "fsync", lambda _: signal.raise_signal(signal.SIGINT))
    monkeypatch.setattr(sys, "path", list(sys.path))
    (tmp_path / "out.wwf").write_bytes(b"old")
    with pytest.raises(SystemExit, match="130"):
        main(["stage", "convert", "textbook", str(tmp_path / "out.wwf"), "--overwrite"])
    assert contents(tmp_path) == {"out.wwf": b"old"}
