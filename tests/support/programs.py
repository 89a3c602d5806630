"""Other people's programs, and our own commands, as processes under a test's control."""

import ctypes
import os
import queue
import shutil
import socket
import subprocess
import sys
import threading
import time
from contextlib import contextmanager, suppress

import psutil
import pytest

PATIENCE_S = 240  # a first run compiles, perhaps on a busy machine
PR_SET_CHILD_SUBREAPER = 36


def require(*names):
    """Return the path of the first of these programs. CI sets the variable, and so cannot skip."""
    if path := next(filter(None, map(shutil.which, names)), None):
        return path
    stop = pytest.fail if os.getenv("BOTYARD_REQUIRE_PROGRAMS") else pytest.skip
    stop(f"{names[0]} is not on PATH")


@contextmanager
def reserved_port():
    """A loopback port that is ours for the block, and on which nothing listens."""
    with socket.socket() as holder:
        holder.bind(("127.0.0.1", 0))
        yield holder.getsockname()[1]


def until(condition, what="the condition"):
    deadline = time.monotonic() + PATIENCE_S
    while not (found := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.01)
    return found


def is_alive(process):
    """Whether a psutil process still runs. One that has ended but is not yet reaped does not."""
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def adopt_orphans():
    """On Linux, become the parent of any descendant whose own parent dies, so it can be found."""
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, ctypes.c_ulong(1), 0, 0, 0)


def kill_children(spared=()):
    """Kill this process's children and all below them, but for the trees of the spared ones."""
    while doomed := [
        process
        for child in psutil.Process().children()
        if child not in spared and is_alive(child)
        for process in _tree(child)
    ]:
        for process in doomed:
            with suppress(psutil.NoSuchProcess):
                process.kill()
        until(lambda doomed=doomed: not any(map(is_alive, doomed)), "killed processes to end")


def _tree(process):
    """A resource tracker is left out: Python needs it until exit, and it then ends by itself."""
    with suppress(psutil.NoSuchProcess):
        if "resource_tracker import main" not in " ".join(process.cmdline()):
            return [process, *process.children(recursive=True)]
    return []


class Process:
    """A running program whose stdout and stderr are read as lines."""

    def __init__(self, *command, env=None):
        self.popen = subprocess.Popen(
            list(map(str, command)),
            env=(env or os.environ) | {"PYTHONUNBUFFERED": "1", "PYTHONIOENCODING": "utf-8"},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
        )
        self.lines, self._fresh = [], queue.Queue()
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    def _read(self):
        with self.popen.stdout as output:
            for line in output:
                self.lines.append(line.rstrip())
                self._fresh.put(line.rstrip())
        self._fresh.put(None)

    def next_line(self):
        line = self._fresh.get(timeout=PATIENCE_S)
        assert line is not None, "it ended with:\n" + "\n".join(self.lines)
        return line

    def expect(self, text):
        while text not in (line := self.next_line()):
            pass
        return line

    def finish(self):
        status = self.popen.wait(PATIENCE_S)
        self._reader.join(PATIENCE_S)
        return status

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.popen.terminate()
        try:
            self.popen.wait(10)
        except subprocess.TimeoutExpired:
            self.popen.kill()


def command(*arguments, env=None):
    return Process(sys.executable, "-m", "botyard", *arguments, env=env)


def refusal(capsys, *arguments):
    """Run a command in this process, and return the one line in which it refuses."""
    from botyard.cli import main

    with pytest.raises(SystemExit) as stop:
        main(list(map(str, arguments)))
    (line,) = (line for line in capsys.readouterr().err.splitlines() if "compiling" not in line)
    assert stop.value.code == 2
    return line
