"""95% confidence intervals: for a mean, for a difference, and for a suite's scores."""

import math
from collections.abc import Sequence
from typing import Any, TypedDict

import numpy as np

from .records import Array

CONFIDENCE = 0.95
#: Student's interval is too narrow for a share unless this many episodes differ from the rest.
ENOUGH_EXCEPTIONS = 5
#: The least and the most that a value can be.
Bounds = tuple[float, float]
UNBOUNDED: Bounds = (-math.inf, math.inf)


class Estimate(TypedDict):
    mean: float
    ci95: list[float]


def estimate(
    values: Array, is_share: bool, bounds: Bounds = UNBOUNDED, units: Sequence[int] | None = None
) -> Estimate:
    """Return the mean of some values, and its 95% interval.

    Args:
        values: One number for each episode, or a row of them for each run of a method.
        is_share: Whether the values lie from 0 to 1.
        bounds: Where other values lie.
        units: Each episode's level. The episodes of one level count as one piece of evidence.
    """
    runs = np.atleast_2d(values)
    samples = by_unit(runs.mean(axis=0), units)
    interval = _share_interval(samples) if is_share else _interval(samples)
    low, high = _over_runs(interval, samples, [runs])
    return _clipped(runs.mean(axis=0), low, high, (0, 1) if is_share else bounds)


def difference(
    values: Array, others: Array, bounds: tuple[Bounds, Bounds], units: Sequence[int] | None = None
) -> Estimate:
    """Return the mean by which some values exceed others of the same episodes, and its interval.

    Args:
        values: A row for each run, with a number for each episode.
        others: Likewise.
        bounds: Where the values lie, and where the others do.
        units: Each episode's level.
    """
    gaps, (ours, theirs) = values.mean(axis=0) - others.mean(axis=0), bounds
    samples = by_unit(gaps, units)
    low, high = _over_runs(_interval(samples), samples, [values, others])
    return _clipped(gaps, low, high, (ours[0] - theirs[1], ours[1] - theirs[0]))


def by_unit(values: Array, units: Sequence[int] | None) -> Array:
    """Return one sample for each unit, with the values' mean and its cluster-robust error.

    Where all units have as many values, these are the units' means.
    """
    if units is None or len(set(units)) == len(values):
        return values
    _, places = np.unique(np.array(units, np.uint64), return_inverse=True)
    excess = np.bincount(places, values - values.mean())
    return values.mean() + excess * len(excess) / len(values)


def interval_over_runs(values: Array) -> tuple[Array, Array]:
    """Return Student's interval for the mean of each column. One row has none, which is NaN."""
    runs, mean = len(values), values.mean(axis=0)
    error = values.std(axis=0, ddof=1) / runs**0.5 if runs > 1 else np.nan
    return _student(runs - 1, mean, error)


def interquartile_mean(scores: Array) -> Array:
    """The mean of the middle half along the last axis."""
    from scipy import stats

    return stats.trim_mean(scores, 0.25, axis=-1)


def percentile_estimate(mean: float, resamples: Array) -> Estimate:
    low, high = np.quantile(resamples, [(1 - CONFIDENCE) / 2, (1 + CONFIDENCE) / 2])
    return {"mean": float(mean), "ci95": [float(min(low, mean)), float(max(high, mean))]}


def _interval(values: Array) -> tuple[float, float]:
    """Student's, where the values have a spread to go by."""
    count, mean = len(values), float(values.mean())
    if count == 1:
        return -math.inf, math.inf
    if np.allclose(values, mean, rtol=1e-12, atol=1e-12):
        # This share of episodes may differ unseen. Each is taken to be off by the value, or by 1.
        half = _wilson(0, count)[1] * max(abs(mean), 1)
        return mean - half, mean + half
    return _student(count - 1, mean, values.std(ddof=1) / count**0.5)


def _student(freedom: float, mean: Any, error: Any) -> tuple[Any, Any]:
    from scipy.special import stdtrit  # `scipy.stats` would add half a second to every report

    half = stdtrit(freedom, (1 + CONFIDENCE) / 2) * error
    return mean - half, mean + half


def _share_interval(values: Array) -> tuple[float, float]:
    """Wilson's is safe for fractions too, since none can vary more than a yes or no does."""
    kinds, counts = np.unique(values.round(12), return_counts=True)
    if set(kinds.tolist()) <= {0, 1} or len(values) - counts.max() < ENOUGH_EXCEPTIONS:
        return _wilson(float(values.mean().clip(0, 1)), len(values))
    return _interval(values)


def _wilson(share: float, count: int) -> tuple[float, float]:
    """SciPy's takes only whole numbers of successes."""
    from scipy.special import ndtri

    weight = ndtri((1 + CONFIDENCE) / 2) ** 2 / count
    half = math.sqrt(weight * share * (1 - share) + weight**2 / 4)
    return (share + weight / 2 - half) / (1 + weight), (share + weight / 2 + half) / (1 + weight)


def _over_runs(
    interval: tuple[float, float], by_level: Array, methods: Sequence[Array]
) -> tuple[float, float]:
    """Widen an interval over levels by how much runs differ, with Welch's degrees of freedom."""
    samples = [runs.mean(axis=1) for runs in methods if len(runs) > 1]
    if len(by_level) == 1 or not any(np.ptp(sample) for sample in samples):
        return interval
    samples.append(by_level)
    variances = [sample.var(ddof=1) / len(sample) for sample in samples]
    freedom = sum(variances) ** 2 / sum(v**2 / (len(s) - 1) for v, s in zip(variances, samples))
    low, high = _student(freedom, by_level.mean(), sum(variances) ** 0.5)
    return min(low, interval[0]), max(high, interval[1])


def _clipped(values: Array, low: float, high: float, bounds: Bounds) -> Estimate:
    mean = float(values.mean())
    low, high = np.clip([low, high], *bounds).tolist()
    return {"mean": mean, "ci95": [min(low, mean), max(high, mean)]}
