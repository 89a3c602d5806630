"""95% confidence intervals for the mean of a metric."""

from typing import TypedDict

from ...envs.core.records import Array

CONFIDENCE = 0.95


class Estimate(TypedDict):
    mean: float
    ci95: list[float]


def estimate(values: Array, is_share: bool) -> Estimate:
    """Return the mean of some values, and its 95% interval.

    Args:
        values: One number for each episode.
        is_share: Whether the values lie from 0 to 1. If each is 0 or 1, the interval is then
            Wilson's. Any other is Student's.
    """
    from scipy import stats  # slow to import, and only a report needs it

    count, mean = len(values), float(values.mean())
    if is_share and set(values.tolist()) <= {0.0, 1.0}:
        low, high = stats.binomtest(int(values.sum()), count).proportion_ci(CONFIDENCE, "wilson")
    elif count > 1 and (error := values.std(ddof=1) / count**0.5) > 0:
        low, high = stats.t.interval(CONFIDENCE, count - 1, loc=mean, scale=error)
    else:
        low = high = mean
    if is_share:
        low, high = max(low, 0.0), min(high, 1.0)
    return {"mean": mean, "ci95": [float(low), float(high)]}
