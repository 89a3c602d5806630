"""The promises of conftest.py, checked on a small suite that runs under it."""

import os
import shutil
import signal
import subprocess
import sys

import psutil
import pytest
from driving import ROOT
from programs import PATIENCE_S, is_alive

SUITE = """
import signal, subprocess, sys, psutil, pytest
from programs import is_alive

SLEEP = [sys.executable, "-c", "import time; time.sleep(300)"]
ORPHAN = f"import subprocess as s; print(s.Popen({SLEEP}, stdout=-3, start_new_session=True).pid)"
left = []

@pytest.fixture(scope="module")
def server():
    with open("server.pid", "w") as file:
        print((process := psutil.Popen(SLEEP)).pid, file=file)
    return process

def test_fails(server):
    left.append(psutil.Popen(SLEEP))
    left.append(psutil.Process(int(subprocess.check_output([sys.executable, "-c", ORPHAN]))))
    assert False

def test_only_the_failed_tests_processes_are_gone(server):
    assert [is_alive(process) for process in (*left, server)] == [False, False, True]

def test_a_child_hears_ctrl_c():
    child = subprocess.Popen(SLEEP)
    child.send_signal(signal.SIGINT)
    assert child.wait(60) != 0
"""


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux lets a process adopt orphans")
def test_a_background_run_hears_ctrl_c_and_leaves_no_process_behind(tmp_path):
    shutil.copy(ROOT / "tests" / "conftest.py", tmp_path)
    (tmp_path / "test_suite.py").write_text(SUITE)
    folders = [ROOT / "tests" / "support", ROOT / "examples", os.getenv("PYTHONPATH")]
    result = subprocess.run(
        [sys.executable, "-m", "pytest", "-q"],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(map(str, filter(None, folders)))},
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_IGN),
        capture_output=True,
        text=True,
        timeout=PATIENCE_S,
    )
    assert "1 failed, 2 passed" in result.stdout, result.stdout + result.stderr
    server = int((tmp_path / "server.pid").read_text())
    assert not psutil.pid_exists(server) or not is_alive(psutil.Process(server))
