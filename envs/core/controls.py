"""The options that every world takes: levels, ranges, lists of stages, repeats and reward weights.

Ranges and lists of stages become *variants*: worlds with plain options, made beforehand. Level k is
played in variant k modulo their number, so an episode's options follow from its level alone.
"""

import itertools
import math
import numbers
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from ...errors import BotyardError, brief, unknown, whole_number
from ...stages.catalog import is_bundled, is_stage_file
from .options import Config
from .records import Record
from .rng import MAX_SEED

#: Ranges with more combinations than this are played as a fixed sample of this many.
MOST_VARIANTS = 512
MOST_REPEATS = 10_000
#: The metrics that the engine adds to a world's own.
ENGINE_METRICS = ("return", "length")


def metric_names(metrics: type[Record]) -> tuple[str, ...]:
    """Name all of a task's metrics: the engine's, and then its world's."""
    return (*ENGINE_METRICS, *(metrics.dtype.names or ()))


@dataclass(frozen=True)
class Controls:
    start_level: int = 0
    #: None is every level from `start_level` up.
    num_levels: int | None = None
    action_repeat: int = 1
    #: A weight for some of the metrics, or None for the world's own reward.
    weights: Mapping[str, float] | None = None
    ranges: Mapping[str, Sequence[Any]] = field(default_factory=dict)
    stages: Sequence[Any] = ()

    @classmethod
    def split(
        cls, options: Mapping[str, Any], config: type[Config], metrics: Sequence[str]
    ) -> tuple["Controls", dict[str, Any]]:
        """Part some options into checked controls, and the options of the world itself."""
        rest = dict(options)
        start = whole_number("start_level", rest.pop("start_level", 0), 0, MAX_SEED)
        count = rest.pop("num_levels", None)
        if isinstance(count, numbers.Integral) and count == 0:
            raise BotyardError("num_levels=0 is an empty set of levels; None is no limit")
        if count is not None:
            count = whole_number("num_levels", count, 1, min(MAX_SEED + 1 - start, MAX_SEED))
        repeat = whole_number("action_repeat", rest.pop("action_repeat", 1), 1, MOST_REPEATS)
        weights = None
        if isinstance(rest.get("reward"), Mapping):
            given = dict(rest.pop("reward"))
            if "shaped" in given and "reward" in config.names():
                if "return" in given:
                    raise BotyardError("shaped is the return with hints, so weigh only one of them")
                rest["reward"], given["return"] = "shaped", given.pop("shaped")
            weights = _checked_weights(given, metrics)
        stages = listed_stages(rest.get("stage"))
        if stages:
            rest["stage"] = stages[0]
        ranges = _checked_ranges(rest.pop("ranges", None) or {}, config)
        return cls(start, count, repeat, weights, ranges, stages), rest

    def variant_options(self, config: type[Config]) -> list[dict[str, Any]]:
        """Return, for each variant, the options that it lays over the world's own."""
        rng = np.random.default_rng(0)  # fixed, so that level k is the same in every run
        axes = [_values(span, config.number_type(name)) for name, span in self.ranges.items()]
        if math.prod(map(len, axes)) <= MOST_VARIANTS:
            drawn = list(itertools.product(*axes))
        else:  # a Latin hypercube: each option is spread evenly, and paired at random
            shares = np.arange(MOST_VARIANTS) / MOST_VARIANTS
            places = [rng.permutation((shares * len(axis)).astype(int)) for axis in axes]
            drawn = list(zip(*([axis[i] for i in at] for axis, at in zip(axes, places))))
        chosen = [dict(zip(self.ranges, drawn[index])) for index in rng.permutation(len(drawn))]
        if not self.stages:
            return chosen
        rounds = max(1, MOST_VARIANTS // len(self.stages))
        if len(chosen) <= rounds:
            return [ranged | {"stage": stage} for ranged in chosen for stage in self.stages]
        pairs = zip(itertools.cycle(chosen), list(self.stages) * rounds)  # a sample of them
        return [ranged | {"stage": stage} for ranged, stage in pairs]


def _values(span: Sequence[Any], kind: type | None) -> Sequence[Any]:
    """List what a range may draw: its choices, or numbers spread from its low end to its high."""
    if kind is None:
        return span
    low, high = span
    if kind is int and high - low < MOST_VARIANTS:
        return range(low, high + 1)
    spread = np.linspace(low, high, MOST_VARIANTS if low < high else 1).tolist()
    return spread if kind is float else [round(value) for value in spread]


def _checked_ranges(ranges: Any, config: type[Config]) -> dict[str, tuple[Any, ...]]:
    if not isinstance(ranges, Mapping):
        raise BotyardError(f"ranges must map options to [low, high], not {brief(ranges)}")
    checked = {}
    for name, span in ranges.items():
        if name not in config.names():
            raise unknown("option in ranges", name, config.names())
        if name in (*config.FORMS, "stage"):
            hint = "give stage= a list" if name == "stage" else "it fixes the spaces"
            raise BotyardError(f"{name} cannot be in ranges: {hint}")
        is_numeric = config.number_type(name) is not None
        span = span.tolist() if isinstance(span, np.ndarray) else span
        if not isinstance(span, list | tuple) or (len(span) != 2 if is_numeric else not span):
            wanted = "[low, high]" if is_numeric else "a list of choices"
            raise BotyardError(f"the range of {name} must be {wanted}, not {brief(span)}")
        checked[name] = ends = tuple(config.checked(name, value) for value in span)
        if is_numeric and None in ends:
            raise BotyardError(f"the range of {name} must be two numbers, not {brief(span)}")
        if is_numeric and ends[0] > ends[1]:
            raise BotyardError(f"the range of {name} is upside down: {ends[0]} is above {ends[1]}")
    return checked


def _checked_weights(weights: Mapping[Any, Any], metrics: Sequence[str]) -> dict[str, float]:
    if not weights:
        raise BotyardError(f"reward has no weights; give some of {', '.join(metrics)}")
    for name, weight in weights.items():
        if name not in metrics:
            raise unknown("metric in reward", name, metrics)
        if not (isinstance(weight, numbers.Real) and math.isfinite(weight)):
            raise BotyardError(f"the weight of {name} must be a finite number, not {brief(weight)}")
    return {name: float(weight) for name, weight in weights.items()}


def listed_stages(stage: Any) -> tuple[Any, ...]:
    """Return the stages of a list or a folder, and nothing for one stage or none."""
    if isinstance(stage, list | tuple):
        if not stage or any(item is None for item in stage):
            raise BotyardError(f"stage must list one or more stages, not {brief(stage)}")
        return tuple(stage)
    # As for a file, a bundled name wins over a folder of that name.
    if not isinstance(stage, str | os.PathLike) or is_bundled(stage):
        return ()
    if not os.path.isdir(folder := os.path.expanduser(stage)):  # noqa: PTH111, PTH112
        return ()
    files = sorted(path for path in Path(folder).iterdir() if is_stage_file(path))
    if not files:
        raise BotyardError(f"{stage}: the folder has no stage files (.txt, .wwf or .wbt)")
    return tuple(map(str, files))
