"""The parts that you need to write a world or a scripted baseline of your own."""

from typing import TYPE_CHECKING, Any

from .envs.core.jit import inline_kernel, kernel
from .envs.core.layout import DictLayout, Field, ImageLayout, Layout
from .envs.core.options import Config, option
from .envs.core.records import Array, Record, per_row, preset, record, shared
from .envs.core.rng import Rng, below, normal, uniform
from .envs.core.world import ActionForm, FeatureForm, Kernels, ObservationForm, Seat, World
from .scripted.baseline import Baseline, Behaviour

if TYPE_CHECKING:
    from .envs.core.render.canvas import Canvas

__all__ = [
    "ActionForm",
    "Array",
    "Baseline",
    "Behaviour",
    "Canvas",
    "Config",
    "DictLayout",
    "FeatureForm",
    "Field",
    "ImageLayout",
    "Kernels",
    "Layout",
    "ObservationForm",
    "Record",
    "Rng",
    "Seat",
    "World",
    "below",
    "inline_kernel",
    "kernel",
    "normal",
    "option",
    "per_row",
    "preset",
    "record",
    "shared",
    "uniform",
]


def __getattr__(name: str) -> Any:
    if name != "Canvas":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from .envs.core.render.canvas import Canvas  # it loads pygame

    return Canvas
