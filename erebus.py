"""Playing controllers that were written for Erebus: `from botyard.erebus import run_controller`."""

from .bridges.erebus.cpp.build import cpp_flags
from .bridges.erebus.play import run_controller
from .bridges.erebus.review.compare import compare_controllers

__all__ = ["compare_controllers", "cpp_flags", "run_controller"]
