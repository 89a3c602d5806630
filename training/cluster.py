"""Spreading jobs over Ray: on this machine, or on a cluster that is already running."""

import builtins
import contextlib
import logging
import os
import signal
import socket
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar
from unittest import mock
from urllib.parse import urlsplit

from ..errors import BotyardError, brief, import_extra, whole_number

Job = TypeVar("Job")
Result = TypeVar("Result")

RETRIES = 3  # of a job whose worker died
# Ray's head speaks gRPC, so it answers this with a frame whose fourth byte is that type.
HTTP2_PREFACE, HTTP2_SETTINGS = b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n", b"\x04"
LOCAL_SETTINGS = {
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # on any system: listen on loopback alone
}


def spread(
    function: Callable[[Job], Result],
    jobs: Sequence[Job],
    *,
    workers: int | None = None,
    address: str | None = None,
) -> list[Result]:
    """Return `function(job)` for each job, in order.

    With neither `workers` nor `address`, the jobs run in this process and Ray is not needed. A job
    whose worker dies is run again from its start, so it must be safe to repeat.
    """
    with connected(workers, address) as ray:
        if ray is None:
            return [function(job) for job in jobs]
        # As bytes: Ray would hand arrays to the workers read-only.
        parcel = ray.put(_packed(ray, function))
        remote = ray.remote(max_retries=RETRIES)(_unpack_and_call)
        pending: dict[Any, int] = {}
        results: dict[int, Result] = {}
        try:
            while len(results) < len(jobs):
                started = len(results) + len(pending)
                if started < len(jobs) and len(pending) < (workers or len(jobs)):
                    pending[remote.remote(parcel, jobs[started])] = started
                else:
                    (done,), _ = ray.wait(list(pending))
                    results[pending.pop(done)] = _outcome(ray, done)
        finally:
            for job in pending:
                ray.cancel(job, force=True)
    return [results[index] for index in range(len(jobs))]


@contextlib.contextmanager
def connected(workers: int | None, address: str | None) -> Iterator[Any]:
    """Use the Ray that this program has started, or join `address`, or start one here.

    With neither `workers` nor `address`, there is no Ray.
    """
    if workers is None and address is None:
        yield None
        return
    if workers is not None:
        whole_number("workers", workers, 1, 100_000)
    ray = import_extra("ray", "ray")
    if ray.is_initialized():
        yield ray
        return
    plain_print, on_termination = builtins.print, signal.getsignal(signal.SIGTERM)
    try:
        with contextlib.redirect_stdout(sys.stderr):
            _start(ray, workers) if address is None else _join(ray, address)
        if callable(on_termination) and threading.current_thread() is threading.main_thread():
            signal.signal(signal.SIGTERM, on_termination)  # Ray's own reports a crash
        yield ray
    finally:
        ray.shutdown()
        builtins.print = plain_print  # Ray puts in its own, which kernels cannot call


def _start(ray: Any, workers: int | None) -> None:
    """Start a private Ray that talks to nothing outside this machine.

    Even with its dashboard and usage reports off, Ray's API server asks the clouds' metadata
    addresses where it is running. No option turns that off, and jobs do not need the server.
    """
    inherited = {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))}
    with (
        mock.patch.dict(os.environ, LOCAL_SETTINGS | inherited),
        mock.patch("ray._private.ray_constants.ENABLE_RAY_CLUSTER", False),  # read at import
        mock.patch("ray._private.node.Node.start_api_server", return_value=None),
    ):
        ray.init("local", num_cpus=workers, include_dashboard=False, logging_level=logging.ERROR)


def _join(ray: Any, address: str) -> None:
    try:
        if address != "auto":
            _knock(address)
        ray.init(address, logging_level=logging.ERROR)
    except (OSError, ValueError, RuntimeError) as error:
        cause = str(error).strip().partition("\n")[0]
        raise BotyardError(
            f"cannot join a Ray cluster at {brief(address)}: {cause}; "
            "`ray start --head` starts one and prints its address"
        ) from None


def _knock(address: str) -> None:
    """Ray itself would go on trying for minutes."""
    place = urlsplit(address if "://" in address else f"//{address}")
    if not place.hostname or not place.port:
        raise ValueError("an address is HOST:PORT, ray://HOST:PORT or auto")
    with socket.create_connection((place.hostname, place.port), timeout=10) as door:
        if place.scheme or os.environ.get("RAY_USE_TLS", "0").lower() in ("1", "true"):
            return
        door.sendall(HTTP2_PREFACE)
        with door.makefile("rb") as answer:
            if answer.read(4)[3:] != HTTP2_SETTINGS:
                raise ValueError("something else listens there, such as its dashboard")


def _packed(ray: Any, function: Callable[..., Any]) -> bytes:
    try:
        return ray.cloudpickle.dumps(function)
    except Exception as error:  # a user's object can fail to pickle in any way
        raise BotyardError(f"the job cannot be sent to Ray's workers: {error}") from error


def _unpack_and_call(parcel: bytes, job: Any) -> Any:
    try:
        function = import_extra("ray", "ray").cloudpickle.loads(parcel)
    except ModuleNotFoundError as error:
        raise BotyardError(f"a Ray worker has no module named {error.name}") from None
    return function(job)


def _outcome(ray: Any, job: Any) -> Any:
    try:
        return ray.get(job)
    except ray.exceptions.RayTaskError as error:
        if isinstance(error.cause, BotyardError):
            raise BotyardError(str(error.cause)) from None
        raise
    except ray.exceptions.WorkerCrashedError:
        raise BotyardError(f"a Ray worker died on the same job {RETRIES + 1} times") from None
