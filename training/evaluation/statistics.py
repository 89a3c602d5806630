"""95% confidence intervals for the mean of a metric."""

import math
from typing import TypedDict

from ...envs.core.records import Array

Z = 1.959964
# Student's t at 97.5%, by degrees of freedom, where the expansion below is not yet exact.
SMALL_T = {1: 12.706, 2: 4.303, 3: 3.182, 4: 2.776, 5: 2.571, 6: 2.447}


class Estimate(TypedDict):
    mean: float
    ci95: list[float]


def estimate(values: Array, is_share: bool) -> Estimate:
    """Wilson's interval for a share of episodes, and Student's for anything else."""
    count, mean = len(values), float(values.mean())
    if is_share and set(values.tolist()) <= {0.0, 1.0}:
        pull = Z**2 / count
        centre = (mean + pull / 2) / (1 + pull)
        half = math.sqrt(mean * (1 - mean) * pull + pull**2 / 4) / (1 + pull)
    else:
        centre = mean
        half = _student(count - 1) * values.std(ddof=1) / math.sqrt(count) if count > 1 else 0.0
    low, high = min(centre - half, mean), max(centre + half, mean)
    if is_share:
        low, high = max(low, 0.0), min(high, 1.0)
    return {"mean": mean, "ci95": [float(low), float(high)]}


def _student(freedom: int) -> float:
    """The Cornish-Fisher expansion, which spares a dependency on SciPy."""
    terms = (
        (Z**3 + Z) / 4,
        (5 * Z**5 + 16 * Z**3 + 3 * Z) / 96,
        (3 * Z**7 + 19 * Z**5 + 17 * Z**3 - 15 * Z) / 384,
    )
    expanded = Z + sum(term / freedom**power for power, term in enumerate(terms, 1))
    return SMALL_T.get(freedom, expanded)
