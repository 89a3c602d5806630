"""95% confidence intervals: for a mean, for a difference, and for a suite's scores."""

import math
from collections.abc import Sequence
from typing import Any, TypedDict

import numpy as np

from .records import Array

CONFIDENCE = 0.95
#: Student's interval is too narrow for a share unless this many episodes differ from the rest.
ENOUGH_EXCEPTIONS = 5


class Estimate(TypedDict):
    mean: float
    ci95: list[float]


def estimate(values: Array, is_share: bool) -> Estimate:
    """Return the mean of some values, and its 95% interval.

    Args:
        values: One number for each episode, or a row of them for each run of a method.
        is_share: Whether the values lie from 0 to 1.
    """
    runs = np.atleast_2d(values)
    by_episode = runs.mean(axis=0)
    interval = _share_interval(by_episode) if is_share else _interval(by_episode)
    low, high = _over_runs(interval, by_episode, [runs])
    return _clipped(by_episode, low, high, (0, 1) if is_share else (-math.inf, math.inf))


def difference(values: Array, others: Array, is_share: bool) -> Estimate:
    """Return the mean by which some values exceed others of the same episodes, and its interval.

    Args:
        values: A row for each run, with a number for each episode.
        others: Likewise.
        is_share: Whether both lie from 0 to 1.
    """
    gaps = values.mean(axis=0) - others.mean(axis=0)
    low, high = _over_runs(_interval(gaps), gaps, [values, others])
    return _clipped(gaps, low, high, (-1, 1) if is_share else (-math.inf, math.inf))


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
        return _wilson(float(values.mean()), len(values))
    return _interval(values)


def _wilson(share: float, count: int) -> tuple[float, float]:
    """SciPy's takes only whole numbers of successes."""
    from scipy.special import ndtri

    weight = ndtri((1 + CONFIDENCE) / 2) ** 2 / count
    half = math.sqrt(weight * share * (1 - share) + weight**2 / 4)
    return (share + weight / 2 - half) / (1 + weight), (share + weight / 2 + half) / (1 + weight)


def _over_runs(
    interval: tuple[float, float], by_episode: Array, methods: Sequence[Array]
) -> tuple[float, float]:
    """Widen an interval over episodes by how much runs differ, with Welch's degrees of freedom."""
    samples = [runs.mean(axis=1) for runs in methods if len(runs) > 1]
    if len(by_episode) == 1 or not any(np.ptp(sample) for sample in samples):
        return interval
    samples.append(by_episode)
    variances = [sample.var(ddof=1) / len(sample) for sample in samples]
    freedom = sum(variances) ** 2 / sum(v**2 / (len(s) - 1) for v, s in zip(variances, samples))
    low, high = _student(freedom, by_episode.mean(), sum(variances) ** 0.5)
    return min(low, interval[0]), max(high, interval[1])


def _clipped(values: Array, low: float, high: float, limits: tuple[float, float]) -> Estimate:
    mean = float(values.mean())
    ends = np.clip([min(low, mean), max(high, mean)], *limits)
    return {"mean": mean, "ci95": ends.tolist()}
