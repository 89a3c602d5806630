import pytest

from botyard.training.evaluation import setup
from botyard.training.recording import gif

pytest.importorskip("sb3_contrib")


@pytest.fixture(scope="module", autouse=True)
def brief_extras():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(setup, "QUICK_SEAT_STEPS", 0)
        patch.setattr(gif, "MOST_FRAMES", 2)
        yield
