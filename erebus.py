"""Playing controllers that were written for Erebus: `from botyard.erebus import run_controller`."""

from .bridges.erebus.cpp.build import cpp_flags
from .bridges.erebus.play import run_controller

__all__ = ["cpp_flags", "run_controller"]
