"""Ctrl-C and a full disk leave the folder as it was, and no process behind."""

import os
import signal
import subprocess
import sys
import time

import psutil
import pytest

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
    process = start(f"{RECORD} 1000000 --out {name}", tmp_path)
    while not any(path.stat().st_size for path in tmp_path.glob(".*")):
        assert process.poll() is None
        time.sleep(0.05)
    family = psutil.Process(process.pid).children(recursive=True)
    os.kill(process.pid, how)
    assert process.communicate(timeout=60)[1] == ""
    assert process.returncode == 128 + how
    assert contents(tmp_path) == {name: b"old"}
    assert not any(child.is_running() for child in family)


def test_ctrl_c_while_converting_keeps_the_old_file(tmp_path, monkeypatch):
    monkeypatch.setattr(os, "fsync", lambda _: signal.raise_signal(signal.SIGINT))
    monkeypatch.setattr(sys, "path", list(sys.path))
    (tmp_path / "out.wwf").write_bytes(b"old")
    with pytest.raises(SystemExit, match="130"):
        main(["stage", "convert", "textbook", str(tmp_path / "out.wwf"), "--overwrite"])
    assert contents(tmp_path) == {"out.wwf": b"old"}
