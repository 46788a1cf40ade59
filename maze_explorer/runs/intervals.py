"""95% intervals for a success rate."""

import math

import numpy as np
import pandas as pd

_Z = 1.959963984540054
_RESAMPLES = 2000


def wilson_interval(successes: float, rows: int) -> tuple[float, float]:
    """For independent rows. SciPy has it too, but is a large dependency for one formula."""
    if not rows:
        return 0.0, 1.0
    centre = successes + _Z**2 / 2
    spread = _Z * math.sqrt(successes * (rows - successes) / rows + _Z**2 / 4)
    return max(0.0, (centre - spread) / (rows + _Z**2)), min(1.0, (centre + spread) / (rows + _Z**2))


def clustered_interval(success: pd.Series, clusters: pd.Series) -> tuple[float, float]:
    """A percentile bootstrap over whole clusters. Rows without a cluster stand alone."""
    codes = pd.factorize(clusters)[0]
    alone = codes < 0
    codes[alone] = codes.max(initial=-1) + 1 + np.arange(alone.sum())
    rows = np.bincount(codes)
    solved = np.bincount(codes, success.to_numpy(float))
    rates = solved / rows
    if not len(rows) or np.ptp(rates) == 0:
        # Every resample would be the same, which shows no certainty.
        return wilson_interval(rates.sum(), len(rows))
    # Clusters with equal counts are interchangeable, so the cost does not grow with the rows.
    kinds, frequency = np.unique(np.column_stack([solved, rows]), axis=0, return_counts=True)
    totals = np.random.default_rng(0).multinomial(len(rows), frequency / len(rows), _RESAMPLES) @ kinds
    low, high = np.quantile(totals[:, 0] / totals[:, 1], [0.025, 0.975])
    return float(low), float(high)
