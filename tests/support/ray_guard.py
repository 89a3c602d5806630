"""Ray for the tests, kept on this machine. No test may start or join Ray in any other way.

Left to itself, Ray listens on every interface, and its API server asks the clouds' metadata
addresses where it is running, even with the dashboard and usage reports off. No option stops that,
so the guard patches the server out. As a second line, every Python process under the guard refuses
to look up or contact any host but this one, and logs the attempt, which fails the test.

`python ray_guard.py SCRIPT [ARGUMENT]...` runs a script with a guarded Ray of its own.
"""

import builtins
import contextlib
import functools
import ipaddress
import os
import signal
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
#: Names the folder in which each guarded process has a log, called by its process id.
LOGS = "RAY_GUARD_LOGS"
SETTINGS = {
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # on any system: listen on loopback alone
    "RAY_AUTH_MODE": "disabled",  # or Ray would leave a token in the home folder
}
NODE = {"num_gpus": 0, "resources": {"TPU": 0}}  # Ray asks a metadata address about TPUs


def is_loopback(host):
    if host in (None, "", "localhost"):
        return True
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return False
    return (getattr(address, "ipv4_mapped", None) or address).is_loopback


def _audit(event, arguments):
    if event in ("socket.connect", "socket.sendto", "socket.sendmsg"):
        host = arguments[1][0] if isinstance(arguments[1], tuple) else None  # or a Unix socket
    elif event in ("socket.getaddrinfo", "socket.gethostbyname", "socket.gethostbyaddr"):
        host = arguments[0]
    else:
        return
    if LOGS in os.environ and not is_loopback(host):
        with _log().open("a", encoding="utf-8") as log:
            print(event, host, file=log)
        raise PermissionError(f"the tests keep Ray on loopback, and {host} is not")


def _log():
    return Path(os.environ[LOGS], str(os.getpid()))


@functools.cache
def _install_hook():
    sys.addaudithook(_audit)  # it cannot be removed, so it acts only while LOGS is set


def watch_this_process():
    _install_hook()
    _log().touch()


def guarded_pids():
    return {int(log.name) for log in Path(os.environ[LOGS]).iterdir()}


@contextlib.contextmanager
def guard():
    """Guard this process and all that it starts, for the block. Yield the `ray` module."""
    import tempfile
    from unittest import mock

    with tempfile.TemporaryDirectory(prefix="ray", ignore_cleanup_errors=True) as folder:
        (logs := Path(folder, "guard")).mkdir()
        path = os.pathsep.join(map(os.path.abspath, [HERE / "loopback_only", HERE, *sys.path]))
        variables = SETTINGS | {LOGS: str(logs), "RAY_TMPDIR": folder, "PYTHONPATH": path}
        plain_print, on_termination = builtins.print, signal.getsignal(signal.SIGTERM)
        with mock.patch.dict(os.environ, variables):
            watch_this_process()
            import ray

            with (
                mock.patch("ray._private.ray_constants.ENABLE_RAY_CLUSTER", False),
                mock.patch("ray._private.node.Node.start_api_server", return_value=None),
            ):
                try:
                    yield ray
                finally:
                    ray.shutdown()
                    builtins.print = plain_print
                    signal.signal(signal.SIGTERM, on_termination)
        attempts = "".join(log.read_text(encoding="utf-8") for log in logs.iterdir())
        assert not attempts, f"something tried to leave this machine:\n{attempts}"


@contextlib.contextmanager
def two_node_cluster():
    """Yield the address of a guarded cluster: a head and one more node, with a CPU each."""
    with guard() as ray:
        from ray.cluster_utils import Cluster

        cluster = Cluster(shutdown_at_exit=True, enable_token_auth=False)
        try:
            for _ in range(2):
                cluster.add_node(num_cpus=1, include_dashboard=False, **NODE)
            yield cluster.address
        finally:
            ray.shutdown()
            cluster.shutdown()


if __name__ == "__main__":
    import runpy

    with guard() as ray:
        ray.init("local", num_cpus=2, include_dashboard=False, **NODE)
        runpy.run_path(sys.argv.pop(1), run_name="__main__")
