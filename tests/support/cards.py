"""Fixtures under which `device="cuda"` works. Each gives the device's object.

A test that takes one runs twice: on a stand-in, and on a real card, where it is marked `gpu`.
"""

import pytest

CARDS = ["stand-in", pytest.param("card", marks=pytest.mark.gpu)]


@pytest.fixture(params=CARDS)
def cuda(request, monkeypatch):
    """The stand-in runs the loops as they are compiled for the CPU, so it compiles nothing more."""
    from stand_in import StandIn

    return installed(request.param, StandIn, monkeypatch)


@pytest.fixture(params=CARDS)
def cuda_code(request, monkeypatch):
    """The stand-in runs the code that numba-cuda makes, and looks for races and misalignment."""
    from emulator import Emulator

    return installed(request.param, Emulator, monkeypatch)


def installed(which, kind, monkeypatch):
    from botyard import BotyardError, make
    from botyard.envs.core.engine.gpu import card

    if which == "card":
        try:
            return make.find_device("cuda")
        except BotyardError as error:
            pytest.skip(f"needs a card: {error}")
    stand_in = kind()
    monkeypatch.setattr(card, "open_card", lambda number: stand_in)
    monkeypatch.setattr(make, "GPU_NAME", f"{make.GPU_NAME}|{stand_in.name}")
    return stand_in
