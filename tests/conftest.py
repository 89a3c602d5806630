import os

import pytest
from hypothesis import settings

os.environ.setdefault("SDL_VIDEODRIVER", "dummy")
os.environ.setdefault("OMP_NUM_THREADS", "1")  # the tests themselves run in parallel

import tug  # noqa: F401  # registers a world from outside the package

from botyard.registry import TASKS

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(params=list(TASKS))
def env_id(request):
    """Every id in the registry, so a new one is tested for free."""
    return request.param
