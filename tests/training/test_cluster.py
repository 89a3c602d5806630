import inspect
import json
import os
import signal
import socket
import sys
import threading
import time

import psutil
import pytest
from driving import python

import botyard
from botyard import BotyardError
from botyard.training.cluster import connected, spread

needs_ray = pytest.mark.xdist_group("ray")


@pytest.fixture(scope="class")
def two_workers():
    pytest.importorskip("ray")
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)
    with connected(2, None) as ray:
        assert signal.signal(signal.SIGTERM, before) is signal.default_int_handler
        yield ray
    assert inspect.isbuiltin(print)


@needs_ray
class TestOnALocalCluster:
    @pytest.mark.parametrize("policy", ["scripted", "random"])
    def test_the_report_is_the_same_as_without_ray(self, two_workers, policy, tmp_path):
        stage = tmp_path / "cave.txt"
        botyard.stages.write_stage(botyard.stages.read_stage("duel"), stage)
        arguments = ("WumpusArena-v0", policy, 70, 3)
        plain = botyard.evaluate(*arguments, stage=stage)
        assert botyard.evaluate(*arguments, stage=stage, workers=2) == plain

    def test_a_worker_that_is_killed_midway_changes_nothing(self, two_workers, tmp_path):
        class Doomed:
            name, home, calls = "nanobot", os.getpid(), 0
            inner = botyard.load_policy("nanobot", "NanoBot-v0")

            def initial_state(self, seeds):
                return self.inner.initial_state(seeds)

            def predict(self, obs, state, episode_start, deterministic):
                self.calls += 1
                if self.calls == 5 and os.getpid() != self.home and not any(tmp_path.iterdir()):
                    (tmp_path / "killed").touch()
                    psutil.Process().kill()
                return self.inner.predict(obs, state, episode_start)

        report = botyard.evaluate("NanoBot-v0", Doomed, 100, workers=2)
        assert (tmp_path / "killed").exists()
        assert report == botyard.evaluate("NanoBot-v0", "nanobot", 100)

    def test_results_keep_their_order_and_come_from_other_processes(self, two_workers):
        def nap(seconds):
            time.sleep(seconds)
            return seconds, os.getpid()

        naps, processes = zip(*spread(nap, [0.5, 0, 0.1], workers=2))
        assert naps == (0.5, 0, 0.1)
        assert os.getpid() not in processes

    def test_a_mistake_on_a_worker_is_one_line(self, two_workers):
        with pytest.raises(BotyardError, match=r"^the policy <lambda>: action[^\n]*not 9$"):
            botyard.evaluate("NanoBot-v0", lambda obs: 9, workers=2)
        lock = threading.Lock()
        with pytest.raises(BotyardError, match="cannot be sent to Ray's workers"):
            botyard.evaluate("NanoBot-v0", lambda obs: lock.locked(), workers=2)

    def test_it_runs_no_api_server_and_listens_on_loopback_alone(self, two_workers):
        ours = {process.pid for process in psutil.Process().children(recursive=True)}
        everyone = (process.info for process in psutil.process_iter(["pid", "cmdline"]))
        words = [word for info in everyone if info["pid"] in ours for word in info["cmdline"] or ()]
        assert any(word.endswith("raylet") for word in words)
        assert not any(word.endswith("dashboard.py") and "=" not in word for word in words)
        listening = [c for c in psutil.net_connections() if c.status == psutil.CONN_LISTEN]
        hosts = {connection.laddr.ip for connection in listening if connection.pid in ours}
        assert hosts
        assert hosts <= {"127.0.0.1", "::1", "::ffff:127.0.0.1"}

    def test_the_command_joins_it_by_address(self, two_workers):
        address = two_workers.get_runtime_context().gcs_address
        command = ["eval", "NanoBot-v0", "--json", "--address", address]
        result = python("-m", "botyard", *command, RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0")
        assert result.returncode == 0, result.stderr
        assert json.loads(result.stdout) == botyard.evaluate("NanoBot-v0")


@needs_ray
def test_an_address_with_no_cluster_is_refused_at_once():
    pytest.importorskip("ray")
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        with pytest.raises(BotyardError, match=r"cannot join a Ray cluster at '127\.0\.0\.1:"):
            botyard.evaluate("NanoBot-v0", address=f"127.0.0.1:{silent.getsockname()[1]}")
    with pytest.raises(BotyardError, match="an address is HOST:PORT"):
        botyard.evaluate("NanoBot-v0", address="no port")


@needs_ray
def test_an_address_that_is_not_rays_is_refused_at_once():
    def answer_as_a_web_server():
        with door.accept()[0] as visitor:
            visitor.recv(100)
            visitor.sendall(b"HTTP/1.1 400 Bad Request\r\n\r\n")

    pytest.importorskip("ray")
    with socket.create_server(("127.0.0.1", 0)) as door:
        threading.Thread(target=answer_as_a_web_server, daemon=True).start()
        with pytest.raises(BotyardError, match="something else listens there"):
            botyard.evaluate("NanoBot-v0", address=f"127.0.0.1:{door.getsockname()[1]}")


def test_without_ray_the_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "ray", None)
    assert spread(abs, [-1, 2]) == [1, 2]
    with pytest.raises(BotyardError, match=r'pip install "botyard\[ray\]"'):
        botyard.evaluate("NanoBot-v0", workers=2)
    with pytest.raises(BotyardError, match="workers must be a whole number from 1"):
        botyard.evaluate("NanoBot-v0", workers=0)
