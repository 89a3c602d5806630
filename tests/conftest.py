import gc
import os
import signal

import psutil
import pytest
from browser import browser  # noqa: F401  # a fixture
from cards import cuda, cuda_code  # noqa: F401  # fixtures
from hypothesis import settings
from programs import adopt_orphans, kill_children

os.environ.setdefault("SDL_VIDEODRIVER", "dummy")
os.environ.setdefault("OMP_NUM_THREADS", "1")  # the tests themselves run in parallel

import tug  # noqa: F401  # registers a world from outside the package

from botyard.registry import TASKS

WORLDS = ("wumpus", "swarm", "rollerslam", "maze")
#: An id of each world. Between them they have every kind of space.
SAMPLE_IDS = [
    "botyard/NanoBot-v0",
    "botyard/SwarmWander-v0",
    "botyard/Rollerslam-v0",
    "botyard/MazeCamera-v0",
    "example/TugExact-v0",
]

# A shell starts a background job with SIGINT ignored, and every child would inherit that.
if signal.getsignal(signal.SIGINT) is signal.SIG_IGN:
    signal.signal(signal.SIGINT, signal.default_int_handler)

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Keep a world's tests on one worker, so that two do not compile the same loops."""
    for item in items:
        name = item.nodeid.lower().replace("nanobot", "wumpus")
        if world := next((world for world in WORLDS if world in name), None):
            item.add_marker(pytest.mark.xdist_group(world))


def pytest_collection_finish():
    gc.freeze()  # or each full collection would look over all of torch and Numba again


@pytest.fixture(scope="session", autouse=True)
def no_process_outlives_the_run():
    adopt_orphans()
    yield
    kill_children()


@pytest.fixture(autouse=True)
def no_process_outlives_a_failed_test(request):
    """Wider fixtures are set up before this one, so their processes are spared."""
    children, failures = psutil.Process().children(), request.session.testsfailed
    yield
    if request.session.testsfailed > failures:
        kill_children(spared=children)


@pytest.fixture(params=list(TASKS))
def env_id(request):
    """Every id in the registry, so a new one is tested for free."""
    return request.param


@pytest.fixture(params=SAMPLE_IDS)
def sample_id(request):
    """One id of each world, for slow plumbing that is the same for all of its ids."""
    return request.param
