import importlib.util
import json
import os
import socket
import sys
import threading
import time

import psutil
import pytest
import ray_guard
from driving import python
from programs import is_alive, reserved_port, until

import botyard
from botyard import BotyardError
from botyard.training.workers import worker_pool

pytestmark = pytest.mark.xdist_group("workers")
needs_ray = pytest.mark.skipif(not importlib.util.find_spec("ray"), reason="Ray is not installed")


class AnyPool:
    """What holds for every kind of worker. The fixture `where` gives the arguments."""

    @pytest.mark.parametrize("policy", ["scripted", "random"])
    def test_the_report_is_the_same_as_in_one_process(self, where, policy, tmp_path):
        stage = tmp_path / "cave.txt"
        botyard.stages.write_stage(botyard.stages.read_stage("duel"), stage)
        arguments = ("WumpusArena-v0", policy, 70, 3)
        plain = botyard.evaluate(*arguments, stage=stage)
        assert botyard.evaluate(*arguments, stage=stage, **where) == plain

    def test_a_worker_that_is_killed_midway_changes_nothing(self, where, tmp_path):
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

        report = botyard.evaluate("NanoBot-v0", Doomed, 100, **where)
        assert (tmp_path / "killed").exists()
        assert report == botyard.evaluate("NanoBot-v0", "nanobot", 100)

    def test_a_job_that_kills_every_worker_is_given_up_after_four_tries(self, where, tmp_path):
        def crash(folder):
            (folder / str(os.getpid())).touch()
            os._exit(1)

        with worker_pool(**where) as pool, pytest.raises(BotyardError, match="same job 4 times"):
            pool.map(crash, [tmp_path])
        assert len(list(tmp_path.iterdir())) == 4

    def test_results_keep_their_order_and_come_from_other_processes(self, where):
        def nap(seconds):
            time.sleep(seconds)
            return seconds, os.getpid()

        with worker_pool(**where) as pool:
            naps, processes = zip(*pool.map(nap, [0.5, 0, 0.1]))
        assert naps == (0.5, 0, 0.1)
        assert os.getpid() not in processes

    def test_a_mistake_on_a_worker_is_one_line(self, where):
        with pytest.raises(BotyardError, match=r"^the policy <lambda> .*returned 9 .*seed \d+$"):
            botyard.evaluate("NanoBot-v0", lambda obs: 9, **where)
        lock = threading.Lock()
        with pytest.raises(BotyardError, match="cannot be sent to the workers"):
            botyard.evaluate("NanoBot-v0", lambda obs: lock.locked(), **where)


class TestLocalProcesses(AnyPool):
    @pytest.fixture
    def where(self, monkeypatch):
        monkeypatch.setitem(sys.modules, "ray", None)  # they need no extra
        return {"workers": 2}

    def test_a_failing_job_stops_the_others_at_once(self, where, tmp_path):
        def job(is_faulty):
            (tmp_path / str(os.getpid())).touch()
            while not is_faulty or len(list(tmp_path.iterdir())) < 2:
                time.sleep(0.01)
            raise ZeroDivisionError

        with pytest.raises(ZeroDivisionError), worker_pool(**where) as pool:
            pool.map(job, [False, True])
        assert [psutil.pid_exists(int(path.name)) for path in tmp_path.iterdir()] == [False] * 2

    def test_no_more_processes_start_than_there_are_jobs(self):
        before = set(psutil.Process().children())
        with worker_pool(workers=50) as pool:
            assert pool.map(abs, [-1]) == [1]
            assert len(set(psutil.Process().children()) - before) <= 3  # with two resource trackers

    def test_a_script_needs_no_main_guard_and_its_workers_print_to_stderr(self, tmp_path):
        (tmp_path / "script.py").write_text("""import botyard
def act(obs):
    print("thinking", flush=True)
    return 1
print(botyard.evaluate("NanoBot-v0", act, 20, workers=2, max_episode_steps=1)["episodes"])""")
        result = python("script.py", cwd=tmp_path)
        assert result.stdout == "20\n", result.stderr
        assert result.stderr.count("thinking") == 20


@pytest.fixture(scope="class")
def own_ray():
    """This program's own Ray, joined to a cluster of two nodes."""
    with ray_guard.two_node_cluster() as address:
        import ray

        ray.init(address)
        yield ray


@needs_ray
class TestTwoNodeCluster(AnyPool):
    @pytest.fixture
    def where(self, own_ray):
        return {"workers": 2}

    @pytest.fixture
    def address(self, own_ray):
        return own_ray.get_runtime_context().gcs_address

    def test_jobs_run_on_both_nodes_and_the_programs_ray_stays_up(self, own_ray, tmp_path):
        def meet(name):
            import ray

            (tmp_path / name).touch()
            until(lambda: len(list(tmp_path.iterdir())) == 2, "the other job")
            return ray.get_runtime_context().get_node_id()

        with worker_pool(workers=2) as pool:
            nodes = pool.map(meet, ["first", "second"])
        assert sorted(nodes) == sorted(node["NodeID"] for node in own_ray.nodes())

    def test_joining_by_address_leaves_a_program_as_it_was(self, address):
        code = f"""import inspect, ray, signal
from botyard.training.workers import worker_pool
signal.signal(signal.SIGTERM, signal.default_int_handler)
with worker_pool(address={address!r}) as pool:
    assert pool.map(abs, [-1, 2]) == [1, 2]
    assert signal.getsignal(signal.SIGTERM) is signal.default_int_handler
assert inspect.isbuiltin(print) and not ray.is_initialized()"""
        result = python("-c", code)
        assert result.returncode == 0, result.stderr

    def test_the_command_joins_it_by_address(self, address):
        result = python("-m", "botyard", "eval", "NanoBot-v0", "--json", "--address", address)
        assert result.returncode == 0, result.stderr
        assert json.loads(result.stdout) == botyard.evaluate("NanoBot-v0")

    def test_the_guard_covers_every_process_and_they_listen_on_loopback_alone(self, where):
        with worker_pool(**where) as pool:
            (worker,) = pool.map(lambda _: os.getpid(), [None])
            children = [child for child in psutil.Process().children() if is_alive(child)]
            roots = [c for c in children if f"{os.sep}ray{os.sep}" in " ".join(c.cmdline())]
            family = [each for root in roots for each in (root, *root.children(recursive=True))]
            facts = [each.as_dict(["pid", "exe", "cmdline"]) for each in family if is_alive(each)]
            sockets = psutil.net_connections()
        words = [word for fact in facts for word in fact["cmdline"] or ()]
        assert sum((fact["exe"] or "").endswith("raylet") for fact in facts) == 2
        assert not any(word.endswith("dashboard.py") and "=" not in word for word in words)
        pythons = {fact["pid"] for fact in facts if fact["exe"] == psutil.Process().exe()}
        assert worker in pythons
        until(lambda: pythons <= ray_guard.guarded_pids(), "every Python to load the guard")
        ours = [each for each in sockets if each.pid in {fact["pid"] for fact in facts}]
        hosts = {each.laddr.ip for each in ours} | {each.raddr.ip for each in ours if each.raddr}
        assert hosts
        assert all(map(ray_guard.is_loopback, hosts)), hosts


@needs_ray
def test_the_guard_refuses_other_hosts_in_a_child_process_and_fails_the_test():
    """The event is only announced: no socket is opened."""
    code = "import sys; sys.audit('socket.getaddrinfo', 'elsewhere.invalid', 80, 0, 0, 0)"
    with pytest.raises(AssertionError, match=r"elsewhere\.invalid"), ray_guard.guard():
        result = python("-c", code)
    assert "PermissionError" in result.stderr


@needs_ray
def test_an_address_with_no_cluster_is_refused_at_once():
    with ray_guard.guard(), reserved_port() as port:
        with pytest.raises(BotyardError, match=r"cannot join a Ray cluster at '127\.0\.0\.1:"):
            botyard.evaluate("NanoBot-v0", address=f"127.0.0.1:{port}")
        with pytest.raises(BotyardError, match="an address is HOST:PORT"):
            botyard.evaluate("NanoBot-v0", address="no port")


@needs_ray
def test_an_address_that_is_not_rays_is_refused_at_once():
    def answer_as_a_web_server():
        with server.accept()[0] as visitor:
            visitor.recv(100)
            visitor.sendall(b"HTTP/1.1 400 Bad Request\r\n\r\n")

    with ray_guard.guard(), socket.create_server(("127.0.0.1", 0)) as server:
        threading.Thread(target=answer_as_a_web_server, daemon=True).start()
        with pytest.raises(BotyardError, match="something else listens there"):
            botyard.evaluate("NanoBot-v0", address=f"127.0.0.1:{server.getsockname()[1]}")


def test_an_address_without_ray_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "ray", None)
    with reserved_port() as port, pytest.raises(BotyardError, match=r'install "botyard\[ray\]"'):
        botyard.evaluate("NanoBot-v0", address=f"127.0.0.1:{port}")


def test_there_is_at_least_one_worker():
    with pytest.raises(BotyardError, match="workers must be a whole number from 1"):
        botyard.evaluate("NanoBot-v0", workers=0)
