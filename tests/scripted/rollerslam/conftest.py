import importlib
import sys

import pytest
from driving import ROOT


def benchmark(name):
    """These tests are small, seeded runs of the benchmark's own code."""
    sys.path.append(str(ROOT / "benchmarks"))
    try:
        return importlib.import_module(name)
    finally:
        sys.path.pop()


@pytest.fixture
def cheats():
    return benchmark("rollerslam_cheats")


@pytest.fixture
def watch():
    return benchmark("rollerslam_style").watch
