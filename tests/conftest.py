import os

import pytest
from hypothesis import settings

os.environ.setdefault("SDL_VIDEODRIVER", "dummy")
os.environ.setdefault("OMP_NUM_THREADS", "1")  # the tests themselves run in parallel

import tug  # noqa: F401  # registers a world from outside the package

from botyard.registry import TASKS

WORLDS = ("wumpus", "swarm", "rollerslam", "maze")

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Keep a world's tests on one worker, so that two do not compile the same loops."""
    for item in items:
        name = item.nodeid.lower().replace("nanobot", "wumpus")
        if world := next((world for world in WORLDS if world in name), None):
            item.add_marker(pytest.mark.xdist_group(world))


@pytest.fixture(params=list(TASKS))
def env_id(request):
    """Every id in the registry, so a new one is tested for free."""
    return request.param
